"""Panels for fitting a line under a model of the noise."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayeslab._numerics.validate import Floats
from bayeslab_draw import marks
from bayeslab_draw.picture import Axis, Panel

# The heavy-tailed lines often coincide, so one is a broad, pale stripe and the other runs on it.
_NOISES: dict[str, dict[str, Any]] = {
    "Gaussian": {"role": "likelihood", "width": 2.6},
    "Laplace": {"role": "error", "width": 6, "alpha": 0.45},
    "Student-t": {"role": "other", "dashes": "dashed", "width": 2.2},
}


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
    """A line, with `density(w, x, y)` on its side at about five examples."""
    (across, up), some = _around(x, y), slice(1, None, max(len(x) // 5, 1))
    at, seen, heights = x[some], y[some], np.linspace(up.low, up.high, 400)
    stretch = across.high / 10 / density(w, 0, np.asarray(w)[0])
    curves = at[:, None] + stretch * density(w, at[:, None], heights)
    tips = at + stretch * density(w, at, seen)
    return Panel(
        across,
        up,
        marks.points(x, y, "faint"),
        marks.line(*_straight(w, across), role, "hypothesis"),
        marks.line(curves, heights, "guide", "density"),
        marks.segments(at, seen, tips, seen, "likelihood", "likelihood"),
        marks.points(at, seen),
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


def tails(residuals: Floats, log_densities: Mapping[str, Floats]) -> list[Panel]:
    """Each noise's density, its loss (the log density's drop from its peak) and its pull."""
    logs, across = np.array([*log_densities.values()]), Axis("residual r", *residuals[[0, -1]])
    losses = logs.max(axis=1, keepdims=True) - logs
    pulls = np.gradient(losses, residuals, axis=1)
    # The middling noise sets the scales, or the steepest would flatten the other two.
    loss, pull = np.median(losses.max(axis=1)), np.median(pulls.max(axis=1))
    return [
        Panel(across, up, *map(_noise_curve, log_densities, [residuals] * len(logs), curves))
        for up, curves in (
            (Axis("density", 0, 1.1 * np.exp(logs.max())), np.exp(logs)),
            (Axis("loss", 0, 1.1 * loss), losses),
            (Axis("pull on the line", -2 * pull, 2 * pull), pulls),
        )
    ]


def far_and_near(
    x: Floats, y: Floats, extra: tuple[float, float], fits: Mapping[str, Floats], without: Floats
) -> tuple[Panel, Panel]:
    """The line that each noise gives, with room for the `extra` point to roam, and close up."""
    across, up = _around(x, y)
    far = Axis("input x", -x.max() / 2, 7 * x.max())
    tall = Axis("label y", y.min() - 3.1 * np.ptp(y), y.max() + 6.5 * np.ptp(y))
    lines = [_noise_curve(name, *_straight(w, far)) for name, w in fits.items()]
    before = marks.line(*_straight(without, across), "guide", "least squares, with no outlier")
    unnamed = [replace(each, label="") for each in lines]
    point = marks.points(*extra, "choice", size=16)
    return (
        Panel(far, tall, *lines, marks.points(x, y, size=4), point, title="Room to drag"),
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
