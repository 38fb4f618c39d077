"""Lesson 10's pictures and captions, at its own givens and at others, against a second method.

The lesson works with the weights. These tests condition the joint Gaussian of the labels instead.
"""

import itertools
import re

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, stats

from support import givens
from support.curves import GRID, Model, assert_at, basis
from support.lessons import LESSONS, Lesson, load, mark

ON_INPUTS, ON_WEIGHTS = {"across": "input", "up": "label"}, {"across": "height", "up": "tilt"}
ON_TOWNS = {"across": "first town", "up": "second town"}


@pytest.fixture(scope="module")
def lesson():
    return load("10")


def assert_holds_95(outline, mean, covariance):
    offsets = np.column_stack([outline.x, outline.y]) - mean
    distances = (offsets @ np.linalg.inv(covariance) * offsets).sum(axis=1)
    assert len(distances) > 50 and stats.chi2.cdf(distances, 2) == approx(0.95)


def check_the_arrows(lesson, first, second):
    picture = lesson.view("two_arrows", first=first, second=second)
    # Four equally likely values of (z1, z2) that have mean 0, sd 1 and no correlation.
    signs = np.array(list(itertools.product([-1, 1], repeat=2)))
    covariance = np.cov((signs @ [first, second]).T, ddof=0)
    assert_holds_95(lesson.plotted(picture, "prior", across="z₁", up="z₂"), 0, np.eye(2))
    assert_holds_95(lesson.plotted(picture, "prior", **ON_TOWNS), 0, covariance)
    (round_cloud, *_), (cloud, _, shape, arrows, *numbers) = (p.marks for p in picture.panels)
    moved = np.outer(first, round_cloud.x) + np.outer(second, round_cloud.y)
    assert_at(cloud, *moved)
    assert np.allclose([arrows.x[:, 1], arrows.y[:, 1]], np.transpose([first, second]))
    for number, words, tip in zip(numbers, "12", (first, second), strict=True):
        assert number.options["words"] == words
        assert np.arctan2(number.y, number.x) == approx(np.arctan2(tip[1], tip[0]))
    area = abs(integrate.trapezoid(shape.y, shape.x))
    assert lesson.caption("two_arrows", first=first, second=second) == (
        f"The variances are {covariance[0, 0]:.2f} and {covariance[1, 1]:.2f}, and the covariance "
        f"is {covariance[0, 1]:z.2f}. The determinant is {np.linalg.det(covariance):.2f}. "
        f"The pink parallelogram has area {area:.2f}."
    )


def check_a_slice(lesson, correlation, x1):
    first, second = np.diag(lesson.names.weather)
    shared = correlation * np.sqrt(first * second)
    joint = stats.multivariate_normal([0, 0], [[first, shared], [shared, second]])

    def given(x2):
        return joint.pdf(np.column_stack([0 * x2 + x1, x2])) / stats.norm.pdf(x1, 0, first**0.5)

    x2, step = np.linspace(-30 * second**0.5, 30 * second**0.5, 3001, retstep=True)
    mean = x2 @ given(x2) * step
    variance = (x2 - mean) ** 2 @ given(x2) * step
    picture = lesson.view("one_slice", correlation=correlation, x1=x1)
    assert_holds_95(lesson.plotted(picture, "prior", **ON_TOWNS), 0, joint.cov)
    centre = lesson.plotted(picture, "mean of the slice", **ON_TOWNS)
    assert [*centre.x, *centre.y] == approx([x1, mean], abs=1e-9)
    prior, posterior = (
        lesson.plotted(picture, name, across="second town", up="density")
        for name in ("prior", "posterior, given x₁")
    )
    assert prior.y == approx(stats.norm.pdf(prior.x, 0, second**0.5))
    assert posterior.y == approx(given(posterior.x))
    assert lesson.caption("one_slice", correlation=correlation, x1=x1) == (
        f"Given x₁ = {x1:z.2f}, x₂ has mean {mean:z.2f} and variance {variance:.2f}. "
        f"Before, it had mean 0 and variance {second:.2f}."
    )


@pytest.mark.parametrize("arrows", [((3, 2), (0, 2)), ((2, -1), (-1, 3)), ((0, 4), (1.5, 0))])
def test_two_arrows(lesson, arrows):
    check_the_arrows(lesson, *arrows)


def test_parallel_arrows_leave_no_area(lesson):
    picture = lesson.view("two_arrows", first=(3, 2), second=(1.5, 1))
    outline = mark(picture, "prior", 1)
    assert outline.y == approx(outline.x * 2 / 3) and picture.caption.endswith("area 0.00.")
    assert lesson.says("The ellipse flattens into a line, and its area becomes 0")


@pytest.mark.parametrize(("correlation", "x1"), [(0.5, 6), (-0.9, 2), (0, -7), (0.95, 0)])
def test_a_slice(lesson, correlation, x1):
    check_a_slice(lesson, correlation, x1)


def test_the_picture_of_the_line_worked_by_hand(lesson):
    (picture,) = lesson.pictures
    rows = np.array([[1, 0], [1, 1]])
    gain = rows.T @ np.linalg.inv(rows @ rows.T + np.eye(2))
    mean, covariance = gain @ [1, 3], np.eye(2) - gain @ rows
    axes = {"across": "intercept", "up": "slope"}
    assert_holds_95(lesson.plotted(picture, "prior", **axes), 0, np.eye(2))
    assert_holds_95(lesson.plotted(picture, "posterior", **axes), mean, covariance)
    dots = picture.panels[0].marks[-1]
    lines = lesson.plotted(picture, "posterior draws", **ON_INPUTS)
    assert np.allclose(lines.y, dots.x[:, None] + dots.y[:, None] * lines.x)
    assert_at(lesson.plotted(picture, "data", **ON_INPUTS), [0, 1], [1, 3])
    numbers = [float(each) for each in re.findall(r"-?\d\.\d", picture.caption)]
    assert numbers == approx([*mean, *np.diag(covariance), covariance[0, 1]])


@pytest.mark.parametrize(("first", "second"), [(0.8, 0.8), (-0.5, -0.5), (0.9, -0.6), (0, 0.7)])
def test_two_classes(lesson, first, second):
    picture = lesson.view("two_classes", first=first, second=second)
    axes = {"across": "first measurement", "up": "second measurement"}
    classes = [
        stats.multivariate_normal([centre, 0], [[1, shared], [shared, 1]], seed=0)
        for centre, shared in [(-1, first), (1, second)]
    ]
    for k, each in enumerate(classes):
        cloud = lesson.plotted(picture, f"class {k}", **axes)
        assert (cloud.x.mean(), cloud.y.mean()) == approx(each.mean, abs=0.35)
        assert np.corrcoef(cloud.x, cloud.y)[0, 1] == approx(each.cov[0, 1], abs=0.3)
        assert_holds_95(picture.panels[0].marks[2 * k + 1], each.mean, each.cov)
    rule, naive = (
        lesson.plotted(picture, name, **axes) for name in ("Bayes decision rule", "naive Bayes")
    )
    on_rule = np.column_stack([rule.x, rule.y])[np.isfinite(rule.x)]
    assert classes[0].logpdf(on_rule) == approx(classes[1].logpdf(on_rule), abs=0.01)
    assert np.nanmax(abs(naive.x)) < 1e-9
    assert (np.linalg.matrix_rank(on_rule, tol=1e-6) == 1) == (first == second)  # it is straight
    draws = [each.rvs(200_000) for each in classes]
    wrong = [classes[1 - k].logpdf(draws[k]) > classes[k].logpdf(draws[k]) for k in (0, 1)]
    caption = lesson.caption("two_classes", first=first, second=second)
    shown = re.fullmatch(
        r"The Bayes decision .* is (.*)%\. That of naive Bayes is (.*)%\.", caption
    )
    assert float(shown[1]) / 100 == approx(np.mean(wrong), abs=0.002)
    assert shown[2] == f"{100 * stats.norm.sf(1):.1f}"


@pytest.mark.parametrize("correlation", [0.5, -0.8])
def test_opposite_correlations_give_two_straight_lines(lesson, correlation):
    picture = lesson.view("two_classes", first=correlation, second=-correlation)
    rule = lesson.plotted(picture, "Bayes decision rule", across="first", up="second")
    upright, level = abs(rule.x), abs(rule.y - 1 / correlation)
    assert np.nanmax(np.minimum(upright, level)) < 0.05
    assert min(np.nanmax(upright), np.nanmax(level)) > 2
    assert lesson.says("opposite correlations give two straight lines that cross")


def check_weight_space(lesson, seen, added=()):
    n, model, added = lesson.names, Model.of(lesson), np.reshape(added, (-1, 2))
    x, y = np.hstack([(n.line_x[:seen], n.line_y[:seen]), added.T])
    picture = lesson.view("one_at_a_time", seen=seen, added=added)
    mean, covariance = model.given(np.eye(2), x, y)
    earlier = model.given(np.eye(2), x[:-1], y[:-1])
    for name, (centre, spread) in {"before": earlier, "after": (mean, covariance)}.items():
        outline = lesson.plotted(picture, name, **ON_WEIGHTS)
        offsets = np.column_stack([outline.x, outline.y]) - centre
        distances = (offsets @ np.linalg.inv(spread) * offsets).sum(axis=1)
        assert np.allclose(stats.chi2.cdf(distances, 2), 0.95)
        assert bool(len(distances)) == (len(x) > 0 or name == "before")
    dots, lines = picture.panels[0].marks[3], picture.panels[1].marks[0]
    star = lesson.plotted(picture, "true weights", **ON_WEIGHTS)
    assert dots.role == lines.role == ("posterior" if len(x) else "prior")
    assert np.allclose(lines.y.T, [dots.x - dots.y, dots.x + dots.y])
    assert [*star.x, *star.y] == list(n.true_line)
    shown = {"data": (x, y), "newest": (x[-1:], y[-1:]), "yours": added.T}
    for name, (across, up) in (
        shown | {"true line": ([0, 3], basis([0, 3], 1) @ n.true_line)}
    ).items():
        assert_at(lesson.plotted(picture, name, **ON_INPUTS), across, up)
    if len(x):
        ticks = picture.panels[0].x.high * np.linspace(-0.9875, 0.9875, 80)
        residuals = (y[-1] - ticks - ticks[:, None] * (x[-1] / 1.5 - 1)) / model.noise_sd
        stripe = lesson.plotted(picture, "likelihood", **ON_WEIGHTS)
        assert np.allclose(stripe.y, np.exp(-(residuals**2) / 2))
    sds = np.sqrt(np.diag(covariance))
    assert lesson.caption("one_at_a_time", seen=seen, added=added) == (
        f"Height {mean[0]:z.3f} with sd {sds[0]:.3f}. Tilt {mean[1]:z.3f} with sd {sds[1]:.3f}. "
        f"The true weights are {n.true_line[0]:g} and {n.true_line[1]:g}."
    )


def check_the_band(lesson, few, degree, added=()):
    n, model, added = lesson.names, Model.of(lesson), np.reshape(added, (-1, 2))
    setting, noise = {"few": few, "degree": degree, "added": added}, model.noise_sd
    mean, covariance = model.given(basis(GRID, degree), *np.hstack([n.sample(few), added.T]))
    picture, sd = lesson.view("error_bars", **setting), np.sqrt(noise**2 + np.diag(covariance))
    for name, place in {
        "95% band": (GRID, stats.norm.interval(0.95, mean, sd)),
        "noise only": (GRID, stats.norm.interval(0.95, mean, noise)),
        "mean": (GRID, mean),
        "true function": (GRID, n.truth(GRID)),
        "data": n.sample(few),
        "yours": added.T,
    }.items():
        assert_at(lesson.plotted(picture, name, **ON_INPUTS), *place)
    parts = [
        lesson.plotted(picture, k, across="input", up="variance") for k in ("epistemic", "noise")
    ]
    assert_at(parts[0], GRID, np.diag(covariance))
    assert parts[1].y == approx(noise**2)
    assert lesson.caption("error_bars", **setting) == (
        f"The predictive sd runs from {sd.min():.3f} to {sd.max():.3f}. "
        f"Noise alone gives {noise:.3f}."
    )


@pytest.mark.parametrize("added", [[], [(0.2, -0.6)], [(3, 1.2), (3, 1.2), (0, -1.2)]])
@pytest.mark.parametrize("seen", [0, 1, 30])
def test_weight_space(lesson, seen, added):
    check_weight_space(lesson, seen, added)


def test_a_posterior_that_has_left_the_panel_says_so(lesson):
    for added, gone in [([(1, -1.2), (2, 1.2)], True), ([(0, -0.9), (3, 0.9)], False)]:
        panel = lesson.view("one_at_a_time", seen=0, added=added).panels[0]
        mean, _ = Model().given(np.eye(2), *np.transpose(added))
        assert (panel.marks[-1].kind == "message") == (abs(mean).max() > panel.x.high) == gone


@pytest.mark.parametrize("added", [[], [(0, -1), (3, 1.4), (3, -1)]])
@pytest.mark.parametrize(("few", "degree"), [(0, 3), (6, 9), (30, 25), (500, 1)])
def test_the_predictive_band(lesson, few, degree, added):
    check_the_band(lesson, few, degree, added)


def test_an_examples_input_turns_its_stripe_and_its_label_slides_it(lesson):
    assert lesson.says("Dragging sideways turns the stripe. Changing the label only slides it")
    ticks = np.linspace(-0.9875, 0.9875, 80)
    for x, y in itertools.product([0, 1, 2, 3], [-0.4, 0, 0.4]):
        stripe = mark(lesson.view("one_at_a_time", added=[(x, y)]), "likelihood", 0).y
        crest = ticks[stripe[20:60].argmax(axis=1)]  # the likeliest height at each middling tilt
        assert np.polyfit(ticks[20:60], crest, 1) == approx([1 - x / 1.5, y], abs=0.02)
    # The share of the ellipse that is left is the noise sd over the new label's predictive sd.
    spread = Model().given(basis(GRID, 1), lesson.names.line_x[:1], [0])[1].diagonal()
    assert lesson.says(
        f"at the far {['left', 'right'][int(spread.argmax() > 150)]}, away from the first"
    )


@pytest.mark.parametrize("degree", [1, 9, 25])
def test_an_added_example_pinches_the_band_whatever_its_label(lesson, degree):
    assert lesson.says("is at most the noise variance. The label moves the band but never")
    for at in range(0, 301, 50):
        low, high = (
            lesson.view("error_bars", degree=degree, added=[(GRID[at], y)]) for y in (-1, 1.4)
        )
        assert mark(low, "epistemic").y[at] < mark(low, "noise").y[0]
        bands = np.array([mark(picture, "95% band").y for picture in (low, high)])
        assert np.allclose(*np.diff(bands, axis=1)) and bands[1, 0, at] > bands[0, 0, at] + 0.1


def test_the_examples_are_the_true_function_plus_noise(lesson):
    n = lesson.names
    x, y = n.sample(500)
    assert n.truth(GRID) == approx(np.polyval([1 / 3, -3 / 2, 2, -1 / 2], GRID))
    for noise in (y - n.truth(x), n.line_y - basis(n.line_x, 1) @ n.true_line):
        assert stats.kstest(noise / n.noise_sd, "norm").pvalue > 0.01


def check_throughout(**edits):
    lesson = givens.varied("10", may_leave=["before"], **edits)
    n = lesson.names
    arrows = np.array(list(lesson.explorers[0].values.values()))
    assert arrows.T @ arrows == approx(n.weather)
    check_the_arrows(lesson, *arrows)
    check_a_slice(lesson, **lesson.explorers[1].values)
    by_grid, by_formula = lesson.step("heights =").printed.splitlines()
    assert re.findall(r"-?\d+\.\d+", by_grid) == re.findall(r"-?\d+\.\d+", by_formula)
    check_weight_space(lesson, 30)
    check_the_band(lesson, n.few, 9)
    return lesson


@pytest.mark.slow
@pytest.mark.parametrize("seed", givens.SEEDS)
def test_other_givens(seed):
    rng = np.random.default_rng(seed)
    scale, (level, speed) = 10 ** rng.uniform(-1, 1.2), rng.uniform([-3, 0], [3, 5])
    sds, correlation = scale * rng.uniform(1, 4, 2), rng.uniform(-0.9, 0.9)
    check_throughout(
        truth=lambda x: scale * (level + np.sin(speed * x)),
        weather=np.outer(sds, sds) * [[1, correlation], [correlation, 1]],
        true_line=scale * rng.normal(size=2),
        prior_sd=scale * 10 ** rng.uniform(-0.7, 0.7),
        noise_sd=scale * 10 ** rng.uniform(-1.5, 0.3),
        few=int(rng.integers(1, 40)),
        seed=seed + 1,
    )


def test_the_two_changes_to_try(lesson):
    changed = check_throughout(prior_sd=1, weather=np.array([[9, -6], [-6, 8]]))
    assert mark(changed.explorers[1].picture, "mean of the slice").y < 0
    old, new = (
        np.ptp(mark(each.view("error_bars"), "95% band").y, 0) for each in (lesson, changed)
    )
    assert (new / old).max() > 2.5
    assert np.interp(lesson.names.sample(6)[0], GRID, new / old) == approx(1, abs=0.1)
    assert lesson.says("`prior_sd = 1`, the band becomes much wider in the gaps")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("noise_sd", 0),
        ("prior_sd", 1000),
        ("few", 0),
        ("true_line", 1),
        ("truth", len),
        ("weather", [[9, 6], [6, 8]]),
        ("weather", np.eye(3)),
        ("weather", np.array([[9, 6], [5, 8]])),
        ("weather", np.array([[9, 9], [9, 8]])),
        ("weather", -np.eye(2)),
    ],
)
def test_givens_that_make_no_sense_are_named(name, value):
    with pytest.raises(ValueError, match=rf"\b{name}\b"):
        Lesson(LESSONS["10"], **{name: value})
