"""Logistic regression's examples on orthonormal columns, where units and offsets do not matter."""

import numpy as np

from bayeslab._numerics.validate import Floats

_ON_THE_BOUNDARY = 1e-7  # radians


class NoBestWeights(ValueError):
    """The maximum likelihood weights are infinite, or not unique."""


def whitening(signed: Floats, precision: float) -> Floats:
    """The matrix that takes the new coordinates to weights, if there are unique best weights."""
    # The prior acts as one more row for each weight.
    stacked = np.vstack([signed, np.sqrt(precision) * np.eye(signed.shape[1])])
    sizes = abs(stacked).max(axis=0)
    if precision == 0 and (not sizes.all() or np.linalg.matrix_rank(signed / sizes) < len(sizes)):
        raise NoBestWeights(
            "the columns of design are linearly dependent, so the maximum likelihood weights are "
            "not unique: drop a column, or give a positive prior_precision"
        )
    to_weights = np.linalg.inv(np.linalg.qr(stacked, mode="r"))
    if precision == 0 and _separable(signed @ to_weights):
        raise NoBestWeights(
            "the classes are separable, so the maximum likelihood weights are infinite: "
            "give a positive prior_precision"
        )
    return to_weights


def _separable(rows: Floats) -> bool:
    """Whether some boundary has no example on its wrong side (examples may lie on it).

    If the classes overlap, some weights of 1 or more make the rows sum to zero. If not, every such
    sum is at least 1 long, since the columns are orthonormal. Lawson and Hanson's non-negative
    least squares finds the shortest, as the plain sum and an `extra` weight on a few `chosen` rows.
    """
    total = shortest = rows.sum(axis=0)
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    rows = rows / np.where(lengths > 0, lengths, 1)
    chosen, extra, before = np.zeros(0, dtype=int), np.zeros(0), np.inf
    while (length := float(np.linalg.norm(shortest))) > 0.5:
        margins = rows @ shortest / length
        if margins.min() > -_ON_THE_BOUNDARY or length >= before:  # only rounding error is left
            return True
        chosen, extra, before = np.append(chosen, margins.argmin()), np.append(extra, 0), length
        while ((best := np.linalg.lstsq(rows[chosen].T, -total)[0]) < 0).any():
            # Go towards the best weights until one reaches zero, and drop its row.
            shares = np.divide(extra, extra - best, out=np.full(len(best), np.inf), where=best < 0)
            extra = np.delete(extra + shares.min() * (best - extra), shares.argmin())
            chosen = np.delete(chosen, shares.argmin())
        extra, shortest = best, total + best @ rows[chosen]
    return False
