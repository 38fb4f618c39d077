"""The id of a lesson or a sheet, which outlasts a new number, a new name and new wording."""

from pathlib import Path

from nbformat import NotebookNode

from bayeslab_tools import edits


def of(notebook: NotebookNode, path: Path) -> str:
    """The stored id. A notebook that has none yet gets the one that refresh would give it.

    A sheet and its solutions have the same id, and their lesson has another.
    """
    label = notebook.metadata.get("bayeslab", {})
    if "id" in label:
        return label["id"]
    if "sheet" in label or path.parent.name in ("exercises", "solutions"):
        return from_name("sheet", label.get("sheet", path.stem))
    return from_name("lesson", path.stem)


def from_name(kind: str, first_name: str) -> str:
    """The id of a "lesson" or a "sheet" that was first called `first_name`.

    Versions 0.1 and 0.2 stored only names, so this finds the id of whatever they stored.
    """
    return edits.digest(f"{kind} {first_name}".encode(), 8)
