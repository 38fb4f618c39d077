"""Which files of a notebooks folder are the course, and which are clutter."""

import re
from pathlib import Path

from bayeslab_tools.errors import CourseError

PRIVATE = "private"  # nothing in a folder of this name is ever handed out
SETTINGS = "course.toml"
LECTURES = "lectures"
PARTS = ("exercises", "solutions", LECTURES, "data", "images", PRIVATE)
_NUMBERED = re.compile(r"\d\d_(?!.*-Copy)[^.]*")
_CLUTTER = ("__macosx", "__pycache__", "thumbs.db", "desktop.ini")
_CONFLICTED_COPY = re.compile(
    r"""\(.*(?i:[ck]onfli[ck]?t).*\)  # Dropbox, Nextcloud and Google Drive, in several languages
    | [-_]conflict-\d{8}  # Syncthing and ownCloud
    | .-(?:DESKTOP|LAPTOP)-[A-Z0-9]{7}  # OneDrive adds the computer's name
    """,
    re.VERBOSE,
)


def is_clutter(name: str) -> bool:
    """Whether a file or folder of this name was left by a system or an editor."""
    return name.startswith((".", "~$")) or name.endswith("~") or name.lower() in _CLUTTER


def is_conflicted_copy(name: str) -> bool:
    """Whether a sync tool gives such a name to a second version of a file."""
    return bool(_CONFLICTED_COPY.search(name))


def is_lecture(name: Path) -> bool:
    """Whether this path in a course is a deck's or a plan's."""
    return name.parent == Path(LECTURES)


def is_withheld(name: Path) -> bool:
    return any(
        part.lower() == PRIVATE or is_clutter(part) or is_conflicted_copy(part)
        for part in name.parts
    )


def notebooks(folder: Path) -> list[Path]:
    return _numbered(folder, ".ipynb")


def plans(course: Path) -> list[Path]:
    return _numbered(course / LECTURES, ".md")


def _numbered(folder: Path, suffix: str) -> list[Path]:
    """The numbered files, without the copies that programs leave beside them.

    A copy's name is its original's with something added, as in "01_topic (1)" or "01_topic-PC7".
    """
    found = [path for path in folder.glob(f"*{suffix}") if _NUMBERED.fullmatch(path.stem)]
    openings = tuple(path.stem + joint for path in found for joint in " -(")
    return sorted(
        path
        for path in found
        if not (path.stem.startswith(openings) or is_conflicted_copy(path.name))
    )


def files(course: Path, *, solutions: bool, notes: bool = False) -> list[Path]:
    """All that a student is given, as paths relative to `course`, lessons first."""
    place = course.resolve()
    if (place.parent if place.name in PARTS[:3] else place).name.lower() == PRIVATE:
        raise CourseError(f"{course} is private, so nothing in it is handed out")
    found = notebooks(course)
    if not found:
        raise CourseError(f"there are no lessons, named like 01_topic.ipynb, in {course}")
    found += notebooks(course / "exercises")
    if solutions:
        found += notebooks(course / "solutions")
    found += notebooks(course / LECTURES)
    if notes:
        found += plans(course)
    for folder in ("data", "images"):
        found += sorted(path for path in (course / folder).rglob("*") if path.is_file())
    if (course / SETTINGS).is_file():
        found.append(course / SETTINGS)
    names = (path.relative_to(course) for path in found)
    return [name for name in names if not is_withheld(name)]
