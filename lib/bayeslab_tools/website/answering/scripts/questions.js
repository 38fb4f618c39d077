// The forms of a question. Each holds its verdicts as templates, and this only picks among them.
// An attempt is {variant, answers, first}: the id of its numbers and, by the id of each part,
// the answer that was last checked, and whether the first try was right.
const QUESTIONS = new Map(
  Object.values(PAGES).flatMap((page) =>
    page.questions.map(({ parts, file }) => {
      const key = `${page.id} ${parts[0]}`;
      return [key, { key, sheet: page.id, parts, file }];
    }),
  ),
);
const NOT_LOADED = "The question did not load. Check your connection, and try again.";
// A phone's number pad lacks these, and in some countries it has a comma in place of the point.
const KEYS = [
  ["−", "minus"],
  [".", "decimal point"],
  ["/", "divided by"],
  ["×", "times"],
  ["+", "plus"],
  ["(", "open bracket"],
  [")", "close bracket"],
];

const resultKey = (question, part) => `result ${question.sheet} ${part}`;
const resultsOf = (question) => question.parts.map((p) => records.get(resultKey(question, p)));
const isDue = (question) => resultsOf(question).some((result) => result?.due);
const isSolved = (question) => resultsOf(question).every((result) => result?.solved);
const newAttempt = (variant) => ({ variant, answers: {}, first: {} });
const isAttempt = (record) => [record?.answers, record?.first].every((x) => x instanceof Object);

// All its sets of numbers. A failure is not remembered, so the next call tries again.
function fetchQuestion(question) {
  return (question.fetched ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = new URL(`_questions/${question.file}.js`, ROOT);
    script.onload = () => resolve(script.question);
    script.onerror = () => ((question.fetched = null), reject(new Error(NOT_LOADED)));
    document.head.append(script);
  }));
}

// The next of `variants` that the reader has not tried, or else the one tried longest ago.
function freshVariant(question, variants, after) {
  const seen = records.list(`seen ${question.key}`);
  const start = variants.findIndex(({ id }) => id === after) + 1;
  const inTurn = [...variants.slice(start), ...variants.slice(0, start)];
  const others = inTurn.filter(({ id }) => id !== after);
  return others.sort((a, b) => seen.indexOf(a.id) - seen.indexOf(b.id))[0] ?? variants[0];
}

// {tone, words}: "notice" is for an answer that cannot be judged, and `words` are templates.
function verdictOn(form, answer) {
  const templates = (selector) => [...form.querySelectorAll(`template${selector}`)];
  if (form.dataset.right) {
    if (answer === form.dataset.right) return { tone: "right", words: [] };
    const objections = templates("[data-letter]").filter((t) => answer.includes(t.dataset.letter));
    return { tone: "wrong", words: objections.length ? objections : templates("[data-else]") };
  }
  const number = numberIn(answer);
  const isWhole = Math.abs(number - Math.round(number)) < 1e-9;
  if (Number.isNaN(number) || ("whole" in form.dataset && !isWhole)) {
    const kind = answer.includes(",") ? "[data-comma]" : "[data-ill-formed]";
    return { tone: "notice", words: templates(kind) };
  }
  const holds = ({ dataset }) => Math.abs(number - dataset.centre) <= Number(dataset.radius);
  const band = templates("[data-centre]").find(holds) ?? templates("[data-else]")[0];
  return { tone: "correct" in band.dataset ? "right" : "wrong", words: [band], number };
}

function answerIn(form) {
  return new FormData(form).getAll("answer").join("").trim();
}

function showAnswer(form, answer) {
  for (const input of form.querySelectorAll("input")) {
    if (input.type === "text") input.value = answer;
    else input.checked = answer.includes(input.value);
  }
}

function showVerdict(form, answer) {
  const place = form.querySelector(".feedback");
  if (!answer) {
    return say(place, "notice", form.dataset.right ? "Choose first." : "Type your answer first.");
  }
  const { tone, words, number } = verdictOn(form, answer);
  const parts = [make("div", "diagnosis", ...words.map((each) => each.content.cloneNode(true)))];
  if (number !== undefined && /[\d)] *[-−+*×/÷%]/.test(answer)) {
    parts.push(make("p", "aside", `Your answer comes to ${Number(number.toPrecision(6))}.`));
  }
  const heading = { right: "Correct.", wrong: "Not yet.", notice: "That cannot be checked." }[tone];
  say(place, tone, heading, ...parts);
  if (tone === "right") form.querySelector(".working").open = true;
}

function addKeys(input) {
  if (input.form.querySelector(".keys")) return;
  const keys = KEYS.map(([sign, name]) => {
    const key = Object.assign(make("button", "", sign), { type: "button", ariaLabel: name });
    key.tabIndex = -1; // a keyboard has its own
    key.onmousedown = (event) => event.preventDefault(); // the box keeps the focus, and its keypad
    key.onclick = () => {
      input.setRangeText(sign, input.selectionStart, input.selectionEnd, "end");
      input.focus();
      input.dispatchEvent(new Event("input", { bubbles: true }));
    };
    return key;
  });
  input.parentElement.after(make("div", "keys", ...keys));
}

// Only a first try at new numbers, without a look at the working, takes a question off the list.
function noteTry(question, part, attempt, isRight) {
  const before = records.get(resultKey(question, part));
  const isFirst = !(part in attempt.first);
  if (isFirst) attempt.first[part] = isRight;
  const due = isFirst ? !isRight : Boolean(before?.due);
  const solved = Boolean(before?.solved) || isRight;
  records.set(resultKey(question, part), { solved, due, when: Date.now() });
  const seen = records.list(`seen ${question.key}`).filter((id) => id !== attempt.variant);
  records.set(`seen ${question.key}`, [...seen, attempt.variant].slice(-20));
}

// Make a form answer. `load` and `save` keep the attempt. The result shows a change made elsewhere.
function bringToLife(form, question, load, save) {
  const { part, variant } = form.dataset;
  const working = form.querySelector(".working");
  const attempt = () => (load()?.variant === variant ? load() : newAttempt(variant));
  let shown = "";

  form.onsubmit = (event) => {
    event.preventDefault();
    const answer = answerIn(form);
    const tone = answer ? verdictOn(form, answer).tone : "notice";
    if (tone !== "notice") {
      const now = attempt();
      shown = now.answers[part] = answer;
      noteTry(question, part, now, tone === "right");
      save(now);
    }
    showVerdict(form, answer);
    records.changed();
    form.querySelector(".feedback").scrollIntoView({ block: "nearest" });
  };
  // A verdict is always about the answer that is on the screen.
  form.oninput = () => unsay(form.querySelector(".feedback"));
  form.addEventListener("focusin", ({ target }) => target.type === "text" && addKeys(target));
  working.querySelector("summary").onclick = () => {
    const now = attempt();
    if (working.open || part in now.first) return;
    noteTry(question, part, now, false);
    save(now);
    records.changed();
  };

  return () => {
    const answer = String(attempt().answers[part] ?? "");
    if (answer === shown) return;
    shown = answer;
    showAnswer(form, answer);
    working.open = false;
    if (answer) showVerdict(form, answer);
    else unsay(form.querySelector(".feedback"));
  };
}

const fromHtml = (html) => Object.assign(make("template"), { innerHTML: html }).content;

// On a sheet's page, where the first set of numbers stands ready.
function keepOnSheet(question) {
  const key = `sheet ${question.key}`;
  const load = () => (isAttempt(records.get(key)) ? records.get(key) : null);
  const save = (attempt) => records.set(key, attempt);
  const forms = () => [...document.querySelectorAll(`[data-question="${question.parts[0]}"]`)];
  const onScreen = () => forms()[0].dataset.variant;
  const first = onScreen();
  let updates;

  function start() {
    updates = forms().map((form) => bringToLife(form, question, load, save));
    const button = forms().at(-1).querySelector(".renew");
    if (!button) return;
    button.onclick = renew;
    const fetchAhead = () => fetchQuestion(question).catch(() => {});
    forms().forEach((form) => form.addEventListener("focusin", fetchAhead, { once: true }));
  }

  async function show() {
    const wanted = () => load()?.variant ?? first;
    const whole = wanted() !== onScreen() && (await fetchQuestion(question).catch(() => null));
    // The numbers that were stored are gone if the question has changed since.
    const variant = whole && (whole.variants.find(({ id }) => id === wanted()) ?? whole.variants[0]);
    if (variant && variant.id !== onScreen()) {
      forms().forEach((form, at) => form.replaceWith(fromHtml(variant.forms[at])));
      forms().forEach((form) => window.typesetMaths?.(form, whole.maths));
      start();
    }
    updates.forEach((update) => update());
  }

  async function renew() {
    try {
      const { variants } = await fetchQuestion(question);
      save(newAttempt(freshVariant(question, variants, onScreen()).id));
    } catch (error) {
      return say(forms().at(-1).querySelector(".feedback"), "notice", error.message);
    }
    await show();
    forms()[0].querySelector(".asked").focus();
  }

  start();
  records.watch(show);
}

for (const { parts } of THIS_PAGE?.questions ?? []) {
  keepOnSheet(QUESTIONS.get(`${THIS_PAGE.id} ${parts[0]}`));
}
