// A page's explorers. conf.py puts the notebooks' own controls and page_python.js before this.
// A move is answered from ready-made frames if it can be, and otherwise by Python.

const NARROW = 560; // pixels, below which the panels stand one above the other
const NO_PICTURES = "The pictures did not load. Check your connection, or reload.";

// A script, since a browser refuses to fetch anything else from a memory stick.
const files = new Map();
const arrived = new Set();
function framesIn(name) {
  const arrival = (resolve, reject) => {
    const script = make("script", { src: siteTop + name });
    script.onload = () => (arrived.add(name), resolve(script.frames));
    script.onerror = () => (files.delete(name), reject(new Error(NO_PICTURES)));
    document.head.append(script);
  };
  return files.get(name) ?? files.set(name, new Promise(arrival)).get(name);
}

let isByKey = false;
addEventListener("keydown", () => (isByKey = true), true);
addEventListener("pointerdown", () => (isByKey = false), true);

// It returns the names of the files of frames that the explorer may need.
function bringToLife(box) {
  const { introduction, main, side, layouts } = JSON.parse(box.querySelector("script").textContent);
  const [cell, number] = [+box.dataset.cell, +box.dataset.number];
  const limit = box.querySelector(location.protocol === "file:" ? ".limit" : ".limit:not(.on-disk)");
  const [words, bar] = [make("span"), make("progress", { ariaLabel: "Python's progress" })];
  const retry = button("Try again", () => {
    if (awaited) wakePython();
    send(latest);
  });
  const status = make("p", { className: "progress", hidden: true }, words, bar, retry);
  const root = make("div");
  let latest, state, shown, save; // the newest question, and the state that it asks for
  let awaited; // from Python: "cells", an "answer", or nothing

  const place = (of) => (side === null ? of[main] : of[main][side]);
  const nearest = (frames) => {
    // A key must reach the next frame, however small its step.
    const [from, to] = [place(shown?.state ?? state), place(state)];
    const way = isByKey ? to - from : 0;
    const gap = (frame) => Math.abs(place(frame.state) - to);
    const onward = frames.filter((frame) => way * (place(frame.state) - from) > 0);
    return (onward.length ? onward : frames).reduce((a, b) => (gap(b) < gap(a) ? b : a));
  };
  const layoutFor = (screen) => layouts[screen && screen < NARROW ? 1 : 0]; // hidden, it has no width
  const isSame = (a, b) => Object.keys(a).every((name) => `${a[name]}` === `${b[name]}`);
  const movedTo = (frame, to) => (side === null ? to[main] : frame.state[main].with(side, place(to)));

  const readyMade = async (question) => {
    const { opening, others } = layoutFor(question.screen);
    let { frames, layers } = await framesIn(opening);
    state ??= frames[0].state;
    if (main && !isSame(state, frames[0].state)) {
      const more = await framesIn(others);
      layers = { ...layers, ...more.layers };
      frames = [...frames, ...more.frames];
    }
    const frame = main ? nearest(frames) : frames[0];
    const whole = (panel) => ({ ...panel, layers: panel.layers.map(([n]) => [n, layers[n]]) });
    return { ...frame, panels: frame.panels?.map(whole) };
  };

  const deliver = (answer, isBehind = false) => {
    box.classList.add("is-live");
    box.classList.toggle("is-behind", isBehind);
    status.hidden = true;
    receive({ ...answer, to: latest.page, screen: latest.screen }, answer.file);
  };

  // With no share of the work done, it has failed.
  const report = (message, share) => {
    const hasFailed = share === null;
    [words.textContent, bar.value, status.role] = [message, share, hasFailed ? "alert" : null];
    [status.hidden, bar.hidden, retry.hidden] = [false, hasFailed, !hasFailed];
  };
  const watch = () => {
    if (!awaited) return;
    if (python.problemFor(cell)) {
      if (awaited === "answer") deliver({ ...shown, state, panels: undefined }, true);
      report(python.problemFor(cell), null);
    } else if (python.ran <= cell) {
      wakePython(); // it may be a new one, which has not heard the question
      report(...python.progress);
    } else if (awaited === "cells") send(latest);
  };
  watchers.add(watch);
  const wakePython = () => {
    if (!python || python.problemFor(cell)) startPython();
    awaited = "cells";
    python.hurryTo(cell);
  };
  const isLive = () => !limit && python?.ran > cell && !python.failure;

  async function send(question) {
    if (question.keep) return;
    [latest, state, save] = [question, question.set ?? state, question.save ?? save];
    // Python that is ready does not wait for frames that are still on their way.
    const skipsFrames = isLive() && state && main && !arrived.has(layoutFor(question.screen).others);
    const frame = skipsFrames ? null : await readyMade(question).catch(() => null);
    if (question !== latest) return;
    const isExact = frame && !save && isSame(state, frame.state);
    if (isLive() && !isExact) {
      const asked = { ...question, set: state, save, screen: layoutFor(question.screen).screen };
      awaited = "answer";
      const answer = await python.answer(cell, number, asked);
      if (question !== latest) return;
      [awaited, save] = [null, undefined];
      return deliver(answer);
    }
    if (!frame) {
      if (shown) deliver({ ...shown, state, panels: undefined }, true);
      return report(NO_PICTURES, null);
    }
    // Until there is Python, the main control stops at the frames, and the others wait or go back.
    const isMain = !save && isSame(state, { ...frame.state, [main]: movedTo(frame, state) });
    limit?.classList.toggle("is-met", !isMain);
    if (limit || isMain) state = frame.state;
    awaited = isLive() ? null : awaited && "cells";
    deliver({ ...(shown = frame), state }, !limit && !isMain);
    if (!limit && !isExact) wakePython();
    if (awaited) watch();
  }

  box.querySelector(".still").after(root, status);
  box.classList.toggle("is-limited", Boolean(limit));
  if (limit) limit.hidden = false;
  const { receive } = mount(root, introduction, send);
  const fetchAhead = () => main && framesIn(layoutFor(root.clientWidth).others).catch(() => {});
  for (const name of ["pointerenter", "focusin"]) root.addEventListener(name, fetchAhead);
  // A finger gives no warning, so the frames are fetched as the explorer comes near the screen.
  const isFirst = box === document.querySelector(".explorer");
  const nearing = ([entry]) => (isFirst || entry.isIntersecting) && fetchAhead();
  if (!navigator.connection?.saveData) new IntersectionObserver(nearing, { rootMargin: "100% 0px" }).observe(box);
  const screen = () => layoutFor(root.clientWidth).screen;
  const opening = async () => (await framesIn(layoutFor(root.clientWidth).opening)).frames[0];
  if (!limit) liveExplorers.push({ cell, number, screen, opening });
  return layouts.flatMap(({ opening, others }) => (main ? [opening, others] : [opening]));
}

const frameFiles = [...document.querySelectorAll(".explorer")].flatMap(bringToLife);

// For a lecture: get everything ready now, so that no move waits and nothing more is fetched.
// It resolves to "live", or to "frames" where there can be no Python. Call it again to retry.
async function prepare(onProgress = () => {}) {
  let watch;
  const warmPython = (resolve, reject) => {
    if (!python || python.failure || python.brokenCell) startPython();
    watch = () => {
      const problem = python.failure ?? python.brokenCell;
      if (problem) reject(new Error(problem));
      else if (python.isWarm) resolve(python.fetchData());
      else onProgress(...python.progress);
    };
    watchers.add(watch);
    watch();
  };
  onProgress("Fetching the pictures", 0);
  try {
    await Promise.all([...frameFiles.map(framesIn), liveExplorers.length && new Promise(warmPython)]);
  } finally {
    watchers.delete(watch);
  }
  onProgress("Ready", 1);
  return liveExplorers.length ? "live" : "frames";
}
window.bayeslabExplorers = { prepare };

// After the page has loaded, so that Python does not slow it; and not in a tab that nobody sees.
addEventListener("load", startPythonIfStored);
document.addEventListener("visibilitychange", startPythonIfStored);
