// What the browser edition adds to the lesson's page: a Python of its own, the means to start it
// again when it is stuck, and buttons that move the learner's work in and out.

import { NEWS, send } from "./kernel.js";
import { addMoving } from "./moving.js";
import { openStore } from "./store.js";

// The kernel installs these unless it is told that they are there, or not wanted.
const PACKAGES = ["micropip", "piplite", "ipykernel", "comm", "pyodide-kernel", "jedi", "ipython"];

// The lesson's opening (first_cell.html) gives way to the notebook, or to a dialog about it.
const uncover = () => document.getElementById("callcheck-opening")?.remove();
document.addEventListener("focusin", ({ target }) => target.closest?.(".jp-Dialog") && uncover());

export async function plugin(page) {
  const { config, course, shared, say } = page;
  const { IKernelSpecs } = await shared("@jupyterlite/services");
  const store = `JupyterLite Storage - ${config.baseUrl}`;
  const failed = new Set(); // the kernels whose Python never came

  // callcheck/browser/requests.py answers.
  async function ask(kind, ...rest) {
    const { sessionContext: session } = page.notebooks.currentWidget ?? {};
    await session?.ready;
    const open = session?.session?.kernel;
    if (failed.has(open?.id)) throw new Error(say("no_python"));
    const kernel = open ?? (await page.app.serviceManager.kernels.startNew({ name: "python" }));
    const text = JSON.stringify(JSON.stringify([kind, page.language, ...rest]));
    const code = `__import__("callcheck.browser.requests").browser.requests.answer(${text})`;
    const { outputs } = await send(kernel, code).finally(() => open || kernel.shutdown());
    const { data, ename, evalue } = outputs.find((x) => x.data?.[NEWS] || x.ename) ?? {};
    const result = data ? JSON.parse(data[NEWS]) : { error: `${ename}: ${evalue}` };
    if (result.error) throw new Error(result.error);
    return result;
  }

  const panelOf = (id) => page.notebooks.find((x) => x.sessionContext.session?.kernel?.id === id);

  // A check that has gone silent is stuck inside one call into C. Only a restart ends that, or
  // brings back a Python that has crashed. The lesson then wakes, and finds the check's verdict.
  async function unstick(id, check, why) {
    if (check) await openStore(store).overwrite(check.path, check.verdicts[why]);
    page.bar.tell([say(why)]);
    const panel = panelOf(id);
    if (!panel) return page.app.serviceManager.kernels.shutdown(id);
    const cell = page.lesson?.panel === panel && page.lesson.inHand[0];
    await panel.sessionContext.restartKernel();
    // The stuck Python never stored the learner's save. Any other cell would get stuck again.
    if (check && cell?.hasClass?.("callcheck-exercise") && !cell.isEdited()) cell.run();
    page.bar.tell([say(`${why}_done`)]);
  }

  function show(id, changes) {
    const ours = !panelOf(id) || panelOf(id) === page.lesson?.panel;
    if (ours && !failed.has(id) && page.lesson?.phase !== "ready") page.lesson?.set(changes);
  }

  function fail(id, cause) {
    show(id, { phase: "no_python" });
    failed.add(id);
    page.bar.tell([say("no_python"), cause], { [say("reload")]: () => location.reload() });
  }

  function listen(id, channel) {
    let check, silent;
    // Counted in ticks, so that a computer's sleep is no silence.
    const watch = setInterval(() => {
      if (check && ++silent > 2 * check.seconds) unstick(id, check, "restarted"), (check = null);
    }, 1000);
    channel.onmessage = ({ data }) => {
      silent = 0;
      if (data.kind === "checking") check = data;
      if (data.kind === "crashed") unstick(id, check, "crashed");
      if (data.kind === "checked" || data.kind === "crashed") check = null;
      if (data.kind === "fetching") show(id, { phase: "fetching", share: data.share });
      if (data.kind === "starting") show(id, { phase: "starting", share: undefined });
      if (data.kind === "failed") fail(id, data.cause);
      if (data.kind === "unsaved") page.bar.tell([say("unsaved", data)]);
    };
    return () => (clearInterval(watch), channel.close());
  }

  async function create(options) {
    const { PyodideKernel } = await shared("@jupyterlite/pyodide-kernel");
    const channel = `callcheck-${options.id}-${Math.random()}`;
    const { versions, sizes, editable } = course;
    const runtime = new URL("../", import.meta.url).href;
    const callcheck = { runtime, versions, sizes, editable, store, channel };
    const kernel = new PyodideKernel({
      ...options,
      pyodideUrl: new URL("python.js", import.meta.url).href,
      disablePyPIFallback: true,
      mountDrive: false,
      contentsManager: page.app.serviceManager.contents,
      loadPyodideOptions: { packages: PACKAGES, callcheck: { ...callcheck, folder: options.location } },
    });
    kernel.disposed.connect(listen(options.id, new BroadcastChannel(channel)));
    // A worker that can't even load python.js says nothing at all.
    fetch(new URL("python.js", import.meta.url)).then(
      ({ ok, status }) => ok || fail(options.id, `python.js: HTTP ${status}`),
      (error) => fail(options.id, error.message),
    );
    return kernel;
  }

  // A saved copy of a notebook hides the site's own, so one from an earlier release moves aside.
  function followReleases({ contents }) {
    const get = contents.get;
    contents.get = async (path, options) => {
      const model = await get(path, options);
      const [stamp, saved] = [course.stamps[path], model.content?.metadata];
      if (!stamp || !saved || saved.callcheck_release === stamp) return model;
      page.bar.tell([say("new_release", { backup: await page.backUp(model) })]);
      await contents.delete(path);
      return get(path, options);
    };
  }

  // JupyterLite takes the path out of the address, and a reload would then open nothing.
  function nameInAddress() {
    const path = page.notebooks.currentWidget?.context.path;
    const query = path && encodeURIComponent(path).replaceAll("%2F", "/");
    if (query) history.replaceState(history.state, "", `?path=${query}`);
  }

  function activate(app, kernels) {
    const { bar, notebooks } = page;
    const front = () => `index${page.language === "en" ? "" : `.${page.language}`}.html`;
    bar.goHome = () => location.assign(config.baseUrl + front());
    bar.stop = (session) => session.restartKernel(); // An interrupt can't reach this Python.
    addMoving(page, ask);
    followReleases(app.serviceManager);
    const spec = { name: "python", display_name: "Python", language: "python" };
    kernels.register({ spec: { ...spec, argv: [], resources: {} }, create });
    notebooks.widgetAdded.connect((_, panel) => {
      panel.context.ready.then(nameInAddress);
      panel.revealed.finally(uncover);
    });
    notebooks.currentChanged.connect(nameInAddress);
  }

  return { id: "lesson-page:site", autoStart: true, requires: [IKernelSpecs], activate };
}
