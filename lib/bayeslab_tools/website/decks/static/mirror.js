// The deck's side of the presenter's view. That window runs no explorer: it is sent copies of what
// the room sees. It calls every second, and so it finds the deck again after a reload.

const CLOCK = `bayeslab-deck-clock-1:${location.pathname}`;
let presenter = null;
let clockStart = null;
try {
  clockStart = Number(sessionStorage[CLOCK]) || null;
} catch {} // a browser may forbid storage

function setClock(start) {
  clockStart = start;
  try {
    sessionStorage[CLOCK] = start;
  } catch {}
  announce();
}

function openPresenter() {
  if (!stage) return;
  if (presenter && !presenter.closed) return presenter.focus();
  const page = new Blob([JSON.parse(byId("presenter-page").text)], { type: "text/html" });
  const opened = open(URL.createObjectURL(page), "_blank", "popup,width=1200,height=760");
  if (!opened) say("The browser blocked the presenter's window. Allow pop-ups for this site.");
}

function titleOf(slide) {
  const first = slide.querySelector(".step");
  const words = first.querySelector("h1, h2, h3, h4") ?? first.querySelector("p, li, pre");
  const text = words?.textContent.trim().replace(/\s+/g, " ") || "(a figure)";
  return text.length > 70 ? `${text.slice(0, 70)}…` : text;
}

function copyOf(slide, shownSteps) {
  const copy = slide.cloneNode(true);
  const inputs = slide.querySelectorAll("input");
  copy.querySelectorAll("input").forEach((each, at) => each.setAttribute("value", inputs[at].value));
  copy.querySelectorAll("script, .notes, .is-live .still, source").forEach((each) => each.remove());
  stepsOf(copy).forEach((step, at) => step.classList.toggle("visible", at < shownSteps));
  copy.hidden = false;
  return copy.outerHTML;
}

function tellPresenter() {
  if (!presenter || presenter.closed || !stage) return;
  const slide = currentSlide();
  const index = slides.indexOf(slide);
  const shown = slide.querySelectorAll(".fragment.visible").length;
  const following = slides[index + 1] ? copyOf(slides[index + 1], 0) : "";
  const view = {
    index,
    clockStart,
    now: copyOf(slide, shown),
    next: shown < stepsOf(slide).length ? copyOf(slide, shown + 1) : following,
    notes: slide.querySelector(".notes")?.innerHTML ?? "",
    isBlack: stage.isPaused(),
    readiness: byId("readiness").firstChild.textContent,
  };
  presenter.postMessage({ view }, "*");
}

function introduceDeck() {
  const deck = {
    style: [...document.querySelectorAll(":is(head, body) > style")].map((each) => each.textContent).join("\n"),
    glyphs: [...document.querySelectorAll("body > svg")].map((each) => each.outerHTML).join(""),
    titles: slides.map(titleOf),
    minutes: slides.map((slide) => ("minute" in slide.dataset ? +slide.dataset.minute : null)),
    hasNotes: Boolean(document.querySelector(".slide > .notes")),
  };
  presenter.postMessage({ deck }, "*");
  tellPresenter();
}

function setUpMirror() {
  addEventListener("message", ({ source, origin, data }) => {
    if (origin !== window.origin || source?.opener !== window || !stage) return;
    if (source !== presenter) {
      presenter = source;
      introduceDeck();
    }
    if (data.call) presenter.postMessage({ isHere: true }, "*");
    if (data.isNew) introduceDeck();
    if (data.key) press(data.key);
    if (data.pointer) point(data.pointer);
    if ("goTo" in data) goTo(data.goTo);
    if (data.restart) setClock(Date.now());
  });
  let pending = null;
  const soon = () => (pending ??= setTimeout(() => ((pending = null), tellPresenter()), 40));
  const everything = { subtree: true, childList: true, attributes: true, characterData: true };
  new MutationObserver(() => presenter && soon()).observe(slides[0].parentNode, everything);
  changes.addEventListener("change", tellPresenter);
  document.addEventListener("slidechanged", () => presenter && !clockStart && setClock(Date.now()));
}
