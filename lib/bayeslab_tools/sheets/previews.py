"""The questions that a sheet shows before it is run: the stored outputs of its `ask` cells.

Running such a cell replaces its output, so the screen never holds two versions of a question.
"""

import copy
import re

from nbformat import NotebookNode

from bayeslab_tools.sheets import outline
from bayeslab_tutor import sheet_format

# nbval refuses an output in a cell that has no count. JupyterLab shows this count as a blank.
_NOT_RUN = 0


def add(sheet: NotebookNode, source: NotebookNode) -> bool:
    """Show the questions as `source` does, and say whether any was added.

    `source` must hold only outputs that refresh made. A question stays as it is if one of its `ask`
    cells has an output, or differs from the source's.
    """
    if _packed(sheet) != _packed(source):  # as when a student keeps the version that they answered
        return False
    theirs, has_added = _ask_cells(source), False
    for question, cells in _ask_cells(sheet).items():
        originals = theirs.get(question, [])
        is_same = [cell.source for cell in cells] == [cell.source for cell in originals]
        if is_same and not any(cell.outputs for cell in cells):
            for cell, original in zip(cells, originals):
                cell.outputs = copy.deepcopy(original.outputs)
                cell.execution_count = _NOT_RUN if cell.outputs else None
                has_added = has_added or bool(cell.outputs)
    return has_added


def _ask_cells(notebook: NotebookNode) -> dict[str, list[NotebookNode]]:
    """By the question's number. The parts of a question share their numbers, so go together."""
    found: dict[str, list[NotebookNode]] = {}
    for cell in notebook.cells:
        if cell.cell_type == "code" and cell.metadata.get("bayeslab", {}).get("role") == "ask":
            found.setdefault(re.sub(r"(?<=\d)[a-z]$", "", cell.get("id", "")), []).append(cell)
    return found


def _packed(notebook: NotebookNode) -> list[str]:
    """The questions and cases, as a sheet holds them."""
    tutors = filter(outline.is_tutor, notebook.cells)
    return [text for cell in tutors for text in sheet_format.packed_in(cell.source)[:1]]
