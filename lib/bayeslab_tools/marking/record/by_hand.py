"""Keep what a person types in marks.csv and written.csv.

An edit is a difference from the row as it was written. So a stale, sorted or partial copy of a
table changes only what was typed in it, and a row that the record does not know changes nothing.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking.record import printed
from bayeslab_tools.marking.record.entries import ACCEPTED, Entry
from bayeslab_tools.marking.record.printed import KEYS, MARKS, OURS, Cells, PrintedRow, same
from bayeslab_tools.marking.record.record import Record
from bayeslab_tools.marking.spreadsheets import number, unguarded

_REWRITTEN = ("late", "id_used", "same_as", "same_id")  # they may hold a time or a long number


@dataclass
class TableEdits:
    """What a table holds that the record does not."""

    edits: list[tuple[PrintedRow, Cells, Entry]] = field(default_factory=list)
    unknown: list[tuple[str, Cells]] = field(default_factory=list)  # each row, and where it is
    passed_over: list[str] = field(default_factory=list)  # stale cells that might mislead
    is_whole: bool = True  # whether everything that was typed has a place in the record

    def enter_in(self, record: Record) -> None:
        for row, cells, changes in self.edits:
            record.enter(row.key, changes, row.seen)
            row.taken |= cells


def compare(record: Record, path: Path, table: str, *, is_latest: bool = False) -> TableEdits:
    """Find the edits in a table, and check them. Nothing is changed.

    `is_latest` vouches that rows with no ref are the ones that were last written.
    """
    found, latest = TableEdits(), printed.latest(record.printed)
    current = [record.printed[ref] for ref in latest.values()]
    typed: dict[tuple[str, ...], tuple[int, str]] = {}
    for line, cells in printed.read(path, table):
        where, ref = f"{path}, row {line}", cells.get("ref", "")
        if ref in record.printed:
            row = record.printed[ref]
            _demand_own_ref(record, row, cells, where)
        elif re.fullmatch(r"r[0-9a-f]{10}", ref):
            found.unknown.append((where, cells))
            continue
        elif named := _by_name(current, cells, table, where):
            row = named
            cells = cells if is_latest else _without_ref(row, cells, table, where)
        else:  # one of the lecturer's own, such as an average
            found.is_whole = False
            continue
        cells = _with_our_headings(row, cells)
        is_current = record.printed[latest[tuple(row.key)]] is row
        edited = _edited(row, cells, table, is_current, found)
        if not is_current:
            found.passed_over += _still_entered(record, row, cells)
        for column, cell in edited.items():
            other, said = typed.setdefault((*row.key, column), (line, cell))
            if not same(cell, said):
                raise CourseError(f"{where}: row {other} gives the same student another {column}")
        if edited:
            found.edits.append((row, edited, _changes(row, cells, edited, table, where)))
    return found


def checked_number(cell: str, column: str, most: float | None, where: str) -> str:
    value = number(cell)
    if value is None:
        kind = "a number of days" if column in ("days_late", "extension") else "a mark"
        raise CourseError(f'{where}: {column} is "{cell}", not {kind} such as 2, 2.5 or 2,5')
    if most is not None and value > most:
        raise CourseError(
            f"{where}: {column} is {cell}, but the most is {most:g}. For a bonus, use override in "
            "marks.csv"
        )
    return f"{value:g}"


def _with_our_headings(row: PrintedRow, cells: Cells) -> Cells:
    """A person may have tidied the heading exercise_2 into "Exercise 2"."""
    plain = {column: "_".join(column.lower().split()) for column in cells}
    return {
        plain[column] if plain[column] in row.fields.keys() - cells.keys() else column: cell
        for column, cell in cells.items()
    }


def _edited(
    row: PrintedRow, cells: Cells, table: str, is_current: bool, found: TableEdits
) -> Cells:
    """The cells that were typed in since this row was last read."""
    edited = {}
    for column, cell in cells.items():
        written = row.cells.get(column, "")
        if column in (*KEYS[table], "ref") or same(cell, row.taken.get(column, written)):
            continue
        if column in OURS[table]:
            found.is_whole &= bool(cell) and written[:1].isdigit() and column in _REWRITTEN
        elif is_current or not same(cell, written):
            edited[column] = unguarded(cell).strip()
    return edited


def _still_entered(record: Record, row: PrintedRow, cells: Cells) -> list[str]:
    """In an old copy, a cell that was emptied again looks like one that was never typed in."""
    entry = record.entry(row.key)
    return [
        f"{row.key[0]}'s {column} stays {taken}"
        for column, taken in row.taken.items()
        if column in row.limits
        and column in cells
        and same(cells[column], row.cells.get(column, ""))
        if taken and same(taken, entry.get(row.fields.get(column, column), ""))
    ]


def _changes(row: PrintedRow, cells: Cells, edited: Cells, table: str, where: str) -> Entry:
    """What the edited cells mean for the row's entry."""
    edited = dict(edited)
    for column, cell in edited.items():
        if cell and column in row.limits:
            edited[column] = checked_number(cell, column, row.limits[column], where)
        elif cell and table == MARKS and re.fullmatch(r"exercise_\w+", column):
            raise CourseError(f"{where}: this sheet has no coded {column}")
    if table == MARKS:
        _drop_sums(cells, edited)
        if total := edited.pop("total", ""):
            edited.setdefault("override", total)
    review = edited.pop("review", None)
    changes = {row.fields.get(column, column): cell for column, cell in edited.items()}
    return changes | ({ACCEPTED: row.cells.get("review", "")} if review == "" else {})


def _drop_sums(cells: Cells, edited: Cells) -> None:
    """A sum that was only added up again, to fit an edited part, should go on being a sum."""

    def value(column: str) -> float:
        return number(cells.get(column, "")) or 0

    parts = [column for column in cells if column.startswith("exercise_")]
    is_sum = abs(value("total") - value("score") - value("written") + value("penalty")) < 1e-9
    if is_sum and edited.keys() & {*parts, "score", "written", "penalty"}:
        edited.pop("total", None)
    if edited.keys() & parts and abs(value("score") - sum(map(value, parts))) < 1e-9:
        edited["score"] = ""


def _demand_own_ref(record: Record, row: PrintedRow, cells: Cells, where: str) -> None:
    named, student = unguarded(cells["student"]), row.key[0]
    # A spreadsheet shows a long student number as 2.02E+11, or takes one for a date.
    is_mangled = named not in record.students and not re.search(r"[^\W\d]", student)
    if not (same(named, student) or is_mangled):
        raise CourseError(f"{where} says {named}, but its ref is that of {student}'s row")


def _by_name(
    current: Sequence[PrintedRow], cells: Cells, table: str, where: str
) -> PrintedRow | None:
    names = [cells[column] for column in KEYS[table]]
    alike = [
        row
        for row in current
        if len(row.key) == len(names)
        and all(same(cells[column], row.cells[column]) for column in KEYS[table])
    ]
    alike = [row for row in alike if row.key[0] == unguarded(names[0])] or alike
    if len(alike) != 1 and all(names[:2]):
        raise CourseError(f"{where}: these marks have no row for {', '.join(names)}")
    return alike[0] if len(alike) == 1 else None


def _without_ref(row: PrintedRow, cells: Cells, table: str, where: str) -> Cells:
    """Such a row may be of any age, so it counts only where nobody but a person writes."""
    computed = row.limits.keys() - {"override", "extension"} if table == MARKS else set()
    for column in sorted(computed & cells.keys()):
        if cells[column] and not same(cells[column], (row.cells | row.taken).get(column, "")):
            raise CourseError(
                f"{where} has no ref, so it is not known whether its {column} was typed or is out "
                f"of date. Move this table away, run this again, and type in the new {MARKS}"
            )
    return {column: cell for column, cell in cells.items() if cell}
