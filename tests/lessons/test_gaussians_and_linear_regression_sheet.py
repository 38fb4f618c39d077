"""Sheet 10's questions and solutions, against second methods."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from bayeslab_tools.sheets import keys
from support.lessons import LESSONS, mark
from support.sheets import read, solutions, variants

NAME = LESSONS["10"].stem


@pytest.fixture(scope="module")
def sheet():
    return solutions("10")


def cases(sheet, name):
    """Each of an exercise's cases, with the solution's answer."""
    (found,) = (each for each in sheet.definitions if each.function.__name__ == name)
    every = [c if isinstance(c, tuple) else (c,) for c in [*found.cases, *found.hidden_cases]]
    return [(case, found.function(*case)) for case in every]


def slice_of(mean, covariance, first):
    """The mean and variance of the second variable, from the density along a line."""
    second = mean[1] + np.linspace(-20, 20, 2001) * covariance[1][1] ** 0.5
    joint = stats.multivariate_normal(mean, covariance)
    heights = joint.pdf(np.column_stack([0 * second + first, second]))
    return np.average(second, weights=heights), np.cov(second, aweights=heights, ddof=0).item()


def line_from_labels(x, y, prior_sd, noise_sd):
    """By conditioning the joint Gaussian of the weights and the labels."""
    cross = prior_sd**2 * np.vander(x, 2, increasing=True).T
    gain = cross @ np.linalg.inv(prior_sd**2 * (1 + np.outer(x, x)) + noise_sd**2 * np.eye(len(x)))
    return gain @ y, prior_sd**2 * np.eye(2) - gain @ cross.T


def from_ellipse(g):
    outline = mark(g.picture, "Δ = 1")
    return 2 * np.mean(outline.x[1:] * outline.y[1:])  # round a circle, cos² averages a half


def second_exam(g):
    return slice_of([60, 60], [[g.first, g.covariance], [g.covariance, g.second]], g.seen)


def two_weights(g):
    return line_from_labels([0, g.x], [g.y_0, g.y_1], g.alpha**-0.5, 1)


ANSWERS = {
    "1": from_ellipse,
    "2a": lambda g: second_exam(g)[0],
    "2b": lambda g: second_exam(g)[1] ** 0.5,
    "3a": lambda g: two_weights(g)[1][1, 1],
    "3b": lambda g: two_weights(g)[0][1],
}


@pytest.mark.parametrize("number", ANSWERS)
def test_a_question(number):
    for variant in variants(NAME, number, 25):
        picture = variant.question.picture and variant.call(variant.question.picture)
        assert variant.right == approx(
            ANSWERS[number](SimpleNamespace(**variant.givens, picture=picture))
        )


def test_every_numerical_question_is_listed():
    asked = keys.questions(read("solutions", NAME)).values()
    assert {str(each.number) for each in asked if not each.options} == set(ANSWERS)


def test_the_covariance_matrix(sheet):
    for (points,), answer in cases(sheet, "covariance_matrix"):
        assert answer == approx(np.cov(points.T, ddof=0))


def test_the_log_density(sheet):
    for (point, mean, covariance), answer in cases(sheet, "log_density"):
        assert answer == approx(stats.multivariate_normal(mean, covariance).logpdf(point))
    centre, warm, odd = stats.multivariate_normal(cov=sheet.names.towns).logpdf(
        [(0, 0), (3, 3), (2, -2)]
    )
    assert warm > odd and sheet.says(f"is {2 * (centre - warm):.2f} for the day $(3, 3)$")
    assert sheet.says(f"{2 * (centre - odd):.2f} for the day $(2, -2)$")


def test_the_broken_thermometer(sheet):
    for (mean, covariance, x2), answer in cases(sheet, "first_given_second"):
        assert answer == approx(slice_of(mean[::-1], covariance[::-1, ::-1], x2))
    for towns, town in [(sheet.names.towns, "second"), (sheet.names.towns[::-1, ::-1], "first")]:
        assert sheet.says(f"predicts {slice_of([0, 0], towns, 1)[0]:.2f} degrees in the {town}")


def test_the_posterior_of_a_line(sheet):
    for case, answer in cases(sheet, "line_posterior"):
        assert np.vstack(answer) == approx(np.vstack(line_from_labels(*case)))


def test_the_rise_against_simulation(sheet):
    rng = np.random.default_rng(0)
    for (mean, covariance, start, end), (centre, sd) in cases(sheet, "rise"):
        weights = rng.multivariate_normal(mean, covariance, 10**5)
        assert (centre, sd) == approx(stats.norm.fit(weights @ end - weights @ start), abs=sd / 50)
    rows = np.array([[1, 2], [1, 3], [0, 1]])
    sds = np.sqrt(np.diag(rows @ line_from_labels([0, 1], [1, 3], 1, 1)[1] @ rows.T))
    assert sheet.says("sd {:.2f} at $x = 2$, and sd {:.2f} at".format(*sds))
    assert sheet.says(f"sd only {sds[2]:.2f}")


def test_the_boundary(sheet):
    points = np.random.default_rng(0).normal(size=(5, 2))
    for (*means, covariance, prior), (w0, w) in cases(sheet, "boundary"):
        zero, one = (stats.multivariate_normal(mean, covariance).pdf(points) for mean in means)
        assert w0 + points @ w == approx(np.log(prior * one / ((1 - prior) * zero)))


def test_the_written_answer(sheet):
    for v, noise in itertools.product([0.2, 1, 7], repeat=2):
        variance = slice_of([0, 0], [[v + noise, v], [v, v]], 0.3)[1]
        values = {"v": v, r"\sigma": noise**0.5}
        assert sheet.formula_holds("v -", values) and 1 / variance == approx(1 / v + 1 / noise)
        assert variance == approx(v - v**2 / (v + noise)) and variance < min(v, noise)
