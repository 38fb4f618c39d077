"""Labels as a two-part message: a polynomial h, and then what it gets wrong.

    length = -log2 P(h) - log2 P(D | h)

The first part is the degree, in 5 bits, and the weight of each Legendre polynomial. The second
is the residuals. Weights and residuals are sent as whole numbers of steps, and a whole number
has the probability that a zero-mean Gaussian rounds to it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bayeslab._numerics.gaussian_chances import rounding_bits
from bayeslab._numerics.messages import Receiver, Sender, check_weights, weight_step_for
from bayeslab._numerics.steps import from_steps, predicted_steps, to_steps
from bayeslab._numerics.validate import Floats, finite, positive, same_length, same_order
from bayeslab.linear import legendre_design, weight_posterior

DEGREE_BITS = 5
_LONGEST_MESSAGE = 10**8


@dataclass(frozen=True, kw_only=True)
class Codes:
    """All that the sender and the receiver agree beforehand. None of it is paid for in bits.

    With no `weight_step`, both work out a good one from the inputs and the degree. A message is
    the same on every machine. `portable=False` only reads one that version 0.1 or 0.2 wrote in
    the earlier format.
    """

    domain: tuple[float, float]
    prior_sd: float
    noise_sd: float
    label_step: float
    weight_step: float | None = None
    portable: bool = True

    def __post_init__(self) -> None:
        legendre_design([], 0, self.domain)  # checks the domain
        optional = [] if self.weight_step is None else ["weight_step"]
        for name in ["prior_sd", "noise_sd", "label_step", *optional]:
            size = positive(name, getattr(self, name))
            if not 1e-50 <= size <= 1e50:  # ratios of these get squared
                raise ValueError(f"{name} must lie in [1e-50, 1e50], but it is {size:g}: rescale y")
            object.__setattr__(self, name, size)


def two_part_length(x: ArrayLike, y: ArrayLike, degree: int, codes: Codes) -> tuple[float, float]:
    """The bits -log2 P(h) and -log2 P(D | h), for the labels rounded to `codes.label_step`.

    h is the MAP polynomial of this degree, with its weights rounded to the weight step.
    """
    return _lengths(*_parts(x, y, degree, codes), codes)


def encode(x: ArrayLike, y: ArrayLike, degree: int, codes: Codes) -> str:
    """The message, as a string of 0s and 1s: at most 2 bits longer than `two_part_length`."""
    if not codes.portable:
        raise ValueError("portable=False only reads stored messages: leave it out to write one")
    if not np.array_equal(round_labels(y, codes.label_step), finite("y", y)):
        raise ValueError(
            f"y must hold multiples of label_step, {codes.label_step:g}, to arrive exactly: "
            "round it first with round_labels"
        )
    weights, weight_step, residuals = _parts(x, y, degree, codes)
    if (bits := sum(_lengths(weights, weight_step, residuals, codes))) > _LONGEST_MESSAGE:
        raise ValueError(
            f"the message would take {bits:.3g} bits, over the limit of {_LONGEST_MESSAGE:,}: "
            "noise_sd or prior_sd is far too small for these labels"
        )
    sender = Sender()
    sender.send_plain(degree, DEGREE_BITS)
    sender.send_gaussian(weights, codes.prior_sd / weight_step)
    sender.send_gaussian(residuals, codes.noise_sd / codes.label_step)
    return sender.message()


def decode(message: str, x: ArrayLike, codes: Codes) -> Floats:
    """The labels that `encode` sent. Any bits after the end of its message are ignored."""
    receiver = Receiver(message, codes.portable)
    degree = receiver.plain(DEGREE_BITS)
    design = legendre_design(x, degree, codes.domain)
    weight_step = _weight_step(design, codes)
    weights = receiver.gaussian(degree + 1, codes.prior_sd / weight_step)
    residuals = receiver.gaussian(len(design), codes.noise_sd / codes.label_step)
    receiver.check_end()
    predicted = predicted_steps(design, weights * weight_step, codes.label_step)
    labels = predicted + residuals
    check_weights(weights, _map_weights(design, labels, codes) / weight_step)
    return from_steps(labels, codes.label_step)


def round_labels(y: ArrayLike, step: float) -> Floats:
    """The nearest multiples of `step`. For a step of 0.01 these are what np.round(y, 2) gives."""
    return from_steps(to_steps("y", finite("y", y), positive("step", step)), step)


def gaussian_bits(values: ArrayLike, sd: float, step: float) -> Floats:
    """For each value, -log2 of the chance that a zero-mean Gaussian rounds to the same step."""
    sd, step = positive("sd", sd), positive("step", step)
    steps = to_steps("values", finite("values", values), step)
    return rounding_bits(np.asarray(steps), sd / step)[()]


def _parts(x: ArrayLike, y: ArrayLike, degree: int, codes: Codes) -> tuple[Floats, float, Floats]:
    """The weights in steps, the size of that step, and the residuals in label steps."""
    same_order(x=x, y=y)
    x, y = finite("x", x, ndim=1), finite("y", y, ndim=1)
    same_length(x=x, y=y)
    if isinstance(degree, int | np.integer) and degree >= 2**DEGREE_BITS:
        raise ValueError(f"the code has room for degrees 0 to {2**DEGREE_BITS - 1}, not {degree}")
    design = legendre_design(x, degree, codes.domain)
    labels = to_steps("y", y, codes.label_step)
    weight_step = _weight_step(design, codes)
    weights = to_steps("the weights", _map_weights(design, labels, codes), weight_step)
    predicted = predicted_steps(design, weights * weight_step, codes.label_step)
    return weights, weight_step, labels - predicted


def _weight_step(design: Floats, codes: Codes) -> float:
    sds = codes.prior_sd, codes.noise_sd
    return codes.weight_step or weight_step_for(design, *sds, codes.portable)


def _map_weights(design: Floats, label_steps: Floats, codes: Codes) -> Floats:
    precisions = {"prior_precision": codes.prior_sd**-2.0, "noise_precision": codes.noise_sd**-2.0}
    return weight_posterior(design, label_steps * codes.label_step, **precisions)[0]


def _lengths(weights: Floats, step: float, residuals: Floats, codes: Codes) -> tuple[float, float]:
    hypothesis = DEGREE_BITS + rounding_bits(weights, codes.prior_sd / step).sum()
    return float(hypothesis), float(
        rounding_bits(residuals, codes.noise_sd / codes.label_step).sum()
    )
