"""Find, read and write notebooks, in a normal form that gives no needless diff."""

import glob
import itertools
import os
import shutil
from pathlib import Path

import nbformat
import psutil
from nbformat import NotebookNode

from bayeslab_data import writing
from bayeslab_tools import edits
from bayeslab_tools.errors import CourseError

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
KERNELSPEC = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
PASSING_CELL_METADATA = ("execution", "ExecuteTime", "collapsed", "scrolled", "trusted")


def course_folder() -> Path:
    """The course's own notebooks: inside an installed package, or else in the checkout."""
    packages = Path(__file__).resolve().parents[1]
    bundled = packages / "bayeslab" / "notebooks"
    return bundled if bundled.is_dir() else packages.parent / "notebooks"


def above(path: Path) -> Path:
    """The course of a file in one of its folders, such as lectures/."""
    return Path(os.path.normpath(path.parent / ".."))


def read(path: Path) -> NotebookNode:
    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except OSError as error:
        raise CourseError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError) as error:
        raise CourseError(f"{path} is not a notebook: {error}") from error


def slide_type(cell: NotebookNode) -> str:
    return cell.metadata.get("slideshow", {}).get("slide_type", "").strip("-")


def is_note(cell: NotebookNode) -> bool:
    return slide_type(cell) == "notes"


def normalise(notebook: NotebookNode) -> None:
    """Drop what changes from run to run or from machine to machine."""
    notebook.nbformat_minor = 5
    for key in ("widgets", "jupytext"):
        notebook.metadata.pop(key, None)
    notebook.metadata.kernelspec = nbformat.from_dict(KERNELSPEC)
    notebook.metadata.language_info = nbformat.from_dict({"name": "python"})
    for position, cell in enumerate(notebook.cells):
        if "id" not in cell:
            cell.id = edits.digest(f"{position} {cell.source}".encode(), 8)
        for key in PASSING_CELL_METADATA:
            cell.metadata.pop(key, None)
        if cell.metadata.get("slideshow", {}).get("slide_type") in ("-", ""):
            # Both mean "stay on this slide", as no type does.
            del cell.metadata["slideshow"]
        for output in cell.get("outputs", []):
            # Without its kernel a stored view shows "Loading widget...", hiding the picture.
            output.get("data", {}).pop(WIDGET_VIEW, None)
        if "outputs" in cell:
            cell.outputs = [output for output in cell.outputs if output.get("data") != {}]


def write(notebook: NotebookNode, path: Path) -> bool:
    """Store `notebook`, and say whether the file changed."""
    return writing.replace(path, as_bytes(notebook))


def as_bytes(notebook: NotebookNode) -> bytes:
    return (nbformat.writes(notebook) + "\n").encode()


def keep_copy(path: Path) -> Path:
    """Save somebody's edits beside `path`, under a name that is not yet taken."""
    names = (path.with_suffix(f".edited-{number}{path.suffix}") for number in itertools.count(1))
    return Path(shutil.copy2(path, next(name for name in names if not name.exists())))


def remove_drafts(path: Path) -> None:
    """Clear away what `writing.replace` left beside `path` when its process was killed."""
    for draft in path.parent.glob(f".{glob.escape(path.name)}.*.tmp"):
        process = draft.name.split(".")[-2]
        if process.isdecimal() and not psutil.pid_exists(int(process)):
            draft.unlink(missing_ok=True)
