"""`bayeslab start`, and what the wheel and the sdist carry."""

import json
import os
import socket
import subprocess
import sys
import urllib.error
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_output

from bayeslab_tools import notebook_files, start
from bayeslab_tools.cli import main
from bayeslab_tools.handout import contents
from support.copies import listed_under, save, snapshot
from support.jupyterlab_driver import fetch, wait_until_serving

ROOT = Path(__file__).parents[3]
HANDED_OUT = {"01_one.ipynb", "02_two.ipynb", "exercises/01_one.ipynb", "data/heights.csv"}
STRAYS = [
    "Untitled.ipynb",
    "scratch.ipynb",
    "notes.txt",
    "01_one-Copy1.ipynb",
    ".ipynb_checkpoints/01_one-checkpoint.ipynb",
    "exercises/01_one.edited-1.ipynb",
    "exercises/.ipynb_checkpoints/01_one-checkpoint.ipynb",
    "data/.DS_Store",
    "private/21_draft.ipynb",
    "private/solutions/20_exam.ipynb",
    "private/exercises/20_exam.ipynb",
    "data/Private/key.csv",
]


@pytest.fixture
def course(tmp_path, monkeypatch):
    folder = tmp_path / "course"
    for name in [*HANDED_OUT, "solutions/01_one.ipynb", *STRAYS]:
        save(folder / name, f"# {name}")
    monkeypatch.setattr(notebook_files, "course_folder", lambda: folder)
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture
def copy(course, capsys):
    def run(*words):
        assert main(["start", "--copy-only", *words]) == 0
        return capsys.readouterr().out

    return run


def test_it_copies_lessons_sheets_and_data_and_solutions_only_when_asked(course, copy):
    copy("my work")
    assert snapshot(Path("my work")) == {name: (course / name).read_bytes() for name in HANDED_OUT}
    assert listed_under("Added", copy("my work", "--solutions")) == ["solutions/01_one.ipynb"]


def test_an_upgrade_adds_what_is_missing_replaces_nothing_and_says_who_changed_what(course, copy):
    copy("mine")
    save(Path("mine/exercises/01_one.ipynb"), "my answer")
    save(Path("mine/01_one.ipynb"), "my notes")
    for name in ("01_one.ipynb", "02_two.ipynb", "03_three.ipynb"):
        save(course / name, "the new edition")
    before = snapshot(Path("mine"))
    report = copy("mine")
    added = {"03_three.ipynb": (course / "03_three.ipynb").read_bytes()}
    assert snapshot(Path("mine")) == before | added
    assert listed_under("Added", report) == ["03_three.ipynb"]
    for said in (report, copy("mine")):
        assert listed_under("Changed by you", said) == ["exercises/01_one.ipynb"]
        assert listed_under("have not edited", said) == ["02_two.ipynb"]
        assert listed_under("have edited yours", said) == ["01_one.ipynb"]
    report = copy("mine", "--restore", "01_one.ipynb")
    assert listed_under("Put back", report) == [
        "01_one.ipynb (your old file is 01_one.edited-1.ipynb)"
    ]
    after = snapshot(Path("mine"))
    assert after["01_one.edited-1.ipynb"] == before["01_one.ipynb"]
    assert after["01_one.ipynb"] == (course / "01_one.ipynb").read_bytes()
    assert "edited yours" not in copy("mine")


def test_running_a_notebook_is_not_a_change(copy):
    copy("mine")
    notebook = nbformat.read("mine/01_one.ipynb", 4)
    notebook.cells[0].outputs = [new_output("stream", text="hello")]
    notebook.cells.append(new_code_cell(""))
    nbformat.write(notebook, "mine/01_one.ipynb")
    assert "01_one" not in copy("mine")


def test_whatever_is_in_the_way_is_kept(copy):
    Path("mine/02_two.ipynb").mkdir(parents=True)
    Path("mine/01_one.ipynb").write_bytes(b"\xff not a notebook")
    assert listed_under("Not the same", copy("mine")) == ["01_one.ipynb", "02_two.ipynb"]
    assert Path("mine/01_one.ipynb").read_bytes() == b"\xff not a notebook"


def test_starting_from_inside_the_copy_does_not_nest_another(copy, monkeypatch):
    copy()
    monkeypatch.chdir(start.DEFAULT_FOLDER)
    assert "Nothing was missing" in copy()
    assert set(snapshot(Path())) == HANDED_OUT


def test_the_courses_own_folder_is_left_untouched(course, copy):
    before = sorted(course.rglob("*"))
    copy(str(course))
    assert sorted(course.rglob("*")) == before


@pytest.mark.parametrize(
    ("words", "message"),
    [(["a file"], "is a file"), (["a file/in"], "a file"), (["--solution"], "--solution")],
)
def test_a_slip_is_named_and_nothing_is_copied(course, capsys, words, message):
    Path("a file").write_text("kept")
    assert main(["start", "--copy-only", *words]) == 1
    assert message in capsys.readouterr().err
    assert sorted(os.listdir()) == ["a file", "course"] and Path("a file").read_text() == "kept"


@pytest.mark.parametrize(
    ("typed", "ours", "jupyters"),
    [
        ("--port 9999", "", "--port 9999"),
        ("--port 9999 mine", "mine", "--port 9999"),
        ("mine --port=9999 --solutions", "mine --solutions", "--port=9999"),
        ("--port=9999 mine", "mine", "--port=9999"),
        ("--no-browser mine", "mine", "--no-browser"),
        ("--allow-root -y mine", "mine", "--allow-root -y"),
        ("--from a.zip --port 1 --update mine", "--from a.zip --update mine", "--port 1"),
        ("--debug --from=a --lessons 0-3", "--from=a --lessons 0-3", "--debug"),
        ("--solutions mine --ServerApp.base_url /a", "--solutions mine", "--ServerApp.base_url /a"),
    ],
)
def test_jupyters_options_keep_their_values(typed, ours, jupyters):
    assert start.separate(typed.split()) == (ours.split(), jupyters.split())


def test_it_serves_the_copy_behind_a_token_with_no_environment_on_the_path(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    # The user's own "python3" kernel, from some other environment, has no bayeslab.
    other = tmp_path / "data" / "kernels" / "python3"
    other.mkdir(parents=True)
    (other / "kernel.json").write_text('{"argv": ["elsewhere"], "display_name": "Other"}')
    environment = {key: value for key, value in os.environ.items() if "JUPYTER" not in key}
    environment |= {f"JUPYTER_{n.upper()}_DIR": str(tmp_path / n) for n in ("data", "config")}
    environment |= {"JUPYTER_RUNTIME_DIR": str(tmp_path / "run"), "PATH": os.defpath}
    options = ["--port", str(port), "--ip", "127.0.0.1", "--no-browser", "my work"]
    log = tmp_path / "log"
    with log.open("w") as output:
        command = [sys.executable, "-m", "bayeslab", "start", *options]
        server = subprocess.Popen(
            command, cwd=tmp_path, env=environment, stdout=output, stderr=output
        )
    try:
        details = wait_until_serving(server, tmp_path / "run", log)

        def get(path, token=details["token"]):
            return fetch(f"{details['url']}{path}?token={token}")

        assert details["port"] == port
        with pytest.raises(urllib.error.HTTPError, match="403"):
            get("api/contents", token="")
        lessons = [path.name for path in contents.notebooks(ROOT / "notebooks")]
        assert set(lessons) <= {item["name"] for item in json.load(get("api/contents"))["content"]}
        assert Path(details["root_dir"]) == (tmp_path / "my work").resolve()
        assert f"/lab/tree/{lessons[0]}" in log.read_text()
        kernel = json.load(get("api/kernelspecs"))["kernelspecs"]["python3"]["spec"]
        assert "ipykernel_launcher" in kernel["argv"]
    finally:
        server.terminate()
        server.wait(120)


@pytest.mark.slow
def test_a_folder_whose_name_the_output_cannot_spell(course, tmp_path):
    command = [sys.executable, "-m", "bayeslab", "start", "Łukasz", "--from", course, "--copy-only"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
    assert done.returncode == 0 and b"ukasz" in done.stdout
    assert contents.notebooks(tmp_path / "Łukasz")
