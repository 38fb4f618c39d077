"""The controls that stand above an explorer's picture.

A control's *state* is plain data that can go to the browser and back. Its *value* is what the view
is given. `start` is the state that it opens in.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from bayeslab_draw.arguments import finite

MOST_VALUES = 10_001


class Input:
    label: str
    start: Any

    def value(self, state: Any) -> Any:
        return state

    def state(self, value: Any) -> Any:
        """The state that gives `value`, or a ValueError that says why there is none."""
        raise NotImplementedError

    def received(self, state: Any) -> Any:
        """A state from the browser, checked."""
        return self.state(self.value(state))

    def say(self, state: Any) -> str:
        raise NotImplementedError

    def for_browser(self) -> dict[str, Any]:
        raise NotImplementedError


class Control(Input):
    """One of a short list of values, so that a test can try them all. Its state is a position."""

    def __init__(self, label: str, values: Iterable[Any], words: Iterable[str], start: Any) -> None:
        self.label, self.values, self.words = label, list(values), list(words)
        if len(self.values) < 2:
            raise ValueError(f"the control {label!r} needs at least two values")
        self.start = 0 if start is None else self.position(start)

    def position(self, wanted: Any) -> int:
        for position, value in enumerate(self.values):
            if isinstance(value, Real) and isinstance(wanted, Real):
                if math.isclose(value, wanted, rel_tol=1e-9):
                    return position
            elif value is wanted or np.array_equal(_comparable(value), _comparable(wanted)):
                return position
        raise ValueError(f"{wanted!r} is not one of the values of the control {self.label!r}")

    def value(self, state: int) -> Any:
        return self.values[state]

    def state(self, value: Any) -> int:
        return self.position(value)

    def received(self, state: Any) -> int:
        return range(len(self.values)).index(state)

    def say(self, state: int) -> str:
        return self.words[state]

    def for_browser(self) -> dict[str, Any]:
        return {"kind": "slider", "words": self.words}


def _comparable(value: Any) -> Any:
    return np.array(value, dtype=object) if isinstance(value, str) else value  # for numpy 2.0.0


class Slider(Control):
    """A slider over `values`. `show` writes one with its unit: "{:.1%}", "{} mm" or a function.

    A `start` that is not among ordered numbers joins them. With `play`, it has a button that runs
    through the values.
    """

    def __init__(
        self,
        label: str,
        values: Iterable[Any],
        start: Any = None,
        show: str | Callable[[Any], str] = "{:g}",
        *,
        play: bool = False,
    ) -> None:
        if not isinstance(label, str) or not isinstance(values, Iterable):
            raise TypeError('a slider takes a label and its values: Slider("degree", range(1, 9))')
        plain = [value.item() if isinstance(value, np.generic) else value for value in values]
        if plain and all(isinstance(value, float) for value in plain):
            # Undo the rounding error of linspace and arange: 0.30000000000000004, or 2e-17 for 0.
            dust = 1e-12 * min(abs(plain[0]), abs(plain[-1]))
            plain = [float(f"{value:.12g}") if abs(value) > dust else 0.0 for value in plain]
        if isinstance(start, Real) and all(isinstance(value, Real) for value in plain):
            plain = _including(plain, np.asarray(start).item())
        write = show.format if isinstance(show, str) else show
        super().__init__(label, plain, map(write, plain), start)
        self.play = play

    def for_browser(self) -> dict[str, Any]:
        return super().for_browser() | {"play": self.play}


def _including(values: list[Any], start: float) -> list[Any]:
    ordered = sorted(values, reverse=values[:1] > values[-1:])
    if values != ordered or any(math.isclose(each, start, rel_tol=1e-9) for each in values):
        return values
    finite("a slider's start", start)
    return sorted([*values, start], reverse=values[:1] > values[-1:])


class Choice(Control):
    """A row of buttons. `options` lists names, or maps each name to the value that it gives."""

    def __init__(
        self, label: str, options: Iterable[str] | Mapping[str, Any], start: Any = None
    ) -> None:
        names = list(options)
        values = options.values() if isinstance(options, Mapping) else names
        super().__init__(label, values, map(str, names), start)

    def for_browser(self) -> dict[str, Any]:
        return {"kind": "choice", "words": self.words}


class NewSample(Control):
    """A button that steps through seeds, from `start`. With `afresh`, it resets all else."""

    def __init__(self, label: str = "New sample", start: int = 0, *, afresh: bool = False) -> None:
        self.afresh = afresh
        seeds = range(start, start + 1000)
        super().__init__(label, seeds, map(str, seeds), start)

    def for_browser(self) -> dict[str, Any]:
        return {"kind": "sample", "count": len(self.values), "afresh": self.afresh}


class Number(Input):
    """A box in which to type a number, which must lie from `low` to `high` if those are given."""

    def __init__(
        self, label: str, start: float, low: float | None = None, high: float | None = None
    ) -> None:
        self.label = label
        self.low, self.high = (
            end if end is None else float(finite(f"a limit of {label!r}", end, ndim=0))
            for end in (low, high)
        )
        self.start = self.state(start)

    def state(self, value: Any) -> float:
        typed = float(finite(repr(self.label), value, ndim=0))
        if self.low is not None and typed < self.low:
            raise ValueError(f"{self.label!r} must be at least {self.low:g}, but it is {typed:g}")
        if self.high is not None and typed > self.high:
            raise ValueError(f"{self.label!r} must be at most {self.high:g}, but it is {typed:g}")
        return typed

    def say(self, state: float) -> str:
        return f"{state:.12g}"

    def for_browser(self) -> dict[str, Any]:
        return {"kind": "number", "low": self.low, "high": self.high}
