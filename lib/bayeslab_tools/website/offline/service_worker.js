// Answers from what is kept. It stores no file itself: the pages do that, in keeping.js.
// JupyterLite's own worker follows this in the same script, and gets the requests that this leaves.

const PATIENCE = 4000; // milliseconds for the network, before a kept copy stands in

addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim()));
addEventListener("fetch", (event) => {
  const { url, method, mode } = event.request;
  if (!url.startsWith(siteTop) || !["GET", "HEAD"].includes(method)) return;
  event.stopImmediatePropagation();
  if (new URL(url).searchParams.has("keep")) return; // a download by keeping.js
  // A page asks for this before it tidies, and only a worker can tell which tabs have closed.
  if (url === NEWEST_ADDRESS) return event.respondWith(forgetClosedTabs().then(() => fetch(event.request)));
  const fromStore = mode === "navigate" ? keptPage(event) : keptPart(event);
  // A store that fails, as a full or forbidden one does, must not take the site with it.
  event.respondWith(fromStore.catch(() => null).then((response) => response ?? fromNetwork(event)));
});

const lists = new Map();
async function keptFile(edition, request) {
  if (!edition) return null;
  const list = lists.get(edition) ?? (await readNote(`list/${edition}`));
  if (!list) return null;
  lists.set(edition, list);
  const asked = pathOf(request.url);
  const path = [asked, `${asked}.html`].find((each) => Object.hasOwn(list.files, each)); // some hosts drop .html
  if (!path) return null;
  const [digest, bytes] = list.files[path];
  const response = await caches.match(keyOf(path, digest), { cacheName: FILES });
  const isHead = response && request.method === "HEAD"; // how Python sizes a data file
  return isHead ? new Response(null, { headers: { "Content-Length": bytes } }) : response;
}

// With no room for the note, the tab is still served: see `fromNetwork`.
const pin = (id, edition) => id && writeNote(`tab/${id}`, { edition }).catch(() => {});
const wholeEdition = async (part) => (await readNote(`part/${part}`))?.edition;
const giveUp = () => new Promise((resolve) => setTimeout(resolve, PATIENCE, null));

async function keptPage({ request, resultingClientId }) {
  const deck = pathOf(request.url).replace(/(\.html)?$/, ".html");
  const ofCourse = await wholeEdition(COURSE);
  const edition = ofCourse ?? (await wholeEdition(deck));
  const kept = await keptFile(edition, request);
  if (!kept) return null;
  if (!ofCourse) {
    // Nobody asked for a deck to be kept, so its copy is only for when the network fails.
    const asked = fetch(request.url, { cache: "no-cache", redirect: "manual" }).catch(() => null);
    const fresh = await Promise.race([asked, giveUp()]);
    if (fresh?.status === 404) await dropNote(`part/${deck}`); // it was withdrawn
    if (fresh && fresh.status < 500) return fresh;
  }
  await pin(resultingClientId, edition);
  return kept;
}

async function keptPart({ request, clientId, resultingClientId }) {
  const edition = (await readNote(`tab/${clientId}`))?.edition;
  if (edition) await pin(resultingClientId, edition); // a worker that the tab is starting
  return keptFile(edition, request);
}

// A tab that was open before the course was kept belongs to no edition. It still needs its parts
// when the network has gone.
async function fromNetwork({ request }) {
  const asked = fetch(request);
  const early = await Promise.race([asked.catch(() => null), giveUp()]);
  if (early) return early;
  const edition = await wholeEdition(COURSE).catch(() => null);
  const kept = await keptFile(edition, request).catch(() => null);
  return kept ?? (edition && request.mode === "navigate" ? asked.catch(notKept) : asked);
}

function notKept() {
  const page = `<!doctype html><html lang="en"><meta charset="utf-8"><title>No network</title>
    <meta name="viewport" content="width=device-width"><main style="font: 1.1em sans-serif">
    <h1>No network</h1><p>This page is not in the copy of the course that this browser keeps.
    <p><a href="${siteTop}">Go to the course's front page</a></main>`;
  return new Response(page, { status: 503, headers: { "Content-Type": "text/html" } });
}

async function forgetClosedTabs() {
  const forget = async (id) => (await clients.get(id)) || dropNote(`tab/${id}`);
  await notesOf("tab").then((ids) => Promise.all(ids.map(forget))).catch(() => {});
}
