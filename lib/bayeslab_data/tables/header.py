"""A header is a block of rows: names, and any number of groups, sub-names, units and settings."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, field

from bayeslab_data.tables.cells import (
    POINT,
    TOKENS,
    are_units,
    is_comment,
    is_mark,
    is_unit,
    is_value,
    kind_of,
    uncommented,
)
from bayeslab_data.tables.reading import NeedsOption, Reading, Row, quoted

_FEWEST_TO_TELL = 4  # columns; a narrower row of words above the names is more often a title


@dataclass
class Header:
    names: Row | None = None
    groups: list[Row] = field(default_factory=list)  # above the names
    sub_names: list[Row] = field(default_factory=list)
    units: Row | None = None
    settings: list[Row] = field(default_factory=list)  # under the names, with values of their own

    @property
    def rows(self) -> list[Row]:
        every = [self.names, self.units, *self.groups, *self.sub_names, *self.settings]
        return sorted(row for row in every if row)


def sorted_out(block: list[Row], used: list[int], reading: Reading) -> Header:
    """Tell apart the rows of a header, by their cells in the columns that the data use."""

    def over_data(row: Row) -> list[str]:
        cells = uncommented(row.cells, reading.separator)
        return [cells[at] for at in used if at < len(cells)]

    def is_units(row: Row) -> bool:
        return are_units(over_data(row))

    def has_values(row: Row) -> bool:
        return any(map(is_value, over_data(row)))

    def merit(row: Row) -> tuple[int, int]:
        filled = [cell for cell in over_data(row) if cell]
        return len(filled), len(set(filled))

    names = block[0]
    if not reading.header_line:
        # Names such as `m, V` look like units, and so they are the names if nothing else is.
        worded = [row for row in block if not is_units(row) and not has_values(row)]
        above_units = [
            upper
            for upper, lower in zip(block, block[1:])
            if is_units(lower) and 2 * merit(upper)[0] > len(used)
        ]
        candidates = worded or above_units or [row for row in block if not has_values(row)] or block
        best = [row for row in candidates if merit(row) == max(map(merit, candidates))]
        is_described = any(map(_describes, over_data(best[-1]))) and len(used) > 2
        # A row of values or a gap between two rows of names makes the upper one another table's.
        between = block[block.index(best[0]) : block.index(best[-1])]
        is_unbroken = best[-1].line - best[0].line == len(between)
        is_unbroken &= all(is_units(row) or not has_values(row) for row in between)
        is_top = is_unbroken and (is_described or len(used) >= _FEWEST_TO_TELL)
        names = best[0] if is_top else best[-1]
        for other in [row for row in best if row is not names][-1:]:
            line = other.line
            reading.notes.append(f"If line {line} holds the names, pass header_line={line}.")
    at = block.index(names)
    header = Header(names, groups=[row for row in block[:at] if not has_values(row)])
    for row in block[at + 1 :]:
        if is_units(row) and not header.units:
            header.units = row
        else:
            (header.settings if has_values(row) else header.sub_names).append(row)
    return header


def _describes(cell: str) -> bool:
    """Whether the cell is likelier a unit, a format or a survey's question than a name."""
    is_code = not cell[:1].isalpha() and kind_of(cell) == "text"
    return is_code or cell.endswith("?") or len(cell) > 1 and is_unit(cell)


def fitted(header: Row, data: list[Row], width: int, reading: Reading) -> list[str]:
    """The names, one for each column, or an error if they cannot be matched."""
    names, separator = header.cells, reading.separator
    for mark in ",;" if len(names) == 1 and not reading.decimal else "":
        if mark in names[0] and all(r.cells[0].count(mark) == names[0].count(mark) for r in data):
            raise NeedsOption(
                f"each row, such as {quoted(data[0].cells[0])}, is all in one cell. Split it with "
                'a spreadsheet\'s Text to Columns, or pass decimal="," if it is one value.',
                decimal=[","],
            )
    if len(names) != width or not all(is_comment(row.cells[0]) for row in data):
        names = uncommented(names, separator)
    numbered = [row.cells[0] for row in data[:3]] in (["1", "2", "3"], ["0", "1", "2"])
    if numbered and len(names) == width - 1 and separator != ",":  # 1,2,5 may be 1 and 2.5
        names = ["", *names]  # R and pandas write row numbers, with no name above them
        reading.notes.append("There is one name too few, so column 1 was taken for row numbers.")
    usual = [row for row in data if len(row.cells) == width]
    too_few = any(any(row.cells[len(names) :]) for row in usual)
    if usual and (too_few or separator in TOKENS and len(names) > width):
        raise NeedsOption(
            f"line {header.line} has {len(names)} name(s), but line {usual[0].line} has {width} "
            "cell(s). Pass header_line=0 to read the data without names. Or pass the right "
            "separator=, or put quotation marks round cells that contain it.",
            header_line=[0],
            separator=[],
        )
    return names


def column_names(header: Header, width: int, reading: Reading) -> list[str]:
    """Each column's name. Where one is blank or repeated, the rest of the header completes it."""

    def cells(row: Row | None) -> list[str]:
        return [*(row.cells if row else []), *[""] * width][:width]

    given = cells(header.names)
    for row in header.sub_names:
        below = cells(row)
        for at in range(1, width):  # a merged cell is saved in its first column only
            if not given[at] and below[at] and below[at - 1]:
                given[at] = given[at - 1]
        given = _completed(given, below, "{0} {1}")
    for row in reversed(header.groups):
        if sum(map(bool, above := cells(row))) > 1:  # or it is a title
            for at in range(1, width):
                above[at] = above[at] or (above[at - 1] if given[at] else "")
            repeats = Counter(zip(given, above))
            above = [cell if repeats[name, cell] == 1 else "" for name, cell in zip(given, above)]
            given = _completed(given, above, "{1} {0}")
    names: dict[str, None] = {}
    for at, (name, unit) in enumerate(zip(given, cells(header.units)), 1):
        name = unicodedata.normalize("NFC", name or f"column {at}")
        name = name.replace("\n", " ").replace(POINT, ".")
        if name in names:
            reading.notes.append(f"Column {at} repeats the name {quoted(name)}.")
        while name in names:
            name = f"{name} (column {at})"
        names[name] = None
        if not is_mark(unit) and (unit == "1" or not is_value(unit)):
            reading.units[name] = unit[1:-1] if unit[0] + unit[-1] in ("()", "[]") else unit
    return list(names)


def _completed(names: list[str], more: list[str], form: str) -> list[str]:
    counts = Counter(names)
    return [
        form.format(name, cell).strip() if not name or counts[name] > 1 else name
        for name, cell in zip(names, more)
    ]
