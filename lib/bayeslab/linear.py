"""Bayesian linear regression: the careful twins of the formulas in lessons 06, 10 and 11.

The model is y = Φ w + noise, where the `design` Φ has a row for each example. Each weight has a
zero-mean Gaussian prior of precision α, and the noise has precision β. (A precision is
1 / variance.) The posterior of the weights and the evidence are Gaussian too:

    covariance  Σ = (β Φ'Φ + α I)⁻¹
    mean        w = β Σ Φ'y
    evidence    p(y) = N(y; 0, Φ Φ' / α + I / β)
"""

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import ArrayLike

from bayeslab._numerics.best_precisions import best_precisions
from bayeslab._numerics.evidence import checked_log_evidence, ridge_triangle
from bayeslab._numerics.validate import Floats, examples, measured, positive, whole


def legendre_design(x: ArrayLike, degree: int, domain: ArrayLike) -> Floats:
    """A row for each input, holding the Legendre polynomials of degree 0 to `degree`.

    They are stretched over `domain`, a pair (low, high), where each stays between -1 and 1.
    """
    inputs, kind = measured("x", x)
    inputs, ends = np.atleast_1d(inputs), measured("domain", domain, like=("x", kind))[0]
    if inputs.ndim != 1:
        raise ValueError(f"x must have 1 dimension, but its shape is {inputs.shape}")
    degree = whole("degree", degree, least=0)
    if ends.shape != (2,) or ends[0] >= ends[1]:
        raise ValueError(f"domain must be a pair (low, high) with low < high, but it is {ends}")
    low, high = ends
    return legendre.legvander(2 * (inputs - low) / (high - low) - 1, degree)


def weight_posterior(
    design: ArrayLike, y: ArrayLike, *, prior_precision: float, noise_precision: float
) -> tuple[Floats, Floats]:
    """The mean (which is the MAP) and covariance of the weights. No rows gives the prior."""
    design, y = examples(design, y)
    alpha, beta = _precisions(prior_precision, noise_precision)
    scale = np.sqrt(beta) / np.sqrt(alpha)
    # Forming Φ'Φ would lose half the digits. This triangle R has R'R = (β Φ'Φ + α I) / α.
    factor = ridge_triangle(design, y, scale)
    root = np.linalg.inv(factor[:-1, :-1])
    return scale * (root @ factor[:-1, -1]), root @ root.T / alpha


def log_evidence(
    design: ArrayLike, y: ArrayLike, *, prior_precision: float, noise_precision: float
) -> float:
    """The natural log of p(y), the density of the labels with the weights integrated out.

    It has at least six correct digits for a design of any shape, rank or conditioning, and its
    cost is linear in the number of rows.
    """
    design, y = examples(design, y)
    return checked_log_evidence(design, y, *_precisions(prior_precision, noise_precision))


def reestimate_precisions(design: ArrayLike, y: ArrayLike) -> tuple[float, float]:
    """The (prior precision, noise precision) that give the labels the greatest evidence.

    This is empirical Bayes: the fixed point of lesson 11's updates, or the best of several:

        γ = W - α trace Σ,   α = γ / |w|²,   β = (m - γ) / SSE

    The evidence may rise for ever, when the labels are all noise or have none. The prior
    precision or the noise precision is then very large, but finite.
    """
    design, y = examples(design, y)
    if len(y) < 2:
        raise ValueError(f"two precisions need at least 2 examples, but there are {len(y)}")
    if not y.any() or not design.any():
        raise ValueError(f"{'design' if y.any() else 'y'} is all zero, so it sets no scale")
    return best_precisions(design, y)


def _precisions(prior: float, noise: float) -> tuple[float, float]:
    return positive("prior_precision", prior), positive("noise_precision", noise)
