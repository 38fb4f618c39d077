"""Decks in copies and handouts: their notes, the weeks that are held back, and updates."""

import shutil
from pathlib import Path

import nbformat
import pytest

from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout import outgoing
from support.editions import editing, position, reword, start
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


def test_an_update_names_the_lecturers_own_deck_when_it_is_stale(master):
    start("copy", "--from", master, "--notes")
    start("student", "--from", master)
    built("copy", TALK, "20_mine")
    assert "20_mine" not in start("copy", "--from", master, "--update")
    reword(master / "01_rates.ipynb", "Few have", "None has")
    refresh(master)
    said = start("copy", "--from", master, "--update")
    assert "refresh lectures`:\n  lectures/20_mine.ipynb\n" in said
    reword(Path("student/01_rates.ipynb"), "0.25", "0.5")
    assert "refresh lectures" not in start("student", "--from", master, "--update")


def make_wrong(folder, rule="Few have needs rate > 0.5"):
    with editing(Path(folder, "01_rates.ipynb")) as lesson:
        lesson.cells[position(lesson, "Few have")].metadata.bayeslab = {"numbers": [rule]}
    return refresh(Path(folder, "01_rates.ipynb"))


@pytest.mark.parametrize("way_on", ["correct", "accept"])
def test_text_that_refresh_found_to_be_wrong_does_not_go_out(master, way_on):
    assert "cannot be handed out" in make_wrong(master)
    with pytest.raises(CourseError, match="refresh .*01_rates.ipynb.*--accept-numbers"):
        outgoing.build(master, solutions=False)
    start("class", "--from", master, "--lessons", "1-2", "--update", status=1)
    assert not Path("class/01_rates.ipynb").exists() and lectures("class") == ["02_both.ipynb"]
    if way_on == "correct":
        reword(master / "01_rates.ipynb", "Few have", "Some have")
    refresh(master, *["--accept-numbers"] * (way_on == "accept"))
    start("class", "--from", master, "--update")
    assert Path("class/01_rates.ipynb").exists() and Path("class", DECK).exists()


def test_what_refresh_is_unsure_of_stops_nothing(master):
    reword(master / "01_rates.ipynb", "# Rates", "# Rates\n\nIt is 0.5, as for 77 others.")
    refresh(master)
    reword(master / "01_rates.ipynb", "0.25", "0.75")
    said = make_wrong(master, "Few have needs no_such_name")
    assert "0.5 -> 1.5?" in said and "by hand" in said and "): Few have" in said
    start("class", "--from", master)


def test_wrong_text_does_not_stop_a_student_but_outlasts_a_lecturers_update(master):
    start("handout", "--from", master, "--update")
    start("student", "--from", "handout")
    make_wrong("student")
    start("student", "--update")
    start("laptop", "--from", "student")
    start("lecturer", "--from", master, "--notes")
    reword(Path("lecturer/01_rates.ipynb"), "0.25", "0.3")
    make_wrong("lecturer")
    reword(master / "01_rates.ipynb", "## Slow", "## Slower")
    refresh(master)
    assert "carried over" in start("lecturer", "--from", master, "--update")
    assert "no longer gives" in start("class", "--from", "lecturer", status=1)
