"""A panel is marks on a pair of axes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayeslab_draw.arguments import Floats, real
from bayeslab_draw.marks import Mark

Reach = tuple[Floats, Floats]


@dataclass(frozen=True)
class Axis:
    """A labelled range. `ticks` lists positions, or maps each position to its words.

    A limit that is left out is fitted to the data.
    """

    label: str
    low: float = None  # type: ignore[assignment]  # None only until the panel is fitted
    high: float = None  # type: ignore[assignment]
    log: bool = False
    percent: bool = False
    ticks: Sequence[float] | Mapping[float, str] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.label, str) or np.ndim(self.low) or np.ndim(self.high):
            raise TypeError('write an axis as Axis("time") or Axis("time", 0, 10)')
        given = [limit for limit in (self.low, self.high) if limit is not None]
        if not np.isfinite(real("an axis", given)).all() or len(set(given)) < len(given):
            raise ValueError(f"axis {self.label!r} cannot run from {self.low} to {self.high}")
        if self.log and min(given, default=1) <= 0:
            raise ValueError(f"the log axis {self.label!r} needs positive limits")
        if self.ticks is not None and not isinstance(self.ticks, Mapping):
            object.__setattr__(self, "ticks", tuple(self.ticks))  # arrays do not compare with ==

    @property
    def is_open(self) -> bool:
        return self.low is None or self.high is None

    def share(self, values: Floats | float) -> Floats:
        """How far along the axis each value lies: 0 at `low`, and 1 at `high`."""
        low, high = self._ends
        return (self._scaled(values) - low) / (high - low)

    @cached_property
    def _ends(self) -> list[float]:
        return self._scaled(np.array([self.low, self.high])).tolist()

    def around(self, values: Floats) -> "Axis":
        """This axis, with any open limit put just outside `values`."""
        if not self.is_open:
            return self
        seen = np.append(values, [each for each in (self.low, self.high) if each is not None])
        seen = self._scaled(seen[np.isfinite(seen) & ((seen > 0) | (not self.log))])
        low, high = (seen.min(), seen.max()) if seen.size else (0, 1)
        size = max(abs(low), abs(high))
        margin = (high - low) / 25 if high - low > 1e-12 * size else size / 10 or 1
        ends = np.array([low - margin, high + margin])
        low, high = (10**ends if self.log else ends).tolist()
        return replace(
            self,
            low=low if self.low is None else self.low,
            high=high if self.high is None else self.high,
        )

    def _scaled(self, values: Floats | float) -> Floats:
        # Zero lies far below a log axis, so that a bar can stand on it.
        return np.log10(np.maximum(values, 1e-300)) if self.log else np.asarray(values, dtype=float)


class Panel:
    """Marks on a pair of axes, drawn in order. `width` is its share of the picture.

    With `equal`, a unit has the same length on both axes.
    """

    def __init__(
        self, x: Axis, y: Axis, *marks: Mark, title: str = "", width: float = 1, equal: bool = False
    ) -> None:
        if not (isinstance(x, Axis) and isinstance(y, Axis)):
            raise TypeError('a panel starts with two axes: Panel(Axis("x"), Axis("y"), mark, ...)')
        for mark in marks:
            if not isinstance(mark, Mark):
                raise TypeError(
                    f"a panel holds marks, not a {type(mark).__name__}: write "
                    'marks.line(x, y, "data") for a curve, and put a * before a list of marks'
                )
        self.x, self.y, self.marks = x, y, marks
        self.title, self.width, self.equal = title, width, equal

    def add(self, *marks: Mark) -> "Panel":
        """A new panel, with `marks` drawn over this one's."""
        return self._with(self.x, self.y, (*self.marks, *marks))

    def without_empty_marks(self) -> "Panel":
        """A new panel, whose legend lists only what is drawn."""
        drawn = [mark for mark in self.marks if (np.isfinite(mark.x) & np.isfinite(mark.y)).any()]
        return self._with(self.x, self.y, drawn)

    def _with(self, x: Axis, y: Axis, marks: Sequence[Mark]) -> "Panel":
        return Panel(x, y, *marks, title=self.title, width=self.width, equal=self.equal)


def fitted(panel: Panel, to: Reach | None = None) -> Panel:
    """`panel`, with its open limits fitted to its own marks, or else `to` the reach of others."""
    if not (panel.x.is_open or panel.y.is_open):
        return panel
    across, up = to or reach(panel.marks)
    return panel._with(panel.x.around(across), panel.y.around(up), panel.marks)


def reach(marks: Iterable[Mark]) -> Reach:
    """The few values of x, and of y, that settle the limits of any axis that shows `marks`."""
    across, up = [np.empty(0)], [np.empty(0)]
    for mark in marks:
        if mark.kind in ("shade", "regions", "message"):  # they take the panel as it comes
            continue
        half = mark.options["width"] / 2 if mark.kind == "bars" else 0
        if mark.kind != "hline":
            across += [mark.x.ravel() - half, mark.x.ravel() + half]
        if mark.kind != "vline":
            up.append(mark.y.ravel())
    return _extremes(np.concatenate(across)), _extremes(np.concatenate(up))


def _extremes(values: Floats) -> Floats:
    values = values[np.isfinite(values)]
    shown = values, values[values > 0]  # by an ordinary axis, and by a log axis
    return np.array([end for each in shown if each.size for end in (each.min(), each.max())])
