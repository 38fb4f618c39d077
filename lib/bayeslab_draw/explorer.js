// An explorer's controls, and the Python that paints for them. protocol.py is the other half.
// widget.py puts dragging.js before this.

const PATIENCE = 1000; // milliseconds without an answer, before the reader is told
const GIVE_UP = 5000; // and before a new move stops waiting for it
const REST = 300; // with no move, before the still picture is brought up to date

const button = (words, onclick) => make("button", { type: "button", onclick }, words);

// The `value` of a number as people type it, with a decimal point or comma, or else a `problem`.
function typedNumber(typed, { low, high, dates }) {
  let text = typed.trim().replaceAll("−", "-");
  if (dates) text = text.replace(/^(\d{4})-(\d\d)-(\d\d)$/, "$1$2$3");
  if (/^[-+]?[1-9]\d{0,2},\d{3}$/.test(text)) {
    return { problem: `Type ${text.replace(",", ".")} or ${text.replace(",", "")}.` };
  }
  const isNumber = /^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i.test(text);
  const value = Number(text.replace(",", "."));
  if (!isNumber || !Number.isFinite(value)) {
    return { problem: "Type a number such as 2.5 or 12000, with no unit or thousands mark." };
  }
  if (low !== null && value < low) return { problem: `It must be at least ${low}.` };
  if (high !== null && value > high) return { problem: `It must be at most ${high}.` };
  return { value };
}

// Each kind of control returns its node, and `show(state)`.
const KINDS = {
  slider({ label, words, play }, { get, move, answered }) {
    const input = make("input", { type: "range", min: 0, max: words.length - 1, step: 1 });
    const readout = make("span", { className: "bayeslab-readout", ariaHidden: "true" });
    readout.style.minWidth = `${Math.min(Math.max(...words.map((w) => w.length)), 18)}ch`;
    const node = make("div", { className: "bayeslab-slider" }, make("label", {}, label, input));
    const player = button("Play", () => (playing ? stop() : run()));
    let playing = null;
    const stop = () => ([playing, player.textContent] = [null, "Play"]);
    const run = async () => {
      const turn = (playing = {});
      player.textContent = "Pause";
      const pace = clamp(9000 / words.length, 60, 700);
      let at = get() + 1 < words.length ? get() + 1 : 0;
      for (; playing === turn && at < words.length && node.isConnected; at++) {
        move(at);
        await Promise.all([answered(), new Promise((resume) => setTimeout(resume, pace))]);
      }
      if (playing === turn) stop();
    };
    input.oninput = () => (stop(), move(input.valueAsNumber));
    node.append(readout, ...(play ? [player] : []));
    const show = (at) => {
      if (input.valueAsNumber !== at) input.value = at;
      input.ariaValueText = readout.textContent = words[at];
    };
    return { node, show, stop };
  },

  choice({ label, words }, { move }) {
    const buttons = words.map((each, at) => button(each, () => move(at)));
    const node = make("div", { role: "group", ariaLabel: label }, label, ...buttons);
    return { node, show: (at) => buttons.forEach((each, i) => (each.ariaPressed = i === at)) };
  },

  sample({ label, count, afresh }, { get, move }) {
    const node = button(label, () => move((get() + 1) % count, afresh));
    node.className = "bayeslab-sample";
    return { node, show() {} };
  },

  // A text box, because a browser's own number box drops a decimal comma: 2,5 would become 25.
  number({ label, low, high, dates }, { get, move }) {
    const input = make("input", { type: "text", role: "spinbutton", autocomplete: "off" });
    Object.assign(input, { ariaValueMin: low, ariaValueMax: high });
    if (low !== null && low >= 0) input.inputMode = "decimal"; // a phone's keypad has no minus
    const complaint = make("span", { className: "bayeslab-complaint", role: "alert" });
    const complain = (words) => input.setCustomValidity((complaint.textContent = words));
    let shown; // so that an answer to another move does not wipe what is being typed
    input.onchange = () => {
      const { value, problem } = typedNumber(input.value, { low, high, dates });
      complain(problem ? `${problem} The picture still uses ${get()}.` : "");
      if (!problem) (shown = undefined), move(value);
    };
    input.takeKey = (key) => {
      const step = { ArrowUp: 1, ArrowDown: -1 }[key.key];
      if (!step) return;
      key.preventDefault();
      const from = typedNumber(input.value, { low, high, dates }).value ?? get();
      shown = undefined;
      move(clamp(+(from + step).toPrecision(15), low ?? -Infinity, high ?? Infinity));
    };
    const show = (value) => {
      if (value === shown) return;
      input.value = input.ariaValueNow = shown = value;
      complain("");
    };
    const node = make("div", {}, make("label", {}, label, input), complaint);
    return { node, show, stop: () => (shown = undefined) };
  },

  handle,
  points,
};

// `send(question)` goes to Python. Give each of its answers to the `receive` that this returns.
export function mount(root, { controls, alt, kinds, name, where = whereInPage }, send) {
  const page = Math.random().toString(36).slice(2);
  const start = Object.fromEntries(controls.map((each) => [each.name, each.start]));
  let state = { ...start };
  let layers = new Map(); // by name, the text of each layer on show
  let [turn, askedAt, moved, unanswered, wanted, listeners] = [0, null, false, false, null, []];
  let screen, slow, resting;

  const ask = (extra = {}) => {
    wanted = { ...wanted, ...extra };
    clearTimeout(resting);
    // One question at a time, and only ever the newest: that is why a drag leaves no backlog.
    if (askedAt !== null && performance.now() - askedAt < GIVE_UP) return;
    unanswered ||= moved;
    const set = unanswered ? state : null;
    const question = { page: [page, ++turn], screen, have: [...layers.keys()], set, ...wanted };
    [askedAt, moved, wanted] = [performance.now(), false, null];
    clearTimeout(slow);
    slow = setTimeout(() => (note.hidden = false), PATIENCE);
    send(question);
  };

  const parts = controls.map((control) =>
    KINDS[control.kind](control, {
      get: () => state[control.name],
      move: (to, afresh) => (afresh ? restart : change)({ [control.name]: to }),
      answered: () => new Promise((resolve) => listeners.push(resolve)),
    }),
  );
  const showState = () => parts.forEach((part, at) => part.show(state[controls[at].name]));
  const change = (changes) => {
    [state, moved] = [{ ...state, ...changes }, true];
    ask();
    showState();
  };

  const restart = (changes) => {
    parts.forEach((part) => part.stop?.());
    change({ ...start, ...changes });
  };

  const reset = button("Reset", () => restart({}));
  const formats = make("span", { hidden: true });
  const saver = button("Save", () => (saver.ariaExpanded = !(formats.hidden = !formats.hidden)));
  saver.ariaExpanded = false;
  formats.append(
    ...kinds.map((kind) =>
      button(kind.toUpperCase(), () => (saver.click(), saver.focus(), ask({ save: kind, ...where(root) }))),
    ),
  );
  const row = make("div", { className: "bayeslab-controls" }, ...parts.map((part) => part.node));
  row.append(make("div", {}, reset, saver, formats));
  const picture = make("div", { className: "bayeslab-picture" });
  const caption = make("p", { className: "bayeslab-caption", role: "status" });
  const note = make("p", { className: "bayeslab-note", hidden: true });
  note.textContent = "Waiting for Python. If no cell is running, run this one again.";
  const body = make("div", { hidden: true }, row, picture, caption);
  const hideStill = make("style", {}, `.${name} { display: none }`);
  root.classList.add("bayeslab");
  root.append(note, body);

  const paint = (answer) => {
    const before = layers;
    layers = new Map();
    while (picture.children.length > answer.panels.length) picture.lastChild.remove();
    answer.panels.forEach((panel, index) => {
      const node = picture.children[index] ?? picture.appendChild(newPanel(index ? "" : alt));
      const svg = node.firstChild;
      const shape = `${panel.size} ${panel.box}`;
      if (node.dataset.shape !== shape) {
        node.dataset.shape = shape;
        svg.setAttribute("viewBox", `0 0 ${panel.size.join(" ")}`);
        node.style.flexGrow = panel.size[0];
        ["left", "top", "width", "height"].forEach((side, at) => {
          node.lastChild.style[side] = `${(100 * panel.box?.[at]) / panel.size[at % 2]}%`;
        });
      }
      while (svg.children.length > panel.layers.length) svg.lastChild.remove();
      panel.layers.forEach(([layer, text], at) => {
        layers.set(layer, (text ??= before.get(layer)));
        const group = svg.children[at] ?? svg.appendChild(document.createElementNS(SVG, "g"));
        if (group.dataset.layer === layer) return;
        group.dataset.layer = layer;
        // A hatching's id must be this layer's own: one in a hidden cell would paint nothing.
        group.innerHTML = text.replace(/(id="|"url\(#)hatch-/g, `$&${page}-${index}-${at}-`);
      });
    });
    parts.forEach((part, at) => {
      const index = controls[at].panel;
      if (answer.panels[index]) part.place(picture.children[index].lastChild, answer.panels[index]);
    });
    const across = answer.panels.reduce((total, panel) => total + panel.size[0], 0);
    picture.style.setProperty("--shape", across / answer.panels[0].size[1]);
    if (root.classList.contains("bayeslab-stacked") === answer.stacked) return;
    root.classList.toggle("bayeslab-stacked");
    // The controls stick to the nearest thing that scrolls, which must be the notebook.
    for (let node = root; node?.closest(".jp-Cell"); node = node.parentElement) {
      node.classList.toggle("bayeslab-unclipped", answer.stacked);
    }
  };

  const receive = (answer, file) => {
    const isMine = answer.to?.[0] === page;
    if (!isMine && !answer.moved) return;
    if (isMine && answer.to[1] === turn) {
      [askedAt, unanswered, note.hidden] = [null, false, true];
      clearTimeout(slow);
    }
    if (isMine && file) download(file, answer.fileName);
    const isWhole = (answer.panels ?? []).every((panel) =>
      panel.layers.every(([layer, text]) => text !== null || layers.has(layer)),
    );
    if (answer.panels && isWhole) paint(answer);
    if (!moved && !unanswered) state = answer.state;
    showState();
    caption.textContent = answer.error || answer.caption;
    caption.classList.toggle("bayeslab-error", Boolean(answer.error));
    if (body.hidden) setAwake(true);
    if (wanted || !isWhole || (answer.screen ?? undefined) !== screen) return ask();
    if (askedAt !== null) return;
    listeners.splice(0).forEach((resolve) => resolve());
    if (isMine && answer.moved) resting = setTimeout(() => send({ keep: true }), REST);
  };

  // Awake, it stands in for the still picture in the next output.
  const setAwake = (isAwake) => {
    body.hidden = !isAwake;
    isAwake ? root.append(hideStill) : hideStill.remove();
    root.closest(".jp-OutputArea-child")?.classList.toggle("bayeslab-awake", isAwake);
  };

  const sizes = new ResizeObserver(() => {
    setAwake(!body.hidden); // it may only now be in the page
    const width = 20 * Math.floor(root.clientWidth / 20);
    if (turn && (!width || width === screen)) return;
    screen = width || undefined;
    ask();
  });
  sizes.observe(root);

  // Jupyter would take the arrows, and D D would delete the cell, so keys are caught on their way
  // down. (data-lm-suppress-shortcuts is not enough in Notebook 7.) Ctrl+S and Shift+Enter pass.
  const claimKeys = (key) => {
    const isShortcut =
      key.ctrlKey || key.metaKey || key.altKey || (key.shiftKey && key.key === "Enter");
    if (isShortcut || !root.contains(key.target)) return;
    key.stopPropagation();
    key.target.takeKey?.(key);
  };
  window.addEventListener("keydown", claimKeys, true);

  const close = () => {
    sizes.disconnect();
    window.removeEventListener("keydown", claimKeys, true);
    [slow, resting].forEach(clearTimeout);
    parts.forEach((part) => part.stop?.());
    note.hidden = true;
    setAwake(false);
  };
  return { receive, close };
}

const SVG = "http://www.w3.org/2000/svg";

function newPanel(alt) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("role", "img");
  svg.setAttribute(...(alt ? ["aria-label", alt] : ["aria-hidden", "true"]));
  const axes = make("div", { className: "bayeslab-axes" });
  return make("div", { className: "bayeslab-panel" }, svg, axes);
}

// What a saved figure is named for: the page, and the heading that the explorer stands under.
function whereInPage(root) {
  const isAbove = (node) => node.compareDocumentPosition(root) & Node.DOCUMENT_POSITION_FOLLOWING;
  const heading = [...document.querySelectorAll("h1, h2, h3")].findLast(isAbove);
  return { path: decodeURIComponent(location.pathname), heading: heading?.textContent };
}

function download(content, name) {
  const href = URL.createObjectURL(new Blob([content]));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
