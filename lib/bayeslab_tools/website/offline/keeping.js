// Fetching an edition into the store that kept.js describes, and clearing out what is not needed.
// A page does this, and not the service worker, which a browser may stop at any time.

const STALLED = 30000; // milliseconds in which no byte arrives
const AT_ONCE = 6; // downloads
const SPARE = 10e6; // bytes to leave free, so that a student can still save their work
const WORKER_ADDRESS = `${siteTop}offline-worker.js`;

class Stopped extends Error {} // its message is for the reader
class NoRoom extends Stopped {}
const megabytes = (bytes) => `${Math.max(1, Math.round(bytes / 1e6))} MB`;

// One tab at a time changes the store.
const alone = (work) => navigator.locks.request(FILES, work);

async function download(address, { signal, onBytes } = {}) {
  const control = new AbortController();
  const abort = () => control.abort();
  let stall = setTimeout(abort, STALLED);
  signal?.addEventListener("abort", abort);
  try {
    const response = await fetch(address, { cache: "no-store", signal: control.signal });
    if (!response.ok) throw new Stopped(`The site answered ${response.status} for ${pathOf(address)}.`);
    const [reader, chunks] = [response.body.getReader(), []];
    for (let part; !(part = await reader.read()).done; chunks.push(part.value)) {
      clearTimeout(stall);
      stall = setTimeout(abort, STALLED);
      onBytes?.(part.value.length);
    }
    return new Blob(chunks, { type: response.headers.get("Content-Type") ?? "" });
  } catch (error) {
    throw error instanceof Stopped ? error : new Stopped("The site cannot be reached.");
  } finally {
    clearTimeout(stall);
    signal?.removeEventListener("abort", abort);
  }
}

// As `edits.digest` has it.
async function digestOf(content) {
  const bytes = new Uint8Array(await crypto.subtle.digest("SHA-256", await content.arrayBuffer()), 0, 8);
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

async function downloadExactly(path, digest, options) {
  const content = await download(`${addressOf(path)}?keep=${digest}`, options);
  if ((await digestOf(content)) === digest) return content;
  throw new Stopped(`The site's ${path} is not the file that it lists. It may be being updated.`);
}

// { id, bytes } of the edition that the site has now.
async function newestEdition(options) {
  const text = await (await download(NEWEST_ADDRESS, options)).text();
  try {
    return JSON.parse(text);
  } catch {
    throw new Stopped("Something else answered in the site's place. Does this network want you to log in?");
  }
}

const pathsIn = (list, part) => (part === COURSE ? Object.keys(list.files) : (list.decks[part] ?? []));

// Learn what an edition holds, and take out at once the pages that it has withdrawn.
async function learn(edition, options) {
  let list = await readNote(`list/${edition}`);
  if (!list) {
    list = JSON.parse(await (await downloadExactly(`_offline/${edition}.json`, edition, options)).text());
    await writeNote(`list/${edition}`, list);
  }
  await writeNote("newest", { edition });
  for (const part of await notesOf("part")) if (!pathsIn(list, part).length) await dropNote(`part/${part}`);
  await tidy();
  return list;
}

// The files of a part that are not stored yet, and their size.
async function lacking(list, part) {
  const stored = new Set((await (await caches.open(FILES)).keys()).map((request) => request.url));
  const paths = pathsIn(list, part).filter((path) => !stored.has(keyOf(path, list.files[path][0])));
  return { paths, bytes: sizeOf(list, paths) };
}
const sizeOf = (list, paths) => paths.reduce((total, path) => total + list.files[path][1], 0);

// Store what the part lacks, and only then make this edition the one that is shown.
async function complete(part, edition, list, { signal, onProgress }) {
  const { paths, bytes } = await lacking(list, part);
  const { quota = Infinity, usage = 0 } = (await navigator.storage?.estimate?.()) ?? {};
  const noRoom = new NoRoom(`This browser has no room for it. It needs ${megabytes(bytes + SPARE)} free.`);
  if (bytes && quota - usage < bytes + SPARE) throw noRoom;
  const all = sizeOf(list, pathsIn(list, part));
  let done = all - bytes;
  const onBytes = (count) => onProgress?.((done += count), all);
  const cache = await caches.open(FILES);
  const keepFile = async (path) => {
    const [digest] = list.files[path];
    const key = keyOf(path, digest);
    const ofExplorers = await (await caches.match(key, { cacheName: PYTHON }))?.blob();
    const content = ofExplorers ?? (await downloadExactly(path, digest, { signal, onBytes }));
    await cache.put(key, new Response(content));
    if (ofExplorers) onBytes(content.size), await (await caches.open(PYTHON)).delete(key);
  };
  let failure;
  const keepFiles = async () => {
    while (paths.length && !failure && !signal?.aborted) {
      await keepFile(paths.pop()).catch((error) => (failure ??= error));
    }
  };
  onBytes(0);
  await Promise.all(Array.from({ length: AT_ONCE }, keepFiles));
  signal?.throwIfAborted();
  if (failure) throw failure.name === "QuotaExceededError" ? noRoom : failure;
  await startWorker();
  await writeNote(`part/${part}`, { edition });
  if (part === COURSE) for (const other of await notesOf("part")) if (other !== COURSE) await dropNote(`part/${other}`);
  await tidy();
}

// A download that filled the browser would stop a student's work from being saved.
async function giveRoomBack(part) {
  await dropNote("newest");
  if (!(await readNote(`part/${part}`))?.edition) await dropNote(`part/${part}`);
  await tidy();
}

// Delete each file that no kept part, unfinished download or open tab needs.
async function tidy() {
  const parts = await notesOf("part");
  if (!parts.length) return void (await Promise.all([FILES, NOTES].map((name) => caches.delete(name))));
  const editionIn = async (name) => (await readNote(name))?.edition;
  const newest = await editionIn("newest");
  const users = [...parts.map((part) => `part/${part}`), ...(await notesOf("tab")).map((id) => `tab/${id}`)];
  const inUse = new Set([newest, ...(await Promise.all(users.map(editionIn)))]);
  const published = (await readNote(`list/${newest}`))?.files;
  const isWithdrawn = (path) => published && !published[path] && /\.(html|ipynb)$/.test(path);
  const [needed, unused] = [new Set(), []];
  for (const edition of await notesOf("list")) {
    if (!inUse.has(edition)) unused.push(edition);
    else {
      const { files } = await readNote(`list/${edition}`);
      for (const path in files) if (!isWithdrawn(path)) needed.add(keyOf(path, files[path][0]));
    }
  }
  const cache = await caches.open(FILES);
  await Promise.all((await cache.keys()).map((request) => needed.has(request.url) || cache.delete(request)));
  for (const edition of unused) await dropNote(`list/${edition}`);
}

// The registration for exactly this scope: another site's may lie above it.
async function workerOf(scope) {
  const registration = await navigator.serviceWorker.getRegistration(scope);
  return registration?.scope === scope ? registration : null;
}

async function startWorker() {
  const unreachable = () => Promise.reject(new Stopped("The browser could not start the site's service worker."));
  const own = (await workerOf(siteTop)) ?? (await navigator.serviceWorker.register(WORKER_ADDRESS).catch(unreachable));
  // JupyterLite's worker may be from before the site could be kept.
  const jupyters = await workerOf(`${siteTop}jupyter/`);
  await jupyters?.update().catch(() => jupyters.unregister());
  for (const worker of [own, jupyters].map((each) => each?.installing ?? each?.waiting ?? each?.active)) {
    while (worker && !["activated", "redundant"].includes(worker.state)) {
      await new Promise((resolve) => worker.addEventListener("statechange", resolve, { once: true }));
    }
  }
  if (!own.active) await unreachable();
}

async function removeEverything() {
  await Promise.all([NOTES, FILES, PYTHON].map((name) => caches.delete(name)));
  await (await workerOf(siteTop))?.unregister();
}
