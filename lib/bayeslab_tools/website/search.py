"""A Sphinx extension that gives the site its search, in place of Sphinx's own.

Sphinx's ranks a mention as high as a lesson, and fetches pages for its excerpts, which a browser
refuses from a folder. Here the index holds each section's text, and static/search.js ranks them.
"""

import json
import re
from html.entities import html5
from pathlib import Path
from typing import Any

from bs4 import Tag

from bayeslab_tools.website import markdown

# An excerpt must not give an answer away, so what is folded is left out.
_UNSEARCHED = (
    "script, noscript, style, template, form, button, details, [hidden], "
    ".headerlink, .page-links, .cell_input, .explorer, .math.displayed"
)
_KINDS = {"exercises": "Sheet", "solutions": "Solutions"}
_SYMBOLS = {"mid": "|", "times": "×", "cdot": "·", "le": "≤", "ge": "≥", "approx": "≈", "sum": "Σ"}
_SYMBOLS |= {"lVert": "‖", "rVert": "‖", "lvert": "|", "rvert": "|"}
_STYLES = re.compile(r"\\(math\w+|text\w*|boldsymbol|operatorname|left|right|[,;! ()])")


def setup(app: Any) -> dict[str, bool]:
    pages: dict[str, Any] = {}

    def take_over(app: Any) -> None:
        app.builder.search = False
        app.config.html_additional_pages["search"] = "search.html"

    def read(app: Any, name: str, template: str, context: dict[str, Any], tree: Any) -> None:
        if name == "search":
            app.add_css_file("search.css", priority=900)
        elif name != "index" and (found := sections(context.get("body", ""))):
            kind = _KINDS.get(name.rpartition("/")[0], "Lesson" if name[0].isdigit() else "Help")
            pages[name] = {"address": f"{name}.html", "kind": kind, "sections": found}

    def write(app: Any, error: Exception | None) -> None:
        index = json.dumps([pages[name] for name in sorted(pages)], separators=(",", ":"))
        Path(app.outdir, "searchindex.js").write_text(f"window.searchIndex = {index};", "utf-8")

    app.connect("builder-inited", take_over)
    app.connect("html-page-context", read)
    app.connect("build-finished", write, priority=400)
    return {"parallel_read_safe": True}


def sections(body: str) -> list[dict[str, str]]:
    """Each one's anchor, heading and own text, and the terms that it defines in bold."""
    soup = markdown.parsed(re.sub(r"(?s)<(script|pre)\b.*?</\1>", "", body))
    for part in soup.select(_UNSEARCHED):
        part.extract()
    for formula in soup.select(".math"):
        formula.string = _in_words(formula.get_text())
    for block in soup(["p", "li", "td", "th", "div", "br"]):
        block.append(" ")
    found = []
    for section in reversed(soup.select("section[id]")):  # inner ones first, each taken out
        if heading := section.extract().find(re.compile("^h[1-6]$")):
            title = _text(heading.extract())
            terms = " · ".join(map(_text, section.select("strong:not(.lead)")))
            anchor = "" if heading.name == "h1" else str(section["id"])
            found.append({"anchor": anchor, "title": title, "terms": terms, "text": _text(section)})
    return found[::-1]


def _text(element: Tag) -> str:
    return " ".join(element.get_text().split())


def _in_words(tex: str) -> str:
    """Near enough to read in an excerpt."""
    tex = re.sub(r"\\[td]?frac\{([^{}]*)\}\{([^{}]*)\}", r"(\1)/(\2)", _STYLES.sub("", tex))
    tex = re.sub(r"\\([a-zA-Z]+)", lambda name: _symbol(name[1]), tex)
    return re.sub(r"[{}\\]", "", tex)


def _symbol(name: str) -> str:
    return _SYMBOLS.get(name) or html5.get(f"{name};", name)
