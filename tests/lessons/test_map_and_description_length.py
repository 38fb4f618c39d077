"""Lesson 06 and its sheet: what is printed and drawn for any givens, against a second method."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, special, stats

from bayeslab import fit_polynomial
from support import givens, lessons
from support.sheets import solutions

DATA = {"across": "input", "up": "label"}
OFF_THE_TOP = ["extra", "ML"]
NOT_NUMERICAL = ["pmatrix"]  # test_the_small_design_matrix writes this one out


@pytest.fixture(scope="module")
def lesson():
    return lessons.load("06")


@pytest.fixture(scope="module")
def sheet():
    return solutions("06")


class Model(SimpleNamespace):
    """The lesson's mathematics again, from a run's givens and any `changes` to them."""

    def __init__(self, lesson, **changes):
        super().__init__(**vars(lesson.names) | changes)
        rng = np.random.default_rng(self.seed)
        x = rng.uniform(*self.domain, 1000)
        y = self.truth(x) + rng.normal(0, lesson.names.noise_sd, 1000)
        recorded = lesson.names.coding.round_labels(y, lesson.names.label_step)
        assert abs(recorded - y).max() <= lesson.names.label_step / 2
        self.x, self.y = x[: self.m], self.coding.round_labels(recorded, self.label_step)[: self.m]

    def basis(self, x, degree):
        stretched = np.interp(x, self.domain, [-1, 1])
        return special.eval_legendre(np.arange(degree + 1), stretched[:, None])

    def weights(self, degree, prior_sd=None):
        """Least squares, with the prior as one more example for each weight."""
        prior = np.eye(degree + 1) * self.noise_sd / (prior_sd or self.prior_sd)
        rows = np.vstack([self.basis(self.x, degree), prior])
        return np.linalg.lstsq(rows, np.pad(self.y, (0, degree + 1)))[0]

    def curve(self, w):
        return self.basis(self.grid, len(w) - 1) @ w

    def error(self, curve):
        return np.mean((curve - self.truth(self.grid)) ** 2)

    def rounded(self, degree):
        return np.rint(self.weights(degree) / self.weight_step) * self.weight_step

    def parts(self):
        rows, step = [], self.label_step
        for w in map(self.rounded, self.degrees):
            residuals = self.y - np.rint(self.basis(self.x, len(w) - 1) @ w / step) * step
            for_h = np.log2(32) + bits(w, self.prior_sd, self.weight_step).sum()
            rows.append([for_h, bits(residuals, self.noise_sd, step).sum()])
        return np.array(rows)


def bits(values, sd, step):
    above = [stats.norm.logsf(abs(values) + half * step, scale=sd) for half in (-0.5, 0.5)]
    return -(above[0] + np.log1p(-np.exp(above[1] - above[0]))) / np.log(2)


def assert_fits(lesson, picture, model, curves):
    for label, heights in {"true function": model.truth(model.grid), **curves}.items():
        drawn = lesson.plotted(picture, label, **DATA)
        assert np.allclose(drawn.x, np.linspace(*model.domain, 301))
        assert np.allclose(drawn.y, heights, atol=1e-5 * abs(heights).max()), label
    data = lesson.plotted(picture, "data", **DATA)
    assert np.allclose([data.x, data.y], [model.x, model.y])


def check_ridge(lesson):
    n = Model(lesson)
    best, degree = n.weights(n.big_degree), n.big_degree
    assert np.allclose(n.w_map, best) and f"{n.error(n.curve(best)):#.2g} for MAP" in (
        lesson.step("def ridge").printed
    )
    if n.m > degree:
        ml = fit_polynomial(n.x, n.y, degree)(n.grid)
        assert_fits(lesson, lesson.pictures[0], n, {"ML": ml})
        assert f"{n.error(ml):#.2g} for ML" in lesson.step("def ridge").printed
    for prior_sd, degree, seed in (
        (n.prior_sds[1], 1, n.seed + 1),
        (n.prior_sds[-4], min(n.m, n.big_degree) // 2, n.seed),
    ):
        settings = {"prior_sd": prior_sd, "big_degree": degree, "seed": seed}
        at, picture = Model(lesson, **settings), lesson.view("prior_width", **settings)
        ml, best = fit_polynomial(at.x, at.y, degree)(n.grid), at.curve(at.weights(degree))
        assert_fits(lesson, picture, at, {"ML": ml, "MAP": best})
        level, curve, yours = (
            lesson.plotted(picture, label, across="prior sd", up="q")
            for label in ("ML", "MAP", "your prior")
        )
        assert [*yours.x, *yours.y, level.y[0]] == approx([prior_sd, n.error(best), n.error(ml)])
        assert curve.y == approx([n.error(n.curve(at.weights(degree, sd))) for sd in curve.x])
        assert lesson.caption("prior_width", **settings) == (
            f"The penalty is {(n.noise_sd / prior_sd) ** 2:.3g}. "
            f"q is {n.error(best):.2g} for MAP and {n.error(ml):.2g} for ML."
        )


def assert_close_up(lesson, picture, totals):
    bars, best = (
        lesson.plotted(picture, label, across="degree", up="bits more")
        for label in ("extra", "shortest")
    )
    assert np.allclose([bars.x[1], bars.y[1]], [range(len(totals)), totals - totals.min()])
    assert [*best.x, *best.y] == [totals.argmin(), 0]


def check_razor(lesson):
    n = Model(lesson)
    for degree, weight_step, times in (5, 0.001, 5), (2, n.weight_step, 1):
        settings = {
            "degree": degree,
            "weight_step": weight_step,
            "label_step": times * n.label_step,
        }
        at, picture = Model(lesson, **settings), lesson.view("razor", **settings)
        for_h, for_labels, yours = (
            lesson.plotted(picture, label, across="degree", up="bits")
            for label in ("ℓ(h)", "ℓ(D | h)", "yours")
        )
        parts, totals = at.parts(), at.parts().sum(axis=1)
        assert_fits(lesson, picture, at, {"rounded MAP": at.curve(at.rounded(degree))})
        assert np.allclose([*for_h.y, *for_labels.y][1:], [parts[:, 0], parts[:, 0], totals])
        assert np.allclose([for_h.x, for_labels.x], n.degrees)
        assert [*yours.x, *yours.y] == approx([degree, totals[degree]])
        shortest = lesson.plotted(picture, "shortest", across="degree", up="bits")
        assert shortest.y == approx(totals.min())
        assert lesson.caption("razor", **settings) == (
            f"Degree {degree}: {parts[degree, 0]:.1f} bits for h and {parts[degree, 1]:.1f} for "
            f"the labels, {totals[degree]:.1f} in all. "
            f"The shortest message takes {min(totals):.1f}."
        )
    sent = parts[n.small_degree]
    assert lesson.step("def two_parts").printed == (
        f"Degree {n.small_degree}: {sent[0]:.1f} + {sent[1]:.1f} = {sum(sent):.1f} bits\n"
    )
    assert 0 <= len(n.message) - sum(sent) < 2 and np.array_equal(n.received, n.y)
    assert n.exactly == approx(bits(n.v, n.noise_sd, n.label_step))
    for m, seed in (3, n.seed), (20, n.seed + 1):
        at, picture = Model(lesson, m=m, seed=seed), lesson.view("sample_size", m=m, seed=seed)
        totals = at.parts().sum(axis=1)
        best, second = np.argsort(totals)[:2]
        assert_fits(lesson, picture, at, {"rounded MAP": at.curve(at.rounded(best))})
        assert_close_up(lesson, picture, totals)
        assert lesson.caption("sample_size", m=m, seed=seed) == (
            f"With {m} examples, degree {best} wins with {totals[best]:.1f} bits. "
            f"Degree {second} takes {totals[second] - totals[best]:.2f} more."
        )


@pytest.mark.parametrize("check", [check_ridge, check_razor])
def test_what_is_printed_and_drawn(lesson, check):
    check(lesson)


@pytest.mark.slow
@pytest.mark.parametrize("seed", givens.SEEDS)
def test_other_givens(seed):
    rng = np.random.default_rng(seed)
    size, low = 10 ** rng.uniform(-1, 1.5), rng.uniform(-5, 5)
    domain = low, low + 10 ** rng.uniform(-0.5, 1.5)
    truth = np.polynomial.Legendre(size * rng.normal(size=rng.integers(1, 7)), domain)
    sizes = {"noise_sd": (-1.5, 0), "prior_sd": (-0.5, 1), "weight_step": (-2, -0.5)}
    sizes = {name: size * 10 ** rng.uniform(*powers) for name, powers in sizes.items()}
    sizes |= {"label_step": sizes["noise_sd"] * 10 ** rng.uniform(-2, 0)}
    counts = {"m": [8, 300, 40, 3, 100][seed % 5], "big_degree": [31, 20, 6, 12][seed % 4]}
    counts |= {"small_degree": int(rng.integers(8)), "seed": seed}
    lesson = givens.varied("06", OFF_THE_TOP, truth=truth, domain=domain, **sizes, **counts)
    check_ridge(lesson)
    check_razor(lesson)


@pytest.mark.slow
def test_the_two_changes(lesson):
    def winner(**change):
        return Model(givens.varied("06", OFF_THE_TOP, **change)).parts().sum(axis=1).argmin()

    assert winner(noise_sd=0.5) < 3 and lesson.says("`noise_sd = 0.5`, the shortest message no")
    assert lesson.says(f"the shortest message has degree {winner(truth=lambda x: np.sin(3 * x))}")


def test_the_degree_that_a_sine_pays_for(lesson):
    totals = Model(lesson, truth=lambda x: np.sin(3 * x)).parts().sum(axis=1)
    assert lesson.says(f"the shortest message has degree {totals.argmin()}")
    assert lesson.says("With `return np.sin(3 * x)` as the true function")


@pytest.mark.parametrize(
    "change", [{"m": 1001}, {"big_degree": 32}, {"prior_sd": 0}, {"domain": (3, 0)}, {"m": 50.0}]
)
def test_senseless_givens_are_refused(change):
    with pytest.raises(ValueError, match=f"^{next(iter(change))} must be"):
        lessons.Lesson(lessons.LESSONS["06"], **change)


def test_sheet_codes(sheet):
    s, actual, assumed = sheet.names, np.full(4, 0.25), np.array([4, 2, 1, 1]) / 8
    assert s.wasted_bits(actual, assumed) == pytest.approx(stats.entropy(actual, assumed, base=2))
    assert sheet.says(f"waste is {s.wasted_bits(actual, assumed):.2f}")
    # Over all the patterns of mistakes, the shares 2 ** -length of a complete code sum to 1.
    counts = np.array([sum(pattern) for pattern in itertools.product([0, 1], repeat=8)])
    assert (2 ** -s.message_lengths(8, 0, counts)).sum() == pytest.approx(1)
    for length in s.message_lengths(100, np.array([12, 90, 1]), np.array([5, 0, 40])):
        assert sheet.says(f"takes {length:.1f}")


def test_sheet_priors(sheet, lesson):
    s, readings = sheet.names, np.array([510.0, 514])
    best = optimize.minimize_scalar(
        lambda w: -stats.norm.logpdf(readings, w, 4).sum() - stats.norm.logpdf(w, 500, 2)
    )
    assert s.map_mass(readings, 4, 500, 2) == pytest.approx(best.x) == 504
    nine = Model(lesson, m=9)
    x, y, basis = nine.x, nine.y, nine.basis
    design, prior = basis(x, 12), np.diag(1 / np.arange(1, 14) ** 2)
    dual = prior @ design.T @ np.linalg.solve(design @ prior @ design.T + 0.01 * np.eye(9), y)
    assert np.allclose(s.smooth_map(x, y, 12, 0.1, 1), dual)
    samples = [Model(lesson, seed=seed) for seed in range(40)]
    smooth = np.median([at.error(at.curve(s.smooth_map(at.x, at.y, 25, 0.1, 1))) for at in samples])
    assert smooth < np.median([at.error(at.curve(at.weights(25))) for at in samples]) / 2
    assert np.allclose(s.disagreement(x, y, 0, 1, 273.15), -27.315)
    nine.y = 5 + 0 * y
    assert np.allclose(s.disagreement(x, y, 4, 1 / 9, 5), basis(x, 4) @ nine.weights(4) - 5)


def test_sheet_best_step(sheet):
    errors = np.linspace(-0.5, 0.5, 1001)
    best = optimize.minimize_scalar(
        lambda step: np.mean(50 * (errors * step) ** 2) / 0.02 - np.log(step), bounds=(1e-3, 1)
    )
    assert sheet.says(f"it is {best.x:.3f}")
