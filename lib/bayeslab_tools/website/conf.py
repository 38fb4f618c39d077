"""Sphinx's settings, and how it writes formulae for the copy of MathJax that the site carries."""

import json
import re
import shutil
from html import escape
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bayeslab_draw import widget
from bayeslab_tools.website import line_breaks, runtime

project = html_title = "Bayesian learning"
language = "en"
extensions = ["myst_nb"]
include_patterns = ["index.md", "running.md", "*.ipynb", "*/*.ipynb"]
suppress_warnings = ["myst.header"]  # Jupyter lets a heading skip a level
smartquotes = False

myst_enable_extensions = ["amsmath", "dollarmath", "strikethrough"]
myst_dmath_double_inline = True
myst_heading_anchors = 4
myst_heading_slug_func = "bayeslab_tools.website.conf.jupyter_anchor"
myst_update_mathjax = False
nb_execution_mode = "off"
nb_render_markdown_format = "myst"  # so that the maths in a question is typeset
nb_code_prompt_show, nb_code_prompt_hide = "Show the code", "Hide the code"

html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["explorers.css", "site.css", "print.css"]
html_js_files = [(name, {"defer": "defer"}) for name in ("page.js", "own_copies.js")]
html_math_renderer = "local"
html_copy_source = html_show_copyright = False
html_use_index = False
html_show_search_summary = False  # it fetches each page, which a browser refuses on file://
pygments_style, pygments_dark_style = "a11y-high-contrast-light", "a11y-high-contrast-dark"

_MATHJAX = "tex-svg-full.js"  # whole in one file: it fetches no font and no extension


def jupyter_anchor(heading: str) -> str:
    return heading.replace(" ", "-")


def setup(app: Any) -> None:
    app.add_html_math_renderer("local", (_inline, None), (_displayed, None))
    app.connect("builder-inited", _write_explorers)
    app.connect("builder-inited", _write_own_copies)
    app.connect("html-page-context", _load_scripts)
    app.connect("html-page-context", _give_headings_a_level, priority=900)  # after the theme
    app.connect("build-finished", _copy_mathjax)


def _inline(writer: Any, node: Any) -> None:
    writer.body.append(rf'<span class="math">\({escape(node.astext())}\)</span>')
    _skip_children()


def _displayed(writer: Any, node: Any) -> None:
    lines = escape(json.dumps(line_breaks.lines(node.astext())))
    whole = rf'<span class="whole">\[{escape(node.astext())}\]</span>'
    writer.body.append(f'<span class="math displayed" data-lines="{lines}">{whole}</span>\n')
    _skip_children()


def _skip_children() -> None:
    from docutils.nodes import SkipNode

    raise SkipNode


def _write_explorers(app: Any) -> None:
    """The widget's module as a plain script, since a browser loads no module from a folder."""
    controls = re.sub(r"(?m)^export ", "", widget.SCRIPT)
    ours = (runtime.BROWSER / "explorers.js").read_text(encoding="utf-8")
    static = Path(app.outdir, "_static")
    static.mkdir(parents=True, exist_ok=True)
    (static / "explorers.js").write_text(
        f'(() => {{"use strict";\n{controls}\n{ours}}})();', "utf-8"
    )
    (static / "explorers.css").write_text(widget.STYLE, "utf-8")


def _write_own_copies(app: Any) -> None:
    script = runtime.script("store.js", "copies.js", "own_copies.js")
    Path(app.outdir, "_static", "own_copies.js").write_text(f"{{\n{script}}}", "utf-8")


def _load_scripts(app: Any, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    if 'class="explorer"' in context.get("body", ""):
        app.add_js_file("explorers.js", defer="defer")
    if 'class="math' in context.get("body", ""):
        app.add_js_file("maths.js", defer="defer")
        app.add_js_file(_MATHJAX, defer="defer")


def _give_headings_a_level(app: Any, page: str, template: str, context: Any, tree: Any) -> None:
    """Sphinx leaves it off the sidebar's, and screen readers need it."""
    sidebar = context["furo_navigation_tree"]
    context["furo_navigation_tree"] = sidebar.replace('"heading"', '"heading" aria-level="2"')


def _copy_mathjax(app: Any, error: Exception | None) -> None:
    package = find_spec("sphinx-mathjax-offline")
    if package and package.origin and not error:
        source = Path(package.origin).parent / "static" / "mathjax" / _MATHJAX
        shutil.copyfile(source, Path(app.outdir, "_static", _MATHJAX))
