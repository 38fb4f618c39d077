"""Read a table however a spreadsheet saved it, and write one in which text stays text."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from bayeslab_data.decoding import decode
from bayeslab_tools.errors import CourseError

MOST_BYTES = 100_000_000
Line = tuple[int, list[str]]  # a row's number in a spreadsheet, and its cells
# A spreadsheet that expects semicolons or tabs does not see our quotes. It starts a new cell at
# each of these inside a cell of ours, and a new row at each line break.
_OTHER_SEPARATOR = r"(?<=[;\t\n])"
_FORMULA = r'(?=[ "]*[-=+@])'
_INNER_FORMULA = re.compile(_OTHER_SEPARATOR + _FORMULA)


def read(path: Path, is_header: Callable[[list[str]], bool]) -> tuple[list[Line], list[Line]]:
    """The rows above the header, and the rest. If there is no header, all count as above it."""
    if path.stat().st_size > MOST_BYTES:
        raise CourseError(f"{path} is over {MOST_BYTES / 1e6:.0f} MB")
    content = path.read_bytes()
    if content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise CourseError(f"{path} is a workbook: save it as CSV")
    text = re.sub(r"\Asep=.(?=\s)|\x1a\Z", "", unicodedata.normalize("NFC", decode(content).text))
    csv.field_size_limit(MOST_BYTES)
    readings = []
    for separator in ",;\t|":
        is_spaced = f"{separator} " in text.partition("\n")[0]
        file = io.StringIO(text, newline="")
        rows = csv.reader(file, delimiter=separator, skipinitialspace=is_spaced)
        lines = [(n, row) for n, row in enumerate(rows, start=1) if "".join(row).strip()]
        top = next((n for n, line in enumerate(lines[:20]) if is_header(line[1])), len(lines))
        width = len(lines[top][1]) if lines[top:] else min((len(c) for _, c in lines), default=0)
        readings.append(((bool(lines[top:]), width), (lines[:top], lines[top:])))
    above, table = max(readings, key=lambda reading: reading[0])[1]
    for number, cells in table:
        width = len(table[0][1])
        if "".join(cells[width:]).strip():
            raise CourseError(
                f"{path}, row {number}, has more cells than the header. Put quotes round a cell "
                'that holds the separator, as in "2,5"'
            )
        cells[:] = (cells + [""] * width)[:width]
    return above, table


def number(cell: str) -> float | None:
    """No mark runs into thousands, so a comma is a decimal mark."""
    found = re.fullmatch(r"'?\+?(\d+[.,]?\d*|[.,]\d+)", cell.strip())
    return float(found[1].replace(",", ".")) if found else None


def text(value: Any) -> str:
    """What the cell for `value` holds. An apostrophe guards whatever could start a formula."""
    if not isinstance(value, str):
        return "" if value is None else f"{value:g}"
    return _INNER_FORMULA.sub("'", guarded_at_start(value))


def guarded_at_start(value: str) -> str:
    value = re.sub(r"[\x00-\x08\x0b-\x1f\x7f]", " ", value).strip()
    return f"'{value}" if value.startswith(("=", "+", "-", "@")) else value


def unguarded(cell: str) -> str:
    return re.sub(rf"(?:^|{_OTHER_SEPARATOR})'{_FORMULA}", "", cell)


def write(table: Iterable[Iterable[Any]]) -> bytes:
    content = io.StringIO()
    csv.writer(content).writerows(map(text, row) for row in table)
    return content.getvalue().encode("utf-8", "replace")
