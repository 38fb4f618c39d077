"""Panels for naive Bayes."""

from collections.abc import Sequence

import numpy as np

from bayeslab._numerics.validate import Floats
from bayeslab_draw import marks
from bayeslab_draw.picture import Axis, Panel


def votes(names: Sequence[str], terms: Floats, low: float, high: float) -> Panel:
    """The prior's log-odds, each feature's term, and their sum. An infinite bar runs to the top."""
    values = np.append(terms, terms.sum())
    at, heights = np.arange(len(values)), values.clip(low, 0.88 * high)
    words = [f"{value:+z.2f}".replace("inf", "∞").replace("-", "−") for value in values]
    above = np.maximum(heights, 0) + 0.05 * (high - low)
    return Panel(
        Axis("term", -0.6, at[-1] + 0.6, ticks=dict(enumerate(["prior", *names, "total"]))),
        Axis("log-odds of yes", low, high),
        marks.hline(0),
        marks.bars(at[:1], heights[:1], "prior"),
        marks.bars(at[1:-1], heights[1:-1], "likelihood"),
        marks.bars(at[-1:], heights[-1:], "posterior"),
        *map(marks.text, at.tolist(), above, words),
    )


def plane(examples: Floats, side: float, *under: marks.Mark) -> Panel:
    """Rows of (x, y, label), drawn over any other marks, on a plane twice as wide as `side`."""
    groups = (examples[examples[:, 2] == label] for label in (0, 1))
    return Panel(
        Axis("first feature", 0, 2 * side),
        Axis("second feature", 0, side),
        *under,
        *(
            marks.points(rows[:, 0], rows[:, 1], f"class {label}", f"class {label}", size=12)
            for label, rows in enumerate(groups)
        ),
        equal=True,
    )


def fitted(x: Floats, y: Floats, scores: Floats, means: Floats, sds: Floats) -> list[marks.Mark]:
    """The chance of class 1 on a grid, the boundary, and a ring two sds round each class's mean."""
    turn = np.linspace(0, 2 * np.pi, 61)
    rings = means[..., None] + 2 * sds[..., None] * np.array([np.cos(turn), np.sin(turn)])
    return [
        marks.shade((1 + np.tanh(scores / 2)) / 2, ["class 0", "class 1"], strength=0.25),
        *(marks.line(ring[0], ring[1], f"class {label}") for label, ring in enumerate(rings)),
        marks.contours(x, y, scores, 0, "posterior"),
    ]


def calibration(claimed: Floats, achieved: Floats) -> Panel:
    return Panel(
        Axis("how sure it claimed to be", 0.48, 1.02, percent=True),
        Axis("share right", -0.02, 1.02, percent=True),
        marks.line([0.5, 1], [0.5, 1], "truth", "calibrated"),
        marks.line(claimed, achieved, "posterior", "held-out tumours", dots=True),
    )


def bands(edges: Sequence[float], right: Floats, wrong: Floats, total: int) -> Panel:
    """How many answers were right and wrong in each band of sureness."""
    at, words = range(len(right)), (f"{100 * a:g}–{100 * b:g}" for a, b in zip(edges, edges[1:]))
    return Panel(
        Axis("how sure, in per cent", -0.6, len(right) - 0.4, ticks=dict(enumerate(words))),
        Axis("tumours", 0, total),
        marks.bars(at, wrong, "error", "wrong"),
        marks.bars(at, right, "faint", "right", bottom=wrong),
    )
