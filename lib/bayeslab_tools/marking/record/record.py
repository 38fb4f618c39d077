"""All that a marks folder knows. The reports are written from this, whatever a run was given."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking.intake.layouts import NAMELESS, Claim
from bayeslab_tools.marking.intake.submissions import Submission
from bayeslab_tools.marking.record import entries
from bayeslab_tools.marking.record.entries import SEEN, Entry
from bayeslab_tools.marking.record.printed import Printed
from bayeslab_tools.marking.record.students import Student, enrol


@dataclass
class CountedSheet:
    """A sheet that the lecturer has made part of the assignment."""

    name: str  # the latest one; it is for messages only
    set_with: str  # the id of the first of the sheets that were made to count together
    solutions: str = ""  # their folder, or "" for the shipped ones, wherever those are installed
    is_named: bool = False  # whether the lecturer named the solutions
    compared: str = ""  # if not, their fingerprint when they were compared with the hand-ins
    release: str = ""  # and the version of bayeslab that compared them
    due: str = ""


@dataclass
class Record:
    """Sheets and exercises are filed by their ids, which outlast a new number."""

    students: dict[str, Student] = field(default_factory=dict)  # by their name in the tables
    assignment: dict[str, CountedSheet] = field(default_factory=dict)
    dropped: dict[str, CountedSheet] = field(default_factory=dict)  # they counted once
    settings: dict[str, Any] = field(default_factory=dict)  # the options of earlier runs
    columns: dict[str, str] = field(default_factory=dict)  # of Canvas's gradebook, by sheet
    printed: Printed = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)  # files, and the reason for each

    def entry(self, key: Sequence[str]) -> Entry:
        """What was entered for a student, a sheet and perhaps a written exercise."""
        label, sheet, exercise = [*key, ""][:3]
        return self.students.get(label, Student(label)).entered.get(sheet, {}).get(exercise, {})

    def enter(self, key: Sequence[str], changes: Entry, seen: str) -> None:
        label, sheet, exercise = [*key, ""][:3]
        entered = self.students.setdefault(label, Student(label)).entered
        entry = entered.setdefault(sheet, {}).setdefault(exercise, {})
        entries.change(entry, changes, seen)
        if entry.keys() <= {SEEN}:
            del entered[sheet][exercise]
        if not entered[sheet]:
            del entered[sheet]

    def hand_ins(self, sheet: str) -> list[Submission]:
        files = (file for each in self.students.values() for file in each.work.get(sheet, []))
        return [file for file in files if file.can_be_marked]

    def take(self, claims: Sequence[Claim], sheets: Sequence[str]) -> dict[str, list[str]]:
        """Add one assignment's files. Return, for each student in it, what to say of them."""
        owners = list(dict.fromkeys(owner for claim in claims for owner in claim.owners))
        labels = dict(zip(owners, enrol(self.students, [Student.of(o, sheets) for o in owners])))
        files = defaultdict(list)
        for claim in claims:
            file = claim.file
            self.left_out.pop(file.file, None)
            if not claim.owners or file.sheet not in (None, *sheets):
                reason = (
                    "a sheet that does not count here" if claim.owners else "not a student's file"
                )
                self.left_out[file.file] = reason
            for owner in claim.owners:
                files[labels[owner]].append(file)
        self._move_misplaced(files)
        said = {}
        for label, own in files.items():
            said[label] = [file.file for file in own]
            for sheet in sheets:
                if new := [file for file in own if file.sheet in (sheet, None)]:
                    name = self.assignment[sheet].name
                    said[label] += _hand_in(self.students[label], sheet, name, new)
                self.students[label].work.setdefault(sheet, [])
        return said

    def _move_misplaced(self, files: dict[str, list[Submission]]) -> None:
        """If a file now proves to be somebody else's, it goes to them with its marks."""
        by_path, by_content = defaultdict(list), defaultdict(list)
        for label, own in files.items():
            for file in own:
                by_path[file.file, file.content].append(label)
                by_path[file.file, ""].append(label)
                by_content[file.content].append(label)
        for label, student in self.students.items():
            for sheet, work in list(student.work.items()):
                is_only = sum(file.can_be_marked for file in work) <= 1
                for file in list(work):
                    heirs = by_path[file.file, file.content]
                    if NAMELESS in student.ids and file.cells and not heirs:  # since renamed
                        heirs = by_content[file.content]
                    if not heirs or label in heirs:
                        continue
                    work.remove(file)
                    if not work:
                        del student.work[sheet]
                    heir = self.students[heirs[0]]
                    if is_only and sheet in student.entered and sheet not in heir.entered:
                        heir.entered[sheet] = student.entered.pop(sheet)

    def forget(self, label: str) -> None:
        if label not in self.students:
            raise CourseError(f"there is no student {label} to forget; see marks.csv for the names")
        student = self.students[label]
        student.work, student.replaced, student.came_later = {}, [], []

    def tidy(self, on_roster: Sequence[str]) -> None:
        self.students = {
            label: student
            for label, student in sorted(self.students.items(), key=lambda s: s[0].casefold())
            if student.work or student.entered or label in on_roster
        }


def _hand_in(student: Student, sheet: str, name: str, new: list[Submission]) -> list[str]:
    old = student.work.get(sheet, [])
    before, now = ({f.content: f for f in files if f.can_be_marked} for files in (old, new))
    if not now:  # a damaged file or a PDF takes nothing away
        paths = {file.file for file in new}
        kept = [f for f in old if f.can_be_marked or not (f.result or f.file in paths)]
        student.work[sheet] = kept + new
        return []
    is_changed = bool(before) and "" not in before and before.keys() != now.keys()
    if is_changed:
        is_old_news = now.keys() <= {*student.replaced, *before}
        if is_old_news and new[0].source not in {file.source for file in before.values()}:
            return [f"but a later hand-in of {name} is here already, and still counts"]
        student.replaced += before.keys() - now.keys()
    for content in before.keys() & now.keys():  # a new download of it is no less late
        now[content].late |= before[content].late and before[content].source != new[0].source
        times = filter(None, (now[content].time, before[content].time))
        now[content].time = min(times, default="")  # nor is the same work late if it is sent again
    student.work[sheet] = new
    return [f"which replaces an earlier hand-in of {name}"] if is_changed else []
