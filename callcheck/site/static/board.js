// Where a class's board serves this site: a link to the board, and a button that hands the work
// in. callcheck/board/browser.py answers, and gives the words.

import { element } from "./frame.js";

const SERVED_AT = "/course/";

async function request(route, language, options) {
  const reply = await fetch(`${SERVED_AT}${route}?language=${language}`, options);
  return reply.json();
}

// Nothing, if it is a plain file server that serves the site.
async function findBoard(language) {
  if (!location.pathname.startsWith(SERVED_AT)) return undefined;
  const about = await request("board", language).catch(() => undefined);
  return about?.csrf ? about : undefined;
}

export async function linkToBoard(place) {
  const about = await findBoard(document.documentElement.lang);
  if (about) place.after(element("p", {}, element("a", { href: "/" }, about.board)));
}

export async function addBoard(page, ask, doing) {
  const about = await findBoard(page.language);
  if (!about) return;
  const send = (route, options) =>
    request(route, page.language, options).catch(() => Promise.reject(Error(about.unreachable)));

  async function handIn() {
    // Asked afresh, since they may have signed in or out in another tab.
    const now = await send("board");
    if (now.error) return { lines: [now.error] };
    const toBoard = { [now.board]: () => link.click() };
    if (!now.is_learner) return { lines: [now.sign_in], choices: toBoard };
    const { zip } = await ask("export");
    const body = Uint8Array.from(atob(zip), (letter) => letter.charCodeAt(0));
    const headers = { "X-CSRFToken": now.csrf };
    const { error, message } = await send("board/exports", { method: "POST", headers, body });
    return { lines: [error ?? message] };
  }

  // In a tab of its own, so that this one's Python keeps running.
  const link = element("a", { href: "/", target: "_blank" }, about.board);
  Object.assign(link.style, { alignSelf: "center", color: "var(--jp-content-link-color)" });
  const button = element("button", { onclick: () => doing(button, handIn) }, about.button);
  page.bar.add(link, button);
}
