"""Run one submission, call its functions, and judge the answers here, outside its process."""

import builtins
import re
import tempfile
import threading
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace

from bayeslab_tools.marking.intake.submissions import Cell
from bayeslab_tools.marking.results import OTHER_DEAL, RunResult
from bayeslab_tools.marking.running import (
    leniencies,
    near_misses,
    own_numbers,
    scratch_folder,
    steps,
)
from bayeslab_tools.marking.running.launcher import Launcher
from bayeslab_tools.marking.running.process import START_SECONDS, Stopped
from bayeslab_tools.marking.running.session import Session
from bayeslab_tools.marking.running.steps import Step
from bayeslab_tools.marking.schemes import Scheme
from bayeslab_tutor import verdicts
from bayeslab_tutor.verdicts import Key, Verdict

# The release whose rules give the verdicts. A change here has every stored result marked again.
RULES = "0.3.0"
# The multiple of the cell timeout that a notebook may use before each kind of step is passed over.
_PATIENCE = {"other": 5, "assignment": 10}
_PATIENCE_FOR_DEFINITIONS = 15
# These may have worked on the student's machine, so the cell carries on past them.
_NOT_FOUND, _REFUSED = "a file or package was not found", "refused by the sandbox"
_OUR_MACHINE = {
    **dict.fromkeys(("ModuleNotFoundError", "ImportError", "FileNotFoundError"), _NOT_FOUND),
    **dict.fromkeys(("PermissionError", "URLError", "ConnectionError", "gaierror"), _REFUSED),
}
_SYNTAX = ("SyntaxError", "IndentationError", "TabError")


def examine(
    cells: list[Cell],
    scheme: Scheme,
    launcher: Launcher,
    cancel: threading.Event,
    beside: Mapping[str, bytes] | None = None,
    student_id: str = "",
) -> RunResult:
    """Mark a notebook, with the files handed in `beside` it. `student_id` replaces the typed one.

    A mishap that may have come from outside counts only if it happens twice.
    """
    seconds = launcher.limits.seconds
    for _ in range(2):
        scratch_folder.demand_room()
        with tempfile.TemporaryDirectory(
            dir=launcher.folder, ignore_cleanup_errors=True
        ) as scratch:
            plan = leniencies.plan_for(cells, scheme)
            for name in scratch_folder.fill(scratch, beside or {}):
                plan.result.note("", f"{name} could not be put beside the notebook.")
            session = Session(scratch, launcher, cancel)
            try:
                result = _Examination(plan, session, seconds).conduct()
                own_numbers.mark(plan, session, seconds, student_id)
                _doubt_our_machine(plan)
            finally:
                session.close()
            if is_full := bool(scratch_folder.NO_ROOM.search(str(result))):
                scratch_folder.demand_room(own=scratch)
        scratch_folder.demand_room()  # a student's code may have caught the error, and gone wrong
        if not (is_full or session.was_struck):
            break
    return result


def _doubt_our_machine(plan: leniencies.Plan) -> None:
    """If marks were lost, an error that the student may never have seen could be the cause."""
    result = plan.result
    if lost := [each for each in result.verdicts.values() if each["kind"] != verdicts.CORRECT]:
        said = [sentence for _, sentence in result.notes] + [each["message"] for each in lost]
        errors = re.findall(r"raised (\w+)", " ".join(said))
        result.review += sorted({_OUR_MACHINE[name] for name in errors if name in _OUR_MACHINE})


class _Examination:
    def __init__(self, plan: leniencies.Plan, session: Session, timeout: float) -> None:
        self._plan, self._session, self._timeout = plan, session, timeout
        self._result, self._steps = plan.result, plan.steps
        self._spent = 0.0
        self._outcomes: dict[str, list[verdicts.Outcome]] = {}  # of each function's first try
        self._given = [steps.split(source) for source in plan.scheme.given_code]
        self._moments: dict[str, list[str]] = {plan.name_of(name): [] for name in plan.scheme.coded}

    def conduct(self) -> RunResult:
        self._run_notebook()
        for name, exercise in self._plan.scheme.coded.items():
            key = replace(self._plan.scheme.keys[name], name=self._plan.name_of(name))
            verdict = self._mark(key)
            self._result.verdicts[name] = asdict(verdict)
            if verdict.kind in (verdicts.MISTAKE, verdicts.WRONG):
                self._describe(name, key, verdict)
            elif verdict.kind != verdicts.CORRECT and not self._plan.seen[exercise.id].number:
                sentence = f"{exercise.label} is not in this version of the sheet."
                self._result.note(OTHER_DEAL, sentence)
        return self._result

    def _run_notebook(self) -> None:
        for given in self._plan.preamble:
            self._run_cell(0, given, last_try=True)
        waiting = self._plan.code
        while waiting:  # a cell that lacks a name gets another turn after the cells below it
            left = {number: self._run_cell(number, cell) for number, cell in waiting.items()}
            left = {number: cell for number, cell in left.items() if cell}
            if left == waiting:
                break
            waiting = left
        for number, cell in waiting.items():
            self._run_cell(number, cell, last_try=True)
        self._session.keep("end")

    def _run_cell(self, number: int, cell: list[Step], last_try: bool = False) -> list[Step]:
        """Run a cell as far as its first failure. Return the steps that deserve another turn."""
        allowance, excused = self._timeout, False
        for position, step in enumerate(cell):
            if step.kind == "check":
                self._remember(step.uses)
                continue
            rest = [name for later in cell[position:] for name in later.binds]
            if self._spent > self._timeout * _PATIENCE.get(step.kind, _PATIENCE_FOR_DEFINITIONS):
                self._result.note("timeout", "The notebook was so slow that parts were skipped.")
                continue
            # The student is not to blame if the sheet's own imports are slow on a busy machine.
            is_ours = step.kind == "import" and any(step in given for given in self._given)
            try:
                request = {"run": step.code, "line": step.line}
                reply = self._session.ask(request, START_SECONDS if is_ours else allowance)
            except Stopped as stop:
                if number:
                    self._plan.fault(stop.status, f"Cell {number} {stop}.", rest)
                return []
            finally:
                if not is_ours:
                    allowance -= self._session.seconds
                    self._spent += self._session.seconds
                self._note_any_flood(f"Cell {number}")
            error = str(reply.get("error", ""))
            if error.startswith("NameError") and not (last_try or excused):
                return cell[position:]
            if error and number:
                where = str(reply.get("where", "")).partition(" of your cell")[0]
                sentence = f"Cell {number} raised {error}" + (f" ({where})." if where else ".")
                self._plan.fault(_status_of(error), sentence, rest)
            excused = excused or error.startswith((*_OUR_MACHINE, "EOFError"))
            if reply and not excused:
                return []
            self._remember(step.binds)
        return []

    def _remember(self, names: Iterable[str]) -> None:
        """Keep the variables as they stand, if a later cell might spoil one of these functions."""
        for name in self._moments.keys() & set(names):
            if self._is_redefined(name):
                self._moments[name].append(f"{name} {len(self._moments[name])}")
                self._session.keep(self._moments[name][-1])

    def _is_redefined(self, name: str) -> bool:
        """Whether the function, or anything that it may use, is bound more than once."""
        if any("*" in step.binds for step in self._steps):
            return True
        needed: set[str] = set()
        wider = {name}
        while wider != needed:
            needed = wider
            wider = needed.union(*(step.uses for step in self._steps if step.binds & needed))
        versions = {(bound, step.code) for step in self._steps for bound in step.binds & needed}
        counts = Counter(bound for bound, _ in versions)
        return any(count > 1 or hasattr(builtins, bound) for bound, count in counts.items())

    def _mark(self, key: Key) -> Verdict:
        earlier = self._moments[key.name]  # of many, try only the last two and the first two
        moments = dict.fromkeys(["end", *reversed(earlier[:2] + earlier[-2:])])
        attempts = []
        for moment in moments:
            verdict = self._try(key, moment)
            if verdict and verdict.kind == verdicts.CORRECT:
                if moment != "end":
                    sentence = f"A later cell spoils {key.name}, so it was marked as it was before."
                    self._result.note("", sentence)
                return verdict
            if verdict:
                attempts.append(verdict)
        if not attempts:
            if key.name in self._plan.obstacles:
                return self._plan.obstacles[key.name]
            sentence = f"There is no function called {key.name}: was it deleted or renamed?"
            self._result.note("missing function", sentence)
            return Verdict("missing function", sentence)
        if attempts[0].kind not in (verdicts.NOT_ATTEMPTED, verdicts.MISTAKE, verdicts.WRONG):
            self._result.note(
                attempts[0].kind, f"{key.name}: {attempts[0].message.splitlines()[0]}"
            )
        return attempts[0]

    def _describe(self, name: str, key: Key, verdict: Verdict) -> None:
        outcomes = self._outcomes[key.name]
        self._result.given[name] = verdict.mistake or near_misses.kind_of_function(outcomes)
        if not verdict.mistake and (how := near_misses.in_function(key, outcomes)):
            self._plan.doubt(leniencies.NEAR_MISS, f"What {key.name} returns is {how}.")

    def _try(self, key: Key, moment: str) -> Verdict | None:
        """The verdict on the function as it stood at `moment`, or None if there was none."""
        try:
            request = {"call": key.name, "inputs": key.inputs, "at": moment}
            reply = self._session.ask(request, self._timeout)
        except Stopped as stop:
            return Verdict(stop.status, f"Your function {stop}.")
        finally:
            self._note_any_flood(key.name)
        if not reply:
            return None
        try:
            verdict = verdicts.judge(key, reply["outcomes"])
        except (LookupError, TypeError, ValueError, ArithmeticError, RecursionError):
            self._session.close()
            return Verdict("crashed", "Your code disturbed the process that was running it.")
        self._outcomes.setdefault(key.name, reply["outcomes"])
        if verdict.kind == verdicts.ERROR and "raised EOFError" in verdict.message:
            return Verdict("asked for input", verdict.message)
        return verdict

    def _note_any_flood(self, culprit: str) -> None:
        if self._session.flooded:
            self._result.note("output flood", f"{culprit} printed over a million characters.")


def _status_of(error: str) -> str:
    if error.startswith(_SYNTAX):
        return "syntax error"
    return "asked for input" if error.startswith("EOFError") else verdicts.ERROR
