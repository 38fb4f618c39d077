"""Invented exports of instruments and statistics offices, each with its right reading."""

import io
from dataclasses import dataclass, field

import numpy as np
import openpyxl
import pandas as pd

NAMES = ["time", "load", "Strain", "CH1", "CH2", "air temp", "rain (mm)", "Y2019", "speed", "depth"]
PLACES = ["Aland", "Borea", "Corva", "Dunia", "East Elba", "Faro", "Gond", "Hale, Upper", "Isk"]
UNITS = ["s", "Volt", "mV", "(kg)", "[m/s]", "second", "°C", "%", "kPa", "Newton", "hPa"]
SUB_NAMES = ["mean", "inside", "raw", "quality", "Avg", "sensor A"]
MARKS = [":", "..", "...", "-", "—", "***", "?", "x", "n.d.", "(X)", ": c", "#DIV/0!", "NA", ""]
FLAGS = [" p", " e", " bp", " b", "*", "†", " (r)", " [e]"]
PROSE = [
    "Source: an invented archive",
    "Figures for 2019 are provisional, and may be revised",
    "Last updated: 03/25/2021",
    "Notes",
    "* estimated",
    "1. Rounded to the nearest 5",
    "(a) Without the islands; see table 4",
    "© The office of numbers 2021",
    "End of export",
]
DETAILS = [
    ["Operator", "Ann"],
    ["Exported", "2024-01-05"],
    ["Model", "DS-100"],
    ["Contact:", "the desk"],
    ["Serial:", "90417733"],
    ["p", "provisional"],
    [":", "not available"],
]
KINDS = ("plain", "header", "cells", "footer", "ids", "all")


@dataclass
class Export:
    content: bytes
    expected: dict[str, list]  # by name; None is a missing value
    options: dict[str, object]  # what a user who knows the file would answer
    units: dict[str, str] = field(default_factory=dict)
    noted: list[str] = field(default_factory=list)  # what some note must name


def export(seed, kind):
    """A table with the troubles of one of the `KINDS`, saved in one of many ways."""
    rng = np.random.default_rng([seed, KINDS.index(kind)])

    def pick(*options):
        return options[rng.integers(len(options))]

    def has(trouble, chance=1.0):
        return kind in (trouble, "all") and rng.random() < chance

    form = pick(",", ",", ";", "\t", "xlsx")
    decimal = "," if form == ";" else "."
    count, width = pick(6, 8, 12, 40, 40, pick(300, 700)), pick(2, 3, 3, 4, 6)
    names = [str(name) for name in rng.permutation(NAMES)[:width]]
    made = Export(b"", {}, {"decimal": decimal})

    def spelt(value, places=2):
        return f"{value:.{places}f}".replace(".", decimal)

    first = pick("steps", "steps", "years", "places", "dates")
    days = list(pd.date_range("2021-12-20", periods=count))
    values, words = {
        "steps": ([at / 4 for at in range(count)], [spelt(at / 4) for at in range(count)]),
        "years": ([*range(1300, 1300 + count)], [*map(str, range(1300, 1300 + count))]),
        "places": (
            [
                f"{PLACES[at % 9]}{' ' + chr(65 + at // 9 % 26) if at > 8 else ''}"
                for at in range(count)
            ],
        )
        * 2,
        "dates": (days, [f"{day:%Y-%m-%d}" for day in days]),
    }[first]
    if has("ids"):
        values, words = _ids(pick("compact", "mixed", "padded", "long"), days, rng)
        first = "ids"
    made.expected[names[0]], columns = list(values), [list(words)]
    for name in names[1:]:
        places = pick(0, 1, 2)
        values = np.round(rng.normal(pick(0, 50, 400), pick(5, 30), count), places).tolist()
        words = [spelt(value, places) for value in values]
        plain, flagged = list(words), []
        if has("cells", 0.25):
            made.units[name] = unit = pick("mV", "kg", "°C", "m/s", "lx", "µm")
            words = [f"{word} {unit}" for word in words]
        elif has("cells", 0.4):
            for at in rng.choice(count, max(count // 6, 1), replace=False):
                words[at] += pick(*FLAGS)
            flagged = list(words)
        if has("cells", 0.5):
            mark = pick(*MARKS)
            for at in rng.choice(np.arange(1, count), max(count // 8, 1), replace=False):
                values[at], words[at] = None, mark
            made.noted += [] if mark in ("", "NA") else [repr(mark)]
        if any(bare != word == flag for bare, word, flag in zip(plain, words, flagged)):
            made.noted.append("flag")
        made.expected[name] = values
        columns.append(words)

    above, below = [], []
    if has("header", 0.6):
        above += pick([], [["Bench log"]], [["Table 4: rain by place"], []])
        above += [pick(*DETAILS[:5]) for _ in range(pick(0, 2, 5, 30))]
        above += [[]] if above and (width == 2 or rng.random() < 0.5) else []
    if has("header", 0.3):
        above.append(["", *["Hilltop"] * (width - 1)])
    if has("header", 0.6):
        units = [pick(*UNITS) for _ in names]
        units[0] = units[0] if first == "steps" else ""
        made.units |= {n: u.strip("()[]") for n, u in zip(names, units) if u}
        below.append(units)
    for _ in range(pick(1, 1, 2) if has("header", 0.5) else 0):
        below.append(["", *(pick(*SUB_NAMES) for _ in names[1:])])
    below = [below[at] for at in rng.permutation(len(below))]
    if width > 2 and first in ("steps", "years", "dates") and has("header", 0.3):
        settings = [
            ["Gain", *["1000"] * (width - 1)],
            ["Range", *(f"{at}000" for at in range(2, width + 1))],
        ]
        at = rng.integers(len(below) + 1)
        below[at:at] = settings[: pick(1, 2)]

    footer = []
    if has("footer"):
        if rng.random() < 0.3:
            footer.append([pick("Total", "Mean"), *["12"] * (width - 1)])
        footer += [[]] * pick(0, 1, 3)
        footer.append([pick(*PROSE[:3])])
        for _ in range(pick(0, 1, 4, 25, pick(60, 450))):
            numbered = [str(len(footer)), "Counted in another way"]
            footer.append(pick([], [pick(*PROSE)], [pick(*PROSE)], pick(*DETAILS), numbered))
        made.noted.append("below the table")

    made.options["header_line"] = len(above) + 1
    rows = [*above, names, *below, *map(list, zip(*columns)), *footer]
    made.content = _workbook(rows) if form == "xlsx" else _text(rows, form, pick(0, width))
    return made


def _ids(sort, days, rng):
    if sort == "compact":
        return days, [f"{day:%Y%m%d}" for day in days]
    if sort == "mixed":
        words = [f"{day:%Y-%m-%d}" for day in days]
        words[at] = words[at := rng.integers(len(days))].replace("-", "")
        return days, words
    if sort == "padded":
        words = [str(at + 1) for at in range(len(days))]
        words[rng.integers(1, len(days))] = "001"
        return words, words
    words = [str(9007199254740993 + at) for at in range(len(days))]
    words[rng.integers(1, len(days))] = ""
    return [word or None for word in words], words


def _text(rows, separator, padded_to):
    lines = (
        separator.join(f'"{cell}"' if separator in cell else cell for cell in row)
        for row in (row + [""] * (padded_to - len(row)) for row in rows)
    )
    return "\n".join(lines).encode()


def _workbook(rows):
    def stored(cell):
        try:
            is_number = len(cell) < 12 and not cell.startswith("00")
            return float(cell) if is_number else cell
        except ValueError:
            return cell or None

    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append([*map(stored, row)])
    book.save(file)
    return file.getvalue()
