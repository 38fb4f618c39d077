"""The process in which a student's code runs. It is sent code and inputs, but never an answer.

Requests and replies are lines of JSON. A request is {"run": code, "line": n}, {"keep": label} to
remember the variables as they stand, {"read": name, "at": label} for a value, {"checked": number}
for the answers that `check` was given, or {"call": name, "inputs": [...], "at": label}.
"""

import __future__

import ast
import builtins
import getpass
import inspect
import io
import json
import linecache
import os
import sys
import tempfile
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bayeslab_tutor import plain_answers, verdicts

FLOOD_CHARACTERS = 1_000_000
MOST_FILE_BYTES = 200_000_000
MOST_CHECKS = 30  # that are remembered, for each question

Confine = Callable[[str], None]  # given the scratch folder


class _Drain(io.TextIOBase):
    """Discards what is printed, and raises the alarm once if that is a flood."""

    encoding = "utf-8"

    def __init__(self, alarm: Callable[[], None]) -> None:
        self.written = 0
        self.buffer = open(os.devnull, "wb")  # noqa: SIM115 (it lasts as long as the process)
        self._alarm = alarm

    def write(self, text: str) -> int:
        if self.written <= FLOOD_CHARACTERS < self.written + len(text):
            self._alarm()
        self.written += len(text)
        return len(text)

    def fileno(self) -> int:
        return self.buffer.fileno()

    def close(self) -> None:
        """Stay open for the next cell."""


class _Shell:
    """Stands in for IPython. Only magics that can define something have any effect.

    In particular `!pip install` must not change the lecturer's own environment.
    """

    def __init__(self, variables: dict[str, Any]) -> None:
        self._variables = variables

    def run_line_magic(self, name: str, line: str) -> Any:
        if name == "run" and line.strip().endswith(".py"):
            exec(Path(line.strip()).read_text(encoding="utf-8"), self._variables)
        if name == "pylab":
            from IPython.core.pylabtools import import_pylab

            import_pylab(self._variables, import_all="--no-import-all" not in line)
        if name != "time":
            return None
        scope = self._variables, sys._getframe(1).f_locals
        try:
            expression = compile(line, "<timed>", "eval")
        except SyntaxError:
            return exec(line, *scope)
        return eval(expression, *scope)

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        if name == "writefile":
            with open(Path(line.split()[-1]).name, "a" if "-a " in line else "w") as file:
                file.write(body)

    def __getattr__(self, name: str) -> Callable[..., list[str]]:
        return lambda *arguments, **options: []


class _Notebook:
    def __init__(self) -> None:
        # Keep this module alive, though the student's takes its place as __main__.
        self._own_module = sys.modules["__main__"]
        sys.modules["__main__"] = types.ModuleType("__main__")
        self._variables = vars(sys.modules["__main__"])
        self._kept: dict[str, dict[str, Any]] = {}
        self._checked: dict[str, list[Any]] = {}
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self._steps = 0
        shell = _Shell(self._variables)
        tutor = dict.fromkeys(("ask", "explain", "exercise", "question"), _ignore)
        self._variables.update(tutor, check=self._check, get_ipython=lambda: shell)

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        if "keep" in request:
            self._kept[request["keep"]] = dict(self._variables)
            return {}
        if "run" in request:
            return self._run("\n" * (request["line"] - 1) + request["run"] + "\n")
        if "read" in request:
            return verdicts.call(self._kept[request["at"]].get, [request["read"]])
        if "checked" in request:
            return {"value": self._checked.get(request["checked"], [])}
        self._variables.clear()
        self._variables.update(self._kept[request["at"]])
        function = self._variables.get(request["call"])
        if not callable(function):
            return {}
        return {"outcomes": [verdicts.call(function, case) for case in request["inputs"]]}

    def _check(self, function: Any = None, answer: Any = ..., *_: Any, **options: Any) -> None:
        """Say nothing, but remember the answer: some students type it only here."""
        if isinstance(function, int | str):
            answers = self._checked.setdefault(str(function), [])
            answers[:] = [*answers, plain_answers.plain(answer)][-MOST_CHECKS:]

    def _run(self, source: str) -> dict[str, Any]:
        self._steps += 1
        name = f"cell-step-{self._steps}"
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        try:
            code = compile(source, name, "exec", self._flags, dont_inherit=True)
            self._flags |= code.co_flags & __future__.annotations.compiler_flag
            result = eval(code, self._variables)
            if code.co_flags & inspect.CO_COROUTINE:
                import asyncio

                asyncio.run(result)
        except BaseException as error:
            return verdicts.failure(error)
        return {}


def _ignore(*arguments: Any, **options: Any) -> None:
    pass


def _nobody_there(*arguments: Any, **options: Any) -> str:
    raise EOFError("input() has nobody to answer it during marking")


def _limit(megabytes: int) -> None:
    """The guard watches memory everywhere; these limits also stop one huge request at once."""
    if sys.platform == "win32":
        return
    import resource

    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: MOST_FILE_BYTES}
    if sys.platform == "linux":  # with room for what libraries reserve and never touch
        limits[resource.RLIMIT_DATA] = (megabytes + 500) * 10**6
    for kind, wanted in limits.items():
        allowed = resource.getrlimit(kind)[1]
        limit = wanted if allowed == resource.RLIM_INFINITY else min(wanted, allowed)
        resource.setrlimit(kind, (limit, limit))


def prepare(settings: dict[str, Any]) -> Confine:
    """Do the slow part of confining. If that fails, each worker reports it and runs nothing."""
    if settings["private"] is None:
        return _ignore
    try:
        from bayeslab_tools.marking.running.sandbox.confinement import Confinement

        return Confinement(map(Path, settings["private"]), Path(settings["folder"])).enter
    except Exception as error:
        failure = error

    def fail(scratch: str) -> None:
        raise failure

    return fail


def serve(megabytes: int, scratch: str, confine: Confine) -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    pid = os.getpid()

    def send(reply: dict[str, Any]) -> None:
        if os.getpid() == pid:
            replies.write(json.dumps(reply).encode() + b"\n")
            replies.flush()

    os.chdir(scratch)
    os.environ.update(dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), scratch))
    tempfile.tempdir = None  # in case it was worked out before the fork
    _limit(megabytes)
    try:
        confine(scratch)
    except Exception as error:
        send({"failure": str(error).rstrip(".")})
        os._exit(1)
    notebook = _Notebook()
    drain = _Drain(lambda: send({"flood": True}))
    sys.stdout = sys.stderr = drain
    sys.path.insert(0, os.getcwd())
    vars(builtins).update(input=_nobody_there, display=_ignore, exit=sys.exit, quit=sys.exit)
    getpass.getpass = _nobody_there
    send({"pid": pid})
    for line in requests:
        drain.written = 0
        reply = notebook.answer(json.loads(line))
        if os.getpid() != pid:  # the student's code forked, and this is the copy
            break
        send(reply)
    os._exit(0)


if __name__ == "__main__":
    _settings = json.loads(sys.argv[1])
    serve(_settings["megabytes"], sys.argv[2], prepare(_settings))
