"""Turn each notebook into the one that Sphinx should see."""

import html
import re
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from bayeslab_tools import kernel, notebook_files
from bayeslab_tools.errors import CourseError
from bayeslab_tools.website import explorer_boxes, markdown, notebook_only, page_links, prose
from bayeslab_tools.website.answering import cells as answering

_TITLE = re.compile(r"(?im)^ {0,3}# +\S|^=+ *$|<h1\b")
_IMPORT = re.compile(r"(import|from) |written_for\(|[#%)\s]|$")

Python = dict[str, Any] | None  # as `runtime.install` describes it, if the site has one


def page(
    course: Path, name: Path, published: list[Path], site: Path, python: Python
) -> NotebookNode:
    """The notebook `course / name`, ready for myst-nb. Its figures are written into `site`."""
    notebook = prepared(course, name, published, site, python)
    links = page_links.html(notebook, name, python, way_up="../" * len(name.parent.parts))
    notebook.metadata.has_no_code = not _code(notebook)
    notebook_only.leave_out(notebook)
    answering.rewrite(notebook, course, name, site, prose.linker(name, published))
    for cell in _code(notebook):
        _fold(cell)
    _open(notebook, name, links)
    prose.render(notebook, name, published)
    notebook_files.normalise(notebook)
    return notebook


def prepared(
    course: Path, name: Path, published: list[Path], site: Path, python: Python
) -> NotebookNode:
    """The notebook after its run, with its pictures and explorers as HTML. Decks start here too."""
    notebook = notebook_files.read(course / name)
    way_up = "../" * len(name.parent.parts)
    has_outputs = any(cell.outputs for cell in _code(notebook))
    is_stored = name.parent.name == "solutions" and has_outputs
    if _code(notebook) and (not is_stored or any(map(_pictures, notebook.cells))):
        _run(notebook, course / name, site, way_up)
        data = [each.as_posix() for each in published if each.suffix != ".ipynb"]
        here = {"data": data, "folder": name.parent.as_posix()}
        explorer_boxes.finish(notebook, python and python | here, way_up)
    for output in (output for cell in notebook.cells for output in _pictures(cell)):
        _give_alt_text(output)
    return notebook


def title(notebook: NotebookNode) -> str:
    """Of a notebook that `page` has made, as plain text."""
    return next(cell.metadata.title for cell in notebook.cells if "title" in cell.metadata)


def _run(notebook: NotebookNode, path: Path, site: Path, way_up: str) -> None:
    set_up = "from bayeslab_tools.website.figures import take_over as _take_over; "
    set_up += f"_take_over({str(site)!r}, {way_up!r})"
    # Added to a cell, and not as a new one, so that an error gives the right cell's number.
    first = _code(notebook)[0]
    source = first.source
    first.source = f"{set_up}\n{source}"
    try:
        kernel.execute(notebook, path)
    except CourseError as error:
        raise CourseError(str(error).replace(f"    {set_up}\n", "")) from error
    first.source = source


def _pictures(cell: NotebookNode) -> list[NotebookNode]:
    return [output for output in cell.get("outputs", []) if "image/png" in output.get("data", {})]


def _give_alt_text(output: NotebookNode) -> None:
    """For a figure that is not one of our pictures: myst-nb would drop its alt text."""
    alt = output.metadata.get("image/png", {}).get("alt") or output.data.get("text/plain", "")
    source = "data:image/png;base64," + output.data["image/png"].strip()
    image = f'<img src="{source}" alt="{html.escape(alt)}">'
    output.data = nbformat.from_dict({"text/html": image})


def _code(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def _fold(cell: NotebookNode) -> None:
    """Code that the notebook collapses is folded, and so is a cell that only imports."""
    only_imports = not cell.outputs and all(map(_IMPORT.match, cell.source.splitlines()))
    if only_imports and "import " in cell.source:
        prompts = {"code_prompt_show": "Show the imports", "code_prompt_hide": "Hide the imports"}
        cell.metadata.mystnb = prompts
    elif not cell.metadata.get("jupyter", {}).get("source_hidden"):
        return
    cell.metadata.tags = sorted({*cell.metadata.get("tags", []), "hide-input"})


def _open(notebook: NotebookNode, name: Path, links: str) -> None:
    """The page opens with its title and the rest of that cell. The links come after them."""
    texts = (c for c in notebook.cells if c.cell_type == "markdown" and _TITLE.search(c.source))
    opening = next((c for c in texts if markdown.to_soup(c.source).find("h1")), None)
    if opening is None:
        opening = new_markdown_cell(f"<h1>{html.escape(name.stem.replace('_', ' '))}</h1>")
        notebook.cells.insert(0, opening)
    before = notebook.cells[: notebook.cells.index(opening)]
    if all(cell.cell_type == "code" for cell in before):  # some authors put their imports first
        notebook.cells.insert(0, notebook.cells.pop(len(before)))
    opening.metadata.title = ""  # `prose.render` fills it in
    notebook.cells.insert(notebook.cells.index(opening) + 1, markdown.html_cell(links))
