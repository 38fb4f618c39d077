"""Whole numbers to and from a message, each as a game of twenty questions.

The earlier format, which is only read, works out the odds in another way. Any run of bits can begin
a message of either format, so the codes say which is meant, and the message does not.
"""

import functools
import math
from collections.abc import Callable

import numpy as np

from bayeslab._numerics import first_format
from bayeslab._numerics.arithmetic_coder import EVEN, WINDOW, Decoder, Encoder, Odds
from bayeslab._numerics.gaussian_chances import log2_chance
from bayeslab._numerics.steps import MOST_STEPS, good_weight_step
from bayeslab._numerics.validate import Floats

OddsAbove = Callable[[float, float, float, float], Odds]  # from low, split, high and sd
_UNREADABLE = (
    "the message is cut short, or was sent with other codes or inputs. If version 0.1 or 0.2 "
    "wrote it without portable=True, read it with portable=False, on the machine that wrote it"
)


class Sender:
    def __init__(self) -> None:
        self._encoder = Encoder()

    def send_plain(self, number: int, bits: int) -> None:
        for place in reversed(range(bits)):
            self._encoder.write(bool(number >> place & 1), EVEN)

    def send_gaussian(self, numbers: Floats, sd: float) -> None:
        for number in numbers.tolist():
            _twenty_questions(sd, _odds_above, functools.partial(self._answer, number))

    def message(self) -> str:
        return self._encoder.finish()

    def _answer(self, number: float, split: float, odds: Odds) -> bool:
        return self._encoder.write(number > split, odds)


class Receiver:
    def __init__(self, message: str, portable: bool) -> None:
        if not isinstance(message, str) or set(message) - {"0", "1"}:
            raise ValueError("the message must be a string of the characters 0 and 1")
        self._decoder = Decoder(message)
        self._odds_above = _odds_above if portable else first_format.odds_above

    def plain(self, bits: int) -> int:
        return sum(self._decoder.read(EVEN) << place for place in reversed(range(bits)))

    def gaussian(self, count: int, sd: float) -> Floats:
        numbers = [_twenty_questions(sd, self._odds_above, self._answer) for _ in range(count)]
        return np.array(numbers, dtype=float)

    def check_end(self) -> None:
        """One more bit follows, to name the first slot of half a window inside the interval."""
        decoder = self._decoder
        following = int(decoder.bits[decoder.used - WINDOW + 1 : decoder.used], 2)
        if not decoder.unread or not 0 <= decoder.offset - following < 1 << (WINDOW - 1):
            raise ValueError(_UNREADABLE)

    def _answer(self, split: float, odds: Odds) -> bool:
        return self._decoder.read(odds)


def weight_step_for(design: Floats, prior_sd: float, noise_sd: float, portable: bool) -> float:
    return (good_weight_step if portable else first_format.weight_step)(design, prior_sd, noise_sd)


def check_weights(received: Floats, refitted: Floats) -> None:
    """Labels that were read rightly give the weights that were sent, in steps, but for a tie."""
    if abs(received - refitted).max() > 0.501 + 1e-6 * abs(refitted).max():
        raise ValueError(_UNREADABLE)


def _twenty_questions(sd: float, odds_above: OddsAbove, is_above: Callable[..., bool]) -> int:
    """Pin down a whole number by asking `is_above(split, odds)` again and again.

    The chances of the answers multiply to the chance of the number.
    """
    low, high = -math.inf, math.inf
    while high - low > 1:
        split, odds = _question(low, high, sd, odds_above)
        low, high = (split, high) if is_above(split, odds) else (low, split)
    return int(low + 0.5)


@functools.lru_cache(maxsize=4096)
def _question(low: float, high: float, sd: float, odds_above: OddsAbove) -> tuple[float, Odds]:
    """Stride outwards until the number is trapped, and then halve the range."""
    stride = math.ceil(min(sd, MOST_STEPS))
    if high == math.inf:
        split = 0.5 if low == -math.inf else low + max(stride, low // 2)
    elif low == -math.inf:
        split = high - max(stride, -high // 2)
    else:
        split = low + (high - low) // 2
    if abs(split) >= 4 * MOST_STEPS:
        raise ValueError(_UNREADABLE)
    return split, odds_above(low, split, high, sd)


def _odds_above(low: float, split: float, high: float, sd: float) -> Odds:
    return Odds.from_log2(log2_chance(split, high, sd) - log2_chance(low, split, sd))
