"""What every stage of the reader shares: the limits, a row, the arguments and the notes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

MAX_BYTES, _MAX_CELLS, _MAX_COLUMNS = 50_000_000, 25_000_000, 5_000
SAMPLE = 240  # rows that decide the layout
LONGEST_PREAMBLE = 5_000  # lines of comments or prose, which do not count among those


class NeedsOption(ValueError):
    """The file cannot be read until an option of `read_table` is given.

    `options` has the name of each option that the message asks for, with the values that it
    suggests. Any one of these is enough to go on. The list is empty if there is none to offer.
    """

    def __init__(self, message: str, **options: Sequence[object]) -> None:
        super().__init__(message)
        self.options = {name: list(values) for name, values in options.items()}


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass
class Reading:
    """The caller's arguments, and what has been noticed so far, which outlasts an error."""

    separator: str | None = None
    decimal: str | None = None
    header_line: int | None = None
    day_first: bool | None = None
    encoding: str | None = None
    sheet: str | None = None
    cells: str | None = None
    notes: list[str] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)
    why_text: dict[str, str] = field(default_factory=dict)  # by column, if it is nearly numbers
    text_notes: dict[str, str] = field(default_factory=dict)  # by column
    sheets: list[str] = field(default_factory=list)
    top: list[Row] = field(default_factory=list)  # the first rows, as they stand
    blocks: list[str] = field(default_factory=list)  # the ranges, if there are several tables

    def note(self, what: str, lines: Sequence[int]) -> None:
        if lines:
            more = f" and {len(lines) - 5:,} more" if len(lines) > 5 else ""
            listed = ", ".join(map(str, lines[:5]))
            word = "line" if len(lines) == 1 else "lines"
            self.notes.append(f"{what}: {word} {listed}{more}.")


def check_size(size: int, what: str) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"{what} more than the limit of 50 MB. Save only what you need, as CSV.")


def check_shape(rows: int, columns: int) -> None:
    if columns > _MAX_COLUMNS or rows * columns > _MAX_CELLS:
        raise ValueError(
            f"the table spans at least {rows:,} row(s) and {columns:,} column(s), "
            f"and the limit is {_MAX_COLUMNS:,} columns and {_MAX_CELLS:,} cells"
        )


def quoted(words: str) -> str:
    return repr(words if len(words) <= 40 else words[:39] + "…")


def listed(words: Iterable[str]) -> str:
    different = list(dict.fromkeys(word.strip() for word in words))
    return ", ".join(map(quoted, different[:4])) + (", …" if len(different) > 4 else "")
