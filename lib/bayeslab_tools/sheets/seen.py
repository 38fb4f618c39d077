"""Find each exercise in a student's notebook, which may be an earlier version of the sheet.

That notebook is only read as data. What it says is believed only if the solutions confirm it.
"""

import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from nbformat import NotebookNode

from bayeslab_tools import identity
from bayeslab_tools.migrations import sheet_without_ids
from bayeslab_tools.sheets import deals, keys, outline
from bayeslab_tutor import sheet_format
from bayeslab_tutor.questions import Question

Cells = Sequence[tuple[str, str]]  # the id and the source of each
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
_UNKNOWN = "The questions have changed since this sheet was made, so its numbers may differ."


@dataclass(frozen=True)
class Seen:
    """An exercise as it stands in one student's notebook."""

    number: str | None  # as in `Exercise.number`; None if their version does not have it
    name: str | None  # the function or the variable that holds their answer
    question: Question | None = None  # to judge by: with their number and their deal
    doubt: str = ""  # why a person should look at the mark


def exercises(solutions: NotebookNode, cells: Cells) -> dict[str, Seen]:
    """By its id, each exercise of `solutions`, whose stored numbers must be current."""
    wanted = outline.exercises(solutions)
    headings = [outline.Heading(e.id, e.number, e.title, e.cells[0].get("id", "")) for e in wanted]
    theirs = numbers(headings, cells)
    functions, shown = _functions(cells), questions_in(cells)
    today = {question.id: question for question in keys.questions(solutions).values()}
    earlier = keys.earlier_questions(solutions)
    found = {}
    for exercise in wanted:
        number = theirs.get(exercise.id)
        if not exercise.question:
            name = functions.get(number or "") or exercise.function
            found[exercise.id] = Seen(number, name if exercise.function else None)
        elif number is None:
            doubt = f"{exercise.label} is not in this version of the sheet."
            found[exercise.id] = Seen(None, None, today[exercise.id], doubt)
        else:
            bare = number.removeprefix("q")
            question, doubt = _as_shown(today[exercise.id], shown.get(bare), earlier)
            question = replace(question, number=bare)
            found[exercise.id] = Seen(number, question.name, question, doubt)
    return found


def _as_shown(
    now: Question, shown: Question | None, earlier: list[Question]
) -> tuple[Question, str]:
    if shown is None:  # the tutor's cell was deleted or damaged
        is_changed = any(each.id == now.id for each in earlier)
        return now, _UNKNOWN if is_changed else ""
    deal = deals.deal_of(sheet_without_ids.with_ids(shown, now.id))
    if deal == deals.deal_of(now):
        return now, ""
    for then in reversed(earlier):
        if then.id == now.id and deals.deal_of(then) == deal:
            question = deals.with_easier_precision(deals.as_seen(now, then), now)
            if deals.asks_the_same(now, then):
                return question, ""
            return question, (
                f"Question {shown.number} has been rewritten since this sheet was made. It was "
                "marked as it stood then, by the solution that it had then."
            )
    return now, _UNKNOWN


def numbers(wanted: Sequence[outline.Heading], cells: Cells) -> dict[str, str]:
    """For the id of each of these exercises, its number in `cells`, if it is there."""
    listed, written = _listed(cells), headings(cells)
    pairs = [(h.id, number) for h in wanted for number, id in listed.items() if id == h.id]
    pairs += [
        (h.id, own.number) for h in wanted for own in written if own.cell and own.cell == h.cell
    ]
    if not listed:  # an earlier release made the sheet, or its tutor's cell has gone
        titles = [own.title for own in written]
        pairs += [
            (h.id, own.number)
            for h in wanted
            for own in written
            if own.title and own.title == h.title and titles.count(own.title) == 1
        ]
        if asked := questions_in(cells):
            present = {f"q{number}" for number in asked} | {own.number for own in written}
        else:
            present = {own.number for own in written}
        pairs += [(identity.from_name("exercise", number), number) for number in sorted(present)]
        if not asked:
            pairs += [(h.id, h.number) for h in wanted if h.number not in present]
    found: dict[str, str] = {}
    ids = {heading.id for heading in wanted}
    for id, number in pairs:
        if id in ids and id not in found and number not in found.values():
            found[id] = number
    return found


def headings(cells: Cells) -> list[outline.Heading]:
    """Those of a sheet, whose solutions are not at hand."""
    listed, found = _listed(cells), []
    for cell, source in cells:
        for match in outline.HEADING.finditer(source):
            number = outline.number_in(match)
            if listed and number not in listed:  # it only introduces its parts
                continue
            id = listed.get(number) or identity.from_name("exercise", number)
            found.append(outline.Heading(id, number, outline.title_and_points(match)[0], cell))
    return found


def questions_in(cells: Cells) -> dict[str, Question]:
    """The questions as the tutor's cell shows them, by their numbers."""
    for stored in _stored(cells):
        with contextlib.suppress(*_DAMAGE):
            questions = [Question(**each) for each in stored["questions"]]
            for question in questions:  # this fails if a field is of the wrong type
                deals.deal_of(sheet_without_ids.with_ids(question, "" + question.number))
            return {question.number: question for question in questions}
    return {}


def _listed(cells: Cells) -> dict[str, str]:
    return _column(cells, "id")


def _functions(cells: Cells) -> dict[str, str]:
    named = _column(cells, "function")
    return {number: name for number, name in named.items() if name.isidentifier()}


def _column(cells: Cells, column: str) -> dict[str, str]:
    for stored in _stored(cells):
        with contextlib.suppress(*_DAMAGE):
            return {str(row["number"]): str(row[column]) for row in stored["outline"]}
    return {}


def _stored(cells: Cells) -> Iterable[dict]:
    """What the last tutor's cell holds, since that is the one that counts after Run All."""
    sources = [source for _, source in cells if sheet_format.packed_in(source)]
    for source in sources[-1:]:
        with contextlib.suppress(*_DAMAGE):
            yield sheet_format.unpack(sheet_format.packed_in(source)[0])
