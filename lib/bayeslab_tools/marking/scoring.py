"""A marks folder as the scoring page uses it. No student's code is run."""

import contextlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking.grading import rows
from bayeslab_tools.marking.options import MarkOptions
from bayeslab_tools.marking.record import assignment, by_hand, record_file
from bayeslab_tools.marking.record.entries import Entry
from bayeslab_tools.marking.record.marks_folder import MarksFolder
from bayeslab_tools.marking.reports import publishing, roster
from bayeslab_tools.marking.results import MarksRow, Written
from bayeslab_tools.marking.running import batch


@contextlib.contextmanager
def opened(out: Path) -> Iterator["Marks"]:
    """Hold the folder's lock, or raise `marks_folder.Busy`."""
    with MarksFolder(out) as folder:
        yield Marks(folder)


class Marks:
    def __init__(self, folder: MarksFolder) -> None:
        self._folder, self._record = folder, record_file.load(folder.path)
        folder.absorb(self._record)
        options = MarkOptions(folder.path)
        known = assignment.find_solutions(self._record, options)
        self._schemes = [scheme for id, scheme in known.items() if id in self._record.assignment]
        self._roster = roster.load(self._record, options)
        roster.join(self._roster, self._record, options)

    @cached_property
    def rows(self) -> list[MarksRow]:
        tasks = batch.tasks(self._record, self._schemes)
        if batch.recall(tasks, self._folder):
            raise CourseError(
                "the solutions or an id have changed, so some notebooks must be marked again: run "
                f"bayeslab mark --out {self._folder.path}"
            )
        table = rows.make(self._record, self._schemes, batch.by_student(tasks))
        if self._roster:
            roster.flag(self._roster, table)
        return table

    def enter(self, row: MarksRow, written: Written, changes: Entry, seen: str) -> None:
        """Set a `score` or a `comment`, for the answer `seen`. An empty one is taken back."""
        changes = {field: text.strip() for field, text in changes.items()}
        if score := changes.get("score"):
            where, most = written.exercise.label, written.exercise.points
            changes["score"] = by_hand.checked_number(score, "score", most, where)
        self._record.enter([row.student, row.scheme.id, written.exercise.id], changes, seen)
        self.__dict__.pop("rows", None)

    def save(self) -> None:
        record_file.save(self._record, self._folder.path)

    def publish(self) -> list[str]:
        """Save, and write every report. Return what the lecturer should know about the upload."""
        return publishing.write(self._folder, self._record, self.rows, self._schemes, self._roster)
