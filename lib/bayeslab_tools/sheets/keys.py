"""Record a solutions notebook's numbers, and keep them in its tutor cell."""

import copy
import hashlib
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from bayeslab_tools import notebook_files
from bayeslab_tools.sheets import outline
from bayeslab_tutor import plain_answers, sheet_format
from bayeslab_tutor.questions import Question
from bayeslab_tutor.verdicts import Key

# The numbers are in a cell's source, since that is all that a kernel can see of its notebook.
_TUTOR = f'''{outline.TUTOR_FIRST_LINE}
# ruff: noqa: F401, F841
from bayeslab import checks

check = checks.checker("""
{{visible}}
"""){{ask}}
### BEGIN HIDDEN TESTS
# Written by `bayeslab refresh` from the code with fingerprint {{fingerprint}}.
exercise = checks.grader("""
{{complete}}
"""){{question}}
### END HIDDEN TESTS'''
_RECORDER = """from bayeslab_tools.sheets.recorder import Recorder as _Recorder
_recorder = _Recorder({}, {}, {})
check = ask = explain = _recorder.check
exercise, question = _recorder.exercise, _recorder.question"""


def record(notebook: NotebookNode, path: Path, *, refuse_rounding: bool = False) -> None:
    """Run the solutions and the known mistakes, and rewrite the tutor cell with the results.

    Refresh refuses an exercise that rests on rounding. The marker does not: that sheet has
    already been set, and must be marked.
    """
    if outline.is_paper(notebook):
        return
    tutor = _tutor(notebook)
    if tutor is None:
        tutor = new_code_cell(outline.TUTOR_FIRST_LINE, id="tutor")
        kinds = [cell.cell_type for cell in notebook.cells]
        first = next(n for n, cell in enumerate(notebook.cells) if outline.heading(cell))
        notebook.cells.insert(min([*kinds, "code"].index("code"), first), tutor)
    points = {each.question: each.points for each in outline.exercises(notebook) if each.question}
    settings = refuse_rounding, outline.is_for_credit(notebook), points
    rehearsal = copy.deepcopy(notebook)
    rehearsal.cells[notebook.cells.index(tutor)].source = _RECORDER.format(*settings)
    rehearsal.cells.append(new_code_cell("_recorder.report()"))
    notebook_files.execute(rehearsal, path)
    recorded = sheet_format.unpack(rehearsal.cells[-1].outputs[0].text)

    # Versions of zlib pack differently, and machines round differently: keep text that still holds.
    texts = _packed(tutor)
    is_wrapped = "\n" in "".join(texts)  # as the first release wrote it, filling a screen
    if is_wrapped or not _say(texts, recorded, but_for_rounding=are_current(notebook)):
        texts = [sheet_format.pack(keys) for keys in recorded]
    visible, complete = texts
    dealt = deal(Question(**each) for each in recorded[0]["questions"])
    tutor.source = _TUTOR.format(
        visible=visible,
        complete=complete,
        fingerprint=_fingerprint(notebook),
        ask=f"\nask, explain = check.ask, check.explain{dealt}" * bool(points),
        question="\nquestion = exercise.question" * bool(points),
    )


def are_current(notebook: NotebookNode) -> bool:
    """Whether the stored numbers came from the code that the notebook now holds."""
    tutor = _tutor(notebook)
    return tutor is not None and f"fingerprint {_fingerprint(notebook)}." in tutor.source


def stored(notebook: NotebookNode) -> dict[str, Key]:
    """The keys by function name: with the hidden cases in solutions, without them in a sheet."""
    return {key["name"]: Key(**key) for key in _unpacked(_tutor(notebook), "exercises")}


def questions(notebook: NotebookNode) -> dict[str, Question]:
    """The questions, by the variable that holds the answer."""
    found = (Question(**each) for each in _unpacked(_tutor(notebook), "questions"))
    return {question.name: question for question in found}


def deal(questions: Iterable[Question]) -> str:
    """A comment for the sheet, which changes with whatever decides a student's own numbers."""
    terms = [[q.number, q.givens, q.usable, q.options] for q in questions if q.points]
    return f"  # deal {hashlib.sha256(json.dumps(terms).encode()).hexdigest()[:8]}" * bool(terms)


def _unpacked(tutor: NotebookNode | None, kind: str) -> list[dict[str, Any]]:
    texts = _packed(tutor) if tutor else []
    return sheet_format.unpack(texts[-1])[kind] if texts else []


def _tutor(notebook: NotebookNode) -> NotebookNode | None:
    return next(filter(outline.is_tutor, notebook.cells), None)


def _packed(tutor: NotebookNode) -> list[str]:
    return re.findall(r'(?s)\("""\n(.*?)\n"""\)', tutor.source)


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
    return hashlib.sha256(json.dumps(code).encode()).hexdigest()[:12]
