"""The questions that a sheet shows before it is run: the stored outputs of its `ask` cells.

Running such a cell replaces its output, so the screen never holds two versions of a question.
"""

import copy
import re

from nbformat import NotebookNode

from bayeslab_tools.sheets import outline

# nbval refuses an output in a cell that has no count. JupyterLab shows this count as a blank.
_NOT_RUN = 0


def add(sheet: NotebookNode, source: NotebookNode) -> None:
    """Show the questions as `source` does. It must hold only outputs that refresh made.

    A question stays as it is if one of its `ask` cells has an output, or differs from the source's.
    """
    theirs = _ask_cells(source)
    for question, cells in _ask_cells(sheet).items():
        originals = theirs.get(question, [])
        is_same = [cell.source for cell in cells] == [cell.source for cell in originals]
        if is_same and not any(cell.outputs for cell in cells):
            for cell, original in zip(cells, originals):
                cell.outputs = copy.deepcopy(original.outputs)
                cell.execution_count = _NOT_RUN if cell.outputs else None


def add_after_update(merged: NotebookNode, course: NotebookNode) -> None:
    """A student who keeps an earlier version of a question must not be shown the course's."""
    if _tutor_cells(merged) == _tutor_cells(course):
        add(merged, course)


def _ask_cells(notebook: NotebookNode) -> dict[str, list[NotebookNode]]:
    """By the question's number. The parts of a question share their numbers, so go together."""
    found: dict[str, list[NotebookNode]] = {}
    for cell in notebook.cells:
        if cell.cell_type == "code" and cell.metadata.get("bayeslab", {}).get("role") == "ask":
            found.setdefault(re.sub(r"(?<=\d)[a-z]$", "", cell.get("id", "")), []).append(cell)
    return found


def _tutor_cells(notebook: NotebookNode) -> list[str]:
    return [cell.source for cell in notebook.cells if outline.is_tutor(cell)]
