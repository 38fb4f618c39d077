"""Sheet 09's solutions, against second methods."""

from fractions import Fraction
from math import prod

import numpy as np
import pytest
from scipy import stats

from bayeslab import bayes
from support.sheets import solutions, variants

NAME = "09_naive_bayes"


@pytest.fixture
def sheet():
    return solutions("09")


def test_the_questions(sheet):
    for each in variants(NAME, 1, 10):
        given = each.givens
        sizes = np.array([given["ripe"], given["unripe"]])
        once = bayes.posterior(sizes / sizes.sum(), given["soft"] / sizes)
        assert each.right == pytest.approx(bayes.posterior(once, 1 - given["dark"] / sizes)[0])
    for each in variants(NAME, 2, 10):
        counts = np.bincount([1] * each.givens["cars"], minlength=each.givens["colours"])
        assert each.right == pytest.approx(stats.dirichlet(counts + each.givens["a"]).mean()[0])
    for each in variants(NAME, 3, 10):
        picture = sheet.names.sagging(each.givens["shares"])
        curve = sheet.plotted(picture, "the classifier", across="confidence", up="accuracy")
        gap = 0.9 - np.interp(0.9, curve.x, curve.y)
        assert each.right == pytest.approx(each.givens["answers"] * gap)
    for each in variants(NAME, 4, 10):
        binning, keeping = (
            each.givens["lost"] * (1 - each.right),
            each.givens["nuisance"] * each.right,
        )
        assert binning == pytest.approx(keeping)


def test_counting_and_multiplying(sheet):
    solved, counts = sheet.names, np.array([[3, 0, 2], [2, 4, 3]])
    table = solved.smoothed(counts, 1)
    assert table == pytest.approx(np.array([stats.dirichlet(row + 1).mean() for row in counts]))
    assert sheet.says("{:g}/8, {:g}/8 and {:g}/8.".format(*8 * table[0]))
    rates, present = np.array([[0.6, 0.3, 0.05], [0.1, 0.02, 0.3]]), np.array([True, False, True])
    expected = bayes.posterior([0.2, 0.8], stats.bernoulli(rates).pmf(present).prod(axis=1))
    assert solved.chance_of_spam(0.2, *rates, present) == pytest.approx(expected[0])
    prior, words = np.array([0.2, 0.8]), [702, 400, 700]
    products = [
        Fraction(p) * prod(Fraction(str(chance)) ** k for chance, k in zip(row, words))
        for p, row in zip(prior, solved.topics.tolist())
    ]
    expected = [float(each / sum(products)) for each in products]
    assert solved.classify(prior, solved.topics[:2], np.array(words)) == pytest.approx(expected)


def test_the_weights_give_the_gaussians_log_odds(sheet):
    rng = np.random.default_rng(0)
    means, sds, x = rng.normal(size=(2, 3)), rng.uniform(0.5, 2, 3), rng.normal(size=(5, 3))
    zero, one = (stats.norm(each, sds).logpdf(x).sum(axis=1) for each in means)
    w = sheet.names.weights(*means, sds, 0.2)
    assert w[0] + x @ w[1:] == pytest.approx(np.log(0.25) + one - zero)
    constant, slope = sheet.names.weights(*np.array([[1], [5], [2]]), 0.5)
    assert slope == 1 and sheet.says(f"$x - {-constant:g}$")


def test_a_calibrated_classifier_has_no_gap_and_counting_twice_opens_one(sheet):
    rng = np.random.default_rng(0)
    chances = rng.random(100_000)
    labels = (rng.random(100_000) < chances).astype(int)
    assert abs(sheet.names.overconfidence(chances, labels)) < 0.006
    doubled = chances**2 / (chances**2 + (1 - chances) ** 2)
    exact = (1 + np.log(2)) / 2 - 3 / 4  # the mean confidence, by integration, less the accuracy
    assert sheet.names.overconfidence(doubled, labels) == pytest.approx(exact, abs=0.006)
