// Where we are in the deck. reveal.js shows it on a stage. A phone, or a site that was built
// without reveal.js, shows the slides one under another.

const phone = matchMedia("(max-width: 600px)");
const changes = new EventTarget();
const announce = () => changes.dispatchEvent(new Event("change"));
let stage = null;

const SETTINGS = {
  ...{ width: 1280, height: 720, margin: 0, minScale: 0.05, maxScale: 10, center: false },
  ...{ transition: "none", backgroundTransition: "none", controls: false, hashOneBasedIndex: true },
  ...{ keyboard: false, overview: false, help: false, jumpToSlide: false }, // see keys.js
  ...{ postMessage: false, scrollActivationWidth: null },
  ...{ viewDistance: slides.length, mobileViewDistance: slides.length }, // so that all can be fitted
};

const stepsOf = (slide) => [...slide.querySelectorAll(".fragment")];
const isInView = (slide) => slide.getBoundingClientRect().bottom > 60;
const currentSlide = () => stage?.getCurrentSlide() ?? slides.find(isInView) ?? slides.at(-1);

function goTo(index) {
  const at = Math.min(Math.max(index, 0), slides.length - 1);
  if (stage) {
    stage.togglePause(false);
    stage.slide(at, 0, -1);
  } else slides[at].scrollIntoView();
}

function forward() {
  if (stage) return stage.isPaused() ? stage.togglePause(false) : stage.next();
  const step = currentSlide().querySelector(".show-answer + :not(.visible)");
  if (step) step.classList.add("visible");
  else goTo(slides.indexOf(currentSlide()) + 1);
}

function back() {
  if (stage) return stage.isPaused() ? stage.togglePause(false) : stage.prev();
  goTo(slides.indexOf(currentSlide()) - 1);
}

function moved() {
  // reveal.js would write the address up to a second late, and a reload would lose the last presses.
  history.replaceState(null, "", `#${stage.getSlidePath()}`);
  if (document.activeElement.closest(".slide")) document.activeElement.blur();
  announce();
}

async function arrange() {
  const isStaged = Boolean(window.Reveal) && !phone.matches;
  if (stage && isStaged) return;
  const old = stage;
  stage = null;
  old?.destroy();
  root.classList.toggle("column", phone.matches);
  root.classList.toggle("scrolling", !isStaged);
  if (!isStaged) {
    root.style.setProperty("--zoom", Math.min(root.clientWidth / 1280, innerHeight / 720));
    if (old) scrollToAddress();
    return;
  }
  const next = new Reveal(document.querySelector(".reveal"), SETTINGS);
  await next.initialize();
  stage = next;
  fitAll();
  announce();
}

function scrollToAddress() {
  const name = location.hash.split("/")[1];
  if (!stage && name) (byId(name) ?? slides[name - 1])?.scrollIntoView();
}

// A turn of the phone scrolls the column too, and must not change the place.
function scrolled() {
  const isSettled = root.matches(".scrolling.is-drawn") && root.matches(".column") === phone.matches;
  const address = `#/${currentSlide().id}`;
  if (isSettled && location.hash !== address) history.replaceState(null, "", address);
}

function setUpStage() {
  const deck = document.querySelector(".reveal");
  for (const name of ["slidechanged", "fragmentshown", "fragmenthidden"]) {
    deck.addEventListener(name, () => queueMicrotask(() => stage && moved()));
  }
  for (const name of ["paused", "resumed"]) deck.addEventListener(name, announce);
  // A drag on a figure is not a swipe to the next slide.
  deck.querySelectorAll(".explorer").forEach((box) => (box.dataset.preventSwipe = ""));
  // With no stage, a tap shows an answer.
  for (const step of deck.querySelectorAll(".fragment.answer, .step:has(> .cell.answer)")) {
    const show = Object.assign(document.createElement("button"), { className: "show-answer" });
    show.textContent = "Show the answer";
    show.onclick = () => step.classList.add("visible");
    step.before(show);
  }
  addEventListener("scroll", scrolled);
  addEventListener("hashchange", scrollToAddress);
  let turn = arrange();
  // Paper has a width of its own, which is no reason to leave the stage.
  addEventListener("resize", () => matchMedia("print").matches || (turn = turn.then(arrange)));
  return turn;
}
