"""Panels for fitting a line under a model of the noise."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayeslab._numerics.validate import Floats
from bayeslab_draw import marks
from bayeslab_draw.picture import Axis, Panel, Picture

# The heavy-tailed lines often coincide, so one is a broad, pale stripe and the other runs on it.
_NOISES: dict[str, dict[str, Any]] = {
    "Gaussian": {"role": "likelihood", "width": 4},
    "Laplace": {"role": "other", "dashes": "dashed", "width": 3.5},
    "Student-t": {"role": "other", "dashes": "solid", "width": 6.5, "alpha": 0.4},
}


def check_givens(true_w: Sequence[float], noise_sd: float, m: int, x_max: float) -> None:
    """Refuse givens that the lesson cannot use."""
    if isinstance(m, float) or m not in range(3, 1001):
        raise ValueError("m must be a whole number from 3 to 1,000")
    if np.shape(true_w) != (2,):
        raise ValueError("true_w must be two numbers: the intercept and the slope")
    for name, size in ("noise_sd", noise_sd), ("x_max", x_max):
        if not 0 < size < np.inf:
            raise ValueError(f"{name} must be a number above 0")


def _around(x: Floats, y: Floats) -> tuple[Axis, Axis]:
    """Axes from the origin to beyond the examples, with room to move a line about."""
    across, room = Axis("input x").around(np.append(1.1 * x, 0)), 0.6 * np.ptp(y)
    return across, Axis("label y", y.min() - room, y.max() + room)


def _straight(w: ArrayLike, across: Axis) -> tuple[Floats, Floats]:
    ends = np.array([across.low, across.high])
    return ends, np.polynomial.polynomial.polyval(ends, np.asarray(w))


def _noise_curve(name: str, x: ArrayLike, y: ArrayLike) -> marks.Mark:
    return marks.line(x, y, label=name, **_NOISES[name])


def density(grid: Floats, heights: Floats, inside: NDArray[np.bool_]) -> Panel:
    """A density, with the area over the `inside` part of the grid shaded."""
    return Panel(
        Axis("noise ε", grid[0], grid[-1]),
        Axis("density", 0, 1.1 * heights.max()),
        marks.band(grid[inside], 0, heights[inside], "likelihood", "within one σ", alpha=0.3),
        marks.line(grid, heights, "likelihood", "Gaussian density"),
    )


def bells(
    x: Floats, y: Floats, w: ArrayLike, density: Callable[..., Floats], title: str, role: str
) -> Panel:
    """A line, with the Gaussian `density(w, x, y)` on its side at about three examples."""
    some = slice(1, None, max(2 * len(x) // 5, 1))
    at, seen, (intercept, slope) = x[some], y[some], np.asarray(w)
    peak, reach = density(w, 0, intercept), x.max() / 4
    sd = 1 / (peak * np.sqrt(2 * np.pi))
    heights = intercept + slope * at[:, None] + sd * np.linspace(-3, 3, 121)
    curves = at[:, None] + reach / peak * density(w, at[:, None], heights)
    tips = at + reach / peak * density(w, at, seen)
    across = Axis("input x").around(np.r_[0, x, at + reach])
    return Panel(
        across,
        _around(x, y)[1],
        marks.points(x, y, "faint"),
        marks.segments(at, heights[:, 0], at, heights[:, -1], "guide", dashes="solid"),
        marks.line(*_straight(w, across), role, "hypothesis", width=3),
        marks.line(curves, heights, "data", "density", width=2.5),
        marks.segments(at, seen, tips, seen, "likelihood", "likelihood", width=6),
        marks.points(at, seen, size=12),
        title=title,
    )


def misses(x: Floats, y: Floats, w: ArrayLike, predicted: Floats, ends: ArrayLike) -> Panel:
    """A line set by hand, its residuals, and a handle at each input in `ends`."""
    across, up = _around(np.append(x, ends), y)
    drawn = _straight(w, across)
    return Panel(
        across,
        up,
        marks.points(x, y, "data", "data"),
        marks.segments(x, y, x, predicted, "error", "residuals", width=1.5),
        marks.line(*drawn, "choice", "your line"),
        marks.points(ends, np.interp(np.asarray(ends), *drawn), "choice", size=14),
    )


def over_slopes(
    x: Floats,
    y: Floats,
    w: tuple[float, float],
    score: float,
    slopes: Floats,
    log_likelihoods: Floats,
    true_slope: float,
) -> Picture:
    """The line `w`, and where its log-likelihood, `score`, lies among those of all the slopes."""
    peak = log_likelihoods.max()
    share = np.exp(score - peak)
    curve = Panel(
        Axis("slope w₁", slopes[0], slopes[-1]),
        Axis("likelihood, as a share of its peak", 0, 1.08, percent=True),
        marks.vline(true_slope, "truth", "true slope"),
        marks.line(slopes, np.exp(log_likelihoods - peak), "likelihood", "likelihood", width=4),
        marks.points(w[1], share, "choice", "your line", size=18),
    )
    return Picture(
        misses(x, y, w, w[0] + w[1] * x, ends=[]),
        curve,
        caption=f"Slope {w[1]:.3g}: the log-likelihood is {score:.2f}, "
        f"and the likelihood is {share:.0%} of its peak.",
    )


def lines_around(first: Floats, second: Floats, height: float, width: float) -> Floats:
    """Random lines near these two, as (intercepts, slopes), each a column."""
    offsets = np.random.default_rng(3).normal(0, [height / 2, height / width], (40, 2))
    return np.vstack([offsets + first, offsets + second]).T[..., None]


def scores(sses: Floats, log_likelihoods: Floats, sse: float, log_likelihood: float) -> Panel:
    """Log-likelihood against squared error, for many lines and for the reader's."""
    reach = [sses.max(), 0]
    return Panel(
        Axis("SSE", 0, sses.max()),
        Axis("log-likelihood", *np.polyval(np.polyfit(sses, log_likelihoods, 1), reach)),
        marks.points(sses, log_likelihoods, "likelihood", "other lines", size=4),
        marks.points(sse, log_likelihood, "choice", "your line", size=16),
        *([marks.message("Your line is off the chart")] if sse > sses.max() else []),
    )


def error_surface(w0: Floats, w1: Floats, sse: Floats, best: Floats) -> Panel:
    """Contours of the squared error over the weights, each at twice the height of the last."""
    levels = sse.min() * 2.0 ** np.arange(1, 7)
    return Panel(
        Axis("intercept w₀", w0[0], w0[-1]),
        Axis("slope w₁", w1[0], w1[-1]),
        marks.contours(w0, w1, sse, levels, "error", "SSE contours", width=1.2),
        marks.points(best[0], best[1], "data", "least SSE", size=15, hollow=True),
    )


def likelihood_beside(surface: Panel, relative: Floats, best: Floats) -> Panel:
    """The likelihood over the weights of an error `surface`, as a share of its largest value."""
    return Panel(
        surface.x,
        surface.y,
        marks.shade(relative, "likelihood", "likelihood", strength=1),
        marks.points(best[0], best[1], "data", "greatest likelihood", size=15, hollow=True),
    )


def both_surfaces(surface: Panel, log_likelihoods: Floats, best: Floats) -> Picture:
    """The squared error and the likelihood over the same weights."""
    relative = np.exp(log_likelihoods - log_likelihoods.max())
    return Picture(
        surface,
        likelihood_beside(surface, relative, best),
        caption=f"The peak is at w₀ = {best[0]:.3f}, w₁ = {best[1]:.3f}. Lines with over a tenth "
        f"of its likelihood: {np.sum(relative > 0.1):,} of {relative.size:,}.",
    )


def descent_in_words(sses: Floats, least: float) -> str:
    trend = " The steps overshoot more each time." if sses[-1] > 1.001 * sses[-2] else ""
    return (
        f"After {len(sses) - 1} steps the SSE is {sses[-1]:.4g}; "
        f"the least possible is {least:.4g}.{trend}"
    )


def descent(surface: Panel, path: Floats, sses: Floats, least: float) -> tuple[Panel, Panel]:
    """The steps of gradient descent over the error surface, and the error after each."""
    return (
        surface.add(marks.line(path[:, 0], path[:, 1], "choice", "steps", width=1.4, dots=True)),
        Panel(
            Axis("steps taken", 0, len(sses) - 1),
            Axis("SSE (log scale)", least / 3, 30 * sses[0], log=True),
            marks.hline(least, label="least SSE"),
            marks.line(np.arange(len(sses)), sses, "error", "SSE"),
        ),
    )


def tails(
    residuals: Floats,
    log_densities: Mapping[str, Floats],
    show: Sequence[str] = ("density", "loss", "pull on the line"),
) -> list[Panel]:
    """Each noise's density, its loss (the log density's drop from its peak) or its pull."""
    logs, across = np.array([*log_densities.values()]), Axis("residual r", *residuals[[0, -1]])
    losses = logs.max(axis=1, keepdims=True) - logs
    pulls = np.gradient(losses, residuals, axis=1)
    # The gentlest noise sets the scales, or the steepest would flatten the others.
    loss, pull = losses.max(axis=1).min(), pulls.max(axis=1).min()
    return [
        Panel(across, up, *map(_noise_curve, log_densities, [residuals] * len(logs), curves))
        for up, curves in (
            (Axis("density", 0, 1.1 * np.exp(logs.max())), np.exp(logs)),
            (Axis("loss", 0, 1.5 * loss), losses),
            (Axis("pull on the line", -2.5 * pull, 2.5 * pull), pulls),
        )
        if up.label in show
    ]


def equations(fits: Mapping[str, Floats]) -> str:
    return "; ".join(f"{name}: {w[0]:z.2f} {w[1]:+z.2f}x" for name, w in fits.items()) + "."


def with_outlier(
    x: Floats, y: Floats, extra: tuple[float, float], fits: Mapping[str, Floats], without: Floats
) -> Panel:
    """The line that each noise gives, with room to drag the `extra` point up and down."""
    across, _ = _around(x, y)
    return Panel(
        across,
        Axis("label y", y.min() - 1.2 * np.ptp(y), y.max() + 2.8 * np.ptp(y)),
        marks.line(*_straight(without, across), "guide", "least squares, with no outlier", width=3),
        *(_noise_curve(name, *_straight(w, across)) for name, w in fits.items()),
        marks.points(x, y, size=9),
        marks.points(*extra, "choice", size=20),
    )


def far_and_near(
    x: Floats,
    y: Floats,
    extra: tuple[float, float],
    fits: Mapping[str, Floats],
    without: Floats,
    room: float = 6.5,
) -> tuple[Panel, Panel]:
    """The line that each noise gives, from far away and close up.

    The `extra` point can go far to the right, and `room` times the labels' range above them.
    """
    across, up = _around(x, y)
    far = Axis("input x", -x.max() / 4, 7 * x.max())
    tall = Axis("label y", y.min() - room / 3 * np.ptp(y), y.max() + room * np.ptp(y))
    lines = [_noise_curve(name, *_straight(w, far)) for name, w in fits.items()]
    before = marks.line(*_straight(without, across), "guide", "without the extra point", width=3)
    unnamed = [replace(each, label="") for each in lines]
    point = marks.points(*extra, "choice", size=18)
    return (
        Panel(
            far, tall, *lines, marks.points(x, y, size=6), point, title="Room to drag", width=1.4
        ),
        Panel(across, up, before, *unnamed, marks.points(x, y), point, title="Close-up"),
    )


def households(income: Floats, food: Floats, fits: Mapping[str, Floats]) -> Panel:
    across = Axis("income (francs a year)", 0, 1.05 * income.max())
    return Panel(
        across,
        Axis("food (francs a year)", 0, 1.9 * food.max()),
        marks.points(income, food, size=4, alpha=0.6),
        *(_noise_curve(name, *_straight(w, across)) for name, w in fits.items()),
    )


def spread(income: Floats, food: Floats, w: Floats, sd: ArrayLike, title: str) -> Panel:
    """A line and two noise sds either side of it; `sd` is one number, or one for each household."""
    order = np.argsort(income)
    middle, reach = w[0] + w[1] * income[order], 2 * np.broadcast_to(sd, income.shape)[order]
    panel = households(income, food, {})
    return Panel(
        panel.x,
        panel.y,
        marks.band(income[order], middle - reach, middle + reach, "likelihood", "± 2 sd"),
        *panel.marks,
        marks.line(income[order], middle, "likelihood", "ML line"),
        title=title,
    )
