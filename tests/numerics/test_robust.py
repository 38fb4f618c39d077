import itertools
from fractions import Fraction

import numpy as np
import pytest
from scipy import optimize, stats

from bayeslab import datasets
from bayeslab.robust import laplace_line, student_line


def student_4(x, y):
    return student_line(x, y, freedom=4)


def sample(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 3, 25)
    return x, 1 - 2 * x + rng.standard_t(2, 25)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("decimals", [0, 9])  # whole numbers make ties
def test_laplace_line_is_as_good_as_the_best_through_two_points(seed, decimals):
    x, y = np.round(sample(seed), decimals)
    pairs = [(i, j) for i, j in itertools.combinations(range(25), 2) if x[i] != x[j]]
    best = min(abs(y - y[i] - (y[j] - y[i]) / (x[j] - x[i]) * (x - x[i])).mean() for i, j in pairs)
    (w0, w1), scale = laplace_line(x, y)
    assert scale == pytest.approx(best) == abs(y - w0 - w1 * x).mean()


@pytest.mark.parametrize("seed", range(20))
def test_rounding_does_not_settle_a_tie_between_laplace_lines(seed):
    rng = np.random.default_rng(seed)
    x, y = np.r_[0, 1, rng.integers(4, size=6)] / 10, rng.integers(4, size=8) / 10
    w, _ = laplace_line(x, y)
    for _ in range(5):
        order, dust = rng.permutation(8), rng.normal(0, 1e-16, (2, 8))
        assert laplace_line(*(np.array([x, y]) + dust)[:, order])[0] == pytest.approx(w, abs=1e-9)


def test_of_tied_laplace_lines_the_middle_one_is_given():
    w, scale = laplace_line([0, 0, 1, 1], [0, 2, 1, 5])
    assert [*w, scale] == pytest.approx([1, 2, 1.5])


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("far", [(20, 30), (30, -10), (100, 0), (40, -75)])
def test_student_line_finds_the_higher_peak_beside_a_far_input(seed, far):
    x, y = np.c_[sample(seed), far]

    def loss(v):
        misses = (y - v[0] - v[1] * x) / np.exp(v[2])
        return (2.5 * np.log1p(misses**2 / 4) + v[2]).sum()

    starts = [1, -2, 0], [*np.polyfit(x, y, 1)[::-1], 1]
    w, scale = student_4(x, y)
    peaks = [optimize.minimize(loss, start).fun for start in starts]
    assert loss([*w, np.log(scale)]) == pytest.approx(min(peaks), abs=1e-5)


def test_student_line_copes_when_most_but_not_too_many_points_are_on_one_line():
    x = np.arange(20.0)
    (_, slope), scale = student_4(x, x + np.r_[np.zeros(14), 1, -1, -1, 1, 1, -1])
    assert slope == pytest.approx(1, abs=0.02) and scale > 0.1


def test_laplace_line_is_the_published_median_regression_of_engel():
    w, _ = laplace_line(*datasets.engel().values())
    assert w == pytest.approx([81.4822, 0.56018], rel=1e-5)


@pytest.mark.parametrize("seed, freedom", list(enumerate([1, 2, 4, 30])))
def test_student_line_agrees_with_a_general_optimiser(seed, freedom):
    x, y = sample(seed)

    def loss(v):
        return -stats.t.logpdf(y, freedom, v[0] + v[1] * x, np.exp(v[2])).sum()

    w, scale = student_line(x, y, freedom=freedom)
    assert [*w, np.log(scale)] == pytest.approx(optimize.minimize(loss, [1, -2, 0]).x, abs=1e-4)


@pytest.mark.parametrize("fit", [laplace_line, student_4])
@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_units_and_offsets_do_not_matter(fit, unit):
    x, y = sample(0)
    (_, slope), scale = fit(x, y)
    (_, moved_slope), moved_scale = fit(x + 2000, (y + 1e4) * unit)
    assert [moved_slope / unit, moved_scale / unit] == pytest.approx([slope, scale])


@pytest.mark.parametrize("fit", [laplace_line, student_4])
@pytest.mark.parametrize(
    "x, y, cause",
    [([1, 2], [1, np.nan], "NaN"), ([1, 2], [1], "mismatched"), ([1, 1], [1, 2], "distinct")],
)
def test_bad_input_names_its_cause(fit, x, y, cause):
    with pytest.raises(ValueError, match=cause):
        fit(x, y)


@pytest.mark.parametrize("y", [np.full(20, 0.1), np.arange(20), np.r_[np.arange(19), 40]])
def test_student_line_refuses_data_with_no_noise(y):
    with pytest.raises(ValueError, match="shrinks to zero"):
        student_4(np.arange(20), y)


def exact_laplace_slope(x, y):
    x, y = ([Fraction(value) for value in values] for values in (x, y))

    def error(line):
        slope, i = line
        return sum(abs(b - y[i] - slope * (a - x[i])) for a, b in zip(x, y))

    pairs = itertools.combinations(range(len(x)), 2)
    return float(min((((y[j] - y[i]) / (x[j] - x[i]), i) for i, j in pairs), key=error)[0])


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("wild", [[1e10], [1e20], [-9.9e37], [1e20, 1e20], [1e30, -1e15]])
def test_a_wild_label_does_not_swamp_the_others(seed, wild):
    x, y = (values[: 14 + seed % 2] for values in sample(seed))
    y[: len(wild)] = wild
    assert laplace_line(x, y)[0][1] == pytest.approx(exact_laplace_slope(x, y), rel=1e-9)

    def loss(v):
        misses = (y - v[0] - v[1] * x) / np.exp(v[2])
        return (2.5 * np.log1p(misses**2 / 4) + v[2]).sum()

    w, scale = student_4(x, y)
    assert [*w, np.log(scale)] == pytest.approx(optimize.minimize(loss, [1, -2, 0]).x, abs=2e-3)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("wild", [1e10, -1e20])
def test_a_wild_input_gives_the_exact_laplace_line_too(seed, wild):
    x, y = (values[:12] for values in sample(seed))
    x[0] = wild
    assert laplace_line(x, y)[0][1] == pytest.approx(exact_laplace_slope(x, y), rel=1e-6, abs=0)


@pytest.mark.parametrize("fit", [laplace_line, student_4])
def test_a_label_whose_square_would_overflow_is_named(fit):
    with pytest.raises(ValueError, match=r"y holds 1e\+300"):
        fit([0, 1, 2, 3], [0, 1, 1e300, 2])
