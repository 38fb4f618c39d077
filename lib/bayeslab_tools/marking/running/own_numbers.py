"""Mark the questions that carry points, on the numbers that go with the student's id."""

import contextlib
import re
from dataclasses import asdict, replace
from typing import Any

from bayeslab_tools.marking.results import NO_ID, OTHER_DEAL
from bayeslab_tools.marking.running import answers, near_misses
from bayeslab_tools.marking.running.answers import Traces
from bayeslab_tools.marking.running.leniencies import NEAR_MISS, Plan
from bayeslab_tools.marking.running.process import Stopped
from bayeslab_tools.marking.running.session import Session
from bayeslab_tutor import plain_answers
from bayeslab_tutor.questions import ID, ILL_FORMED, Variant, tidy_id
from bayeslab_tutor.verdicts import CORRECT, NOT_ATTEMPTED, WRONG, Verdict

SEVERAL, UNREADABLE = "several different answers", "an answer that could not be read"


def mark(plan: Plan, session: Session, seconds: float, student_id: str) -> None:
    result, scheme = plan.result, plan.scheme
    if not scheme.questions:
        return

    def value_of(request: dict[str, Any]) -> Any:
        with contextlib.suppress(Stopped, LookupError, TypeError, ValueError):
            value = session.ask(request, seconds)["value"]
            plain_answers.show_answer(value)  # which fails if the student's code garbled the reply
            return value
        return None

    result.student_id = tidy_id(student_id or value_of({"read": ID, "at": "end"}))
    if not result.student_id:
        result.note(NO_ID, f"{ID} is not filled in, so the questions could not be marked.")
    sources = (cell.source for cell in plan.cells.values())
    changed = [source for source in sources if source.strip() not in scheme.printed]
    for name in scheme.questions:
        seen = plan.seen[scheme.scored[name].id]
        if seen.doubt:
            result.note(OTHER_DEAL, seen.doubt)
        if not (seen.name and (question := seen.question)):  # it was added after their version
            result.verdicts[name] = asdict(Verdict(NOT_ATTEMPTED, seen.doubt))
            continue
        checked = value_of({"checked": question.number})
        value = value_of({"read": question.name, "at": "end"})
        traces = Traces(question.name, value, checked if isinstance(checked, list) else [], changed)
        variant = Variant(question, result.student_id)
        result.verdicts[name] = asdict(_verdict(plan, name, variant, traces))


def _verdict(plan: Plan, name: str, variant: Variant, traces: Traces) -> Verdict:
    label = f"Question {variant.question.number}"
    found, unreadable = answers.candidates(variant, traces), answers.unreadable(variant, traces)
    if not (found or unreadable):
        if any(map(_is_written_on, _answer_cells(traces))):
            plan.doubt(UNREADABLE, f"{label}: the cell was changed, but {traces.name} is blank.")
        return plan.obstacles.get(traces.name, Verdict(NOT_ATTEMPTED))
    if not variant.seed:
        return Verdict(NO_ID, "Without your id, your numbers are not known.")
    if not found:
        plan.doubt(UNREADABLE, f"{label}: {plain_answers.show_answer(unreadable[0])} was given.")
        return _explained(variant.judge(unreadable[0]), variant, unreadable[:1])

    verdict = variant.judge(found[0])
    if found[1:]:
        verdict = Verdict(ILL_FORMED, f"Give one answer, in {traces.name}.")
    elif not answers.readings(variant, [traces.value]):
        sentence = f"{label}: {traces.name} holds no answer, so {found[0]} was taken from its cell."
        plan.result.note("", sentence)
    if verdict.kind == CORRECT:
        return verdict
    tried = answers.readings(variant, [*found, *traces.checked])
    if any(variant.judge(answer).kind == CORRECT for answer in tried):
        plan.doubt(SEVERAL, f"{label}: one of {', '.join(map(str, tried))} is right.")
    elif verdict.kind == WRONG and (how := near_misses.in_number(variant, found[0])):
        plan.doubt(NEAR_MISS, f"{label}: {found[0]:g} for {variant.shown_answer} is {how}.")
    if not found[1:]:
        plan.result.given[name] = verdict.mistake or near_misses.kind_of_number(variant, found[0])
    return _explained(verdict, variant, found)


def _answer_cells(traces: Traces) -> list[str]:
    uses = re.compile(rf"(?m)^\s*{traces.name} *=|^check\(.*\b{traces.name}\)")
    return list(filter(uses.search, traces.sources))


def _is_written_on(source: str) -> bool:
    """Whether an answer's cell holds more than blanks and calls of check."""
    ours = r"""answer_\w+ *= *(\.\.\.|""|'')|check\(\S+, *answer_\w+\)|(ask|explain)\(.*"""
    return bool(re.sub(ours, "", source).strip())


def _explained(verdict: Verdict, variant: Variant, given: list[Any]) -> Verdict:
    lines = [verdict.message, *filter(None, variant.statement.splitlines())]
    lines.append(f"  you gave {' and '.join(map(plain_answers.show_answer, given))}")
    return replace(verdict, message="\n".join([*lines, f"  expected {variant.shown_answer}"]))
