"""Merge a reader's notebook with the course's new version of it.

Beside the version that both grew from, each change is the reader's or the course's, and both are
kept. Where they changed the same thing, the reader's version stays, and they are told.
"""

import ast
import copy
import re
import uuid
import warnings
from dataclasses import dataclass, replace

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from bayeslab_tools.handout import answers, outgoing, pairing, three_way, versions
from bayeslab_tools.handout.pairing import PairedCell
from bayeslab_tools.migrations import start_record
from bayeslab_tools.sheets import markers, outline, previews
from bayeslab_tools.stale_numbers import WRONG

NOTE = "**From the update.**"
_BOTH_CHANGED = "You and the course both changed the cell above. Yours stays. The course's is now:"
_WITHDRAWN = "The course has removed the cell above. You had changed it, so it stays."
_WITHDRAWN_ANSWER = "The course has withdrawn an exercise. Your answer to it was:"


@dataclass
class Merged:
    notebook: NotebookNode
    notes: int = 0  # cells that were added to tell the reader something
    left_out: int = 0  # cells that the course changed or added where the reader had deleted
    is_reordered: bool = False  # both moved cells, and the reader's order stays


def merge(mine: NotebookNode, theirs: NotebookNode, base: versions.Version | None) -> Merged:
    """Without a `base`, only a sheet can be merged: its answer cells are the student's."""
    return _Merge(copy.deepcopy(mine), copy.deepcopy(theirs), base).result()


class _Merge:
    def __init__(
        self, mine: NotebookNode, theirs: NotebookNode, base: versions.Version | None
    ) -> None:
        self._mine, self._theirs, self._has_base = mine, theirs, base is not None
        self._base = base.cells if base else []
        self._is_solutions = any(markers.has(c, m) for c in theirs.cells for m in markers.ALL)
        self._is_sheet = not self._is_solutions and any(map(pairing.is_answer, theirs.cells))
        self._numbering = answers.Numbering(mine, theirs, self._base) if self._is_sheet else None
        self._remarks: dict[str, str] = {}
        self._merged = Merged(copy.deepcopy(theirs))
        self._new_notes: list[NotebookNode] = []

    def result(self) -> Merged:
        if numbering := self._numbering:
            numbering.restore_ids(self._mine)
            self._base = [replace(cell, id=numbering.cell_id(cell.id)) for cell in self._base]
            for cell in self._mine.cells:
                cell.id = numbering.cell_id(cell.get("id", ""))
            for cell in filter(outline.is_tutor, self._theirs.cells):
                cell.source, self._remarks = numbering.tutor(cell.source)
        before = _code(self._mine)
        own, course = pairing.rows(self._base, self._mine.cells, self._theirs.cells)
        after: dict[PairedCell | None, list[NotebookNode]] = {}  # what only the reader has
        anchor = None
        for row in own:
            if row.theirs:
                anchor = row
            elif row.mine:
                after.setdefault(anchor, []).extend(self._own(row.mine, row.base))
        cells = after.get(None, [])
        for row in self._in_order(own, self._wanted(course)):
            cells += self._shared(row) + after.get(row, [])
        # A new note on a cell takes the place of an earlier update's.
        fresh = {note.id: note for note in self._new_notes}
        self._merged.notebook.cells = [c for c in cells if fresh.get(c.get("id"), c) is c]
        self._merged.notes = len(fresh)
        self._tidy(before)
        return self._merged

    def _wanted(self, course: list[PairedCell]) -> list[PairedCell]:
        """The course's cells, without those that the reader deleted or that belong among them."""
        wanted = []
        for position, row in enumerate(course):
            assert row.theirs
            if row.mine or outline.is_tutor(row.theirs):
                wanted.append(row)
            elif row.base:
                is_changed = versions.of_cell(row.theirs).digest != row.base.digest
                self._merged.left_out += is_changed and not pairing.role(row.theirs)
            elif not self._is_sheet and _is_in_a_deleted_section(course, position):
                self._merged.left_out += bool(row.theirs.source.strip())
            else:
                wanted.append(row)
        return wanted

    def _in_order(self, own: list[PairedCell], course: list[PairedCell]) -> list[PairedCell]:
        """In the order of whoever has moved cells."""
        places = {id(cell): place for place, cell in enumerate(self._base)}

        def has_moved(rows: list[PairedCell]) -> bool:
            order = [places[id(row.base)] for row in rows if row.base and row.mine and row.theirs]
            return order != sorted(order)

        if not has_moved(own) or (self._is_sheet and has_moved(course)):
            return course
        ordered = [row for row in own if row.theirs]
        self._merged.is_reordered = has_moved(course) and ordered != [r for r in course if r.mine]
        for position, row in enumerate(course):
            if not row.mine:
                ordered.insert(ordered.index(course[position - 1]) + 1 if position else 0, row)
        return ordered

    def _own(self, cell: NotebookNode, base: versions.CellDigests | None) -> list[NotebookNode]:
        """A cell that the reader added, or that the course has removed."""
        if not cell.source.strip() or (self._is_sheet and answers.is_blank(cell)):
            return []
        if cell.source == f"{NOTE} {answers.KEPT}":  # it is said again, if it still holds
            return []
        if base and _is_unchanged(cell, base):
            return []
        if self._is_solutions and pairing.role(cell):  # refresh writes these
            return []
        self._renumber(cell)
        is_withdrawn = base or cell.get("id", "").startswith("withdrawn-")
        is_answer = pairing.is_answer(cell) or (base and base.grade_id.startswith("answer"))
        if self._is_sheet and is_withdrawn and is_answer and cell.cell_type != "code":
            # In a note, or it would be marked as part of the answer above it.
            note = self._note(cell, f"{_WITHDRAWN_ANSWER}\n\n{cell.source}")
            note.id = uuid.uuid4().hex[:8]
            note.update({"attachments": cell.attachments} if "attachments" in cell else {})
            return [note]
        if self._is_sheet:
            for key in versions.LABELS:  # they may now be another exercise's
                cell.metadata.pop(key, None)
            if is_withdrawn:
                cell.id = uuid.uuid4().hex[:8]
        return [cell, self._note(cell, _WITHDRAWN)] if is_withdrawn else [cell]

    def _shared(self, row: PairedCell) -> list[NotebookNode]:
        """One of the course's cells with the reader's changes, and any note on it."""
        mine, theirs = row.mine, row.theirs
        assert theirs
        remark = self._remarks.get(theirs.get("id", ""))
        notes = [self._note(theirs, remark)] if remark else []
        if not mine or (self._is_sheet and outline.is_tutor(theirs)):
            return [theirs, *notes]
        base = start_record.completed(row.base, mine, theirs) if row.base else None
        source = self._source(base, mine, theirs)
        cell = _with_settings(base, mine, theirs, keep_labels=self._is_solutions)
        cell.source = mine.source if source is None else source
        if cell.source != theirs.source:
            self._renumber(cell)
        if source is None:
            notes = [self._note(theirs, f"{_BOTH_CHANGED}\n\n{_quoted(theirs.source)}")]
        return [cell, *notes]

    def _source(
        self, base: versions.CellDigests | None, mine: NotebookNode, theirs: NotebookNode
    ) -> str | None:
        """The merged text, or None in a conflict."""
        if mine.source == theirs.source and not pairing.role(theirs):
            return theirs.source
        if pairing.role(theirs) in ("ask", "answer"):
            return theirs.source if answers.is_blank(mine) or self._is_solutions else mine.source
        if not self._has_base:
            return mine.source if pairing.is_answer(theirs) else theirs.source
        merged = None
        if base and base.pieces is not None:
            is_code = base.settings and base.settings["cell_type"] == versions.digest_of("code")
            sides = (three_way.pieces(cell.source, bool(is_code)) for cell in (mine, theirs))
            merged = three_way.merge(base.pieces.split(), *sides)
        if outline.is_tutor(theirs):  # of solutions: an author's own remembers the deals
            return merged if merged == theirs.source else mine.source
        if merged and theirs.cell_type == "code" and merged not in (mine.source, theirs.source):
            return merged if _is_python(merged) or not _is_python(mine.source) else None
        return merged

    def _renumber(self, cell: NotebookNode) -> None:
        if self._numbering and cell.cell_type == "code":
            cell.source = self._numbering.code(cell.source)

    def _note(self, about: NotebookNode, words: str) -> NotebookNode:
        """Its slide type keeps it off slides, sites and handouts."""
        source = f"{NOTE} {words}"
        if self._is_solutions:  # it may quote a solution
            source = f"<!-- BEGIN MARK SCHEME -->\n{source}\n<!-- END MARK SCHEME -->"
        id = f"update-{versions.digest_of(about.get('id') or about.source)}"
        note = new_markdown_cell(source, id=id, metadata={"slideshow": {"slide_type": "notes"}})
        self._new_notes.append(note)
        return note

    def _tidy(self, readers_code: list[str]) -> None:
        course = copy.deepcopy(self._theirs)  # new cells are shared with it, and lose their outputs
        notebook = self._merged.notebook
        notebook.nbformat_minor = 5
        for name, value in self._mine.metadata.items():
            if name == WRONG or not (name.startswith("bayeslab") or name == "widgets"):
                notebook.metadata[name] = value
        notebook.metadata[versions.MERGED] = versions.digest_of(
            [cell.digest for cell in versions.of(self._theirs).cells]
        )
        code = _code(notebook)
        # The results of two runs are never mixed.
        ran = self._mine if code == readers_code else None
        ran = ran or (self._theirs if code == _code(self._theirs) else None)
        results = iter(
            [(c.get("outputs", []), c.get("execution_count")) for c in _code_cells(ran)]
            if ran
            else []
        )
        for cell in _code_cells(notebook):
            cell.outputs, cell.execution_count = next(results, ([], None))
        if self._is_sheet:
            previews.add(notebook, course)
        notebook.metadata.pop(outgoing.STAMP, None)
        if ran and outgoing.STAMP in ran.metadata:
            notebook.metadata[outgoing.STAMP] = ran.metadata[outgoing.STAMP]
        taken = {None, ""}
        for cell in notebook.cells:
            if cell.get("id") in taken:
                cell.id = uuid.uuid4().hex[:8]
            taken.add(cell.id)


def _is_in_a_deleted_section(course: list[PairedCell], position: int) -> bool:
    """Whether a new cell stands among deleted ones, under a heading that was deleted too."""
    below = next((row for row in course[position:] if row.base), None)
    for row in reversed(course[: position + 1]):
        if row.mine:
            return False
        if row.theirs and row.theirs.cell_type == "markdown" and row.theirs.source[:1] == "#":
            is_last = not below or (below.theirs and below.theirs.source[:1] == "#")
            return bool(row.base and (is_last or (below and not below.mine)))
    return False


def _is_unchanged(cell: NotebookNode, base: versions.CellDigests) -> bool:
    own = versions.of_cell(cell)
    added = (own.settings or {}).keys() - (base.settings or own.settings or {}).keys()
    return own.digest == base.digest and not added


def _with_settings(
    base: versions.CellDigests | None, mine: NotebookNode, theirs: NotebookNode, keep_labels: bool
) -> NotebookNode:
    """A cell with the type and each item of metadata of whoever has changed it."""
    own, merged = versions.settings(mine), versions.settings(theirs)
    was = base.settings if base and base.settings else versions.of_cell(theirs).settings or {}
    for name in {*own, *was}:
        if name not in own:
            merged.pop(name, None)
        elif versions.digest_of(own[name]) != was.get(name):
            merged[name] = own[name]
    kind = merged.pop("cell_type")
    for source in (theirs, mine) if keep_labels else (theirs,):
        merged |= {key: source.metadata[key] for key in versions.LABELS if key in source.metadata}
    cell = {"cell_type": kind, "id": theirs.get("id") or mine.get("id"), "metadata": merged}
    pictures = {**mine.get("attachments", {}), **theirs.get("attachments", {})}
    if kind == "code":
        cell |= {"outputs": [], "execution_count": None}
    elif pictures:
        cell["attachments"] = pictures
    return nbformat.from_dict(cell)


def _quoted(source: str) -> str:
    """As a quotation, in which neither a heading nor a marker counts."""
    source = re.sub(rf"(?m)^.*(BEGIN|END) ({'|'.join(markers.ALL)}).*\n?", "", source)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", source))])
    return "\n".join(f"> {line}" for line in [fence, *source.split("\n"), fence])


def _is_python(source: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(source)
    except (SyntaxError, ValueError):
        return False
    return True


def _code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]


def _code(notebook: NotebookNode) -> list[str]:
    return [cell.source for cell in _code_cells(notebook)]
