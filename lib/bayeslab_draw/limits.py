"""Limits for the axes that a view leaves open, so that they hold still as the controls move."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from bayeslab_draw import marks
from bayeslab_draw.controls import Choice, Input, NewSample, Slider
from bayeslab_draw.dragging import OnPicture
from bayeslab_draw.panel import Reach, fitted, reach
from bayeslab_draw.picture import Picture

State = dict[str, Any]


class AxisLimits:
    """Fitted once to all that the sliders show, and again for each row of buttons' choice."""

    def __init__(self, draw: Callable[[State], Picture], controls: Mapping[str, Input]) -> None:
        self._draw, self._controls = draw, controls
        self._reached: dict[tuple[int, ...], dict[int, Reach]] = {}

    def held(self, picture: Picture, state: State) -> Picture:
        if not any(panel.x.is_open or panel.y.is_open for panel in picture.panels):
            return picture
        choices = {n: state[n] for n, each in self._controls.items() if isinstance(each, Choice)}
        if (key := tuple(choices.values())) not in self._reached:
            self._reached[key] = self._explore(choices)
        reached = self._reached[key]
        panels = (fitted(panel, reached.get(at)) for at, panel in enumerate(picture.panels))
        return Picture(*panels, alt=picture.alt, caption=picture.caption)

    def _explore(self, choices: State) -> dict[int, Reach]:
        """For each panel, the reach of all the marks that were seen in it."""
        start = {name: each.start for name, each in self._controls.items()} | choices
        seen: dict[int, list[marks.Mark]] = {}
        for state in self._trials(start):
            # A setting that fails will say so if the reader gets there.
            with contextlib.suppress(Exception), np.errstate(all="ignore"):
                for at, panel in enumerate(self._draw(state).panels):
                    seen.setdefault(at, []).extend(panel.marks)
        for name, each in self._controls.items():
            if isinstance(each, OnPicture):
                seen.setdefault(each.panel, []).append(marks.points(*each.places(start[name]).T))
        return {at: reach(each) for at, each in seen.items()}

    def _trials(self, start: State) -> Iterator[State]:
        """Each slider along its length, the corners of the first four, and a few new samples."""
        yield start
        ends = {}
        for name, each in self._controls.items():
            if isinstance(each, NewSample):
                yield from (start | {name: at} for at in range(1, 5))
            elif isinstance(each, Slider):
                ends[name] = (0, len(each.values) - 1)
                spread = np.unique(np.linspace(*ends[name], 13).round().astype(int))
                yield from (start | {name: at} for at in spread.tolist())
        if len(ends) > 1:
            for corner in itertools.product(*list(ends.values())[:4]):
                yield start | dict(zip(ends, corner))
