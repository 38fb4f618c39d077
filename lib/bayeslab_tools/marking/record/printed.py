"""Write the tables that a person may type in, and read them back.

Each row has a `ref`, under which the record holds that row as it was written.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from bayeslab_tools import edits
from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking import spreadsheets
from bayeslab_tools.marking.spreadsheets import number, unguarded

Cells = dict[str, str]  # one row, by column
MARKS, WRITTEN = "marks.csv", "written.csv"
KEYS = {MARKS: ("student", "sheet"), WRITTEN: ("student", "sheet", "exercise")}
OURS = {  # an edit here, or under no heading, has no place in the record
    MARKS: {
        *("", "max_score", "max_total", "status", "detail", "file"),
        *("late", "same_as", "id_used", "same_id"),
    },
    WRITTEN: {"", "max_score", "answer"},
}
THEIRS = {
    MARKS: {"score", "written", "total", "override", "comment", "review"},
    WRITTEN: {"score", "comment", "review"},
}


@dataclass
class PrintedRow:
    key: list[str]  # the student's label, the sheet's id and, in written.csv, the exercise's id
    cells: Cells
    seen: str  # the work that the row showed
    limits: dict[str, float | None]  # the columns that take a number, and the most for each
    fields: dict[str, str] = field(default_factory=dict)  # of an entry, where not the column's name
    taken: Cells = field(default_factory=dict)  # the edits of this row that are in the record


Printed = dict[str, PrintedRow]  # by ref, oldest first


def latest(printed: Printed) -> dict[tuple[str, ...], str]:
    """The ref with which each row was last written, by its key."""
    return {tuple(row.key): ref for ref, row in printed.items()}


def note(printed: Printed, rows: Sequence[PrintedRow]) -> list[str]:
    """Add `rows`, and return their refs. A row that changes and changes back gets a new ref."""
    before, refs = latest(printed), []
    for row in rows:
        ref = before.get(tuple(row.key), "")
        if not ref or replace(printed[ref], taken={}) != row:
            terms = [ref, row.key, row.cells, row.seen, row.limits]
            ref = "r" + edits.digest(json.dumps(terms).encode(), 10)
        printed[ref] = row
        refs.append(ref)
    return refs


def write(printed: Printed, rows: Sequence[PrintedRow], header: Sequence[str]) -> bytes:
    """The table, with the lecturer's own columns after those in `header`."""
    columns = list(dict.fromkeys([*header, *(column for row in rows for column in row.cells)]))
    for row in rows:
        row.cells = {column: row.cells.get(column, "") for column in columns}
    lines = ([*row.cells.values(), ref] for row, ref in zip(rows, note(printed, rows)))
    return spreadsheets.write([[*columns, "ref"], *lines])


def read(path: Path, table: str) -> list[tuple[int, Cells]]:
    """The rows, by their numbers. What stands above the header is a row with nothing but text."""
    keys = set(KEYS[table])

    def heading(cell: str) -> str:
        plain = "_".join(cell.lower().split()).replace("comments", "comment")
        is_known = plain in {*keys, *OURS[table], *THEIRS[table], "ref"}
        return plain if is_known else cell.strip()

    above, lines = spreadsheets.read(path, lambda cells: keys <= set(map(heading, cells)))
    if not lines:
        raise CourseError(f"{path} needs its header, with the columns {', '.join(KEYS[table])}")
    lines = [(line, [cell.strip(" \t\r\n") for cell in cells]) for line, cells in lines]
    header = list(map(heading, lines[0][1]))
    if twice := {column for column in header if column and header.count(column) > 1}:
        raise CourseError(f"{path} has two columns called {twice.pop()}")
    blank = dict.fromkeys(keys, "")
    return [(line, blank | {"": " ".join(cells)}) for line, cells in above] + [
        (line, dict(zip(header, cells)) | {"": "".join(c for h, c in zip(header, cells) if not h)})
        for line, cells in lines[1:]
        if list(map(heading, cells)) != header
    ]


def same(cell: str, written: str) -> bool:
    """Whether a spreadsheet could have made `cell` of `written` with no help."""
    if number(cell) is not None:
        return number(cell) == number(written)
    cell, written = unguarded(cell), unguarded(written)
    return cell.split() == written.split() or _is_garbled(cell, written)


def _is_garbled(cell: str, written: str) -> bool:
    """Whether only the letters outside ASCII differ, in a way that no typing would give.

    A spreadsheet that takes another encoding shows a letter for each byte of one. One that saves
    in a small encoding puts a single ASCII stand-in for it. Neither needs to be undone, since
    the record has the text.
    """
    if written.isascii():
        return False
    cell, written = cell.replace("\r", ""), written.replace("\r", "")
    content = written.encode(errors="replace")
    if len(cell) == len(content):
        return all(
            chr(b) == new if b < 128 else not _is_plain(new) for b, new in zip(content, cell)
        )
    return len(cell) == len(written) and all(
        new == old or (new.isascii() and not old.isascii()) for old, new in zip(written, cell)
    )


def _is_plain(letter: str) -> bool:
    return letter.isascii() and letter != "?"
