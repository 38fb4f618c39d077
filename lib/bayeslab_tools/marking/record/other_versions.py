"""Tell from the cases that a sheet's own `check` holds whether it goes with some solutions."""

import json
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from bayeslab_tools.marking.intake.submissions import Submission
from bayeslab_tools.marking.schemes import Scheme
from bayeslab_tools.sheets import outline
from bayeslab_tutor import sheet_format
from bayeslab_tutor.verdicts import Key


def difference(file: Submission, scheme: Scheme) -> str | None:
    """How the sheet differs from the solutions. It is "" if it does not, and None if unknown."""
    packed = [text for cell in file.cells for text in sheet_format.packed_in(cell.source)]
    found = _in_cases(packed[0], scheme) if packed else None
    return found if found != "" else _in_points(file, scheme)


def usual_difference(files: Sequence[Submission], scheme: Scheme) -> str:
    """The commonest difference, if most of the hand-ins have one."""
    found = [each for file in files if (each := difference(file, scheme)) is not None]
    differences = Counter(filter(None, found))
    return differences.most_common(1)[0][0] if 2 * differences.total() > len(found) else ""


@lru_cache(maxsize=64)  # a class has one version of a sheet, or a few
def _in_cases(packed: str, scheme: Scheme) -> str | None:
    try:
        keys = {each["name"]: Key(**each) for each in sheet_format.unpack(packed)["exercises"]}
        for name in sorted(keys.keys() ^ scheme.keys.keys()):
            return f"only the {'sheet' if name in keys else 'solutions notebook'} sets {name}"
        return next(filter(None, (_in_key(key, scheme) for key in keys.values())), "")
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError):
        return None  # the student has damaged the cell


def _in_key(visible: Key, scheme: Scheme) -> str:
    complete = scheme.keys[visible.name]
    answers: dict[str, list[Any]] = {}
    for key in (scheme.visible_keys[visible.name], complete):
        answers |= dict(zip(map(_rounded, key.inputs), key.answers))
    for inputs, own in zip(visible.inputs, visible.answers):
        if _rounded(inputs) not in answers:
            return f"the sheet's check tries {visible.name} on other cases"
        if not all(complete.accepts({"value": each}, answers[_rounded(inputs)]) for each in own):
            return f"the sheet's check expects other answers from {visible.name}"
    return ""


def _rounded(inputs: Any) -> str:
    """Two machines may differ in the last places of an input that was computed."""
    return repr(json.loads(json.dumps(inputs), parse_float=lambda text: f"{float(text):.8g}"))


def _in_points(file: Submission, scheme: Scheme) -> str:
    points = {(each.number, each.title): each for each in scheme.exercises}
    for cell in (cell for cell in file.cells if cell.kind == "markdown"):
        for heading in outline.HEADING.finditer(cell.source):
            title, worth = outline.title_and_points(heading)
            exercise = points.get((outline.number_in(heading), title))
            if exercise and worth not in (None, exercise.points):
                return f"the sheet gives {exercise.label.lower()} other points ({worth:g})"
    return ""
