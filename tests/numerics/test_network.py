import numpy as np
import pytest
from scipy import optimize, special, stats

from bayeslab import network
from bayeslab_tools.sheets.nudging import nudged


def problem(seed, inputs, noise_precision):
    rng = np.random.default_rng(seed)
    x, w = rng.standard_normal((12, inputs)), rng.standard_normal(3 * (inputs + 2) + 1)
    y = np.sin(x.sum(axis=1)) + 0.3 * rng.standard_normal(12)
    return w, x, y if noise_precision else (y > 0).astype(int)


def unit_by_unit(w, x):
    *incoming, biases, outgoing = np.split(w[:-1], x.shape[1] + 2)
    units = [
        outgoing[j] * np.tanh(biases[j] + sum(u[j] * column for u, column in zip(incoming, x.T)))
        for j in range(len(biases))
    ]
    return sum(units) + w[-1]


@pytest.mark.parametrize("inputs", [1, 2, 4])
def test_outputs_and_their_gradients_against_complex_steps(inputs):
    w, x, _ = problem(0, inputs, 1)
    expected = np.array([unit_by_unit(w, x), unit_by_unit(2 * w, x)])
    assert network.outputs([w, 2 * w], x) == pytest.approx(expected)
    slopes = [unit_by_unit(w + 1e-30j * nudge, x).imag / 1e-30 for nudge in np.eye(len(w))]
    assert network.output_gradients(w, x) == pytest.approx(np.transpose(slopes), abs=1e-13)


@pytest.mark.parametrize("beta", [9, None])
@pytest.mark.parametrize("inputs", [1, 3])
def test_the_energy_is_minus_the_log_posterior(inputs, beta):
    w, x, y = problem(1, inputs, beta)

    def minus_log(w):
        z = unit_by_unit(w, x)
        each = (
            stats.norm.logpdf(y, z, 1 / 3) if beta else stats.bernoulli.logpmf(y, special.expit(z))
        )
        return -each.sum() - stats.norm.logpdf(w, 0, 2).sum()

    rows = np.array([w, -w / 2])
    values, gradients = network.energy(x, y, prior_precision=0.25, noise_precision=beta)(rows)
    assert values[0] - values[1] == pytest.approx(minus_log(rows[0]) - minus_log(rows[1]))
    for row, gradient in zip(rows, gradients):
        slopes = [(minus_log(row + h) - minus_log(row - h)) / 2e-5 for h in 1e-5 * np.eye(len(w))]
        assert gradient == pytest.approx(slopes, abs=1e-5)


@pytest.mark.parametrize("beta", [9, None])
@pytest.mark.parametrize("seed", range(6))
def test_another_optimiser_cannot_improve_on_a_fit(seed, beta):
    start, x, y = problem(seed, 1 + seed % 2, beta)
    model = {"prior_precision": 0.1, "noise_precision": beta}
    untouched, energy = start.copy(), network.energy(x, y, **model)
    w = network.fit(start, x, y, **model)
    nudged = w + 1e-3 * np.random.default_rng(seed).standard_normal(len(w))
    polished = optimize.minimize(energy, nudged, jac=True, tol=1e-10)
    assert energy(w)[0] < min(polished.fun + 1e-8, energy(start)[0])
    assert np.array_equal(start, untouched)


def test_maximum_likelihood_on_separable_labels_stays_finite():
    x, y = [-2, -1, 1, 2], [0, 0, 1, 1]
    w = network.fit([1, 0, 1, 0], x, y, prior_precision=0, noise_precision=None)
    assert special.expit(network.outputs(w, x)) == pytest.approx(y, abs=1e-6)


def test_a_map_fit_that_does_not_settle_says_so(monkeypatch):
    monkeypatch.setattr(network, "_MOST_STEPS", 2)
    with pytest.raises(ValueError, match="did not settle"):
        network.fit(*problem(0, 1, 9), prior_precision=1, noise_precision=9)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"start": np.ones(5)}, "3 weights for each hidden unit"),
        ({"start": [1]}, "3 weights for each hidden unit"),
        ({"start": np.ones((2, 4))}, "start must have 1 dimension"),
        ({"x": [0, np.nan]}, "x contains NaN"),
        ({"x": [], "y": []}, "for each example"),
        ({"y": [0, 1, 1]}, "mismatched lengths"),
        ({"prior_precision": -1}, "cannot be negative"),
        ({"noise_precision": 0}, "must be positive"),
        ({"y": [-1, 1], "noise_precision": None}, "must be 0 or 1"),
    ],
)
def test_bad_input_is_named(change, cause):
    good = {"start": np.ones(4), "x": [0, 1], "y": [0, 1], "prior_precision": 1}
    with pytest.raises(ValueError, match=cause):
        network.fit(**{"noise_precision": 1} | good | change)


def test_rounding_does_not_choose_which_of_two_copies_grows():
    """Lesson 12's case: units that a strong prior made into copies part under a weaker one."""
    rng = np.random.default_rng(0)
    x = np.concatenate([np.linspace(-2.5, -0.7, 8), np.linspace(0.7, 2.5, 8)])
    y, start = np.sin(2 * x) + 0.2 * rng.standard_normal(16), rng.standard_normal((6, 31))[1]
    strong = network.fit(start, x, y, prior_precision=1, noise_precision=25)
    assert strong[20] == pytest.approx(strong[21], abs=1e-6)
    strong[[1, 11, 21]] = strong[[0, 10, 20]]
    first, *others = (
        network.fit(strong, x, nudged(y, trial), prior_precision=0.3, noise_precision=40)
        for trial in range(1, 9)
    )
    assert abs(first[20] - first[21]) > 0.1
    assert abs(np.array(others) - first).max() < 1e-4
