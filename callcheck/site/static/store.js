// The learner's files, in the IndexedDB that JupyterLite's own file browser and editor use.
// callcheck/browser/keeping.py is the other side. There, a character stands for a byte.

const BACKUPS = ".callcheck/backups/"; // a hidden folder is no use without a terminal

const finished = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = () => reject(request.error);
  });

function bytesOf(model) {
  if (!model || model.type === "directory") return null;
  if (model.format === "base64") return atob(model.content);
  const text = model.format === "json" ? JSON.stringify(model.content) : model.content;
  return Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("");
}

function entry(path, fields) {
  const [name, now] = [path.split("/").pop(), new Date().toISOString()];
  return { name, path, created: now, last_modified: now, writable: true, ...fields };
}

async function put(files, path, bytes) {
  const file = { type: "file", format: "base64", mimetype: "text/plain", size: bytes.length };
  files.put(entry(path, { ...file, content: btoa(bytes) }), path);
  for (const { index } of path.matchAll("/")) {
    const folder = path.slice(0, index);
    const fields = { type: "directory", format: "json", mimetype: "", size: 0, content: null };
    if (!(await finished(files.getKey(folder)))) files.put(entry(folder, fields), folder);
  }
}

// A new name for a backup whose own is taken, as by another in the same second.
async function unused(files, path) {
  while (await finished(files.getKey(path))) path = path.replace(/(\.\w+)?$/, "-1$1");
  return path;
}

export function openStore(name) {
  // Each use has a connection of its own, since an open one would block JupyterLite's upgrades.
  async function using(mode, work) {
    const opening = indexedDB.open(name);
    opening.onupgradeneeded = () => opening.transaction.abort(); // JupyterLite makes it, not we
    const database = await finished(opening);
    try {
      const transaction = database.transaction("files", mode);
      const both = [work(transaction.objectStore("files")), finished(transaction)];
      return (await Promise.all(both))[0];
    } finally {
      database.close();
    }
  }

  const each = (prefixes, take) =>
    using("readonly", async (files) => {
      const found = {};
      for (const prefix of prefixes) {
        const range = IDBKeyRange.bound(prefix, prefix.endsWith("/") ? `${prefix}\uffff` : prefix);
        for (const model of await finished(files.getAll(range))) {
          if (model.type === "file") found[model.path] = take(model);
        }
      }
      return found;
    });

  return {
    read: async (prefixes) => JSON.stringify(await each(JSON.parse(prefixes), bytesOf)),

    dated: (prefixes) => each(prefixes, (x) => ({ text: bytesOf(x), changed: x.last_modified })),

    // All of [path, old, new] or, if any file is no longer its `old`, none.
    write: (changes) =>
      using("readwrite", async (files) => {
        const all = JSON.parse(changes);
        for (const [path, old] of all) {
          if (bytesOf(await finished(files.get(path))) !== old) return false;
        }
        for (const [path, , bytes] of all) {
          if (bytes === null) files.delete(path);
          else if (!path.startsWith(BACKUPS)) await put(files, path, bytes);
          else await put(files, await unused(files, path.replace(BACKUPS, "backups/")), bytes);
        }
        return true;
      }),

    overwrite: (path, bytes) => using("readwrite", (files) => put(files, path, bytes)),
  };
}
