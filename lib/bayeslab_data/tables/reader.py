"""Read a table as people really save it, and refuse to guess where it is ambiguous.

`text` or `workbooks` turns the file into numbered rows of words. `layout` finds the names, `body`
drops what is not data, `blocks` objects to several tables, and `values` converts each column whole.
Of a long, regular file they see only the two ends, and pandas reads the rest.
"""

import collections
import contextlib
import dataclasses
import io
import itertools
import os
import re
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from bayeslab_data.tables import blocks, values, workbooks
from bayeslab_data.tables.body import Columns, SecondTable, columns_of
from bayeslab_data.tables.cells import MISSING, NO_VALUE, sums_up
from bayeslab_data.tables.reading import MAX_BYTES, SAMPLE, Reading, Row, check_shape, check_size
from bayeslab_data.tables.text import as_text, find_separator, split_rows, text_rows

File = str | os.PathLike[str] | BinaryIO
_ENDING = 40  # lines in which the short cut looks for a footer
_SHORT_PREAMBLE, _SHORT_SAMPLE = 20, 60  # rows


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
        found = _quickly(text, reading)
    if found is None:
        columns, lines = _one_table(itertools.chain(reading.top, rows), reading, not text)
        found = columns, values.as_numbers(columns, lines, reading), lines
    columns, numbers, span = found
    table = values.as_table(columns, numbers, span, reading)
    codes = values.note_doubts(table, numbers, reading)
    table.attrs = {"notes": reading.notes, "units": reading.units}
    table.attrs |= {"codes": codes} if codes else {}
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


def _one_table(rows: Iterable[Row], reading: Reading, is_sheet: bool = False) -> Columns:
    """The columns, unless the rows hold several tables, which outranks any other complaint."""
    outline: list[blocks.Shape] = []
    rows = blocks.cut_out(rows, reading) if reading.cells else blocks.watch(rows, outline, reading)
    try:
        packed = workbooks.without_empty_columns(rows) if is_sheet else rows
        columns, lines = columns_of(packed, reading)
    except ValueError as error:
        collections.deque(rows, 0)  # to finish the outline
        blocks.refuse_several(outline, reading, isinstance(error, SecondTable))
        raise
    blocks.refuse_several([row for row in outline if row.line <= lines[-1]], reading, False)
    return columns, lines


def _quickly(text: str, reading: Reading) -> tuple[dict, values.Numbers, Sequence[int]] | None:
    """The columns, if their ends were read with care and pandas finds nothing odd between them."""
    separator, above = reading.separator or "", text.count("\n") + 1 - _ENDING
    if separator not in [*",;\t|"] or reading.cells or above < 2 * (SAMPLE + reading.top[0].line):
        return None
    ending = list(split_rows(text.rsplit("\n", _ENDING)[1:], separator, start=above + 1))
    trial = dataclasses.replace(reading, notes=[*reading.notes], units={})
    # If the rows after a short preamble are all filled alike, there is no long one to see past.
    is_steady = (
        len({(len(row.cells), all(row.cells)) for row in reading.top[_SHORT_PREAMBLE:]}) == 1
    )
    top = reading.top[: _SHORT_SAMPLE if is_steady and not reading.header_line else None]
    ends, lines = _one_table(top + ending, trial)
    numbers, span = values.as_numbers(ends, lines, trial), range(lines[0], lines[-1] + 1)
    check_shape(len(span), len(ends))
    body = text.split("\n", span[0] - 1)[-1].rsplit("\n", above + _ENDING - span[-1])[0]
    if not (numbers and span[0] < top[-1].line <= above < span[-1]):
        return None
    if any(sums_up(row.cells) for row in ending if row.line > span[-1]):
        return None  # whether that is a label depends on the rows above it
    has_comment = "#" in body and re.search(r'(?m)^[ "]*#', body)
    if has_comment or body.count(separator) < len(span) * (len(ends) - 1):
        return None  # or a short row
    mark = reading.decimal or ("," if any("," in ends[name] for name in numbers) else ".")
    with warnings.catch_warnings(action="error"):
        warnings.filterwarnings("ignore", ".*float_precision")  # pandas 3.1 is retiring it
        table = pd.read_csv(
            io.BytesIO(body.encode()),
            sep=separator,
            decimal=mark,
            names=list(ends),
            index_col=False,
            dtype={name: object for name in ends if name not in numbers},
            na_values=dict.fromkeys(numbers, list(MISSING)),
            keep_default_na=False,
            skipinitialspace=" " in body,
            # The quick parser counts leading zeros among the 17 digits that it keeps.
            float_precision="round_trip" if f"{mark}0000000" in body else None,
        )
    whole = {name: column.to_numpy() for name, column in table.items()}
    sampled = np.subtract(lines, span[0])
    may_group = not reading.decimal and (mark == "," or separator == ";")
    for name, sample in numbers.items():
        if (column := whole[name]).dtype.kind not in "if" or len(column) != len(span):
            return None
        is_new_mark = may_group and column.dtype.kind == "f" and mark not in ends[name]
        agree = np.allclose(column[sampled], sample, equal_nan=True)
        if is_new_mark or values.gapped(column) or not agree:
            return None
    if np.logical_and.reduce([np.isnan(whole[name]) for name in numbers]).any():
        return None  # perhaps a blank row
    if any(NO_VALUE.issuperset(ends[name].split("\0")) and whole[name].any() for name in ends):
        return None  # the ends gave no hint of what this column holds
    reading.notes, reading.units = trial.notes, trial.units
    return whole, {name: whole[name] for name in numbers}, span
