"""A sheet shows its questions before it is run, wherever it goes, and only in its own version."""

import shutil
from pathlib import Path

import pytest
from nbformat.v4 import new_output

from bayeslab_tools import notebook_files
from bayeslab_tools.handout import outgoing
from bayeslab_tools.sheets import previews
from support.editions import editing, reword, start
from support.lessons import NOTEBOOKS, ROOT
from support.marking import mark, read_table
from support.sheets import read

NAME = "01_bayes_rule"
SHEET, SOLUTIONS = (Path(folder, f"{NAME}.ipynb") for folder in ("exercises", "solutions"))


def shown(notebook):
    return {cell.id: cell.outputs for cell in notebook.cells if cell.get("outputs")}


QUESTIONS = shown(read("exercises", NAME))


@pytest.fixture
def course(tmp_path):
    for name in (SHEET, SOLUTIONS, Path(SHEET.name)):
        (tmp_path / "course" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(NOTEBOOKS / name, tmp_path / "course" / name)
    return tmp_path / "course"


def run_by_hand(path):
    with editing(path) as notebook:
        for cell in notebook.cells:
            if cell.id in ("ask-q3", "answer-q3"):
                cell.outputs = [new_output("stream", text="The lecturer's own try")]


def going_out(course):
    path = course.parent / "out.ipynb"
    path.write_bytes(outgoing.build(course, solutions=False)[SHEET])
    return shown(notebook_files.read(path))


def test_what_goes_out_shows_the_questions_as_refresh_made_them(course):
    assert len(QUESTIONS) == 9 and going_out(course) == QUESTIONS
    run_by_hand(course / SHEET)
    assert going_out(course) == QUESTIONS
    reword(course / SHEET, "ask(3, numbers=1)", "ask(3, numbers=2)")
    assert going_out(course) == QUESTIONS
    run_by_hand(course / SOLUTIONS)
    assert going_out(course) == {}


def test_a_copy_of_a_handout_shows_them_too(course, tmp_path):
    start(tmp_path / "handout", "--from", course)
    start(tmp_path / "mine", "--from", tmp_path / "handout")
    assert shown(notebook_files.read(tmp_path / "mine" / SHEET)) == QUESTIONS


def test_no_part_is_shown_with_other_numbers_than_the_student_asks_for():
    sheet = read("exercises", NAME)
    for cell in (cell for cell in sheet.cells if cell.cell_type == "code"):
        cell.outputs = []
        cell.source = cell.source.replace('ask("1a", numbers=1)', 'ask("1a", numbers=4)')
    assert not previews.add(sheet, read("exercises", "02_version_spaces"))
    assert previews.add(sheet, read("exercises", NAME))
    assert QUESTIONS.keys() - shown(sheet).keys() == {"ask-q1a", "ask-q1b"}


def test_an_answered_sheet_of_version_0_2_gains_the_questions_and_keeps_its_marks(course, tmp_path):
    stored, mine = ROOT / "tests/stored/0.2", tmp_path / "mine" / SHEET
    mine.parent.mkdir(parents=True)
    shutil.copy(stored / "shipped_class/student_001" / SHEET.name, mine)
    with editing(mine) as notebook:
        (cell,) = (cell for cell in notebook.cells if cell.id == "answer-q3")
        cell.source = answer = 'answer_3 = "1 / 5"\ncheck(3, answer_3)'
    (tmp_path / "mine/.bayeslab-start.json").write_text(
        f'{{"format": 1, "files": {{"{SHEET.as_posix()}": "as 0.2 shipped it"}}}}'
    )
    for _ in range(2):
        start(tmp_path / "mine", "--from", course, "--update")
        updated = notebook_files.read(mine)
        assert shown(updated) == QUESTIONS and answer in [cell.source for cell in updated.cells]
    (tmp_path / "class/student_001").mkdir(parents=True)
    shutil.copy(mine, tmp_path / "class/student_001")
    (then,) = read_table(stored / "shipped_marks/marks.csv")
    now = mark(tmp_path / "class", tmp_path / "marks")["student_001"]
    assert (now["score"], now["max_score"]) == (then["score"], then["max_score"])
