"""A marks folder under a restored record, a second run at once, and a sync tool."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bayeslab_tools.marking.record.marks_folder import Busy, MarksFolder
from bayeslab_tools.marking.running import batch
from support.marking import (
    FILE,
    NOT_NORMALISED,
    column,
    contents_of,
    filled,
    hand_in,
    mark,
    read_table,
    refusal,
    type_in,
    update,
    uploaded,
)

OUT = Path("out")
MARKS, WRITTEN, RECORD = OUT / "marks.csv", OUT / "written.csv", OUT / "record.json"
RIGHT, WRONG = filled({7: "Right."}), filled({2: NOT_NORMALISED, 7: "Wrong."})


@pytest.fixture(autouse=True)
def marked(course):
    Path("list.txt").write_text("ann\nbo\ncy\n")
    source = hand_in(Path("in"), {f"ann/{FILE}": RIGHT, f"bo/{FILE}": WRONG})
    mark(source, OUT, "--roster", "list.txt")


def tables():
    return [[row | {"ref": ""} for row in read_table(path)] for path in (MARKS, WRITTEN)]


@pytest.mark.parametrize("record", ["restored", "lost"])
def test_a_record_that_is_behind_the_tables_invents_no_override(record, capsys):
    older = RECORD.read_bytes()
    mark(hand_in(Path("again"), {f"bo/{FILE}": RIGHT, f"cy/{FILE}": WRONG}), OUT)
    scores = {"ann": {"score": "3", "Total": "mine"}, "bo": {"score": "2"}, "cy": {"score": "1"}}
    type_in(WRITTEN, scores)
    type_in(MARKS, {"cy": {"exercise_2": "1", "comment": "On appeal."}})
    update(OUT)
    before = tables()
    RECORD.write_bytes(older) if record == "restored" else RECORD.unlink()

    untouched = contents_of(OUT)
    assert "--recover" in refusal(capsys, "--out", OUT)
    assert contents_of(OUT) == untouched
    rows = mark("in", OUT, "--recover", "--roster", "list.txt")
    assert not any(column(rows, "override").values())
    assert uploaded(OUT) == {"ann": "16", "bo": "", "cy": ""}  # their download is still to come
    assert "differs from the recovered table" in rows["bo"]["review"]
    assert (OUT / "marks.edited-1.csv").read_bytes() == untouched[MARKS]

    mark("again", OUT)
    assert tables() == before
    type_in(WRITTEN, {"ann": {"score": "0"}})
    update(OUT)
    assert uploaded(OUT) == {"ann": "13", "bo": "15", "cy": "13"}
    rows = mark(hand_in(Path("last"), {f"cy/{FILE}": RIGHT}), OUT)
    assert rows["cy"]["review"].count("changed since") == 2


def test_a_forgotten_rule_and_a_last_edit_show_in_a_recovery():
    older = RECORD.read_bytes()
    update(OUT, "--late-penalty", 25)
    type_in(WRITTEN, {"ann": {"score": "3"}, "bo": {"score": "3"}})
    type_in(MARKS, {"ann": {"days_late": "2", "extension": "1"}})
    update(OUT)
    type_in(MARKS, {"bo": {"total": "5"}})
    RECORD.write_bytes(older)
    update(OUT, "--recover")
    assert uploaded(OUT) == {"ann": "", "bo": "", "cy": ""}
    type_in(MARKS, {"bo": {"review": ""}})
    update(OUT, "--late-penalty", 25)
    assert uploaded(OUT) == {"ann": "12", "bo": "14", "cy": ""}


def test_a_row_with_no_ref_counts_only_where_nobody_but_a_person_writes(capsys):
    stale = MARKS.read_bytes()
    mark(hand_in(Path("again"), {f"bo/{FILE}": RIGHT}), OUT)
    MARKS.write_bytes(stale)
    type_in(MARKS, {"bo": {"ref": ""}})
    assert "has no ref" in refusal(capsys, "--out", OUT)
    MARKS.write_text("student,sheet,override\nann,01_bayes_rule,4\n")
    assert column(update(OUT), "total") == {"ann": "4", "bo": "13", "cy": "0"}


def test_a_second_run_is_refused_while_the_first_is_marking(monkeypatch):
    examine, second = batch.examine, []

    def meanwhile(*arguments):
        command = [sys.executable, "-m", "bayeslab", "mark", "--out", OUT]
        second.append(subprocess.run(command, capture_output=True, text=True))
        return examine(*arguments)

    monkeypatch.setattr(batch, "examine", meanwhile)
    assert mark(hand_in(Path("again"), {f"bo/{FILE}": RIGHT}), OUT)["bo"]["score"] == "13"
    assert [(run.returncode, "is using" in run.stderr) for run in second] == [(1, True)]
    assert update(OUT)["bo"]["score"] == "13"


def test_of_two_first_runs_the_slower_does_not_replace_the_other():
    with MarksFolder(Path("new")) as slower:
        mark("in", Path("new"))
        with pytest.raises(Busy):
            slower.prepare()


@pytest.mark.parametrize(
    "name",
    ["written (conflicted copy 2026-02-03).csv", "written-OFFICE7.csv", "written 2.csv"],
)
def test_a_copy_that_holds_other_marks_stops_the_run(name, capsys):
    shutil.copy(WRITTEN, OUT / name)
    update(OUT)
    assert ("conflicted copy" in capsys.readouterr().out) == ("conflicted" in name)
    type_in(OUT / name, {"bo": {"score": "1"}})
    type_in(WRITTEN, {"ann": {"score": "2"}})
    assert f"{name} holds marks" in refusal(capsys, "--out", OUT)
    (OUT / name).rename(name)  # as the message says
    update(OUT)
    Path(name).replace(WRITTEN)
    assert column(update(OUT), "written") == {"ann": "2", "bo": "1", "cy": ""}


def test_a_copy_of_the_record_stops_the_run_only_if_it_knows_more(capsys):
    shutil.copytree(OUT, "laptop")
    shutil.copy(RECORD, OUT / "record backup.json")
    type_in(WRITTEN, {"ann": {"score": "2"}})
    update(OUT)
    mark(hand_in(Path("again"), {f"bo/{FILE}": RIGHT}), Path("laptop"))
    shutil.copy("laptop/record.json", OUT / "record.sync-conflict-20260203-101500-ABCDEFG.json")
    assert "sync-conflict" in refusal(capsys, "--out", OUT)


def test_a_table_that_stayed_open_does_not_put_an_old_mark_back(capsys):
    type_in(WRITTEN, {"ann": {"score": "1"}})
    still_open = WRITTEN.read_bytes()
    update(OUT)
    type_in(WRITTEN, {"ann": {"score": "2"}})
    update(OUT)
    WRITTEN.write_bytes(still_open)
    type_in(WRITTEN, {"bo": {"score": "3"}})
    still_open = WRITTEN.read_bytes()
    assert column(update(OUT), "written") == {"ann": "2", "bo": "3", "cy": ""}
    WRITTEN.write_bytes(still_open)
    type_in(WRITTEN, {"bo": {"score": ""}})
    assert update(OUT)["bo"]["written"] == "3"
    assert "bo's score stays 3" in capsys.readouterr().out


def test_a_file_beside_a_notebook_is_kept_for_a_later_marking(capsys):
    script = filled({2: "from mine import which_factory"})
    files = {f"cy/{FILE}": script, "cy/mine.py": NOT_NORMALISED.encode()}
    mark(hand_in(Path("more"), files), OUT)
    shutil.rmtree("more")
    shutil.rmtree(OUT / ".marking")
    assert "not normalised" in update(OUT)["cy"]["detail"]
    shutil.rmtree(OUT / "attachments")
    assert "has lost a file" in refusal(capsys, "--out", OUT)
