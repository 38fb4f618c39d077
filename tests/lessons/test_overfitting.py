"""What lesson 03 prints and draws, against numpy's Chebyshev fits and closed forms.

What its prose claims is in test_overfitting_prose_and_sheet.py.
"""

from functools import partial

import numpy as np
import pytest
from numpy.polynomial import Chebyshev
from numpy.testing import assert_allclose

from bayeslab import degree_sweep
from support import givens
from support.lessons import LESSONS, Lesson, load, mark

CURVES = {"across": "input x", "up": "label y"}
ERRORS = {"across": "degree", "up": "mean squared error"}


@pytest.fixture(scope="module")
def lesson():
    return load("03")


def function(weights):
    return partial(np.polyval, weights[::-1])


def errors(x, y, x_test, y_test, top=30):
    fits = (Chebyshev.fit(x, y, degree) for degree in range(1, top + 1))
    return np.array([np.mean((fit(x_test) - y_test) ** 2) for fit in fits])


def assert_curves(lesson, picture, weights, degrees, title=""):
    """The truth, and the fit of each labelled degree to the examples shown, which are returned."""
    drawn = partial(lesson.plotted, picture, title=title, **CURVES)
    x, y = drawn("examples").x, drawn("examples").y
    curves = {label: Chebyshev.fit(x, y, degree) for label, degree in degrees.items()}
    for label, curve in (curves | {"true function": function(weights)}).items():
        assert_allclose(drawn(label).y, curve(drawn(label).x), rtol=1e-5, atol=1e-6)
    return x, y


def assert_by_degree(lesson, picture, expected, **titles):
    for label, values in expected.items():
        found = lesson.plotted(picture, label, **ERRORS | titles)
        assert found.x.tolist() == list(range(1, len(values) + 1))
        assert_allclose(found.y, values, rtol=1e-5, atol=1e-6)


def test_the_examples_follow_the_givens(lesson):
    n = lesson.names
    assert_allclose(n.fs_test, function(n.target_weights)(n.xs_test), atol=1e-12)
    assert n.xs.shape == n.xs_test.shape == (100, n.target_m) and not np.isin(n.x, n.x_new).any()
    assert_allclose([n.xs.min(), n.xs_test.max()], n.target_ends, atol=0.01)
    assert_allclose(np.std(n.ys - function(n.target_weights)(n.xs)), n.target_sd, rtol=0.03)
    assert_allclose(np.std(n.y_new - function(n.weights)(n.x_new)), n.noise_sd, rtol=0.08)
    for picture, weights, sample in (
        (lesson.pictures[0], n.weights, (n.x, n.y)),
        (lesson.pictures[3], n.target_weights, (n.xs[0], n.ys[0])),
    ):
        assert_allclose(assert_curves(lesson, picture, weights, {}), sample)
        assert lesson.says(f"{len(sample[0])} examples")
    assert lesson.says(f"curve of degree {len(n.target_weights) - 1} is dashed")


def test_the_four_fits(lesson):
    n = lesson.names
    for at, degree in enumerate((3, 5, 1, 25)):
        picture, title = lesson.pictures[1 + at // 2], f"Degree {degree}"
        assert_allclose(
            assert_curves(lesson, picture, n.weights, {"fit": degree}, title), (n.x, n.y)
        )
    columns = lesson.step("true weight").value.columns
    assert_allclose([*columns.values()], [range(4), n.weights, np.polyfit(n.x, n.y, 3)[::-1]])
    columns = lesson.step('"test error": ').value.columns
    for name, points in ("training error", (n.x, n.y)), ("test error", (n.x_new, n.y_new)):
        expected = errors(n.x, n.y, *points)[np.array(columns["degree"]) - 1]
        assert_allclose(columns[name], expected, rtol=1e-6)


def test_the_formulas(lesson):
    n = lesson.names
    x, h = n.x, Chebyshev.fit(n.x, n.y, 3)
    terms = {"w_0": n.w[0], "w_1": n.w[1], r"\dots": n.w[2] * x**2, "w_d": n.w[3], "d": 3}
    u, fit = n.xs_test[0], Chebyshev.fit(n.xs[0], n.ys[0], 8)
    many = n.refit(n.even, n.labels[:50], 4, n.even)[:, 7]
    split = {"h": many, r"\bar h": many.mean(), "f": n.target(n.even[7]), r"\mathbb{E}": np.mean}
    for piece, values in {
        r"f(x) = \tfrac13": {"f(x)": n.f(x), "x": x},
        r"\tfrac1{12}": {"f(x)": n.target(u), "x": u},
        "w_d": {"h(x)": h(x), "x": x} | terms,
        r"\mathrm{SSE}(h)": {r"\mathrm{SSE}(h)": n.m * n.training[1], "y_i": n.y, "h(x_i)": h(x)},
        "x_i^j": {"x_i^j": x ** np.arange(4)[:, None], "h(x_i)": n.powers @ n.w, "y_i": n.y},
        "q(d) =": {"q(d)": n.q[0, 7], "f(u_i)": n.target(u), "h_d(u_i)": fit(u)},
        r"\mathbb{E}[h - \bar h]": split,
        r"\underbrace": split,
    }.items():
        assert lesson.formula_holds(piece, values), piece
    slopes = -2 * n.powers.T @ (n.y - n.powers @ (n.w + 1))
    moved = [np.sum((n.y - n.powers @ (n.w + 1 + by)) ** 2) for by in np.r_[np.eye(4), -np.eye(4)]]
    assert_allclose(slopes, np.subtract(moved[:4], moved[4:]) / 2)  # exact, for a parabola
    assert lesson.says(r"-2 \sum_i x_i^j \, (y_i - h(x_i))")
    # The middle term is zero, so its factor shows only about a centre other than the mean.
    assert lesson.formula_holds(r"\mathbb{E}[h - \bar h]", split | {r"\bar h": 1})
    assert lesson.says(r"\underbrace{(\bar h - f)^2}_{\text{bias}^2}")


@pytest.mark.parametrize(
    "setting",
    [
        {},
        {"degree": 3, "m": 10, "noise_sd": 0.4, "seed": 1},
        {"degree": 30, "m": 500, "noise_sd": 0.05, "seed": 2},
        *({"moved": place} for place in [(-0.1, -0.8), (0.4, 1.2), (3.1, 1.4)]),
    ],
    ids=str,
)
def test_the_degree_explorer(lesson, setting):
    n, picture = lesson.names, lesson.view("degree_explorer", **setting)
    degree, m, noise_sd, seed, moved = (lesson.explorers[0].values | setting).values()
    x, y = assert_curves(lesson, picture, n.weights, {"fit": degree, "degree 3": 3})
    pink = mark(picture, "choice", 0)
    assert len(x) == m and moved in zip(x, y) and (*pink.x, *pink.y) == moved
    assert seed or np.sum(y != n.y) == len(setting)
    new = n.examples(function(n.weights), n.ends, 1000, noise_sd, np.random.default_rng([seed, 1]))
    training, test = (errors(x, y, *points, min(30, m - 1)) for points in ((x, y), new))
    assert_by_degree(lesson, picture, {"training": training, "test": test})
    assert_allclose(lesson.plotted(picture, "noise σ²", **ERRORS).y, noise_sd**2)
    assert lesson.caption("degree_explorer", **setting) == (
        f"Degree {degree}: training error {training[degree - 1]:.3g}, "
        f"test error {test[degree - 1]:.3g}.\n"
        f"The test error is least at degree {test.argmin() + 1}, where it is {test.min():.3g}."
    )


def assert_spread(lesson, picture, q, title=""):
    ranked, titles = np.sort(q, axis=0), {"across": "degree", "up": "q(d)", "title": title}
    middles = {"mean": q.sum(axis=0) / 100, "median": ranked[49:51].mean(axis=0)}
    assert_by_degree(lesson, picture, middles, **titles)
    for label, inside in ("middle 50%", 50), ("middle 80%", 80):
        band = lesson.plotted(picture, label, **titles)
        assert set(np.sum((band.y[0] < q) & (q < band.y[1]), axis=0)) == {inside}
        assert band.x[0].tolist() == list(range(1, q.shape[1] + 1))


def test_the_experiment(lesson):
    n = lesson.names
    for row in [*range(0, 100, 9), n.worst]:
        assert_allclose(
            n.q[row], errors(n.xs[row], n.ys[row], n.xs_test[row], n.fs_test[row]), rtol=1e-5
        )
    assert_spread(lesson, lesson.pictures[4], n.q, f"All {n.max_degree} degrees")
    assert_spread(lesson, lesson.pictures[4], n.q[:, :14], "closer")
    columns = lesson.step("worst_share = ").value.columns
    ranked = np.sort(n.q[:, np.array(columns["degree"]) - 1], axis=0)
    assert_allclose(columns["mean q"], ranked.sum(axis=0) / 100)
    assert_allclose(columns["median q"], ranked[49:51].mean(axis=0))
    assert_allclose(columns["worst repeat's share"], ranked[-1] / ranked.sum(axis=0))
    x, says = n.xs[n.worst], Chebyshev.fit(n.xs[n.worst], n.ys[n.worst], 30)(n.x_worst)
    assert lesson.step("h_worst = ").printed == (
        f"Its training inputs run from {x.min():.2f} to {x.max():.2f}.\n"
        f"At x = {n.x_worst:.2f}, f is {n.target(n.x_worst):.1f} and the fit is {says:.2g}.\n"
    )


@pytest.mark.parametrize(
    "setting", [{"target_m": 60, "seed": 1}, {"target_sd": 0.1, "target_ends": (-1, 1)}], ids=str
)
def test_the_whole_experiment(lesson, setting):
    m, noise_sd, ends, seed = (lesson.explorers[2].values | setting).values()
    q = degree_sweep(*lesson.names.repeats(ends, m, noise_sd, seed))
    picture, median, mean = lesson.view("whole_experiment", **setting), np.median(q, 0), q.mean(0)
    assert_spread(lesson, picture, q, "over 100 repeats")
    drawn = partial(lesson.plotted, picture, across="degree", up="share of repeats")
    shares = [np.mean(q.argmin(axis=1) + 1 == degree) for degree in drawn("error").x[0]]
    assert_allclose([*drawn("error").y[1], sum(shares)], [*shares, 1])
    assert drawn("true degree").x[0] == len(lesson.names.target_weights) - 1
    assert lesson.caption("whole_experiment", **setting) == (
        f"The median is least at degree {median.argmin() + 1} ({median.min():.2g}), "
        f"and the mean at degree {mean.argmin() + 1} ({mean.min():.2g}).\n"
        f"At degree 30 the median is {median[29]:.2g} and the mean is {mean[29]:.2g}."
    )


def exact_split(names, degrees, m, noise_sd):
    """Bias² and variance, from the matrix that takes labels to fitted values."""
    truth = function(names.target_weights)(np.linspace(*names.target_ends, m))
    designs = (np.polynomial.legendre.legvander(np.linspace(-1, 1, m), d) for d in degrees)
    smoothers = (design @ np.linalg.pinv(design) for design in designs)
    parts = [(np.mean((s @ truth - truth) ** 2), noise_sd**2 * np.sum(s**2) / m) for s in smoothers]
    return np.transpose(parts)


def assert_the_table_of_bias_and_variance(lesson):
    n, columns = lesson.names, lesson.step("parts = ").value.columns
    bias_squared, variance = exact_split(n, columns["degree"], n.target_m, n.target_sd)
    assert_allclose(columns["bias²"], bias_squared, rtol=0.01, atol=variance.max() / 500)
    assert_allclose(columns["variance"], variance, rtol=0.07)
    assert_allclose(columns["sum"], bias_squared + variance, rtol=0.07)
    assert_allclose(columns["σ²(d + 1)/m"], variance)


def test_bias_and_variance(lesson):
    assert_the_table_of_bias_and_variance(lesson)


def assert_many_fits(lesson, **setting):
    n, picture = lesson.names, lesson.view("many_fits", **setting)
    degree, m, noise_sd = (lesson.explorers[1].values | setting).values()
    bias, variance = exact_split(n, range(1, n.top + 1), m, noise_sd)
    total = bias + variance
    assert_by_degree(lesson, picture, {"bias²": bias, "variance": variance, "their sum": total})
    assert total.max() < picture.panels[1].y.high
    x, truth = np.linspace(*n.target_ends, m), function(n.target_weights)
    noise = np.random.default_rng(n.seed).normal(0, noise_sd, (20, m))
    average, *fits = (Chebyshev.fit(x, truth(x) + each, degree) for each in (0, *noise))
    for label, curves in {"truth": [truth], "average fit": [average], "fits": fits}.items():
        found = lesson.plotted(picture, label, title="20 fits", **CURVES)
        expected = [curve(np.atleast_2d(found.x)[0]) for curve in curves]
        assert_allclose(np.atleast_2d(found.y), expected, atol=1e-7)
    return (
        f"Degree {degree}: bias² {bias[degree - 1]:.4f}, variance {variance[degree - 1]:.4f}. "
        f"Their sum is least at degree {total.argmin() + 1}."
    )


@pytest.mark.parametrize(("degree", "m", "noise_sd"), [(2, 25, 1), (6, 50, 0.3), (14, 20, 0.1)])
def test_many_fits(lesson, degree, m, noise_sd):
    setting = {"degree": degree, "sparse_m": m, "sparse_sd": noise_sd}
    assert lesson.caption("many_fits", **setting) == assert_many_fits(lesson, **setting)


def held_out_errors(x, y, folds, top=30):
    sizes = len(x) // folds + (np.arange(folds) < len(x) % folds)
    out = np.repeat(np.eye(folds, dtype=bool), sizes, axis=1)
    return np.mean([errors(x[~held], y[~held], x[held], y[held], top) for held in out], axis=0)


@pytest.mark.parametrize(("folds", "repeat"), [(10, 0), (4, 7)])
def test_cross_validation(lesson, folds, repeat):
    n, picture = lesson.names, lesson.view("choose_a_degree", folds=folds, repeat=100 + repeat)
    x, y, u = n.xs[repeat], n.ys[repeat], np.arange(-1.498, 1.5, 0.004)
    scores, test = held_out_errors(x, y, folds), errors(x, y, u, n.target(u)) + n.target_sd**2
    chosen = scores.argmin() + 1
    assert_allclose(assert_curves(lesson, picture, n.target_weights, {"fit": chosen}), (x, y))
    assert_by_degree(lesson, picture, {"cross-validation": scores, "test (hidden from us)": test})
    assert lesson.caption("choose_a_degree", folds=folds, repeat=100 + repeat) == (
        f"Cross-validation chooses degree {chosen}: test error {test[chosen - 1]:#.3g}. "
        f"The test error is least at degree {test.argmin() + 1}: {test.min():#.3g}."
    )
    if repeat == 0:
        assert_allclose(n.scores, scores, rtol=1e-5)
        assert lesson.step("def cross_validation").printed.endswith(f"degree {chosen}.\n")


def test_leave_one_out(lesson):
    n = lesson.names
    x, y, shortcut = n.xs[0], n.ys[0], []
    for degree in range(1, 16):  # each residual, divided by 1 minus its leverage
        basis, _ = np.linalg.qr(np.polynomial.legendre.legvander(x / 1.5, degree))
        shortcut.append(np.mean(((y - basis @ basis.T @ y) / (1 - (basis**2).sum(axis=1))) ** 2))
    assert_allclose(n.left_out[:15], shortcut, rtol=1e-6)
    assert lesson.step("left_out =").printed.endswith(f"degree {np.argmin(shortcut) + 1}.\n")


@pytest.mark.parametrize(("m", "degree"), [(5, 5), (10, 10), (10, 30), (20, 25)])
def test_with_too_few_examples_three_curves_pass_through_them_and_nothing_hides_them(
    lesson, m, degree
):
    picture = lesson.view("degree_explorer", m=m, degree=degree)
    dots, fits = mark(picture, "examples"), mark(picture, "fit")
    for curve in fits.y:
        assert_allclose(np.interp(dots.x, fits.x[0], curve), dots.y, atol=1e-5)
    assert np.mean(np.ptp(fits.y, axis=0) > 0.5) > 0.15 and "too few examples" in picture.caption
    assert "message" not in [each.kind for each in picture.panels[0].marks]


def test_folds_of_unequal_size(lesson):
    n = lesson.names
    expected = held_out_errors(n.x, n.y, 3, top=3)
    assert_allclose(n.every_degree(n.x, n.y, 3)[:3], expected)
    assert_allclose(n.cross_validation(n.x, n.y, 3, folds=3), expected[-1])


def test_polyfit_gives_a_false_curve(lesson):
    n, step = lesson.names, lesson.step("false_curve")
    right = errors(n.x, n.y, n.x_new, n.y_new)
    assert_by_degree(lesson, step.value, {"least squares": right}, up="test error")
    obvious = lesson.plotted(step.value, "np.polyfit", across="degree", up="test error")
    assert_allclose([obvious.x[:12], obvious.y[:12]], [range(1, 13), right[:12]], rtol=1e-4)
    assert obvious.y[-1] < right[-1] / 100 and lesson.says(
        "`np.polyfit` hides most of the overfitting"
    )
    assert lesson.step("is_worse =").printed.endswith("True\n")


def assert_follows_its_givens(lesson):
    n, low = lesson.names, 3  # a high degree on few examples is beyond the Chebyshev fits
    picture = lesson.view("degree_explorer", degree=low)
    true_degree = len(n.weights) - 1
    degrees = {"fit": low, f"degree {true_degree}": true_degree}
    assert_allclose(assert_curves(lesson, picture, n.weights, degrees), (n.x, n.y))
    assert len(n.x) == n.m and n.ends[0] <= n.x.min() < n.x.max() <= n.ends[1]
    assert_allclose(mark(picture, "test").y[:low], errors(n.x, n.y, n.x_new, n.y_new, low))
    assert_allclose(n.w, np.polyfit(n.x, n.y, true_degree)[::-1], rtol=1e-5)
    truth, picture = function(n.target_weights), lesson.view("whole_experiment")
    q = [errors(x, y, u, truth(u), low) for x, y, u in zip(n.xs, n.ys, n.xs_test)]
    assert_allclose(mark(picture, "median").y[:low], np.median(q, axis=0))
    assert_allclose(np.std(n.ys - truth(n.xs)), n.target_sd, rtol=0.1)
    assert mark(picture, "true degree").x[0] == len(n.target_weights) - 1
    assert_allclose(n.scores[:low], held_out_errors(n.xs[0], n.ys[0], 10, low))
    assert_the_table_of_bias_and_variance(lesson)
    assert_many_fits(lesson)


@pytest.mark.slow
def test_the_two_changes_and_a_raised_cubic(lesson):
    raised = [2, *lesson.names.weights[1:]]
    changed = givens.varied("03", m=200, weights=raised, target_weights=lesson.names.weights)
    assert_follows_its_givens(changed)
    assert changed.names.test[-1] < 1.4 * changed.names.noise_sd**2
    assert changed.says(f"favours degree {np.median(changed.names.q, axis=0).argmin() + 1}.")


@pytest.mark.slow
@pytest.mark.parametrize("seed", givens.SEEDS)
def test_other_givens(seed):
    rng = np.random.default_rng(seed)
    chosen = {"max_degree": int(rng.integers(3, 31)), "seed": seed}
    for weights, ends, most in ("weights", "ends", 6), ("target_weights", "target_ends", 12):
        chosen[weights] = list(rng.normal(0, 10 ** rng.uniform(-1, 2), rng.integers(1, most)))
        chosen[ends] = (low := rng.uniform(-3, 1), low + rng.uniform(0.5, 4))
    for name, least in ("m", 7), ("target_m", max(chosen["max_degree"] + 1, 10)), ("sparse_m", 5):
        chosen[name] = least + int(10 ** rng.uniform(-0.3, 2))
    chosen |= {name: 10 ** rng.uniform(-2, 1) for name in ("noise_sd", "target_sd", "sparse_sd")}
    assert_follows_its_givens(givens.varied("03", **chosen))


@pytest.mark.parametrize(
    "edit",
    [
        {"m": 3},
        {"m": 1e2},
        {"target_m": 30},
        {"noise_sd": 0},
        {"ends": (3, 0)},
        {"ends": (2000, 2020)},
    ],
)
def test_givens_that_make_no_sense_are_refused(edit):
    with pytest.raises(ValueError, match=rf"\b{min(edit)}\b.* must be"):
        Lesson(LESSONS["03"], **edit)
