"""Stands between the marker and a worker, so that nothing outlives either of them.

It runs no student code itself. It ends the worker and all that the worker started when they use
too much memory, when the worker stops, or when the marker has gone, even if that was killed.
"""

import contextlib
import ctypes
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable
from importlib import import_module

import psutil

OUT_OF_MEMORY = 77  # an exit code
_PR_SET_CHILD_SUBREAPER = 36
_WORKER = "import sys; from bayeslab_tools.marking.worker import serve; serve(int(sys.argv[1]))"


def kill_descendants(ancestor: psutil.Process) -> list[psutil.Process]:
    descendants = []
    with contextlib.suppress(psutil.Error):
        descendants = ancestor.children(recursive=True)
    for process in descendants:
        with contextlib.suppress(psutil.Error):
            process.kill()
    return descendants


def _bytes_in_use(processes: list[psutil.Process]) -> int:
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _start_worker(megabytes: int, scratch: str) -> tuple[int, Callable[[], object]]:
    """Its pid, and a function that waits for its end."""
    if sys.platform != "linux":
        command = [sys.executable, "-P", "-c", _WORKER, str(megabytes)]
        worker = subprocess.Popen(command, stdin=sys.stdin, stdout=sys.stdout, cwd=scratch)
        return worker.pid, worker.wait
    # Adopt orphans, so that a detached process is still found.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    if not (pid := os.fork()):  # a second start of Python would be a fifth of a notebook's time
        os.chdir(scratch)
        import_module("bayeslab_tools.marking.running.worker").serve(megabytes)

    def wait() -> None:
        with contextlib.suppress(ChildProcessError):
            os.waitpid(pid, 0)

    return pid, wait


def watch(marker_pid: int, megabytes: int, scratch: str) -> int:
    marker, guard = psutil.Process(marker_pid), psutil.Process()
    pid, wait = _start_worker(megabytes, scratch)
    family = [psutil.Process(pid)]
    waiter = threading.Thread(target=wait, daemon=True)
    waiter.start()
    too_big, ticks = False, 0
    while waiter.is_alive() and _is_alive(marker) and not too_big:
        waiter.join(0.1)
        ticks += 1
        if ticks % 5 == 0:  # this reads about every process on the machine
            family = guard.children(recursive=True)
        too_big = _bytes_in_use(family) > megabytes * 10**6
    for _ in range(20):  # a process may start another while it is being killed
        if not (dying := kill_descendants(guard)):
            break
        psutil.wait_procs(dying, timeout=0.2)
    if not _is_alive(marker):
        shutil.rmtree(scratch, ignore_errors=True)
    return OUT_OF_MEMORY if too_big else 0


if __name__ == "__main__":
    os._exit(watch(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]))
