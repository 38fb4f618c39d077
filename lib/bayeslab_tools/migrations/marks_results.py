"""Take over the results that versions 0.1 and 0.2 stored, so that their marks stand."""

import contextlib
import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from bayeslab_tools import edits
from bayeslab_tools.marking import PROGRESS
from bayeslab_tools.marking.record.marks_folder import DIGITS, MarksFolder
from bayeslab_tools.marking.results import RunResult
from bayeslab_tools.marking.running import batch
from bayeslab_tools.marking.running.process import RunLimits

# What those versions put in a result's label.
_RULES = "0.1.0"
_OF_A_KEY = ("name", "parameters", "inputs", "answers", "mistakes", "relative", "absolute")
_OF_A_QUESTION = (
    *("number", "points", "personal", "text", "givens", "usable", "precision", "options"),
    *("several", "picture", "code", "solution", "mistakes", "working"),
)


def adopt(tasks: Sequence[batch.Task], limits: RunLimits, folder: MarksFolder) -> None:
    """Store each under today's label, if neither the notebook nor the solutions have changed."""
    terms = {}
    for task in tasks:
        if task.file.beside or task.student_id:  # those versions knew of neither
            continue
        if task.scheme not in terms:
            keys = [_only(_OF_A_KEY, each) for each in task.scheme.keys.values()]
            keys += (_only(_OF_A_QUESTION, each) for each in task.scheme.questions.values())
            old_limits = _only(("seconds", "megabytes"), limits)
            terms[task.scheme] = _digest([_RULES, old_limits, task.scheme.given_code, keys])
        cells = [(cell.kind, cell.source) for cell in task.file.cells]
        path = (
            folder.path / PROGRESS / f"{_digest([terms[task.scheme], task.file.file, cells])}.json"
        )
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            stored = json.loads(path.read_bytes())
            # In format 1, any mishap may have been the marker's own.
            if stored["format"] == 2 or not stored["data"]["notes"]:
                batch.remember(task, RunResult(**stored["data"]), folder, confined=False)
            path.unlink()


def _only(names: Sequence[str], value: Any) -> dict[str, Any]:
    fields = asdict(value)
    return {name: fields[name] for name in names}


def _digest(terms: Any) -> str:
    return edits.digest(json.dumps(terms).encode(), DIGITS)
