"""Put a student's work into the course's new version of a notebook, cell by cell.

A *version* lists the cells of a notebook as it was handed out, each as "digest id grade_id".
Beside it, a cell that differs was changed by the student, or by the course, or by both.
"""

import copy
import re
import uuid
from collections.abc import Callable

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from bayeslab_tools import edits

Version = list[str]
_LABELS = ("nbgrader", "bayeslab")
_NEW_START = "**From the update.** The cell below is yours. The course's version of it is now:"
_OLD_EDIT = "**From the update.** The course has changed the cell above. Your version of it was:"


def version(notebook: NotebookNode) -> Version:
    cells = (cell for cell in notebook.cells if cell.source.strip())
    return [f"{_digest(cell)} {cell.get('id', '')} {_grade_id(cell)}" for cell in cells]


def digests(cells: Version) -> list[str]:
    return [line.split(" ")[0] for line in cells]


def origin(mine: NotebookNode, handed_out: list[Version]) -> Version:
    """The version that `mine` grew from: the last, unless an open tab has saved over an update."""
    present = set(digests(version(mine)))
    return max(reversed(handed_out), key=lambda v: len(present & set(digests(v))), default=[])


def is_answer(cell: NotebookNode) -> bool:
    return _is_numbered_answer(cell) or bool(cell.metadata.get("nbgrader", {}).get("solution"))


def _is_numbered_answer(cell: NotebookNode) -> bool:
    return cell.metadata.get("bayeslab", {}).get("role") == "answer"


def merge(mine: NotebookNode, new: NotebookNode, old: Version) -> tuple[NotebookNode, int]:
    """`new` with the student's work in it, and the number of cells that both have changed.

    Of those, an answer stays the student's and any other cell becomes the course's. The version
    that gives way is quoted beside it.
    """
    mine = _renumbered(mine, new)
    partners = _partners(mine.cells, new.cells, old)
    was = set(digests(old))
    added: dict[int, list[NotebookNode]] = {}  # by the place in `new` that they follow
    place = -1
    for position, cell in enumerate(mine.cells):
        if position in partners:
            place = partners[position]
        elif cell.source.strip() and not _is_listed(cell, old):  # else the course has dropped it
            own = copy.deepcopy(cell)
            for key in _LABELS:  # they may now be another exercise's
                own.metadata.pop(key, None)
            added.setdefault(place, []).append(own)
    theirs = {place: mine.cells[position] for position, place in partners.items()}

    merged, clashes = copy.deepcopy(new), 0
    cells, merged.cells = merged.cells, list(added.get(-1, []))
    for place, cell in enumerate(cells):
        own = theirs.get(place, cell)
        group = [cell]
        if own.source.strip() and _digest(own) not in {*was, _digest(cell)}:
            is_clash = _digest(cell) not in was
            if is_clash and not is_answer(cell):
                if own.source != cell.source and _grade_id(cell) != "tutor":
                    group.append(_quote(_OLD_EDIT, own))
            else:
                group = [_in_place_of(cell, own)]
                if is_clash and old and cell.cell_type == "code":
                    group.insert(0, _quote(_NEW_START, cell))
            clashes += len(group) - 1
        merged.cells += group + added.get(place, [])
    _tidy(merged, is_run=_code(merged) == _code(new))
    return merged, clashes


def _renumbered(mine: NotebookNode, new: NotebookNode) -> NotebookNode:
    """A question's answer cell has its number in its id and its code, so go by the question."""

    def by_question(notebook: NotebookNode) -> dict[str, NotebookNode]:
        found, question = {}, ""
        for cell in notebook.cells:
            if cell.cell_type == "markdown" and re.search(
                "(?m)^#+ +(Question|Exercise)", cell.source
            ):
                question = cell.get("id", "")
            elif question and cell.get("id", "").startswith("answer-"):
                found[question] = cell
        return found

    mine = copy.deepcopy(mine)
    wanted = by_question(new)
    answers = by_question(mine)
    taken = {wanted[question].id for question in answers.keys() & wanted}
    for question, own in answers.items():
        if cell := wanted.get(question):
            if own.id != cell.id:
                before, after = (each.id.removeprefix("answer-") for each in (own, cell))
                own.source = re.sub(
                    rf"\banswer_{re.escape(before)}\b", f"answer_{after}", own.source
                )
                own.source = re.sub(r"(?m)^check\(.*", cell.source.splitlines()[-1], own.source)
                own.id = cell.id
        elif own.id in taken:  # its question has gone, and another has the number
            own.id, own.source = "", re.sub("(?m)^", "# ", own.source)
    return mine


def _partners(mine: list[NotebookNode], new: list[NotebookNode], old: Version) -> dict[int, int]:
    """For the position of each of the student's cells, the position of the new cell that it is."""
    lines = [line.split(" ", 2) for line in old or version(NotebookNode(cells=new))]
    # Some editors drop or renew the ids, and so does pasting a cell.
    ids = {key: id for digest, id, grade_id in lines for key in (digest, grade_id) if key}
    likenesses: list[Callable[[NotebookNode, NotebookNode], object]] = [
        lambda own, cell: own.get("id", "") == cell.get("id"),
        lambda own, cell: is_answer(cell) and _defined(own) & _defined(cell),
        lambda own, cell: ids.get(_grade_id(own) or _digest(own), "") == cell.get("id"),
        lambda own, cell: not is_answer(cell) and _first_line(own) == _first_line(cell),
    ]
    pairs: dict[int, int] = {}
    for is_alike in likenesses:
        for position, own in enumerate(mine):
            for place, cell in enumerate(new):
                if position not in pairs and place not in pairs.values() and is_alike(own, cell):
                    pairs[position] = place
    # An answer cell that the student or the course has made afresh is known by where it stands.
    for position, place in list(pairs.items()):
        for own, cell in zip(mine[position + 1 : position + 2], new[place + 1 : place + 2]):
            is_free = position + 1 not in pairs and place + 1 not in pairs.values()
            is_remade = is_answer(own) or cell.get("id") in ids.values()
            if is_free and is_remade and is_answer(cell) and own.cell_type == cell.cell_type:
                pairs[position + 1] = place + 1
    return pairs


def _is_listed(cell: NotebookNode, old: Version) -> bool:
    return any(line.startswith(f"{_digest(cell)} {cell.get('id', '')}") for line in old)


def _in_place_of(cell: NotebookNode, own: NotebookNode) -> NotebookNode:
    kept = copy.deepcopy(own)
    kept.metadata.update({key: cell.metadata[key] for key in _LABELS if key in cell.metadata})
    kept.id = cell.get("id")
    return kept


def _quote(words: str, cell: NotebookNode) -> NotebookNode:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", cell.source))])
    return new_markdown_cell(f"{words}\n\n{fence}\n{cell.source}\n{fence}")


def _tidy(notebook: NotebookNode, is_run: bool) -> None:
    notebook.nbformat_minor = 5
    taken = {None, ""}
    for cell in notebook.cells:
        if cell.get("id") in taken:
            cell.id = uuid.uuid4().hex[:8]
        taken.add(cell.id)
        if cell.cell_type == "code" and not is_run:  # or it would mix the results of two runs
            cell.outputs, cell.execution_count = [], None


def _code(notebook: NotebookNode) -> list[str]:
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def _digest(cell: NotebookNode) -> str:
    slide = cell.metadata.get("slideshow", {}).get("slide_type", "").strip("-")
    return edits.digest(f"{slide} {cell.source}".encode(), 8)


def _grade_id(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def _defined(cell: NotebookNode) -> set[str]:
    names = re.findall(r"(?m)^(?:def \w+|\w+(?= *=))", cell.source)
    return set(names if cell.cell_type == "code" else [])


def _first_line(cell: NotebookNode) -> str:
    return cell.source.partition("\n")[0]
