"""Runs inside a solutions notebook during refresh, and stores each exercise and question."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from bayeslab_tools.sheets import bundling, templates
from bayeslab_tools.sheets.nudging import another_machine, nudged
from bayeslab_tutor import plain_answers, sheet_format, verdicts
from bayeslab_tutor.questions import Question
from bayeslab_tutor.verdicts import Key

Function = Callable[..., Any]
MOST_CHARACTERS = 100_000  # of one exercise, once packed
_TRIALS = 6  # nudges of each case


class Recorder:
    def __init__(
        self,
        refuse_rounding: bool = True,
        for_credit: bool = False,
        points: Mapping[str, float] | None = None,
    ) -> None:
        self.refuse_rounding, self.for_credit = refuse_rounding, for_credit
        self.points = points or {}  # of each question
        self.questions: list[tuple[Question, Question]] = []  # for the sheet, and in full
        self.pictures: dict[str, Any] = {}
        self.visible: list[Key] = []
        self.complete: list[Key] = []

    def check(self, *arguments: Any, **options: Any) -> None:
        """There is nothing to check against until the recording is done."""

    def question(self, number: int | str, asked: Function | str, **definition: Any) -> None:
        number, points = str(number), self.points.get(str(number), 0)
        personal = self.for_credit or points > 0
        parts = [
            position
            for position, (each, _) in enumerate(self.questions)
            if each.group == replace(each, number=number).group
        ]
        earlier = self.questions[parts[-1]][1] if parts else None
        if earlier and earlier.personal != personal:
            raise ValueError("either every part of a question carries points, or none does")
        shown, whole = templates.record(number, points, personal, earlier, asked, **definition)
        for position in parts:  # the numbers must suit every part
            a, b = (replace(each, usable=whole.usable) for each in self.questions[position])
            self.questions[position] = a, b
        self.questions.append((shown, whole))

    def exercise(
        self,
        function: Function,
        *,
        cases: Sequence[Any],
        hidden_cases: Sequence[Any],
        unmarked_cases: Sequence[Any] = (),
        mistakes: Sequence[Function] = (),
        picture: Function | None = None,
        ties: Function | None = None,
        tolerance: float = 1e-6,
        absolute_tolerance: float = 1e-9,
    ) -> None:
        if not (0 <= tolerance < 1 and 0 <= absolute_tolerance < float("inf")):
            raise ValueError("tolerance must be in [0, 1), and absolute_tolerance at least 0")
        shown, hidden = _inputs([*cases, *unmarked_cases]), _inputs(hidden_cases)
        if not len(cases) or not hidden:
            raise ValueError("an exercise needs both cases and hidden_cases")
        for number, arguments in enumerate(hidden, start=1):
            if arguments in shown:
                raise ValueError(f"hidden case {number} is also a visible case")
        inputs = shown + hidden
        key = Key(
            name=function.__name__,
            parameters=list(inspect.signature(function).parameters),
            inputs=inputs,
            answers=[_right_answers(function, ties, arguments) for arguments in inputs],
            mistakes=[_mistake(mistake, inputs) for mistake in mistakes],
            relative=float(tolerance),
            absolute=float(absolute_tolerance),
        )
        visible = _only(key, range(len(shown)))
        _demand_fairness(function, key, visible)
        if self.refuse_rounding and (faults := _rounding_faults(function, mistakes, key, visible)):
            raise ValueError("\n".join(faults))
        if self.for_credit:
            visible = replace(visible, answers=[[] for _ in shown], mistakes=[])
        elif picture:
            self.pictures[key.name] = _picture(picture, function)
        self.visible.append(visible)
        self.complete.append(_only(key, [*range(len(cases)), *range(len(shown), len(inputs))]))

    def stored(self) -> list[dict[str, Any]]:
        """What the sheet holds, and what the solutions do."""
        return [
            {
                "exercises": list(map(asdict, keys)),
                "questions": [asdict(pair[side]) for pair in self.questions],
                "pictures": pictures,
            }
            for side, (keys, pictures) in enumerate(
                [(self.visible, self.pictures), (self.complete, {})]
            )
        ]

    def report(self) -> None:
        print(sheet_format.pack(self.stored()))


def _picture(draw: Function, solution: Function) -> dict[str, Any]:
    """The sheet has no solution to call, so it gives `draw` these answers again, in order."""
    answers, code = [], bundling.bundle(draw)

    def right(*arguments: Any, **options: Any) -> Any:
        answers.append(_rounded(plain_answers.plain(solution(*arguments, **options))))
        return np.array(answers[-1])[()]

    if not sheet_format.load_code(code)[draw.__name__](solution, right).alt:
        raise ValueError("the picture needs alt text")
    # To the tolerance of the eye, so that another machine's last digits give no diff.
    return {
        "name": draw.__name__,
        "code": code,
        "answers": answers,
        "relative": 1e-3,
        "absolute": 1e-6,
    }


def _inputs(cases: Sequence[Any]) -> list[list[Any]]:
    return [
        [
            sheet_format.store_input(value)
            for value in (case if isinstance(case, tuple) else (case,))
        ]
        for case in cases
    ]


def _right_answers(function: Function, ties: Function | None, arguments: list[Any]) -> list[Any]:
    answers = [function(*sheet_format.load_input(arguments))]
    if ties is not None:
        answers.extend(ties(*sheet_format.load_input(arguments)))
    distinct = []
    for answer in (_rounded(plain_answers.plain(answer)) for answer in answers):
        if answer is None or "{'other':" in repr(answer):
            raise ValueError(
                f"{function.__name__} returned {plain_answers.show_answer(answer)}; an answer is "
                "made of numbers, strings and booleans, in arrays, lists, tuples, sets or dicts"
            )
        if answer not in distinct:
            distinct.append(answer)
    return distinct


def _mistake(mistake: Function, inputs: list[list[Any]]) -> dict[str, Any]:
    message = " ".join((inspect.getdoc(mistake) or "").split())
    if not message:
        raise ValueError(f"the mistake {mistake.__name__} needs a docstring: the student reads it")
    outcomes = [verdicts.call(mistake, arguments) for arguments in inputs]
    if not any("value" in outcome for outcome in outcomes):
        raise ValueError(f"the mistake {mistake.__name__} fails on every case: {outcomes[0]}")
    return {
        "name": mistake.__name__,
        "message": message,
        # An error's text would quote the mistake's code, which is close to the solution's.
        "outcomes": [
            _rounded(outcome) if "value" in outcome else {"error": "", "where": ""}
            for outcome in outcomes
        ],
    }


def _rounded(value: Any) -> Any:
    """Drop the last digits, which differ from one machine to the next."""
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    if isinstance(value, dict):
        return {name: _rounded(item) for name, item in value.items()}
    return float(f"{value:.12g}") if isinstance(value, float) else value


def _only(key: Key, cases: Sequence[int]) -> Key:
    def some(items: list[Any]) -> list[Any]:
        return [items[case] for case in cases]

    mistakes = [{**mistake, "outcomes": some(mistake["outcomes"])} for mistake in key.mistakes]
    return replace(key, inputs=some(key.inputs), answers=some(key.answers), mistakes=mistakes)


def _demand_fairness(function: Function, key: Key, visible: Key) -> None:
    again = [verdicts.call(function, arguments) for arguments in key.inputs]
    if verdicts.judge(key, again).kind != verdicts.CORRECT:
        raise ValueError(
            f"{key.name} does not repeat its own answers within the tolerance: seed its random "
            "numbers, or widen the tolerance"
        )
    hidden = key.answers[len(visible.answers) :]
    for constant in hidden[0]:
        if all(key.accepts({"value": constant}, answers) for answers in hidden):
            raise ValueError(
                f"the constant {plain_answers.show_answer(constant)} answers every hidden case of "
                f"{key.name}: add one with another answer"
            )
    for mistake in visible.mistakes:
        verdict = verdicts.judge(visible, mistake["outcomes"])
        if verdict.mistake != mistake["name"]:
            raise ValueError(
                f"the visible cases of {key.name} cannot tell the mistake {mistake['name']} from "
                f"{verdict.mistake or 'the solution'}: add a case on which they differ"
            )
    if len(sheet_format.pack(asdict(key))) > MOST_CHARACTERS:
        raise ValueError(
            f"the numbers of {key.name} take over {MOST_CHARACTERS:,} characters: use smaller or "
            "rounder inputs"
        )


def _rounding_faults(
    solution: Function, mistakes: Sequence[Function], key: Key, visible: Key
) -> list[str]:
    """A message for each case that another machine, or other arithmetic, could judge otherwise."""
    right = [{"value": answers[0]} for answers in key.answers]
    stored = [right, *(mistake["outcomes"] for mistake in key.mistakes)]
    faults, shown = [], len(visible.inputs)
    for function, outcomes in zip([solution, *mistakes], stored):
        for case, known in enumerate(outcomes):
            elsewhere = _nudged_outcomes(function, key.inputs[case])
            odd = next((o for o in elsewhere if not key.alike(known, o, key.answers[case])), None)
            if odd is None:
                continue
            where = f"case {case + 1}" if case < shown else f"hidden case {case + 1 - shown}"
            if function is solution:
                what = f"the answer of {key.name}"
                remedy = "list every right answer in `ties`, or widen the tolerance"
            else:
                what = f"the mistake {function.__name__} of {key.name}"
                remedy = "or drop that mistake"
            faults.append(
                f"{what} rests on rounding in {where}: it gives {_show(known)}, but {_show(odd)} "
                "when the numbers move in their last place. Look for a tie, a value on a "
                f"threshold or a singular matrix. Then change the case, {remedy}."
            )
    return faults


def _nudged_outcomes(function: Function, arguments: list[Any]) -> Iterator[verdicts.Outcome]:
    for trial in range(1, _TRIALS + 1):
        moved = sheet_format.store_input(nudged(sheet_format.load_input(arguments), trial))
        with another_machine(trial, getattr(function, "__globals__", {})):
            outcome = verdicts.call(function, moved)
        yield outcome


def _show(outcome: verdicts.Outcome) -> str:
    if "value" in outcome:
        return plain_answers.show_answer(outcome["value"], 10)
    return outcome.get("error") or "an error"
