// A JupyterLab extension that gives jupyterlab-deck a clicker's keys, and fits each slide to the
// screen. It imports nothing, so it needs no build: the last lines are what a bundler would write.

(() => {
  const STEPS = { PageDown: 1, ArrowRight: 1, ArrowDown: 1, " ": 1 };
  Object.assign(STEPS, { PageUp: -1, ArrowLeft: -1, ArrowUp: -1 });
  const ANSWER_KEYS = [".", "b"]; // what a clicker's "blank the screen" button sends
  const SMALLEST = 0.7; // of the full size. A slide that still does not fit scrolls
  const SHOWN = ".jp-deck-mod-visible";
  const TEXT_BOXES = "textarea, input:is([type=text], [type=search], :not([type]))";
  const CONTROLS = "input, select, [role=slider], .bayeslab *";
  const STYLE = `
    [data-jp-deck-mode="presenting"] {
      & :is(#jp-main-vsplit-panel, #jp-main-split-panel, #jp-main-dock-panel) {
        left: 0 !important; width: 100vw !important; background: var(--jp-layout-color0);
      }
      & :is(.jp-SideBar, #jp-left-stack, #jp-right-stack) { display: none; }
    }
    .jp-Deck.jp-NotebookPanel { left: 1.5vw !important; right: 1.5vw !important; border: 0; }
    :is(.jp-Deck-Remote, .jp-Deck-DesignTools):not(:hover) { opacity: 0.3; }
    .jp-Deck .jp-Notebook {
      --type: calc(min(2.9vh, 2.2vw) * var(--fit, 1));
      --jp-content-font-size1: var(--type);
      --jp-code-font-size: min(0.84 * var(--type), 1.52vw); /* a line of 100 fits */
      --jp-ui-font-size1: calc(0.84 * var(--type));
      --jp-widgets-font-size: calc(0.7 * var(--type));
      --jp-widgets-inline-height: calc(1.5 * var(--type));
      --jp-content-font-size2: calc(1.15 * var(--type));
      --jp-content-font-size3: calc(1.25 * var(--type));
      --jp-content-font-size4: calc(1.45 * var(--type));
      --jp-content-font-size5: calc(1.8 * var(--type));
      --picture-height: calc(62vh * var(--fit, 1) * var(--fit, 1));
    }
    .jp-Deck :is(.jp-InputPlaceholder, .jp-collapseHeadingButton, .jp-Collapser),
    .jp-Deck .jp-WindowedPanel-outer::after { display: none !important; }
    .jp-Deck .jp-Cell:not(.jp-deck-mod-onscreen) { content-visibility: hidden; }
    .jp-Deck .jp-Cell.jp-deck-mod-onscreen { padding-block: calc(0.2 * var(--type)); }
    .jp-Deck .jp-Cell { outline: none !important; box-shadow: none !important; }
    .jp-Deck .jp-RenderedImage img {
      width: auto; height: auto; max-width: 100%; max-height: var(--picture-height);
    }
    .jp-Deck .bayeslab-picture { max-width: calc(var(--picture-height) * var(--shape)); }`;

  const isPresenting = () => document.body.dataset.jpDeckMode === "presenting";
  const kind = (cell) => cell.model.getMetadata("slideshow")?.slide_type;

  // A press moves by a whole slide or fragment. deck itself would stop at each cell.
  function step(notebook, by) {
    const starts = notebook.widgets.flatMap((cell, at) =>
      ["slide", "subslide", "fragment"].includes(kind(cell)) || !(at || kind(cell)) ? [at] : [],
    );
    const now = starts.findLastIndex((at) => at <= notebook.activeCellIndex);
    const to = starts[Math.min(Math.max(now + by, 0), starts.length - 1)];
    notebook.deselectAll();
    notebook.mode = "command";
    notebook.activeCellIndex = to ?? notebook.activeCellIndex;
    notebook.activeCell.node.focus({ preventScroll: true });
  }

  // After the last, it folds them all again.
  function showNextAnswer(notebook) {
    const answers = [...notebook.node.querySelectorAll(`${SHOWN} details`)];
    const next = answers.find((answer) => !answer.open);
    (next ? [next] : answers).forEach((answer) => (answer.open = !answer.open));
  }

  // With the answers unfolded, so that the type does not jump when one is shown.
  function shrinkToFit(notebook) {
    const [outer, style] = [notebook.outerNode, notebook.node.style];
    const folded = [...outer.querySelectorAll(`${SHOWN} details:not([open])`)];
    const parts = ":is(.jp-RenderedMarkdown, .jp-OutputArea-output, mjx-container)";
    const overflows = () =>
      outer.scrollHeight > Math.min(outer.clientHeight, innerHeight) + 1 ||
      [...outer.querySelectorAll(`${SHOWN} ${parts}`)].some(
        (node) => node.clientWidth && node.scrollWidth > node.clientWidth + 2,
      );
    folded.forEach((answer) => (answer.open = true));
    let fit = Number(style.getPropertyValue("--fit") || 1);
    while (fit > SMALLEST && overflows())
      style.setProperty("--fit", (fit = +(fit - 0.05).toFixed(2)));
    folded.forEach((answer) => (answer.open = false));
  }

  function activate({ commands, shell }) {
    document.head.append(Object.assign(document.createElement("style"), { textContent: STYLE }));
    const presented = () =>
      isPresenting() && shell.currentWidget?.content?.outerNode
        ? shell.currentWidget.content
        : null;

    // Within one slide the type only shrinks, so that it holds still under a slider.
    let watched, fitted;
    const sizes = new ResizeObserver(() => requestAnimationFrame(fit));
    function fit() {
      const notebook = presented();
      if (notebook !== watched) {
        watched?.activeCellChanged.disconnect(fitSoon);
        notebook?.activeCellChanged.connect(fitSoon);
        // The cells under a folded heading would be blank slides.
        if (notebook) commands.execute("notebook:expand-all-headings");
        [watched, fitted] = [notebook, null];
        sizes.disconnect();
      }
      if (!notebook) return;
      const cells = notebook.widgets.filter((cell) => cell.hasClass("jp-deck-mod-onscreen"));
      const slide = `${cells[0]?.model.id} ${innerWidth} ${innerHeight}`;
      if (slide !== fitted) {
        fitted = slide;
        notebook.node.style.removeProperty("--fit");
        sizes.disconnect();
        [notebook, ...cells].forEach((each) => sizes.observe(each.node));
      }
      shrinkToFit(notebook);
      if (!cells.length) fitSoon(); // deck is still starting
    }
    const fitSoon = () => requestAnimationFrame(fit);
    new MutationObserver(fitSoon).observe(document.body, {
      attributeFilter: ["data-jp-deck-mode"],
    });
    shell.currentChanged?.connect(fitSoon);
    addEventListener("resize", fitSoon);

    // Someone who came to a control by Tab has no pointer, and needs all four arrows for it.
    let cameByTab = false;
    addEventListener("pointerdown", () => (cameByTab = false), true);

    addEventListener(
      "click",
      (click) => {
        const arrow = click.target.closest?.("[class*=jp-deck-mod-direction-]");
        if (!arrow || !presented()) return;
        click.stopPropagation();
        step(presented(), /-(forward|down)/.test(arrow.className) ? 1 : -1);
      },
      true,
    );

    function isForTheTarget({ key, target, shiftKey }) {
      const isNumberBox = target.matches("[type=number], [role=spinbutton]");
      if (isNumberBox) return key === "." || key.startsWith("Arrow");
      if (target.isContentEditable || target.matches(TEXT_BOXES)) return !key.startsWith("Page");
      const mayTakeIt = cameByTab || shiftKey || key === "ArrowUp" || key === "ArrowDown";
      return mayTakeIt && key.startsWith("Arrow") && target.matches(CONTROLS);
    }

    // On the way down, and before any explorer listens: JupyterLab's own shortcuts come later.
    addEventListener(
      "keydown",
      (key) => {
        const notebook = presented();
        if (!notebook || key.ctrlKey || key.metaKey || key.altKey) return;
        if (key.target.closest(".jp-Dialog, .lm-Menu, .lm-CommandPalette")) return;
        cameByTab ||= key.key === "Tab";
        // A clicker's "start" button sends F5, which would reload the page.
        const isOurs = key.key in STEPS || ["Escape", "F5", ...ANSWER_KEYS].includes(key.key);
        if (!isOurs || isForTheTarget(key)) return;
        key.preventDefault();
        key.stopImmediatePropagation();
        if (key.key === "Escape") commands.execute("deck:stop");
        if (ANSWER_KEYS.includes(key.key)) showNextAnswer(notebook);
        if (!(key.key in STEPS)) return;
        cameByTab = false;
        step(notebook, key.key === " " && key.shiftKey ? -1 : STEPS[key.key]);
      },
      true,
    );
  }

  const plugin = { id: "bayeslab-slide-mode:plugin", autoStart: true, activate };
  (window._JUPYTERLAB ??= {})["bayeslab-slide-mode"] = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();
