// Every key, from this window or the presenter's. A clicker sends Page Down and Page Up, or arrows,
// and these must turn the slide even when a slider was the last thing touched.

const ACTIONS = {
  ...{ PageDown: forward, ArrowRight: forward, ArrowDown: forward, " ": forward },
  ...{ PageUp: back, ArrowLeft: back, ArrowUp: back },
  Home: () => goTo(0),
  End: () => goTo(slides.length - 1),
  b: () => stage?.togglePause(),
  ".": () => stage?.togglePause(),
  f: fullScreen,
  F5: fullScreen, // a clicker's "start" button, which must not reload the deck
  g: () => openDialog("contents"),
  s: openPresenter,
  "?": () => openDialog("keys"),
};
let typedNumber = "";

// Whether the key meant something.
function press(key) {
  const number = typedNumber;
  typedNumber = /^\d$/.test(key) ? (number + key).slice(-3) : "";
  say(typedNumber ? `Press Enter for slide ${typedNumber}` : "");
  if (number && key === "Enter") goTo(Number(number) - 1);
  const action = ACTIONS[key.length === 1 ? key.toLowerCase() : key];
  if (action) document.querySelector("dialog[open]")?.close();
  action?.();
  return Boolean(action || typedNumber || (number && key === "Enter"));
}

function setUpKeys() {
  let isByTab = false; // whether the keyboard, and not the pointer, chose the control in focus
  addEventListener("pointerdown", () => (isByTab = false), true);

  const isForControl = ({ key, shiftKey, target }) => {
    if (["PageDown", "PageUp", "F5"].includes(key)) return false;
    if (target.closest("dialog[open]")) return true;
    if (target.matches("input:not([type=range]), textarea, select")) return true;
    if (target.closest(".explorer")) return isByTab || (shiftKey && key.startsWith("Arrow"));
    return isByTab && key === " " && target.matches("button");
  };

  const onKey = (event) => {
    const { key, target } = event;
    const isCommand = event.ctrlKey || event.metaKey;
    if (isCommand && key === "p") return event.preventDefault(), openDialog("printing");
    if (isCommand || event.altKey || key === "Shift") return;
    if (key === "Tab") isByTab = true;
    const isTyped = key === "Enter" && target.matches(".explorer input") && !isByTab;
    if (isTyped || (key === "Escape" && !target.closest("dialog"))) return target.blur();
    if (isForControl(event) || !press(key)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  addEventListener("keydown", onKey, true);
}
