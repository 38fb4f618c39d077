"""What the menus of columns and classes offer for a table, and where each starts."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from bayeslab_data.form.columns import MOST_LABELS, THE_REST, Choices, labels

Menu = tuple[str, list[str], str | None]  # its name, its entries and its suggestion
_ID = r"(?i:(?<![a-z])(ids?|index|idx|no|nr|number|serial|rownames|row|#)\.?$|^id[ _.])|[a-z]I[Dd]$"
_PERSON = r"(?i)student|candidate|participant|subject|patient|matri[ck]\w*"
_MEASURED = r"(?i)^[xt]\b|time|day|week|month|year|hour|min|sec|age|[(\[]"


def menus(table: pd.DataFrame, choices: Choices, of_classes: bool) -> Iterator[Menu]:
    """Later menus follow what has been put in `choices` for the earlier ones."""
    is_chosen = choices.get("x") in table and choices.get("y") in table
    x, y = (None, None) if is_chosen else _suggested(table, of_classes)
    yield from [("x", list(table), x), ("y", list(table), y)]
    if of_classes:
        found = labels(table[choices["y"]]) if choices["y"] in table else []
        found = found if len(found) <= MOST_LABELS else []
        yield "detect", found, found[-1] if found else None
        others = [label for label in found if label != choices["detect"]]
        if len(others) > 1:
            yield "against", [*others, THE_REST], None
        else:
            yield "against", others, others[0] if others else None


def _suggested(table: pd.DataFrame, of_classes: bool) -> tuple[str | None, str | None]:
    """The first column that suits an input, and the last that suits a target. Never ids."""
    counts = {name: c.nunique() for name, c in table.items() if not _holds_ids(name, c)}
    varied = [name for name in counts if table[name].dtype.kind in "ifM" and counts[name] > 2]
    last_resort = [name for name in varied if _counts_rows(name, table)]
    varied = [name for name in varied if name not in last_resort]
    if of_classes:
        targets = sorted((name for name in counts if counts[name] > 1), key=lambda n: -counts[n])
    else:
        targets = [name for name in last_resort + varied if table[name].dtype.kind != "M"]
    y = [None, *counts, *targets][-1]
    inputs = sorted(varied, key=lambda name: _may_be_serial_numbers(name, table))
    return next((name for name in [*inputs, *last_resort, *counts] if name != y), None), y


def _holds_ids(name: str, column: pd.Series) -> bool:
    if column.dtype.kind == "M" or column.dtype.kind == "f" and (column % 1 > 0).any():
        return False
    if re.fullmatch(_PERSON, name):
        return column.dropna().is_unique or column.dtype.kind in "if"
    return bool(re.search(_ID, name))


def _counts_rows(name: str, table: pd.DataFrame) -> bool:
    """Whether it goes up by one in each row, and holds neither years nor a named measurement."""
    column = table[name]
    if column.dtype.kind != "i" or _is_measured(name, table) or 1500 < column.iloc[0] < 2100:
        return False
    return bool((np.diff(column) == 1).all())


def _may_be_serial_numbers(name: str, table: pd.DataFrame) -> bool:
    """Whether it holds long whole numbers, all different and all of one length."""
    column = table[name].dropna()
    if column.dtype.kind not in "if" or _is_measured(name, table) or column.min() < 10_000:
        return False
    lengths = np.floor(np.log10(column))
    return bool(column.is_unique and (column % 1 == 0).all() and lengths.nunique() == 1)


def _is_measured(name: str, table: pd.DataFrame) -> bool:
    return bool(re.search(_MEASURED, name) or table.attrs["units"].get(name))
