"""The fields and buttons of a form. They show its choices, and report what the reader changes."""

import functools
import json
from collections.abc import Callable, Mapping
from typing import Any

import ipywidgets as widgets

from bayeslab_data.form.chosen_file import ChosenFile
from bayeslab_data.form.columns import Choices, quoted
from bayeslab_data.form.report import raw_grid
from bayeslab_data.form.upload import UploadButton
from bayeslab_data.scales import shortened
from bayeslab_draw.scripted_widget import close_all

READING_OPTIONS = "separator", "decimal", "day_first", "sheet", "header_line", "encoding", "cells"
_WIDE = {"style": {"description_width": "initial"}, "layout": {"width": "auto"}}


class Fields:
    """`rows` holds them all, to display. `on_change` gets a field's name and its new value."""

    def __init__(
        self,
        of_classes: bool,
        *,
        on_change: Callable[[str, Any], None],
        on_upload: Callable[[str, bytes], None],
        on_read_again: Callable[[], None],
        on_start_again: Callable[[], None],
    ) -> None:
        self._on_change, self._is_filling = on_change, False
        path, options = _text("or a path", "type it and press Enter"), _for_reading()
        path.layout.flex = "1 1 20em"
        self.for_columns = _for_columns(of_classes)
        self.by_name = {"path": path} | self.for_columns | options
        for name, field in self.by_name.items():
            field.observe(functools.partial(self._changed, name), "value")
        self.upload = UploadButton(on_upload)
        self.read_again = button("Read again", on_read_again)
        self.answers, self.offers = _row(), _row()
        self.grid = widgets.HTML().add_class("bayeslab-report")
        settings = _row(*(field for name, field in options.items() if name != "sheet"))
        inside = widgets.VBox([settings, self.answers, self.grid])
        self.folded = widgets.Accordion([inside], selected_index=None)
        self.folded.set_title(0, "How to read it")
        start_again = button("Start again", on_start_again)
        top = _row(self.upload, path, options["sheet"], self.read_again, start_again)
        self.rows = top, self.offers, self.folded, _row(*self.for_columns.values())

    def show_file(self, file: ChosenFile, is_new: bool) -> None:
        """Show its top as a grid, and a button for each value that the reader is asked about."""
        self.grid.value = raw_grid(file.reading.top[:60])
        asked = {name: values for name, values in file.asks_for.items() if name != "sheet"}
        if asked:
            self.folded.selected_index = 0
        if asked or is_new:  # otherwise the buttons stay, to try another answer
            answers = {
                f"{name}={_as_typed(value)}": functools.partial(self._on_change, name, value)
                for name, values in asked.items()
                for value in values[:20]
            }
            _set_buttons(self.answers, answers)
        self.by_name["keep_codes"].layout.display = None if "codes" in file.table.attrs else "none"

    def offer_choices(self, others: Mapping[str, Choices], take: Callable[[Choices], None]) -> None:
        """A button for the choices of each other notebook."""
        offers = {
            f"Use the choices of {quoted(name or 'an unnamed notebook')}": functools.partial(
                take, choices
            )
            for name, choices in others.items()
        }
        _set_buttons(self.offers, offers)

    def show_choices(self, choices: Choices, entries: Mapping[str, list[str]]) -> None:
        """Set every field, and give the menus these entries. That starts no work."""
        self._is_filling = True
        try:
            for name, field in self.by_name.items():
                _fill(field, choices.get(name, ""), entries.get(name))
        finally:
            self._is_filling = False
        is_copy = choices.get("upload")
        self.read_again.description = "Read the copy again" if is_copy else "Read again"
        has_sheets = len(entries["sheet"]) > 2 or choices.get("sheet")
        self.by_name["sheet"].layout.display = None if has_sheets else "none"

    def _changed(self, name: str, change: Any) -> None:
        if not self._is_filling:
            self._on_change(name, change.new)


def button(label: str, action: Callable[[], None]) -> widgets.Button:
    made = widgets.Button(description=label, layout={"width": "max-content"})
    made.on_click(lambda _: action())
    return made


def _for_reading() -> dict[str, widgets.ValueWidget]:
    """A field for each keyword of `read_table`, under the name that its errors use."""
    return {
        "separator": _menu("separator", detect="", comma=",", semicolon=";", tab="\t", spaces=" "),
        "decimal": _menu("decimal", **{"detect": "", '"." (point)': ".", '"," (comma)': ","}),
        "day_first": _menu("day_first", **{"detect": "", "True": True, "False": False}),
        "sheet": _menu("sheet"),
        "header_line": _text("header_line", "detect"),
        "encoding": _text("encoding", "detect"),
        "cells": _text("cells", "such as E1:F9"),
    }


def _for_columns(of_classes: bool) -> dict[str, widgets.ValueWidget]:
    fields = {"x": _menu("input"), "log_x": _tick("log of input")}
    if of_classes:
        fields |= {"y": _menu("class"), "detect": _menu("detect"), "against": _menu("against")}
    else:
        fields |= {"y": _menu("target"), "log_y": _tick("log of target")}
        fields["leave_out"] = _text("leave out rows", "such as 3, 7-9")
    return fields | {"keep_codes": _tick("the codes are real values")}


def _fill(field: widgets.ValueWidget, value: Any, entries: list[str] | None) -> None:
    """Set a field. A menu gets these `entries`, or else makes room for the value."""
    if entries is not None:
        field.options = [(shortened(entry, 60) or "detect", entry) for entry in entries]
        value = value if value in entries else None  # blank, so that any entry can be chosen
    elif not isinstance(field, widgets.Dropdown):
        value = type(field.value)(value)
    elif value not in dict(field.options).values():
        field.options = [*field.options, (repr(value), value)]
    field.value = value


def _set_buttons(row: widgets.HBox, actions: Mapping[str, Callable[[], None]]) -> None:
    old, row.children = row.children, [button(label, each) for label, each in actions.items()]
    for each in old:
        close_all(each)


def _as_typed(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else str(value)


def _text(label: str, hint: str) -> widgets.Text:
    return widgets.Text(description=label, placeholder=hint, continuous_update=False, **_WIDE)


def _row(*fields: widgets.Widget) -> widgets.HBox:
    return widgets.HBox(fields, layout={"flex_flow": "row wrap", "grid_gap": "0 1em"})


def _menu(label: str, **options: Any) -> widgets.Dropdown:
    return widgets.Dropdown(description=label, options=list(options.items()), **_WIDE)


def _tick(label: str) -> widgets.Checkbox:
    return widgets.Checkbox(description=label, indent=False, **_WIDE)
