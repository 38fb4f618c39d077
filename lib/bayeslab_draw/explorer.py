"""An explorer: controls, and a function from their values to a picture, shown in a notebook."""

import copy
import gc
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bayeslab_draw import opening, saved_figure
from bayeslab_draw.controlled_view import ControlledView, View
from bayeslab_draw.limits import State
from bayeslab_draw.picture import kind_of
from bayeslab_draw.running_cell import running_cell

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from bayeslab_draw.widget import ExplorerWidget

# Widgets live until they are closed, so running a cell again closes the explorers it last made.
_made_by: dict[str, tuple[str, list["Explorer"]]] = {}


def explore(view: View, /, *, alt: str = "", **controls: Any) -> "Explorer":
    """Show `view(**values)` live, with one control for each keyword. The first is the main one.

    The view returns a `Picture` or a matplotlib figure. A control may be one of `interact`'s
    shorthands, such as `a=(0, 3)`. `alt` says what the picture shows, for those who cannot see it.
    """
    explorer = Explorer(view, alt, controls)
    if cell := running_cell():
        key = cell.id or explorer.alt
        last_run, made = _made_by.get(key, (cell.run, []))
        while made and last_run != cell.run:
            made.pop().close()
        if key:
            _made_by[key] = cell.run, [*made, explorer]
    return explorer


class Explorer(ControlledView):
    """As the last line of a cell, it shows itself with its controls."""

    def __init__(self, view: View, alt: str, controls: Mapping[str, Any]) -> None:
        super().__init__(view, alt, controls)
        self.closed = False
        self._widget: ExplorerWidget | None = None

    def set(self, **values: Any) -> None:
        """Move controls as a reader would, and draw once."""
        if unknown := values.keys() - self.controls.keys():
            raise KeyError(f"there is no control {min(unknown)}: set {', '.join(self.controls)}")
        self._show({name: self.controls[name].state(value) for name, value in values.items()})

    def open_at(self, control: str, value: str) -> "Explorer":
        """Start with one control moved, and let Reset return there. Both are given in words."""
        name = opening.control_called(control, self.controls)
        moved = copy.copy(self.controls[name])
        moved.start = opening.state_for(value, moved)
        # A new dict, so that the axes keep the limits that they have at the first setting.
        self.controls = self.controls | {name: moved}
        self._show({name: moved.start})
        self.current_picture()
        return self

    def reset(self) -> None:
        self._show({name: control.start for name, control in self.controls.items()})

    def update_page(self) -> None:
        """Show the present state in the notebook, after a `move`."""
        if self._widget:
            self._widget.push()

    def figure(self) -> "Figure":
        """The current setting as a matplotlib figure."""
        return self.current_picture().figure()

    def save(self, path: str | PathLike[str]) -> None:
        """Write the current setting to a .pdf, .svg or .png file, with the setting in words."""
        Path(path).expanduser().write_bytes(saved_figure.content(self, kind_of(path)))

    @property
    def widget(self) -> "ExplorerWidget":
        """Made when it is first needed, so that a script loads no widget library."""
        from bayeslab_draw.widget import ExplorerWidget

        self._widget = self._widget or ExplorerWidget(self)
        return self._widget

    def close(self) -> None:
        if self.closed:
            return
        if self._widget:
            self._widget.close()
        # The notebook's output history keeps this object, so let go of all that it holds.
        self.closed, self._widget = True, None
        del self.view, self.picture, self.controls, self._limits, self.painted
        gc.collect()  # the stored picture's figure is a cycle: left alone, several would pile up

    def __repr__(self) -> str:
        return "Explorer (closed)" if self.closed else super().__repr__()

    def _ipython_display_(self) -> None:
        if self.closed:
            print("This explorer was closed when the cell that made it ran again.")
        else:
            self.widget.show()

    def _show(self, changes: State) -> None:
        with self.lock:
            self.move(changes)
            self.update_page()
