"""The templates of this package, and an author's Markdown as HTML to put into them."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from bayeslab_tools.website import markdown, prose

Render = Callable[[str], Markup]

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def _inline(html: Markup) -> Markup:
    """One paragraph without its tags, to go in a button or a label."""
    is_one = html.startswith("<p>") and html.endswith("</p>") and html.count("<p>") == 1
    return html[len("<p>") : -len("</p>")] if is_one else html


_TEMPLATES.filters["inline"] = _inline


def filled(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(**values)


def renderer(link: markdown.Link) -> Render:
    """For one page. The variants of a question repeat most texts, so each is rendered once."""
    return functools.cache(lambda source: Markup(str(prose.rendered(source, link)).strip()))
