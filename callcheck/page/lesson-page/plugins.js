// Joins the parts of the lesson's page to JupyterLab. The browser edition adds to it: see
// callcheck/site/static/site.js.

import { makeBar } from "./bar.js";
import { addStyle, makeFrame } from "./frame.js";
import { Lesson } from "./lesson.js";
import { guardNotebooks } from "./saving.js";

addStyle(new URL("page.css", import.meta.url));

export async function plugins(page, additions) {
  const { course, shared } = page;
  const [{ INotebookTracker, INotebookCellExecutor, runCell }, { Widget }] = await Promise.all(
    ["@jupyterlab/notebook", "@lumino/widgets"].map(shared),
  );
  const lessons = new Map(); // by notebook panel
  const lessonOf = (cell) => lessons.get(cell.parent?.parent);
  page.say = (key, blanks) =>
    course.words[page.language][key].replace(/{(\w+)}/g, (_, name) => blanks[name]);

  // Shift+Enter, Run All and our own button all come through here.
  const executor = {
    id: "lesson-page:executor",
    autoStart: true,
    provides: INotebookCellExecutor,
    activate: () => ({
      runCell(options) {
        const lesson = options.cell.model.type === "code" && lessonOf(options.cell);
        return lesson ? lesson.runByHand(options.cell, () => runCell(options)) : runCell(options);
      },
    }),
  };

  function activate(app, notebooks) {
    Object.assign(page, { app, notebooks, Widget, lesson: null });
    page.frame = makeFrame(app);
    page.bar = makeBar(page);
    guardNotebooks(page);

    // A lesson wakes when it is first shown, and looks at the files whenever it is shown again.
    function follow() {
      const panel = app.shell.currentWidget;
      const about = notebooks.has(panel) && course.pages[panel.context.path];
      if (about) {
        lessons.get(panel)?.catchUp();
        if (!lessons.has(panel)) lessons.set(panel, new Lesson(page, panel, about));
        page.lesson = lessons.get(panel);
        page.language = about.language;
      }
      page.bar.draw();
    }
    app.shell.currentChanged.connect(follow);
    notebooks.widgetAdded.connect((_, panel) => {
      panel.disposed.connect(() => lessons.delete(panel));
      if (panel.context.path in course.pages) page.frame.dress(panel);
      follow();
    });
    window.addEventListener("focus", follow);
  }

  const main = { id: "lesson-page:page", autoStart: true, requires: [INotebookTracker], activate };
  const more = await Promise.all(additions.map((addition) => addition.plugin(page)));
  // An addition's `activate` needs the bar, so it waits for ours.
  const { Token } = await shared("@lumino/coreutils");
  main.provides = new Token(main.id);
  for (const plugin of more) plugin.requires.push(main.provides);
  return [executor, main, ...more];
}
