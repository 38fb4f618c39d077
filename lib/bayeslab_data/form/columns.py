"""From a choice of columns to arrays that are fit to analyse, or a ValueError that says why not."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from bayeslab_data.form import left_out
from bayeslab_data.scales import Scale, shortened
from bayeslab_draw.arguments import Floats

FEWEST_ROWS, FEWEST_IN_A_CLASS, MOST_LABELS = 6, 5, 20
THE_REST = "all the rest"
Choices = dict[str, Any]  # the form's fields, by name
Reasons = dict[str, np.ndarray]  # why to leave rows out, and which


class HoldsText(ValueError):
    def __init__(self, column: str, example: str) -> None:
        super().__init__(
            f"{quoted(column)} has text where numbers belong: {example}. Choose another column, "
            "or mend the file: if you empty a cell, its row is left out."
        )
        self.column = column


@dataclass
class Data:
    """The usable rows. `x` and `y` are logs where their scales say so, and dates are in days."""

    x: Floats
    y: Floats  # for two classes, 0 and 1
    x_scale: Scale
    y_scale: Scale
    remarks: tuple[str, ...]
    rows: np.ndarray  # their numbers, from 1
    classes: tuple[str, ...] = ()
    left_out: tuple[int, ...] = ()  # by the reader
    every: "Data | None" = None  # the data with those rows in
    results: dict[Any, Any] = field(default_factory=dict, repr=False)  # of each step of analysis

    @property
    def origin(self) -> float:
        """Where an equation counts the input from."""
        return self.x_scale.origin((self.every or self).x)


def numbers(table: pd.DataFrame, choices: Choices, without: tuple[int, ...] = ()) -> Data:
    x, y = _pair(table, choices)
    if table[y].dtype.kind == "M":
        raise ValueError(f"{quoted(y)} holds dates, which can be the input but not the target.")
    reasons: Reasons = {}
    (xs, x_scale), (ys, y_scale) = (_measured(table, choices, axis, reasons) for axis in "xy")
    keep, remarks = _usable(reasons | {"by your choice": np.isin(table.index + 1, without)})
    remarks.insert(0, f"The input is {_role(x_scale)}, and the target is {_role(y_scale)}.")
    xs, ys = xs[keep], ys[keep]
    lopsided = _check_spread(x, xs) + _check_spread(y, ys)
    if len(np.unique(ys)) == 2:
        raise ValueError(f"{quoted(y)} has two values, so it is a class: see “Predicting a class”.")
    if (distinct := len(np.unique(xs))) < len(xs):
        limit = f", and the degree cannot pass {distinct - 1}" if distinct < 10 else ""
        remarks.append(
            f"Inputs repeat: there are {distinct:,} different ones. "
            f"Each row counts as a separate measurement{limit}."
        )
    if copies := int(table[keep].duplicated().sum()):
        remarks.append(f"Rows that are exact copies of an earlier row, and were kept: {copies:,}.")
    return Data(xs, ys, x_scale, y_scale, (*remarks, *lopsided), np.flatnonzero(keep) + 1)


def without_rows(every: Data, table: pd.DataFrame, choices: Choices) -> Data:
    """`every`, less the rows that the reader has listed."""
    listed = left_out.listed(choices.get("leave_out", ""), len(table))
    if not (rows := tuple(np.intersect1d(every.rows, listed).tolist())):
        return every
    rest = numbers(table, choices, rows)
    rest.left_out, rest.every = rows, every
    return rest


def classes(table: pd.DataFrame, choices: Choices) -> Data:
    (x, y), reasons = _pair(table, choices), Reasons()
    xs, x_scale = _measured(table, choices, "x", reasons)
    if not 2 <= len(found := labels(table[y])) <= MOST_LABELS:
        values = counted(len(found), "different value")
        raise ValueError(f"{quoted(y)} has {values}, but a class column needs two labels.")
    if None in (names := (choices["against"], choices["detect"])):
        raise ValueError(f"{quoted(y)} has {len(found)} classes. Choose two from the menus.")
    words = _as_labels(table[y]).to_numpy()
    reasons[f"with no usable value for {quoted(y)}"] = table[y].isna().to_numpy()
    reasons["in another class"] = (words != names[0]) & (words != names[1]) & (names[0] != THE_REST)
    keep, remarks = _usable(reasons)
    remarks.insert(0, f"The input is {_role(x_scale)}, and the class is {quoted(y)}.")
    xs, is_one = xs[keep], words[keep] == names[1]
    if (fewest := min(counts := np.bincount(is_one, minlength=2))) < FEWEST_IN_A_CLASS:
        rare = f"{quoted(names[counts.argmin()])} has {fewest}"
        raise ValueError(f"Each class needs {FEWEST_IN_A_CLASS} rows, for the folds, but {rare}.")
    zeros, ones = (f"{count:,} of {quoted(name)}" for count, name in zip(counts, names))
    remarks.append(f"To detect: {ones}, against {zeros}.")
    if fewest < 30:
        remarks.append(f"With only {fewest} rows in one class, the held-out risk is rough.")
    if xs[is_one].min() > xs[~is_one].max() or xs[is_one].max() < xs[~is_one].min():
        remarks.append("The classes do not overlap, so the prior sets how steep the posterior is.")
    remarks += _check_spread(x, xs)
    return Data(xs, 1.0 * is_one, x_scale, Scale(y), (*remarks,), np.flatnonzero(keep) + 1, names)


def labels(column: pd.Series) -> list[str]:
    """The column's different values, in order, as words."""
    return _as_labels(column.dropna().drop_duplicates().sort_values()).tolist()


def counted(count: int, thing: str) -> str:
    return f"1 {thing}" if count == 1 else f"{count:,} {thing}s"


def quoted(name: str) -> str:
    return f"“{shortened(name, 30)}”"


def _role(scale: Scale) -> str:
    return f"the log of {quoted(scale.name)}" if scale.log else quoted(scale.name)


def _as_labels(column: pd.Series) -> pd.Series:
    return column.astype(str).str.removesuffix(".0" if column.dtype.kind == "f" else "")


def _pair(table: pd.DataFrame, choices: Choices) -> tuple[str, str]:
    if table.shape[1] < 2:
        raise ValueError("The file has only one column, and we need two: an input and a target.")
    if None in (pair := (choices["x"], choices["y"])):
        raise ValueError("A column that looks like ids is not taken unasked: see the menus.")
    if pair[0] == pair[1]:
        raise ValueError(f"{quoted(pair[0])} is both the input and the target. Choose two columns.")
    if empty := [name for name in pair if table[name].isna().all()]:
        raise ValueError(f"{quoted(empty[0])} is empty. Choose another column.")
    return pair


def _measured(
    table: pd.DataFrame, choices: Choices, axis: str, reasons: Reasons
) -> tuple[Floats, Scale]:
    """The column chosen as "x" or "y". Its codes and gaps are added to `reasons`."""
    column, log = table[name := choices[axis]], bool(choices.get(f"log_{axis}"))
    if dates := column.dtype.kind == "M":
        if log:
            raise ValueError(f"{quoted(name)} holds dates, which have no logarithm.")
        column = (column - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)
    if column.dtype.kind not in "if":
        wordy = column.notna() & ~column.str.fullmatch(r"[-+−]?[\d.,' ]*([eE][-+]?\d+)?", na=False)
        word = quoted(column[row := (wordy if wordy.any() else column.notna()).idxmax()])
        raise HoldsText(name, f"row {row + 1:,} is {word}")
    for code in [] if choices.get("keep_codes") else table.attrs.get("codes", {}).get(name, []):
        reasons[f"with the code {code:g} for {quoted(name)}"] = (column == code).to_numpy()
        column = column.mask(column == code)
    if log and column[row := (column <= 0).idxmax()] <= 0:
        raise ValueError(f"No logarithm: row {row + 1:,} of {quoted(name)} is {column[row]:g}.")
    values = np.log(column.to_numpy(float)) if log else column.to_numpy(float)
    reasons[f"with no usable value for {quoted(name)}"] = ~np.isfinite(values)
    return values, Scale(name, table.attrs["units"].get(name, ""), log, dates)


def _usable(reasons: Reasons) -> tuple[np.ndarray, list[str]]:
    """The rows that no reason excludes, and sentences on those that were left out."""
    keep, remarks = np.ones_like(next(iter(reasons.values()))), []
    for reason, applies in reasons.items():
        if len(rows := np.flatnonzero(applies & keep) + 1):
            remarks.append(f"Left out {len(rows):,} {reason}: {left_out.in_words(rows)}.")
        keep &= ~applies
    share = f"{keep.sum():,} of {len(keep):,}"
    if keep.sum() < FEWEST_ROWS:
        raise ValueError(f"There are too few rows: {share} can be used, and we need {FEWEST_ROWS}.")
    return keep, [f"Using {share} rows.", *remarks]


def _check_spread(name: str, values: Floats) -> list[str]:
    """Refuses values that cannot be fitted, and remarks on lopsided ones."""
    size, span, name = abs(values).max(), float(values.max()) - float(values.min()), quoted(name)
    if span == 0:
        raise ValueError(f"{name} is the same in every usable row. Choose another column.")
    if not 1e-100 < size < 1e100:
        raise ValueError(f"{name} is too large or too small to square. Change its units.")
    if span < 1e-11 * size:
        raise ValueError(f"{name} varies only beyond its 11th digit. Subtract a constant from it.")
    advice = "so a few far rows have a large say. Check them, or try the logarithm."
    is_lopsided = np.ptp(np.quantile(values, [0.1, 0.9])) <= span / 10
    return [f"Most of {name} lies in a tenth of its range, {advice}"] if is_lopsided else []
