"""Arrays of places as the text of SVG paths, in whole units, each step relative to the last."""

import functools
import math

import numpy as np

from bayeslab_draw.arguments import Floats

_PLUS = [(-1, -3), (1, -3), (1, -1), (3, -1), (3, 1), (1, 1)]
_PLUS += [(-x, -y) for x, y in _PLUS]
_CROSS = [(-1, -2), (0, -1), (1, -2), (2, -1), (1, 0), (2, 1)]
_CROSS += [(-x, -y) for x, y in _CROSS]
_STAR = np.pi / 5 * np.arange(10)
# matplotlib's markers, one unit across, with y downwards.
_OUTLINES = {
    "s": np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2,
    "D": np.array([(0, -1), (1, 0), (0, 1), (-1, 0)]) / math.sqrt(2),
    "d": np.array([(0, -1), (0.6, 0), (0, 1), (-0.6, 0)]) / math.sqrt(2),
    "^": np.array([(0, -1), (1, 1), (-1, 1)]) / 2,
    "v": np.array([(0, 1), (1, -1), (-1, -1)]) / 2,
    "<": np.array([(-1, 0), (1, -1), (1, 1)]) / 2,
    ">": np.array([(1, 0), (-1, -1), (-1, 1)]) / 2,
    "P": np.array(_PLUS) / 6,
    "X": np.array(_CROSS) / 4,
    "*": (np.array([np.sin(_STAR), -np.cos(_STAR)]) * ([0.5, 0.191] * 5)).T,
}
_STROKES = {"|": [(0, 1)], "_": [(1, 0)], "+": [(0, 1), (1, 0)], "x": [(1, 1), (1, -1)]}


def curve(places: Floats, size: tuple[int, int], margin: int) -> str:
    """A line through the rows of `places`, broken at NaN, and cut off `margin` outside `size`."""
    low, high = -margin, np.add(size, margin)
    if ((places >= low) & (places <= high)).all():
        return _steps(_thinned(places)) if len(places) > 1 else ""
    # A browser would dash all of a line that runs a mile out of sight. So cut each step to the box.
    start, step = places[:-1], np.diff(places, axis=0)
    with np.errstate(all="ignore"):
        edges = np.stack([(low - start) / step, (high - start) / step])
        enter = np.maximum(edges.min(axis=0).max(axis=1), 0)
        leave = np.minimum(edges.max(axis=0).min(axis=1), 1)
    kept = np.flatnonzero(enter <= leave)
    if not kept.size:
        return ""
    first, last = (
        np.clip(start[kept] + share[kept, None] * step[kept], low, high) for share in (enter, leave)
    )
    is_new = np.append(True, (np.diff(kept) > 1) | (enter[kept[1:]] > 0))
    begins = np.flatnonzero(is_new).tolist()
    if len(begins) == len(kept):  # separate strokes, such as residuals
        ends = np.round(np.hstack([first, last])).astype(int)
        return "M%d %d %d %d" * len(kept) % tuple(ends.ravel().tolist())
    pieces = zip(begins, [*begins[1:], len(kept)])
    return "".join(_steps(_thinned(np.vstack([first[a], last[a:b]]))) for a, b in pieces)


def outline(places: Floats) -> str:
    return _steps(places) + "z"


def rectangles(left: Floats, right: Floats, low: Floats, high: Floats) -> str:
    sides = np.round(np.column_stack([left, low, high, right, low])).astype(int)
    return "M%d %dV%dH%dV%dz" * len(sides) % tuple(sides.ravel().tolist())


def stamps(places: Floats, shape: str, between: str = "") -> str:
    """`shape` at each place."""
    numbers = np.round(places).astype(int).ravel().tolist()
    return between.join([f"M%d %d{shape}"] * len(places)) % tuple(numbers)


@functools.lru_cache(maxsize=256)
def marker(name: str, size: float) -> str:
    """A marker about the pen's place. One that is not known here is a circle."""
    if name in _OUTLINES:
        return "m" + outline(_OUTLINES[name] * size)[1:]
    half = round(size / (4 if name == "." else 2))
    if name in _STROKES:
        ends = [(x * half, y * half) for x, y in _STROKES[name]]
        return "".join(f"m{-x} {-y}l{2 * x} {2 * y}m{-x} {-y}" for x, y in ends)
    return f"m{-half} 0a{half} {half} 0 1 0 {2 * half} 0 {half} {half} 0 1 0 {-2 * half} 0z"


def _thinned(places: Floats) -> Floats:
    """Without the corners that are too slight to see, since a browser spends its time on corners.

    A run of 2, 4, 8 or 16 steps becomes one, if no place moves by more than rounding moves it.
    """
    if len(places) < 32:
        return places
    points, kept = places[:, 0] + 1j * places[:, 1], np.ones(len(places), dtype=bool)
    for run in (2, 4, 8, 16):
        end = (len(points) - 1) // run * run
        first, last = points[:end:run, None], points[run : end + 1 : run, None]
        chords = first + (last - first) * (np.arange(run) / run)
        is_straight = (np.abs(points[:end].reshape(-1, run) - chords) <= 0.5).all(axis=1)
        kept[:end].reshape(-1, run)[is_straight, 1:] = False
    return places[kept]


def _steps(places: Floats) -> str:
    whole = np.round(places).astype(int)
    steps = " ".join(map(str, (whole[1:] - whole[:-1]).ravel().tolist()))
    return f"M{whole[0, 0]} {whole[0, 1]}l{steps.replace(' -', '-')}"
