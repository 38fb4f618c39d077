"""The things that a panel can show. A mark holds arrays and a role; a painter draws it.

The role ("prior", "posterior", "truth", ...) picks the colour and pattern from `style.LOOKS`.
A mark with a label goes in the legend, even when its arrays are empty.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayeslab_draw import style
from bayeslab_draw.arguments import Floats, real


@dataclass(frozen=True, eq=False)
class Mark:
    kind: str
    role: str
    label: str
    x: Floats
    y: Floats
    options: dict[str, Any] = field(default_factory=dict)

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Mark)
            and (self.kind, self.role, self.label) == (other.kind, other.role, other.label)
            and self.options == other.options
            and np.array_equal(self.x, other.x, equal_nan=True)
            and np.array_equal(self.y, other.y, equal_nan=True)
        )


def _mark(kind: str, role: str, label: str, x: ArrayLike, y: ArrayLike, **options: Any) -> Mark:
    style.look(role)
    xs, ys = np.array(real("x", x), ndmin=1), np.array(real("y", y), ndmin=1)
    try:
        xs, ys = np.broadcast_arrays(xs, ys)
    except ValueError:
        raise ValueError(f"mismatched shapes: x is {xs.shape} and y is {ys.shape}") from None
    return Mark(kind, role, label, xs, ys, options)


def line(
    x: ArrayLike,
    y: ArrayLike,
    role: str = "data",
    label: str = "",
    *,
    width: float | None = None,
    dashes: str | None = None,
    alpha: float = 1,
    dots: bool = False,
) -> Mark:
    """A curve, or one for each row of `y`. `dashes` is solid, dashed, dotted or dashdot."""
    return _mark("line", role, label, x, y, width=width, dashes=dashes, alpha=alpha, dots=dots)


def segments(
    x0: ArrayLike,
    y0: ArrayLike,
    x1: ArrayLike,
    y1: ArrayLike,
    role: str = "data",
    label: str = "",
    **look: Any,
) -> Mark:
    """Straight strokes from (x0, y0) to (x1, y1), such as residuals. Options as for `line`."""
    ends = np.stack(np.broadcast_arrays(x0, x1, y0, y1), axis=-1)
    return line(ends[..., :2], ends[..., 2:], role, label, **look)


def vline(x: float, role: str = "guide", label: str = "", **look: Any) -> Mark:
    """A line from the bottom of the panel to the top. Options as for `line`."""
    mark = line(x, [0, 1], role, label, **look)
    return Mark("vline", role, label, mark.x, mark.y, mark.options)


def hline(y: float, role: str = "guide", label: str = "", **look: Any) -> Mark:
    """A line across the panel. Options as for `line`."""
    mark = line([0, 1], y, role, label, **look)
    return Mark("hline", role, label, mark.x, mark.y, mark.options)


def contours(
    x: ArrayLike,
    y: ArrayLike,
    z: ArrayLike,
    levels: ArrayLike,
    role: str = "data",
    label: str = "",
    **look: Any,
) -> Mark:
    """Level curves of `z`, which has a row for each y and a column for each x."""
    from contourpy import contour_generator

    tracer = contour_generator(x, y, z, line_type="Separate")
    gap = np.full((1, 2), np.nan)
    curves = [curve for level in np.atleast_1d(levels) for curve in tracer.lines(level)]
    path = np.vstack([gap, *(part for curve in curves for part in (np.asarray(curve), gap))])
    return line(path[:, 0], path[:, 1], role, label, **look)


def points(
    x: ArrayLike,
    y: ArrayLike,
    role: str = "data",
    label: str = "",
    *,
    size: float = 7,
    marker: str | None = None,
    hollow: bool = False,
    alpha: float = 1,
) -> Mark:
    return _mark("points", role, label, x, y, size=size, marker=marker, hollow=hollow, alpha=alpha)


def band(
    x: ArrayLike,
    low: ArrayLike,
    high: ArrayLike,
    role: str = "data",
    label: str = "",
    *,
    alpha: float = 0.2,
) -> Mark:
    """The area between two curves. The mark's `y` has two rows: low and high."""
    return _mark("band", role, label, x, np.broadcast_arrays(low, high, x)[:2], alpha=alpha)


def bars(
    x: ArrayLike,
    height: ArrayLike,
    role: str = "data",
    label: str = "",
    *,
    bottom: ArrayLike = 0,
    width: float = 0.8,
    alpha: float = 1,
) -> Mark:
    """Upright bars. The mark's `y` has two rows: bottoms and tops."""
    ends = np.broadcast_arrays(bottom, np.add(bottom, height), np.atleast_1d(x))[:2]
    return _mark("bars", role, label, x, ends, width=width, alpha=alpha)


def shade(
    values: ArrayLike,
    roles: str | Sequence[str],
    label: str = "",
    *,
    smooth: bool = True,
    strength: float = 0.6,
) -> Mark:
    """Colour the whole panel from a grid, whose first row is at the bottom; NaN stays white.

    With one role, 0 is white and 1 is its colour. With two, 0 and 1 are theirs and 0.5 is white.
    The grid's cells tile the panel. Put this mark first: it hides what is under it.
    """
    names = (roles,) if isinstance(roles, str) else tuple(roles)
    return _mark("shade", names[-1], label, 0, values, roles=names, smooth=smooth, alpha=strength)


def regions(index: ArrayLike, roles: Sequence[str], *, strength: float = 0.35) -> Mark:
    """Like `shade`, with cell (i, j) in the colour of `roles[index[i, j]]`."""
    return _mark("regions", roles[0], "", 0, index, roles=tuple(roles), alpha=strength)


def text(x: float, y: float, words: str, role: str = "data", *, align: str = "center") -> Mark:
    """Words at a point."""
    return _mark("text", role, "", x, y, words=words, align=align)


def message(words: str) -> Mark:
    """A notice in the middle of the panel, to say why there is no answer to draw."""
    return _mark("message", "error", "", 0.5, 0.5, words=words)
