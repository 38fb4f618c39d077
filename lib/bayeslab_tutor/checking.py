"""`check`, `ask` and `explain`: they compare a student's work with what refresh stored."""

import contextlib
import io
import sys
import textwrap
from typing import Any

import numpy as np

from bayeslab_tutor import plain_answers, sheet_format, slips, verdicts
from bayeslab_tutor.questions import ID, Question, Variant, tidy_id
from bayeslab_tutor.verdicts import CORRECT, NOT_ATTEMPTED, Key, Verdict

_UNMARKED = "This is for credit, so check cannot say whether it is right."


class _Sheet:
    def __init__(self, stored: str) -> None:
        data = sheet_format.unpack(stored)
        self._keys = {key["name"]: Key(**key) for key in data["exercises"]}
        self._questions = {each["number"]: Question(**each) for each in data["questions"]}
        self._pictures = data["pictures"]
        self._numbers: dict[str, int] = {}  # the set of practice numbers that was last asked for

    def _key(self, function: Any) -> Key | None:
        """The exercise that `function` answers. A lambda is known only by its variable."""
        own, variables = getattr(function, "__name__", ""), sys._getframe(2).f_globals
        bound = [name for name in self._keys if variables.get(name) is function]
        name = bound[0] if bound and own not in bound else own
        return self._keys.get(name) if callable(function) else None


class checker(_Sheet):
    """The `check` of a sheet, from the text that `bayeslab refresh` wrote into it."""

    def __call__(self, function: Any, answer: Any = ..., *, seconds: float = 5) -> None:
        """`check(f)` tries a function on this sheet's examples; `check(1, x)` tries an answer."""
        if key := self._key(function):
            self._try(key, function, seconds)
        elif answer is ... and str(function) not in self._questions:
            what = "one of this sheet's functions, with no brackets after its name"
            print(f"check takes {what}: {', '.join(self._keys)}.")
            print("(A newly set exercise is known after `bayeslab refresh`.)")
        elif variant := self._variant(function):
            _show(_feedback(variant, plain_answers.plain(answer)))

    def ask(self, question: int | str, numbers: int | None = None) -> None:
        """Show a question. Each whole number given as `numbers` brings other numbers."""
        if not isinstance(numbers, int | None):
            print("For other numbers, give a whole number, as in numbers=2.")
        elif variant := self._variant(question, numbers):
            _show(f"{variant.statement}\n\n*Give {variant.question.form}.*", variant.picture)

    def explain(self, question: int | str) -> None:
        """Show the answer to a practice question, and the working."""
        if variant := self._variant(question):
            _show(_UNMARKED if variant.question.personal else variant.worked)

    def _variant(self, number: Any, numbers: int | None = None) -> Variant | None:
        if (question := self._questions.get(str(number))) is None:
            print(f"The questions of this sheet are: {', '.join(self._questions) or 'none'}.")
        elif not question.personal:
            self._numbers |= {} if numbers is None else {question.group: numbers}
            return Variant(question, self._numbers.get(question.group, 1))
        elif student := tidy_id(sys._getframe(2).f_globals.get(ID)):
            return Variant(question, student)
        else:
            print(f"Type your id between the quotes of {ID} near the top, and run that cell first.")
        return None

    def _try(self, key: Key, function: Any, seconds: float) -> None:
        limited, outcomes, printed = slips.limited(function, seconds), [], io.StringIO()
        try:
            with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(io.StringIO()):
                for arguments in key.inputs:
                    outcomes.append(verdicts.call(limited, arguments))
            verdict = verdicts.judge(key, outcomes, slips.in_code(function))
        except (slips.Endless, KeyboardInterrupt) as stop:
            verdict = verdicts.unfinished(
                key, min(len(outcomes), len(key.inputs) - 1), stop, seconds
            )
        print(printed.getvalue()[:5000], end="\n[and more]\n" if printed.tell() > 5000 else "")
        print(_report(key, verdict))
        stored = self._pictures.get(key.name)
        if stored and verdict.kind in (CORRECT, verdicts.MISTAKE, verdicts.WRONG):
            right = (np.array(answer)[()] for answer in stored["answers"])
            draw = slips.limited(sheet_format.load_code(stored["code"])[stored["name"]], seconds)
            # What cannot be drawn, such as an answer of the wrong shape, has had its message.
            with contextlib.suppress(Exception, slips.Endless), np.errstate(all="ignore"):
                with contextlib.redirect_stdout(printed):
                    picture = draw(function, lambda *_, **__: next(right))
                _show("", picture)


class grader(_Sheet):
    """The `exercise` of a solutions notebook. Only `bayeslab refresh` reads its definitions."""

    def __call__(self, function: Any, **definition: Any) -> None:
        """Fail unless every stored case is right."""
        if (key := self._key(function)) is None:
            raise LookupError("this exercise has no stored numbers yet: run `bayeslab refresh`")
        # nbgrader takes anything on stderr, even a progress bar, for a failure.
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            verdict = verdicts.judge(key, [verdicts.call(function, each) for each in key.inputs])
        if verdict.kind != CORRECT:
            raise AssertionError(_report(key, verdict))

    def question(self, number: int | str, *_: Any, **definition: Any) -> float | None:
        """Show the working. The result is the points earned, which nbgrader takes for the score."""
        if (question := self._questions.get(str(number))) is None:
            raise LookupError("this question is not stored yet: run `bayeslab refresh`")
        variables = sys._getframe(1).f_globals
        student = tidy_id(variables.get(ID)) if question.personal else ""
        variant = Variant(question, student or 1)
        if question.personal:
            _show(variant.statement, variant.picture)
        _show(variant.worked)
        is_right = variant.judge(plain_answers.plain(variables.get(question.name))).kind == CORRECT
        return (question.points if student and is_right else 0.0) if question.points else None


def _report(key: Key, verdict: Verdict) -> str:
    name = key.name
    if verdict.kind == CORRECT:
        return f"✓ {name}: correct." if key.answers[0] else f"● {name}: well formed. {_UNMARKED}"
    if verdict.kind == NOT_ATTEMPTED:
        return f"○ {name}: not attempted. {verdict.message}"
    advice, _, evidence = verdict.message.partition("\n")
    # JupyterLab would break a long line in the middle of a word.
    lines = textwrap.wrap(advice, 88, break_on_hyphens=False, break_long_words=False)
    return "\n".join([f"✗ {name}: not yet.", *lines, evidence])


def _feedback(variant: Variant, answer: Any) -> str:
    got, number = variant.read(answer), variant.question.number
    if isinstance(got, Verdict):
        return f"{'○ Not attempted' if got.kind == NOT_ATTEMPTED else '✗ Not yet'}. {got.message}"
    if variant.question.personal:
        return f"● Well formed: {plain_answers.show_answer(got)}, for `{variant.seed}`. {_UNMARKED}"
    if (verdict := variant.judge(answer)).kind == CORRECT:
        return f"✓ **Correct.** {variant.working}"
    call = f"explain({number if number.isdigit() else repr(number)})"
    return f"✗ **Not yet.** {verdict.message}\n\nIf you are stuck, run `{call}` for the working."


def _show(text: str, picture: Any = None) -> None:
    from IPython.display import display  # slow, and the marker's processes never need it

    if text:
        display({"text/markdown": text, "text/plain": text}, raw=True)
    if picture:
        display(picture, raw=False)
