"""Panels for polynomial fits and their errors. Entry d - 1 of an array of errors is degree d."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from bayeslab._numerics.validate import Floats
from bayeslab.polynomial import fit_polynomial
from bayeslab_draw import marks
from bayeslab_draw.controls import Slider
from bayeslab_draw.marks import Mark
from bayeslab_draw.picture import Axis, Panel, Picture

Axes = tuple[Axis, Axis]
Ends = tuple[float, float]


def check_givens(
    weights: Sequence[float],
    ends: Ends,
    m: int,
    noise_sd: float,
    target_ends: Ends,
    target_m: int,
    target_sd: float,
    max_degree: int,
    sparse_m: int,
    sparse_sd: float,
) -> None:
    """Refuse givens that the lesson cannot use."""
    if isinstance(max_degree, float) or max_degree not in range(3, 41):
        raise ValueError("max_degree must be a whole number from 3 to 40")
    for name, count, least, why in [
        ("m", m, max(len(weights) + 1, 5), "more examples than weights"),
        ("target_m", target_m, max(max_degree + 1, 10), "above max_degree, and enough for folds"),
        ("sparse_m", sparse_m, 5, "enough to compare some degrees"),
    ]:
        if isinstance(count, float) or count not in range(least, 1001):
            raise ValueError(f"{name} must be a whole number from {least} to 1000: {why}")
    if not min(noise_sd, target_sd, sparse_sd) > 0:
        raise ValueError("noise_sd, target_sd and sparse_sd must be above 0")
    if not (ends[0] < ends[1] and target_ends[0] < target_ends[1]):
        raise ValueError("ends and target_ends must be pairs (low, high)")
    if np.linalg.cond(np.vander(np.linspace(*ends, 100), len(weights))) > 1e9:
        raise ValueError(
            "ends must be nearer to (-1, 1), or weights fewer: the powers are too alike"
        )


def _noise_slider(start: float, factors: Sequence[float]) -> Slider:
    return Slider("noise sd σ", [float(f"{start * each:.2g}") for each in factors], start)


def _examples_slider(start: int, counts: Sequence[int], above: int) -> Slider:
    return Slider("examples", [each for each in counts if each > above], start)


def degree_sliders(max_degree: int, m: int, noise_sd: float, weights: int) -> dict[str, Slider]:
    return {
        "degree": Slider("degree", range(1, max_degree + 1), min(20, max_degree, m - 1), play=True),
        "m": _examples_slider(m, [5, 10, 15, 20, 30, 40, 60, 100, 200, 500], above=weights),
        "noise_sd": _noise_slider(noise_sd, [0.5, 1, 1.5, 2, 2.5, 3, 4]),
    }


def bundle_sliders(top: int, m: int, noise_sd: float) -> dict[str, Slider]:
    return {
        "degree": Slider("degree", range(1, top + 1), 2, play=True),
        "sparse_m": _examples_slider(m, [20, 25, 50, 100, 200], above=top),
        "sparse_sd": _noise_slider(noise_sd, [0.1, 0.2, 0.3, 0.5, 0.7, 1]),
    }


def experiment_sliders(
    max_degree: int, m: int, noise_sd: float, ends: Ends, other_ends: Ends
) -> dict[str, Slider]:
    ranges = [(-half, half) for half in (0.5, 1, 1.25, 1.5, 1.75, 2)]
    each_once = dict.fromkeys([*ranges, tuple(ends), tuple(other_ends)])
    counts = [35, 40, 50, 60, 70, 80, 100, 120, 150, 200]
    return {
        "target_m": _examples_slider(m, counts, above=max_degree),
        "target_sd": _noise_slider(noise_sd, [each / 30 for each in (1, 3, 10, 20, 30, 50, 100)]),
        "target_ends": Slider("range of x", each_once, ends, "{0[0]:g} to {0[1]:g}"),
    }


def folds_slider(m: int) -> Slider:
    return Slider("folds", [k for k in (2, 4, 5, 10, 20, 25, 50, 100) if k <= m], 10)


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


def explorer_axes(up_to: int, noise_sd: float, error_of_a_line: float) -> Axes:
    return error_axes(up_to, noise_sd**2 / 20, max(300 * noise_sd**2, 5 * error_of_a_line))


def score_axes(up_to: int, noise_sd: float, error_of_a_line: float) -> Axes:
    return error_axes(up_to, noise_sd**2 / 2, max(13 * noise_sd**2, 2 * error_of_a_line))


def sample(axes: Axes, grid: Floats, truth: Floats, x: Floats, y: Floats, title: str = "") -> Panel:
    """The true function, and the examples that the learner sees of it."""
    drawn = (
        marks.line(grid, truth, "truth", "true function"),
        marks.points(x, y, "data", "examples"),
    )
    return Panel(*axes, *drawn, title=title, width=1.15)


def fit(grid: Floats, curve: Floats | None, truth: Floats) -> tuple[Mark, ...]:
    """A fitted curve, if there is one, with its gap from the true function shaded."""
    if curve is None:
        return (marks.line([], [], "likelihood", "fit", width=3),)
    gap = marks.band(grid, truth, curve, "error", alpha=0.17)
    return gap, marks.line(grid, curve, "likelihood", "fit", width=3)


def fitted(
    axes: Axes,
    grid: Floats,
    truth: Callable[[Floats], Floats],
    x: Floats,
    y: Floats,
    degree: int,
    title: str = "",
) -> Panel:
    """The least-squares fit over the examples; or three fits, where many are equally good."""
    panel = sample(axes, grid, truth(grid), x, y, title or f"Degree {degree}")
    inputs, distinct = np.union1d(grid, x), np.unique(x)
    curve = fit_polynomial(x, y, min(degree, len(distinct) - 1))(inputs)
    if degree < len(distinct):
        return panel.add(*fit(inputs, curve, truth(inputs)))
    # This polynomial is zero at every input, so adding a multiple of it changes no residual.
    free = np.prod((inputs[:, None] - distinct) / np.ptp(grid), axis=1)
    free *= (axes[1].high - axes[1].low) / 4 / np.quantile(abs(free), 0.8)
    three = marks.line(inputs, curve + np.outer([-1, 0, 1], free), "likelihood", "fit", width=3)
    return panel.add(three, marks.points(x, y))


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
        words = (
            f"too few examples. Its {degree + 1} weights cannot be fixed by {len(test) + 1} "
            "different inputs, so many curves fit equally well"
        )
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


def _close_up(q: Floats, true_degree: int) -> tuple[int, float]:
    """The last degree of a closer look at `q`, and the highest median up to that degree."""
    medians = np.median(q, axis=0)
    up_to = min(max(int(medians.argmin()) + 1, true_degree) + 4, len(medians))
    return up_to, medians[:up_to].max()


def all_and_closer(q: Floats, true_degree: int) -> tuple[Panel, Panel]:
    (up_to, high), low = _close_up(q, true_degree), np.quantile(q, 0.1, axis=0).min()
    return (
        spread(q, low / 4, 5 * q.mean(axis=0).max(), f"All {q.shape[1]} degrees"),
        spread(q, low / 1.5, 2 * high, "A closer look", up_to),
    )


def experiment_limits(q: Floats, noise_sd: float, true_degree: int) -> Ends:
    return 1e-5 * noise_sd**2, max(1e7 * noise_sd**2, 10 * _close_up(q, true_degree)[1])


def experiment(q: Floats, limits: Ends, true_degree: int) -> Picture:
    median, mean, top = np.median(q, axis=0), q.mean(axis=0), q.shape[1]
    return Picture(
        spread(q, *limits, f"q(d) over {len(q)} repeats"),
        best_of_each(q.argmin(axis=1) + 1, true_degree, top),
        caption=f"The median is least at degree {median.argmin() + 1} ({median.min():.2g}), "
        f"and the mean at degree {mean.argmin() + 1} ({mean.min():.2g}).\n"
        f"At degree {top} the median is {median[-1]:.2g} and the mean is {mean[-1]:.2g}.",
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
        marks.line(grid, truth, "truth", "true function"),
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


def beside_its_parts(fits: Panel, bias_squared: Floats, variance: Floats, degree: int) -> Picture:
    return Picture(
        fits,
        bias_and_variance(bias_squared, variance, degree),
        caption=f"Degree {degree}: bias² {bias_squared[degree - 1]:.4f}, "
        f"variance {variance[degree - 1]:.4f}. "
        f"Their sum is least at degree {np.argmin(bias_squared + variance) + 1}.",
    )


def beside_its_scores(
    panel: Panel, axes: Axes, held_out: Floats, test: Floats, chosen: int
) -> Picture:
    return Picture(
        panel,
        held_out_errors(axes, held_out, test, chosen),
        caption=f"Cross-validation chooses degree {chosen}: test error {test[chosen - 1]:#.3g}. "
        f"The test error is least at degree {test.argmin() + 1}: {test.min():#.3g}.",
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
