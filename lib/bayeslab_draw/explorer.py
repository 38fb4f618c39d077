"""An explorer: controls, and a function from their values to a picture."""

import contextlib
import copy
import gc
import sys
import threading
from collections.abc import Callable, Iterator
from os import PathLike
from typing import TYPE_CHECKING, Any

from bayeslab_draw.controls import Choice, NewSample
from bayeslab_draw.dragging import OnPicture
from bayeslab_draw.limits import Limits, State
from bayeslab_draw.picture import Picture, as_picture
from bayeslab_draw.shorthands import controls_for
from bayeslab_draw.snapshot import Snapshot

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from bayeslab_draw.widget import Widget

View = Callable[..., Any]

# Widgets live until they are closed, so running a cell again closes the explorers it last made.
_made_by: dict[str, tuple[str, list["Explorer"]]] = {}


def explore(view: View, /, *, alt: str = "", **controls: Any) -> "Explorer":
    """Show `view(**values)` live, with one control for each keyword. The first is the main one.

    The view returns a `Picture` or a matplotlib figure. A control may be one of `interact`'s
    shorthands, such as `a=(0, 3)`. `alt` says what the picture shows, for those who cannot see it.
    """
    explorer = Explorer(view, alt, controls)
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if request := getattr(shell, "parent_header", None):
        cell = request.get("metadata", {}).get("cellId") or explorer.alt
        run = request["header"]["msg_id"]
        last_run, made = _made_by.get(cell, (run, []))
        while made and last_run != run:
            made.pop().close()
        if cell:
            _made_by[cell] = run, [*made, explorer]
    return explorer


class Explorer:
    """`picture` is what shows now, and `error` is why the last move failed, if it did."""

    def __init__(self, view: View, alt: str, controls: dict[str, Any]) -> None:
        self.controls: dict[str, Any] = controls_for(view, controls)
        snapshot = Snapshot(view)
        self.view = snapshot(view)
        for name, control in self.controls.items():
            if isinstance(control, Choice):  # its options may be the notebook's functions
                self.controls[name] = control = copy.copy(control)
                control.values = snapshot(control.values)
        self.error: Exception | None = None
        self.closed = False
        self._lock = threading.RLock()  # JupyterLab before 4.7 sends moves on another thread
        self._widget: Widget | None = None
        self._painted: dict[int, dict[Any, str]] = {}  # for each panel, its last layers
        self._state = {name: control.start for name, control in self.controls.items()}
        self._limits = Limits(self._draw, self.controls)
        self.picture = self._limits.held(self._draw(self._state), self._state)
        self.alt = alt or self.picture.alt
        for name, control in self.controls.items():
            if isinstance(control, OnPicture):
                self.controls[name] = control = control.placed(self.picture.panels)
                control.received(control.start)

    @property
    def values(self) -> dict[str, Any]:
        return self._values_at(self._state)

    def set(self, **values: Any) -> None:
        """Move controls as a reader would, and draw once."""
        if unknown := values.keys() - self.controls.keys():
            raise KeyError(f"there is no control {min(unknown)}: set {', '.join(self.controls)}")
        self._show({name: self.controls[name].state(value) for name, value in values.items()})

    def reset(self) -> None:
        self._show({name: control.start for name, control in self.controls.items()})

    def figure(self) -> "Figure":
        """The current setting as a matplotlib figure."""
        return self._current().figure()

    def save(self, path: str | PathLike[str]) -> None:
        """Write the current setting to a .pdf, .svg or .png file."""
        self._current().save(path)

    @property
    def widget(self) -> "Widget":
        """Made when it is first needed, so that a script loads no widget library."""
        from bayeslab_draw.widget import Widget

        self._widget = self._widget or Widget(self)
        return self._widget

    def close(self) -> None:
        if self.closed:
            return
        if self._widget:
            self._widget.close()
        # The notebook's output history keeps this object, so let go of all that it holds.
        self.closed, self._widget = True, None
        del self.view, self.picture, self.controls, self._limits, self._painted
        gc.collect()  # the stored picture's figure is a cycle: left alone, several would pile up

    def __repr__(self) -> str:
        if self.closed:
            return "Explorer (closed)"
        return f"Explorer ({self._setting()})\n{self.picture.caption}"

    def _ipython_display_(self) -> None:
        if self.closed:
            print("This explorer was closed when the cell that made it ran again.")
        else:
            self.widget.show()

    def _setting(self) -> str:
        return ", ".join(
            f"{control.label}: {control.say(self._state[name])}"
            for name, control in self.controls.items()
            if not isinstance(control, NewSample)
        )

    def _values_at(self, state: State) -> dict[str, Any]:
        return {name: control.value(state[name]) for name, control in self.controls.items()}

    def _draw(self, state: State) -> Picture:
        with _figures_closed():
            return as_picture(self.view(**self._values_at(state)))

    def _picture_at(self, state: State) -> Picture:
        return self._limits.held(self._draw(state), state)

    def _move(self, changes: State) -> None:
        with self._lock:
            self._state = self._state | changes
            try:
                self.picture, self.error = self._picture_at(self._state), None
            except Exception as error:  # ipywidgets would leave the old picture and say nothing
                self.error = error

    def _show(self, changes: State) -> None:
        with self._lock:
            self._move(changes)
            if self._widget:
                self._widget.push()

    def _current(self) -> Picture:
        if self.error:
            raise ValueError(f"this setting has no picture: {self.error!r}") from self.error
        return self.picture


@contextlib.contextmanager
def _figures_closed() -> Iterator[None]:
    """pyplot would keep each figure that a view opens, and show them all under the cell."""

    def numbers() -> set[int]:
        pyplot = sys.modules.get("matplotlib.pyplot")
        return set(pyplot.get_fignums()) if pyplot else set()

    before = numbers()
    try:
        yield
    finally:
        for number in numbers() - before:
            sys.modules["matplotlib.pyplot"].close(number)
