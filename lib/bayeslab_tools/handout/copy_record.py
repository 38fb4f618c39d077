"""The record in a copy of the course: where it came from, and what each file held at the time."""

import json
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

from bayeslab_data import writing
from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout.selection import Selection
from bayeslab_tools.handout.versions import CellDigests, Version
from bayeslab_tools.migrations import start_record

NAME = ".bayeslab-start.json"
FORMAT = 2


@dataclass(eq=False)
class Tracked:
    name: str  # in the course, when it was last taken from there
    path: str  # in the copy, where it was last seen
    id: str = ""  # of a lesson or a sheet
    digest: str = ""  # of a file's bytes, or of a notebook's text
    written: str = ""  # the digest of the bytes
    versions: list[Version] = field(default_factory=list)  # the last few, oldest first


@dataclass
class CopyRecord:
    source: str | None = None  # None for the course that came with bayeslab, and for a handout
    is_handout: bool = False  # made from a master copy, to which it must not lead back
    may_be_handout: bool = False
    has_notes: bool = False  # its decks have their speaker notes and their plans
    selection: Selection | None = None
    files: list[Tracked] = field(default_factory=list)

    def save(self, folder: Path) -> None:
        text = json.dumps({"format": FORMAT, **vars(self)}, default=vars)
        writing.replace(folder / NAME, text.encode())


def read(folder: Path) -> CopyRecord | None:
    """The record of `folder`, or None if it has none."""
    try:
        stored = json.loads((folder / NAME).read_bytes())
        if stored["format"] > FORMAT:
            raise CourseError(f"{folder} was made by a newer bayeslab: please upgrade")
        return _checked(start_record.upgraded(stored) if stored["format"] == 1 else stored)
    except FileNotFoundError:
        return None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise CourseError(
            f"{folder / NAME} is damaged, so it is not known where this copy came from. Put it "
            "back from a backup. Or delete it and run the command that made this copy again, with "
            "the same --from and --lessons if it had them. No notebook is replaced by that"
        ) from None


def _checked(stored: dict[str, Any]) -> CopyRecord:
    record = CopyRecord(
        source=stored["source"],
        is_handout=bool(stored.get("is_handout")),
        may_be_handout=bool(stored["may_be_handout"]),
        has_notes=bool(stored.get("has_notes")),
        selection=Selection(**stored["selection"]) if stored["selection"] else None,
        files=[Tracked(**each) for each in stored["files"]],
    )
    texts = [record.source or "", record.selection.typed if record.selection else ""]
    for entry, each in zip(record.files, stored["files"]):
        entry.versions = [
            Version(**version | {"cells": [CellDigests(**c) for c in version["cells"]]})
            for version in each["versions"]
        ]
        texts += [entry.name, entry.id, entry.digest]
        path = PureWindowsPath(entry.path)  # which knows both kinds of slash
        if path.root or ".." in path.parts or Path(entry.path).drive:
            raise ValueError("a file outside the copy")
    if not all(isinstance(text, str) for text in texts):
        raise TypeError("not text")
    return record
