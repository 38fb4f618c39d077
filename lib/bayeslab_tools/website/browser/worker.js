// Python for a page's explorers, off the page's own thread. page.py is the other half, and
// downloads.js comes before this.

let python, page, dataFiles;

// Python's files, by address. They are named by their content, so a stored one is never stale.
async function gather(addresses) {
  const one = async (address) => {
    const stored = await self.caches?.match(address).catch(() => null);
    const content = await (stored ?? (await fetch(address))).blob();
    return [address, { content, isNew: !stored }];
  };
  return new Map(await Promise.all(addresses.map(one)));
}

// A browser's own cache forgets, and asks again after each publication. This store does neither.
async function store(files, name) {
  const cache = await caches.open(name);
  for (const old of await cache.keys()) if (!files.has(old.url)) await cache.delete(old);
  for (const [address, { content, isNew }] of files) {
    const type = address.endsWith(".mjs") ? "text/javascript" : "application/wasm";
    if (isNew) await cache.put(address, new Response(content, { headers: { "Content-Type": type } }));
  }
}

async function start({ top, pyodide, lock, files: names, packages, data, folder }) {
  const files = await gather(names.map((name) => top + name));
  postMessage({ hasFiles: true });
  const download = fetch;
  self.fetch = async (address, options) => {
    const content = files.get(`${address}`)?.content;
    const headers = { "Content-Type": "application/wasm" };
    return content ? new Response(content, { headers }) : download(address, options);
  };
  const indexURL = new URL(".", top + pyodide).href;
  const load = (address) => {
    const script = new Blob([files.get(address).content], { type: "text/javascript" });
    return import(URL.createObjectURL(script));
  };
  const { loadPyodide } = await load(top + pyodide);
  const { default: createPyodideModule } = await load(`${indexURL}pyodide.asm.mjs`);
  python = await loadPyodide({ indexURL, createPyodideModule, lockFileURL: top + lock, packages });
  python.FS.mkdirTree(`/course/${folder}`);
  python.FS.chdir(`/course/${folder}`);
  for (const name of data) {
    const parts = name.split("/");
    const [address, file] = [top + parts.map(encodeURIComponent).join("/"), parts.pop()];
    python.FS.mkdirTree(`/course/${parts.join("/")}`);
    python.FS.createLazyFile(`/course/${parts.join("/")}`, file, address, true, false);
  }
  dataFiles = data.filter((name) => name.startsWith("data/"));
  page = python.pyimport("bayeslab_page");
  // Only now are the files known to be Python, and not a Wi-Fi network's page for logging in.
  // With no room, or no HTTPS, Python works all the same.
  await store(files, `bayeslab python 1 ${new URL(top).pathname}`).catch(() => {});
  self.fetch = download;
  files.clear();
}

const ticks = new MessageChannel();
const messagesHeard = () =>
  new Promise((resolve) => {
    ticks.port1.onmessage = () => resolve();
    ticks.port2.postMessage(null);
  });

const METHODS = {
  start,
  run: (source) =>
    WebAssembly.Suspending ? page.run_in_turns.callPromising(source, messagesHeard) : page.run(source),
  answer: (...values) => page.answer(...values),
  warm: (...values) => page.warm(...values),
  fetchData: () => dataFiles.forEach((name) => python.FS.readFile(`/course/${name}`)),
};

onmessage = async ({ data: { id, method, values } }) => {
  try {
    postMessage({ id, result: await METHODS[method](...values) });
  } catch (error) {
    const cause = `${error.message}`.trim().split("\n").at(-1); // a traceback's last line
    const isSurvived = method === "fetchData" || (method === "run" && error.name === "PythonError");
    postMessage(isSurvived ? { id, error: cause } : { fatal: cause });
  }
};
