"""Sheet 11's solutions, against second methods."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from support.curves import Model, basis
from support.lessons import load
from support.sheets import solutions


@pytest.fixture(scope="module")
def sheet():
    return solutions("11")


def test_sheet_votes_and_models(sheet):
    s = sheet.names
    assert s.next_head(np.array([0.5, 0.5]), np.array([0.5, 1]), 2, 0) == pytest.approx(0.9)
    rates = np.linspace(0, 1, 20_001)  # nearly continuous: Laplace's rule of succession
    assert s.next_head(np.ones(len(rates)), rates, 3, 1) == pytest.approx(4 / 6)
    tenths = [Fraction(k, 10) for k in range(1, 10)]
    for (a, b), (c, d), form in (((6, 4), (5, 5), ".0%"), ((9, 1), (2, 8), ".1%")):
        pairs = itertools.product(tenths, repeat=2)
        fits = {(p, q): p**a * (1 - p) ** b * q**c * (1 - q) ** d for p, q in pairs}
        same = sum(fits[p, p] for p in tenths) / 9
        exact = float(same / (same + sum(fits.values()) / 81))
        assert s.chance_same((a, b), (c, d), np.array(tenths, float)) == pytest.approx(exact)
        assert sheet.says(format(exact, form))


def test_sheet_error_bars_against_simulation(sheet):
    s, rng = sheet.names, np.random.default_rng(0)
    mean, covariance = s.two
    heights = rng.multivariate_normal(mean, covariance, 10**5) @ [1, 3] + rng.normal(0, 0.2, 10**5)
    chance = s.chance_above(mean, covariance, np.array([1, 3]), 0.2, 4)
    assert chance == pytest.approx((heights > 4).mean(), abs=0.005)
    assert sheet.says(f"probability {chance:.0%}") and sheet.says(f"{stats.norm.sf(2.5):.1%}")
    for m in (4, 100, 10_000):
        errors = rng.normal(0, 0.2, 10**5) + rng.normal(0, m**-0.5, 10**5)
        coverage = s.real_coverage(m, 1, 0.2)
        assert coverage == pytest.approx((abs(errors) < 1.96 / m**0.5).mean(), abs=0.005)
        assert sheet.says(f"{coverage:.0%} for")


def test_sheet_streaming_gives_the_posterior_and_the_evidence(sheet):
    x, y = load("11").names.sample(12)
    mean, covariance, total = np.zeros(4), 0.09 * np.eye(4), 0
    for row, label in zip(basis(x, 3), y):
        total += stats.norm.logpdf(label, row @ mean, np.sqrt(0.01 + row @ covariance @ row))
        mean, covariance = sheet.names.learn_one(mean, covariance, row, label, 0.1)
    expected_mean, expected_covariance = Model().given(np.eye(4), x, y)
    assert np.allclose(mean, expected_mean) and np.allclose(covariance, expected_covariance)
    assert total == pytest.approx(Model().evidence(x, y, 3))
