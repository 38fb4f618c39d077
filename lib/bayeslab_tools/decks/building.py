"""Build a plan's deck: lay down its cells, run them, put in the numbers, and store it."""

import ast
import contextlib
import os
import re
from collections.abc import Callable
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from bayeslab_tools import identity, kernel, notebook_files
from bayeslab_tools.decks import lessons, record
from bayeslab_tools.decks.assembly import Assembly
from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout import contents, outgoing

Progress = Callable[[int, int], None] | None


def build(plan: Path, progress: Progress = None) -> NotebookNode:
    """The deck, with its outputs. It is not stored."""
    written, shelf = plan.read_bytes(), lessons.Shelf(notebook_files.above(plan))
    cautious: set[str] = set()
    while True:
        assembly = Assembly(plan, shelf, cautious)
        # Code can depend on earlier code in ways that its text does not show. Then a part fails,
        # or differs from the lesson's, and the deck runs all that comes before it.
        try:
            deck = _run(assembly, plan, progress)
            doubtful = _differing(assembly, deck)
        except kernel.CellFailed as failure:
            is_a_part = failure.id in assembly.originals
            doubtful = {assembly.originals[failure.id][0]} if is_a_part else set()
            if doubtful <= cautious:
                raise CourseError(f"{assembly.places[failure.id]}: {failure.cause}") from None
        if doubtful <= cautious:
            break
        cautious |= doubtful
    entries = {
        id: record.lesson_entry(code.lesson.stored, code.lesson.topic, code.used)
        for id, code in assembly.codes.items()
        if code.lesson
    }
    record.write(deck, written, entries, assembly.is_public)
    outgoing.stamp(deck)
    return deck


def _run(assembly: Assembly, plan: Path, progress: Progress) -> NotebookNode:
    deck = nbformat.v4.new_notebook()
    deck.cells = assembly.slides.cells + assembly.workings.cells
    kernel.execute(deck, plan, progress)
    deck.cells = assembly.slides.cells
    values = []
    for cell, is_in_maths in assembly.numbers:
        value = ast.literal_eval(lessons.shown_text(cell).splitlines()[-1])
        values.append(value.replace("%", r"\%").replace(",", "{,}") if is_in_maths else value)
    for cell in deck.cells:
        cell.source = re.sub("\0(\\d+)\0", lambda mark: values[int(mark[1])], cell.source)
    deck.metadata.title = deck.cells[0].source.lstrip("# ")
    notebook_files.normalise(deck)
    return deck


def _differing(assembly: Assembly, deck: NotebookNode) -> set[str]:
    """The lessons of which a part shows other words or numbers in the deck."""
    shown = {cell.id: lessons.shown_text(cell) for cell in deck.cells if "outputs" in cell}
    return {lesson for id, (lesson, text) in assembly.originals.items() if shown[id] != text}


def store(deck: NotebookNode, path: Path) -> list[str]:
    """Put `deck` at `path`, and say what happened. Nobody's edits are lost."""
    remarks = []
    earlier = path if path.exists() else _left_behind(path)
    present = None
    if earlier:
        with contextlib.suppress(CourseError):
            present = notebook_files.read(earlier)
        if not (present and record.is_untouched(present)):
            kept = notebook_files.keep_copy(earlier)
            remarks.append(f"{earlier} had been edited; that version is kept as {kept.name}")
    if present:
        deck.metadata.bayeslab = {**present.metadata.get("bayeslab", {}), **deck.metadata.bayeslab}
    if earlier and earlier != path:
        earlier.rename(path)
        remarks.append(f"{earlier} is now called {path.name}")
    identity.stamp(deck, Path(os.path.abspath(path)))
    return ["updated" if notebook_files.write(deck, path) else "unchanged", *remarks]


def _left_behind(path: Path) -> Path | None:
    """The deck of a plan that has been renamed. It would go out as a second one."""
    for other in contents.notebooks(path.parent):
        with contextlib.suppress(CourseError):
            deck = notebook_files.read(other)
            had_a_plan = "plan" in (record.of(deck) or {}) and not other.with_suffix(".md").exists()
            is_same_topic = other.name.partition("_")[2] == path.name.partition("_")[2]
            if had_a_plan and (is_same_topic or record.is_from(deck, path.with_suffix(".md"))):
                return other
    return None
