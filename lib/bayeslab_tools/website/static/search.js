// The page of results. search.py writes the index: each page's sections, with their text.
(() => {
  const KINDS = { Lesson: 1, Help: 0.5, Sheet: 0.3, Solutions: 0.15 };
  const COMMON = new Set("a an and are do does for how in is of on or the to what why".split(" "));
  const [BEFORE, LENGTH] = [60, 220]; // characters of an excerpt
  const input = document.querySelector(".search-form input");

  // Without accents, capitals or American -ize, and with each character still in its place.
  const plain = (text) =>
    text.replace(/[A-Z\u00c0-\u052f]/g, (c) => c.normalize("NFD")[0].toLowerCase()).replaceAll("iz", "is");
  const stem = (word) => word.replace(/(?<=....)(ies|ing|es|ed|s|y|e)$/, "");

  // A word matches any that starts with its stem. A short one, such as MAP, must be whole.
  function patterns(query) {
    const typed = plain(query.normalize()).replace(/['’]s\b/g, "").match(/[\p{L}\p{N}]+/gu) ?? [];
    const telling = typed.filter((word) => !COMMON.has(word));
    const source = (word) => (word.length > 3 ? `${stem(word)}\\p{L}*` : `${word}s?(?![\\p{L}\\p{N}])`);
    const pattern = (text) => new RegExp(`(?<![\\p{L}\\p{N}])(?:${text})`, "gu");
    const words = (telling.length ? telling : typed).map(source);
    return {
      words: words.map(pattern),
      any: pattern(words.join("|")),
      phrase: pattern(typed.map(source).join("(?:['’]s)?[^\\p{L}\\p{N}]+")),
    };
  }

  const count = (text, pattern) => text.match(pattern)?.length ?? 0;

  function sectionScore(section, { words, phrase }) {
    section.plain ??= [section.title, section.terms, section.text].map(plain);
    const [title, terms, text] = section.plain;
    const found = words.filter((word) => count(title, word) || count(text, word)).length;
    const hits = words.reduce((sum, word) => sum + Math.log1p(count(text, word)), 0) / words.length;
    const score = hits + 2 * Math.log1p(count(text, phrase)) + 4 * Math.sign(count(title, phrase));
    const named = words.filter((word) => count(title, word) || count(terms, word)).length;
    const prominence = 3 * Math.sign(count(terms, phrase)) + (2 * named + found) / words.length;
    return { found, score: score + prominence };
  }

  // A page about the words comes before one that defines them, and that before a mention.
  function rank(page, query) {
    const scored = page.sections.map((section) => ({ section, ...sectionScore(section, query) }));
    const whole = page.sections.flatMap((section) => section.plain).join(" ");
    if (!query.words.every((word) => count(whole, word))) return [];
    const isAbout = query.words.every((word) => count(page.sections[0].plain[0], word));
    const [best] = scored.toSorted((a, b) => b.found - a.found || b.score - a.score);
    const opensWithIt = Math.sign(count(page.sections[0].plain[2], query.phrase));
    const breadth = Math.log1p(count(whole, query.phrase)) + 2 * opensWithIt;
    const score = KINDS[page.kind] * ((isAbout ? 30 : 0) + best.score + 2 * breadth);
    return [{ page, score, section: isAbout ? page.sections[0] : best.section }];
  }

  function make(name, properties, ...children) {
    const node = Object.assign(document.createElement(name), properties);
    node.append(...children);
    return node;
  }

  function excerpt({ text, plain: [, , searched] }, { phrase, any }, isOpening) {
    const first = [searched.search(phrase), searched.search(any), 0].find((at) => at >= 0);
    const isNearStart = first < BEFORE || (isOpening && first < LENGTH - BEFORE);
    const start = isNearStart ? 0 : Math.min(text.indexOf(" ", first - BEFORE) + 1 || first, first);
    const space = text.indexOf(" ", start + LENGTH);
    const end = space < 0 ? Math.min(text.length, start + 2 * LENGTH) : space;
    const parts = [start ? "… " : ""];
    let at = start;
    for (const hit of searched.slice(start, end).matchAll(any)) {
      parts.push(text.slice(at, start + hit.index));
      at = start + hit.index + hit[0].length;
      parts.push(make("mark", {}, text.slice(start + hit.index, at)));
    }
    return [...parts, text.slice(at, end), end < text.length ? " …" : ""];
  }

  function result({ page, section }, query) {
    const address = page.address.split("/").map(encodeURIComponent).join("/");
    const href = section.anchor ? `${address}#${section.anchor}` : address;
    const title = make("h2", {}, make("a", { href }, page.sections[0].title));
    const where = section.anchor ? [make("b", {}, section.title), " · "] : [];
    return make("li", {}, title, make("p", {}, ...where, ...excerpt(section, query, !section.anchor)));
  }

  function show() {
    const query = patterns(input.value);
    const pages = query.words.length ? searchIndex.flatMap((page) => rank(page, query)) : [];
    pages.sort((a, b) => b.score - a.score);
    document.getElementById("search-results").replaceChildren(...pages.map((p) => result(p, query)));
    const number = ["No page has", "1 page has"][pages.length] ?? `${pages.length} pages have`;
    const words = query.words.length > 1 ? "all of these words" : "this word";
    document.getElementById("search-status").textContent = query.words.length ? `${number} ${words}.` : "";
  }

  input.value = new URLSearchParams(location.search).get("q") ?? "";
  input.oninput = show;
  // The address keeps the words, so that Back returns to these results.
  input.onchange = () => history.replaceState(null, "", `?${new URLSearchParams({ q: input.value })}`);
  input.form.onsubmit = (event) => (event.preventDefault(), input.blur());
  show();
})();
