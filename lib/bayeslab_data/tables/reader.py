"""Read a table as people really save it, and refuse to guess where it is ambiguous.

`text` or `workbooks` turns the file into numbered rows of words. `layout` finds the `header`, and
`body` the data between it and the `footer`; `blocks` objects to several tables. Then `numbers`,
`dates` and `columns` convert each column whole. Of a long, regular file they see only the two ends,
and `short_cut` has pandas read the rest.
"""

import contextlib
import io
import itertools
import os
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from bayeslab_data.tables import workbooks
from bayeslab_data.tables.blocks import only_table
from bayeslab_data.tables.columns import as_table, note_doubts
from bayeslab_data.tables.numbers import as_numbers
from bayeslab_data.tables.reading import MAX_BYTES, SAMPLE, Reading, check_size
from bayeslab_data.tables.short_cut import read_quickly
from bayeslab_data.tables.text import as_text, find_separator, text_rows

File = str | os.PathLike[str] | BinaryIO


def read_table(
    path: File,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    header_line: int | None = None,
    day_first: bool | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    cells: str | None = None,
) -> pd.DataFrame:
    """The table in a text file or a workbook of up to 50 MB, given by path or opened "rb".

    The keywords are needed only when a ValueError asks for one:

    - `separator`: the character between cells; " " stands for any run of spaces.
    - `decimal`: "." or ",". The other one then separates thousands.
    - `header_line`: the line with the column names, counting from 1; 0 if there is none.
    - `day_first`: whether 01/02/2024 is in February.
    - `encoding`: such as "cp1251".
    - `sheet`: the name of a sheet in an .xlsx, .xls or .ods workbook.
    - `cells`: where the table is, with its names, such as "E1:F9". In text, a line is a row.

    In the result, `attrs` has "notes" on what was skipped or assumed. By column name, it has any
    "units" that the file gave, and any "codes" such as -999 that may stand for a missing value.
    "text_notes" repeats the note on each column that is mostly values but was kept as text.
    """
    if separator is not None and not (isinstance(separator, str) and len(separator) == 1):
        raise ValueError(f"separator must be one character, but it is {separator!r}")
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", but it is {decimal!r}')
    if day_first not in (None, True, False):
        raise ValueError(f"day_first must be True or False, but it is {day_first!r}")
    return read(path, Reading(separator, decimal, header_line, day_first, encoding, sheet, cells))


def read(path: File, reading: Reading) -> pd.DataFrame:
    if not isinstance(line := reading.header_line or 0, int) or line < 0:
        raise ValueError(f"header_line must be a line number or 0, but it is {line!r}")
    content, text = _content(path), ""
    if content.startswith(workbooks.SIGNATURES):
        rows = workbooks.sheet_rows(content, reading)
    elif reading.sheet is not None:
        raise ValueError("sheet is for workbooks, and this is a text file")
    else:
        text = as_text(content, reading)
        reading.separator = reading.separator or find_separator(text, reading)
        rows = text_rows(text, reading.separator)
    reading.top = list(itertools.islice(rows, min(line, len(content)) + SAMPLE))
    found = None
    with contextlib.suppress(ValueError, Warning):  # the careful way will say what is wrong
        found = read_quickly(text, reading)
    if found is None:
        body = only_table(itertools.chain(reading.top, rows), reading, not text)
        found = body.columns, as_numbers(body.columns, body.lines, reading), body.lines
    columns, numbers, span = found
    table = as_table(columns, numbers, span, reading)
    codes = note_doubts(table, numbers, reading)
    table.attrs = {"notes": reading.notes, "units": reading.units}
    if codes:
        table.attrs["codes"] = codes
    if reading.text_notes:
        table.attrs["text_notes"] = reading.text_notes
    return table


def _content(path: File) -> bytes:
    if isinstance(path, str | os.PathLike):
        with Path(path).expanduser().open("rb") as file:
            return _content(file)
    if not hasattr(path, "read") or not isinstance(path.read(0), bytes):
        raise TypeError('path must be the path of a file, or a file opened with "rb"')
    content = io.BytesIO()
    while content.tell() <= MAX_BYTES and content.write(path.read(2**20)):
        check_size(content.tell(), "the file holds")
    return content.getvalue()
