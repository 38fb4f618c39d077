"""Where a form's choices are kept: in the metadata of its own cell, so that they go where it goes.

JupyterLab sends that metadata with the cell, and the form's script writes it. Where the script
cannot, the choices go in a file beside the notebook, under the notebook's name. Version 0.2 kept
all its choices in that file.
"""

import contextlib
import json
import os
from pathlib import Path
from typing import Any

from IPython import get_ipython

from bayeslab_data import writing
from bayeslab_data.form.columns import Choices
from bayeslab_data.form.left_out import VALUES
from bayeslab_draw.running_cell import RunningCell
from bayeslab_draw.still import WidgetWithStill

METADATA_KEY = "bayeslab_choices"
FILE = "own_data_choices.json"
_REPLACES = "replaces"  # in the file: what the cell held when these choices were made


class Memory:
    """For the form of one `kind`. Choices hold only while its cell gives it the same `givens`.

    `recalled` is what was last chosen, if anything. If it is not known what that was, `others` has
    the choices that the file holds for other notebooks, by name. `former_name` is set if the
    choices were found under the name of a notebook that is gone.
    """

    def __init__(self, cell: RunningCell, folder: Path, kind: str, givens: str) -> None:
        self._cell, self._folder, self._kind, self._givens = cell.id, folder, kind, givens
        self._name = _notebook_name()
        self.former_name: str | None = None
        self._in_cell = self._find_in(cell.metadata)
        self._last_stored: str | None = None
        self.others: dict[str, Choices] = {}
        self.recalled = self._recall()

    def store(self, choices: Choices, widget: WidgetWithStill, *, again: bool = False) -> None:
        """Keep `choices` in the way that the widget's page allows. With no page, nothing is kept.

        A page that has just opened needs them `again`, even if they have not changed.
        """
        text = json.dumps(choices)
        if not widget.pages or (text == self._last_stored and not again):
            return
        if widget.page_can_edit:
            value = {self._kind: {"version": 1, "givens": self._givens, "choices": choices}}
            widget.tell_page({"stored": {"cell": self._cell, "key": METADATA_KEY, "value": value}})
        else:
            self._store_in_file(choices)
        self._last_stored = text

    def _find_in(self, metadata: dict[str, Any]) -> Choices | None:
        with contextlib.suppress(LookupError, TypeError):
            stored = metadata[METADATA_KEY][self._kind]
            is_for_this_form = (stored["version"], stored["givens"]) == (1, self._givens)
            if is_for_this_form and _are_choices(stored["choices"]):
                return stored["choices"]
        return None

    def _recall(self) -> Choices:
        by_name: dict[str, Choices] = {}
        with contextlib.suppress(OSError, ValueError):  # `store` will report it, if it matters
            by_name = _read_file(self._folder).get(self._givens, {})
        if self._name in by_name and by_name[self._name].get(_REPLACES) == self._in_cell:
            return _plain(by_name[self._name])
        if self._in_cell is not None:
            return json.loads(json.dumps(self._in_cell))  # a copy, for the form to change
        others = {name: _plain(each) for name, each in by_name.items() if "path" in each}
        gone = [name for name in others if not (self._folder / name).is_file()]
        if len(gone) == 1:  # this notebook, before it was renamed
            self.former_name = gone[0]
            return others[gone[0]]
        self.others = others
        return {}

    def _store_in_file(self, choices: Choices) -> None:
        forms = _read_file(self._folder)
        by_name = forms.setdefault(self._givens, {})
        if self.former_name is not None:
            by_name.pop(self.former_name, None)
        by_name[self._name] = choices | {_REPLACES: self._in_cell}
        text = json.dumps({"bayeslab choices": 1, "forms": forms}, indent=1)
        writing.replace(self._folder / FILE, text.encode())


def _notebook_name() -> str:
    """As VS Code or Jupyter gave it when the kernel started, or else ""."""
    variables = getattr(get_ipython(), "user_ns", {})
    return Path(variables.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", "")).name


def _plain(choices: Choices) -> Choices:
    return {name: value for name, value in choices.items() if name != _REPLACES}


def _are_choices(choices: object) -> bool:
    if not isinstance(choices, dict):
        return False
    kinds: dict[str, Any] = {"explorers": dict, VALUES: dict, _REPLACES: dict | None}
    kinds |= dict.fromkeys(("path", "upload", "leave_out"), str)
    return all(isinstance(v, kinds.get(k, str | int | None)) for k, v in choices.items())


def _read_file(folder: Path) -> dict[str, dict[str, Choices]]:
    """The choices by givens, and then by the notebook's name."""
    if not (folder / FILE).exists():
        return {}
    with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):
        stored = json.loads((folder / FILE).read_bytes())
        each = (choices for form in stored["forms"].values() for choices in form.values())
        if stored["bayeslab choices"] == 1 and all(map(_are_choices, each)):
            return stored["forms"]
    raise ValueError(f"{FILE} is damaged, or holds something else. Move it away")
