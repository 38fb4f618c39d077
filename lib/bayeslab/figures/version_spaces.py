"""Panels for rectangles on a square field. A box is (left, right, bottom, top), counted from 1."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayeslab._numerics.validate import Floats
from bayeslab_draw import marks
from bayeslab_draw.marks import Mark
from bayeslab_draw.picture import Axis, Panel


def ground(title: str, shading: ArrayLike, width: float = 1) -> Panel:
    """The ruled field. `shading` has a value from 0 to 1 for each square, bottom row first."""
    side = round(np.size(shading) ** 0.5)
    lines, end = np.arange(0.5, side + 1), side + 0.5
    across, up = (Axis(name, 0.5, end, ticks=range(1, side + 1)) for name in ("warmth", "moisture"))
    tones = marks.shade(np.reshape(shading, (side, side)), "posterior", smooth=False, strength=0.5)
    return Panel(across, up, tones, title=title, width=width, equal=True).add(
        marks.segments(lines, 0.5, lines, end, "faint", width=0.8),
        marks.segments(0.5, lines, end, lines, "faint", width=0.8),
    )


def outline(box: ArrayLike | None, role: str, label: str, inset: float = 0.04, **look: Any) -> Mark:
    """Different insets keep two outlines apart where their edges coincide."""
    if box is None:
        return marks.line([], [], role, label, **look)
    left, right, bottom, top = np.add(box, (0.5 - inset) * np.array([-1, 1, -1, 1]))
    across, up = [left, right, right, left, left], [bottom, bottom, top, top, bottom]
    return marks.line(across, up, role, label, **look)


def examples(squares: NDArray, labels: NDArray) -> tuple[Mark, Mark]:
    x, y = squares.T
    grew = marks.points(x[labels], y[labels], "class 1", "grows", size=13)
    return grew, marks.points(x[~labels], y[~labels], "data", "dies", size=9, marker="x")


def rings(squares: NDArray, role: str, label: str = "") -> Mark:
    marker = "s" if role == "choice" else "o"  # a pink ring would look like a handle
    x, y = squares.T
    return marks.points(x, y, role, label, size=23, marker=marker, hollow=True)


def posterior_of_each(posterior: Floats) -> Panel:
    (alive,) = np.nonzero(posterior)
    return Panel(
        Axis(
            "all the rectangles, in a row", -len(posterior) / 40, 1.025 * len(posterior), ticks=[]
        ),
        Axis("probability (log scale)", 0.4 / len(posterior), 1.5, log=True),
        marks.hline(1 / len(posterior), "prior", "prior"),
        marks.points(alive, posterior[alive], "posterior", "posterior", size=7),
        title="The survivors",
    )


def survivors(counts: NDArray, greedy: NDArray) -> Panel:
    """The size of the version space before any example, and after each one so far.

    The `greedy` learner's sizes are clues to the truth, so they show only once it is found.
    """
    shown = greedy if counts[-1] == 1 else np.empty(0)
    return Panel(
        Axis("examples seen"),
        Axis("rectangles left (log scale)", 0.7, 1.5 * counts[0], log=True),
        marks.line(range(len(counts)), counts, "posterior", "you"),
        marks.line(range(len(shown)), shown, "other", "greedy"),
        marks.points(len(counts) - 1, counts[-1], "choice", size=14),
        title="The version space",
    )


def score(counts: NDArray, greedy: NDArray) -> str:
    """The caption that goes with `survivors`."""
    before, left = counts[-2:]
    found, rival = np.sum(counts > 1), np.sum(greedy > 1)
    verdict = "You win" if found < rival else "A draw" if found == rival else "It wins"
    return (
        f"Examples: {len(counts) - 1}. Rectangles left: {left:,} of {counts[0]:,}, each with "
        f"posterior {1 / left:.4f}. The evidence is {left / counts[0]:.4f}.\n"
    ) + (
        f"The newest example struck out {before - left:,} of {before:,}."
        if left > 1
        else f"Found after {found} examples. The greedy learner needs {rival}. {verdict}."
    )


def by_mistakes(mistakes: NDArray, posterior: Floats | None) -> Panel:
    """The prior and posterior, added up over the rectangles with each number of mistakes."""
    counts = np.arange(mistakes.max() + 1)
    totals = 0 * counts if posterior is None else np.bincount(mistakes, posterior)
    empty = marks.message("Every rectangle has likelihood 0, so there is no posterior.")
    return Panel(
        Axis("labels that a rectangle gets wrong"),
        Axis("total probability", 0, 1.03, percent=True),
        marks.bars(counts, totals, "posterior", "posterior"),
        marks.line(counts, np.bincount(mistakes) / len(mistakes), "prior", "prior"),
        *([empty] if posterior is None else []),
        title="Where the belief goes",
        width=1.2,
    )


def fit_against_simplicity(conditions: NDArray, mistakes: NDArray, posterior: Floats) -> Panel:
    """For each number of conditions, the rule with the fewest mistakes."""
    levels = np.unique(conditions)
    best = np.array([posterior[conditions == level].max() for level in levels])
    fewest = [mistakes[conditions == level].min() for level in levels]
    return Panel(
        Axis("conditions in the rule", -0.6, levels[-1] + 0.6, ticks=levels.tolist()),
        Axis("posterior of the best such rule", 0, 1.2, percent=True, ticks=[0, 0.5, 1]),
        *(marks.text(at, 1.11, f"{fewest[at]}\nwrong") for at in levels),
        marks.bars(levels, best, "posterior"),
        title="Fit against simplicity",
    )
