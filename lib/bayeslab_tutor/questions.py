"""A question that is answered by hand: its numbers for one student, and the verdict on an answer.

Givens are picked from stored lists by integer arithmetic, so they are the same on any machine.
"""

import decimal
import hashlib
import inspect
import math
import re
import sys
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from bayeslab_tutor import plain_answers, sheet_format
from bayeslab_tutor.verdicts import CORRECT, MISTAKE, NOT_ATTEMPTED, WRONG, Verdict

ID, ILL_FORMED = "student_id", "ill formed"
THERE_IS_MORE = Verdict(WRONG, "All that you chose is right, but there is more.")
UNKNOWN_SLIP = Verdict(WRONG, "Check each step of your calculation.")
BLANK = re.compile(r"\{\{([^{}]+?)(?::([^{}:\]]*))?\}\}")


@dataclass(frozen=True)
class Question:
    number: str
    points: float
    personal: bool  # its numbers come from the student's id, and the sheet lacks the secrets
    text: str
    givens: dict[str, list[Any]]
    usable: str  # a 0 or a 1 for each combination of the givens
    precision: dict[str, Any]  # figures, places or within; nothing for a whole number
    options: list[str]
    several: bool
    picture: str  # this and the other functions are defined by `code`
    code: str
    # The secrets. A wrong option is a mistake that is named by its text.
    solution: str = ""
    mistakes: list[dict[str, str]] = field(default_factory=list)
    working: str = ""
    # These keep each student's numbers and letters when the question is renumbered or reworded.
    id: str = ""
    dealt_as: str = ""  # the number that it first had
    option_ids: list[str] = field(default_factory=list)
    # Version 0.2 shuffled by the question's number and the option's words, so those are kept.
    shuffled_as: dict[str, list[str]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"answer_{self.number}"

    @property
    def argument(self) -> str:
        """How `ask` and `check` are given its number."""
        return self.number if self.number.isdigit() else f'"{self.number}"'

    @property
    def group(self) -> str:
        """What the parts of one question have in common."""
        return re.sub(r"(?<=\d)[a-z]$", "", self.number)

    @cached_property
    def functions(self) -> dict[str, Any]:
        return sheet_format.load_code(self.code)

    def places(self, value: float) -> int | None:
        if "figures" in self.precision:
            return self.precision["figures"] - 1 - int(f"{value:.11e}".partition("e")[2])
        return self.precision.get("places")

    def margin(self, value: float) -> float:
        """A little over half of the last place that is asked for, so that a 5 may go either way."""
        places = self.places(value)
        return self.precision.get("within", 0) + 1e-9 if places is None else 0.51 * 10**-places

    @property
    def form(self) -> str:
        if self.options:
            several, one = 'every letter that applies, as in "AC"', 'one letter, as in "A"'
            return several if self.several else one
        forms = {"figures": "{:g} significant figures", "places": "{:g} decimal places"}
        for kind, amount in self.precision.items():
            words = forms.get(kind, "within {:g}").format(amount)
            return f"a number, to {words.removesuffix('s') if amount == 1 else words}"
        return "a whole number"


@dataclass(frozen=True)
class Band:
    """The numbers within `radius` of `centre`, and the verdict on them."""

    centre: float
    radius: float
    verdict: Verdict


def number_in(text: str) -> float | None:
    """The value of text such as "0.25", "25%" or "1 / 4", or None if it is not a number."""
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    above, slash, below = text.partition("/")
    try:
        if slash:
            return float(above) / float(below) if math.isfinite(float(below)) else None
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except (ValueError, ZeroDivisionError):
        return None


def tidy_id(value: Any) -> str:
    """An id without its case and spacing, or "" if `value` is none."""
    text = str(value) if type(value) in (str, int) else ""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())[:100]


def _hash(*words: Any) -> int:
    return int(hashlib.sha256("\n".join(map(str, words)).encode(errors="replace")).hexdigest(), 16)


def _rounded(number: str, places: int) -> str:
    """As it is done by hand, where a final 5 rounds away from zero."""
    with decimal.localcontext(prec=decimal.MAX_PREC, rounding=decimal.ROUND_HALF_UP):
        return f"{decimal.Decimal(number).quantize(decimal.Decimal(1).scaleb(-places)):f}"


class Variant:
    """A question with its numbers. `seed` is an id, or counts the sets of practice numbers."""

    def __init__(self, question: Question, seed: int | str) -> None:
        self.question, self.seed = question, seed
        usable = [index for index, flag in enumerate(question.usable) if flag == "1"]
        count = len(usable)
        # A long stride with no factor in common meets every combination before any comes again.
        stride = next(n for n in range(count * 618 // 1000, count) if math.gcd(n, count) == 1)
        steps = seed if isinstance(seed, int) else _hash(question.dealt_as or question.group, seed)
        index, self.givens = usable[steps * stride % count], {}
        for name, values in reversed(question.givens.items()):
            index, position = divmod(index, len(values))
            self.givens[name] = sheet_format.load_input(values[position])
        shuffled = sorted(question.options, key=self._place_of)
        self.options = dict(zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ", shuffled))

    @classmethod
    def for_practice(cls, question: Question, most: int) -> "list[Variant]":
        """What `ask` shows for numbers=1, 2, ...: at most `most`, and none that is for credit."""
        count = 0 if question.personal else min(most, question.usable.count("1"))
        return [cls(question, seed) for seed in range(1, count + 1)]

    def _place_of(self, text: str) -> int:
        question = self.question
        number, words = question.number, text
        if question.option_ids:
            option = question.option_ids[question.options.index(text)]
            number, words = question.shuffled_as.get(option, (question.id, option))
        return _hash(number, self.seed, words)

    def call(self, name: str) -> Any:
        function = self.question.functions[name]
        return function(**{n: self.givens[n] for n in inspect.signature(function).parameters})

    def fill(self, text: str, default: str = ".6g", **more: Any) -> str:
        def show(value: Any, style: str | None) -> str:
            if isinstance(value, list):
                return ", ".join(show(item, style) for item in value)
            return format(value, style or (default if isinstance(value, float) else ""))

        names = self.question.functions | self.givens | more
        return BLANK.sub(lambda m: show(plain_answers.plain(eval(m[1], names)), m[2]), text)

    @property
    def statement(self) -> str:
        options = (f"**{letter}.** {text}" for letter, text in self.options.items())
        return self.fill("\n\n".join([self.question.text, *options]))

    @cached_property
    def right(self) -> Any:
        if not self.options:
            return plain_answers.plain(self.call(self.question.solution))
        wrong = [mistake["name"] for mistake in self.question.mistakes]
        return "".join(letter for letter, text in self.options.items() if text not in wrong)

    @property
    def shown_answer(self) -> str:
        if (places := self.question.places(self.right)) is None:
            return f"{self.right:.6g}" if self.question.precision else str(self.right)
        return _rounded(f"{self.right:.12g}", places)

    @property
    def _working_style(self) -> str:
        """Four figures, or more if a student who rounded those again would miss the answer."""
        places = None if self.options else self.question.places(self.right)
        for style in (f".{figures}g" for figures in range(4, 13)):
            if places is None or _rounded(format(self.right, style), places) == self.shown_answer:
                break
        return style

    @property
    def worked(self) -> str:
        return f"**Answer: {self.shown_answer}.** {self.working}"

    @property
    def picture(self) -> Any:
        return self.question.picture and self.call(self.question.picture)

    @property
    def working(self) -> str:
        """It may quote the solution's own variables, which are seen as the solution returns."""
        steps: dict[str, Any] = {}
        if solution := self.question.functions.get(self.question.solution):
            code, before = solution.__code__, sys.getprofile()
            sys.setprofile(lambda frame, *_: frame.f_code is code and steps.update(frame.f_locals))
            try:
                self.call(self.question.solution)
            finally:
                sys.setprofile(before)
        answer = {"answer": self.right}
        return self.fill(self.question.working, self._working_style, **steps | answer)

    def read(self, answer: Any) -> Any:
        """A plain answer as a number or as sorted letters; or else a verdict on its form."""
        question = self.question
        if answer in ({"other": "ellipsis"}, "", None):
            gap = "between the quotes" if self.options else "in place of the three dots"
            return Verdict(NOT_ATTEMPTED, f"Type your answer {gap}, and run the cell again.")
        if self.options:
            letters = set(re.sub(r"\bAND\b|^\{'SET'|\W", "", str(answer).upper()))
            if letters and letters <= set(self.options) and (question.several or len(letters) == 1):
                return "".join(sorted(letters))
            return Verdict(ILL_FORMED, f"Give {question.form}, from A to {max(self.options)}.")
        is_text = isinstance(answer, str) and len(answer) < 50
        number: Any = number_in(answer) if is_text else answer
        is_number = type(number) in (int, float) and math.isfinite(number)
        if is_number and (question.precision or abs(number - round(number)) < 1e-9):
            return number
        comma = " Write a decimal point, and no commas." if "," in str(answer) else ""
        return Verdict(ILL_FORMED, f"Give {question.form}.{comma}")

    @property
    def objections(self) -> dict[str, str]:
        """What is said of each wrong option of a choice, by its letter."""
        why = {mistake["name"]: mistake["message"] for mistake in self.question.mistakes}
        wrong = {letter: why[text] for letter, text in self.options.items() if text in why}
        return {letter: self.fill(f"Not {letter}. {said}") for letter, said in wrong.items()}

    def bands(self) -> Iterator[Band]:
        """A number gets the verdict of the first band that holds it, or else `UNKNOWN_SLIP`."""
        question, right = self.question, self.right
        margin = question.margin(right)
        yield Band(right, margin, Verdict(CORRECT))
        for mistake in question.mistakes:
            value = plain_answers.plain(self.call(mistake["name"]))
            verdict = Verdict(MISTAKE, self.fill(mistake["message"]), mistake["name"])
            yield Band(value, question.margin(value), verdict)
        if question.precision:
            advice = f"Close. Round only at the end, and give {question.form}."
            slack = 2 if "within" in question.precision else 10
            yield Band(right, slack * margin, Verdict(WRONG, advice))
        if 0 < right < 1:
            advice = "That is 100 times too large: give a number from 0 to 1, not a percentage."
            yield Band(100 * right, 5 * right, Verdict(WRONG, advice))
        yield Band(-right, margin, Verdict(WRONG, "Check the sign."))

    def judge(self, answer: Any) -> Verdict:
        got = self.read(answer)
        if isinstance(got, Verdict):
            return got
        if not self.options:
            holding = (band for band in self.bands() if abs(got - band.centre) <= band.radius)
            return next((band.verdict for band in holding), UNKNOWN_SLIP)
        if wrong := [letter for letter in got if letter not in self.right]:
            said = " ".join(self.objections[letter] for letter in wrong)
            return Verdict(MISTAKE, said, self.options[wrong[0]])
        return Verdict(CORRECT) if got == self.right else THERE_IS_MORE
