"""Reading a reader's file, and lesson 13 on it.

The clean file has three columns of numbers and one of labels. `read_table` and `pandas.read_csv`
read it from disk in turn. The untidy file holds the same table with a title, semicolons, decimal
commas and a footnote. With a comment among its rows as well, `read_table` has to go row by row.
The export has a row of units, a unit in each cell of one column, and a line of footer for every ten
rows. Memory is tracemalloc's peak.

For the lesson, the clock runs from giving both forms a path until all four explorers have redrawn.
Memory is the peak that tracemalloc sees in a second such run. A slider move is the view and the
SVG, and the figure is the median for the slowest slider.
"""

import itertools
import sys
import tempfile
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bayeslab import Slider, read_table
from bayeslab_draw import protocol
from benchmarks import report

SIZES = (10_000, 100_000)


def main() -> None:
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from support import lessons

    lesson = lessons.Lesson(lessons.LESSONS["13"])
    with tempfile.TemporaryDirectory() as folder:
        files = {rows: _write(Path(folder), rows) for rows in SIZES}
        report.heading("read_table")
        for rows, (clean, untidy) in files.items():
            readers = (partial(read, clean) for read in (read_table, pd.read_csv))
            ours, theirs = report.in_turns(*readers, runs=51)
            times = f"{1e3 * ours:.0f} ms, pandas.read_csv {1e3 * theirs:.0f} ms"
            report.row(f"clean, {rows:,} rows", times)
            report.at_most("  time, relative to pandas.read_csv", ours / theirs, 3)
            seconds = report.median_seconds(partial(read_table, untidy), 3)
            report.row(f"untidy, {rows:,} rows", f"{1e3 * seconds:.0f} ms")
            text = untidy.read_text(encoding="utf-8").replace("yes\n", "yes\n# paused\n", 1)
            untidy.write_text(text, encoding="utf-8")
        slow = [partial(read_table, untidy) for _, untidy in files.values()]
        untidy_times, untidy_peaks = report.in_turns(*slow, runs=5), [*map(_peak_bytes, slow)]
        for rows, seconds, peak in zip(files, untidy_times, untidy_peaks):
            report.row(f"row by row, {rows:,} rows", f"{1e3 * seconds:.0f} ms, {peak / 1e6:.0f} MB")
        for what, (few, many) in {"time": untidy_times, "memory": untidy_peaks}.items():
            report.at_most(f"row by row: {what} for 10 times the rows", many / few, 13)

        _exports(files)
        _workbooks(files)

        report.heading("Lesson 13, on Engel's households")
        rows_out = map(str, itertools.count(1))
        seconds = report.median_seconds(
            lambda: lesson.names.numbers.set(leave_out=next(rows_out)), 9
        )
        report.row("leaving a row out, until three pictures are ready", f"{1e3 * seconds:.0f} ms")

        report.heading("Lesson 13, from a new file to all four pictures")
        costs = []
        for rows, (clean, _) in files.items():
            load = partial(_load, lesson, clean)
            costs.append((report.median_seconds(load, 1), _peak_bytes(load)))
            report.row(f"{rows:,} rows", f"{costs[-1][0]:.1f} s, {costs[-1][1] / 1e6:.0f} MB")
            report.at_most("  slowest slider", 1e3 * _slowest_move(lesson), 40, " ms")
        report.at_most("time for 10 times the rows", costs[1][0] / costs[0][0], 13)
        report.at_most("memory for 10 times the rows", costs[1][1] / costs[0][1], 13)


def _exports(files: dict[int, tuple[Path, Path]]) -> None:
    costs = []
    for rows, (clean, _) in files.items():
        table = pd.read_csv(clean)
        table["y"] = table["y"].astype(str) + " mV"
        names, data = table.to_csv(index=False).split("\n", 1)
        footer = "A line of notes\n" * (rows // 10)
        export = clean.with_name(f"export_{rows}.csv")
        export.write_text(f"{names}\ns,V,V,\n{data}\n{footer}", encoding="utf-8")
        work = partial(read_table, export)
        costs.append((report.median_seconds(work, 3), _peak_bytes(work)))
        cost = f"{1e3 * costs[-1][0]:.0f} ms, {costs[-1][1] / 1e6:.0f} MB"
        report.row(f"export, {rows:,} rows", cost)
    for what, (few, many) in zip(("time", "memory"), zip(*costs)):
        report.at_most(f"export: {what} for 10 times the rows", many / few, 13)


def _workbooks(files: dict[int, tuple[Path, Path]]) -> None:
    costs = []
    for rows, (clean, _) in files.items():
        pd.read_csv(clean).to_excel(book := clean.with_suffix(".xlsx"), index=False)
        ours = report.median_seconds(partial(read_table, book), 3)
        theirs = report.median_seconds(partial(pd.read_excel, book, engine="calamine"), 3)
        costs.append((ours, _peak_bytes(partial(read_table, book))))
        cost = f"{1e3 * ours:.0f} ms, {costs[-1][1] / 1e6:.0f} MB"
        report.row(f"workbook, {rows:,} rows", f"{cost}, {ours / theirs:.1f}x pandas.read_excel")
    for what, (few, many) in zip(("time", "memory"), zip(*costs)):
        report.at_most(f"workbook: {what} for 10 times the rows", many / few, 13)


def _write(folder: Path, rows: int) -> tuple[Path, Path]:
    rng = np.random.default_rng(0)
    x, other, noise = rng.normal(size=(3, rows))
    table = pd.DataFrame({"x": x, "other": other, "y": np.sin(x) + noise / 3}).round(5)
    table["label"] = np.where(x + other > 1, "yes", "no")
    clean, untidy = folder / f"clean_{rows}.csv", folder / f"untidy_{rows}.csv"
    table.to_csv(clean, index=False)
    text = table.to_csv(index=False, sep=";", decimal=",")
    untidy.write_text(f"Bench log\n\n{text}\nSource: the bench", encoding="utf-8")
    return clean, untidy


def _load(lesson: Any, path: Path) -> None:
    for form in (lesson.names.numbers, lesson.names.classes):
        form.set(path="")
        form.set(path=str(path))
        assert form.data is not None, form.problem
    assert not any(explorer.error for explorer in lesson.explorers)


def _peak_bytes(work: Callable[[], object]) -> int:
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def _slowest_move(lesson: Any) -> float:
    def move(explorer: Any, name: str, values: Any) -> None:
        protocol.answer(explorer, {"set": {name: next(values)}})

    medians = []
    for explorer in lesson.explorers:
        for name, control in explorer.controls.items():
            if isinstance(control, Slider):
                values = itertools.cycle(range(len(control.values)))
                medians.append(report.median_seconds(partial(move, explorer, name, values), 9))
                explorer.reset()
    return max(medians)
