"""The text in which a sheet stores its cases, questions and pictures: how it is packed and read.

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

FORMAT = 2  # format 1 had coded exercises only
_CONTAINERS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset}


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
        stored = json.loads(zlib.decompress(base64.b64decode(text)))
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
