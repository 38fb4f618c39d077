"""Where the header and the first row of data are."""

import functools
import itertools
import re
from collections.abc import Iterator

from bayeslab_data.tables.cells import (
    MISSING,
    are_units,
    is_comment,
    is_unit,
    is_value,
    kind_of,
    uncommented,
)
from bayeslab_data.tables.header import Header, fitted, sorted_out
from bayeslab_data.tables.kinds import (
    VALUED,
    Neighbours,
    column_kinds,
    has_a_label_for_a_value,
    table_rows,
    tally,
)
from bayeslab_data.tables.reading import LONGEST_PREAMBLE, SAMPLE, NeedsOption, Reading, Row

NO_DATA = "the file has column names but no rows of data"
_ROUGH_NUMBER = re.compile(r"(?:[<>~≈≤≥]|about|approx\.?|ca?\.) ?-?\d")


def find_layout(rest: Iterator[Row], reading: Reading) -> tuple[Header, list[str], Iterator[Row]]:
    """The header, each column's kind of value, and the rows from the first of data."""
    told, skipped, rows, wanted = reading.header_line, list[int](), list[Row](), SAMPLE
    for row in rest:
        if row.line < (told or 0):
            skipped.append(row.line)
            continue
        rows.append(row)
        if is_comment(row.cells[0]) or not any(row.cells[1:]) and not is_value(row.cells[0]):
            wanted += 1  # prose tells nothing of the columns
        if len(rows) in (wanted, LONGEST_PREAMBLE):
            break
    if told and (not rows or rows[0].line != told):
        message = f"header_line={told}, but that line is empty or past the end of the file"
        raise NeedsOption(message, header_line=[])
    if not rows:
        raise ValueError("the file is empty")
    data = table_rows(rows, takes_first=bool(told))
    sample = _Sample(rows, kinds := column_kinds(data), data[0].line, reading)
    block, first = sample.header_block()
    if first >= len(rows):
        raise ValueError(NO_DATA)
    header = sorted_out(block, sample.used, reading) if block else Header()
    if header.names:
        names = fitted(header.names, rows[first:], len(kinds), reading)
        header.names = Row(header.names.line, names)
        kinds += ["empty"] * (len(names) - len(kinds))
    _note(header, skipped + [row.line for row in rows[:first]], reading)
    if not told and (line := sample.later_names(first)):
        reading.notes.append(f"If line {line} holds the names, pass header_line={line}.")
    return header, kinds, itertools.chain(rows[first:], rest)


def _note(header: Header, lines: list[int], reading: Reading) -> None:
    """`lines` are all those above the data."""
    names, units = (row.line if row else 0 for row in (header.names, header.units))
    below = [line for line in lines if 0 < names < line != units]
    reading.note("Skipped above the table", [line for line in lines if not 0 < names <= line])
    reading.note("Read as units", [units] if units else [])
    reading.note("Read as more of the header, and not as data", below)
    if not names:
        reading.notes.append("No column names were found, so the columns are numbered.")


class _Sample:
    """The first rows of a table. Positions are indices into them."""

    def __init__(self, rows: list[Row], kinds: list[str], in_data: int, reading: Reading) -> None:
        self.rows, self.kinds, self.reading = rows, kinds, reading
        self.in_data = in_data  # a line that is surely not above the table
        self.used = [at for at, kind in enumerate(kinds) if kind != "empty"]
        self.valued = [at for at, kind in enumerate(kinds) if kind in VALUED]
        self.hashes_are_data = kinds[0] == "text" and is_comment(rows[-1].cells[0])

    def header_block(self) -> tuple[list[Row], int]:
        """The rows of the header, if there is one, and where the data start."""
        rows, told = self.rows, self.reading.header_line
        if not self.valued:  # nothing but words, so nothing tells names from data
            if told:
                end = 2 if rows[1:] and are_units(rows[1].cells) else 1
                return rows[:end], end
            full = (at for at, r in enumerate(rows) if self._is_full(r) and not self._is_remark(r))
            at = next(full, 0)
            return ([], at) if told == 0 else ([rows[at]], at + 1)

        start = 1 if told else self._past_details()
        clean = (at for at in range(start, len(rows)) if self._is_clean_data(rows[at]))
        first = next(clean, max(len(rows) - 1, start if told else 0))
        top = self._top_of_data(start, first)
        block = (
            [row for row in rows[1:top] if not self._is_remark(row)] if told else self._above(top)
        )
        if told:
            if len(block) == 1 and rows[top - 1] is block[0] and self._may_be_data(block[0], top):
                return rows[:1], top - 1
            return [rows[0], *block], top
        if block and told is None:
            self._ask_if_either(block, top)
            return block, top
        return [], self._top_without_names(top, first)

    def later_names(self, first: int) -> int:
        """The line of a row of different words, early among the data. 0 if there is none."""
        heading = [row.cells for row in self.rows[:first]]
        for line, cells in self.rows[first + 1 : (first + len(self.rows)) // 2 + 1]:
            are_words = all(kind_of(cell) == "text" and cell[0].isalpha() for cell in cells)
            is_full = len(set(cells)) == len(self.kinds) > 1
            if self.valued and are_words and is_full and cells not in heading:
                return line
        return 0

    def _is_remark(self, row: Row) -> bool:
        return is_comment(row.cells[0]) and not self.hashes_are_data

    def _is_full(self, row: Row) -> bool:
        cells = uncommented(row.cells, self.reading.separator)
        filled = [at for at in self.used if any(cells[at : at + 1])]
        return len(filled) > len(self.used) / 2 or bool(filled) and filled == self.used[1:]

    def _is_clean_data(self, row: Row) -> bool:
        fit, misfit = tally(row.cells, self.kinds)
        is_whole = len(row.cells) >= len(self.kinds)
        return bool(fit) and not misfit and is_whole and not self._is_remark(row)

    def _are_units(self, row: Row) -> bool:
        cells = row.cells + [""] * len(self.kinds)
        if all(cells[at] in MISSING for at in self.valued):  # in `NA, m`, the m is a label
            return False
        return are_units([cells[at] for at in self.used])

    def _past_details(self) -> int:
        """Details such as "Rate, 100" look like data, unless the first wide row does not."""
        for at, row in enumerate(self.rows[:-1]):
            if row.line > self.in_data:
                break
            filled = [cell for cell in row.cells if cell]
            if len(filled) > 2 and len(filled) >= len(self.used) and not self._is_remark(row):
                is_worded = all(kind_of(cell) in ("text", "amount") for cell in filled)
                return at if is_worded or has_a_label_for_a_value(row.cells, self.kinds) else 0
            if len(filled) > 2 and self._is_clean_data(row) and self._is_full(row):
                break
        return 0

    def _top_of_data(self, start: int, first: int) -> int:
        """Above the `first` clean row may be rows of data with a gap or a slip in them."""
        rows, kinds = self.rows, self.kinds
        data = [row for row in rows[first:] if len(row.cells) >= len(kinds)]
        neighbours = functools.cache(lambda: Neighbours(data, kinds))

        def is_data(at: int) -> bool:
            cells = rows[at].cells
            if self._is_remark(rows[at]) or self._are_units(rows[at]):
                return False
            fit, misfit = tally(cells, kinds)
            slips = sum(bool(_ROUGH_NUMBER.match(cell)) for cell in cells)
            if misfit <= slips or fit and not has_a_label_for_a_value(cells, kinds):
                return True
            if not any(map(self._is_full, rows[:at])):
                return bool(fit)
            # A label that recurs marks a row as data, unless the whole header recurs.
            if neighbours().share_a_label(cells) and all(cells != row.cells for row in data):
                return True
            return bool(fit) and not self._is_a_setting(at, neighbours())

        top = first
        while top > start and is_data(top - 1):
            top -= 1
        return top

    def _is_a_setting(self, at: int, below: Neighbours) -> bool:
        """Whether a row of values with a label is like `Gain, 10, 10`, and not `control, 1.2`."""
        labelled = []
        for row in reversed(self.rows[: at + 1]):
            if not any(map(is_value, row.cells[1:])) or self._are_units(row):
                break
            labelled.append(row.cells)
        if len(labelled) > at or not self._above(at + 1 - len(labelled)):
            return False  # with no names above it, the row may be the names
        cells = self.rows[at].cells
        values = [cell for cell in cells[1:] if cell]
        if self.kinds[0] == "date" or cells[0][-1] in ":)]" or len(values) > 1 == len(set(values)):
            return True
        is_alone = len(labelled) == 1 and len(self._above(at)) == 1
        return not is_alone and not all(map(below.have_such_values, labelled))

    def _above(self, top: int) -> list[Row]:
        """The block of rows above the data, as far up as they span the table's columns."""
        rows, width = self.rows, len(self.kinds)
        plain = [row for row in rows[:top] if not self._is_remark(row)]
        if not (plain and self._is_full(plain[-1])):  # then the names may be in a comment
            remarks = [row for row in rows[:top][-2:] if self._is_remark(row)]
            named = [
                r for r in remarks if len(uncommented(r.cells, self.reading.separator)) == width
            ]
            if named := [row for row in named if self._is_full(row)]:
                return named if self._are_units(named[-1]) else named[-1:]
        if not plain:
            return []
        block = [plain.pop()]
        while plain and self._continues(block, plain):
            block.append(plain.pop())
        worded = [row for row in block if not tally(row.cells, self.kinds)[0]]
        if tally(rows[top].cells, self.kinds)[1]:  # then that row may be the names itself
            leads_on = rows[top].line == block[0].line + 1 or self._are_units(block[0])
            return block[::-1] if leads_on and any(map(self._is_full, worded)) else []
        is_named = any(self._is_full(row) or sum(map(bool, row.cells)) > 1 for row in worded)
        return block[::-1] if is_named else []

    def _continues(self, block: list[Row], above: list[Row]) -> bool:
        """Whether the last row `above` belongs to the `block`, which is listed upwards."""
        row, lower = above[-1], block[-1]
        has_names = any(map(self._has_names, block))
        is_in_doubt = not has_names and self._may_be_names(lower)
        has_values = any(map(is_value, row.cells[1 : self.used[-1] + 1]))
        widest_gap = 1 if has_names or is_in_doubt else 2
        if lower.line - row.line > widest_gap or not self._spans(row, lower):
            return False
        if is_in_doubt and has_values and len(self.used) < 3:
            return len(above) == 1  # or it ends a list of details
        if not has_names or not has_values:
            return True
        return self._are_units(lower) or self._is_headed(above[:-1], row)

    def _has_names(self, row: Row) -> bool:
        fit, _ = tally(row.cells, self.kinds)
        return not fit and self._is_full(row) and not self._are_units(row)

    def _may_be_names(self, row: Row) -> bool:
        """Whether a row that looks like units could as well be names, as `m, V` could."""
        cells = [row.cells[at] for at in self.used if at < len(row.cells)]
        are_distinct = len(set(cells) - {""}) == len(self.used)
        are_plain = all(map(is_unit, cells)) and max(map(len, cells), default=0) > 1
        return self._are_units(row) and are_distinct and not are_plain

    def _spans(self, row: Row, lower: Row) -> bool:
        """Whether the row has a cell for each column, as a title or a detail has not."""
        filled = [at for at, cell in enumerate(row.cells) if cell]
        if self._are_units(lower):
            return self._is_full(row) and len(row.cells) >= min(len(lower.cells), len(self.kinds))
        is_as_wide = len(self.kinds) <= len(row.cells) <= max(len(self.kinds), len(lower.cells)) + 1
        return is_as_wide and filled[-1] > 0 and (filled != [0, 1] or len(self.kinds) == 2)

    def _is_headed(self, above: list[Row], row: Row) -> bool:
        """Whether a row with values is a setting under names, and not a detail above them."""
        if len(self.used) < 3:
            return False
        for upper in reversed(above):
            if upper.line != row.line - 1 or not self._spans(upper, row):
                break
            if self._has_names(row := upper):
                return True
        return False

    def _may_be_data(self, row: Row, top: int) -> bool:
        """Whether a row of words is like `a, n.d., n.d.`: a label, and one mark for every value."""
        cells = row.cells + [""] * len(self.kinds)
        labelled = [at for at in self.used if at not in self.valued]
        if self._are_units(row) or not all(cells[at] for at in self.used):
            return False
        labels = [c for r in self.rows[top:] for at in labelled for c in r.cells[at : at + 1]]
        are_unique = len(set(labels)) == len(labels)  # or this row's label would recur too
        return bool(labels) and are_unique and len({cells[at] for at in self.valued}) == 1

    def _ask_if_either(self, block: list[Row], top: int) -> None:
        if len(block) < 2 or not self._may_be_data(lower := block[-1], top):
            return
        upper = block[-2]
        is_distinct = len(set(upper.cells) - {""}) == len(lower.cells) == len(upper.cells)
        if is_distinct and len(self.valued) == 1 and lower.line == upper.line + 1:
            either = f"header_line={upper.line} or header_line={lower.line}"
            message = f"either of two lines may hold the column names. Pass {either}."
            raise NeedsOption(message, header_line=[upper.line, lower.line])

    def _top_without_names(self, top: int, first: int) -> int:
        """No row of words fits. The top row is data, unless some of the names are numbers."""
        rows = self.rows
        while top < first and (
            len(rows[top].cells) < len(self.kinds) or not self._is_full(rows[top])
        ):
            top += 1
        misfits = [row for row in rows[top:first] if tally(row.cells, self.kinds)[1]]
        if self.reading.header_line is None and (misfits or _counts_up(rows[top:], self.valued)):
            line = (misfits or [rows[top]])[0].line
            either = f"header_line={line} if it is names, or header_line=0 if it is data"
            message = f"line {line} may be column names or data. Pass {either}."
            raise NeedsOption(message, header_line=[line, 0])
        return top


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
