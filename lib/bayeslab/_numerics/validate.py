"""Argument checks shared by the numerics. Each failure is a ValueError that names the cause."""

from collections import Counter
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayeslab._numerics import times

Floats = NDArray[np.float64]


def real(name: str, values: ArrayLike) -> Floats:
    """`values` as an array of floats, which may be NaN or infinite."""
    try:
        if np.iscomplexobj(values):
            raise TypeError("it is complex")
        if (kind := times.kind_of(values)) == times.NUMBERS:
            return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold real numbers, in rows of one length: {error}") from None
    span = "(t - t.min())" if kind == times.DATES else "t"
    raise ValueError(f'{name} holds {kind}: to get days, use {span} / np.timedelta64(1, "D")')


def measured(
    name: str, values: ArrayLike, like: tuple[str, str] | None = None, ndim: int | None = None
) -> tuple[Floats, str]:
    """Numbers, dates or durations, and which of these. `like` is the (name, kind) to match."""
    try:
        kind = times.kind_of(values)
    except ValueError:  # `finite` says what is wrong
        kind = times.NUMBERS
    if like and kind != like[1]:
        raise ValueError(f"{name} holds {kind}, but {like[0]} holds {like[1]}")
    plain = values if kind == times.NUMBERS else times.counted(name, values, kind)
    return finite(name, plain, ndim), kind


def finite(name: str, values: ArrayLike, ndim: int | None = None) -> Floats:
    """`values` as an array of finite floats, with `ndim` dimensions if that is given."""
    array = real(name, values)
    if ndim is not None and array.ndim != ndim:
        expected = "be a single number" if ndim == 0 else f"have {ndim} dimension(s)"
        raise ValueError(f"{name} must {expected}, but its shape is {array.shape}")
    if np.ma.is_masked(values):
        raise ValueError(f"{name} contains masked (missing) values")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} contains {'NaN' if np.isnan(array).any() else 'infinity'}")
    return array


def positive(name: str, value: float) -> float:
    number = float(finite(name, value, ndim=0))
    if number <= 0:
        raise ValueError(f"{name} must be positive, but it is {number:g}")
    return number


def not_negative(name: str, value: float) -> float:
    number = float(finite(name, value, ndim=0))
    if number < 0:
        raise ValueError(f"{name} cannot be negative, but it is {number:g}")
    return number


def whole(name: str, value: int, least: int, most: int | None = None) -> int:
    is_int = isinstance(value, Integral) and not isinstance(value, bool | np.timedelta64)
    if is_int and most is not None and not least <= value <= most:
        raise ValueError(f"{name} must be from {least} to {most}, but it is {value}")
    if not is_int or value < least:
        raise ValueError(f"{name} must be a whole number (an int), {least} or more, not {value!r}")
    return int(value)


def class_labels(name: str, values: ArrayLike) -> Floats:
    array = finite(name, values, ndim=1)
    if (wrong := array[(array != 0) & (array != 1)]).size:
        raise ValueError(
            f"{name} must be 0 or 1, but it holds {wrong[0]:g}: give the classes the labels 0 and 1"
        )
    return array


def probabilities(name: str, values: ArrayLike) -> Floats:
    array = finite(name, values)
    outside = array[(array < 0) | (array > 1)]
    if outside.size:
        raise ValueError(f"{name} must hold probabilities in [0, 1], but it holds {outside[0]:g}")
    return array


def same_length(**arrays: NDArray) -> None:
    if len({len(array) for array in arrays.values()}) > 1:
        lengths = ", ".join(f"{name} has {len(array)}" for name, array in arrays.items())
        raise ValueError(f"mismatched lengths: {lengths}")


def same_order(axis: int = 0, **given: object) -> None:
    """Refuse two pandas objects that would be paired by position against what their labels say."""
    labelled = {
        name: list(each.axes[axis]) for name, each in given.items() if hasattr(each, "axes")
    }
    if len(labelled) < 2:
        return
    (first, labels), (second, others) = labelled.items()
    are_words = all(isinstance(label, str) for label in labels + others)
    if labels != others and (are_words or Counter(labels) == Counter(others)):
        raise ValueError(
            f"{first} and {second} do not have the same labels in the same order: "
            "put one in the other's order with .reindex, or drop the labels with .to_numpy()"
        )


def enough_inputs(name: str, distinct: int, degree: int) -> None:
    if distinct <= degree:
        raise ValueError(
            f"too few distinct inputs: degree {degree} needs {degree + 1}, "
            f"but {name} has {distinct}"
        )


def examples(design: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    same_order(design=design, y=y)
    design, y = finite("design", design, ndim=2), finite("y", y, ndim=1)
    same_length(design=design, y=y)
    return design, y


def prior_and_likelihood(prior: ArrayLike, likelihood: ArrayLike) -> tuple[Floats, Floats]:
    same_order(axis=-1, prior=prior, likelihood=likelihood)
    prior = np.atleast_1d(probabilities("prior", prior))
    likelihood = np.atleast_1d(finite("likelihood", likelihood))
    if prior.shape[-1] != likelihood.shape[-1]:
        raise ValueError(
            f"mismatched lengths: prior has {prior.shape[-1]} hypotheses "
            f"and likelihood has {likelihood.shape[-1]}"
        )
    if (likelihood < 0).any():
        raise ValueError(f"a likelihood cannot be negative, but one is {likelihood.min():g}")
    totals = np.ravel(prior.sum(axis=-1))
    if (wrong := totals[abs(totals - 1) > 1e-6]).size:
        raise ValueError(f"the prior must sum to 1, but it sums to {wrong[0]:g}")
    return prior, likelihood
