"""Sheet 07's solutions, against second methods."""

import itertools

import numpy as np
import pytest
from scipy import stats

from support.sheets import solutions


@pytest.fixture(scope="module")
def sheet():
    return solutions("07").names


class TestSheet:
    def test_break_even(self, sheet):
        loss = np.array([[1, 20], [3, 5]])
        p = sheet.break_even(loss)
        assert loss[0] @ [1 - p, p] == pytest.approx(loss[1] @ [1 - p, p])
        assert sheet.break_even(np.array([[0, 20], [3, 5]])) == pytest.approx(1 / 6)

    def test_value_of_test_against_every_rule(self, sheet):
        prior, loss = np.array([0.7, 0.3]), np.array([[0, 8], [3, 0], [1.5, 1.5]])
        risks = {
            rule: np.sum(prior * sheet.graded * loss[list(rule)])
            for rule in itertools.product(range(3), repeat=3)
        }
        saving = min(risks[i, i, i] for i in range(3)) - min(risks.values())
        assert sheet.value_of_test(prior, sheet.graded, loss) == pytest.approx(saving)
        for miss, worth in ((10, 0.04864), (3, 0)):
            disease = np.array([0.992, 0.008]), sheet.yes_no, np.array([[0, miss], [1, 0]])
            assert sheet.value_of_test(*disease) == pytest.approx(worth)

    @pytest.mark.parametrize(("miss", "alarm", "referral"), [(10, 1, 0.3), (4, 2, 1.5)])
    def test_referral_band_against_a_grid(self, sheet, miss, alarm, referral):
        p = np.linspace(0, 1, 10_001)
        best = np.argmin([miss * p, alarm * (1 - p), referral + 0 * p], axis=0)
        edges = p[best == 0].max(), p[best == 1].min()
        assert sheet.referral_band(miss, alarm, referral) == pytest.approx(edges, abs=2e-4)

    @pytest.mark.parametrize(("sd", "ill", "miss"), [(3, 0.1, 2), (1.5, 0.4, 10)])
    def test_treat_beyond_has_the_least_risk(self, sheet, sd, ill, miss):
        t = np.linspace(0, 6, 6001)
        risks = (1 - ill) * 2 * stats.norm.sf(t) + miss * ill * (1 - 2 * stats.norm.sf(t, 0, sd))
        assert sheet.treat_beyond(sd, ill, miss) == pytest.approx(t[risks.argmin()], abs=1e-3)

    def test_tuned_cost_by_hand(self, sheet):
        # The threshold is 2: one false alarm. It then misses the 1 and wrongly treats the 2.
        arrays = np.array([[1, 2, 3, 4], [0, 1, 0, 1], [1, 2, 0, 5], [1, 0, 0, 1]])
        assert sheet.tuned_cost(*arrays, 5) == (5 + 1) / 4

    @pytest.mark.parametrize("shortage", [0.3, 2, 6, 20])
    def test_loaves_is_a_quantile(self, sheet, shortage):
        quantile = np.searchsorted(sheet.weekday.cumsum(), shortage / (shortage + 1))
        assert sheet.loaves(sheet.weekday, 1, shortage) == quantile
