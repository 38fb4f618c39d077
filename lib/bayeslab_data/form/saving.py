"""What a form writes beside the notebook: uploads, choices and results. Nothing is overwritten."""

import contextlib
import itertools
import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from bayeslab_data import writing
from bayeslab_draw.picture import Picture

CHOICES = "own_data_choices.json"


def keep_upload(folder: Path, name: str, content: bytes) -> Path:
    """A file with this content, under this name or the first free one like it."""
    for path in _names_like(folder, name):
        with contextlib.suppress(FileExistsError), path.open("xb") as file:
            file.write(content)
            break
        if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
            break
    return path


def keep_results(folder: Path, stem: str, report: str, pictures: Mapping[str, Picture]) -> Path:
    """A new folder with each picture, the words of the report, and any numbers in full."""
    for path in _names_like(folder, f"{stem} results".replace(".", "_")):
        with contextlib.suppress(FileExistsError):
            path.mkdir()
            break
    (path / "report.txt").write_text(report + "\n", encoding="utf-8")
    for name, picture in pictures.items():
        for kind in ("pdf", "png"):
            picture.save(path / f"{_harmless(name)}.{kind}")
    if rows := [row for each in pictures.values() for row in getattr(each, "numbers", ())]:
        numbers = pd.DataFrame(rows, columns=["quantity", "value", "sd", "unit"])
        as_text = numbers.replace(r"^(?=[-=+@\t\r])", "'", regex=True)  # and never a formula
        as_text.to_csv(path / "numbers.csv", index=False, encoding="utf-8-sig")
    return path


def _harmless(name: str) -> str:
    return re.sub(r'[\\/:*?"<>|\x00-\x1f]', "_", name).strip(". ") or "data"


def _names_like(folder: Path, name: str) -> Iterator[Path]:
    yield (path := folder / _harmless(name))
    yield from (path.with_stem(f"{path.stem} ({number})") for number in itertools.count(2))


def recall(folder: Path, cell: str) -> dict[str, Any]:
    """The choices made in this cell: by this notebook or, in case it was renamed, the latest."""
    with contextlib.suppress(OSError, ValueError):
        by_notebook = _forms(folder).get(cell, {})
        return by_notebook.get(_notebook(), [{}, *by_notebook.values()][-1])
    return {}


def store(folder: Path, cell: str, choices: dict[str, Any]) -> None:
    forms = _forms(folder)
    forms.setdefault(cell, {}).pop(_notebook(), None)
    forms[cell][_notebook()] = choices
    text = json.dumps({"bayeslab choices": 1, "forms": forms}, indent=1)
    writing.replace(folder / CHOICES, text.encode())


def _notebook() -> str:
    return Path(os.environ.get("JPY_SESSION_NAME", "")).name


def _forms(folder: Path) -> dict[str, Any]:
    if not (folder / CHOICES).exists():
        return {}
    with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):
        stored = json.loads((folder / CHOICES).read_bytes())
        each = (choices for form in stored["forms"].values() for choices in form.values())
        if stored["bayeslab choices"] == 1 and all(isinstance(choices, dict) for choices in each):
            return stored["forms"]
    raise ValueError(f"{CHOICES} is damaged, or holds something else. Move it away")
