"""Which files of a notebooks folder are the course. The wheel's list is in pyproject.toml."""

import re
from pathlib import Path

from bayeslab_tools.errors import CourseError

PRIVATE = "private"  # nothing in a folder of this name is ever handed out
PARTS = ("exercises", "solutions", "data", "images", PRIVATE)
_NOTEBOOK = re.compile(r"\d\d_(?!.*-Copy)[^.]*\.ipynb")
_CLUTTER = (PRIVATE, "__macosx", "__pycache__", "thumbs.db", "desktop.ini")


def notebooks(folder: Path) -> list[Path]:
    """The numbered notebooks, without the copies that Jupyter and refresh leave beside them."""
    return sorted(path for path in folder.glob("*.ipynb") if _NOTEBOOK.fullmatch(path.name))


def is_withheld(name: Path) -> bool:
    return any(part.startswith((".", "~$")) or part.lower() in _CLUTTER for part in name.parts)


def files(course: Path, *, solutions: bool) -> list[Path]:
    """All that a student is given, as paths relative to `course`, lessons first."""
    place = course.resolve()
    if (place.parent if place.name in PARTS[:2] else place).name.lower() == PRIVATE:
        raise CourseError(f"{course} is private, so nothing in it is handed out")
    found = notebooks(course)
    if not found:
        raise CourseError(f"there are no lessons, named like 01_topic.ipynb, in {course}")
    found += notebooks(course / "exercises")
    if solutions:
        found += notebooks(course / "solutions")
    for folder in ("data", "images"):
        found += sorted(path for path in (course / folder).rglob("*") if path.is_file())
    names = (path.relative_to(course) for path in found)
    return [name for name in names if not is_withheld(name)]
