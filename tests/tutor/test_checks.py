"""The tutor: which answers it accepts, what it says otherwise, and which exercises it refuses."""

import base64
import json
import linecache
import sys
import zlib
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from bayeslab import Axis, Panel, Picture, checks, marks
from bayeslab_tools.sheets.recorder import Recorder
from bayeslab_tutor import plain_answers, sheet_format


def normalise(weights):
    return weights / weights.sum()


def unchanged(weights):
    """Divide by the
    total."""
    return weights


CASES = [np.array([1.0, 1.0]), np.array([1.0, 2.0])]
HIDDEN = [np.array([1.0, 3.0]), np.array([1.0, 1.0, 2.0])]


def recorded(function=normalise, **options):
    recorder = Recorder()
    recorder.exercise(function, **{"cases": CASES, "hidden_cases": HIDDEN, **options})
    return list(map(sheet_format.pack, recorder.stored()))


@pytest.fixture
def tutor(capsys):
    """Run a student's cell, then `check`, and return what was printed."""

    def run(source, stored=None, name="normalise"):
        source = f"{source}\ncheck({name})"
        check = checks.checker(stored or recorded(mistakes=[unchanged])[0])
        linecache.cache["cell"] = (len(source), None, source.splitlines(True), "cell")
        exec(compile(source, "cell", "exec"), {"__name__": "__main__", "np": np, "check": check})
        printed = capsys.readouterr()
        assert not printed.err
        return printed.out

    return run


def same(got, expected, relative=1e-6, absolute=1e-9):
    got, expected = (
        json.loads(json.dumps(plain_answers.plain(value))) for value in (got, expected)
    )
    return plain_answers.same(got, expected, relative, absolute)


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (Fraction(1, 3), 1 / 3),
        (Decimal("0.25"), 0.25),
        (np.float32(0.1), 0.1),
        (np.longdouble(0.1), 0.1),
        (np.array(0.5), 0.5),
        (np.array([[0.5]]), 0.5),
        (3.0, 3),
        (0.1 * 3 / 0.1, 3),
        (1e-17, 0.0),
        (2 + 0j, 2.0),
        (np.True_, True),
        ([1, 0], np.array([True, False])),
        ((x / 2 for x in range(3)), np.array([0, 0.5, 1])),
        (pd.Series([0.25, 0.75], index=["a", "b"]), (0.25, 0.75)),
        (pd.DataFrame([[1, 2], [3, 4]]), [[1.0, 2.0], [3.0, 4.0]]),
        (np.array([Fraction(1, 2), Fraction(1, 4)]), [0.5, 0.25]),
        ([np.array([1.0, 2.0]), 3], ([1.0, 2.0], 3)),
        (" map ", "MAP"),
        (np.array(["a", "b"]), ["a", "b"]),
        ([("b", 2), ("a", 1)], {("a", 1), ("b", 2)}),
        ({"b": Fraction(1, 2), "a": 1}, {"a": 1.0, "b": 0.5}),
        ([-np.inf, np.nan], [-np.inf, np.nan]),
    ],
)
def test_these_answers_are_the_same(got, expected):
    assert same(got, expected)


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (0.3334, 1 / 3),
        (10**7 + 1, 10**7),
        (np.nan, 0.5),
        (np.inf, 0.5),
        (1e300, np.inf),
        (-np.inf, np.inf),
        (10**400, 1.0),
        (1j, 0.0),
        ("0.5", 0.5),
        (None, 0),
        ("False", False),
        (0.5, [0.5, 0.5]),
        ([], [0.0]),
        ([1, 2], [2, 1]),
        ([[1, 2]], [[1], [2]]),
        ([1, 1], {1, 2}),
        ({"a": 1}, {"a": 2}),
        (len, 1.0),
        (range(10**12), [0, 1]),
    ],
)
def test_these_answers_differ(got, expected):
    assert not same(got, expected)


def test_tolerances():
    assert same(1.009, 1.0, relative=0.01)
    assert not same(1.011, 1.0, relative=0.01)
    assert not same(101, 100, relative=0.1)
    assert not same(0.0, 1e-30, absolute=0)


def test_inputs_come_back_as_they_were():
    inputs = [
        (1, 0.1, True, None, "é", Fraction(1, 3), float("inf")),
        {"a": [1, (2,)], (1, 2): {3}, "array": frozenset({4})},
        np.array([[1, 2]]),
        np.zeros((0, 3)),
        np.array(["Sunny", "?"]),
        np.array([True]),
    ]
    stored = sheet_format.unpack(sheet_format.pack(sheet_format.store_input(inputs)))
    assert repr(sheet_format.load_input(stored)) == repr(inputs)


def test_the_first_stored_format_still_opens(tutor):
    key = """{"name": "twice", "parameters": ["x"], "inputs": [[{"array": [[1], "<f8", [1]]}]],
        "answers": [[[2.0]]], "mistakes": [], "relative": 1e-6, "absolute": 0}"""
    stored = base64.b64encode(zlib.compress(f'{{"format": 1, "data": [{key}]}}'.encode())).decode()
    assert tutor("def twice(x): return 2 * x", stored, "twice") == "✓ twice: correct.\n"


def test_damaged_or_newer_numbers_are_explained():
    with pytest.raises(ValueError, match="damaged"):
        checks.checker(recorded()[0][5:])
    with pytest.raises(ValueError, match="newer bayeslab"):
        checks.checker(base64.b64encode(zlib.compress(b'{"format": 99}')).decode())


@pytest.mark.parametrize(
    "source",
    [
        "def normalise(w): return [x / sum(w) for x in w]",
        "normalise = lambda w: w / w.sum()",
        "def mine(w): return w / w.sum()\nnormalise = mine",
        "def normalise(w):\n    w /= w.sum()\n    return w",
        "def normalise(w): return np.exp(np.log(w) - np.log(w.sum())) + 1 / (w / 0)",
    ],
)
def test_right_answers(tutor, source):
    assert tutor(source) == "✓ normalise: correct.\n"


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("raise NotImplementedError()", "normalise: not attempted."),
        ("return w", "Divide by the total."),
        ("print(w / w.sum())", "returned nothing"),
        ("return 100 * w / w.sum()", "not a percentage"),
        ("return (w / w.sum()).round(2)", "rounded"),
        ("return w[0] / w.sum()", "a single number, but the answer is a list of length 2"),
        ("return [f'{x:.0%}' for x in w]", "numbers, not text"),
        ("return w * np.nan", "nan comes from"),
        ("return [1, [2, 3]]", "you gave [1, [2, 3]]"),
        ("exit()", "Your code raised"),
        ("return (w / w.sum())[::-1]", "in the wrong order"),
        ("return print(w / w.sum())", "gives back None"),
        ("for x in w:\n        return [x / w.sum()]", "inside the loop"),
        ("for x in w:\n        if x: return 1\n        else: return 0", "inside the loop"),
        ("for x in w:\n        if x: return [x, x]", "Right on 0 of 2"),
        ("return w^1 / w.sum()", "`x ** 2`"),
        ("return [2^2, 1]", "`x ** 2`"),
    ],
)
def test_what_a_student_is_told(tutor, body, said):
    printed = tutor(f"from sys import exit\ndef normalise(w):\n    {body}")
    assert said in printed
    assert "correct" not in printed


@pytest.mark.parametrize(
    "loop",
    [
        "while w[1] > 1: pass",
        "while w[1] > 1: print(w)",
        "while w[1] > 1:\n        try: w.sum()\n        except Exception: pass",
        "sum(1 for _ in iter(int, int(w[1] > 1)))",
    ],
)
def test_an_endless_loop_ends_by_itself_and_its_input_is_named(tutor, loop):
    tracer = sys.gettrace()
    printed = tutor(f"def normalise(w):\n    {loop}\n    return w", name="normalise, seconds=0.2")
    assert "never ends" in " ".join(printed.split()) and "weights=np.array([1.0, 2.0])" in printed
    assert "of your cell" in printed and len(printed) < 6000 and sys.gettrace() is tracer


@pytest.mark.parametrize("places", [0, 1, 2])
def test_a_rounded_percentage(tutor, places):
    source = f"def normalise(w): return (100 * w / w.sum()).round({places})"
    assert "rounded percentage" in tutor(source, recorded(cases=CASES[1:])[0])


def test_the_stop_button_gives_advice_and_no_traceback(tutor):
    printed = tutor("def normalise(w):\n    raise KeyboardInterrupt")
    assert "when you stopped it" in printed and "line 2 of your cell, in normalise" in printed


def test_an_unmarked_case_makes_check_stricter_and_marking_no_stricter(tutor):
    visible, complete = recorded(unmarked_cases=[np.array([-1.0, 3.0])])
    assert "not yet" in tutor("def normalise(w): return abs(w) / w.sum()", visible)
    assert sheet_format.unpack(complete) == sheet_format.unpack(recorded()[1])


def curves(yours, right):
    mine, wanted = ([f(np.array([1.0, n]))[0] for n in (1, 3)] for f in (yours, right))
    panel = Panel(Axis("n"), Axis("share"), marks.points([1, 3], mine))
    return Picture(panel, alt=f"{np.array(mine)} against {np.array(wanted)}")


def test_check_draws_the_students_function_if_it_can(tutor):
    stored, _ = recorded(picture=curves)
    assert "[0.5 0.5] against [0.5  0.25]" in tutor("def normalise(w): return w / 2", stored)
    for body in ("return 1", "return 1 / 0", "raise NotImplementedError()"):
        assert "against" not in tutor(f"def normalise(w): {body}", stored)


def test_an_unknown_mistake_shows_one_input(tutor):
    assert tutor("def normalise(w): return w / len(w)") == (
        "✗ normalise: not yet.\nRight on 1 of 2 inputs.\n"
        "  For      normalise(weights=np.array([1.0, 2.0]))\n"
        "  you gave [0.5, 1]\n"
        "  expected [0.333333, 0.666667]\n"
    )


def test_an_error_is_shown_at_the_students_line_not_the_librarys(tutor):
    printed = tutor("def normalise(w):\n    total = w.sum()\n    return np.linalg.inv(w)")
    assert "LinAlgError" in printed
    assert "line 3 of your cell, in normalise:\n    return np.linalg.inv(w)\n" in printed


def test_an_unwritten_earlier_exercise_is_named(tutor):
    source = "def total(w): raise NotImplementedError()\ndef normalise(w): return w / total(w)"
    assert "It calls total, which is not written yet" in tutor(source)


def test_check_of_a_result_explains_itself(tutor):
    assert "no brackets after its name: normalise." in tutor("", name="np.ones(2)")


def test_either_side_of_a_tie(tutor):
    def best(scores):
        return np.argmax(scores)

    def all_best(scores):
        return np.flatnonzero(scores == scores.max())

    hidden = [np.array([3, 1]), np.array([1, 2, 3])]
    stored, _ = recorded(best, hidden_cases=hidden, ties=all_best)
    assert "correct" in tutor("def best(s): return 1", stored, "best")
    assert "expected 0 or 1" in tutor("def best(s): return 2", stored, "best")


def test_the_grader_raises_on_a_hidden_case():
    exercise = checks.grader(recorded()[1])
    exercise(normalise)

    def pairs_only(weights):
        return weights / weights[:2].sum()

    pairs_only.__name__ = "normalise"
    with pytest.raises(AssertionError, match=r"1.0, 1.0, 2.0"):
        exercise(pairs_only)
    with pytest.raises(LookupError, match="bayeslab refresh"):
        exercise(unchanged)


def harmless(weights):
    """No different."""
    return normalise(weights)


def twin(weights):
    """The same slip."""
    return weights


def unseeded(weights):
    return np.random.default_rng().random()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hidden_cases": []}, "both cases and hidden_cases"),
        ({"hidden_cases": HIDDEN + CASES[:1]}, "hidden case 3 is also a visible case"),
        ({"hidden_cases": [np.array([2.0, 2.0]), np.array([3.0, 3.0])]}, "answers every hidden"),
        ({"mistakes": [harmless]}, "harmless from the solution"),
        ({"mistakes": [unchanged, twin]}, "twin from unchanged"),
        ({"mistakes": [normalise]}, "needs a docstring"),
        ({"cases": [len]}, "cannot be stored"),
        ({"function": unseeded}, "does not repeat"),
        ({"function": lambda weights: None}, "returned None"),
        ({"tolerance": -1}, "tolerance must be"),
        ({"cases": [np.random.default_rng(0).random(20_000)]}, "over 100,000 characters"),
    ],
)
def test_an_unfair_exercise_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        recorded(**options)
