"""Start a guard, and with it a worker, in the quickest way that the platform allows."""

import contextlib
import os
import socket
import subprocess
import sys
import threading
from typing import IO, Protocol

import psutil

from bayeslab_tools.errors import CourseError

_PYTHON = [sys.executable, "-P", "-m"]
_PACKAGE = "bayeslab_tools.marking.running"
# Or Ctrl-C would reach the students' code: CREATE_NEW_PROCESS_GROUP and CREATE_NO_WINDOW.
_OWN_CONSOLE = 0x200 | 0x8000000


class Guard(Protocol):
    """What the marker uses of a `psutil.Popen`."""

    pid: int
    stdin: IO[bytes]
    stdout: IO[bytes]

    def wait(self, timeout: float | None = None) -> int: ...


class _Spawner:
    """A new Python for each guard, where there is no fork that is safe."""

    def __init__(self, settings: str, environment: dict[str, str]) -> None:
        self._settings, self._environment = settings, environment

    def start(self, scratch: str) -> Guard:
        return psutil.Popen(
            [*_PYTHON, f"{_PACKAGE}.guard", self._settings, scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self._environment,
            start_new_session=True,
            creationflags=_OWN_CONSOLE if sys.platform == "win32" else 0,
        )

    def close(self) -> None:
        """Nothing outlasts the guards."""


class _Forker:
    """The marker's end of fork_server.py."""

    def __init__(self, settings: str, environment: dict[str, str]) -> None:
        self._orders, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._lock = threading.Lock()
        with theirs:
            self._server = subprocess.Popen(
                [*_PYTHON, f"{_PACKAGE}.fork_server", settings],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env=environment,
                start_new_session=True,
            )

    def start(self, scratch: str) -> Guard:
        (its_input, requests), (replies, its_output) = os.pipe(), os.pipe()
        news, its_news = socket.socketpair(type=socket.SOCK_SEQPACKET)
        theirs = [its_input, its_output, its_news.detach()]
        with self._lock, contextlib.suppress(OSError):  # a dead server is noticed by its silence
            socket.send_fds(self._orders, [os.fsencode(scratch)], theirs)
        for descriptor in theirs:
            os.close(descriptor)
        return _ForkedGuard(os.fdopen(requests, "wb"), os.fdopen(replies, "rb"), news)

    def close(self) -> None:
        self._orders.close()
        self._server.wait()


class _ForkedGuard:
    """It is not the marker's child, so it sends its pid, and at the end its exit code."""

    def __init__(self, stdin: IO[bytes], stdout: IO[bytes], news: socket.socket) -> None:
        self.stdin, self.stdout, self._news = stdin, stdout, news
        self._code: int | None = None
        if not (pid := news.recv(20)):
            raise CourseError("the process that starts the students' code has stopped: run again")
        self.pid = int(pid)

    def wait(self, timeout: float | None = None) -> int:
        if self._code is None:
            self._news.settimeout(timeout)
            try:
                self._code = int(self._news.recv(20) or -1)
            except TimeoutError:
                raise psutil.TimeoutExpired(timeout) from None
            self._news.close()
        return self._code


Starter = _Forker if sys.platform == "linux" else _Spawner
