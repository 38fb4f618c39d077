"""Another machine, imitated: numbers and library functions that differ in the last place.

Whatever changes visibly under this treatment rests on rounding. Each `trial`, from 1 up, moves
the numbers in another pattern.
"""

import contextlib
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

# Adding, multiplying, dividing and square roots are the same everywhere. These need not be.
_INEXACT = {
    "numpy": "exp expm1 log log1p log2 log10 logaddexp tanh sin cos geomspace",
    "numpy.linalg": "cholesky det eigh eigvalsh inv lstsq pinv qr slogdet solve svd",
    "math": "exp log log2 log10 erf erfc lgamma sin cos tanh",
    "scipy.special": "expit gammaln log_ndtr ndtr",
}
_HELPER = ("bayeslab.", "bayeslab_draw.", "bayeslab_data.", "bayeslab_tutor.")
_DRAWS = "beta laplace normal random standard_exponential standard_normal standard_t uniform"


def nudged(value: Any, trial: int) -> Any:
    """`value` with each float in it moved one place up or down.

    Equal floats stay equal, and short ones like 1 or 0.25 stay as they are: a label or a tie
    that is made of those is exact.
    """
    if isinstance(value, dict):
        return {nudged(key, trial): nudged(item, trial) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return getattr(value, "_make", type(value))(nudged(item, trial) for item in value)
    if not isinstance(value, float | np.ndarray) or np.asarray(value).dtype != float:
        return value
    floats = np.array(value, ndmin=1)
    bits = floats.view(np.int64)
    scrambled = abs(floats).view(np.int64) * pow(0x1E3779B97F4A7C15, (trial + 1) // 2, 2**63)
    step = ((scrambled >> 61 & 2) - 1) * (-1) ** trial  # an even trial mirrors the one before
    bits += step * ((bits & 0xFFFFFF != 0) & np.isfinite(floats))
    return floats.reshape(value.shape) if isinstance(value, np.ndarray) else type(value)(floats[0])


@contextlib.contextmanager
def another_machine(trial: int, *namespaces: dict[str, Any]) -> Iterator[None]:
    """Nudge what the library functions and random generators return.

    Functions that the helper or `namespaces` imported by name are caught too. Run the code once
    beforehand: a module that is first imported in here may keep the nudged functions.
    """
    homes = {name: vars(sys.modules[name]) for name in _INEXACT if name in sys.modules}
    twins: dict[int, Callable[..., Any]] = {
        id(home[name]): _Inexact(home[name], trial, of_matrix=module == "numpy.linalg")
        for module, home in homes.items()
        for name in _INEXACT[module].split()
    }
    draws = {name: _draw(name, trial) for name in _DRAWS.split()}
    generator, seeded = type("Generator", (np.random.Generator,), draws), np.random.default_rng
    twins[id(seeded)] = lambda seed=None: generator(seeded(seed).bit_generator)
    helper = [vars(module) for name, module in sys.modules.items() if name.startswith(_HELPER)]
    swaps = [
        (namespace, name, value)
        for namespace in (*homes.values(), vars(np.random), *helper, *namespaces)
        for name, value in namespace.items()
        if id(value) in twins
    ]
    try:
        for namespace, name, value in swaps:
            namespace[name] = twins[id(value)]
        yield
    finally:
        for namespace, name, value in swaps:
            namespace[name] = value


class _Inexact:
    def __init__(self, function: Callable[..., Any], trial: int, of_matrix: bool) -> None:
        self._function, self._trial, self._of_matrix = function, trial, of_matrix
        self._rng = np.random.Generator(np.random.PCG64(trial))

    def __call__(self, *args: Any, **options: Any) -> Any:
        if self._of_matrix and args and np.asarray(args[0]).dtype.kind in "if":
            # Linear algebra gives the exact answer for a matrix that is a little off.
            signs = self._rng.choice([-1, 1], np.shape(args[0]))
            args = (args[0] * (1 + signs * np.finfo(float).eps), *args[1:])
        result = self._function(*args, **options)
        return result if "out" in options else nudged(result, self._trial)

    def __getattr__(self, name: str) -> Any:  # such as np.logaddexp.reduce
        return getattr(self._function, name)


def _draw(name: str, trial: int) -> Callable[..., Any]:
    method = getattr(np.random.Generator, name)
    return lambda *args, **options: nudged(method(*args, **options), trial)
