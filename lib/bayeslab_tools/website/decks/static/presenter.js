// The presenter's window. It shows what mirror.js sends, and passes keys and the pointer back.

const byId = (id) => document.getElementById(id);
const send = (message) => opener?.postMessage(message, "*");
const KEYS = /^(Page(Up|Down)|Arrow\w+|Home|End|Enter|F5|[ .bB\d])$/;
const SILENCE = 3; // calls with no answer, after which the deck counts as gone
let [deck, view, unanswered] = [null, null, 0];

const written = new Map();
function write(node, html) {
  if (written.get(node) !== html) node.innerHTML = html;
  written.set(node, html);
}

// The plan gives minutes to some slides. Between two of them, any time is on time.
function pace(minute) {
  const from = deck.minutes.slice(0, view.index + 1).findLast((each) => each !== null);
  const nextAt = deck.minutes.findIndex((each, at) => at > view.index && each !== null);
  const to = deck.minutes[nextAt];
  if (from === undefined && to === undefined) return ["", ""];
  const parts = [
    from === undefined ? "" : `this part begins at minute ${from}`,
    to === undefined ? "" : `slide ${nextAt + 1} at minute ${to}`,
  ];
  const plan = `Plan: ${parts.filter(Boolean).join(", and ")}`;
  if (!view.clockStart) return ["", plan];
  if (minute - to >= 1) return [`${Math.floor(minute - to)} min behind`, plan];
  if (from - minute >= 1) return [`${Math.floor(from - minute)} min ahead`, plan];
  return [to === undefined ? "" : "On time", plan]; // the plan does not say when it ends
}

function showClock() {
  byId("time").textContent = new Date().toLocaleTimeString([], { timeStyle: "short" });
  const isLost = !opener || opener.closed || unanswered > SILENCE;
  document.body.classList.toggle("is-lost", isLost);
  const black = view?.isBlack ? "(black, until the next press)" : "";
  byId("state").textContent = isLost ? "(out of date: the deck does not answer)" : black;
  if (!view) return;
  const seconds = view.clockStart ? Math.floor((Date.now() - view.clockStart) / 1000) : 0;
  const rest = String(seconds % 60).padStart(2, "0");
  byId("elapsed").textContent = `${Math.floor(seconds / 60)}:${rest}`;
  byId("restart").textContent = view.clockStart ? "Restart the clock" : "Start the clock";
  [byId("pace").textContent, byId("plan").textContent] = pace(seconds / 60);
  byId("pace").classList.toggle("is-behind", byId("pace").textContent.endsWith("behind"));
}

function showView() {
  write(byId("now").querySelector(".copy"), view.now);
  write(byId("next").querySelector(".copy"), view.next || '<p class="end">The end</p>');
  const none = deck.hasNotes
    ? "This slide has no notes."
    : "This deck has no notes here. A site holds them only if it was published with --notes.";
  write(byId("notes"), view.notes || `<p class="none">${none}</p>`);
  if (byId("jump").selectedIndex !== view.index) byId("notes").scrollTop = 0;
  byId("jump").selectedIndex = view.index;
  const hasBox = byId("now").querySelector(".explorer [type=text]");
  byId("remark").textContent = hasBox ? "Type a number in the deck's own window." : view.readiness;
  document.body.classList.toggle("is-black", view.isBlack);
}

addEventListener("message", ({ source, origin, data }) => {
  if (source !== opener || origin !== window.origin) return; // it may have gone on to another site
  unanswered = 0;
  if (data.deck) {
    deck = data.deck;
    byId("deck-style").textContent = deck.style;
    byId("glyphs").innerHTML = deck.glyphs;
    byId("jump").replaceChildren(...deck.titles.map((each, at) => new Option(`${at + 1}. ${each}`)));
  }
  if (data.view) {
    view = data.view;
    showView();
  }
  showClock();
});

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || !KEYS.test(event.key)) return;
  if (event.target.matches("button") && [" ", "Enter"].includes(event.key)) return;
  event.preventDefault();
  if (event.key !== "F5") send({ key: event.key });
});
// A button that kept the focus would take a clicker's Space.
addEventListener("click", ({ target, detail }) => detail && target.closest("button")?.blur());
byId("back").onclick = () => send({ key: "PageUp" });
byId("forward").onclick = () => send({ key: "PageDown" });
byId("restart").onclick = () => send({ restart: true });
byId("jump").onchange = ({ target }) => (send({ goTo: target.selectedIndex }), target.blur());

const screenCopy = byId("now").querySelector(".frame");
for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel"]) {
  screenCopy.addEventListener(type, ({ pointerId, pointerType, clientX, clientY, button }) => {
    if (type === "pointerdown" && !button) screenCopy.setPointerCapture(pointerId);
    if (!screenCopy.hasPointerCapture(pointerId)) return;
    const { left, top, width, height } = screenCopy.getBoundingClientRect();
    send({ pointer: { type, pointerType, x: (clientX - left) / width, y: (clientY - top) / height } });
  });
}

const frames = new ResizeObserver((entries) => {
  for (const { target } of entries) target.firstChild.style.scale = target.clientWidth / 1280;
});
document.querySelectorAll(".frame").forEach((frame) => frames.observe(frame));

send({ isNew: true });
showClock();
setInterval(() => {
  unanswered += 1;
  send({ call: true });
  showClock();
}, 1000);
