"""What a cell looks like: a number, a date, a unit, a comment, or nothing."""

import re
from collections import Counter
from collections.abc import Iterable, Sized

POINT = "\ufdd0"  # the point of a number that a workbook stores, which is never a thousands mark

_ERRORS = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"]
MISSING = {"", "NA", "N/A", "n/a", "NaN", "nan", "NAN", "NaT", "NULL", "null", "<NA>", *_ERRORS}
# These may be labels, so they mean "missing" only among numbers or dates.
NO_VALUE = MISSING | {"-", "--", "---", "–", "—", ".", "..", "?", "na", "n.a.", "N.A."}
NO_VALUE |= {"None", "none", "missing", "Missing", "-nan", "N/a", *("*" * n for n in range(1, 13))}


def _number_pattern(decimal: str, thousands: str) -> str:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{thousands} '](?:[0-9]{{2}},)*[0-9]{{3}})+"
    fraction = r"\.[0-9]*" if decimal == "." else ",[0-9]+"
    digits = rf"(?:[0-9]++|{grouped})(?:{fraction})?|[{decimal}][0-9]+"
    return rf"[-+]?(?:(?:{digits})(?:[eE][-+]?[0-9]+)?|(?i:inf|infinity))"


NUMBER = {".": re.compile(_number_pattern(".", ",")), ",": re.compile(_number_pattern(",", "."))}
_LOOK_ALIKES = str.maketrans(
    "−–’\u00a0\u202f\u2009０１２３４５６７８９．，－＋" + POINT, "--'   0123456789.,-+."
)
_SYMBOL = re.compile(r"^([-+(]?)[$€£¥] ?| ?[$€£¥%](?=\)?$)", re.M)
FLAG = re.compile(r"(?<=[0-9]) ?(?:[*#†‡]{1,3}|\([a-z]\)|\[[a-z]\])$", re.M)
_ACCOUNTANTS_MINUS = re.compile(r"^\(([0-9.,' ]+)\)$|^([0-9.,' ]+)-$", re.M)

_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm])?"
_TIME = rf"(?:(?:T|,? +){_CLOCK} ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)?)?"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
YEAR_FIRST = re.compile(rf"\d{{4}}([-/.])\d\d?\1\d\d?{_TIME}|[12]\d{{3}}-(?:0\d|1[012])")
YEAR_LAST = re.compile(
    rf"(?=\d+[-/]|\d\d\.\d\d\.|\S+\.\d{{4}})(\d\d?)([-/.])(\d\d?)\2(\d{{4}}|\d\d)({_TIME})"
)
MONTH_NAMED = re.compile(
    rf"(?:\d\d?[- ]{_MONTH}[- ](?:\d\d)?\d\d|{_MONTH}[- ](?:\d\d?,? )?\d{{4}}){_TIME}"
)
_DATES = (YEAR_FIRST, YEAR_LAST, MONTH_NAMED)

_UNIT = r"[kMGcdmµμunp]?(?:m|g|s|l|L|V|A|W|Wh|J|N|Pa|Hz|mol|M|K|eV|Ω|bar)[23²³]?|min|h|sec|°[CF]?"
_UNITS = re.compile(
    rf"[(\[].*[)\]]|(?:{_UNIT}|1(?=/))(?:[/·* ](?:{_UNIT})(?:\^-?\d)?)*"
    r"|[%$€£]|deg ?[CF]?|rad|pp[mb]|dB|rpm|USD|EUR|GBP|lbs?|ft|mph|years|days|hours|seconds|units?"
    r"|minutes|volts|amps|(?:kilo)?grams|met(?:re|er)s|degrees|[Cc]elsius|kelvin|percent|dollars"
    r"|mins|secs|hrs?|[Nn]ewtons|[Jj]oules|[Oo]hms|[Ww]atts|counts|AU|a\.u\.|Deg ?[CF]"
)
SUMMARY = re.compile(
    r"(?i:(?:grand |sub)?totals?|sum|summe|gesamt|totaal|totale|mean|average|avg|median)"
    r" ?(?:[:=.]|\(.*\))?"
)
STATISTIC = re.compile(
    r"(?i:sd|se|sem|st(?:andard|d)?\.? ?(?:dev\w*)?|var\w*|min|max|n|count)[:.]?"
)
_COMMENT = re.compile(r"(?:#+|%(?= )|//) ?")
TOKENS = {  # the two ways in which spaces separate cells
    "  ": re.compile(r'"[^"]*"|[^ \t]+(?: [^ \t]+)*'),
    " ": re.compile(r'"[^"]*"|[^\W\d][^ \t]* [(\[][^\d)\]][^)\]]{0,20}[)\]]|[^ \t]+'),
}


def tidy(numbers: str) -> str:
    """Numbers, one to a line, with plain digits and minus signs and no flag, currency or %."""
    if any(flag in numbers for flag in "*#†‡)]"):
        numbers = FLAG.sub("", numbers)
    if not numbers.isascii():
        numbers = numbers.translate(_LOOK_ALIKES)
    if any(symbol in numbers for symbol in "$€£¥%"):
        numbers = _SYMBOL.sub(r"\1", numbers)
    if "(" in numbers or "-\n" in numbers or numbers.endswith("-"):
        numbers = _ACCOUNTANTS_MINUS.sub(r"-\1\2", numbers)
    return numbers


def is_number(cell: str) -> bool:
    if NUMBER["."].fullmatch(cell):
        return True
    if len(cell) > 400 or cell.isalpha():
        return False
    tidied = tidy(cell)
    return any(pattern.fullmatch(tidied) for pattern in NUMBER.values())


def kind_of(cell: str) -> str:
    if cell in NO_VALUE:
        return "empty"
    if is_number(cell):
        return "number"
    if cell.isalpha():
        return "text"
    is_date = any(pattern.fullmatch(cell) for pattern in _DATES) or re.fullmatch(_CLOCK, cell)
    return "date" if is_date else "text"


def is_value(cell: str) -> bool:
    return kind_of(cell) in ("number", "date")


def is_comment(cell: str) -> bool:
    return bool(_COMMENT.match(cell)) and cell not in _ERRORS


def uncommented(cells: list[str], separator: str | None) -> list[str]:
    """Column names without the comment sign that some programs put before them."""
    if cells[0] == "%" and separator in TOKENS:
        return cells[1:] or cells
    if not is_comment(cells[0]) or cells[0].startswith(("# of ", "% ")):
        return cells
    if first := _COMMENT.sub("", cells[0], count=1).strip():
        return [first, *cells[1:]]
    return cells[1:] if separator in TOKENS else cells


def sums_up(cells: list[str]) -> bool:
    return any(map(SUMMARY.fullmatch, cells[:3])) or bool(STATISTIC.fullmatch(cells[0]))


def are_units(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell not in NO_VALUE]
    if not filled:
        return "-" in cells  # a dash is the unit of a pure number
    if any(is_value(cell) and cell != "1" for cell in filled):
        return False
    return 2 * sum(bool(_UNITS.fullmatch(cell)) for cell in filled) >= len(filled)


def usual_width(rows: Iterable[Sized]) -> int:
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width), default=0)
