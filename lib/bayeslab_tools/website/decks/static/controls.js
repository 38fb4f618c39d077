// The bar of buttons, its dialogs, and the sign that says when the deck is ready.

const say = (words) => (byId("message").textContent = words);

function openDialog(id) {
  document.querySelector("dialog[open]")?.close();
  byId(id).showModal();
  if (id === "contents") byId(id).querySelectorAll("li button")[slides.indexOf(currentSlide())].focus();
}

function fullScreen() {
  root.requestFullscreen?.().catch(() => say("For a full screen, press F in this window."));
}

function listSlides() {
  const items = slides.map((slide, at) => {
    const [item, link] = ["li", "button"].map((tag) => document.createElement(tag));
    link.textContent = titleOf(slide);
    link.onclick = () => (byId("contents").close(), goTo(at));
    item.append(link);
    return item;
  });
  byId("contents").querySelector("ol").replaceChildren(...items);
}

function showReadiness(state, words) {
  const sign = byId("readiness");
  root.dataset.readiness = state;
  sign.firstChild.textContent = words;
  sign.lastChild.hidden = state !== "failed";
  announce();
}

// "live", or "frames" if the site can give its explorers no Python.
async function loadEverything() {
  const hasExplorers = Boolean(document.querySelector(".explorer"));
  const incomplete = new Error("A part of the deck did not load. Check your connection, and reload.");
  if (hasExplorers && !window.bayeslabExplorers) throw incomplete;
  const progress = (words) => showReadiness("loading", words);
  const outcome = hasExplorers ? await bayeslabExplorers.prepare(progress) : "live";
  await drawn;
  const lacksReveal = byId("reveal-script") && !window.Reveal;
  if (lacksReveal || document.querySelector(".math:not([data-typeset])")) throw incomplete;
  return outcome;
}

async function prepare() {
  showReadiness("loading", "Loading");
  try {
    const outcome = await loadEverything();
    const limit = "Ready, but with no Python: only each explorer's main control works.";
    const ready = "Ready. The deck needs no network now";
    showReadiness("ready", outcome === "frames" ? limit : `${ready}, unless you reload it.`);
    const isKept = location.protocol === "file:" || (await window.bayeslabOffline?.keepPage());
    if (isKept && outcome === "live") showReadiness("ready", `${ready}, even for a reload.`);
    root.dataset.kept = Boolean(isKept);
  } catch (error) {
    showReadiness("failed", error.message);
  }
}

function setUpControls() {
  for (const opener of document.querySelectorAll("[data-opens]")) {
    opener.onclick = () => (opener.blur(), openDialog(opener.dataset.opens));
  }
  for (const choice of document.querySelectorAll("[data-answers]")) {
    choice.onclick = async () => {
      byId("printing").close();
      await drawn;
      root.classList.toggle("with-answers", choice.dataset.answers === "with");
      print();
    };
  }
  addEventListener("beforeprint", () => stage || fitAll());
  // The browser's own Print then leaves the answers out again.
  addEventListener("afterprint", () => root.classList.remove("with-answers"));
  byId("full-screen").onclick = () => (document.fullscreenElement ? document.exitFullscreen() : fullScreen());
  byId("open-presenter").onclick = openPresenter;
  byId("readiness").lastChild.onclick = prepare;
  listSlides();

  // The bar shows on the first slide, and while the pointer is near it.
  addEventListener("pointermove", ({ clientY, buttons }) => {
    root.classList.toggle("near-bar", !buttons && clientY > innerHeight - 40);
  });
  addEventListener("pointerdown", ({ clientY, pointerType }) => {
    if (pointerType === "touch") root.classList.toggle("near-bar", clientY > innerHeight - 50);
  });
  changes.addEventListener("change", () => {
    root.classList.toggle("at-start", currentSlide() === slides[0]);
    root.classList.toggle("is-black", Boolean(stage?.isPaused()));
  });
  document.addEventListener("slidechanged", () => root.classList.remove("near-bar"));
}
