"""Small models of what Moodle and Canvas do with an upload. They share no code with bayeslab.

They follow Moodle's mod/assign/feedback/offline/{locallib,importgradeslib}.php,
mod/assign/feedback/file/importziplib.php and mod/assign/gradingtable.php, and Canvas's
lib/gradebook_importer.rb and process_gradebook_upload.js.
"""

import csv
import io
import re
import zipfile
from dataclasses import dataclass, field
from datetime import datetime, timedelta

ENGLISH = {
    "header": "Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,"
    "Last modified (submission),Online text,Last modified (grade),Feedback comments",
    "participant": "Participant ",
    "submitted": "Submitted for grading",
    "draft": "Draft (not submitted)",
    "new": "No submission",
    "changeable": ("No", "Yes"),
    "date": "%A, %d %B %Y, %I:%M %p",
    "point": ".",
}
GERMAN = {  # the statuses are Moodle's own, and the headings only stand in for its translations
    "header": "ID,Name,E-Mail-Adresse,Abgabestatus,Bewertung,Bestwertung,Änderbar,"
    "Geändert (Abgabe),Texteingabe,Geändert (Bewertung),Feedback als Kommentar",
    "participant": "Teilnehmer/in",
    "submitted": "Zur Bewertung abgegeben",
    "draft": "Entwurf (nicht abgegeben)",
    "new": "Keine Abgabe",
    "changeable": ("Nein", "Ja"),
    "date": "Dienstag, %d. Februar %Y, %H:%M",
    "point": ",",
}


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode("utf-8-sig")


def rows_of(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


@dataclass
class Participant:
    name: str
    status: str = "submitted"
    is_locked: bool = False
    grade: float | None = None
    comment: str = ""
    modified: datetime | None = None  # None until Moodle has a grade record
    files: dict = field(default_factory=dict)


class Moodle:
    def __init__(self, participants, language=ENGLISH, maximum=100):
        self.participants, self.language, self.maximum = participants, language, maximum
        self.header = language["header"].split(",")
        self.now = datetime(2026, 2, 3, 9, 15)

    def _wait(self):
        self.now += timedelta(minutes=5)
        return self.now

    def grade_by_hand(self, id, grade, comment=""):
        person = self.participants[id]
        person.grade, person.comment, person.modified = grade, comment, self._wait()

    def worksheet(self):
        words, rows = self.language, [self.header]

        def shown(number):
            return "" if number is None else f"{number:.2f}".replace(".", words["point"])

        for id, person in self.participants.items():
            who = [f"{words['participant']}{id}", person.name, f"s{id}@example.edu"]
            grade = [shown(person.grade), shown(self.maximum)]
            submitted = "-" if person.status == "new" else self.now.strftime(words["date"])
            modified = person.modified.strftime(words["date"]) if person.modified else "-"
            changeable = words["changeable"][not person.is_locked]
            state = [changeable, submitted, "", modified, person.comment]
            rows.append([*who, f"{words[person.status]} -  - ", *grade, *state])
        return as_csv(rows)

    def upload_worksheet(self, content, allow_newer=False):
        header, *rows = rows_of(content)
        identifier, grade, modified, comment = (self.header[n] for n in (0, 4, 9, 10))
        assert {identifier, grade, modified} <= set(header), "Moodle could not read the worksheet"
        now = self._wait()
        for row in (dict(zip(header, cells, strict=True)) for cells in rows):
            person = self.participants[int(row[identifier][len(self.language["participant"]) :])]
            try:  # PHP's strtotime reads only English
                then = datetime.strptime(row[modified], ENGLISH["date"])
            except ValueError:
                then = datetime(1970, 1, 1)
            is_stale = person.modified and person.modified > then + timedelta(seconds=60)
            if is_stale and not allow_newer:
                continue
            new = float(row[grade].replace(self.language["point"], ".")) if row[grade] else None
            if new not in (None, person.grade) and not person.is_locked and new <= self.maximum:
                person.grade, person.modified = new, now
            if row.get(comment, person.comment) != person.comment:
                person.comment, person.modified = row[comment], now

    def upload_feedback(self, content):
        now = self._wait()
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for path in archive.namelist():
                folder, name = path.split("/")
                _, id, subtype, plugin = folder.split("_", 4)[:4]
                assert (subtype, plugin) == ("assignsubmission", "file")
                person = self.participants[int(id)]
                person.files[name] = archive.read(path)
                person.modified = person.modified or now  # it makes a grade record

    def follow(self, said, folder):
        """Do as the printed steps say, in their order, and nothing else."""
        for step in re.findall(r"(?m)^ +\d\. (.*)", said):
            given = re.search(r"give \S*?(\w+\.(csv|zip))", step)
            if '"Upload grading worksheet"' in step:
                is_ticked = 'Tick "Allow updating records that have been modified' in step
                self.upload_worksheet((folder / given[1]).read_bytes(), is_ticked)
            elif '"Upload multiple feedback files in a zip"' in step:
                self.upload_feedback((folder / given[1]).read_bytes())

    @property
    def grades(self):
        return {id: person.grade for id, person in self.participants.items()}


class Canvas:
    def __init__(self, students, assignments, has_sis_ids=True):
        """`students` are names by id, and `assignments` are pairs of title and maximum by id."""
        self.students, self.assignments, self.has_sis_ids = students, assignments, has_sis_ids
        self.grades = {}  # by student and assignment
        self.notes = {}  # a custom column

    def export(self, delimiter=","):
        ids = ["SIS User ID", "SIS Login ID"] if self.has_sis_ids else []
        titles = [f"{title} ({id})" for id, (title, _) in self.assignments.items()]
        maxima = [f"{maximum:.2f}" for _, maximum in self.assignments.values()]
        rows = [
            ["Student", "ID", *ids, "Section", "Notes", *titles, "Current Score"],
            ["    Points Possible", *[""] * (len(ids) + 3), *maxima, "(read only)"],
        ]
        for id, name in self.students.items():
            own_ids = [f"V{id:05}", f"user{id}"][: len(ids)]
            grades = [self.grades.get((id, each), "") for each in self.assignments]
            rows.append([name, id, *own_ids, "A", self.notes.get(id, ""), *grades, ""])
        return as_csv(rows, delimiter)

    def upload(self, content):
        header, *rows = rows_of(content)
        assert len(header) > 3 and "Student" in header[0] and "ID" in header[1], "invalid header"
        section = 4 if header[2:4] == ["SIS User ID", "SIS Login ID"] else 2
        assert "Section" in header[section], "invalid header"
        for row in rows:
            if "Points Possible" in row[0]:
                continue
            student = int(row[1])
            assert student in self.students
            for title, cell in list(zip(header, row, strict=True))[section + 1 :]:
                if title == "Notes":
                    self.notes[student] = cell
                elif "Current Score" not in title:
                    key = student, int(re.fullmatch(r".* \((\d+)\)", title)[1])
                    self.grades.pop(key, None)  # an empty cell is posted too
                    if cell:
                        self.grades[key] = cell if cell == "EX" else float(cell)

    def follow(self, said, folder):
        for line in said.splitlines():
            if "choose Import" in line:
                for name in re.findall(r"gradebook[-\d]*\.csv", line):
                    self.upload((folder / name).read_bytes())
