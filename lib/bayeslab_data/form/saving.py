"""What a form writes beside the notebook: uploads and results. Nothing is overwritten."""

import contextlib
import itertools
import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from bayeslab_draw.picture import Picture


def keep_upload(folder: Path, name: str, content: bytes) -> tuple[str, str]:
    """The path of a copy of an upload, from `folder`, and what to tell the reader about it."""
    remark = " It is a copy of your upload: if you change the original, upload it again."
    try:
        return _file_with(folder, name, content).name, remark
    except OSError as error:
        elsewhere = _file_with(Path(tempfile.mkdtemp()), name, content)
        return str(elsewhere), f"{remark} It is not kept beside the notebook: {error.strerror}."


def _file_with(folder: Path, name: str, content: bytes) -> Path:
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
