"""Panels, captions and slider values for the disease test."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from bayeslab._numerics.validate import Floats
from bayeslab_draw import marks
from bayeslab_draw.controls import Slider
from bayeslab_draw.picture import Axis, Panel

_PROBABILITY_ILL = Axis("probability of being ill", -0.03, 1.03, percent=True)

LOW_PREVALENCES = (
    np.array([0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.8, 1, 1.5, 2, 3, 5, 8, 10]) / 100
)
PREVALENCES = np.r_[LOW_PREVALENCES, 0.2, 0.3, 0.5, 0.8]
RATES = np.array([*range(50, 90, 5), *range(90, 100), 99.5, 99.9, 100]) / 100


def check_givens(
    prevalence: float, sensitivity: float, specificity: float, people: int, trait_share: float
) -> None:
    """Refuse givens that make no sense, or that the lesson cannot draw or simulate."""
    if not 0 < prevalence < 1:
        raise ValueError(f"prevalence must be above 0 and below 1, such as 0.008, not {prevalence}")
    for name, rate in ("sensitivity", sensitivity), ("specificity", specificity):
        if not 0 < rate <= 1:
            raise ValueError(f"{name} must be above 0 and at most 1, such as 0.98, not {rate}")
    if prevalence * sensitivity + (1 - prevalence) * (1 - specificity) < 2e-5:
        raise ValueError(
            "prevalence must be higher, or specificity lower: the simulation needs at least "
            "20 people in a million to test positive"
        )
    if people not in range(100, 50_001):
        raise ValueError("people must be a whole number from 100 to 50,000, so that the town fits")
    if not 0 <= trait_share <= 1:
        raise ValueError(f"trait_share must be from 0 to 1, not {trait_share}")


def ratio(a: float, b: float) -> float:
    """a / b for a positive `a`. It is infinite if b is 0, as for a test with no false positives."""
    return float(a / b) if b else math.inf


def as_odds(odds: float) -> str:
    """Such as "1 to 4" for 0.25, and "4 to 1" for 4. Certainty is "1 to 0"."""
    if odds < 1 or math.isinf(odds):
        return f"1 to {1 / odds:.4g}"
    return f"{odds:.4g} to 1"


def percent(rate: float) -> str:
    return f"{100 * rate:g}%"


def trait_slider(start: float) -> Slider:
    return Slider("false positives due to the trait", np.linspace(0, 1, 51), start, percent)


def prevalence_grid(prevalence: float) -> Floats:
    """Prevalences for a curve on a log scale, over a range that includes this one."""
    return np.geomspace(min(prevalence, 0.0001), max(prevalence, 0.99), 200)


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


def whole_people(
    people: int, ill: float, true_positives: float, false_positives: float
) -> list[int]:
    """The counts of true positives, false negatives, false positives and true negatives.

    The running totals are rounded, so that the counts still add up to `people`.
    """
    totals = np.round([0, true_positives, ill, ill + false_positives, people])
    return [int(count) for count in np.diff(totals)]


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
    words = (
        f"{flagged:,} (coloured) test positive\n"
        f"{people - flagged:,} (grey) do not, {missed:,} of them ill"
    )
    return Panel(
        Axis("each square of the grid is 25 people", 0, wide, ticks=[]),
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
        *([] if row.size else [marks.message("In a town this small, nobody tests positive.")]),
        title=title,
    )


def against_prevalence(
    prevalences: ArrayLike, chances: ArrayLike, prevalence: float, chance: float
) -> Panel:
    """The posterior at every prevalence, with one of them marked."""
    return Panel(
        Axis("prevalence (log scale)", 0.8 * np.min(prevalences), 1, log=True, percent=True),
        _PROBABILITY_ILL,
        marks.hline(0.5, label="even odds"),
        marks.line(prevalences, prevalences, "prior", "before the test"),
        marks.line(prevalences, chances, "posterior", "after a positive"),
        marks.segments(prevalence, prevalence, prevalence, chance, "choice"),
        marks.points(prevalence, chance, "choice", "your setting", size=14),
        width=1.6,
    )


def _probability(odds: float) -> float:
    return 1.0 if math.isinf(odds) else odds / (1 + odds)


def run_of_results(odds: ArrayLike, most: int) -> tuple[Panel, Panel]:
    """The odds of illness after each of up to `most` tests, as probabilities and on a log scale.

    A perfect test can make the odds 0 or infinite. After an impossible result they are NaN.
    """
    path = np.asarray(odds, dtype=float)
    probabilities = [_probability(each) for each in path[~np.isnan(path)]]
    on_log_scale = path[np.isfinite(path) & (path > 0)]
    tests = Axis("tests taken", -0.3, most + 0.3, ticks=range(most + 1))
    scales = (
        (_PROBABILITY_ILL, probabilities, 0.5, "As a probability"),
        (Axis("odds of being ill (log scale)", log=True), on_log_scale.tolist(), 1, "As odds"),
    )
    left, right = (
        Panel(
            tests,
            axis,
            marks.hline(even, label="even odds"),
            marks.hline(values[0], "prior", "prior", width=2),
            marks.line(range(len(values)), values, "posterior", "posterior", dots=True),
            title=title,
        )
        for axis, values, even, title in scales
    )
    return left, right


def after_results(results: Sequence[str], odds: float) -> str:
    """The caption that goes with `run_of_results`."""
    listed = f"Results: {' '.join(results).replace('-', '−') or 'none yet'}."
    if math.isnan(odds):
        return f"{listed} This is impossible: a test that is never wrong cannot give both results."
    probability = _probability(odds)
    if odds in (0, math.inf):
        size = "0" if odds == 0 else "infinite"
        words = f"exactly {probability:.0%}. The odds are {size}, which a log scale cannot show"
    elif probability < 0.0001:
        words = "under 0.01%"
    elif probability > 0.9999:
        words = "over 99.99%"
    else:
        words = f"{probability:.2%}"
    return f"{listed} The probability of being ill is {words}."


def repeated_positives(tests: ArrayLike, assumed: ArrayLike, actual: ArrayLike) -> Panel:
    """The posterior after each positive, assuming independence and allowing for its failure."""
    counts = np.asarray(tests)
    return Panel(
        Axis("positive results in a row", -0.2, counts.max() + 0.2, ticks=counts.tolist()),
        _PROBABILITY_ILL,
        marks.line(counts, assumed, "other", "if errors were independent", dots=True),
        marks.line(counts, actual, "posterior", "allowing for the trait", dots=True),
    )
