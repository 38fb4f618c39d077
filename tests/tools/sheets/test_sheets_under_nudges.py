"""Refresh refuses an exercise that rests on rounding, and the marker still takes one."""

import math
import shutil
from fractions import Fraction
from math import log

import numpy as np
import pytest

from bayeslab_tools import notebook_files
from bayeslab_tools.cli import main
from bayeslab_tools.marking import schemes
from bayeslab_tools.sheets import keys
from bayeslab_tools.sheets.nudging import another_machine, nudged
from bayeslab_tools.sheets.recorder import Recorder
from bayeslab_tutor import sheet_format
from support.lessons import LESSONS, NOTEBOOKS
from support.sheets import read, solutions

SHEET_06 = LESSONS["06"].name


def record(function, risky, safe, **options):
    Recorder().exercise(function, cases=safe[:1], hidden_cases=[*safe[1:], risky], **options)


def test_a_nudge_is_one_place_and_keeps_what_is_exact():
    values = np.random.default_rng(0).normal(0, 1e3, (20, 50))
    up, down = np.nextafter(values, np.inf), np.nextafter(values, -np.inf)
    first, second, third = (nudged(values, trial) for trial in (1, 2, 3))
    assert ((first == up) & (second == down) | (first == down) & (second == up)).all()
    assert 0.4 < np.mean(first == third) < 0.6
    exact = {"a": (0.0, 1.0, -0.25, 3, "0.1", None, math.inf), "b": [{Fraction(1, 3)}]}
    assert nudged(exact, 1) == exact
    same, negative, as_array = nudged([0.1, -0.1, np.array([0.1])], 1)
    assert same == -negative == as_array[0] != 0.1


def test_the_libraries_are_put_back_even_after_an_error():
    def results():
        return np.exp(0.3), log(0.3), np.linalg.inv([[3]])[0, 0], np.random.default_rng(0).random()

    before = results()
    with pytest.raises(KeyError), another_machine(1, globals()):
        during = results()
        raise KeyError
    assert all(a != b and a == pytest.approx(b, rel=1e-15) for a, b in zip(during[:2], before))
    assert during[3] != before[3] and results() == before


def likeliest(prior, likelihood):
    return int(np.argmax(np.multiply(prior, likelihood)))


CLEAR = [([0.5, 0.5], [0.9, 0.2]), ([0.3, 0.7], [0.9, 0.2]), ([0.3, 0.7], [0.1, 0.2])]


@pytest.mark.parametrize("tie", [([0.4, 0.6], [0.3, 0.2]), ([0.25, 0.75], [0.9, 0.3])])
def test_a_tie_is_refused_until_both_answers_are_listed(tie):
    def all_likeliest(prior, likelihood):
        product = np.multiply(prior, likelihood)
        return np.flatnonzero(np.isclose(product, product.max()))

    with pytest.raises(ValueError, match="answer of likeliest rests on rounding in hidden case 3"):
        record(likeliest, tie, CLEAR)
    record(likeliest, tie, CLEAR, ties=all_likeliest)


def test_a_tie_between_equal_numbers_is_exact():
    record(likeliest, ([0.5, 0.5], [0.3, 0.3]), CLEAR)


def test_a_threshold_reached_through_a_function_of_whole_numbers_is_refused():
    def beats(a, b, c):
        return log(a) + log(b) > log(c)

    with pytest.raises(ValueError, match="list every right answer in `ties`"):
        record(beats, (3, 7, 21), [(2, 3, 5), (2, 4, 5), (2, 3, 7)])


def test_digits_that_cancel_need_a_wider_tolerance():
    def slope(x, step):
        return (np.exp(x + step) - np.exp(x)) / step

    cases = (1.0, 2.0**-40), [(0.5, 0.1), (2.0, 0.1)]
    with pytest.raises(ValueError, match="widen the tolerance"):
        record(slope, *cases)
    record(slope, *cases, tolerance=0.01)


def test_a_mistake_that_solves_a_singular_system_of_whole_numbers_is_refused():
    def ridge(rows):
        return np.linalg.solve(rows.T @ rows + np.eye(3), [1, 2, 4])

    def no_penalty(rows):
        """Add the penalty."""
        return np.linalg.solve(rows.T @ rows / 7, [1, 2, 4])

    safe = [np.diag([1, 2, 3]), np.diag([2, 2, 1])]
    with pytest.raises(ValueError, match="mistake no_penalty of ridge rests on rounding in hidden"):
        record(ridge, np.array([[1, 3, 5], [2, 7, 3]]), safe, mistakes=[no_penalty])


@pytest.mark.slow
@pytest.mark.thorough
@pytest.mark.parametrize(
    "number", [n for n, path in LESSONS.items() if (NOTEBOOKS / "solutions" / path.name).exists()]
)
def test_no_exercise_of_the_course_rests_on_rounding(number):
    sheet, recorder = solutions(number), Recorder()
    for definition in sheet.definitions:
        options = dict(vars(definition))
        options.pop("picture", None)
        sheet.namespace.update(options.pop("variables"))
        recorder.exercise(**options)
    stored = keys.stored(read("solutions", LESSONS[number].stem))
    assert [key.name for key in recorder.complete] == list(stored)


@pytest.fixture
def sheet_06(tmp_path):
    (tmp_path / "solutions").mkdir()
    return shutil.copy(NOTEBOOKS / "solutions" / SHEET_06, tmp_path / "solutions" / SHEET_06)


@pytest.mark.slow
def test_the_released_sheet_06_is_refused_by_refresh_but_not_by_the_marker(sheet_06, capsys):
    text = sheet_06.read_bytes().replace(b"points(6, 3), 5,", b"points(6, 3), 9,")
    sheet_06.write_bytes(text)
    assert main(["refresh", str(sheet_06)]) == 1
    said = capsys.readouterr().err
    assert "penalties_added_to_every_row of smooth_map rests on rounding in hidden case 2" in said
    assert sheet_06.read_bytes() == text
    assert len(schemes.Scheme(sheet_06).keys["smooth_map"].answers[3][0]) == 10


@pytest.mark.slow
def test_refresh_shortens_the_first_releases_tutor_cell():
    path = NOTEBOOKS.parent / "tests/stored/0.1/solutions/01_bayes_rule.ipynb"
    notebook = notebook_files.read(path)
    before = keys.stored(notebook)
    keys.record(notebook, path)
    assert len(keys._tutor(notebook).source.splitlines()) < 15
    assert [key.inputs for key in keys.stored(notebook).values()] == [
        k.inputs for k in before.values()
    ]


@pytest.mark.parametrize(("error", "kept"), [(1e-11, True), (1e-7, False)])
@pytest.mark.slow
def test_numbers_from_another_machine_give_no_diff(sheet_06, error, kept):
    notebook = notebook_files.read(sheet_06)
    tutor = keys._tutor(notebook)
    text = sheet_format.packed_in(tutor.source)[-1]
    theirs = sheet_format.unpack(text)
    (key,) = (key for key in theirs["exercises"] if key["name"] == "smooth_map")
    key["answers"][-1][0][0] += error
    tutor.source = before = tutor.source.replace(text, sheet_format.pack(theirs))
    keys.record(notebook, sheet_06)
    assert (tutor.source == before) == kept
