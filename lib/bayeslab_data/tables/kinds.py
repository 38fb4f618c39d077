"""What each column holds, and so whether a row looks like data."""

import contextlib
import itertools
import re
from collections import Counter
from collections.abc import Sequence

from bayeslab_data.tables.cells import (
    POINT,
    has_digit,
    is_comment,
    kind_of,
    parts_of,
    tidy,
    usual_width,
)
from bayeslab_data.tables.reading import Row, check_shape

VALUED = ("number", "amount", "date")
_JUDGED = 30  # cells at the start of a row


def table_rows(rows: list[Row], takes_first: bool) -> list[Row]:
    """The rows of a sample that are most surely data: no settings, names or footer.

    Settings and footnotes may outnumber them, but hold fewer values and stand under no names.
    With `takes_first`, whatever has a gap and new names above it is another table.
    """
    plain = [row for row in rows if not is_comment(row.cells[0])]
    plain = plain if len(plain) > 1 else rows
    counts = [_count_values(row.cells[:_JUDGED]) for row in plain]
    sketch = "".join("v" if count else " " for count in counts)
    runs = []
    for start, end in (match.span() for match in re.finditer("vv+", sketch)):
        runs.append((start, end))
        if takes_first and plain[end:] and plain[end].line > plain[end - 1].line + 1:
            break

    def weight(run: tuple[int, int]) -> int:
        start, end = run
        words = sum(map(bool, plain[start - 1].cells)) if start else 0
        is_named = words >= max(counts[start], 2) or start > 1 and counts[start - 2] == 0 < words
        return sum(count**2 for count in counts[start:end]) * (5 if is_named else 1)

    start, end = max(reversed(runs), key=weight, default=(0, 0))
    if end - start < 3 and not takes_first or not runs:
        late = range(len(plain) // 3 or len(plain) > 1, len(plain))
        return [plain[at] for at in [at for at in late if counts[at]] or late]
    tallies = Counter(counts[start:end])
    usual = max(tallies, key=lambda count: (tallies[count] > 1, tallies[count] * count**3))
    rich = [at for at in range(start, end) if counts[at] >= usual]
    return plain[rich[len(rich) // 3] : rich[-1] + 1]


def _count_values(cells: list[str]) -> int:
    """Quickly: a word that starts and ends with a digit is taken for a value."""
    count = 0
    for cell in filter(None, cells):
        is_plain = cell[-1].isdigit() and cell[0] in "-0123456789" and " " not in cell
        if is_plain or kind_of(cell) in VALUED:
            count += 1
    return count


def column_kinds(data: list[Row]) -> list[str]:
    """What mostly fills each column: number, amount, date, text or empty."""
    late = [row.cells for row in data[-60:]]
    check_shape(1, width := usual_width(late))
    return [*map(_kind, zip(*[cells for cells in late if len(cells) == width][-20:]))]


def _kind(column: Sequence[str]) -> str:
    counts = Counter(kind for kind in map(kind_of, column) if kind != "empty")
    if 4 * counts["text"] > counts["amount"] > 0:  # such as the labels `placebo` and `5 mg`
        counts["text"] += counts.pop("amount")
    return max(counts, key=lambda kind: (counts[kind], kind != "text"), default="empty")


def tally(cells: list[str], kinds: list[str]) -> tuple[int, int]:
    """In the columns of values: how many cells fit, and how many hold something else."""
    found = [(kind_of(cell), kind) for cell, kind in zip(cells, kinds) if kind in VALUED]
    fit = sum(mine == kind or mine == "number" and kind == "amount" for mine, kind in found)
    return fit, sum(mine != "empty" for mine, _ in found) - fit


def has_a_label_for_a_value(cells: list[str], kinds: list[str]) -> bool:
    """Whether a word starts the row where a value belongs, as in `Gain, 10` or `control, 1.2`."""
    return kinds[0] in VALUED and kind_of(cells[0]) == "text" and not has_digit(cells[0][:2])


class Neighbours:
    """Rows of data, against which to judge a doubtful row above or below them."""

    def __init__(self, rows: Sequence[Row], kinds: list[str]) -> None:
        self._kinds, self._rows = kinds, [row.cells for row in rows]
        self._words = {
            (at, cell)
            for cells in self._rows
            for at, cell in enumerate(cells)
            if not cell[:1].isdigit() and kind_of(cell) == "text" or kinds[at : at + 1] == ["text"]
        }
        self._ranges: dict[int, tuple[float, float]] = {}

    def share_a_label(self, cells: list[str]) -> bool:
        """A label that recurs marks a row of data, whatever the row lacks."""
        words = [(at, cell) for at, cell in enumerate(cells) if kind_of(cell) in ("text", "amount")]
        labels = [word for word in words if self._kinds[word[0] : word[0] + 1] == ["text"]]
        if any(label in self._words for label in labels):
            return True
        marks = [word for word in words if word not in labels]
        return bool(marks) and self._words.issuperset(marks)

    def have_such_values(self, cells: list[str]) -> bool:
        """Whether each number is no further from its column's range than that range is wide."""
        for at, (cell, kind) in enumerate(zip(cells, self._kinds)):
            if kind == "number" and (value := _roughly(cell)) is not None:
                least, greatest = self._range(at)
                if not 2 * least - greatest <= value <= 2 * greatest - least:
                    return False
        return True

    def _range(self, at: int) -> tuple[float, float]:
        if at not in self._ranges:
            column = itertools.chain.from_iterable(cells[at : at + 1] for cells in self._rows)
            values = [value for value in map(_roughly, column) if value is not None]
            self._ranges[at] = min(values, default=0), max(values, default=0)
        return self._ranges[at]


def _roughly(cell: str) -> float | None:
    """The number, before the decimal mark is known. It is only compared with others so read."""
    if parts := parts_of(cell):
        with contextlib.suppress(ValueError):
            return float(tidy(parts.number.replace(POINT, ".")).replace(",", "."))
    return None
