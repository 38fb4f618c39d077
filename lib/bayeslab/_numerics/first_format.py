"""The first release's arithmetic, operation for operation, to read the messages that it wrote.

It rests on the last bit of scipy's and numpy's functions. So such a message decodes
only where they round as they did for its sender.
"""

import math

import numpy as np

from bayeslab._numerics.arithmetic_coder import Odds
from bayeslab._numerics.validate import Floats


def odds_above(low: float, split: float, high: float, sd: float) -> Odds:
    log2_odds = float(_log2_chance(split, high, sd) - _log2_chance(low, split, sd))
    bits = abs(log2_odds) + math.log2(1 + 2 ** -abs(log2_odds))
    return Odds(log2_odds < 0, int(2 ** (53 + int(bits) - bits)), int(bits))


def weight_step(design: Floats, prior_sd: float, noise_sd: float) -> float:
    precision = prior_sd**-2.0 + (design**2).sum(axis=0).mean() / noise_sd**2
    return float(f"{math.sqrt(12 / precision):.2g}")


def _log2_chance(low: float, high: float, sd: float) -> Floats:
    try:
        from scipy.special import log_ndtr
    except ModuleNotFoundError as error:
        error.add_note("Only a message that is read with portable=False needs scipy.")
        raise

    near, far = np.minimum(high, -low) / sd, np.minimum(low, -high) / sd  # mirrored to the left
    with np.errstate(all="ignore"):  # each formula fails only where the other is used
        width, middle = np.subtract(high, low) / sd, (near + far) / 2
        wide = log_ndtr(near) + np.log(-np.expm1(log_ndtr(far) - log_ndtr(near)))
        narrow = np.log(width / math.sqrt(2 * math.pi)) - middle**2 / 2
        narrow += np.log1p(width**2 * (middle**2 - 1) / 24)
        return np.where(width * (1 - middle) < 1e-2, narrow, wide) / math.log(2)
