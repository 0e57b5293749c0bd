// What happens to a lesson's notebook as it is saved. Typing is saved at once, merely opening it
// saves nothing, and what another tab has saved is backed up before it is replaced.

import { WIDGET } from "./kernel.js";

const PAUSE = 500; // milliseconds after the last key
const LONG_AGO = new Date(0).toISOString();

const typed = (cells) => JSON.stringify(cells.map((cell) => [cell.source].flat().join("")));

export function keepSaved(context) {
  const { model } = context;
  const now = () => typed(model.sharedModel.cells);
  let [saved, timer, saving] = [now(), 0, Promise.resolve()];

  function saveNow() {
    clearTimeout(timer);
    const save = async () => {
      const text = now();
      if (context.isDisposed || text === saved) return;
      await context.save();
      saved = text;
      review();
    };
    saving = saving.then(save).catch(console.warn);
  }

  // Outputs alone are no reason to save, or to ask before the tab is closed.
  function review() {
    model.dirty = now() !== saved;
    clearTimeout(timer);
    if (model.dirty) timer = setTimeout(saveNow, PAUSE);
  }
  model.contentChanged.connect(() => queueMicrotask(review));
  model.stateChanged.connect((_, { name, newValue }) => {
    if (name === "dirty" && newValue) queueMicrotask(review);
  });
  review();

  // For a change that the page makes, and would make again.
  function unasked(change) {
    const clean = now() === saved;
    change();
    if (clean) saved = now();
  }
  return { saveNow, unasked };
}

// A widget dies with its kernel, and would reopen as an error. Our static view stays.
function dropWidgets(notebook) {
  for (const { data } of notebook.cells.flatMap((cell) => cell.outputs ?? [])) {
    if (data?.["text/html"]) delete data[WIDGET];
  }
}

export function guardNotebooks(page) {
  const { contents } = page.app.serviceManager;
  const { pages, backups } = page.course;
  const [get, save] = [contents.get.bind(contents), contents.save.bind(contents)];
  const seen = new Map(); // each notebook's text, as this tab last read or wrote it

  page.backUp = async (model) => {
    const time = new Date().toISOString().replace(/\D/g, "");
    const path = `${backups}/${model.name.replace(/\.ipynb$/, "")}.${time}.ipynb`;
    await get(backups, { content: false }).catch(() => save(backups, { type: "directory" }));
    await save(path, { type: "notebook", format: "json", content: model.content });
    return path;
  };

  contents.get = async (path, options) => {
    const model = await get(path, options);
    if (!(path in pages)) return model;
    // If the file looked newer, Jupyter would ask which tab's copy to lose. `save` keeps both.
    if (!model.content) return { ...model, last_modified: LONG_AGO, hash: undefined };
    if (model.content.cells) seen.set(path, typed(model.content.cells));
    return model;
  };

  contents.save = async (path, options) => {
    const cells = options?.content?.cells;
    if (cells) dropWidgets(options.content);
    if (cells && seen.has(path)) {
      const stored = await get(path, { content: true, type: "notebook", format: "json" });
      if (![seen.get(path), typed(cells)].includes(typed(stored.content.cells))) {
        page.bar.tell([page.say("other_tab", { backup: await page.backUp(stored) })]);
      }
    }
    const saved = await save(path, options);
    if (cells && path in pages) seen.set(path, typed(cells));
    return saved;
  };
}
