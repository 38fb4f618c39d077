"""Panels for rectangles on a square field. A box is (left, right, bottom, top), counted from 1."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayeslab._numerics.validate import Floats
from bayeslab_draw import marks
from bayeslab_draw.controls import Slider
from bayeslab_draw.marks import Mark
from bayeslab_draw.picture import Axis, Panel


def check_givens(
    side: int,
    true_box: tuple[int, ...],
    few: int,
    many: int,
    flip_rate: float,
    least_moisture: int,
    noisy_m: int,
    noisy_rate: float,
    cost: float,
) -> None:
    """Refuse givens that make no sense, or a field with too many rectangles to list quickly."""
    _check_count("side", side, 3, 12)
    for name, count in ("few", few), ("many", many), ("noisy_m", noisy_m):
        _check_count(name, count, 1, side**2)
    _check_count("least_moisture", least_moisture, 1, side)
    if np.shape(true_box) != (4,) or true_box[0] > true_box[1] or true_box[2] > true_box[3]:
        raise ValueError("true_box must be (left, right, bottom, top), with each pair in order")
    for edge in true_box:
        _check_count("each number in true_box", edge, 1, side)
    for name, rate in ("flip_rate", flip_rate), ("noisy_rate", noisy_rate):
        if not 0 < rate < 0.5:
            raise ValueError(f"{name} must be above 0 and below 0.5, not {rate}")
    if not cost > 0:
        raise ValueError(f"cost must be above 0, not {cost}")


def _check_count(name: str, count: int, least: int, most: int) -> None:
    if isinstance(count, float) or count not in range(least, most + 1):
        raise ValueError(
            f"{name} must be a whole number from {least} to {most}, with no decimal point, "
            f"not {count!r}"
        )


def most_central(squares: NDArray, box: ArrayLike) -> int:
    """Which of these squares is nearest to the centre of the box."""
    centre = np.reshape(box, (2, 2)).mean(axis=1)
    return int(abs(squares - centre).sum(axis=1).argmin())


def flip_rate_slider(start: float) -> Slider:
    rates = [0, 0.001, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5]
    return Slider("assumed flip rate r", rates, start, lambda rate: f"{100 * rate:g}%")


def cost_slider(start: float) -> Slider:
    costs = [1, 2, 3, 5, 7, 10, 20, 50, 100, 1e3, 1e4, 1e6]
    return Slider("cost of a condition", costs, start, "{:,.10g}")


def examples_slider(start: int, most: int) -> Slider:
    sizes = [m for m in (4, 8, 12, 16, 20, 30, 40, 50) if m < most]
    return Slider("examples", [*sizes, most], start)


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
        Axis("one dot for each survivor", -len(posterior) / 40, 1.025 * len(posterior), ticks=[]),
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
    verdict = "You win" if found < rival else "It is a tie" if found == rival else "You lose"
    return (
        f"Examples: {len(counts) - 1}. Rectangles left: {left:,} of {counts[0]:,}, each with "
        f"posterior {1 / left:.4f}. The evidence is {left / counts[0]:.4f}.\n"
    ) + (
        f"The newest example removed {before - left:,} of {before:,}."
        if left > 1
        else f"Found after {found} examples. The greedy learner needs {rival}. {verdict}."
    )


def by_mistakes(mistakes: NDArray, posterior: Floats | None) -> Panel:
    """The prior and posterior, added up over the rectangles with each number of mistakes."""
    counts = np.arange(mistakes.max() + 1)
    totals = 0 * counts if posterior is None else np.bincount(mistakes, posterior)
    empty = marks.message("Every rectangle has likelihood 0, so there is no posterior.")
    return Panel(
        Axis("mistakes that a rectangle makes"),
        Axis("total probability", 0, 1.03, percent=True),
        marks.bars(counts, totals, "posterior", "posterior"),
        marks.line(counts, np.bincount(mistakes) / len(mistakes), "prior", "prior"),
        *([empty] if posterior is None else []),
        title="Probability by number of mistakes",
        width=1.2,
    )


def how_the_true_rule_does(truth: int, mistakes: NDArray, posterior: Floats | None) -> str:
    """The caption that goes with `by_mistakes`. `truth` is the index of the true rule."""
    if posterior is None:
        words = "The version space is empty, and the evidence is 0."
    else:
        words = (
            f"The true rule has posterior {posterior[truth]:.1%}. "
            f"The largest posterior is {posterior.max():.1%}."
        )
    return (
        f"{words}\nFewest mistakes by any rectangle: {mistakes.min()}. "
        f"Mistakes by the true rule: {mistakes[truth]}."
    )


def fit_against_simplicity(conditions: NDArray, mistakes: NDArray, posterior: Floats) -> Panel:
    """For each number of conditions, the rule with the fewest mistakes."""
    levels = np.unique(conditions)
    best = np.array([posterior[conditions == level].max() for level in levels])
    fewest = [mistakes[conditions == level].min() for level in levels]
    return Panel(
        Axis("conditions in the rule", -0.6, levels[-1] + 0.6, ticks=levels.tolist()),
        Axis("posterior of the best such rule", 0, 1.2, percent=True, ticks=[0, 0.5, 1]),
        *(marks.text(at, 1.05, f"{fewest[at]}") for at in levels),
        marks.text(levels.mean(), 1.14, "mistakes of each rule"),
        marks.bars(levels, best, "posterior"),
        title="Fit against simplicity",
    )
