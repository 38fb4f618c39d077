"""Sphinx's settings. Each feature of the site is an extension, listed here."""

import json
import re
from html import escape
from pathlib import Path
from typing import Any

from bayeslab_draw import style, svg_painter, widget
from bayeslab_tools import course_settings
from bayeslab_tools.website import runtime

language = "en"
extensions = [
    "myst_nb",
    "bayeslab_tools.website.typesetting",
    "bayeslab_tools.website.search",
    "bayeslab_tools.website.answering",
    "bayeslab_tools.website.offline",
]
include_patterns = ["*.md", "*.ipynb", "*/*.ipynb"]
suppress_warnings = ["myst.header"]  # Jupyter lets a heading skip a level
smartquotes = False

nb_execution_mode = "off"
nb_code_prompt_show, nb_code_prompt_hide = "Show the code", "Hide the code"

html_theme = "furo"
templates_path = ["templates"]
html_static_path = ["static"]
html_css_files = ["explorers.css", "dark.css", "figures.css", "maths.css", "site.css", "print.css"]
html_js_files = [(name, {"defer": "defer"}) for name in ("page.js", "own_copies.js")]
html_copy_source = html_show_copyright = html_show_sphinx = False
html_use_index = False
pygments_style, pygments_dark_style = "a11y-high-contrast-light", "a11y-high-contrast-dark"

_LINKS = ("color-brand-primary", "color-brand-content", "color-brand-visited")
html_theme_options = {
    "light_css_variables": {
        **dict.fromkeys(_LINKS, "#00639c"),
        "scheme": "light",
        "color-done": "#00704f",
        "color-notice": "#fff3cd",
    },
    "dark_css_variables": {
        **dict.fromkeys(_LINKS, "#74b9f2"),
        "scheme": "dark",
        "color-background-primary": style.DARK_PAPER,
        "color-hand": "#f0a8d0",
        "color-done": "#4fd1a5",
        "color-notice": "#3d3414",
    },
}


def setup(app: Any) -> None:
    app.connect("config-inited", _name_the_course)
    app.connect("builder-inited", _write_explorers)
    app.connect("builder-inited", _write_own_copies)
    app.connect("builder-inited", _write_dark_colours)
    app.connect("html-page-context", _load_scripts)
    app.connect("html-page-context", _give_headings_a_level, priority=900)  # after the theme


def _name_the_course(app: Any, config: Any) -> None:
    settings = course_settings.read(Path(app.srcdir))
    config.project = config.html_title = escape(settings.heading)  # the theme takes it for HTML
    config.html_context["byline"] = settings.byline


def _write_explorers(app: Any) -> None:
    """The widget's module as a plain script, since a browser loads no module from a folder."""
    controls = re.sub(r"(?m)^export ", "", widget.SCRIPT)
    ours = runtime.script("page_python.js", "explorers.js")
    static = Path(app.outdir, "_static")
    static.mkdir(parents=True, exist_ok=True)
    (static / "explorers.js").write_text(
        f'(() => {{"use strict";\n{controls}\n{ours}}})();', "utf-8"
    )
    (static / "explorers.css").write_text(widget.STYLE, "utf-8")


def _write_own_copies(app: Any) -> None:
    script = runtime.script("store.js", "copies.js", "own_copies.js")
    Path(app.outdir, "_static", "own_copies.js").write_text(f"{{\n{script}}}", "utf-8")


def _write_dark_colours(app: Any) -> None:
    """For live pictures, under the same conditions as the theme's own dark colours."""
    chosen = svg_painter.dark_rules('body[data-theme="dark"] .explorer')
    by_system = svg_painter.dark_rules('body:not([data-theme="light"]) .explorer')
    rules = f"@media not print {{{chosen} @media (prefers-color-scheme: dark) {{{by_system}}}}}"
    Path(app.outdir, "_static", "dark.css").write_text(rules, "utf-8")


def _load_scripts(app: Any, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    if 'class="explorer"' in context.get("body", ""):
        app.add_js_file("explorers.js", defer="defer")
        context["first_frames"] = _first_frames_on_a_phone(context["body"])
    if page == "index":
        app.add_css_file("front.css", priority=900)


def _first_frames_on_a_phone(body: str) -> list[str]:
    """A slow network can fetch these while a slow processor is still laying out the page."""
    found = re.search(
        r'(?s)class="explorer".*?<script type="application/json" ?>(.*?)</script>', body
    )
    stacked = json.loads(found[1])["layouts"][1] if found else {}
    return [stacked[key] for key in ("opening", "others") if stacked.get(key)]


def _give_headings_a_level(app: Any, page: str, template: str, context: Any, tree: Any) -> None:
    """Sphinx leaves it off the sidebar's, and screen readers need it."""
    sidebar = context["furo_navigation_tree"]
    context["furo_navigation_tree"] = sidebar.replace('"heading"', '"heading" aria-level="2"')
