"""The id of a lesson or a sheet, which outlasts a new number, a new name and new wording."""

import contextlib
from collections.abc import Mapping
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from bayeslab_tools import edits, notebook_files
from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout import contents


def of(notebook: NotebookNode, path: Path) -> str:
    """The stored id. A notebook that has none yet gets the one that refresh would give it.

    A sheet and its solutions have the same id, and their lesson has another.
    """
    return _label(notebook).get("id") or from_name(
        _kind(notebook, path), _stored_name(notebook, path)
    )


def from_name(kind: str, first_name: str) -> str:
    """The id of a "lesson", "sheet", "deck" or "exercise" that was first called `first_name`.

    Versions 0.1 and 0.2 stored only names, so this finds the id of whatever they stored. They
    called an exercise by its number, such as 3, 3a or q1.
    """
    return edits.digest(f"{kind} {first_name}".encode(), 8)


def of_all(notebooks: Mapping[Path, NotebookNode]) -> dict[Path, str]:
    """The ids of notebooks that stand side by side.

    A duplicate carries its original's id until it is refreshed. Here it gets one of its own.
    """

    def claim(path: Path) -> tuple[bool, bool, bool]:
        name = _stored_name(notebooks[path], path)
        same_topic = name.partition("_")[2] == path.stem.partition("_")[2]
        is_stamped = "id" in _label(notebooks[path])
        return is_stamped, name == path.stem, same_topic

    ids = {path: of(notebook, path) for path, notebook in notebooks.items()}
    owners: dict[str, str] = {}
    for path in sorted(sorted(notebooks), key=claim, reverse=True):
        name = path.stem
        while owners.setdefault(ids[path], path.stem) != path.stem:
            candidate = from_name(_kind(notebooks[path], path), name)
            if candidate not in ids.values() or owners.get(candidate) == path.stem:
                ids[path] = candidate
            name += "+"
    return ids


def former_names(notebook: NotebookNode, path: Path) -> list[str]:
    """The names, without .ipynb, that this notebook had before its present one."""
    names = [*_label(notebook).get("formerly", []), _stored_name(notebook, path)]
    return [name for name in dict.fromkeys(names) if name != path.stem]


def stamp(notebook: NotebookNode, path: Path) -> None:
    """Store the id, and the name by which a duplicate will be told from its original."""
    own = of_all({**_neighbours(path), path: notebook})[path]
    formerly = former_names(notebook, path) if own == of(notebook, path) else []
    label = {**_label(notebook), "id": own, "formerly": formerly}
    label["sheet" if _kind(notebook, path) == "sheet" else "name"] = path.stem
    if not formerly:
        del label["formerly"]
    notebook.metadata.bayeslab = nbformat.from_dict(label)


def _neighbours(path: Path) -> dict[Path, NotebookNode]:
    folders = [path.resolve().parent]
    if folders[0].name == "solutions":  # marking sees the public and the private ones together
        top = folders[0].parent
        other = top.parent if top.name == contents.PRIVATE else top / contents.PRIVATE
        folders.append(other / "solutions")
    found = {}
    for each in (each for folder in folders for each in contents.notebooks(folder)):
        if each != path.resolve():
            with contextlib.suppress(CourseError):
                found[each] = notebook_files.read(each)
    return found


def _label(notebook: NotebookNode) -> NotebookNode:
    return notebook.metadata.get("bayeslab", {})


def _kind(notebook: NotebookNode, path: Path) -> str:
    if "deck" in _label(notebook) or path.parent.name == contents.LECTURES:
        return "deck"
    is_sheet = "sheet" in _label(notebook) or path.parent.name in ("exercises", "solutions")
    return "sheet" if is_sheet else "lesson"


def _stored_name(notebook: NotebookNode, path: Path) -> str:
    return _label(notebook).get("sheet") or _label(notebook).get("name") or path.stem
