"""What a release wrote opens, whole, in today's code. `stored/` is never edited."""

import json
import shutil
from pathlib import Path

import pytest

from bayeslab import coding
from bayeslab_tools import notebook_files
from bayeslab_tools.cli import main
from bayeslab_tools.errors import CourseError
from bayeslab_tools.website import site_folder
from support.marking import mark, read_table
from support.rounding_of_release import ROUNDS_AS_THE_SENDER

STORED = Path(__file__).parent / "0.1"


@pytest.fixture
def stored(tmp_path):
    return Path(shutil.copytree(STORED, tmp_path / "stored"))


@pytest.mark.parametrize("solutions", ["released", "current"])
def test_a_filled_in_sheet_gets_the_marks_that_it_did(stored, solutions):
    options = ["--solutions", stored / "solutions"] if solutions == "released" else []
    (then,) = read_table(STORED / "marks" / "marks.csv")
    now = mark(stored / "class", stored / "again", *options)["student_001"]
    assert {column: now[column] for column in then} == then


def test_a_marks_folder_is_resumed_and_not_taken_for_edited(stored, capsys):
    rows = mark(stored / "class", stored / "marks", "--solutions", stored / "solutions")
    assert "1 of 1 notebooks were already marked" in capsys.readouterr().out
    assert rows["student_001"]["score"] == "11"
    assert not list(stored.rglob("*.edited-*"))


def test_a_start_record_still_tells_who_changed_a_file(stored, monkeypatch, capsys):
    course = Path(shutil.copytree(stored / "started", stored / "course"))
    monkeypatch.setattr(notebook_files, "course_folder", lambda: course)
    for path in (stored / "started" / "01_one.ipynb", course / "02_two.ipynb"):
        path.write_bytes(path.read_bytes().replace(b"print(", b"print(1 + "))
    (course / "data" / "heights.csv").write_text("height\n180\n")
    assert main(["start", str(stored / "started"), "--copy-only"]) == 0
    report = capsys.readouterr().out
    assert "Changed by you, and left alone:\n  01_one.ipynb\n" in report
    assert "which you have not edited:\n  02_two.ipynb\n  data/heights.csv\n" in report


def test_a_site_record_still_tells_built_files_from_edited_ones(stored):
    site, built = stored / "published", stored / "built"
    built.mkdir()
    (built / "index.html").write_text("new")
    edited = Path(shutil.copytree(site, stored / "edited"))
    (edited / "index.html").write_text("mine")
    with pytest.raises(CourseError, match="index.html"):
        site_folder.install(built, edited)
    site_folder.install(built, site)
    assert [path.read_text() for path in site.glob("*.html")] == ["new"]


@pytest.mark.xfail(
    not ROUNDS_AS_THE_SENDER, reason="the first format needs a machine that rounds as its sender"
)
@pytest.mark.parametrize("sent", json.loads((STORED / "messages.json").read_bytes()))
def test_a_message_decodes_to_its_labels(sent):
    codes = coding.Codes(**sent["codes"], portable=False)
    assert coding.decode(sent["message"], sent["x"], codes).tolist() == sent["y"]
