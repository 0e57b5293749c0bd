// The course's JupyterLab extension has no dependency to bundle, so this is the container that a
// bundler would make: `init` is handed the page's packages, and `get` gives the plugins.
(() => {
  const element = document.getElementById("jupyter-config-data");
  const config = JSON.parse(element.textContent);
  const course = JSON.parse(config.callcheck); // callcheck/page/settings.py
  const here = document.currentScript.src;

  // A site serves every language, so there the address says which one the menus speak.
  const path = new URLSearchParams(location.search).get("path") ?? config.treePath;
  const language = course.pages[path]?.language ?? "en";
  if (course.settings) {
    config.settingsOverrides = { ...config.settingsOverrides, ...course.settings[language] };
    element.textContent = JSON.stringify(config);
  }

  const files = ["plugins.js", ...(course.additions ?? [])];
  const modules = Promise.all(files.map((name) => import(new URL(name, here))));
  let scope;
  const shared = async (name) => (await Object.values(scope[name])[0].get())();

  async function plugins() {
    const [page, ...additions] = await modules;
    return page.plugins({ config, course, language, shared }, additions);
  }

  (window._JUPYTERLAB ??= {})["lesson-page"] = {
    init: (packages) => void (scope = packages),
    get: () => plugins().then((made) => () => ({ __esModule: true, default: made })),
  };
})();
