"""Turn the rows into spreadsheets and pages. Whatever a student wrote stays text."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import jinja2

from bayeslab_tools.marking import spreadsheets, written
from bayeslab_tools.marking.record import by_hand
from bayeslab_tools.marking.record.marks_folder import digest
from bayeslab_tools.marking.record.record import Record
from bayeslab_tools.marking.reports import maths
from bayeslab_tools.marking.results import SEEN, MarksRow
from bayeslab_tools.marking.schemes import Scheme
from bayeslab_tutor.verdicts import CORRECT, NOT_ATTEMPTED

MOST_DETAIL_CHARACTERS = 2000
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


def render(record: Record, rows: Sequence[MarksRow], schemes: Sequence[Scheme]) -> dict[str, bytes]:
    """Every report, by its path in the results folder."""
    pages = page_names(record.students)
    questions = _questions(rows, schemes)
    sheets = [_summary(scheme, [row for row in rows if row.scheme is scheme]) for scheme in schemes]
    files = {
        "marks.csv": _marks_table(record, rows),
        "written.csv": _written_table(record, questions),
        "files.csv": _files_table(record, rows),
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
            stems[name] = f"{stem or 'student'}-{digest(name.encode())[:8]}"
    return {name: f"feedback/{stem}.html" for name, stem in stems.items()}


def _marks_table(record: Record, rows: Sequence[MarksRow]) -> bytes:
    table = []
    for row in rows:
        exercises = {f"exercise_{entry['exercise'].number}": entry for entry in row.exercises}
        detail = [
            f"{entry['exercise'].label}: {_words(entry['mistake']) or entry['kind']}."
            for entry in row.exercises
            if entry["kind"] != CORRECT and row.attempts
        ] + [sentence for _, sentence in row.result.notes]
        if row.typed_over:
            detail.append(f"By hand: {', '.join(row.typed_over)}; the marker gave {row.found:g}.")
        scheme = row.scheme
        ids = {"id_used": row.result.student_id, "same_id": "; ".join(row.same_id[:20])}
        limits = {"score": scheme.max_score, "written": scheme.max_total - scheme.max_score}
        table.append(
            {
                "student": row.student,
                "sheet": scheme.name,
                "score": row.score,
                "max_score": scheme.max_score,
                "status": row.status,
                "detail": " ".join(" ".join(detail).split())[:MOST_DETAIL_CHARACTERS],
                "file": row.submission.file if row.submission else "",
                **{column: entry["earned"] for column, entry in exercises.items()},
                "written": row.written,
                "total": row.total,
                "max_total": scheme.max_total,
                "late": row.late,
                "same_as": "; ".join(row.same_as[:20]),
                **(ids if scheme.questions else {}),
                "review": "; ".join(row.review),
                **row.entry,
                SEEN: row.seen,
                by_hand.LIMITS: limits
                | {c: entry["exercise"].points for c, entry in exercises.items()},
            }
        )
    header = ["student", "sheet", "score", "max_score", "status", "detail", "file"]
    header += (f"exercise_{e.number}" for row in rows for e in row.scheme.scored.values())
    header += ["written", "total", "max_total", "override", "comment", "late", "same_as"]
    header += ["id_used", "same_id"] * any(row.scheme.questions for row in rows) + ["review"]
    return by_hand.write(record, "marks.csv", table, header)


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


def _written_table(record: Record, questions: Sequence[dict[str, Any]]) -> bytes:
    table = [
        {
            "student": student,
            "sheet": question["sheet"],
            "exercise": each.exercise.number,
            "max_score": each.exercise.points,
            "answer": each.answer.cell,
            "review": each.review,
            **each.entry,
            SEEN: each.answer.seen,
            by_hand.LIMITS: {"score": each.exercise.points},
        }
        for question in questions
        for student, each in question["answers"]
    ]
    header = ["student", "sheet", "exercise", "score", "max_score", "answer", "comment", "review"]
    return by_hand.write(record, "written.csv", table, header)


def _files_table(record: Record, rows: Sequence[MarksRow]) -> bytes:
    table = [["file", "student", "sheet", "outcome"]]
    for row in rows:
        for file in record.students[row.student].work.get(row.scheme.name, []):
            if file.can_be_marked:
                outcome = "marked" if file is row.submission else "another file counts"
            else:
                outcome = file.trouble[0] if file.trouble else "not a notebook"
            table.append([file.file, row.student, row.scheme.name, outcome])
    table += ([file, "", "", reason] for file, reason in sorted(record.left_out.items()))
    return spreadsheets.write(table)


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
