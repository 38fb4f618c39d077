// Node.js runs this for typesetting.py. In: each page's lists of formulae. Out: each page's tables.
const folder = process.argv[2];
const DEFINES = /\\(def|let|label|(re)?new[a-z]+|Declare\w+|definecolor|mathtoolsset)\b/;
const WIDE = 28; // in ex: a narrower formula fits any screen, so its pieces are not needed

async function main() {
  const pages = JSON.parse(require("fs").readFileSync(0, "utf8"));
  const load = ["input/tex-full", "output/svg", "a11y/assistive-mml"];
  const MathJax = await require(`${folder}/node-main.js`).init({
    loader: { paths: { mathjax: folder }, load },
    svg: { fontCache: "global" },
  });
  const { startup } = MathJax;
  startup.output.clearFontCache(); // which also makes the place where glyphs are kept
  const [glyphs, plain] = [new Map(), new Map()];
  const style = startup.adaptor.textContent(MathJax.svgStylesheet()).replace(/\s+/g, " ");

  function typeset(source) {
    const display = source.startsWith("\\[");
    const html = startup.adaptor.outerHTML(MathJax.tex2svg(source.slice(2, -2), { display }));
    // A browser needs none of these to draw it. The tests look for "merror".
    const unread = / (xmlns(:xlink)?|data-c|data-mjx-texclass)="[^"]*"| data-mml-node="(?!merror|mtext|mtable|mtr|mtd|mlabeledtr)\w+"/g;
    return html.replace(unread, "").replaceAll("xlink:href", "href");
  }

  // With no definitions on its page, a formula is the same on every page.
  const shared = (source) => plain.get(source) ?? plain.set(source, typeset(source)).get(source);

  function tables(lists, convert) {
    const [seen, made] = [new Map(), []];
    for (const list of lists) {
      const formulae = {};
      const add = (source) => {
        const html = convert(source);
        // A macro that is unknown here may be defined on the page where the formula is shown.
        if (!seen.has(source) && !html.includes('"mtext" fill="red"')) formulae[source] = html;
        const isSame = (seen.get(source) ?? html) === html;
        seen.set(source, html);
        return isSame;
      };
      for (const [source, lines] of list) {
        if (!add(source)) return []; // a macro changed its meaning, which no table can hold
        if (Number(/width="([\d.]+)ex"/.exec(seen.get(source))?.[1]) < WIDE) continue;
        const pieces = lines.map(([, line]) => line).filter(Array.isArray).flat(Infinity);
        if (!pieces.every((piece) => add(`\\(\\displaystyle ${piece}\\)`))) return [];
      }
      for (const path of startup.adaptor.childNodes(startup.output.fontCache.getCache())) {
        glyphs.set(startup.adaptor.getAttribute(path, "id"), startup.adaptor.outerHTML(path));
      }
      const used = new Set(Object.values(formulae).join("").match(/(?<=href="#)MJX-[^"]+/g));
      const shapes = [...used].map((id) => glyphs.get(id)).join("");
      if (Object.keys(formulae).length) made.push({ formulae, shapes, style });
    }
    return made;
  }

  const defines = (lists) => lists.flat().some(([source]) => DEFINES.test(source));
  const results = pages.map((lists) => (defines(lists) ? null : tables(lists, shared)));
  pages.forEach((lists, at) => {
    if (results[at]) return;
    startup.getComponents(); // a new TeX, which knows no other page's macros
    startup.makeMethods();
    startup.output.clearFontCache();
    results[at] = tables(lists, typeset);
  });
  process.stdout.write(JSON.stringify(results));
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
