"""Panels for neural networks, and for the approximations to their posteriors."""

import numpy as np

from bayeslab._numerics.validate import Floats
from bayeslab.figures.evidence import _input, _label
from bayeslab.figures.evidence import yours as yours
from bayeslab_draw import marks
from bayeslab_draw.controls import Slider
from bayeslab_draw.picture import Axis, Panel, Picture

_PRECISION = "prior precision α (log scale)"


def diagram() -> Picture:
    nodes = [(0, 0, "x"), (1, 1, "φ₁"), (1, 0, "φ₂"), (1, -1, "φ₃"), (2, 0, "h")]
    notes = [(2.0, 0.38, "add up,\nwith offset c")]
    for j, level in zip("₁₂₃", [1, 0, -1]):
        notes += [(0.5, level / 2 + 0.17, f"× u{j}"), (1.5, level / 2 + 0.17, f"× v{j}")]
        notes += [(1, level + 0.33, f"add b{j}, then tanh")]
    return Picture(
        Panel(
            Axis("", -0.25, 2.25, ticks={0: "input", 1: "hidden units", 2: "output"}),
            Axis("", -1.35, 1.55, ticks=[]),
            marks.line([0, 1, 2], np.outer([1, 0, -1], [0, 1, 0]), "data"),
            marks.points([at[0] for at in nodes], [at[1] for at in nodes], "faint", size=40),
            *(marks.text(*each) for each in [*nodes, *notes]),
        ),
        alt="A diagram of the network. The input x goes to three hidden units through the weights "
        "u. Each unit adds its offset b and takes tanh. The weights v carry the results to the "
        "output h.",
    )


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
    x: Floats,
    y: Floats,
    grid: Floats,
    truth: Floats,
    *fits: marks.Mark,
    title: str = "",
    margin: float = 1,
) -> Panel:
    """The examples and the true function, over some `fits`. `margin` is in ranges of the labels."""
    seen = np.append(y, truth[(grid >= x.min()) & (grid <= x.max())])
    return Panel(
        _input(grid),
        _label(seen, margin * np.ptp(seen)),
        *fits,
        marks.line(grid, truth, "truth", "true function"),
        marks.points(x, y, "data", "examples", size=9),
        title=title,
        width=1.5,
    )


def error_bars(grid: Floats, mean: Floats, sd: Floats) -> tuple[marks.Mark, marks.Mark]:
    return (
        marks.band(grid, mean - 2 * sd, mean + 2 * sd, "posterior", "Laplace ± 2 sd"),
        marks.line(grid, mean, "posterior", "MAP"),
    )


def minima(grid: Floats, every: Floats, best: Floats) -> tuple[marks.Mark, marks.Mark]:
    """The curves from all the starts, under the one of least energy."""
    return (
        marks.line(grid, every, "other", "other starts", width=2, dashes="solid"),
        marks.line(grid, best, "posterior", "MAP", width=5),
    )


def _precision(precisions: Floats, *marked: float) -> Axis:
    ticks = {value: f"{value:g}" for value in marked}
    return Axis(_PRECISION, log=True, ticks=ticks).around(np.array(precisions))


def errors(precisions: Floats, training: Floats, test: Floats, chosen: float) -> Panel:
    """The scale is set by the least test error, so that the dip around it shows."""
    return Panel(
        _precision(precisions, 0.001, 0.1, 10),
        Axis("mean squared error", -0.1 * min(test), 3.5 * min(test)),
        marks.line(precisions, training, "data", "training", width=4, dots=True),
        marks.line(precisions, test, "error", "test", width=4, dots=True),
        marks.vline(chosen, "choice"),
        width=1.1,
    )


def errors_in_words(training: float, test: float, energies: list[float]) -> str:
    return (
        f"The training error is {training:.3f} and the test error is {test:.3f}.\n"
        f"The best start ends at an energy of {min(energies):.2f}, "
        f"and the worst at {max(energies):.2f}."
    )


def sds_in_words(grid: Floats, sd: Floats) -> str:
    return "The sd is {:.2f} at x = 1.5, {:.2f} at x = 0 and {:.2f} at x = 4.".format(
        *np.interp([1.5, 0, 4], grid, sd)
    )


def evidence(
    precisions: Floats, log_evidence: Floats, chosen: float, label: str = "evidence"
) -> Panel:
    return Panel(
        _precision(precisions, 0.001, 0.01, 0.1, 1, 10),
        Axis("log evidence", log_evidence.min() - 12, log_evidence.max() + 8),
        marks.line(precisions, log_evidence, "likelihood", label, width=4, dots=True),
        marks.vline(chosen, "choice"),
    )


def two_evidences(
    precisions: Floats, by_gauss_newton: Floats, by_exact: Floats, chosen: float
) -> Picture:
    panel, at = evidence(precisions, by_gauss_newton, chosen, "Gauss–Newton"), list(precisions)
    return Picture(
        panel.add(marks.line(precisions, by_exact, "other", "exact Hessian", width=3)),
        alt="The log evidence against the prior precision, with the Gauss–Newton matrix and with "
        "the exact Hessian. The two curves have a similar shape, with clear gaps between them.",
        caption=f"At α = {chosen:g}, the log evidence is {by_gauss_newton[at.index(chosen)]:.1f} "
        f"with Gauss–Newton, and {by_exact[at.index(chosen)]:.1f} with the exact Hessian.",
    )


def count_slider() -> Slider:
    return Slider("examples", [1, 2, 3, 5, 8, 12, 20, 30, 50, 100, 200, 300], 5, play=True)


def cost_slider(start: float) -> Slider:
    return Slider("cost of a false negative", [1, 1.5, *range(2, 11), 15, 20], start)


def laplace_beside_exact(w: Floats, exact: Floats, laplace: Floats, noise_sd: float) -> Picture:
    """Two densities on the even grid `w`, drawn where the posterior is likely to lie."""
    window = np.flatnonzero((w > np.clip(-5 * noise_sd, -6, -1)) & (w < 6))[::2]
    shared = np.minimum(exact, laplace).sum() * (w[1] - w[0])
    return Picture(
        *one_weight(w[window], exact[window], laplace[window]),
        caption=f"The two densities share {shared:.0%} of their area.",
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


def decisions(
    grid: Floats, both: Floats, cut: float, x: Floats, y: Floats, costs: list[float]
) -> Picture:
    """`both` holds MAP's and the moderated probabilities, for each point of a square grid."""
    both = np.reshape(both, (2, len(grid), len(grid)))
    across, up = ((grid[:, None] - column) ** 2 for column in x.T)
    is_far = np.sqrt((up[:, None] + across).min(axis=-1)) > 1.5
    treated = (both[:, is_far] > cut).mean(axis=1)
    return Picture(
        decision_map(grid, both[0], cut, x, y, "MAP"),
        decision_map(grid, both[1], cut, x, y, "Moderated"),
        caption=f"The cost per unseen patient is {costs[0]:.2f} with MAP, and {costs[1]:.2f} with "
        f"moderated outputs.\nOf the area further than 1.5 from every example, MAP treats "
        f"{treated[0]:.0%} and the moderated rule treats {treated[1]:.0%}.",
    )


def path(mean: Floats, covariance: Floats, places: Floats, totals: Floats) -> tuple[Panel, Panel]:
    """A leapfrog path over a Gaussian posterior, and the total energy along it.

    Only people's copies of the lesson from version 0.2 draw this.
    """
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
