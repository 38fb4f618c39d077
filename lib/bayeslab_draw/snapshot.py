"""Copy a notebook's function together with all of the notebook that it uses."""

import copy
import functools
from collections.abc import Iterator
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any

import numpy as np

_CACHED = type(functools.cache(print))


class Snapshot:
    """Call it on a value, for a twin that later cells of `view`'s notebook cannot change.

    Without this, re-running one edited cell would leave an explorer with new data and an old truth.
    Functions, arrays, lists, tuples and dicts are copied. Other objects are shared.
    """

    def __init__(self, view: Any) -> None:
        self._notebook = _home(view)
        self._own = {k: v for k, v in self._notebook.items() if k in ("__builtins__", "__name__")}
        self._twins: dict[int, tuple[Any, Any]] = {}

    def __call__(self, value: Any) -> Any:
        if id(value) not in self._twins:
            self._twins[id(value)] = value, value  # for a list that holds itself
            self._twins[id(value)] = value, self._twin(value)
        return self._twins[id(value)][1]

    def _twin(self, value: Any) -> Any:
        kind = type(value)
        if kind is np.ndarray:
            return value.copy(order="K")
        if kind is dict and value:  # an empty one is there for the view to fill
            return {key: self(each) for key, each in value.items()}
        if kind in (list, tuple) and value:
            return kind(map(self, value))
        if kind is functools.partial:
            return kind(self(value.func), *self(value.args), **self(value.keywords))
        if kind is MethodType:
            return kind(self(value.__func__), value.__self__)
        if kind is np.vectorize:
            twin = copy.copy(value)
            twin.pyfunc, twin._ufunc = self(value.pyfunc), {}
            return twin
        if kind in (FunctionType, _CACHED) and _home(value) is self._notebook:
            return self._function(value) if kind is FunctionType else self._cached(value)
        return value

    def _cached(self, function: Any) -> Any:
        inner: Any
        twin = functools.lru_cache(**function.cache_parameters())(lambda *a, **k: inner(*a, **k))
        self._twins[id(function)] = function, functools.update_wrapper(twin, function)
        inner = self(function.__wrapped__)  # only now, since it may call itself
        return twin

    def _function(self, function: FunctionType) -> FunctionType:
        is_local = function.__globals__ is self._notebook  # or else a library's decorator
        cells = tuple(CellType() for _ in function.__closure__ or ())
        names = self._own if is_local else function.__globals__
        twin = FunctionType(function.__code__, names, function.__name__, None, cells)
        self._twins[id(function)] = function, twin
        for cell, original in zip(cells, function.__closure__ or ()):
            if original != CellType():  # an empty cell has no contents to ask for
                cell.cell_contents = self(original.cell_contents)
        for name in _names(function.__code__) if is_local else ():
            if name in self._notebook and name not in self._own:
                self._own[name] = self(self._notebook[name])
        twin.__defaults__, twin.__kwdefaults__ = self(
            (function.__defaults__, function.__kwdefaults__)
        )
        vars(twin).update(vars(function))
        return twin


def _home(function: Any) -> dict[str, Any]:
    """The variables of the notebook or module that wrote it, under any wrapping."""
    for name in ("__wrapped__", "func"):
        if hasattr(function, name):
            return _home(getattr(function, name))
    return getattr(function, "__globals__", {})


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
