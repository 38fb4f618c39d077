"""What a confined worker can reach. Every target is a decoy or a listener made by the test."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking.running import launcher as launching
from bayeslab_tools.marking.running import starting
from bayeslab_tools.marking.running.launcher import Launcher
from bayeslab_tools.marking.running.process import RunLimits
from support.marking import FILE, NOTEBOOKS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox is tested on Linux")
LIMITS = RunLimits(60, 2000)
IMPORTS = "import os, pathlib, resource, shutil, socket, subprocess, sys"


@contextmanager
def worker_of(launcher):
    """A function that runs code in a new worker, and returns the error or ""."""
    with tempfile.TemporaryDirectory(dir=launcher.folder) as scratch:
        process = launcher.start(scratch, threading.Event())

        def run(code):
            return process.ask({"run": f"{IMPORTS}\n{code}", "line": 1}, 120).get("error", "")

        run.scratch = Path(scratch)
        try:
            yield run
        finally:
            process.stop()


@pytest.fixture(scope="module")
def launchers():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DECOY_PASSWORD", "decoy")
        with Launcher(LIMITS) as confined, Launcher(LIMITS, confined=False) as free:
            yield confined, free


@pytest.fixture
def decoys(tmp_path):
    """Code that names a file, listeners and a process, none of them the student's."""
    (tmp_path / "decoy").write_text("decoy")
    (tmp_path / "decoy").chmod(0o644)
    with (
        tempfile.TemporaryDirectory() as short,
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.create_server(f"{short}/stream", family=socket.AF_UNIX) as unix,
        socket.create_server(f"\0{short}", family=socket.AF_UNIX) as abstract,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as datagram,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, env={"DECOY": "decoy"}) as process,
    ):
        udp.bind(("127.0.0.1", 0))
        datagram.bind(f"{short}/datagram")
        listeners = {"tcp": tcp, "udp": udp, "unix": unix, "abstract": abstract, "gram": datagram}
        names = {name: each.getsockname() for name, each in listeners.items()}
        names |= {"decoy": str(tmp_path / "decoy"), "folder": str(tmp_path), "pid": process.pid}
        yield f"globals().update({names!r})"


FORBIDDEN = {
    "read": "open(decoy).read()",
    "overwrite": "import numpy; numpy.savetxt(decoy, [1])",
    "make": "open(folder + '/new', 'w')",
    "delete": "os.remove(decoy)",
    "move": "os.rename(decoy, folder + '/moved')",
    "truncate": "os.truncate(decoy, 0)",
    "truncate_on_opening": "os.open(decoy, os.O_RDONLY | os.O_TRUNC)",
    "list": "os.listdir(folder)",
    "symbolic_link": "os.symlink(decoy, 'link'); open('link').read()",
    "through_proc": "open('/proc/self/root' + decoy).read()",
    "environment_of_a_process": "open(f'/proc/{pid}/environ').read()",
    "command_of_a_process": "open(f'/proc/{pid}/cmdline').read()",
    "signal": "os.kill(pid, 0)",
    "limits_of_a_process": "resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))",
    "shipped_solutions": f"open({str(NOTEBOOKS / 'solutions' / FILE)!r}).read()",
    "tcp": "socket.create_connection(tcp)",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', udp)",
    "unix_socket": "socket.socket(socket.AF_UNIX).connect(unix)",
    "abstract_socket": "socket.socket(socket.AF_UNIX).connect(abstract)",
    "datagram_pair": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', gram)",
    "child": "said = subprocess.run(['cat', decoy], capture_output=True, env={}).stderr\n"
    "if b'Permission denied' in said: raise PermissionError",
}


@pytest.mark.parametrize("deed", FORBIDDEN)
def test_it_is_refused_in_the_sandbox_and_works_outside(launchers, decoys, tmp_path, deed):
    confined, free = launchers
    with worker_of(confined) as run:
        assert run(f"{decoys}\n{FORBIDDEN[deed]}").startswith("PermissionError")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["decoy"]
    with worker_of(free) as run:
        assert run(f"{decoys}\n{FORBIDDEN[deed]}") == ""


def test_a_files_permissions_cannot_be_changed(launchers, decoys, tmp_path):
    with worker_of(launchers[0]) as run:
        assert run(f"{decoys}\nos.chmod(decoy, 0)") == ""
    assert (tmp_path / "decoy").stat().st_mode & 0o777 == 0o644


def test_students_who_run_at_once_are_kept_apart(launchers):
    with worker_of(launchers[0]) as ann, worker_of(launchers[0]) as ben:
        assert ann("open('work', 'w').write('decoy'); import numpy; numpy.mine = 1") == ""
        assert ben(f"open({str(ann.scratch / 'work')!r})").startswith("PermissionError")
        assert ben("os.listdir('..')").startswith("PermissionError")
        assert ben("import numpy; numpy.mine").startswith("AttributeError")


def test_a_worker_inherits_no_variable_descriptor_or_privilege(launchers):
    with worker_of(launchers[0]) as run:
        pid = int(run("raise Exception(os.getpid())").split()[-1])
        assert run("os.environ['DECOY_PASSWORD']").startswith("KeyError")
        assert b"DECOY" not in Path(f"/proc/{pid}/environ").read_bytes()
        opened = [os.readlink(path) for path in Path(f"/proc/{pid}/fd").iterdir()]
        assert [name[:5] for name in opened if name != os.devnull] == ["pipe:"] * 2
        privileges = Path(f"/proc/{pid}/status").read_text().partition("CapPrm:")[2].split()[0]
        assert int(privileges, 16) in (0, 2)


HONEST = """
import asyncio, importlib.metadata, tempfile, zoneinfo
import matplotlib.pyplot as plt, numpy as np, pandas as pd, scipy.optimize, scipy.stats
import bayeslab.datasets

assert scipy.stats.norm.cdf(0) == 0.5
pd.DataFrame({"x": [1, 2]}).to_csv("table.csv")
assert pd.read_csv("table.csv").x.sum() == 3
plt.plot([1, 2]); plt.title(r"$\\theta$"); plt.savefig("figure.png")
np.savetxt(pathlib.Path.home() / "results.csv", [1])
with tempfile.TemporaryDirectory() as folder:
    pathlib.Path(folder, "empty").touch()
    shutil.copy2("table.csv", folder)
    shutil.move(folder + "/empty", "moved")
assert importlib.metadata.version("numpy") == np.__version__
asyncio.run(asyncio.sleep(0))
subprocess.run([sys.executable, "-c", "import numpy, bayeslab"], check=True)
for path in pathlib.Path(bayeslab.__file__).with_name("data").iterdir():
    assert path.read_bytes()
for name in bayeslab.__all__:
    getattr(bayeslab, name)
"""


@pytest.mark.slow
def test_honest_code_works(launchers):
    with worker_of(launchers[0]) as run:
        assert run(HONEST) == ""
        assert {"figure.png", "results.csv", "moved"} <= set(os.listdir(run.scratch))


def test_private_folders_among_pythons_own_are_left_out(tmp_path, monkeypatch):
    """An installed wheel, inside the home folder, with marks and a temporary folder in it."""
    home = tmp_path / "home"
    packages = home / "python/site-packages"
    shutil.copytree(NOTEBOOKS.parent / "lib/bayeslab", packages / "bayeslab")
    secrets = [
        packages / "bayeslab/notebooks/solutions/decoy",
        packages / "course/marks/decoy",
        packages / "temporary/decoy",
        home / "decoy.py",
        home / "project/decoy",
    ]
    public = [packages / "course/__init__.py", home / "project/mine.py", packages / "a.dist-info/a"]
    for path in secrets + public:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("")
    (packages / "shortcut").symlink_to(home)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PYTHONPATH", f"{packages}:{home}:{home / 'project'}")
    monkeypatch.setattr(tempfile, "tempdir", str(packages / "temporary"))
    with Launcher(LIMITS, [packages / "course/marks"]) as launcher, worker_of(launcher) as run:
        for path in secrets:
            assert run(f"open({str(path)!r})").startswith("PermissionError"), path
        imports = "import importlib; importlib.invalidate_caches(); import course, mine, bayeslab"
        assert run(imports) == ""
        assert run(f"assert bayeslab.__file__.startswith({str(packages)!r})") == ""
        assert run(f"subprocess.run([sys.executable, '-c', {imports!r}], check=True)") == ""
    assert os.listdir(packages / "temporary") == ["decoy"]


def test_an_older_kernel_still_keeps_signals_and_truncation_out(launchers, decoys):
    """The filter alone, without Landlock."""
    with worker_of(launchers[1]) as run:
        module = "bayeslab_tools.marking.running.sandbox.system_calls"
        assert run(f"{decoys}\nfrom {module} import restrict\nrestrict(False)") == ""
        for deed in ("signal", "truncate", "truncate_on_opening", "tcp", "udp", "abstract_socket"):
            assert run(FORBIDDEN[deed]).startswith("PermissionError"), deed
        assert run("os.kill(os.getpid(), 0); open('mine', 'w')") == ""


BROKEN = {
    "import nono_py; nono_py.apply_seccomp = lambda _: None": "not forbidden to read a file",
    "import pyseccomp; pyseccomp.SyscallFilter.load = lambda _: None": "to use a Unix socket",
    "import sys; sys.modules['nono_py'] = None": "nono_py",
}


@pytest.mark.parametrize("fault", BROKEN)
def test_a_sandbox_that_does_not_hold_stops_the_run(tmp_path, monkeypatch, fault):
    (tmp_path / "sitecustomize.py").write_text(fault)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    before = set(psutil.Process().children())
    with pytest.raises(CourseError, match=f"(?s){BROKEN[fault]}.*--no-sandbox"), Launcher(LIMITS):
        pass
    assert set(psutil.Process().children()) == before


def test_windows_is_told_how_to_go_on(monkeypatch):
    monkeypatch.setattr(launching.sys, "platform", "win32")
    with pytest.raises(CourseError, match="(?s)WSL.*--no-sandbox"), Launcher(LIMITS):
        pass


def test_workers_that_are_not_forked_are_confined_too(monkeypatch):
    """As they are started on macOS. Entering the launcher is the proof."""
    monkeypatch.setattr(starting, "Starter", starting._Spawner)
    with Launcher(LIMITS) as launcher:
        assert list(launcher.folder.glob("python-*"))
