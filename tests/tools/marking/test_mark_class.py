"""A test for credit: a wrong id, a wrong key, and new numbers for the sheet and its questions."""

import json
import re
import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from bayeslab_tools.cli import main
from support.marking import (
    FILE,
    NOT_NORMALISED,
    column,
    filled,
    hand_in,
    mark,
    page_text,
    read_table,
    type_in,
    update,
    uploaded,
)
from support.sheets import credit_sheet, run_cells

OUT = Path("out")
MARKS, WRITTEN = OUT / "marks.csv", OUT / "written.csv"
IDS = {"ann": "20260118", "bo": "20260342", "cy": "20260977"}
pytestmark = pytest.mark.usefixtures("course")


@pytest.fixture(scope="module")
def edition(tmp_path_factory):
    folder = tmp_path_factory.mktemp("edition")
    hand_in(folder, {"solutions/20_test.ipynb": credit_sheet()})
    assert main(["refresh", str(folder)]) == 0
    return folder


def script(edition, worked_with, typed=None, why=""):
    """Right answers to the questions as they are shown for the id `worked_with`."""
    sheet = nbformat.read(edition / "exercises/20_test.ipynb", 4)

    def cell(start):
        return next(cell for cell in sheet.cells if cell.source.startswith(start))

    own_id = cell("student_id")
    own_id.source = f"student_id = {worked_with!r}"
    shown = " ".join(run_cells(sheet).values())
    wins, losses = map(int, re.search(r"are (\d+) to (\d+)", shown).groups())
    own_id.source = f"student_id = {typed or worked_with!r}"
    cell("answer_1").source = f"answer_1 = {wins} / {wins + losses}"
    cell("answer_2").source = "answer_2 = " + repr(re.search(r"(\w)\.\*\* One half", shown)[1])
    cell("def probability").source = "def probability(odds):\n    return odds / (1 + odds)"
    cell("YOUR ANSWER").source = why
    return sheet


def test_an_id_that_differs_from_the_rosters_is_corrected_and_marked_again(edition):
    Path("list.csv").write_text("Name,ID\n" + "\n".join(map(",".join, IDS.items())))
    scripts = {
        "ann": script(edition, IDS["ann"], typed="s20260118"),
        "bo": script(edition, "s20260342"),
        "cy": script(edition, IDS["cy"]),
    }
    source = hand_in(Path("in"), {f"{name}/x.ipynb": each for name, each in scripts.items()})
    rows = mark(source, OUT, "--solutions", edition / "solutions", "--roster", "list.csv")
    differs = "the id differs from the roster's"
    assert column(rows, "review") == {"ann": differs, "bo": differs, "cy": ""}
    assert [row["20_test"] for row in read_table(OUT / "gradebook.csv")] == ["", "4", "4"]
    type_in(MARKS, {"ann": {"correct_id": IDS["ann"]}, "bo": {"review": ""}})
    for words in ([], [source]):
        rows = update(OUT, *words)
        assert [(row["score"], row["review"]) for row in rows.values()] == [("4", "")] * 3
    assert "marked with the id 20260118" in page_text(OUT / "feedback/ann.html")
    type_in(MARKS, {"ann": {"correct_id": ""}})
    assert update(OUT)["ann"]["exercise_q1"] == "0"


def test_most_of_the_class_going_wrong_in_one_way_is_said_at_once(capsys):
    Path("list.txt").write_text("a\nb\nc\nd\ne\n")
    scripts = {name: filled({2: NOT_NORMALISED}) for name in "abc"} | {"d": filled(), "e": filled()}
    source = hand_in(Path("in"), {f"{name}/{FILE}": each for name, each in scripts.items()})
    mark(source, OUT, "--roster", "list.txt")
    assert "the key may be wrong in exercise 2 of 01_bayes_rule" in capsys.readouterr().out
    assert list(uploaded(OUT).values()) == ["", "", "", "13", "13"]
    type_in(MARKS, {"a": {"review": ""}, "b": {"exercise_2": "1"}, "c": {"exercise_1": "0"}})
    update(OUT)
    assert list(uploaded(OUT).values()) == ["11", "12", "", "13", "13"]
    capsys.readouterr()
    mark(hand_in(Path("more"), {f"f/{FILE}": filled()}), OUT)  # half is not most
    assert "key" not in capsys.readouterr().out


@pytest.mark.slow
def test_a_new_number_for_the_sheet_and_an_inserted_question_move_no_mark(edition):
    shutil.copytree(edition, "mine")
    scripts = {
        f"{name}/x.ipynb": script(edition, id, why=f"By {name}.") for name, id in IDS.items()
    }
    late = hand_in(Path("more"), {"cy/x.ipynb": scripts.pop("cy/x.ipynb")})
    mark(hand_in(Path("in"), scripts), OUT, "--solutions", "mine/solutions")
    type_in(MARKS, {"ann": {"exercise_q1": "0.5"}})
    type_in(WRITTEN, {"ann": {"score": "2"}})
    update(OUT)
    type_in(MARKS, {"bo": {"exercise_q2": "0.25"}})  # these are read only after the change
    type_in(WRITTEN, {"bo": {"score": "1"}})

    old = Path("mine/solutions/20_test.ipynb")
    text = old.read_text("utf-8").replace("Exercise 8", "Exercise 9")
    for number in (2, 1):
        text = text.replace(f"Question {number}:", f"Question {number + 1}:")
    solutions = nbformat.reads(text, 4)
    for cell in solutions.cells:
        cell.source = re.sub(r"(?<=question\(\n    )\d", lambda n: str(int(n[0]) + 1), cell.source)
    first = next(n for n, cell in enumerate(solutions.cells) if "Question 2:" in cell.source)
    practice = 'question(1, "Ready?", right="Yes.", wrong={"No.": "You are."}, working="Go on.")'
    solutions.cells[first:first] = [
        new_markdown_cell("## Question 1: Warming up"),
        new_code_cell(f"### BEGIN HIDDEN TESTS\n{practice}\n### END HIDDEN TESTS"),
    ]
    old.unlink()
    Path("mine/exercises/20_test.ipynb").unlink()
    Path("mine/solutions/30_exam.ipynb").write_text(json.dumps(solutions), "utf-8")
    assert main(["refresh", "mine"]) == 0

    rows = mark(late, OUT)
    parts = ("sheet", "exercise_q2", "exercise_q3", "exercise_9a", "written", "review")
    assert [[row[part] for part in parts] for row in rows.values()] == [
        ["30_exam", "0.5", "1", "1", "2", ""],
        ["30_exam", "2", "0.25", "1", "1", ""],
        ["30_exam", "2", "1", "1", "", "written answer to mark"],
    ]
    assert [row["answer"] for row in read_table(WRITTEN)] == ["By ann.", "By bo.", "By cy."]
