"""What a form says: its words as HTML, and a still copy of them for the saved notebook."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import pandas as pd

from bayeslab_data.form.columns import Choices, counted
from bayeslab_data.form.linked_explorers import LOCK
from bayeslab_data.scales import shortened
from bayeslab_data.tables.blocks import column_letters
from bayeslab_data.tables.cells import POINT
from bayeslab_data.tables.reading import Row
from bayeslab_draw.markup import escaped
from bayeslab_draw.picture import Bundle
from bayeslab_draw.scripted_widget import Message, synced
from bayeslab_draw.still import STILL_SCRIPT, WidgetWithStill, new_name
from bayeslab_draw.table import Table, table

_MOST_NOTES = 8
_STYLESHEET = """<style>
.bayeslab-picker { --jp-widgets-font-size: max(14px, 0.8 * var(--jp-content-font-size1)); }
.bayeslab-report p { line-height: 1.4; margin: 0.3em 0; overflow-wrap: anywhere; }
.bayeslab-report table { line-height: 1.3; text-align: right; border-spacing: 1em 0; }
.bayeslab-report .bayeslab-problem { color: var(--jp-error-color1); font-weight: bold; }
.bayeslab-grid { max-height: 16em; overflow: auto; white-space: nowrap; }
.bayeslab-grid td:first-child { font-weight: bold; }
.jp-OutputArea-child:has(.bayeslab-picker) + .jp-OutputArea-child { display: none; }
</style>"""


class Report(WidgetWithStill):
    """Words under some `fields`, together in `box`. `on_opened` is called when a page loads it."""

    _esm = synced(STILL_SCRIPT + "\nexport default withStill();")

    def __init__(
        self, *fields: widgets.Widget, on_opened: Callable[[], None] | None = None
    ) -> None:
        self.words, self._page, self._on_opened = "", "", on_opened
        super().__init__(LOCK, new_name())
        self.live = widgets.HTML(_STYLESHEET).add_class("bayeslab-report")
        self.box = widgets.VBox([self, *fields, self.live]).add_class("bayeslab-picker")

    def say(self, words: str, page: str = "", *, is_live: bool = True) -> None:
        """Show `page`, or else `words`. If it is not live, only the still copy has it."""
        self.words, self._page = words, page or status(paragraph(words))
        self.live.value = _STYLESHEET + (self._page if is_live else "")
        self.update_still()

    def say_for_now(self, words: str) -> None:
        """Words that will soon be replaced, and that a saved notebook should not hold."""
        self.live.value = _STYLESHEET + status(paragraph(words))

    def show(self) -> None:
        self.show_with_still(self.box, self.still())

    def still(self) -> Bundle:
        return self.as_still(self._page, self.words)

    def receive(self, message: Message, content: bytes = b"") -> None:
        with LOCK:
            super().receive(message)
            if "opened" in message and self._on_opened:
                self._on_opened()


def paragraph(words: str, style: str = "") -> str:
    return f'<p class="{style}">{escaped(words)}</p>' if words else ""


def status(page: str) -> str:
    """A screen reader reads this out when it changes."""
    return f'<div role="status">{page}</div>'


def describe(
    read: pd.DataFrame, choices: Choices, remarks: list[str], problem: str, text_column: str | None
) -> tuple[str, str]:
    """A form's report, as words and as HTML. If `problem` is about a `text_column`, no note is."""
    repeat = read.attrs.get("text_notes", {}).get(text_column)
    notes = [note for note in read.attrs.get("notes", []) if note != repeat]
    if len(notes) > _MOST_NOTES:
        more = f"The form's table.attrs has all {len(notes)} notes."
        notes = [*notes[:_MOST_NOTES], more]
    lines, said = [*notes, *remarks], paragraph(" ".join(notes)) + paragraph(" ".join(remarks))
    page = status(said + paragraph(problem, "bayeslab-problem"))
    if len(read):
        size = f"{counted(len(read), 'row')}, {counted(read.shape[1], 'column')}"
        opening = f"Read {Path(choices['path']).name}: {size}.{choices.get('upload', '')}"
        top = preview(read, [choices["x"], choices["y"]])
        lines, page = [opening, repr(top), *lines], paragraph(opening) + top._repr_html_() + page
    return "\n".join(filter(None, [*lines, problem])), page


def preview(read: pd.DataFrame, chosen: Sequence[str | None]) -> Table:
    """Any units, the first three rows and the last, of the chosen columns and a few others."""
    ends = read[(read.index < 3) | (read.index == len(read) - 1)]
    others = [name for name in read if name not in chosen]
    units = read.attrs["units"]
    cells = {"row": ["unit", *(f"{row + 1:,}" for row in ends.index)]}
    for at, name in enumerate(read, 1):
        if name in [*chosen, *others[:4]]:
            heading = shortened(name, 40 if name in chosen else 24)
            column = [shortened(units.get(name, ""), 24), *map(_cell, ends[name])]
            cells[f"{heading} ({at})" if heading in cells else heading] = column
    has_units = any(column[0] for name, column in cells.items() if name != "row")
    return table({name: column if has_units else column[1:] for name, column in cells.items()})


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
