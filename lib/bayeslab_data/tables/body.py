"""From rows to columns, without what is not data. A column is its cells, joined by NULs."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bayeslab_data.tables.cells import TOKENS, has_digit, is_comment, is_mark, is_value
from bayeslab_data.tables.footer import LOOK_BACK, footer_start, is_surely_data
from bayeslab_data.tables.header import Header, column_names
from bayeslab_data.tables.kinds import VALUED, tally
from bayeslab_data.tables.layout import NO_DATA, find_layout
from bayeslab_data.tables.reading import NeedsOption, Reading, Row, check_shape, listed, quoted


class Body(NamedTuple):
    columns: dict[str, str]  # by name
    lines: Sequence[int]  # of each row
    header: Header


class SecondTable(NeedsOption):
    """New names turned up among the data."""


def body_of(rows: Iterable[Row], reading: Reading) -> Body:
    header, kinds, rows = find_layout(iter(rows), reading)
    pieces: list[list[str]] = [[] for _ in kinds]
    lines, short, flags, width = array("i"), array("i"), dict[int, str](), len(kinds)
    used = max((at + 1 for at, kind in enumerate(kinds) if kind != "empty"), default=0)
    has_settings = any(any(map(is_value, row.cells[used:])) for row in header.rows)

    def padded(line: int, cells: list[str]) -> list[str]:
        extra = " ".join(cells[width:]).strip()
        is_flag = extra == "*" or not is_mark(extra) and not has_digit(extra)
        if is_flag and kinds[-1] in ("number", "empty") and not tally(cells, kinds)[1]:
            flags[line] = extra
        elif extra or reading.separator in TOKENS:
            raise NeedsOption(
                f"line {line} has {len(cells)} cell(s), but the table has {width} column(s). Mend "
                "it, with NA for an empty cell or quotes round one, or pass the right separator=.",
                separator=[],
            )
        elif len(cells) < (used if has_settings else width):
            short.append(line)
        return (cells + [""] * width)[:width]

    for batch in _data(rows, kinds, [row.cells for row in header.rows], reading):
        lines.extend([row.line for row in batch])
        check_shape(len(lines), width)
        full = [row.cells if len(row.cells) == width else padded(*row) for row in batch]
        for column, cells in zip(pieces, zip(*full)):
            column.append("\0".join(cells))
    if not lines:
        raise ValueError(NO_DATA)
    reading.note(f"Read without the flag {listed(flags.values())} that ends the row", [*flags])
    reading.note("Too short, so the last cells were taken as missing", short)
    columns = dict(zip(column_names(header, width, reading), map("\0".join, pieces)))
    return Body(_without_settings(columns, header, reading), lines, header)


def _without_settings(columns: dict[str, str], header: Header, reading: Reading) -> dict[str, str]:
    """A column with a value in the header, and none below it, only held a setting."""
    below = [row for row in header.rows if header.names and row.line > header.names.line]
    for at, (name, column) in enumerate(list(columns.items())):
        values = [cell for row in below for cell in row.cells[at : at + 1] if is_value(cell)]
        if values and not column.strip("\0"):
            del columns[name]
            reading.notes.append(f"Skipped {quoted(name)}, a setting of {quoted(values[0])}.")
    return columns


def _data(
    rows: Iterable[Row], kinds: list[str], headings: list[list[str]], reading: Reading
) -> Iterator[list[Row]]:
    """Batches of rows, without comments, repeats of the header or the footer."""
    width, has_values = len(kinds), any(kind in VALUED for kind in kinds)
    kept: list[Row] = []
    comments, repeats, batch = array("i"), array("i"), 2 * LOOK_BACK
    previous = second = 0  # `second` is a line that may name a second table's columns
    after_gap = False
    for row in rows:
        line, cells = row
        # A row of group names, with its first cell empty, may stand between a gap and the names.
        after_gap = 0 < previous < line - 1 or after_gap and bool(kept) and not kept[-1].cells[0]
        previous = line
        if is_comment(cells[0]) and (
            kinds[0] != "text" or len(cells) != width or cells[0][:2] == "# "
        ):
            comments.append(line)
        elif has_values and cells in headings:
            repeats.append(line)
        elif second and is_surely_data(cells, kinds):
            if not reading.header_line:
                advice = f"Pass header_line={second} to read that one, or else cells=."
                message = f"a second table seems to start on line {second}. {advice}"
                raise SecondTable(message, header_line=[second], cells=[])
            reading.notes.append(f"Stopped at line {second}, where another table starts.")
            kept = [row for row in kept if row.line < second]
            break
        else:
            if after_gap and not second and width > 1 and len(cells) > 1 and all(cells[:2]):
                fit, misfit = tally(cells, kinds)
                second = line if misfit and not fit else 0
            kept.append(row)
            if len(kept) >= batch and not second:  # the last rows wait: they may be a footer
                end = footer_start(kept, kinds) if has_values else len(kept)
                if end > LOOK_BACK:
                    yield kept[: end - LOOK_BACK]
                    del kept[: end - LOOK_BACK]
                batch = 2 * len(kept)
    end = footer_start(kept, kinds) if has_values else len(kept)
    yield kept[:end]
    reading.note("Skipped as comments", comments)
    reading.note("Skipped as repeats of the column names", repeats)
    reading.note("Skipped as totals or notes below the table", [row.line for row in kept[end:]])
    if has_values and end and kinds[0] == "text" and not any(kept[end - 1].cells[1:]):
        reading.note("Kept, though it has a label and nothing else", [kept[end - 1].line])
