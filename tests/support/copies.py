"""Small courses, and what `bayeslab start` makes of them."""

import re
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from bayeslab_tools.handout import copy_record

MANUAL = (Path(__file__).parents[2] / "docs/exercises.md").read_text(encoding="utf-8")


def save(path, *cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    nbformat.write(new_notebook(cells=cells), path)
    return path


def snapshot(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name != copy_record.NAME)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def listed_under(heading, report):
    lines = report.split(heading)[1].splitlines()[1:]
    ends = [number for number, line in enumerate([*lines, ""]) if not line.startswith("  ")]
    return [line.strip() for line in lines[: ends[0]]]


def manuals_cells():
    """The manual's own example: a prompt, a solution, a test and an explanation."""
    blocks = re.findall(r"(?s)```(markdown|python)\n(.*?)\n```", MANUAL)[:4]
    return [
        (new_code_cell if kind == "python" else new_markdown_cell)(text) for kind, text in blocks
    ]
