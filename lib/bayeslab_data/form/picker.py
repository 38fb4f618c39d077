"""A form for a file and its columns. Its state is one dict of choices, which the fields show."""

import functools
import os
import tempfile
from importlib import resources
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import pandas as pd
from IPython import get_ipython

from bayeslab_data.form import columns, fields, saving
from bayeslab_data.form.columns import Choices, Data, quoted
from bayeslab_data.form.linked_explorers import LOCK, Following, Step
from bayeslab_data.form.report import Shown, button, paragraph, preview, raw_grid
from bayeslab_data.tables.reader import read
from bayeslab_data.tables.reading import Reading
from bayeslab_draw.explorer import Explorer, View
from bayeslab_draw.widget import close_all

Where = str | os.PathLike[str]
_latest: dict[bool, "Picker"] = {}  # of each kind, the form that this notebook made last


def example(name: str) -> Path:
    """The path of a bundled file, such as "engel.csv"."""
    return Path(str(resources.files("bayeslab") / "data" / name))


def pick_numbers(
    path: Where, x: str | None = None, y: str | None = None, **reading: Any
) -> "Picker":
    """A form for an input `x` and a numeric target `y`. `reading` goes to `read_table`."""
    return Picker(Path(path), {"x": x, "y": y}, reading)


def pick_classes(
    path: Where,
    x: str | None = None,
    y: str | None = None,
    detect: object = None,
    against: object = None,
    **reading: Any,
) -> "Picker":
    """A form for an input `x` and a column `y` of labels, of which `detect` is class 1."""
    return Picker(Path(path), {"x": x, "y": y, "detect": detect, "against": against}, reading)


class Picker(Shown):
    """`table` is what was read. `data` is what is being analysed; if None, `problem` says why."""

    def __init__(self, path: Path, columns: Choices, reading: Choices) -> None:
        self.table, self.problem, self._of_classes = pd.DataFrame(), "", "detect" in columns
        self.data: Data | None = None
        self._options, self._folder = fields.for_reading(), Path.cwd()
        if unknown := reading.keys() - self._options.keys():
            raise TypeError(f"{min(unknown)!r} is not one of {', '.join(self._options)}")
        given = {k: str(v) for k, v in columns.items() if v is not None}
        given |= {k: v for k, v in reading.items() if v is not None}
        self._start = given | {"path": str(path)}
        self._cell = f"{path.name if _is_example(path) else path}, {given}"
        self._explorers: dict[str, Following] = {}
        self._build()
        if get_ipython():  # when the cell is run again, the explorers below follow the new form
            if old := _latest.get(self._of_classes):
                close_all(old.widget)
                self._explorers, old.table, old.data = old._explorers, pd.DataFrame(), None
            _latest[self._of_classes] = self
        # `bayeslab refresh` and `publish` must not put a reader's data into the course.
        self._remembers = get_ipython() and not os.environ.get("BAYESLAB_EXAMPLES_ONLY")
        recalled = saving.recall(self._folder, self._cell) if self._remembers else {}
        self._is_stored = "path" in recalled
        self._choices: Choices = recalled if self._is_stored else dict(self._start)
        with LOCK:
            self._read()
            self._settle(insist=True)

    def set(self, **values: Any) -> None:
        """Fill in the form as a reader would, one field after another."""
        for name, value in values.items():
            self._fields[name].value = value

    def explore(
        self, analyse: Step | list[Step], view: View, /, *, alt: str, **controls: Any
    ) -> Explorer:
        """Explore `view(data, analyse(data), **values)`. `analyse` runs once for each new data.

        Given a list of steps, each is passed the results of those before it, and `view` gets all.
        """
        with LOCK:
            steps = analyse if isinstance(analyse, list) else [analyse]
            new = Following(self, steps, view, alt, controls)
            if old := self._explorers.get(new.name):  # its cell has been run again
                old.close()
            self._explorers[new.name] = new
        return new

    def save(self) -> Path:
        """Write the explorers' figures and numbers to a new folder beside the notebook."""
        if self.data is None:
            raise ValueError(self.problem)
        with LOCK:
            live = {name: each for name, each in self._explorers.items() if not each.closed}
            report = repr(self) + "".join(f"\n\n{name}: {each!r}" for name, each in live.items())
            pictures = {name: each._current() for name, each in live.items()}
        return saving.keep_results(self._folder, self._path.stem, report, pictures)

    def save_button(self) -> Shown:
        def save(_: str) -> None:
            shown.say("Saving…")
            try:
                folder = _latest.get(self._of_classes, self).save()
                shown.say(f"Saved in the folder “{folder.name}”, beside this notebook.")
            except (OSError, ValueError) as error:
                shown.say(f"Not saved. {error}")

        shown = Shown(button("Save the figures and numbers", save))
        idle = "In a running notebook, a button here saves the figures and numbers."
        shown.say(idle, paragraph(idle), is_live=False)
        return shown

    @property
    def _path(self) -> Path:
        return Path(self._choices["path"])

    def _build(self) -> None:
        upload = widgets.FileUpload(description="Upload", layout={"width": "auto"})
        path = fields.text("or a path", "type it and press Enter")
        path.layout.flex, self._columns = "1 1 20em", fields.for_columns(self._of_classes)
        self._fields = {"upload": upload, "path": path} | self._columns | self._options
        for name, field in self._fields.items():
            field.observe(functools.partial(self._changed, name), "value")
        self._again = button("Read again", self._changed)
        self._grid, self._blocks = widgets.HTML().add_class("bayeslab-report"), fields.row()
        options = fields.row(*(field for name, field in self._options.items() if name != "sheet"))
        inside = widgets.VBox([options, self._blocks, self._grid])
        self._folded = widgets.Accordion([inside], selected_index=None)
        self._folded.set_title(0, "How to read it")
        forget = button("Start again", self._changed)
        top = fields.row(upload, path, self._options["sheet"], self._again, forget)
        super().__init__(top, self._folded, fields.row(*self._columns.values()))
        self._is_filling = False  # while the form sets its own fields, which must start no work

    def _changed(self, name: str, change: Any = None) -> None:
        with LOCK:
            if self._is_filling or name in ("upload", "path") and not change.new:
                return
            self.say("Working…")
            choices, columns = self._choices, list(self.table)
            if name in self._options or name in ("upload", "path"):
                choices["leave_out"] = ""  # they are other rows now
            if name in ("upload", "path"):  # what settled the last file would misread this one
                choices |= dict.fromkeys(self._options, "") | self._source(change.new)
            elif name == "Start again":
                self._choices = dict(self._start)
            elif change:
                choices |= {name: change.new} | ({"cells": ""} if name == "sheet" else {})
            if name not in self._columns:
                self._read()
                if list(self.table) != columns:
                    for each in self._columns:
                        choices.pop(each, None)
            self._settle(insist=name == "Start again", only_rows_changed=name == "leave_out")
            self._remember()

    def _source(self, given: Any) -> Choices:
        """Where to find a typed path or an upload, and what to say about it."""
        if isinstance(given, str):
            return {"path": given.strip().strip("\"'"), "upload": ""}  # as Windows copies a path
        file = fields.take_file(self._fields["upload"])
        remark = " It is a copy of your upload: if you change the original, upload it again."
        try:
            return {"path": saving.keep_upload(self._folder, *file).name, "upload": remark}
        except OSError as error:
            remark += f" It is not kept beside the notebook: {error.strerror}."
            kept = saving.keep_upload(Path(tempfile.mkdtemp()), *file)
            return {"path": str(kept), "upload": remark}

    def _read(self) -> None:
        options = {k: v for k, v in self._choices.items() if k in self._options and v != ""}
        if str(options.get("header_line")).strip().isdecimal():
            options["header_line"] = int(options["header_line"])
        if _is_example(path := self._path):
            options.setdefault("encoding", "utf-8")  # it is known, so no detector need be loaded
        self.table, self._error, reading = pd.DataFrame(), "", Reading(**options)
        try:
            self.table = read(self._folder / os.path.expanduser(path), reading)
        except OSError as error:
            self._error = f"Cannot open “{path}”: {error.strerror}."
        except ValueError as error:
            self._error = f"Cannot read {quoted(path.name)}: {error}"
            if "sheet=" in str(error):
                self._error += " They are in the menu “sheet”."
            elif "=" in str(error):
                self._error += " The settings are under “How to read it”."
                self._folded.selected_index = 0
        self._grid.value, self._sheets = raw_grid(reading.top[:60]), reading.sheets
        if not reading.cells:
            for old in self._blocks.children:
                close_all(old)
            choose = functools.partial(setattr, self._fields["cells"], "value")
            self._blocks.children = [button(block, choose) for block in reading.blocks[:20]]

    def _settle(self, insist: bool = False, only_rows_changed: bool = False) -> None:
        """Complete the choices, show them, and redraw. To `insist` is to object to a wrong one."""
        choices, problem, entries = self._choices, self._error, {}
        for name, entries[name], suggestion in fields.menus(self.table, choices, self._of_classes):
            if choices.get(name) not in entries[name]:
                if insist and choices.get(name) and not problem:
                    problem = f"There is no “{choices[name]}” in this file. Choose from the menus."
                choices[name] = suggestion
        entries["sheet"] = [*dict.fromkeys(["", *self._sheets, choices.get("sheet", "")])]
        is_typed = not (choices.get("upload") or _is_example(self._path))
        self._is_filling = True
        for name, value in (dict.fromkeys(self._fields, "") | choices).items():
            if name in self._fields and name != "upload":
                shown = "" if name == "path" and not is_typed else value
                fields.fill(self._fields[name], shown, entries.get(name))
        self._is_filling = False
        self._again.description = "Read the copy again" if choices.get("upload") else "Read again"
        self._fields["sheet"].layout.display = None if len(entries["sheet"]) > 2 else "none"
        self._fields["keep_codes"].layout.display = None if "codes" in self.table.attrs else "none"

        every = self.data and (self.data.every or self.data) if only_rows_changed else None
        select = columns.classes if self._of_classes else columns.numbers
        self.data, self.problem = None, problem
        try:
            if not problem:
                every = every or select(self.table, choices)
                self.data = columns.without_rows(every, self.table, choices)
        except ValueError as error:
            self.problem = str(error)
        for explorer in self._explorers.values():
            if not explorer.closed:
                explorer.form = self
                explorer.follow()
        self._describe()

    def _remember(self, explorer: str = "", settings: object = None) -> None:
        """Store the choices, if the file is the reader's own. The examples start afresh."""
        if explorer:
            self._choices["explorers"] = self._choices.get("explorers", {}) | {explorer: settings}
        is_own = not _is_example(self._path)
        try:
            if self._remembers and (is_own or self._is_stored):
                saving.store(self._folder, self._cell, self._choices if is_own else {})
                self._is_stored = is_own
        except (OSError, ValueError) as error:
            self._describe(f" Your choices will not outlast this cell: {error}.")

    def _describe(self, trouble: str = "") -> None:
        choices, (rows, count) = self._choices, self.table.shape
        size = f"{rows:,} rows, {count} column{'s' * (count != 1)}"
        opening = f"Read {self._path.name}: {size}.{choices.get('upload', '')}"
        notes = self.table.attrs.get("notes", [])
        if "text where numbers belong" in self.problem:  # one fault gets one message
            notes = [note for note in notes if "kept as text" not in note]
        more = [f"There are {len(notes) - 8} more notes in table.attrs."] * (len(notes) > 8)
        remarks = [*notes[:8], *more, *(self.data.remarks if self.data else ())]
        top, problem = preview(self.table, [choices["x"], choices["y"]]), self.problem + trouble
        status = paragraph(" ".join(remarks)) + paragraph(problem, "bayeslab-problem")
        page = (paragraph(opening) + top._repr_html_()) * bool(rows)
        lines = [opening, repr(top)] * bool(rows) + [*remarks, problem]
        self.say("\n".join(filter(None, lines)), f'{page}<div role="status">{status}</div>')


def _is_example(path: Path) -> bool:
    return path.parent == example("any").parent
