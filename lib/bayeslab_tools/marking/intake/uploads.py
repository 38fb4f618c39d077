"""List the files in a folder or zip of submissions. Zips are read in memory, never unpacked."""

import io
import os
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bayeslab_tools import zips
from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking import PROGRESS

MOST_FILE_BYTES = 50_000_000
NOTEBOOK_SUFFIX = re.compile(r"(?i)\.ipynb(\.json|\.txt)?$")  # browsers add the second part
METADATA = "submission_metadata.yml"


@dataclass(frozen=True)
class Upload:
    """A file, or an empty folder. Only notebooks and Gradescope's list are read."""

    parts: tuple[str, ...]
    content: bytes | None = None
    trouble: tuple[str, str] | None = None  # a status, and the reason for it

    @property
    def is_clutter(self) -> bool:
        return _is_clutter(self.parts[-1])


def find(source: Path, out: Path) -> Iterator[Upload]:
    if source.is_dir():
        yield from _in_folder(source, out)
    elif not source.exists():
        raise CourseError(f"there is no folder or zip {source}")
    elif NOTEBOOK_SUFFIX.search(source.name) or source.suffix in (".py", ".html", ".pdf"):
        yield from _on_disk(source, (zips.tidy_name(source.name),))
    else:
        try:
            unpacked = 0
            for upload in _in_zip(source, ()):
                unpacked += len(upload.content or b"")  # zips inside it declare nothing up front
                if unpacked > zips.MOST_BYTES:
                    raise CourseError(
                        f"the zip is too large: it unpacks to over {zips.MOST_BYTES / 1e6:,.0f} MB"
                    )
                yield upload
        except zips.ERRORS as error:
            raise CourseError(f"{source} is not a folder or a readable zip: {error}") from None


def _in_folder(root: Path, out: Path) -> Iterator[Upload]:
    def refuse(error: OSError) -> None:
        raise CourseError(f"cannot look inside {error.filename}: {error.strerror}")

    visited = {root.resolve(), out.resolve()}
    for name, folders, files in os.walk(root, onerror=refuse, followlinks=True):
        here = Path(name)
        parts = tuple(map(zips.tidy_name, here.relative_to(root).parts))
        visited.add(here.resolve())
        yield from (
            Upload((*parts, zips.tidy_name(each))) for each in folders + files if _is_clutter(each)
        )
        folders[:] = [
            folder
            for folder in sorted(folders)
            if not _is_clutter(folder)
            and (here / folder).resolve() not in visited
            and not (here / folder / PROGRESS).exists()  # the results of another run
        ]
        files = sorted(file for file in files if not _is_clutter(file))
        if parts and not files and not folders and here.resolve() not in out.resolve().parents:
            yield Upload((*parts, ""))
        for file in files:
            yield from _on_disk(here / file, (*parts, zips.tidy_name(file)))


def _on_disk(path: Path, parts: tuple[str, ...]) -> Iterator[Upload]:
    if not _is_wanted(parts) or not path.is_file():
        yield Upload(parts)
        return
    try:
        if _is_zip(parts):  # it may be the whole export, so it has the export's limits
            yield from _students_zip(path, parts, depth=0)
        else:
            with path.open("rb") as file:
                yield _notebook(parts, file.read(MOST_FILE_BYTES + 1))
    except OSError as error:
        yield Upload(parts, trouble=("corrupt file", f"it cannot be read: {error.strerror}"))


def _in_zip(source: Path | io.BytesIO, above: tuple[str, ...], depth: int = 0) -> Iterator[Upload]:
    with zipfile.ZipFile(source) as archive:
        members = archive.infolist()
        most_bytes = MOST_FILE_BYTES if depth else zips.MOST_BYTES
        size = sum(member.file_size for member in members)
        if size > most_bytes or len(members) > zips.MOST_FILES:
            raise CourseError(
                f"the zip is too large: it unpacks to {size / 1e6:,.0f} MB in {len(members):,} "
                f"files, and the limits are {most_bytes / 1e6:,.0f} MB and "
                f"{zips.MOST_FILES:,} files"
            )
        for member in sorted(members, key=lambda member: member.filename):
            inner = zips.member_parts(member)
            parts = above + inner
            if not inner:
                continue
            if hidden := next(filter(_is_clutter, inner), None):
                yield Upload(above + inner[: inner.index(hidden) + 1])
            elif member.is_dir():
                yield Upload((*parts, ""))
            elif not _is_wanted(parts) or (depth and _is_zip(parts)):
                yield Upload(parts)
            else:
                yield from _member(archive, member, parts)


def _member(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, parts: tuple[str, ...]
) -> Iterator[Upload]:
    try:
        # Other methods expand without bound, whatever size the zip declares.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it uses an unusual compression method")
        with archive.open(member) as file:
            content = file.read(MOST_FILE_BYTES + 1)
    except zips.ERRORS as error:
        reason = "it needs a password" if member.flag_bits & 1 else error
        yield Upload(parts, trouble=("corrupt file", f"it cannot be unzipped: {reason}"))
        return
    if _is_zip(parts) and len(content) <= MOST_FILE_BYTES:
        yield from _students_zip(io.BytesIO(content), parts, depth=1)
    else:
        yield _notebook(parts, content)


def _students_zip(
    source: Path | io.BytesIO, parts: tuple[str, ...], depth: int
) -> Iterator[Upload]:
    """A zip among the submissions counts as a folder, and its faults cost only its owner."""
    try:
        yield from _in_zip(source, parts, depth)
    except CourseError as error:
        yield Upload(parts, trouble=("too large", str(error)))
    except zips.ERRORS as error:
        yield Upload(parts, trouble=("corrupt file", f"it cannot be unzipped: {error}"))


def _notebook(parts: tuple[str, ...], content: bytes) -> Upload:
    if len(content) > MOST_FILE_BYTES:
        return Upload(parts, trouble=("too large", f"it is over {MOST_FILE_BYTES / 1e6:.0f} MB"))
    return Upload(parts, content)


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name in (
        "__MACOSX",
        "__pycache__",
        "Thumbs.db",
        "desktop.ini",
    )


def _is_zip(parts: tuple[str, ...]) -> bool:
    return parts[-1].lower().endswith(".zip")


def _is_wanted(parts: tuple[str, ...]) -> bool:
    return _is_zip(parts) or parts[-1] == METADATA or bool(NOTEBOOK_SUFFIX.search(parts[-1]))
