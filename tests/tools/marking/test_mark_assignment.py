"""What counts, and the solutions that mark it, change only when the lecturer says so."""

import json
import re
import shutil
from pathlib import Path

import pytest

from bayeslab_tools.cli import main
from bayeslab_tutor import sheet_format
from support.marking import (
    FILE,
    NOT_NORMALISED,
    SHEET,
    blank_sheet,
    column,
    contents_of,
    filled,
    hand_in,
    mark,
    read_table,
    refusal,
    resit,
    type_in,
    update,
)

OUT = Path("out")
RIGHT, WRONG = filled(), filled({2: NOT_NORMALISED})
CLASS = {f"ann/{FILE}": RIGHT, f"bo/{FILE}": WRONG, f"cy/{FILE}": RIGHT}
pytestmark = pytest.mark.usefixtures("course")


def sheets():
    return sorted({row["sheet"] for row in read_table(OUT / "marks.csv")})


def test_a_practice_sheet_beside_the_test_changes_nobodys_grade():
    """Moodle's grade is the sum of the sheets, so one sheet more would halve it."""
    header = "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade)\n"
    names = {"Ann": 11, "Bo": 12, "Cy": 13, "Di": 14}
    lines = (f"Participant {n},{name},Submitted for grading,,100,-\n" for name, n in names.items())
    Path("roster.csv").write_text(header + "".join(lines))
    ann, bo, cy, di = (f"{name}_{n}_assignsubmission_file/" for name, n in names.items())
    files = {
        ann + FILE: RIGHT,
        ann + "more.ipynb": resit(RIGHT),
        bo + FILE: WRONG,
        cy + FILE: RIGHT,
    }
    mark(hand_in(Path("in"), files), OUT, "--roster", "roster.csv")
    late = hand_in(Path("more"), {di + FILE: WRONG, di + "more.ipynb": resit(RIGHT)})
    for source in (late, "in"):
        mark(source, OUT)
        grades = [row["Grade"] for row in read_table(OUT / "gradebook.csv")]
        assert grades == ["81.25", "68.75", "81.25", "68.75"]  # 13 and 11 of 16


def test_a_student_with_only_the_wrong_sheet_is_not_taken_for_absent():
    rows = mark(hand_in(Path("in"), CLASS | {"di/x.ipynb": resit(RIGHT)}), OUT)
    assert sheets() == [SHEET]
    assert rows["di"]["status"] == "another sheet"
    assert rows["di"]["review"] == "no grade until you give an override"
    row = mark(hand_in(Path("more"), {f"di/{FILE}": RIGHT}), OUT)["di"]
    assert (row["total"], row["status"], row["review"]) == ("13", "ok", "")


def test_where_it_is_not_clear_which_sheets_count_the_lecturer_is_asked(capsys):
    source = hand_in(Path("in"), {"ann/x.ipynb": RIGHT, "bo/x.ipynb": resit(RIGHT)})
    assert "which sheets count?" in refusal(capsys, source, "--out", OUT)
    assert not OUT.exists()
    for options in (["--sheet", 1, "--sheet", 21], []):
        mark(source, OUT, *options)
        statuses = [row["status"] for row in read_table(OUT / "marks.csv")]
        assert statuses == ["ok", "missing", "missing", "ok"]


def test_a_sheet_is_added_and_dropped_only_by_name_and_keeps_its_marks(capsys):
    mark(hand_in(Path("in"), CLASS), OUT)
    second = hand_in(Path("second"), {"ann/x.ipynb": resit(WRONG), "bo/x.ipynb": resit(RIGHT)})
    before = contents_of(OUT)
    assert "Name the sheet to take with --sheet" in refusal(capsys, second, "--out", OUT)
    assert "give its SUBMISSIONS" in refusal(capsys, "--out", OUT, "--sheet", 21)
    assert "leave no sheet" in refusal(capsys, "--out", OUT, "--drop-sheet", 1)
    assert contents_of(OUT) == before
    mark(second, OUT, "--sheet", 21)
    assert "say with --sheet" in refusal(capsys, "--out", OUT, "--due", "2026-02-03")
    type_in(OUT / "marks.csv", {"cy": {"override": "5"}})
    assert column(update(OUT, "--drop-sheet", 21), "total") == {"ann": "13", "bo": "11", "cy": "5"}
    assert sheets() == [SHEET]
    assert column(update(OUT, "--sheet", 21), "total") == {"ann": "11", "bo": "13", "cy": "5"}


def test_last_weeks_sheet_sent_again_with_this_weeks_replaces_nothing():
    mark(hand_in(Path("in"), CLASS), OUT)
    files = {f"{name}/x.ipynb": resit(RIGHT) for name in ("ann", "bo", "cy")}
    second = hand_in(Path("second"), files | {f"bo/{FILE}": RIGHT})
    for options in (["--sheet", 21], []):
        mark(second, OUT, *options)
        assert [row["total"] for row in read_table(OUT / "marks.csv")][2:4] == ["11", "13"]


@pytest.fixture(scope="module")
def altered(tmp_path_factory):
    """A lecturer's own sheet 01, which asks for a percentage, and a perfect script of it."""
    folder = tmp_path_factory.mktemp("altered")
    path = Path(shutil.copy(Path(__file__).parents[3] / "notebooks/solutions" / FILE, folder))
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        if re.search(r"(?m)^def specificity_needed", source):
            head, _, last = source.rpartition("return ")
            cell["source"] = head + re.sub(r"^(.*)", r"return 100 * (\1)", last, count=1)
    hand_in(folder, {f"solutions/{FILE}": notebook})
    path.unlink()
    assert main(["refresh", str(folder)]) == 0
    sheet = json.loads((folder / "exercises" / FILE).read_bytes())
    percentage = """def specificity_needed(p, sensitivity, target):
    return 100 - 100 * p * sensitivity * (1 / target - 1) / (1 - p)"""
    return folder, filled({3: percentage}, sheet=sheet)


@pytest.mark.slow
def test_the_current_folder_never_decides_a_mark(altered, tmp_path, monkeypatch, capsys):
    edition, script = altered
    source, out = hand_in(tmp_path / "in", {f"ann/{FILE}": script}), tmp_path / "out"
    (tmp_path / "elsewhere").mkdir()
    for folder in (tmp_path, tmp_path / "elsewhere"):  # an unaltered course, and the shipped one
        monkeypatch.chdir(folder)
        assert "other answers from specificity_needed" in refusal(capsys, source, "--out", out)
        assert not out.exists()
    monkeypatch.chdir(edition)
    assert mark(source, out)["ann"]["score"] == "13"
    monkeypatch.chdir(tmp_path)
    assert mark(source, out)["ann"]["score"] == "13"

    shipped = hand_in(tmp_path / "plain", {f"bo/{FILE}": RIGHT})
    monkeypatch.chdir(tmp_path / "elsewhere")
    assert mark(shipped, tmp_path / "shipped")["bo"]["score"] == "13"
    monkeypatch.chdir(edition)
    assert mark(shipped, tmp_path / "shipped")["bo"]["score"] == "13"
    # One student who has the other version is not marked down unseen.
    row = mark(shipped, out)["bo"]
    assert row["score"] == "11" and "another version of the sheet" in row["review"]


def edit_solutions(old, new):
    path = Path("solutions", FILE)
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def test_other_points_in_the_solutions_are_a_disagreement_until_they_are_named(capsys):
    edit_solutions("(1 point)", "(4 points)")
    source = hand_in(Path("in"), CLASS)
    assert "the sheet gives exercise 1 other points (1)" in refusal(capsys, source, "--out", OUT)
    assert mark(source, OUT, "--solutions", "solutions")["ann"]["total"] == "16"
    assert update(OUT)["ann"]["total"] == "16"
    assert update(OUT, "--solutions", "shipped")["ann"]["total"] == "13"
    assert update(OUT)["ann"]["total"] == "13"


def test_solutions_that_differ_from_the_shipped_ones_only_in_secret_must_be_named(capsys):
    text = Path("solutions", FILE).read_text("utf-8")
    tutor = next(c for c in json.loads(text)["cells"] if c["id"] == "tutor")
    packed = sheet_format.packed_in("".join(tutor["source"]))[-1]
    stored = sheet_format.unpack(packed)
    stored["exercises"][0]["answers"][-1] = [[1.0, 2.0]]
    edit_solutions(packed, sheet_format.pack(stored))
    assert "the hand-ins fit both" in refusal(capsys, hand_in(Path("in"), CLASS), "--out", OUT)


def test_a_key_is_mended_by_editing_it_and_a_latecomer_can_follow(capsys):
    mark(hand_in(Path("in"), CLASS), OUT)
    type_in(OUT / "marks.csv", {"bo": {"exercise_2": "1"}})
    edit_solutions("(1 point)", "(4 points)")
    Path("solutions/22_next_week.ipynb").write_text("{")
    rows = mark(hand_in(Path("more"), {f"di/{FILE}": WRONG}), OUT)
    assert column(rows, "total") == {"ann": "16", "bo": "15", "cy": "16", "di": "14"}
    assert not any(column(rows, "review").values())
    assert "Totals that changed (3): ann from 13 to 16; bo from 11 to 15" in capsys.readouterr().out


def test_a_damaged_check_is_no_disagreement():
    script = filled(sheet=blank_sheet())
    tutor = next(cell for cell in script["cells"] if cell["id"] == "tutor")
    source = "".join(tutor["source"])
    nonsense = sheet_format.pack({"exercises": [{"name": []}]})
    tutor["source"] = source.replace(sheet_format.packed_in(source)[0], nonsense)
    assert mark(hand_in(Path("in"), {f"ann/{FILE}": script}), OUT)["ann"]["total"] == "13"
