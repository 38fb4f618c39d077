"""Explorers that follow a form, and two controls that depend on its data."""

import contextlib
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from bayeslab_data.form.columns import Data, runs
from bayeslab_data.scales import notice, to_draw
from bayeslab_draw.controls import Number
from bayeslab_draw.dragging import Points
from bayeslab_draw.explorer import Explorer, View
from bayeslab_draw.limits import State
from bayeslab_draw.picture import Picture
from bayeslab_draw.snapshot import Snapshot

Step = Callable[..., Any]
# One for the forms and their explorers, which move each other. JupyterLab before 4.7 has threads.
LOCK = threading.RLock()


class TypedInput(Number):
    """A box for an input in its column's units. The view gets it as `data.x` would hold it."""

    def __init__(self, label: str = "predict at") -> None:
        super().__init__(label, 0)

    def received(self, state: Any) -> float:
        return self.start if state is None else super().received(state)

    def for_browser(self) -> dict[str, Any]:
        return super().for_browser() | {"start": None}  # the page never hears of a new start


class LeaveOut(Points):
    """A click leaves a row out, or puts it back. The view gets any results with every row in."""

    def __init__(self, label: str = "to leave out or put back") -> None:
        super().__init__(label, can="relabel", classes=["kept", "left out"], most=2000)
        self.ranges, self.rows, self.out = [(-1e300, 1e300)] * 2, np.zeros(0), set[int]()

    def say(self, state: list[list[float]]) -> str:
        return f"{len(self.out)} left out"

    def for_browser(self) -> dict[str, Any]:
        return super().for_browser() | {"start": []}  # so Reset puts back every row of any file


class Following(Explorer):
    def __init__(self, form: Any, steps: list[Step], view: View, alt: str, controls: dict) -> None:
        self.form, self.name, self.controls = form, view.__name__, controls
        self._steps = {step: Snapshot(step)(step) for step in steps}
        self._view, changes = Snapshot(view)(view), self._take_up_data()
        super().__init__(lambda **values: self._picture(values), alt, controls)
        self._lock, self.view.__name__ = LOCK, self.name
        for name, (start, state) in form._choices.get("explorers", {}).get(self.name, {}).items():
            with contextlib.suppress(KeyError, TypeError, ValueError):  # the cell has been edited
                if start == self.controls[name].start:  # or else a given has been changed
                    changes[name] = self.controls[name].received(state)
        if self._state != self._state | changes:
            super()._move(changes)

    def follow(self) -> None:
        """Redraw for the form's new data."""
        super()._move(self._take_up_data())
        if self._widget:
            self._widget.push()

    def _take_up_data(self) -> State:
        changes: State = {}
        for name, control in self.controls.items() if (data := self.form.data) else ():
            every = data.every or data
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

    def _move(self, changes: State) -> None:
        with LOCK:
            plain = {n: c for n, c in self.controls.items() if not isinstance(c, LeaveOut)}
            super()._move({name: changes[name] for name in changes.keys() & plain.keys()})
            self.form._remember(self.name, {n: [c.start, self._state[n]] for n, c in plain.items()})
            for name in changes.keys() - plain.keys():
                control, now, before = self.controls[name], changes[name], self._state[name]
                if self.form.data and [row[:2] for row in now] in ([], [row[:2] for row in before]):
                    clicked = {row for row, point in zip(control.rows.tolist(), now) if point[2]}
                    unseen = control.out - set(control.rows.tolist()) if now else set()
                    if clicked | unseen != control.out:
                        self.form.set(leave_out=", ".join(runs([*clicked | unseen])))
