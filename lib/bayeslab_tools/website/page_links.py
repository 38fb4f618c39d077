"""The links under a page's opening: to run its notebook, to download it, and to print it."""

from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from nbformat import NotebookNode

from bayeslab_tools.website import lite, needs
from bayeslab_tools.website.answering import printing


def html(notebook: NotebookNode, name: Path, python: dict[str, Any] | None, way_up: str) -> str:
    links = [download(name.name, "Download this notebook")]
    install = f'<a href="{way_up}running.html#installing">install the course</a>'
    sources = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    if lacking := needs.lacking(sources) - needs.JUPYTER_ONLY:
        why = f"This notebook needs {' and '.join(sorted(lacking))}, which a browser cannot run"
        links.append(f'<span class="needs">{why}: {install}.</span>')
    elif sources and python:
        address = f"{way_up}{lite.FOLDER}/notebooks/index.html?path={quote(name.as_posix())}"
        links.insert(0, f'<a class="open-link" href="{address}">Open in your browser</a>')
        if name.parent.name == "exercises":
            how = "To do the exercises in code, choose <b>Open in your browser</b>."
            links.append(f'<span class="how">{how} There is nothing to install.</span>')
    elif sources:
        links.append(f'<span class="needs">To run it, {install}.</span>')
    links.append(printing.buttons(notebook, name))
    return f'<div class="page-links">{" ".join(links)}</div>'


def download(address: str, words: str, label: str = "") -> str:
    """browser/own_copies.js offers a student their own copy beside each of these."""
    spoken = f' aria-label="{escape(label)}"' if label else ""
    return f'<a class="notebook-link" href="{quote(address)}" download{spoken}>{words}</a>'
