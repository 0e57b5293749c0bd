// JupyterLite's kernel takes this file for Pyodide, in its worker. It starts the real one, with
// the packages and the course unpacked, and stores the learner's files round each request.

const UNPACK = `
import gc, importlib, marshal, os, site, sys
from compression import zstd

def unpack(packages, course):
    gc.disable()  # until the kernel has started
    for pack, root in ((packages, site.getsitepackages()[0]), (course, "/course")):
        files = marshal.loads(zstd.decompress(pack.to_bytes()))
        for folder in {os.path.dirname(name) for name in files}:
            os.makedirs(f"{root}/{folder}", exist_ok=True)
        for name, data in files.items():
            with open(f"{root}/{name}", "wb", buffering=0) as file:
                file.write(data)
    sys.path.append("/course")
    importlib.invalidate_caches()

unpack`;

// JupyterLite never hears that its worker has failed, so the page is told directly.
export function loadPyodide(options) {
  const channel = new BroadcastChannel(options.callcheck.channel);
  const tellPage = (message) => channel.postMessage(message);
  return start(options, tellPage).catch((error) => {
    tellPage({ kind: "failed", cause: error.message });
    throw error;
  });
}

async function start({ callcheck: site, stdout, stderr }, tellPage) {
  const address = (name) => new URL(`${name}?v=${site.versions[name]}`, site.runtime).href;
  const total = Object.values(site.sizes).reduce((sum, size) => sum + size);
  let fetched = 0;
  async function download(name) {
    const response = await fetch(address(name));
    if (!response.ok) throw new Error(`${name}: HTTP ${response.status}`);
    const counter = new TransformStream({
      transform(chunk, onward) {
        tellPage({ kind: "fetching", share: (fetched += chunk.length) / total });
        onward.enqueue(chunk);
      },
    });
    return response.body.pipeThrough(counter);
  }
  const whole = async (name) => new Response(await download(name)).arrayBuffer();

  // Pyodide asks for its WebAssembly by a fixed name, and the site has it compressed.
  const [wasm, plainFetch] = [download("engine.bin"), self.fetch];
  self.fetch = async (url, ...rest) => {
    if (!String(url).endsWith("/pyodide.asm.wasm")) return plainFetch(url, ...rest);
    const unpacked = (await wasm).pipeThrough(new DecompressionStream("gzip"));
    return new Response(unpacked, { headers: { "Content-Type": "application/wasm" } });
  };

  async function engine() {
    const { loadPyodide } = await import(address("pyodide.mjs"));
    const indexURL = site.runtime;
    const env = { HOME: "/home/pyodide", PYTHONHASHSEED: "0" }; // the seed of a local check
    return loadPyodide({ indexURL, stdLibURL: address("stdlib.zip"), env, stdout, stderr });
  }

  const [pyodide, { openStore }, { startClock }, packages, course] = await Promise.all([
    engine(),
    import("./store.js"),
    import("./clock.js"),
    whole("packages.bin"),
    whole("course.bin"),
    wasm,
  ]);
  tellPage({ kind: "starting" });
  // The kernel sets a handler of its own later, which only logs.
  const crashed = () => tellPage({ kind: "crashed" });
  Object.defineProperty(pyodide._api, "on_fatal", { get: () => crashed, set() {} });
  const timed = startClock(pyodide, tellPage);
  pyodide.runPython(UNPACK)(packages, course);

  const { ipython_shell: shell, kernel_instance: kernel } = pyodide.pyimport("pyodide_kernel");
  const { Keeper } = pyodide.pyimport("callcheck.browser.keeping");
  const keeper = Keeper(pyodide.pyimport("callcheck").ROOT, openStore(site.store), site.editable);
  pyodide.pyimport("callcheck.browser.kernel").start(shell, site.folder);

  async function keep(step) {
    try {
      await keeper[step]();
    } catch (error) {
      tellPage({ kind: "unsaved", cause: error.message.trim().split("\n").pop() });
    }
  }
  const kept =
    (handle) =>
    async (...message) => {
      await keep("pull");
      try {
        return await timed(() => handle(...message));
      } finally {
        await keep("push");
      }
    };
  const [run, manager] = [kernel.run.copy(), kernel.comm_manager];
  manager.comm_msg = kept(manager.comm_msg.copy());
  kernel.run = kept(run);
  return pyodide;
}
