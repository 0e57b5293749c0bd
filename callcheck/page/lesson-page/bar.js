// The bar above the page: the way home, the steps and their state, and how Python is getting on.

import { element } from "./frame.js";

const MARKS = { passed: "✓", failing: "✗", todo: "○" };

export function makeBar(page) {
  const { app, say } = page;
  const button = (onclick, className = "") => element("button", { onclick, className });
  const home = button(() => bar.goHome(), "callcheck-home");
  const title = button(() => app.shell.activateById(page.lesson.panel.id), "callcheck-title");
  const stop = button(() => bar.stop(page.lesson.panel.sessionContext));
  const tools = button(() => (tools.ariaPressed = page.frame.toggle()));
  const meter = element("progress");
  const status = element("span", { className: "callcheck-status", role: "status" });
  const steps = element("nav", { className: "callcheck-steps" });
  const buttons = element("div", { className: "callcheck-buttons" }, stop, tools);
  const node = element("header", { id: "callcheck-bar" }, home, title, buttons, steps);
  node.append(element("div", { className: "callcheck-state" }, meter, status));
  const notice = element("div", { id: "callcheck-notice", role: "alert", hidden: true });
  document.body.append(node, notice);

  new ResizeObserver(() => {
    document.body.style.setProperty("--callcheck-bar", `${node.offsetHeight}px`);
    app.shell.fit();
  }).observe(node);

  function drawSteps(lesson) {
    if (steps.lesson !== lesson) {
      steps.lesson = lesson;
      steps.replaceChildren(...(lesson?.about.steps ?? []).map((x) => button(() => lesson.goTo(x))));
    }
    lesson?.about.steps.forEach(({ title }, index) => {
      const [chip, state] = [steps.children[index], lesson.states[index]];
      const text = `${MARKS[state] ?? "·"} ${index + 1}`;
      if (chip.firstChild?.textContent === text) return;
      chip.className = `callcheck-${state}`;
      chip.title = chip.ariaLabel = `${index + 1}. ${title}${state ? ` (${say(state)})` : ""}`;
      chip.replaceChildren(element("b", {}, text), element("span", {}, title));
    });
  }

  function draw() {
    const { lesson } = page;
    const { phase = "ready", share, overdue } = lesson ?? {};
    const away = lesson && !lesson.panel.isDisposed && app.shell.currentWidget !== lesson.panel;
    home.textContent = "Callcheck";
    title.textContent = away ? say("back") : (lesson?.about.title ?? "");
    title.disabled = !away;
    [stop.textContent, stop.hidden] = [say("stop"), !overdue];
    [tools.textContent, tools.title] = [say("tools"), say("tools_mean")];
    node.dataset.phase = lesson ? phase : "";
    status.textContent = status.title = say(phase);
    meter.hidden = !["fetching", "starting"].includes(phase);
    share === undefined ? meter.removeAttribute("value") : (meter.value = share);
    drawSteps(lesson);
  }

  // `choices` are buttons to offer beside Close, by their labels.
  function tell(lines, choices = {}) {
    const offer = ([label, act]) =>
      element("button", { onclick: () => ((notice.hidden = true), act()) }, label);
    const offered = Object.entries({ ...choices, [say("close")]: () => {} }).map(offer);
    notice.replaceChildren(...lines.map((line) => element("p", {}, line)), ...offered);
    notice.hidden = false;
  }

  const bar = {
    draw,
    tell,
    add: (...more) => stop.after(...more),
    // The browser edition has its own way to do these two.
    goHome() {
      const { start } = page.lesson?.about ?? Object.values(page.course.pages)[0];
      app.commands.execute("docmanager:open", { path: start });
    },
    stop: (context) => context.session.kernel.interrupt(),
  };
  draw();
  return bar;
}
