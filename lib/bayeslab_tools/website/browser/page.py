"""Runs in a page's worker, as `bayeslab_page`: the notebook's cells, then its explorers' moves."""

import ast
import builtins
import contextlib
import io
import itertools
import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from bayeslab_integers import Rewriter

from bayeslab_draw import protocol
from bayeslab_draw.controls import Choice
from bayeslab_draw.explorer import Explorer

_explorers: list[list[Explorer]] = []  # for each cell that has run, those that it showed
_warming: dict[tuple[int, int], Iterator[None]] = {}
_MOST_CHOICES = 24  # ways to set an explorer's rows of buttons that are drawn ahead of time
_TURN = 0.03  # seconds for which a cell runs before it lets a move in


class _Turns(ast.NodeTransformer):
    """Makes a cell's loops stop now and then, so that a long cell keeps no move waiting."""

    def __init__(self) -> None:
        self.let_moves_in: Callable[[], None] | None = None  # only while a cell is running
        self._until = 0.0

    def offer(self) -> None:
        if self.let_moves_in and time.monotonic() > self._until:
            let_moves_in, self.let_moves_in = self.let_moves_in, None  # a move is not interrupted
            let_moves_in()
            self.let_moves_in, self._until = let_moves_in, time.monotonic() + _TURN

    def over(self, items: Iterable[Any]) -> Iterable[Any]:
        def in_turns(rest: Iterator[Any]) -> Iterator[Any]:
            for item in rest:
                self.offer()
                yield item

        return in_turns(iter(items)) if self.let_moves_in else items

    def visit_For(self, node: ast.For | ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        if not getattr(node, "is_async", False):
            node.iter = self._call("over", node.iter)
        return node

    visit_comprehension = visit_For

    def visit_While(self, node: ast.While) -> ast.AST:
        self.generic_visit(node)
        node.body.insert(0, ast.Expr(self._call("offer")))
        return node

    def _call(self, method: str, *values: ast.expr) -> ast.Call:
        turns = ast.Name("_bayeslab_turns", ast.Load())
        return ast.Call(ast.Attribute(turns, method, ast.Load()), list(values), [])


_turns = vars(builtins)["_bayeslab_turns"] = _Turns()


def run_in_turns(source: str, messages_heard: Callable[[], Any]) -> str:
    """`run`, for a browser that can suspend Python until `messages_heard()` resolves."""
    from pyodide.ffi import run_sync  # type: ignore[import-not-found]

    _turns.let_moves_in = lambda: run_sync(messages_heard())
    try:
        return run(source)
    finally:
        _turns.let_moves_in = None


def run(source: str) -> str:
    """Run the next cell. The result is what it printed, and its value, as text."""
    shown: list[object] = []
    vars(builtins)["display"] = lambda *values, **_: shown.extend(values)
    name, variables = f"<cell {len(_explorers) + 1}>", vars(sys.modules["__main__"])
    cell = ast.fix_missing_locations(_turns.visit(Rewriter().visit(ast.parse(source, name))))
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


def warm(cell: int, number: int, screen: int) -> bool:
    """Take one more step of the work that a first move would do. True if none was left."""
    steps = _warming.setdefault((cell, number), _first_moves(_explorers[cell][number], screen))
    return next(steps, True) is True


def _first_moves(explorer: Explorer, screen: int) -> Iterator[None]:
    """The painter is imported on first use, and the axes are fitted anew for each choice."""
    protocol.answer(explorer, {"screen": screen})
    yield
    start = {name: control.start for name, control in explorer.controls.items()}
    rows = {name: each for name, each in explorer.controls.items() if isinstance(each, Choice)}
    ways = itertools.product(*(range(len(row.values)) for row in rows.values()))
    for way in itertools.islice(ways, _MOST_CHOICES):
        with contextlib.suppress(Exception):  # it will say so if the reader gets there
            explorer.picture_at(start | dict(zip(rows, way)))
        yield
