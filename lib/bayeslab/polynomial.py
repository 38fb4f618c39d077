"""Least-squares polynomials: the careful twins of lesson 03's fits.

    h(x) = w0 + w1 x + ... + wd x^d,  with the weights that minimise  SSE = sum (y - h(x))²

In plain numpy, that is

    design = np.vander(x, degree + 1, increasing=True)
    w = np.linalg.lstsq(design, y)[0]

But powers of x are so alike that this fit is mostly rounding error by degree 30. The functions
here find the same polynomial from other building blocks, chosen to suit the sample.
"""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from bayeslab._numerics import times
from bayeslab._numerics.arnoldi import sweep_errors
from bayeslab._numerics.batches import batches
from bayeslab._numerics.lagrange import LagrangeFit
from bayeslab._numerics.validate import (
    Floats,
    enough_inputs,
    finite,
    measured,
    same_length,
    same_order,
    whole,
)

MAX_DEGREE = 200


class Polynomial:
    """What `fit_polynomial` returns. Call it on a number, or on an array of any shape."""

    def __init__(self, x: Floats, y: Floats, degree: int, kind: str = times.NUMBERS) -> None:
        self._kind = kind
        self.degree, self._examples, self._fit = degree, len(x), LagrangeFit(x, y, degree)

    def __call__(self, x: ArrayLike) -> Floats:
        inputs, _ = measured("x", x, like=("the fitted x", self._kind))
        return self._fit(inputs.ravel()).reshape(inputs.shape)[()]

    def __repr__(self) -> str:
        unit = {times.DATES: " in days since 1970", times.DURATIONS: " in seconds"}.get(
            self._kind, ""
        )
        return f"<polynomial of degree {self.degree}{unit}, fitted to {self._examples} points>"

    @cached_property
    def coefficients(self) -> Floats:
        """In ascending powers of x. To predict, call the polynomial: powers of x lose digits."""
        return self._fit.coefficients()


def fit_polynomial(x: ArrayLike, y: ArrayLike, degree: int) -> Polynomial:
    """The polynomial of at most this degree with the least sum of squared errors on (x, y).

    `x` may hold dates, which count in days since 1970, or durations, which count in seconds.
    """
    same_order(x=x, y=y)
    (inputs, kind), labels = measured("x", x, ndim=1), finite("y", y, ndim=1)
    same_length(x=inputs, y=labels)
    degree = whole("degree", degree, least=0, most=MAX_DEGREE)
    enough_inputs("x", len(np.unique(inputs)), degree)
    return Polynomial(inputs, labels, degree, kind)


def degree_sweep(
    x: ArrayLike, y: ArrayLike, x_test: ArrayLike, y_test: ArrayLike, max_degree: int = 30
) -> Floats:
    """Mean squared test errors of the least-squares polynomials of degree 1 to `max_degree`.

    Each array has a row for each repeat. So has the result, with column d - 1 for degree d.
    """
    same_order(x=x, y=y)
    same_order(x_test=x_test, y_test=y_test)
    x, kind = measured("x", x, ndim=2)
    x_test, _ = measured("x_test", x_test, like=("x", kind), ndim=2)
    given = {"x": x, "y": y, "x_test": x_test, "y_test": y_test}
    arrays = {name: finite(name, values, ndim=2) for name, values in given.items()}
    same_length(**arrays)
    for pair in (("x", "y"), ("x_test", "y_test")):
        same_length(**{f"each row of {name}": arrays[name].T for name in pair})
    max_degree = whole("max_degree", max_degree, least=1, most=MAX_DEGREE)
    (repeats, m), tests = arrays["x"].shape, arrays["x_test"].shape[1]
    if tests == 0:
        raise ValueError("x_test is empty: a test error needs at least one test input")
    parts = batches(repeats, (max_degree + 2) * (m + tests))
    for part in parts:
        distinct = np.count_nonzero(np.diff(np.sort(arrays["x"][part])), axis=1) + min(m, 1)
        enough_inputs(f"row {part.start + distinct.argmin()} of x", distinct.min(), max_degree)
    errors = np.empty((repeats, max_degree))
    for part in parts:
        errors[part] = sweep_errors(max_degree, *(array[part] for array in arrays.values()))
    return errors
