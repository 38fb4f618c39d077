"""Where an axis has its ticks, and how a number is written."""

import functools
import math
from collections.abc import Mapping, Sequence

import numpy as np

from bayeslab_draw.arguments import Floats
from bayeslab_draw.panel import Axis

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def ticks(axis: Axis, most: int) -> dict[float, str]:
    """The words for each place that lies on the axis, with about `most` gaps between them."""
    if isinstance(axis.ticks, Mapping):
        return _on(axis, axis.ticks)
    low, high = sorted((float(axis.low), float(axis.high)))
    return dict(_numbered(low, high, bool(axis.log), bool(axis.percent), axis.ticks, most))


@functools.lru_cache(maxsize=64)  # axes hold still as a slider moves
def _numbered(
    low: float, high: float, log: bool, percent: bool, given: Sequence[float] | None, most: int
) -> dict[float, str]:
    axis = Axis("", low, high, log, percent)
    places = (log_places if log else round_places)(low, high, most) if given is None else given
    return _on(axis, {float(place): _words(float(place), axis) for place in places})


def _on(axis: Axis, chosen: Mapping[float, str]) -> dict[float, str]:
    return {at: str(words) for at, words in chosen.items() if abs(axis.share(at) - 0.5) < 0.500001}


def round_places(low: float, high: float, most: int, leads: Sequence[int] = (1, 2, 5)) -> Floats:
    """The multiples of a round step in [low, high]: at least two, with at most `most` gaps."""
    least = (high - low) / most
    power = math.floor(math.log10(least))
    steps = [lead * 10.0**each for each in range(power - 1, power + 2) for lead in leads]
    first = next(at for at, step in enumerate(steps) if step >= least * (1 - 1e-9))
    for step in steps[first::-1]:
        places = step * np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        if len(places) > 1:
            break
    return places.astype(float)


def log_places(low: float, high: float, most: int) -> Floats:
    """Powers of ten or, where there are too few, the round numbers between them."""
    ends = math.log10(low), math.log10(high)
    powers: Floats = np.arange(math.ceil(ends[0] - 1e-9), ends[1] + 1e-9, dtype=float)
    if ends[1] - ends[0] > most:
        powers = round_places(*ends, most, leads=(1, 2, 3, 4, 5, 6, 8))
    if len(powers) > 1:
        return np.power(10.0, powers)
    places = np.outer(10.0 ** (math.floor(ends[0]) + np.arange(3)), [1, 2, 5]).ravel()
    places = places[(places >= low) & (places <= high)]
    return places if len(places) > 2 else round_places(low, high, most)


def number(value: float, detail: float, trim: bool = False) -> str:
    """`value`, down to the second significant digit of `detail`. `trim` drops closing zeros."""
    last = math.floor(math.log10(detail)) - 1 if detail > 0 else 0
    value = round(float(value), -last) + 0.0
    if value == 0:
        return "0"
    if 1e-4 <= abs(value) < 1e7:
        digits, power = f"{value:.{min(max(-last, 0), 14)}f}", ""
    else:
        places = min(max(math.floor(math.log10(abs(value))) - last, 0), 14)
        digits, exponent = f"{value:.{places}e}".split("e")
        power = f"e{int(exponent)}"
    if trim and "." in digits:
        digits = digits.rstrip("0").rstrip(".")
    return (digits + power).replace("-", "\N{MINUS SIGN}")


def _words(place: float, axis: Axis) -> str:
    detail = 1e-5 * (place if axis.log else abs(axis.high - axis.low))
    if axis.percent:
        return number(100 * place, 100 * detail, trim=True) + "%"
    if axis.log and place > 0 and not 0.00099 < place < 10_001:
        power = round(math.log10(place))
        if math.isclose(place, 10.0**power):
            return "10" + str(power).translate(_SUPERSCRIPTS)
    return number(place, detail, trim=True)
