"""Panels for the disease test."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from bayeslab_draw import marks
from bayeslab_draw.picture import Axis, Panel

_CHANCE_ILL = Axis("chance of being ill", -0.03, 1.03, percent=True)


def shares(hypotheses: Sequence[str], values: ArrayLike, role: str, title: str) -> Panel:
    """One bar for each hypothesis, with its value written above."""
    heights = np.asarray(values, dtype=float)
    return Panel(
        Axis("hypothesis", -0.6, len(heights) - 0.4, ticks=dict(enumerate(hypotheses))),
        Axis("probability", 0, 1.12, ticks=[0, 0.5, 1]),
        marks.bars(range(len(heights)), heights, role),
        *(marks.text(at, height + 0.06, f"{height:.4g}") for at, height in enumerate(heights)),
        title=title,
    )


def town(caught: int, missed: int, false_alarms: int, cleared: int) -> Panel:
    """Everybody, one small square each, with the positives in a block on the left."""
    flagged, people = caught + false_alarms, caught + missed + false_alarms + cleared
    wide, block = (5 * int(np.ceil(count**0.5 / 5)) for count in (1.25 * people, 0.8 * flagged))
    rows = -(-people // wide)
    kinds, order = np.full(rows * wide, np.nan), np.arange(people) % wide >= block
    kinds[order.argsort(kind="stable")] = np.repeat(
        [1, 0, 2], [caught, false_alarms, people - flagged]
    )
    grid, across, down = kinds.reshape(rows, wide)[::-1], np.r_[0:wide:5], np.r_[rows:0:-5]
    words = f"{flagged:,} test positive\n{people - flagged:,} (grey) do not, {missed:,} of them ill"
    return Panel(
        Axis("each ruled block is 25 people", 0, wide, ticks=[]),
        Axis("", 0, rows, ticks=[]),
        marks.shade(grid == 2, "faint", smooth=False, strength=1),
        marks.shade(
            np.where(grid < 2, grid, 0.5), ["class 0", "class 1"], smooth=False, strength=1
        ),
        marks.segments(across, 0, across, rows, "guide", width=0.4, dashes="solid"),
        marks.segments(0, down, wide, down, "guide", width=0.4, dashes="solid"),
        marks.text(0.97 * wide, 0.2 * rows, words, "truth", align="right"),
        title=f"All {people:,} people",
    )


def positives(ill: int, healthy: int, title: str) -> Panel:
    """One symbol for each person who tested positive."""
    per_row = 10 if ill + healthy <= 100 else round(1.3 * (ill + healthy) ** 0.5)
    row, column = np.divmod(np.arange(ill + healthy), per_row)
    size = min(52 / per_row**0.5, 280 / per_row)
    return Panel(
        Axis("each symbol is one person", -0.7, per_row - 0.3, ticks=[]),
        Axis("", row.max(initial=0) + 0.7, -0.7, ticks=[]),
        marks.points(column[:ill], row[:ill], "class 1", "ill", size=size),
        marks.points(column[ill:], row[ill:], "class 0", "healthy", size=size),
        *([] if row.size else [marks.message("Nobody does, in a town this small.")]),
        title=title,
    )


def against_prevalence(
    prevalences: ArrayLike, chances: ArrayLike, prevalence: float, chance: float
) -> Panel:
    """The posterior at every prevalence, with one of them marked."""
    return Panel(
        Axis("prevalence (log scale)", 0.8 * np.min(prevalences), 1, log=True, percent=True),
        _CHANCE_ILL,
        marks.hline(0.5, label="even odds"),
        marks.line(prevalences, prevalences, "prior", "before the test"),
        marks.line(prevalences, chances, "posterior", "after a positive"),
        marks.segments(prevalence, prevalence, prevalence, chance, "choice"),
        marks.points(prevalence, chance, "choice", "your setting", size=14),
        width=1.6,
    )


def run_of_results(odds: ArrayLike, most: int) -> tuple[Panel, Panel]:
    """The odds of illness after each of up to `most` tests, as chances and on a log scale."""
    path = np.asarray(odds, dtype=float)
    tests = Axis("tests taken", ticks=range(most + 1))
    scales = (
        (_CHANCE_ILL, path / (1 + path), 0.5, "As a probability"),
        (Axis("odds of being ill (log scale)", log=True), path, 1, "As odds"),
    )
    left, right = (
        Panel(
            tests,
            axis,
            marks.hline(even, label="even odds"),
            marks.hline(values[0], "prior", "prior", width=2),
            marks.line(range(len(path)), values, "posterior", "posterior", dots=True),
            title=title,
        )
        for axis, values, even, title in scales
    )
    return left, right


def repeated_positives(tests: ArrayLike, assumed: ArrayLike, actual: ArrayLike) -> Panel:
    """The posterior after each positive, assuming independence and allowing for its failure."""
    counts = np.asarray(tests)
    return Panel(
        Axis("positive results in a row", -0.2, counts.max() + 0.2, ticks=counts.tolist()),
        _CHANCE_ILL,
        marks.line(counts, assumed, "other", "if errors were independent", dots=True),
        marks.line(counts, actual, "posterior", "allowing for the trait", dots=True),
    )
