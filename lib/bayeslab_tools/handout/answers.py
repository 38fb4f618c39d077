"""Keep a student's answers with their questions, when the course renumbers or changes those."""

import re
from collections.abc import Sequence
from dataclasses import asdict, replace

from nbformat import NotebookNode

from bayeslab_tools.handout import versions
from bayeslab_tools.migrations import sheet_without_ids
from bayeslab_tools.sheets import deals, outline, seen
from bayeslab_tutor import sheet_format
from bayeslab_tutor.questions import ID, Question

_CALL = r"""\b(ask|check|explain)\(\s*(?:question *= *)?(["']?)(\d\w*)\2(?=\s*[,)])"""
_GENERATED_ID = re.compile(r"(ask|answer)-(q?\d\w*)")
_BLANK = re.compile(
    rf"""ask\("?\w+"?(, numbers=1)?\)(  # for new numbers[^a-z]*try[^a-z]*)?"""
    rf"""|answer_\w+ = (\.\.\.|"")\ncheck\("?\w+"?, answer_\w+\)"""
    rf"""|{ID} = ""  # type your id.*"""
)
KEPT = "The course has changed this question. You have answered it, so you keep the one you saw."
CHANGED = "This question now has other numbers or options. Run it again, and check your answer."


def is_blank(cell: NotebookNode) -> bool:
    """Whether it is a cell that refresh made for a question, with nothing typed in it."""
    return bool(_BLANK.fullmatch(cell.source.strip()))


class Numbering:
    """How the questions of a student's sheet are numbered in the course's new one."""

    def __init__(
        self, mine: NotebookNode, theirs: NotebookNode, base: Sequence[versions.CellDigests]
    ) -> None:
        self._old, self._new = seen.questions_in(_cells(mine)), seen.questions_in(_cells(theirs))
        headings = seen.headings(_cells(theirs))
        if not any(question.id for question in self._new.values()):  # a sheet of version 0.2
            headings = [
                replace(heading, id=f"{heading.cell} {heading.number}") for heading in headings
            ]
        before = seen.numbers(headings, _cells(mine))
        ids = self._ids = {cell.get("id") for cell in theirs.cells}
        self._exercises = {
            before[h.id]: h.number for h in headings if h.id in before and f"ask-{h.number}" in ids
        }
        self._questions = {_bare(old): _bare(new) for old, new in self._exercises.items()}
        self._cell_ids = _cell_ids(
            mine, theirs, base, {before[h.id]: h for h in headings if h.id in before}
        )
        written = "\n".join(_written(mine))
        self._answered = set(re.findall(r"\banswer_(\w+)", written))
        self._answered |= {call[2] for call in re.findall(_CALL, written) if call[0] == "check"}
        self._has_id = ID in written

    def cell_id(self, id: str) -> str:
        """The id that a cell of the student's sheet has in the new one."""
        if id in self._cell_ids:
            return self._cell_ids[id]
        if id in self._cell_ids.values():
            return f"withdrawn-{id}"
        if not (generated := _GENERATED_ID.fullmatch(id)):
            return id
        number = self._exercises.get(generated[2])
        return f"{generated[1]}-{number}" if number else f"withdrawn-{id}"

    def restore_ids(self, mine: NotebookNode) -> None:
        """Know the questions' cells by their code, if an editor has dropped their ids."""
        ids = {cell.get("id") for cell in mine.cells}
        starts = {"student-id": rf"{ID} *="}
        for bare in {*self._old, *self._questions}:
            number = next((n for n in self._exercises if _bare(n) == bare), f"q{bare}")
            starts[f"ask-{number}"] = rf"""ask\(["']?{re.escape(bare)}\b"""
            starts[f"answer-{number}"] = rf"answer_{re.escape(bare)} *="
        for id, start in starts.items():
            for cell in mine.cells:
                is_free = cell.cell_type == "code" and cell.get("id") not in {*starts, *self._ids}
                if id not in ids and is_free and re.search(f"(?m)^{start}", cell.source):
                    cell.id = id
                    ids.add(id)

    def code(self, source: str) -> str:
        """The code with the new numbers. An answer to a withdrawn question is set aside."""

        def is_withdrawn(number: str) -> bool:
            return number not in self._questions and (number in self._old or not self._old)

        def variable(match: re.Match[str]) -> str:
            if is_withdrawn(match[1]):
                return f"withdrawn_{match[0]}"
            return f"answer_{self._questions.get(match[1], match[1])}"

        def call(match: re.Match[str]) -> str:
            if self._questions.get(match[3], match[3]) == match[3]:
                return match[0]
            number = self._questions[match[3]]
            return f"{match[1]}({number}" if number.isdigit() else f'{match[1]}("{number}"'

        lines = []
        for line in source.split("\n"):
            if (alone := re.match(_CALL, line)) and is_withdrawn(alone[3]):
                line = f"# {line}"
            lines.append(re.sub(_CALL, call, re.sub(r"\banswer_(\d+[a-z]?)\b", variable, line)))
        return "\n".join(lines)

    def tutor(self, source: str) -> tuple[str, dict[str, str]]:
        """The course's tutor cell, with the deals that the student has answered.

        Also what to tell them, by the id of each question's answer cell.
        """
        kept: dict[str, Question] = {}
        remarks = {}
        begun = {self._old[number].group for number in self._answered & self._old.keys()}
        for old, new in self._exercises.items():
            then, now = self._old.get(_bare(old)), self._new.get(_bare(new))
            if not (then and now):
                continue
            id = now.id or then.id or sheet_without_ids.question_id(now)
            then, now = (sheet_without_ids.with_ids(each, id) for each in (then, now))
            if deals.deal_of(then) == deals.deal_of(now):
                continue
            # For practice, a corrected question matters more than an answer to the faulty one.
            may_stay = then.personal == now.personal and (
                now.points or deals.asks_the_same(now, then)
            )
            if then.group in begun and may_stay:
                kept[now.number] = deals.as_seen(now, then)
                remarks[f"answer-{new}"] = KEPT if now.points else ""
            elif then.group in begun or (now.personal and self._has_id):
                remarks[f"answer-{new}"] = CHANGED
        if kept:
            packed = sheet_format.packed_in(source)[0]
            stored = sheet_format.unpack(packed)
            stored["questions"] = [asdict(kept.get(n, q)) for n, q in self._new.items()]
            source = source.replace(packed, sheet_format.pack(stored))
        return source, {id: remark for id, remark in remarks.items() if remark}


def _cell_ids(
    mine: NotebookNode,
    theirs: NotebookNode,
    base: Sequence[versions.CellDigests],
    now: dict[str, outline.Heading],
) -> dict[str, str]:
    """Follow each exercise's id, since an author who cuts and pastes it renews its cells' ids.

    `now` has the new heading for each of the student's numbers.
    """
    found = {
        own.cell: now[own.number].cell for own in seen.headings(_cells(mine)) if own.number in now
    }
    by_grade_id = {cell.grade_id: cell.id for cell in versions.of(theirs).cells}
    for cell in base:
        stem, _, rest = cell.grade_id.partition("_")
        number, joint, count = rest.partition("_")
        if number in now:
            found[cell.id] = by_grade_id.get(f"{stem}_{now[number].number}{joint}{count}", "")
    return {old: new for old, new in found.items() if old and new}


def _bare(number: str) -> str:
    return number.removeprefix("q")


def _cells(notebook: NotebookNode) -> seen.Cells:
    """The cells that say which exercises there are."""
    return [
        (cell.get("id", ""), cell.source)
        for cell in notebook.cells
        if cell.cell_type == "markdown" or sheet_format.packed_in(cell.source)
    ]


def _written(notebook: NotebookNode) -> list[str]:
    code = (cell for cell in notebook.cells if cell.cell_type == "code")
    return [cell.source for cell in code if not (is_blank(cell) or outline.is_tutor(cell))]
