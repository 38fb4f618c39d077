"""Read a long, regular file with pandas, once its two ends have been read with care."""

import dataclasses
import io
import re
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from bayeslab_data.tables.blocks import only_table
from bayeslab_data.tables.cells import MISSING, has_digit, is_mark
from bayeslab_data.tables.columns import Words
from bayeslab_data.tables.numbers import (
    EXACT,
    Numbers,
    as_numbers,
    gapped,
    may_be_numbers,
    note_on_zeros,
    unpacked,
    why_not_numbers,
)
from bayeslab_data.tables.reading import SAMPLE, Reading, check_shape
from bayeslab_data.tables.text import split_rows

_ENDING = 40  # lines in which to look for a footer
_SHORT_PREAMBLE, _SHORT_SAMPLE = 20, 60  # rows


def read_quickly(
    text: str, reading: Reading
) -> tuple[Mapping[str, Any], Numbers, Sequence[int]] | None:
    """The columns, those that are numbers, and their lines. None if anything odd may be in them."""
    separator, above = reading.separator or "", text.count("\n") + 1 - _ENDING
    if separator not in [*",;\t|"] or reading.cells or above < 2 * (SAMPLE + reading.top[0].line):
        return None
    ending = list(split_rows(text.rsplit("\n", _ENDING)[1:], separator, start=above + 1))
    trial = dataclasses.replace(reading, notes=[*reading.notes], units={}, why_text={})
    # If the rows after a short preamble are all filled alike, there is no long one to see past.
    shapes = {(len(row.cells), all(row.cells)) for row in reading.top[_SHORT_PREAMBLE:]}
    top = reading.top[: _SHORT_SAMPLE if len(shapes) == 1 and not reading.header_line else None]
    ends, lines, _ = only_table(top + ending, trial)
    numbers, span = as_numbers(ends, lines, trial), range(lines[0], lines[-1] + 1)
    check_shape(len(span), len(ends))
    body = text.split("\n", span[0] - 1)[-1].rsplit("\n", above + _ENDING - span[-1])[0]
    if not (numbers and span[0] < top[-1].line <= above < span[-1]) or trial.why_text:
        return None
    if any(any(cells[1:]) or cells[0] in body for line, cells in ending if line > span[-1]):
        return None  # whether that is a footer depends on the rows above it
    has_comment = "#" in body and re.search(r'(?m)^[ "]*#', body)
    if has_comment or body.count(separator) < len(span) * (len(ends) - 1):
        return None  # or a short row
    mark = reading.decimal or ("," if any("," in ends[name] for name in numbers) else ".")
    whole: dict[str, Any] = _by_pandas(body, separator, list(ends), list(numbers), mark)
    sampled = np.subtract(lines, span[0])
    may_group = not reading.decimal and (mark == "," or separator == ";")
    for name, sample in numbers.items():
        if (column := whole[name]).dtype.kind not in "if" or len(column) != len(span):
            return None
        is_new_mark = may_group and column.dtype.kind == "f" and mark not in ends[name]
        agree = _are_close(column[sampled], sample)
        if is_new_mark or gapped(column) or not agree:
            return None
    found = {name: whole[name] for name in numbers}
    if np.logical_and.reduce([*map(np.isnan, found.values())]).any():
        return None  # perhaps a blank row
    worded = {name: Words.of(column) for name, column in whole.items() if name not in numbers}
    if any(_may_differ({*unpacked(ends[name])}, each.different) for name, each in worded.items()):
        return None
    if _may_hide_ids(body, separator, list(ends), found, trial.notes):
        return None
    reading.notes, reading.units = trial.notes, trial.units
    return whole | worded, found, span


def _by_pandas(
    body: str, separator: str, names: list[str], numeric: list[str], mark: str, **options: Any
) -> dict[str, np.ndarray]:
    with warnings.catch_warnings(action="error"):
        warnings.filterwarnings("ignore", ".*float_precision")  # pandas 3.1 is retiring it
        table = pd.read_csv(
            io.BytesIO(body.encode()),
            sep=separator,
            decimal=mark,
            names=names,
            index_col=False,
            dtype={name: object for name in names if name not in numeric},
            na_values=dict.fromkeys(numeric, list(MISSING)),
            keep_default_na=False,
            skipinitialspace=" " in body,
            # The quick parser counts leading zeros among the 17 digits that it keeps.
            float_precision="round_trip" if f"{mark}0000000" in body else None,
            **options,
        )
    return {str(name): column.to_numpy() for name, column in table.items()}


def _are_close(some: np.ndarray, others: np.ndarray) -> bool:
    return bool((some == others).all() or np.allclose(some, others, equal_nan=True))


def _may_differ(ends: set[str], words: list[str]) -> bool:
    """Whether a column that is not numeric at its ends may be something else between them."""
    if all(map(is_mark, ends)):
        return any(words)
    return may_be_numbers(ends) and has_digit("".join(words)) and may_be_numbers(words)


def _may_hide_ids(
    body: str, separator: str, names: list[str], numbers: Numbers, notes: list[str]
) -> bool:
    """Whether pandas merged or rounded whole numbers, or dropped zeros that no note mentions."""
    whole = {n: c for n, c in numbers.items() if c.dtype.kind == "i" or _are_whole(c)}
    floats = [column for column in whole.values() if column.dtype.kind == "f"]
    if any(np.fmax.reduce(abs(column)) >= EXACT for column in floats):
        return True
    # Each pattern starts with a literal, which is much quicker to search for.
    pad = '[ "]*+' if " " in body or '"' in body else ""
    end = rf"{pad}(?![^{separator}\n])"
    patterns = [rf"{re.escape(start)}{pad}0[0-9]++{end}" for start in (separator, "\n")]
    patterns += [rf"{letter}(?<=[0-9].)[0-9]" for letter in "eE" if floats]
    text = f"\n{body}" if whole else ""
    if not any(re.search(pattern, text) for pattern in patterns):
        return False
    for name, column in _by_pandas(body, separator, names, [], ".", usecols=[*whole]).items():
        words = Words.of(column)
        values = np.zeros(len(words.different), whole[name].dtype)
        values[words.codes] = whole[name]
        cells = "\n".join(["", *words.different, ""])
        is_unnoted = any(note not in notes for note in note_on_zeros(name, cells))
        if is_unnoted or why_not_numbers(cells, values):
            return True
    return False


def _are_whole(column: np.ndarray) -> bool:
    return not any((part > np.floor(part)).any() for part in (column[:100], column))
