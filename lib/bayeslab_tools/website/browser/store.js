// The files that JupyterLite keeps in this browser. We use its database directly, because its own
// way needs the network, and cannot read and write in one step that no other tab interrupts.
// A record is Jupyter's model of a file. We add `bayeslab_copy`, which follows it when it moves.

const wayUp = document.documentElement.dataset.content_root ?? "../../"; // a page's, or Jupyter's
const jupyterTop = new URL(`${wayUp}jupyter/`, location);
const DATABASE = `JupyterLite Storage - ${jupyterTop.pathname}`;

const folderOf = (path) => path.split("/").slice(0, -1).join("/");
const nameOf = (path) => path.split("/").at(-1);
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

let connection;
async function database() {
  if (connection) return connection;
  const request = indexedDB.open(DATABASE);
  request.onupgradeneeded = () => request.transaction.abort(); // it is JupyterLite's to create
  const opened = await resultOf(request).catch(() => null);
  if (!opened?.objectStoreNames.contains("files")) return opened?.close();
  const forget = () => (opened.close(), (connection = null));
  return (connection = Object.assign(opened, { onversionchange: forget, onclose: forget }));
}

// All of `work` is stored, or none of it. It may wait for nothing but these files.
// If this browser has no store, it is not run.
async function withFiles(work) {
  const opened = await database();
  if (!opened) return undefined;
  const names = ["files", "checkpoints"].filter((name) => opened.objectStoreNames.contains(name));
  const transaction = opened.transaction(names, "readwrite");
  const finished = new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
  const working = work(filesIn(...names.map((name) => transaction.objectStore(name))));
  working.catch(() => transaction.error || transaction.abort());
  return (await Promise.all([working, finished]))[0];
}

function filesIn(records, checkpoints) {
  const at = (path, record) => ({ ...record, path, name: nameOf(path) });
  const files = {
    get: (path) => resultOf(records.get(path)),
    all: () => resultOf(records.getAll()),
    async put(path, record) {
      const stored = { bayeslab_copy: newCopyId(), ...at(path, record) };
      await resultOf(records.put(stored, path));
      return stored;
    },
    async move(from, to) {
      await files.put(to, await files.get(from));
      records.delete(from);
      if (checkpoints) {
        const earlier = (await resultOf(checkpoints.get(from))) ?? [];
        checkpoints.put(earlier.filter(Boolean).map((each) => at(to, each)), to);
        checkpoints.delete(from);
      }
      return to;
    },
    // A name beside `path` that is not taken, such as 01_bayes_rule.mine-2026-01-31T09-30-00.ipynb.
    async spareName(path) {
      for (let time = Date.now(); ; time += 1000) {
        const when = new Date(time).toISOString().slice(0, 19).replace(/:/g, "-");
        const name = path.replace(SET_ASIDE, "").replace(/(\.[^./]*)?$/, `.mine-${when}$&`);
        if (!(await files.get(name))) return name;
      }
    },
    // Each of these gives the new name, or nothing if `path` held no file.
    async moveAside(path) {
      if (await files.get(path)) return files.move(path, await files.spareName(path));
    },
    async copyAside(path) {
      const record = await files.get(path);
      if (!record || record.type === "directory") return undefined;
      const name = await files.spareName(path);
      return (await files.put(name, { ...record, bayeslab_copy: newCopyId() })).path;
    },
  };
  return files;
}

const SET_ASIDE = /\.mine-[\dT-]+/;
const newCopyId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

// An upload stays in base 64 until it is first saved.
function textIn({ format, content }) {
  if (format === "json") return JSON.stringify(content, null, 1);
  if (format === "text") return content;
  return new TextDecoder().decode(Uint8Array.from(atob(content), (letter) => letter.charCodeAt(0)));
}

// The notebook in a record, or null if it holds anything else.
function notebookIn(record) {
  if (!record?.path.toLowerCase().endsWith(".ipynb")) return null;
  try {
    const content = record.format === "json" ? record.content : JSON.parse(textIn(record));
    return Array.isArray(content.cells) ? content : null;
  } catch {
    return null;
  }
}

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}
