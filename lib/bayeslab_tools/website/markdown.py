"""A cell's Markdown as HTML, the way that JupyterLab shows it. Pages and decks both come here."""

import functools
import re
from collections.abc import Callable
from html import escape
from typing import TYPE_CHECKING
from urllib.parse import quote, urlsplit

from bs4 import BeautifulSoup, Comment, NavigableString, Tag
from nbformat import NotebookNode
from nbformat.v4 import new_raw_cell
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from bayeslab_tools.website import formulae

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

Link = Callable[[str], str | None]

_NEVER_SHOWN = ["script", "style", "iframe", "object", "embed", "link", "meta", "base", "title"]
_AS_TYPED = ["code", "pre", "textarea"]
_SCHEMES = ("", "http", "https", "ftp", "mailto", "tel")
_HEADING = re.compile("^h[1-6]$")


def to_html(source: str, link: Link | None = None) -> str:
    """`link` is given each relative address. It returns the one to use, or None for plain text."""
    return str(to_soup(source, link))


def to_soup(source: str, link: Link | None = None) -> BeautifulSoup:
    """As `to_html`, to be read or changed. Each heading's `data-anchor` is Jupyter's for it."""
    text, kept = formulae.hidden(source.replace("\r\n", "\n"))
    soup = parsed(_parser().render(text))  # this closes any tag that was left open
    for unseen in [*soup(_NEVER_SHOWN), *soup(string=lambda node: isinstance(node, Comment))]:
        unseen.extract()
    for heading in soup(_HEADING):
        words = formulae.restored(heading.get_text(), kept, is_prose=False)
        heading["data-anchor"] = words.replace(" ", "-")
    for tag in soup(True):
        _clean_attributes(tag, kept)
        _follow_link(tag, link)
    soup.smooth()
    for node in soup(string=True):
        if node.find_parent(_AS_TYPED):
            node.replace_with(NavigableString(formulae.restored(node, kept, is_prose=False)))
        elif re.search("[$\\\\\ue000]", node):
            prose = formulae.restored(node, kept, is_prose=True)
            node.replace_with(*parsed(formulae.in_text(prose)).contents)
    return soup


def parsed(html: str) -> BeautifulSoup:
    # A leading tag, or BeautifulSoup warns about a text that looks like a file's name.
    soup = BeautifulSoup(f"<br>{html}", "html.parser")
    soup.contents[0].extract()
    return soup


def with_attachments(cell: NotebookNode) -> str:
    """The cell's source, with each pasted image written into it."""
    source = cell.source
    for name in sorted(cell.get("attachments", {}), key=len, reverse=True):
        kind, content = next(iter(cell.attachments[name].items()))
        address = f"data:{kind};base64,{''.join(content.split())}"
        for spelling in (name, quote(name)):
            source = source.replace(f"attachment:{spelling}", address)
    return source


def html_cell(html: str) -> NotebookNode:
    """A cell that a page shows exactly as it is."""
    return new_raw_cell(html, metadata={"format": "text/html", "ready": True})


@functools.cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # these come with the `site` extra
    from mdit_py_plugins.gfm_autolink import gfm_autolink_plugin

    options = {"tasklists": True, "strikethrough_single_tilde": True, "highlight": _highlighted}
    parser = MarkdownIt("commonmark", options).enable(["table", "strikethrough"])
    # Addresses are checked afterwards, with those in HTML, and may hold a hidden dollar sign.
    vars(parser).update(validateLink=lambda address: True, normalizeLink=lambda address: address)
    return parser.use(gfm_autolink_plugin)


def _highlighted(code: str, language: str, _: str) -> str:
    try:
        lexer = get_lexer_by_name(language if "\ue000" not in code else "text")
        coloured = highlight(code, lexer, HtmlFormatter(nowrap=True))
    except ClassNotFound:
        coloured = escape(code)
    return f'<pre class="highlight"><code>{coloured}</code></pre>'


def _clean_attributes(tag: Tag, kept: list[str]) -> None:
    for name, value in list(tag.attrs.items()):
        if name.startswith("on") or name == "formaction":
            del tag[name]
        elif isinstance(value, str):
            tag[name] = formulae.restored(value, kept, is_prose=False)
    if tag.name == "input" and tag.get("type") == "checkbox":
        tag["aria-label"] = "done" if tag.has_attr("checked") else "not done"


def _follow_link(tag: Tag, link: Link | None) -> None:
    key = "href" if tag.has_attr("href") else "src"
    if not tag.has_attr(key):
        return
    address: str | None = str(tag[key]).strip()
    try:
        parts = urlsplit(str(address))
    except ValueError:
        address = None
    else:
        if parts.scheme not in _SCHEMES and (key, parts.scheme) != ("src", "data"):
            address = None
        elif link and parts.path and not (parts.scheme or parts.netloc):
            address = link(str(address))
    if address is not None:
        tag[key] = address
    elif tag.name == "img":
        tag.replace_with(str(tag.get("alt", "")))
    else:
        tag.unwrap()
