"""Sheet 08's solutions, against second methods."""

from fractions import Fraction
from math import comb

import numpy as np
import pytest
from scipy import stats

from support.sheets import solutions, variants

NAME = "08_coins_and_conjugate_priors"


@pytest.fixture
def sheet():
    return solutions("08")


def evidence(k, others):
    """Under a flat prior every count is equally probable, and so is each of its orders."""
    return Fraction(1, (k + others + 1) * comb(k + others, k))


def test_the_questions(sheet):
    theta = np.linspace(0, 1, 2001)
    for mean, mode in zip(variants(NAME, "1a", 10), variants(NAME, "1b", 10)):
        given = mean.givens
        after = stats.beta(given["a"] + given["up"], given["b"] + given["down"])
        assert mean.right == pytest.approx(after.mean())
        assert mode.right == pytest.approx(theta[after.pdf(theta).argmax()], abs=5e-4)
    for each in variants(NAME, 3, 10):
        heads, tails = each.givens["heads"], each.givens["tails"]
        assert each.right == pytest.approx(float(evidence(heads, tails) * 2 ** (heads + tails)))
    for each in variants(NAME, 4, 10):
        flips = [1] * each.givens["heads"] + [0] * each.givens["tails"]
        chance = stats.bernoulli(each.givens["theta"]).pmf(flips).prod()
        assert 2**-each.right / chance == pytest.approx(1)
    curve, *lines = sheet.names.leaning_right().panels[0].marks
    drawn = stats.beta(6, 2)
    assert curve.y == pytest.approx(drawn.pdf(curve.x))
    places = {"left": drawn.mean(), "middle": drawn.median(), "right": curve.x[curve.y.argmax()]}
    assert {line.label: line.x[0] for line in lines} == pytest.approx(places, abs=2e-3)
    assert sorted(places, key=places.get) == list(places)


def test_updates_priors_and_runs(sheet):
    solved = sheet.names
    assert sheet.says(r"$\mathrm{{Beta}}({}, {})$.".format(*solved.update(2, 5, "HHTH")))
    for mean, sd in [(0.3, 0.07), (0.55, 0.35), (0.8, 0.1)]:
        a, b = solved.beta_with(mean, sd)
        assert (stats.beta(a, b).mean(), stats.beta(a, b).std()) == pytest.approx((mean, sd))
    assert sheet.says(rf"{a + b:.0f}: the prior is $\mathrm{{Beta}}({a:.0f}, {b:.0f})$")
    for a, b, n in [(1, 1, 2), (3, 5, 4), (2.5, 0.5, 12)]:
        assert solved.all_heads(a, b, n) == pytest.approx(stats.betabinom(n, a, b).pmf(n))
    assert sheet.says(f"a probability of 1 in {1 / solved.all_heads(1, 1, 10):.0f}")


def test_the_interval_on_a_fine_grid_is_the_betas(sheet):
    theta = np.linspace(0, 1, 10_001)
    found = sheet.names.credible_interval(theta, theta**2 * (1 - theta) ** 7, 0.8)
    assert found == pytest.approx(stats.beta(3, 8).interval(0.8), abs=2e-4)


@pytest.mark.parametrize(
    "first, second, words",
    [((8, 2), (3, 7), "a probability of {:.0%}"), ((6, 4), (12, 8), "give it {:.0%}")],
)
def test_one_coin_or_two(sheet, first, second, words):
    odds = evidence(*first) * evidence(*second) / evidence(*np.add(first, second).tolist())
    chance = float(odds / (1 + odds))
    assert sheet.names.chance_different(first, second) == pytest.approx(chance)
    assert sheet.says(words.format(chance))


def test_the_gamma_is_conjugate_to_the_poisson(sheet):
    r, counts = np.array([0.5, 2, 3.5]), [3, 0, 4]
    product = stats.gamma(2, scale=1 / 5).pdf(r) * stats.poisson(r[:, None]).pmf(counts).prod(1)
    values = {"a": 2, "b": 5, "k": sum(counts), "m": len(counts)}
    assert sheet.formula_holds(r"p(r \mid D)", values | {"r": r, r"p(r \mid D)": product})
    assert sheet.formula_holds(r"\frac{a + k}{b + m}", values)
