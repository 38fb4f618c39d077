"""`bayeslab refresh` on a lecturer's changes: stale numbers, `interact`, Ctrl-C and copies."""

import asyncio
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import zmq.asyncio
from jupyter_client.channels import AsyncZMQSocketChannel
from jupyter_client.session import Session
from nbformat.v4 import new_markdown_cell

from bayeslab_tools import kernel, notebook_files
from bayeslab_tools.cli import main
from support.copies import manuals_cells, save, snapshot
from support.refreshing import edit


@pytest.mark.slow
def test_with_no_arguments_it_refreshes_a_copy_and_its_private_sheets(refresh, monkeypatch, capsys):
    assert main(["refresh"]) == 1 and "no course in this folder" in capsys.readouterr().err
    save(Path("course/01_one.ipynb"), "print(1)")
    assert main(["start", "mine", "--from", "course", "--copy-only"]) == 0
    monkeypatch.chdir("mine")
    for name in ("Untitled.ipynb", "01_one.edited-1.ipynb"):
        save(Path(name), "1 / 0")
    worked = "### BEGIN HIDDEN TESTS\nprint(probability(3.5))\n### END HIDDEN TESTS"
    why = new_markdown_cell("<!-- BEGIN MARK SCHEME -->\nIt is 0.778.\n<!-- END MARK SCHEME -->")
    solutions = save(Path("private/solutions/20_odds.ipynb"), *manuals_cells(), worked, why)
    refresh()
    assert notebook_files.read(Path("01_one.ipynb")).cells[0].outputs[0].text == "1\n"
    assert "0.778" not in str(notebook_files.read(solutions).metadata)

    sheet = Path("private/exercises/20_odds.ipynb")
    edit(sheet, "raise NotImplementedError()", "return 0.5")
    edit(solutions, "(3.5)", "(4.5)")
    answered = snapshot(sheet.parent)
    assert refresh()[0].endswith(": 0.778 -> 0.818")
    assert snapshot(sheet.parent) == answered
    assert main(["start", "../theirs", "--from", ".", "--solutions", "--copy-only"]) == 0
    assert list(snapshot(Path("../theirs"))) == ["01_one.ipynb"]


INTERACT = """import matplotlib.pyplot as plt
from ipywidgets import interact

print("before")
@interact(degree=(1, 5))
def draw(degree=2):
    print("degree", degree)
    plt.plot([0, degree])
    plt.show()"""


@pytest.mark.slow
def test_what_interact_shows_is_stored_and_what_it_raises_is_a_failure(refresh, capsys):
    path = save(Path("a.ipynb"), INTERACT)
    refresh(path)
    stored = path.read_bytes()
    before, words, picture = notebook_files.read(path).cells[0].outputs
    assert (before.text, words.text) == ("before\n", "degree 2\n") and "image/png" in picture.data
    refresh(path)
    assert path.read_bytes() == stored
    save(path, "from ipywidgets import interact\ninteract(lambda n: 1 / n, n=0)")
    assert main(["refresh", str(path)]) == 1
    assert "failed with ZeroDivisionError" in capsys.readouterr().err


@pytest.mark.slow
def test_the_site_shows_what_interact_drew_and_nothing_private(refresh):
    pytest.importorskip("myst_nb")
    save(Path("course/01_one.ipynb"), new_markdown_cell("# One"), INTERACT)
    for name in ("private/solutions/01_one.ipynb", "private/02_two.ipynb", "data/private/a.csv"):
        save(Path("course", name), "print('top secret')")
    assert main(["publish", "--notebooks", "course", "--solutions", "--out", "site"]) == 0
    page = Path("site/01_one.html").read_text(encoding="utf-8")
    assert "degree 2" in page and "<img" in page and "interactive(" not in page
    assert not [name for name, file in snapshot(Path("site")).items() if b"top secret" in file]


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="it signals a process group, as a terminal does")
@pytest.mark.parametrize("moment", ["the kernel starts", "a cell runs"])
def test_ctrl_c_ends_it_with_no_traceback_and_no_kernel(tmp_path, moment):
    stubborn = """import signal, subprocess, sys, time
signal.signal(signal.SIGINT, signal.SIG_IGN)
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
open("scratch/running", "w"); time.sleep(100)"""
    paths = [save(tmp_path / name, stubborn) for name in ("01_a.ipynb", "02_b.ipynb")]
    before, scratch = [path.read_bytes() for path in paths], tmp_path / "scratch"
    scratch.mkdir()
    # A kernel that is left to shut itself down sometimes prints a traceback. This one always talks.
    (tmp_path / "talk.py").write_text("import atexit, os; atexit.register(os.write, 2, b'bye')")
    with psutil.Popen(
        [sys.executable, "-m", "bayeslab", "refresh"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": "scratch", "PYTHONSTARTUP": "talk.py"},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        while not ((scratch / "running").exists() if "cell" in moment else command.children()):
            assert command.poll() is None
            time.sleep(0.01)
        started = command.children(recursive=True)
        os.killpg(command.pid, signal.SIGINT)
        said = command.communicate(timeout=60)[1]
    assert (command.returncode, said) == (130, "\nbayeslab refresh: interrupted\n")
    assert not [p for p in started if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]
    assert [path.read_bytes() for path in paths] == before
    assert {path.name for path in scratch.iterdir()} <= {"running"}


def test_a_reply_that_came_during_a_send_is_seen_at_once():
    async def exchange():
        with zmq.asyncio.Context() as context:
            ours, theirs = context.socket(zmq.PAIR), context.socket(zmq.PAIR)
            ours.bind("inproc://kernel")
            theirs.connect("inproc://kernel")
            channel = AsyncZMQSocketChannel(ours, Session())
            kernel._look_for_replies_after_sending(channel)
            waiting = ours.poll()
            await asyncio.sleep(0.01)
            zmq.Socket.shadow(theirs.underlying).send(b"the reply")
            channel.send(channel.session.msg("comm_msg"))
            try:
                return await asyncio.wait_for(waiting, 20)
            finally:
                context.destroy(0)

    assert asyncio.run(exchange()) == zmq.POLLIN
