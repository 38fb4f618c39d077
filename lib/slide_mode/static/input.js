// The keys and the pointer in slide mode. What is not allowed here never reaches Jupyter.

const FORWARD = ["PageDown", "ArrowRight", "ArrowDown", " "];
const BACK = ["PageUp", "ArrowLeft", "ArrowUp"];
const ANSWER_KEYS = [".", "b", "B"]; // what a clicker's "blank the screen" button sends
const EDITING_SHORTCUTS = ["Tab", "Enter", "z", "Z", "y"]; // completion, undo and redo

const CODE = ".jp-CodeCell[data-slide=shown] .jp-InputArea-editor";
const OUTPUT = "[data-slide=shown] .jp-OutputArea-output";
const ABOVE_THE_SLIDE = ".jp-Dialog, .jp-Completer, .jp-Tooltip";
const CLICKABLE = `${CODE}, ${OUTPUT}, ${ABOVE_THE_SLIDE}, .bayeslab-show-bar, summary`;
const TEXT_BOXES = "textarea, input:is([type=text], [type=search], [type=password], :not([type]))";
const NUMBER_BOXES = "[type=number], [role=spinbutton]";
const CONTROLS = "input, select, [role=slider], .bayeslab *";

function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

// A link may save a file, or open a website in another tab. It may not take Jupyter elsewhere.
function isClickable(target) {
  if (target.closest("[data-commandlinker-command]")) return false;
  const link = target.closest("a[href]");
  if (link) return link.hasAttribute("download") || link.origin !== location.origin;
  return Boolean(target.closest(CLICKABLE));
}

export class Input {
  static EVENTS = [
    ...["keydown", "focusin", "pointerdown", "mousedown", "mouseup", "click"],
    ...["dblclick", "auxclick", "contextmenu", "dragstart", "drop"],
  ];

  #show;
  #commands;
  #leave;
  #clickedCode = null; // the only editor that may take the keyboard
  #cameByTab = false; // someone who has no pointer needs all four arrows for a control
  #digits = "";

  constructor(show, commands, leave) {
    [this.#show, this.#commands, this.#leave] = [show, commands, leave];
    // Every one of Jupyter's shortcuts goes through this method.
    const processKey = commands.processKeydownEvent.bind(commands);
    commands.processKeydownEvent = (event) => {
      const isSave = event.key === "s" && (event.ctrlKey || event.metaKey);
      const isEditing = event.target.closest(CODE) && EDITING_SHORTCUTS.includes(event.key);
      if (isSave || isEditing) processKey(event);
    };
  }

  close() {
    delete this.#commands.processKeydownEvent;
  }

  handle(event) {
    if (!(event.target instanceof Element)) return;
    if (event.type === "keydown") this.#key(event);
    else if (event.type === "focusin") this.#focus(event);
    else this.#pointer(event);
  }

  #pointer(event) {
    const { type, target, button } = event;
    const isPlainClick = button === 0 && /down|up|^click/.test(type);
    const isAllowed = isPlainClick ? isClickable(target) : type === "drop" && target.closest(OUTPUT);
    if (isPlainClick && type === "pointerdown") {
      this.#cameByTab = false;
      if (!target.closest(ABOVE_THE_SLIDE)) this.#clickedCode = target.closest(CODE);
      if (!isAllowed) this.#show.focus();
    }
    if (isAllowed) return;
    // The end of a drag may be anywhere, and the browser needs a press to work a scroll bar.
    if (isPlainClick && type === "mouseup") return;
    if (isPlainClick && target === this.#show.notebook.outerNode) event.stopImmediatePropagation();
    else swallow(event);
  }

  #focus(event) {
    const editor = event.target.closest(".jp-InputArea-editor");
    if (editor && editor === this.#clickedCode) return;
    if (!event.target.closest(ABOVE_THE_SLIDE)) this.#clickedCode = null;
    if (!editor && event.target.closest(`${CLICKABLE}, [data-slide=shown]`)) return;
    event.stopImmediatePropagation();
    if (editor) this.#show.focus();
  }

  #key(event) {
    const { key, target } = event;
    if (key === "F5") return swallow(event); // a clicker's "start" button would reload the page
    if (target.closest(".jp-Dialog")) return;
    this.#cameByTab ||= key === "Tab";
    if (target.closest(CODE) && !key.startsWith("Page")) return this.#keyInCode(event);
    if (event.ctrlKey || event.metaKey || event.altKey || this.#isForTheControl(event)) return;
    if (this.#present(event)) swallow(event);
  }

  #keyInCode(event) {
    const { key, shiftKey, ctrlKey, metaKey, altKey } = event;
    const { notebook } = this.#show;
    const isRun = key === "Enter" && (shiftKey || ctrlKey || metaKey || altKey);
    const isCompleting = notebook.node.querySelector(".jp-mod-completer-active");
    if (isRun || (key === "Escape" && !isCompleting)) {
      swallow(event);
      notebook.deselectAll();
      if (isRun) this.#commands.execute("notebook:run-cell");
      return this.#show.focus();
    }
    // At the edge of the code, Jupyter would go on into the next cell's source.
    const { editor } = notebook.activeCell;
    const edge = { ArrowUp: 0, ArrowDown: editor.lineCount - 1 }[key];
    if (editor.getCursorPosition().line === edge && !shiftKey && !isCompleting) swallow(event);
  }

  #isForTheControl({ key, target, shiftKey }) {
    if (key.startsWith("Page") || key === "Escape") return false;
    if (target.matches(NUMBER_BOXES)) return key !== " ";
    if (target.isContentEditable || target.matches(TEXT_BOXES)) return true;
    if (!target.matches(CONTROLS)) return false;
    if (key === "ArrowLeft" || key === "ArrowRight") return this.#cameByTab || shiftKey;
    return ["ArrowUp", "ArrowDown", "Home", "End"].includes(key);
  }

  // The result says whether the key is one of slide mode's.
  #present({ key, shiftKey, target }) {
    if (key === "Shift") return false; // some keyboards need it for a digit
    const show = this.#show;
    const typed = this.#digits;
    this.#digits = /^\d$/.test(key) ? (typed + key).slice(-3) : "";
    show.bar.showTyped(this.#digits);
    if (this.#digits) return true;

    if (key === "Enter" && typed) show.jump(Number(typed));
    else if (key === "Escape" && (typed || target.matches(TEXT_BOXES))) show.focus();
    else if (key === "Escape") this.#leave();
    else if (key === "Home") show.jump(1);
    else if (key === "End") show.jump(Infinity);
    else if (BACK.includes(key) || (key === " " && shiftKey)) show.move(-1);
    else if (FORWARD.includes(key)) show.move(1);
    else if (ANSWER_KEYS.includes(key)) show.unfoldNextAnswer();
    else return false;
    this.#cameByTab = false;
    return true;
  }
}
