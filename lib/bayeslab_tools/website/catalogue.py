"""Each published notebook's id and earlier names, by which old addresses and old work find it."""

import dataclasses
import html
import json
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

import nbformat

from bayeslab_tools import edits, identity
from bayeslab_tools.handout import contents

FOLDERS = ("", "exercises", "solutions", contents.LECTURES)
_REDIRECT = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>This page has moved</title>
<link rel="canonical" href="{address}">
<script>location.replace(document.querySelector("link").href + location.search + location.hash)</script>
<noscript><meta http-equiv="refresh" content="0; url={address}"></noscript>
<p>This page has moved to <a href="{address}">{name}</a>.</p>
</html>
"""  # noqa: E501


@dataclasses.dataclass(frozen=True)
class Entry:
    """One notebook. browser/copies.js reads these."""

    id: str
    folder: str  # a sheet and its solutions have the same id
    path: str
    former_paths: list[str]
    first_name: str | None  # 0.2 stored no id, so its copies are known by this name
    edition: str  # changes with the text of any cell


def notebooks_among(names: Iterable[Path]) -> list[Path]:
    """Those that get a page. A notebook in data/ is only a file."""
    return [name for name in names if name.suffix == ".ipynb" and _folder(name) in FOLDERS]


def is_deck(name: Path) -> bool:
    return name.suffix == ".ipynb" and _folder(name) == contents.LECTURES


def entries(files: dict[Path, bytes]) -> list[Entry]:
    found = []
    for folder in FOLDERS:
        names = [name for name in notebooks_among(files) if _folder(name) == folder]
        notebooks = {name: nbformat.reads(files[name].decode(), as_version=4) for name in names}
        ids = identity.of_all(notebooks)
        found += [_entry(name, notebooks[name], ids[name]) for name in names]
    return found


def as_json(listed: list[Entry]) -> str:
    return json.dumps({"format": 1, "notebooks": list(map(dataclasses.asdict, listed))})


def write_redirects(listed: list[Entry], site: Path) -> None:
    """At each former address that is free, a page that leads to the new one, and the download."""
    for entry in listed:
        page = Path(entry.path).with_suffix(".html").name
        redirect = _REDIRECT.format(address=quote(page), name=html.escape(page))
        for former in (site / path for path in entry.former_paths):
            if not former.exists():
                former.write_bytes((site / entry.path).read_bytes())
                former.with_suffix(".html").write_text(redirect, encoding="utf-8")


def _entry(name: Path, notebook: nbformat.NotebookNode, own_id: str) -> Entry:
    is_duplicate = own_id != identity.of(notebook, name)  # its former names are its original's
    former = [] if is_duplicate else identity.former_names(notebook, name)
    # A name from a file's metadata must not lead out of its folder, or replace another page.
    former = [stem for stem in former if re.fullmatch(r"\d\d_[^/\\:]*", stem)]
    kind = {"": "lesson", contents.LECTURES: "deck"}.get(_folder(name), "sheet")
    first_names = (s for s in [*former, name.stem] if identity.from_name(kind, s) == own_id)
    return Entry(
        id=own_id,
        folder=_folder(name),
        path=name.as_posix(),
        former_paths=[name.with_stem(stem).as_posix() for stem in former],
        first_name=next(first_names, None),
        edition=edits.digest(json.dumps([cell.source for cell in notebook.cells]).encode()),
    )


def _folder(name: Path) -> str:
    return "/".join(name.parts[:-1])
