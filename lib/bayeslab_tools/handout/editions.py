"""Find the course in a lecturer's folder or zip."""

import contextlib
import re
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from bayeslab_tools import zips
from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout import contents

_DEEPEST = 3  # as in handout/course-main/notebooks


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
            if not member.filename.endswith(("/", "\\")) and not contents.is_withheld(Path(name))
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


def only(names: list[Path], lessons: str) -> list[Path]:
    """`names` without the notebooks whose numbers are not among `lessons`, such as "0-3,11"."""
    numbers: set[int] = set()
    for part in lessons.split(","):
        span = re.fullmatch(r" *(\d\d?)(?: *[-–] *(\d\d?))? *", part)
        if not span or int(span[1]) > int(span[2] or span[1]):
            raise CourseError(f"--lessons takes numbers and ranges, as in 0-3,11, not {lessons}")
        numbers.update(range(int(span[1]), int(span[2] or span[1]) + 1))
    kept = [n for n in names if n.parts[0] in ("data", "images") or int(n.name[:2]) in numbers]
    if not any(name.parent == Path() for name in kept):
        raise CourseError(f"the course has no lesson among {lessons}")
    return kept


def left_out(course: Path) -> list[str]:
    """Files beside the lessons and sheets that a lecturer might expect to go with them."""
    return [
        path.relative_to(course).as_posix()
        for folder in (course, course / "exercises")
        for path in sorted(set(folder.glob("*")) - set(contents.notebooks(folder)))
        if path.is_file() and not contents.is_withheld(Path(path.name))
    ]
