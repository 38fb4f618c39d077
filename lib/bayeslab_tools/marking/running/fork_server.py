"""Load numpy and the sandbox once, and fork a guard for each order from the marker. Linux only.

The imports take longer than most notebooks do. The marker cannot fork itself, as it holds the
answers. This process never sees an answer or a student's code.
"""

import contextlib
import json
import os
import shutil
import socket
import sys
import traceback
from typing import Any, NoReturn

import psutil

from bayeslab_tools.marking.running import guard, worker


def serve(settings: dict[str, Any]) -> None:
    orders = socket.socket(fileno=os.dup(0))
    confine = worker.prepare(settings)
    while True:
        scratch, descriptors, *_ = socket.recv_fds(orders, 10_000, 3)
        if not scratch:  # the marker has finished, or was killed
            break
        if not os.fork():
            orders.close()
            _be_a_guard(settings, os.fsdecode(scratch), confine, *descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        with contextlib.suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
    # Unless each guard is waited for, `time` leaves out what the students' code used.
    psutil.wait_procs(psutil.Process().children(), timeout=5)
    shutil.rmtree(settings["folder"], ignore_errors=True)


def _be_a_guard(
    settings: dict[str, Any],
    scratch: str,
    confine: worker.Confine,
    requests: int,
    replies: int,
    news: int,
) -> NoReturn:
    try:
        os.setsid()
        os.dup2(requests, 0)
        os.dup2(replies, 1)
        os.write(news, b"%d" % os.getpid())
        process = guard.fork_worker(lambda: worker.serve(settings["megabytes"], scratch, confine))
        code = guard.watch(process, settings, scratch)
        with contextlib.suppress(BrokenPipeError):
            os.write(news, b"%d" % code)
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)


if __name__ == "__main__":
    serve(json.loads(sys.argv[1]))
    os._exit(0)  # the marker is waiting, and there is nothing to tidy
