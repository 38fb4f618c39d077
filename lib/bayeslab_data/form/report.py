"""What a form says: its words as HTML, and a still copy of them for the saved notebook."""

import html
from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets as widgets
import pandas as pd
from IPython.display import DisplayHandle, display

from bayeslab_data.scales import shortened
from bayeslab_data.tables.blocks import column_letters
from bayeslab_data.tables.cells import POINT
from bayeslab_data.tables.reading import Row
from bayeslab_draw.table import Table, table

_VIEW = "application/vnd.jupyter.widget-view+json"
_STYLESHEET = """<style>
.bayeslab-picker { --jp-widgets-font-size: max(14px, 0.8 * var(--jp-content-font-size1)); }
.bayeslab-report p { line-height: 1.4; margin: 0.3em 0; overflow-wrap: anywhere; }
.bayeslab-report table { line-height: 1.3; text-align: right; border-spacing: 1em 0; }
.bayeslab-report .bayeslab-problem { color: var(--jp-error-color1); font-weight: bold; }
.bayeslab-grid { max-height: 16em; overflow: auto; white-space: nowrap; }
.bayeslab-grid td:first-child { font-weight: bold; }
.jp-OutputArea-child:has(.bayeslab-picker) + .jp-OutputArea-child { display: none; }
</style>"""
# JupyterLab's "model not found", in the output above the still, is text with no element in it.
_HUSH = ".jp-OutputArea-child:has(+*>*>.bayeslab-kept)>.jp-OutputArea-output:not(:has(*))"


class Shown:
    """A widget that ends with a report, and a second output with its words for a saved notebook."""

    def __init__(self, *children: widgets.Widget) -> None:
        self._report = widgets.HTML().add_class("bayeslab-report")
        self.widget = widgets.VBox([*children, self._report]).add_class("bayeslab-picker")
        self._still, self._output, self._is_shown = {"text/plain": ""}, DisplayHandle(), False

    def say(self, words: str, page: str = "", is_live: bool = True) -> None:
        page = page or f'<div role="status">{paragraph(words)}</div>'
        kept = f'<div class="bayeslab-kept"><style>{_HUSH}{{display:none}}</style>{page}</div>'
        self._report.value = _STYLESHEET + page * is_live
        self._still = {"text/html": kept, "text/plain": words}
        if self._is_shown:
            self._output.update(self._still, raw=True)

    def __repr__(self) -> str:
        return self._still["text/plain"]

    def _ipython_display_(self) -> None:
        view = {"version_major": 2, "version_minor": 0, "model_id": self.widget.model_id}
        display({_VIEW: view}, raw=True)
        self._output.display(self._still, raw=True)
        self._is_shown = True


def button(label: str, action: Callable[[str], None]) -> widgets.Button:
    made = widgets.Button(description=label, layout={"width": "max-content"})
    made.on_click(lambda _: action(label))
    return made


def paragraph(words: str, style: str = "") -> str:
    # Each "$" has a span to itself, so that MathJax does not pair two into a formula.
    text = html.escape(words).replace("$", "<span>$</span>")
    return f'<p class="{style}">{text}</p>' if words else ""


def preview(read: pd.DataFrame, chosen: Sequence[str | None]) -> Table:
    """The first three rows and the last, of the chosen columns and a few others."""
    ends = read[(read.index < 3) | (read.index == len(read) - 1)]
    others = [name for name in read if name not in chosen]
    cells = {"row": [f"{row + 1:,}" for row in ends.index]}
    for at, name in enumerate(read, 1):
        if name in [*chosen, *others[:4]]:
            heading = shortened(name, 24)
            cells[heading + f" ({at})" * (heading in cells)] = [*map(_cell, ends[name])]
    return table(cells)


def raw_grid(rows: Sequence[Row]) -> str:
    """The top of a file as a spreadsheet would show it, with row numbers and column letters."""
    columns = {"": [str(row.line) for row in rows]}
    for at in range(min(max((len(row.cells) for row in rows), default=0), 26)):
        cells = ("".join(row.cells[at : at + 1]).replace(POINT, ".") for row in rows)
        columns[column_letters(at + 1)] = [shortened(cell, 18) for cell in cells]
    return f'<div class="bayeslab-grid">{table(columns)._repr_html_()}</div>' if rows else ""


def _cell(value: Any) -> str:
    words = f"{value:.15g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")
    return "NA" if pd.isna(value) else shortened(words, 24)
