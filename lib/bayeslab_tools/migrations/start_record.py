"""The records that `start` wrote in versions 0.1 and 0.2.

Version 0.1 noted one digest for each file, and 0.2 one for each cell. A merge needs the lines. They
can usually be worked out: wherever the reader's text and the course's differ, one of the two still
has the original, and the digest says which.
"""

import copy
import difflib
import functools
import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path, PurePosixPath
from typing import Any

from nbformat import NotebookNode

from bayeslab_tools import edits, identity, notebook_files
from bayeslab_tools.handout import three_way, versions

_MOST_TEXTS, _MOST_NOTEBOOKS = 20_000, 2_000  # to try, which takes a fraction of a second


def upgraded(stored: dict[str, Any]) -> dict[str, Any]:
    """A record of format 1 in today's form."""
    files = []
    for name, digest in stored["files"].items():
        path = PurePosixPath(name)
        listed = stored.get("cells", {}).get(name)
        handed_out = [_version(lines) for lines in listed] if listed else first_release(digest)
        id = ""
        if path.suffix == ".ipynb" and path.parts[0] not in ("data", "images"):
            id = identity.from_name("sheet" if path.parent.name else "lesson", path.stem)
        files.append(
            {"name": name, "path": name, "id": id, "digest": digest}
            | {"versions": [asdict(version) for version in handed_out]}
        )
    lessons = stored.get("lessons")
    return {
        "source": stored.get("from"),
        # Version 0.2 wrote the same record for a student's copy and for a handout.
        "may_be_handout": bool(stored.get("from")),
        "selection": {"typed": lessons} if lessons else None,
        "files": files,
    }


def first_release(fingerprint: str) -> list[versions.Version]:
    """The version with this fingerprint, if 0.1 shipped it."""
    shipped = _table("first_release.json")
    return [_version(shipped[fingerprint].split(","))] if fingerprint in shipped else []


def were_shipped(outputs: str) -> bool:
    """Whether 0.1 or 0.2 shipped a notebook with these outputs. Their records do not say."""
    return outputs in _table("released_outputs.json")


@functools.cache
def _table(name: str) -> Any:
    return json.loads(Path(__file__).with_name(name).read_bytes())


def _version(lines: list[str]) -> versions.Version:
    cells = (line.split(" ", 2) for line in lines)
    return versions.Version(
        [versions.CellDigests(digest, id, grade_id) for digest, id, grade_id in cells]
    )


def version_from(
    fingerprint: str, mine: NotebookNode, theirs: NotebookNode
) -> versions.Version | None:
    """The notebook that had this fingerprint, if each of its cells is still in one of the two."""
    own, course = ([c for c in each.cells if c.source.strip()] for each in (mine, theirs))
    cells = {cell.source: cell for cell in [*course, *own]}
    blends = _blends([cell.source for cell in own], [cell.source for cell in course])
    for sources in itertools.islice(blends, _MOST_NOTEBOOKS):
        if edits.fingerprint(sources) == fingerprint and len(set(sources)) == len(sources):
            found = (versions.of_cell(cells[source]) for source in sources)
            return versions.Version([replace(cell, pieces=None, settings=None) for cell in found])
    return None


def completed(
    base: versions.CellDigests, mine: NotebookNode, theirs: NotebookNode
) -> versions.CellDigests:
    """`base` with its lines and its metadata, if they can be worked out."""
    if base.pieces is not None:
        return base
    slides = {notebook_files.slide_type(cell): cell for cell in (mine, theirs)}
    is_code = theirs.cell_type == "code"
    blends = _blends(*(three_way.pieces(cell.source, is_code) for cell in (mine, theirs)))
    for text in map(three_way.joined, itertools.islice(blends, _MOST_TEXTS)):
        for slide in {*slides, ""}:
            if versions.cell_digest(text, slide) == base.digest:
                return _original(text, slide, mine, theirs)
    return base


def _original(
    text: str, slide: str, mine: NotebookNode, theirs: NotebookNode
) -> versions.CellDigests:
    """Metadata that only the reader has is taken for theirs, except for the folding of a cell."""
    cell = copy.deepcopy(mine if mine.source == text != theirs.source else theirs)
    cell.source = text
    cell.metadata = {k: v for k, v in mine.metadata.items() if k in (*theirs.metadata, "jupyter")}
    cell.metadata["slideshow"] = {"slide_type": slide}
    return versions.of_cell(cell)


def _blends(mine: Sequence[str], theirs: Sequence[str]) -> Iterator[list[str]]:
    """Each way to take one side or the other where they differ, the nearest to either first."""
    spans = difflib.SequenceMatcher(None, mine, theirs, autojunk=False).get_opcodes()
    pairs = [(list(mine[a:b]), list(theirs[c:d])) for _, a, b, c, d in spans]
    differing = [place for place, (own, course) in enumerate(pairs) if own != course]
    for count in range(len(differing) + 1):
        for places, side in itertools.product(itertools.combinations(differing, count), (0, 1)):
            choices = [
                _splices(pair[side], pair[1 - side]) if place in places else [pair[side]]
                for place, pair in enumerate(pairs)
            ]
            for chosen in itertools.product(*choices):
                yield [piece for part in chosen for piece in part]


def _splices(near: list[str], far: list[str]) -> list[list[str]]:
    """The far side, and for changes that touch, the start of one with the end of the other."""
    cuts = list(itertools.product(range(len(near) + 1), range(len(far) + 1)))[:500]
    starts = [near[:a] + far[b:] for a, b in cuts]
    return starts + [far[:b] + near[a:] for a, b in cuts if a < len(near) and b]
