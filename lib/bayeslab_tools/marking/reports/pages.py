"""Turn the rows into pages. Whatever a student wrote stays text."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import jinja2

from bayeslab_tools import edits
from bayeslab_tools.marking import written
from bayeslab_tools.marking.reports import maths
from bayeslab_tools.marking.results import MarksRow
from bayeslab_tools.marking.schemes import Scheme
from bayeslab_tutor.verdicts import CORRECT, NOT_ATTEMPTED

_DEVICE_NAME = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)\d")  # Windows has no such files
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("bayeslab_tools.marking.reports"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["g"] = "{:g}".format
_TEMPLATES.filters["typeset"] = maths.typeset


def render(rows: Sequence[MarksRow], schemes: Sequence[Scheme]) -> dict[str, bytes]:
    """Every page, by its path in the results folder."""
    pages = page_names({row.student for row in rows})
    questions = _questions(rows, schemes)
    sheets = [_summary(scheme, [row for row in rows if row.scheme is scheme]) for scheme in schemes]
    files = {
        "written.html": _page("written", questions=questions),
        "summary.html": _page("summary", sheets=sheets, rows=rows, pages=pages, due=reviews(rows)),
    }
    for student, page in pages.items():
        own = [row for row in rows if row.student == student]
        files[page] = _page("feedback", student=student, rows=own)
    return files


def reviews(rows: Sequence[MarksRow]) -> dict[str, list[str]]:
    """For each thing that a person has yet to look at, the students whom it concerns."""
    students: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        for reason in row.review:
            if row.student not in students[reason]:
                students[reason].append(row.student)
    return students


def feedback(student: str, rows: Sequence[MarksRow]) -> bytes:
    return _page("feedback", student=student, rows=rows)


def _page(template: str, **values: Any) -> bytes:
    return _TEMPLATES.get_template(f"{template}.html").render(values).encode("utf-8", "replace")


def page_names(students: Iterable[str]) -> dict[str, str]:
    """File names that are safe on any system, and distinct even where case is ignored."""
    stems = {name: re.sub(r"[^\w-]+", "_", name).strip("_-")[:50] for name in sorted(students)}
    uses = Counter(stem.casefold() for stem in stems.values())
    for name, stem in stems.items():
        if not stem or uses[stem.casefold()] > 1 or _DEVICE_NAME.fullmatch(stem):
            stems[name] = f"{stem or 'student'}-{edits.digest(name.encode(), 8)}"
    return {name: f"feedback/{stem}.html" for name, stem in stems.items()}


def _questions(rows: Sequence[MarksRow], schemes: Sequence[Scheme]) -> list[dict[str, Any]]:
    answers = [(row.student, each) for row in rows for each in row.answers]
    return [
        {
            "sheet": scheme.name,
            "exercise": exercise,
            "prompt": written.prompt(exercise),
            "model": written.model_answer(exercise),
            "answers": [(student, each) for student, each in answers if each.exercise is exercise],
        }
        for scheme in schemes
        for exercise in scheme.written
    ]


def _summary(scheme: Scheme, rows: Sequence[MarksRow]) -> dict[str, Any]:
    marked = [row for row in rows if row.result.verdicts]
    exercises, mistakes = [], []
    for name, exercise in scheme.scored.items():
        verdicts = [row.result.verdicts[name] for row in marked if name in row.result.verdicts]
        kinds = Counter(verdict["kind"] for verdict in verdicts)
        made = Counter(verdict["mistake"] for verdict in verdicts if verdict["mistake"])
        counts = [kinds[CORRECT], made.total(), kinds[NOT_ATTEMPTED]]
        exercises.append((exercise, *counts, len(marked) - sum(counts)))
        mistakes += [
            (made[mistake["name"]], _words(mistake["name"]), mistake["message"], exercise)
            for mistake in (scheme.keys.get(name) or scheme.questions[name]).mistakes
            if mistake["name"] in made
        ]
    return {
        "scheme": scheme,
        "marked": len(marked),
        "students": len(rows),
        "median": statistics.median(row.score for row in marked) if marked else None,
        "exercises": exercises,
        "mistakes": sorted(mistakes, key=lambda mistake: -mistake[0]),
    }


def _words(name: str) -> str:
    return name.replace("_", " ")
