"""Keep a question's numbers and letters the same for each student while its author edits it.

A *deal* is all that decides what a student is given: the givens, the options, the numbers in the
text and the precision. If it does change, the student is marked on the deal that they saw.
"""

import difflib
import itertools
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from bayeslab_tools import edits
from bayeslab_tutor.questions import Question


def deal_of(question: Question) -> str:
    """A digest of its deal."""
    numbers = sorted(set(re.findall(r"\{\{.*?\}\}|\d+(?:\.\d+)?", question.text)))
    terms = [question.dealt_as, question.givens, question.usable, question.precision, numbers]
    return edits.digest(
        json.dumps([*terms, question.personal, sorted(question.option_ids)]).encode(), 8
    )


def identified(
    questions: Sequence[Question], ids: Mapping[str, str], before: Mapping[str, Question]
) -> list[Question]:
    """Newly recorded questions, given `ids` by their numbers, and dealt as they were `before`."""
    dealt_as: dict[str, str] = {}  # the parts of a question share their numbers
    for question in questions:
        if old := before.get(ids[question.number]):
            dealt_as.setdefault(question.group, old.dealt_as)
    found = []
    for question in questions:
        question = replace(question, id=ids[question.number])
        old = before.get(question.id)
        option_ids = _option_ids(question, old)
        kept = old.shuffled_as if old else {}
        found.append(
            replace(
                question,
                dealt_as=dealt_as.get(question.group, question.group),
                option_ids=option_ids,
                shuffled_as={option: kept[option] for option in option_ids if option in kept},
            )
        )
    return found


def _option_ids(question: Question, old: Question | None) -> list[str]:
    """An option has no cell to hold its id, so it takes that of the old option most like it."""
    ids: dict[str, str] = {}
    if old:
        free = dict(zip(old.options, old.option_ids))
        pairs = itertools.product(question.options, old.options)
        for text, was in sorted(pairs, key=lambda p: _likeness(question, old, *p), reverse=True):
            if text not in ids and was in free:
                ids[text] = free.pop(was)
    for text in question.options:
        words = f"{question.id} {text}"
        while text not in ids:
            if (new := edits.digest(words.encode(), 8)) not in ids.values():
                ids[text] = new
            words += "+"
    return [ids[text] for text in question.options]


def _likeness(question: Question, old: Question, text: str, was: str) -> tuple[float, ...]:
    why, why_then = _objections(question).get(text), _objections(old).get(was)
    return (
        text == was,
        text.casefold().strip(". ") == was.casefold().strip(". "),
        (why is None) == (why_then is None),  # so a right letter stays right
        why == why_then,
        difflib.SequenceMatcher(None, text, was).ratio(),
    )


def _objections(question: Question) -> dict[str, str]:
    return {mistake["name"]: mistake["message"] for mistake in question.mistakes}


def asks_the_same(now: Question, then: Question) -> bool:
    """Whether today's solution also answers the question as it was then put."""
    return (now.text, now.givens.keys()) == (then.text, then.givens.keys())


def as_seen(now: Question, then: Question) -> Question:
    """The question with the deal that it had `then`, and with all later corrections that fit."""
    if deal_of(now) == deal_of(then):
        return now
    if not asks_the_same(now, then):
        return replace(then, number=now.number, points=now.points)
    wording = dict(zip(then.option_ids, then.options)) | dict(zip(now.option_ids, now.options))
    options = [wording[option] for option in then.option_ids]
    dropped = set(options) - set(now.options)
    return replace(
        now,
        givens=then.givens,
        usable=then.usable,
        precision=then.precision,
        dealt_as=then.dealt_as,
        options=options,
        option_ids=then.option_ids,
        shuffled_as=then.shuffled_as,
        mistakes=[*now.mistakes, *(each for each in then.mistakes if each["name"] in dropped)],
    )


def with_easier_precision(seen: Question, now: Question) -> Question:
    """An author who asks for fewer digits means that for everyone."""
    if seen.precision.keys() != now.precision.keys():
        return seen
    easier = {
        kind: (max if kind == "within" else min)(amount, now.precision[kind])
        for kind, amount in seen.precision.items()
    }
    return replace(seen, precision=easier)
