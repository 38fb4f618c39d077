"""Make a record from a marks folder of version 0.1, which kept only its reports."""

import re
from dataclasses import asdict
from pathlib import Path

from bs4 import BeautifulSoup, Tag

from bayeslab_tools import identity
from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking import written
from bayeslab_tools.marking.console import say
from bayeslab_tools.marking.intake import layouts
from bayeslab_tools.marking.intake.submissions import Cell, Submission
from bayeslab_tools.marking.record import assignment, by_hand, printed, record_file
from bayeslab_tools.marking.record.assignment import Known
from bayeslab_tools.marking.record.entries import field_of
from bayeslab_tools.marking.record.printed import MARKS, WRITTEN, PrintedRow
from bayeslab_tools.marking.record.record import Record
from bayeslab_tools.marking.record.students import Student
from bayeslab_tools.marking.reports.pages import page_names
from bayeslab_tools.marking.results import RunResult
from bayeslab_tools.marking.schemes import Scheme
from bayeslab_tools.marking.spreadsheets import number, unguarded
from bayeslab_tools.sheets import outline
from bayeslab_tools.sheets.outline import Exercise
from bayeslab_tutor.verdicts import CORRECT, MISTAKE, NOT_ATTEMPTED, WRONG, Verdict

_NOTHING_RAN = {"missing", "unrecognised file", "corrupt file", "too large"}


def is_needed(folder: Path) -> bool:
    """Later versions give each row a ref. If their record has gone, `--recover` is the way."""
    tables = [name for name in printed.KEYS if (folder / name).exists()]
    if (folder / record_file.NAME).exists() or not tables:
        return False
    return not any("ref" in row for name in tables for _, row in printed.read(folder / name, name))


def upgrade(folder: Path, known: Known) -> Record:
    """Note the rows as the marker wrote them, and then enter what was typed since."""
    record = Record()
    rows = _rows(folder / MARKS, MARKS)
    pages = page_names({row["student"] for row in rows})
    for row in rows:
        label, scheme = row["student"], _scheme(record, known, row["sheet"])
        file = Submission(unguarded(row.get("file", "")), scheme.id)
        student = record.students.setdefault(label, Student(label))
        if (owner := layouts.owner_of(file, [row["sheet"]])) and label.startswith(owner.name):
            student.name = owner.name
            student.ids |= Student.of(owner, [scheme.id]).ids
        cells = _recover(file, row, _feedback(folder / pages[label], row["sheet"]), scheme)
        if file.file or sum(other["student"] == label for other in rows) == 1:
            student.work[scheme.id] = [file]
        fields = {f"exercise_{_number(each)}": field_of(each) for each in _coded(scheme).values()}
        limits = dict.fromkeys([*fields, "score", "written", "total", "override"])
        seen = f"{cells['score']}:"
        cells |= {c: row[c] for c in row.keys() & {*printed.KEYS[MARKS], *printed.OURS[MARKS]} if c}
        printed.note(record.printed, [PrintedRow([label, scheme.id], cells, seen, limits, fields)])

    # Whenever there was news, version 0.1 set a filled-in table aside and wrote a blank one.
    kept = folder.glob("written.edited-*.csv")
    for path in [*sorted(kept, key=lambda p: (len(p.name), p.name)), folder / WRITTEN]:
        for row in _rows(path, WRITTEN):
            scheme = _scheme(record, known, row["sheet"])
            _note_answer(record, row, scheme, is_latest=path.name == WRITTEN)
        if path.exists():
            by_hand.compare(record, path, WRITTEN, is_latest=True).enter_in(record)
    if rows:
        by_hand.compare(record, folder / MARKS, MARKS, is_latest=True).enter_in(record)
    for path in folder.glob("marks.edited-*.csv"):
        say(f"{path} is not read. Copy any mark that should stand into marks.csv.")
    return record


def _rows(path: Path, table: str) -> list[dict[str, str]]:
    rows = [row for _, row in printed.read(path, table)] if path.exists() else []
    rows = [row | {"student": unguarded(row["student"])} for row in rows if row["sheet"]]
    return [row for row in rows if row["student"]]


def _scheme(record: Record, known: Known, name: str) -> Scheme:
    """The sheet that was then called `name`. It counts from now on."""
    sheet = identity.from_name("sheet", name)
    if sheet not in known:
        raise CourseError(f"these marks are for {name}: give the folder of its --solutions")
    assignment.add(record, known, [sheet])
    return known[sheet]


def _number(exercise: Exercise) -> str:
    """The number that an exercise then had, or "" if it was added later."""
    numbers = (f"{n}{part}" for n in range(100) for part in ("", *"abcdefgh"))
    ids = {identity.from_name("exercise", number): number for number in (exercise.number, *numbers)}
    return ids.get(exercise.id, "")


def _coded(scheme: Scheme) -> dict[str, Exercise]:
    return {name: exercise for name, exercise in scheme.coded.items() if _number(exercise)}


def _feedback(path: Path, sheet: str) -> list[Tag]:
    """What the student's page says of this sheet."""
    page = BeautifulSoup(path.read_bytes() if path.exists() else "", "html.parser")
    tags, is_inside = [], False
    for tag in page.select("h2, section, li"):
        if tag.name == "h2":
            is_inside = tag.get_text().startswith(f"{sheet}: ")
        elif is_inside:
            tags.append(tag)
    return tags


def _recover(
    file: Submission, row: dict[str, str], tags: list[Tag], scheme: Scheme
) -> dict[str, str]:
    """Give `file` its result and its written answers. Return the marks that the marker gave."""
    result, cells = RunResult(), {}
    sections = {n[1]: tag for tag in tags if (n := re.search(r"Exercise (\w+):", _text(tag, "h3")))}
    statuses = [each for each in row.get("status", "").split("; ") if each not in ("ok", "")]
    was_run = sections or not (tags or _NOTHING_RAN & set(statuses))
    for name, exercise in _coded(scheme).items():
        column, section = f"exercise_{_number(exercise)}", sections.get(_number(exercise))
        worth = re.search(r"· [\d.]+ of ([\d.]+)", _text(section, "h3"))
        cells[column] = row.get(column, "") if was_run else "0"
        if worth:
            cells[column] = worth[1] if "✓" in _text(section, "h3") else "0"
        said = re.search(rf"Exercise {_number(exercise)}: ([^.]+)\.", row.get("detail", ""))
        kind = said[1] if said else NOT_ATTEMPTED if "○" in _text(section, "h3") else WRONG
        message = "\n".join(filter(None, (_text(section, "p"), _text(section, "pre"))))
        mistakes = {each["name"].replace("_", " "): each for each in scheme.keys[name].mistakes}
        verdict = Verdict(kind, message)
        if number(cells[column]):
            verdict = Verdict(CORRECT)
        elif kind in mistakes:
            verdict = Verdict(MISTAKE, message or mistakes[kind]["message"], mistakes[kind]["name"])
        if was_run:
            result.verdicts[name] = asdict(verdict)
    for exercise in scheme.written:
        section = sections.get(_number(exercise))
        if section and section.select("pre, img"):
            sources = (str(image.get("src")) for image in section.select("img"))
            images = tuple(source for source in sources if source.startswith("data:image/"))
            file.cells.append(_answer(exercise, _text(section, "pre"), images))
    result.notes = [[status, ""] for status in statuses if status != NOT_ATTEMPTED]
    result.notes += [["", tag.get_text()] for tag in tags if tag.name == "li"]
    file.result = asdict(result)
    return cells | {"score": f"{sum(number(cell) or 0 for cell in cells.values()):g}"}


def _note_answer(record: Record, row: dict[str, str], scheme: Scheme, is_latest: bool) -> None:
    # A spreadsheet may have made 7 of the name 007.
    alike = [each for each in record.students if printed.same(row["student"], each)]
    label = alike[0] if len(alike) == 1 else row["student"]
    exercise_id = identity.from_name("exercise", row["exercise"])
    answer = written.Answer(unguarded(row.get("answer", "")), [])
    cells = {column: row.get(column, "") for column in (*printed.KEYS[WRITTEN], "max_score")}
    seen = answer.seen if "answer" in row else ""
    key = [label, scheme.id, exercise_id]
    noted = PrintedRow(key, cells | {"answer": answer.cell}, seen, {"score": None})
    printed.note(record.printed, [noted])
    files = record.students[label].work.get(scheme.id, []) if label in record.students else []
    for exercise in scheme.written if files and is_latest else ():
        cell = _answer(exercise, answer.text, ())
        if exercise.id == exercise_id and cell.id not in {each.id for each in files[0].cells}:
            files[0].cells.append(cell)


def _answer(exercise: Exercise, text: str, images: tuple[str, ...]) -> Cell:
    (home,) = (cell for cell in exercise.cells if outline.has(cell, outline.SOLUTION))
    return Cell("markdown", text, home.get("id", ""), home.metadata.nbgrader.grade_id, images)


def _text(tag: Tag | None, name: str) -> str:
    inner = tag.select_one(name) if tag else None
    return inner.get_text() if inner else ""
