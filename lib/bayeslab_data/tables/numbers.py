"""From columns of words to numbers. A cell is a number and what is attached to it, or a mark.

A column arrives packed, as its cells joined by NULs. Patterns search it whole, so that a plain
number costs no step of Python.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from bayeslab_data.tables import cells
from bayeslab_data.tables.cells import ERROR, MISSING, POINT, Parts, has_digit, is_mark, is_unit
from bayeslab_data.tables.reading import NeedsOption, Reading, listed, quoted

Numbers = dict[str, np.ndarray]
EXACT = 2**53  # a float holds every whole number below this

# These search a whole column, in which each cell has a newline before and after it.
_MISFIT = {m: rf"\n(?!(?:{number.pattern}|nan)\n|\Z)" for m, number in cells.NUMBER.items()}
_PLAIN = rf"[-+]?[0-9]++(?:[.,{POINT}][0-9]++)*+(?:[eE][-+]?[0-9]++)?"
_NOT_PLAIN = re.compile(rf"\n(?!{_PLAIN}\n)(.*)(?=\n)")
_PADDED = re.compile(r"\n0[0-9]")
_LETTER_FLAG = re.compile("[a-z]{1,3}|[A-Z]")
_NO_FLAG = re.compile("[kKMBS]|bn|mn|mln|mio|mil")  # thousands, millions, billions; and South


@dataclass
class _Stripped:
    """A column's bare numbers, one to a line with nan for no value, and what was taken off."""

    text: str
    marks: dict[int, str] = field(default_factory=dict)  # by row, with the empty cells
    attached: dict[int, Parts] = field(default_factory=dict)


def unpacked(column: str) -> list[str]:
    return column.replace(POINT, ".").split("\0")


def as_numbers(columns: dict[str, str], lines: Sequence[int], reading: Reading) -> Numbers:
    """Each column takes the decimal mark that reads all of it. If both do, the others decide."""
    readings = {name: _by_mark(name, column, lines, reading) for name, column in columns.items()}
    shown = {mark for found in readings.values() if len(found) == 1 for mark in found}
    numbers, notes = {}, {}
    for name, found in readings.items():
        if found:
            numbers[name] = values = found[min(shown & found.keys() or found, key=".,".index)]
        if len(found) < 2 or not (differ := (found["."] != found[","]) & ~np.isnan(values)).any():
            continue
        cell = unpacked(columns[name])[at := int(differ.argmax())]
        if len(shown) == 1:
            if "," in shown or "," in cell:
                notes[name] = f"In {quoted(name)}, {cell} was read as {values[at]:.12g}."
        elif shown or reading.separator == ";" or "," in columns[name] or gapped(values):
            raise NeedsOption(
                f"in column {quoted(name)}, {cell} (line {lines[at]}) may mean "
                f'{found[","][at]:.12g} or {found["."][at]:.12g}. Pass decimal="," for the '
                'first, or decimal="." for the second.',
                decimal=[",", "."],
            )
        else:
            notes[""] = f'The point in {cell} was read as a decimal point, not decimal=",".'
    reading.notes += notes.values()
    return numbers


def gapped(values: np.ndarray) -> bool:
    """Whether the numbers run like 850, 990, 1.120, where a point may separate thousands."""
    sizes = abs(values[:1000][np.isfinite(values[:1000])])
    whole = sizes == np.floor(sizes)
    largest = sizes[whole].max(initial=0)
    return bool(100 <= largest < 1000 and 1 < sizes[~whole].max(initial=0) < largest / 2)


def may_be_numbers(column: Iterable[str]) -> bool:
    """Whether more rows could still make a column with these cells numeric."""
    return all(not has_digit(cell) or is_mark(cell) or cells.parts_of(cell) for cell in column)


def _stripped(column: str) -> _Stripped | None:
    """None if a cell has a digit but is no number, as `<0.1` is: it is neither 0.1 nor missing."""
    if "\n" in column or not (has_digit(column) or cells.is_number(column.partition("\0")[0])):
        return None
    text = f"\0{column}\0".replace("\0", "\n")
    stripped, pieces, row, done = _Stripped(""), [], 0, 0
    for match in _NOT_PLAIN.finditer(text):
        cell, start = match[1], match.start(1)
        row += text.count("\n", done, start)
        if cell not in MISSING and (parts := cells.parts_of(cell)):
            number = parts.number
            if parts.word or parts.flag:
                stripped.attached[row - 1] = parts
        elif not has_digit(cell) or ERROR.fullmatch(cell):
            number, stripped.marks[row - 1] = "nan", cell
        else:
            return None
        pieces += [text[done:start], number]
        done = match.end()
    stripped.text = "".join([*pieces, text[done:]])
    return stripped


def _by_mark(name: str, column: str, lines: Sequence[int], reading: Reading) -> Numbers:
    """The column under each decimal mark that reads it. Empty if it is not numeric."""
    if not (stripped := _stripped(column)):
        return {}
    text, filled = stripped.text, len(lines) - len(stripped.marks)
    words = [mark for mark in stripped.marks.values() if not is_mark(mark)]
    symbols = [symbol for symbol in "$€£¥%" if symbol in text]
    # Is a bare 0.5 among percentages a half or 0.5%?
    if len(words) >= filled or len(symbols) > 1 or symbols == ["%"] and text.count("%") != filled:
        return {}
    found, misfits = Numbers(), []
    for mark in reading.decimal or ".,":
        if found and "." not in text and "," not in text:
            found[mark] = found["."]
        elif misfit := re.search(_MISFIT[mark], tidied := cells.tidy(text.replace(POINT, mark))):
            misfits.append(tidied.count("\n", 0, misfit.start()))
        else:
            found[mark] = _converted(tidied, mark)
    if len(misfits) == 2 and all(map(cells.parts_of, {unpacked(column)[at] for at in misfits})):
        comma, point = (f"{unpacked(column)[at]} (line {lines[at]})" for at in misfits)
        advice = "Mend one, or pass decimal= to keep the column as text."
        message = f"column {quoted(name)} has both {point} and {comma}. {advice}"
        raise NeedsOption(message, decimal=[".", ","])
    if not found:
        return {}
    values = next(iter(found.values()))
    if _are_classes(values, words):
        return {}
    if (unit := _unit(stripped.attached, values)) is None:
        return {}
    if why := why_not_numbers(text, values):
        reading.why_text[name] = why
        return {}
    if unit or symbols:
        reading.units.setdefault(name, unit or symbols[0])
    _note_what_was_dropped(name, stripped, unit, lines, reading)
    return found


def _converted(text: str, mark: str) -> np.ndarray:
    thousands = b" '," if mark == "." else b" '."
    digits = text.encode().translate(bytes.maketrans(b",", b"."), thousands)
    values = np.fromstring(digits, float, sep="\n")
    if digits.translate(None, b"-+0123456789\n") or abs(values).max() >= 2**63:
        return values
    return np.fromstring(digits, np.int64, sep="\n")


def _are_classes(values: np.ndarray, words: list[str]) -> bool:
    """Beside a few numbers that recur, a frequent word is one more class: 2, 4 and `more`."""
    if 20 * sum(word[-1].isalpha() for word in words) < len(values):
        return False
    different = np.unique(known := values[np.isfinite(values)])
    are_counts = not (different % 1).any() and different[:1].tolist() in ([0], [1])
    return len(different) <= min(len(known) / 2, 30 if are_counts else 5)


def _unit(attached: dict[int, Parts], values: np.ndarray) -> str | None:
    """The numbers' one unit, or "" if all that is attached is flags. None if it means more."""
    count = int((~np.isnan(values)).sum())
    worded = {row: parts for row, parts in attached.items() if parts.word}
    if not worded:
        return None if len(attached) == count else ""  # 3*, 4* and 5* are labels
    words = {parts.word for parts in worded.values()}
    if len(worded) == count:  # two units cannot share a column, and 1st or 12a is a label
        [word, *others], is_spaced = words, all(parts.space for parts in worded.values())
        may_be_a_unit = is_unit(word) or is_spaced and " " not in word
        return word if may_be_a_unit and not others else None
    if any(map(_NO_FLAG.fullmatch, words)):
        return None
    if units := [*filter(is_unit, words)]:  # the bare numbers must be in the same unit
        has_unit = np.isin(np.arange(len(values)), [r for r in worded if worded[r].word in units])
        if len(units) > 1 or not _are_of_one_size(values[has_unit], values[~has_unit]):
            return None
        if len(words) == 1 and (len(units[0]) > 1 or 2 * len(worded) > count):
            return units[0]
    is_apart = all(parts.space or not parts.number.isdigit() for parts in worded.values())
    return "" if is_apart and all(map(_LETTER_FLAG.fullmatch, words)) else None


def _are_of_one_size(some: np.ndarray, others: np.ndarray) -> bool:
    some, others = (abs(each[np.isfinite(each) & (each != 0)]) for each in (some, others))
    return not (some.size and others.size) or 0.1 < np.median(some) / np.median(others) < 10


def why_not_numbers(text: str, values: np.ndarray) -> str:
    """Why whole numbers, one to a line, would be merged or rounded. They are ids, then."""
    if any(mark in text for mark in (".", ",", POINT)):
        return ""
    is_long = values.dtype.kind == "f" and np.fmax.reduce(abs(values)) >= EXACT
    if not (is_long or _PADDED.search(text) or re.search(r"\n[0-9]++[eE][0-9]", text)):
        return ""
    spellings: dict[float, str] = {}
    for cell, value in dict(zip(text[1:].split("\n"), values.tolist())).items():
        if not re.fullmatch("[0-9]+(?:[eE][0-9]+)?", cell):
            continue
        if (other := spellings.setdefault(value, cell)) != cell:
            return f"{quoted(other)} and {quoted(cell)} would be the same number"
        if is_long and value >= EXACT and (len(cell.strip("0")) > 15 or value == np.inf):
            return f"{quoted(cell)} would be rounded"
    return ""


def note_on_zeros(name: str, text: str) -> list[str]:
    """05 is a usual way to write a month, but 007 or 02134 may be an id."""
    if re.search(r"\n0[0-9]{2,}\n", text):
        return [f"In {quoted(name)}, numbers were read without the zeros at their start."]
    return []


def _note_what_was_dropped(
    name: str, stripped: _Stripped, unit: str, lines: Sequence[int], reading: Reading
) -> None:
    where = f"In {quoted(name)},"
    if unit:
        reading.notes.append(f"{where} the {quoted(unit)} after the numbers was read as the unit.")
    flags = {
        lines[row]: flag
        for row, parts in stripped.attached.items()
        if (flag := parts.flag if unit else parts.word + parts.flag)
    }
    reading.note(f"{where} read without the flag {listed(flags.values())}", [*flags])
    marks = {lines[row]: mark for row, mark in stripped.marks.items() if mark not in MISSING}
    reading.note(f"{where} read {listed(marks.values())} as missing", [*marks])
    if "\n(" in stripped.text:
        reading.notes.append(f"{where} numbers in brackets were read as negative.")
    reading.notes += note_on_zeros(name, stripped.text)
