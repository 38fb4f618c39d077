"""A roster comes back filled in, in the form that its platform takes."""

import csv
import io
import zipfile
from pathlib import Path

import pytest

from support.marking import (
    FILE,
    NOT_NORMALISED,
    SHEET,
    filled,
    hand_in,
    mark,
    read_table,
    refusal,
    type_in,
    update,
)

OUT, ROSTER = Path("out"), Path("roster.csv")
pytestmark = pytest.mark.usefixtures("course")
RIGHT, WRONG = filled(), filled({2: NOT_NORMALISED})
ENGLISH = (
    "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments"
)
TRANSLATED = "ID,Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Änderbar,Abgabe,Bewertet,Feedback"
WORKSHEET = """
Participant 11,Ann O_Lee,a@example.edu,Submitted for grading -  - ,,100.00,Yes,"Monday, 9:15",-,
Participant 12,Bo Ng,b1@example.edu,Submitted for grading - 2 days 1 hour late - ,,100.00,Yes,-,-,
Participant 13,Bo Ng,b2@example.edu,No submission,,100.00,Yes,-,-,+1 for trying
"""
MOODLE = {
    f"Ann O Lee_11_assignsubmission_file/{FILE}": RIGHT,
    f"Bo Ng_12_assignsubmission_file/{FILE}": WRONG,
    f"Cy_14_assignsubmission_file/{FILE}": WRONG,
}
GRADEBOOK = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (70),Bayes (71),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,16.00,(read only)
"Lee, Ann",51,V001,alee,A,4.00,3.00,80
"Ng, Bo",52,V002,bng,A,,EX,
"Ng, Bo",53,V003,bng2,A,1.00,,20
"""


def cells(text):
    return list(csv.reader(io.StringIO(text)))


def gradebook():
    return cells((OUT / "gradebook.csv").read_text(encoding="utf-8"))


@pytest.mark.parametrize("header", [ENGLISH, TRANSLATED])
def test_moodles_worksheet_and_feedback(header, capsys):
    ROSTER.write_text(header + WORKSHEET, encoding="utf-8-sig")
    essay = {next(iter(MOODLE)): filled({7: "Because."})}
    rows = mark(hand_in(Path("in"), MOODLE | essay), OUT, "--roster", ROSTER)
    said = capsys.readouterr().out
    assert "Not on the roster (1): Cy." in said and "Grades left out (1): Ann O Lee." in said
    assert {student: (row["status"], row["late"]) for student, row in rows.items()} == {
        "Ann O Lee": ("ok", ""),
        "Bo Ng": ("ok", "2 days 1 hour late"),
        "Bo Ng (13)": ("missing", ""),
        "Cy": ("ok", ""),
    }
    type_in(OUT / "written.csv", {"Ann O Lee": {"score": "2", "comment": "Nearly."}})
    update(OUT)
    expected = [[*map(str.strip, row[:6]), row[8].strip("-")] for row in cells(header + WORKSHEET)]
    expected[1][4], expected[2][4] = "93.75", "68.75"  # 15 and 11 of 16
    assert gradebook() == expected
    with zipfile.ZipFile(OUT / "feedback.zip") as archive:
        first, second = archive.namelist()
        assert first == "Ann O Lee_11_assignsubmission_file/feedback.html"
        assert second == "Bo Ng_12_assignsubmission_file/feedback.html"
        assert b"Nearly." in archive.read(first) and b"Nearly." not in archive.read(second)

    late = hand_in(Path("more"), {f"Bo Ng_13_assignsubmission_file/{FILE}": RIGHT})
    assert mark(late, OUT).keys() == rows.keys()
    assert [row[4] for row in gradebook()[1:]] == ["93.75", "68.75", "81.25"]


def test_a_worksheet_that_a_spreadsheet_has_saved():
    saved = (
        (ENGLISH + WORKSHEET)
        .replace("O_Lee", "O Le\u0301e")
        .replace(",", ";")
        .replace(".00", ",00")
    )
    ROSTER.write_text(f"{saved}Total;;;;;300,00\n", encoding="utf-16")
    mark(hand_in(Path("in"), {"Ann O Lée.ipynb": RIGHT}), OUT, "--roster", ROSTER)
    assert [row[4] for row in gradebook()] == ["Grade", "81.25", "", ""]


def test_an_anonymous_worksheet():
    lines = [f"Participant {n},Submitted for grading,,16.00,Yes,-,-" for n in (11, 12)]
    header = ENGLISH.replace("Full name,Email address,", "").removesuffix(",Feedback comments")
    ROSTER.write_text("\n".join([header, *lines]))
    files = {
        f"Participant_{n}_assignsubmission_file/{FILE}": w for n, w in [(11, WRONG), (12, RIGHT)]
    }
    mark(hand_in(Path("in"), files), OUT, "--roster", ROSTER)
    assert [row[2] for row in gradebook()] == ["Grade", "11", "13"]


def test_a_second_assignment_fills_its_own_worksheet_and_emails_tell_namesakes_apart():
    ROSTER.write_text(ENGLISH + WORKSHEET)
    mark(hand_in(Path("in"), MOODLE), OUT, "--roster", ROSTER)
    ROSTER.write_text(ENGLISH + WORKSHEET.replace("Participant 1", "Participant 2"))
    resit = RIGHT | {"metadata": {"bayeslab": {"sheet": "21_resit"}}}
    files = {"Bo Ng_23_assignsubmission_file/x.ipynb": resit}
    mark(hand_in(Path("resit"), files), OUT, "--roster", ROSTER, "--sheet", 21)
    assert [row[4] for row in gradebook()[1:]] == ["", "", "81.25"]
    rows = [row for row in read_table(OUT / "marks.csv") if row["student"].startswith("Bo")]
    assert [(row["student"], row["score"]) for row in rows] == [
        *[("Bo Ng", "11"), ("Bo Ng", "0"), ("Bo Ng (13)", "0"), ("Bo Ng (13)", "13")]
    ]


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        (ENGLISH + WORKSHEET.replace("Participant 1", "Participant 9"), "is it this assignment's?"),
        (ENGLISH + WORKSHEET.replace("Ann O_Lee", "Zed"), "group assignment"),
        (ENGLISH + WORKSHEET.replace("100.00", "Pass"), "no maximum grade"),
        ("Status,Identifier,Grade\n-,Participant 11,", "their own order"),
        (ENGLISH.replace("Last modified (grade)", "Mine") + WORKSHEET, "which Moodle needs"),
        ("Name\n", "lists no students"),
        ("PK\3\4", "save it as CSV"),
    ],
)
def test_a_roster_that_does_not_fit_is_refused(capsys, roster, message):
    ROSTER.write_text(roster)
    assert message in refusal(capsys, hand_in(Path("in"), MOODLE), "--out", OUT, "--roster", ROSTER)
    assert not OUT.exists()


def test_canvas_gradebook(capsys):
    ROSTER.write_text(GRADEBOOK)
    files = {f"leeann_51_990001_{FILE}": WRONG, f"ngbo_LATE_52_990002_{FILE}": RIGHT}
    source = hand_in(Path("in"), files)
    assert "Quiz 1 (70), Bayes (71)" in refusal(capsys, source, "--out", OUT, "--roster", ROSTER)
    rows = mark(source, OUT, "--roster", ROSTER, "--column", "bayes")
    assert "leeann had 3.00 there, and now has 11" in capsys.readouterr().out
    assert [(student, row["late"]) for student, row in rows.items()] == [
        *[("leeann", ""), ("Ng, Bo (53)", ""), ("ngbo", "yes")]
    ]
    type_in(OUT / "marks.csv", {"Ng, Bo (53)": {"override": "0"}})
    update(OUT, "--roster", ROSTER)
    assert gradebook() == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Bayes (71)"],
        ["Points Possible", "", "", "", "", "16.00"],
        ["Lee, Ann", "51", "V001", "alee", "A", "11"],
        ["Ng, Bo", "53", "V003", "bng2", "A", "0"],
    ]


@pytest.mark.parametrize(
    ("old", "new", "grade"),
    [
        ("Points Possible", "Points\N{NO-BREAK SPACE}Possible", "26"),
        ("Points Possible", "Punkte", "26"),
        (",51,", ",51.0,", "26"),
        ("    Points Possible,,,,,5.00,32.00,(read only)\n", "", None),
    ],
)
def test_a_canvas_grade_is_scaled_or_left_out(capsys, old, new, grade):
    ROSTER.write_text(GRADEBOOK.replace("16.00", "32.00").replace(old, new), encoding="utf-8")
    source = hand_in(Path("in"), {f"leeann_51_990001_{FILE}": RIGHT})
    mark(source, OUT, "--roster", ROSTER, "--column", "bayes")
    assert {row[0]: row[-1] for row in gradebook()}.get("Lee, Ann") == grade
    assert ('lost its row "Points Possible"' in capsys.readouterr().out) == (grade is None)


@pytest.mark.parametrize(
    "roster",
    [
        "Ann Lee\nV00922222\nCy Oh\n",
        "Student,ID,Section\nAnn Lee,1,A\nBo Ng,V00922222,A\nCy Oh,3,B\n",
        "Lee, Ann\nNg, Bo, V00922222\nOh, Cy\n",
        "Class\n\nSurname;First name;Student ID;Year\nLee;Ann;1;2\nNg;Bo;V00922222;2\nOh;Cy;3;2",
        "Email\nann.lee@example.edu\nv00922222@example.edu\ncy@example.edu\n",
    ],
)
def test_a_plain_list(roster):
    ROSTER.write_text(roster)
    files = {"ann_lee.ipynb": RIGHT, "bo_V00922222.ipynb": WRONG, "di.ipynb": WRONG}
    mark(hand_in(Path("in"), files), OUT, "--roster", ROSTER)
    rows = update(OUT)
    assert [row[-1] for row in gradebook()] == [SHEET, "13", "11", ""]
    assert sorted(row["status"] for row in rows.values()) == ["missing", "ok", "ok", "ok"]
    assert rows["di"]["review"] == "not on the roster"


def test_a_name_that_two_share_is_given_to_neither():
    ROSTER.write_text("Bo Ng\nBo Ng\nAnn\n")
    mark(hand_in(Path("in"), {"Bo Ng.ipynb": RIGHT, "Ann.ipynb": WRONG}), OUT, "--roster", ROSTER)
    assert len(update(OUT)) == 4
    assert [row[-1] for row in gradebook()[1:]] == ["", "", "11"]
