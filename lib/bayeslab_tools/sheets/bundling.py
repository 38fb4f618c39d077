"""An author's functions as source text, so that a sheet can run them without its solutions."""

import dis
import inspect
import json
import re
import sys
import textwrap
from collections.abc import Callable, Iterator
from types import CodeType
from typing import Any

import bayeslab
from bayeslab_tools.sheets import markers
from bayeslab_tutor import sheet_format


def bundle(*functions: Callable[..., Any]) -> str:
    """The source of `functions` and of all that they use, so that a sheet can run them alone."""
    pieces: dict[str, str] = {}
    seen = set()

    def add(name: str, value: Any, home: dict[str, Any]) -> None:
        if name in seen:
            return
        seen.add(name)
        if not (inspect.isfunction(value) and value.__globals__ is home):
            pieces[name] = _reference(name, value)
            return
        if value.__name__ != name or not name.isidentifier() or value.__closure__:
            raise ValueError(f"define {name} with a plain `def`, so that the sheet can hold it")
        source = textwrap.dedent(inspect.getsource(value))
        if f"BEGIN {markers.SOLUTION}" in source:
            raise ValueError(f"this uses {name}, which would put that solution into the sheet")
        for used in _names(compile(source, name, "exec")):
            if used in home:
                add(used, home[used], home)
        pieces[name] = source

    for function in functions:
        add(function.__name__, function, function.__globals__)
    return "\n".join(pieces.values())


def _names(code: CodeType) -> Iterator[str]:
    loads = ("LOAD_GLOBAL", "LOAD_NAME")
    names = {each.argval for each in dis.get_instructions(code) if each.opname in loads}
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            names.update(_names(inner))
    yield from sorted(names)


def _reference(name: str, value: Any) -> str:
    module = getattr(value, "__module__", None) or "__main__"
    if inspect.ismodule(value) or (callable(value) and module != "__main__"):
        return _import(name, value)
    try:
        return f"{name} = _load({json.dumps(sheet_format.store_input(value))!r})"
    except ValueError as error:
        raise ValueError(f"{name} cannot go into the sheet: {error}") from None


def _import(name: str, value: Any) -> str:
    """An import by a public path, since a sheet outlives any move of the code behind that."""
    home = value.__name__ if inspect.ismodule(value) else value.__module__
    parts = home.split(".")
    places = [".".join(parts[:count]) for count in range(1, len(parts) + 1)]
    if parts[0].startswith("bayeslab"):
        helper = sorted(each for each in sys.modules if re.fullmatch(r"bayeslab\.[a-z]\w*", each))
        places = ["bayeslab", "bayeslab.marks", *helper]
    own = value.__name__.rpartition(".")[2]
    for place in places:
        if place == "bayeslab.marks":  # a name in bayeslab, which no import statement can enter
            if getattr(bayeslab.marks, own, None) is value:
                return f"from bayeslab import marks as _marks\n{name} = _marks.{own}"
        elif getattr(sys.modules.get(place), own, None) is value:
            return f"from {place} import {own} as {name}".removesuffix(f" as {own}")
    if parts[0].startswith("bayeslab_") or home.startswith("bayeslab._"):
        raise ValueError(f"{name} cannot go into the sheet: use only what `bayeslab` itself offers")
    if inspect.ismodule(value):
        return f"import {home} as {name}"
    return f"from {home} import {own} as {name}"
