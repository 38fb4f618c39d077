"""Answers as plain data: how they are compared and shown.

An answer is reduced to what it says, so that a list, a tuple and an array of the same numbers are
one answer.
"""

import math
import textwrap
from collections.abc import Iterable, Mapping, Set
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np

MOST_ITEMS = 100_000  # in one answer


def plain(answer: Any) -> Any:
    """Numbers, strings, None, lists, {"set": ...} and {"dict": ...}; or else {"other": ...}."""
    room = MOST_ITEMS

    def reduce(value: Any, depth: int) -> Any:
        nonlocal room
        room -= 1 + (len(value) // 10 if isinstance(value, str) else 0)
        if room < 0 or depth > 20:
            raise OverflowError
        if isinstance(value, bool | np.bool_):
            return bool(value)
        if isinstance(value, str | None):
            return value if value is None else str(value)
        if isinstance(value, Integral):
            return int(value) if int(value).bit_length() < 1000 else float(value)
        if isinstance(value, complex | np.complexfloating):
            return float(value.real) if value.imag == 0 else {"other": "complex number"}
        if hasattr(value, "__array__") and not isinstance(value, np.floating):
            array = np.asarray(value)
            if array.size > room:
                raise OverflowError
            return reduce(array.tolist(), depth + 1)
        if isinstance(value, Mapping):
            return {"dict": [reduce(pair, depth + 1) for pair in value.items()]}
        if isinstance(value, Set):
            return {"set": sorted((reduce(item, depth + 1) for item in value), key=repr)}
        if isinstance(value, Iterable):
            return [reduce(item, depth + 1) for item in islice(value, MOST_ITEMS)]
        try:
            return float(value)
        except (TypeError, ValueError):
            return {"other": type(value).__name__}

    try:
        return reduce(answer, 0)
    except OverflowError:
        return {"other": "value too large to compare"}


def same(got: Any, expected: Any, relative: float, absolute: float) -> bool:
    """Whether the plain answer `got` says what `expected` says."""

    def match(got: Any, expected: Any) -> bool:
        if isinstance(expected, list):
            return (
                isinstance(got, list)
                and len(got) == len(expected)
                and all(map(match, got, expected))
            )
        if isinstance(expected, dict):
            ((kind, wanted),) = expected.items()
            if kind == "other":
                return got == expected
            items = got.get(kind) if isinstance(got, dict) else got if kind == "set" else None
            return (
                isinstance(items, list)
                and len(items) == len(wanted)
                and all(any(match(item, want) for item in items) for want in wanted)
            )
        if isinstance(got, list) and len(got) == 1:  # one number, still wrapped in its array
            return match(got[0], expected)
        if isinstance(expected, str):
            return isinstance(got, str) and got.strip().casefold() == expected.strip().casefold()
        if expected is None or not isinstance(got, int | float):
            return got is expected
        if not math.isfinite(expected):
            return got == expected or (math.isnan(expected) and math.isnan(got))
        whole = isinstance(expected, int)  # a count or an index is never nearly right
        if whole and isinstance(got, int):
            return got == expected
        return abs(got - expected) <= absolute + (1e-12 if whole else relative) * abs(expected)

    return match(got, expected)


def show_answer(answer: Any, digits: int = 6) -> str:
    def show(value: Any) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(show, value))}]"
        if isinstance(value, dict):
            if "set" in value:
                return "{" + ", ".join(map(show, value["set"])) + "}"
            if "dict" in value:
                return "{" + ", ".join(f"{show(k)}: {show(v)}" for k, v in value["dict"]) + "}"
            return f"<{value['other']}>"
        return f"{value:.{digits}g}" if isinstance(value, float) else repr(value)

    return _shorten(show(answer))


def show_input(value: Any) -> str:
    """Text that can be pasted into a cell, unless the input is long."""
    if isinstance(value, np.ndarray):
        text = f"np.array({value.tolist()})"
        return text if len(text) <= 400 else f"{_shorten(text)} (shape {value.shape})"
    return _shorten(repr(value))


def _shorten(text: str) -> str:
    return text if len(text) <= 400 else textwrap.shorten(text[:500], 400, placeholder=" ...")
