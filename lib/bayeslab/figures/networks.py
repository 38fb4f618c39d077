"""Panels for neural networks, and for the approximations to their posteriors."""

import numpy as np

from bayeslab._numerics.validate import Floats
from bayeslab.figures.evidence import _input, _label
from bayeslab.figures.evidence import yours as yours
from bayeslab_draw import marks
from bayeslab_draw.picture import Axis, Panel

_PRECISION = "prior precision α (log scale)"


def units(grid: Floats, steps: Floats, total: Floats) -> tuple[Panel, Panel]:
    """Three hidden units, a column of `steps` for each, and the output that they add up to."""
    height = Axis("value").around(np.append(steps, total))
    each = (
        marks.line(grid, step, "data", f"unit {j}", dashes=dashes)
        for j, (step, dashes) in enumerate(zip(steps.T, ("solid", "dashed", "dotted")), 1)
    )
    return (
        Panel(_input(grid), height, *each),
        Panel(_input(grid), height, marks.line(grid, total, "choice", "their weighted sum")),
    )


def curves(
    x: Floats, y: Floats, grid: Floats, truth: Floats, *fits: marks.Mark, title: str
) -> Panel:
    """The examples and the truth, over some `fits`."""
    seen = np.append(y, truth[(grid >= x.min()) & (grid <= x.max())])
    return Panel(
        _input(grid),
        _label(seen, np.ptp(seen)),
        *fits,
        marks.line(grid, truth, "truth", "truth"),
        marks.points(x, y, "data", "examples"),
        title=title,
        width=1.5,
    )


def error_bars(grid: Floats, mean: Floats, sd: Floats) -> tuple[marks.Mark, marks.Mark]:
    return (
        marks.band(grid, mean - 2 * sd, mean + 2 * sd, "posterior", "Laplace ± 2 sd"),
        marks.line(grid, mean, "posterior", "MAP"),
    )


def errors(precisions: Floats, training: Floats, test: Floats, chosen: float) -> Panel:
    return Panel(
        Axis(_PRECISION, log=True).around(np.array(precisions)),
        Axis("mean squared error (log scale)", min(test) / 5000, 2 * max(test), log=True),
        marks.line(precisions, training, "data", "training", dots=True),
        marks.line(precisions, test, "error", "test", dots=True),
        marks.vline(chosen, "choice"),
    )


def evidence(precisions: Floats, log_evidence: Floats, chosen: float) -> Panel:
    return Panel(
        Axis(_PRECISION, log=True).around(np.array(precisions)),
        Axis("log evidence", log_evidence.min() - 5, log_evidence.max() + 5),
        marks.line(precisions, log_evidence, "posterior", dots=True),
        marks.vline(chosen, "choice"),
    )


def one_weight(w: Floats, exact: Floats, laplace: Floats) -> tuple[Panel, Panel]:
    """A posterior and its Laplace approximation, as energies and as densities."""
    weight, peak = Axis("weight w", w[0], w[-1]), exact.max()
    kinds = ((exact, "truth", "exact"), (laplace, "posterior", "Laplace"))
    return (
        Panel(
            weight,
            Axis("energy above its minimum", -0.2, 6),
            *(marks.line(w, -np.log(np.maximum(p / p.max(), 1e-9)), *look) for p, *look in kinds),
        ),
        Panel(
            weight,
            Axis("density ÷ the exact peak", 0, 1.5),
            *(marks.line(w, p / peak, *look) for p, *look in kinds),
        ),
    )


def decision_map(
    grid: Floats, chance: Floats, cut: float, x: Floats, y: Floats, title: str
) -> Panel:
    """Who is treated: those in a square whose probability of illness is above `cut`."""
    return Panel(
        Axis("x₁", grid[0], grid[-1]),
        Axis("x₂", grid[0], grid[-1]),
        marks.regions(chance > cut, ["class 0", "class 1"], strength=0.25),
        marks.points(x[y == 0, 0], x[y == 0, 1], "class 0", "healthy"),
        marks.points(x[y == 0, 0], x[y == 0, 1], "data", hollow=True),
        marks.points(x[y == 1, 0], x[y == 1, 1], "class 1", "ill"),
        marks.band([], [], [], "class 1", "treated", alpha=0.25),
        marks.contours(grid, grid, chance, cut, "posterior"),
        title=title,
    )


def path(mean: Floats, covariance: Floats, places: Floats, totals: Floats) -> tuple[Panel, Panel]:
    """A leapfrog path over a Gaussian posterior, and the total energy along it."""
    turn = np.linspace(0, 2 * np.pi, 80)
    ring = np.linalg.cholesky(covariance) @ [np.cos(turn), np.sin(turn)]
    rings = mean[:, None, None] + ring[:, None] * np.array([[1], [2], [3]])
    low, high = mean + np.outer([-4, 4], np.sqrt(np.diag(covariance)))
    steps, shown = np.arange(len(places)), places.clip(low - 50, high + 50)
    return (
        Panel(
            Axis("intercept", low[0], high[0]),
            Axis("slope", low[1], high[1]),
            marks.line(rings[0], rings[1], "posterior", "posterior", width=1.5),
            marks.line(shown[:, 0], shown[:, 1], "choice", "path", width=1.5, dots=True),
            marks.points(places[0, 0], places[0, 1], "data", "start", size=12),
            width=1.4,
        ),
        Panel(
            Axis("leapfrog step", 0, steps[-1]),
            Axis("change in total energy", -2, 6),
            marks.hline(0),
            marks.line(steps, np.minimum(totals - totals[0], 100), "error", dots=True),
        ),
    )
