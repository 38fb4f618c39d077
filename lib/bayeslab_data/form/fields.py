"""The fields of the two forms, and what their menus offer for a table."""

import re
from collections.abc import Iterator
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd

from bayeslab_data.form.columns import MOST_LABELS, THE_REST, Choices, labels
from bayeslab_data.scales import shortened

Fields = dict[str, widgets.ValueWidget]
_WIDE = {"style": {"description_width": "initial"}, "layout": {"width": "auto"}}
_ID = r"(?i:(?<![a-z])(ids?|index|idx|no|nr|number|serial|rownames|row|#)\.?$|^id[ _.])|[a-z]I[Dd]$"
_TIME = r"(?i)^[xt]\b|time|day|week|month|year|hour|min|sec|age|[(\[]"


def for_reading() -> Fields:
    """A field for each keyword of `read_table`, under the name that its errors use."""
    return {
        "separator": _menu("separator", detect="", comma=",", semicolon=";", tab="\t", spaces=" "),
        "decimal": _menu("decimal", **{"detect": "", '"." (point)': ".", '"," (comma)': ","}),
        "day_first": _menu("day_first", **{"detect": "", "True": True, "False": False}),
        "sheet": _menu("sheet"),
        "header_line": text("header_line", "detect"),
        "encoding": text("encoding", "detect"),
        "cells": text("cells", "such as E1:F9"),
    }


def for_columns(of_classes: bool) -> Fields:
    fields = {"x": _menu("input"), "log_x": _tick("log of input")}
    if of_classes:
        fields |= {"y": _menu("class"), "detect": _menu("detect"), "against": _menu("against")}
    else:
        fields |= {"y": _menu("target"), "log_y": _tick("log of target")}
        fields["leave_out"] = text("leave out rows", "such as 3, 7-9")
    return fields | {"keep_codes": _tick("the codes are real values")}


def menus(table: pd.DataFrame, choices: Choices, of_classes: bool) -> Iterator[tuple]:
    """Each menu's name, entries and suggestion. Later ones follow what is put in `choices`."""
    is_chosen = choices.get("x") in table and choices.get("y") in table
    x, y = (None, None) if is_chosen else _suggested(table, of_classes)
    yield from [("x", list(table), x), ("y", list(table), y)]
    if of_classes:
        found = labels(table[choices["y"]]) if choices["y"] in table else []
        found = found if len(found) <= MOST_LABELS else []
        yield "detect", found, found[-1] if found else None
        others = [label for label in found if label != choices["detect"]]
        only = others[0] if len(others) == 1 else None
        yield "against", others + [THE_REST] * (len(others) > 1), only


def _suggested(table: pd.DataFrame, of_classes: bool) -> tuple[str | None, str | None]:
    """The first column that suits an input, and the last that suits a target. Never ids."""
    counts = {name: c.nunique() for name, c in table.items() if not _holds_ids(name, c)}
    varied = [name for name in counts if table[name].dtype.kind in "ifM" and counts[name] > 2]
    last_resort = [name for name in varied if _counts_rows(name, table[name])]
    varied = [name for name in varied if name not in last_resort]
    if of_classes:
        targets = sorted((name for name in counts if counts[name] > 1), key=lambda n: -counts[n])
    else:
        targets = [name for name in last_resort + varied if table[name].dtype.kind != "M"]
    y = [None, *counts, *targets][-1]
    return next((name for name in [*varied, *last_resort, *counts] if name != y), None), y


def _holds_ids(name: str, column: pd.Series) -> bool:
    is_measured = column.dtype.kind == "M" or column.dtype.kind == "f" and (column % 1 > 0).any()
    return bool(re.search(_ID, name)) and not is_measured


def _counts_rows(name: str, column: pd.Series) -> bool:
    """Whether it runs 1, 2, 3 and is not named as a measurement."""
    is_count = column.dtype.kind == "i" and column.iloc[0] in (0, 1) and all(np.diff(column) == 1)
    return is_count and not re.search(_TIME, name)


def fill(field: widgets.ValueWidget, value: Any, entries: list[str] | None = None) -> None:
    """Set a field. A menu gets these `entries`, or else makes room for the value."""
    if entries is not None:
        field.options = [(shortened(entry, 60) or "detect", entry) for entry in entries]
    elif not isinstance(field, widgets.Dropdown):
        value = type(field.value)(value)
    elif value not in dict(field.options).values():
        field.options = [*field.options, (repr(value), value)]
    field.value = value


def take_file(upload: widgets.FileUpload) -> tuple[str, bytes]:
    """Its name and content. Colab has ipywidgets 7, where the value is a dict by name."""
    files = upload.value
    upload.set_trait("value", type(files)())  # so that the same file can be sent again
    name, file = next(iter(files.items())) if type(files) is dict else (files[0]["name"], files[0])
    return name, bytes(file["content"])


def text(label: str, hint: str) -> widgets.Text:
    return widgets.Text(description=label, placeholder=hint, continuous_update=False, **_WIDE)


def row(*fields: widgets.Widget) -> widgets.HBox:
    return widgets.HBox(fields, layout={"flex_flow": "row wrap", "grid_gap": "0 1em"})


def _menu(label: str, **options: Any) -> widgets.Dropdown:
    return widgets.Dropdown(description=label, options=list(options.items()), **_WIDE)


def _tick(label: str) -> widgets.Checkbox:
    return widgets.Checkbox(description=label, indent=False, **_WIDE)
