"""Sheet 12's solutions, against second methods."""

import itertools

import numpy as np
import pytest
from scipy import optimize, special, stats

from bayeslab import network
from support.sheets import solutions


@pytest.fixture(scope="module")
def sheet():
    return solutions("12").names


class TestSheet:
    def test_twins_by_enumeration(self, sheet):
        units, x = np.random.default_rng(0).standard_normal((3, 3)), np.linspace(-1, 1, 5)
        twins = {
            (*(units[:, order] * signs).ravel(), 0.5)
            for order in itertools.permutations(range(3))
            for signs in itertools.product([1, -1], repeat=3)
        }
        assert np.ptp(network.outputs(list(twins), x), axis=0).max() < 1e-12
        assert sheet.weights_and_twins(1, 3) == (10, len(twins))
        assert sheet.weights_and_twins(1, 10) == (31, 3_715_891_200)

    def test_classifier_gradient(self, sheet):
        w, x, y, alpha = sheet.labelled(7, 3, 0.4)
        energy = network.energy(x, y, prior_precision=alpha, noise_precision=None)
        slopes = optimize.approx_fprime(w, lambda w: energy(w)[0])
        assert sheet.classifier_gradient(w, x, y, alpha) == pytest.approx(slopes, abs=1e-5)

    def test_laplace_coin_tends_to_the_beta_distribution(self, sheet):
        exact = stats.beta(421, 181).mean(), stats.beta(421, 181).std(), special.beta(421, 181)
        assert sheet.laplace_coin(420, 180) == pytest.approx(exact, rel=0.003, abs=0)
        says = solutions("12").says
        assert says(f"is {sheet.laplace_coin(7, 3)[2]:.6f}") and says(f"{special.beta(8, 4):.6f}$")
        assert says(f"puts {stats.norm.cdf(0, *sheet.laplace_coin(1, 9)[:2]):.0%} of")

    def test_curvatures_by_finite_differences(self, sheet):
        def second_derivative(y):
            w = 1 + np.array([-1e-4, 0, 1e-4])
            energy = 12.5 * ((np.tanh(np.outer(w, sheet.places)) - y) ** 2).sum(axis=1) + w**2 / 4
            return np.diff(energy, 2)[0] / 1e-8

        expected = second_derivative(np.tanh(sheet.places)), second_derivative(-sheet.rising)
        assert sheet.curvatures(1, sheet.places, -sheet.rising, 0.5, 25) == pytest.approx(expected)
        assert expected[1] < 0

    def test_least_risks(self, sheet):
        scores = special.logit([[0.01, 0.5], [0.03, 0.9]])
        assert sheet.least_risks(scores, 10) == pytest.approx([0.2, 0.3])
        assert sheet.least_risks(np.array([-9, -6, 3]), 10) == pytest.approx(0.68, abs=0.005)

    @pytest.mark.parametrize("seed", range(6))
    def test_each_experiment_shrinks_the_posterior_most(self, sheet, seed):
        rows, candidates, _, beta, _ = case = sheet.gradients(seed, 1, 9, 4)
        for choice in sheet.next_experiments(*case):
            after = [np.vstack([rows, each]) for each in candidates]
            assert choice == np.argmax([np.linalg.det(beta * g.T @ g + np.eye(4)) for g in after])
            rows = after[choice]
