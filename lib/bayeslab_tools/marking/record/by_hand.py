"""Keep what a person types in marks.csv and written.csv.

Each row has a `ref`, under which the record holds that row as it was written. An edit is a
difference from that, so a stale, sorted or partial copy of a table changes only what was typed.
"""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bayeslab_tools import edits
from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking import spreadsheets
from bayeslab_tools.marking.record.record import Record
from bayeslab_tools.marking.record.students import Entry, Student
from bayeslab_tools.marking.results import SEEN
from bayeslab_tools.marking.spreadsheets import number, unguarded

KEYS = {"marks.csv": ("student", "sheet"), "written.csv": ("student", "sheet", "exercise")}
LIMITS = " limits"  # in a row to be written, the most that may be typed in each column
_MARK = re.compile(r"score|written|total|override|exercise_\w+")
_OURS = {  # an edit here, or under no heading, has no place in the record
    "marks.csv": {"", "max_score", "max_total", "status", "detail", "file", "same_as"}
    | {"id_used", "same_id"},
    "written.csv": {"", "max_score", "answer"},
}
_THEIRS = {
    "marks.csv": {"score", "written", "total", "override", "comment", "late", "review"},
    "written.csv": {"score", "comment", "review"},
}


def write(record: Record, name: str, rows: Sequence[dict[str, Any]], header: list[str]) -> bytes:
    """The table, with the lecturer's own columns after ours. Each row is noted in the record."""
    own = (column for row in rows for column in row if column not in (SEEN, LIMITS))
    header = list(dict.fromkeys([*header, *own]))
    table = [[*header, "ref"]]
    for row in rows:
        cells = {column: spreadsheets.text(row.get(column)) for column in header}
        printed = {"key": [row[column] for column in KEYS[name]], "cells": cells, "seen": row[SEEN]}
        table.append([*cells.values(), note(record, printed | {"limits": row[LIMITS]})])
    return spreadsheets.write(table)


def note(record: Record, printed: dict[str, Any]) -> str:
    ref = "r" + edits.digest(json.dumps(printed).encode(), 10)
    record.printed.pop(ref, None)  # so that the latest comes last
    record.printed[ref] = printed
    return ref


def read(path: Path, name: str) -> list[tuple[int, dict[str, str]]]:
    """The rows, by their numbers. What stands above the header is a row with nothing but text."""
    keys = set(KEYS[name])

    def heading(cell: str) -> str:
        plain = "_".join(cell.lower().split()).replace("comments", "comment")
        is_known = plain in {*keys, *_OURS[name], *_THEIRS[name], "ref"}
        return plain if is_known else cell.strip()

    above, table = spreadsheets.read(path, lambda cells: keys <= set(map(heading, cells)))
    if not table:
        raise CourseError(f"{path} needs its header, with the columns {', '.join(KEYS[name])}")
    table = [(line, [cell.strip() for cell in cells]) for line, cells in table]
    header = list(map(heading, table[0][1]))
    if twice := {column for column in header if column and header.count(column) > 1}:
        raise CourseError(f"{path} has two columns called {twice.pop()}")
    blank = dict.fromkeys(keys, "")
    return [(line, blank | {"": " ".join(cells)}) for line, cells in above] + [
        (line, dict(zip(header, cells)) | {"": "".join(c for h, c in zip(header, cells) if not h)})
        for line, cells in table[1:]
        if list(map(heading, cells)) != header
    ]


def absorb(record: Record, path: Path, name: str) -> bool:
    """Enter the table's edits in the record. Say whether that was all of them."""
    latest = {tuple(row["key"]): row for row in record.printed.values()}
    typed: dict[tuple[str, ...], tuple[int, str]] = {}
    is_whole = True
    for line, row in read(path, name):
        where = f"{path}, row {line}"
        printed = _printed(row, KEYS[name], record, latest, where)
        if printed is None:
            is_whole = False
            continue
        changes = {
            column: unguarded(cell)
            for column, cell in row.items()
            if column not in (*KEYS[name], "ref")
            and not same(cell, printed["cells"].get(column, ""))
        }
        for column in changes.keys() & _OURS[name]:
            is_whole = False
            del changes[column]
        if "total" in _THEIRS[name] and (total := changes.pop("total", "")):
            changes.setdefault("override", total)
        parts = {c: number(cell) or 0 for c, cell in row.items() if c.startswith("exercise_")}
        if parts.keys() & changes.keys() and number(row.get("score", "")) == sum(parts.values()):
            changes["score"] = ""  # it was only added up again, and should go on being a sum
        for column, cell in changes.items():
            other, said = typed.setdefault((*printed["key"], column), (line, cell))
            if not same(cell, said):
                raise CourseError(f"{where}: row {other} gives the same student another {column}")
            if cell and _MARK.fullmatch(column) and (name == "marks.csv" or column == "score"):
                changes[column] = _mark(cell, column, printed["limits"], where)
        if changes:
            _enter(record, printed, changes)
    return is_whole


def _printed(
    row: dict[str, str],
    keys: Sequence[str],
    record: Record,
    latest: dict[tuple[str, ...], dict[str, Any]],
    where: str,
) -> dict[str, Any] | None:
    """The row as it was written, or None for one of the lecturer's own, such as an average."""
    key = tuple(unguarded(row[column]) for column in keys)
    if printed := record.printed.get(row.get("ref", "")):
        student = printed["key"][0]
        # A spreadsheet shows a long student number as 2.02E+11, or takes one for a date.
        is_mangled = key[0] not in record.students and not re.search(r"[^\W\d]", student)
        if same(key[0], student) or is_mangled:
            return printed
        raise CourseError(f"{where} says {key[0]}, but its ref is that of {student}'s row")
    if key in latest:
        return latest[key]
    alike = [latest[k] for k in latest if len(k) == len(key) and all(map(same, key, k))]
    if len(alike) != 1 and all(key[:2]):
        raise CourseError(f"{where}: these marks have no row for {', '.join(key)}")
    return alike[0] if len(alike) == 1 else None


def same(cell: str, written: str) -> bool:
    """Whether a spreadsheet could have made `cell` of `written` with no help."""
    if number(cell) is not None:
        return number(cell) == number(written)
    forms = (
        written,
        written.encode().decode("cp1252", "replace"),
        written.encode("cp1252", "replace").decode("cp1252"),
    )
    return unguarded(cell).split() in [unguarded(form).split() for form in forms]


def _mark(cell: str, column: str, limits: dict[str, float], where: str) -> str:
    mark = number(cell)
    if mark is None:
        raise CourseError(f'{where}: {column} is "{cell}", not a mark such as 2, 2.5 or 2,5')
    if limits and column != "override":
        if column not in limits:
            raise CourseError(f"{where}: this sheet has no coded {column}")
        if mark > limits[column]:
            raise CourseError(
                f"{where}: {column} is {cell}, but the most is {limits[column]:g}. For a bonus, "
                "use override in marks.csv"
            )
    return f"{mark:g}"


def _enter(record: Record, printed: dict[str, Any], changes: Entry) -> None:
    label, sheet, exercise = [*printed["key"], ""][:3]
    entered = record.students.setdefault(label, Student(label)).entered
    entry = entered.setdefault(sheet, {}).setdefault(exercise, {})
    has_looked = changes.pop("review", None) == "" or any(map(_MARK.fullmatch, changes))
    if has_looked or SEEN not in entry:
        entry[SEEN] = printed["seen"]
    entry |= changes
    for column in [column for column, cell in entry.items() if not cell]:
        del entry[column]
    if entry.keys() <= {SEEN}:
        del entered[sheet][exercise]
    if not entered[sheet]:
        del entered[sheet]
