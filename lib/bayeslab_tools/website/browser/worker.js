// Python for a page's explorers, off the page's own thread. page.py is the other half.

let page;

async function start({ top, pyodide, lock, packages, data, folder }) {
  const { loadPyodide } = await import(top + pyodide);
  const python = await loadPyodide({ lockFileURL: top + lock, packages });
  python.FS.mkdirTree(`/course/${folder}`);
  python.FS.chdir(`/course/${folder}`);
  for (const name of data) {
    const parts = name.split("/");
    const [address, file] = [top + parts.map(encodeURIComponent).join("/"), parts.pop()];
    python.FS.mkdirTree(`/course/${parts.join("/")}`);
    python.FS.createLazyFile(`/course/${parts.join("/")}`, file, address, true, false);
  }
  page = python.pyimport("bayeslab_page");
}

onmessage = async ({ data: { id, method, values } }) => {
  try {
    postMessage({ id, result: await (method === "start" ? start : page[method])(...values) });
  } catch (error) {
    postMessage({ fatal: `${error.message}`.trim().split("\n").at(-1) }); // a traceback's last line
  }
};
