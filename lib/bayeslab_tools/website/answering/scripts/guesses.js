// "Guess first": a tap commits the reader, and then the box explains their choice.
const guessKey = (page, cell) => `guess ${page.id} ${cell}`;

function guessMade(page, cell) {
  const record = records.get(guessKey(page, cell));
  return record?.edition === page.guesses[cell] ? record.option : undefined;
}

function explainGuess(box, letter) {
  const answer = box.querySelector(".guess-answer");
  const copies = (selector) => [...answer.querySelectorAll(selector)].map((n) => n.cloneNode(true));
  const isRight = letter === box.dataset.answer;
  const parts = [...copies(`[data-letter="${letter}"]`), ...copies(".why")];
  const others = copies(`[data-letter]:not([data-letter="${letter}"])`);
  if (others.length) {
    const letters = others.map((other) => other.dataset.letter).join(" or ");
    parts.push(make("details", "", make("summary", "", `Why not ${letters}?`), ...others));
  }
  const heading = `You chose ${letter}. ${isRight ? "That is right." : "Not this time."}`;
  say(box.querySelector(".feedback"), isRight ? "right" : "wrong", heading, ...parts);
}

for (const box of document.querySelectorAll(".guess")) {
  const cell = box.dataset.guess;
  const buttons = [...box.querySelectorAll(".option")];
  let shown = null;
  records.watch(() => {
    const chosen = buttons.find((button) => button.dataset.option === guessMade(THIS_PAGE, cell));
    if (chosen === shown) return;
    shown = chosen;
    for (const button of buttons) {
      button.disabled = false;
      button.ariaDisabled = chosen ? "true" : null; // a disabled one would lose the focus
      button.ariaPressed = String(button === chosen);
      button.classList.toggle("is-right", Boolean(chosen) && button.value === box.dataset.answer);
    }
    box.classList.add("is-live");
    box.querySelector(".guess-answer").open = Boolean(chosen); // it is seen only on paper now
    if (chosen) explainGuess(box, chosen.value);
    else unsay(box.querySelector(".feedback"));
  });
  for (const button of buttons) {
    button.onclick = () => {
      if (!guessMade(THIS_PAGE, cell)) {
        const record = { edition: THIS_PAGE.guesses[cell], option: button.dataset.option };
        records.set(guessKey(THIS_PAGE, cell), record);
      }
      records.changed();
      box.querySelector(".feedback").scrollIntoView({ block: "nearest" });
    };
  }
}
