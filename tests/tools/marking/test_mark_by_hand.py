"""What a person types lasts, and flows into the totals and the feedback."""

import shutil
from pathlib import Path

import pytest

from bayeslab_data import writing
from bayeslab_tools.marking.running import batch
from support.marking import (
    FILE,
    NOT_NORMALISED,
    NOTEBOOKS,
    blank_sheet,
    filled,
    hand_in,
    mark,
    page_text,
    read_table,
    refusal,
    type_in,
    update,
)

OUT = Path("out")
MARKS, WRITTEN = OUT / "marks.csv", OUT / "written.csv"
RELEASED = Path(__file__).parents[2] / "stored" / "0.1"
pytestmark = pytest.mark.usefixtures("course")


@pytest.fixture
def marked():
    files = {
        f"007/{FILE}": filled({7: "It averages out."}),
        f"Zoë/{FILE}": filled({2: NOT_NORMALISED, 7: "- Ça dépend;\nsee $x$"}),
    }
    mark(hand_in(Path("in"), files), OUT)


def written():
    return {row["student"]: row for row in read_table(WRITTEN)}


def totals(rows):
    return {student: row["total"] for student, row in rows.items()}


@pytest.mark.parametrize(
    ("delimiter", "encoding", "score"),
    [
        (",", "utf-8-sig", "2.5"),
        (";", "cp1252", "2,5"),
        ("\t", "utf-16", "2,50"),
        (",", "utf-8", "2,5"),
    ],
)
def test_a_written_mark_outlasts_a_latecomer(marked, delimiter, encoding, score):
    edits = {"Zoë": {"score": score, "comment": "Très bien; but why?", "Second marker": "JK"}}
    type_in(WRITTEN, edits | {"007": {"student": "7", "score": "0"}}, delimiter, encoding)
    shutil.rmtree("in")
    rows = mark(hand_in(Path("late"), {f"cy/{FILE}": filled()}), OUT)
    assert totals(rows) == {"007": "13", "cy": "13", "Zoë": "13.5"}
    zoe = rows["Zoë"]
    assert [zoe[c] for c in ("score", "max_score", "written", "max_total")] == [
        "11",
        "13",
        "2.5",
        "16",
    ]
    assert written()["Zoë"]["Second marker"] == "JK"
    page = page_text(OUT / "feedback/Zoë.html")
    assert all(words in page for words in ("13.5 out of 16", "2.5 of 3", "Très bien; but why?"))
    assert "Divide by their sum" in page and "JK" not in page
    assert not list(OUT.glob("*.edited-*"))


def test_a_resubmission_keeps_the_mark_and_asks_for_another_look(marked):
    type_in(WRITTEN, {"Zoë": {"score": "1"}, "007": {"score": "3"}})
    type_in(MARKS, {"007": {"override": "10"}})
    again = {f"Zoë/{FILE}": filled({7: "Better."})}
    again[f"007/{FILE}"] = filled({2: NOT_NORMALISED, 7: "It averages out."})
    for source in (hand_in(Path("again"), again), "in"):  # the old download undoes nothing
        rows = mark(source, OUT)
        assert totals(rows) == {"007": "10", "Zoë": "14"}
        assert rows["007"]["review"] == "changed since it was overridden"
        assert [row["review"] for row in written().values()] == ["", "changed since it was marked"]
    type_in(WRITTEN, {"Zoë": {"review": ""}})
    type_in(MARKS, {"007": {"override": ""}})
    rows = update(OUT)
    assert [(row["total"], row["review"]) for row in rows.values()] == [("14", ""), ("14", "")]


@pytest.mark.parametrize(
    ("column", "typed", "score", "total"),
    [("override", "9,5", "11", "9.5"), ("total", "9", "11", "9"), ("score", "12", "12", "14"),
     ("exercise_2", "1", "12", "14"), ("written", "3", "11", "14")],
)  # fmt: skip
def test_any_mark_can_be_typed_over(marked, column, typed, score, total):
    type_in(MARKS, {"Zoë": {column: typed, "comment": "On appeal."}})
    type_in(WRITTEN, {"Zoë": {"score": "2"}})
    update(OUT)
    shutil.rmtree(OUT / ".marking")
    MARKS.unlink()
    row = mark("in", OUT)["Zoë"]
    assert (row["score"], row["total"], row["comment"]) == (score, total, "On appeal.")
    assert f"{total} out of 16" in page_text(OUT / "feedback/Zoë.html")


def test_a_stale_copy_changes_only_what_was_typed_in_it(marked):
    stale = {path: path.read_bytes() for path in (MARKS, WRITTEN)}
    type_in(WRITTEN, {"007": {"score": "3"}})
    mark(hand_in(Path("again"), {f"Zoë/{FILE}": filled({7: "Better."})}), OUT)
    for path, content in stale.items():
        path.write_bytes(content)
    type_in(WRITTEN, {"Zoë": {"score": "1"}})
    assert totals(update(OUT)) == {"007": "16", "Zoë": "14"}
    assert written()["Zoë"]["review"] == "changed since it was marked"


@pytest.mark.parametrize(
    "resave",
    [
        lambda content: content.decode("cp1252", "replace").encode("utf-8-sig"),
        lambda content: content.decode("cp1251", "replace").encode("utf-16"),
        lambda content: content.decode("mac_roman").encode(),
        lambda content: content.decode().encode("cp1252", "replace"),
        lambda content: content.decode().replace("Ł", "L").encode("cp1252", "replace"),
        lambda content: content + b"\r\n;\xe9",  # one letter typed in Windows-1252
    ],
)
def test_a_spreadsheet_that_garbles_accents_has_typed_nothing(marked, resave):
    comment = "Très bien, Łukasz: α ≠ β, voilà"
    for path in (MARKS, WRITTEN):
        type_in(path, {"Zoë": {"comment": comment}})
    update(OUT)
    type_in(WRITTEN, {"Zoë": {"score": "2"}})
    for path in (MARKS, WRITTEN):
        path.write_bytes(resave(path.read_bytes()))
    assert update(OUT)["Zoë"]["comment"] == comment
    assert (written()["Zoë"]["score"], written()["Zoë"]["comment"]) == ("2", comment)
    assert comment in page_text(OUT / "feedback/Zoë.html")


@pytest.mark.parametrize(("old", "new"), [("很好", "不对"), ("Très", "Trés"), ("à", "à ?")])
def test_an_edit_of_accents_alone_is_an_edit(marked, old, new):
    for comment in (old, new):
        type_in(WRITTEN, {"Zoë": {"comment": comment}})
        update(OUT)
    assert written()["Zoë"]["comment"] == new


def test_a_tidied_heading_is_still_ours(marked):
    type_in(MARKS, {"Zoë": {"exercise_2": "1"}})
    MARKS.write_bytes(MARKS.read_bytes().replace(b"exercise_", b"Exercise "))
    row = update(OUT)["Zoë"]
    assert row["score"] == "12" and "Exercise 2" not in row


def test_marks_typed_during_a_run_are_kept(marked, monkeypatch):
    examine = batch.examine

    def meanwhile(*arguments):
        type_in(WRITTEN, {"007": {"score": "2"}})
        return examine(*arguments)

    monkeypatch.setattr(batch, "examine", meanwhile)
    assert mark(hand_in(Path("late"), {f"cy/{FILE}": filled()}), OUT)["007"]["total"] == "15"


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"score": "02. Mai"}, 'row 3: score is "02. Mai"'),
        ({"score": "25"}, "the most is 3"),
        ({"score": "-1"}, "not a mark"),
        ({"student": "007"}, "its ref is that of Zoë"),
        ({"student": "Zed", "ref": ""}, "no row for Zed"),
    ],
)
def test_a_slip_is_named_and_nothing_is_touched(marked, capsys, edit, message):
    type_in(WRITTEN, {"Zoë": edit})
    before = {path: path.read_bytes() for path in OUT.glob("*.*") if path.is_file()}
    assert message in refusal(capsys, "in", "--out", OUT)
    assert {path: path.read_bytes() for path in before} == before


def test_an_edit_that_has_no_place_is_kept_in_a_copy(marked):
    type_in(MARKS, {"Zoë": {"detail": "See me.", "override": "5"}})
    edited = MARKS.read_bytes()
    assert update(OUT)["Zoë"]["total"] == "5"
    assert (OUT / "marks.edited-1.csv").read_bytes() == edited


def test_mended_solutions_remark_everybody(marked):
    path = Path("solutions", FILE)
    path.write_bytes(path.read_bytes().replace(b"(1 point)", b"(4 points)"))
    assert totals(update(OUT)) == {"007": "16", "Zoë": "14"}


def test_a_latecomers_own_folder_and_forgetting(marked):
    hand_in(Path("in"), {f"Zoë/{FILE}": filled()})
    assert totals(mark("in/Zoë", OUT)) == {"007": "13", "Zoë": "13"}
    assert list(update(OUT, "--forget", "007")) == ["Zoë"]
    assert [page.name for page in OUT.glob("feedback/*")] == ["Zoë.html"]


def test_a_damaged_resubmission_takes_nothing_away(marked):
    row = mark(hand_in(Path("again"), {f"Zoë/{FILE}": b"{"}), OUT)["Zoë"]
    assert row["score"] == "11" and "was not marked" in row["detail"]


def test_an_open_table_is_to_be_closed(marked, capsys, monkeypatch):
    def replace(path, content):
        if path == MARKS:
            raise PermissionError(13, "Access is denied")
        return real(path, content)

    real = writing.replace
    type_in(WRITTEN, {"Zoë": {"score": "2"}})
    with monkeypatch.context() as patch:
        patch.setattr(writing, "replace", replace)
        assert "close it" in refusal(capsys, "--out", OUT)
    assert update(OUT)["Zoë"]["total"] == "13"


def test_the_solutions_earn_nothing_and_twins_are_pointed_out():
    solutions = (NOTEBOOKS / "solutions" / FILE).read_bytes()
    files = {f"ann/{FILE}": blank_sheet(), f"ann/solutions/{FILE}": solutions}
    files |= {f"bo/{FILE}": solutions, f"cy/{FILE}": blank_sheet()}
    for name, answer in {"di": "Same  words.", "ed": "Same words.", "flo": "Other words."}.items():
        files[f"{name}/{FILE}"] = filled({7: answer})
    Path("list.txt").write_text("ann\nbo\n")
    rows = mark(hand_in(Path("in"), files), OUT, "--roster", "list.txt")
    assert (rows["ann"]["score"], rows["ann"]["status"]) == ("0", "solutions handed in")
    assert rows["bo"]["status"] == "solutions handed in"
    assert [list(row.values()) for row in read_table(OUT / "gradebook.csv")] == [
        ["ann", "0"],
        ["bo", ""],
    ]
    assert {s: row["same_as"] for s, row in rows.items() if row["same_as"]} == {
        "di": "ed",
        "ed": "di",
    }
    assert "same text" not in page_text(OUT / "feedback/di.html")


@pytest.mark.parametrize(
    "kept_as", ["written.csv", "written.edited-1.csv", "written.edited-10.csv"]
)
@pytest.mark.parametrize("first", ["class", "latecomer", "nothing"])
def test_a_released_folder_opens_whole(kept_as, first):
    shutil.copytree(RELEASED / "marks", OUT)
    blank = WRITTEN.read_bytes()
    if kept_as.endswith("10.csv"):
        (OUT / "written.edited-9.csv").write_bytes(blank.replace(b"7,,3", b"7,1,3"))
    (OUT / kept_as).write_bytes(blank)
    type_in(OUT / kept_as, {"student_001": {"score": "2,5", "Comments": "Oral."}}, ";")
    type_in(MARKS, {"student_001": {"exercise_2": "1"}})
    late = hand_in(Path("late"), {f"cy/{FILE}": filled()})
    sources = {"class": [RELEASED / "class"], "latecomer": [late], "nothing": []}
    for source in (sources[first], sources["class"]):
        row = update(OUT, *source)["student_001"]
        assert (row["score"], row["total"], row["review"]) == ("12", "14.5", "")
        assert row["detail"].startswith("Exercise 2: not normalised.")
        page = page_text(OUT / "feedback/student_001.html")
        assert all(words in page for words in ("14.5 out of 16", "Oral.", "you gave [5.53647e-05"))


def test_a_mark_whose_student_the_release_dropped_is_there_when_they_return():
    shutil.copytree(RELEASED / "marks", OUT)
    kept = "student,sheet,exercise,score,max_score,answer\nann,01_bayes_rule,7,2,3,Mine.\n"
    (OUT / "written.edited-1.csv").write_text(kept)
    assert update(OUT)["ann"]["written"] == "2"
    row = mark(hand_in(Path("in"), {f"ann/{FILE}": filled({7: "Mine."})}), OUT)["ann"]
    assert (row["total"], row["review"]) == ("15", "")


@pytest.mark.parametrize(("text", "message"), [("{", "is damaged"), ('{"format": 4}', "newer")])
def test_a_record_that_cannot_be_read_is_not_replaced(marked, capsys, text, message):
    (OUT / "record.json").write_text(text)
    assert message in refusal(capsys, "in", "--out", OUT)
    assert (OUT / "record.json").read_text() == text
