"""Logistic regression: the careful twin of lesson 05's gradient descent.

    p = P(y = 1) = sigmoid(design @ w)
    cross-entropy = -sum (y log p + (1 - y) log(1 - p)),  whose gradient is  design.T @ (p - y)

Newton's method goes down the same slope, but divides each step by the curvature.
"""

import numpy as np
from numpy.typing import ArrayLike

from bayeslab._numerics.validate import (
    Floats,
    class_labels,
    finite,
    not_negative,
    real,
    same_length,
    same_order,
)
from bayeslab._numerics.whitening import NoBestWeights, whitening

_MOST_STEPS = 1000


def sigmoid(z: ArrayLike) -> Floats:
    """1 / (1 + exp(-z)), with no overflow at any score."""
    return np.exp(-np.logaddexp(0, -real("z", z)))


def fit_logistic(design: ArrayLike, y: ArrayLike, *, prior_precision: float) -> Floats:
    """The weights w that minimise cross-entropy + prior_precision * |w|² / 2.

    The model is P(y = 1) = sigmoid(design @ w). `design` has a row for each example; give it a
    column of ones for an intercept, which has the same prior as the other weights. A positive
    `prior_precision` gives the MAP weights. Zero gives the ML weights, or a ValueError where
    they are infinite or not unique.
    """
    same_order(design=design, y=y)
    design, y = finite("design", design, ndim=2), class_labels("y", y)
    precision = not_negative("prior_precision", prior_precision)
    same_length(design=design, y=y)
    if design.size == 0:
        raise ValueError(f"design is empty: its shape is {design.shape}")

    # With class 0's rows negated, `signed @ w` is positive where an example is classified rightly.
    signed = design * (2 * y - 1)[:, None]
    to_weights = whitening(signed, precision)
    return to_weights @ _newton(signed @ to_weights, np.sqrt(precision) * to_weights)


def ml_weights(design: ArrayLike, y: ArrayLike) -> Floats | None:
    """The maximum likelihood weights, or None if there are none, as for separable classes."""
    try:
        return fit_logistic(design, y, prior_precision=0)
    except NoBestWeights:
        return None


def _newton(rows: Floats, prior_rows: Floats) -> Floats:
    """Minimise -sum(log sigmoid(rows @ v)) + |prior_rows @ v|² / 2 over v."""

    def cost(v: Floats) -> float:
        return np.logaddexp(0, -rows @ v).sum() + ((prior_rows @ v) ** 2).sum() / 2

    v = np.zeros(rows.shape[1])
    for _ in range(_MOST_STEPS):
        right, wrong = sigmoid(rows @ v), sigmoid(-rows @ v)
        gradient = prior_rows.T @ (prior_rows @ v) - rows.T @ wrong
        # The curvature is root.T @ root. Forming it would round a weak prior away.
        weighted = rows * np.sqrt(right * wrong)[:, None]
        root = np.linalg.qr(np.vstack([weighted, prior_rows])).R
        step = np.linalg.solve(root, np.linalg.solve(root.T, gradient))
        before = cost(v)
        if gradient @ step <= 1e-12 * before:  # this close, one full step reaches rounding error
            return v - step
        while cost(v - step) > before:
            step = step / 2
        v = v - step
    raise ValueError(
        f"the weights did not settle in {_MOST_STEPS} steps: give a larger prior_precision"
    )
