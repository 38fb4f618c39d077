"""From a text file to numbered rows of cells."""

import bisect
import csv
import functools
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from bayeslab_data.decoding import decode
from bayeslab_data.tables.cells import (
    TOKENS,
    are_units,
    is_comment,
    is_number,
    is_value,
    kind_of,
    uncommented,
    usual_width,
)
from bayeslab_data.tables.kinds import table_rows
from bayeslab_data.tables.reading import (
    LONGEST_PREAMBLE,
    NeedsOption,
    Reading,
    Row,
    check_shape,
    quoted,
)

_LONGEST_LINE, _LINES = 1_000_000, 80  # the lines that decide the separator
_DECORATION = re.compile(r"```\w*|(?=[-=_+|: ]++$).*?[-=_]{3}.*")
_END_OF_FILE = "\n\x1a\0"  # what DOS and data loggers leave after the last line
_SPACED_NUMBERS = re.compile(r" *+[-+]?[0-9][-+.,0-9eE]*+(?: ++[-+]?[0-9][-+.,0-9eE]*+)++ *")
_CONTROL = "[\x01-\x08\x0e-\x19]"
_NOT_A_TABLE = r'(?i)\s*(?:%PDF|<\?xml|<!DOCTYPE|<html|<table|(?:\[\s*)?\{\s*"|\[\s*\[)'


def as_text(content: bytes, reading: Reading) -> str:
    """The text, with plain line ends. Excel's own way to name the separator is taken off it."""
    try:
        text, encoding = decode(content, reading.encoding)
    except (LookupError, UnicodeError) as error:
        message = f"encoding={reading.encoding!r} cannot read this file: {error}"
        raise NeedsOption(message, encoding=[]) from None
    if reading.encoding is None and (encoding != "utf-8" or "\ufffd" in text):
        reading.notes.append(f"The text was read as {encoding}. If it looks wrong, pass encoding=.")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("\ufeff", "").rstrip(_END_OF_FILE)  # files that were joined have more marks
    start = text[:2000]
    if re.match(_NOT_A_TABLE, start) or len(re.findall(_CONTROL, start)) > len(start) / 100:
        message = "this is not a table. Save it as CSV or .xlsx, or name its encoding=."
        raise NeedsOption(message, encoding=[])
    if "\0" in text:
        at = text.index("\0")
        line = text.count("\n", 0, at) + 1
        message = f"line {line} has zero bytes, which text does not."
        if reading.encoding or 4 * start.count("\0") < len(start):
            raise ValueError(f"{message} The file is damaged there: mend that line.")
        likely = "utf-16-le" if content.index(0) % 2 else "utf-16-be"
        raise NeedsOption(
            f'{message} If it is UTF-16, pass encoding="{likely}".', encoding=[likely]
        )
    if hint := re.match(r'"?sep=(.)"?$', text[:8], re.M):
        reading.separator, text = reading.separator or hint[1], text[hint.end() :]
    if not re.search(r'[^\s,;"]', text):
        raise ValueError("the file is empty")
    return text


def text_rows(text: str, separator: str) -> Iterator[Row]:
    lines = (match[0] for match in re.finditer("(?m)^.*", text))
    return split_rows(lines, separator, edges=_edges(text, separator))


def split_rows(
    lines: Iterable[str], separator: str, start: int = 1, strict: bool = True, edges: Sequence = ()
) -> Iterator[Row]:
    """The rows that hold anything. A newline as separator leaves each line as one cell."""
    numbered, token = enumerate(lines, start), TOKENS.get(separator)
    for number, line in numbered:
        if len(line) >= _LONGEST_LINE:
            raise ValueError(f"a line reaches the limit of {_LONGEST_LINE:,} letters")
        if token:
            cells = token.findall(line)
            cells = [cell.strip('"') for cell in cells] if '"' in line else cells
            if edges and len(cells) < len(edges[0]):
                cells = _placed(cells, token.finditer(line), *edges)
        elif '"' not in line or line.startswith("# "):  # a comment need not close its quotation
            cells = [*map(str.strip, line.split(separator))]
        elif not (cells := _unquoted(line, numbered, separator, strict)) and strict:
            raise ValueError(f"line {number} has an enormous cell, or a stray quotation mark")
        if any(cells) and not _DECORATION.fullmatch(line):
            yield Row(number, cells)


def _unquoted(line: str, rest: Iterator[tuple], separator: str, strict: bool) -> list[str]:
    """A cell may run on into the `rest`, but a stray quotation mark must not swallow rows."""
    mark = separator.replace("\n", "\0")
    read = functools.partial(csv.reader, delimiter=mark, skipinitialspace=True)
    try:
        if (cells := next(read([f"{line}\n"])))[-1].endswith("\n"):
            lines = itertools.chain([f"{line}\n"], (f"{each}\n" for _, each in rest))
            cells = next(read(lines, strict=strict))
            if strict and any("\n" in c and c[0] in (mark, "\n") and mark in c for c in cells):
                return []
    except csv.Error:
        return []
    return [*map(str.strip, cells)]


def _edges(text: str, separator: str) -> tuple:
    """If spaces align the last lines in columns: where each starts and ends, and their words."""
    if separator not in TOKENS:
        return ()
    last = text[-_LONGEST_LINE:].split("\n")[-_LINES:]
    lines = [line for line in last if line.strip() and not _DECORATION.fullmatch(line)]
    if not any("  " in line for line in lines):
        return ()
    rows = [list(TOKENS[separator].finditer(line)) for line in lines]
    full = [row for row in rows if len(row) == usual_width(rows)]
    spans = np.array([[token.span() for token in row] for row in full])
    lefts, rights = spans[..., 0].min(axis=0), spans[..., 1].max(axis=0)
    words = {token[0] for row in full for token in row}
    return (lefts.tolist(), rights.tolist(), words) if (rights[:-1] < lefts[1:]).all() else ()


def _placed(
    cells: list[str], tokens: Iterable[re.Match], lefts: list, rights: list, words: set[str]
) -> list[str]:
    """In aligned columns, an empty cell shows only by where its neighbours stand."""
    under = [(bisect.bisect(rights, t.start()), bisect.bisect_left(lefts, t.end())) for t in tokens]
    placed = {at: cell for (at, past), cell in zip(under, cells) if past == at + 1}
    is_row = any(map(is_value, cells)) or words.issuperset(cells) or are_units(cells)
    if len(placed) < len(cells) or not is_row:
        return cells
    return [placed.get(at, "") for at in range(len(lefts))]


def find_separator(text: str, reading: Reading) -> str:
    """The separator that frees the most numbers and, failing that, fits a line of names."""
    lines = _deciding_lines(text, reading)
    if _tabs_align(lines):
        return "  "
    ranks, widths = {}, dict[str, int]()
    has_numbers = sum(bool(_SPACED_NUMBERS.fullmatch(line)) for line in lines) > 2
    sample = "\n".join(lines) + "\n"
    for separator in (each for each in ("\t", ";", ",", "|", "  ", " ", "\n") if each in sample):
        rows = list(split_rows(lines, separator, strict=False))
        late = [row.cells for row in table_rows(rows, takes_first=bool(reading.header_line))]
        width, widest = usual_width(late), max(map(len, late), default=0)
        check_shape(1, (0 if separator in TOKENS else width))
        late = [cells[:30] for cells in late if len(cells) == width][-20:]
        has_values = any(map(is_value, itertools.chain(*late)))
        if separator != "\n" and (
            width < 2 or not has_values and (separator in TOKENS or has_numbers)
        ):
            continue
        if separator == " " and ("\t" in widths or widest > widths.get("  ", widest)):
            continue  # the single spaces are inside cells
        trapped = sum(any(map(_traps_a_number, cells)) for cells in late) >= len(late) / 2
        named = reading.header_line != 0 and any(
            len(uncommented(above, separator)) == width
            and not any(map(is_value, above[:30]))
            and (any(map(is_value, below[:30])) or not has_values)
            and not (separator == "\n" and (is_comment(above[0]) or "," in above[0]))
            and not (separator == " " and next_line > line + 1 and "  " in widths)
            for (line, above), (next_line, below) in itertools.pairwise(rows)
        )
        if named and not trapped:
            return separator
        ranks[separator] = (trapped, not named)
        if not trapped:
            widths[separator] = width
    best = min(ranks, key=ranks.__getitem__)
    data = [line.strip() for line in lines if is_value(line.split(",")[0].strip())]
    if best != "," or not ranks[best][1] or not data or not all(map(is_number, data)):
        return best
    if reading.decimal is None:
        raise NeedsOption(
            f"{quoted(next((line for line in data if ',' in line), data[0]))} may be one "
            'number or two. Pass separator="," for two columns, or decimal="," for one.',
            separator=[","],
            decimal=[","],
        )
    return "\n" if reading.decimal == "," else ","


def _deciding_lines(text: str, reading: Reading) -> list[str]:
    """The lines from just above the first that has a number, past any long preamble."""
    above = max(min(reading.header_line or 0, len(text)) - 1, 0)
    start = "".join(text.split("\n", above)[above:])[: 2 * _LONGEST_LINE]
    lines, ahead = itertools.tee(match[0] for match in re.finditer("(?m)^.*", start))
    numeric = (
        at
        for at, line in enumerate(itertools.islice(ahead, LONGEST_PREAMBLE))
        if not is_comment(line) and (is_value(line) or _traps_a_number(line))
    )
    first = max(next(numeric, 0) - 5, 0)
    return list(itertools.islice(lines, first, first + _LINES))


def _tabs_align(lines: list[str]) -> bool:
    """Whether tabs pad the columns: lines differ in their tabs, but not in their filled cells."""
    rows = [line.strip().split("\t") for line in lines if "\t" in line.strip()]
    filled = {sum(map(bool, cells)) for cells in rows}
    return len(filled) == 1 and len(set(map(len, rows))) > 1 and len(rows[0]) > min(filled)


def _traps_a_number(cell: str) -> bool:
    if kind_of(cell) in ("number", "amount", "date"):
        return False
    pieces = map(str.strip, re.split(r'[,;\t|"]|  +', cell[:200]))
    return any(is_value(piece) or all(map(is_value, piece.split())) for piece in pieces if piece)
