"""Lesson 11's pictures and captions, at its own givens and at others, against a second method.

The lesson works with the weights. These tests never do: they condition the joint Gaussian of the
labels instead. Its prose and formulas are in test_evidence_and_occams_razor_prose.py.
"""

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats

from support import givens
from support.curves import DEGREES, GRID, Model, assert_at, basis
from support.lessons import LESSONS, Lesson, load, titles

ON_INPUTS = {"across": "input", "up": "label"}


@pytest.fixture(scope="module")
def lesson():
    return load("11")


def check_the_evidence(lesson):
    n, model = lesson.names, Model.of(lesson)
    picture, axes = lesson.step("spreads =").value, {"across": "data set", "up": "p(y | d)"}
    seen, heights = lesson.plotted(picture, "the label seen", **axes).x[0], []
    for degree in (0, 3, 30):
        sd = model.of_labels([3], degree).item() ** 0.5
        curve = lesson.plotted(picture, f"degree {degree}", **axes)
        assert curve.y == approx(stats.norm.pdf(curve.x, 0, sd))
        heights.append(stats.norm.pdf(seen, 0, sd))
    assert_at(lesson.plotted(picture, "evidence", **axes), seen, heights)
    assert np.argmax(heights) == 1
    logs, step = model.evidences(n.x, n.y), lesson.step("terms =")
    printed = lesson.step("best_degree =").printed
    assert printed == f"With {n.m} examples, the evidence picks degree {logs.argmax() + 1}.\n"
    columns = step.value.columns
    for at, degree in enumerate(columns["degree"]):
        curve, _ = model.given(basis(n.x, degree), n.x, n.y)
        fit = stats.norm.logpdf(n.y, curve, model.noise_sd).sum()
        shown = [columns[name][at] for name in ("log fit", "log Occam factor", "log evidence")]
        assert shown == approx([fit, logs[degree - 1] - fit, logs[degree - 1]], rel=1e-5, abs=1e-3)


def check_the_three_methods(lesson):
    n, model, picture = lesson.names, Model.of(lesson), lesson.step("three_methods").value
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
        residuals = (n.y - q @ (q.T @ n.y)) / (1 - (q**2).sum(axis=1))
        assert (ml.x[degree - 1], ml.y[degree - 1]) == approx(
            (degree, np.mean(residuals**2)), rel=1e-3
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
    curve = lesson.plotted(picture, "likelihood", across="degree", up="minus the best")
    assert_at(curve, DEGREES, logs - logs.max())
    bars = lesson.plotted(picture, "posterior", across="degree", up="P(d | y)")
    assert_at(bars, DEGREES, [0 * belief, belief])
    assert lesson.caption("prior_width", prior_sd=prior_sd, m=m) == (
        f"Degree {logs.argmax() + 1} is the most probable, at {belief.max():.0%}. "
        f"Its log evidence is {logs.max():.1f}."
    )


def check_the_average(lesson):
    n, model, picture = (
        lesson.names,
        Model.of(lesson),
        lesson.step("figures.best_and_average").value,
    )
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
        assert_at(
            lesson.plotted(picture, "true function", **ON_INPUTS, title=title), GRID, n.truth(GRID)
        )


@pytest.mark.parametrize("width", [0.1, 1, 6])
@pytest.mark.parametrize("examples", [[(1, 2), (2, 2)], [(0, -1), (3, 4)], [(0.5, 0), (1, 0)]])
def test_the_occam_factor_of_one_weight(lesson, width, examples):
    x, y = np.transpose(examples)

    def by_grid(width):
        w, step = np.linspace(-10, 10, 4001, retstep=True)
        likelihood = stats.norm.pdf(y, np.outer(w, x)).prod(axis=1)
        product = likelihood * stats.norm.pdf(w, 0, width)
        mean = np.average(w, weights=product)
        sd = np.average((w - mean) ** 2, weights=product) ** 0.5
        return mean, sd, stats.norm.pdf(y, mean * x).prod(), product.sum() * step

    mean, sd, fit, evidence = by_grid(width)
    picture = lesson.view("surviving_share", width=width, examples=examples)
    assert_at(lesson.plotted(picture, "data", **ON_INPUTS), x, y)
    line = lesson.plotted(picture, "MAP line", **ON_INPUTS)
    assert line.y == approx(mean * line.x, abs=1e-9)
    bells = {"prior": (0, width), "posterior": (mean, sd)}
    for (name, (centre, spread)), bar in zip(bells.items(), picture.panels[1].marks[2:]):
        bell = lesson.plotted(picture, name, across="weight", up="share of the peak")
        density = stats.norm(centre, spread).pdf
        assert bell.y == approx(density(bell.x) / density(centre), abs=1e-6)
        assert bar.role == name and bar.x == approx([centre - spread, centre + spread])
    best = stats.norm.pdf(y, x * np.linalg.lstsq(x[:, None], y)[0]).prod()
    widths = lesson.plotted(picture, "fit", across="prior sd", up="factor").x[::7]
    *_, fits, evidences = np.transpose([by_grid(each) for each in widths])
    curves = {"fit": fits / best, "Occam factor": evidences / fits, "evidence": evidences / best}
    for name, expected in curves.items():
        curve = lesson.plotted(picture, name, across="prior sd", up="factor")
        assert curve.x[::7] == approx(widths) and curve.y[::7] == approx(expected, rel=1e-5)
    assert lesson.caption("surviving_share", width=width, examples=examples) == (
        f"The posterior sd is {sd:.2f}, which is {sd / width:.0%} of the prior sd. "
        f"Fit {fit:.3g} × Occam factor {evidence / fit:.3f} = evidence {evidence:.3g}."
    )


@pytest.mark.parametrize(("prior_sd", "m"), [(0.01, 50), (0.3, 50), (100, 10)])
def test_a_prior_width(lesson, prior_sd, m):
    check_a_width(lesson, prior_sd, m)


@pytest.mark.parametrize("check", [check_the_evidence, check_the_three_methods, check_the_average])
def test_the_still_pictures_and_tables(lesson, check):
    check(lesson)


def test_the_examples_are_the_truth_plus_noise(lesson):
    n = lesson.names
    x, y = n.sample(500)
    assert n.truth(GRID) == approx(np.polyval([1 / 3, -3 / 2, 2, -1 / 2], GRID))
    assert stats.kstest((y - n.truth(x)) / n.noise_sd, "norm").pvalue > 0.01


def check_throughout(**edits):
    lesson = givens.varied("11", may_leave=["ML"], **edits)
    n = lesson.names
    check_a_width(lesson, n.prior_sd, n.m)
    for check in (check_the_evidence, check_the_three_methods, check_the_average):
        check(lesson)
    return lesson


@pytest.mark.slow
@pytest.mark.parametrize("seed", givens.SEEDS)
def test_other_givens(seed):
    rng = np.random.default_rng(seed)
    scale, (level, speed) = 10 ** rng.uniform(-1, 1.2), rng.uniform([-3, 0], [3, 5])
    check_throughout(
        truth=lambda x: scale * (level + np.sin(speed * x)),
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


def test_the_updates_stay_finite_when_the_labels_hold_no_signal(lesson):
    path = lesson.names.figures.repeat(lambda alpha, beta: (alpha**2, beta), (10, 1), times=10)
    assert path[:3].tolist() == [[10, 1], [100, 1], [10_000, 1]] and np.isfinite(path).all()


@pytest.mark.parametrize(
    ("name", "value"),
    [("noise_sd", 0), ("prior_sd", -1), ("m", 2.5), ("few", 0), ("truth", len)],
)
def test_givens_that_make_no_sense_are_named(name, value):
    with pytest.raises(ValueError, match=rf"\b{name}\b"):
        Lesson(LESSONS["11"], **{name: value})
