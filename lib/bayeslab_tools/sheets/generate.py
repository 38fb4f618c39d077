"""Label a solutions notebook for nbgrader, and derive the students' sheet from it."""

import copy
import re
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from bayeslab_tools import edits, identity
from bayeslab_tools.errors import CourseError
from bayeslab_tools.sheets import exercise_ids, keys, outline
from bayeslab_tools.sheets.markers import HIDDEN_TESTS, MARK_SCHEME, SOLUTION, has
from bayeslab_tutor.questions import ID

FORMAT = 1
OUTPUTS_STAMP = "bayeslab_outputs"  # see outgoing.stamp
CODE_STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
TEXT_STUB = "YOUR ANSWER HERE"
_HOW_TO_WRITE = (
    "*Double-click the text below, type your answer in its place, and press Shift+Enter. "
    "Mathematics goes between dollar signs.*"
)
_STUDENTS_LINES = re.compile(rf"((ask\(|check\(|explain\(|answer_|{ID}|\*Double-click).*\s*)*")


def label(solutions: NotebookNode, name: str) -> None:
    """Fold the hints, and write all the metadata, so that a lecturer need write none."""
    sheet = identity.of(solutions, Path("solutions", f"{name}.ipynb"))
    stamped = solutions.metadata.get("bayeslab", {})
    solutions.metadata.bayeslab = nbformat.from_dict(
        {**stamped, "format": FORMAT, "id": sheet, "sheet": name}
    )
    exercise_ids.stamp(solutions, outline.exercises(solutions))
    _add_students_cells(solutions)
    exercises = outline.exercises(solutions)
    owners = {id(cell): exercise for exercise in exercises for cell in exercise.cells}
    taken: list[str] = []
    for cell in solutions.cells:
        cell.metadata.pop("nbgrader", None)
        cell.metadata.pop("lines_to_next_cell", None)  # left by jupytext
        if cell.cell_type == "markdown":
            cell.source = _fold_hints(cell.source)
        if outline.is_tutor(cell):  # folded away, it would be passed over
            cell.metadata.pop("jupyter", None)
        owner = owners.get(id(cell))
        if role := _role(cell, owner.points if owner else 0):
            stem = role.pop("stem") + (f"_{owner.number}" if owner else "")
            taken.append(stem)
            grade_id = stem if taken.count(stem) == 1 else f"{stem}_{taken.count(stem)}"
            flags = dict.fromkeys(("grade", "locked", "solution", "task"), False)
            cell.metadata.nbgrader = nbformat.from_dict(
                {**flags, **role, "grade_id": grade_id, "schema_version": 3}
            )


def _add_students_cells(solutions: NotebookNode) -> None:
    """For each question a cell that shows it and a cell for the answer; and one for the id.

    nbgrader is told nothing of them, since it would put a `raise` in place of an answer.
    """
    old = {cell.get("id"): cell for cell in solutions.cells if outline.is_generated(cell)}
    for cell in old.values():
        if not _STUDENTS_LINES.fullmatch(cell.source.strip()):
            raise CourseError(
                "refresh rewrites this cell, so move what you have added to a new one:\n"
                + cell.source
            )
    cells = solutions.cells = [cell for cell in solutions.cells if not outline.is_generated(cell)]

    def add(after: NotebookNode, name: str, role: str, source: str, offset: int = 1) -> None:
        cell = old.get(name) or (new_markdown_cell if role == "help" else new_code_cell)(id=name)
        cell.source, cell.metadata = source, nbformat.from_dict({"bayeslab": {"role": role}})
        cells.insert(next(n for n, each in enumerate(cells) if each is after) + offset, cell)

    stored = keys.questions(solutions)
    for exercise in outline.exercises(solutions):
        if question := stored.get(f"answer_{exercise.question}"):
            number = question.argument
            is_first = question is next(q for q in stored.values() if q.group == question.group)
            ask = f"ask({number})"
            if question.givens and is_first and not question.personal:
                ask = f"ask({number}, numbers=1)  # for new numbers, try 2, 3, 4, ..."
            blank = '""' if question.options else "..."
            answer = f"{question.name} = {blank}\ncheck({number}, {question.name})"
            add(exercise.cells[0], f"ask-{exercise.number}", "ask", ask)
            definition = next(filter(outline.question_set_by, exercise.cells))
            add(definition, f"answer-{exercise.number}", "answer", answer, offset=0)
        elif exercise.is_written and "how-to-write" not in (cell.get("id") for cell in cells):
            home = next(cell for cell in exercise.cells if has(cell, SOLUTION))
            if home is not exercise.cells[0]:
                add(home, "how-to-write", "help", _HOW_TO_WRITE, offset=0)
    if any(question.personal for question in stored.values()):
        source = f'{ID} = ""  # type your id between the quotes: your numbers depend on it'
        add(next(filter(outline.is_tutor, cells)), "student-id", "answer", source)


def sheet_from(solutions: NotebookNode) -> NotebookNode:
    """The sheet, not yet run."""
    sheet = copy.deepcopy(solutions)
    sheet.metadata.pop(OUTPUTS_STAMP, None)
    cells, sheet.cells = sheet.cells, []
    for cell in cells:
        if cell.metadata.get("slideshow", {}).get("slide_type") == "notes":
            continue
        if has(cell, SOLUTION):  # typing outside the cell's editor presses shortcuts, such as X
            cell.metadata.deletable = False
        stub = CODE_STUB if cell.cell_type == "code" else TEXT_STUB
        for marker, replacement in ((SOLUTION, stub), (HIDDEN_TESTS, ""), (MARK_SCHEME, "")):
            cell.source, _ = outline.split(cell.source, marker, replacement)
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
        for attachment in list(cell.get("attachments", {})):
            if f"attachment:{attachment}" not in cell.source:  # it illustrated the answer
                del cell.attachments[attachment]
        # nbgrader puts a hidden test back only if its cell is still there, however empty.
        if cell.source.strip() or cell.metadata.get("nbgrader", {}).get("points"):
            sheet.cells.append(cell)
    sheet.metadata.bayeslab.fingerprint = _fingerprint(sheet)
    return sheet


def is_untouched(sheet: NotebookNode) -> bool:
    """Whether nobody has written in `sheet` since it was generated."""
    return sheet.metadata.get("bayeslab", {}).get("fingerprint") == _fingerprint(sheet)


def _fingerprint(sheet: NotebookNode) -> str:
    return edits.fingerprint((cell.source for cell in sheet.cells), digits=12)


def _role(cell: NotebookNode, points: float) -> dict[str, Any]:
    if has(cell, SOLUTION):
        written = {"grade": True, "points": points} if cell.cell_type == "markdown" else {}
        return {"stem": "answer", "solution": True, **written}
    if outline.function_set_by(cell) or outline.question_set_by(cell):
        return {"stem": "test", "grade": True, "locked": True, "points": points}
    # nbgrader removes text only from cells that carry points, so these carry none of them.
    if has(cell, HIDDEN_TESTS):
        stem = "tutor" if outline.is_tutor(cell) else "worked"
        return {"stem": stem, "grade": True, "locked": True, "points": 0}
    if has(cell, MARK_SCHEME):
        return {"stem": "explanation", "task": True, "locked": True, "points": 0}
    return {}


def _fold_hints(source: str) -> str:
    """Turn closing paragraphs that start "Hint:" into folds, each inside the one before."""
    text, *hints = re.split(r"(?m)^Hint: *", source)
    if not hints or re.search(f"(BEGIN|END) ({SOLUTION}|{MARK_SCHEME})", source):
        return source
    text = text.rstrip()
    folded = text.count("<summary>Hint ")
    if folded and text.endswith("</details>" * folded):  # a hint added after earlier ones
        text = text.removesuffix("</details>" * folded).rstrip()
    else:
        folded = 0
    folds = [
        f"<details><summary>Hint {number}</summary>\n\n{hint.strip()}"
        for number, hint in enumerate(hints, start=folded + 1)
    ]
    return "\n\n".join([text, *folds, "</details>" * (folded + len(hints))]).lstrip()
