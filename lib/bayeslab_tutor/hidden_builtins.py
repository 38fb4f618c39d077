"""Say when an error came from a student's own `sum`, `max` or `list`, which hides Python's."""

import builtins
import linecache
import re
import traceback
from types import FrameType
from typing import Any


def advice(error: BaseException) -> str:
    """What to do about it, or "" if that was not the cause of `error`."""
    frames = traceback.walk_tb(error.__traceback__)
    own = [entry for entry in frames if entry[0].f_globals.get("__name__") == "__main__"]
    if not own:
        return ""
    frame, number = own[-1]
    line = linecache.getline(frame.f_code.co_filename, number).partition("#")[0]
    for name in re.findall(r"(?<![\w.])[a-z]\w*", line):
        if callable(vars(builtins).get(name)) and _is_cause(error, frame, name, line):
            hides = f"Your own `{name}` hides Python's `{name}`. Give yours another name."
            code = frame.f_code
            if name in (*code.co_varnames, *code.co_cellvars, *code.co_freevars):
                return hides
            return f"{hides} Then run `del {name}` once, or restart the kernel."
    return ""


def _is_cause(error: BaseException, frame: FrameType, name: str, line: str) -> bool:
    is_called = bool(re.search(rf"(?<![\w.]){name} *\(", line))
    if isinstance(error, UnboundLocalError):  # as in `sum = sum(values)`
        return is_called and f"'{name}'" in str(error)
    variables = frame.f_globals | dict(frame.f_locals)
    if not isinstance(error, TypeError) or name not in variables:
        return False
    if callable(own := variables[name]):
        is_students = getattr(own, "__module__", "") == "__main__"
        return is_called and is_students and str(error).startswith(f"{name}()")
    is_passed = re.search(
        rf"(key *=|dtype *=|(map|filter|astype)\(|isinstance\(.*,) *{name}\b", line
    )
    is_misused = re.search(r"not callable|isinstance\(\) arg 2|data type", str(error))
    return bool((is_called or is_passed) and is_misused)


def watch_cells() -> None:
    """Give the same advice under the error of any cell, such as one that works out an answer."""
    from IPython import get_ipython

    shell = get_ipython()
    if shell and _after_cell not in shell.events.callbacks["post_run_cell"]:
        shell.events.register("post_run_cell", _after_cell)


def _after_cell(result: Any) -> None:
    error = getattr(result, "error_in_exec", None)
    if error and (words := advice(error)):
        print(words)
