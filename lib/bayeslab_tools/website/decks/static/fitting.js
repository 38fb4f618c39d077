// Make each slide fit its 1280 by 720 pixels. page.py joins this folder's scripts into one.

const root = document.documentElement;
const slides = [...document.querySelectorAll(".slides > .slide")];
const byId = (id) => document.getElementById(id);

// [figures, type, gaps], against their usual size. The first that fits is used. A figure's own words
// are the smallest on a slide, so the type gives way before it. The last are for an overfull slide.
const between = (from, to, count) =>
  Array.from({ length: count }, (_, at) => from.map((a, i) => a + ((to[i] - a) * at) / count));
const SIZES = [
  ...between([1, 1, 2], [1, 1, 0.8], 6),
  ...between([1, 1, 0.8], [1, 0.85, 0.7], 6),
  ...between([1, 0.85, 0.7], [0.66, 0.76, 0.7], 24),
  ...between([0.66, 0.76, 0.7], [0.5, 0.65, 0.7], 10),
  ...between([0.5, 0.65, 0.7], [0.1, 0.1, 0.7], 20),
];
const sizeOf = new Map();
for (const slide of slides) {
  slide.classList.toggle("has-one-explorer", slide.querySelectorAll(".explorer").length === 1);
}

function resize(slide, at) {
  sizeOf.set(slide, at);
  ["--figures", "--type", "--gaps"].forEach((name, i) => slide.style.setProperty(name, SIZES[at][i]));
}

function fits(slide) {
  const body = slide.firstElementChild;
  return body.scrollHeight <= body.clientHeight && body.scrollWidth <= body.clientWidth;
}

// Steps that are yet to appear hold their room, so nothing moves at a press.
function fit(slide, from = 0) {
  let [low, high] = [from, SIZES.length - 1];
  resize(slide, low);
  if (fits(slide)) return;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    resize(slide, middle);
    if (fits(slide)) high = middle;
    else low = middle;
  }
  resize(slide, high);
}

// A phone shows a column of any height, but it prints slides.
function fitAll() {
  const isColumn = root.classList.contains("column");
  root.classList.remove("column");
  slides.forEach((slide) => fit(slide));
  root.classList.toggle("column", isColumn);
}

// A caption can gain a line. The slide then only shrinks, or a figure would tremble under the hand.
const growth = new ResizeObserver((entries) => {
  const grown = new Set(entries.map((entry) => entry.target.closest(".slide")));
  requestAnimationFrame(() => {
    if (!root.classList.contains("column")) grown.forEach((each) => fit(each, sizeOf.get(each)));
  });
});
const keepFitting = () => document.querySelectorAll(".step").forEach((step) => growth.observe(step));
