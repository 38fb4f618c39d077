"""Small tables of formatted numbers, which print the same on every machine."""

from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from bayeslab_draw.markup import escaped


class Table:
    """`columns` holds the values as given, and `rows` the words that show, headings first."""

    def __init__(self, columns: dict[str, list[Any]], rows: list[tuple[str, ...]]) -> None:
        self.columns, self.rows = columns, rows

    def __repr__(self) -> str:
        widths = [max(map(len, column)) for column in zip(*self.rows)]
        return "\n".join("  ".join(map(str.rjust, row, widths)) for row in self.rows)

    def _repr_html_(self) -> str:
        def cells(tag: str, row: tuple[str, ...]) -> str:
            return "<tr>" + "".join(f"<{tag}>{escaped(cell)}</{tag}>" for cell in row) + "</tr>\n"

        head, body = cells("th", self.rows[0]), "".join(cells("td", row) for row in self.rows[1:])
        opening = '<table class="dataframe" style="font-size: 1em">'
        return f"{opening}\n<thead>{head}</thead>\n<tbody>\n{body}</tbody></table>"


def table(columns: Mapping[str, Iterable[Any]], formats: str | Mapping[str, str] = ".4g") -> Table:
    """A table of `columns`. `formats` is one format for all but whole numbers, or one a column."""
    values = {name: list(column) for name, column in columns.items()}
    if len({len(column) for column in values.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(column)}" for name, column in values.items())
        raise ValueError(f"mismatched lengths: {lengths}")

    def words(name: str, value: Any) -> str:
        if not isinstance(value, Real) or isinstance(value, bool | np.bool_):
            return str(value)
        if not isinstance(formats, str) and name in formats:
            return format(value if isinstance(value, Integral) else float(value), formats[name])
        if isinstance(value, Integral):
            return f"{value:,}"
        return format(float(value), formats if isinstance(formats, str) else ".4g")

    body = zip(*([words(name, value) for value in column] for name, column in values.items()))
    return Table(values, [tuple(values), *body])
