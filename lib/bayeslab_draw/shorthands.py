"""Controls from the shorthands of ipywidgets' `interact`, and a check that they suit the view."""

import inspect
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from bayeslab_draw.controls import MOST_VALUES, Choice, Input, Slider


def controls_for(view: Callable[..., Any], given: Mapping[str, Any]) -> dict[str, Input]:
    if not callable(view):
        raise TypeError(
            f"explore takes a function, not a {type(view).__name__}: write explore(view, ...), "
            "with no brackets after view"
        )
    signature = inspect.signature(view)
    try:
        signature.bind(**given)
    except TypeError as error:
        raise TypeError(
            f"give explore one control for each parameter of the view {signature}, under the same "
            f"name, as in a=(0, 3): {error}"
        ) from None
    defaults = {n: p.default for n, p in signature.parameters.items() if p.default is not p.empty}
    return {name: _control(name, each, defaults.get(name)) for name, each in given.items()}


def _control(name: str, given: Any, default: Any) -> Input:
    if isinstance(given, Input):
        return given
    if isinstance(given, bool | np.bool_):
        return Choice(name, {"no": False, "yes": True}, bool(given))
    if isinstance(given, Real):
        size: Any = given
        ends = (-size, 3 * size) if size else (size, size + 1)
        return _between(name, min(ends), max(ends), None, size)
    if isinstance(given, tuple) and len(given) in (2, 3) and all(map(_is_number, given)):
        return _between(name, given[0], given[1], (*given, None)[2], default)
    if type(given).__name__ in ("IntSlider", "FloatSlider"):  # ipywidgets' own
        return _between(given.description or name, given.min, given.max, given.step, given.value)
    if isinstance(given, range | np.ndarray) and np.ndim(given) == 1:
        return _from_default(Slider(name, given), default)
    if isinstance(given, list | tuple | Mapping):
        named = isinstance(given, Mapping) or all(map(_is_named_value, given))
        return _from_default(Choice(name, dict(given) if named else given), default)
    raise TypeError(
        f"{name}={given!r} is not a control. Write {name}=(0, 3) for a slider, {name}=['a', 'b'] "
        f'for buttons, or {name}=Slider("label", values). Put what never changes in the view itself'
    )


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _is_named_value(option: Any) -> bool:
    return isinstance(option, tuple) and len(option) == 2 and isinstance(option[0], str)


def _between(label: str, low: Any, high: Any, step: Any, start: Any) -> Slider:
    """Whole numbers if all that is given is whole, and otherwise tenths, or finer or coarser."""
    if not (-np.inf < low < high < np.inf and (step is None or step > 0)):
        raise ValueError(f"write {label}=(low, high) or (low, high, step), with low below high")
    are_whole = all(isinstance(each, Integral) for each in (low, high, step or 1))
    if step is None:
        power = int(np.floor(np.log10(high - low) + 1e-9))
        step = 10 ** max(power - 3, 0) if are_whole else 10.0 ** max(min(power - 1, -1), power - 3)
    count = int((high - low) / step + 1e-9) + 1
    if count > MOST_VALUES:
        raise ValueError(f"{label} would have over {MOST_VALUES:,} values: give a larger step")
    values = [low + step * at if are_whole else float(low + step * at) for at in range(count)]
    if not (_is_number(start) and low <= start <= high):
        start = values[(count - 1) // 2]
    elif not np.isclose(values, start, rtol=0, atol=1e-9 * step).any():
        values = sorted([*values, start])
    slider = Slider(label, values, show="{:.10g}")
    slider.start = int(np.argmin(np.abs(np.subtract(values, start))))
    return slider


def _from_default(control: Slider | Choice, default: Any) -> Input:
    if default is not None:
        control.start = control.position(default)
    return control
