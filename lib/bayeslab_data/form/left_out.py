"""The rows that a reader leaves out. They are known by their values, since the file may be edited.

`choices["leave_out"]` lists their numbers, as typed. `choices[VALUES]` says what they held.
"""

import hashlib
import re
from typing import Any

import numpy as np
import pandas as pd

VALUES = "left_out_values"
_MOST_FOLLOWED = 1000  # rows. If more are left out, any change of the file puts them all back
_NO_VALUE = -1.2345e300  # stands for a missing value, since NaN equals nothing and is not JSON


def listed(typed: str, count: int) -> np.ndarray:
    """The row numbers in words such as "3, 7-9", for a table of `count` rows."""
    is_named = np.zeros(count + 1, dtype=bool)
    for part in re.findall(r"[^\s,;]+", re.sub(r"\s*[-–]\s*", "-", typed)):
        ends = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", part)
        if not ends or not 1 <= int(ends[1]) <= int(ends[2] or ends[1]) <= count:
            raise ValueError(f"Cannot leave out “{part[:30]}”: give rows from 1 to {count}.")
        is_named[int(ends[1]) : int(ends[2] or ends[1]) + 1] = True
    return np.flatnonzero(is_named)


def runs(rows: Any) -> list[str]:
    """Row numbers in words, such as "3" and "7–9"."""
    starts, ends = (np.setdiff1d(rows, np.add(rows, step)).tolist() for step in (1, -1))
    return [f"{start}–{end}" if start < end else f"{start}" for start, end in zip(starts, ends)]


def in_words(rows: Any) -> str:
    """Such as "row 3" or "rows 3, 7–9"."""
    words = runs(rows)
    more = " and more" if len(words) > 12 else ""
    return f"{'row' if len(rows) == 1 else 'rows'} {', '.join(words[:12])}{more}"


def note_values(table: pd.DataFrame, choices: dict[str, Any]) -> None:
    """Put in `choices` what the listed rows hold, in the two chosen columns."""
    columns = [choices.get("x"), choices.get("y")]
    if not choices.get("leave_out") or not all(name in table for name in columns):
        return
    try:
        rows = listed(choices["leave_out"], len(table))
    except ValueError:
        return  # the form says what is wrong with the list
    pairs, followed = _pairs(table, columns), []
    if len(rows) <= _MOST_FOLLOWED:
        alike = _rows_with(pairs, pairs[rows - 1])
        for row, pair in zip(rows.tolist(), pairs[rows - 1].tolist()):
            # Among rows with the same values, it is known by its place, while their count holds.
            followed.append([row, pair.real, pair.imag, alike[pair].index(row), len(alike[pair])])
    choices[VALUES] = {"columns": columns, "all": _fingerprint(pairs), "rows": followed}


def find_again(table: pd.DataFrame, choices: dict[str, Any]) -> list[str]:
    """Renumber the listed rows for a table that was just read. Sentences say what changed."""
    if not (noted := choices.pop(VALUES, None)):
        return []
    typed, now, lost = choices.get("leave_out", ""), [], []
    if all(name in table for name in noted["columns"]):
        pairs = _pairs(table, noted["columns"])
        if _fingerprint(pairs) == noted["all"]:
            choices[VALUES] = noted
            return []
        wanted = [complex(x, y) for _, x, y, _, _ in noted["rows"]]
        alike = _rows_with(pairs, np.array(wanted))
        for pair, (row, _, _, place, count) in zip(wanted, noted["rows"]):
            if len(alike.get(pair, [])) == count:
                now.append(alike[pair][place])
            else:
                lost.append(row)
    choices["leave_out"] = ", ".join(runs(now))
    if not now:
        return [f"The table has changed, so no row is left out now. You had listed {typed}."]
    remarks = []
    if lost:
        remarks.append(f"The table has changed, so the old {in_words(lost)} came off your list.")
    before = [row for row, *_ in noted["rows"] if row not in lost]
    if before != now:
        remarks.append(f"What you left out has moved from {in_words(before)} to {in_words(now)}.")
    return remarks


def _pairs(table: pd.DataFrame, columns: list[Any]) -> np.ndarray:
    """Each row's two values as one complex number, which numpy can sort and compare."""
    x, y = (_as_floats(table[name]) for name in columns)
    return x + 1j * y


def _as_floats(column: pd.Series) -> np.ndarray:
    if column.dtype.kind == "M":
        column = (column - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)
    values = pd.to_numeric(column, errors="coerce").to_numpy(float)
    return np.where(np.isfinite(values), values, _NO_VALUE)


def _rows_with(pairs: np.ndarray, wanted: np.ndarray) -> dict[complex, list[int]]:
    rows: dict[complex, list[int]] = {}
    for at in np.flatnonzero(np.isin(pairs, wanted)).tolist():
        rows.setdefault(complex(pairs[at]), []).append(at + 1)
    return rows


def _fingerprint(pairs: np.ndarray) -> str:
    return hashlib.blake2b(pairs.tobytes(), digest_size=8).hexdigest()
