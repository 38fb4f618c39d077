"""What a deck stores of its making, so that it can be seen to be edited, or out of date."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from bayeslab_tools import course_settings, edits, notebook_files
from bayeslab_tools.decks import prose
from bayeslab_tools.errors import CourseError

FORMAT = 1
BYLINE = "byline"  # the id of the cell that shows the course's settings


def of(notebook: NotebookNode) -> NotebookNode | None:
    """None for a notebook that was not built from a plan."""
    record = notebook.metadata.get("bayeslab", {}).get("deck")
    if record and record["format"] > FORMAT:
        raise CourseError("a deck was made by a newer bayeslab: please upgrade")
    return record


def write(deck: NotebookNode, plan: bytes, lessons: Mapping[str, dict], is_public: bool) -> None:
    record = {"format": FORMAT, "plan": _plan_digest(plan), "lessons": lessons}
    if is_public:
        record["is_public"] = True
    label = deck.metadata.setdefault("bayeslab", nbformat.from_dict({}))
    label["deck"] = nbformat.from_dict(record | {"cells": _cells_digest(deck)})


def lesson_entry(lesson: NotebookNode, topic: str, used: Collection[str]) -> dict:
    """`used` holds the ids of the cells that the deck shows or runs."""
    return {"topic": topic, "cells": " ".join(sorted(used)), "digest": _digest(lesson, used)}


def lesson_ids(deck: NotebookNode) -> set[str]:
    record = of(deck)
    return set(record.lessons) if record else set()


def cells_used(deck: NotebookNode, lesson_id: str) -> set[str]:
    record = of(deck)
    entry = record.lessons.get(lesson_id) if record else None
    return set(entry.cells.split()) if entry else set()


def is_untouched(deck: NotebookNode) -> bool:
    """Running it and saving it is no edit."""
    record = of(deck)
    return bool(record and record.cells == _cells_digest(deck))


def is_from(deck: NotebookNode, plan: Path) -> bool:
    record = of(deck)
    return bool(record and record.get("plan") == _plan_digest(plan.read_bytes()))


def changed_lessons(deck: NotebookNode, lessons: Mapping[str, NotebookNode]) -> list[str]:
    """The topics of those of `lessons`, by id, that have changed in a way that could show."""
    record = of(deck)
    return [
        entry.topic
        for id, entry in (record.lessons.items() if record else ())
        if id in lessons and entry.digest != _digest(lessons[id], entry.cells.split())
    ]


def byline(course: Path) -> str:
    return prose.escaped(course_settings.read(course).byline)


def prepare_to_go_out(deck: NotebookNode, course: Path, *, notes: bool) -> None:
    """Without `notes`, not even a digest of them stays."""
    was_untouched = is_untouched(deck)
    if not notes:
        deck.cells = [cell for cell in deck.cells if not notebook_files.is_note(cell)]
    if not (record := of(deck)):
        return
    for cell in deck.cells:
        if cell.get("id") == BYLINE and was_untouched:
            cell.source = byline(course)
    record.cells = _cells_digest(deck) if was_untouched else ""
    if not notes:
        record.pop("plan", None)
        record.pop("is_public", None)


def _plan_digest(plan: bytes) -> str:
    return edits.digest(b"\n".join(plan.splitlines()).strip())


def _cells_digest(deck: NotebookNode) -> str:
    cells = [cell for cell in deck.cells if cell.source.strip()]
    return edits.fingerprint(
        json.dumps([_look(cell), cell.metadata.get("tags") or []]) for cell in cells
    )


def _digest(lesson: NotebookNode, used: Collection[str]) -> str:
    """Of the used cells, what was inserted after one, and all the code that runs before them."""
    cells = [c for c in lesson.cells if c.source.strip() and not notebook_files.is_note(c)]
    ids = [cell.get("id") for cell in cells]
    last = max((at for at, id in enumerate(ids) if id in used), default=-1)
    return edits.fingerprint(
        json.dumps(_look(cell))
        for at, (cell, before) in enumerate(zip(cells, [None, *ids]))
        if ids[at] in used or before in used or (cell.cell_type == "code" and at < last)
    )


def _look(cell: NotebookNode) -> list[str]:
    return [cell.cell_type, notebook_files.slide_type(cell), cell.source]
