"""Which lessons `--lessons` chose. They stay the same ones when the course renumbers them."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from bayeslab_tools.errors import CourseError


@dataclass
class Selection:
    typed: str  # such as "0-3,11"
    chosen: dict[str, bool] = field(default_factory=dict)  # for each id that the course has had
    vacant: list[int] | None = None  # the typed numbers for which it had nothing yet

    def numbers(self) -> set[int]:
        numbers: set[int] = set()
        for part in self.typed.split(","):
            span = re.fullmatch(r" *(\d\d?)(?: *[-–] *(\d\d?))? *", part)
            if not span or int(span[1]) > int(span[2] or span[1]):
                raise CourseError(
                    f"--lessons takes numbers and ranges, as in 0-3,11, not {self.typed}"
                )
            numbers.update(range(int(span[1]), int(span[2] or span[1]) + 1))
        return numbers

    def resume(self, copied: Mapping[str, Path], first_names: Mapping[str, str]) -> None:
        """Work out the ids for a selection of which only the numbers were remembered."""
        typed = self.numbers()
        self.chosen = {id: False for id, name in first_names.items() if number(name) not in typed}
        self.chosen |= {id: number(path.name) in typed for id, path in copied.items()}
        self.vacant = sorted(typed - {number(path.name) for path in copied.values()})

    def among(self, ids: Mapping[Path, str]) -> Collection[Path]:
        """The chosen ones of the course's notebooks. A new sheet goes with its lesson."""
        wanted = set(self.vacant or [])
        lessons = {path: id for path, id in ids.items() if path.parent == Path()}
        for path, id in lessons.items():
            self.chosen.setdefault(id, number(path.name) in wanted)
        with_lesson = {number(path.name) for path, id in lessons.items() if self.chosen[id]}
        if not with_lesson:
            raise CourseError(f"the course has no lesson among {self.typed}")
        for path, id in ids.items():
            self.chosen.setdefault(id, number(path.name) in wanted | with_lesson)
        self.vacant = sorted(wanted - {number(path.name) for path in lessons})
        return [path for path, id in ids.items() if self.chosen[id]]


def number(name: str) -> int | None:
    return int(name[:2]) if name[:2].isdecimal() else None
