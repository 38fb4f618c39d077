// What a browser keeps of this site. The pages and the service worker both use it.
// Students' work is elsewhere, in JupyterLite's own database, which nothing here opens.
//
// FILES holds each file under its address and digest, so that editions share what did not change.
// NOTES holds small pieces of JSON:
//   list/EDITION   {files: {path: [digest, bytes]}, decks: {path: [paths]}}, as the site gave it
//   part/NAME      {edition}: COURSE, or a deck's path, is wanted. `edition` is set once it is whole.
//   newest         {edition}: the last that the site was seen to have
//   tab/ID         {edition}: the one that an open tab began with, and so must go on with

const [FILES, NOTES, PYTHON] = ["files", "notes", "python"].map(
  (kind) => `bayeslab ${kind} 1 ${new URL(siteTop).pathname}`,
);
const COURSE = "course";
const NEWEST_ADDRESS = `${siteTop}_offline/edition.json`;

const addressOf = (path) => siteTop + path.split("/").map(encodeURIComponent).join("/");
// Python's files have their digests in their names, and an explorer looks for them by address.
const keyOf = (path, digest) => addressOf(path) + (path.startsWith("_python/") ? "" : `?${digest}`);

const noteKey = (name) => addressOf(`_offline/${name}`);
const readNote = async (name) => (await caches.match(noteKey(name), { cacheName: NOTES }))?.json();
const writeNote = async (name, value) => (await caches.open(NOTES)).put(noteKey(name), Response.json(value));
const dropNote = async (name) => (await caches.open(NOTES)).delete(noteKey(name));

// The names of the notes of one kind, such as "part", without the kind.
async function notesOf(kind) {
  if (!(await caches.has(NOTES))) return [];
  const start = noteKey(`${kind}/`);
  const addresses = (await (await caches.open(NOTES)).keys()).map((request) => request.url);
  return addresses.filter((url) => url.startsWith(start)).map((url) => decodeURIComponent(url.slice(start.length)));
}

// The path in the site that an address asks for.
function pathOf(address) {
  const written = new URL(address).pathname.slice(new URL(siteTop).pathname.length);
  return decodeURIComponent(written).replace(/(^|\/)$/, "$1index.html");
}
