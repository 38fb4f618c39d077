"""Stands between the marker and a worker, so that nothing outlives either of them.

It runs no student code itself. It ends the worker and all that the worker started when they use
too much memory, when the worker stops, or when the marker has gone, even if that was killed.
"""

import contextlib
import ctypes
import json
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any

import psutil

OUT_OF_MEMORY = 77  # an exit code
_PR_SET_CHILD_SUBREAPER = 36

Worker = tuple[int, Callable[[], object]]  # its pid, and a function that waits for its end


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


def spawn_worker(settings: str, scratch: str) -> Worker:
    module = "bayeslab_tools.marking.running.worker"
    command = [sys.executable, "-P", "-m", module, settings, scratch]
    worker = subprocess.Popen(command, stdin=sys.stdin, stdout=sys.stdout)
    return worker.pid, worker.wait


def fork_worker(serve: Callable[[], None]) -> Worker:
    # Adopt orphans, so that a detached process is still found.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    if not (pid := os.fork()):
        last = max(map(int, os.listdir("/proc/self/fd")))
        os.closerange(3, last + 1)  # what is open already escapes a sandbox
        serve()

    def wait() -> None:
        with contextlib.suppress(ChildProcessError):
            os.waitpid(pid, 0)

    return pid, wait


def watch(worker: Worker, settings: dict[str, Any], scratch: str) -> int:
    marker, guard = psutil.Process(settings["marker"]), psutil.Process()
    pid, wait = worker
    family = [psutil.Process(pid)]
    waiter = threading.Thread(target=wait, daemon=True)
    waiter.start()
    too_big, ticks = False, 0
    while waiter.is_alive() and _is_alive(marker) and not too_big:
        waiter.join(0.1)
        ticks += 1
        if ticks % 5 == 0:  # this reads about every process on the machine
            family = guard.children(recursive=True)
        too_big = _bytes_in_use(family) > settings["megabytes"] * 10**6
    for _ in range(20):  # a process may start another while it is being killed
        if not (dying := kill_descendants(guard)):
            break
        psutil.wait_procs(dying, timeout=0.2)
    if not _is_alive(marker):
        shutil.rmtree(scratch, ignore_errors=True)
    return OUT_OF_MEMORY if too_big else 0


if __name__ == "__main__":
    os._exit(watch(spawn_worker(*sys.argv[1:]), json.loads(sys.argv[1]), sys.argv[2]))
