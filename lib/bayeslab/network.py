"""A network with one hidden layer of tanh units: the careful twins of lesson 12's formulas.

    h(x) = sum over units j of v_j tanh(u_j x + b_j) + c
    energy  E(w) = β SSE / 2 + α |w|² / 2,  so that the posterior is proportional to exp(-E)

`x` holds one input for each example, or a row of several. The weights are one flat vector: each
input's weights into the hidden units, the units' biases, their output weights, the output bias.
Every weight has a zero-mean Gaussian prior. With a `noise_precision` the labels are the output
plus Gaussian noise; with None they are 0 or 1, and the output is the score of a sigmoid.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from bayeslab._numerics.network_arguments import input_rows, labels_and_precisions, weights_and_rows
from bayeslab._numerics.symmetry import part_copies
from bayeslab._numerics.validate import Floats, finite, same_order
from bayeslab.logistic import sigmoid

_MOST_STEPS = 5000


def outputs(w: ArrayLike, x: ArrayLike) -> Floats:
    """The output at each input. If `w` has a row for each of many networks, so has the result."""
    w, x = weights_and_rows(w, x)
    return _forward(w, x)[0]


def output_gradients(w: ArrayLike, x: ArrayLike) -> Floats:
    """The derivative of each example's output (a row) by each weight (a column)."""
    return _linearised(*weights_and_rows(finite("w", w, ndim=1), x))[1]


def energy(
    x: ArrayLike, y: ArrayLike, *, prior_precision: float, noise_precision: float | None
) -> Callable[[Floats], tuple[Floats, Floats]]:
    """A function that gives -log(prior × likelihood), less a constant, and its gradient.

    It takes a row of weights for each of many networks. A sampler calls it in its inner loop and
    deals with overflow itself, so it does not check them.
    """
    same_order(x=x, y=y)
    x = input_rows(x)
    y, alpha, beta = labels_and_precisions(x, y, prior_precision, noise_precision)

    def value_and_gradient(w: Floats) -> tuple[Floats, Floats]:
        output, hidden, v = _forward(w, x)
        misfit, slope = _misfit(output, y, beta)
        into_units = v[..., None] * (((1 - hidden**2) * slope[..., None, :]) @ x)
        parts = (
            into_units.swapaxes(-1, -2).reshape(*w.shape[:-1], -1),
            (hidden @ slope[..., None])[..., 0],
            slope.sum(axis=-1, keepdims=True),
        )
        return misfit + alpha / 2 * (w**2).sum(axis=-1), np.concatenate(parts, -1) + alpha * w

    return value_and_gradient


def fit(
    start: ArrayLike,
    x: ArrayLike,
    y: ArrayLike,
    *,
    prior_precision: float,
    noise_precision: float | None,
) -> Floats:
    """Weights at a local minimum of the energy, downhill from `start`.

    The method is Levenberg and Marquardt's: Gauss-Newton steps, damped until they go downhill.
    A `prior_precision` of 0 asks for maximum likelihood. The minimum may then lie at infinity, so
    the weights are returned after 5,000 steps even if they are still moving.
    """
    same_order(x=x, y=y)
    w, inputs = weights_and_rows(finite("start", start, ndim=1), x)
    y, alpha, beta = labels_and_precisions(inputs, y, prior_precision, noise_precision)
    w = part_copies(w, weights_each=inputs.shape[1] + 1)
    evaluate = energy(x, y, prior_precision=alpha, noise_precision=beta)
    value, gradient = evaluate(w)
    scale = len(y) * (beta or 1)
    damping = scale
    for _ in range(_MOST_STEPS):
        # Damping grows without limit once rounding error hides any further gain.
        if abs(gradient).max() < 1e-9 * scale or damping > 1e9 * scale:
            return w
        output, slopes = _linearised(w, inputs)
        curvature = (slopes.T * _label_precisions(output, beta)) @ slopes
        step = np.linalg.solve(curvature + (alpha + damping) * np.eye(len(w)), gradient)
        new_value, new_gradient = evaluate(w - step)
        gain = (value - new_value) / (step @ (gradient + damping * step) / 2)
        if gain > 0:
            w, value, gradient = w - step, new_value, new_gradient
        # Nielsen's rule: ease off when the gain was as forecast, and up to double when it was not.
        factor = 1 - (2 * float(np.clip(gain, 0, 1)) - 1) ** 3
        damping = max(damping * max(factor, 1 / 3), 1e-12 * scale)
    # When hidden units become copies of each other, the last digits of the weights settle slowly.
    if alpha == 0 or abs(gradient).max() < 1e-5 * scale:
        return w
    raise ValueError(
        f"the weights did not settle in {_MOST_STEPS} steps: give a larger prior_precision"
    )


def _forward(w: Floats, x: Floats) -> tuple[Floats, Floats, Floats]:
    """The outputs, the hidden units' values (a row for each unit) and their output weights."""
    layers = w[..., :-1].reshape(*w.shape[:-1], x.shape[1] + 1, -1)
    hidden, v = np.tanh(layers[..., :-1, :].swapaxes(-1, -2) @ x.T), layers[..., -1, :]
    return (v[..., None, :] @ hidden)[..., 0, :] + w[..., -1:], hidden, v


def _linearised(w: Floats, x: Floats) -> tuple[Floats, Floats]:
    output, hidden, v = _forward(w, x)
    into_units = x[:, :, None] * (v * (1 - hidden.T**2))[:, None, :]
    return output, np.column_stack([into_units.reshape(len(x), -1), hidden.T, np.ones(len(x))])


def _misfit(output: Floats, y: Floats, beta: float | None) -> tuple[Floats, Floats]:
    """The negative log likelihood, less a constant, and its derivative by each output."""
    if beta is None:
        return np.logaddexp(0, (1 - 2 * y) * output).sum(axis=-1), sigmoid(output) - y
    return beta / 2 * ((output - y) ** 2).sum(axis=-1), beta * (output - y)


def _label_precisions(output: Floats, beta: float | None) -> Floats:
    return sigmoid(output) * sigmoid(-output) if beta is None else np.full(len(output), beta)
