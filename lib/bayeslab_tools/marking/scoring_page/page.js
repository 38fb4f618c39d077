// Each box knows the value that the marks folder held for it. A box that differs is sent at once,
// with that value, so that the server can tell if a spreadsheet or another tab got there first.

const sections = [...document.querySelectorAll("section")];
const boxes = [...document.querySelectorAll("section [name]")];
const status = document.querySelector("#status");
const saved = new Map(boxes.map((box) => [box, box.defaultValue]));
const latest = new Map(saved); // it differs from `saved` while there is a clash to settle
const waiting = new Set(); // boxes to send
const refusals = new Map(); // why a box was not saved
const notices = new Map(); // by section
const comments = [];
const LETTERS = "abcdefghijklmnopqrstuvwxyz";
let lastBox = boxes[0];
let sending = [];
let isAsking = false;
let failure = "";

const boxOf = (section, name) => section.querySelector(`[name=${name}]`);
const linesOf = (box) => box.value.split("\n").map((line) => line.trim()).filter(Boolean);
const unsaved = () => new Set([...waiting, ...sending, ...refusals.keys()]);

function save(box) {
  refusals.delete(box);
  waiting.add(box);
  exchange();
}

async function exchange() {
  if (isAsking) return show();
  isAsking = true;
  sending = [...waiting];
  waiting.clear();
  show();
  const edits = sending.map((box) => {
    const { key, seen } = box.closest("section").dataset;
    return { key, seen, field: box.name, value: box.value, was: saved.get(box) };
  });
  try {
    const address = `?question=${encodeURIComponent(document.body.dataset.question)}`;
    const response = await fetch(address, { method: "POST", body: JSON.stringify(edits) });
    if (!response.ok) throw new Error(await response.text());
    receive(await response.json());
    failure = "";
  } catch (error) {
    failure = error instanceof TypeError ? "bayeslab mark --score has stopped" : error.message;
    for (const box of sending) waiting.add(box);
    show();
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
  sending = [];
  isAsking = false;
  if (waiting.size) exchange();
  else show();
}

function receive(reply) {
  sending.forEach((box, n) => {
    if (reply.refused[n] && !waiting.has(box)) refusals.set(box, reply.refused[n]);
  });
  for (const box of boxes) {
    const now = reply.saved[box.closest("section").dataset.key]?.[box.name];
    if (now === undefined) continue;
    const isOurs = sending.includes(box) && !reply.refused[sending.indexOf(box)];
    const isUntouched = !unsaved().has(box);
    if (isUntouched && now !== saved.get(box)) box.value = now;
    if (isUntouched || isOurs) saved.set(box, now);
    latest.set(box, now);
  }
  for (const section of sections) {
    const now = reply.saved[section.dataset.key];
    const isSame = now?.seen === section.dataset.seen;
    notices.set(section, isSame ? now.notice : "This answer has changed. Reload the page.");
    section.dataset.isInDoubt = isSame && now.score && now.review ? "yes" : "";
  }
  status.dataset.more = Object.keys(reply.saved).length > sections.length ? "yes" : "";
  listComments();
}

function setText(element, text) {
  if (element.textContent !== text) element.textContent = text; // or a screen reader repeats it
}

function show() {
  let scored = 0;
  for (const section of sections) {
    const own = [boxOf(section, "score"), boxOf(section, "comment")];
    const message = own.map((box) => refusals.get(box)).find(Boolean) ?? notices.get(section) ?? "";
    setText(section.querySelector(".message"), message);
    for (const box of own) box.setAttribute("aria-invalid", refusals.has(box));
    section.className = message ? "trouble" : latest.get(own[0]) ? "scored" : "";
    if (latest.get(own[0])) scored += 1;
  }
  setText(document.querySelector("#progress"), `${scored} of ${sections.length} scored`);
  const refused = sections.findIndex((section) => section.querySelector("[aria-invalid=true]"));
  let text = status.dataset.more ? "All saved. Reload for new answers" : "All saved";
  if (unsaved().size) text = failure ? `Not saved yet: ${failure}` : "Saving…";
  if (refused >= 0) text = `Not saved: see answer ${refused + 1}`;
  setText(status, text);
  status.className = text.startsWith("Not") ? "trouble" : "";
}

// A comment keeps its letter while it is in use, and a half-typed one is not listed.
function listComments() {
  const all = boxes.filter((box) => box.name === "comment");
  const inUse = new Set(all.flatMap(linesOf));
  for (const line of all.filter((box) => box !== document.activeElement).flatMap(linesOf)) {
    if (comments.includes(line)) continue;
    const free = comments.length < LETTERS.length ? -1 : comments.findIndex((c) => !inUse.has(c));
    comments[free < 0 ? comments.length : free] = line;
  }
  const items = comments.slice(0, LETTERS.length).map((line, n) => {
    const [item, key] = [document.createElement("li"), document.createElement("kbd")];
    key.textContent = LETTERS[n];
    item.append(key, " ", line);
    return item;
  });
  document.querySelector("#comments").replaceChildren(...items);
}

function toggle(box, line) {
  const lines = linesOf(box);
  const changed = lines.includes(line) ? lines.filter((each) => each !== line) : [...lines, line];
  box.value = changed.join("\n");
  save(box);
}

function goTo(number) {
  const section = sections[Math.max(number, 0)];
  if (!section) return (document.querySelector("#end a") ?? document.querySelector("#end")).focus();
  boxOf(section, "score").focus({ preventScroll: true });
  boxOf(section, "score").select();
  section.scrollIntoView({ block: section.offsetHeight < innerHeight * 0.7 ? "center" : "start" });
}

function press(event) {
  const [box, key, isCommand] = [event.target, event.key, event.ctrlKey || event.metaKey];
  if (event.altKey || event.isComposing || (isCommand && key !== "Enter")) return;
  const section = box.closest("section");
  const [number, isScore] = [sections.indexOf(section), box.name === "score"];
  if (refusals.has(box) && (isCommand || key === "Escape")) {
    saved.set(box, latest.get(box));
    if (key === "Escape") box.value = latest.get(box);
    save(box);
  } else if (key === "Enter" && !event.shiftKey) {
    if (isScore && section.dataset.isInDoubt) save(box); // the score stands for the new answer
    if (!refusals.has(box)) goTo(number + 1);
  } else if (key === "Escape") document.querySelector("#names").focus();
  else if (isScore && key === "ArrowDown") goTo(number + 1);
  else if (isScore && (key === "ArrowUp" || key === "Enter")) goTo(number - 1);
  else if (isScore && /^[a-z]$/i.test(key)) {
    const line = comments[LETTERS.indexOf(key.toLowerCase())];
    if (line) toggle(boxOf(section, "comment"), line);
  } else return;
  event.preventDefault();
}

for (const box of boxes) {
  box.addEventListener("input", () => save(box));
  box.addEventListener("keydown", press);
  box.addEventListener("focus", () => (lastBox = box));
  box.addEventListener("blur", listComments);
}
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !boxes.includes(event.target)) lastBox.focus();
});
addEventListener("focus", exchange); // back from a spreadsheet or another tab
addEventListener("beforeunload", (event) => {
  if (unsaved().size) event.preventDefault();
});
history.scrollRestoration = "manual";
listComments();
goTo(sections.findIndex((section) => !boxOf(section, "score").value));
exchange();
