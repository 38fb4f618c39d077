"""Call a student's function on stored inputs, and judge what came back.

The two halves meet only in plain data, so the marker can run them in different processes.
An outcome is {"value": answer}, {"error": message, "where": line} or {"stub": function name}.
An error may come with "advice".
"""

import linecache
import traceback
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np

from bayeslab_tutor import hidden_builtins, plain_answers, sheet_format

Outcome = dict[str, Any]
CORRECT, NOT_ATTEMPTED = "correct", "not attempted"
MISTAKE, WRONG, ERROR = "known mistake", "wrong", "error"


@dataclass(frozen=True)
class Key:
    """All that is stored about one coded exercise: numbers and messages, but no code."""

    name: str
    parameters: list[str]
    inputs: list[list[Any]]  # the arguments of each case
    answers: list[list[Any]]  # every right answer of each case; none in a sheet for credit
    mistakes: list[dict[str, Any]]  # name, message, and the outcome of each case
    relative: float
    absolute: float

    def accepts(self, outcome: Outcome, answers: Sequence[Any]) -> bool:
        if not answers:
            return outcome.get("value") is not None and "{'other':" not in repr(outcome["value"])
        return "value" in outcome and any(
            plain_answers.same(outcome["value"], answer, self.relative, self.absolute)
            for answer in answers
        )

    def alike(self, known: Outcome, outcome: Outcome, answers: Sequence[Any]) -> bool:
        """Whether `outcome` repeats the `known` outcome of a mistake on one case."""
        if "value" not in known:  # the mistake breaks down here, in one way or another
            return not self.accepts(outcome, answers)
        if self.accepts(known, answers):  # harmless here, so either side of a tie will do
            return self.accepts(outcome, answers)
        return self.accepts(outcome, [known["value"]])


@dataclass(frozen=True)
class Verdict:
    kind: str
    message: str = ""
    mistake: str = ""  # the name of the known mistake, if it is one


def call(function: Callable[..., Any], arguments: list[Any]) -> Outcome:
    """The outcome of one case. Each call gets its own copy of the inputs."""
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            return {"value": plain_answers.plain(function(*sheet_format.load_input(arguments)))}
    except (Exception, SystemExit) as error:
        return failure(error)


def failure(error: BaseException) -> Outcome:
    """The outcome for `error`, placed at the last line of the student's own that it passed."""
    frames = list(traceback.walk_tb(error.__traceback__))
    own = [entry for entry in frames if entry[0].f_globals.get("__name__") == "__main__"]
    outcome = {"error": f"{type(error).__name__}: {error}"[:500].removesuffix(": "), "where": ""}
    if own:
        frame, number = own[-1]
        function = frame.f_code.co_name
        if isinstance(error, NotImplementedError) and frame is frames[-1][0]:
            return {"stub": function}
        line = linecache.getline(frame.f_code.co_filename, number).strip()[:200]
        inside = "" if function.startswith("<") else f", in {function}"
        outcome["where"] = f"line {number} of your cell{inside}:\n    {line}"
        if advice := hidden_builtins.advice(error):
            outcome["advice"] = advice
    return outcome


def judge(key: Key, outcomes: Sequence[Outcome], slip: str = "") -> Verdict:
    """`slip` is advice from reading the code, for use if the answers are wrong."""
    right = [key.accepts(*pair) for pair in zip(outcomes, key.answers, strict=True)]
    if all(right):
        return Verdict(CORRECT)
    if all("stub" in outcome for outcome in outcomes):
        stub = outcomes[0]["stub"]
        if stub == key.name:
            return Verdict(NOT_ATTEMPTED, "Replace `raise NotImplementedError()` with your code.")
        return Verdict(NOT_ATTEMPTED, f"It calls {stub}, which is not written yet.")
    case = right.index(False)
    evidence = _evidence(key, case, outcomes[case])
    has_run = any("value" in outcome for outcome in outcomes)
    slip = str(outcomes[case].get("advice", slip))
    for mistake in key.mistakes:
        if has_run and all(map(key.alike, mistake["outcomes"], outcomes, key.answers)):
            advice = f"{slip} {mistake['message']}".strip()
            return Verdict(MISTAKE, f"{advice}\n{evidence}", mistake["name"])
    if "value" not in outcomes[case]:
        return Verdict(ERROR, f"{slip}\n{evidence}".lstrip())
    advice = slip or _advice(key, case, outcomes[case]["value"], right)
    return Verdict(WRONG, f"{advice}\n{evidence}")


def unfinished(key: Key, case: int, stop: BaseException, seconds: float) -> Verdict:
    when = "you stopped it" if isinstance(stop, KeyboardInterrupt) else f"{seconds:g} s were up"
    advice = (
        f"It was still running when {when}. Look for a loop that never ends: does each round "
        "change what its `while` tests, and can the test ever fail for this input? If it is only "
        f"slow, run check({key.name}, seconds={10 * seconds:g})."
    )
    where = failure(stop).get("where")
    return Verdict(ERROR, f"{advice}\n{_for(key, case)}" + (f"\n  at {where}" if where else ""))


def _for(key: Key, case: int) -> str:
    arguments = zip(key.parameters, sheet_format.load_input(key.inputs[case]))
    given = ", ".join(f"{name}={plain_answers.show_input(value)}" for name, value in arguments)
    return f"  For      {key.name}({given})"


def _evidence(key: Key, case: int, outcome: Outcome) -> str:
    given = _for(key, case)
    if "value" in outcome:
        shown = [outcome["value"], *key.answers[case][:4]]
        digits = 12 if len(set(map(plain_answers.show_answer, shown[:2]))) == 1 else 6
        got, *right = (plain_answers.show_answer(answer, digits) for answer in shown)
        expected = f"\n  expected {' or '.join(right)}" if right else ""
        return f"{given}\n  you gave {got}{expected}"
    if "stub" in outcome:
        return f"{outcome['stub']} still reaches `raise NotImplementedError()`.\n{given}"
    where = f"\n  at {outcome['where']}" if outcome["where"] else ""
    return f"Your code raised {outcome['error']}{where}\n{given}"


def _advice(key: Key, case: int, got: Any, right: list[bool]) -> str:
    """What can be said about a wrong answer that matches no known mistake."""
    if got is None:
        return "Your function returned nothing. End it with `return`; printing is not enough."
    if not key.answers[case]:
        return "Return numbers, strings or booleans, alone or in a list or an array."
    orders = permutations(got) if isinstance(got, list) and len(got) <= 4 else ()
    if any(key.accepts({"value": list(order)}, key.answers[case]) for order in orders):
        return "Those are the right values in the wrong order. See which the question wants first."
    tally = f"Right on {sum(right)} of {len(right)} inputs."
    try:
        mine, wanted = np.array(got), np.array(key.answers[case][0])
    except ValueError:  # ragged
        return tally
    if wanted.dtype.kind not in "biuf" or mine.dtype.kind not in "biufU":
        return tally
    if mine.dtype.kind == "U":
        return "Return numbers, not text."
    if mine.shape != wanted.shape and not mine.size == wanted.size == 1:
        return f"You returned {_shape(mine)}, but the answer is {_shape(wanted)}."
    if np.isnan(mine).any() and not np.isnan(wanted).any():
        return f"{tally} nan comes from 0/0, 0 * inf, inf - inf or the log of a negative number."
    if wanted.dtype.kind != "f" or not mine.any():
        return tally
    if np.allclose(mine, 100 * wanted, rtol=1e-6, atol=0):
        return "That is 100 times too large: give a number from 0 to 1, not a percentage."
    for places in range(9):
        if np.allclose(mine, (100 * wanted).round(places), rtol=1e-12, atol=0):
            return "That looks like a rounded percentage. Return the fraction, in full."
        if np.array_equal(mine, wanted.round(places)) and (places or abs(wanted).max() > 1):
            return "That looks rounded. Return the number in full."
    return tally


def _shape(array: np.ndarray) -> str:
    names = {0: "a single number", 1: f"a list of length {array.size}"}
    return names.get(array.ndim, f"an array of shape {array.shape}")
