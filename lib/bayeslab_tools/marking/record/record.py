"""All that a marks folder knows. The reports are written from this, whatever a run was given."""

import base64
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from bayeslab_data import writing
from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking.intake.layouts import NAMELESS, Claim
from bayeslab_tools.marking.intake.submissions import Cell, Submission
from bayeslab_tools.marking.record.students import Student, enrol

FILE, FORMAT = "record.json", 2  # format 1 had only the reports: see upgrade.py


@dataclass
class Record:
    students: dict[str, Student] = field(default_factory=dict)  # by their name in the tables
    settings: dict[str, Any] = field(default_factory=dict)  # the options of earlier runs
    solutions: dict[str, str] = field(default_factory=dict)  # by sheet, unless it is a shipped one
    due: dict[str, str] = field(default_factory=dict)  # by sheet
    columns: dict[str, str] = field(default_factory=dict)  # of Canvas's gradebook, by sheet
    printed: dict[str, dict[str, Any]] = field(default_factory=dict)  # see by_hand.py
    left_out: dict[str, str] = field(default_factory=dict)  # files, and the reason for each

    @classmethod
    def load(cls, folder: Path) -> "Record | None":
        if not (folder / FILE).exists():
            return None
        try:
            stored = json.loads((folder / FILE).read_bytes())
            if stored.pop("format") != FORMAT:
                raise CourseError(f"{folder} was marked by a newer bayeslab: upgrade this one")
            students = {label: _student(each) for label, each in stored["students"].items()}
            return cls(**stored | {"students": students})
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise CourseError(
                f"{folder / FILE} is damaged ({error}). Restore it, or move it away to start again "
                "from the tables beside it"
            ) from None

    def save(self, folder: Path) -> None:
        stored = {"format": FORMAT, **asdict(self)}
        text = json.dumps(stored, default=lambda content: base64.b64encode(content).decode())
        writing.replace(folder / FILE, text.encode())

    @property
    def sheets(self) -> list[str]:
        return sorted({s for each in self.students.values() for s in (*each.work, *each.entered)})

    def take(self, claims: Sequence[Claim], sheets: Sequence[str]) -> dict[str, list[str]]:
        """Add one assignment's files. Return, for each student in it, what to say of them."""
        owners = list(dict.fromkeys(owner for claim in claims for owner in claim.owners))
        labels = dict(zip(owners, enrol(self.students, [Student.of(o, sheets) for o in owners])))
        files = defaultdict(list)
        for claim in claims:
            file = claim.file
            self.left_out.pop(file.file, None)
            if not claim.owners or file.sheet not in (None, *sheets):
                reason = "another sheet than --sheet" if claim.owners else "not a student's file"
                self.left_out[file.file] = reason
            for owner in claim.owners:
                files[labels[owner]].append(file)
        self._move_misplaced(files)
        said = {}
        for label, own in files.items():
            said[label] = [file.file for file in own]
            for sheet in sheets:
                if new := [file for file in own if file.sheet in (sheet, None)]:
                    said[label] += _hand_in(self.students[label], sheet, new)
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
        self.students[label].work, self.students[label].replaced = {}, []

    def tidy(self, on_roster: Sequence[str]) -> None:
        self.students = {
            label: student
            for label, student in sorted(self.students.items(), key=lambda s: s[0].casefold())
            if student.work or student.entered or label in on_roster
        }


def _hand_in(student: Student, sheet: str, new: list[Submission]) -> list[str]:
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
            return [f"but a later hand-in of {sheet} is here already, and still counts"]
        student.replaced += before.keys() - now.keys()
    for content in before.keys() & now.keys():  # a new download of it is no less late
        now[content].late |= before[content].late and before[content].source != new[0].source
    student.work[sheet] = new
    return [f"which replaces an earlier hand-in of {sheet}"] if is_changed else []


def _student(stored: Any) -> Student:
    student = Student(**stored)
    for sheet, files in stored["work"].items():
        student.work[sheet] = [Submission(**file) for file in files]
        for file, each in zip(student.work[sheet], files):
            file.cells = [Cell(**cell) for cell in each["cells"]]
            file.beside = {p: base64.b64decode(text) for p, text in each.get("beside", {}).items()}
    return student
