// The controls that live on the picture. They follow the hand themselves, and tell Python after.
// explorer.js gives a key press to the `takeKey` of the node that has the focus.

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

function make(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// Between a control's values and the screen. `side` is 0 for x, and 1 for y.
function geometry({ ranges, steps }) {
  let axes, area, heldSize, shown;
  const scaled = (value, side) => (axes[side][2] ? Math.log10(value) : value);
  const ends = (side) => [scaled(axes[side][0], side), scaled(axes[side][1], side)];
  const share = (value, side) => {
    const [low, high] = ends(side);
    return (scaled(value, side) - low) / (high - low);
  };
  const valueAt = (part, side) => {
    const [low, high] = ends(side);
    return axes[side][2] ? 10 ** (low + part * (high - low)) : low + part * (high - low);
  };
  // A round amount, of which the axis holds at least `count`.
  const roundPart = (count, side) => {
    const part = Math.abs(axes[side][1] - axes[side][0]) / count;
    const power = 10 ** Math.floor(Math.log10(part));
    return power * (part >= 5 * power ? 5 : part >= 2 * power ? 2 : 1);
  };
  const settle = (value, side) => {
    const [low, high] = ranges[side];
    if (axes[side][2] && !steps[side]) return clamp(+value.toPrecision(3), low, high);
    const step = steps[side] || roundPart(400, side);
    const [first, last] = [Math.ceil(low / step - 1e-9), Math.floor(high / step + 1e-9)];
    return clamp(+(step * clamp(Math.round(value / step), first, last)).toPrecision(14), low, high);
  };
  const pixels = (place) => {
    const { left, bottom, width, height } = area.getBoundingClientRect();
    return [left + width * share(place[0], 0), bottom - height * share(place[1], 1)];
  };
  // At rest a node is placed in percentages, which follow the window. Held, it moves by a transform,
  // which needs no layout. (Container units would do both, but Firefox leaves them stale.)
  const put = (node, place) => {
    if (!axes) return;
    shown = [node, place];
    const part = (side) => (place[side] === null ? 50 : 100 * clamp(share(place[side], side), 0, 1));
    const [{ style }, to] = [node, [part(0), 100 - part(1)]];
    if (heldSize && style.left) {
      const from = [style.left, style.top].map(parseFloat);
      const shift = heldSize.map((size, side) => `${(size * (to[side] - from[side])) / 100}px`);
      style.transform = `translate(${shift})`;
    } else Object.assign(style, { left: `${to[0]}%`, top: `${to[1]}%`, transform: "" });
  };
  return {
    pixels,
    settle,
    middle: () => [0, 1].map((side) => settle(valueAt(0.5, side), side)),
    use: (node, panel) => ([area, axes] = [node, panel.axes]),
    at(x, y) {
      const { left, bottom, width, height } = area.getBoundingClientRect();
      return [(x - left) / width, (bottom - y) / height].map((part, side) =>
        settle(valueAt(part, side), side),
      );
    },
    // One step `way` along the screen or, to go `far`, about a tenth of the axis.
    nudged(value, side, way, far) {
      if (!way) return value;
      if (axes[side][2] && !steps[side]) {
        return settle(valueAt(share(value, side) + way / (far ? 10 : 50), side), side);
      }
      const step = far
        ? Math.max(steps[side], roundPart(10, side))
        : steps[side] || roundPart(50, side);
      return settle(value + way * step * Math.sign(axes[side][1] - axes[side][0]), side);
    },
    put,
    hold(isHeld) {
      heldSize = isHeld && [area.clientWidth, area.clientHeight];
      if (!isHeld && shown) put(...shown);
    },
  };
}

// Call `follow(x, y)` with where the thing at `from` should be, so that it does not jump when held.
function drag(node, where, press, from, follow, slack = 0) {
  let [hasMoved, isAhead] = [false, false];
  node.setPointerCapture(press.pointerId);
  where.hold(true);
  const track = ({ pointerId, clientX, clientY }) => {
    const [across, down] = [clientX - press.clientX, clientY - press.clientY];
    if (pointerId !== press.pointerId) return;
    if ((hasMoved ||= Math.hypot(across, down) > slack)) follow(from[0] + across, from[1] + down);
  };
  // A pointermove waits for the next frame. Where a browser tells sooner, Python starts sooner.
  node.onpointerrawupdate = (move) => isAhead || ((isAhead = true), track(move));
  node.onpointermove = (move) => ((isAhead = false), track(move));
  node.onlostpointercapture = () => {
    node.onpointerrawupdate = node.onpointermove = null;
    where.hold(false);
  };
  return () => hasMoved;
}

// Jupyter would take a press for the start of a selection of cells.
const keepPress = (node) => (node.onmousedown = (press) => press.stopPropagation());

function handle(control, { get, move }) {
  const { label, moves, start, ranges } = control;
  const where = geometry(control);
  const sides = [...moves].map((name) => "xy".indexOf(name));
  const shape = start[1] === null ? "upright" : start[0] === null ? "level" : moves;
  const grip = make("div", { className: `bayeslab-grip bayeslab-${shape}`, tabIndex: 0 });
  Object.assign(grip, {
    role: "slider",
    ariaLabel: label,
    title: `${label}: drag, or use the arrows`,
  });
  [grip.ariaValueMin, grip.ariaValueMax] = ranges[sides[0]];
  const moveTo = (next) => {
    const place = get().map((value, side) => (sides.includes(side) ? next(value, side) : value));
    if (`${place}` !== `${get()}`) move(place);
  };
  keepPress(grip);
  grip.onpointerdown = (press) => {
    if (press.button) return;
    grip.focus({ preventScroll: true, focusVisible: false }); // its outline would look like a plot
    const from = where.pixels(get().map((value) => value ?? 1));
    drag(grip, where, press, from, (x, y) => moveTo((_, side) => where.at(x, y)[side]));
  };
  grip.takeKey = (key) => {
    const arrow = ARROWS[key.key];
    const end = ["Home", "End"].indexOf(key.key);
    if (!arrow && end < 0) return;
    key.preventDefault();
    const way = (side) => (sides[1] ? arrow[side] : arrow[0] + arrow[1]);
    moveTo((value, side) =>
      arrow
        ? where.nudged(value, side, way(side), key.shiftKey)
        : where.settle(ranges[side][end], side),
    );
  };
  const show = (place) => {
    where.put(grip, place);
    grip.ariaValueNow = place[sides[0]];
    grip.ariaValueText = sides.map((side) => +place[side].toPrecision(6)).join(", ");
  };
  const place = (area, panel) => (where.use(area, panel), area.contains(grip) || area.append(grip));
  return { node: "", show, place };
}

function points(control, { get, move }) {
  const { label, can, classes, most } = control;
  const where = geometry(control);
  const may = (action) => can.includes(action);
  let held = null; // the row that is selected
  let cursor = null; // where the keyboard is, when it holds no point
  let brush = 0; // the label that a new point gets

  const ways = {
    add: ["click to add", "Enter adds a point"],
    move: ["drag to move", "the arrows move the chosen point"],
    relabel: [`click a point to switch it (${classes.join(" or ")})`, "Enter relabels it"],
    remove: [null, "Delete removes it"],
  };
  const hint = make("span", { className: "bayeslab-hint" });
  const keys = `N and P choose a point; ${can.map((each) => ways[each][1]).join("; ")}; Escape lets go.`;
  const ring = make("div", { className: "bayeslab-ring", hidden: true });
  const spoken = make("span", { className: "bayeslab-unseen", ariaLive: "polite" });
  const field = make(
    "div",
    { className: "bayeslab-field", tabIndex: 0, title: keys },
    ring,
    spoken,
  );
  Object.assign(field, { role: "application", ariaLabel: `${label}. ${keys}` });
  const remover = make("button", { type: "button" }, "Remove a point");
  remover.title = "The chosen point, or else the newest";
  const brushes = (may("add") ? classes : []).map((name, at) =>
    make("button", { type: "button", onclick: () => ((brush = at), show(get())) }, name),
  );

  const show = (rows) => {
    if (held >= rows.length) held = null;
    const place = held === null ? cursor : rows[held];
    ring.hidden = !place;
    ring.classList.toggle("bayeslab-cursor", held === null);
    if (place) where.put(ring, place);
    const what = held === null ? "cursor" : `${classes[place[2]] ?? "point"} ${held + 1}`;
    spoken.textContent = place
      ? `${what} at ${place.slice(0, 2).map((at) => +at.toPrecision(4))}`
      : "";
    remover.disabled = !rows.length;
    brushes.forEach((each, at) => (each.ariaPressed = at === brush));
    const clicks = can
      .map((each) => ways[each][0])
      .filter(Boolean)
      .join(", ");
    const full = may("add") && rows.length >= most ? ` (it is full, at ${most})` : "";
    hint.textContent = `${label}: ${clicks || "click to choose one"}${full}`;
  };
  const rewrite = (row) => {
    if (`${row}` !== `${get()[held]}`) move(get().map((each, at) => (at === held ? row : each)));
  };
  const nearest = (x, y, reach) => {
    const gaps = get()
      .map(where.pixels)
      .map(([across, down]) => Math.hypot(across - x, down - y));
    const at = gaps.lastIndexOf(Math.min(...gaps));
    return gaps[at] <= reach ? at : null;
  };
  const tap = (place) => {
    const same = get().findIndex(([x, y]) => x === place[0] && y === place[1]);
    if (held === null && same >= 0) held = same;
    if (held !== null && may("relabel")) {
      const [x, y, old] = get()[held];
      rewrite([x, y, (old + 1) % classes.length]);
    } else if (held === null && may("add") && get().length < most) {
      move([...get(), classes.length ? [...place, brush] : place]);
    }
    show(get());
  };
  remover.onclick = () => {
    const gone = held ?? get().length - 1;
    held = null;
    move(get().filter((_, at) => at !== gone));
  };

  const [MOUSE, FINGER] = [10, 20]; // how near, in pixels, counts as on a point
  let wasDragged = () => false;
  keepPress(field);
  field.onpointerdown = (press) => {
    if (press.button) return;
    const reach = (press.pointerType === "touch" ? FINGER : MOUSE) * (may("add") ? 1 : 2);
    [held, cursor, wasDragged] = [nearest(press.clientX, press.clientY, reach), null, () => false];
    show(get());
    if (held === null || !may("move")) return;
    field.focus({ preventScroll: true, focusVisible: false });
    const follow = (x, y) => held !== null && rewrite([...where.at(x, y), ...get()[held].slice(2)]);
    wasDragged = drag(field, where, press, where.pixels(get()[held]), follow, 3);
  };
  // A finger on a point drags it. Anywhere else it scrolls the page, which cancels the press.
  const holdPage = (touch) => held !== null && may("move") && touch.preventDefault();
  field.addEventListener("touchmove", holdPage, { passive: false });
  field.onclick = (click) => wasDragged() || tap(where.at(click.clientX, click.clientY));

  field.takeKey = (key) => {
    const [rows, arrow, turn] = [get(), ARROWS[key.key], { n: 1, p: -1 }[key.key.toLowerCase()]];
    const here = (held === null ? (cursor ?? where.middle()) : rows[held]).slice(0, 2);
    if (arrow) {
      cursor = here.map((value, side) => where.nudged(value, side, arrow[side], key.shiftKey));
      if (held !== null && may("move")) rewrite([...cursor, ...rows[held].slice(2)]);
      else held = null;
    } else if (turn && rows.length) {
      const order = rows.map((_, at) => at).sort((a, b) => rows[a][0] - rows[b][0]); // left to right
      held = order.at(
        held === null ? Math.min(turn, 0) : (order.indexOf(held) + turn) % rows.length,
      );
    } else if (key.key === "Enter") {
      if (held === null && !may("add")) held = nearest(...where.pixels(here), 2 * MOUSE);
      tap((cursor = here));
    } else if (["Delete", "Backspace"].includes(key.key) && may("remove")) remover.click();
    else if (key.key === "Escape") [held, cursor] = [null, here];
    else return;
    key.preventDefault();
    show(get());
  };
  field.onfocus = () => {
    if (field.matches(":focus-visible")) cursor ??= where.middle();
    show(get());
  };
  field.onblur = () => ((cursor = null), show(get()));

  const node = make("div", {}, hint, ...brushes, ...(may("remove") ? [remover] : []));
  const place = (area, panel) => (
    where.use(area, panel),
    area.contains(field) || area.prepend(field)
  );
  return { node, show, place, stop: () => ([held, brush] = [null, 0]) };
}
