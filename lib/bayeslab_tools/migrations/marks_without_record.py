"""Make a record from a marks folder of format 1, which kept only its reports."""

import re
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from bs4 import BeautifulSoup, Tag

from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking import written
from bayeslab_tools.marking.intake import layouts
from bayeslab_tools.marking.intake.submissions import Cell, Submission
from bayeslab_tools.marking.record import by_hand
from bayeslab_tools.marking.record.record import Record
from bayeslab_tools.marking.record.students import Student
from bayeslab_tools.marking.reports.pages import page_names
from bayeslab_tools.marking.results import RunResult
from bayeslab_tools.marking.schemes import Scheme
from bayeslab_tools.marking.spreadsheets import number, unguarded
from bayeslab_tutor.verdicts import CORRECT, MISTAKE, NOT_ATTEMPTED, WRONG, Verdict

_NOTHING_RAN = {"missing", "unrecognised file", "corrupt file", "too large"}


def upgrade(folder: Path, schemes: Mapping[str, Scheme]) -> Record:
    """The rows as the marker wrote them, so that `by_hand.absorb` finds what was typed since."""
    record = Record()
    rows = _rows(folder / "marks.csv", "marks.csv", schemes)
    pages = page_names({row["student"] for row in rows})
    for row in rows:
        label, scheme = row["student"], schemes[row["sheet"]]
        file = Submission(unguarded(row.get("file", "")), scheme.name)
        student = record.students.setdefault(label, Student(label))
        if (owner := layouts.owner_of(file, list(schemes))) and label.startswith(owner.name):
            student.name = owner.name
            student.ids |= Student.of(owner, [scheme.name]).ids
        cells = _recover(file, row, _feedback(folder / pages[label], scheme.name), scheme)
        if file.file or sum(other["student"] == label for other in rows) == 1:
            student.work[scheme.name] = [file]
        if "ref" in row:  # the record was lost, and these were worked out, not typed
            cells |= {column: row.get(column, "") for column in ("written", "total", "late")}
        printed = {"key": [label, scheme.name], "cells": cells, "seen": f"{cells['score']}:"}
        by_hand.note(record, printed | {"limits": {}})

    # Whenever there was news, format 1 set a filled-in table aside and wrote a blank one.
    kept = folder.glob("written.edited-*.csv")
    for path in [*sorted(kept, key=lambda p: (len(p.name), p.name)), folder / "written.csv"]:
        for row in _rows(path, "written.csv", schemes):
            _note_answer(record, row, is_latest=path.name == "written.csv")
        if path.exists():
            by_hand.absorb(record, path, "written.csv")
    for path in folder.glob("marks.edited-*.csv"):
        print(f"{path} is not read. Copy any mark that should stand into marks.csv.")
    return record


def _rows(path: Path, name: str, schemes: Mapping[str, Scheme]) -> list[dict[str, str]]:
    rows = [row for _, row in by_hand.read(path, name)] if path.exists() else []
    rows = [row | {"student": unguarded(row["student"])} for row in rows if row["sheet"]]
    if unknown := {row["sheet"] for row in rows} - schemes.keys():
        raise CourseError(f"{path} has marks for {unknown.pop()}: give its folder as --solutions")
    return [row for row in rows if row["student"]]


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
    for name, exercise in scheme.coded.items():
        column, section = f"exercise_{exercise.number}", sections.get(exercise.number)
        worth = re.search(r"· [\d.]+ of ([\d.]+)", _text(section, "h3"))
        cells[column] = row.get(column, "") if was_run else "0"
        if worth:
            cells[column] = worth[1] if "✓" in _text(section, "h3") else "0"
        said = re.search(rf"Exercise {exercise.number}: ([^.]+)\.", row.get("detail", ""))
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
        section = sections.get(exercise.number)
        if section and section.select("pre, img"):
            sources = (str(image.get("src")) for image in section.select("img"))
            images = tuple(source for source in sources if source.startswith("data:image/"))
            file.cells.append(_answer(exercise.number, _text(section, "pre"), images))
    result.notes = [[status, ""] for status in statuses if status != NOT_ATTEMPTED]
    result.notes += [["", tag.get_text()] for tag in tags if tag.name == "li"]
    file.result = asdict(result)
    return cells | {"score": f"{sum(number(cell) or 0 for cell in cells.values()):g}"}


def _note_answer(record: Record, row: dict[str, str], is_latest: bool) -> None:
    label, sheet, exercise = row["student"], row["sheet"], row["exercise"]
    # A spreadsheet may have made 7 of the name 007.
    alike = [each for each in record.students if by_hand.same(label, each)]
    label = alike[0] if len(alike) == 1 else label
    answer = written.Answer(unguarded(row.get("answer", "")), [])
    cells = {"answer": answer.cell, "max_score": row.get("max_score", "")}
    seen = answer.seen if "answer" in row else ""
    by_hand.note(
        record, {"key": [label, sheet, exercise], "cells": cells, "seen": seen, "limits": {}}
    )
    files = record.students[label].work.get(sheet, []) if label in record.students else []
    if files and is_latest and f"answer_{exercise}" not in {c.grade_id for c in files[0].cells}:
        files[0].cells.append(_answer(exercise, answer.text, ()))


def _answer(exercise: str, text: str, images: tuple[str, ...]) -> Cell:
    return Cell("markdown", text, grade_id=f"answer_{exercise}", images=images)


def _text(tag: Tag | None, name: str) -> str:
    inner = tag.select_one(name) if tag else None
    return inner.get_text() if inner else ""
