"""A form for a file and its columns. Its state is one dict of choices, which the fields show."""

import os
from pathlib import Path
from typing import Any

import pandas as pd

from bayeslab_data.form import columns, left_out, saving, suggestions
from bayeslab_data.form.chosen_file import are_columns_of_an_example, is_example, read_chosen
from bayeslab_data.form.columns import Choices, Data, quoted
from bayeslab_data.form.fields import READING_OPTIONS, Fields
from bayeslab_data.form.linked_explorers import LOCK, LinkedExplorer, Settings, Step
from bayeslab_data.form.memory import Memory
from bayeslab_data.form.report import Report, describe
from bayeslab_data.form.save_button import SaveButton
from bayeslab_draw.controlled_view import View
from bayeslab_draw.explorer import Explorer
from bayeslab_draw.running_cell import running_cell
from bayeslab_draw.scripted_widget import close_all

Where = str | os.PathLike[str]
_latest: dict[str, "Picker"] = {}  # of each kind, the form that this notebook made last


def pick_numbers(
    path: Where, x: str | None = None, y: str | None = None, **reading: Any
) -> "Picker":
    """A form for an input `x` and a numeric target `y`. `reading` goes to `read_table`."""
    return Picker("numbers", Path(path), {"x": x, "y": y}, reading)


def pick_classes(
    path: Where,
    x: str | None = None,
    y: str | None = None,
    detect: object = None,
    against: object = None,
    **reading: Any,
) -> "Picker":
    """A form for an input `x` and a column `y` of labels, of which `detect` is class 1."""
    named = {"x": x, "y": y, "detect": detect, "against": against}
    return Picker("classes", Path(path), named, reading)


class Picker:
    """`table` is what was read. `data` is what is being analysed; if None, `problem` says why."""

    def __init__(self, kind: str, path: Path, named: Choices, reading: Choices) -> None:
        if unknown := reading.keys() - set(READING_OPTIONS):
            raise TypeError(f"{min(unknown)!r} is not one of {', '.join(READING_OPTIONS)}")
        self.table, self.problem = pd.DataFrame(), ""
        self.data: Data | None = None
        self._of_classes, self._folder = kind == "classes", Path.cwd()
        given = {name: str(value) for name, value in named.items() if value is not None}
        given |= {name: value for name, value in reading.items() if value is not None}
        self._given = given | {"path": str(path)}
        self._explorers: dict[str, LinkedExplorer] = {}
        self._save_buttons: list[SaveButton] = []
        self._remarks: list[str] = []  # on what the last change did to the choices
        self.fields = Fields(
            self._of_classes,
            on_change=self._change,
            on_upload=self.upload,
            on_read_again=self.read_again,
            on_start_again=self.start_again,
        )
        self.report = Report(*self.fields.rows, on_opened=lambda: self._store(again=True))
        self._memory: Memory | None = None
        with LOCK:
            if cell := running_cell():
                if kind in _latest:
                    self._take_over(_latest[kind])
                _latest[kind] = self
                # `bayeslab refresh` and `publish` must not put a reader's data into the course.
                if not os.environ.get("BAYESLAB_EXAMPLES_ONLY"):
                    givens = f"{path.name if is_example(path) else path}, {given}"
                    self._memory = Memory(cell, self._folder, kind, givens)
                    self.fields.offer_choices(self._memory.others, self._start_from)
            recalled = self._memory.recalled if self._memory else {}
            self._has_stored = "path" in recalled
            self._open(recalled if self._has_stored else self._given)
            if self._memory and (name := self._memory.former_name):
                self._remarks.append(f"These choices were made in “{name}”, now renamed or gone.")
                self._describe()

    def set(self, **values: Any) -> None:
        """Fill in the form as a reader would, one field after another."""
        for name, value in values.items():
            self.fields.by_name[name].value = value

    def upload(self, name: str, content: bytes) -> None:
        """Keep a copy of a file beside the notebook, and read it."""
        with LOCK:
            self._use_file(*saving.keep_upload(self._folder, name, content))

    def read_again(self) -> None:
        with LOCK:
            self._read()
            self._settle(insist=True)
            self.remember()

    def start_again(self) -> None:
        """Go back to the file and the columns that the cell gave."""
        self._start_from(self._given)

    def explore(
        self, analyse: Step | list[Step], view: View, /, *, alt: str, **controls: Any
    ) -> Explorer:
        """Explore `view(data, analyse(data), **values)`. `analyse` runs once for each new data.

        Given a list of steps, each is passed the results of those before it, and `view` gets all.
        """
        with LOCK:
            steps = analyse if isinstance(analyse, list) else [analyse]
            new = LinkedExplorer(self, steps, view, alt, controls)
            new.restore(self._settings().get(new.name, {}))
            if old := self._explorers.get(new.name):  # its cell has been run again
                old.close()
            self._explorers[new.name] = new
            self._clear_save_buttons()
        return new

    def save(self) -> Path:
        """Write the explorers' figures and numbers to a new folder beside the notebook."""
        with LOCK:
            if self.data is None:
                raise ValueError(self.problem)
            live = self._live_explorers()
            report = repr(self) + "".join(f"\n\n{each.name}: {each!r}" for each in live)
            pictures = {each.name: each.current_picture() for each in live}
            return saving.keep_results(self._folder, self._path.stem, report, pictures)

    def save_button(self) -> SaveButton:
        self._save_buttons.append(SaveButton(self.save))
        return self._save_buttons[-1]

    def remember(self) -> None:
        """Store the choices after a change, here or in an explorer. An example starts afresh."""
        self._has_stored |= not is_example(self._path)
        self._clear_save_buttons()
        self._store()

    def __repr__(self) -> str:
        return self.report.words

    def _ipython_display_(self) -> None:
        self.report.show()

    @property
    def _path(self) -> Path:
        return Path(self._choices["path"])

    def _live_explorers(self) -> list[LinkedExplorer]:
        return [each for each in self._explorers.values() if not each.closed]

    def _settings(self) -> dict[str, Settings]:
        """Those of the explorers on the screen, and those stored for any whose cell has not run."""
        live = {each.name: each.settings() for each in self._live_explorers()}
        return self._choices.get("explorers", {}) | live

    def _take_over(self, old: "Picker") -> None:
        """The cell has been run again, and the explorers and buttons below follow the new form."""
        close_all(old.report.box)
        self._explorers, self._save_buttons = old._explorers, old._save_buttons
        for each in self._save_buttons:
            each.save = self.save
        self._clear_save_buttons()
        old.table, old.data, old._memory = pd.DataFrame(), None, None
        old._file.table, old._explorers, old._save_buttons = old.table, {}, []

    def _clear_save_buttons(self) -> None:
        for each in self._save_buttons:
            each.clear()

    def _start_from(self, choices: Choices) -> None:
        with LOCK:
            self._open(choices)
            self.remember()

    def _open(self, choices: Choices) -> None:
        self._choices = dict(choices)
        self._read(is_new=True)
        # Only the file was changed in the givens, so they still name the example's columns.
        named = choices.get("x"), choices.get("y")
        if choices is self._given and self._lacks_columns() and are_columns_of_an_example(*named):
            self._forget_columns()
        self._settle(insist=True)
        for explorer in self._live_explorers():
            explorer.restore(choices.get("explorers", {}).get(explorer.name, {}))

    def _use_file(self, path: str, remark: str = "") -> None:
        # What settled the last file would misread this one.
        self._choices |= dict.fromkeys(READING_OPTIONS, "") | {"path": path, "upload": remark}
        self._set_left_out("")
        self._read(is_new=True)
        if self._file.problem or self._lacks_columns():
            self._forget_columns()
        self._settle()
        self.remember()

    def _change(self, name: str, value: Any) -> None:
        with LOCK:
            if name == "path":
                if path := value.strip().strip("\"'"):  # Windows copies a path with quotes
                    self._use_file(path)
                return
            self._choices[name], self._remarks = value, []
            if name == "leave_out":
                self._set_left_out(value)
            if name == "sheet":
                self._choices["cells"] = ""
            if name in READING_OPTIONS:
                if name in ("sheet", "cells") or left_out.VALUES not in self._choices:
                    self._set_left_out("")  # they are other rows now
                self._read()
                if self._lacks_columns():
                    self._forget_columns()
            self._settle(only_rows_changed=name == "leave_out")
            self.remember()

    def _set_left_out(self, rows: str) -> None:
        self._choices["leave_out"] = rows
        self._choices.pop(left_out.VALUES, None)

    def _lacks_columns(self) -> bool:
        is_there = [self._choices.get(axis) in self.table for axis in "xy"]
        return not self._file.problem and not all(is_there)

    def _forget_columns(self) -> None:
        for name in (*self.fields.for_columns, left_out.VALUES):
            self._choices.pop(name, None)

    def _read(self, is_new: bool = False) -> None:
        self.report.say_for_now("Working…")
        options = {name: self._choices.get(name, "") for name in READING_OPTIONS}
        self._file = read_chosen(self._folder, self._path, options)
        self.table = self._file.table
        self._remarks = [] if self._file.problem else left_out.find_again(self.table, self._choices)
        self.fields.show_file(self._file, is_new)

    def _settle(self, insist: bool = False, only_rows_changed: bool = False) -> None:
        """Complete the choices, show them, and redraw. To `insist` is to object to a wrong one."""
        self.report.say_for_now("Working…")
        choices, problem, entries = self._choices, self._file.problem, {}
        # While the file cannot be read, the choices are kept for when it can.
        trial = dict(choices) if problem else choices
        for name, entries[name], suggestion in suggestions.menus(
            self.table, trial, self._of_classes
        ):
            if trial.get(name) in entries[name]:
                continue
            if not (insist and trial.get(name)):
                trial[name] = suggestion
            elif not problem:
                menu = self.fields.by_name[name].description
                problem = f"There is no {quoted(trial[name])} in this file. Choose under “{menu}”."
        sheets = ["", *self._file.reading.sheets, choices.get("sheet", "")]
        entries["sheet"] = list(dict.fromkeys(sheets))
        is_typed = not (choices.get("upload") or is_example(self._path))
        self.fields.show_choices(choices if is_typed else choices | {"path": ""}, entries)
        left_out.note_values(self.table, choices)

        every = (self.data.every or self.data) if self.data and only_rows_changed else None
        select = columns.classes if self._of_classes else columns.numbers
        self.data, self.problem, self._text_column = None, problem, None
        try:
            if not problem:
                every = every or select(self.table, choices)
                self.data = columns.without_rows(every, self.table, choices)
        except columns.HoldsText as error:
            self.problem, self._text_column = str(error), error.column
        except ValueError as error:
            self.problem = str(error)
        for explorer in self._live_explorers():
            explorer.follow(self)
        self._describe()

    def _store(self, again: bool = False) -> None:
        if not (self._memory and self._has_stored):
            return
        self.fields.offer_choices({}, self._start_from)
        choices = {} if is_example(self._path) else self._choices | {"explorers": self._settings()}
        try:
            self._memory.store(choices, self.report, again=again)
        except (OSError, ValueError) as error:
            self._describe(f" Your choices will not outlast this cell: {error}.")

    def _describe(self, trouble: str = "") -> None:
        remarks = [*self._remarks, *(self.data.remarks if self.data else ())]
        problem = (self.problem + trouble).strip()
        self.report.say(*describe(self.table, self._choices, remarks, problem, self._text_column))
