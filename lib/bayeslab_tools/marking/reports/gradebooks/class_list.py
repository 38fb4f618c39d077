"""A plain list of students, and what the platforms' gradebooks have in common with one."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bayeslab_tools import edits
from bayeslab_tools.marking import spreadsheets
from bayeslab_tools.marking.intake.layouts import Owner
from bayeslab_tools.marking.intake.names import spelling
from bayeslab_tools.marking.record.students import Student, enrol
from bayeslab_tools.marking.results import MarksRow
from bayeslab_tools.marking.spreadsheets import number

Table = list[list[str]]
Uploads = tuple[dict[str, bytes], list[str]]  # the files by name, and what to tell the lecturer
# For each grade on a platform: what it was when we first had one to give, and all that we gave.
History = dict[str, list[float]]
GRADEBOOK = "gradebook.csv"
_FIRST, _LAST = r"(first|given|fore) ?names?", r"(last|family|sur) ?name"
_NAME = r"(student|full)? ?name|students?"
_ID = r".*\b(id|identifier|number|e ?mail|login|user ?name)\b.*"
HEADING = re.compile(f"{_FIRST}|{_LAST}|{_NAME}|{_ID}")


@dataclass(frozen=True)
class Request:
    """What the lecturer has said about the columns. A sheet is given by its key."""

    sheets: Mapping[str, str]  # the name of every sheet in the marks folder
    wanted: Sequence[str]  # those that must get a column
    title: str | None  # of that column
    remembered: dict[str, str]  # the platform's id for the column of each sheet
    given_sheets: Sequence[str]  # those that were named together with the roster


@dataclass
class Grades:
    """What goes into the upload, and what the lecturer should know about it."""

    cells: dict[tuple[int, int], str] = field(default_factory=dict)  # by row and column
    said: list[str] = field(default_factory=list)


class Roster:
    """A plain list. It gets a column for each sheet."""

    def __init__(self, table: Table) -> None:
        self.header, *self.rows = ([cell.strip() for cell in row] for row in table)
        self.history: History = {}  # the caller keeps it from run to run
        self.labels: dict[int, str] = {}  # the student in each row that holds one
        self.columns: dict[int, list[str]] = {}  # the sheets whose totals add up in each

    @property
    def sheets(self) -> list[str]:
        """Those that have a column."""
        return [sheet for sheets in self.columns.values() for sheet in sheets]

    @property
    def lateness(self) -> dict[str, str]:
        """How late each student was with `sheets`, in the platform's words."""
        return {}

    @property
    def drafts(self) -> set[str]:
        """The students who have uploaded work for `sheets`, but have not submitted it."""
        return set()

    def identify(self, owner: Owner) -> Owner:
        """`owner`, with what the roster adds to a platform's id."""
        return owner

    def join(
        self,
        students: dict[str, Student],
        sheets: Mapping[str, str],
        wanted: Sequence[str],
        column: str | None,
        remembered: dict[str, str],
        given_sheets: Sequence[str],
    ) -> None:
        """Find the columns, and each row's student. `students` and `remembered` are added to."""
        request = Request(sheets, wanted, column, remembered, given_sheets)
        self.columns = self._choose_columns(students, request)
        listed = {n: row for n, row in enumerate(self.rows) if self._is_student(row)}
        seen, copies = [], Counter[str]()
        for row in listed.values():
            student = self._student(row)
            known_by = repr([student.name, student.aliases])
            copies[known_by] += 1
            if not student.ids:  # so that namesakes are the same two people at the next run
                line = "row " + edits.digest(f"{known_by} {copies[known_by]}".encode(), 6)
                student.ids[line] = line
            seen.append(student)
        self.labels = dict(zip(listed, enrol(students, seen)))

    def uploads(self, rows: Sequence[MarksRow], out: Path) -> Uploads:
        """The files to write in `out`, and the lines that say what to do with them."""
        grades = self._grades(rows)
        table = [
            [grades.cells.get((position, column), cell) for column, cell in enumerate(row)]
            for position, row in enumerate(self.rows)
        ]
        said = [f"The roster is filled in as {out / GRADEBOOK}.", *grades.said]
        return {GRADEBOOK: spreadsheets.write([self.header, *table])}, said

    def _grades(self, rows: Sequence[MarksRow]) -> Grades:
        by_key = {(row.student, row.scheme.id): row for row in rows}
        schemes = {row.scheme.id: row.scheme for row in rows}
        grades = Grades()
        for column, sheets in self.columns.items():
            most = sum(schemes[sheet].max_total for sheet in sheets)
            out_of = self._out_of(column) or most
            names = " + ".join(schemes[sheet].name for sheet in sheets)
            scaled = f", scaled from {most:g} to {out_of:g}" if out_of != most else ""
            grades.said.append(f'The column "{self.header[column]}" holds {names}{scaled}.')
            left_out = defaultdict(list)
            for position, label in self.labels.items():
                own = [by_key[label, sheet] for sheet in sheets]
                if not any(row.submission or row.grade is not None for row in own):
                    continue
                if reason := self._reason_to_withhold(position, own):
                    left_out[reason].append(label)
                    continue
                grade = round(sum(row.grade or 0 for row in own) * out_of / (most or 1), 2)
                there = self.rows[position][column]
                if there not in ("", "-") and number(there) is None:  # such as EX, for excused
                    grades.said.append(f"{label} keeps {there} there, in place of {grade:g}.")
                    continue
                if not self._may_replace(position, column, grade):
                    grades.said.append(
                        f"{label} keeps {there} there, in place of {grade:g}, since somebody "
                        "has changed it on the platform."
                    )
                    continue
                if number(there) not in (None, grade):
                    grades.said.append(f"{label} had {there} there, and now has {grade:g}.")
                grades.cells[position, column] = f"{grade:g}"
            for reason, labels in left_out.items():
                grades.said.append(f"Grades left out {listing(labels)}. The reason: {reason}.")
        return grades

    def _may_replace(self, position: int, column: int, grade: float) -> bool:
        """Whether the roster's grade is one that we know, and note that we now give `grade`."""
        place, there = self._place(position, column), self.rows[position][column]
        if not place:
            return True
        shown = number(there)
        known = self.history.setdefault(place, [] if shown is None else [shown])
        # A platform may show fewer decimals than it was given.
        rounding = 0.5001 / 10 ** len(re.sub(r"^\d*[.,]?", "", there))
        if shown is not None and all(abs(shown - each) > rounding for each in (*known, grade)):
            return False
        if grade not in known:
            known.append(grade)
        return True

    def _place(self, position: int, column: int) -> str:
        """What a platform knows this grade by, in every export."""
        return ""

    def _reason_to_withhold(self, position: int, own: Sequence[MarksRow]) -> str:
        """Why the sum of a student's `own` rows must not be uploaded, if it must not."""
        for row in own:
            if row.submission and row.grade is None:
                return row.withheld or "nothing that was handed in could be marked"
            if row.withheld and row.grade is not None:
                return row.withheld
        return ""

    def _choose_columns(
        self, students: Mapping[str, Student], request: Request
    ) -> dict[int, list[str]]:
        for name in request.sheets.values():
            if name not in self.header:
                self.header.append(name)
                for row in self.rows:
                    row.append("")
        return {self.header.index(name): [sheet] for sheet, name in request.sheets.items()}

    def _out_of(self, column: int) -> float | None:
        return None

    def _under(self, pattern: str, row: list[str]) -> list[str]:
        pairs = zip(map(spelling, self.header), row)
        return [cell for title, cell in pairs if cell and re.fullmatch(pattern, title)]

    def _is_student(self, row: list[str]) -> bool:
        return bool(self._known_as(row))

    def _known_as(self, row: list[str]) -> list[str]:
        """The student's name, and then their ids."""
        cells = self._under(_NAME, row)
        names = [cell for cell in cells if not re.search(r"[\d@]", cell)]
        name = ", ".join(self._under(_LAST, row) + self._under(_FIRST, row) or names)
        known_as = [name] if name else []
        if len(names) < len(cells):  # a column of names holds numbers or addresses too
            known_as += cells
        return known_as + self._under(_ID, row)

    def _platform_id(self, row: list[str]) -> tuple[str, str]:
        """Who gave this student an id, and the id."""
        return "", ""

    def _student(self, row: list[str]) -> Student:
        name, *ids = self._known_as(row)
        email = next((cell for cell in (name, *ids) if "@" in cell), "")
        student = Student.of(Owner(name, *self._platform_id(row), email), self.sheets)
        last, comma, first = name.partition(",")
        if not comma:
            first, _, last = name.rpartition(" ")
        run_together = spelling(last + first).replace(" ", "")  # as in Canvas's files
        aliases = [name, f"{first} {last}", run_together, *ids, email.partition("@")[0]]
        student.aliases = sorted(set(filter(None, map(spelling, aliases))))
        return student


def listing(labels: Sequence[str]) -> str:
    """How many students there are, and the first ten of them."""
    more = " and more" if labels[10:] else ""
    return f"({len(labels)}): {'; '.join(labels[:10])}{more}"
