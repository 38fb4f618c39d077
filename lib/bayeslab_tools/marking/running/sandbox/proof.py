"""Before any student's code runs, let a confined worker try to reach decoys of our own."""

import contextlib
import os
import socket
import tempfile
from collections.abc import Callable
from pathlib import Path

from bayeslab_tools.marking.running.process import START_SECONDS, Process, Stopped

_MUST_WORK = {
    "import Python's packages": "import decimal, numpy.random, bayeslab.datasets",
    "use its scratch folder": "open('note', 'w').close(); open('note').close()",
}


def flaw(start: Callable[[str], Process], folder: Path, solutions: Path) -> str:
    """What is wrong with the confinement of a worker from `start`, or "" if nothing is."""
    with contextlib.ExitStack() as stack:
        scratch, decoys = (
            stack.enter_context(tempfile.TemporaryDirectory(dir=folder)) for _ in range(2)
        )
        forbidden = _on_files(Path(decoys), solutions) | _on_sockets(Path(decoys), stack)
        try:
            worker = start(scratch)
            stack.callback(worker.stop)

            def error_from(code: str) -> str:
                request = {"run": f"import os, socket\n{code}", "line": 1}
                return worker.ask(request, START_SECONDS).get("error", "")

            for deed, code in forbidden.items():
                error = error_from(code)
                if not error.startswith("PermissionError"):  # any other failure proves nothing
                    return f"a trial was not forbidden to {deed}" + (f" ({error})" if error else "")
            for deed, code in _MUST_WORK.items():
                if error := error_from(code):
                    return f"a trial could not {deed} ({error})"
        except Stopped as stop:
            return f"a trial {stop}"
    return ""


def _on_files(decoys: Path, solutions: Path) -> dict[str, str]:
    (decoys / "decoy").write_text("decoy")
    decoy = repr(str(decoys / "decoy"))
    deeds = {
        "read a file": f"open({decoy})",
        "change a file": f"open({decoy}, 'a')",
        "make a file": f"open({decoy} + '2', 'w')",
        "list a folder": f"os.listdir({str(decoys)!r})",
        "delete a file": f"os.remove({decoy})",
        "signal the marker": f"os.kill({os.getpid()}, 0)",  # 0 only asks whether it could
    }
    if solutions.is_dir():
        deeds["list the shipped solutions"] = f"os.listdir({str(solutions)!r})"
    return deeds


def _on_sockets(decoys: Path, stack: contextlib.ExitStack) -> dict[str, str]:
    deeds = {}
    for name, family, kind, address in (
        ("TCP", socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
        ("UDP", socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
        ("a Unix socket", socket.AF_UNIX, socket.SOCK_STREAM, str(decoys / "s")),
    ):
        listener = stack.enter_context(socket.socket(family, kind))
        with contextlib.suppress(OSError):  # a long path, say: the trial must still be forbidden
            listener.bind(address)
            address = listener.getsockname()
            if kind == socket.SOCK_STREAM:
                listener.listen()
        opened = f"with socket.socket({family:d}, {kind:d}) as s"
        deeds[f"use {name}"] = f"{opened}: s.connect({address!r}); s.send(b'x')"
    return deeds
