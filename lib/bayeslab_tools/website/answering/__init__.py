"""A Sphinx extension with which a reader answers on the page: guesses, questions and practice.

Every verdict is worked out as the site is built. `cells.rewrite` puts the boxes and forms into a
notebook's page, and `practice.write` lists them. This module adds the scripts and the styles.
"""

import json
from pathlib import Path
from typing import Any

from bayeslab_tools import course_settings
from bayeslab_tools.website import typesetting
from bayeslab_tools.website.answering import forms, printing

# Beside the sheets, so that the links and the pictures of a question work on both pages.
PRACTICE_PAGE = "exercises/practice"
LISTING = "answering.json"  # which `practice.write` leaves among Sphinx's sources
_HERE = Path(__file__).parent
# They become one script, in which each may use those before it.
_SCRIPTS = ("storage", "numbers", "guesses", "questions", "practice", "progress")


def setup(app: Any) -> dict[str, bool]:
    listing = json.loads(Path(app.srcdir, LISTING).read_bytes())
    settings = course_settings.read(Path(app.srcdir))

    def write_files(app: Any) -> None:
        static = Path(app.outdir, "_static")
        static.mkdir(parents=True, exist_ok=True)
        parts = [(_HERE / "scripts" / f"{name}.js").read_text("utf-8") for name in _SCRIPTS]
        script = "\n".join([f"const PAGES = {json.dumps(listing)};", *parts])
        (static / "answering.js").write_text(f'(() => {{"use strict";\n{script}}})();', "utf-8")
        (static / "answering.css").write_bytes((_HERE / "answering.css").read_bytes())

    def add_to_page(app: Any, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
        app.add_js_file("answering.js", priority=450, defer="defer", **{"data-page": page})
        if page in listing:
            context["body"] = printing.heading(settings, Path(page)) + context["body"]

    app.config.include_patterns.append(f"{PRACTICE_PAGE}.md")
    app.add_css_file("answering.css", priority=850)
    app.connect("builder-inited", write_files)
    app.connect("html-page-context", add_to_page)
    app.connect("build-finished", _finish_questions, priority=400)
    return {"parallel_read_safe": True}


def _finish_questions(app: Any, error: Exception | None) -> None:
    """Each question's file gets its formulae, and becomes a script, which loads from a folder."""
    paths = [] if error else sorted(Path(app.outdir, forms.FOLDER).glob("*.json"))
    questions = [json.loads(path.read_bytes()) for path in paths]
    tables = typesetting.tables_for([forms.all_html(question) for question in questions])
    for path, question, table in zip(paths, questions, tables, strict=True):
        content = json.dumps(question | {"maths": table}, separators=(",", ":"))
        path.with_suffix(".js").write_text(f"document.currentScript.question = {content};", "utf-8")
        path.unlink()
