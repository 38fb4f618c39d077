"""Store a record as record.json, with the files that were handed in beside the notebooks."""

import json
from collections.abc import Callable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from bayeslab_data import writing
from bayeslab_tools import edits
from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking.intake.submissions import Cell, Submission
from bayeslab_tools.marking.record.printed import PrintedRow
from bayeslab_tools.marking.record.record import CountedSheet, Record
from bayeslab_tools.marking.record.students import Student

NAME, FORMAT = "record.json", 3
ATTACHMENTS = "attachments"  # a folder of files named by their digests, so each is kept once


def load(folder: Path, upgrade: Callable[[dict[str, Any]], None] | None = None) -> Record:
    """The folder's record, or an empty one. `upgrade` brings an older format up to date."""
    path = folder / NAME
    if not path.exists():
        return Record()

    @cache
    def attachment(name: str) -> bytes:
        if not name.isalnum() or not (folder / ATTACHMENTS / name).is_file():
            raise CourseError(
                f"{folder / ATTACHMENTS} has lost a file that a student handed in. Restore that "
                f"folder, or move {NAME} away and give the download again with --recover"
            )
        return (folder / ATTACHMENTS / name).read_bytes()

    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise CourseError(f"{folder} was marked by a newer bayeslab: upgrade this one")
        if upgrade:
            upgrade(stored)
        if stored.pop("format") != FORMAT:
            raise ValueError("its format is not known")
        for name in ("assignment", "dropped"):
            stored[name] = {sheet: CountedSheet(**each) for sheet, each in stored[name].items()}
        stored["printed"] = {ref: PrintedRow(**row) for ref, row in stored["printed"].items()}
        students = stored["students"].items()
        stored["students"] = {label: _student(each, attachment) for label, each in students}
        return Record(**stored)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise CourseError(
            f"{path} is damaged ({error}). Restore a copy of it, or else move it away. Then run "
            "this again: it will say how to recover the rest from the tables"
        ) from None


def save(record: Record, folder: Path) -> None:
    def keep(content: bytes) -> str:
        path = folder / ATTACHMENTS / edits.digest(content, 32)
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            writing.replace(path, content)
        return path.name

    text = json.dumps({"format": FORMAT, **asdict(record)}, default=keep)
    writing.replace(folder / NAME, text.encode())


def _student(stored: Any, attachment: Callable[[str], bytes]) -> Student:
    student = Student(**stored)
    for sheet, files in stored["work"].items():
        student.work[sheet] = [Submission(**file) for file in files]
        for file, each in zip(student.work[sheet], files):
            file.cells = [Cell(**cell) for cell in each["cells"]]
            file.beside = {path: attachment(name) for path, name in each.get("beside", {}).items()}
    return student
