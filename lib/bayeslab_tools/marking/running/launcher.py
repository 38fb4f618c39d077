"""Start the workers of one marking run, each confined to a scratch folder of its own."""

import contextlib
import json
import os
import site
import sys
import tempfile
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from bayeslab_tools import notebook_files
from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking.running import starting
from bayeslab_tools.marking.running.process import CouldNotStart, Process, RunLimits
from bayeslab_tools.marking.running.sandbox import proof

_INHERITED = ("LANG", "LC_ALL", "LC_CTYPE", "TZ", "PYTHONHOME", "PYTHONNOUSERSITE", "SYSTEMROOT")
_SEARCH_PATHS = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH")
_FIXED = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    **dict.fromkeys(("USER", "USERNAME"), "student"),
    "MPLBACKEND": "Agg",
    "MPL_IGNORE_SYSTEM_FONTS": "1",  # each scratch folder has its own font cache to fill
    "PYTHONBREAKPOINT": "0",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}


class Launcher:
    """A context manager. Entering it proves the confinement, or stops with the way on.

    `private` names what must stay unreadable even if it lies among Python's own files.
    """

    def __init__(
        self, limits: RunLimits, private: Iterable[Path] = (), confined: bool = True
    ) -> None:
        self.limits, self._confined = limits, confined
        self._course = notebook_files.course_folder()
        always = (self._course, Path(os.path.expanduser("~")), Path(tempfile.gettempdir()))
        self._private = [os.path.abspath(path) for path in (*private, *always)]

    def __enter__(self) -> Self:
        if self._confined and sys.platform == "win32":
            raise _cannot_confine("Windows has no sandbox that bayeslab can use")
        with contextlib.ExitStack() as stack:
            temporary = tempfile.TemporaryDirectory(prefix="bayeslab-", ignore_cleanup_errors=True)
            self.folder = Path(stack.enter_context(temporary))
            settings = {
                "marker": os.getpid(),
                "megabytes": self.limits.megabytes,
                "folder": str(self.folder),
                "private": self._private if self._confined else None,
            }
            self._starter = starting.Starter(json.dumps(settings), _environment())
            stack.callback(self._starter.close)
            if self._confined:
                self._prove()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def start(self, scratch: str, cancel: threading.Event) -> Process:
        return Process(self._starter.start(scratch), self.limits, cancel)

    def _prove(self) -> None:
        never = threading.Event()
        try:
            flaw = proof.flaw(
                lambda scratch: self.start(scratch, never), self.folder, self._course / "solutions"
            )
        except CouldNotStart as error:
            flaw = error.cause
        if flaw:
            raise _cannot_confine(flaw)


def _environment() -> dict[str, str]:
    """A short list, since a variable may hold a password, and could be shown in the feedback."""
    kept = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    for name in _SEARCH_PATHS:
        if folders := os.environ.get(name):  # the worker runs in another folder
            kept[name] = os.pathsep.join(map(os.path.abspath, folders.split(os.pathsep)))
    return kept | _FIXED | {"PYTHONUSERBASE": site.getuserbase()}


def _cannot_confine(cause: str) -> CourseError:
    where = {
        "win32": "Install bayeslab under WSL 2 (Linux in Windows), and mark there.",
        "linux": "The sandbox needs Linux 5.13 or later with Landlock turned on, and libseccomp.",
    }.get(sys.platform, "Mark on Linux, where the sandbox has been tested.")
    return CourseError(
        f"the students' code cannot be confined here, so none was run: {cause}.\n{where}\n"
        "Or add --no-sandbox. The code can then read and change your files and use the network, "
        "so do that only in a throwaway container or virtual machine."
    )
