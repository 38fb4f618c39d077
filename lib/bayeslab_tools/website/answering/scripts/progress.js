// What the reader has done, on the front page's cards and rows and in the sidebar.

// Of some questions, in words. There are none before the first try, unless they are `always` wanted.
function tally(questions, always) {
  const all = counted(questions.length, "question");
  if (!questions.some((question) => resultsOf(question).some(Boolean))) return always ? all : "";
  const due = questions.filter(isDue).length;
  const right = questions.filter((question) => isSolved(question) && !isDue(question)).length;
  return `${right} of ${all} right${due ? `, ${due} to try again` : ""}`;
}

function progressIn(pages) {
  const guesses = pages.flatMap((page) => Object.keys(page.guesses).map((c) => guessMade(page, c)));
  const made = guesses.filter(Boolean).length;
  const questions = pages.flatMap((page) =>
    page.questions.map(({ parts }) => QUESTIONS.get(`${page.id} ${parts[0]}`)),
  );
  const guessed = made ? `${made} of ${counted(guesses.length, "guess", "guesses")} made` : "";
  const words = [guessed, tally(questions)].filter(Boolean).join(" · ");
  const isAll = made === guesses.length && questions.every((q) => isSolved(q) && !isDue(q));
  return { words, done: words && (isAll ? "all" : "some") };
}

function markDone(node, done) {
  if (done) node.dataset.done = done;
  else delete node.dataset.done;
}

function showSummary(place) {
  place.hidden = records.isEmpty();
  const due = [...QUESTIONS.values()].filter(isDue).length;
  const waiting = due ? `You have ${counted(due, "question")} to try again. ` : "";
  const kept = records.isRefused()
    ? "This browser's storage is blocked or full, so it will forget your answers. "
    : "Your answers are kept in this browser, and are sent nowhere. ";
  if (!place.firstChild) {
    const button = Object.assign(make("button", "", "Clear my answers"), { type: "button" });
    const question = "Clear your guesses, answers and practice? Your notebooks stay as they are.";
    button.onclick = () => confirm(question) && records.clear();
    place.append(make("span"), button);
  }
  place.firstChild.textContent = waiting + kept;
}

{
  // A sheet and its solutions have the same id.
  const listed = Object.entries(PAGES).filter(([name]) => !name.startsWith("solutions/"));
  const withIds = (...ids) => listed.map(([, page]) => page).filter(({ id }) => ids.includes(id));
  const pathOf = (name) => `${decodeURIComponent(ROOT.pathname)}${name}.html`;
  const byPath = new Map(listed.map(([name, page]) => [pathOf(name), page]));
  const noteIn = (node, className) =>
    node.querySelector(`.${className}`) ?? node.appendChild(make("span", className));

  records.watch(() => {
    for (const card of document.querySelectorAll(".card[data-lesson]")) {
      const { words, done } = progressIn(withIds(card.dataset.lesson, card.dataset.sheet));
      card.querySelector(".card-progress").textContent = words;
      markDone(card, done);
    }
    for (const row of document.querySelectorAll("li[data-notebook]")) {
      noteIn(row, "row-progress").textContent = progressIn(withIds(row.dataset.notebook)).words;
    }
    for (const link of document.querySelectorAll(".sidebar-tree a")) {
      const isHere = link.getAttribute("href") === "#";
      const page = byPath.get(decodeURIComponent(link.pathname)) ?? (isHere && THIS_PAGE);
      const { words, done } = progressIn(page ? [page] : []);
      markDone(link, done);
      if (words) link.title = words;
      else link.removeAttribute("title");
    }
    document.querySelectorAll(".progress-summary").forEach(showSummary);
  });
}
