"""The tutor cell, in which a sheet stores its cases, questions and pictures: how it is written,
found and read.

A sheet runs in a student's kernel, without the command, so its older formats are read here too.
An input comes back with the type that it had.
"""

import base64
import json
import re
import zlib
from fractions import Fraction
from typing import Any

import numpy as np

FORMAT = 3  # format 1 had coded exercises only, and format 2 had no ids
FIRST_LINE = "# Run this cell first: it sets up check(). There is no need to read or edit it."
MOST_BYTES = 50_000_000  # once unpacked
_PACKED = re.compile(r'(?<=checks\.)(?:checker|grader)\("""\n([\w+/=\s]*?)\n"""\)')
_CONTAINERS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset}


def tutor_cell(visible: str, complete: str, fingerprint: str, has_questions: bool) -> str:
    """The cell in the solutions, from the packed text for the sheet and that for marking.

    The numbers are in a cell's source, since that is all that a kernel can see of its notebook.
    """
    lines = [FIRST_LINE, "# ruff: noqa: F401, F841", "from bayeslab import checks", ""]
    lines.append(f'check = checks.checker("""\n{visible}\n""")')
    if has_questions:
        lines.append("ask, explain = check.ask, check.explain")
    lines.append("### BEGIN HIDDEN TESTS")
    lines.append(f"# Written by `bayeslab refresh` from the code with fingerprint {fingerprint}.")
    lines.append(f'exercise = checks.grader("""\n{complete}\n""")')
    if has_questions:
        lines.append("question = exercise.question")
    return "\n".join([*lines, "### END HIDDEN TESTS"])


def packed_in(source: str) -> list[str]:
    """The packed texts in a cell: the sheet's, and in the solutions also that for marking."""
    return _PACKED.findall(source)


def fingerprint_in(source: str) -> str | None:
    found = re.search(r"from the code with fingerprint (\w+)\.", source)
    return found[1] if found else None


def without_numbers(source: str) -> str:
    """A tutor cell without the lines that refresh wrote to set up `check`, for the marker."""
    source = re.sub(r'(?s)(?<=\n)\w+ = checks\.\w+\(""".*?"""\)', "", source)
    return re.sub(r"(?m)^(ask, explain = check|question = exercise)\..*", "", source)


def pack(data: Any) -> str:
    """`data` as one line of text that gives nothing away to a passing eye."""
    text = json.dumps({"format": FORMAT, "data": data}, separators=(",", ":"))
    return base64.b64encode(zlib.compress(text.encode(), 9)).decode()


def store_input(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufU":
        return {"array": [value.ravel().tolist(), value.dtype.str, list(value.shape)]}
    if isinstance(value, Fraction):
        return {"fraction": [value.numerator, value.denominator]}
    if isinstance(value, list):
        return [store_input(item) for item in value]
    if isinstance(value, tuple):
        return {"tuple": [store_input(item) for item in value]}
    if isinstance(value, set | frozenset):
        return {type(value).__name__: sorted(map(store_input, value), key=repr)}
    if isinstance(value, dict):
        return {"dict": [[store_input(key), store_input(item)] for key, item in value.items()]}
    raise ValueError(
        f"an input of type {type(value).__name__} cannot be stored: use numbers, strings, "
        "arrays, and lists, tuples, sets or dicts of them"
    )


def unpack(text: str) -> Any:
    try:
        unpacker = zlib.decompressobj()
        stored = json.loads(unpacker.decompress(base64.b64decode(text), MOST_BYTES))
        if not unpacker.eof:
            raise ValueError("it is cut short")
    except (ValueError, zlib.error):
        remedy = "undo the edit, or copy that cell from a fresh sheet"
        raise ValueError(f"the numbers in the tutor's cell are damaged: {remedy}") from None
    if stored["format"] > FORMAT:
        raise ValueError("this sheet was made by a newer bayeslab: please upgrade")
    data = stored["data"]
    return {"exercises": data, "questions": [], "pictures": {}} if stored["format"] == 1 else data


def load_code(source: str) -> dict[str, Any]:
    """Define an author's functions apart from the student's, who may have used the same names."""
    variables = {"__name__": "sheet", "_load": lambda text: load_input(json.loads(text))}
    exec(_with_present_imports(source), variables)
    return variables


def load_input(stored: Any) -> Any:
    if isinstance(stored, list):
        return [load_input(item) for item in stored]
    if not isinstance(stored, dict):
        return stored
    ((kind, content),) = stored.items()
    if kind == "array":
        items, dtype, shape = content
        return np.array(items, dtype=dtype).reshape(shape)
    if kind == "fraction":
        return Fraction(*content)
    return (dict if kind == "dict" else _CONTAINERS[kind])(load_input(content))


def _with_present_imports(source: str) -> str:
    """Version 0.2 stored a name that an author had renamed under the module that then held it."""
    source = re.sub(r"(?m)^from bayeslab\.(draw\.hands_on|tables\.reader)", "from bayeslab", source)
    return re.sub(r"(?m)^(from|import) bayeslab\.draw\.", r"\1 bayeslab_draw.", source)
