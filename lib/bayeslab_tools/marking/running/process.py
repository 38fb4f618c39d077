"""Put requests to a guarded worker with a deadline, and stop it."""

import contextlib
import json
import os
import queue
import signal
import sys
import threading
import time
from dataclasses import dataclass
from typing import Any

import psutil

from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking.running import guard
from bayeslab_tools.marking.running.starting import Guard

START_SECONDS = 120
MOST_REPLY_BYTES = 50_000_000
_TICK = 0.05


@dataclass(frozen=True)
class RunLimits:
    seconds: float
    megabytes: int


class Stopped(Exception):
    """The worker is no use any more. `status` is for marks.csv, and the text for the student."""

    def __init__(self, status: str, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class Cancelled(Exception):
    """The lecturer has interrupted the run."""


class CouldNotStart(CourseError):
    """No student's code has run, so no student is to blame."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"a marking process could not start: {cause}")
        self.cause = cause


class Process:
    def __init__(self, started: Guard, limits: RunLimits, cancel: threading.Event) -> None:
        self.flooded = False  # during the latest request
        self.seconds = 0.0  # that it took
        self._worker: psutil.Process | None = None
        self._guard, self._limits, self._cancel = started, limits, cancel
        self._replies: queue.Queue[bytes] = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()
        try:
            greeting = self._reply(START_SECONDS)
            if "failure" in greeting:
                raise CouldNotStart(greeting["failure"])
            with contextlib.suppress(psutil.Error):
                self._worker = psutil.Process(greeting["pid"]) if sys.platform == "linux" else None
        except BaseException as error:
            self.stop()
            if isinstance(error, Stopped):
                raise CouldNotStart(f"it {error}") from None
            raise

    def ask(self, request: dict[str, Any], seconds: float) -> dict[str, Any]:
        self.flooded = False
        # From a thread, since a long request blocks if the worker has stopped listening.
        threading.Thread(target=self._send, args=(request,), daemon=True).start()
        return self._reply(seconds)

    def stop(self) -> None:
        with contextlib.suppress(psutil.Error):
            if self._worker:
                self._worker.kill()
            else:
                guard.kill_descendants(psutil.Process(self._guard.pid))
        with contextlib.suppress(psutil.TimeoutExpired):
            self._guard.wait(5)  # it rounds up any strays, and then leaves
        with contextlib.suppress(OSError, psutil.Error):
            if sys.platform == "win32":
                psutil.Process(self._guard.pid).kill()
            else:
                os.killpg(self._guard.pid, signal.SIGKILL)
        self._guard.wait()
        with contextlib.suppress(OSError):
            self._guard.stdin.close()

    def out_of_memory(self) -> Stopped:
        return Stopped("out of memory", f"needed more than {self._limits.megabytes} MB of memory")

    def _send(self, request: dict[str, Any]) -> None:
        with contextlib.suppress(OSError, ValueError):  # a dead worker is noticed by its silence
            self._guard.stdin.write(json.dumps(request).encode() + b"\n")
            self._guard.stdin.flush()

    def _listen(self) -> None:
        with self._guard.stdout as stream:
            while (line := stream.readline(MOST_REPLY_BYTES)).endswith(b"\n"):
                self._replies.put(line)
                if self._replies.qsize() > 1000:  # nobody asked for these
                    break
        self._replies.put(b"")

    def _reply(self, seconds: float) -> dict[str, Any]:
        self.seconds, last = 0.0, time.monotonic()
        worked = self._processor_seconds()
        while self.seconds < seconds or not self._replies.empty():
            if self._cancel.is_set():
                raise Cancelled
            try:
                reply = json.loads(self._replies.get(timeout=_TICK))
            except queue.Empty:
                reply = {"waiting": True}
            except (ValueError, RecursionError):
                reply = None
            # Time in which the marker was suspended, or the machine busy, is not the student's.
            before, worked = worked, self._processor_seconds()
            passed, last = min(time.monotonic() - last, 5 * _TICK), time.monotonic()
            if self._is_kept_waiting():
                passed = min(passed, max(worked - before, passed / 10))
            self.seconds += passed
            if reply == {"waiting": True}:
                continue
            if not isinstance(reply, dict):
                raise self._cause_of_death()
            if "flood" not in reply:
                return reply
            self.flooded = True
            if self.seconds > seconds:
                break
        raise Stopped("timeout", f"was still running after {self._limits.seconds:g} seconds")

    def _processor_seconds(self) -> float:
        with contextlib.suppress(psutil.Error):
            return sum(self._worker.cpu_times()[:2]) if self._worker else 0.0
        return 0.0

    def _is_kept_waiting(self) -> bool:
        """Whether it would run if it could. Only Linux tells that from sleeping."""
        with contextlib.suppress(psutil.Error):
            return self._worker is not None and self._worker.status() != psutil.STATUS_SLEEPING
        return False

    def _cause_of_death(self) -> Stopped:
        with contextlib.suppress(psutil.TimeoutExpired):
            if self._guard.wait(2) == guard.OUT_OF_MEMORY:
                return self.out_of_memory()
        return Stopped("crashed", "made Python itself stop (a dead kernel)")
