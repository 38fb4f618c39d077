"""Mark the questions that carry points, on the numbers that go with the student's id."""

import contextlib
import re
from dataclasses import asdict, replace
from typing import Any

from bayeslab_tools.marking.intake.submissions import Cell
from bayeslab_tools.marking.results import NO_ID, OTHER_DEAL
from bayeslab_tools.marking.running.leniencies import Plan
from bayeslab_tools.marking.running.process import Stopped
from bayeslab_tools.marking.running.session import Session
from bayeslab_tutor import plain_answers
from bayeslab_tutor.questions import ID, Variant, tidy_id
from bayeslab_tutor.verdicts import CORRECT, NOT_ATTEMPTED, Verdict


def mark(plan: Plan, session: Session, seconds: float, cells: list[Cell], student_id: str) -> None:
    result, scheme = plan.result, plan.scheme
    if not scheme.questions:
        return
    values: dict[str, Any] = {}
    for name in (ID, *scheme.questions):
        with contextlib.suppress(Stopped, LookupError, TypeError, ValueError):
            value = session.ask({"read": [name], "at": "end"}, seconds)[name]["value"]
            plain_answers.show_answer(value)  # which fails if the student's code garbled the reply
            values[name] = value
    result.student_id = tidy_id(student_id or values.get(ID))
    if not result.student_id:
        result.note(NO_ID, f"{ID} is not filled in, so the questions could not be marked.")
    if set(re.findall(r"  # deal \w{8}", "\n".join(c.source for c in cells))) - {scheme.deal}:
        sentence = (
            "The questions have changed since this sheet was made, so its numbers may differ."
        )
        result.note(OTHER_DEAL, sentence)
    for name, question in scheme.questions.items():
        variant = Variant(question, result.student_id)
        verdict = variant.judge(values.get(name))
        if verdict.kind == NOT_ATTEMPTED:
            verdict = plan.obstacles.get(name, Verdict(NOT_ATTEMPTED))
        elif not result.student_id:
            verdict = Verdict(NO_ID, "Without your id, your numbers are not known.")
        elif verdict.kind != CORRECT:
            lines = [verdict.message, *filter(None, variant.statement.splitlines())]
            lines += [f"  you gave {plain_answers.show_answer(values[name])}"]
            verdict = replace(
                verdict, message="\n".join([*lines, f"  expected {variant.shown_answer}"])
            )
        result.verdicts[name] = asdict(verdict)
