"""Bring up to date a record.json of version 0.2, which filed marks by name and by number."""

from pathlib import Path, PureWindowsPath
from typing import Any

from bayeslab_tools import identity
from bayeslab_tools.marking import schemes
from bayeslab_tools.marking.record import entries

FORMAT = 2


class _SheetIds(dict[str, str]):
    def __missing__(self, name: str) -> str:
        return identity.from_name("sheet", name)

    def refile(self, by_name: dict[str, Any]) -> dict[str, Any]:
        return {self[name]: value for name, value in by_name.items()}


def upgrade(stored: dict[str, Any]) -> None:
    if stored["format"] != FORMAT:
        return
    students = list(stored["students"].values())
    names = sorted({name for each in students for name in (*each["work"], *each["entered"])})
    folders = {name: _folder_of(path) for name, path in stored.pop("solutions").items()}
    due, ids = stored.pop("due"), _ids(folders)
    stored["assignment"] = {
        ids[name]: {
            "name": name,
            "set_with": ids[_set_with(name, names, students)],
            "solutions": folders.get(name, ""),
            "is_named": name in folders,
            "due": due.get(name, ""),
        }
        for name in names
    }
    for student in students:
        _upgrade_student(student, names, ids)
    for row in stored["printed"].values():
        _upgrade_row(row, ids)
    stored["columns"] = ids.refile(stored["columns"])
    if "roster_sheets" in (settings := stored["settings"]):
        settings["roster_sheets"] = [ids[name] for name in settings["roster_sheets"]]
    stored |= {"dropped": {}, "format": FORMAT + 1}


def _folder_of(path: str) -> str:
    """The path may be of another system than this one."""
    return path.removesuffix(PureWindowsPath(path).name)[:-1]


def _ids(folders: dict[str, str]) -> _SheetIds:
    """Solutions that were renamed but never refreshed have the id of their earlier name."""
    ids = _SheetIds()
    for name, folder in folders.items():
        found = {each.name: each.id for each in schemes.in_folder(Path(folder), needed=[])}
        if name in found and ids[name] not in found.values():
            ids[name] = found[name]
    return ids


def _set_with(name: str, names: list[str], students: list[dict[str, Any]]) -> str:
    """Sheets that came in one download were one assignment."""

    def sources(sheet: str) -> set[str]:
        return {file["source"] for each in students for file in each["work"].get(sheet, [])}

    return next(other for other in names if other == name or sources(other) & sources(name))


def _exercise(number: str) -> str:
    return identity.from_name("exercise", number) if number else ""


def _field(column: str) -> str:
    kind, _, number = column.partition("_")
    return entries.field_of(_exercise(number)) if kind == "exercise" and number else column


def _upgrade_student(student: dict[str, Any], names: list[str], ids: _SheetIds) -> None:
    for scope in list(student["ids"]):
        platform, _, name = scope.partition(" ")
        if name in names:
            student["ids"][f"{platform} {ids[name]}"] = student["ids"].pop(scope)
    for file in (file for files in student["work"].values() for file in files):
        file["sheet"] = file["sheet"] and ids[file["sheet"]]
    student["work"], student["late"] = ids.refile(student["work"]), ids.refile(student["late"])
    student["entered"] = {
        ids[name]: {
            _exercise(number): {_field(column): text for column, text in entry.items()}
            for number, entry in by_number.items()
        }
        for name, by_number in student["entered"].items()
    }


def _upgrade_row(row: dict[str, Any], ids: _SheetIds) -> None:
    student, name, *number = row["key"]
    row["cells"] = dict(zip(("student", "sheet", "exercise"), row["key"])) | row["cells"]
    row["key"] = [student, ids[name], *map(_exercise, number)]
    if not number:
        row["fields"] = {c: _field(c) for c in row["cells"] if _field(c) != c}
        row["limits"] |= {"total": None, "override": None}
