"""Tell which cell is which in a reader's notebook, the course's, and the one that both grew from.

Cell ids say so. But some editors drop or renew them, and so does cutting and pasting a cell.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nbformat import NotebookNode

from bayeslab_tools.handout import versions
from bayeslab_tools.sheets import outline


@dataclass(eq=False)
class PairedCell:
    """One cell, in each of the three notebooks that has it."""

    base: versions.CellDigests | None = None
    mine: NotebookNode | None = None
    theirs: NotebookNode | None = None


def is_answer(cell: NotebookNode) -> bool:
    return role(cell) == "answer" or bool(cell.metadata.get("nbgrader", {}).get("solution"))


def role(cell: NotebookNode) -> str:
    return cell.metadata.get("bayeslab", {}).get("role", "")


def rows(
    base: Sequence[versions.CellDigests],
    mine: Sequence[NotebookNode],
    theirs: Sequence[NotebookNode],
) -> tuple[list[PairedCell], list[PairedCell]]:
    """The rows in the reader's order, and in the course's. A cell that both have is in both."""
    shared = [PairedCell(cell) for cell in base]
    own, course = [], []
    for cell, place in zip(theirs, _places(theirs, base, is_readers=False)):
        course.append(PairedCell() if place is None else shared[place])
        course[-1].theirs = cell
    for cell, place in zip(mine, _places(mine, base, is_readers=True)):
        own.append(PairedCell() if place is None else shared[place])
        own[-1].mine = cell

    def join(position: int, row: PairedCell) -> None:
        row.mine, row.base = own[position].mine, own[position].base or row.base
        own[position] = row

    likenesses: list[Callable[[NotebookNode, NotebookNode], object]] = [
        lambda a, b: a.get("id", "") == b.get("id"),
        lambda a, b: outline.is_tutor(a) and outline.is_tutor(b),
        lambda a, b: is_answer(b) and _defined(a) & _defined(b),
        lambda a, b: not is_answer(b) and a.source == b.source,
        lambda a, b: not is_answer(b) and a.source.strip() and _first_line(a) == _first_line(b),
    ]
    for is_alike in likenesses:
        for position, cell in enumerate(mine):
            for row, other in zip(course, theirs):
                # A question's own cells go by id alone: their code shows only a number.
                may_pair = is_alike is likenesses[0] or role(other) in ("", "help")
                if may_pair and not (own[position].theirs or row.mine) and is_alike(cell, other):
                    join(position, row)

    # A cell that one side has made afresh is known by the cell before it.
    in_order = [(row, cell) for row, cell in zip(course, theirs) if role(cell) != "help"]
    follows = {before: after for (before, _), after in zip(in_order, in_order[1:])}
    previous = None
    for position, cell in enumerate(mine):
        if previous and previous in follows and not own[position].theirs and cell.source.strip():
            row, other = follows[previous]
            is_remade = (bool(row.base) != bool(own[position].base) or not base) and not role(other)
            if (
                is_remade
                and is_answer(other)
                and not row.mine
                and cell.cell_type == other.cell_type
            ):
                join(position, row)
        if role(own[position].theirs or cell) != "help":
            previous = own[position]
    return own, course


def _places(
    cells: Sequence[NotebookNode], base: Sequence[versions.CellDigests], is_readers: bool
) -> list[int | None]:
    """For each cell, its position in `base`, if it was there."""
    known = [versions.of_cell(cell) for cell in cells]
    counts = Counter(cell.digest for cell in base)
    tests: list[Callable[[versions.CellDigests, versions.CellDigests], object]] = [
        lambda now, then: now.id and now.id == then.id,
        # A grade id holds the exercise's number, which only the course changes.
        lambda now, then: is_readers and now.grade_id and now.grade_id == then.grade_id,
        lambda now, then: now.digest == then.digest and counts[then.digest] == 1,
        _is_mostly_the_same,
    ]
    places: list[int | None] = [None] * len(cells)
    for test in tests:
        for position, (cell, now) in enumerate(zip(cells, known)):
            # A new exercise's blank looks just like a withdrawn one's.
            is_blank = not is_readers and (is_answer(cell) or role(cell) or outline.heading(cell))
            if places[position] is None and (test is tests[0] or not is_blank):
                free = (n for n, then in enumerate(base) if test(now, then) and n not in places)
                places[position] = next(free, None)
    return places


def _is_mostly_the_same(now: versions.CellDigests, then: versions.CellDigests) -> bool:
    a, b = (set((cell.pieces or "").split()) for cell in (now, then))
    return 2 * len(a & b) > max(len(a), len(b), 2)


def _defined(cell: NotebookNode) -> set[str]:
    names = re.findall(r"(?m)^(?:def \w+|\w+(?= *=))", cell.source)
    return set(names) if cell.cell_type == "code" else set()


def _first_line(cell: NotebookNode) -> str:
    return cell.source.partition("\n")[0]
