"""What a copy remembers of a notebook as it was handed out: digests, and none of its words."""

import json
from dataclasses import dataclass, field
from typing import Any

from nbformat import NotebookNode

from bayeslab_tools import edits, notebook_files
from bayeslab_tools.handout import outgoing, three_way

LABELS = ("nbgrader", "bayeslab")  # cell metadata that only the course writes
MERGED = "bayeslab_merged"  # in a merged notebook's metadata: the version that it took in
_NOTHING: tuple[Any, ...] = ([], {}, {"slide_type": ""}, {"slide_type": "-"})


@dataclass(frozen=True)
class CellDigests:
    digest: str  # of its text and its slide type
    id: str
    grade_id: str = ""
    # Versions 0.1 and 0.2 did not record these two.
    pieces: str | None = None  # the digests of its lines and sentences, with spaces between
    settings: dict[str, str] | None = None  # the digest of its type, and of each item of metadata


@dataclass(frozen=True)
class Version:
    cells: list[CellDigests] = field(default_factory=list)
    outputs: str = ""
    mark: str = ""  # of the metadata by which a file shows that it grew from this version

    def says_the_same(self, other: "Version") -> bool:
        return [cell.digest for cell in self.cells] == [c.digest for c in other.cells] and all(
            None in (a.settings, b.settings) or a.settings == b.settings
            for a, b in zip(self.cells, other.cells)
        )


def of(notebook: NotebookNode) -> Version:
    cells = [of_cell(cell) for cell in notebook.cells if cell.source.strip()]
    return Version(cells, outputs(notebook), mark(notebook))


def of_cell(cell: NotebookNode) -> CellDigests:
    return CellDigests(
        cell_digest(cell.source, notebook_files.slide_type(cell)),
        cell.get("id", ""),
        cell.metadata.get("nbgrader", {}).get("grade_id", ""),
        " ".join(three_way.digests(pieces(cell))),
        {name: digest_of(value) for name, value in settings(cell).items()},
    )


def origin(mine: NotebookNode, handed_out: list[Version]) -> Version | None:
    """The version that `mine` grew from: the last, unless an open tab has saved over an update."""
    own = of(mine)
    present = {cell.digest for cell in own.cells}
    likely = [version for version in handed_out if version.mark == own.mark] or handed_out
    return max(
        reversed(likely),
        key=lambda version: len(present & {cell.digest for cell in version.cells}),
        default=None,
    )


def cell_digest(source: str, slide: str) -> str:
    return edits.digest(f"{slide} {source}".encode(errors="replace"), 8)


def pieces(cell: NotebookNode) -> list[str]:
    return three_way.pieces(cell.source, cell.cell_type == "code")


def settings(cell: NotebookNode) -> dict[str, Any]:
    """A cell's type and metadata, without what an editor writes unasked."""
    found = {
        name: value
        for name, value in cell.metadata.items()
        if name not in (*LABELS, *notebook_files.PASSING_CELL_METADATA)
        and value not in _NOTHING
        and (name, value) not in (("editable", True), ("deletable", True))
    }
    return {**found, "cell_type": cell.cell_type}


def outputs(notebook: NotebookNode) -> str:
    """A digest of the results that it shows, or "" if it shows none."""
    shown = [
        output.get("data") or output.get("text") or output.get("evalue")
        for cell in notebook.cells
        for output in cell.get("outputs", [])
    ]
    return digest_of(shown) if shown else ""


def mark(notebook: NotebookNode) -> str:
    metadata = notebook.metadata
    fingerprint = metadata.get("bayeslab", {}).get("fingerprint")
    return digest_of([fingerprint, metadata.get(outgoing.STAMP), metadata.get(MERGED)])


def digest_of(value: Any) -> str:
    return edits.digest(json.dumps(value, sort_keys=True).encode(), 8)
