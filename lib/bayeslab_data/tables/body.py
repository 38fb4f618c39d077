"""From rows to columns, without what is not data. A column is its cells, joined by NULs."""

import itertools
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence

from bayeslab_data.tables.cells import (
    NO_VALUE,
    STATISTIC,
    SUMMARY,
    TOKENS,
    is_comment,
    is_value,
    kind_of,
)
from bayeslab_data.tables.layout import NO_DATA, column_names, find_layout, tally
from bayeslab_data.tables.reading import NeedsOption, Reading, Row, check_shape, listed

Columns = tuple[dict[str, str], Sequence[int]]  # by name, with each row's line
_BATCH = 200  # rows held as Python objects before they are packed
_NOTES = re.compile(r"(?i)(?:source|note|footnote)s?(?::|$)|©")  # how they may begin
_DETAIL = re.compile(r"(?i)(?:exported|generated|created|downloaded|(?:last )?updated)\b|.*:$")


class SecondTable(NeedsOption):
    """New names turned up among the data."""


def columns_of(rows: Iterable[Row], reading: Reading) -> Columns:
    header, units, kinds, rows = find_layout(iter(rows), reading)
    pieces: list[list[str]] = [[] for _ in kinds]
    lines, short, flags, width = array("i"), array("i"), dict[int, str](), len(kinds)

    def padded(line: int, cells: list[str]) -> list[str]:
        extra = " ".join(cells[width:]).strip()
        is_whole = kinds[-1] == "number" and not tally(cells, kinds)[1]
        if extra and is_whole and extra not in NO_VALUE - {"*"} and not re.search(r"\d", extra):
            flags[line] = extra
        elif extra or reading.separator in TOKENS:
            raise NeedsOption(
                f"line {line} has {len(cells)} cell(s), but the table has {width} column(s). Mend "
                "it, with NA for an empty cell or quotes round one, or pass the right separator=.",
                separator=[],
            )
        elif len(cells) < width:
            short.append(line)
        return (cells + [""] * width)[:width]

    for batch in _data(rows, kinds, [header, units], reading):
        lines.extend([row.line for row in batch])
        check_shape(len(lines), width)
        full = [row.cells if len(row.cells) == width else padded(*row) for row in batch]
        for column, cells in zip(pieces, zip(*full)):
            column.append("\0".join(cells))
    if not lines:
        raise ValueError(NO_DATA)
    reading.note(f"Read without the flag {listed(flags.values())} that ends the row", [*flags])
    reading.note("Too short, so the last cells were taken as missing", short)
    return dict(zip(column_names(header, units, width, reading), map("\0".join, pieces))), lines


def _data(
    rows: Iterable[Row], kinds: list[str], headings: list[list[str]], reading: Reading
) -> Iterator[list[Row]]:
    """Batches of rows, without comments, repeated names, totals or notes."""
    width, has_values = len(kinds), "number" in kinds or "date" in kinds
    kept: list[Row] = []
    comments, repeats, below = array("i"), array("i"), []
    previous = second = 0  # `second` is a line that may name a second table's columns
    for row in rows:
        line, cells = row
        after_gap, previous = 0 < previous < line - 1, line
        is_marked = cells[0][:1] in "#%/" and is_comment(cells[0])
        if is_marked and (kinds[0] != "text" or len(cells) != width or cells[0][:2] == "# "):
            comments.append(line)
        elif has_values and cells in headings:
            repeats.append(line)
        elif second and any(map(is_value, cells)):
            if not reading.header_line:
                advice = f"Pass header_line={second} to read that one, or else cells=."
                raise SecondTable(
                    f"a second table seems to start on line {second}. {advice}",
                    header_line=[second],
                    cells=[],
                )
            reading.notes.append(f"Stopped at line {second}, where another table starts.")
            kept = [row for row in kept if row.line < second]
            break
        else:
            if after_gap and not second and width > 1 and len(cells) > 1 and all(cells[:2]):
                fit, misfit = tally(cells, kinds)
                second = line if misfit and not fit else 0
            kept.append(row)
            if len(kept) >= 2 * _BATCH and not second:  # the last rows wait: they may be a footer
                yield kept[:-_BATCH]
                del kept[:-_BATCH]
    while has_values and len(kept) > 1 and _ends_in_a_footer(kept, kinds):
        below.append(kept.pop().line)
    yield kept
    reading.note("Skipped as comments", comments)
    reading.note("Skipped as repeats of the column names", repeats)
    reading.note("Skipped as totals or notes below the table", below[::-1])


def _ends_in_a_footer(rows: list[Row], kinds: list[str]) -> bool:
    cells, width = rows[-1].cells, len(kinds)
    label = next(filter(SUMMARY.fullmatch, cells[:3]), "")
    # "Max" may be a person and "SD" a state, so among labels they count only below a total or mean.
    below_a_total = any(SUMMARY.fullmatch(row.cells[0]) for row in rows[-6:])
    if STATISTIC.fullmatch(cells[0]) and (kinds[0] != "text" or below_a_total):
        label = cells[0]
    if label and not any(label in row.cells for row in rows[-2 * _BATCH : -1]):
        return True
    valueless = itertools.takewhile(lambda row: not tally(row.cells, kinds)[0], rows[:-21:-1])
    if any(_NOTES.match(row.cells[0]) and not any(row.cells[1:]) for row in valueless):
        return True
    earlier = (row.cells for row in rows[-2 * _BATCH : -1] if cells[0] in row.cells)
    if kind_of(cells[0]) != "text" or any(tally(each, kinds)[0] for each in earlier):
        return False  # a label that recurs marks a row of data, whatever it lacks
    set_apart, (fit, misfit) = rows[-1].line > rows[-2].line + 1, tally(cells, kinds)
    if len(cells) == width and any(cells[1:]):
        return set_apart and bool(misfit and _DETAIL.match(cells[0]))
    if fit:
        return set_apart and kinds[0] != "text"
    return set_apart or len(cells) != width or kinds[0] != "text" and width > 1
