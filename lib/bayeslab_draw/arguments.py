"""Check what a picture or a control is given. Each failure is a ValueError that names the cause."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
# numpy would turn each of these into floats that mean something else.
_NOT_REAL = {
    "c": "must hold real numbers, but it is complex",
    "M": 'holds dates: to get days, use (t - t.min()) / np.timedelta64(1, "D")',
    "m": 'holds durations: to get days, use t / np.timedelta64(1, "D")',
}


def real(name: str, values: ArrayLike) -> Floats:
    """`values` as an array of floats, which may be NaN or infinite."""
    try:
        array = np.asarray(values)
        items = array.flat if array.dtype == object else [array]
        kinds = {np.asarray(item).dtype.kind for item in items} & _NOT_REAL.keys()
        if not kinds:
            return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold real numbers, in rows of one length: {error}") from None
    raise ValueError(f"{name} {_NOT_REAL[min(kinds)]}")


def finite(name: str, values: ArrayLike, ndim: int | None = None) -> Floats:
    """`values` as an array of finite floats: a single one, if `ndim` is 0."""
    array = real(name, values)
    if ndim == 0 and array.ndim:
        raise ValueError(f"{name} must be a single number, but its shape is {array.shape}")
    if np.ma.is_masked(values) or np.isnan(array).any():
        raise ValueError(f"{name} contains NaN or a missing value")
    if np.isinf(array).any():
        raise ValueError(f"{name} contains infinity")
    return array


def whole(name: str, value: int, least: int) -> int:
    if isinstance(value, Integral) and not isinstance(value, bool) and value >= least:
        return int(value)
    raise ValueError(f"{name} must be a whole number (an int), {least} or more, not {value!r}")
