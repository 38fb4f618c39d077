"""A row for each student and each sheet that counts."""

import json
from collections.abc import Mapping, Sequence
from copy import deepcopy

from bayeslab_tools.marking import spreadsheets
from bayeslab_tools.marking.grading import class_checks, lateness
from bayeslab_tools.marking.intake.submissions import Submission
from bayeslab_tools.marking.record import entries, printed
from bayeslab_tools.marking.record.entries import CORRECT_ID, EXPECTED, SEEN
from bayeslab_tools.marking.record.record import Record
from bayeslab_tools.marking.results import SOLUTIONS, Concern, MarksRow, RunResult
from bayeslab_tools.marking.schemes import Scheme

Marked = Mapping[tuple[str, str], list[MarksRow]]  # a row for each file, by student and sheet
_NOT_RECOVERED = "differs from the recovered table"


def make(record: Record, schemes: Sequence[Scheme], marked: Marked) -> list[MarksRow]:
    table = []
    for label, student in record.students.items():
        for scheme in schemes:
            files = student.work.get(scheme.id, [])
            candidates = marked.get((label, scheme.id)) or [_unmarked(label, scheme, files)]
            for row in candidates:
                row.entered = student.entered.get(scheme.id, {})
                lateness.fill_in(row, record)
            row = _best(candidates)
            _explain(row, files)
            _compare_with_recovered(row, record)
            table.append(row)
    for scheme in schemes:
        class_checks.run([row for row in table if row.scheme is scheme], record.students)
    return table


def _unmarked(student: str, scheme: Scheme, files: list[Submission]) -> MarksRow:
    sent = [file for file in files if file.trouble] + [file for file in files if file.parts[-1]]
    stored = next((file.result for file in files if file.result), {})
    return MarksRow(student, scheme, next(iter(sent), None), RunResult(**deepcopy(stored)))


def _best(candidates: list[MarksRow]) -> MarksRow:
    def merit(row: MarksRow) -> tuple[float, int, int, str]:
        assert row.submission
        answered = sum(bool(each.answer.cell) for each in row.answers)
        return row.found - row.penalty, row.attempts, answered, row.submission.time

    if len(candidates) == 1:
        return candidates[0]
    best = max(reversed(candidates), key=merit)
    best.other_files = [row.submission for row in candidates if row.submission and row is not best]
    del best.answers  # they were found without the other files
    others = ", ".join(file.file for file in best.other_files)
    sentence = f"This was the best of {len(candidates)} files; also: {others}."
    best.result.note("several files", sentence)
    return best


def _explain(row: MarksRow, files: list[Submission]) -> None:
    """Say what became of the student's files."""
    for file in files:
        if file.is_solutions:
            fate = "" if file is row.submission else ", and was not marked"
            row.result.note(SOLUTIONS, f"{file.file} is a copy of the worked solutions{fate}.")
    for file in files:
        if file.trouble:
            status, reason = file.trouble
            sentence = f"{file.file} was not marked: {reason}."
            row.result.note("" if row.was_marked else status, sentence)
            counted = row.submission if row.was_marked else None
            if counted and (file.source != counted.source or file.file == counted.file):
                row.concerns.append(Concern("a later file could not be marked"))
    if not row.result.notes and not row.was_marked:
        names = [file.parts[-1] for file in files if file.parts[-1]]
        instead = f" Handed in: {', '.join(names[:10])}." if names else ""
        row.result.note("missing", f"No notebook for this sheet was found.{instead}")
    if CORRECT_ID in row.entry and row.result.student_id:
        row.result.note("", f"The questions were marked with the id {row.result.student_id}.")


def _compare_with_recovered(row: MarksRow, record: Record) -> None:
    """Until marking gives what a recovered table showed, a download or a rule may be missing."""
    if EXPECTED not in row.entry:
        return
    marks = {
        "score": row.score,
        "parts": sum(part["earned"] for part in row.exercises),
        "max_total": row.scheme.max_total,
        "penalty": row.penalty,
        "total": row.total,
    }
    answers = {each.exercise.id: each.answer for each in row.answers}

    def is_met(name: str, then: float | str) -> bool:
        if isinstance(then, str):
            return name in answers and printed.same(then, spreadsheets.text(answers[name].cell))
        return abs(marks[name] - then) < 1e-3

    is_recovered = all(is_met(*pair) for pair in json.loads(row.entry[EXPECTED]).items())
    if is_recovered or _NOT_RECOVERED in entries.accepted(row.entry):
        record.enter([row.student, row.scheme.id], {EXPECTED: ""}, row.seen)
        for each in (each for each in row.answers if each.entry.get(SEEN) == ""):
            each.entry[SEEN] = each.answer.seen
        if row.typed_over and row.seen.startswith(row.entry[SEEN]):
            row.entry[SEEN] = row.seen
    else:
        row.concerns.append(Concern(_NOT_RECOVERED, settled_by=()))
