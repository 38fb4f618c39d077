"""Lesson 11's pictures and captions, at its own givens and at others, against a second method.

The lesson works with the weights. These tests never do: they condition the joint Gaussian of the
labels instead. Its prose and formulas are in test_evidence_and_occams_razor_prose.py.
"""

import itertools

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats

from support import givens
from support.curves import DEGREES, GRID, Model, basis
from support.lessons import LESSONS, Lesson, load, mark, titles

ON_INPUTS, ON_WEIGHTS = {"across": "input", "up": "label"}, {"across": "height", "up": "tilt"}


@pytest.fixture(scope="module")
def lesson():
    return load("11")


def assert_at(found, x, y, tolerance=1e-4):
    assert found.x == approx(np.broadcast_to(x, np.shape(y)))
    assert found.y == approx(np.asarray(y), rel=tolerance, abs=tolerance * np.abs(y).max(initial=0))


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
    dots, star, lines = *picture.panels[0].marks[3:5], picture.panels[1].marks[0]
    assert dots.role == lines.role == ("posterior" if len(x) else "prior")
    assert np.allclose(lines.y.T, [dots.x - dots.y, dots.x + dots.y])
    assert [*star.x, *star.y] == list(n.true_line)
    shown = {"data": (x, y), "newest": (x[-1:], y[-1:]), "yours": added.T}
    for name, (across, up) in (shown | {"truth": ([0, 3], basis([0, 3], 1) @ n.true_line)}).items():
        assert_at(lesson.plotted(picture, name, **ON_INPUTS), across, up)
    if len(x):
        ticks = picture.panels[0].x.high * np.linspace(-0.9875, 0.9875, 80)
        misses = (y[-1] - ticks - ticks[:, None] * (x[-1] / 1.5 - 1)) / model.noise_sd
        stripe = lesson.plotted(picture, "likelihood", **ON_WEIGHTS)
        assert np.allclose(stripe.y, np.exp(-(misses**2) / 2))
    sds = np.sqrt(np.diag(covariance))
    assert lesson.caption("one_at_a_time", seen=seen, added=added) == (
        f"Height {mean[0]:z.3f} with sd {sds[0]:.3f}. Tilt {mean[1]:z.3f} with sd {sds[1]:.3f}. "
        f"The truth is {n.true_line[0]:g} and {n.true_line[1]:g}."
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
        "truth": (GRID, n.truth(GRID)),
        "data": n.sample(few),
        "yours": added.T,
    }.items():
        assert_at(lesson.plotted(picture, name, **ON_INPUTS), *place)
    parts = [
        lesson.plotted(picture, k, across="input", up="variance") for k in ("ignorance", "noise")
    ]
    assert_at(parts[0], GRID, np.diag(covariance))
    assert parts[1].y == approx(noise**2)
    assert lesson.caption("error_bars", **setting) == (
        f"The predictive sd runs from {sd.min():.3f} to {sd.max():.3f}. "
        f"Noise alone gives {noise:.3f}."
    )


def check_the_evidence(lesson):
    n, model = lesson.names, Model.of(lesson)
    picture, heights = lesson.step("spreads =").value, []
    axes = {"across": "data set", "up": "evidence"}
    for degree in (0, 3, 30):
        sd = model.of_labels([3], degree).item() ** 0.5
        curve = lesson.plotted(picture, f"degree {degree}", **axes)
        assert curve.y == approx(stats.norm.pdf(curve.x, 0, sd))
        heights.append(stats.norm.pdf(lesson.plotted(picture, "one data set", **axes).x[0], 0, sd))
    assert np.argmax(heights) == 1
    logs, step = model.evidences(n.x, n.y), lesson.step("terms =")
    assert step.printed == f"With {n.m} examples, the evidence picks degree {logs.argmax() + 1}.\n"
    columns = step.value.columns
    for at, degree in enumerate(columns["degree"]):
        curve, _ = model.given(basis(n.x, degree), n.x, n.y)
        fit = stats.norm.logpdf(n.y, curve, model.noise_sd).sum()
        shown = [columns[name][at] for name in ("fit", "log Occam factor", "log evidence")]
        assert shown == approx([fit, logs[degree - 1] - fit, logs[degree - 1]], rel=1e-5, abs=1e-3)
    line = n.line_x[:3], n.line_y[:3]
    mean, covariance = model.given(np.eye(2), *line)
    step = lesson.step('{"Σ"')
    assert step.printed == "The inputs are {:.1f}, {:.1f} and {:.1f}.\n".format(*line[0])
    shown = step.value.columns
    assert np.allclose([shown["w₀"], shown["w₁"]], covariance)
    exact = approx([*mean, model.evidence(*line, 1)], rel=1e-4, abs=1e-4)
    names = ["mean of w₀", "mean of w₁", "log evidence"]
    assert lesson.step("by_grid =").value.columns == {"": names, "grid": exact, "formula": exact}


def check_the_judges(lesson):
    n, model, picture = lesson.names, Model.of(lesson), lesson.step("three_judges").value
    logs, held_out = model.evidences(n.x, n.y), model.left_out_errors(n.x, n.y)
    bits = [model.bits(n.x, n.y, degree, n.codes) for degree in DEGREES]
    picks = [logs.argmax(), held_out.argmin(), np.argmin(bits)]
    for panel, scores, pick, up, title in zip(
        picture.panels,
        [logs, held_out, bits],
        picks,
        ["log evidence", "held-out", "bits"],
        ["Evidence", "Cross-validation", "message"],
    ):
        assert_at(panel.marks[-2], DEGREES, scores)
        assert_at(panel.marks[-1], pick + 1, [scores[pick]])
        assert up in panel.y.label and title in panel.title and "degree" in panel.x.label
        lesson.checked.add(("panel", *titles(panel)))
    axes = {"across": "degree", "up": "held-out"}
    assert_at(lesson.plotted(picture, "MAP", **axes), DEGREES, held_out)
    ml = lesson.plotted(picture, "ML", **axes)
    for degree in range(1, min(21, n.m // 2)):  # from the leverages, with no refitting
        q, _ = np.linalg.qr(basis(n.x, degree))
        misses = (n.y - q @ (q.T @ n.y)) / (1 - (q**2).sum(axis=1))
        assert (ml.x[degree - 1], ml.y[degree - 1]) == approx(
            (degree, np.mean(misses**2)), rel=1e-3
        )
    high = min(20, n.m - 2)
    assert picture.caption == (
        "The evidence picks degree {}, cross-validation of MAP {}, and the message length {}. "
    ).format(*np.add(picks, 1)) + (
        f"At degree {high} the held-out error is {held_out[high - 1]:.3g} for MAP "
        f"and {ml.y[high - 1]:.3g} for ML."
    )


def check_a_width(lesson, prior_sd, m):
    logs = Model(prior_sd, lesson.names.noise_sd).evidences(*lesson.names.sample(m))
    picture, belief = lesson.view("prior_width", prior_sd=prior_sd, m=m), special.softmax(logs)
    curve = lesson.plotted(picture, "posterior", across="degree", up="minus the best")
    assert_at(curve, DEGREES, logs - logs.max())
    bars = lesson.plotted(picture, "posterior", across="degree", up="P(d | y)")
    assert_at(bars, DEGREES, [0 * belief, belief])
    assert lesson.caption("prior_width", prior_sd=prior_sd, m=m) == (
        f"Degree {logs.argmax() + 1} is the most probable, at {belief.max():.0%}. "
        f"Its log evidence is {logs.max():.1f}."
    )


def check_the_average(lesson):
    n, model, picture = lesson.names, Model.of(lesson), lesson.step("titled_band").value
    x, y = n.sample(n.few)
    belief = special.softmax(model.evidences(x, y))
    fits = [model.given(basis(GRID, degree), x, y) for degree in DEGREES]
    means = np.array([mean for mean, _ in fits])
    squares = means**2 + [model.noise_sd**2 + np.diag(covariance) for _, covariance in fits]
    bars = lesson.plotted(picture, "posterior", across="degree", up="P(d | y)")
    assert_at(bars, DEGREES, [0 * belief, belief])
    for at, title, shares in [(1, "Best", belief == belief.max()), (2, "Average", belief)]:
        band, line, *_ = picture.panels[at].marks
        sd = np.sqrt(shares @ squares - (shares @ means) ** 2)
        assert_at(band, GRID, stats.norm.interval(0.95, shares @ means, sd))
        assert_at(line, GRID, shares @ means)
        assert title in picture.panels[at].title
        assert_at(lesson.plotted(picture, "data", **ON_INPUTS, title=title), x, y)
        assert_at(lesson.plotted(picture, "truth", **ON_INPUTS, title=title), GRID, n.truth(GRID))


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


@pytest.mark.parametrize(("prior_sd", "m"), [(0.01, 50), (0.3, 50), (100, 10)])
def test_a_prior_width(lesson, prior_sd, m):
    check_a_width(lesson, prior_sd, m)


@pytest.mark.parametrize("check", [check_the_evidence, check_the_judges, check_the_average])
def test_the_still_pictures_and_tables(lesson, check):
    check(lesson)


def test_an_examples_input_turns_its_stripe_and_its_label_slides_it(lesson):
    assert lesson.says("Sideways. Its input turns the stripe, and its label only slides it")
    ticks = np.linspace(-0.9875, 0.9875, 80)
    for x, y in itertools.product([0, 1, 2, 3], [-0.4, 0, 0.4]):
        stripe = mark(lesson.view("one_at_a_time", added=[(x, y)]), "likelihood", 0).y
        crest = ticks[stripe[20:60].argmax(axis=1)]  # the likeliest height at each middling tilt
        assert np.polyfit(ticks[20:60], crest, 1) == approx([1 - x / 1.5, y], abs=0.02)
    # The share of the ellipse that is left is the noise sd over the new label's predictive sd.
    spread = Model().given(basis(GRID, 1), lesson.names.line_x[:1], [0])[1].diagonal()
    assert lesson.says(
        f"The far {['left', 'right'][int(spread.argmax() > 150)]}, away from the first"
    )


@pytest.mark.parametrize("degree", [1, 9, 25])
def test_an_added_example_pinches_the_band_whatever_its_label(lesson, degree):
    assert lesson.says("the ignorance is at most the noise. Its label moves the band but never")
    for at in range(0, 301, 50):
        low, high = (
            lesson.view("error_bars", degree=degree, added=[(GRID[at], y)]) for y in (-1, 1.4)
        )
        assert mark(low, "ignorance").y[at] < mark(low, "noise").y[0]
        bands = np.array([mark(picture, "95% band").y for picture in (low, high)])
        assert np.allclose(*np.diff(bands, axis=1)) and bands[1, 0, at] > bands[0, 0, at] + 0.1


def test_the_examples_are_the_truth_plus_noise(lesson):
    n = lesson.names
    x, y = n.sample(500)
    assert n.truth(GRID) == approx(np.polyval([1 / 3, -3 / 2, 2, -1 / 2], GRID))
    for misses in (y - n.truth(x), n.line_y - basis(n.line_x, 1) @ n.true_line):
        assert stats.kstest(misses / n.noise_sd, "norm").pvalue > 0.01


def check_throughout(**edits):
    lesson = givens.varied("11", may_leave=["before", "ML"], **edits)
    n = lesson.names
    check_weight_space(lesson, 30)
    check_the_band(lesson, n.few, 9)
    check_a_width(lesson, n.prior_sd, n.m)
    for check in (check_the_evidence, check_the_judges, check_the_average):
        check(lesson)
    return lesson


@pytest.mark.slow
@pytest.mark.parametrize("seed", givens.SEEDS)
def test_other_givens(seed):
    rng = np.random.default_rng(seed)
    scale, (level, speed) = 10 ** rng.uniform(-1, 1.2), rng.uniform([-3, 0], [3, 5])
    check_throughout(
        truth=lambda x: scale * (level + np.sin(speed * x)),
        true_line=scale * rng.normal(size=2),
        prior_sd=scale * 10 ** rng.uniform(-0.7, 0.7),
        noise_sd=scale * 10 ** rng.uniform(-1.5, 0.3),
        few=int(rng.integers(1, 40)),
        m=int(np.exp(rng.uniform(np.log(6), np.log(200)))),
        seed=seed + 1,
    )


@pytest.mark.slow
@pytest.mark.parametrize("edit", [{"noise_sd": 1}, {"truth": lambda x: np.sin(4 * x) / 2}])
def test_a_suggested_change_reaches_every_picture(edit):
    check_throughout(**edit)


@pytest.mark.parametrize(
    ("name", "value"),
    [("noise_sd", 0), ("prior_sd", -1), ("m", 2.5), ("few", 0), ("true_line", 1), ("truth", len)],
)
def test_givens_that_make_no_sense_are_named(name, value):
    with pytest.raises(ValueError, match=rf"\b{name}\b"):
        Lesson(LESSONS["11"], **{name: value})
