"""Questions to answer by hand: the numbers that a student gets, and what they are told."""

import itertools
import math
from dataclasses import asdict
from fractions import Fraction

import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from bayeslab import Axis, Panel, Picture, checks, marks
from bayeslab_tools.errors import CourseError
from bayeslab_tools.sheets import outline
from bayeslab_tools.sheets.recorder import Recorder
from bayeslab_tutor import plain_answers, sheet_format
from bayeslab_tutor.questions import Variant
from support.sheets import credit_sheet, run_cells

SCALE = np.array([1.0, 2.0])
GIVENS = {"wins": range(1, 10), "losses": range(11, 60)}


def chance(wins, losses):
    """Odds of {{wins}} to {{losses}}."""
    total = wins + losses
    return wins / total


def odds_given(wins, losses):
    """Those are the odds, {{wins}} to {{losses}}."""
    return wins / losses


def recorded(asked=chance, points=0, **options):
    recorder = Recorder(points={"1": points})
    numerical = {"givens": GIVENS, "figures": 3} if callable(asked) else {}
    recorder.question(1, asked, **numerical | options)
    return recorder.questions[0][1]


def one_in_twelve(**options):
    givens = {"wins": [1], "losses": [11]}
    return Variant(recorded(givens=givens, mistakes=[odds_given], **options), 1)


def said(question, *cells):
    """What each of a student's cells shows."""
    stored = sheet_format.pack({"exercises": [], "questions": [asdict(question)], "pictures": {}})
    tutor = f"from bayeslab import checks\ncheck = checks.checker('{stored}')"
    tutor += "\nask, explain = check.ask, check.explain"
    return list(run_cells(new_notebook(cells=list(map(new_code_cell, [tutor, *cells])))).values())[
        1:
    ]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        *((a, "correct") for a in (0.0833, 1 / 12, Fraction(1, 12), "1/12", " 8.33% ")),
        *((a, "correct") for a in ("833 / 10000", "1 /12", "0.5/ 6", "8.33 %", "-1 / -12")),
        *((a, "ill formed") for a in ("1 1/2", "1/2/6", "/12", "1/", "1/inf", "1/12%", "%")),
        (0.0834, "Close. Round only at the end"),
        (0.083, "3 significant figures"),
        (0.0909, "Those are the odds, 1 to 11."),
        (8.3, "not a percentage"),
        ("\N{MINUS SIGN}0.0833", "Check the sign"),
        (0.5, "Check each step"),
        (..., "not attempted"),
        ((0, 833), "decimal point"),
        ("0,0833", "decimal point"),
        *((a, "ill formed") for a in (math.nan, "inf", True, "1/0", "B", len, "1e999999999", 1j)),
    ],
)
def test_what_is_said_of_a_number(answer, expected):
    verdict = one_in_twelve().judge(plain_answers.plain(answer))
    assert expected == verdict.kind or expected in verdict.message


def test_the_true_answer_rounded_either_way_from_a_five_is_right_and_its_neighbours_are_not():
    question = recorded(figures=None, places=2)
    for variant in (Variant(question, seed) for seed in range(441)):
        exact = 100 * Fraction(variant.givens["wins"], sum(variant.givens.values()))
        for hundredths in range(math.floor(exact) - 1, math.ceil(exact) + 2):
            is_right = variant.judge(hundredths / 100).kind == "correct"
            assert is_right == (abs(hundredths - exact) <= Fraction(51, 100))


def test_practice_meets_every_combination_before_any_comes_again():
    question = recorded()
    met = [Variant(question, seed).givens for seed in range(1, 442)]
    assert {(g["wins"], g["losses"]) for g in met} == set(itertools.product(*GIVENS.values()))


def test_practice_leaves_out_numbers_on_which_a_mistake_would_pass_but_credit_does_not():
    options = {"mistakes": [odds_given], "figures": None, "places": 3}
    practice = recorded(**options)
    assert 0 < practice.usable.count("0") < 50
    for variant in (Variant(practice, seed) for seed in range(441)):
        assert variant.judge(round(variant.call("odds_given"), 3)).mistake == "odds_given"
    assert "0" not in recorded(points=1, mistakes=[odds_given]).usable


def test_an_ids_numbers_never_change():
    """Sheets that are out depend on these. The digest is what `sha256sum` gives for "1\\nab12"."""
    steps = 0xCA7099E1C833DAB0314530E0FE00CCCAD738ACC8102A8736E7AADD3513340523
    wins, losses = divmod(steps * 272 % 441, 49)
    assert Variant(recorded(points=1), "ab12").givens == {"wins": wins + 1, "losses": losses + 11}


def test_a_class_gets_numbers_as_varied_as_chance_allows():
    question = recorded(points=1)
    drawn = {tuple(Variant(question, f"s{n:07}").givens.values()) for n in range(200)}
    assert len(drawn) == pytest.approx(441 * (1 - (440 / 441) ** 200), abs=15)


def test_a_student_asks_for_new_numbers_and_is_checked_on_those():
    question = recorded(working="{{wins}} in {{total}} is {{answer:.0%}}.")
    wins, losses = (Variant(question, 2).givens[name] for name in GIVENS)
    check = f"check(1, {wins} / {wins + losses})"
    _, before, asked, after, explained, *slips = said(
        question,
        "ask(1)",
        check,
        "ask(1, numbers=2)",
        check,
        "explain(1)",
        "ask(7)",
        "ask(1, 'new')",
    )
    assert "Not yet" in before and "`explain(1)`" in before
    assert asked.startswith(f"Odds of {wins} to {losses}.")
    working = f"{wins} in {wins + losses} is {wins / (wins + losses):.0%}."
    assert after == f"✓ **Correct.** {working}\n" and working in explained
    assert "of this sheet are: 1." in slips[0] and "numbers=2" in slips[1]


def test_choices():
    wrong = {"nine": "Three threes.", "one": "By convention."}
    several = Variant(recorded("Which are prime?", right=["two", "five"], wrong=wrong), 1)
    two, five, nine, one = (
        {t: x for x, t in several.options.items()}[t] for t in ("two", "five", *wrong)
    )
    for answer in (
        five + two,
        f"{two.lower()}, {five}",
        f"({two}) and ({five})",
        [two, five],
        {two, five},
    ):
        assert several.judge(plain_answers.plain(answer)).kind == "correct"
    assert "there is more" in several.judge(two).message
    assert several.judge(two + five + nine).message == f"Not {nine}. Three threes."
    assert all(why in several.judge(nine + one).message for why in wrong.values())
    single = recorded("Which is prime?", right="two", wrong=wrong)
    assert {Variant(single, 1).judge(a).kind for a in ("AB", "D", 2, ",", "two")} == {"ill formed"}
    assert {Variant(single, f"s{n}").right for n in range(30)} == set("ABC")


def test_which_option_is_right_can_be_mended_without_moving_the_letters():
    first, second = (
        recorded("?", 1, right=a, wrong={b: "No.", "c": "No."}) for a, b in ("ab", "ba")
    )
    assert all(Variant(first, s).options == Variant(second, s).options for s in "xyz")


def scaled(wins):
    return math.fsum(SCALE * wins)


def bar(wins):
    return Picture(
        Panel(Axis("x"), Axis("y"), marks.bars([1], [scaled(wins)], "prior")), alt="A bar."
    )


def test_the_sheet_holds_what_a_function_uses_whatever_the_student_redefines():
    (shown,) = said(recorded(picture=bar), "scaled = SCALE = math = Picture = None\nask(1)")
    assert shown.endswith("A bar.\n")
    variant = Variant(recorded(picture=bar), 1)
    assert variant.call("bar").panels[0].marks[0].y.max() == 3 * variant.givens["wins"]


def test_parts_share_numbers_that_suit_them_all():
    recorder = Recorder()
    recorder.question("1a", chance, givens=GIVENS, places=3)
    recorder.question("1b", chance, places=3, mistakes=[odds_given])
    (a, _), (b, _) = recorder.questions
    assert "0" in a.usable
    assert all(Variant(a, seed).givens == Variant(b, seed).givens for seed in (1, 2, "ab12"))
    with pytest.raises(ValueError, match="share their givens"):
        recorder.question("1c", chance, givens=GIVENS, places=3)


def test_nbgrader_is_given_the_points(capsys):
    question = recorded(points=2)
    stored = sheet_format.pack({"exercises": [], "questions": [asdict(question)], "pictures": {}})
    right = Variant(question, "ab12").right

    def earned(**variables):
        return eval("question(1)", {"question": checks.grader(stored).question, **variables})

    assert earned(student_id="AB12", answer_1=right) == 2
    assert (
        earned(student_id="AB13", answer_1=right)
        == earned(answer_1=Variant(question, 1).right)
        == 0
    )


def leaky(wins, losses):
    return Picture(Panel(Axis("x"), Axis("y"), marks.hline(chance(wins, losses))), alt="A line.")


def by_zero(wins):
    """It fails."""
    return 1 / (wins - 5)


def escaped(wins):
    """What is $\frac12$ of it?"""
    return wins / 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"figures": None}, "an int unless you state"),
        ({"places": 2}, "give one of"),
        ({"givens": {"wins": [1]}}, "takes losses, which is not among"),
        ({"givens": {"wins": range(300), "losses": range(300)}}, "90,000 combinations"),
        ({"mistakes": [by_zero]}, "by_zero fails for {'wins': 5"),
        ({"mistakes": [odds_given], "figures": 1}, "odds_given cannot be told from chance"),
        ({"mistakes": [scaled]}, "scaled needs words"),
        ({"mistakes": [lambda wins: wins]}, "needs words"),
        ({"where": lambda wins: wins > 9}, "no combination"),
        ({"asked": escaped}, "backslash"),
        ({"working": "{{totl}}"}, "cannot be filled in"),
        ({"picture": leaky, "points": 1}, "the picture uses the solution"),
        ({"asked": "Which?", "right": "a"}, "right and wrong options"),
        ({"asked": "Which?", "right": "a", "wrong": {"b": ""}}, "b needs words"),
    ],
)
def test_a_faulty_question_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        recorded(**options)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("## Question 2", "## Question 3", r"Question 3 needs one question\('3'"),
        ("(3 points)", "(4 points)", "have 3 points in all"),
        ("Why (2 points)", "Why", "have 1 points in all"),
        ("## Question 2", "Question 2", "Question 1 needs one"),
    ],
)
def test_a_slip_in_the_headings_is_named(old, new, message):
    notebook = credit_sheet()
    for cell in notebook.cells:
        cell.source = cell.source.replace(old, new)
    with pytest.raises(CourseError, match=message):
        outline.exercises(notebook)


def test_in_a_sheet_without_questions_the_word_in_a_heading_means_nothing():
    texts = ["## Exercise 1: Why (2 points)", "### Question 1", "BEGIN SOLUTION\nSo.\nEND SOLUTION"]
    (only,) = outline.exercises(new_notebook(cells=list(map(new_markdown_cell, texts))))
    assert (only.label, only.is_written, len(only.cells)) == ("Exercise 1", True, 3)


@pytest.mark.parametrize(
    ("value", "precision", "worked"),
    [
        (1.125, {"places": 2}, "**Answer: 1.13.** 1.125"),
        (-0.8875, {"figures": 3}, "**Answer: -0.888.** -0.8875"),
        (0.31646, {"figures": 3}, "**Answer: 0.316.** 0.31646"),  # 0.3165 would round to 0.317
        (0.31626, {"figures": 3}, "**Answer: 0.316.** 0.3163"),
        (2450.0, {"figures": 2}, "**Answer: 2500.** 2450"),
    ],
)
def test_rounding_the_working_by_hand_gives_the_answer(value, precision, worked):
    def itself(x):
        """What is {{x}}?"""
        return x

    question = recorded(
        itself, givens={"x": [value]}, working="{{answer}}", **{"figures": None} | precision
    )
    assert Variant(question, 1).worked == worked
