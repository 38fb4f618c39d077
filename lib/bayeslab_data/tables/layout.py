"""Where the names, the units and the first row of data are."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from bayeslab_data.tables.cells import (
    NO_VALUE,
    POINT,
    TOKENS,
    are_units,
    is_comment,
    is_value,
    kind_of,
    uncommented,
    usual_width,
)
from bayeslab_data.tables.reading import SAMPLE, NeedsOption, Reading, Row, check_shape, quoted

NO_DATA = "the file has column names but no rows of data"
_ROUGH_NUMBER = re.compile(r"(?:[<>~≈]|about|approx\.?|ca?\.) ?-?\d")


def find_layout(
    rest: Iterator[Row], reading: Reading
) -> tuple[list[str], list[str], list[str], Iterator[Row]]:
    """The names, the units, each column's kind of value, and the rows from the first of data."""
    told, skipped, rows = reading.header_line, list[Row](), list[Row]()
    for row in rest:
        (skipped if row.line < (told or 0) else rows).append(row)
        if len(rows) == SAMPLE:
            break
    if told and (not rows or rows[0].line != told):
        raise NeedsOption(
            f"header_line={told}, but that line is empty or past the end of the file",
            header_line=[],
        )
    if not rows:
        raise ValueError("the file is empty")
    kinds = _kinds(rows)
    header, units, first = _find_header(rows, kinds, reading)
    if first >= len(rows):
        raise ValueError(NO_DATA)
    names = _fitted(header, rows[first:], len(kinds), reading) if header else []
    kinds += ["empty"] * (len(names) - len(kinds))
    skipped += [row for row in rows[:first] if row not in (header, units)]
    reading.note("Skipped above the table", [row.line for row in skipped])
    reading.note("Read as units", [units.line] if units else [])
    if not header:
        reading.notes.append("No column names were found, so the columns are numbered.")
    elif skipped and not told and (line := skipped[-1].line) == header.line - 1:
        cells = skipped[-1].cells
        if len(cells) == len(kinds) > 1 and all(cells) and not is_comment(cells[0]):
            reading.notes.append(f"If line {line} holds the names, pass header_line={line}.")
    return names, units.cells if units else [], kinds, itertools.chain(rows[first:], rest)


def _kinds(rows: list[Row]) -> list[str]:
    """What mostly fills each column, well below the top: number, date, text or empty."""
    plain = [row.cells for row in rows if not is_comment(row.cells[0])]
    plain = plain if len(plain) > 1 else [row.cells for row in rows]
    late = plain[len(plain) // 3 or len(plain) > 1 :][-60:]
    late = [cells for cells in late if any(map(is_value, cells))] or late
    check_shape(1, width := usual_width(late))
    columns = zip(*[cells for cells in late if len(cells) == width][-20:])
    counts = (Counter(kind for kind in map(kind_of, c) if kind != "empty") for c in columns)
    return [max(n, key=lambda kind: (n[kind], kind != "text"), default="empty") for n in counts]


def tally(cells: list[str], kinds: list[str]) -> tuple[int, int]:
    """In the columns of numbers or dates: how many cells fit, and how many hold something else."""
    found = [(kind_of(c), kind) for c, kind in zip(cells, kinds) if kind in ("number", "date")]
    fit = sum(mine == kind for mine, kind in found)
    return fit, sum(mine != "empty" for mine, _ in found) - fit


def _find_header(
    rows: list[Row], kinds: list[str], reading: Reading
) -> tuple[Row | None, Row | None, int]:
    """The row of names and the row of units, if any, and the index of the first row of data."""
    if reading.header_line:
        units = rows[1] if rows[1:] and are_units(rows[1].cells) else None
        return rows[0], units, 1 + bool(units)
    width, used = len(kinds), [at for at, kind in enumerate(kinds) if kind != "empty"]
    valued = [at for at in used if kinds[at] != "text"]
    hashes_are_data = kinds[0] == "text" and is_comment(rows[-1].cells[0])

    def is_remark(row: Row) -> bool:
        return is_comment(row.cells[0]) and not hashes_are_data

    def is_full(row: Row) -> bool:
        cells = uncommented(row.cells, reading.separator)
        filled = [at for at in used if any(cells[at : at + 1])]
        return len(filled) > len(used) / 2 or bool(filled) and filled == used[1:]

    def is_data(row: Row) -> bool:
        fit, misfit = tally(row.cells, kinds)
        return bool(fit) and not misfit and len(row.cells) >= width and not is_remark(row)

    if not valued:  # nothing but words, so nothing tells names from data
        at = next((at for at, row in enumerate(rows) if is_full(row) and not is_remark(row)), 0)
        return (None, None, at) if reading.header_line == 0 else (rows[at], None, at + 1)

    start = _past_details(rows, used)
    first = next((at for at in range(start, len(rows)) if is_data(rows[at])), len(rows) - 1)
    worded = [at for at in used if kinds[at] == "text"]
    data = [row.cells for row in rows[first:] if len(row.cells) >= width]
    labels = Counter(cells[at] for cells in data for at in worded if cells[at] not in NO_VALUE)
    top = first  # the first row that may be data with a gap or a slip in it
    while top and not is_remark(rows[top - 1]):
        cells = rows[top - 1].cells
        fit, misfit = tally(cells, kinds)
        slips = sum(bool(_ROUGH_NUMBER.match(cell)) for cell in cells)
        # A label that recurs marks a row as data, unless it recurs as part of the same names.
        recurs = top > 1 and any(cell in labels for cell in cells) and cells not in data
        if are_units(cells) or not (fit or misfit <= slips or recurs):
            break
        top -= 1
    above = [row for row in rows[:top] if not is_remark(row)][-2:]
    if not (above and is_full(above[-1])):  # then the names may be in a comment
        remarks = [row for row in rows[:top][-2:] if is_remark(row)]
        named = [row for row in remarks if len(uncommented(row.cells, reading.separator)) == width]
        above = named or above
    if reading.header_line != 0 and above:
        upper, lower = above[0], above[-1]
        if upper is not lower and is_full(upper) and lower.line - upper.line <= 2:
            if are_units(lower.cells) and len(upper.cells) >= len(lower.cells):
                return upper, lower, top
            could_be_data = len({lower.cells[at] for at in valued if at < len(lower.cells)}) == 1
            distinct = len(set(upper.cells) - {""}) == len(lower.cells) == len(upper.cells) > 1
            could_be_data &= max(labels.values(), default=1) == 1  # or it would recur
            if could_be_data and distinct and lower.line == upper.line + 1:
                either = f"header_line={upper.line} or header_line={lower.line}"
                raise NeedsOption(
                    f"either of two lines may hold the column names. Pass {either}.",
                    header_line=[upper.line, lower.line],
                )
        leads_on = not tally(rows[top].cells, kinds)[1] or rows[top].line == lower.line + 1
        if leads_on and (is_full(lower) or sum(map(bool, lower.cells)) > 1):
            return lower, None, top

    # No row of words fits. The top row is data, unless some of the names are numbers.
    while top < first and (len(rows[top].cells) < width or not is_full(rows[top])):
        top += 1
    misfits = [row for row in rows[top:first] if tally(row.cells, kinds)[1]]
    if reading.header_line is None and (misfits or _counts_up(rows[top:], valued)):
        line = (misfits or [rows[top]])[-1].line
        either = f"header_line={line} if it is names, or header_line=0 if it is data"
        raise NeedsOption(
            f"line {line} may be column names or data. Pass {either}.", header_line=[line, 0]
        )
    return None, None, top


def _past_details(rows: list[Row], used: list[int]) -> int:
    """Details such as "Rate, 100" look like data, unless the first wider row is all names."""
    for at, (_, cells) in enumerate(rows[:-1]):
        if sum(map(bool, cells)) > 2:
            names = {cell for cell in cells if kind_of(cell) == "text"}
            return at if len(names) == sum(map(bool, cells)) >= len(used) else 0
    return 0


def _counts_up(rows: list[Row], valued: list[int]) -> bool:
    """Whether the first row holds names such as 2019, 2020, 2021, unlike the rows below it."""
    padded = (row.cells + [""] * (valued[-1] + 1) for row in rows[:4])
    top, *below = ("".join(f"{cells[at]} " for at in valued) for cells in padded)
    whole = re.compile(r"([-+]?[0-9]{1,18} )+").fullmatch
    years = re.compile(r"((19|20)\d\d )+").fullmatch
    if not below or not whole(top) or years(top):
        return bool(below and years(top) and not years(below[0]))
    steps = {int(after) - int(before) for before, after in itertools.pairwise(top.split())}
    return steps == {1} and len(valued) > 2 and not any(map(whole, below))


def _fitted(header: Row, data: list[Row], width: int, reading: Reading) -> list[str]:
    names, separator = header.cells, reading.separator
    for mark in ",;" * (len(names) == 1 and not reading.decimal):
        if mark in names[0] and all(r.cells[0].count(mark) == names[0].count(mark) for r in data):
            raise NeedsOption(
                f"each row, such as {quoted(data[0].cells[0])}, is all in one cell. Split it with "
                'a spreadsheet\'s Text to Columns, or pass decimal="," if it is one value.',
                decimal=[","],
            )
    if len(names) != width or not all(is_comment(row.cells[0]) for row in data):
        names = uncommented(names, separator)
    numbered = [row.cells[0] for row in data[:3]] in (["1", "2", "3"], ["0", "1", "2"])
    if numbered and len(names) == width - 1 and separator in TOKENS:
        names = ["", *names]  # R and pandas write row numbers, with no name above them
        reading.notes.append("There is one name too few, so column 1 was taken for row numbers.")
    too_few = len(names) < width and any(any(row.cells[len(names) :]) for row in data)
    if too_few or separator in TOKENS and len(names) > width:
        raise NeedsOption(
            f"line {header.line} has {len(names)} name(s), but line {data[0].line} has "
            f"{len(data[0].cells)} cell(s). If that line is a title, pass header_line=0. Otherwise "
            "pass the right separator=, or put quotation marks round cells that contain it.",
            header_line=[0],
            separator=[],
        )
    return names


def column_names(given: list[str], units: list[str], width: int, reading: Reading) -> list[str]:
    names: dict[str, None] = {}
    for at, name, unit in zip(range(1, width + 1), given + [""] * width, units + [""] * width):
        name = unicodedata.normalize("NFC", name or f"column {at}")
        name = name.replace("\n", " ").replace(POINT, ".")
        if name in names:
            reading.notes.append(f"Column {at} repeats the name {quoted(name)}.")
        while name in names:
            name = f"{name} (column {at})"
        names[name] = None
        if unit not in NO_VALUE:
            reading.units[name] = unit[1:-1] if unit[0] + unit[-1] in ("()", "[]") else unit
    return list(names)
