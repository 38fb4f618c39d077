"""What each mark is drawn with, so that the two painters cannot differ. Sizes are in points."""

import textwrap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayeslab_draw import style
from bayeslab_draw.marks import Mark

_OPEN_MARKERS = ("x", "+", "|", "_")


class Stroke(NamedTuple):
    dashes: str
    width: float
    alpha: float


class Dots(NamedTuple):
    marker: str
    size: float
    filled: bool
    edge: float
    alpha: float


def stroke(mark: Mark, key: bool = False) -> Stroke | None:
    """A `key`, in a legend, is never too faint to make out."""
    if mark.kind not in ("line", "vline", "hline"):
        return None
    look, options = style.look(mark.role), mark.options
    alpha = max(options["alpha"], 0.6 * key)
    return Stroke(options["dashes"] or look.dashes, options["width"] or look.width, alpha)


def dots(mark: Mark, key: bool = False) -> Dots | None:
    look, options = style.look(mark.role), mark.options
    if mark.kind == "points":
        marker, size = options["marker"] or look.marker, options["size"]
        edge = 2 if options["hollow"] or marker in _OPEN_MARKERS else 0
        size, alpha = (min(max(size, 7), 12), 1) if key else (size, options["alpha"])
        return Dots(marker, size, not options["hollow"], edge, alpha)
    if options.get("dots") and (key or mark.y.ndim == 1):
        return Dots(look.marker, 7, True, 1, max(options["alpha"], 0.6 * key))
    return None


def hatch(mark: Mark) -> str | None:
    return style.look(mark.role).hatch if mark.kind == "bars" else None


def wash(mark: Mark) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """For `shade` and `regions`: RGBA colours, and the grid as indices into them."""
    roles, strength = mark.options["roles"], mark.options["alpha"]
    colours = np.array([list(bytes.fromhex(style.look(role).colour[1:])) for role in roles])
    grid = np.atleast_2d(mark.y)
    if mark.kind == "regions":
        which, amount, index = np.arange(len(roles)), np.ones(len(roles)), grid
    else:
        level = np.linspace(0, 1, 129)
        two = len(roles) > 1
        which, amount = (level >= 0.5) * two * 1, abs(2 * level - 1) if two else level
        index = np.round(128 * np.clip(np.nan_to_num(grid, nan=0.5 * two), 0, 1))
    palette = np.column_stack([colours[which], np.round(255 * strength * amount)])
    return palette.astype(np.uint8), (index % len(palette)).astype(np.uint8)


def lines_of(mark: Mark, width: float) -> list[str]:
    """The words of a `text`, or of a `message` broken to suit axes `width` pixels wide."""
    words = str(mark.options["words"])
    return (
        textwrap.wrap(words, max(int(width / 17), 8))
        if mark.kind == "message"
        else words.split("\n")
    )
