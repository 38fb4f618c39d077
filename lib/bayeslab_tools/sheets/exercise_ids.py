"""The id of each exercise and question, which is stored in the cell of its heading.

It is unique within its sheet, and it outlasts a new number, a new place and new wording.
"""

import contextlib
from collections.abc import Sequence
from typing import Protocol

import nbformat
from nbformat import NotebookNode

from bayeslab_tools import edits, identity
from bayeslab_tools.migrations import sheet_without_ids
from bayeslab_tutor import sheet_format


class Headed(Protocol):
    number: str
    title: str
    cells: list[NotebookNode]
    id: str


def assign(notebook: NotebookNode, exercises: Sequence[Headed]) -> None:
    """Give each exercise its `id`. A duplicated heading gets a new one."""
    sheet = _sheet(notebook)
    stamps = [_stamp(each) if _stamp(each).get("in") == sheet else {} for each in exercises]
    is_stamped = any(stamps)
    listed = {} if all(stamps) else _listed(notebook)
    claims: list[tuple[tuple[bool, ...], str]] = []
    for exercise, stamp in zip(exercises, stamps):
        if stamp:
            # Of two cells with one id, the original kept its title, or else is the same cell.
            has_title = stamp.get("title") == _digest(exercise.title)
            is_same_cell = stamp.get("cell") == exercise.cells[0].get("id")
            claims.append(((True, has_title, is_same_cell), stamp.get("exercise", "")))
            continue
        # Its heading is new, was typed again, or is older than the ids: go by its other cells.
        number, is_original = sheet_without_ids.last_number(exercise.cells)
        if is_stamped:
            wanted = "" if _stamp(exercise) else listed.get(number, "")
        elif listed:  # an editor has dropped the metadata
            wanted = listed.get(number or exercise.number, "")
        else:
            wanted = identity.from_name("exercise", number) if number else ""
        claims.append(((False, is_original, number == exercise.number), wanted))
    taken = {""}
    for position in sorted(range(len(claims)), key=lambda n: claims[n][0], reverse=True):
        exercise, wanted = exercises[position], claims[position][1]
        cell = exercise.cells[0].get("id", "") if is_stamped else ""
        words = f"{cell} {exercise.title}"
        while wanted in taken:
            wanted, words = _digest(words), f"{words}+"
        exercise.id = wanted
        taken.add(wanted)


def stamp(notebook: NotebookNode, exercises: Sequence[Headed]) -> None:
    """Store each id, with what will tell its cell from a copy that is pasted here or elsewhere."""
    for cell in notebook.cells:
        if "exercise" in cell.metadata.get("bayeslab", {}):
            del cell.metadata["bayeslab"]
    for exercise in exercises:
        heading = exercise.cells[0]
        heading.metadata.bayeslab = nbformat.from_dict(
            {
                "exercise": exercise.id,
                "in": _sheet(notebook),
                "cell": heading.get("id", ""),
                "title": _digest(exercise.title),
            }
        )


def _listed(notebook: NotebookNode) -> dict[str, str]:
    """The ids by their numbers at the last refresh, as the tutor cell has them."""
    for cell in notebook.cells:
        for packed in sheet_format.packed_in(cell.source):
            with contextlib.suppress(ValueError, LookupError):
                return {row["number"]: row["id"] for row in sheet_format.unpack(packed)["outline"]}
    return {}


def _stamp(exercise: Headed) -> dict[str, str]:
    return exercise.cells[0].metadata.get("bayeslab", {})


def _sheet(notebook: NotebookNode) -> str:
    return notebook.metadata.get("bayeslab", {}).get("id", "")


def _digest(text: str) -> str:
    return edits.digest(text.encode(), 8)
