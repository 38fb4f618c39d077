"""Panels for a coin's probability of heads."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from math import lgamma

import numpy as np

from bayeslab._numerics.validate import Floats
from bayeslab_draw import marks
from bayeslab_draw.controls import Input, Slider
from bayeslab_draw.dragging import Points
from bayeslab_draw.picture import Axis, Panel, Picture

_THETA = "θ, the probability of heads"
_PSEUDO_COUNTS = [1, 2, 3, 5, 10, 20, 50]
MANY_PSEUDO_COUNTS = [*_PSEUDO_COUNTS, 100, 200, 1000]


def check_givens(heads: float, tails: float, a: float, b: float, level: float) -> None:
    """Refuse givens that make no sense, or that are beyond the lesson's grid."""
    if min(heads, tails) < 0 or heads % 1 or tails % 1 or not 1 <= heads + tails <= 10_000:
        raise ValueError("heads and tails must be counts that add up to between 1 and 10,000")
    if not (1 <= a <= 10_000 and 1 <= b <= 10_000):
        raise ValueError("a and b must be from 1 to 10,000: below 1, the density has no peak")
    if not 0 < level < 1:
        raise ValueError("level must be between 0 and 1, as in 0.95")


def from_log(log: float) -> str:
    """exp(log) to three figures, even where a float would overflow."""
    return f"{np.exp(log):.3g}" if abs(log) < 700 else f"{Decimal(log).exp():.3g}"


def strips(theta: Floats, posterior: Floats, top: float) -> Panel:
    """A bar for each hypothesis, whose area is its probability."""
    return Panel(
        Axis("θ", 0, 1, ticks=[0, 0.5, 1]),
        Axis("probability ÷ width", 0, top),
        marks.bars(theta, posterior * len(theta), "posterior", width=1 / len(theta)),
        title=f"{len(theta)} hypotheses",
    )


def finer_strips(posteriors: Sequence[Floats]) -> list[Panel]:
    """The same posterior on several grids, all to one scale."""
    top = 1.05 * max(len(each) * each.max() for each in posteriors)
    return [strips(_middles(len(each)), each, top) for each in posteriors]


def _middles(count: int) -> Floats:
    return (np.arange(count) + 0.5) / count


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


def flip_controls(a: float, b: float) -> dict[str, Input]:
    """The prior's two parameters, and a tally that starts with three heads."""
    three_heads = [(1, 1), (2, 1), (3, 1)]
    return {
        "a": Slider("a", _PSEUDO_COUNTS, a),
        "b": Slider("b", _PSEUDO_COUNTS, b),
        "flips": Points("flips", three_heads, most=20, x_range=(1, 10), y_range=(0, 1), step=1),
    }


def after_flips(
    log_beta: Callable[[Floats, float, float], Floats],
    a: float,
    b: float,
    flips: Floats,
    tall_enough_for: tuple[float, float],
) -> Picture:
    """The tally, beside the prior and the posterior by the lesson's own `log_beta`."""
    flips = np.unique(flips.round(), axis=0)  # two flips on one ring count once
    heads, theta = int(flips[:, 1].sum()), _middles(400)
    tails = len(flips) - heads
    prior, posterior, tallest = (
        np.exp(log_beta(theta, *pair)) for pair in [(a, b), (a + heads, b + tails), tall_enough_for]
    )
    return Picture(
        tally(flips, most=10),
        update(theta, prior, posterior, max(12, 1.5 * tallest.max())),
        caption=f"Heads {heads}, tails {tails}: Beta({a:g}, {b:g}) becomes "
        f"Beta({a + heads:g}, {b + tails:g}), "
        f"whose mean is {(a + heads) / (a + b + len(flips)):.3f}.",
    )


def interval(theta: Floats, density: Floats, inside: Floats, heights: Floats) -> Panel:
    """The posterior, shaded under `heights` over the values `inside` an interval."""
    return Panel(
        Axis(_THETA),
        Axis("density", 0),
        marks.line(theta, density, "posterior", "posterior"),
        marks.band(inside, 0, heights, "posterior", "credible interval"),
        marks.vline(0.5, "other", "a fair coin", dashes="dotted"),
    )


def shaded_interval(theta: Floats, posterior: Floats, low: float, high: float) -> Panel:
    """A close-up of a posterior on a fine grid, shaded from `low` to `high`."""
    first, last = np.interp([1e-4, 1 - 1e-4], posterior.cumsum(), theta)
    whole, inside = np.linspace(first, last, 200), np.linspace(low, high, 100)
    density = posterior * len(theta)
    return interval(
        whole, np.interp(whole, theta, density), inside, np.interp(inside, theta, density)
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


def reporting(
    theta: Floats,
    posterior: Floats,
    named: dict[str, float],
    estimates: Floats,
    losses: Floats,
    estimate: float,
    loss: float,
) -> Picture:
    """A posterior on a grid, beside the expected loss of every estimate. One is the reader's."""
    shown = np.flatnonzero(theta < estimates.max() + 1 / len(theta))[::5]
    return Picture(
        estimating(theta[shown], posterior[shown] * len(theta), named, estimate),
        expected_losses(estimates, losses, estimate, loss),
        caption=f"If you report {estimate:.3f}, your expected loss is {loss:.4f}. "
        f"The least possible is {losses.min():.4f}.",
    )


def forecasts(fair: Floats, biased: Floats, heads: int, top: float) -> Panel:
    """The probability that each model gave to every possible number of heads."""
    counts, is_few = np.arange(len(fair)), len(fair) <= 40
    return Panel(
        Axis("number of heads", -0.5, len(fair) - 0.5, ticks=counts.tolist() if is_few else None),
        Axis("probability", 0, top),
        marks.band(counts, 0, fair, "other", alpha=0.15),
        marks.band(counts, 0, biased, "prior", alpha=0.4),
        marks.line(counts, fair, "other", "fair", dots=is_few, dashes="solid", width=3.5),
        marks.line(counts, biased, "prior", "biased", dots=is_few, width=4),
        marks.vline(heads, "choice", "what we saw"),
        marks.points(heads, fair[heads], "other", size=14),
        marks.points(heads, biased[heads], "prior", size=13),
        width=2.2,
    )


def _model_posteriors(log_factor: float) -> Panel:
    biased = np.exp(-np.logaddexp(0, -log_factor))
    return Panel(
        Axis("model", -0.6, 1.6, ticks={0: "fair", 1: "biased"}),
        Axis("posterior probability", 0, 1.12, percent=True, ticks=[0, 0.5, 1]),
        marks.bars([0, 1], [1 - biased, biased], "posterior"),
        marks.text(0, 1 - biased + 0.05, f"{1 - biased:.0%}"),
        marks.text(1, biased + 0.05, f"{biased:.0%}"),
    )


def two_forecasts(
    log_factor: Callable[[int, int, float, float], float],
    heads: int,
    flips: int,
    a: float,
    b: float,
    tall_enough_for: tuple[float, float],
) -> Picture:
    """What each model expected, and which wins, by the lesson's own `log_factor`."""
    counts = range(flips + 1)
    # A count can come in many orders. That multiplies both evidences alike.
    log_orders = [lgamma(flips + 1) - lgamma(k + 1) - lgamma(flips - k + 1) for k in counts]
    log_fair = np.array(log_orders) + flips * np.log(0.5)
    fair = np.exp(log_fair)
    biased, tallest = (
        np.exp(log_fair + [log_factor(k, flips - k, *prior) for k in counts])
        for prior in [(a, b), tall_enough_for]
    )
    log = log_factor(heads, flips - heads, a, b)
    return Picture(
        forecasts(fair, biased, heads, 1.1 * max(fair.max(), tallest.max())),
        _model_posteriors(log),
        caption=f"With {heads} heads in {flips}, the Bayes factor for biased is {from_log(log)}.",
    )
