"""Find the course in a lecturer's folder or zip."""

import contextlib
import functools
import tempfile
import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path

from nbformat import NotebookNode

from bayeslab_tools import notebook_files, zips
from bayeslab_tools.decks import record as deck_record
from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout import contents, copy_record, outgoing, tracking

_DEEPEST = 3  # as in handout/course-main/notebooks


class Edition:
    """What a lecturer's folder gives to a copy."""

    def __init__(self, folder: Path, notes: bool = False) -> None:
        self.folder, self._gives_notes = folder, notes
        # A student may change the givens in a copy, and need not correct its text.
        self.files = outgoing.build(
            folder, solutions=True, notes=notes, strict=False, check_text=not self.is_handout
        )
        self.notebooks = {
            name: notebook
            for name, content in self.files.items()
            if is_notebook(name) and (notebook := tracking.parsed(content))
        }
        # A lesson that cannot go out yet must stay among those that --lessons chose.
        waiting = {
            name: notebook
            for name in self.files.refused
            if name.parent == Path() and is_notebook(name)
            if (notebook := _readable(folder / name))
        }
        self.ids = tracking.ids_of(self.notebooks | waiting)

    @functools.cached_property
    def record(self) -> copy_record.CopyRecord | None:
        try:
            return copy_record.read(self.folder)
        except CourseError:
            return None

    @property
    def is_handout(self) -> bool:
        """Whether `start` made it for students. Solutions that were put in by hand are theirs."""
        record = self.record
        if not record or not (record.is_handout or record.source):
            return False
        is_authors = not record.is_handout and (
            record.has_notes or any(entry.name.startswith("solutions/") for entry in record.files)
        )
        return not (is_authors or (self.folder / contents.PRIVATE).is_dir())

    def withholds(self, taken: Collection[Path]) -> bool:
        """Whether it is a master copy: it has more than those who get `taken` are meant to see."""
        if self.is_handout:
            return False
        everything = contents.files(self.folder, solutions=True, notes=True)
        rest = set(everything) - set(taken) - set(self.files.refused)
        return bool(rest) or (self.folder / contents.PRIVATE).is_dir() or self._keeps_notes()

    def _keeps_notes(self) -> bool:
        """A deck that was made by hand can have speaker notes, and no plan."""
        names = [] if self._gives_notes else filter(contents.is_lecture, self.notebooks)
        decks = (notebook_files.read(self.folder / name) for name in names)
        return any(notebook_files.is_note(cell) for deck in decks for cell in deck.cells)

    def lessons_of(self, name: Path) -> set[str]:
        """The ids of the lessons that a deck uses, given its name or its plan's."""
        deck = name.with_suffix(".ipynb")
        try:
            return deck_record.lesson_ids(
                self.notebooks.get(deck) or notebook_files.read(self.folder / deck)
            )
        except CourseError:
            return set()


def _readable(path: Path) -> NotebookNode | None:
    try:
        return notebook_files.read(path)
    except CourseError:
        return None


def is_notebook(name: Path) -> bool:
    """Whether it is a lesson, a sheet, solutions or a deck, and not a data file."""
    return name.suffix == ".ipynb" and name.parts[0] not in ("data", "images")


@contextlib.contextmanager
def opened(source: Path) -> Iterator[Path]:
    """The folder that holds the lessons. A zip's lasts only as long as the block."""
    if source.is_dir():
        yield _lessons_folder(source, source)
    elif not source.exists():
        raise CourseError(f"there is no folder or zip {source}")
    else:
        with tempfile.TemporaryDirectory(prefix="bayeslab-") as scratch:
            try:
                _unpack(source, scratch)
            except zips.ERRORS as error:
                reason = "it needs a password" if "password" in str(error) else error
                raise CourseError(f"{source} is not a folder or a readable zip: {reason}") from None
            yield _lessons_folder(Path(scratch), source)


def _unpack(source: Path, scratch: str) -> None:
    with zipfile.ZipFile(source) as archive:
        named = {"/".join(zips.member_parts(each)): each for each in archive.infolist()}
        members = {
            name: member
            for name, member in named.items()
            if not member.filename.endswith(("/", "\\"))
            and not contents.is_withheld(Path(name.removesuffix(copy_record.NAME)))
        }
        size = sum(member.file_size for member in members.values())
        if size > zips.MOST_BYTES or len(members) > zips.MOST_FILES:
            raise CourseError(
                f"{source} unpacks to {size / 1e6:,.0f} MB in {len(members):,} files, which is too "
                "much for a course: unpack it yourself, and give the folder"
            )
        for name, member in members.items():
            path = Path(f"{scratch}/{name}")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(archive.read(member))


def _lessons_folder(top: Path, source: Path) -> Path:
    level = [top]
    for _ in range(_DEEPEST + 1):
        found = [folder for folder in level if contents.notebooks(folder)]
        # A clone may have a copy or a built site beside its own notebooks.
        found = [folder for folder in found if folder.name == "notebooks"] or found
        if len(found) == 1:
            return found[0]
        if found:
            names = " and ".join(folder.relative_to(top).as_posix() for folder in found)
            raise CourseError(f"{source} has lessons in {names}: give the one folder that you mean")
        level = [
            child
            for folder in level
            for child in sorted(folder.glob("*/"))
            if child.name.lower() not in contents.PARTS
            and not contents.is_withheld(Path(child.name))
        ]
    raise CourseError(f"there are no lessons, named like 01_topic.ipynb, in {source}")


def left_out(course: Path) -> list[str]:
    """Files beside the lessons and sheets that a lecturer might expect to go with them."""
    return [
        path.relative_to(course).as_posix()
        for folder in (course, course / "exercises", course / contents.LECTURES)
        for path in sorted(set(folder.glob("*")) - set(contents.notebooks(folder)))
        if path.is_file() and not contents.is_withheld(Path(path.name))
        if path not in [*contents.plans(course), course / contents.SETTINGS]
    ]
