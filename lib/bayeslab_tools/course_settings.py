"""The course's title, code and lecturer, from `course.toml` beside the lessons."""

import dataclasses
import tomllib
from pathlib import Path

from bayeslab_data.decoding import decode
from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout.contents import SETTINGS

_LONGEST = 200  # characters in a value


@dataclasses.dataclass(frozen=True)
class Settings:
    """Each value is plain text on one line. Escape it wherever it is written."""

    title: str = "Bayesian learning"
    code: str = ""
    lecturer: str = ""

    @property
    def heading(self) -> str:
        return " · ".join(filter(None, [self.code, self.title]))

    @property
    def byline(self) -> str:
        return " · ".join(filter(None, [self.heading, self.lecturer]))


def read(course: Path) -> Settings:
    """The settings of the course in this folder. One with no file has the defaults."""
    path = course / SETTINGS
    if not path.is_file():
        return Settings()
    try:
        given = tomllib.loads(decode(path.read_bytes()).text)
    except ValueError as error:
        raise CourseError(
            f'{path} cannot be read: {error}. Write each line like title = "Machine learning", '
            "with straight quotation marks"
        ) from error
    names = [field.name for field in dataclasses.fields(Settings)]
    values = {}
    for name, value in given.items():
        if name not in names:
            raise CourseError(f"{path} has no setting {name!r}. There are: {', '.join(names)}")
        if not isinstance(value, str):
            raise CourseError(f"in {path}, put the {name} between quotation marks")
        if len(value) > _LONGEST:
            raise CourseError(f"in {path}, the {name} is longer than {_LONGEST} characters")
        if words := " ".join(value.split()):
            values[name] = words
    return Settings(**values)
