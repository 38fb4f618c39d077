"""From a sheet of an .xlsx, .xls or .ods workbook to numbered rows of cells."""

import datetime
import io
import re
import warnings
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator

import pandas as pd

from bayeslab_data.tables.blocks import column_number
from bayeslab_data.tables.cells import POINT, is_number
from bayeslab_data.tables.reading import NeedsOption, Reading, Row, check_shape, check_size

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SHEET = re.compile("worksheets/|^content.xml$")
_ODS_ERROR = rb'<table:table-cell [^<>]*calcext:value-type="error"[^<>]*>'


def sheet_rows(content: bytes, reading: Reading) -> Iterator[Row]:
    """The rows that hold anything, each from column A."""
    from python_calamine import CalamineError
    from python_calamine import SheetVisibleEnum as Visibility

    try:
        if content.startswith(b"PK"):
            _check_archive(archive := zipfile.ZipFile(io.BytesIO(content)))
            content = _with_errors_as_text(archive) or content
        with pd.ExcelFile(io.BytesIO(content), engine="calamine") as book:
            shows = {s.name: s.visible == Visibility.Visible for s in book.book.sheets_metadata}
            reading.sheets = [str(name) for name in book.sheet_names if shows[name]]
            sheet = _only_sheet(book, reading) if reading.sheet is None else reading.sheet
            if sheet not in book.sheet_names:
                raise NeedsOption(
                    f"sheet must be one of {book.sheet_names}, but it is {sheet!r}",
                    sheet=reading.sheets,
                )
            return iter(_rows(book, sheet))
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise ValueError(f"this workbook is damaged or locked ({error}). Save it again.") from None


def _only_sheet(book: pd.ExcelFile, reading: Reading) -> str:
    def holds_data(rows: list[Row]) -> bool:
        counts = Counter(at for row in rows for at, cell in enumerate(row.cells) if is_number(cell))
        return max(counts.values(), default=0) >= 2

    if len(names := reading.sheets) < 2:
        return "".join(names)
    starts = {name: _rows(book, name, 200) for name in names}
    tables = [n for n in names if holds_data(starts[n])] or [n for n in names if starts[n]]
    if len(tables) > 1:
        raise NeedsOption(
            f"the sheets {tables} all hold tables. Pass one, as sheet={tables[0]!r}.", sheet=tables
        )
    reading.notes.append(f"Read the sheet {(tables or names)[0]!r}, one of {len(names)}.")
    return (tables or names)[0]


def _rows(book: pd.ExcelFile, sheet: str, most: int | None = None) -> list[Row]:
    with warnings.catch_warnings():  # it is addressed to pandas, and we use no merged cells
        warnings.filterwarnings("ignore", ".*load_merged_cells", DeprecationWarning)
        grid = pd.read_excel(book, sheet, header=None, dtype=object, na_filter=False, nrows=most)
    check_shape(*grid.shape)
    rows = (Row(line, [*map(_words, row)]) for line, row in enumerate(grid.to_numpy().tolist(), 1))
    return [row for row in rows if any(row.cells)]


def _words(value: object) -> str:
    if isinstance(value, int | float):
        return str(value).upper() if isinstance(value, bool) else str(value).replace(".", POINT)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value).strip()


def _with_errors_as_text(archive: zipfile.ZipFile) -> bytes | None:
    """calamine gives a formula's error as an empty cell, or even as 0. None if there is none."""
    changed = {}
    for name in filter(_SHEET.search, archive.namelist()):
        xml = archive.read(name)
        if b' t="e"' in xml or b'value-type="error"' in xml:
            xml = re.sub(rb'(<(?:\w+:)?c [^<>]*?\bt=)"e"', rb'\1"str"', xml)
            changed[name] = re.sub(_ODS_ERROR, _as_string_cell, xml)
    if not changed:
        return None
    with zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            copy.writestr(name, changed.get(name) or archive.read(name))
    return file.getvalue()


def _as_string_cell(tag: re.Match[bytes]) -> bytes:
    bare = re.sub(rb' (?:office|calcext):[a-z-]+="[^"]*"', b"", tag[0])
    return bare.replace(b"table-cell", b'table-cell office:value-type="string"', 1)


def _check_archive(archive: zipfile.ZipFile) -> None:
    """calamine sets aside memory for every cell between A1 and the farthest one."""
    # zipfile never unpacks more than a member declares, so these sizes can be trusted.
    check_size(sum(member.file_size for member in archive.infolist()), "the workbook unpacks to")
    for name in filter(_SHEET.search, archive.namelist()):
        xml, row, column, widest = archive.read(name), 0, 0, 0
        if cells := re.findall(rb'<(?:\w+:)?c r="([A-Z]+)([0-9]+)"[^>/]*>', xml):
            check_shape(int(cells[-1][1]), max(column_number(c.decode()) for c in dict(cells)))
        for tag in re.finditer(rb"<table:table(-row|-cell|) ?([^>]*)>", xml):  # .ods repeats them
            step = int(repeats[1]) if (repeats := re.search(rb'-repeated="(\d+)"', tag[2])) else 1
            row += step if tag[1] == b"-row" else 0
            column = column + step if tag[1] == b"-cell" else 0
            if b"table:name=" in tag[2] and not tag[1]:
                row = widest = 0
            elif b"value-type" in tag[2]:
                check_shape(row, widest := max(widest, column))
