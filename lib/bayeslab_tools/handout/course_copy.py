"""A student's copy of the course: add to it, repair it and update it, and lose none of their work.

Each file appears in one step, and is in the record by the time the next is begun.
"""

import contextlib
import json
import os
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from bayeslab_data import writing
from bayeslab_tools import edits, notebook_files
from bayeslab_tools.handout import merging
from bayeslab_tools.migrations import start_record
from bayeslab_tools.sheets import generate

# What each file held when it was handed out, to tell a student's changes from an upgrade's.
RECORD = ".bayeslab-start.json"
_RECORD = edits.Manifest(RECORD, indent=1)
_NOTEBOOK_START = b'{\n "cells"'


class Copy:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files = _RECORD.read(folder) or {}
        self.source: str | None = _RECORD.note(folder, "from", str)
        self.lessons: str | None = _RECORD.note(folder, "lessons", str)
        self._cells: dict[str, list[merging.Version]] = _RECORD.note(folder, "cells", dict) or {}

    def take(self, course: Path, names: list[Path], update: bool) -> dict[str, list[str]]:
        """Bring in these files, and list them by what was done, or by who has changed them."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self._save()  # so that even a copy that is cut short knows where it came from
        for path in (Path(RECORD), *names):
            notebook_files.remove_drafts(self.folder / path)
        kinds: dict[str, list[str]] = {}
        for name in (name.as_posix() for name in names):
            kind, remark = self._take(name, (course / name).read_bytes(), update)
            kinds.setdefault(kind, []).append(name + remark)
        return kinds

    def _take(self, name: str, new: bytes, update: bool) -> tuple[str, str]:
        path, remark = self.folder / name, ""
        if not os.path.lexists(path):
            kind = "added"
            path.parent.mkdir(parents=True, exist_ok=True)
            writing.replace(path, new)
        else:
            try:
                present = path.read_bytes()
            except OSError:
                return "unknown", ""
            mark = _fingerprint(name, present)
            if name not in self.files and start_record.first_release(mark):
                self.files[name] = [mark]  # that release was killed before it wrote its record
            kind = edits.compare(mark, _fingerprint(name, new), self.files.get(name, []))
            if kind != "same" and self._is_cut_short(name, present, new):
                kind = "repaired"
                if present and not (path.suffix == ".ipynb" and new.startswith(present)):
                    remark = f" (what was there is kept as {notebook_files.keep_copy(path).name})"
                writing.replace(path, new)
            elif update and kind in ("outdated", "edited", "both"):
                kind, remark = self._update(name, present, new, kind)
        if kind in ("added", "same", "repaired", "updated", "merged"):
            self._note(name, new)
        return kind, remark

    def _is_cut_short(self, name: str, present: bytes, new: bytes) -> bool:
        """The first release wrote each file in place, and its record only at the end."""
        is_start, is_recorded = new.startswith(present), name in self.files
        if name.endswith(".ipynb"):
            is_other_start = present.startswith(_NOTEBOOK_START) and not is_recorded
            return (is_start or is_other_start) and not _notebook(present)
        return is_start and not (present and is_recorded)  # else its last rows were deleted

    def _update(self, name: str, present: bytes, new: bytes, kind: str) -> tuple[str, str]:
        path = self.folder / name
        mine, theirs = _notebook(present), _notebook(new)
        if name.endswith(".ipynb") and not theirs:
            return "broken", ""
        old = merging.origin(mine, self._versions(name)) if mine and theirs else []
        # The fingerprint does not see where slides begin, which is a lecturer's work too.
        is_unedited = _digests(mine) == merging.digests(old) if mine and old else kind == "outdated"
        if is_unedited:
            writing.replace(path, new)
            return "updated", ""
        if not (mine and theirs) or _digests(theirs) == merging.digests(old):
            return kind, ""
        is_lecturers = name.startswith("solutions/") or generate.is_untouched(mine)
        # With no version to go by, only a sheet's answer cells show what is the student's.
        is_sheet = any(map(merging.is_answer, theirs.cells))
        if is_lecturers or not (old or (kind == "both" and is_sheet)):
            return kind, ""
        merged, clashes = merging.merge(mine, theirs, old)
        kept = notebook_files.keep_copy(path)
        notebook_files.write(merged, path)
        look = f'; look for "From the update" in {clashes} of its cells' if clashes else ""
        return "merged", f" (your old file is {kept.name}{look})"

    def _versions(self, name: str) -> list[merging.Version]:
        recorded = self.files.get(name, [""])[-1]
        return self._cells.get(name) or start_record.first_release(recorded)

    def _note(self, name: str, new: bytes) -> None:
        before = self.files.get(name), self._cells.get(name)
        if notebook := _notebook(new):
            cells = merging.version(notebook)
            self._cells[name] = [*(each for each in self._versions(name) if each != cells), cells]
        self.files[name] = [_fingerprint(name, new)]
        if before != (self.files[name], self._cells.get(name)):
            self._save()

    def _save(self) -> None:
        notes = {"from": self.source, "lessons": self.lessons, "cells": self._cells}
        _RECORD.write(self.folder, self.files, notes)


def _notebook(content: bytes) -> NotebookNode | None:
    """Read as it stands: validation would invent ids for the cells that have none."""
    try:
        notebook = nbformat.reader.reads(content.decode("utf-8-sig"))
        merging.version(notebook)
    except (ValueError, LookupError, TypeError, AttributeError, nbformat.ValidationError):
        return None
    return notebook


def _digests(notebook: NotebookNode) -> list[str]:
    return merging.digests(merging.version(notebook))


def _fingerprint(name: str, content: bytes) -> str:
    if name.endswith(".ipynb"):
        with contextlib.suppress(ValueError, LookupError, TypeError):
            return edits.fingerprint("".join(c["source"]) for c in json.loads(content)["cells"])
    return edits.digest(content)
