// Shows a returning learner where they were. It reads what the lessons stored, and needs no Python.

import { linkToBoard } from "./board.js";
import { openStore } from "./store.js";

const MARKS = { passed: "✓", begun: "…" };
const store = openStore(`JupyterLite Storage - ${new URL(".", location).pathname}`);

// A verdict counts only if the file hasn't changed since.
function stateOf(link, files) {
  const [module, entry] = [files[link.dataset.file], files[link.dataset.verdict]];
  if (!module) return undefined;
  const current = entry && entry.changed >= module.changed;
  return current && JSON.parse(entry.text).verdict.status === "passed" ? "passed" : "begun";
}

async function draw() {
  const files = await store.dated(["starter/", ".callcheck/verdicts/"]).catch(() => ({}));
  const links = [...document.querySelectorAll("nav a")];
  for (const link of links) {
    const state = (link.dataset.state = stateOf(link, files) ?? "");
    const mark = link.querySelector("i");
    [mark.textContent, mark.title] = [MARKS[state] ?? "", link.parentNode.dataset[state] ?? ""];
  }
  const changed = (link) => files[link.dataset.file]?.changed ?? "";
  const latest = links.reduce((best, link) => (changed(link) >= changed(best) ? link : best));
  if (!changed(latest)) return;
  const onward = [...links.slice(links.indexOf(latest)), ...links];
  const next = onward.find((link) => link.dataset.state !== "passed");
  const start = document.querySelector(".start");
  start.textContent = next?.dataset.carryOn ?? start.dataset.finished;
  start.href = (next ?? start.nextElementSibling).href;
}

draw();
linkToBoard(document.querySelector(".start").parentNode);
addEventListener("pageshow", ({ persisted }) => persisted && draw()); // after the Back button
