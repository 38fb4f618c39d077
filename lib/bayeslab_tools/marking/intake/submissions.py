"""Read what was handed in, and recognise which sheet each notebook is."""

import contextlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from bayeslab_data.decoding import decode
from bayeslab_tools import edits, identity, zips
from bayeslab_tools.marking.intake import sheet_names, uploads
from bayeslab_tools.marking.schemes import Scheme
from bayeslab_tools.sheets import outline

MOST_CODE_CHARACTERS = 1_000_000
OTHER_SHEET = "the notebook was made from another sheet"


@dataclass(frozen=True)
class Cell:
    kind: str
    source: str
    id: str = ""
    grade_id: str = ""
    images: Sequence[str] = ()  # pasted pictures, as data URLs


@dataclass
class Submission:
    file: str
    sheet: str | None = None
    cells: list[Cell] = field(default_factory=list)
    trouble: tuple[str, str] | None = None  # why it cannot be run: a status, and the reason
    label: str = ""  # the sheet that it says it is
    metadata: str = ""  # the text, if this is Gradescope's list of who handed in what
    late: bool = False
    time: str = ""
    source: str = ""  # the download that it came in
    result: dict[str, Any] | None = None  # if it is known only from a marks folder of format 1
    sheet_id: str = ""  # the id that it carries, or the one that follows from its label
    # The student's other files, such as a module or a table, by the path that the code would open.
    beside: dict[str, bytes] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)  # what a person should look at, in few words
    documents: list[str] = field(default_factory=list)  # their files that may hold written answers
    is_time_unreadable: bool = False  # the platform gave a time, but in another language

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(self.file.split("/"))

    @property
    def is_notebook(self) -> bool:
        return bool(self.cells or self.trouble or self.sheet)

    @property
    def can_be_marked(self) -> bool:
        return bool(self.result["verdicts"] if self.result else self.sheet and not self.trouble)

    @property
    def is_solutions(self) -> bool:
        return any(f"### BEGIN {outline.HIDDEN_TESTS}" in cell.source for cell in self.cells)

    @property
    def cells_digest(self) -> str:
        return edits.fingerprint(
            part for cell in self.cells for part in (cell.source, *cell.images)
        )

    @cached_property
    def content(self) -> str:
        """A digest of its text, pictures and files, or nothing if they are not known."""
        if self.result:
            return ""
        files = [f"{path} {edits.digest(self.beside[path])}" for path in sorted(self.beside)]
        return edits.fingerprint([self.cells_digest, *files]) if files else self.cells_digest


class Gathered(NamedTuple):
    files: list[Submission]  # every file and empty folder, whether or not it can be marked
    hidden: list[str]  # the paths of hidden and system files
    contents: dict[str, bytes]  # of the modules and data files, by path


def gather(source: Path, out: Path, schemes: Sequence[Scheme], above: str = "") -> Gathered:
    """Read all that is in `source`, as if it stood in a folder called `above`."""
    found, hidden, contents, room = [], {}, {}, zips.MOST_BYTES
    for upload in uploads.find(source, out):
        if upload.is_clutter:
            hidden["/".join(upload.parts)] = "/".join([*upload.parts[:-1], ""])
        elif upload.parts[-1] == uploads.METADATA:
            metadata = decode(upload.content or b"").text
            found.append(Submission("/".join(upload.parts), metadata=metadata))
        elif upload.is_notebook and (upload.content is not None or upload.trouble):
            found.append(_notebook(upload, schemes))
        else:
            found.append(Submission("/".join(upload.parts)))
            if upload.content is not None and len(upload.content) <= room:
                contents[found[-1].file] = upload.content
                room -= len(upload.content)
    found += map(Submission, dict.fromkeys(hidden.values()))
    filled = {file.parts[:n] for file in found for n in range(len(file.parts) - 1)}
    filled |= {()} | {file.parts[:-1] for file in found if file.parts[-1]}
    files = [file for file in found if file.parts[-1] or file.parts[:-1] not in filled]
    folder = f"{above}/" if above else ""
    for file in files:
        file.file = folder + file.file
    return Gathered(files, list(hidden), {folder + path: each for path, each in contents.items()})


def _notebook(upload: uploads.Upload, schemes: Sequence[Scheme]) -> Submission:
    file = Submission("/".join(upload.parts), trouble=upload.trouble)
    text = decode(upload.content or b"").text
    file.label, file.sheet_id = _label(text)
    if upload.content is not None:
        try:
            file.cells = _cells(text)
        except (ValueError, RecursionError) as error:
            reason = "it is empty" if not text.strip() else error
            file.trouble = ("corrupt file", f"it is not a readable notebook: {reason}")
    code = "\n".join(cell.source for cell in file.cells if cell.kind == "code")
    if len(code) > MOST_CODE_CHARACTERS:
        file.trouble = ("too large", f"its code is over {MOST_CODE_CHARACTERS:,} characters")
        file.cells, code = [], ""
    labelled = sheet_names.labelled(file.sheet_id, file.label, schemes)
    named = sheet_names.in_file_name(file.parts[-1], schemes).values()
    scheme = sheet_names.recognise(code, [*labelled, *named], schemes)
    if scheme is None:
        file.trouble = file.trouble or ("unrecognised file", "it is not one of the sheets")
    else:
        file.sheet = scheme.name
        if file.label and not labelled:
            file.doubts.append(OTHER_SHEET)
    return file


def _label(text: str) -> tuple[str, str]:
    """The name and the id of the sheet that a notebook says it is.

    They are searched for as text, so that they are found in a damaged file too.
    """
    places = [found.end() for found in re.finditer(r'"bayeslab"\s*:\s*(?=\{)', text)]
    for place in places[-1:] + places[:1]:  # those between belong to cells
        with contextlib.suppress(ValueError, RecursionError):
            label, _ = json.JSONDecoder().raw_decode(text, place)
            if name := _text(label.get("sheet")):
                return name, _text(label.get("id")) or identity.from_name("sheet", name)
    return "", ""


def _cells(text: str) -> list[Cell]:
    """Read leniently: repeated ids and odd metadata, which nbformat rejects, do no harm here."""
    cells = _inside(json.loads(text, strict=False), "cells")
    if not isinstance(cells, list):
        raise ValueError("it has no list of cells")
    return [
        Cell(
            kind=_text(_inside(cell, "cell_type")),
            source=re.sub(r"\r\n?", "\n", _text(_inside(cell, "source"))),
            id=_text(_inside(cell, "id") or _inside(cell, "metadata", "id")),  # as Colab keeps it
            grade_id=_text(_inside(cell, "metadata", "nbgrader", "grade_id")),
            images=_images(_inside(cell, "attachments")),
        )
        for cell in cells
    ]


def _images(attachments: Any) -> tuple[str, ...]:
    return tuple(
        f"data:{kind};base64,{letters}"
        for bundle in (attachments.values() if isinstance(attachments, dict) else ())
        for kind in ("image/png", "image/jpeg")
        if re.fullmatch(
            r"[A-Za-z0-9+/=]+", letters := "".join(_text(_inside(bundle, kind)).split())
        )
    )


def _inside(value: Any, *names: str) -> Any:
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _text(value: Any) -> str:
    pieces = value if isinstance(value, list) else [value]
    text = "".join(piece for piece in pieces if isinstance(piece, str))
    return text.encode("utf-8", "replace").decode()  # JSON allows half a surrogate pair
