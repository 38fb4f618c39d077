"""Find a student's answer to a question, even if it is not in the variable meant for it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bayeslab_tutor.questions import Variant
from bayeslab_tutor.verdicts import NOT_ATTEMPTED, Verdict

_DECIMAL_COMMA = re.compile(r"(?![1-9]\d{0,2},\d{3}\b)(\d+),(\d+)")  # 1,250 may be either


@dataclass(frozen=True)
class Traces:
    """All that a notebook holds of one answer. The values are plain data."""

    name: str  # of the variable, in this student's sheet
    value: Any  # of that variable, at the end
    checked: Sequence[Any]  # what was passed to `check` with this question's number
    sources: Sequence[str]  # of the cells that the student changed or added

    @property
    def typed(self) -> list[str]:
        """The text after the equals sign. Python cannot read 33.9%, 0,05 or a bare B."""
        assignment = re.compile(rf"(?m)^[ \t]*{re.escape(self.name)} *=(?!=)([^#\n]*)")
        texts = (text for source in self.sources for text in assignment.findall(source))
        return [bare for text in texts if (bare := text.replace("...", "").strip(" \"'“”‘’"))]


def candidates(variant: Variant, traces: Traces) -> list[Any]:
    """The well-formed answers that may be meant. If the variable holds one, that is the answer."""
    others = [*traces.checked, *traces.typed]
    return readings(variant, [traces.value]) or readings(variant, others)


def readings(variant: Variant, values: Sequence[Any]) -> list[Any]:
    """The different answers among these values, as numbers or as sorted letters."""
    read = (variant.read(_tidy(value)) for value in values)
    return list(dict.fromkeys(answer for answer in read if not isinstance(answer, Verdict)))


def unreadable(variant: Variant, traces: Traces) -> list[Any]:
    """What the student gave that is neither an answer nor the sheet's own blank."""
    return [
        value
        for value in (traces.value, *traces.checked, *traces.typed)
        if isinstance(read := variant.read(value), Verdict) and read.kind != NOT_ATTEMPTED
    ]


def _tidy(value: Any) -> Any:
    while isinstance(value, list) and len(value) == 1:  # one number, still wrapped in its array
        value = value[0]
    if isinstance(value, str) and (found := _DECIMAL_COMMA.fullmatch(value.strip("-% "))):
        return value.replace(found[0], f"{found[1]}.{found[2]}")
    return value
