// What the reader sees of keeping the course: the control in #keep-offline, and on any other page
// a notice when there is a new version.

const UNASKED = 5e6; // bytes. A larger update waits for a press, since it may cost money.
const canKeep = Boolean(location.protocol !== "file:" && navigator.serviceWorker && window.caches && navigator.locks);
const box = document.getElementById("keep-offline");
const otherTabs = new BroadcastChannel(FILES);
let running = new AbortController();

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const words = element("p", { role: "status" });
const bar = element("progress", { ariaLabel: "How much of the course is kept" });
const count = element("span");
const meter = element("p", { className: "keep-meter", hidden: true }, bar, count);
const buttons = element("p", { className: "keep-buttons" });
const panel = element("section", { className: "keep-offline", ariaLabel: "Use with no network" }, words, meter, buttons);
const style = element("style", {}, STYLE);

// What to say in each state, and the buttons. Only a state that `isNews` shows outside the box.
const remove = () => ["Remove the copy", removeCopy];
const STATES = {
  unable: ({ why }) => [why],
  offer: ({ bytes, decks }) => [
    "Keep the whole course in this browser, and it works with no network." +
      (decks ? " The decks that you have opened are kept already." : ""),
    [`Keep the course (${megabytes(bytes)})`, keepCourse],
    ...(decks ? [["Remove the decks", removeCopy]] : []),
  ],
  fetching: ({ isUpdate }) =>
    isUpdate
      ? ["Fetching the new version of the course."]
      : ["Fetching the course. You can go on reading.", ["Cancel", removeCopy]],
  kept: ({ bytes }) => [`The course is kept in this browser (${megabytes(bytes)}). It works with no network.`, remove()],
  renewed: () => ["There is a new version of the course.", ["Reload to see it", () => location.reload()]],
  large: ({ bytes }) => [
    "There is a new version of the course. You are reading the copy that you kept.",
    [`Fetch it (${megabytes(bytes)})`, keepCourse],
    remove(),
  ],
  stopped: ({ why, isUpdate, isWanted }) => [
    `${isUpdate ? "The new version was not fetched, so you are reading the copy that you kept." : "The course is not kept yet."} ${why}`,
    ["Try again", keepCourse],
    ...(isWanted ? [remove()] : []),
  ],
};

let shown;
function show(state) {
  meter.hidden = state.name !== "fetching";
  if (state.all) {
    [bar.value, count.textContent] = [state.done / state.all, `${Math.floor(state.done / 1e6)} of ${megabytes(state.all)}`];
  }
  if (state.name === "fetching" && shown === "fetching") return; // so that Cancel keeps the focus
  shown = state.name;
  if (!box && !state.isNews) return panel.remove();
  const [text, ...actions] = STATES[state.name](state);
  if (!box) actions.push(["Close", () => panel.remove()]);
  const hadFocus = panel.contains(document.activeElement);
  words.textContent = text;
  buttons.replaceChildren(...actions.map(([label, onclick]) => element("button", { type: "button", onclick }, label)));
  panel.classList.toggle("is-notice", !box);
  document.head.append(style);
  if (!panel.isConnected) (box ?? document.body).append(panel);
  if (hadFocus) Object.assign(words, { tabIndex: -1 }).focus();
}

function showEverywhere(state) {
  show(state);
  otherTabs.postMessage(state);
}
otherTabs.onmessage = ({ data }) => (data === "stop" ? running.abort() : show(data));

const inWords = (error) => (error instanceof Stopped ? error.message : `The browser refused: ${error.message}`);

async function offer() {
  try {
    const [{ bytes }, parts] = await Promise.all([newestEdition(), notesOf("part")]);
    return { name: "offer", bytes, decks: parts.length };
  } catch (error) {
    return { name: "stopped", why: inWords(error) };
  }
}

async function keptState(edition) {
  const list = await readNote(`list/${edition}`);
  return { name: "kept", bytes: sizeOf(list, pathsIn(list, COURSE)) };
}

// Bring the kept course up to the site's newest edition. It returns the state to show.
async function catchUp(isPressed, signal) {
  const wanted = await readNote(`part/${COURSE}`);
  if (!wanted) return offer(); // another tab removed it
  const isUpdate = Boolean(wanted.edition);
  let isNewer = false;
  try {
    const { id } = await newestEdition({ signal });
    if (id === wanted.edition) {
      if ((await notesOf("list")).length > 1) await learn(id);
      await startWorker(); // in case another page on this host unregistered it
      return keptState(id);
    }
    isNewer = true;
    const list = await learn(id, { signal });
    const { bytes } = await lacking(list, COURSE);
    const isCostly = bytes > UNASKED || navigator.connection?.saveData;
    if (isUpdate && isCostly && !isPressed) return { name: "large", bytes, isNews: true };
    let toldAt = -Infinity;
    const onProgress = (done, all) => {
      if (performance.now() - toldAt < 200) return;
      toldAt = performance.now();
      showEverywhere({ name: "fetching", done, all, isUpdate, isNews: isPressed && isUpdate });
    };
    await complete(COURSE, id, list, { signal, onProgress });
    return isUpdate ? { name: "renewed", isNews: true } : keptState(id);
  } catch (error) {
    if (isUpdate && !isNewer && !isPressed) return keptState(wanted.edition); // there is no network
    const isFull = error instanceof NoRoom || error.name === "QuotaExceededError";
    if (isFull) await giveRoomBack(COURSE);
    return { name: "stopped", why: inWords(error), isUpdate, isWanted: isUpdate || !isFull, isNews: true };
  }
}

async function update(isPressed) {
  if (running.signal.aborted) running = new AbortController();
  const { signal } = running;
  const state = await alone(() => catchUp(isPressed, signal));
  // Unless it is news, it would take a notice off a tab that still shows an older version.
  const isForAll = state.isNews || shown === "fetching";
  if (!signal.aborted) (isForAll ? showEverywhere : show)(state);
}

async function keepCourse() {
  try {
    navigator.storage?.persist?.().catch(() => {}); // or the browser may clear it when space is short
    if (!(await readNote(`part/${COURSE}`))) await writeNote(`part/${COURSE}`, {});
    await update(true);
  } catch (error) {
    show({ name: "stopped", why: inWords(error), isNews: true });
  }
}

async function removeCopy() {
  running.abort();
  otherTabs.postMessage("stop");
  await alone(removeEverything);
  showEverywhere(await offer());
}

// For a deck: keep this page and its files. It says whether a reload would work with no network.
async function keepPage() {
  if (!canKeep) return false;
  const page = pathOf(location).replace(/(\.html)?$/, ".html");
  const isWhole = async (part) => Boolean((await readNote(`part/${part}`))?.edition);
  const keep = async () => {
    if (await isWhole(COURSE)) return true;
    try {
      const { id } = await newestEdition();
      if (!(await isWhole(page))) await writeNote(`part/${page}`, {});
      const list = await learn(id);
      if (list.decks[page]) await complete(page, id, list, {});
    } catch (error) {
      if (!(await isWhole(page)) && error instanceof NoRoom) await giveRoomBack(page);
    }
    return isWhole(page);
  };
  return alone(keep).catch(() => false);
}
window.bayeslabOffline = { keepPage };

async function begin() {
  const wanted = await readNote(`part/${COURSE}`);
  if (wanted?.edition && !shown) show(await keptState(wanted.edition));
  if (wanted) return update(false); // which also goes on with a download that was interrupted
  // Only decks are kept, if anything. Those that have been withdrawn go.
  const forgetWithdrawn = async () => learn((await newestEdition()).id);
  if (await caches.has(NOTES)) await alone(forgetWithdrawn).catch(() => {});
  if (box) show(await offer());
}

function whyUnable() {
  if (location.protocol === "file:") return "This copy is in a folder, so its pages need no network already.";
  if (!isSecureContext) return "A browser can keep the course only from a site with HTTPS, and this address has none.";
  return "This browser cannot keep the course. A private window often cannot.";
}

const refused = () => show({ name: "unable", why: whyUnable() });
if (canKeep) for (const name of ["load", "online"]) addEventListener(name, () => begin().catch(refused));
else refused();
