// The practice page. "picked" lists the ids of sheets. "round" is {dealt, passed, attempts}:
// the keys of its questions, those that the reader has moved past, and the attempt at each.
const ROUND_SIZE = 10;

function shuffled(items) {
  const places = new Map(items.map((item) => [item, Math.random()]));
  return [...items].sort((a, b) => places.get(a) - places.get(b));
}

// Those that were wrong come first, then those never tried, then those tried longest ago.
function deal(sheets) {
  const lastTried = (question) => Math.max(...resultsOf(question).map((each) => each?.when ?? 0));
  const pool = shuffled([...QUESTIONS.values()].filter(({ sheet }) => sheets.includes(sheet)));
  pool.sort((a, b) => isDue(b) - isDue(a) || lastTried(a) - lastTried(b));
  return shuffled(pool.slice(0, ROUND_SIZE)).map(({ key }) => key);
}

// Without any question that a new publication has withdrawn.
function currentRound() {
  const { dealt, passed, attempts } = records.get("round") ?? {};
  if (![dealt, passed].every(Array.isArray) || !(attempts instanceof Object)) return null;
  const left = dealt.filter((key) => QUESTIONS.has(key));
  return left.length ? { dealt: left, passed, attempts } : null;
}

const attemptIn = (round, key) => (isAttempt(round?.attempts[key]) ? round.attempts[key] : null);

function changeRound(change) {
  const round = currentRound();
  if (round) records.set("round", (change(round), round));
}

function outcomeOf(round, key) {
  const tries = QUESTIONS.get(key).parts.map((part) => attemptIn(round, key)?.first[part]);
  if (tries.includes(false)) return "wrong";
  return tries.includes(undefined) ? "skipped" : "right";
}

function runPractice(page) {
  const steps = [".picking", ".round", ".outcome"].map((name) => page.querySelector(name));
  const [picking, playing, outcome] = steps;
  const boxes = [...picking.elements].filter(({ name }) => name === "sheet");
  const picked = () => boxes.filter(({ checked }) => checked).map(({ value }) => value);
  const [dealt, next] = [playing.querySelector(".dealt"), playing.querySelector(".next")];
  let onScreen, update; // the question's key; and, once it has loaded, what keeps it up to date

  function lessonLink(question) {
    const box = boxes.find(({ value }) => value === question.sheet);
    const link = make("a", "", box.parentElement.querySelector(".lesson-name").textContent);
    return Object.assign(link, { href: box.dataset.address });
  }

  function showPicking() {
    for (const box of boxes) {
      box.checked = records.list("picked").includes(box.value);
      const own = [...QUESTIONS.values()].filter(({ sheet }) => sheet === box.value);
      box.parentElement.querySelector("small").textContent = tally(own, "always");
    }
    const isAll = picked().length === boxes.length;
    picking.querySelector(".pick-all").textContent = isAll ? "Pick none" : "Pick all";
  }

  function labelNext(isTried) {
    const { value, max } = playing.querySelector("progress");
    const onward = value + 1 < max ? "Next question" : "See how you did";
    next.textContent = isTried ? onward : "Skip";
    next.classList.toggle("primary", isTried);
  }

  async function showQuestion(key) {
    const question = QUESTIONS.get(key);
    [onScreen, update] = [key, null];
    labelNext(false);
    dealt.replaceChildren(make("p", "aside", "Loading…"));
    const whole = await fetchQuestion(question).catch(() => null);
    if (onScreen !== key) return;
    if (!whole) {
      const retry = Object.assign(make("button", "", "Try again"), { type: "button" });
      retry.onclick = () => showQuestion(key);
      return dealt.replaceChildren(make("p", "", NOT_LOADED), retry);
    }
    const load = () => attemptIn(currentRound(), key);
    const save = (attempt) => changeRound((round) => (round.attempts[key] = attempt));
    // Nothing is stored until the reader tries it, so a tab that only follows never writes.
    const stored = () => whole.variants.find(({ id }) => id === load()?.variant);
    const onSheet = records.get(`sheet ${key}`)?.variant ?? whole.variants[0].id;
    const variant = stored() ?? freshVariant(question, whole.variants, onSheet);
    const parts = variant.forms.map((form, at) => whole.introductions[at] + form);
    dealt.replaceChildren(fromHtml(whole.title + parts.join("")));
    dealt.firstChild.after(make("p", "aside", "From ", lessonLink(question)));
    dealt.querySelector(".renew")?.remove();
    const updates = [...dealt.querySelectorAll("form")].map((form) =>
      bringToLife(form, question, load, save),
    );
    update = () => {
      if (stored() && stored() !== variant) return showQuestion(key); // tried in another tab
      updates.forEach((each) => each());
      labelNext(Boolean(stored()) && question.parts.every((part) => part in load().first));
    };
    window.typesetMaths?.(dealt, whole.maths);
    show();
  }

  function showRound(round, [key, following]) {
    const done = round.dealt.filter((each) => round.passed.includes(each)).length;
    playing.querySelector("h2").textContent = `Question ${done + 1} of ${round.dealt.length}`;
    Object.assign(playing.querySelector("progress"), { max: round.dealt.length, value: done });
    if (key !== onScreen) return showQuestion(key);
    update?.();
    if (update && following) fetchQuestion(QUESTIONS.get(following)).catch(() => {});
  }

  function showOutcome(round) {
    const outcomes = round.dealt.map((key) => outcomeOf(round, key));
    const count = (kind) => outcomes.filter((each) => each === kind).length;
    const score = `${count("right")} of ${outcomes.length} right at the first try`;
    outcome.querySelector("h2").textContent = score;
    const coming = `${counted(count("wrong"), "question")} will come back in the next round.`;
    outcome.querySelector("p").textContent = count("wrong") ? coming : "";
    const words = { right: "✓ Right", wrong: "✗ To try again", skipped: "Skipped" };
    const rows = round.dealt.map((key, at) => {
      const [question, title] = [QUESTIONS.get(key), make("span")];
      const addTitle = (whole) => {
        title.append(...fromHtml(whole.title).firstChild.childNodes);
        window.typesetMaths?.(title, whole.maths);
      };
      fetchQuestion(question).then(addTitle, () => {});
      return make("li", outcomes[at], title, make("b", "", words[outcomes[at]]), lessonLink(question));
    });
    outcome.querySelector("ol").replaceChildren(...rows);
  }

  function show() {
    const round = currentRound();
    const left = round?.dealt.filter((key) => !round.passed.includes(key));
    const step = !round ? picking : left.length ? playing : outcome;
    steps.forEach((each) => (each.hidden = each !== step));
    if (step !== playing) onScreen = null;
    showPicking();
    if (step === playing) showRound(round, left);
    if (step === outcome) showOutcome(round);
  }

  function moveOn() {
    records.changed();
    page.querySelector(":scope > :not([hidden]) :is(h2, legend)").focus({ preventScroll: true });
    scrollTo({ top: 0, behavior: "instant" });
  }

  function start(event) {
    event.preventDefault();
    if (!picked().length && !picking.hidden) {
      return say(picking.querySelector(".feedback"), "notice", "Pick at least one lesson.");
    }
    records.set("round", { dealt: deal(picked()), passed: [], attempts: {} });
    moveOn();
  }

  picking.onsubmit = outcome.querySelector(".again").onclick = start;
  picking.onchange = () => {
    records.set("picked", picked());
    unsay(picking.querySelector(".feedback"));
    records.changed();
  };
  picking.querySelector(".pick-all").onclick = () => {
    const isAll = picked().length === boxes.length;
    boxes.forEach((box) => (box.checked = !isAll));
    picking.onchange();
  };
  next.onclick = () => (changeRound((round) => round.passed.push(onScreen)), moveOn());
  playing.querySelector(".stop").onclick = () => {
    changeRound((round) => {
      const isMet = (key) => round.passed.includes(key) || outcomeOf(round, key) !== "skipped";
      round.passed = round.dealt = round.dealt.filter(isMet);
    });
    moveOn();
  };
  outcome.querySelector(".pick").onclick = () => (records.set("round", null), moveOn());
  records.watch(show);
}

document.querySelectorAll(".practice").forEach(runPractice);
