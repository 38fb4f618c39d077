"""Bring up to date a record.json of version 0.2, which filed marks by name and by number."""

from pathlib import PureWindowsPath
from typing import Any

from bayeslab_tools import identity
from bayeslab_tools.marking.record import entries

FORMAT = 2


def upgrade(stored: dict[str, Any]) -> None:
    if stored["format"] != FORMAT:
        return
    students = stored["students"].values()
    names = sorted({name for each in students for name in (*each["work"], *each["entered"])})
    solutions, due = stored.pop("solutions"), stored.pop("due")
    stored["assignment"] = {
        _sheet(name): {
            "name": name,
            "set_with": _set_with(name, names, stored["students"]),
            "solutions": _folder_of(solutions.get(name, "")),
            "is_named": name in solutions,
            "due": due.get(name, ""),
        }
        for name in names
    }
    for student in students:
        _upgrade_student(student, names)
    for row in stored["printed"].values():
        _upgrade_row(row)
    stored["columns"] = _by_id(stored["columns"])
    if "roster_sheets" in (settings := stored["settings"]):
        settings["roster_sheets"] = list(map(_sheet, settings["roster_sheets"]))
    stored |= {"dropped": {}, "format": FORMAT + 1}


def _sheet(name: str) -> str:
    return identity.from_name("sheet", name)


def _exercise(number: str) -> str:
    return identity.from_name("exercise", number) if number else ""


def _field(column: str) -> str:
    kind, _, number = column.partition("_")
    return entries.field_of(_exercise(number)) if kind == "exercise" and number else column


def _by_id(by_name: dict[str, Any]) -> dict[str, Any]:
    return {_sheet(name): value for name, value in by_name.items()}


def _folder_of(path: str) -> str:
    """The path may be of another system than this one."""
    return path.removesuffix(PureWindowsPath(path).name)[:-1]


def _set_with(name: str, names: list[str], students: dict[str, Any]) -> str:
    """Sheets that came in one download were one assignment."""

    def sources(sheet: str) -> set[str]:
        return {
            file["source"] for each in students.values() for file in each["work"].get(sheet, [])
        }

    return _sheet(next(other for other in names if other == name or sources(other) & sources(name)))


def _upgrade_student(student: dict[str, Any], names: list[str]) -> None:
    for scope in list(student["ids"]):
        platform, _, name = scope.partition(" ")
        if name in names:
            student["ids"][f"{platform} {_sheet(name)}"] = student["ids"].pop(scope)
    for file in (file for files in student["work"].values() for file in files):
        file["sheet"] = file["sheet"] and _sheet(file["sheet"])
    student["work"], student["late"] = _by_id(student["work"]), _by_id(student["late"])
    student["entered"] = {
        _sheet(name): {
            _exercise(number): {_field(column): text for column, text in entry.items()}
            for number, entry in by_number.items()
        }
        for name, by_number in student["entered"].items()
    }


def _upgrade_row(row: dict[str, Any]) -> None:
    student, name, *number = row["key"]
    row["cells"] = dict(zip(("student", "sheet", "exercise"), row["key"])) | row["cells"]
    row["key"] = [student, _sheet(name), *map(_exercise, number)]
    if not number:
        row["fields"] = {c: _field(c) for c in row["cells"] if _field(c) != c}
        row["limits"] |= {"total": None, "override": None}
