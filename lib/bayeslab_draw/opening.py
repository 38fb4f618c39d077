"""Find a control, and a state for it, from the words that a person would write."""

import ast
import contextlib
import math
import re
import unicodedata
from collections.abc import Mapping
from numbers import Real
from typing import Any

from bayeslab_draw.controls import Control, Input, NewSample
from bayeslab_draw.dragging import Points

_MOST_LISTED = 25


def control_called(words: str, controls: Mapping[str, Input]) -> str:
    """The name of the control that has this name, or else this label."""
    found = [name for name in controls if name == words] or [
        name for name, each in controls.items() if _plain(words) in map(_plain, [name, each.label])
    ]
    if len(found) != 1:
        listed = ", ".join(f'{name} ("{each.label}")' for name, each in controls.items())
        raise ValueError(f'"{words}" does not name one control. This explorer has: {listed}')
    return found[0]


def state_for(words: str, control: Input) -> Any:
    if isinstance(control, Control):
        return _position(words, control)
    try:
        value = ast.literal_eval(words.replace("−", "-"))
    except (SyntaxError, ValueError):
        example = "(0, 1), (2, 3)" if isinstance(control, Points) else control.say(control.start)
        raise ValueError(
            f'"{control.label}" takes numbers, such as {example}, not {words}'
        ) from None
    is_one_point = isinstance(value, tuple) and value and isinstance(value[0], Real)
    return control.state([value] if isinstance(control, Points) and is_one_point else value)


def _position(words: str, control: Control) -> int:
    """By the words that the control shows, or else by its value, or else by the number it shows."""
    wanted = _number(words)

    def is_wanted(value: object) -> bool:
        return isinstance(value, Real) and math.isclose(value, wanted, rel_tol=1e-9)

    for tried in (
        [words == each for each in control.words],
        [_plain(words) == _plain(each) for each in control.words],
        [is_wanted(each) for each in control.values],
        [is_wanted(_number(re.sub(r"\s.*", "", each))) for each in control.words],
    ):
        if any(tried):
            return tried.index(True)
    listed = control.words
    if isinstance(control, NewSample):
        listed = [f"{listed[0]} to {listed[-1]}"]
    elif len(listed) > _MOST_LISTED:
        gaps = [
            abs(float(each) - wanted) if isinstance(each, Real) else 0 for each in control.values
        ]
        nearest = gaps.index(min(gaps)) if math.isfinite(wanted) else len(listed) // 2
        at = min(max(nearest, 5), len(listed) - 6)
        listed = [listed[0], "...", *listed[at - 4 : at + 5], "...", listed[-1]]
    raise ValueError(f'"{control.label}" has no value {words}. It has: {"; ".join(listed)}')


def _number(words: str) -> float:
    """NaN, which equals nothing, if it is not a number."""
    plain = re.sub(r"(?<=\d),(?=\d{3}\b)", "", _plain(words))
    with contextlib.suppress(ValueError):
        return float(plain[:-1]) / 100 if plain.endswith("%") else float(plain)
    return math.nan


def _plain(words: str) -> str:
    """A keyboard has no ₁, and no true minus sign."""
    plain = unicodedata.normalize("NFKC", str(words)).replace("−", "-").replace("’", "'")
    return re.sub(r"[\s_\"“”]", "", plain).casefold()
