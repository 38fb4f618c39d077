"""Split a cell into its top-level statements, without running anything.

A cell that hangs at its last line can then be run again up to that line, as if interrupted.
"""

import ast
import re
import threading
import warnings
from dataclasses import dataclass

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_TRANSPARENT_MAGIC = re.compile(r"\A(\s*)%%(time|capture|prun)\b.*")
_SHELL_COMMAND = re.compile(r"\s*((pip3?|conda|mamba|cd|ls|matplotlib) +[^\s=(].*|ls|pwd)\s*")
_PARSING = threading.Lock()  # neither warning filters nor, in Python 3.11, ast.parse is thread-safe


@dataclass(frozen=True)
class Step:
    code: str
    line: int  # where it starts in its cell
    kind: str  # import, definition, stub, assignment, check or other
    binds: frozenset[str]
    uses: frozenset[str]


def split(source: str) -> list[Step]:
    """The steps of a cell. Raises SyntaxError if Jupyter could not have run it."""
    if _SHELL_COMMAND.fullmatch(source):
        return []
    source = _TRANSPARENT_MAGIC.sub(r"\1", source)
    source = re.sub(r"\A(?=pylab( +\w+)?\s*\Z)", "%", source)  # IPython lets the % be left out
    with _PARSING, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            source, tree = _parse(source)
        except (ValueError, RecursionError, MemoryError) as error:
            raise SyntaxError(str(error) or "too deeply nested") from None

    groups: list[list[ast.stmt]] = []  # statements that share a line stay together
    for statement in tree.body:
        if groups and statement.lineno == groups[-1][-1].end_lineno:
            groups[-1].append(statement)
        else:
            groups.append([statement])
    lines = source.split("\n")
    return [_step(group, lines) for group in groups]


def _parse(source: str) -> tuple[str, ast.Module]:
    try:
        return source, ast.parse(source)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager  # slow, and seldom needed

        blank_lines = "\n" * source[: len(source) - len(source.lstrip())].count("\n")
        source = blank_lines + TransformerManager().transform_cell(source)
        return source, ast.parse(source)


def _step(group: list[ast.stmt], lines: list[str]) -> Step:
    first = min(node.lineno for node in [group[0], *getattr(group[0], "decorator_list", [])])
    return Step(
        code="\n".join(lines[first - 1 : group[-1].end_lineno]),
        line=first,
        kind=_kind(group[0]) if len(group) == 1 else "other",
        binds=frozenset(_bound_by(group)),
        uses=frozenset().union(*map(_used_by, group)),
    )


def _kind(statement: ast.stmt) -> str:
    match statement:
        case ast.Expr(ast.Call(ast.Name("check"), [ast.Name()])):
            return "check"
        case ast.FunctionDef(body=[*before, ast.Raise(ast.Call(ast.Name("NotImplementedError")))]):
            returns = any(isinstance(n, ast.Return) for line in before for n in ast.walk(line))
            return "definition" if returns else "stub"
        case ast.Assign() | ast.AnnAssign():
            return "assignment"
    if isinstance(statement, _DEFINITIONS):
        return "definition"
    return "import" if isinstance(statement, _IMPORTS) else "other"


def _used_by(statement: ast.stmt) -> set[str]:
    nodes = list(ast.walk(statement))
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    if isinstance(statement, ast.FunctionDef):
        names -= _bound_by(statement.body) | {n.arg for n in nodes if isinstance(n, ast.arg)}
    return names


def _bound_by(statements: list[ast.stmt]) -> set[str]:
    names = set()
    waiting: list[ast.AST] = list(statements)
    while waiting:
        node = waiting.pop()
        if isinstance(node, _DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Constant) and node.value == "pylab":  # the magic imports *
            names.add("*")
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        else:
            waiting.extend(ast.iter_child_nodes(node))
    return names
