"""Render a page's Markdown ourselves, so that Sphinx sees only headings and finished HTML.

Sphinx's own Markdown, MyST, differs from Jupyter's, and takes some ordinary lines for commands.
"""

import posixpath
import re
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
from bs4 import BeautifulSoup, Tag
from nbformat import NotebookNode

from bayeslab_tools.website import catalogue, formulae, markdown, notebook_only

_RICHER = ("text/html", "image/svg+xml", "image/png", "image/jpeg")


def render(notebook: NotebookNode, name: Path, published: list[Path]) -> None:
    """Each Markdown cell keeps its HTML in `metadata.html`, for the front page to read."""
    link, anchors = linker(name, published), set[str]()
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            soup = rendered(markdown.with_attachments(cell), link)
            cell.pop("attachments", None)
            if "title" in cell.metadata:
                cell.metadata.title = _set_opening(soup, name)
            cell.metadata.html = str(soup)
            cell.source = _for_sphinx(soup, anchors)
        elif cell.cell_type == "raw":  # JupyterLab shows any other raw cell as plain text
            is_ready = cell.metadata.pop("ready", False)
            cell.cell_type, cell.source = "markdown", raw(cell.source) if is_ready else ""
            cell.pop("attachments", None)
        for output in cell.get("outputs", []):
            _render_output(output, link)


def linker(name: Path, published: list[Path]) -> markdown.Link:
    """For the page of `name`: a link to a notebook leads to its page, and a dead one is text."""
    pages = catalogue.notebooks_among(published)

    def link(address: str) -> str | None:
        parts = urlsplit(address)
        target = Path(posixpath.normpath(f"{name.parent.as_posix()}/{unquote(parts.path)}"))
        if target in pages:
            return parts._replace(path=parts.path.removesuffix(".ipynb") + ".html").geturl()
        if target in published:
            return address
        if target.parent.name != "solutions":
            print(f"{name}: the site has no {parts.path}, so that link is text", file=sys.stderr)
        return None

    return link


def rendered(source: str, link: markdown.Link) -> BeautifulSoup:
    """Markdown as it stands on a page."""
    soup = markdown.to_soup(source, link)
    notebook_only.leave_out_words(soup)
    for table in soup("table"):
        table["class"] = "docutils"
        table.wrap(soup.new_tag("div", attrs={"class": "table-wrapper"}))
    for code in soup.select("code:not(pre *)"):  # these classes are the theme's
        code["class"] = "literal"
    return soup


def _render_output(output: NotebookNode, link: markdown.Link) -> None:
    data = output.get("data", {})
    if any(kind in data for kind in _RICHER):
        return
    if "text/markdown" in data:
        output.data = nbformat.from_dict({"text/html": str(rendered(data["text/markdown"], link))})
    elif "text/latex" in data:
        output.data = nbformat.from_dict({"text/html": formulae.in_text(data["text/latex"])})


def _set_opening(soup: BeautifulSoup, name: Path) -> str:
    """Mark the question that follows the title, and return the title."""
    heading = soup.find("h1") or soup.new_tag("h1", string=name.stem)
    if heading.parent is not soup:  # in <center>, say, where Sphinx would not see it
        soup.insert(0, heading.extract())
    if name.parent.name == "solutions":  # or it would have its sheet's title
        heading.append(" (solutions)")
    following = heading.find_next_sibling()
    if following and following.name == "p" and following.contents:
        first = following.contents[0]
        if isinstance(first, Tag) and first.name in ("strong", "b"):
            first["class"] = "lead"
    return " ".join(heading.get_text().split())


def _for_sphinx(soup: BeautifulSoup, anchors: set[str]) -> str:
    """Sphinx makes its sections and its lists of contents from the headings."""
    from docutils.nodes import make_id

    blocks, html = [], ""
    for node in list(soup.contents):
        if isinstance(node, Tag) and re.fullmatch("h[1-6]", node.name) and node.get_text().strip():
            anchor = str(node.get("id") or node.get("data-anchor", ""))
            if anchor != make_id(anchor) or node.get("id"):  # or Sphinx gives it that one itself
                html += _target(soup, anchor, anchors)
            blocks += [raw(html), "#" * int(node.name[1]) + " " + _inline(node)]
            html = ""
        else:
            html += node.decode() if isinstance(node, Tag) else node.output_ready()  # type: ignore[attr-defined]
    return "\n\n".join(filter(None, [*blocks, raw(html)]))


def _target(soup: BeautifulSoup, anchor: str, anchors: set[str]) -> str:
    """Where a link lands that names a heading as Jupyter does."""
    if not anchor or anchor in anchors:
        return ""
    anchors.add(anchor)
    return str(soup.new_tag("span", id=anchor))


def _inline(heading: Tag) -> str:
    """Its HTML on one line, with no character in the words that MyST could act on."""

    def spelled(part: re.Match[str]) -> str:
        return part[0] if len(part[0]) > 1 else f"&#{ord(part[0])};"

    html = " ".join(heading.decode_contents().split())
    return re.sub(r"<[^>]*>|&#?\w+;|[\\`*_{}\[\]#$~!]", spelled, html)


def raw(html: str) -> str:
    """MyST that stands for exactly this HTML."""
    if not html.strip():
        return ""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", html))])
    start = "" if html.lstrip().startswith("<") else "<span></span>"  # ":" would open options
    return f"{fence}{{raw}} html\n{start}{html.strip()}\n{fence}"
