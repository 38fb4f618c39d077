"""The controls that live on the picture. They give places; the view draws what stands there."""

import copy
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from bayeslab_draw.arguments import Floats, finite, whole
from bayeslab_draw.controls import Input
from bayeslab_draw.panel import Panel
from bayeslab_draw.ticks import number

Range = tuple[float, float]
ACTIONS = ("add", "move", "relabel", "remove")


class OnPicture(Input):
    """It acts on panel number `panel`, inside `x_range` and `y_range`, or else anywhere on it.

    With a `step` (one, or a pair for x and y), the hand puts things at multiples of it.
    """

    def __init__(
        self,
        label: str,
        panel: int,
        x_range: Range | None,
        y_range: Range | None,
        step: ArrayLike | None,
    ) -> None:
        if not isinstance(label, str):
            raise TypeError(f'start with a label, as in {type(self).__name__}("name", ...)')
        self.label, self.panel = label, whole("panel", panel, least=0)
        self.ranges: list[Any] = [x_range, y_range]
        self.steps = [0, 0] if step is None else (finite("step", step) * np.ones(2)).tolist()

    def placed(self, panels: Sequence[Panel]) -> Self:
        """A copy that knows how far it can go on these panels."""
        if not panels:
            raise ValueError(
                f"{self.label!r} is on the picture. Handles and points need a Picture: with a "
                "matplotlib figure, use a slider"
            )
        if self.panel >= len(panels):
            raise ValueError(
                f"{self.label!r} acts on panel {self.panel}, counting from 0, but the view gave "
                f"only {len(panels)}"
            )
        twin, panel = copy.copy(self), panels[self.panel]
        twin.ranges = [
            sorted(finite("a range", (axis.low, axis.high) if given is None else given).tolist())
            for given, axis in zip(self.ranges, (panel.x, panel.y))
        ]
        return twin

    def places(self, state: Any) -> Floats:
        """A row (x, y) for each thing that it holds. NaN stands for no particular x or y."""
        raise NotImplementedError

    def for_browser(self) -> dict[str, Any]:
        return {"panel": self.panel, "ranges": self.ranges, "steps": self.steps}

    def _demand_inside(self, places: Floats) -> None:
        for name, limits, values in zip("xy", self.ranges, places.T):
            if limits is not None and ((values < min(limits)) | (values > max(limits))).any():
                low, high = sorted(limits)
                raise ValueError(f"{self.label!r} must keep its {name} from {low:g} to {high:g}")


class Handle(OnPicture):
    """Something to drag, which starts at (`x`, `y`). Its value is that pair.

    If it `moves` along only "x" or "y", its value is that one number. Given only `x` or only `y`,
    it is a rule across the whole panel, and likewise gives one number.
    """

    def __init__(
        self,
        label: str,
        x: float | None = None,
        y: float | None = None,
        *,
        moves: str | None = None,
        panel: int = 0,
        x_range: Range | None = None,
        y_range: Range | None = None,
        step: ArrayLike | None = None,
    ) -> None:
        super().__init__(label, panel, x_range, y_range, step)
        given = "".join(name for name, at in (("x", x), ("y", y)) if at is not None)
        self.moves = moves or given
        if np.ndim(x) or not self.moves or self.moves not in given:  # type: ignore[arg-type]
            raise ValueError(
                'write a handle as Handle("outlier", x=1, y=2), Handle("threshold", x=1) or '
                'Handle("left end", x=0, y=2, moves="y")'
            )
        self.start = [at if at is None else float(finite(label, at, ndim=0)) for at in (x, y)]
        self._demand_inside(self.places(self.start))

    def value(self, state: list[float]) -> Any:
        return tuple(state) if self.moves == "xy" else state["xy".index(self.moves)]

    def state(self, value: Any) -> list[float | None]:
        given = finite(repr(self.label), value).ravel().tolist()
        if len(given) != len(self.moves):
            wanted = "a pair (x, y)" if self.moves == "xy" else f"one number, its {self.moves}"
            raise ValueError(f"{self.label!r} takes {wanted}, not {value!r}")
        moved = dict(zip(self.moves, given))
        state = [moved.get(name, at) for name, at in zip("xy", self.start)]
        self._demand_inside(self.places(state))
        return state

    def places(self, state: Any) -> Floats:
        return np.array([state], dtype=float)

    def say(self, state: list[float]) -> str:
        places = [state["xy".index(name)] for name in self.moves]
        words = ", ".join(number(at, abs(at) / 100, trim=True) for at in places)
        return f"({words})" if self.moves == "xy" else words

    def for_browser(self) -> dict[str, Any]:
        return super().for_browser() | {"kind": "handle", "moves": self.moves}


class Points(OnPicture):
    """Points that the reader `can` "add", "move", "relabel" or "remove": by default, all of these.

    `start` and the value have a row (x, y) for each point, oldest first. With `classes`, a list of
    names, a row is (x, y, label), where the label counts from 0.
    """

    def __init__(
        self,
        label: str,
        start: ArrayLike = (),
        *,
        can: str | Sequence[str] | None = None,
        classes: Sequence[str] = (),
        most: int = 500,
        panel: int = 0,
        x_range: Range | None = None,
        y_range: Range | None = None,
        step: ArrayLike | None = None,
    ) -> None:
        super().__init__(label, panel, x_range, y_range, step)
        self.classes, self.most = [str(name) for name in classes], whole("most", most, least=1)
        possible = [each for each in ACTIONS if each != "relabel" or len(self.classes) > 1]
        self.can = possible if can is None else [can] if isinstance(can, str) else list(can)
        if not self.can or set(self.can) - set(possible):
            raise ValueError(
                f'`can` lists some of {ACTIONS}, not {can!r}; "relabel" needs classes=["a", "b"]'
            )
        self.start = self.state(start)

    def value(self, state: list[list[float]]) -> Floats:
        return np.array(state, dtype=float).reshape(len(state), 2 + bool(self.classes))

    def state(self, value: Any) -> list[list[float]]:
        rows, row = finite(repr(self.label), value), "(x, y, label)" if self.classes else "(x, y)"
        if rows.size and rows.shape[1:] != (2 + bool(self.classes),):
            raise ValueError(
                f"{self.label!r} takes a row {row} for each point, but the shape is {rows.shape}: "
                f"try np.column_stack({row})"
            )
        if len(rows) > self.most:
            raise ValueError(f"{self.label!r} holds at most {self.most} points: raise `most`")
        if self.classes and rows.size and not np.isin(rows[:, 2], range(len(self.classes))).all():
            raise ValueError(f"a label of {self.label!r} is from 0 to {len(self.classes) - 1}")
        self._demand_inside(self.places(rows.tolist()))
        return rows.tolist()

    def places(self, state: Any) -> Floats:
        return self.value(state)[:, :2]

    def say(self, state: list[list[float]]) -> str:
        return "1 point" if len(state) == 1 else f"{len(state)} points"

    def for_browser(self) -> dict[str, Any]:
        extras = {"kind": "points", "can": self.can, "classes": self.classes, "most": self.most}
        return super().for_browser() | extras
