"""A late penalty is a rule, and a grade that is not final stays out of the upload."""

from pathlib import Path

import pytest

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
    refusal,
    type_in,
    update,
    uploaded,
)

OUT = Path("out")
MARKS = OUT / "marks.csv"
RIGHT, WRONG = filled(), filled({2: NOT_NORMALISED})
RULE = ("--due", "2026-02-03 17:00", "--late-penalty", "12.5%")  # 2 of the 16 points a day


@pytest.fixture(autouse=True)
def class_list(course):
    Path("list.txt").write_text("ann\nbo\ncy\ndi\n")


def sent(name, time):
    return f"Sheet 1_{name}_attempt_2026-{time}_work.ipynb"


def test_each_day_begun_costs_a_share_and_the_rule_outlasts_a_mended_key():
    times = ["02-03-17-00-59", "02-03-17-01-00", "02-04-17-01-00", "03-03-09-00-00"]
    files = {sent(name, time): RIGHT for name, time in zip(("ann", "bo", "cy", "di"), times)}
    rows = mark(hand_in(Path("in"), files), OUT, "--roster", "list.txt", *RULE)
    assert list(column(rows, "days_late").values()) == ["", "1", "2", "28"]
    assert uploaded(OUT) == {"ann": "13", "bo": "11", "cy": "9", "di": "0"}
    assert "4 of the 13 points" in page_text(OUT / "feedback/cy.html")

    edits = {"bo": {"extension": "3", "late": "03/02/2026 17:01"}, "cy": {"extension": "1"}}
    type_in(MARKS, edits | {"di": {"override": "6"}})
    update(OUT)
    assert uploaded(OUT) == {"ann": "13", "bo": "13", "cy": "11", "di": "6"}
    assert not list(OUT.glob("*.edited-*"))

    path = Path("solutions", FILE)
    path.write_bytes(path.read_bytes().replace(b"(1 point)", b"(9 points)"))
    update(OUT)
    assert uploaded(OUT) == {"ann": "21", "bo": "21", "cy": "18", "di": ""}  # di's needs a look
    type_in(MARKS, {"cy": {"penalty": "1"}})
    assert update(OUT)["cy"]["total"] == "20"
    assert update(OUT, "--late-penalty", 0)["cy"]["total"] == "21"


def test_an_attempt_on_time_is_not_beaten_by_a_late_one_that_is_worth_less():
    files = {sent("ann", "02-03-09-00-00"): WRONG, sent("ann", "02-05-09-00-00"): RIGHT}
    assert mark(hand_in(Path("in"), files), OUT, *RULE)["ann"]["total"] == "11"
    type_in(MARKS, {"ann": {"extension": "2"}})
    assert update(OUT)["ann"]["total"] == "13"


def test_only_new_work_is_late_when_it_is_sent_again(capsys):
    for name, time, work, total in [
        ("first", "02-03-09-00-00", RIGHT, "13"),
        ("same", "02-04-09-00-00", RIGHT, "13"),
        ("other", "02-04-10-00-00", WRONG, "9"),
    ]:
        source = hand_in(Path(name), {sent("ann", time): work})
        assert mark(source, OUT, *RULE)["ann"]["total"] == total
    assert "replaces an earlier hand-in of 01_bayes_rule" in capsys.readouterr().out


def test_where_the_days_are_not_known_the_grade_waits():
    files = {f"ann/{FILE}": RIGHT, f"late/bo/{FILE}": RIGHT}
    mark(hand_in(Path("in"), files), OUT, "--roster", "list.txt", *RULE)
    rows = mark(hand_in(Path("email"), {f"cy/{FILE}": WRONG}), OUT)
    assert rows["bo"]["review"] == "late by an unknown number of days"
    assert rows["cy"]["review"] == "it may be late"
    assert uploaded(OUT) == {"ann": "13", "bo": "", "cy": "", "di": ""}
    type_in(MARKS, {"bo": {"days_late": "2"}, "cy": {"review": ""}})
    for source in ("email", "in"):
        mark(source, OUT)
        assert uploaded(OUT) == {"ann": "13", "bo": "9", "cy": "11", "di": ""}


@pytest.mark.parametrize(
    ("words", "days"),
    [("5 mins 1 sec late", "1"), ("1 day late", "1"), ("2 days 1 hour late", "3")],
)
def test_moodles_words_give_the_days(words, days):
    Path("roster.csv").write_text(
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade)\n"
        f"Participant 11,Ann,Submitted for grading - {words},,16,-\n"
    )
    source = hand_in(Path("in"), {f"Ann_11_assignsubmission_file/{FILE}": RIGHT})
    row = mark(source, OUT, "--roster", "roster.csv", *RULE[2:])["Ann"]
    assert row["days_late"] == days
    assert read_table(OUT / "gradebook.csv")[0]["Grade"] == str(13 - 2 * int(days))


def test_a_penalty_with_nothing_to_go_by_is_not_passed_over(capsys):
    source = hand_in(Path("in"), {sent("ann", "02-04-09-00-00"): RIGHT})
    assert "give --due" in refusal(capsys, source, "--out", OUT, *RULE[2:])
    source = hand_in(Path("moodle"), {f"Ann_11_assignsubmission_file/{FILE}": RIGHT})
    assert mark(source, OUT, *RULE)["Ann"]["review"] == "it may be late"


def test_a_column_of_the_lecturers_own_does_not_become_a_rules():
    mark(hand_in(Path("in"), {sent("ann", "02-04-09-00-00"): RIGHT}), OUT)
    type_in(MARKS, {"ann": {"extension": "asked"}})
    row = update(OUT, *RULE)["ann"]
    assert (row["extension (yours)"], row["extension"], row["total"]) == ("asked", "", "11")
    type_in(MARKS, {"ann": {"extension (yours)": "given", "extension": "1"}})
    row = update(OUT)["ann"]
    assert (row["extension (yours)"], row["total"]) == ("given", "13")


def test_a_share_that_may_be_a_fraction_is_refused(capsys):
    with pytest.raises(SystemExit):
        main(["mark", "--out", "out", "--late-penalty", "0.1"])
    assert "0.1% or 10%" in capsys.readouterr().err


def test_an_unfinished_grade_or_one_above_the_maximum_is_not_uploaded():
    files = {f"ann/{FILE}": filled({7: "Because."}), f"bo/{FILE}": RIGHT, f"cy/{FILE}": RIGHT}
    mark(hand_in(Path("in"), files), OUT, "--roster", "list.txt")
    type_in(MARKS, {"ann": {"review": ""}, "bo": {"override": "17"}})
    update(OUT)
    type_in(MARKS, {"bo": {"review": ""}})
    mark(hand_in(Path("again"), {f"cy/{FILE}": b"{"}), OUT)
    assert uploaded(OUT) == {"ann": "", "bo": "", "cy": "", "di": ""}
    type_in(OUT / "written.csv", {"ann": {"score": "0"}})
    type_in(MARKS, {"bo": {"override": "16"}, "cy": {"review": ""}})
    update(OUT)
    assert uploaded(OUT) == {"ann": "13", "bo": "16", "cy": "13", "di": ""}
