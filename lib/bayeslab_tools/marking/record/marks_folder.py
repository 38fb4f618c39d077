"""The folder of results. One run at a time may use it, and nothing that a person wrote is lost."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import filelock

from bayeslab_data import writing
from bayeslab_tools import edits, notebook_files
from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking import PROGRESS
from bayeslab_tools.marking.console import say, say_list
from bayeslab_tools.marking.record import by_hand, printed, record_file
from bayeslab_tools.marking.record.printed import Cells
from bayeslab_tools.marking.record.record import Record

RESULT_FORMAT = 3
DIGITS = 32  # of the digests in this folder
_REPORTS = edits.Manifest(f"{PROGRESS}/reports.json", key="data")


class Busy(CourseError):
    """Another run has the folder."""


class MarksFolder:
    """A context manager that holds the folder's lock. The system frees it if the run is killed."""

    def __init__(self, path: Path, wait: float = 0) -> None:
        """`wait` is for how many seconds to try for the lock."""
        self.path, self._wait = path, wait
        self.unknown_rows: dict[str, list[tuple[str, Cells]]] = {}  # by table; see recovery.py
        self._lock: filelock.BaseFileLock | None = None
        self._read: dict[str, str] = {}  # the digest of each table when it was last read
        self._absorbed: dict[str, str] = {}  # the same, if all that was typed is in the record

    def __enter__(self) -> Self:
        self._record_at_first = self._digest_of(record_file.NAME)
        if (self.path / PROGRESS).is_dir():  # a run that is refused should make no folder
            self._take_lock()
        return self

    def __exit__(self, *_: object) -> None:
        if self._lock:
            self._lock.release()

    def prepare(self) -> None:
        """Make the folder, and see now, not after a long wait, that it can be written."""
        if not self._lock:
            (self.path / PROGRESS).mkdir(parents=True, exist_ok=True)
            self._take_lock()
            if self._digest_of(record_file.NAME) != self._record_at_first:
                raise Busy(f"another run has just written {self.path}: run this again")
        for path in map(self.path.joinpath, (*printed.KEYS, "files.csv", "gradebook.csv")):
            with _closed(path), contextlib.suppress(FileNotFoundError):
                path.open("r+b").close()

    def _take_lock(self) -> None:
        lock = filelock.FileLock(self.path / PROGRESS / "lock")
        try:
            lock.acquire(timeout=self._wait)
        except filelock.Timeout:
            raise Busy(
                f"another `bayeslab mark` is using {self.path}. Run this again when it has finished"
            ) from None
        self._lock = lock

    def _digest_of(self, name: str) -> str:
        path = self.path / name
        return edits.digest(path.read_bytes(), DIGITS) if path.exists() else ""

    def absorb(self, record: Record, *, recovering: bool = False) -> bool:
        """Enter what has been typed in the tables since they were last read. Say if any was."""
        has_news = False
        for table in printed.KEYS:
            present = self._digest_of(table)
            if not present or self._read.get(table) == present:
                continue
            self._read[table] = present
            found = by_hand.compare(record, self.path / table, table)
            if found.unknown and not recovering:
                raise self._behind_the_tables(found.unknown[0][0])
            self.unknown_rows[table] = found.unknown
            found.enter_in(record)
            has_news |= bool(found.edits)
            if found.is_whole and not found.unknown:
                self._absorbed[table] = present
            heading = f"{table} was saved from an older copy. To take these back, use the new one"
            say_list(heading, found.passed_over)
        return has_news

    def _behind_the_tables(self, where: str) -> CourseError:
        path = self.path / record_file.NAME
        cause = "is older than the table, or is another folder's" if path.exists() else "has gone"
        return CourseError(
            f"{where}, is not known, because {path} {cause}. So it is not known which marks were "
            "typed, and nothing has been changed.\nIf you have the record that goes with the "
            "table, put it back. Otherwise run this again with --recover, and give every download "
            "that came after the record. If the table is in the wrong folder, move it away."
        )

    def recall(self, label: str) -> Any:
        """The result that was stored under `label`, or None."""
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            stored = json.loads((self.path / PROGRESS / f"{label}.json").read_bytes())
            return stored["data"] if stored["format"] == RESULT_FORMAT else None
        return None

    def remember(self, label: str, data: Any) -> None:
        content = json.dumps({"format": RESULT_FORMAT, "data": data}).encode()
        writing.replace(self.path / PROGRESS / f"{label}.json", content)

    def publish(self, record: Record, files: dict[str, bytes]) -> None:
        """Write the record, and then the reports by their relative paths.

        In this order, an interruption leaves no table that the record does not know.
        """
        record_file.save(record, self.path)
        ours = _REPORTS.read(self.path) or {}
        try:
            for name, content in files.items():
                self._write(name, content, ours)
            # The page of a student who is no longer here, or an upload that is out of date.
            for name in ours.keys() - files.keys():
                is_inside = (self.path / name).resolve().is_relative_to(self.path.resolve())
                if is_inside and self._digest_of(name) in ours.pop(name):
                    (self.path / name).unlink()
        finally:
            _REPORTS.write(self.path, ours)

    def _write(self, name: str, content: bytes, ours: edits.Digests) -> None:
        path, new = self.path / name, edits.digest(content, DIGITS)
        written = [self._absorbed.get(name, ""), *ours.get(name, [])]
        change = edits.compare(self._digest_of(name) or new, new, written)
        if self.unknown_rows.pop(name, None) or change == "both":
            kept = notebook_files.keep_copy(path)
            say(f"{path} may hold edits that were not taken in, so it is kept as {kept.name}.")
        elif change == "edited":
            say(f"{path} has your edits and nothing new, so it is left alone.")
            return
        path.parent.mkdir(exist_ok=True)
        with _closed(path):
            writing.replace(path, content)
        ours[name] = [new]


@contextlib.contextmanager
def _closed(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise CourseError(
            f"cannot write {path}. If it is open in a spreadsheet, close it and run this again"
        ) from None
