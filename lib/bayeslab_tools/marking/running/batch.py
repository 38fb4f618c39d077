"""Mark a class on all cores, picking up where an earlier run stopped, and make its rows."""

import json
import sys
import threading
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from copy import deepcopy
from dataclasses import asdict

from bayeslab_tools.marking.intake.submissions import Submission
from bayeslab_tools.marking.record.marks_folder import MarksFolder, digest
from bayeslab_tools.marking.record.record import Record
from bayeslab_tools.marking.results import SOLUTIONS, MarksRow, RunResult
from bayeslab_tools.marking.running.examine import examine
from bayeslab_tools.marking.running.process import Cancelled, RunLimits
from bayeslab_tools.marking.schemes import Scheme

Marked = dict[tuple[str, str], list[MarksRow]]  # a row for each file, by student and sheet

# The release whose rules gave the stored results. Change it only to have them all marked again.
_RULES = "0.1.0"


def run_all(
    record: Record, schemes: Sequence[Scheme], out: MarksFolder, limits: RunLimits, jobs: int
) -> Marked:
    marked: Marked = defaultdict(list)
    to_do = []
    for scheme in schemes:
        keys = [*map(asdict, scheme.keys.values()), *map(asdict, scheme.questions.values())]
        terms = [_RULES, asdict(limits), scheme.given_code, keys]
        terms_digest = digest(json.dumps(terms).encode())
        for student, each in record.students.items():
            files = [file for file in each.work.get(scheme.name, []) if file.can_be_marked]
            for file in [file for file in files if not file.is_solutions] or files:
                cells = [(cell.kind, cell.source) for cell in file.cells]
                label = digest(json.dumps([terms_digest, file.file, cells]).encode())
                stored = deepcopy(file.result) or out.recall(label)
                row = MarksRow(student, scheme, file, RunResult(**stored or {}))
                marked[student, scheme.name].append(row)
                if not stored:
                    to_do.append((row, file, label))
    total = sum(map(len, marked.values()))
    done = total - len(to_do)
    if done:
        say(f"{done} of {total} notebooks were already marked.")

    cancel = threading.Event()

    def mark(row: MarksRow, file: Submission, label: str) -> MarksRow:
        row.result = examine(file.cells, row.scheme, limits, cancel)
        if cancel.is_set():  # whatever stopped the run may have struck this notebook too
            raise Cancelled
        out.remember(label, asdict(row.result))
        return row

    with ThreadPoolExecutor(jobs) as pool:
        try:
            waiting = {pool.submit(mark, *task) for task in to_do}
            while waiting:  # Windows delivers Ctrl-C only between two waits
                finished, waiting = wait(waiting, timeout=0.2, return_when=FIRST_COMPLETED)
                for row in (future.result() for future in finished):
                    done += 1
                    score = f"{row.score:g}/{row.scheme.max_score:g}, {row.status}"
                    say(f"[{done}/{total}] {row.student}, {row.scheme.name}: {score}")
        finally:
            cancel.set()
            pool.shutdown(cancel_futures=True)
    return marked


def say(line: str) -> None:
    # A name must neither steer the terminal nor stop a console that cannot show it.
    line = "".join(letter if letter.isprintable() else " " for letter in line)
    encoding = sys.stdout.encoding or "utf-8"
    print(line.encode(encoding, "replace").decode(encoding), flush=True)


def rows(record: Record, schemes: Sequence[Scheme], marked: Marked) -> list[MarksRow]:
    """A row for each student and each sheet."""
    table = []
    for label, student in record.students.items():
        for scheme in schemes:
            sheet = scheme.name
            row = _row(label, scheme, marked[label, sheet], student.work.get(sheet, []))
            row.entered = student.entered.get(sheet, {})
            if file := row.submission:
                is_late = file.late or file.time > record.due.get(sheet, "never")
                row.late = student.late.get(sheet) or (file.time or "yes") * is_late
            table.append(row)
    _point_out_twins(table)
    _point_out_shared_ids(table)
    return table


def _row(student: str, scheme: Scheme, marked: list[MarksRow], files: list[Submission]) -> MarksRow:
    """The student's best file for this sheet, or else a row that says why there is none."""

    def merit(row: MarksRow) -> tuple[float, int, int, str]:
        assert row.submission
        answered = sum(bool(each.answer.cell) for each in row.answers)
        return row.score, row.attempts, answered, row.submission.time

    unusable = [(file, file.trouble) for file in files if file.trouble]
    if marked:
        best = max(reversed(marked), key=merit)
        row = MarksRow(student, scheme, best.submission, best.result)
        row.other_files = [e.submission for e in marked if e.submission and e is not best]
        if others := [e.submission.file for e in marked if e.submission and e is not best]:
            sentence = f"This was the best of {len(marked)} files; also: {', '.join(others)}."
            row.result.note("several files", sentence)
    else:
        sent = [file for file, _ in unusable] + [file for file in files if file.parts[-1]]
        stored = next((file.result for file in files if file.result), {})
        row = MarksRow(student, scheme, next(iter(sent), None), RunResult(**deepcopy(stored)))
    for file in files:
        if file.is_solutions:
            fate = "" if file is row.submission else ", and was not marked"
            row.result.note(SOLUTIONS, f"{file.file} is a copy of the worked solutions{fate}.")
    for file, (status, reason) in unusable:
        row.result.note("" if marked else status, f"{file.file} was not marked: {reason}.")
    if not row.result.notes and not marked:
        names = [file.parts[-1] for file in files if file.parts[-1]]
        instead = f" Handed in: {', '.join(names[:10])}." if names else ""
        row.result.note("missing", f"No notebook for this sheet was found.{instead}")
    return row


def _point_out_shared_ids(table: Sequence[MarksRow]) -> None:
    alike = defaultdict(list)
    for row in table:
        if row.submission and row.result.student_id:
            alike[row.scheme.name, row.result.student_id].append((row, row.submission.file))
    for sharers in alike.values():
        for row, file in sharers:  # a team's one file has one id
            row.same_id = [other.student for other, theirs in sharers if theirs != file]


def _point_out_twins(table: Sequence[MarksRow]) -> None:
    """Notebooks in which all that the student wrote is the same, but for spacing."""
    alike = defaultdict(list)
    for row in table:
        if row.submission and row.attempts and not row.submission.result:
            own = (
                c.source for c in row.submission.cells if c.source.strip() not in row.scheme.printed
            )
            alike[row.scheme.name, "".join("".join(own).split())].append((row, row.submission.file))
    for twins in alike.values():
        for row, file in twins:  # a team hands in one file, and that is no news
            row.same_as = [other.student for other, theirs in twins if theirs != file]
