"""The folder of results: it remembers finished work, and never loses what a person wrote in it."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bayeslab_data import writing
from bayeslab_tools import edits, notebook_files
from bayeslab_tools.errors import CourseError

PROGRESS = ".marking"
FORMAT = 2
_REPORTS = edits.Manifest(f"{PROGRESS}/reports.json", key="data")


class MarksFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        (path / PROGRESS).mkdir(parents=True, exist_ok=True)
        for table in ("marks.csv", "written.csv", "files.csv", "gradebook.csv"):
            with _closed(path / table), contextlib.suppress(FileNotFoundError):
                (path / table).open("r+b").close()  # now, as well as after the long wait

    def recall(self, label: str) -> Any:
        """The result that was stored under `label`, or None."""
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            stored = json.loads((self.path / PROGRESS / f"{label}.json").read_bytes())
            # In format 1, any mishap may have been the marker's own.
            if stored["format"] == FORMAT or (
                stored["format"] == 1 and not stored["data"]["notes"]
            ):
                return stored["data"]
        return None

    def remember(self, label: str, data: Any) -> None:
        content = json.dumps({"format": FORMAT, "data": data}).encode()
        writing.replace(self.path / PROGRESS / f"{label}.json", content)

    def publish(self, files: dict[str, bytes], absorbed: dict[str, str]) -> list[str]:
        """Write the reports, by relative path. Return what the lecturer should be told.

        `absorbed` has the digests of tables whose edits are all in the record.
        """
        ours = _REPORTS.read(self.path) or {}
        messages = []
        try:
            for name, content in files.items():
                path, new = self.path / name, digest(content)
                present = digest(path.read_bytes()) if path.exists() else new
                change = edits.compare(present, new, [absorbed.get(name, ""), *ours.get(name, [])])
                if change == "edited":
                    messages.append(f"{path} has your edits and nothing new, so it is left alone.")
                    continue
                if change == "both":
                    kept = notebook_files.keep_copy(path)
                    messages.append(f"{path} had been edited; that version is kept as {kept.name}.")
                path.parent.mkdir(exist_ok=True)
                with _closed(path):
                    writing.replace(path, content)
                ours[name] = [new]
            for path in self.path.glob("feedback/*"):  # of students who are no longer there
                name = f"feedback/{path.name}"
                if name not in files and name in ours and digest(path.read_bytes()) in ours[name]:
                    path.unlink()
        finally:
            _REPORTS.write(self.path, ours)
        return messages


@contextlib.contextmanager
def _closed(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise CourseError(
            f"cannot write {path}. If it is open in a spreadsheet, close it and run this again"
        ) from None


def digest(content: bytes) -> str:
    return edits.digest(content, digits=32)
