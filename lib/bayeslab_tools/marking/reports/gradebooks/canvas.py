"""Canvas's gradebook.

Its importer posts every cell that differs from the live grade, an empty one too. So an upload
holds no grade but ours, and no row with an empty grade.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking import spreadsheets
from bayeslab_tools.marking.intake.names import spelling
from bayeslab_tools.marking.record.students import Student
from bayeslab_tools.marking.reports.gradebooks.class_list import (
    GRADEBOOK,
    Grades,
    Request,
    Roster,
    Table,
    Uploads,
)
from bayeslab_tools.marking.results import MarksRow

_ASSIGNMENT = re.compile(r"(?P<title>.+) \((?P<id>\d+)\)")
# The columns that say who a student is. The importer wants them in this order, and so spelt.
_IDENTITY = (
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
    *("Integration ID", "Root Account", "Section"),
)


class Canvas(Roster):
    @staticmethod
    def recognises(table: Table) -> bool:
        words = set(map(spelling, table[0]))
        has_assignments = any(_ASSIGNMENT.fullmatch(title.strip()) for title in table[0])
        return {"id", "section"} <= words and (has_assignments or "current score" in words)

    def uploads(self, rows: Sequence[MarksRow], out: Path) -> Uploads:
        grades, columns = self._grades(rows), sorted(self.columns)
        graded = {c: [p for p in self.labels if (p, c) in grades.cells] for c in columns}
        complete = [p for p in self.labels if columns and all(p in graded[c] for c in columns)]
        parts = {GRADEBOOK: (complete, columns)}
        if len(columns) > 1:  # a student with only some of the grades needs a narrower table
            for column in columns:
                rest = [position for position in graded[column] if position not in complete]
                parts[f"gradebook-{self._assignment(column)}.csv"] = rest, [column]
        files = {name: self._table(grades, *part) for name, part in parts.items()}
        ready = [str(out / name) for name, (positions, _) in parts.items() if positions]
        if not ready:
            return files, [*grades.said, "There is no grade to upload to Canvas yet."]
        steps = [
            "To upload to Canvas:",
            "  1. If anybody has graded this assignment since you exported the gradebook, export "
            "it again and give it as --roster, so that their changes are kept.",
            f"  2. In the gradebook, choose Import, and give {', then '.join(ready)}.",
        ]
        return files, [*grades.said, *steps]

    def _table(self, grades: Grades, positions: Sequence[int], columns: Sequence[int]) -> bytes:
        words = list(map(spelling, self.header))
        who = {name: words.index(spelling(name)) for name in _IDENTITY if spelling(name) in words}
        table = [[*who, *(self.header[column] for column in columns)]]
        if maxima := self._maxima():
            label = ["Points Possible", *[""] * (len(who) - 1)]
            table.append([*label, *(maxima[column] for column in columns)])
        for position in positions:
            identity = [self.rows[position][column] for column in who.values()]
            table.append([*identity, *(grades.cells[position, column] for column in columns)])
        return spreadsheets.write(table)

    def _assignment(self, column: int) -> str:
        return self.header[column].rpartition("(")[2].rstrip(")")

    def _place(self, position: int, column: int) -> str:
        return " ".join([*self._platform_id(self.rows[position]), self._assignment(column)])

    def _maxima(self) -> list[str]:
        """The row "Points Possible": the one above the students that has numbers in it."""
        above = itertools.takewhile(lambda row: not self._is_student(row), self.rows)
        named = [row for row in self.rows if "points possible" in spelling(" ".join(row))]
        numeric = [row for row in above if any(map(spreadsheets.number, row))]
        return next(iter(named + numeric), [])

    def _reason_to_withhold(self, position: int, own: Sequence[MarksRow]) -> str:
        if not self._maxima():
            return 'the roster has lost its row "Points Possible"; give a new export as --roster'
        return super()._reason_to_withhold(position, own)

    def _out_of(self, column: int) -> float | None:
        return spreadsheets.number(maxima[column]) if (maxima := self._maxima()) else None

    def _is_student(self, row: list[str]) -> bool:
        return self._platform_id(row)[1].isdigit()

    def _known_as(self, row: list[str]) -> list[str]:
        name = ", ".join(self._under("student|lastname|firstname", row))
        return [name, *self._under("sis (user|login) id", row)]

    def _platform_id(self, row: list[str]) -> tuple[str, str]:
        cell = "".join(self._under("id", row)[:1])
        return "canvas", re.sub(r"[.,]0+$", "", cell)  # pandas saves 51 as 51.0

    def _choose_columns(
        self, students: Mapping[str, Student], request: Request
    ) -> dict[int, list[str]]:
        assignments = [found for cell in self.header if (found := _ASSIGNMENT.fullmatch(cell))]
        columns = defaultdict(list)
        for sheet, name in request.sheets.items():
            if request.title and sheet in request.wanted:
                asked = spelling(request.title)
                fits = [a for a in assignments if asked in map(spelling, (a[0], *a.groups()))]
            elif sheet in request.remembered:
                fits = [a for a in assignments if a["id"] == request.remembered[sheet]]
            elif len(assignments) == len(request.sheets) == 1:
                fits = assignments
            else:
                # A sheet that has been renumbered may have its column under either number.
                files = (file for each in students.values() for file in each.work.get(sheet, []))
                names = {name, *(file.label for file in files if file.sheet and file.label)}
                fits = [a for a in assignments if any(_is_called(a["title"], n) for n in names)]
            if len(fits) == 1:
                request.remembered[sheet] = fits[0]["id"]
                columns[self.header.index(fits[0][0])].append(sheet)
            elif sheet in request.wanted:
                raise CourseError(
                    f"which column of the gradebook is {name}? Name it with --column. Its "
                    f"assignments are: {', '.join(a[0] for a in assignments) or 'none yet'}"
                )
        return columns


def _is_called(title: str, sheet: str) -> bool:
    """Whether an assignment has the sheet's name in its title, or its number, as in "Sheet 1"."""
    digits = re.escape(sheet.partition("_")[0].lstrip("0"))
    pattern = rf"\b({spelling(sheet)}|(sheet|exercises?) 0*{digits})\b"
    return bool(re.search(pattern, spelling(title)))
