"""Copies, handouts and sheets that 0.1 and 0.2 wrote are updated, and keep their numbers."""

import json
import re
import shutil
from pathlib import Path

import pytest
from nbformat.v4 import new_markdown_cell

from bayeslab_tools import edits, identity, notebook_files
from bayeslab_tools.handout import copy_record, merging, pairing, versions
from bayeslab_tools.sheets import generate, keys
from support.copies import snapshot
from support.editions import (
    editing,
    number_question,
    position,
    refresh,
    reword,
    sources,
    start,
    write,
)
from support.lessons import NOTEBOOKS
from support.marking import mark, read_table
from support.sheets import run_cells

STORED = Path(__file__).parent
TEST = Path("started/exercises/20_test.ipynb")


@pytest.fixture
def second(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("started", "edition"):
        shutil.copytree(STORED / "0.2" / name, name)


def update(*words):
    return start("started", "--from", "edition", "--update", *words)


def asked(path):
    """What each question shows, without its number."""
    printed = run_cells(notebook_files.read(path))
    return [text for id, text in printed.items() if id.startswith("ask-")]


def test_a_sheet_that_stored_the_old_paths_of_modules_runs_and_now_stores_public_ones(second):
    sheet = Path("edition/exercises/01_one.ipynb")
    before = asked(sheet)
    assert "odds on a horse" in before[0]
    refresh("edition")
    assert asked(sheet) == before
    code = "".join(q.code for q in keys.questions(notebook_files.read(sheet)).values())
    assert "from bayeslab import Picture as Drawing" in code and "bayeslab_" not in code


@pytest.mark.parametrize("is_refreshed_first", [True, False])
def test_a_student_keeps_their_numbers_and_letters_when_a_question_is_inserted(
    second, is_refreshed_first
):
    shutil.copy(STORED / "0.2/class/student_001/20_test.ipynb", TEST)
    before, solutions = asked(TEST), Path("edition/solutions/20_test.ipynb")
    answers = re.findall(r"answer_\d = (.*)", "\n".join(sources(TEST)))
    if is_refreshed_first:
        refresh(solutions)
    for old, new in [("n 2:", "n 3:"), ("(\n    2,", "(\n    3,"), ("n 1:", "n 2:")]:
        reword(solutions, old, new)
    reword(solutions, "(\n    1,", "(\n    2,")
    reword(solutions, "Nought.", "Zero.")
    with editing(solutions) as notebook:
        first = position(notebook, "## Question")
        notebook.cells[first:first] = number_question(1, "sum")
    refresh(solutions)
    update()
    assert asked(TEST)[1:] == [text.replace("Nought.", "Zero.") for text in before]
    now = re.findall(r"answer_(\d) = (.*)\ncheck\(\1, answer_\1\)", "\n".join(sources(TEST)))
    assert now == list(zip("123", ["...", *answers]))
    assert not any(source.startswith(merging.NOTE) for source in sources(TEST))
    if is_refreshed_first:
        shutil.copytree(STORED / "0.2/class/student_001", "class/as_it_was")
        shutil.copytree(TEST.parent, "class/updated", ignore=lambda _, n: set(n) - {TEST.name})
        rows = mark(Path("class"), Path("marks"), "--solutions", solutions.parent)
        assert [row["score"] for row in rows.values()] == ["4", "4"]


def test_a_record_of_cell_digests_is_enough_to_merge_within_a_cell(second):
    lesson = Path("started/01_one.ipynb")
    with editing(lesson) as notebook:
        notebook.cells[1].source = "rate = 0.2  # a given"
        del notebook.cells[2:]
    reword(Path("edition/01_one.ipynb"), "# a given", "# the prevalence")
    Path("edition/01_one.ipynb").rename("edition/05_five.ipynb")  # before it has an id
    Path("edition/02_two.ipynb").rename("edition/01_two.ipynb")
    Path("started/data/heights.csv").unlink()
    update()
    assert sources(lesson.with_stem("05_five")) == ["# Lesson one", "rate = 0.2  # the prevalence"]
    assert not {"01_one.ipynb", "01_two.ipynb", "data/heights.csv"} & set(snapshot(Path("started")))


@pytest.mark.parametrize("master", ["edition", "/srv/course/edition", r"C:\Users\course"])
@pytest.mark.parametrize("words", [["--solutions"], ["--update"], ["--update", "--lessons=0-9"]])
def test_a_handout_that_recorded_its_master_neither_fetches_from_it_nor_fails(
    second, master, words
):
    record = Path("started", copy_record.NAME)
    place = str(Path(master).resolve()) if master == "edition" else master
    record.write_text(json.dumps(json.loads(record.read_text()) | {"from": place}))
    before = snapshot(Path("started"))
    for _ in range(2):
        assert "--from" in start("started", *words)
    assert snapshot(Path("started")) == before
    if master != "edition":
        update()  # as the lecturer does each week
    assert "edition" not in record.read_text()


def test_a_students_copy_of_such_a_handout_goes_on_getting_its_updates(second):
    shutil.copytree("edition/exercises", "started/exercises", dirs_exist_ok=True)  # unanswered
    shutil.copytree("started", "mine")
    record = Path("mine", copy_record.NAME)
    source = {"from": str(Path("started").resolve()), "lessons": None}
    record.write_text(json.dumps(json.loads(record.read_text()) | source))
    for lessons in ("1,20", "1,2,20"):
        reword(Path("edition/01_one.ipynb"), "print(", "print(1 + ")
        update("--lessons", lessons)
        start("mine", "--update")
        assert Path("mine/02_two.ipynb").exists() == (lessons == "1,2,20")
        assert sources(Path("mine/01_one.ipynb"))[-1] == sources(Path("edition/01_one.ipynb"))[-1]


def test_a_copy_of_the_shipped_course_follows_its_new_order(tmp_path):
    """The copy is put together as 0.2 left it: old names, no ids, and numbers for --lessons."""
    record, now = {"format": 1, "files": {}, "cells": {}, "lessons": "7-8"}, {}
    for path in NOTEBOOKS.glob("**/*.ipynb"):
        notebook = notebook_files.read(path)
        first = [*identity.former_names(notebook, path), path.stem][0]
        if (
            first in ("07_evidence_and_prediction", "08_bayes_risk")
            and "solutions" not in path.parts
        ):
            name = path.relative_to(NOTEBOOKS).with_stem(first).as_posix()
            now[path.relative_to(NOTEBOOKS).as_posix()] = name
            record["files"][name] = edits.fingerprint(cell.source for cell in notebook.cells)
            lines = [f"{c.digest} {c.id} {c.grade_id}" for c in versions.of(notebook).cells]
            record["cells"][name] = [lines]
            write(tmp_path / name, [*notebook.cells, new_markdown_cell(f"My work in {name}")])
    (tmp_path / copy_record.NAME).write_text(json.dumps(record))
    for _ in range(2):
        start(tmp_path, "--update")
        assert {name for name in snapshot(tmp_path) if name.count(".") == 1} == {
            *now,
            "course.toml",
        }
    assert len(now) == 4 and all(new != old for new, old in now.items())
    assert all(sources(tmp_path / new)[-1] == f"My work in {old}" for new, old in now.items())


def test_a_record_of_one_digest_for_each_file_is_enough_to_merge_a_lesson(tmp_path):
    mine, course = (shutil.copytree(STORED / "0.1/started", tmp_path / name) for name in "ab")
    (course / copy_record.NAME).unlink()
    with editing(mine / "01_one.ipynb") as notebook:
        notebook.cells.append(number_question(1, "sum")[0])
    reword(course / "01_one.ipynb", "print(", "print(1 + ")
    start(mine, "--from", course, "--update")
    assert sources(mine / "01_one.ipynb")[:-1] == sources(course / "01_one.ipynb")
    assert sources(mine / "01_one.ipynb")[-1].startswith("## Question 1")


def first_sheet():
    return generate.sheet_from(notebook_files.read(STORED / "0.1/solutions/01_bayes_rule.ipynb"))


def first_copy(folder, fingerprint=None):
    """As the first release's `start` left it, with a sheet that was filled in then."""
    name = "exercises/01_bayes_rule.ipynb"
    fingerprint = fingerprint or edits.fingerprint(cell.source for cell in first_sheet().cells)
    (folder / "exercises").mkdir(parents=True)
    (folder / copy_record.NAME).write_text(json.dumps({"format": 1, "files": {name: fingerprint}}))
    return Path(shutil.copy(STORED / "0.1/class/student_001/01_bayes_rule.ipynb", folder / name))


@pytest.mark.parametrize("fingerprint", [None, "of a lecturer's own wheel"])
def test_a_sheet_of_the_first_release_is_updated_and_gets_the_same_marks(tmp_path, fingerprint):
    path = first_copy(tmp_path / "mine", fingerprint)
    before, old = path.read_bytes(), notebook_files.read(path)
    start(tmp_path / "mine", "--update", "--lessons", "1")
    assert path.with_suffix(".edited-1.ipynb").read_bytes() == before
    today = notebook_files.read(NOTEBOOKS / "exercises" / path.name)
    assert {cell.source for cell in today.cells if not pairing.is_answer(cell)} <= {*sources(path)}
    (written,) = (c for c in old.cells if pairing.is_answer(c) and c.cell_type == "markdown")
    assert written.source in sources(path)
    (tmp_path / "class/student_001").mkdir(parents=True)
    shutil.copy(path, tmp_path / "class/student_001")
    (then,) = read_table(STORED / "0.1/marks/marks.csv")
    assert mark(tmp_path / "class", tmp_path / "marks")["student_001"]["score"] == then["score"]


def test_an_untouched_sheet_of_the_first_release_needs_no_record(tmp_path):
    path = first_copy(tmp_path / "mine")
    (tmp_path / "mine" / copy_record.NAME).unlink()
    notebook_files.write(first_sheet(), path)
    start(tmp_path / "mine", "--update", "--lessons", "1", "--from", NOTEBOOKS)
    assert sources(path) == sources(NOTEBOOKS / "exercises" / path.name)
    assert list(path.parent.iterdir()) == [path]
