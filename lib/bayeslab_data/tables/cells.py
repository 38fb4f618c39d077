"""What a cell looks like: a number and what is attached to it, a date, a unit, or nothing."""

import functools
import re
from collections import Counter
from collections.abc import Iterable, Sized
from typing import NamedTuple

POINT = "\ufdd0"  # the point of a number that a workbook stores, which is never a thousands mark

MISSING = {"", "NA", "N/A", "n/a", "NaN", "nan", "NAN", "NaT", "NULL", "null", "<NA>"}
ERROR = re.compile(r"#N/A|#[^\s#a-z]+[!?]|Err:5\d\d")  # what a spreadsheet's formula gives
# Punctuation, perhaps with a flag, or a word for nothing. Among labels, these are labels too.
_MARK = re.compile(r"[^\w\s%‰$€£¥°#]+(?: [a-z]{1,3})?|(?i:n[./]?a\.?|none|missing|-nan)")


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
_DIGIT = re.compile(r"\d")
_FLAG = r"[*#†‡]{1,3}|[(\[][A-Za-z]{1,2}[)\]]"
_WORDS = r"(?:[^\W\d_]|[°‰])(?:[^\W\d_]|[ ./·°%]|(?<=[a-z])\^?-?[1-3]\b)*"
_PARTS = re.compile(rf"([^A-Za-z]*?\d(?:[eE][-+]?\d+)?+[.%]??)( ?)({_WORDS})?? ?({_FLAG})?")
_ACCOUNTANTS_MINUS = re.compile(r"^\(([0-9.,' ]+)\)$|^([0-9.,' ]+)-$", re.M)

_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm])?"
_TIME = rf"(?:(?:T|,? +){_CLOCK} ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)?)?"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_A_MONTH = re.compile(_MONTH)
YEAR_FIRST = re.compile(rf"\d{{4}}([-/.])\d\d?\1\d\d?{_TIME}|[12]\d{{3}}-(?:0\d|1[012])")
YEAR_LAST = re.compile(
    rf"(?=\d+[-/]|\d\d\.\d\d\.|\S+\.\d{{4}})(\d\d?)([-/.])(\d\d?)\2(\d{{4}}|\d\d)({_TIME})"
)
MONTH_NAMED = re.compile(
    rf"(?:\d\d?[- ]{_MONTH}[- ](?:\d\d)?\d\d|{_MONTH}[- ](?:\d\d?,? )?\d{{4}}){_TIME}"
)
_DATES = (YEAR_FIRST, YEAR_LAST, MONTH_NAMED)

_UNIT = (
    r"(?:[kMGcdhmµμunp]?(?:m|g|s|l|L|V|A|W|Wh|Ah|J|N|Pa|Hz|mol|M|K|eV|Ω|bar)|[kmµμunp][STF])"
    r"[23²³]?|min|h|sec|° ?[CF]?|℃"
)
_UNIT_IN_WORDS = (
    r"(?i:(?:kilo|centi|milli|micro)?(?:second|volt|amp(?:ere)?|gram|met(?:re|er)|newton|joule|ohm"
    r"|watt|pascal)s?|hertz|celsius|kelvin|percent|deg ?[CF]?)"
    r"|years|months|weeks|days|hours|minutes|degrees|dollars|counts|[Uu]nits?|mins|secs|hrs?|yrs?"
)
_UNITS = re.compile(
    rf"[(\[].*[)\]]|(?:{_UNIT}|1(?=/))(?:[/·* ](?:{_UNIT})(?:\^-?\d)?)*|{_UNIT_IN_WORDS}"
    r"|[%‰$€£]|rad|pp[mb]|dBm?|rpm|lux|USD|EUR|GBP|lbs?|oz|ft|mph|wk|mo|AU|a\.u\."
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


class Parts(NamedTuple):
    """A cell such as `412 mV*`. The `word` after the number is a unit, or a flag in letters."""

    number: str
    space: str
    word: str
    flag: str


def tidy(numbers: str) -> str:
    """Numbers, one to a line, with plain digits and minus signs and no currency or %."""
    if not numbers.isascii():
        numbers = numbers.translate(_LOOK_ALIKES)
    if any(symbol in numbers for symbol in "$€£¥%"):
        numbers = _SYMBOL.sub(r"\1", numbers)
    if "(" in numbers or "-\n" in numbers or numbers.endswith("-"):
        numbers = _ACCOUNTANTS_MINUS.sub(r"-\1\2", numbers)
    return numbers


def _is_bare_number(cell: str) -> bool:
    if NUMBER["."].fullmatch(cell):
        return True
    if cell[-1:].isalpha() and cell[-1] not in "fFyY":  # of numbers, only infinity ends so
        return False
    tidied = tidy(cell)
    return any(pattern.fullmatch(tidied) for pattern in NUMBER.values())


def parts_of(cell: str) -> Parts | None:
    """The number that the cell starts with, and what is attached to it."""
    if len(cell) > 400:
        return None
    if _is_bare_number(cell):
        return Parts(cell, "", "", "")
    if not (match := _PARTS.fullmatch(cell.replace("\u00a0", " ").replace("\u202f", " "))):
        return None
    parts = Parts(*match.groups(""))
    is_word = parts.word[:1].isalpha() or is_unit(parts.word)  # the ² of 10² is neither
    if parts.word and (not is_word or _A_MONTH.fullmatch(parts.word)):
        return None
    return parts if _is_bare_number(parts.number) else None


def is_unit(word: str) -> bool:
    return bool(_UNITS.fullmatch(word))


def is_mark(cell: str) -> bool:
    """Whether the cell, among numbers or dates, plainly says that there is no value."""
    return cell in MISSING or bool(_MARK.fullmatch(cell) or ERROR.fullmatch(cell))


def has_digit(cell: str) -> bool:
    return bool(_DIGIT.search(cell))


@functools.lru_cache(2000)
def kind_of(cell: str) -> str:
    """One of number, amount (a number with a unit, which may also be a name), date, empty, text."""
    if NUMBER["."].fullmatch(cell):
        return "number"
    if is_mark(cell):
        return "empty"
    if not has_digit(cell):
        return "text"
    if parts := parts_of(cell):
        if is_unit(parts.word):
            return "amount"
        if not parts.word or parts.space and re.fullmatch("[a-z]{1,2}", parts.word):
            return "number"
    is_date = any(pattern.fullmatch(cell) for pattern in _DATES) or re.fullmatch(_CLOCK, cell)
    return "date" if is_date else "text"


def is_number(cell: str) -> bool:
    return kind_of(cell) == "number"


def is_value(cell: str) -> bool:
    return kind_of(cell) in ("number", "date")


def is_comment(cell: str) -> bool:
    return cell[:1] in "#%/" and bool(_COMMENT.match(cell)) and not ERROR.fullmatch(cell)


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
    filled = [cell for cell in cells if not is_mark(cell)]
    if not filled:
        return "-" in cells  # a dash is the unit of a pure number
    if any(is_value(cell) and cell != "1" for cell in filled):
        return False
    return 2 * sum(map(is_unit, filled)) >= len(filled)


def usual_width(rows: Iterable[Sized]) -> int:
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width), default=0)
