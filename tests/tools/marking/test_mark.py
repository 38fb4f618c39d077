"""The `bayeslab mark` command: its reports, its options, and stopping and starting again."""

import contextlib
import signal
import subprocess
import sys
import time
from html.parser import HTMLParser
from urllib.parse import unquote

import psutil
import pytest

from bayeslab_tools.cli import main
from bayeslab_tools.marking.reports import pages
from support.marking import (
    FILE,
    NOT_NORMALISED,
    NOTEBOOKS,
    SHEET,
    answer_cell,
    cell,
    filled,
    hand_in,
    mark,
    read_table,
    solutions_in,
    third,
)
from support.sheets import SHEETS

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(1)>"
PRIOR_DROPPED = """def letters(people, prevalence, sensitivity, specificity):
    return people * sensitivity, people * (1 - specificity)"""


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    in_new_cell = filled({2: NOT_NORMALISED})
    pasted = {"proof.png": {"image/png": "aGk="}, "bad.png": {"image/png": '"><script>'}}
    in_new_cell["cells"].append(cell("In a new cell.", "markdown", attachments=pasted))
    moved = filled({7: "Moved to the top."})
    moved["cells"].insert(0, moved["cells"].pop(moved["cells"].index(answer_cell(moved, 7))))
    files = {
        f"student_1/{FILE}": filled({1: PRIOR_DROPPED, 2: NOT_NORMALISED, 7: "It averages out."}),
        f"student_2/{FILE}": in_new_cell,
        f"student_3/{FILE}": filled({1: PRIOR_DROPPED}),
        "student_3/second try.ipynb": moved,
        "student_4/essay.pdf": b"%PDF",
        "student_5/other.ipynb": {"cells": [cell("print(1)")]},
        f"=1+1 & 'é'/{FILE}": filled({7: f"=2+2,{MARKUP}"} | third(f"raise OSError({MARKUP!r})")),
    }
    hand_in(folder / "in", files)
    (folder / "in" / "student_6").mkdir()
    mark(folder / "in", folder / "out")
    return folder / "out"


def test_marks_have_a_row_for_each_student(out):
    rows = read_table(out / "marks.csv")
    assert list(rows[0])[:5] == ["student", "sheet", "score", "max_score", "status"]
    assert [list(row.values())[:5] for row in rows] == [
        ["'=1+1 & 'é'", SHEET, "11", "13", "error"],
        ["student_1", SHEET, "10", "13", "ok"],
        ["student_2", SHEET, "11", "13", "ok"],
        ["student_3", SHEET, "13", "13", "several files"],
        ["student_4", SHEET, "0", "13", "missing"],
        ["student_5", SHEET, "0", "13", "unrecognised file"],
        ["student_6", SHEET, "0", "13", "missing"],
    ]
    assert rows[1]["detail"] == "Exercise 1: prior dropped. Exercise 2: not normalised."
    assert rows[3]["file"] == "student_3/second try.ipynb"
    assert "essay.pdf" in rows[4]["detail"]


def test_summary_puts_the_commonest_misconception_first(out):
    text = " ".join(Page(out / "summary.html").text.split())
    assert 0 < text.index("2 (50%) not normalised") < text.index("1 (25%) prior dropped")


def test_each_student_has_a_page_about_them_alone(out):
    links = [
        attributes["href"] for tag, attributes in Page(out / "summary.html").tags if tag == "a"
    ]
    assert all((out / unquote(link)).is_file() for link in links)
    assert len(list(out.glob("feedback/*.html"))) == 7
    text = Page(out / "feedback/student_1.html").text
    assert "10 out of 13" in text
    assert "The prevalence is missing." in text
    assert "student_2" not in text
    assert "definition of conditional probability" not in text  # the model answer


def test_written_answers_are_gathered(out):
    assert {row["student"]: row["answer"] for row in read_table(out / "written.csv")} == {
        "'=1+1 & 'é'": f"'=2+2,{MARKUP}",
        "student_1": "It averages out.",
        "student_2": "In a new cell. [See the picture in written.html.]",
        "student_3": "Moved to the top.",
    }
    assert "the posterior equals the prior" in Page(out / "written.html").text


def test_students_text_stays_text(out):
    pages = [Page(path) for path in out.rglob("*.html")]
    assert sum(MARKUP in page.text for page in pages) == 2
    loaded = {
        (tag, a.get("src")) for page in pages for tag, a in page.tags if tag in ("script", "img")
    }
    assert loaded == {("img", "data:image/png;base64,aGk=")}


def test_page_names_are_safe_and_distinct():
    names = ["Ann", "ann", "a/b", "a:b", "..", "CON", "x" * 300, "x" * 301, "<b>"]
    files = pages.page_names(names).values()
    stems = {page.removeprefix("feedback/").removesuffix(".html").lower() for page in files}
    assert len(stems) == len(names)
    assert all(stem.replace("-", "_").isidentifier() and stem != "con" for stem in stems)


def test_an_edited_page_is_never_lost(course, capsys):
    source = hand_in(course / "in", {f"ann/{FILE}": filled()})
    out = source / "results"  # inside the submissions, where it must not be taken for a student
    assert list(mark(source, out)) == ["ann"]
    (out / "feedback/ann.html").write_text("Well done")
    assert list(mark(source, out)) == ["ann"]
    assert "left alone" in capsys.readouterr().out

    mark(hand_in(source, {f"ann/{FILE}": filled({2: NOT_NORMALISED})}), out)
    assert (out / "feedback/ann.edited-1.html").read_text() == "Well done"
    assert list(mark(source, course / "elsewhere")) == ["ann"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_leaves_nothing_and_resumes(tmp_path, ending):
    log = tmp_path / "log"

    def logged(name, changes=(), then=""):
        note = f"import os\nprint({name!r}, os.getcwd(), file=open({str(log)!r}, 'a'), flush=True)"
        return {f"{name}/{FILE}": filled(changes, after=[f"{note}\n{then}"])}

    hang = "import time\ntime.sleep(600)"
    source = hand_in(tmp_path / "in", logged("a") | logged("b") | logged("c", then=hang))
    out = tmp_path / "out"
    command = ["-m", "bayeslab", "mark", source, "--out", out, "--jobs", "1", "--timeout", "500"]
    command.append("--no-sandbox")  # the notebooks write to the log
    marker = psutil.Popen(
        [sys.executable, *command],
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        wait_until(lambda: log.exists() and len(log.read_text().splitlines()) == 3)
        started = marker.children(recursive=True)
        marker.send_signal(getattr(signal, ending))
        assert marker.wait(60) == (130 if ending == "SIGINT" else -9)
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            marker.kill()
    assert started
    wait_until(lambda: not any(map(is_running, started)))
    scratch_folders = {line.split(" ", 1)[1] for line in log.read_text().splitlines()}
    assert len(scratch_folders) == 3
    assert not any((tmp_path / folder).exists() for folder in scratch_folders)

    log.unlink()
    hand_in(source, logged("b", {2: NOT_NORMALISED}) | logged("c"))  # two resubmissions
    rows = mark(source, out, "--timeout", 500, "--no-sandbox")
    assert [row["score"] for row in rows.values()] == ["13", "11", "13"]
    assert sorted(line[0] for line in log.read_text().splitlines()) == ["b", "c"]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.slow
def test_own_solutions_are_used_even_before_a_refresh(tmp_path):
    source = hand_in(tmp_path / "in", {f"ann/{FILE}": filled()})
    assert mark(source, tmp_path / "out")["ann"]["score"] == "13"
    path = solutions_in(tmp_path) / FILE
    text = path.read_text(encoding="utf-8").replace("(1 point)", "(0.5 points)")
    text = text.replace("return 1 - false_positive_rate", "return 100 - 100 * false_positive_rate")
    path.write_text(text, encoding="utf-8")
    row = mark(source, tmp_path / "out", "--solutions", path.parent)["ann"]
    assert (row["score"], row["max_score"], row["exercise_3"]) == ("10.5", "12.5", "0")
    assert path.read_text(encoding="utf-8") == text


@pytest.mark.slow
@pytest.mark.parametrize("name", [f"{name}.ipynb" for name in SHEETS])
def test_every_sheet_is_recognised_and_marked_from_nothing_to_full(tmp_path, name):
    folders = ("solutions", "exercises")
    files = {f"{folder}/x.ipynb": (NOTEBOOKS / folder / name).read_bytes() for folder in folders}
    rows = mark(hand_in(tmp_path / "in", files), tmp_path / "out", "--timeout", 120)
    full, blank = rows["solutions"], rows["exercises"]
    assert f"{full['sheet']}.ipynb" == name
    assert (full["score"], full["status"]) == (full["max_score"], "solutions handed in"), full
    assert (blank["score"], blank["status"]) == ("0", "not attempted"), blank


def test_a_class_of_unreadable_files_still_has_rows(tmp_path):
    rows = mark(hand_in(tmp_path / "in", {"ann/x.ipynb": b"{"}), tmp_path / "out", "--sheet", 1)
    assert (rows["ann"]["score"], rows["ann"]["status"]) == ("0", "corrupt file")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("nowhere --out out", "there is no folder or zip nowhere"),
        ("empty --out out", "there are no notebooks in empty"),
        ("text.zip --out out", "not a folder or a readable zip"),
        ("--out out", "holds no marks yet"),
        ("in --out out --layout moodle", "try another --layout"),
        ("in --out out --column x", "needs Canvas's gradebook"),
        ("in --out out --forget bo", "no student bo"),
        ("in --out in", "a folder of its own"),
        ("in --out in/ann", "a folder of its own"),
        ("in --out text.zip", "is a file"),
        ("in --out out --sheet 77", "there is no sheet 77"),
        ("in --out out --solutions empty", "no solutions notebooks in empty"),
        ("in --out out --solutions in/ann", "exercise 1 needs"),
    ],
)
def test_bad_arguments_are_named(tmp_path, monkeypatch, capsys, words, message):
    hand_in(tmp_path, {f"in/ann/{FILE}": filled(), "text.zip": b"text", "empty/a.txt": b""})
    monkeypatch.chdir(tmp_path)
    assert main(["mark", *words.split()]) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "option", ["--timeout=0", "--timeout=nan", "--jobs=0", "--memory=x", "--due=May"]
)
def test_impossible_limits_are_refused(option, capsys):
    with pytest.raises(SystemExit):
        main(["mark", "in", "--out", "out", option])
    assert option.split("=")[0] in capsys.readouterr().err.splitlines()[-1]
