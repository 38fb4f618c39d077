"""Follow each file of a copy through renaming, whether the course or the reader renamed it."""

import itertools
import json
import os
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from bayeslab_tools import identity
from bayeslab_tools.handout import contents, versions
from bayeslab_tools.handout.copy_record import NAME, Tracked

_DEEPEST = 3  # folders in which a moved notebook is looked for
_OUR_CELLS = re.compile(r"tutor|student-id|how-to-write|(ask|answer)-.*|")  # in many sheets


def parsed(content: bytes) -> NotebookNode | None:
    """Read as it stands: validation would invent ids for the cells that have none."""
    try:
        notebook = nbformat.reader.reads(content.decode("utf-8-sig"))
        versions.of(notebook)
    except (ValueError, LookupError, TypeError, AttributeError, nbformat.ValidationError):
        return None
    return notebook


def ids_of(notebooks: Mapping[Path, NotebookNode]) -> dict[Path, str]:
    ids: dict[Path, str] = {}
    for folder in {name.parent for name in notebooks}:
        ids |= identity.of_all({n: each for n, each in notebooks.items() if n.parent == folder})
    return {name: ids[name] for name in notebooks}


def entries_for(
    names: Collection[Path], notebooks: Mapping[Path, NotebookNode], entries: list[Tracked]
) -> dict[Path, Tracked]:
    """For each file of the course, its entry in the record, if it was copied before."""
    ids, free = ids_of(notebooks), [entry for entry in entries if entry.id]
    tests: list[Callable[[Path, Tracked], bool]] = [
        lambda name, entry: ids.get(name) == entry.id,
        lambda name, entry: name.as_posix() == entry.name and _shares_cells(notebooks[name], entry),
        # It was renamed before refresh had given it an id.
        lambda name, entry: _shares_cells(notebooks[name], entry),
    ]
    found: dict[Path, Tracked] = {}
    for test, name in itertools.product(tests, notebooks):
        alike = (e for e in free if Path(e.name).parent == name.parent and test(name, e))
        if name not in found and (entry := next(alike, None)):
            found[name] = entry
            free.remove(entry)
    named = {entry.name: entry for entry in entries if not entry.id or entry in free}
    for deck in filter(contents.is_lecture, list(found)):  # a plan is renamed with its deck
        plan = named.pop(Path(found[deck].name).with_suffix(".md").as_posix(), None)
        if plan and deck.with_suffix(".md") in names:
            found[deck.with_suffix(".md")] = plan
    return {name: named[name.as_posix()] for name in names if name.as_posix() in named} | found


def locate(folder: Path, entries: list[Tracked]) -> None:
    """Correct the `path` of each notebook that the reader has renamed or moved."""
    tracked = [entry for entry in entries if entry.id]
    known = {entry.id for entry in tracked}

    def is_in_place(entry: Tracked) -> bool:
        stored = _stored_id(folder / entry.path)
        return os.path.lexists(folder / entry.path) and (stored == entry.id or stored not in known)

    if not (lost := [entry for entry in tracked if not is_in_place(entry)]):
        return
    taken = {entry.path for entry in entries if entry not in lost}
    strays = {path: parsed((folder / path).read_bytes()) for path in _notebooks(folder, taken)}
    for entry in lost:
        found = [path for path, notebook in strays.items() if notebook and _is(notebook, entry)]
        if found:
            entry.path = max(found, key=lambda path: "-Copy" not in path)
            del strays[entry.path]
        elif os.path.lexists(folder / entry.path):  # another notebook now has its name
            entry.path = ""


def _is(notebook: NotebookNode, entry: Tracked) -> bool:
    label = notebook.metadata.get("bayeslab", {})
    is_solutions = "sheet" in label and "fingerprint" not in label  # which share a sheet's id
    if "sheet" in label and is_solutions != entry.name.startswith("solutions/"):
        return False
    return label["id"] == entry.id if "id" in label else _shares_cells(notebook, entry)


def _shares_cells(notebook: NotebookNode, entry: Tracked) -> bool:
    """Whether most of its cells have the ids of those that were handed out."""
    own = {cell.get("id", "") for cell in notebook.cells}
    then = {cell.id for version in entry.versions[-1:] for cell in version.cells}
    own, then = ({id for id in ids if not _OUR_CELLS.fullmatch(id)} for ids in (own, then))
    return 2 * len(own & then) > max(len(then), 1)


def _stored_id(path: Path) -> str | None:
    try:
        return str(json.loads(path.read_bytes())["metadata"]["bayeslab"]["id"])
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _notebooks(folder: Path, taken: Collection[str]) -> list[str]:
    """Those that may be the reader's working file: no backup, and nothing in another copy."""
    found = []
    for top, folders, files in os.walk(folder):
        place = Path(top).relative_to(folder)
        folders[:] = [
            name
            for name in sorted(folders)
            if len(place.parts) < _DEEPEST
            and not contents.is_withheld(Path(name))
            and not Path(top, name, NAME).exists()
            and not Path(top, name, "pyvenv.cfg").exists()
        ]
        for name in sorted(files):
            is_backup = ".edited-" in name or contents.is_withheld(Path(name))
            if name.endswith(".ipynb") and not is_backup and os.access(Path(top, name), os.R_OK):
                found.append((place / name).as_posix())
    return [path for path in found if path not in taken]
