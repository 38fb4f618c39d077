"""Read a class list, Moodle's grading worksheet or Canvas's gradebook, and fill it in."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from bayeslab_tools import edits
from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking import spreadsheets
from bayeslab_tools.marking.intake.layouts import Owner
from bayeslab_tools.marking.record.record import Record
from bayeslab_tools.marking.record.students import Student, enrol, spelling
from bayeslab_tools.marking.results import MarksRow
from bayeslab_tools.marking.spreadsheets import number

Table = list[list[str]]
_FIRST, _LAST = r"(first|given|fore) ?names?", r"(last|family|sur) ?name"
_NAME = r"(student|full)? ?name|students?"
_ID = r".*\b(id|identifier|number|e ?mail|login|user ?name)\b.*"
_HEADING = re.compile(f"{_FIRST}|{_LAST}|{_NAME}|{_ID}")
_PARTICIPANT = re.compile(r"([^\d_]{3,})(\d+)")
_ASSIGNMENT = re.compile(r"(.+) \((\d+)\)")


def read(path: Path) -> Table:
    """The header and the rows. A list with no header is given one."""

    def is_header(cells: list[str]) -> bool:
        is_data = any("@" in cell for cell in cells) or _PARTICIPANT.fullmatch("".join(cells[:1]))
        is_wide = len(cells) >= 7 and all(cells[:7])  # Moodle's, in any language
        return not is_data and (is_wide or any(_HEADING.fullmatch(spelling(c)) for c in cells))

    if not path.is_file():
        raise CourseError(f"there is no roster {path}")
    above, table = spreadsheets.read(path, is_header)
    rows = [cells for _, cells in table]
    if not rows:
        width = max((len(cells) for _, cells in above), default=0)
        rows = [["student"] * width, *((cells + [""] * width)[:width] for _, cells in above)]
    if not rows[1:]:
        raise CourseError(f"{path} lists no students")
    return rows


class Roster:
    """A plain list. It gets a column for each sheet."""

    def __init__(self, table: Table) -> None:
        self._given = [list(row) for row in table]  # to give back, with only the grades changed
        self.header, *self.rows = ([cell.strip() for cell in row] for row in table)
        self.labels: dict[int, str] = {}  # the student in each row that holds one
        self.columns: dict[int, list[str]] = {}  # the sheets whose totals add up in each

    @staticmethod
    def of(table: Table) -> "Roster":
        words = set(map(spelling, table[0]))
        has_assignments = "current score" in words or any(map(_ASSIGNMENT.fullmatch, table[0]))
        if {"id", "section"} <= words and has_assignments:
            return Canvas(table)
        return Moodle(table) if Moodle.grade_column(table) else Roster(table)

    def join(self, record: Record, wanted: Sequence[str], column: str | None) -> None:
        """Find each row's student, and the columns. `wanted` are sheets that must have one."""
        self.columns = self._choose_columns(record, wanted, column)
        sheets = [sheet for each in self.columns.values() for sheet in each]
        listed = {n: row for n, row in enumerate(self.rows) if self._is_student(row)}
        students, copies = [], Counter[str]()
        for row in listed.values():
            student = self._student(row, sheets)
            known_by = repr([student.name, student.aliases])
            copies[known_by] += 1
            if not student.ids:  # so that namesakes are the same two people at the next run
                line = "row " + edits.digest(f"{known_by} {copies[known_by]}".encode(), 6)
                student.ids[line] = line
            students.append(student)
        self.labels = dict(zip(listed, enrol(record.students, students)))

    def fill(self, rows: Sequence[MarksRow]) -> tuple[bytes, list[str]]:
        """The file to upload, and what the lecturer should be told."""
        by_key = {(row.student, row.scheme.name): row for row in rows}
        schemes = {row.scheme.name: row.scheme for row in rows}
        said = []
        for column, sheets in self.columns.items():
            most = sum(schemes[sheet].max_total for sheet in sheets)
            out_of = self._out_of(column) or most
            scaled = f", scaled from {most:g} to {out_of:g}" if out_of != most else ""
            said.append(f'Its column "{self.header[column]}" holds {" + ".join(sheets)}{scaled}.')
            for position, label in self.labels.items():
                grades = [by_key[label, sheet].grade for sheet in sheets]
                there = self.rows[position][column]
                if all(grade is None for grade in grades):
                    continue
                grade = round(sum(filter(None, grades)) * out_of / (most or 1), 2)
                if there and number(there) is None and there != "-":  # such as EX, for excused
                    said.append(f"{label} keeps {there} there, in place of {grade:g}.")
                    continue
                if number(there) not in (None, grade):
                    said.append(f"{label} had {there} there, and now has {grade:g}.")
                self._given[position + 1][column] = f"{grade:g}"
        cell = spreadsheets.text if type(self) is Roster else str  # a platform wants its own back
        return spreadsheets.write(self._given, cell), said

    def identify(self, owner: Owner) -> Owner:
        """`owner`, with what the roster adds to a platform's id."""
        return owner

    def _choose_columns(
        self, record: Record, wanted: Sequence[str], column: str | None
    ) -> dict[int, list[str]]:
        for sheet in record.sheets:
            if sheet not in self.header:
                for table in ([self.header, *self.rows], self._given):
                    for row in table:
                        row.append(sheet if row is table[0] else "")
        return {self.header.index(sheet): [sheet] for sheet in record.sheets}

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
        return [name] * bool(name) + cells * (len(names) < len(cells)) + self._under(_ID, row)

    def _student(
        self, row: list[str], sheets: Sequence[str], kind: str = "", id: str = ""
    ) -> Student:
        name, *ids = self._known_as(row)
        email = next((cell for cell in (name, *ids) if "@" in cell), "")
        student = Student.of(Owner(name, kind, id, email), sheets)
        last, comma, first = name.partition(",")
        if not comma:
            first, _, last = name.rpartition(" ")
        run_together = spelling(last + first).replace(" ", "")  # as in Canvas's files
        aliases = [name, f"{first} {last}", run_together, *ids, email.partition("@")[0]]
        student.aliases = sorted(set(filter(None, map(spelling, aliases))))
        return student


class Canvas(Roster):
    def _is_student(self, row: list[str]) -> bool:
        return any(map(str.isdigit, self._under("id", row)))

    def _known_as(self, row: list[str]) -> list[str]:
        name = ", ".join(self._under("student|lastname|firstname", row))
        return [name, *self._under("sis (user|login) id", row)]

    def _student(
        self, row: list[str], sheets: Sequence[str], kind: str = "", id: str = ""
    ) -> Student:
        return super()._student(row, sheets, "canvas", self._under("id", row)[0])

    def _out_of(self, column: int) -> float | None:
        rows = (row for row in self.rows if "points possible" in "".join(row).lower())
        return next((number(row[column]) for row in rows), None)

    def _choose_columns(
        self, record: Record, wanted: Sequence[str], column: str | None
    ) -> dict[int, list[str]]:
        titles = [found for cell in self.header if (found := _ASSIGNMENT.fullmatch(cell))]
        columns = defaultdict(list)
        for sheet in record.sheets:
            digits = sheet.partition("_")[0].lstrip("0")
            called = rf"\b({spelling(sheet)}|(sheet|exercises?) 0*{re.escape(digits)})\b"
            if column and sheet in wanted:
                fits = [t for t in titles if spelling(column) in map(spelling, t.group(0, 1, 2))]
            elif sheet in record.columns:
                fits = [title for title in titles if title[2] == record.columns[sheet]]
            else:
                fits = [title for title in titles if re.search(called, spelling(title[1]))]
                fits = titles if len(titles) == len(record.sheets) == 1 else fits
            if len(fits) == 1:
                record.columns[sheet] = fits[0][2]
                columns[self.header.index(fits[0][0])].append(sheet)
            elif sheet in wanted:
                raise CourseError(
                    f"which column of the gradebook is {sheet}? Name it with --column. Its "
                    f"assignments are: {', '.join(title[0] for title in titles) or 'none yet'}"
                )
        return columns


class Moodle(Roster):
    @staticmethod
    def grade_column(table: Table) -> int | None:
        """The headers may be in any language, but the grade comes just before the maximum."""
        words = list(map(spelling, table[0]))
        if {"identifier", "grade", "status"} <= set(words):
            if words[0] != "identifier":
                raise CourseError("give Moodle's worksheet with its columns in their own order")
            return words.index("grade")
        rows = [row for row in table[1:] if _PARTICIPANT.fullmatch(row[0].strip())]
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
        self._has_names = self._grade > 2 and spelling(self.header[1]) != "status"
        if not self._out_of(self._grade):
            raise CourseError("the worksheet has no maximum grade: set Moodle's grade to points")

    def identify(self, owner: Owner) -> Owner:
        rows = (row for row in self.rows if ("moodle", self.id(row)) == (owner.kind, owner.id))
        emails = (cell for row in rows for cell in self._known_as(row) if "@" in cell)
        return owner._replace(email=next(emails, owner.email))

    def _is_student(self, row: list[str]) -> bool:
        return bool(_PARTICIPANT.fullmatch(row[0]))

    def id(self, row: list[str]) -> str:
        return re.split(r"\D", row[0])[-1]

    def _out_of(self, column: int) -> float | None:
        maxima = (number([*row, ""][column + 1]) for row in filter(self._is_student, self.rows))
        return next(filter(None, maxima), None)

    def _known_as(self, row: list[str]) -> list[str]:
        if not self._has_names:
            return [row[0]]
        return [row[1], *(cell for cell in row[2 : self._grade] if re.fullmatch(r"\S+", cell))]

    def _student(
        self, row: list[str], sheets: Sequence[str], kind: str = "", id: str = ""
    ) -> Student:
        return super()._student(row, sheets, "moodle", self.id(row))

    def _choose_columns(
        self, record: Record, wanted: Sequence[str], column: str | None
    ) -> dict[int, list[str]]:
        """Moodle numbers students anew for each assignment, so the ids tell which one this is."""
        rows = {f"moodle {self.id(row)}": row for row in self.rows}
        namesakes = Counter(student.name for student in record.students.values())
        sheets = set()
        for student in (student for student in record.students.values() if student.work):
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
        chosen = record.settings.get("roster_sheets") or sheets or wanted
        return {self._grade: [sheet for sheet in record.sheets if sheet in chosen]}

    def join(self, record: Record, wanted: Sequence[str], column: str | None) -> None:
        super().join(record, wanted, column)
        for position, label in self.labels.items():
            late = re.search(r"\d[^-,]* late\b", ",".join(self.rows[position][1 : self._grade]))
            sheets = self.columns[self._grade]
            record.students[label].late |= dict.fromkeys(sheets, late[0] if late else "")

    def folders(self) -> dict[str, str]:
        """For each student, the folder that Moodle looks for in a zip of feedback."""
        folders = {}
        for position, label in self.labels.items():
            row = self.rows[position]
            name = re.sub(r"[\W_]+", " ", self._known_as(row)[0]).strip() or "Participant"
            folders[label] = f"{name}_{self.id(row)}_assignsubmission_file"
        return folders
