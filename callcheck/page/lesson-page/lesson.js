// One open lesson. It wakes by running the course's own text of each cell, and never the page's:
// so a cell that the learner has added or changed is run only by hand. An exercise's code goes to
// the kernel as data, to be compared with the file.

import { addRunButton, restoreHeader, sourceOf, stepOf } from "./cells.js";
import { NEWS, send, showIn } from "./kernel.js";
import { keepSaved } from "./saving.js";

const OVERDUE = 8000; // milliseconds, after which a run by hand is offered a Stop button

export class Lesson {
  states = []; // of its steps
  phase = "starting"; // a key of words/page.toml
  round = 0; // how often Python has started
  inHand = []; // the cells that have been run by hand, and haven't ended, oldest first

  constructor(page, panel, about) {
    Object.assign(this, { page, panel, about });
    this.shipped = page.course.cells[panel.context.path.split("/").pop()];
    this.rewind();
    panel.context.ready.then(() => this.open());
  }

  get cells() {
    return this.panel.content.widgets.filter((cell) => cell.model.type === "code");
  }

  get kernel() {
    return this.panel.sessionContext.session?.kernel;
  }

  set(changes) {
    Object.assign(this, changes);
    this.page.bar.draw();
  }

  open() {
    const { model, node, sessionContext: session } = this.panel;
    this.saver = keepSaved(this.panel.context);
    const dress = () => this.cells.forEach((cell) => addRunButton(this, cell));
    model.cells.changed.connect(() => queueMicrotask(dress));
    dress();
    node.addEventListener("click", (event) => this.catchPress(event), true);
    session.iopubMessage.connect((_, message) => this.hear(message));
    session.connectionStatusChanged.connect((_, status) => {
      if (status === "disconnected" && !this.panel.isDisposed) this.set({ phase: "no_python" });
      if (status === "connected" && this.phase === "no_python" && this.woke) this.wakeAgain();
    });
    session.statusChanged.connect((_, status) => {
      if (status.endsWith("restarting")) this.rewind(), (this.restarting = true);
      else if (status === "idle" && this.restarting) (this.restarting = false), this.wake();
    });
    session.ready.then(() => {
      session.kernelChanged.connect((_, { newValue }) => newValue && this.wakeAgain());
      this.wake();
    });
  }

  // Whatever was under way belongs to a Python that has gone.
  rewind() {
    const waiting = this.progress ?? [];
    this.round++;
    this.progress = this.shipped.map((_, index) => {
      if (waiting[index]?.done === false) return waiting[index];
      const turn = { done: false };
      turn.reached = new Promise((resolve) => (turn.pass = () => resolve((turn.done = true))));
      return turn;
    });
    this.set({ phase: "starting", share: undefined, overdue: false });
  }

  // For each of the course's cells, the one on the page that is still that cell, if any is.
  matches() {
    const free = new Set(this.cells);
    return this.shipped.map((text) => {
      const step = stepOf(text);
      const fits = (cell) => (step ? stepOf(cell) === step : sourceOf(cell) === text);
      const cell = [...free].find(fits);
      free.delete(cell);
      return cell;
    });
  }

  wakeAgain() {
    this.rewind();
    return this.wake();
  }

  async wake() {
    const [round, cells] = [this.round, this.matches()];
    cells.forEach((cell) => cell?.addClass("callcheck-asleep"));
    let phase = "ready";
    try {
      for (const [index, text] of this.shipped.entries()) {
        const cell = cells[index];
        const failed = stepOf(text) ? await this.ask(cell, "look") : await this.run(cell, text);
        if (round !== this.round) return;
        cell?.removeClass("callcheck-asleep");
        this.progress[index].pass();
        if (failed && index === 0) {
          phase = "stalled";
          break;
        }
      }
    } catch (error) {
      if (round !== this.round) return;
      console.warn(error);
      phase = "no_python";
    }
    this.progress.forEach((turn) => turn.pass());
    this.set({ phase, woke: true });
  }

  async run(cell, text) {
    const metadata = { cellId: cell?.model.id, callcheck: { press: "look" } };
    const { outputs, failed } = await send(this.kernel, text, metadata);
    if (cell && !cell.isDisposed) showIn(cell, outputs);
    return failed;
  }

  // "look" compares the exercise with the file. "keep" and "load" are the conflict's buttons.
  async ask(cell, press) {
    if (!cell || cell.isDisposed) return;
    const text = sourceOf(cell);
    const metadata = { cellId: cell.model.id, callcheck: { press, text } };
    const { outputs } = await send(this.kernel, `%%exercise ${stepOf(cell)}\n...`, metadata);
    if (cell.isDisposed) return;
    cell.answered(text);
    // The panel follows by itself once it is there, and a run's trial lines can stay under it.
    if (press !== "look" || cell.wokenIn !== this.round) showIn(cell, outputs);
    cell.wokenIn = this.round;
  }

  // An exercise waits only for the cells above it. Any other cell may bind a name, such as a live
  // client, that the page's own cells must not meet.
  async runByHand(cell, run) {
    const step = restoreHeader(cell);
    this.saver.saveNow();
    const own = step ? this.shipped.findIndex((text) => stepOf(text) === step) : -1;
    cell.setRunning(true);
    await this.progress.at(own).reached;
    const timer = setTimeout(() => this.set({ overdue: true }), OVERDUE);
    try {
      cell.answered(sourceOf(cell));
      this.inHand.push(cell);
      return await run();
    } finally {
      clearTimeout(timer);
      this.inHand.splice(this.inHand.indexOf(cell), 1);
      cell.setRunning(this.inHand.includes(cell));
      this.set({ overdue: false });
    }
  }

  // A widget's button can't see the screen, so these two go to the kernel with the cell's text.
  catchPress(event) {
    const pressed = event.target.closest?.(".callcheck-keep, .callcheck-load");
    const cell = pressed && this.cells.find((each) => each.node.contains(pressed));
    if (!cell) return;
    event.stopPropagation();
    restoreHeader(cell);
    this.saver.saveNow();
    cell.setRunning(true);
    const press = pressed.matches(".callcheck-keep") ? "keep" : "load";
    this.ask(cell, press).finally(() => cell.setRunning(false));
  }

  hear({ content, parent_header: parent }) {
    if (!content.data?.[NEWS] || parent.session !== this.kernel?.clientId) return;
    const { steps, fill } = JSON.parse(content.data[NEWS]);
    if (steps) this.set({ states: steps });
    const cell = fill && this.cells.find((each) => each.model.id === fill.cell);
    if (!cell) return;
    if (sourceOf(cell) === fill.was) {
      this.saver.unasked(() => cell.model.sharedModel.setSource(fill.text));
    }
    this.ask(cell, "look").catch(console.warn);
  }

  // An editor, a coding agent or another tab may have changed the learner's files.
  catchUp() {
    if (this.phase !== "ready") return;
    this.panel.node.querySelector(".callcheck-refresh")?.click();
    const cell = this.cells.find((each) => stepOf(each) && !each.isEdited());
    this.ask(cell ?? this.cells.find(stepOf), "look").catch(console.warn);
  }

  goTo({ name }) {
    this.page.app.shell.activateById(this.panel.id);
    const all = this.panel.content.widgets;
    const index = all.findIndex((cell) => cell.model.type === "code" && stepOf(cell) === name);
    all[index - 1]?.node.scrollIntoView(); // its clauses
  }
}
