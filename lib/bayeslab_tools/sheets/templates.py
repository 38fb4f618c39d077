"""Turn a `question(...)` into stored form, after trying every combination of its givens."""

import inspect
import itertools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from bayeslab_tools.sheets import bundling
from bayeslab_tutor import plain_answers, sheet_format
from bayeslab_tutor.questions import Question, Variant

Function = Callable[..., Any]
MOST_COMBINATIONS = 50_000


def record(
    number: str,
    points: float,
    personal: bool,
    earlier_part: Question | None,
    asked: Function | str,
    *,
    givens: Mapping[str, Iterable[Any]] | None = None,
    where: Function | None = None,
    mistakes: Sequence[Function] = (),
    right: str | Sequence[str] = (),
    wrong: Mapping[str, str] | None = None,
    picture: Function | None = None,
    working: str = "",
    figures: int | None = None,
    places: int | None = None,
    within: float | None = None,
) -> tuple[Question, Question]:
    """The question as the sheet holds it, and as the solutions do."""
    stated = {"figures": figures, "places": places, "within": within}
    precision = {kind: amount for kind, amount in stated.items() if amount is not None}
    if len(precision) > 1 or min(precision.values(), default=0) < 0 or figures == 0:
        raise ValueError("give one of figures, places and within, as a positive number")
    lists = {
        n: [sheet_format.store_input(v) for v in values] for n, values in (givens or {}).items()
    }
    if earlier_part and givens:
        raise ValueError("the parts of a question share their givens: list them in the first")
    lists = earlier_part.givens if earlier_part else lists
    count = math.prod(map(len, lists.values()))
    if not 0 < count <= MOST_COMBINATIONS:
        raise ValueError(f"the givens have {count:,} combinations: keep to {MOST_COMBINATIONS:,}")
    rights = [right] if isinstance(right, str) else list(right)
    if isinstance(asked, str):
        text, functions, known = asked, [], dict(wrong or {})
        options = sorted([*rights, *known])  # so that their order gives nothing away
        if not (rights and known) or len(set(options)) < len(options) or len(options) > 26:
            raise ValueError("a choice needs right and wrong options, all different, 26 at most")
    else:
        text, functions, options = asked.__doc__ or "", [asked, *mistakes], []
        known = {mistake.__name__: mistake.__doc__ or "" for mistake in mistakes}
    if (mistakes or precision) if options else (rights or wrong):
        raise ValueError("right and wrong go with a text; mistakes and a precision with a function")
    for name, words in {f"question {number}": text, **known}.items():
        if not words.strip():
            raise ValueError(f"{name} needs words, such as a docstring: the student reads them")
    if any(
        re.search(r"[\a\b\f\r\t\v]", words) for words in (text, working, *options, *known.values())
    ):
        raise ValueError('a backslash was taken for an escape: write the text as r"""..."""')
    drawn = [picture] if picture else []
    shown = Question(
        number=number,
        points=points,
        personal=personal,
        text=inspect.cleandoc(text),
        givens=lists,
        usable=earlier_part.usable if earlier_part else "1" * count,
        precision=precision,
        options=options,
        several=bool(options) and not isinstance(right, str),
        picture=picture.__name__ if picture else "",
        code=bundling.bundle(*drawn),
    )
    whole = replace(
        shown,
        code=bundling.bundle(*functions, *drawn),
        solution=functions[0].__name__ if functions else "",
        mistakes=[{"name": n, "message": " ".join(words.split())} for n, words in known.items()],
        working=inspect.cleandoc(working),
    )
    if personal and any(function.__name__ in shown.functions for function in functions):
        raise ValueError("the picture uses the solution, which a sheet for credit must not hold")
    usable = _usable(whole, where, [whole.functions[each.__name__] for each in functions])
    whole = replace(whole, usable=usable)
    shown = replace(shown, usable=usable) if personal else whole
    for seed in range(1, 21):
        _rehearse(Variant(shown, seed), Variant(whole, seed))
    return shown, whole


def _usable(question: Question, where: Function | None, functions: Sequence[Function]) -> str:
    """Practice leaves out the numbers for which two methods agree. For credit they stay, so that
    mending a solution changes nobody's numbers.
    """
    callers = [_caller(function, question) for function in functions]
    is_wanted = _caller(where, question) if where else lambda givens: True
    flags, clashes, wanted = [], Counter[tuple[str, str]](), 0
    for flag, stored in zip(question.usable, itertools.product(*question.givens.values())):
        givens = dict(zip(question.givens, stored))
        if flag == "0" or not is_wanted(givens):
            flags.append("0")
            continue
        wanted += 1
        values = {
            f.__name__: plain_answers.plain(call(givens)) for f, call in zip(functions, callers)
        }
        for name, value in values.items():
            is_whole = question.precision or name != question.solution or isinstance(value, int)
            if type(value) not in (int, float) or not math.isfinite(value) or not is_whole:
                raise ValueError(
                    f"{name} gives {plain_answers.show_answer(value)} for {givens}. It must be a "
                    "finite number, and an int unless you state figures, places or within"
                )
        pairs = [
            (first, second)
            for (first, a), (second, b) in itertools.combinations(values.items(), 2)
            if abs(a - b) <= 1.0001 * (question.margin(a) + question.margin(b))
            and (first == question.solution or not question.personal)
        ]
        clashes.update(pairs)
        flags.append("0" if pairs and not question.personal else "1")
    for (first, second), count in clashes.most_common(1):
        if count > wanted * (0.05 if question.personal else 0.5):
            raise ValueError(
                f"{second} cannot be told from {first} for {count} of {wanted} sets of numbers: "
                "change the givens, rule those out with `where`, or ask for more digits"
            )
    if "1" not in flags:
        raise ValueError("no combination of the givens is left")
    return "".join(flags)


def _caller(function: Function, question: Question) -> Callable[[dict[str, Any]], Any]:
    names = list(inspect.signature(function).parameters)
    if unknown := set(names) - set(question.givens):
        raise ValueError(f"{function.__name__} takes {min(unknown)}, which is not among the givens")

    def call(givens: dict[str, Any]) -> Any:
        try:
            return function(**{name: sheet_format.load_input(givens[name]) for name in names})
        except Exception as error:
            raise ValueError(f"{function.__name__} fails for {givens}: {error!r}") from error

    return call


def _rehearse(shown: Variant, whole: Variant) -> None:
    """Fill in every text and make the picture, so that a slip shows now and not to a student."""
    try:
        messages = [whole.fill(mistake["message"]) for mistake in whole.question.mistakes]
        texts = (shown.statement, whole.working, *messages)
    except Exception as error:
        raise ValueError(f"a {{{{blank}}}} cannot be filled in: {error}") from error
    for text in texts:
        if blank := re.search(r"\{\{.{0,30}?\}\}", text):
            raise ValueError(
                f"{blank[0]} cannot be filled in: write {{{{name}}}} or {{{{name:.2f}}}}"
            )
    if shown.picture and not shown.picture.alt:
        raise ValueError("the picture needs alt text")
