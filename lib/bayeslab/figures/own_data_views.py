"""The four explorers of "Your own data". They draw what the lesson's functions work out.

`data` is what a form chose, and `found` is what the lesson's `analyse` made of it.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.polynomial import Legendre, Polynomial

from bayeslab._numerics.validate import Floats, finite, whole
from bayeslab.figures import own_data as figures
from bayeslab.figures import results
from bayeslab.logistic import sigmoid
from bayeslab_data.scales import notice
from bayeslab_draw.controls import Choice, Number, Slider
from bayeslab_draw.picture import Picture

_LEAST_COST, _GREATEST_COST = 0.001, 1e9


def check_givens(
    highest_degree: int, growths: Sequence[float], miss: float, alarm: float, folds: int
) -> None:
    whole("highest_degree", highest_degree, least=1, most=20)
    whole("folds", folds, least=2, most=100)
    factors = finite("growths", growths, ndim=1)
    if not factors.size or not 1 < factors.min() <= factors.max() <= 1e4:
        raise ValueError("growths must list some numbers that are over 1 and at most 10,000")
    for name, cost in {"miss": miss, "alarm": alarm}.items():
        if not _LEAST_COST <= finite(name, cost, ndim=0) <= _GREATEST_COST:
            raise ValueError(f"{name} must be from 0.001 to a billion, but it is {cost:g}")


def model_controls(highest_degree: int) -> dict[str, Any]:
    return {
        "noise": Choice("noise", ["best", "constant", "growing"]),
        "degree": Slider("degree", [*range(highest_degree + 1), "best"], "best", "{}"),
    }


def cost_controls(miss: float, alarm: float) -> dict[str, Any]:
    return {
        "miss": Number("cost of a false negative", miss, _LEAST_COST, _GREATEST_COST),
        "alarm": Number("cost of a false positive", alarm, _LEAST_COST, _GREATEST_COST),
        "degree": Choice("score", {"straight": 1, "curved": 2}),
    }


def rows_to_draw(data: Any) -> Any:
    every = data.every or data
    return figures.to_draw(every.x, every.y)


def _chosen(found: Any, noise: str, degree: Any) -> tuple[str, int, Any]:
    """The noise, the degree and the model that the controls ask for. Few rows may allow none."""
    noise = found.noise if noise == "best" else noise
    degree = found.best[noise] if degree == "best" else degree
    return noise, degree, found.models[noise][degree] if degree < len(found.models[noise]) else None


def examine(found: Any, residuals_of: Callable[..., Floats], surprises: Callable[..., Any]) -> Any:
    """For each noise and degree: the residuals to draw, and the verdict on them."""
    m = len(found.x)
    ranks = figures.ranks_to_draw(m)
    expected = np.array([NormalDist().inv_cdf((rank + 0.5) / m) for rank in ranks])

    def one(model: Any) -> tuple[Any, str]:
        values = residuals_of(model, found.x, found.u)
        rows = figures.to_draw(found.x, values, 600)
        drawn = found.x[rows], values[rows], expected, np.sort(values)[ranks]
        can_test = m >= 20 and np.ptp(abs(values)) > 1e-6
        return drawn, results.verdict(values, surprises(found.x, values) if can_test else None)

    return {noise: [*map(one, row)] for noise, row in found.models.items()}


def residuals(data: Any, found: Any, examined: Any, noise: str, degree: Any) -> Picture:
    noise, degree, model = _chosen(found, noise, degree)
    if model is None:
        return figures.too_high(degree, len(found.models[noise]) - 1)
    if model.is_exact:
        return notice(f"Degree {degree} fits exactly, so there is no noise to examine.")
    drawn, verdict = examined[noise][degree]
    return Picture(
        *figures.residuals(data, *drawn),
        caption=f"The evidence chooses {found.noise} noise, with probability "
        f"{results.chance(max(found.growing, 1 - found.growing))}. "
        f"{results.noise(data, model)}\n{verdict}",
    )


@cache
def to_powers(degree: int, low: float, high: float) -> Floats:
    """A column for each Legendre polynomial on [low, high]: its coefficients of 1, x, x², ..."""
    series = [Legendre.basis(k, (low, high)).convert(kind=Polynomial) for k in range(degree + 1)]
    return np.column_stack([np.pad(p.coef, (0, degree - p.degree())) for p in series])


def coefficients(model: Any, y: Floats, origin: float = 0) -> tuple[Floats, Floats]:
    """The equation's coefficients and their sds, in y's units and in powers of x - `origin`."""
    change = y.std() * to_powers(model.degree, *np.subtract(model.ends, origin))
    values = change @ model.w_map
    values[0] += y.mean()
    return values, np.sqrt(np.diag(change @ model.covariance @ change.T))


def result(
    predict: Callable[..., Any],
    data: Any,
    found: Any,
    noise: str,
    degree: Any,
    at: float,
    before: Any,
) -> Picture:
    asked, (noise, degree, model) = (noise, degree), _chosen(found, noise, degree)
    if model is None:
        return figures.too_high(degree, len(found.models[noise]) - 1)
    every = data.every or data
    grid = np.linspace(every.x.min(), every.x.max(), 201)
    ml, mean, sd = predict(model, grid, data.y)
    winner = _chosen(before or found, "best", "best")[2]  # it sets the axis, whatever the controls
    room = predict(winner, grid, every.y)[1:]
    panel = figures.fit(data, found.rows, grid, ml, mean, sd, room_for=room)
    old = before and _chosen(before, *asked)[2]
    there = np.ravel(predict(model, at, data.y)) if results.can_reach(data, at) else None
    limit = results.at_the_limit(found.best[noise], len(found.models[noise]))
    return results.Result(
        [figures.asked(panel, grid, at, old and predict(old, grid, every.y)[1])],
        results.noise(data, model) + limit,
        results.equation(data, partial(coefficients, model, data.y), grid, mean, sd),
        results.prediction(data, at, there),
        results.left_out(data, found, before, asked[0]),
    )


def description_length(design: Floats, labels: Floats, model: Any) -> float:
    """The bits for the rounded MAP weights and then the residuals, with average rounding errors.

    Rounding to a step δ adds S δ² / 12 to the squared residuals, where S sums the design's squares,
    and it saves log δ on each of W weights. So the message is shortest where β S δ / 12 = W / δ.
    """

    def bits(squares: float, count: int, precision: float, step: float) -> float:
        nats = precision * squares / 2 + count * np.log(np.sqrt(2 * np.pi / precision) / step)
        return float(nats / np.log(2))

    size, w = (design**2).sum(), model.w_map
    step = np.sqrt(12 * len(w) / (model.noise_precision * size))
    squares = ((labels - design @ w) ** 2).sum() + size * step**2 / 12
    # Any fine step will do for the labels, since it costs every degree the same.
    for_residuals = bits(squares, len(labels), model.noise_precision, step=1e-7)
    return bits(w @ w, len(w), model.prior_precision, step) + for_residuals


def scores(found: Any, by_noise: dict[str, Floats], noise: str, degree: Any) -> Picture:
    noise, degree, model = _chosen(found, noise, degree)
    (bits, errors), posterior, best = by_noise[noise], found.chances[noise], found.best[noise]
    if model is None:
        return figures.too_high(degree, len(bits) - 1)
    return Picture(
        *figures.by_degree(posterior, bits, errors, degree),
        caption=f"With {noise} noise, evidence chooses degree {best}, description length "
        f"{bits.argmin()}, and cross-validation {errors.argmin()}."
        f"{results.at_the_limit(best, len(bits))}\nDegree {degree} has probability "
        f"{results.chance(posterior[degree])}, and is behind the best by "
        f"{bits[degree] - bits.min():,.1f} bits and "
        f"{errors[degree] / errors.min() - 1:,.0%} of error.",
    )


def classes_to_draw(data: Any) -> tuple[Any, Floats]:
    """The rows to draw; and the mean input and the share of class 1 in ten groups of rows."""
    x, y = data.x, data.y
    group = np.searchsorted(np.quantile(x, np.arange(1, 10) / 10), x)
    shares = np.array([(x[group == g].mean(), y[group == g].mean()) for g in np.unique(group)]).T
    return figures.to_draw_by_class(x, y), shares


def costs(
    data: Any,
    drawn: tuple[Any, Floats],
    grid: Floats,
    posterior: Floats,
    threshold: float,
    risk_at: Callable[[Any], Any],
) -> Picture:
    """`risk_at(threshold)` gives the held-out risk, the false negatives and the false positives."""
    thresholds = sigmoid(np.linspace(-7.5, 7.5, 301))
    risk, negatives, positives = risk_at(threshold)
    never, always, even = risk_at([1, -1, 0.5])[0]
    ignoring = min(never, always)
    return Picture(
        figures.posterior(data, *drawn, grid, posterior, threshold),
        figures.risks(thresholds, risk_at(thresholds)[0] / ignoring, threshold, risk / ignoring),
        caption=f"Threshold {results.chance(threshold)}: "
        f"{figures.rule(data, grid, posterior, threshold)}.\nHeld-out risk {risk:.3g} a row "
        f"(false negatives {negatives:,}, false positives {positives:,}). "
        f"A threshold of 50% gives {even:.3g}, and ignoring the input {ignoring:.3g} (100%).",
    )
