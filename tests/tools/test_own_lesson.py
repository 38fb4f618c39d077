"""A lecturer's first lesson: the manual's example, and the slips made on the way to it."""

import math
import re
from pathlib import Path

import numpy as np
import pytest

from bayeslab import marks
from bayeslab_tools import notebook_files
from bayeslab_tools.cli import main
from support.copies import save

MANUAL = Path(__file__).parents[2] / "docs" / "writing-a-lesson.md"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
def test_the_manuals_lesson_is_stored_with_its_pictures_and_strays_are_named(capsys):
    cells = re.findall(r"(?s)```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"))
    lesson = save(Path("20_poisson.ipynb"), *cells)
    for name in ("gamma.ipynb", "20_poisson.edited-1.ipynb", "._20_poisson.ipynb"):
        save(Path(name), "1 / 0")
    assert main(["refresh"]) == 0
    assert "named like 01_topic.ipynb:\n  gamma.ipynb\n[1/1]" in capsys.readouterr().out
    with_pyplot, with_handle = (str(cell.outputs) for cell in notebook_files.read(lesson).cells)
    assert "image/png" in with_pyplot and "image/png" in with_handle
    # Gamma(23, 6) is above 4 when a Poisson count with mean 24 is below 23.
    above = sum(math.exp(-24) * 24**count / math.factorial(count) for count in range(23))
    assert f"4.0) = {above:.2f}" in with_handle


@pytest.mark.parametrize("typed", ["20", "20_poisson", "poisson.ipynb"])
def test_part_of_a_name_is_told_the_whole(typed, capsys):
    for name in ("01_bayes_rule.ipynb", "20_poisson.ipynb"):
        save(Path(name), "1 / 0")
    assert main(["refresh", typed]) == 1
    assert capsys.readouterr().err.endswith(f"{typed}. Did you mean 20_poisson.ipynb?\n")


def test_a_star_import_brings_the_marks():
    names = {}
    exec("from bayeslab import *", names)
    assert names["marks"] is marks


@pytest.mark.parametrize(
    ("draw", "arrays"),
    [
        (marks.line, [[0, 1]] * 2),
        (marks.bars, [[0, 1]] * 2),
        (marks.band, [[0, 1]] * 3),
        (marks.segments, [[0, 1]] * 4),
        (marks.contours, [[0, 1], [0, 1], np.eye(2), 0.5]),
    ],
)
def test_a_mark_needs_only_its_arrays(draw, arrays):
    assert draw(*arrays) == draw(*arrays, "data")
