"""What beginners do in any exercise: loops that never end, and slips that show in their code."""

import ast
import inspect
import sys
import textwrap
import time
from collections.abc import Callable
from typing import Any


class Endless(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it through."""


def limited(function: Callable[..., Any], seconds: float) -> Callable[..., Any]:
    """`function`, but it gives up after `seconds`. A browser has no threads or signals for this."""

    def run(*arguments: Any, **options: Any) -> Any:
        deadline, before = time.monotonic() + seconds, sys.gettrace()

        def watch(frame: Any, *_: Any) -> Any:
            if frame.f_globals.get("__name__") != "__main__":  # only the student's own lines
                return None
            if time.monotonic() > deadline:
                raise Endless
            return watch

        sys.settrace(watch)
        try:
            return function(*arguments, **options)
        finally:
            sys.settrace(before)

    return run


def in_code(function: Callable[..., Any]) -> str:
    """Advice on a function that is known to be wrong, from reading it."""
    try:
        nodes = list(ast.walk(ast.parse(textwrap.dedent(inspect.getsource(function)))))
    except (OSError, TypeError, SyntaxError):
        return ""
    for node in nodes:
        match node:
            case ast.Return(ast.Call(ast.Name("print"))):
                return "`print` shows a value but gives back None. Return the value itself."
            case ast.BinOp(op=ast.BitXor()):
                return "If you meant a power, write `x ** 2`: in Python, `^` is exclusive or."
            case ast.For(body=body) | ast.While(body=body) if _always_returns(body):
                return "Your `return` is inside the loop, and ends it at once. Move it out."
    return ""


def _always_returns(body: list[ast.stmt]) -> bool:
    if any(isinstance(node, ast.Continue) for line in body for node in ast.walk(line)):
        return False
    last = body[-1] if body else None
    if isinstance(last, ast.If):
        return _always_returns(last.body) and _always_returns(last.orelse)
    return isinstance(last, ast.Return)
