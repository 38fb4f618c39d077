"""How many faults, planted at random in the lessons, the tests catch.

Each fault is of the next kind in turn, at a place drawn from all the course's places for that kind.
It is planted as the lesson is loaded, so no file changes. Only that lesson's own quick tests and
their audit are run: the comparisons with stored output would pass once an author had refreshed.
Swapped words, such as "rises" for "falls", are counted apart, since no rule covers them.
`python -m benchmarks.planted_faults SEED` draws others.
"""

import json
import os
import random
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import nbformat

from bayeslab_draw.explorer import Explorer
from bayeslab_draw.panel import Panel
from bayeslab_tools import quoted_numbers
from benchmarks import report

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from support.lessons import LESSONS, Lesson, load, titles  # noqa: E402

KINDS = ["number", "axis titles", "number", "labels", "formula", "off by one", "number", "caption"]
MISPRINTS = {" + ": " - ", " - ": " + ", "^2": "^3", r"\exp": r"\ln", "{2": "{4", "^{-1}": ""}
MISPRINTS |= {r"(A \mid B)": r"(B \mid A)", r"(D \mid h)": r"(h \mid D)", r"\prod": r"\sum"}
OPPOSITES = {"rises": "falls", "larger": "smaller", "wider": "narrower", "three": "four"}
OPPOSITES |= {other: word for word, other in OPPOSITES.items()}
Fault = dict[str, Any]


def main(seed: int = 2026) -> None:
    report.heading("Planted faults")
    rng = random.Random(seed)
    places = [fault | {"lesson": n} for n in LESSONS for fault in _places(load(n), rng)]
    rng.shuffle(places)
    by_kind = {kind: iter([f for f in places if f["kind"] == kind]) for kind in [*KINDS, "word"]}
    for words, kinds in (("faults", KINDS * 5), ("swapped words", ["word"] * 8)):
        faults = [next(by_kind[kind]) for kind in kinds]
        with ThreadPoolExecutor(2) as pool:
            missed = [f for f, caught in zip(faults, pool.map(_is_caught, faults)) if not caught]
        report.row(f"{words} caught", f"{len(faults) - len(missed)} of {len(faults)}")
        for fault in missed:
            print("    missed:", fault)


def _places(lesson: Lesson, rng: random.Random) -> Iterator[Fault]:
    for cell, text in lesson.texts.items():

        def edit(kind: str, start: int, old: str, new: str, cell: str = cell) -> Fault:
            near = lesson.texts[cell][max(start - 30, 0) : start + 30]
            return {"kind": kind, "cell": cell, "at": start, "old": old, "new": new, "near": near}

        for number in quoted_numbers.in_prose(text):
            yield edit("number", number.start, number.words, _falsified(number.words, rng))
        for word in re.finditer(rf"\b({'|'.join(OPPOSITES)})\b", text):
            yield edit("word", word.start(), word[0], OPPOSITES[word[0]])
        for formula in re.finditer(r"(?s)\$\$.*?\$\$", text):
            if slips := list(re.finditer("|".join(map(re.escape, MISPRINTS)), formula[0])):
                slip = rng.choice(slips)
                yield edit("formula", formula.start() + slip.start(), slip[0], MISPRINTS[slip[0]])
    for explorer in lesson.explorers:
        yield {"kind": "caption", "view": explorer.view.__name__, "which": rng.randrange(60)}
    pictures = lesson.pictures + [explorer.picture for explorer in lesson.explorers]
    for panel in (panel for picture in pictures for panel in picture.panels):
        where = {"panel": list(titles(panel))}
        if panel.x.label != panel.y.label:
            yield {"kind": "axis titles", **where}
        labels = sorted({mark.label for mark in panel.marks} - {""})
        if isinstance(panel.x.ticks, Mapping) and any(m.kind == "bars" for m in panel.marks):
            labels = list(panel.x.ticks.values())
        if len(labels) > 1:
            yield {"kind": "labels", "pair": rng.sample(labels, 2), **where}
        counts = any(len(set(m.x.flat)) > 3 and (m.x % 1 == 0).all() for m in panel.marks)
        if counts and panel.x.ticks != ():  # a crowd of symbols has no scale to be wrong on
            yield {"kind": "off by one", **where}


def _falsified(number: str, rng: random.Random) -> str:
    at = rng.choice([digit.start() for digit in re.finditer(r"[1-9]", number)] or [len(number) - 1])
    other = rng.choice([digit for digit in "123456789" if digit != number[at]])
    return number[:at] + other + number[at + 1 :]


def _is_caught(fault: Fault) -> bool:
    topic = LESSONS[fault["lesson"]].stem[3:]
    tests = [*ROOT.glob(f"tests/lessons/test_{topic}*.py")]
    tests.append(ROOT / f"tests/lessons/test_what_was_checked.py::Test_{topic}")
    command = [sys.executable, "-m", "pytest", "-x", "-m", "not slow", "-p", __spec__.name, *tests]
    environment = os.environ | {"FAULT": json.dumps(fault)}
    result = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert result.returncode in (0, 1), result.stdout + result.stderr
    return result.returncode == 1


def pytest_configure() -> None:
    """This module is also the plugin that plants the fault."""
    fault = json.loads(os.environ["FAULT"])
    plant = _in_words if "cell" in fault else _in_captions if "view" in fault else _in_panels
    plant(fault)


def _in_words(fault: Fault) -> None:
    at, texts, read = fault["at"], Lesson.texts.func, nbformat.read

    def edited(text: str) -> str:
        return text[:at] + fault["new"] + text[at + len(fault["old"]) :]

    def read_edited(*arguments: Any, **options: Any) -> Any:
        notebook = read(*arguments, **options)
        for cell in notebook.cells:
            if cell.get("id") == fault["cell"] and cell.cell_type == "markdown":
                cell.source = edited(cell.source)
        return notebook

    def with_alt_edited(lesson: Lesson) -> dict[str, str]:
        alts = {step.cell.id for step in lesson.steps} & {fault["cell"]}
        return {cell: edited(t) if cell in alts else t for cell, t in texts(lesson).items()}

    nbformat.read, Lesson.texts = read_edited, property(with_alt_edited)


def _in_captions(fault: Fault) -> None:
    draw = Explorer._draw

    def wrong_once_moved(explorer: Explorer, state: Any) -> Any:
        picture = draw(explorer, state)
        start = {name: control.start for name, control in explorer.controls.items()}
        numbers = quoted_numbers.in_output(picture.caption)
        if explorer.view.__name__ == fault["view"] and state != start and numbers:
            old, text = numbers[fault["which"] % len(numbers)], picture.caption
            new = _falsified(old.words.rstrip("%"), random.Random(0)) + "%" * ("%" in old.words)
            picture.caption = text[: old.start] + new + text[old.end :]
        return picture

    Explorer._draw = wrong_once_moved


def _in_panels(fault: Fault) -> None:
    picture_class = sys.modules["bayeslab_draw.picture"].Picture
    build = picture_class.__init__

    def spoilt(panel: Any) -> Any:
        if not isinstance(panel, Panel) or list(titles(panel)) != fault["panel"]:
            return panel
        x, y, marks = panel.x, panel.y, panel.marks
        if fault["kind"] == "axis titles":
            x, y = replace(x, label=y.label), replace(y, label=x.label)
        elif fault["kind"] == "off by one":
            marks = [m if m.kind in ("hline", "message") else replace(m, x=m.x + 1) for m in marks]
        else:
            swap = dict(zip(fault["pair"], fault["pair"][::-1]))
            marks = [replace(mark, label=swap.get(mark.label, mark.label)) for mark in marks]
            if isinstance(x.ticks, Mapping):
                x = replace(x, ticks={at: swap.get(words, words) for at, words in x.ticks.items()})
        return panel._with(x, y, marks)

    def build_spoilt(picture: Any, *panels: Any, **options: Any) -> None:
        # Once, where the lesson makes it: the helper and the tests rebuild pictures too.
        is_new = ".ipynb" in sys._getframe(1).f_code.co_filename
        is_new |= "figures" in sys._getframe(1).f_code.co_filename
        build(picture, *(map(spoilt, panels) if is_new else panels), **options)

    picture_class.__init__ = build_spoilt


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
