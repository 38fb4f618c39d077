"""List the files in a folder or zip of submissions. Zips are read in memory, never unpacked."""

import io
import os
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bayeslab_data.decoding import decode
from bayeslab_tools import zips
from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout.contents import is_clutter
from bayeslab_tools.marking import PROGRESS

MOST_FILE_BYTES = 50_000_000  # of a notebook, or of a zip inside the zip
MOST_BESIDE_BYTES = 20_000_000  # of the modules and data files of one notebook
NOTEBOOK_SUFFIX = re.compile(r"(?i)\.ipynb(\.json|\.txt)?$")  # browsers add the second part
METADATA = "submission_metadata.yml"
_MAY_BE_A_NOTEBOOK = re.compile(r"(?i)\.(json|txt)$")
_DOCUMENT = re.compile(r"(?i)\.(pdf|docx?|odt|rtf|pages|pptx?|html?)$")


@dataclass(frozen=True)
class Upload:
    """A file, or an empty folder. It has no content if it is a document, or cannot be taken."""

    parts: tuple[str, ...]
    content: bytes | None = None
    trouble: tuple[str, str] | None = None  # a status, and the reason for it

    @property
    def is_clutter(self) -> bool:
        return is_clutter(self.parts[-1])

    @property
    def is_notebook(self) -> bool:
        """Browsers and editors also save a notebook as .json or .txt."""
        if self.trouble or NOTEBOOK_SUFFIX.search(self.parts[-1]):
            return True
        return bool(_MAY_BE_A_NOTEBOOK.search(self.parts[-1])) and _has_cells(self.content or b"")


def is_document(name: str) -> bool:
    """Whether a file is for a person to read, and of no use to code."""
    return bool(_DOCUMENT.search(name))


def is_installed_package(parts: tuple[str, ...]) -> bool:
    """Some students hand in their whole environment, with many thousands of files."""
    return "site-packages" in parts[:-1]


def _is_left_unread(parts: tuple[str, ...]) -> bool:
    return is_document(parts[-1]) or is_installed_package(parts)


def _has_cells(content: bytes) -> bool:
    opening = decode(content[:100_000]).text
    has_a_cell = '"cells"' in opening and '"cell_type"' in opening
    return opening.lstrip().startswith("{") and (has_a_cell or '"nbformat"' in opening)


def find(source: Path, out: Path) -> Iterator[Upload]:
    if source.is_dir():
        yield from _in_folder(source, out)
    elif not source.exists():
        raise CourseError(f"there is no folder or zip {source}")
    elif source.suffix.lower() in (".ipynb", ".json", ".txt", ".py", ".html", ".pdf"):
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
            Upload((*parts, zips.tidy_name(each))) for each in folders + files if is_clutter(each)
        )
        folders[:] = [
            folder
            for folder in sorted(folders)
            if not is_clutter(folder)
            and (here / folder).resolve() not in visited
            and not (here / folder / PROGRESS).exists()  # the results of another run
        ]
        files = sorted(file for file in files if not is_clutter(file))
        if parts and not files and not folders and here.resolve() not in out.resolve().parents:
            yield Upload((*parts, ""))
        for file in files:
            # A link among a student's files could lead to anybody's file on this machine.
            top, *inner = (here / file).relative_to(root).parts
            home = (root / top).resolve() if inner else root.resolve() / top
            is_link = (here / file).resolve() != home.joinpath(*inner)
            own = (*parts, zips.tidy_name(file))
            if is_link and not _is_work(own):
                yield Upload(own)
            else:
                yield from _on_disk(here / file, own)


def _on_disk(path: Path, parts: tuple[str, ...]) -> Iterator[Upload]:
    if _is_left_unread(parts) or not path.is_file():
        yield Upload(parts)
        return
    try:
        if _is_zip(parts):  # it may be the whole export, so it has the export's limits
            yield from _students_zip(path, parts, depth=0)
        else:
            with path.open("rb") as file:
                yield _file(parts, file.read(MOST_FILE_BYTES + 1))
    except OSError as error:
        yield _unreadable(parts, f"it cannot be read: {error.strerror}")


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
            if hidden := next(filter(is_clutter, inner), None):
                yield Upload(above + inner[: inner.index(hidden) + 1])
            elif member.is_dir():
                yield Upload((*parts, ""))
            elif _is_left_unread(parts) or (depth and _is_zip(parts)):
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
        yield _unreadable(parts, f"it cannot be unzipped: {reason}")
        return
    if _is_zip(parts) and len(content) <= MOST_FILE_BYTES:
        yield from _students_zip(io.BytesIO(content), parts, depth=1)
    else:
        yield _file(parts, content)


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


def _file(parts: tuple[str, ...], content: bytes) -> Upload:
    upload = Upload(parts, content)
    if not (upload.is_notebook or _is_work(parts)):
        return upload if len(content) <= MOST_BESIDE_BYTES else Upload(parts)
    if len(content) > MOST_FILE_BYTES:
        return Upload(parts, trouble=("too large", f"it is over {MOST_FILE_BYTES / 1e6:.0f} MB"))
    return upload


def _unreadable(parts: tuple[str, ...], reason: str) -> Upload:
    return Upload(parts, trouble=("corrupt file", reason) if _is_work(parts) else None)


def _is_zip(parts: tuple[str, ...]) -> bool:
    return parts[-1].lower().endswith(".zip")


def _is_work(parts: tuple[str, ...]) -> bool:
    """Whether its name says that it is a notebook, or may hold or list some."""
    return _is_zip(parts) or parts[-1] == METADATA or bool(NOTEBOOK_SUFFIX.search(parts[-1]))
