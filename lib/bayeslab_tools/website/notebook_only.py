"""Leave off a page what makes sense only in Jupyter, such as how to run a cell."""

import re

from bs4 import BeautifulSoup
from nbformat import NotebookNode

TAG = "notebook-only"  # a cell's tag, or the class of some HTML in a Markdown cell
_COMMENT = re.compile(r"(?m)^#.*(Run All|Shift\+Enter).*\n")


def leave_out(notebook: NotebookNode) -> None:
    """Call this after the cells have run, since those that stay may need those that go."""
    notebook.cells = [cell for cell in notebook.cells if not _is_for_jupyter(cell)]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            is_givens = "givens" in cell.metadata.get("tags", [])
            cell.source = _COMMENT.sub("# Givens\n" if is_givens else "", cell.source)


def leave_out_words(soup: BeautifulSoup) -> None:
    for part in soup.select(f".{TAG}"):
        around = part.find_parent(["p", "li"])
        part.extract()
        if around and not around.get_text().strip() and not around.find("img"):
            around.extract()


def _is_for_jupyter(cell: NotebookNode) -> bool:
    is_help = cell.metadata.get("bayeslab", {}).get("role") == "help"
    return is_help or TAG in cell.metadata.get("tags", [])
