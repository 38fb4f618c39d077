"""From columns of words to a table of numbers, dates and labels, with notes on what looks odd."""

import itertools
import re
import unicodedata
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bayeslab_data.tables import dates
from bayeslab_data.tables.cells import ERROR, MISSING, SUMMARY, has_digit, is_mark, kind_of
from bayeslab_data.tables.numbers import Numbers, unpacked
from bayeslab_data.tables.reading import Reading, listed, quoted

_PLACEHOLDER = re.compile("[-–—.…:]+")  # unlike + or *, one of these alone is no label
_JUDGED = 100  # different cells, from all over a column, that say whether it is mostly values


class Words(NamedTuple):
    codes: np.ndarray  # for each row, the index of its cell
    different: list[str]

    @classmethod
    def of(cls, column: np.ndarray) -> "Words":
        codes, different = pd.factorize(column)
        words = [*map(str.strip, different.tolist())]
        if codes.min() < 0:  # a cell that pandas found missing
            return cls(np.where(codes < 0, len(words), codes), [*words, ""])
        return cls(codes, words)


def as_table(
    columns: Mapping[str, Any], numbers: Numbers, lines: Sequence[int], reading: Reading
) -> pd.DataFrame:
    """`numbers` are ready. The other columns are packed words, or `Words`."""
    table = {}
    for name, column in columns.items():
        if name in numbers:
            days = dates.from_numbers(name, numbers[name], reading)
            table[name] = numbers[name] if days is None else days
            continue
        is_packed = isinstance(column, str)
        codes, words = Words.of(np.array(unpacked(column), object)) if is_packed else column
        if any(words) or not re.fullmatch(r"column \d+", name):
            table[name] = _dates_or_labels(name, codes, words, lines, reading)
    return pd.DataFrame(table, copy=False)


def _dates_or_labels(
    name: str, codes: np.ndarray, words: list[str], lines: Sequence[int], reading: Reading
) -> Any:
    """`words` are the different cells, and `codes` has for each row the index of its own."""

    def note_missing(marks: list[int]) -> None:
        if marks := [at for at in marks if words[at] not in MISSING]:
            rows = np.flatnonzero(np.isin(codes, marks)).tolist()
            what = f"In {quoted(name)}, read {listed(words[at] for at in marks)} as missing"
            reading.note(what, [lines[row] for row in rows])

    if len(words) == 1 and _PLACEHOLDER.fullmatch(words[0]):
        note_missing([0])
        return np.full(len(codes), np.nan)
    if kind_of(next(filter(has_digit, words), "")) in ("date", "number"):
        marks = [at for at, word in enumerate(words) if not (word[:1].isdigit() or has_digit(word))]
        dated = np.ones(len(words), bool)
        dated[marks] = False
        worded = np.isin(codes, [at for at in marks if not is_mark(words[at])]).sum()
        if dated[codes].sum() > worded:
            found = dates.from_words(name, [*itertools.compress(words, dated.tolist())], reading)
            if found is not None:
                note_missing(marks)
                every = np.full(len(words), np.datetime64("NaT", "us"))
                every[dated] = found
                return every[codes]
    errors = [at for at, word in enumerate(words) if word[:1] in "#E" and ERROR.fullmatch(word)]
    note_missing(errors)
    missing = MISSING | {words[at] for at in errors}
    composed = unicodedata.normalize("NFC", "\0".join(words)).split("\0")
    labels: list[Any] = [np.nan if word in missing else word for word in composed]
    _note_if_mostly_values(name, codes, words, lines, reading)
    _note_odd_labels(name, codes, labels, lines, reading)
    return pd.Index(labels).take(codes)


def _note_if_mostly_values(
    name: str, codes: np.ndarray, words: list[str], lines: Sequence[int], reading: Reading
) -> None:
    if not (why := reading.why_text.get(name)):
        kinds = [kind_of(word) for word in words[:: len(words) // _JUDGED + 1]]
        filled = len(kinds) - kinds.count("empty")
        if not filled or 2 * kinds.count("text") > filled:
            return
        why = "its cells are not all numbers of one kind, or valid dates of one kind"
        odd = [at for at, word in enumerate(words) if kind_of(word) == "text"]
        if odd := [at for at in odd if has_digit(words[at])] or odd:
            why = f"line {lines[int(np.argmax(codes == odd[0]))]} has {quoted(words[odd[0]])}"
    reading.text_notes[name] = f"Column {quoted(name)} was kept as text, because {why}."
    reading.notes.append(reading.text_notes[name])


def _note_odd_labels(
    name: str, codes: np.ndarray, labels: list[Any], lines: Sequence[int], reading: Reading
) -> None:
    known, where = [label for label in labels if label is not np.nan], f"In {quoted(name)},"
    for label in itertools.islice(filter(SUMMARY.fullmatch, known), 3):
        rows = np.flatnonzero(codes == labels.index(label)).tolist()
        if len(rows) == 1 or "total" in label.lower():
            reading.note(f"Kept, though labelled {quoted(label)}", [lines[at] for at in rows])
    if 0 < len(known) < len(labels) and all(re.fullmatch("[A-Z]{2}", label) for label in known):
        reading.notes.append(f"{where} any NA was read as missing, not as a label.")
    spellings: dict[str, str] = {}
    for label in known if len(known) <= 50 else []:
        bare = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        if (other := spellings.setdefault(bare, label)) != label:
            reading.notes.append(f"{where} {other!r} and {label!r} count as two labels.")


def note_doubts(table: pd.DataFrame, numbers: Numbers, reading: Reading) -> dict[str, list[float]]:
    """Point out what may not be data. Returns the codes for missing values, by column."""
    numbers = {name: column for name, column in numbers.items() if table[name].dtype.kind != "M"}
    ending = [c for c in numbers.values() if len(c) > 3 and np.isfinite(c[-1])]
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        sums = (abs(np.nansum(c[:-1]) / c[-1] - 1) < 1e-9 for c in ending)
        means = (abs(np.nanmean(c[:-1]) - c[-1]) <= np.nanstd(c) / 20 for c in ending)
        if ending and all(sums):
            reading.notes.append("The last row was kept, but it is the sum of those above it.")
        elif ending and pd.isna(table.iat[-1, 0]) and all(means):
            reading.notes.append("The last row was kept, but it is the mean of those above it.")
    codes: dict[str, list[float]] = {}
    for name, column in numbers.items():
        for end in sorted({np.fmin.reduce(column), np.fmax.reduce(column)}):
            if rows := _rows_of_code(float(end), column):
                codes.setdefault(name, []).append(float(end))
                code = f"In {quoted(name)}, {end:g} ({rows:,} {'row' if rows == 1 else 'rows'})"
                reading.notes.append(f"{code} looks like a code for no value, but it was kept.")
        if re.search(r"(?i)(?<![a-z])(date|datum)(?![a-z])", name) and np.fmin.reduce(column) > 1e4:
            advice = "For dates, save it in a form such as 2024-01-31."
            reading.notes.append(f"{quoted(name)} may hold dates written as numbers. {advice}")
    return codes


def _rows_of_code(end: float, column: np.ndarray) -> int:
    """How many rows hold `end`, the least or greatest value, if it is all nines and set apart."""
    if not re.fullmatch(r"-?9+(?:\.9+)?", f"{end:.12g}"):
        return 0
    rows, others = int((column == end).sum()), column[np.isfinite(column) & (column != end)]
    if others.size < 2:
        return 0
    is_far = abs(others - end).min() > np.ptp(others)
    if rows == 1 or 0 < end < 999:  # 9, 9.99 and 99 are ordinary numbers too
        return rows if is_far and (not -99 < end < 999 or rows > 2 and end > 90) else 0
    return rows if is_far or end < 0 <= others.min() else 0
