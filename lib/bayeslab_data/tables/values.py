"""From columns of words to numbers, dates and labels, with notes on what looks odd."""

import contextlib
import itertools
import re
import unicodedata
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from bayeslab_data.tables import cells
from bayeslab_data.tables.cells import FLAG, MISSING, NO_VALUE, POINT, is_number, is_value, kind_of
from bayeslab_data.tables.reading import NeedsOption, Reading, listed, quoted

Numbers = dict[str, np.ndarray]
# These two search a whole column, in which each cell has a newline before and after it.
_MISFIT = {m: rf"\n(?!(?:{number.pattern}|nan)\n|\Z)" for m, number in cells.NUMBER.items()}
_GAP = rf"\n(?![0-9])(?:{'|'.join(map(re.escape, NO_VALUE))})(?=\n)"


def as_table(
    columns: Mapping[str, Any], numbers: Numbers, lines: Sequence[int], reading: Reading
) -> pd.DataFrame:
    """`numbers` are ready. The other columns are packed words, or arrays of them."""
    table = {}
    for at, (name, column) in enumerate(columns.items(), 1):
        if name in numbers:
            table[name] = numbers[name]
            continue
        column = np.array(_cells(column), object) if isinstance(column, str) else column
        codes, different = pd.factorize(column)  # a cell that pandas found missing has code -1
        words = [word.strip() for word in different] + [""] * int(codes.min() < 0)
        if any(words) or name != f"column {at}":
            table[name] = _dates_or_text(name, codes, words, lines, reading)
    return pd.DataFrame(table, copy=False)


def _cells(column: str) -> list[str]:
    return column.replace(POINT, ".").split("\0")


def as_numbers(columns: dict[str, str], lines: Sequence[int], reading: Reading) -> Numbers:
    """Each column takes the decimal mark that reads all of it. If both do, the others decide."""
    readings = {name: _by_mark(name, column, lines, reading) for name, column in columns.items()}
    shown = {mark for found in readings.values() if len(found) == 1 for mark in found}
    numbers, notes = {}, {}
    for name, found in readings.items():
        if found:
            numbers[name] = values = found[min(shown & found.keys() or found, key=".,".index)]
        if len(found) < 2 or not (differ := (found["."] != found[","]) & ~np.isnan(values)).any():
            continue
        cell = _cells(columns[name])[at := int(differ.argmax())]
        if len(shown) == 1:
            if "," in shown or "," in cell:
                notes[name] = f"In {quoted(name)}, {cell} was read as {values[at]:.12g}."
        elif shown or reading.separator == ";" or "," in columns[name] or gapped(values):
            raise NeedsOption(
                f"in column {quoted(name)}, {cell} (line {lines[at]}) may mean "
                f'{found[","][at]:.12g} or {found["."][at]:.12g}. Pass decimal="," for the '
                'first, or decimal="." for the second.',
                decimal=[",", "."],
            )
        else:
            notes[""] = f'The point in {cell} was read as a decimal point, not decimal=",".'
    reading.notes += notes.values()
    return numbers


def gapped(values: np.ndarray) -> bool:
    """Whether the numbers run like 850, 990, 1.120, where a point may separate thousands."""
    sizes = abs(values[:1000][np.isfinite(values[:1000])])
    whole = sizes == np.floor(sizes)
    largest = sizes[whole].max(initial=0)
    return bool(100 <= largest < 1000 and 1 < sizes[~whole].max(initial=0) < largest / 2)


def _by_mark(name: str, column: str, lines: Sequence[int], reading: Reading) -> Numbers:
    """The column under each decimal mark that reads it."""
    first = next((m[0] for m in re.finditer("[^\0]+", column) if m[0] not in NO_VALUE), "")
    if not is_number(first) or "\n" in column:
        return {}
    text, gaps = re.subn(_GAP, "\nnan", f"\0{column}\0".replace("\0", "\n"))
    symbols, filled = [symbol for symbol in "$€£¥%" if symbol in text], len(lines) - gaps
    flags = FLAG.findall(text) if any(flag in text for flag in "*#†‡)]") else []
    # Is a bare 0.5 among percentages a half or 0.5%? And 3*, 4* and 5* are labels.
    if len(symbols) > 1 or symbols == ["%"] and text.count("%") != filled or len(flags) == filled:
        return {}
    found, misfits = Numbers(), []
    for mark in reading.decimal or ".,":
        if found and "." not in text and "," not in text:
            found[mark] = found["."]
        elif misfit := re.search(_MISFIT[mark], tidied := cells.tidy(text.replace(POINT, mark))):
            misfits.append(tidied.count("\n", 0, misfit.start()))
        else:
            thousands = b" '," if mark == "." else b" '."
            digits = tidied.encode().translate(bytes.maketrans(b",", b"."), thousands)
            whole = not re.search(rb"[^-+0-9\n]|\n[-+]?[0-9]{19}", digits)
            found[mark] = np.fromstring(digits, np.int64 if whole else float, sep="\n")
    if len(misfits) == 2 and all(cell in NO_VALUE or is_number(cell) for cell in _cells(column)):
        comma, point = (f"{_cells(column)[at]} (line {lines[at]})" for at in misfits)
        advice = "Mend one, or pass decimal= to keep the column as text."
        raise NeedsOption(
            f"column {quoted(name)} has both {point} and {comma}. {advice}", decimal=[".", ","]
        )
    if found and symbols:
        reading.units.setdefault(name, symbols[0])
    if found and flags:
        flagged = [line for line, cell in zip(lines, _cells(column)) if FLAG.search(cell)]
        reading.note(f"In {quoted(name)}, read without the flag {listed(flags)}", flagged)
    if found and "\n(" in text:
        reading.notes.append(f"In {quoted(name)}, numbers in brackets were read as negative.")
    return found


def _dates_or_text(
    name: str, codes: np.ndarray, words: list[str], lines: Sequence[int], reading: Reading
) -> Any:
    """`words` are the different cells, and `codes` has for each row the index of its own."""
    values, where = [cell for cell in words if cell not in NO_VALUE], f"In {quoted(name)},"
    if values and (dates := _as_dates(where, values, reading)) is not None:
        every = np.full(len(words), np.datetime64("NaT", "us"))
        every[[cell not in NO_VALUE for cell in words]] = dates.to_numpy("datetime64[us]")
        return every[codes]
    if 2 * sum(map(is_value, values[:50])) >= len(values[:50]) > 0:
        odd = next((at for at, cell in enumerate(words) if kind_of(cell) == "text"), None)
        why = "its cells are not all numbers of one kind, or valid dates of one kind"
        if odd is not None:
            line = lines[row := int(np.argmax(codes == odd))]
            why = f"line {line} has {quoted(words[odd])}"
            why += f". If that line holds the names, pass header_line={line}" * (0 < row <= 4)
        reading.notes.append(f"Column {quoted(name)} was kept as text, because {why}.")
    for label in itertools.islice(filter(cells.SUMMARY.fullmatch, values), 3):
        rows = np.flatnonzero(codes == words.index(label)).tolist()
        if len(rows) == 1 or "total" in label.lower():
            reading.note(f"Kept, though labelled {quoted(label)}", [lines[at] for at in rows])
    if 0 < len(values) < len(words) and all(re.fullmatch("[A-Z]{2}", cell) for cell in values):
        reading.notes.append(f"{where} any NA was read as missing, not as a label.")
    labels = [np.nan if cell in MISSING else unicodedata.normalize("NFC", cell) for cell in words]
    spellings: dict[str, str] = {}
    for label in [each for each in labels if isinstance(each, str)] if len(values) <= 50 else []:
        bare = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        if (other := spellings.setdefault(bare, label)) != label:
            reading.notes.append(f"{where} {other!r} and {label!r} count as two labels.")
    return pd.Index(labels).take(codes)


def _parsed(texts: list[str], *formats: str) -> pd.DatetimeIndex | None:
    for form in formats:
        with contextlib.suppress(ValueError, OverflowError):
            return pd.to_datetime(texts, format=form, utc=True).tz_localize(None)
    return None


def _as_dates(where: str, words: list[str], reading: Reading) -> pd.DatetimeIndex | None:
    seasons = (re.fullmatch(r"\d{4}-\d\d", w) and int(w[2:4]) + 1 == int(w[5:]) for w in words)
    dates = None
    if cells.YEAR_FIRST.fullmatch(words[0]) and not (len(words) > 1 and all(seasons)):  # 2008-09
        # pandas is strict about ISO dates, except that it takes a bare year or "now" for one.
        dates = _parsed(words, "ISO8601") if min(map(len, words)) >= 7 else None
        valid = (cells.YEAR_FIRST.fullmatch(w) and int(re.split(r"\D", w)[1]) <= 12 for w in words)
        dates = _parsed(words, "mixed") if dates is None and all(valid) else dates
    elif all(map(cells.MONTH_NAMED.fullmatch, words)):
        dates = _parsed(words, "%d %b %Y", "%d-%b-%y", "%b %Y", "%B %Y", "mixed")
    elif all(map(cells.YEAR_LAST.fullmatch, words)):
        dates = _year_last(where, words, reading)
    if dates is not None and not re.search(r"\d{4}", words[0]):
        reading.notes.append(f"{where} {words[0]} was read as {dates[0].date()}.")
    if dates is not None and re.search(r":\d\d\S* ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)$", words[0]):
        reading.notes.append(f"{where} the times are given in UTC.")
    return dates


def _year_last(where: str, words: list[str], reading: Reading) -> pd.DatetimeIndex | None:
    firsts, marks, seconds, years, times = zip(*(cells.YEAR_LAST.split(w)[1:-1] for w in words))
    times = tuple(time.lstrip(",") for time in times)
    starts, ends = set(map(int, firsts)), set(map(int, years))
    is_like_a_year = min(starts) > 12 and max(ends) <= 31 and len(ends) > len(starts)
    if is_like_a_year and reading.day_first is None:
        advice = "If so, save the years with four digits. If not, pass day_first=True."
        raise NeedsOption(f"{where} {words[0]} may start with the year. {advice}", day_first=[True])
    full = [year if len(year) == 4 else ("20" if year < "69" else "19") + year for year in years]
    options = []
    for day_first, months, days in [(True, seconds, firsts), (False, firsts, seconds)]:
        if reading.day_first in (None, day_first) and max(map(int, months)) <= 12:
            iso = list(map("{}-{:0>2}-{:0>2}{}".format, full, months, days, times))
            options += [each for each in [_parsed(iso, "ISO8601", "mixed")] if each is not None]
    if len(options) == 2 and (differ := options[0] != options[1]).any():
        word = words[at := differ.argmax()]
        one, other = (dates[at].month_name() for dates in options)
        if marks[0] != ".":  # with points, few people put the month first
            either = f"{one} with day_first=True, or {other} with day_first=False"
            raise NeedsOption(f"{where} {word} is in {either}.", day_first=[True, False])
        reading.notes.append(f"{word} was read as in {one}. Pass day_first=False for {other}.")
    return options[0] if options else None


def note_doubts(table: pd.DataFrame, numbers: Numbers, reading: Reading) -> dict[str, list[float]]:
    """Point out what may not be data. Returns the codes for missing values, by column."""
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
                code = f"In {quoted(name)}, {end:g} ({rows:,} row{'s' * (rows > 1)})"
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
        return rows * bool(is_far and (not -99 < end < 999 or rows > 2 and end > 90))
    return rows * bool(is_far or end < 0 <= others.min())
