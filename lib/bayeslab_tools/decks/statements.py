"""Find the statements of a lesson that must run before one of its cells can."""

import ast
import builtins
import dis
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from types import CodeType

_ANYTHING = "*"  # the name that stands for whatever a statement may have changed
_CHANGED_BY_USE = {"default_rng", "Generator", "RandomState", "Random", "iter", "count", "cycle"}
_CHANGING_METHODS = {"pop", "popitem", "popleft", "setdefault"}
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)


@dataclass
class Statement:
    source: str
    reads: set[str] = field(default_factory=set)
    writes: set[str] = field(default_factory=set)  # the names that it binds, or changes in place
    # What the functions that it makes will read and change when they are called.
    reads_later: set[str] = field(default_factory=set)
    writes_later: set[str] = field(default_factory=set)
    is_opaque: bool = False  # such as a %magic: it needs all before it, and all after it need it
    is_changed_by_use: bool = False  # such as a random generator


def split(source: str, has_output: bool) -> list[Statement]:
    """A cell's statements. With `has_output`, its last expression is only there to be shown."""
    try:
        nodes = ast.parse(source).body
        compile(source, "", "exec")
    except (SyntaxError, ValueError):
        return [Statement(source, is_opaque=True)]
    found = []
    for node in nodes:
        text = ast.get_source_segment(source, node) or ""
        for decorator in reversed(getattr(node, "decorator_list", [])):
            text = f"@{ast.get_source_segment(source, decorator)}\n{text}"
        found.append(_analysed(text, node, is_shown=has_output and node is nodes[-1]))
    return found


def _analysed(source: str, node: ast.stmt, is_shown: bool) -> Statement:
    found = Statement(source)
    code = compile(ast.Module([node], []), "", "exec")
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_NAME", "LOAD_GLOBAL") and step.argval not in found.writes:
            found.reads.add(step.argval)
        elif step.opname in ("STORE_NAME", "STORE_GLOBAL", "DELETE_NAME"):
            found.writes.add(step.argval)
    for step in _inner_steps(code):
        if step.opname in ("LOAD_NAME", "LOAD_GLOBAL"):
            found.reads_later.add(step.argval)
        elif step.opname == "STORE_GLOBAL":
            found.writes_later.add(step.argval)
    found.reads |= found.reads_later
    if isinstance(node, ast.If | ast.Try | ast.While | ast.Match | ast.Delete):
        found.reads |= found.writes  # a name may keep its earlier value
    shown = node if is_shown else None
    found.writes |= set(_changed_in_place(_walk_now(node), shown)) & found.reads
    found.writes_later |= set(_changed_in_place(ast.walk(node), shown)) & found.reads_later
    is_star = isinstance(node, ast.ImportFrom) and node.names[0].name == "*"
    found.is_opaque = is_star or bool(found.reads & {"exec", "eval", "globals", "get_ipython"})
    if isinstance(node, ast.Assign | ast.AnnAssign):
        found.is_changed_by_use = any(
            isinstance(value, ast.GeneratorExp) or _called(value) in _CHANGED_BY_USE
            for value in getattr(node.value, "elts", [node.value])
        )
    return found


def _inner_steps(code: CodeType) -> Iterator[dis.Instruction]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from dis.get_instructions(constant)
            yield from _inner_steps(constant)


def _walk_now(node: ast.AST) -> Iterator[ast.AST]:
    if not isinstance(node, _FUNCTIONS):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from _walk_now(child)


def _changed_in_place(nodes: Iterable[ast.AST], shown: ast.AST | None) -> Iterator[str]:
    for node in nodes:
        match node:
            case ast.Subscript() | ast.Attribute() if not isinstance(node.ctx, ast.Load):
                yield _root(node)
            case ast.Call() if _called(node) in _CHANGING_METHODS:
                yield _root(node)
            # A call whose result is not used must be there for what it does.
            case ast.Expr(ast.Call() as call) if node is not shown:
                if _called(call) not in ("print", "display"):
                    yield from map(_root, [call.func, *call.args])


def _called(node: ast.AST | None) -> str:
    function = node.func if isinstance(node, ast.Call) else None
    return str(getattr(function, "attr", getattr(function, "id", "")))


def _root(node: ast.AST) -> str:
    """The `a` of `a.b[0].c()`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


class Program:
    """A lesson's statements in their order, and what a deck has run of them so far.

    With `is_cautious`, every statement is taken to need all that come before it.
    """

    def __init__(self, is_cautious: bool = False) -> None:
        self.statements: list[Statement] = []
        self._is_cautious = is_cautious
        self._inputs: list[dict[str, int]] = []  # for each statement, who wrote each name it needs
        self._outputs: list[set[str]] = []
        self._carried: list[set[int]] = []  # the statements whose functions its results may hold
        self._held: dict[str, int] = {}  # who wrote the value that each name now has in the deck

    def add(self, statements: Iterable[Statement], after: int | None = None) -> list[int]:
        """Number these. With `after`, they see only that many statements, and none sees them."""
        first = len(self.statements)
        for statement in statements:
            seen = [*range(first if after is None else after), *range(first, len(self.statements))]
            self._add(statement, {name: at for at in seen for name in self._outputs[at]})
            if after is not None:
                self._outputs[-1] = set()
        return list(range(first, len(self.statements)))

    def _add(self, statement: Statement, writers: dict[str, int]) -> None:
        is_opaque = statement.is_opaque or self._is_cautious
        waiting = set(writers) if is_opaque else statement.reads | {_ANYTHING}
        inputs: dict[str, int] = {}
        carried, outputs = {len(self.statements)}, set(statement.writes)
        while waiting := (waiting & writers.keys()) - inputs.keys():
            name = waiting.pop()
            inputs[name] = writers[name]
            if self._is_changed_by_use(name, writers[name]):
                outputs.add(name)
            for at in self._carried[writers[name]] - carried:
                carried.add(at)
                waiting |= self.statements[at].reads_later
                outputs |= self.statements[at].writes_later
                waiting |= self.statements[at].writes_later
        self.statements.append(statement)
        self._inputs.append(inputs)
        self._outputs.append(outputs | {_ANYTHING} if is_opaque else outputs)
        self._carried.append({at for at in carried if self.statements[at].reads_later})

    def _is_changed_by_use(self, name: str, writer: int) -> bool:
        while name in self._inputs[writer] and not self.statements[writer].is_changed_by_use:
            writer = self._inputs[writer][name]
        return self.statements[writer].is_changed_by_use and name != _ANYTHING

    def defines(self, count: int) -> set[str]:
        """The names that the first `count` statements give a value."""
        return set().union(*self._outputs[:count]) - {_ANYTHING}

    def undefined(self, statement: Statement) -> set[str]:
        """The names that it reads, and that nothing can have given a value."""
        if any(each.is_opaque for each in self.statements):
            return set()
        return statement.reads - self.defines(len(self.statements)) - set(dir(builtins))

    def has_run(self, numbers: list[int]) -> bool:
        return all(name in self._held for at in numbers for name in self._outputs[at])

    def run(self, targets: list[int], may_be_edited: bool = False) -> list[int]:
        """What must run first, in order. All of that, and then `targets`, now counts as run."""
        needed: set[int] = set()
        while True:
            # A name may be right as it stands, and yet be overwritten by what is needed.
            overwritten = {(name, at) for at in needed for name in self._outputs[at]}
            more = {
                writer
                for reader in [*needed, *targets]
                for name, writer in self._inputs[reader].items()
                if self._held.get(name) != writer
                or any((name, at) in overwritten for at in needed if at < writer)
            }
            if not (more := more - needed - set(targets)):
                break
            needed |= more
        for at in [*sorted(needed), *targets]:
            self._held |= dict.fromkeys(self._outputs[at], at)
        if may_be_edited:
            self._forget_what_follows_from(targets)
        return sorted(needed)

    def _forget_what_follows_from(self, edited: list[int]) -> None:
        followers = set(edited)
        for at, inputs in enumerate(self._inputs):
            if followers & set(inputs.values()):
                followers.add(at)
        followers -= set(edited)
        self._held = {name: at for name, at in self._held.items() if at not in followers}
