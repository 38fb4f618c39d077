"""Mark a class on all cores, picking up where an earlier run stopped."""

import json
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from copy import deepcopy
from dataclasses import asdict, dataclass
from pathlib import Path

from bayeslab_tools import edits
from bayeslab_tools.marking.console import say
from bayeslab_tools.marking.intake.submissions import Submission
from bayeslab_tools.marking.options import MarkOptions
from bayeslab_tools.marking.record.entries import CORRECT_ID
from bayeslab_tools.marking.record.marks_folder import DIGITS, MarksFolder
from bayeslab_tools.marking.record.record import Record
from bayeslab_tools.marking.results import MarksRow, RunResult
from bayeslab_tools.marking.running.examine import RULES, examine
from bayeslab_tools.marking.running.launcher import Launcher
from bayeslab_tools.marking.running.process import Cancelled, RunLimits
from bayeslab_tools.marking.schemes import Scheme


@dataclass
class Task:
    """One notebook to mark. A team's notebook is marked once."""

    scheme: Scheme
    file: Submission
    student_id: str  # if the lecturer has corrected it
    label: str  # a digest of all that its result rests on
    owners: list[tuple[str, Submission]]  # each student, and their own copy of the file
    result: RunResult | None = None


def limits_of(record: Record) -> RunLimits:
    return RunLimits(record.settings.get("timeout", 20.0), record.settings.get("memory", 2000))


def tasks(record: Record, schemes: Sequence[Scheme]) -> list[Task]:
    found: dict[str, Task] = {}
    for scheme in schemes:
        terms = [RULES, asdict(limits_of(record)), scheme.id, scheme.fingerprint]
        for student, each in record.students.items():
            student_id = record.entry([student, scheme.id]).get(CORRECT_ID, "")
            files = [file for file in each.work.get(scheme.id, []) if file.can_be_marked]
            for file in [file for file in files if not file.is_solutions] or files:
                cells = [(cell.kind, cell.id, cell.source) for cell in file.cells]
                beside = {path: edits.digest(content) for path, content in file.beside.items()}
                own = [file.file, cells, beside, student_id, file.result]
                label = edits.digest(json.dumps([terms, own]).encode(), DIGITS)
                task = found.setdefault(label, Task(scheme, file, student_id, label, []))
                task.owners.append((student, file))
    return list(found.values())


def recall(all_tasks: Sequence[Task], folder: MarksFolder, no_sandbox: bool = False) -> list[Task]:
    """Give each task its stored result. Return those that have none."""
    for task in all_tasks:
        if task.file.result:
            task.result = RunResult(**deepcopy(task.file.result))
        elif stored := folder.recall(task.label):
            result = RunResult(**stored["result"])
            may_have_been_refused = stored["confined"] and (result.notes or result.review)
            task.result = None if no_sandbox and may_have_been_refused else result
    return [task for task in all_tasks if task.result is None]


def remember(task: Task, result: RunResult, folder: MarksFolder, confined: bool) -> None:
    folder.remember(task.label, {"result": asdict(result), "confined": confined})


def run(
    all_tasks: Sequence[Task], record: Record, folder: MarksFolder, options: MarkOptions
) -> None:
    """Give every task its result."""
    to_do = recall(all_tasks, folder, options.no_sandbox)
    done, total = len(all_tasks) - len(to_do), len(all_tasks)
    if done:
        say(f"{done} of {total} notebooks were already marked.")
    if not to_do:
        return
    confined, cancel = not options.no_sandbox, threading.Event()

    def mark(task: Task) -> Task:
        file = task.file
        result = examine(file.cells, task.scheme, launcher, cancel, file.beside, task.student_id)
        if cancel.is_set():  # whatever stopped the run may have struck this notebook too
            raise Cancelled
        remember(task, result, folder, confined)
        task.result = result
        return task

    with (
        Launcher(limits_of(record), _private(all_tasks, options), confined) as launcher,
        ThreadPoolExecutor(options.jobs) as pool,
    ):
        say(f"The students' code {'is confined' if confined else 'runs with your permissions'}.")
        try:
            waiting = {pool.submit(mark, task) for task in to_do}
            while waiting:  # Windows delivers Ctrl-C only between two waits
                finished, waiting = wait(waiting, timeout=0.2, return_when=FIRST_COMPLETED)
                for task in (future.result() for future in finished):
                    done += 1
                    row = rows_of(task)[0]
                    score = f"{row.score:g}/{row.scheme.max_score:g}, {row.status}"
                    say(f"[{done}/{total}] {row.student}, {row.scheme.name}: {score}")
        finally:
            cancel.set()
            pool.shutdown(cancel_futures=True)


def rows_of(task: Task) -> list[MarksRow]:
    assert task.result
    return [MarksRow(name, task.scheme, file, deepcopy(task.result)) for name, file in task.owners]


def by_student(all_tasks: Iterable[Task]) -> dict[tuple[str, str], list[MarksRow]]:
    """A row for each file that was marked, by student and sheet."""
    marked = defaultdict(list)
    for row in (row for task in all_tasks for row in rows_of(task)):
        marked[row.student, row.scheme.id].append(row)
    return marked


def _private(all_tasks: Sequence[Task], options: MarkOptions) -> set[Path]:
    """What the students' code must not read, wherever it lies."""
    named = (options.out, options.submissions, options.roster)
    solutions = (task.scheme.path.parent for task in all_tasks)
    downloads = (Path(task.file.source) for task in all_tasks if task.file.source)
    return {*filter(None, named), *solutions, *downloads}
