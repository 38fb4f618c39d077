"""A student's notebook as it runs: if a step kills the process, the rest is rebuilt without it."""

import threading
from typing import Any

from bayeslab_tools.marking.running.launcher import Launcher
from bayeslab_tools.marking.running.process import START_SECONDS, Process, Stopped


class Session:
    def __init__(self, scratch: str, launcher: Launcher, cancel: threading.Event) -> None:
        self.flooded = False  # during the latest request
        self.seconds = 0.0  # that the latest request took, not counting any rebuilding
        self.was_struck = False  # by something that may not have been the student's code
        self._scratch, self._launcher, self._cancel = scratch, launcher, cancel
        self._history: list[tuple[dict[str, Any], float]] = []
        self._process: Process | None = None

    def ask(self, request: dict[str, Any], seconds: float) -> dict[str, Any]:
        """The worker's reply. After Stopped, the next request starts a new worker."""
        process = self._process or self._rebuild()
        try:
            reply = process.ask(request, seconds)
            if _ran_out_of_memory(reply):  # what it took is probably still held
                raise process.out_of_memory()
        except Stopped as stop:
            self.was_struck |= stop.status == "crashed"
            self.close()
            raise
        finally:
            self.flooded, self.seconds = process.flooded, process.seconds
        self.was_struck |= reply.get("error") == "KeyboardInterrupt"
        if "call" not in request:
            self._history.append((request, seconds))
        return reply

    def keep(self, label: str) -> None:
        """Remember the variables as they stand, to call functions among them later."""
        try:
            self.ask({"keep": label}, START_SECONDS)
        except Stopped:  # a thread or a timer of the student's struck between two steps
            self._history.append(({"keep": label}, START_SECONDS))

    def close(self) -> None:
        if self._process:
            process, self._process = self._process, None
            process.stop()

    def _rebuild(self) -> Process:
        while True:
            self._process = self._launcher.start(self._scratch, self._cancel)
            for position, (request, seconds) in enumerate(self._history):
                try:
                    self._process.ask(request, seconds + self._launcher.limits.seconds)
                except Stopped:  # it got through once, but only by luck
                    self.was_struck = True
                    del self._history[position]
                    self.close()
                    break
            else:
                return self._process


def _ran_out_of_memory(reply: dict[str, Any]) -> bool:
    outcomes = reply.get("outcomes")
    return any(
        isinstance(outcome, dict) and str(outcome.get("error")).startswith("MemoryError")
        for outcome in (outcomes if isinstance(outcomes, list) else [reply])
    )
