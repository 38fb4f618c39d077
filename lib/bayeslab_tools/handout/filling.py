"""What `bayeslab start` takes into a folder, from where, and what it then says."""

import contextlib
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bayeslab_tools import identity, notebook_files
from bayeslab_tools.decks import currency
from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout import contents, copy_record, editions, selection
from bayeslab_tools.handout.copy_record import CopyRecord
from bayeslab_tools.handout.course_copy import Copy
from bayeslab_tools.handout.editions import Edition

_HEADINGS = {
    "added": "Added:",
    "restored": "Put back as the course has them:",
    "repaired": "Cut short by an earlier copy, and now whole:",
    "renamed": "Renamed, as they are in the course:",
    "updated": "Updated:",
    "merged": "Updated, with your work carried over:",
    "edited": "Changed by you, and left alone:",
    "deleted": "Deleted by you, and not brought back:",
    "outdated": "The course now has another version of these, which you have not edited:",
    "both": "The course now has another version of these, and you have edited yours:",
    "unknown": "Not the same as the course's version, and left alone:",
    "blocked": "Not renamed, because another file has the new name:",
    "waiting": "Not added, because another notebook of the course still has the name:",
    "withdrawn": "No longer in the course, and left alone:",
    "left out": "Not copied, as neither named like 01_topic.ipynb nor in data/ or images/:",
    "held back": "Not copied, as a deck needs every lesson that its plan names, and at least one:",
    "remarks": "Not as they are in the source:",
    "stale": "Older than their lessons or plans. In your copy, run `bayeslab refresh lectures`:",
}
_HANDOUT = "As a handout, it does not remember its source, which may hold solutions or later weeks."
_NO_WAY_BACK = "To bring in more, name your lecturer's folder or zip with --from."


class NoSource(CourseError):
    """It is not known where to take the course from."""


@dataclass(frozen=True)
class StartOptions:
    source: str | None
    lessons: str | None
    solutions: bool
    notes: bool
    update: bool
    restore: Sequence[str]
    is_for_others: bool  # a folder was named, and is not to be opened


def fill(folder: Path, options: StartOptions) -> bool:
    """Make or update the copy, and say whether every file could be taken."""
    try:
        record = copy_record.read(folder) or CopyRecord()
    except CourseError as error:
        raise NoSource(error) from None
    source = options.source or record.source
    if options.update and not (source or record.files or contents.notebooks(folder)):
        raise CourseError(f"there is no copy to update in {folder}: name the folder that has yours")
    if not options.source and record.is_handout:
        return _stay(folder, options, _HANDOUT)
    if not options.source and source and not _can_be_read(source):
        if record.may_be_handout:
            return _stay(folder, options, "The folder that it came from is not there now.")
        raise NoSource(
            f"this copy came from {source}, which is not there now: give its new place as --from"
        )
    with editions.opened(Path(source or notebook_files.course_folder())) as course:
        if course.resolve() == folder:
            if options.source:
                raise CourseError(f"{course} is the source itself: name a folder for the copy")
            return True
        edition = Edition(course, notes=options.notes or record.has_notes)
        copy = Copy(folder, record, edition)
        if record.is_handout and edition.is_handout and edition.record and edition.record.selection:
            record.selection = None  # a student works in last week's handout, and has this week's
        if not options.source and source and _leads_to_a_master(copy, edition):
            record.source, record.is_handout, record.may_be_handout = None, True, False
            with contextlib.suppress(OSError):  # a student may only be able to read it
                record.save(folder)
            return _stay(folder, options, "It came from a master copy, which it has now forgotten.")
        names = _wanted(copy, edition, options)
        restore = [_named(word, copy, edition, names) for word in options.restore]
        if options.source:
            _remember(record, options, edition, names)
        record.has_notes |= options.notes
        # A plan that is asked for must arrive with the deck that was built from it.
        renew = [name for name in names if options.notes and contents.is_lecture(name)]
        copy.take([name for name in names if name in edition.files], options.update, restore, renew)
        decks = (n for n in edition.notebooks if contents.is_lecture(n) and n not in names)
        if options.lessons and (held_back := [name.as_posix() for name in decks]):
            copy.report["held back"] = held_back
        if options.source and (strays := editions.left_out(course)):
            copy.report["left out"] = strays
    for name, remark in edition.files.remarks.items():
        if (options.solutions or contents.is_lecture(name)) and name not in edition.files:
            copy.report.setdefault("remarks", []).append(f"{name.as_posix()}: {remark}")
    if options.update and (stale := currency.DeckCheck(folder).stale()):
        copy.report["stale"] = [f"{contents.LECTURES}/{plan.stem}.ipynb" for plan in stale]
    _report(copy, source, options)
    refused = {why: None for name, why in edition.files.refused.items() if name in names}
    if refused:
        print("These could not be taken from the course:", *refused, sep="\n  ", file=sys.stderr)
    return not refused


def _can_be_read(source: str) -> bool:
    """On another system, a remembered path may not even be an absolute one."""
    return os.path.isabs(source) and os.access(source, os.R_OK)


def _stay(folder: Path, options: StartOptions, why: str) -> bool:
    if options.restore:
        raise CourseError(f"nothing can be restored in {folder}. {why} {_NO_WAY_BACK}")
    print(f"Your copy of the course is in {folder}", why, _NO_WAY_BACK, sep="\n")
    return True


def _leads_to_a_master(copy: Copy, edition: Edition) -> bool:
    """Whether the remembered source holds what this folder must not fetch without --from."""
    if edition.is_handout:
        copy.record.may_be_handout = False
    if not copy.record.may_be_handout:
        return False
    chosen = _selected(copy, edition)
    has_solutions = any(entry.name.startswith("solutions/") for entry in copy.record.files)
    return edition.withholds([n for n in chosen if has_solutions or n.parts[0] != "solutions"])


def _remember(
    record: CopyRecord, options: StartOptions, edition: Edition, names: list[Path]
) -> None:
    """A copy remembers its source, unless that would lead a student to the master copy."""
    # The manual's command for a handout makes one, even if the source holds nothing back as yet.
    is_first = not (record.files or edition.is_handout)
    is_new_week = options.lessons and (record.may_be_handout or record.source != options.source)
    is_handing_out = options.is_for_others and options.update and (is_first or is_new_week)
    is_still_one = record.is_handout and not edition.is_handout
    record.is_handout = bool(is_handing_out or is_still_one or edition.withholds(names))
    record.source = None if record.is_handout else options.source
    record.may_be_handout = False


def _selected(copy: Copy, edition: Edition) -> list[Path]:
    names = [*edition.files, *edition.files.refused]
    if not (chosen := copy.record.selection):
        return names
    ids = {name: edition.ids.get(name, "") for name in names if editions.is_notebook(name)}
    ids = {name: id for name, id in ids.items() if not contents.is_lecture(name)}
    for name in ids:
        entry = copy.entries.get(name)
        ids[name] = ids[name] or (entry.id if entry else name.as_posix())
    if chosen.vacant is None:  # version 0.2 remembered only the numbers
        chosen.resume(
            {entry.id: Path(entry.name) for entry in copy.record.files if entry.id},
            {
                ids[name]: [*identity.former_names(notebook, name), name.stem][0]
                for name, notebook in edition.notebooks.items()
                if name in ids
            },
        )
    for name, entry in copy.entries.items():  # one that was renamed before it had an id has another
        if name in ids and entry.id in chosen.chosen:
            chosen.chosen[ids[name]] = chosen.chosen[entry.id]
    kept = chosen.among(ids)

    def is_chosen(name: Path) -> bool:
        if contents.is_lecture(name):  # any part of a deck could give away a later week
            used = edition.lessons_of(name)
            return bool(used) and used <= {ids[each] for each in kept}
        return name in kept or name not in ids

    return list(filter(is_chosen, names))


def _wanted(copy: Copy, edition: Edition, options: StartOptions) -> list[Path]:
    record = copy.record
    if options.lessons is not None:
        before = record.selection.chosen if record.selection else {}
        record.selection = selection.Selection(options.lessons)
        record.selection.vacant = sorted(record.selection.numbers())
        for name, entry in list(copy.entries.items()):  # asked for anew, a deleted one comes back
            if before.get(entry.id) is False and not copy.has(entry):
                record.files.remove(copy.entries.pop(name))
    # Solutions that were asked for earlier are still corrected.
    return [
        name
        for name in _selected(copy, edition)
        if name.parts[0] != "solutions"
        or options.solutions
        or ((options.update or options.restore) and name in copy.entries)
    ]


def _named(word: str, copy: Copy, edition: Edition, names: list[Path]) -> Path:
    """The course's file that `word` names, as the course or the reader calls it."""
    typed = Path(word)
    with contextlib.suppress(ValueError):  # as the shell completes it, from outside the copy
        typed = typed.resolve().relative_to(copy.folder)
    for name in (name for name in names if name in edition.files):
        entry = copy.entries.get(name)
        known = [name, *([Path(entry.name), Path(entry.path)] if entry else [])]
        if typed in known or Path(f"{typed}.ipynb") in known:
            return name
    near = [name.as_posix() for name in names if typed.stem in name.name]
    hint = f". Did you mean {' or '.join(near)}?" if near else ""
    raise CourseError(f"the course has no file {word} to restore{hint}")


def _report(copy: Copy, source: str | None, options: StartOptions) -> None:
    kinds = dict(copy.report)
    origin = f" from {source}" if source else ""
    if kinds.keys() - {"left out", "held back", "remarks"} == {"added"}:
        print(f"Copied the course{origin}, {len(kinds.pop('added'))} files, into {copy.folder}")
    else:
        print(f"Your copy of the course{origin} is in {copy.folder}")
        if not kinds.keys() & {"added", "restored", "repaired", "renamed", "updated", "merged"}:
            nothing = "Nothing was added" if "deleted" in kinds else "Nothing was missing"
            print(nothing + (", and nothing was updated." if options.update else "."))
    for kind, heading in _HEADINGS.items():
        if kind in kinds:
            print(heading, *kinds[kind], sep="\n  ")
    if "renamed" in kinds:
        print("If a renamed file is open in JupyterLab, close it, and open it under its new name.")
    if kinds.keys() & {"updated", "merged", "restored"}:
        print("If one of these is open in JupyterLab, choose File > Reload Notebook from Disk.")
    is_behind = kinds.keys() & {"outdated", "both", "waiting"}
    if is_behind and not options.update:
        print("To get the new versions, with your work carried over, add --update.")
    if (is_behind and options.update) or kinds.keys() & {"unknown", "deleted"}:
        print("To get the course's version of a file, add --restore FILE. Yours is kept.")
    if copy.record.has_notes and options.is_for_others and contents.plans(copy.folder):
        print("Its decks have their speaker notes and their plans, and will after each update.")
    if copy.record.is_handout:
        print(_HANDOUT, "Give --from each time.")
        backups = sorted(path.name for path in copy.folder.rglob("*.edited-*"))
        if backups and options.is_for_others:
            print("Before you share it, move out these old files:", *backups, sep="\n  ")
