"""Make links and images work from the folder of the decks."""

import os
from pathlib import Path
from urllib.parse import quote, unquote

from bayeslab_tools.decks import prose
from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout import contents


def from_lesson(text: str, lesson: Path) -> str:
    def moved(address: str, is_image: bool) -> str:
        if address.startswith("#"):
            return f"../{quote(lesson.name)}{address}"
        return address if address.startswith("/") else f"../{address}"

    return prose.with_links(text, moved)


def from_plan(text: str, course: Path) -> str:
    """An address may start from the plan's folder, or from the lessons' as it does in a lesson."""

    def found(address: str, is_image: bool) -> str:
        address = address.replace("\\", "/")  # as Windows writes a path
        name = unquote(address.partition("#")[0])
        if not (course / contents.LECTURES / name).exists() and (course / name).exists():
            address, name = f"../{address}", f"../{name}"
        inside = Path(os.path.normpath(Path(contents.LECTURES, name)))
        if is_image and not (inside.parts[:1] == ("images",) and (course / inside).is_file()):
            raise CourseError(
                f"{name} is not in the course's folder images/. Only those images go out with a "
                f"deck, so put it in {course / 'images'}, and write images/{Path(name).name}"
            )
        return address

    return prose.with_links(text, found)
