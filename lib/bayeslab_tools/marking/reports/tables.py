"""marks.csv, written.csv and files.csv."""

from collections.abc import Sequence
from typing import Any

from bayeslab_tools.marking import spreadsheets
from bayeslab_tools.marking.record import entries, printed
from bayeslab_tools.marking.record.entries import CORRECT_ID, DAYS_LATE, EXTENSION, PENALTY, Entry
from bayeslab_tools.marking.record.printed import MARKS, WRITTEN, PrintedRow
from bayeslab_tools.marking.record.record import Record
from bayeslab_tools.marking.results import MarksRow
from bayeslab_tools.marking.schemes import Scheme
from bayeslab_tutor.verdicts import CORRECT

MOST_DETAIL_CHARACTERS = 2000
_LATE = {"days_late": DAYS_LATE, "extension": EXTENSION, "penalty": PENALTY}
_WRITTEN = ["student", "sheet", "exercise", "score", "max_score", "answer", "comment", "review"]


def render(record: Record, rows: Sequence[MarksRow], schemes: Sequence[Scheme]) -> dict[str, bytes]:
    """The tables by name. The rows in which a person may type are noted in the record."""
    header = _marks_header(schemes, has_penalty=bool(record.settings.get("late_penalty")))
    return {
        MARKS: printed.write(record.printed, [_marks_row(row, header) for row in rows], header),
        WRITTEN: printed.write(record.printed, _written_rows(rows, schemes), _WRITTEN),
        "files.csv": _files(record, rows),
    }


def _marks_header(schemes: Sequence[Scheme], has_penalty: bool) -> list[str]:
    header = ["student", "sheet", "score", "max_score", "status", "detail", "file"]
    header += (f"exercise_{each.number}" for scheme in schemes for each in scheme.scored.values())
    header += ["written", "total", "max_total", "override", "comment", "late"]
    if has_penalty:
        header += _LATE
    header.append("same_as")
    if any(scheme.questions for scheme in schemes):
        header += ["id_used", "correct_id", "same_id"]
    return [*header, "review"]


def _marks_row(row: MarksRow, header: Sequence[str]) -> PrintedRow:
    scheme = row.scheme
    parts = {f"exercise_{part['exercise'].number}": part for part in row.exercises}
    values = {
        "student": row.student,
        "sheet": scheme.name,
        "score": row.score,
        "max_score": scheme.max_score,
        "status": row.status,
        "detail": _detail(row),
        "file": row.submission.file if row.submission else "",
        **{column: part["earned"] for column, part in parts.items()},
        "written": row.written,
        "total": row.total,
        "max_total": scheme.max_total,
        "override": row.entry.get("override"),
        "comment": row.entry.get("comment"),
        "late": row.late,
        "same_as": "; ".join(row.same_as[:20]),
        "review": "; ".join(row.review),
    }
    limits = {column: part["exercise"].points for column, part in parts.items()}
    limits |= {"score": scheme.max_score, "written": scheme.max_total - scheme.max_score}
    limits |= dict.fromkeys(("total", "override"))
    fields = {column: entries.field_of(part["exercise"]) for column, part in parts.items()}
    if row.daily_penalty:
        values["days_late"] = row.days_late if row.late or DAYS_LATE in row.entry else None
        values["extension"] = row.entry.get(EXTENSION)
        values["penalty"] = row.penalty if row.penalty or PENALTY in row.entry else None
        limits |= dict.fromkeys(_LATE)
        fields |= _LATE
    if "correct_id" in header:
        values |= {"id_used": row.result.student_id, "correct_id": row.entry.get(CORRECT_ID)}
        values["same_id"] = "; ".join(row.same_id[:20])
        fields["correct_id"] = CORRECT_ID
    for field, text in _own_columns(row.entry, ("score", "written", "override")).items():
        column = f"{field} (yours)" if field in header else field
        values[column] = text
        if column != field:
            fields[column] = field
    return PrintedRow([row.student, scheme.id], _cells(values), row.seen, limits, fields)


def _detail(row: MarksRow) -> str:
    sentences = [
        f"{part['exercise'].label}: {part['mistake'].replace('_', ' ') or part['kind']}."
        for part in row.exercises
        if part["kind"] != CORRECT and row.attempts
    ]
    sentences += (sentence for _, sentence in row.result.notes)
    detail = " ".join(" ".join(sentences).split())[:MOST_DETAIL_CHARACTERS]
    late = (column for column in ("days_late", "penalty") if _LATE[column] in row.entry)
    if typed := [*row.typed_over, *late]:  # record/recovery.py reads this sentence
        detail += f" By hand: {', '.join(typed)}; the marker gave {row.found:g}."
    return detail


def _written_rows(rows: Sequence[MarksRow], schemes: Sequence[Scheme]) -> list[PrintedRow]:
    table = []
    for exercise in (exercise for scheme in schemes for exercise in scheme.written):
        for row, each in ((r, a) for r in rows for a in r.answers if a.exercise is exercise):
            values = {
                "student": row.student,
                "sheet": row.scheme.name,
                "exercise": exercise.number,
                "score": each.score,
                "max_score": exercise.points,
                "answer": each.answer.cell,
                "comment": each.entry.get("comment"),
                "review": each.review,
                **_own_columns(each.entry, ("score",)),
            }
            key = [row.student, row.scheme.id, exercise.id]
            table.append(
                PrintedRow(key, _cells(values), each.answer.seen, {"score": exercise.points})
            )
    return table


def _own_columns(entry: Entry, marks: Sequence[str]) -> Entry:
    ours = (*marks, "comment")
    return {name: text for name, text in entry.items() if name not in ours and name[0] != " "}


def _cells(values: dict[str, Any]) -> dict[str, str]:
    return {column: spreadsheets.text(value) for column, value in values.items()}


def _files(record: Record, rows: Sequence[MarksRow]) -> bytes:
    table = [["file", "student", "sheet", "outcome"]]
    for row in rows:
        for file in record.students[row.student].work.get(row.scheme.id, []):
            if file.can_be_marked:
                outcome = "marked" if file is row.submission else "another file counts"
            else:
                outcome = file.trouble[0] if file.trouble else "not a notebook"
            table.append([file.file, row.student, row.scheme.name, outcome])
    table += ([file, "", "", reason] for file, reason in sorted(record.left_out.items()))
    return spreadsheets.write(table)
