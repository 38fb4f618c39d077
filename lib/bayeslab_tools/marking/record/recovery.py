"""`--recover`: take what a person typed from tables that are newer than the record.

Such a row cannot be compared with what was written, so no computed cell is taken for an edit.
Only the columns that the marker never fills count, and those that the row says were typed over.
What the row showed is kept as EXPECTED, and the grade waits until marking gives that again.
"""

import json
import re
from collections.abc import Mapping, Sequence

from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking import schemes
from bayeslab_tools.marking.record import assignment, by_hand, entries
from bayeslab_tools.marking.record.assignment import Known
from bayeslab_tools.marking.record.entries import EXPECTED, Entry
from bayeslab_tools.marking.record.printed import KEYS, MARKS, OURS, THEIRS, WRITTEN, Cells, same
from bayeslab_tools.marking.record.record import Record
from bayeslab_tools.marking.schemes import Scheme
from bayeslab_tools.marking.spreadsheets import number, unguarded

UnknownRows = Mapping[str, Sequence[tuple[str, Cells]]]
_BY_HAND = re.compile(r"By hand: ([\w, ]+); the marker gave ([\d.]+)\.$")
_EARLIER = "earlier:work"  # it matches no notebook and no answer


def add_sheets(record: Record, known: Known, unknown: UnknownRows) -> None:
    """Make the sheets in the tables count, as they did."""
    for name in dict.fromkeys(cells["sheet"] for rows in unknown.values() for _, cells in rows):
        assignment.add(record, known, [schemes.choose(known.values(), name).id])


def enter(record: Record, known: Known, unknown: UnknownRows) -> None:
    for table in KEYS:
        for where, cells in unknown.get(table, ()):
            scheme, named = schemes.choose(known.values(), cells["sheet"]), cells["student"]
            alike = [label for label in record.students if same(named, label)]
            key = [alike[0] if len(alike) == 1 else unguarded(named), scheme.id]
            if table == MARKS:
                _enter_marks(record, key, scheme, cells, where)
            else:
                _enter_written(record, key, scheme, cells, where)


def _enter_marks(record: Record, key: list[str], scheme: Scheme, cells: Cells, where: str) -> None:
    by_hand_says = _BY_HAND.search(cells.get("detail", ""))
    typed = ["override", "extension", *(by_hand_says[1].split(", ") if by_hand_says else ())]
    fields = {f"exercise_{each.number}": entries.field_of(each) for each in scheme.scored.values()}
    fields |= {"score": "score", "written": "written", "override": "override"}
    fields |= {"days_late": entries.DAYS_LATE, "extension": entries.EXTENSION}
    fields |= {"penalty": entries.PENALTY}
    changes = _free_text(cells, MARKS, [*fields, "correct_id"])
    for column in fields.keys() & cells.keys():
        cell = cells[column] if column in typed else ""
        changes[fields[column]] = cell and by_hand.checked_number(cell, column, None, where)
    if "correct_id" in cells:
        changes[entries.CORRECT_ID] = unguarded(cells["correct_id"])

    def value(column: str) -> float:
        return number(cells.get(column, "")) or 0

    expected = {column: value(column) for column in ("score", "max_total", "penalty")}
    expected["parts"] = sum(value(f"exercise_{each.number}") for each in scheme.scored.values())
    is_sum = abs(value("total") - value("score") - value("written") + value("penalty")) < 1e-4
    if not (is_sum or cells.get("override")):  # something was typed over, but what?
        expected["total"] = value("total")
    changes[EXPECTED] = json.dumps(expected)
    seen = f"{by_hand_says[2]}:" if by_hand_says else ""
    record.enter(key, changes, _EARLIER if "overridden" in cells.get("review", "") else seen)


def _enter_written(
    record: Record, key: list[str], scheme: Scheme, cells: Cells, where: str
) -> None:
    exercise = next((each for each in scheme.written if each.number == cells["exercise"]), None)
    if exercise is None:
        raise CourseError(f"{where}: {scheme.name} has no written exercise {cells['exercise']}")
    changes = _free_text(cells, WRITTEN, [])
    if score := cells.get("score", ""):
        score = by_hand.checked_number(score, "score", exercise.points, where)
    is_stale = cells.get("review", "").startswith("changed")  # the mark was for another answer
    record.enter([*key, exercise.id], changes | {"score": score}, _EARLIER if is_stale else "")
    expected = json.loads(record.entry(key).get(EXPECTED, "{}")) | {
        exercise.id: cells.get("answer", "")
    }
    record.enter(key, {EXPECTED: json.dumps(expected)}, "")


def _free_text(cells: Cells, table: str, others: Sequence[str]) -> Entry:
    """The comment, and the lecturer's own columns."""
    ours = {*KEYS[table], *OURS[table], *THEIRS[table], *others, "ref"} - {"comment"}
    return {
        column: unguarded(cell)
        for column, cell in cells.items()
        if column not in ours and not column.startswith("exercise_")
    }
