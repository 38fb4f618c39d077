"""The marks folders and hand-ins of earlier versions give the marks that they gave."""

import json
import shutil
from pathlib import Path

import pytest

from support.marking import mark, page_text, read_table, type_in, update

STORED = Path(__file__).parent
FOLDERS = {  # the marks, the hand-ins, and the solutions unless they are the shipped ones
    "0.1": ("0.1/marks", "0.1/class", None),
    "0.2": ("0.2/marks", "0.2/class", "0.2/edition/solutions"),
    "0.2 shipped": ("0.2/shipped_marks", "0.2/shipped_class", None),
}


def copied(name, tmp_path):
    marks, hand_ins, solutions = FOLDERS[name]
    out = Path(shutil.copytree(STORED / marks, tmp_path / "marks"))
    return out, STORED / hand_ins, ["--solutions", STORED / solutions] if solutions else []


def assert_same(now, then, but=("ref",)):
    then = [{c: cell for c, cell in row.items() if c not in but} for row in read_table(then)]
    assert [{column: row[column] for column in then[0]} for row in read_table(now)] == then


@pytest.mark.parametrize("name", FOLDERS)
def test_a_folder_opens_whole_and_takes_its_download_again(name, tmp_path):
    out, hand_ins, options = copied(name, tmp_path)
    for words in (options, [hand_ins], []):
        update(out, *words)
        for then in (STORED / FOLDERS[name][0]).glob("*.csv"):
            assert_same(out / then.name, then)
    assert not list(out.rglob("*.edited-*"))


@pytest.mark.parametrize("name", ["0.2", "0.2 shipped"])
def test_hand_ins_get_the_marks_that_they_did(name, tmp_path):
    then, hand_ins, options = copied(name, tmp_path)
    now = mark(hand_ins, tmp_path / "again", *options)
    for row in read_table(then / "marks.csv"):
        marks = [column for column in row if column.startswith(("exercise_", "max_", "status"))]
        if row["file"]:
            assert [now[row["student"]][c] for c in marks] == [row[c] for c in marks]


def test_marks_typed_in_0_2s_tables_are_taken_in_and_nothing_is_run_again(tmp_path, capsys):
    out, _, options = copied("0.2", tmp_path)
    type_in(out / "marks.csv", {"student_002": {"exercise_q1": "1.5"}})
    type_in(out / "written.csv", {"student_002": {"score": "1"}})
    rows = update(out, *options)
    assert "3 of 3 notebooks were already marked" in capsys.readouterr().out
    assert [row["total"] for row in rows.values()] == ["6", "3.5", "3", "0"]
    assert "One day late." in page_text(out / "feedback/student_003.html")
    assert json.loads((out / "record.json").read_bytes())["format"] == 3


def test_a_mishap_that_0_1_stored_may_have_been_its_own_and_is_not_believed(tmp_path):
    out, hand_ins, _ = copied("0.1", tmp_path)
    (path,) = out.glob(".marking/????????????*.json")
    stored = json.loads(path.read_bytes())
    stored["data"] = {"verdicts": {}, "notes": [["crashed", "Cell 3 crashed."]]}
    path.write_text(json.dumps(stored))
    row = mark(hand_ins, out, "--solutions", STORED / "0.1/solutions")["student_001"]
    assert (row["score"], row["status"], path.exists()) == ("11", "ok", False)


def test_a_folder_of_a_sheet_that_has_since_been_renumbered(tmp_path):
    """Sheet 08 of version 0.2 is now sheet 07, and another sheet has the number 08."""
    out = Path(shutil.copytree(STORED / "0.2/renumbered_marks", tmp_path / "marks"))
    (then,) = read_table(out / "marks.csv")
    now = update(out)["student_001"]
    assert (then["sheet"][:2], now["sheet"][:2]) == ("08", "07")
    assert {c: now[c] for c in then if c not in ("sheet", "ref")}.items() <= then.items()
    assert read_table(out / "gradebook.csv")[0][now["sheet"]] == then["total"]
