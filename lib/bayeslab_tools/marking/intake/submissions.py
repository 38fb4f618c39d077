"""Read what was handed in, and recognise which sheet each notebook is."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from bayeslab_data.decoding import decode
from bayeslab_tools import edits
from bayeslab_tools.marking.intake import uploads
from bayeslab_tools.marking.schemes import Scheme
from bayeslab_tools.sheets import outline

MOST_CODE_CHARACTERS = 1_000_000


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

    @cached_property
    def content(self) -> str:
        """A digest of its text and pictures, or nothing if they are not known."""
        pieces = (piece for cell in self.cells for piece in (cell.source, *cell.images))
        return "" if self.result else edits.fingerprint(pieces)


def gather(
    source: Path, out: Path, schemes: Sequence[Scheme]
) -> tuple[list[Submission], list[str]]:
    """Every file and empty folder, whether or not it can be marked; and the hidden files."""
    found, hidden = [], {}
    for upload in uploads.find(source, out):
        if upload.is_clutter:
            hidden["/".join(upload.parts)] = uploads.Upload((*upload.parts[:-1], ""))
        else:
            found.append(_read(upload, schemes))
    found += [_read(folder, schemes) for folder in dict.fromkeys(hidden.values())]
    filled = {file.parts[:n] for file in found for n in range(len(file.parts) - 1)}
    filled |= {()} | {file.parts[:-1] for file in found if file.parts[-1]}
    return [file for file in found if file.parts[-1] or file.parts[:-1] not in filled], list(hidden)


def _read(upload: uploads.Upload, schemes: Sequence[Scheme]) -> Submission:
    submission = Submission("/".join(upload.parts), trouble=upload.trouble)
    if upload.parts[-1] == uploads.METADATA:
        return Submission(submission.file, metadata=decode(upload.content or b"").text)
    if upload.content is None and upload.trouble is None:
        return submission
    text = decode(upload.content or b"").text
    # Searched for as text, so that it is found in a damaged file too.
    label = re.search(r'"bayeslab": *\{[^{}]*"sheet": *("(?:[^"\\]|\\u\w{4})+")', text)
    if upload.content is not None:
        try:
            submission.label = json.loads(label[1]) if label else ""
            submission.cells = _cells(text)
        except (ValueError, RecursionError) as error:
            reason = "it is empty" if not text.strip() else error
            submission.trouble = ("corrupt file", f"it is not a readable notebook: {reason}")
    code = "\n".join(cell.source for cell in submission.cells if cell.kind == "code")
    if len(code) > MOST_CODE_CHARACTERS:
        submission.trouble = ("too large", f"its code is over {MOST_CODE_CHARACTERS:,} characters")
        submission.cells, code = [], ""
    submission.sheet = _recognise(submission, code, schemes)
    if submission.sheet is None and submission.trouble is None:
        submission.trouble = ("unrecognised file", "it is not one of the sheets")
    return submission


def _recognise(file: Submission, code: str, schemes: Sequence[Scheme]) -> str | None:
    """What a notebook defines is better evidence than its metadata, and that than its name."""
    defined = set(re.findall(r"(?m)^[ \t]*def +(\w+)", code))
    likeliest = max(schemes, key=lambda scheme: len(defined & scheme.coded.keys()))
    shared = len(defined & likeliest.coded.keys())
    labelled = [scheme for scheme in schemes if scheme.name == file.label]
    named = [scheme for scheme in schemes if scheme.name.lower() in file.parts[-1].lower()]
    named.sort(key=lambda scheme: -len(scheme.name))
    for scheme in labelled + named:  # a resit may set the same functions as the sheet itself
        if shared and len(defined & scheme.coded.keys()) == shared:
            return scheme.name
    if 2 * shared > len(likeliest.coded):
        return likeliest.name
    if labelled or named:
        return (labelled + named)[0].name
    return likeliest.name if shared >= 2 else None


def _cells(text: str) -> list[Cell]:
    """Read leniently: repeated ids and odd metadata, which nbformat rejects, do no harm here."""
    cells = _inside(json.loads(text, strict=False), "cells")
    if not isinstance(cells, list):
        raise ValueError("it has no list of cells")
    return [
        Cell(
            kind=_text(_inside(cell, "cell_type")),
            source=re.sub(r"\r\n?", "\n", _text(_inside(cell, "source"))),
            id=_text(_inside(cell, "id")),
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
