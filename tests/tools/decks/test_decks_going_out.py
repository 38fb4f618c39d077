"""Decks in copies and handouts: their notes, the weeks that are held back, and updates."""

import shutil
from pathlib import Path

import nbformat
import pytest

from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout import outgoing
from support.editions import editing, reword, start
from support.plans import built, refresh, seen

TALK = "# Talk\n@lesson rates\n@section twice\n@notes Secret"
DECK, PLAN = Path("lectures/01_talk.ipynb"), Path("lectures/01_talk.md")


@pytest.fixture
def master(course):
    built(course, TALK)
    built(course, "# Both\n@lesson rates\n@result twice\n@lesson costs", "02_both")
    built(course, "# Neither", "03_neither")
    return course


def lectures(folder):
    return sorted(path.name for path in Path(folder, "lectures").glob("*"))


def text(*path):
    return Path(*path).read_text(encoding="utf-8")


def test_notes_come_only_when_asked_for_and_then_at_every_update(master):
    start("copy", "--from", master)
    assert lectures("copy") == ["01_talk.ipynb", "02_both.ipynb", "03_neither.ipynb"]
    assert "Secret" not in text("copy", DECK)
    start("copy", "--notes")  # a student cannot reach them: the master copy is not remembered
    assert "Secret" not in text("copy", DECK)
    start("copy", "--from", master, "--notes")
    assert "Secret" in text("copy", DECK) and text("copy", PLAN) == TALK
    built(master, TALK.replace("Secret", "Newer"))
    start("copy", "--from", master, "--update")
    assert "Newer" in text("copy", DECK) and "Newer" in text("copy", PLAN)
    assert "unchanged" in refresh(Path("copy", PLAN)) and len(lectures("copy")) == 6
    start("class", "--from", "copy", "--update")
    assert "Newer" not in text("class", DECK) and len(lectures("class")) == 3


def test_a_source_with_notes_and_no_plans_is_not_remembered_either(master):
    for plan in master.glob("lectures/*.md"):
        plan.unlink()
    start("copy", "--from", master)
    start("copy", "--notes", "--update")
    assert "Secret" in text(master, DECK) and "Secret" not in text("copy", DECK)


def test_a_deck_waits_until_all_its_lessons_are_out(master):
    said = start("class", "--from", master, "--lessons", "1", "--update", "--notes")
    assert lectures("class") == ["01_talk.ipynb", "01_talk.md"] and "02_both.ipynb" in said
    (master / "01_rates.ipynb").rename(master / "09_rates.ipynb")
    (master / "02_costs.ipynb").rename(master / "01_costs.ipynb")
    start("class", "--from", master, "--update")
    assert lectures("class") == ["01_talk.ipynb", "01_talk.md"]
    start("class", "--from", master, "--lessons", "1-9", "--update")
    assert "02_both.ipynb" in lectures("class") and "03_neither.ipynb" not in lectures("class")


def test_a_deck_stays_at_home_with_a_lesson_that_was_made_private(master):
    (master / "private").mkdir()
    shutil.move(master / "02_costs.ipynb", master / "private")
    said = start("class", "--from", master, "--notes")
    assert "does not have its lesson costs" in said
    assert not [name for name in lectures("class") if "both" in name]


@pytest.mark.parametrize(
    "old, new, is_stale",
    [
        ("0.25", "0.5", True),
        ("Few have", "None has", True),
        ("own note", "note", False),
        ("A dot", "One", False),
    ],
)
def test_a_stale_deck_does_not_go_out(master, old, new, is_stale):
    start("copy", "--from", master)
    for folder in (master, Path("copy")):
        if old != "own note" or folder == master:
            reword(folder / "01_rates.ipynb", old, new)
    with_plan = outgoing.build(master, solutions=False, strict=False)
    assert (DECK in with_plan.refused) == (DECK not in with_plan) == is_stale
    without_plan = outgoing.build(Path("copy"), solutions=False)
    assert (DECK in without_plan.remarks) == (DECK not in without_plan) == is_stale
    assert ("start --notes" in refresh("copy/01_rates.ipynb")) == is_stale
    refresh(master / "01_rates.ipynb")
    assert DECK in outgoing.build(master, solutions=False)


def test_a_changed_plan_makes_its_deck_stale_but_other_line_ends_do_not(master):
    (master / PLAN).write_bytes(TALK.replace("\n", "\r\n").encode())
    assert DECK in outgoing.build(master, solutions=False)
    (master / PLAN).write_text(TALK.replace("Talk", "Speech"))
    with pytest.raises(CourseError, match="the plan has changed.*refresh .*01_talk.md"):
        outgoing.build(master, solutions=False)


def test_the_settings_reach_a_copy_and_its_title_slides_without_a_refresh(master):
    for lecturer in ("Dr One", "Dr Two"):
        (master / "course.toml").write_text(f'lecturer = "{lecturer}"')
        start("class", "--from", master, "--update")
        assert lecturer in text("class/course.toml") and lecturer in text("class", DECK)


def test_an_update_keeps_a_students_words_and_a_lecturers_own_plan(master):
    start("student", "--from", master)
    reword(Path("student", DECK), "# Talk", "# Talk, with my remarks")
    start("lecturer", "--from", master, "--notes")
    own = built("lecturer", TALK + "\n## Mine")
    built(master, TALK + "\n## Theirs")
    start("student", "--from", master, "--update")
    merged = seen(nbformat.read(Path("student", DECK), 4))
    assert (merged[0], merged[-1]) == ("# Talk, with my remarks", "## Theirs")
    assert "refresh it" in start("lecturer", "--from", master, "--update")
    assert nbformat.read(Path("lecturer", DECK), 4) == own and "Mine" in text("lecturer", PLAN)


def test_a_deck_that_was_run_is_still_current_after_an_update_of_its_lesson(master):
    start("copy", "--from", master)
    with editing(Path("copy", DECK)) as deck:
        deck.cells[-1].metadata.collapsed = False
    reword(master / "01_rates.ipynb", "12000", "15000")  # which the deck does not show
    refresh(master)
    start("copy", "--from", master, "--update")
    assert DECK in outgoing.build(Path("copy"), solutions=False)


def test_a_renumbered_plan_is_renamed_in_a_copy_with_its_edits(master):
    start("copy", "--from", master, "--notes")
    Path("copy", PLAN).write_text(TALK + "\n## Mine")
    (master / PLAN).rename(master / "lectures/07_talk.md")
    refresh(master)
    start("copy", "--from", master, "--update")
    assert [name for name in lectures("copy") if "talk" in name] == ["07_talk.ipynb", "07_talk.md"]
    assert "Mine" in text("copy/lectures/07_talk.md")
