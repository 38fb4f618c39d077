"""From a column of words, or of numbers such as 20211231, to dates."""

import contextlib
import itertools
import re

import numpy as np
import pandas as pd

from bayeslab_data.tables import cells
from bayeslab_data.tables.reading import NeedsOption, Reading, quoted

_COMPACT = {8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}  # by their digits
_COMPACT_DAY = re.compile(r"(?:18|19|20)\d{6}")
_NAMES_AN_ID = re.compile(r"(?i)(?<![a-z])(?:id|no|nr|number)(?![a-z])")


def from_numbers(name: str, column: np.ndarray, reading: Reading) -> np.ndarray | None:
    """The dates, if every number is one, such as 20211231, in the years 1800 to 2099."""
    if column[0] < 1e7:
        return None
    least = np.fmin.reduce(column)
    if not 1e7 < least < 1e14 or _NAMES_AN_ID.search(name):
        return None
    digits = len(str(int(least)))
    known = ~np.isnan(column)
    years = column[known] / 10 ** (digits - 4)
    if digits not in _COMPACT or years.min() < 1800 or years.max() >= 2100:
        return None
    if (column[known] % 1).any():
        return None
    codes, different = pd.factorize(column[known].astype(np.int64))
    if (dates := _parsed(different.astype(str).tolist(), _COMPACT[digits])) is None:
        return None
    reading.notes.append(f"In {quoted(name)}, {different[0]} was read as {dates[0].date()}.")
    every = np.full(len(column), np.datetime64("NaT", "us"))
    every[known] = dates.to_numpy("datetime64[us]")[codes]
    return every


def from_words(name: str, words: list[str], reading: Reading) -> np.ndarray | None:
    """The dates, if all are valid and in one form. 20211231 may stand among those of any form."""
    if not cells.is_value(words[0]):
        return None
    compact = [at for at, word in enumerate(words) if len(word) == 8 and _COMPACT_DAY.match(word)]
    is_spelt = np.ones(len(words), bool)
    is_spelt[compact] = False
    if not (spelt := [*itertools.compress(words, is_spelt.tolist())]):
        return None
    dates = _as_dates(f"In {quoted(name)},", spelt, reading)
    if dates is None:
        return None
    every = np.empty(len(words), "datetime64[us]")
    every[is_spelt] = dates.to_numpy("datetime64[us]")
    if compact:
        if (others := _parsed([words[at] for at in compact], _COMPACT[8])) is None:
            return None
        every[compact] = others.to_numpy("datetime64[us]")
    return every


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
