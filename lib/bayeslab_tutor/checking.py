"""`check`, `ask` and `explain`: they compare a student's work with what refresh stored."""

import contextlib
import io
import sys
import textwrap
from typing import Any

import numpy as np

from bayeslab_tutor import hidden_builtins, plain_answers, sheet_format, slips, verdicts
from bayeslab_tutor.questions import BLANK, ID, Question, Variant, tidy_id
from bayeslab_tutor.screen import Screen, show
from bayeslab_tutor.verdicts import CORRECT, NOT_ATTEMPTED, Key, Verdict

_UNMARKED = "This is for credit, so check cannot say whether it is right."
_TYPE_ID = f"type your id between the quotes of `{ID}` near the top, and run that cell"


class _Sheet:
    def __init__(self, stored: str) -> None:
        data = sheet_format.unpack(stored)
        self._keys = {key["name"]: Key(**key) for key in data["exercises"]}
        self._questions = {each["number"]: Question(**each) for each in data["questions"]}
        self._pictures = data["pictures"]

    def _key(self, function: Any) -> Key | None:
        """The exercise that `function` answers. A lambda is known only by its variable."""
        own, variables = getattr(function, "__name__", ""), sys._getframe(2).f_globals
        bound = [name for name in self._keys if variables.get(name) is function]
        name = bound[0] if bound and own not in bound else own
        return self._keys.get(name) if callable(function) else None


class checker(_Sheet):
    """The `check` of a sheet, from the text that `bayeslab refresh` wrote into it."""

    def __init__(self, stored: str) -> None:
        super().__init__(stored)
        self._stored = stored
        # To run the top cell again changes nothing on the screen.
        earlier = sys._getframe(1).f_globals.get("check")
        is_rerun = isinstance(earlier, checker) and earlier._stored == stored
        self._screen: Screen = earlier._screen if earlier and is_rerun else Screen()
        hidden_builtins.watch_cells()

    def __call__(self, function: Any, answer: Any = ..., *, seconds: float = 5) -> None:
        """`check(f)` tries a function on this sheet's examples; `check(1, x)` tries an answer."""
        if key := self._key(function):
            self._try(key, function, seconds)
        elif answer is ... and str(function) not in self._questions:
            what = "one of this sheet's functions, with no brackets after its name"
            print(f"check takes {what}: {', '.join(self._keys)}.")
            print("(A newly set exercise is known after `bayeslab refresh`.)")
        elif (question := self._question(function)) and (seen := self._seen(question)):
            self._screen.show(seen, _feedback(seen, plain_answers.plain(answer)))

    def ask(self, question: int | str, numbers: int | None = None) -> None:
        """Show a question. Each whole number given as `numbers` brings other numbers."""
        if not (asked := self._question(question)):
            return
        self._screen.forget(asked)  # this cell's old output has gone
        seed: int | str | None = numbers
        if asked.personal:
            seed = tidy_id(sys._getframe(1).f_globals.get(ID))
        first = self._first_part(asked)
        shared = self._screen.seed_of(first)
        if not isinstance(numbers, int | None):
            print("For other numbers, give a whole number, as in numbers=2.")
        elif seed == "":
            self._screen.withdraw(asked.group)
            show(f"{_with_gaps(asked)}\n\n*To see your own version: {_TYPE_ID}, then this one.*")
        elif asked is first:
            self._screen.ask(Variant(asked, self._screen.last(asked) if seed is None else seed))
            self._mention_other_parts(asked)
        elif shared is None or (asked.personal and seed != shared):
            show(f"Run the cell with `{_call('ask', first)}` first, then this one.")
        elif seed not in (None, shared):
            show(
                f"The parts of question {asked.group} share their numbers. Take `numbers=` out of "
                f"this cell, and change it in the cell with `{_call('ask', first)}`."
            )
        else:
            self._screen.ask(Variant(asked, shared))

    def explain(self, question: int | str) -> None:
        """Show the answer to a practice question, and the working."""
        asked = self._question(question)
        if asked and asked.personal:
            show(_UNMARKED)
        elif asked and (seen := self._seen(asked)):
            self._screen.show(seen, seen.worked)

    def _question(self, number: Any) -> Question | None:
        if (question := self._questions.get(str(number))) is None:
            print(f"The questions of this sheet are: {', '.join(self._questions) or 'none'}.")
        return question

    def _first_part(self, question: Question) -> Question:
        return next(each for each in self._questions.values() if each.group == question.group)

    def _mention_other_parts(self, first: Question) -> None:
        """They may show what the file stored, which this kernel cannot take off the screen."""
        parts = (each for each in self._questions.values() if each.group == first.group)
        stale = [_call("ask", part) for part in parts if self._screen.seed_of(part) is None]
        if stale and self._screen.last(first) != 1:
            calls = " and ".join(f"`{call}`" for call in stale)
            show(f"*The other parts use these numbers too, so run {calls} again.*")

    def _seen(self, question: Question) -> Variant | None:
        """The question as it stands on the screen. If that is not known, say what to run."""
        student = tidy_id(sys._getframe(2).f_globals.get(ID))
        if question.personal and not student:
            show(f"○ Not checked. First {_TYPE_ID}.")
            return None
        parts = {each.number: each for each in (self._first_part(question), question)}.values()
        seeds = [self._screen.seed_of(part) for part in parts]
        wanted = student if question.personal else seeds[0]
        stale = [part for part, seed in zip(parts, seeds) if seed is None or seed != wanted]
        if not stale:
            return Variant(question, wanted or 0)
        cells = ", then ".join(f"the cell with `{_call('ask', part)}`" for part in stale)
        why = "That tells Python which version of the question you see."
        if question.personal and set(seeds) - {None, student}:
            why = "Your id has changed, and so has your version of the question."
        show(f"○ Not checked yet. Run {cells}, then this cell again. {why}")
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
                show("", picture)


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
        check: Any = variables.get("check")
        is_practice = isinstance(check, checker) and not question.personal
        variant = Variant(question, check._screen.last(question) if is_practice else student or 1)
        if question.personal:
            show(variant.statement, variant.picture)
        show(variant.worked)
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
    got = variant.read(answer)
    if isinstance(got, Verdict):
        return f"{'○ Not attempted' if got.kind == NOT_ATTEMPTED else '✗ Not yet'}. {got.message}"
    if variant.question.personal:
        return f"● Well formed: {plain_answers.show_answer(got)}, for `{variant.seed}`. {_UNMARKED}"
    if (verdict := variant.judge(answer)).kind == CORRECT:
        return f"✓ **Correct.** {variant.working}"
    advice = f"If you are stuck, run `{_call('explain', variant.question)}` for the working."
    if variant.question.givens:  # the student may have typed other numbers, and not yet run that
        advice += f" This is the question as `ask` last showed it, with `numbers={variant.seed}`."
    return f"✗ **Not yet.** {verdict.message}\n\n{advice}"


def _call(function: str, question: Question) -> str:
    return f"{function}({question.argument})"


def _with_gaps(question: Question) -> str:
    """What every student's version has in common: no numbers, no letters and no picture."""
    options = "\n".join(f"- {' '.join(text.split())}" for text in question.options)
    return BLANK.sub("…", f"{question.text}\n\n{options}".strip())
