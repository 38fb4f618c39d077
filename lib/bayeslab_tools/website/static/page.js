// Whatever scrolls sideways can be reached, and so scrolled, with the keyboard.
(() => {
  const observer = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
      else target.removeAttribute("tabindex");
    }
  });
  const wide = "article :is(pre, .table-wrapper, .text_html, .math.displayed)";
  document.querySelectorAll(wide).forEach((node) => observer.observe(node));
})();

// On paper, an answer or a hint shows if it is unfolded, and any other fold of prose always does.
(() => {
  const isAnswer = (fold) => /answer|hint/i.test(fold.querySelector("summary")?.textContent);
  let wasOpen, withAnswers;
  addEventListener("beforeprint", () => {
    const folds = [...document.querySelectorAll("article details:not(.hide)")];
    wasOpen ??= new Map(folds.map((fold) => [fold, fold.open]));
    folds.forEach((fold) => (fold.open = !isAnswer(fold) || (withAnswers ?? fold.open)));
  });
  addEventListener("afterprint", () => {
    wasOpen?.forEach((open, fold) => (fold.open = open));
    wasOpen = withAnswers = undefined;
  });
  for (const button of document.querySelectorAll("button[data-answers]")) {
    button.onclick = () => ((withAnswers = button.dataset.answers === "with"), print());
  }
})();

// A browser runs no Python from a folder, so there these links lead to the reason.
if (location.protocol === "file:") {
  const reason = `${document.documentElement.dataset.content_root}running.html#from-a-memory-stick`;
  document.querySelectorAll("a.open-link").forEach((link) => (link.href = reason));
}
