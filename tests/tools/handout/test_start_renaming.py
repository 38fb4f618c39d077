"""What was renamed or deleted on purpose stays so, and the course's own renaming is followed."""

import json
import shutil
from pathlib import Path

import pytest

from bayeslab_tools import start as start_command
from bayeslab_tools.handout import copy_record
from support.copies import listed_under, snapshot
from support.editions import command, editing, lesson, refresh, reword, sit, sources, start, write

MINE = Path("mine")


def hand_out(*words):
    refresh("master")
    return start("handout", "--from", "master", "--update", *words)


@pytest.fixture(autouse=True)
def _copied(master):
    start("handout", "--from", master)
    start(MINE, "--from", "handout")


def update():
    hand_out()
    return start(MINE, "--update")


def names(folder=MINE):
    return sorted(name.removesuffix(".ipynb") for name in snapshot(folder) if "edited" not in name)


def rename(**pairs):
    """In the master copy, all at once."""
    for folder in (Path("master"), Path("master/solutions")):
        paths = {new: folder / f"{old[1:]}.ipynb" for old, new in pairs.items()}
        moving = {new: path.read_bytes() for new, path in paths.items() if path.exists()}
        for new in moving:
            paths[new].unlink()
        for new, content in moving.items():
            (folder / f"{new}.ipynb").write_bytes(content)


def test_a_deleted_lesson_stays_deleted_until_it_is_restored():
    (MINE / "02_two.ipynb").unlink()
    assert listed_under("Deleted by you", start(MINE)) == ["02_two.ipynb"]
    rename(_02_two="05_five")
    assert "--restore" in update()
    assert names() == ["01_one", "03_three", "exercises/01_one"]
    assert "Did you mean 05_five.ipynb" in start(MINE, "--restore", "five", status=1)
    start(MINE, "--restore", "05_five")
    assert snapshot(MINE) == snapshot(Path("handout"))


@pytest.mark.parametrize("has_metadata", [True, False])
def test_a_lesson_that_the_reader_moved_is_updated_where_it_is(has_metadata):
    moved = MINE / "week 2/my notes.ipynb"
    moved.parent.mkdir()
    (MINE / "02_two.ipynb").rename(moved)
    reword(moved, "rate = 0.01", "rate = 0.2")
    with editing(moved) as notebook:
        notebook.metadata = notebook.metadata if has_metadata else {}
    reword(Path("master/02_two.ipynb"), "It is rare.", "It is seldom.")
    rename(_02_two="05_five")
    for _ in range(2):
        update()
        assert names() == ["01_one", "03_three", "exercises/01_one", "week 2/my notes"]
        assert "seldom" in sources(moved)[0] and "rate = 0.2" in sources(moved)[1]


def test_a_reader_may_swap_the_names_of_two_lessons():
    two, three = MINE / "02_two.ipynb", MINE / "03_three.ipynb"
    contents = two.read_bytes(), three.read_bytes()
    three.write_bytes(contents[0])
    two.write_bytes(contents[1])
    reword(Path("master/02_two.ipynb"), "It is rare.", "It is seldom.")
    update()
    assert "seldom" in sources(three)[0] and two.read_bytes() == contents[1]


def test_an_emptied_folder_is_filled_again():
    for name in snapshot(MINE):
        (MINE / name).unlink()
    start(MINE)
    assert snapshot(MINE) == snapshot(Path("handout"))


def test_renumbered_files_are_renamed_with_the_work_in_them_even_in_a_circle():
    for name in ("01_one", "02_two", "03_three"):
        reword(MINE / f"{name}.ipynb", "cases = 100", f"cases = 'mine of {name}'")
    sit(MINE / "exercises/01_one.ipynb")
    rename(_01_one="04_first", _02_two="03_three", _03_three="02_two")
    write(Path("master/01_one.ipynb"), lesson("A new lesson with an old name"))
    hand_out()
    assert names(Path("master/exercises")) == ["04_first"]
    before = snapshot(MINE)
    assert "add --update" in start(MINE) and snapshot(MINE) == before
    assert "01_one.ipynb is now 04_first.ipynb" in start(MINE, "--update")
    assert names() == names(Path("handout"))
    assert names() == ["01_one", "02_two", "03_three", "04_first", "exercises/04_first"]
    for now, then in {"04_first": "01_one", "03_three": "02_two", "02_two": "03_three"}.items():
        title, givens, *_ = sources(MINE / f"{now}.ipynb")
        assert then in title and f"mine of {then}" in givens
    assert "A new lesson" in sources(MINE / "01_one.ipynb")[0]
    assert "My answer to Why." in sources(MINE / "exercises/04_first.ipynb")
    after = snapshot(MINE)
    assert "nothing was updated" in update() and snapshot(MINE) == after


def test_a_file_of_the_readers_that_has_the_new_name_is_not_replaced():
    write(MINE / "05_five.ipynb", lesson("My own"))
    rename(_02_two="05_five")
    assert "another file has the new name" in update()
    assert "My own" in sources(MINE / "05_five.ipynb")[0]
    (MINE / "05_five.ipynb").rename(MINE / "own.ipynb")
    assert "02_two.ipynb is now 05_five.ipynb" in update()


def test_remembered_lessons_stay_the_same_ones_and_a_later_week_still_arrives():
    start("few", "--from", "handout", "--lessons", "1,2,7")
    start("weeks", "--from", "master", "--lessons", "1-2")
    rename(_01_one="04_one", _03_three="01_three")
    write(Path("master/07_seven.ipynb"), lesson("Seven"))
    write(Path("master/02_also_two.ipynb"), lesson("Not yet out"))
    hand_out()
    for _ in range(2):
        start("few", "--update")
        start("weeks", "--from", "master", "--update")
        assert names(Path("weeks")) == ["02_two", "04_one", "exercises/04_one"]
        assert names(Path("few")) == ["02_two", "04_one", "07_seven", "exercises/04_one"]


def test_a_duplicate_that_was_never_refreshed_is_a_lesson_of_its_own():
    shutil.copy("master/02_two.ipynb", "master/00_two.ipynb")
    reword(MINE / "02_two.ipynb", "cases = 100", "cases = 5")
    start("handout", "--from", "master", "--update")
    assert listed_under("Added", start(MINE, "--update")) == ["00_two.ipynb"]
    assert "Renamed" not in update() and "cases = 5" in sources(MINE / "02_two.ipynb")[1]


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[:-9],
        lambda text: "[]",
        lambda text: '{"format": 1, "files": 3}',
        lambda text: json.dumps(json.loads(text) | {"source": 3}),
        lambda text: text.replace('"path": "', '"path": "../'),
    ],
)
def test_a_damaged_record_is_named_and_no_other_course_is_taken(damage, monkeypatch):
    record, before, opened = MINE / copy_record.NAME, snapshot(MINE), []
    record.write_text(damage(record.read_text()))
    for words in ([], ["--update"], ["--from", "handout"]):
        assert "is damaged" in start(MINE, *words, status=1)
    monkeypatch.setattr(start_command, "_open_lab", lambda *given: opened.append(given))
    assert "is damaged" in command("start", MINE) and opened
    assert snapshot(MINE) == before
    record.unlink()  # as the message says
    assert "Nothing was missing" in start(MINE, "--from", "handout")
