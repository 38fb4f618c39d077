// Put each formula in its place, and fit a displayed one to its column: whole if it can be.
// Formulae come from the page's tables (see typesetting.py). MathJax is fetched only for others.
(() => {
  const SLIGHTLY = 0.9; // a formula shrinks this far sooner than break
  const SMALLEST = 0.7; // and scrolls sideways sooner than shrink past this
  const DEFINES = /\\(def|let|(re)?new[a-z]+|Declare\w+|definecolor)\b/;
  const here = document.currentScript;
  const tables = here.dataset.tables?.split(" ") ?? [];
  const ready = new Map(); // from TeX, with the brackets round it, to HTML
  const definitions = []; // those that MathJax has yet to see
  let mathJax;

  const fetched = (name) =>
    new Promise((resolve, reject) => {
      const script = document.createElement("script");
      Object.assign(script, { src: new URL(name, here.src), fetchPriority: "low" });
      script.onload = () => resolve(script);
      script.onerror = () => reject(new Error(`${name} did not load`));
      document.head.append(script);
    });

  const learnt = new WeakSet();
  function learn(table) {
    if (!table || learnt.has(table)) return;
    learnt.add(table);
    const { formulae, shapes, style } = table;
    Object.entries(formulae).forEach(([source, html]) => ready.set(source, html));
    const shared = `<style>${style}</style><svg style="display: none"><defs>${shapes}</defs></svg>`;
    document.body.insertAdjacentHTML("beforeend", shared);
  }

  async function startMathJax() {
    window.MathJax = {
      options: { enableMenu: false }, // its speech and explorer items would fetch more files
      startup: { typeset: false },
    };
    await fetched("tex-svg-full.js");
    await MathJax.startup.promise;
    document.head.append(MathJax.svgStylesheet());
  }

  async function typeset(source) {
    while (!ready.has(source) && tables.length) {
      learn((await fetched(tables.shift()).catch(() => null))?.table);
    }
    if (ready.has(source)) {
      if (DEFINES.test(source)) definitions.push(source);
      const holder = document.createElement("template");
      holder.innerHTML = ready.get(source);
      return holder.content;
    }
    await (mathJax ??= startMathJax().catch((error) => ((mathJax = null), Promise.reject(error))));
    const convert = (tex) => MathJax.tex2svg(tex.slice(2, -2), { display: tex[1] === "[" });
    definitions.splice(0).forEach(convert);
    return convert(source);
  }

  function element(className, children) {
    const span = Object.assign(document.createElement("span"), { className });
    span.append(...children);
    return span;
  }

  async function typesetPieces(pieces) {
    if (!Array.isArray(pieces)) return typeset(`\\(\\displaystyle ${pieces}\\)`);
    const parts = [];
    for (const piece of pieces) parts.push(await typesetPieces(piece));
    return element("pieces", parts);
  }

  // Widths are measured on the screen, since a deck scales its slides.
  async function fit(formula) {
    if (formula.clientWidth <= 2 || formula.dataset.room === String(formula.clientWidth)) return;
    formula.dataset.room = formula.clientWidth;
    const scale = (part) => {
      const width = (node) => node.getBoundingClientRect().width;
      const widths = [...formula.querySelectorAll(`${part} mjx-container > svg`)].map(width);
      return Math.min(1, (width(formula) - 2) / Math.max(...widths));
    };
    formula.style.fontSize = "";
    formula.classList.remove("is-broken");
    const lines = JSON.parse(formula.dataset.lines);
    const canBreak = lines.length && lines.every(([, pieces]) => Array.isArray(pieces));
    const isTagged = formula.querySelector('.whole mjx-container[width="full"]');
    let size = isTagged ? 1 : scale(".whole"); // one with a \tag takes the whole width
    if (size < SLIGHTLY && canBreak) {
      if (!formula.querySelector(".lines")) {
        const rows = [];
        for (const [kind, pieces] of lines) rows.push(element(kind, [await typesetPieces(pieces)]));
        formula.append(element("lines", rows));
      }
      formula.classList.add("is-broken");
      size = scale(".lines");
    }
    formula.style.fontSize = `${Math.max(size, SMALLEST)}em`;
  }

  // One job at a time, since a formula may use a macro that an earlier one defines.
  let jobs = Promise.resolve();
  const inTurn = (job) => (jobs = jobs.then(job).catch(console.warn));
  const sizes = new ResizeObserver((entries) =>
    requestAnimationFrame(() => entries.forEach((entry) => inTurn(() => fit(entry.target)))),
  );

  async function typesetWithin(root) {
    const formulae = [...root.querySelectorAll(".math:not([data-typeset])")];
    let rested = performance.now();
    for (const formula of formulae) {
      const place = formula.querySelector(".whole") ?? formula;
      place.replaceChildren(await typeset(place.textContent));
      formula.dataset.typeset = "";
      if (performance.now() - rested < 30) continue;
      await new Promise((resume) => setTimeout(resume)); // so that a control can answer
      rested = performance.now();
    }
    for (const formula of formulae.filter((each) => each.dataset.lines)) {
      await fit(formula);
      sizes.observe(formula);
    }
  }

  window.typesetMaths = (root, table) => (learn(table), inTurn(() => typesetWithin(root)));

  // After the page's own files, which the reader needs first.
  jobs = new Promise((resolve) =>
    document.readyState === "complete" ? resolve() : addEventListener("load", resolve),
  );
  typesetMaths(document).then(() => document.documentElement.classList.add("maths-ready"));
})();
