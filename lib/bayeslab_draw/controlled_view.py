"""A view and the state of its controls: the part of an explorer that knows nothing of a page."""

import contextlib
import copy
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from bayeslab_draw.controls import Choice, NewSample
from bayeslab_draw.dragging import OnPicture
from bayeslab_draw.limits import AxisLimits, State
from bayeslab_draw.picture import Picture, as_picture
from bayeslab_draw.shorthands import controls_for
from bayeslab_draw.snapshot import Snapshot

View = Callable[..., Any]


class ControlledView:
    """`picture` is what shows now, and `error` is why the last move failed, if it did.

    `state` holds each control's state, as plain data. Only `move` changes it. Hold `lock` to read
    several of these together: JupyterLab before 4.7 sends moves on another thread.
    """

    def __init__(self, view: View, alt: str, controls: Mapping[str, Any]) -> None:
        self.controls: dict[str, Any] = controls_for(view, controls)
        snapshot = Snapshot(view)
        self.view = snapshot(view)
        for name, control in self.controls.items():
            if isinstance(control, Choice):  # its options may be the notebook's functions
                self.controls[name] = control = copy.copy(control)
                control.values = snapshot(control.values)
        self.error: Exception | None = None
        self.lock = threading.RLock()
        self.painted: dict[int, dict[Any, str]] = {}  # each panel's last SVG layers, to use again
        self.state: State = {name: control.start for name, control in self.controls.items()}
        self._limits = AxisLimits(self._draw, self.controls)
        self.picture = self.picture_at(self.state)
        self.alt = alt or self.picture.alt
        for name, control in self.controls.items():
            if isinstance(control, OnPicture):
                self.controls[name] = control = control.placed(self.picture.panels)
                control.received(control.start)

    @property
    def values(self) -> dict[str, Any]:
        """What the view is given for each control."""
        return self._values_at(self.state)

    def setting_in_words(self) -> str:
        return ", ".join(
            f"{control.label}: {control.say(self.state[name])}"
            for name, control in self.controls.items()
            if not isinstance(control, NewSample)
        )

    def picture_at(self, state: State) -> Picture:
        """The picture for any state. No control moves."""
        return self._limits.held(self._draw(state), state)

    def move(self, changes: State) -> None:
        """Give some controls new states, and draw. It tells no page, and it never raises."""
        with self.lock:
            self.state = self.state | changes
            try:
                self.picture, self.error = self.picture_at(self.state), None
            except Exception as error:  # ipywidgets would leave the old picture and say nothing
                self.error = error

    def current_picture(self) -> Picture:
        """`picture`, or a ValueError if the last move failed and left it out of date."""
        if self.error:
            raise ValueError(f"this setting has no picture: {self.error!r}") from self.error
        return self.picture

    def __repr__(self) -> str:
        return f"Explorer ({self.setting_in_words()})\n{self.picture.caption}"

    def _values_at(self, state: State) -> dict[str, Any]:
        return {name: control.value(state[name]) for name, control in self.controls.items()}

    def _draw(self, state: State) -> Picture:
        with _figures_closed():
            return as_picture(self.view(**self._values_at(state)))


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
