// What a code cell gains: a Run button, and a word when its verdict is no longer for its text.

import { element } from "./frame.js";

const HEADER = /^[ \t]*%%exercise\b(.*)/m;

export const sourceOf = (cell) => cell.model.sharedModel.getSource();

// The step of a cell or a text, if it is an exercise. A cell remembers it if its first line goes.
export function stepOf(cell) {
  const named = HEADER.exec(cell.model ? sourceOf(cell) : cell)?.[1];
  return named?.trim().replace(/\s+/g, " ") || cell.model?.getMetadata("exercise");
}

// After a function has been pasted over the whole cell.
export function restoreHeader(cell) {
  const step = stepOf(cell);
  if (step && !HEADER.test(sourceOf(cell))) {
    cell.model.sharedModel.updateSource(0, 0, `%%exercise ${step}\n`);
  }
  return step;
}

export function addRunButton({ page, panel, about }, cell) {
  if (cell.setRunning) return;
  const words = page.course.words[about.language];
  const button = element("button", { className: "callcheck-run" }, words.run);
  const edited = element("span", { className: "callcheck-edited", hidden: true }, words.edited);
  const node = element("div", { className: "callcheck-under" }, button, edited);
  cell.ready.then(() => cell.layout.insertWidget(2, new page.Widget({ node })));

  cell.run = button.onclick = () => {
    panel.content.activeCellIndex = panel.content.widgets.indexOf(cell);
    panel.content.deselectAll();
    page.app.commands.execute("notebook:run-cell");
  };

  let answered = sourceOf(cell); // the text that the output is for
  function mark() {
    cell.toggleClass("callcheck-exercise", Boolean(stepOf(cell)));
    cell.toggleClass("callcheck-outdated", cell.isEdited());
    edited.hidden = !(stepOf(cell) && cell.isEdited());
  }
  cell.isEdited = () => sourceOf(cell) !== answered;
  cell.answered = (text) => ((answered = text), mark());
  cell.setRunning = (running) => {
    button.textContent = running ? words.running : words.run;
    button.ariaBusy = running;
  };
  cell.model.sharedModel.changed.connect((_, { sourceChange }) => sourceChange && mark());
  mark();
}
