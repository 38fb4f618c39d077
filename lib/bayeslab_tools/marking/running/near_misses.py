"""Describe wrong answers: those that a person might accept, and those that students share."""

import json
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from bayeslab_tools import edits
from bayeslab_tutor.questions import Variant
from bayeslab_tutor.verdicts import Key, Outcome

_SCALES = {1: "", 100: "a percentage", 0.01: "a fraction in place of a percentage"}
_CLOSE = 0.01  # for a function: a constant typed to three figures, such as 3.14, stays within this


def in_number(variant: Variant, got: float) -> str:
    """How a wrong answer to a question comes close, or "" if it does not."""
    question, right = variant.question, variant.right
    if question.options or not question.precision:
        return ""
    for scale, words in _SCALES.items():
        if scale == 100 and abs(right) > 1 or scale == 0.01 and not 0 < abs(right) <= 100:
            continue
        if abs(got / scale - right) <= question.margin(right):
            return words
        if _is_rounded(got, right * scale):
            return words or "too few figures"
    slack = 2 if "within" in question.precision else 10  # as for check's "Close"
    is_close = abs(got - right) <= min(slack * question.margin(right), 0.1 * abs(right))
    return "slightly off, as after rounding too early" if is_close else ""


def _is_rounded(got: float, right: float) -> bool:
    if not got or not right:
        return False
    first = -math.floor(math.log10(abs(right)))
    return any(
        math.isclose(got, round(got, places)) and abs(got - right) <= 0.51 * 10.0**-places
        for places in range(first, first + 12)
    )


def in_function(key: Key, outcomes: Sequence[Outcome]) -> str:
    """How a wrong function comes close on every case, or "" if it does not."""
    pairs = []
    for outcome, answers in zip(outcomes, key.answers):
        try:
            got, right = np.array(outcome["value"], float), np.array(answers[0])
        except (LookupError, TypeError, ValueError, OverflowError):
            return ""
        if got.size != right.size or right.dtype.kind not in "if":
            return ""
        pairs.append((got.ravel(), right.ravel()))
    got, right = map(np.concatenate, zip(*pairs))
    if right.dtype.kind != "f":  # a count or an index is never nearly right
        return ""
    with np.errstate(all="ignore"):
        for scale, words in _SCALES.items():
            wanted = right * scale
            forms = (wanted.round(places) for places in range(9))
            if any(np.ptp(form) and np.allclose(got, form, 1e-9, 0) for form in forms):
                return words or "rounded"
            if np.allclose(got, wanted, _CLOSE, key.absolute):
                return words or "slightly off"
    return ""


def kind_of_number(variant: Variant, got: Any) -> str:
    """Students have their own numbers and letters, so compare what does not depend on those."""
    if variant.options:
        return " | ".join(sorted(variant.options[letter] for letter in got))
    return f"{got / variant.right:.2g} times the answer" if variant.right else f"{got:.3g}"


def kind_of_function(outcomes: Sequence[Outcome]) -> str:
    values = json.dumps([outcome.get("value") for outcome in outcomes])
    rounded = json.loads(values, parse_float=lambda text: round(float(f"{float(text):.5g}"), 9))
    return edits.digest(json.dumps(rounded).encode(), 12)
