"""A student's copy of the course: add to it, repair it and update it, and lose none of their work.

Each file appears in one step, and each notebook is in the record by the time the next is begun.
"""

import contextlib
import json
import os
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from nbformat import NotebookNode

from bayeslab_data import writing
from bayeslab_tools import edits, notebook_files
from bayeslab_tools.decks import record as deck_record
from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout import copy_record, merging, pairing, tracking, versions
from bayeslab_tools.handout.copy_record import CopyRecord, Tracked
from bayeslab_tools.handout.editions import Edition
from bayeslab_tools.migrations import start_record
from bayeslab_tools.sheets import generate

_NOTEBOOK_START = b'{\n "cells"'
_MOST_VERSIONS = 4  # a tab that was left open may save an earlier one over an update
Report = dict[str, list[str]]  # the files, by what was done or by who has changed them


class Copy:
    def __init__(self, folder: Path, record: CopyRecord, edition: Edition) -> None:
        self.folder, self.record, self._edition = folder, record, edition
        self.report: Report = {}
        tracking.locate(folder, record.files)
        if not any(map(self.has, record.files)):  # an emptied folder is a fresh start
            record.files = []
        offered = [*edition.files, *edition.files.refused]
        self.entries = tracking.entries_for(offered, edition.notebooks, record.files)

    def has(self, entry: Tracked | None) -> bool:
        return bool(entry and entry.path and os.path.lexists(self.folder / entry.path))

    def take(
        self,
        names: list[Path],
        update: bool,
        restore: Collection[Path] = (),
        renew: Collection[Path] = (),
    ) -> None:
        """Bring in these files of the course. Those in `renew` are updated in any case."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self.record.save(self.folder)  # so that a copy that is cut short knows where it came from
        for path in {copy_record.NAME, *map(str, names), *(e.path for e in self.record.files)}:
            notebook_files.remove_drafts(self.folder / path)
        for name in restore:
            self._forget(name)
        if update:
            self._rename(names)
        for name in names:
            if name in restore and name not in self.entries and (self.folder / name).is_file():
                kind, remark = self._put_back(name)
            else:
                kind, remark = self._take(name, update or name in renew)
            entry = self.entries.get(name)
            shown = entry.path if entry and self.has(entry) else name.as_posix()
            if kind in ("added", "updated") and name in self._edition.files.remarks:
                self._say("remarks", f"{shown}: {self._edition.files.remarks[name]}")
            self._say(kind, shown + remark)
        for entry in self.record.files:
            if update and self.has(entry) and entry not in self.entries.values():
                self._say("withdrawn", entry.path)
        self.record.save(self.folder)

    def _say(self, kind: str, line: str) -> None:
        self.report.setdefault(kind, []).append(line)

    def _forget(self, name: Path) -> None:
        if self._is_anothers(name):
            raise CourseError(f"{name} is now another notebook: add --update, or rename that file")
        if entry := self.entries.pop(name, None):
            self.record.files.remove(entry)

    def _put_back(self, name: Path) -> tuple[str, str]:
        path, new, remark = self.folder / name, self._edition.files[name], ""
        if path.read_bytes() != new:
            remark = f" (your old file is {notebook_files.keep_copy(path).name})"
            writing.replace(path, new)
        self._note(name)
        return "restored", remark

    def _is_anothers(self, name: Path) -> bool:
        others = (entry for entry in self.record.files if entry is not self.entries.get(name))
        return any(entry.path == name.as_posix() and self.has(entry) for entry in others)

    def _rename(self, names: list[Path]) -> None:
        """Follow the course's new names, except where the reader has chosen a name."""
        moving = {
            name.as_posix(): entry
            for name in names
            if (entry := self.entries.get(name)) and self.has(entry)
            if entry.path == entry.name != name.as_posix()
        }
        former = {name: entry.name for name, entry in moving.items()}
        while moving:
            holders = {entry.path: entry for entry in moving.values()}
            name = min(moving, key=lambda name: name in holders)
            entry, target = moving.pop(name), self.folder / name
            if name in holders:  # they swap names, so one must step aside
                self._move(holders[name], f"{name.removesuffix('.ipynb')}-moved.ipynb")
            is_only_case = target.exists() and target.samefile(self.folder / entry.path)
            if os.path.lexists(target) and not is_only_case:
                self._say("blocked", f"{entry.path} (the course now calls it {name})")
            else:
                self._move(entry, name)
                self._say("renamed", f"{former[name]} is now {name}")

    def _move(self, entry: Tracked, name: str) -> None:
        source, target = self.folder / entry.path, self.folder / name
        if target.exists() and not target.samefile(source):
            raise CourseError(f"{target} is in the way: rename it, and run this command again")
        source.rename(target)
        entry.name = entry.path = name
        self.record.save(self.folder)

    def _take(self, name: Path, update: bool) -> tuple[str, str]:
        entry, new, remark = self.entries.get(name), self._edition.files[name], ""
        if entry and not self.has(entry):
            return "deleted", ""
        if not entry and self._is_anothers(name):
            return "waiting", ""
        path = self.folder / (entry.path if entry else name)
        if not os.path.lexists(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            writing.replace(path, new)
            self._note(name)
            return "added", ""
        try:
            present = path.read_bytes()
        except OSError:
            return "unknown", ""
        mark = _fingerprint(name, present)
        if not entry and (shipped := start_record.first_release(mark)):
            entry = self._entry(name)  # that release was killed before it wrote its record
            entry.digest, entry.versions = mark, shipped
        kind = edits.compare(mark, _fingerprint(name, new), [entry.digest] if entry else [])
        if kind != "same" and _is_cut_short(name, present, new, is_recorded=bool(entry)):
            if present and not (path.suffix == ".ipynb" and new.startswith(present)):
                remark = f" (what was there is kept as {notebook_files.keep_copy(path).name})"
            writing.replace(path, new)
            self._note(name)
            return "repaired", remark
        if update and entry and present != new:
            return self._update(name, entry, present, kind)
        if present == new or (kind == "same" and not entry):
            self._note(name)
        if not update and entry and entry.path == entry.name != name.as_posix():
            return "both" if kind in ("edited", "both") else "outdated", f" (now {name.name})"
        return kind, ""

    def _update(self, name: Path, entry: Tracked, present: bytes, kind: str) -> tuple[str, str]:
        mine, theirs = tracking.parsed(present), self._edition.notebooks.get(name)
        if edits.digest(present) == entry.written or (not theirs and kind == "outdated"):
            return self._take_whole(name, entry, keep=False)
        if not (mine and theirs):
            return kind, ""
        if deck_record.is_untouched(mine):
            return self._update_deck(name, entry, mine, kind)
        base = versions.origin(mine, entry.versions)
        if not base and kind in ("same", "outdated"):
            return self._take_whole(name, entry, self._has_results(name, entry, mine))
        base = base or start_record.version_from(entry.digest, mine, theirs)
        is_edited = not (base and base.says_the_same(versions.of(mine)))
        is_news = not base.says_the_same(versions.of(theirs)) if base else kind == "both"
        # A handout from version 0.2 may still hold outputs that must not go out.
        if not is_news and (is_edited or entry.written or not self.record.is_handout):
            return kind, ""
        # With no version to go by, only a sheet's answer cells show what is the student's.
        is_sheet = name.parts[0] == "exercises" and any(map(pairing.is_answer, theirs.cells))
        is_lecturers = is_edited and generate.is_untouched(mine) and kind in ("edited", "both")
        if is_lecturers or not (base or is_sheet):
            return kind, ""
        if name.parts[0] == "solutions" and is_edited:
            with contextlib.suppress(CourseError):  # so that the author's own exercises have ids
                generate.label(mine, name.stem)
        merged = merging.merge(mine, theirs, base)
        if versions.of(merged.notebook).says_the_same(versions.of(theirs)):
            return self._take_whole(name, entry, not base or self._has_results(name, entry, mine))
        kept = notebook_files.keep_copy(self.folder / entry.path)
        notebook_files.write(merged.notebook, self.folder / entry.path)
        self._note(name, merged.notebook)
        return "merged", _merge_remark(name, kept, merged)

    def _update_deck(
        self, name: Path, entry: Tracked, mine: NotebookNode, kind: str
    ) -> tuple[str, str]:
        """Nobody has written in this deck. One that was built here is left for refresh."""
        if kind == "both":
            return kind, " (it is built from its plan, so refresh it)"
        is_as_given = deck_record.of(mine) == deck_record.of(self._edition.notebooks[name])
        if kind not in ("same", "outdated") or is_as_given:
            return kind, ""
        return self._take_whole(name, entry, self._has_results(name, entry, mine))

    def _has_results(self, name: Path, entry: Tracked, mine: NotebookNode) -> bool:
        """Whether the reader has run it, and it shows something that the course did not."""
        known = [version.outputs for version in entry.versions]
        with contextlib.suppress(CourseError):  # as it lies in the source, with any outputs
            known.append(versions.outputs(notebook_files.read(self._edition.folder / name)))
        shown = versions.outputs(mine)
        return shown not in ("", *known) and not start_record.were_shipped(shown)

    def _take_whole(self, name: Path, entry: Tracked, keep: bool) -> tuple[str, str]:
        path, remark = self.folder / entry.path, ""
        if keep:
            remark = f" (your results are in {notebook_files.keep_copy(path).name})"
        writing.replace(path, self._edition.files[name])
        self._note(name)
        return "updated", remark

    def _entry(self, name: Path) -> Tracked:
        if name not in self.entries:
            self.entries[name] = Tracked(name.as_posix(), name.as_posix())
            self.record.files.append(self.entries[name])
        return self.entries[name]

    def _note(self, name: Path, merged: NotebookNode | None = None) -> None:
        """Record that the copy's file now has all that the course's version has."""
        entry, new = self._entry(name), self._edition.files[name]
        before = dict(vars(entry))
        if entry.path == name.as_posix():
            entry.name = entry.path
        entry.id = self._edition.ids.get(name, "")
        entry.digest, entry.written = _fingerprint(name, new), edits.digest(new)
        if notebook := self._edition.notebooks.get(name):
            version = replace(versions.of(notebook), mark=versions.mark(merged or notebook))
            earlier = [each for each in entry.versions if each != version]
            entry.versions = [*earlier, version][-_MOST_VERSIONS:]
        if entry.id and before != vars(entry):
            self.record.save(self.folder)


def _merge_remark(name: Path, kept: Path, merged: merging.Merged) -> str:
    parts = [f"your old file is {kept.name}"]
    if merged.notes:
        places = "one place" if merged.notes == 1 else f"{merged.notes} places"
        parts.append(f'look for "From the update" in {places}')
    if merged.left_out:
        cells = "a cell" if merged.left_out == 1 else f"{merged.left_out} cells"
        parts.append(f"what you deleted stays deleted, though the course changed {cells} there")
    if merged.is_reordered:
        parts.append("you and the course both moved cells, and your order stays")
    if name.parts[0] == "solutions":
        parts.append("refresh it")
    return f" ({'; '.join(parts)})"


def _is_cut_short(name: Path, present: bytes, new: bytes, is_recorded: bool) -> bool:
    """The first release wrote each file in place, and its record only at the end."""
    is_start = new.startswith(present)
    if name.suffix == ".ipynb":
        is_other_start = present.startswith(_NOTEBOOK_START) and not is_recorded
        return (is_start or is_other_start) and not tracking.parsed(present)
    return is_start and not (present and is_recorded)  # else its last rows were deleted


def _fingerprint(name: Path, content: bytes) -> str:
    if name.suffix == ".ipynb":
        with contextlib.suppress(ValueError, LookupError, TypeError):
            return edits.fingerprint("".join(c["source"]) for c in json.loads(content)["cells"])
    return edits.digest(content)
