"""Moodle's grading worksheet, whose headings are in the lecturer's language.

Its importer passes over an empty grade, but not an empty comment. Unless a box is ticked, it also
passes over every student whose grade or feedback is newer than the date in the worksheet. That
includes our own earlier uploads, and every date that it cannot read because it is not in English.
So the lecturer ticks the box, and an upload holds nothing but our grades.
"""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking import spreadsheets
from bayeslab_tools.marking.intake.layouts import Owner
from bayeslab_tools.marking.intake.names import spelling, words_in
from bayeslab_tools.marking.record.students import Student
from bayeslab_tools.marking.reports import pages
from bayeslab_tools.marking.reports.gradebooks.class_list import (
    GRADEBOOK,
    Request,
    Roster,
    Table,
    Uploads,
    listing,
)
from bayeslab_tools.marking.results import MarksRow
from bayeslab_tools.marking.spreadsheets import number

PARTICIPANT = re.compile(r"([^\d_]{3,})(\d+)")
FEEDBACK = "feedback.zip"
_DATE = re.compile(r"-|.{0,50}(\d{4}|\d:\d\d).{0,50}")
_NO = ("no", "non", "nein", "nee")
_THE_BOX = "Allow updating records that have been modified more recently"


class Moodle(Roster):
    @staticmethod
    def grade_column(table: Table) -> int | None:
        """The headers may be in any language, but the grade comes just before the maximum."""
        words = list(map(spelling, table[0]))
        if {"identifier", "grade", "status"} <= set(words):
            if words[0] != "identifier":
                raise CourseError("give Moodle's worksheet with its columns in their own order")
            return words.index("grade")
        rows = [row for row in table[1:] if PARTICIPANT.fullmatch(row[0].strip())]
        if len({row[0].strip().rstrip("0123456789") for row in rows}) != 1:
            return None
        for column in range(len(words) - 3, 2, -1):
            maxima = {number(row[column]) for row in rows}
            if len(maxima) == 1 and all(maxima):
                return column - 1
        return None

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self._grade = self.grade_column(table) or 0
        if not self._out_of(self._grade):
            raise CourseError("the worksheet has no maximum grade: set Moodle's grade to points")
        self._status = self._status_column()
        self._modified = self._modified_column()
        self._has_names = self._status > 1

    def _cells(self, column: int) -> list[str]:
        return [row[column] for row in self.rows if self._is_student(row)]

    def _status_column(self) -> int:
        """Dates, a group or a marker may stand between the status and the grade."""
        words = list(map(spelling, self.header))
        if "status" in words:
            return words.index("status")
        filled = [column for column in range(1, self._grade) if all(self._cells(column))]
        with_parts = [c for c in filled if any(" - " in cell for cell in self._cells(c))]
        undated = [c for c in filled if not all(map(_DATE.fullmatch, self._cells(c)))]
        return max(with_parts or undated, default=self._grade - 1)

    def _modified_column(self) -> int:
        """The date of the grade, without which Moodle refuses a file. It is the last date."""
        words = list(map(spelling, self.header))
        if "last modified grade" in words:
            return words.index("last modified grade")
        after_maximum = range(self._grade + 2, len(words))
        dates = [c for c in after_maximum if all(map(_DATE.fullmatch, self._cells(c)))]
        if not dates or words[0] == "identifier":
            raise CourseError(
                'the worksheet has lost its column "Last modified (grade)", which Moodle needs: '
                "give the worksheet as you downloaded it"
            )
        return dates[-1]

    @property
    def lateness(self) -> dict[str, str]:
        return {label: self._lateness(self.rows[n]) for n, label in self.labels.items()}

    def _lateness(self, row: list[str]) -> str:
        """A status is like "Submitted for grading - 2 days 1 hour late - Graded"."""
        if spelling(self.header[0]) == "identifier":
            late = re.search(r"\d[^-,]* late\b", row[self._status])
            return late[0] if late else ""
        # In another language, it is the part with a number that is not a date.
        parts = (part.strip(" -") for part in row[self._status].split(" - ")[1:])
        return next((p for p in parts if re.search(r"\d", p) and not _DATE.fullmatch(p)), "")

    @property
    def drafts(self) -> set[str]:
        return {label for n, label in self.labels.items() if self._is_draft(self.rows[n])}

    def _is_draft(self, row: list[str]) -> bool:
        """Translations keep the brackets of "Draft (not submitted)". No other status has any."""
        state = row[self._status].partition(" - ")[0]
        return "(" in state or "\N{FULLWIDTH LEFT PARENTHESIS}" in state

    def _reason_to_withhold(self, position: int, own: Sequence[MarksRow]) -> str:
        row = self.rows[position]
        can_be_changed = row[self._grade + 2 : self._grade + 4]  # a workflow state may come first
        if any(spelling(cell) in _NO for cell in can_be_changed):
            return "Moodle has locked the grade"
        if self._is_draft(row) and not any("override" in each.entry for each in own):
            return "the work is a draft in Moodle; type an override to grade it all the same"
        return super()._reason_to_withhold(position, own)

    def uploads(self, rows: Sequence[MarksRow], out: Path) -> Uploads:
        grades = self._grades(rows)
        given = {position: grade for (position, _), grade in grades.cells.items()}
        files = {GRADEBOOK: self._worksheet(given), FEEDBACK: self._feedback(rows, list(given))}
        if not given:
            return files, [*grades.said, "There is no grade to upload to Moodle yet."]
        steps = [
            "To upload to Moodle:",
            "  1. If anybody has graded or submitted since you downloaded the worksheet, download "
            "it again and give it as --roster, so that their changes are kept.",
            f'  2. Choose "Upload grading worksheet", and give {out / GRADEBOOK}. Tick '
            f'"{_THE_BOX}". Otherwise Moodle skips students whose grade or feedback it has had.',
            f'  3. Choose "Upload multiple feedback files in a zip", and give {out / FEEDBACK}.',
        ]
        if zeros := [self.labels[position] for position, grade in given.items() if grade == "0"]:
            steps.append(f"  4. Some versions of Moodle skip a grade of 0. Check {listing(zeros)}.")
        return files, [*grades.said, *steps]

    def _worksheet(self, grades: Mapping[int, str]) -> bytes:
        kept = [*range(self._status + 1), self._grade, self._grade + 1, self._modified]
        table = [[self.header[column] for column in kept]]
        for position in self.labels:
            row = dict(enumerate(self.rows[position])) | {self._grade: grades.get(position, "")}
            table.append(["" if row[column] == "-" else row[column] for column in kept])
        return spreadsheets.write(table)

    def _feedback(self, rows: Sequence[MarksRow], positions: Sequence[int]) -> bytes:
        """A page shows the grade, so it goes only to students whose grade goes too."""
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for position in positions:
                label, row = self.labels[position], self.rows[position]
                own = [r for r in rows if r.student == label and r.scheme.id in self.sheets]
                # Moodle takes the id from after the first underscore.
                name = " ".join(words_in(self._known_as(row)[0])) or "Participant"
                path = f"{name}_{_id(row)}_assignsubmission_file/feedback.html"
                member = zipfile.ZipInfo(path)  # undated, so that it repeats
                archive.writestr(member, pages.feedback(label, own), zipfile.ZIP_DEFLATED)
        return content.getvalue()

    def identify(self, owner: Owner) -> Owner:
        rows = filter(self._is_student, self.rows)
        own = (row for row in rows if self._platform_id(row) == (owner.kind, owner.id))
        emails = (cell for row in own for cell in self._known_as(row) if "@" in cell)
        return owner._replace(email=next(emails, owner.email))

    def _is_student(self, row: list[str]) -> bool:
        return bool(PARTICIPANT.fullmatch(row[0]))

    def _out_of(self, column: int) -> float | None:
        maxima = (number([*row, ""][column + 1]) for row in filter(self._is_student, self.rows))
        return next(filter(None, maxima), None)

    def _known_as(self, row: list[str]) -> list[str]:
        if not self._has_names:
            return [row[0]]
        return [row[1], *(cell for cell in row[2 : self._status] if re.fullmatch(r"\S+", cell))]

    def _platform_id(self, row: list[str]) -> tuple[str, str]:
        return "moodle", _id(row)

    def _place(self, position: int, column: int) -> str:
        return " ".join(self._platform_id(self.rows[position]))

    def _choose_columns(
        self, students: Mapping[str, Student], request: Request
    ) -> dict[int, list[str]]:
        """Moodle numbers students anew for each assignment, so the ids tell which one this is."""
        rows = {f"moodle {_id(row)}": row for row in filter(self._is_student, self.rows)}
        namesakes = Counter(student.name for student in students.values())
        sheets = set()
        for student in (student for student in students.values() if student.work):
            for scope, value in student.ids.items():
                if not (row := rows.get(value)):
                    continue
                sheets.add(scope.removeprefix("moodle "))
                listed = spelling(row[0] + row[1]).replace(" ", "")
                is_alike = any(word in listed for word in spelling(student.name).split())
                if self._has_names and namesakes[student.name] == 1 and not is_alike:
                    raise CourseError(
                        f"{row[0]} is {row[1]} in the worksheet, but {student.name} in the "
                        "download. The worksheet of a group assignment cannot be filled in"
                    )
        chosen = request.given_sheets or sheets or request.wanted
        return {self._grade: [sheet for sheet in request.sheets if sheet in chosen]}


def _id(row: list[str]) -> str:
    return re.split(r"\D", row[0])[-1]
