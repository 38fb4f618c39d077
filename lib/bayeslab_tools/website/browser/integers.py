"""Keeps numpy's whole numbers from overflowing in a browser, as `bayeslab_integers`.

There they have 32 bits, so `np.array([50000]) ** 2` is negative, with no warning. They cannot all
have 64, since numpy there refuses those as counts and indices. So a cell's arithmetic on them
is done in 64 bits, and the result goes back to 32 whenever it fits.
"""

import ast
import builtins
import math
import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

_NAME = "_bayeslab_integers"
_OPERATORS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.MatMult: "matmul",
    ast.Pow: "pow",
    ast.LShift: "lshift",
}
# Functions and methods of numpy's whose result can be larger than anything that they were given.
_FUNCTIONS = {
    *("sum", "cumsum", "prod", "cumprod", "nansum", "nanprod", "trace", "reduce", "accumulate"),
    *("add", "subtract", "multiply", "power", "pow", "square", "left_shift", "lcm"),
    *("dot", "vdot", "vecdot", "inner", "outer", "matmul", "tensordot", "einsum", "kron"),
    *("convolve", "polyval", "vander", "matrix_power"),
}
_LIMITS = np.iinfo(np.int32)
_NUMPY = (np.ndarray, np.generic)


def _has_type(value: Any, kind: type) -> bool:
    return isinstance(value, _NUMPY) and value.dtype == kind


def _widened(value: Any) -> Any:
    return value.astype(np.int64) if _has_type(value, np.int32) else value


def _narrowed(result: Any, operands: Iterable[Any]) -> Any:
    """Back to 32 bits if it fits, unless one of the operands had 64."""
    if not _has_type(result, np.int64) or any(_has_type(each, np.int64) for each in operands):
        return result
    fits = np.all((result >= _LIMITS.min) & (result <= _LIMITS.max))
    return result.astype(np.int32) if fits else result


def operate(name: str, left: Any, right: Any) -> Any:
    __tracebackhide__ = True
    operation = getattr(operator, name)
    if not (_has_type(left, np.int32) or _has_type(right, np.int32)):
        return operation(left, right)
    is_in_place = name.startswith("i") and isinstance(left, np.ndarray)
    if is_in_place and left.dtype != np.int32:
        return operation(left, right)
    wide = operation(_widened(left), _widened(right))
    result = _narrowed(wide, [] if is_in_place else [left, right])
    if is_in_place and _has_type(result, np.int32):
        left[...] = result  # other names for this array must see the change
        return left
    return result


def call(function: Callable[..., Any], /, *values: Any, **options: Any) -> Any:
    __tracebackhide__ = True
    if (function is sum or function is math.prod) and values:
        terms = list(values[0])
        return _narrowed(function(map(_widened, terms), *values[1:], **options), terms)
    result = function(*values, **options)
    if not (_has_type(result, np.int32) and _may_repeat(function, values, options)):
        return result
    owner = getattr(function, "__self__", None)
    if isinstance(owner, np.ndarray):
        function = getattr(_widened(owner), function.__name__)
    elif values and isinstance(values[0], list | tuple | range | int):
        values = (np.asarray(values[0]), *values[1:])
    return _narrowed(function(*map(_widened, values), **options), [])


def _may_repeat(function: Any, values: tuple[Any, ...], options: dict[str, Any]) -> bool:
    """Whether it is numpy's own function, and was not told where or how to store its result."""
    if options.keys() & {"dtype", "out"}:
        return False
    if isinstance(function, np.ufunc):
        return len(values) == function.nin
    is_method = isinstance(getattr(function, "__self__", None), np.ufunc | np.ndarray)
    return is_method or str(getattr(function, "__module__", "")).startswith("numpy")


class Rewriter(ast.NodeTransformer):
    """Sends a cell's arithmetic through the functions above."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if type(node.op) not in _OPERATORS:
            return node
        name = ast.Constant(_OPERATORS[type(node.op)])
        return _through("operate", node, [name, node.left, node.right], [])

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        self.generic_visit(node)
        if type(node.op) not in _OPERATORS or not isinstance(node.target, ast.Name):
            return node
        name = ast.Constant("i" + _OPERATORS[type(node.op)])
        old = ast.copy_location(ast.Name(node.target.id, ast.Load()), node.target)
        new = _through("operate", node, [name, old, node.value], [])
        return ast.copy_location(ast.Assign([node.target], new), node)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        if getattr(node.func, "attr", getattr(node.func, "id", None)) not in _FUNCTIONS:
            return node
        return _through("call", node, [node.func, *node.args], node.keywords)

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.MatchValue:
        return node  # a pattern may hold no call


def _through(
    name: str, at: ast.AST, values: list[ast.expr], options: list[ast.keyword]
) -> ast.expr:
    function = ast.Name(f"{_NAME}_{name}", ast.Load())
    return ast.fix_missing_locations(ast.copy_location(ast.Call(function, values, options), at))


vars(builtins).update({f"{_NAME}_operate": operate, f"{_NAME}_call": call})
