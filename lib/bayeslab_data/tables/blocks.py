"""Several tables in one sheet: find them, so as to ask which is meant, and cut one out.

A row's shape has a letter for each cell: v for a number or a date, t for text, - for a mark of no
value, and a space for nothing. Tables are sought side by side, and then stacked.
"""

import collections
import functools
import itertools
import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bayeslab_data.tables.body import Body, SecondTable, body_of
from bayeslab_data.tables.cells import are_units, is_comment, kind_of, sums_up
from bayeslab_data.tables.reading import SAMPLE, NeedsOption, Reading, Row, check_shape, listed

_LETTERS = {"number": "v", "date": "v", "amount": "t", "text": "t", "empty": "-"}


class Shape(NamedTuple):
    line: int
    cells: list[str]
    letters: str


class Block(NamedTuple):
    cells: str  # its range
    names: list[str]
    line: int  # its first
    rows: int  # in its longest unbroken run
    values: int  # how many of its columns hold them


def column_letters(number: int) -> str:
    return column_letters((number - 1) // 26) + chr(65 + (number - 1) % 26) if number else ""


def column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters[::-1]))


def only_table(rows: Iterable[Row], reading: Reading, is_sheet: bool = False) -> Body:
    """The data, unless the rows hold several tables, which outranks any other complaint."""
    outline: list[Shape] = []
    rows = _cut_out(rows, reading) if reading.cells else _watch(rows, outline, reading)
    try:
        body = body_of(_without_empty_columns(rows) if is_sheet else rows, reading)
    except ValueError as error:
        collections.deque(rows, 0)  # to finish the outline
        _refuse_several(outline, reading, isinstance(error, SecondTable))
        _refuse_long_preamble(outline, reading)
        raise
    settings = {row.line for row in body.header.settings}
    last = body.lines[-1] if reading.header_line else math.inf
    outline = [row for row in outline if row.line <= last and row.line not in settings]
    _refuse_several(outline, reading, False)
    _refuse_long_preamble(outline, reading, body.lines[0])
    return body


def _without_empty_columns(rows: Iterable[Row]) -> list[Row]:
    rows = list(rows)
    used = [any(column) for column in zip(*[row.cells for row in rows])]
    return rows if all(used) else [Row(r.line, [*itertools.compress(r.cells, used)]) for r in rows]


def _cut_out(rows: Iterable[Row], reading: Reading) -> Iterator[Row]:
    words = re.sub("[$ ]", "", str(reading.cells)).upper()
    if not (ends := re.fullmatch(r"([A-Z]{1,3})([0-9]*):([A-Z]{1,3})([0-9]*)", words)):
        raise NeedsOption(
            f'cells must be a range such as "E1:F9", but it is {reading.cells!r}', cells=[]
        )
    columns, cells = slice(column_number(ends[1]) - 1, column_number(ends[3])), None
    for row in itertools.takewhile(lambda row: row.line <= int(ends[4] or row.line), rows):
        if row.line >= int(ends[2] or 0) and any(row.cells[columns]):
            yield Row(row.line, cells := row.cells[columns])
    if cells is None:
        raise NeedsOption(f"there is nothing in cells={reading.cells!r}", cells=[])


def _watch(rows: Iterable[Row], outline: list[Shape], reading: Reading) -> Iterator[Row]:
    """Pass the rows on, and keep their shapes: of a long run of one, the first few and the last."""
    previous, run, last = 0, 0, ""
    for row in rows:
        line, cells = row
        letters = "".join(
            ["v" if c[-1:].isdigit() and c[0] in "-0123456789" else _letter(c) for c in cells]
        )
        if line > previous + 1:
            outline.append(Shape(line, [], last := ""))
        previous, run = line, run + 1 if letters == last else 0
        if run > 5:
            outline[-1] = Shape(line, cells, letters)
        elif line >= (reading.header_line or 0) and not _is_aside(cells, letters):
            outline.append(Shape(line, cells, last := letters))
        yield row


def _is_aside(cells: list[str], letters: str) -> bool:
    return is_comment(cells[0]) or "v" in letters and sums_up(cells)


@functools.lru_cache(1000)
def _letter(cell: str) -> str:
    return _LETTERS[kind_of(cell)] if cell else " "


def _tables(outline: list[Shape], is_sure: bool) -> list[Block]:
    """Export details have one column of values, so as a rule a table needs two."""
    check_shape(len(outline) // 2, width := max((len(row.letters) for row in outline), default=0))
    strips = _strips([Shape(n, cells, letters.ljust(width)) for n, cells, letters in outline])
    fewest = 1 if is_sure or len(strips) > 1 else 2
    return [block for strip in strips for block in _stacked(outline, *strip, fewest)]


def _refuse_several(outline: list[Shape], reading: Reading, is_sure: bool) -> None:
    if len(found := _tables(outline, is_sure)) < 2:
        return
    reading.blocks = [block.cells for block in found]
    # A list of settings has no names and one value in a row. However long, it comes last.
    by_length = sorted(found, key=lambda b: (not b.names and b.values == 1, -b.rows))
    shown = [block for block in found if block in by_length[:8]]
    each = "; ".join(f"{block.cells} ({listed(block.names) or 'no names'})" for block in shown)
    more = "; …" if len(found) > 8 else ""
    raise NeedsOption(
        f"there seem to be {len(found)} tables: {each}{more}. Choose one, such as "
        f'cells="{by_length[0].cells}". If variables run along rows, transpose them.',
        cells=[block.cells for block in by_length],
    ) from None


def _refuse_long_preamble(outline: list[Shape], reading: Reading, first_row: int = 0) -> None:
    """Settings may fill most of the sample that decides the layout, and so pass for the table."""
    if reading.header_line is not None or not any(
        row.line > max(SAMPLE // 2, first_row) and "t" in row.letters and "v" not in row.letters
        for row in outline
    ):
        return
    *others, last = _tables(outline, True) or [Block("", [], 0, 0, 0)]
    is_richer = last.values > max((block.values for block in others), default=0)
    if last.names and last.line > max(SAMPLE // 2, first_row) and is_richer:
        raise NeedsOption(
            f"a table ({listed(last.names)}) starts on line {last.line}, under a long list of "
            f"something else. Pass header_line={last.line} to read it.",
            header_line=[last.line],
        ) from None


def _strips(rows: list[Shape]) -> list[tuple[int, int]]:
    """The ranges of columns that hold tables side by side; or else one range, of them all."""
    rows = [row for row in rows if row.cells]
    columns = ["".join(column) for column in zip(*(row.letters for row in rows))]
    heads = {at: m for at, c in enumerate(columns) if (m := re.match(r"(?:t*+ ++)*+(t++)v.*v", c))}

    def starts_late(late: int, early: int) -> bool:
        """Whether one column has its name beside the other's values, and none beside its name."""
        (top, first), (their_top, their_first) = heads[late].span(1), heads[early].span(1)
        is_beside = top >= their_first and set(columns[early][top : first + 1]) == {"v"}
        is_short = len(rows[top].cells) < len(rows[first].cells)  # a line of details
        return is_beside and not is_short and not columns[late][their_top:their_first].strip()

    steps = {a + 1 for a, b in itertools.pairwise(heads) if starts_late(a, b) or starts_late(b, a)}
    cuts = sorted({0, len(columns), *steps, *(at for at, c in enumerate(columns) if c.isspace())})
    strips, ends, names = [], set(), list[str]()
    for left, right in itertools.pairwise(cuts):
        valued = [at for at in range(left, right) if columns[at].count("v") > 1]
        if valued and (steps or right - left - columns[left].isspace() > 1):
            strips.append((left, right))
            ends.add(max(columns[at].rfind("v") for at in valued))
            names += {rows[heads[at].start(1)].cells[at] for at in valued if at in heads}
    # An empty column may be mere spacing, so the two sides must differ in length or share a name.
    are_apart = steps or len(ends) > 1 or len(set(names)) < len(names)
    return strips if are_apart and len(strips) > 1 else [(0, len(columns))]


def _stacked(outline: list[Shape], left: int, right: int, fewest: int) -> Iterator[Block]:
    """Each table in these columns, from the top down."""
    rows = [Shape(n, c[left:right], s[left:right].ljust(right - left)) for n, c, s in outline]
    sketch = "".join("v" if "v" in r.letters else "t" if r.letters.strip() else " " for r in rows)
    tables: list[tuple[list[Shape], list[Shape]]] = []  # the heading, and the values under it
    before: list[Shape] = []
    longest: dict[int, int] = {}  # by the table's number
    for part in re.finditer("([t ]*)(v+)", sketch.rstrip("t ")):
        above = [row for row in rows[slice(*part.span(1))] if row.letters.strip()]
        values, after_gap = rows[slice(*part.span(2))], part[1].startswith(" ")
        top = tables[-1][0] if tables else []
        if heading := _heading(above, values[0]):
            is_repeat = above == heading and any(row.cells == heading[0].cells for row in top)
            is_new = not is_repeat and (values[0].letters.count("v") > 1 or after_gap)
        elif above and not top and _labels(before) == _labels(values) != []:
            is_new = True  # its variables run along rows, under a title
        else:
            is_new = after_gap and _fill_other_columns(values, before, top)
        if is_new or not tables:
            tables.append((heading, []))
        tables[-1][1].extend(before := values)
        run = values[-1].line - values[0].line + 1
        longest[len(tables)] = max(run, longest.get(len(tables), 0))
    for number, (heading, values) in enumerate(tables, 1):
        kinds = _kinds(values)
        valued = [at for at, kind in enumerate(kinds) if "v" in kind]
        is_minor = values[0].letters.lstrip()[0] != "v" or values == tables[0][1][:4]
        is_details = is_minor and not heading and any(names for names, _ in tables)
        *_, usual, _ = sorted([0, *(row.letters.count("v") for row in values)])  # two rows reach it
        if usual >= fewest and (fewest == 1 or not is_details):
            first, last = valued[0], max(len(row.letters.rstrip()) for row in heading + values)
            while first and sum(row.letters[first - 1] != " " for row in values) > len(values) / 2:
                first -= 1
            start, end = (heading or values)[0], values[-1].line
            cells = f"{column_letters(left + first + 1)}{start.line}:"
            cells += f"{column_letters(left + last)}{end}"
            names = [name for name in start.cells[first:last] if name and heading]
            yield Block(cells, names, start.line, longest[number], usual)


def _fill_other_columns(values: list[Shape], before: list[Shape], heading: list[Shape]) -> bool:
    """Whether a column stops, or one with no name starts. A named one may just start late."""
    names = heading[0].letters if heading else itertools.repeat(" ")
    return min(len(before), len(values)) > 1 and any(
        (was, now) == ({"v"}, {" "}) or (was, now, name) == ({" "}, {"v"}, " ")
        for was, now, name in zip(_kinds(before), _kinds(values), names)
    )


def _heading(above: list[Shape], row: Shape) -> list[Shape]:
    """The header just above the values: from its top row of names, past units and sub-names."""
    over = [at for at, letter in enumerate(row.letters) if letter == "v"]
    filled = [at for at, letter in enumerate(row.letters) if letter != " "]
    heading: list[Shape] = []
    for at in reversed(range(len(above))):
        names = [above[at].cells[column] for column in over if above[at].letters[column] == "t"]
        is_whole = heading and all(heading[0].letters[at] != " " for at in filled)
        is_titled = is_whole and len(over) < 3 and not are_units(heading[0].cells)
        if not names or is_titled or heading and above[at].line < heading[0].line - 1:
            break
        if len(set(names)) == len(names) > len(over) / 2:
            heading = above[at:]
    return heading


def _kinds(rows: list[Shape]) -> list[set[str]]:
    return [set(column) for column in zip(*{row.letters for row in rows})]


def _labels(rows: list[Shape]) -> list[str]:
    return [row.cells[0] for row in rows if len(rows) > 1 and re.match("t *v *v", row.letters)]
