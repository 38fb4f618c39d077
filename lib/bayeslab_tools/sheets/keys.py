"""Record a solutions notebook's numbers, and keep them in its tutor cell."""

import copy
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from bayeslab_tools import edits, identity
from bayeslab_tools.errors import CourseError
from bayeslab_tools.migrations import sheet_without_ids
from bayeslab_tools.sheets import deals, outline
from bayeslab_tutor import plain_answers, sheet_format
from bayeslab_tutor.questions import Question
from bayeslab_tutor.verdicts import Key

_RECORDER = """from bayeslab_tools.sheets.recorder import Recorder as _Recorder
_recorder = _Recorder({}, {}, {})
check = ask = explain = _recorder.check
exercise, question = _recorder.exercise, _recorder.question"""


def record(notebook: NotebookNode, path: Path, *, refuse_rounding: bool = False) -> list[str]:
    """Run the solutions and the known mistakes, and rewrite the tutor cell with the results.

    Refresh refuses an exercise that rests on rounding. The marker does not: that sheet has
    already been set, and must be marked. Return the questions for credit that have a new deal.
    """
    from bayeslab_tools import kernel  # building a wheel imports this module, and has no Jupyter

    if outline.is_paper(notebook):
        return []
    tutor = _tutor(notebook)
    if tutor is None:
        tutor = new_code_cell(sheet_format.FIRST_LINE, id="tutor")
        kinds = [cell.cell_type for cell in notebook.cells]
        first = next(n for n, cell in enumerate(notebook.cells) if outline.heading(cell))
        notebook.cells.insert(min([*kinds, "code"].index("code"), first), tutor)
    points = {each.question: each.points for each in outline.exercises(notebook) if each.question}
    settings = refuse_rounding, outline.is_for_credit(notebook), points
    rehearsal = copy.deepcopy(notebook)
    rehearsal.cells[notebook.cells.index(tutor)].source = _RECORDER.format(*settings)
    rehearsal.cells.append(new_code_cell("_recorder.report()"))
    kernel.execute(rehearsal, path)
    recorded = sheet_format.unpack(rehearsal.cells[-1].outputs[0].text)
    changed = _add_ids(recorded, notebook, identity.of(notebook, path))

    # Versions of zlib pack differently, and machines round differently: keep text that still holds.
    texts = sheet_format.packed_in(tutor.source)
    if not _say(texts, recorded, but_for_rounding=are_current(notebook)):
        texts = [sheet_format.pack(keys) for keys in recorded]
    visible, complete = texts
    tutor.source = sheet_format.tutor_cell(visible, complete, _fingerprint(notebook), bool(points))
    return changed


def _add_ids(recorded: list[dict[str, Any]], notebook: NotebookNode, sheet: str) -> list[str]:
    """Add the ids to both sides, and to the solutions' side the deals that students may hold."""
    complete = recorded[1]
    exercises = outline.exercises(notebook)
    old: list[Question] = []
    if _unpacked(notebook).get("sheet", sheet) == sheet:  # a duplicate starts afresh
        old = [*earlier_questions(notebook), *questions(notebook).values()]
    before = {question.id: question for question in old}
    new = deals.identified(
        [Question(**each) for each in complete["questions"]],
        {each.question: each.id for each in exercises if each.question},
        before,
    )
    for side in recorded:
        side["outline"] = [
            {"id": each.id, "number": each.number, "function": each.function or ""}
            for each in exercises
        ]
        for stored, question in zip(side["questions"], new):
            for name in ("id", "dealt_as", "option_ids", "shuffled_as"):
                stored[name] = getattr(question, name)
    current = {(question.id, deals.deal_of(question)) for question in new}
    earlier = {(q.id, deals.deal_of(q)): q for q in old if q.points}
    complete["sheet"] = sheet
    complete["earlier"] = [asdict(q) for deal, q in earlier.items() if deal not in current]
    return [
        q.number
        for q in new
        if q.id in before
        and before[q.id].points
        and deals.deal_of(before[q.id]) != deals.deal_of(q)
    ]


def are_current(notebook: NotebookNode) -> bool:
    """Whether the stored numbers came from the code that the notebook now holds."""
    tutor = _tutor(notebook)
    return tutor is not None and sheet_format.fingerprint_in(tutor.source) == _fingerprint(notebook)


def stored(notebook: NotebookNode) -> dict[str, Key]:
    """The keys by function name: with the hidden cases in solutions, without them in a sheet."""
    return {key["name"]: Key(**key) for key in _unpacked(notebook).get("exercises", [])}


def questions(notebook: NotebookNode) -> dict[str, Question]:
    """The questions, by the variable that holds the answer."""
    found = (Question(**each) for each in _unpacked(notebook).get("questions", []))
    return {q.name: sheet_without_ids.with_ids(q, sheet_without_ids.question_id(q)) for q in found}


def earlier_questions(solutions: NotebookNode) -> list[Question]:
    """The questions for credit as they stood before each change of their deal, oldest first."""
    return [Question(**each) for each in _unpacked(solutions).get("earlier", [])]


def _unpacked(notebook: NotebookNode) -> dict[str, Any]:
    tutor = _tutor(notebook)
    texts = sheet_format.packed_in(tutor.source) if tutor else []
    try:
        return sheet_format.unpack(texts[-1]) if texts else {}
    except ValueError as error:
        raise CourseError(str(error)) from None


def _tutor(notebook: NotebookNode) -> NotebookNode | None:
    return next(filter(outline.is_tutor, notebook.cells), None)


def _say(texts: list[str], recorded: Any, but_for_rounding: bool) -> bool:
    try:
        old = [sheet_format.unpack(text) for text in texts]
    except ValueError:
        return False
    return _close(old, recorded) if but_for_rounding else json.dumps(old) == json.dumps(recorded)


def _close(old: Any, new: Any, relative: float = 0, absolute: float = 0) -> bool:
    """Whether the same code's numbers agree to a hundredth of their exercise's tolerance."""
    if isinstance(old, dict) and isinstance(new, dict) and list(old) == list(new):
        relative, absolute = new.get("relative", relative), new.get("absolute", absolute)
        old, new = list(old.values()), list(new.values())
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return all(_close(a, b, relative, absolute) for a, b in zip(old, new))
    if isinstance(old, float) and isinstance(new, float):
        return plain_answers.same(old, new, relative / 100, absolute / 100)
    return json.dumps(old) == json.dumps(new)


def _fingerprint(notebook: NotebookNode) -> str:
    cells = (c for c in notebook.cells if not (outline.is_tutor(c) or outline.is_generated(c)))
    code: list[Any] = [cell.source for cell in cells if cell.cell_type == "code"]
    if outline.is_for_credit(notebook):
        code.append("for credit")
    code += ([e.question, e.points] for e in outline.exercises(notebook) if e.question)
    return edits.digest(json.dumps(code).encode(), 12)
