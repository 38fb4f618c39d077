"""Panels for polynomial fits and their errors. Entry d - 1 of an array of errors is degree d."""

import numpy as np
from numpy.typing import ArrayLike

from bayeslab._numerics.validate import Floats
from bayeslab_draw import marks
from bayeslab_draw.marks import Mark
from bayeslab_draw.picture import Axis, Panel

Axes = tuple[Axis, Axis]


def frame(grid: Floats, *labels: Floats) -> Axes:
    """Axes with room round these labels. A wild fit leaves them, and so cannot squash the data."""
    low, high = min(map(np.min, labels)), max(map(np.max, labels))
    room = (high - low) / 5
    return Axis("input x").around(grid), Axis("label y", low - room, high + room)


def _degrees(up_to: int, first: int = 1) -> Axis:
    ticks = [1, *range(5, up_to + 1, 5)] if up_to > 15 else range(0, up_to + 1, 1 + up_to // 8)
    return Axis("degree d", first - 0.7, up_to + 0.7, ticks=ticks)


def error_axes(up_to: int, low: float, high: float, name: str = "mean squared error") -> Axes:
    rounds = np.outer(10.0 ** (np.floor(np.log10(low)) + np.arange(3)), [1, 2, 5]).ravel()
    ticks = rounds.tolist() if high < 100 * low else None  # where powers of ten would be too few
    return _degrees(up_to), Axis(f"{name} (log scale)", low, high, log=True, ticks=ticks)


def sample(axes: Axes, grid: Floats, truth: Floats, x: Floats, y: Floats, title: str = "") -> Panel:
    """The true function, and the examples that the learner sees of it."""
    drawn = marks.line(grid, truth, "truth", "truth"), marks.points(x, y, "data", "examples")
    return Panel(*axes, *drawn, title=title, width=1.15)


def fit(grid: Floats, fitted: Floats | None, truth: Floats) -> tuple[Mark, ...]:
    """A fitted curve with its misses shaded, or the reason why there is none."""
    if fitted is None:
        why = "Too few examples: many curves of this degree pass through them all."
        return marks.line([], [], "likelihood", "fit", width=3), marks.message(why)
    misses = marks.band(grid, truth, fitted, "error", alpha=0.17)
    return misses, marks.line(grid, fitted, "likelihood", "fit", width=3)


def dragged(place: tuple[float, float], grid: Floats, rival: Floats, degree: int) -> list[Mark]:
    """The example in the reader's hand, and a fit of another degree to compare with."""
    curve = marks.line(grid, rival, "other", f"degree {degree}")
    return [curve, marks.points(*place, "choice", marker="o", size=14)]


def _errors(
    axis: Axis, errors: ArrayLike, role: str, label: str, dashes: str | None = None
) -> tuple[Mark, Mark]:
    """Errors against degree. An arrowhead stands for each that is off the top."""
    values = np.maximum(errors, axis.low / 1e3)
    degrees = np.arange(1, len(values) + 1)
    inset = (axis.high / axis.low) ** 0.025
    return (
        marks.line(degrees, values, role, label, dashes=dashes, dots=dashes is None),
        marks.points(degrees[values > axis.high], axis.high / inset, role, marker="^", size=9),
    )


def _cursor(degree: int, *curves: Floats) -> tuple[Mark, Mark]:
    heights = [max(curve[degree - 1], 1e-30) for curve in curves if degree <= len(curve)]
    return (
        marks.vline(degree, "choice", width=2),
        marks.points([degree] * len(heights), heights, "choice", marker="D", size=12, hollow=True),
    )


def both_errors(axes: Axes, training: Floats, test: Floats, noise_sd: float, degree: int) -> Panel:
    return Panel(
        *axes,
        *_errors(axes[1], training, "data", "training"),
        *_errors(axes[1], test, "error", "test"),
        marks.hline(noise_sd**2, label="noise σ²"),
        *_cursor(degree, training, test),
        title="The error at every degree",
    )


def errors_in_words(training: Floats, test: Floats, degree: int, m: int) -> str:
    """The caption that goes with `both_errors`, for `m` examples."""
    if degree > len(test):
        words = f"its {degree + 1} weights cannot be fixed by {len(test) + 1} different inputs"
    else:
        on_training = 0 if degree == m - 1 else training[degree - 1]  # not the rounding error
        words = f"training error {on_training:.3g}, test error {test[degree - 1]:.3g}"
    return (
        f"Degree {degree}: {words}.\n"
        f"The test error is least at degree {test.argmin() + 1}, where it is {test.min():.3g}."
    )


def spread(q: Floats, low: float, high: float, title: str, up_to: int | None = None) -> Panel:
    """The mean, median and quantiles of `q`, which has a row for each repeat."""
    q = q[:, :up_to]
    axes, degrees = error_axes(q.shape[1], low, high, "q(d)"), np.arange(q.shape[1]) + 1
    quantiles = np.quantile(q, [0.1, 0.25, 0.5, 0.75, 0.9], axis=0)
    return Panel(
        *axes,
        marks.band(degrees, quantiles[0], quantiles[4], "error", "middle 80%", alpha=0.13),
        marks.band(degrees, quantiles[1], quantiles[3], "error", "middle 50%", alpha=0.3),
        *_errors(axes[1], q.mean(axis=0), "other", "mean", "dashdot"),
        *_errors(axes[1], quantiles[2], "error", "median"),
        title=title,
        width=1.5,
    )


def best_of_each(best_degrees: ArrayLike, true_degree: int, up_to: int) -> Panel:
    """How often each degree had the least error."""
    degrees, counts = np.unique(best_degrees, return_counts=True)
    return Panel(
        _degrees(max(up_to, true_degree), first=min(true_degree, 1)),
        Axis("share of repeats", 0, 1.02, percent=True),
        marks.vline(true_degree, "truth", "true degree"),
        marks.bars(degrees, counts / counts.sum(), "error"),
        title="The best degree in each repeat",
    )


def bundle(axes: Axes, grid: Floats, truth: Floats, fits: Floats, average: Floats) -> Panel:
    return Panel(
        *axes,
        marks.line(grid, fits, "likelihood", "fits", width=1.2, alpha=0.4),
        marks.line(grid, average, "other", "average fit", dashes="solid", width=6, alpha=0.45),
        marks.line(grid, truth, "truth", "truth"),
        title=f"{len(fits)} fits, each with new noise",
        width=1.1,
    )


def bias_and_variance(bias_squared: Floats, variance: Floats, degree: int) -> Panel:
    total, degrees = bias_squared + variance, np.arange(len(variance)) + 1
    return Panel(
        _degrees(len(total)),
        Axis("mean squared error"),
        marks.line(degrees, total, "error", "their sum", dots=True),
        marks.line(degrees, bias_squared, "other", "bias²"),
        marks.line(degrees, variance, "likelihood", "variance", dashes="dashed"),
        *_cursor(degree, total),
        title="Two kinds of error",
    )


def held_out_errors(axes: Axes, held_out: Floats, test: Floats, chosen: int) -> Panel:
    return Panel(
        *axes,
        *_errors(axes[1], test, "error", "test (hidden from us)", "dashed"),
        *_errors(axes[1], held_out, "other", "cross-validation"),
        *_cursor(chosen, held_out),
        title="Choosing a degree",
        width=1.15,
    )


def false_curve(right: Floats, obvious: Floats) -> Panel:
    across, up = error_axes(len(right), right.min() / 10, 10 * right.max(), "test error")
    exact = _errors(up, right, "error", "least squares")
    return Panel(across, up, *exact, *_errors(up, obvious, "other", "np.polyfit"))
