"""Maximum likelihood lines under noise with heavy tails. Each fit gives ([w0, w1], scale).

With residuals r = y - w0 - w1 x and a scale s, the line and the scale minimise

    Laplace noise:    sum (|r| / s + log s)
    Student-t noise:  sum ((freedom + 1) / 2 * log(1 + (r / s)² / freedom) + log s)
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from bayeslab._numerics.validate import Floats, finite, positive, same_length, same_order

_MOST_ROUNDS = 10_000
_NO_NOISE = "so many points lie on one line that the noise scale shrinks to zero"


def laplace_line(x: ArrayLike, y: ArrayLike) -> tuple[Floats, float]:
    """The line of least absolute error (the middle one, if several tie), and its mean miss."""
    x, y = _checked(x, y)
    across, up = x - np.median(x), y - np.median(y)
    slope = (_least_best_slope(across, up) - _least_best_slope(across, -up)) / 2
    intercept = np.median(y - slope * x)
    return np.array([intercept, slope]), float(abs(y - intercept - slope * x).mean())


def student_line(x: ArrayLike, y: ArrayLike, *, freedom: float) -> tuple[Floats, float]:
    """The line and scale for Student-t noise with `freedom` degrees of freedom.

    This likelihood can have several peaks. We keep the best climb from the Laplace line, the
    least-squares line, and a line of medians, which a far input cannot drag.
    """
    x, y = _checked(x, y)
    freedom = positive("freedom", freedom)
    if not np.ptp(y):
        raise ValueError(_NO_NOISE)

    def loss(fit: tuple[Floats, float]) -> float:
        (intercept, slope), scale = fit
        misses = (y - intercept - slope * x) / scale
        return np.mean((freedom + 1) / 2 * np.log1p(misses**2 / freedom)) + np.log(scale)

    starts = laplace_line, _least_squares_line, _median_line
    peaks = [_climb(x, y, freedom, *start(x, y)) for start in starts]
    least = min(map(loss, peaks))
    return next(peak for peak in peaks if loss(peak) <= least + 1e-9)  # not decided by rounding


def _least_best_slope(x: Floats, y: Floats) -> float:
    """The smallest slope whose absolute error, with the best intercept, is least.

    The best intercept has half of the points on each side. So the error is signs @ (y - slope * x),
    a convex curve made of straight pieces. We hold a falling piece and one that does not fall, and
    look where they cross, until no other piece is above that place.
    """
    halves = np.sign(np.arange(len(x)) - (len(x) - 1) / 2)

    def piece(residuals: Floats) -> Floats:
        signs = np.empty(len(x))
        signs[np.argsort(residuals)] = halves
        return signs

    falling, rising = piece(x), piece(-x)
    while True:
        # The signs are subtracted first, so that a huge label cancels and cannot swamp the rest.
        slope = math.fsum((falling - rising) * y) / math.fsum((falling - rising) * x)
        new = piece(y - slope * x)
        change = new - falling
        if change @ (y - slope * x) <= 1e-13 * abs(change) @ (abs(y) + abs(slope * x)):
            return slope
        is_falling = new @ x > 1e-9 * abs(new) @ abs(x)
        falling, rising = (new, rising) if is_falling else (falling, new)


def _least_squares_line(x: Floats, y: Floats) -> tuple[Floats, float]:
    slope = (x - x.mean()) @ (y - y.mean()) / (len(x) * x.var())
    return np.array([y.mean() - slope * x.mean(), slope]), (y - slope * x).std()


def _median_line(x: Floats, y: Floats) -> tuple[Floats, float]:
    """The median slope between points half of the data apart, and the median miss."""
    order, half = np.argsort(x, kind="stable"), len(x) // 2
    run, rise = (each[order[half:]] - each[order[:-half]] for each in (x, y))
    slope = np.median(rise[run > 0] / run[run > 0])
    intercept = np.median(y - slope * x)
    miss = np.median(abs(y - intercept - slope * x))
    return np.array([intercept, slope]), max(miss, 1e-6 * _spread(y))


def _climb(x: Floats, y: Floats, freedom: float, w: Floats, scale: float) -> tuple[Floats, float]:
    """Weighted least squares, where the examples that the last line missed by most count least."""
    residuals = y - w[0] - w[1] * x
    no_noise = 1e-9 * _spread(y)
    for _ in range(_MOST_ROUNDS):
        if scale <= no_noise:
            raise ValueError(_NO_NOISE)
        trust = (freedom + 1) / (freedom + (residuals / scale) ** 2)
        trust = trust / trust.sum()
        across, up = x - trust @ x, y - trust @ y
        slope = trust @ (across * up) / (trust @ across**2)
        old_residuals, old_scale = residuals, scale
        residuals = up - slope * across
        scale = float(np.sqrt(trust @ residuals**2))
        moves = abs(residuals - old_residuals) / np.maximum(abs(residuals), scale or np.inf)
        if moves.max() < 1e-9 and abs(scale - old_scale) < 1e-9 * scale:
            return np.array([trust @ y - slope * (trust @ x), slope]), scale
    raise ValueError(f"the line did not settle in {_MOST_ROUNDS:,} rounds: try a larger freedom")


def _spread(values: Floats) -> float:
    """A typical distance from the median, which one wild value cannot drag."""
    distances = abs(values - np.median(values))
    return float(np.quantile(distances[distances > 0], 0.75, method="lower"))


def _checked(x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    same_order(x=x, y=y)
    x, y = finite("x", x, ndim=1), finite("y", y, ndim=1)
    same_length(x=x, y=y)
    if len(np.unique(x)) < 2:
        raise ValueError("a line needs at least 2 distinct inputs")
    for name, values in (("x", x), ("y", y)):
        if (largest := abs(values).max()) > 1e100:
            raise ValueError(
                f"{name} holds {largest:g}, which is too large: leave it out, or rescale"
            )
    return x, y
