"""Runs in a page's worker, as `bayeslab_page`: the notebook's cells, then its explorers' moves."""

import ast
import builtins
import contextlib
import io
import json
import sys

from bayeslab_integers import Rewriter

from bayeslab_draw import protocol
from bayeslab_draw.explorer import Explorer

_explorers: list[list[Explorer]] = []  # for each cell that has run, those that it showed


def run(source: str) -> str:
    """Run the next cell. The result is what it printed, and its value, as text."""
    shown: list[object] = []
    vars(builtins)["display"] = lambda *values, **_: shown.extend(values)
    name, variables = f"<cell {len(_explorers) + 1}>", vars(sys.modules["__main__"])
    cell = Rewriter().visit(ast.parse(source, name))
    last = cell.body.pop() if cell.body and isinstance(cell.body[-1], ast.Expr) else None
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(compile(cell, name, "exec"), variables)
        if isinstance(last, ast.Expr):
            shown.append(eval(compile(ast.Expression(last.value), name, "eval"), variables))
    _explorers.append([each for each in shown if isinstance(each, Explorer)])
    return printed.getvalue() + "\n".join(repr(each) for each in shown if each is not None)


def answer(cell: int, number: int, question: str) -> str:
    reply = protocol.answer(_explorers[cell][number], json.loads(question))
    return json.dumps(reply, default=bytes.decode)  # a saved picture is SVG, and so text
