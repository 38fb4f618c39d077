"""Build the files that leave the author's machine. Handouts, the site and the wheel all come here.

No notebook is copied as it lies. It keeps its cells, but not its speaker notes, unless it is a deck
and they are asked for. It keeps its outputs only if refresh made them, because a run by hand may
have shown private data.
"""

import json
import re
from collections.abc import Collection
from pathlib import Path
from urllib.parse import unquote

from nbformat import NotebookNode

from bayeslab_tools import edits, notebook_files
from bayeslab_tools.decks import currency, record
from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout import contents
from bayeslab_tools.notebook_files import is_note
from bayeslab_tools.sheets import generate, keys, markers, outline, previews
from bayeslab_tools.stale_numbers import MEMORY

STAMP = "bayeslab_outputs"
_METADATA = ("kernelspec", "language_info", "title", "authors", "bayeslab", MEMORY, STAMP)
_CELL_METADATA = (
    *("slideshow", "tags", "jupyter", "editable", "deletable", "format", "raw_mimetype"),
    *("nbgrader", "bayeslab"),
)
_MARKER = re.compile(r"(?m)^\W*(?:BEGIN|END)[ _-]+(?:SOLUTION|HIDDEN|MARK)")


class Files(dict[Path, bytes]):
    """The content of each file, by its path in the course, lessons first."""

    def __init__(self) -> None:
        self.remarks: dict[Path, str] = {}  # what the author may not expect
        self.refused: dict[Path, str] = {}  # why a file cannot go out


def build(
    course: Path,
    *,
    solutions: bool,
    notes: bool = False,
    public_notes: bool = False,
    strict: bool = True,
    check_text: bool = True,
) -> Files:
    """All that a student is given. Unless `strict`, a file that cannot go out is only left out.

    With `notes`, the decks keep their speaker notes, and their plans go too. With `public_notes`,
    that holds for each plan that says @public. With `check_text`, text that refresh found to be
    wrong cannot go out.
    """
    files, decks = Files(), currency.DeckCheck(course)
    for name in contents.files(course, solutions=solutions, notes=notes or public_notes):
        try:
            if check_text:
                decks.demand_right_text(course / name)
            if not contents.is_lecture(name):
                content, remark = _built(course, name)
            elif cause := decks.why_left_out(course / name):
                content, remark = None, cause
            else:
                has_notes = notes or (public_notes and decks.is_public(course / name))
                content, remark = _built(course, name, has_notes)
        except CourseError as error:
            if strict:
                raise
            files.refused[name] = str(error)
            continue
        if content is not None:
            files[name] = content
        if remark:
            files.remarks[name] = remark
    return files


def stamp(notebook: NotebookNode) -> None:
    """Record that refresh has made these outputs from this code."""
    notebook.metadata[STAMP] = _digest_of_run(notebook)


def _built(course: Path, name: Path, notes: bool = False) -> tuple[bytes | None, str]:
    """The content that goes out, if any, and a remark on it."""
    path = course / name
    if contents.is_lecture(name) and name.suffix == ".md" and not notes:
        return None, ""
    if name.suffix.lower() != ".ipynb":
        return path.read_bytes(), ""
    notebook, remark = notebook_files.read(path), ""
    if name.parent == Path("solutions"):
        if _is_for_credit(notebook):
            return None, "left out, because its sheet is for credit"
        if "sheet" in notebook.metadata.get("bayeslab", {}) and not is_as_refreshed(notebook):
            generate.label(notebook, path.stem)  # this blanks the answers that were tried in it
    elif _holds_a_marker(notebook):
        raise CourseError(
            f"{path} holds solutions or a mark scheme. Move it to solutions/ or private/, or "
            "correct the markers in its solutions notebook, and run `bayeslab refresh`"
        )
    elif "fingerprint" in notebook.metadata.get("bayeslab", {}):
        notebook, remark = _blank_sheet(notebook, course, name)
    if contents.is_lecture(name):
        record.prepare_to_go_out(notebook, course, notes=notes)
    else:
        notebook.cells = [cell for cell in notebook.cells if not is_note(cell)]
    if any(cell.get("outputs") for cell in notebook.cells) and not is_as_refreshed(notebook):
        _clear_outputs(notebook)
        remark = "has no outputs, because they were not made by `bayeslab refresh`"
    _drop_unseen(notebook)
    return notebook_files.as_bytes(notebook), remark


def _blank_sheet(sheet: NotebookNode, course: Path, name: Path) -> tuple[NotebookNode, str]:
    """`sheet` if it is as refresh generated it, or else a new one from its solutions."""
    is_blank = generate.is_untouched(sheet) and not any(map(is_note, sheet.cells))
    if not is_as_refreshed(sheet):
        _clear_outputs(sheet)
    places = (course / folder / "solutions" / name.name for folder in (".", contents.PRIVATE))
    if not (source := next(filter(Path.is_file, places), None)):
        if is_blank:
            return sheet, ""
        raise CourseError(
            f"{course / name} has been written in, and its solutions are not there to make a blank "
            "one. Its author must hand it out again"
        )
    solutions = notebook_files.read(source)
    # A sheet that was generated for practice holds its answers, so one for credit must be current.
    may_be_stale = not is_blank or _is_for_credit(solutions)
    if may_be_stale and not (outline.is_paper(solutions) or keys.are_current(solutions)):
        raise CourseError(f"{source} has changed since its sheet was made: refresh it")
    remark = ""
    if not is_blank:
        solutions.cells = [cell for cell in solutions.cells if not is_note(cell)]
        generate.label(solutions, source.stem)
        sheet = generate.sheet_from(solutions)
        remark = "made afresh from its solutions, without your edits"
    if is_as_refreshed(solutions) and previews.add(sheet, solutions):
        stamp(sheet)
    return sheet, remark


def _holds_a_marker(notebook: NotebookNode) -> bool:
    """In a sheet's prose, even one that only looks like a marker: version 0.2 let those through."""
    cells = [cell for cell in notebook.cells if not is_note(cell)]
    is_sheet = "fingerprint" in notebook.metadata.get("bayeslab", {})
    prose = [cell.source for cell in cells if is_sheet and cell.cell_type == "markdown"]
    return any(_MARKER.search(cell.source) for cell in cells) or any(
        markers.lookalike(text, is_code=False) for text in prose
    )


def _is_for_credit(solutions: NotebookNode) -> bool:
    """Whether its title says so, or a question has points: then the sheet holds no answer to it."""
    if outline.is_for_credit(solutions):
        return True
    has_questions = any(map(outline.question_set_by, solutions.cells))
    return has_questions and any(e.question and e.points for e in outline.exercises(solutions))


def is_as_refreshed(notebook: NotebookNode) -> bool:
    return notebook.metadata.get(STAMP) == _digest_of_run(notebook)


def _digest_of_run(notebook: NotebookNode) -> str:
    cells = (cell for cell in notebook.cells if cell.cell_type == "code" and not is_note(cell))
    run = [[cell.source, cell.outputs] for cell in cells if cell.source or cell.outputs]
    return edits.digest(json.dumps(run, sort_keys=True).encode())


def _clear_outputs(notebook: NotebookNode) -> None:
    notebook.metadata.pop(STAMP, None)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None


def _drop_unseen(notebook: NotebookNode) -> None:
    """Editors and widgets store things that the author never sees, such as a widget's values."""
    _keep_only(notebook.metadata, _METADATA)
    for cell in notebook.cells:
        _keep_only(cell.metadata, _CELL_METADATA)
        if "attachments" in cell:
            text = unquote(cell.source)
            _keep_only(cell.attachments, [n for n in cell.attachments if f"attachment:{n}" in text])


def _keep_only(entries: NotebookNode, names: Collection[str]) -> None:
    for name in entries.keys() - set(names):
        del entries[name]
