// What the reader has done, kept in this browser's localStorage. PAGES lists what can be answered.
// Each record has a key of its own, so that one tab never writes over another's work.
//   guess PAGE CELL        {edition, option}
//   result SHEET PART      {solved, due, when}: it was right once; it is to be tried again
//   seen SHEET QUESTION    the ids of the sets of numbers that were tried, the latest last
//   sheet SHEET QUESTION   the attempt on the sheet's page: see questions.js
//   picked, round          see practice.js
const ROOT = new URL("../", document.currentScript.src);
const THIS_PAGE = PAGES[document.currentScript.dataset.page];

const records = (() => {
  const FORMAT = 1;
  const prefix = `bayeslab-answers ${FORMAT} ${ROOT.pathname} `; // a path has no spaces
  const unsaved = new Map(); // what the browser refused lasts as long as this page does
  const listeners = [];
  const changed = () => listeners.forEach((listener) => listener());

  function get(key) {
    try {
      return JSON.parse(unsaved.get(key) ?? localStorage.getItem(prefix + key));
    } catch {
      return null;
    }
  }

  function set(key, value) {
    try {
      localStorage.setItem(prefix + key, JSON.stringify(value));
      unsaved.delete(key);
    } catch {
      unsaved.set(key, JSON.stringify(value));
    }
  }

  function storedKeys() {
    try {
      return Object.keys(localStorage).filter((key) => key.startsWith(prefix));
    } catch {
      return [];
    }
  }

  function clear() {
    storedKeys().forEach((key) => localStorage.removeItem(key));
    unsaved.clear();
    changed();
  }

  addEventListener("storage", ({ key }) => (key ?? prefix).startsWith(prefix) && changed());
  addEventListener("pageshow", ({ persisted }) => persisted && changed()); // after Back
  return {
    get,
    set,
    list: (key) => (Array.isArray(get(key)) ? get(key) : []),
    clear,
    changed,
    isEmpty: () => !unsaved.size && !storedKeys().length,
    isRefused: () => unsaved.size > 0,
    // `show` is called now, and after each change in any tab.
    watch: (show) => (listeners.push(show), show()),
  };
})();

function make(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

// Fill a box's feedback. `tone` is "right", "wrong" or "notice".
function say(place, tone, heading, ...rest) {
  const mark = make("span", "", { right: "✓ ", wrong: "✗ ", notice: "" }[tone]);
  mark.ariaHidden = "true";
  place.dataset.tone = tone;
  place.replaceChildren(make("p", "verdict", mark, heading), ...rest);
  if (records.isRefused()) {
    const why = "This browser's storage is blocked or full, so it will forget your answers.";
    place.append(make("p", "aside", why));
  }
  window.typesetMaths?.(place);
}

function unsay(place) {
  delete place.dataset.tone;
  place.replaceChildren();
}
