// This runs before the deferred scripts, so it hears a key before any explorer does.
setUpKeys();

const loaded = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));

// When the maths is typeset, and each slide is fitted.
const drawn = loaded.then(async () => {
  setUpControls();
  await setUpStage();
  keepFitting();
  scrollToAddress();
  await window.typesetMaths?.(document);
  await Promise.allSettled([...document.images].map((image) => image.decode()));
  fitAll();
  scrollToAddress();
  listSlides();
  setUpMirror();
  root.classList.add("is-drawn");
});

// A phone fetches Python only when a control needs it, as it does for a lesson.
if (!matchMedia("(max-width: 600px), (max-height: 450px)").matches) loaded.then(prepare);
