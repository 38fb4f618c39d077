"""A handout holds nothing private, and does not lead back to the master copy."""

import shutil
from pathlib import Path
from unittest import mock

import pytest

from bayeslab_tools import kernel
from bayeslab_tools.handout import copy_record
from support import planted
from support.copies import snapshot
from support.editions import execute_here, lesson, refresh, reword, sit, sources, start, write

WEEKLY = ["--from", "master", "--update", "--lessons"]


def everything(folder):
    return b"".join(path.read_bytes() for path in Path(folder).rglob("*") if path.is_file())


@pytest.mark.parametrize(
    "words", [[*WEEKLY, "1"], ["--from", "master", "--lessons", "1"], ["--from", "master"]]
)
def test_nothing_that_is_run_inside_a_handout_reaches_the_master_or_fails(master, words):
    write(master / "solutions/02_two.ipynb", lesson("Solutions"))
    start("handout", *words)
    assert b"master" not in everything("handout")
    write(master / "04_four.ipynb", lesson("Next week"))
    before = snapshot(Path("handout"))
    shutil.copytree("handout", "laptop")
    for folder in ("handout", "laptop"):
        for more in ([], ["--solutions"], ["--update"], ["--update", "--lessons", "0-99"]):
            assert "--from" in start(folder, *more)
        assert snapshot(Path(folder)) == before


def test_the_manuals_command_makes_a_handout_before_there_is_anything_to_hold_back(master):
    shutil.rmtree(master / "solutions")
    start("handout", "--from", master, "--update")
    assert b"master" not in everything("handout")


def test_a_students_copy_remembers_the_handout_and_gets_solutions_that_are_put_there(master):
    start("handout", *WEEKLY, "1")
    start("mine", "--from", "handout")
    start("handout", *WEEKLY, "1-2")
    write(Path("handout/solutions/02_two.ipynb"), lesson("Solutions"))
    start("mine", "--update", "--solutions")
    assert snapshot(Path("mine")) == snapshot(Path("handout"))


def test_a_student_who_works_in_an_unzipped_handout_can_update_it_from_the_next(master):
    start("handout", *WEEKLY, "1")
    shutil.unpack_archive(shutil.make_archive("week-1", "zip", ".", "handout"), "laptop")
    sheet = Path("laptop/handout/exercises/01_one.ipynb")
    sit(sheet)
    reword(master / "solutions/01_one.ipynb", "Twice x.", "Two times x.")
    refresh(master)
    start("handout", *WEEKLY, "1-2")
    week_2 = shutil.make_archive("week-2", "zip", ".", "handout")
    start("laptop/handout", "--update", "--from", week_2)
    assert Path("laptop/handout/02_two.ipynb").exists()
    assert 'def double(x):\n    """Two times x."""\n    return x + x' in sources(sheet)


def test_neither_a_handout_nor_its_record_holds_anything_private(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with mock.patch.object(kernel, "execute", execute_here):
        master = planted.plant(Path("master"))
    reword(master / "01_odds.ipynb", "# Odds", "# Odds PLANTEDslip")
    start("handout", *WEEKLY, "0-20", "--solutions")
    assert planted.PRACTICE_SOLUTION in planted.found_in(Path("handout"))
    shutil.rmtree("handout/solutions")  # the lecturer takes back both slips
    reword(master / "01_odds.ipynb", " PLANTEDslip", "")
    start("handout", *WEEKLY, "0-20")
    assert Path("handout", copy_record.NAME).exists()
    assert planted.found_in(Path("handout")) == {planted.PUBLIC}
