"""Panels for a coin's chance of heads."""

from decimal import Decimal

import numpy as np

from bayeslab._numerics.validate import Floats
from bayeslab_draw import marks
from bayeslab_draw.picture import Axis, Panel

_THETA = "θ, the chance of heads"


def from_log(log: float) -> str:
    """exp(log) to three figures, even where a float would overflow."""
    return f"{np.exp(log):.3g}" if abs(log) < 700 else f"{Decimal(log).exp():.3g}"


def strips(theta: Floats, posterior: Floats, top: float) -> Panel:
    """A bar for each hypothesis, whose area is its probability."""
    return Panel(
        Axis(_THETA, 0, 1, ticks=[0, 0.5, 1]),
        Axis("probability ÷ width", 0, top),
        marks.bars(theta, posterior * len(theta), "posterior", width=1 / len(theta)),
        title=f"{len(theta)} hypotheses",
    )


def tally(flips: Floats, most: int) -> Panel:
    """A row for tails and one for heads, with a ring wherever a flip can go."""
    return Panel(
        Axis("click a ring to add a flip", 0.3, most + 0.7, ticks=[]),
        Axis("result", -0.7, 1.7, ticks={0: "tails", 1: "heads"}),
        marks.points(np.arange(1, most + 1), [[0], [1]], "faint", size=17, hollow=True),
        marks.points(flips[:, 0], flips[:, 1], "data", size=17),
    )


def update(theta: Floats, prior: Floats, posterior: Floats, top: float) -> Panel:
    return Panel(
        Axis(_THETA, 0, 1),
        Axis("density", 0, top),
        marks.line(theta, posterior, "posterior", "posterior"),
        marks.line(theta, prior, "prior", "prior"),
    )


def interval(theta: Floats, density: Floats, inside: Floats, heights: Floats) -> Panel:
    """The posterior, shaded under `heights` over the values `inside` an interval."""
    return Panel(
        Axis(_THETA),
        Axis("density", 0),
        marks.line(theta, density, "posterior", "posterior"),
        marks.band(inside, 0, heights, "posterior", "credible interval"),
        marks.vline(0.5, label="a fair coin"),
    )


def estimating(theta: Floats, density: Floats, named: dict[str, float], estimate: float) -> Panel:
    """The posterior, with its mode, median and mean marked, and the reader's estimate."""
    looks = zip(named.items(), ("dotted", "dashed", "dashdot"))
    return Panel(
        Axis(_THETA, 0, theta.max()),
        Axis("density", 0, 1.08 * density.max()),
        marks.line(theta, density, "posterior"),
        *(marks.vline(at, "data", name, dashes=dashes) for (name, at), dashes in looks),
        marks.vline(estimate, "choice"),
    )


def expected_losses(estimates: Floats, losses: Floats, estimate: float, loss: float) -> Panel:
    margin = np.ptp(losses) / 10
    return Panel(
        Axis("estimate", 0, estimates.max()),
        Axis("expected loss", max(losses.min() - margin, 0), losses.max() + margin),
        marks.line(estimates, losses, "error"),
        marks.points(estimate, loss, "choice", "your estimate", size=14),
    )


def forecasts(fair: Floats, biased: Floats, heads: int, top: float) -> Panel:
    """The probability that each model gave to every possible number of heads."""
    counts, is_few = np.arange(len(fair)), len(fair) <= 40
    return Panel(
        Axis("number of heads", -0.5, len(fair) - 0.5, ticks=counts.tolist() if is_few else None),
        Axis("probability", 0, top),
        marks.line(counts, fair, "other", "fair", dots=is_few),
        marks.line(counts, biased, "prior", "biased", dots=is_few),
        marks.vline(heads, "choice", "what we saw"),
    )
