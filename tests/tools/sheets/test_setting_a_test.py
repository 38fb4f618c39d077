"""The manual's complete test, by its own cells and commands, from the file to the marks."""

import re
import shlex
import shutil
from fractions import Fraction
from pathlib import Path

import pytest

from bayeslab_tools import notebook_files
from support.editions import command, editing, lesson, reword, sources, write
from support.lessons import ROOT
from support.marking import read_table, zipped
from support.sheets import examples_in, run_cells

PAGE = "setting-a-test.md"
COMMANDS = re.findall(r"(?s)```sh\n(.*?)\n```", (ROOT / "docs" / PAGE).read_text(encoding="utf-8"))
HANDED_OUT = Path("../handout/exercises/20_test.ipynb")


def follow(step):
    for program, *words in map(shlex.split, step.splitlines()):
        if program == "cp":
            shutil.copy(*words)
        else:
            assert program == "bayeslab"
            command(*words)


def sat_by(student, is_right):
    """The file of a student who works from what the sheet shows."""
    path = Path(shutil.copy(HANDED_OUT, f"../{student}.ipynb"))
    reword(path, 'student_id = ""', f"student_id = {student!r}")
    seen = run_cells(notebook_files.read(path))
    ill, found, alarms = (Fraction(n) / 100 for n in re.findall(r"(\d+)%", seen["ask-q1"]))
    odds = found / alarms * (ill / (1 - ill) if is_right else 1)
    letter = re.search(r"\*\*(\w)\.\*\* When the prior", seen["ask-q2"])[1]
    reword(
        path, "answer_1 = ...", f'answer_1 = "{odds.numerator} / {sum(odds.as_integer_ratio())}"'
    )
    reword(path, 'answer_2 = ""', f"answer_2 = {letter!r}")
    body = "import numpy; return numpy.divide(products, numpy.sum(products))"
    reword(path, "raise NotImplementedError()", body)
    reword(path, "YOUR ANSWER HERE", "It is the same for all.")
    return path.read_bytes()


@pytest.mark.slow
def test_the_page_can_be_followed_twice(tmp_path, monkeypatch):
    for name in ("00_start", "01_one", "02_two"):
        write(tmp_path / f"my-course/{name}.ipynb", lesson(name))
    monkeypatch.chdir(tmp_path / "my-course")
    Path("exercises").mkdir()
    solutions = Path("private/solutions/20_test.ipynb")
    write(solutions, examples_in(PAGE))
    refresh, hand_out, mark = COMMANDS
    follow(refresh)
    with editing(Path("private/exercises/20_test.ipynb")) as tried:
        (cell,) = (cell for cell in tried.cells if cell.id == "answer-q1")
        cell.source = cell.source.replace("...", "0.123")
    follow(hand_out)

    out = sorted(path.name for path in Path("../handout").rglob("*.ipynb"))
    assert out == ["00_start.ipynb", "01_one.ipynb", "20_test.ipynb"]
    text = HANDED_OUT.read_text(encoding="utf-8")
    assert "% of people are ill" in text
    assert not re.search(r"0\.123|sum\(products|same positive number|left out the prior", text)

    files = {f"{name}/20_test.ipynb": sat_by(name, name == "s101") for name in ("s101", "s102")}
    Path("submissions.zip").write_bytes(zipped(files))
    Path("roster.csv").write_text("s101\ns102\n")
    follow(mark)
    assert [row["score"] for row in read_table(Path("../marks/marks.csv"))] == ["6", "3"]
    feedback = "".join(p.read_text("utf-8") for p in Path("../marks/feedback").glob("s102*"))
    assert "You have left out the prior" in feedback

    reword(solutions, "range(1, 16)", "range(2, 20)")
    reword(solutions, "Explain why", "Say why")
    for step in COMMANDS:
        follow(step)
    assert any("Say why" in source for source in sources(HANDED_OUT))
    assert [row["score"] for row in read_table(Path("../marks/marks.csv"))] == ["6", "3"]
