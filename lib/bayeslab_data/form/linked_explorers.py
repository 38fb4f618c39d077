"""Explorers that follow a form, and two controls that depend on its data."""

import contextlib
import threading
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from bayeslab_data.form.columns import Data
from bayeslab_data.form.left_out import runs
from bayeslab_data.scales import notice, to_draw
from bayeslab_draw.controlled_view import View
from bayeslab_draw.controls import Number
from bayeslab_draw.dragging import Points
from bayeslab_draw.explorer import Explorer
from bayeslab_draw.limits import State
from bayeslab_draw.picture import Picture
from bayeslab_draw.snapshot import Snapshot

Step = Callable[..., Any]
Settings = dict[str, list[Any]]  # for each control, its start and its state
# One for the forms and their explorers, which move each other. JupyterLab before 4.7 has threads.
LOCK = threading.RLock()


class TypedInput(Number):
    """A box for an input in its column's units. The view gets it as `data.x` would hold it."""

    def __init__(self, label: str = "predict at") -> None:
        super().__init__(label, 0)

    def received(self, state: Any) -> float:
        return self.start if state is None else super().received(state)

    def for_browser(self) -> dict[str, Any]:
        # The page never hears of a new start. With "dates", it sends 2024-01-31 as 20240131.
        return super().for_browser() | {"start": None, "dates": True}


class LeaveOut(Points):
    """A click leaves a row out, or puts it back. The view gets any results with every row in."""

    def __init__(self, label: str = "to leave out or put back") -> None:
        super().__init__(label, can="relabel", classes=["kept", "left out"], most=2000)
        self.ranges, self.rows, self.out = [(-1e300, 1e300)] * 2, np.zeros(0), set[int]()

    def say(self, state: list[list[float]]) -> str:
        return f"{len(self.out)} left out"

    def for_browser(self) -> dict[str, Any]:
        return super().for_browser() | {"start": []}  # so Reset puts back every row of any file


class Form(Protocol):
    """What an explorer needs of the form that it follows."""

    data: Data | None
    problem: str

    def set(self, **values: Any) -> None: ...

    def remember(self) -> None: ...


class LinkedExplorer(Explorer):
    """An explorer of a form's data, which is drawn again whenever they change."""

    def __init__(
        self, form: Form, steps: list[Step], view: View, alt: str, controls: dict[str, Any]
    ) -> None:
        self.form, self.name, self.controls = form, view.__name__, controls
        self._steps = {step: Snapshot(step)(step) for step in steps}
        self._view, changes = Snapshot(view)(view), self._take_up_data()
        super().__init__(lambda **values: self._picture(values), alt, controls)
        self.lock, self.view.__name__ = LOCK, self.name
        if self.state != self.state | changes:
            super().move(changes)

    def follow(self, form: Form) -> None:
        """Redraw for this form's new data."""
        self.form = form
        super().move(self._take_up_data())
        self.update_page()

    def settings(self) -> Settings:
        """What to store. The rows that are left out are the form's to store."""
        return {name: [each.start, self.state[name]] for name, each in self._own_controls().items()}

    def restore(self, settings: Settings) -> None:
        changes: State = {}
        for name, control in self._own_controls().items():
            with contextlib.suppress(KeyError, TypeError, ValueError):  # the cell has been edited
                start, state = settings[name]
                if start == control.start:  # or else a given has been changed
                    changes[name] = control.received(state)
        if self.state != self.state | changes:
            super().move(changes)
            self.update_page()

    def move(self, changes: State) -> None:
        """A click on a point goes to the form, which redraws all its explorers."""
        with LOCK:
            own = self._own_controls()
            super().move({name: changes[name] for name in changes.keys() & own.keys()})
            self.form.remember()
            for name in changes.keys() - own.keys():
                self._leave_out(self.controls[name], changes[name], self.state[name])

    def _leave_out(self, control: LeaveOut, now: list[list[float]], before: list[Any]) -> None:
        are_same_points = [point[:2] for point in now] == [point[:2] for point in before]
        if not self.form.data or (now and not are_same_points):  # it was a click on older data
            return
        clicked = {row for row, point in zip(control.rows.tolist(), now) if point[2]}
        unseen = control.out - set(control.rows.tolist()) if now else set()
        if clicked | unseen != control.out:
            self.form.set(leave_out=", ".join(runs([*clicked | unseen])))

    def _own_controls(self) -> dict[str, Any]:
        return {name: c for name, c in self.controls.items() if not isinstance(c, LeaveOut)}

    def _take_up_data(self) -> State:
        if (data := self.form.data) is None:
            return {}
        changes: State = {}
        every = data.every or data
        for name, control in self.controls.items():
            if isinstance(control, TypedInput):
                if (start := data.x_scale.to_type(every.x)) != control.start:
                    control.start = changes[name] = start
            elif isinstance(control, LeaveOut):
                drawn = to_draw(every.x, every.y)
                control.rows, control.out = every.rows[drawn], set(data.left_out)
                places = every.x[drawn], every.y[drawn]
                control.start = np.c_[*places, 0 * drawn].tolist()
                changes[name] = np.c_[*places, np.isin(control.rows, data.left_out)].tolist()
        return changes

    def _picture(self, values: dict[str, Any]) -> Picture:
        if (data := self.form.data) is None:
            return notice(self.form.problem)
        for name, control in self.controls.items():
            if isinstance(control, TypedInput):
                values[name] = data.x_scale.from_typed(values[name], data.origin)
            elif isinstance(control, LeaveOut):
                values[name] = data.every and self._results(data.every)[-1]
        return self._view(data, *self._results(data), **values)

    def _results(self, data: Data) -> list[Any]:
        results: list[Any] = []
        for written, step in self._steps.items():
            if written not in data.results:
                data.results[written] = step(data, *results)
            results.append(data.results[written])
        return results
