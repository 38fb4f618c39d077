// Shows one slide of a notebook on the whole screen. It only styles the cells, and never changes them.

import { Bar } from "./bar.js";

// The sizes of type to try, as shares of a lesson's. A slide that fits at none of them scrolls.
const LESSON_FITS = [1, 0.95, 0.9, 0.85, 0.8, 0.75, 0.7];
const DECK_FITS = [1.5, 1.35, 1.2, 1.1, ...LESSON_FITS]; // a deck's slides have fewer words

// A slide is a list of steps, and a step is the cells that one press brings.
function slidesOf(notebook) {
  const slides = [];
  for (const cell of notebook.widgets) {
    const kind = cell.model.getMetadata("slideshow")?.slide_type;
    if (kind === "skip" || kind === "notes") continue;
    if (kind === "slide" || kind === "subslide" || !slides.length) slides.push([[]]);
    else if (kind === "fragment") slides.at(-1).push([]);
    // A raw cell has only its source to show, and an empty Markdown cell shows Jupyter's advice.
    const { type, sharedModel } = cell.model;
    const hasContent = type === "code" || (type === "markdown" && sharedModel.getSource().trim());
    if (hasContent) slides.at(-1).at(-1).push(cell);
  }
  const filled = slides.map((steps) => steps.filter((cells) => cells.length));
  return filled.filter((steps) => steps.length);
}

export class Show {
  #slides;
  #steps; // those of all the slides, in order
  #step; // the last one that is shown
  #place; // the index of its first cell
  #config;
  #fits; // the size of type in use, and the smaller ones
  #ancestors = [];
  #sizes = new ResizeObserver(() => requestAnimationFrame(() => this.#shrinkToFit()));

  // It opens at the step which holds `cell`, or at the last one before it.
  constructor(panel, cell, leave) {
    this.panel = panel;
    const notebook = (this.notebook = panel.content);
    this.bar = new Bar(this, leave);
    panel.node.prepend(this.bar.node);
    panel.addClass("bayeslab-show");
    for (let node = panel.node.parentElement; node; node = node.parentElement) this.#ancestors.push(node);
    this.#ancestors.forEach((node) => node.classList.add("bayeslab-around-show"));

    // Otherwise Jupyter keeps in the page only the cells that it thinks are scrolled into view.
    this.#config = notebook.notebookConfig;
    notebook.notebookConfig = { ...this.#config, windowingMode: "none" };
    notebook.update();
    notebook.deselectAll();
    notebook.mode = "command";
    for (const each of notebook.widgets) if (each.model.type === "markdown") each.rendered = true;

    this.#readSlides(notebook.widgets.indexOf(cell));
    notebook.model.cells.changed.connect(this.#cellsChanged);
    addEventListener("resize", this.#fitAfresh);
  }

  // The notebook is left at the slide's place.
  close() {
    const { panel, notebook } = this;
    this.#sizes.disconnect();
    removeEventListener("resize", this.#fitAfresh);
    this.#ancestors.forEach((node) => node.classList.remove("bayeslab-around-show"));
    if (panel.isDisposed) return;
    notebook.model.cells.changed.disconnect(this.#cellsChanged);
    this.bar.node.remove();
    panel.removeClass("bayeslab-show");
    notebook.widgets.forEach((cell) => delete cell.node.dataset.slide);
    notebook.notebookConfig = this.#config;
    notebook.update();
    notebook.mode = "command";
    notebook.deselectAll();
    if (this.#step) notebook.activeCellIndex = notebook.widgets.indexOf(this.#step[0]);
    notebook.activeCell?.node.focus({ preventScroll: true });
    notebook.scrollToItem(notebook.activeCellIndex, "start").catch(() => {});
  }

  move(by) {
    this.#showStep(this.#steps[this.#steps.indexOf(this.#step) + by] ?? this.#step);
  }

  // Slides are numbered from 1. A number past either end gives the slide at that end.
  jump(number) {
    this.#showStep(this.#slides[Math.min(Math.max(number, 1), this.#slides.length) - 1]?.[0]);
  }

  // After the last, it folds them all again.
  unfoldNextAnswer() {
    const answers = [...this.notebook.node.querySelectorAll("[data-slide=shown] details")];
    const next = answers.find((answer) => !answer.open);
    (next ? [next] : answers).forEach((answer) => (answer.open = !answer.open));
  }

  // Take the keyboard from any code or control.
  focus() {
    this.bar.node.focus({ preventScroll: true });
    this.notebook.mode = "command";
  }

  #readSlides(place) {
    this.#slides = slidesOf(this.notebook);
    this.#steps = this.#slides.flat();
    this.bar.list(this.#slides);
    const isReached = ([first]) => this.notebook.widgets.indexOf(first) <= place;
    this.#showStep(this.#steps.findLast(isReached) ?? this.#steps[0]);
  }

  // The file was read again, or running code has added a cell.
  #cellsChanged = () => this.#readSlides(this.#place);

  #showStep(step) {
    const slide = this.#slides.find((steps) => steps.includes(step)) ?? [];
    const isNewSlide = !slide.includes(this.#step);
    this.#step = step;
    this.#place = this.notebook.widgets.indexOf(step?.[0]);
    this.focus();
    this.bar.showNumber(this.#slides.indexOf(slide) + 1);
    for (const cell of this.notebook.widgets) {
      const at = slide.findIndex((cells) => cells.includes(cell));
      if (at < 0) delete cell.node.dataset.slide;
      else cell.node.dataset.slide = at <= slide.indexOf(step) ? "shown" : "coming";
    }
    if (!isNewSlide) return step[0].node.scrollIntoView({ block: "nearest" });
    this.notebook.outerNode.scrollTop = 0;
    this.#sizes.disconnect();
    slide.flat().forEach((cell) => this.#sizes.observe(cell.node));
    this.#fitAfresh();
  }

  #fitAfresh = () => {
    const isDeck = this.notebook.model.getMetadata("bayeslab")?.deck;
    this.#fits = [...(isDeck ? DECK_FITS : LESSON_FITS)];
    this.notebook.node.style.setProperty("--fit", this.#fits[0]);
    this.#shrinkToFit();
  };

  // Within one slide the type only shrinks, so that it holds still under a slider. There is room for
  // the answers and fragments to come, so it does not jump when one is shown.
  #shrinkToFit() {
    const [outer, style] = [this.notebook.outerNode, this.notebook.node.style];
    const all = (selector) => [...outer.querySelectorAll(`[data-slide] :is(${selector})`)];
    const overflows = () =>
      outer.scrollHeight > outer.clientHeight + 1 ||
      all(".jp-RenderedMarkdown, .jp-OutputArea-output, mjx-container").some(
        (node) => node.clientWidth && node.scrollWidth > node.clientWidth + 2,
      );
    const folded = all("details:not([open])");
    folded.forEach((answer) => (answer.open = true));
    while (this.#fits.length > 1 && overflows()) {
      this.#fits.shift();
      style.setProperty("--fit", this.#fits[0]);
    }
    folded.forEach((answer) => (answer.open = false));
  }
}
