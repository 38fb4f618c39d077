"""The marker's own trouble is never the student's."""

import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from support.marking import ANSWERS, FILE, filled, hand_in, mark, read_table, refusal, solutions_in

OUT = Path("out")
FREE = "--no-sandbox"  # to strike only once, a notebook leaves a flag outside its scratch folder


@pytest.fixture(autouse=True)
def in_a_course(tmp_path, monkeypatch):
    solutions_in(tmp_path)
    monkeypatch.chdir(tmp_path)


def answering_after(code):
    return hand_in(Path("in"), {f"ann/{FILE}": filled({3: f"{code}\n{ANSWERS[3]}"})})


def only_once(statement):
    flag = repr(str(Path("struck").resolve()))
    return f"import os\nif not os.path.exists({flag}):\n    os.mkdir({flag})\n    {statement}"


def test_a_full_disk_stops_the_run_and_stores_no_mark(monkeypatch, capsys):
    source = answering_after(only_once("raise OSError(28, 'No space left on device')"))
    with monkeypatch.context() as patch:
        room = lambda _: SimpleNamespace(free=0 if Path("struck").exists() else 10**9)  # noqa: E731
        patch.setattr(shutil, "disk_usage", room)
        assert "is full" in refusal(capsys, source, "--out", OUT, FREE)
    assert mark(source, OUT, FREE)["ann"]["score"] == "13"


@pytest.mark.parametrize(
    "blow",
    [
        "raise OSError(28, 'No space left on device')",
        "os.kill(os.getpid(), 9)",
        "raise KeyboardInterrupt",
    ],
)
def test_a_blow_that_does_not_recur_costs_nothing(blow):
    row = mark(answering_after(only_once(blow)), OUT, FREE)["ann"]
    assert (row["score"], row["status"]) == ("13", "ok")


@pytest.mark.slow
@pytest.mark.parametrize("who", ["everything", "worker"])
def test_time_spent_suspended_is_not_counted(who):
    if who == "worker" and sys.platform != "linux":
        pytest.skip("only Linux tells a waiting process from a sleeping one")
    source = answering_after(only_once("import time; [time.sleep(0.1) for _ in range(5)]"))
    command = [sys.executable, "-m", "bayeslab", "mark", source, "--out", OUT, "--timeout", "3"]
    marker = psutil.Popen([*command, FREE], stdout=subprocess.DEVNULL)
    while not Path("struck").exists():
        assert marker.poll() is None
        time.sleep(0.01)
    stopped = [marker] * (who == "everything") + marker.children(recursive=True)
    for process in stopped:
        process.suspend()
    time.sleep(4)
    for process in stopped:
        process.resume()
    assert marker.wait(120) == 0
    (row,) = read_table(OUT / "marks.csv")
    assert (row["score"], row["status"]) == ("13", "ok")


PRESS_CTRL_C = """
import ctypes, os, sys, threading, time
from bayeslab_tools.cli import main

def press():
    while not os.path.exists("struck"):
        time.sleep(0.05)
    ctypes.windll.kernel32.GenerateConsoleCtrlEvent(0, 0)

ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
threading.Thread(target=press, daemon=True).start()
sys.exit(main(["mark", "in", "--out", "out", "--no-sandbox"]))
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "win32", reason="Windows sends Ctrl-C to a whole console")
def test_ctrl_c_on_windows_stores_no_mark():
    source = answering_after(only_once("import time; [time.sleep(0.1) for _ in range(150)]"))
    command = [sys.executable, "-c", PRESS_CTRL_C]
    run = subprocess.run(command, creationflags=subprocess.CREATE_NO_WINDOW, capture_output=True)
    assert run.returncode == 130
    assert mark(source, OUT, FREE)["ann"]["score"] == "13"
