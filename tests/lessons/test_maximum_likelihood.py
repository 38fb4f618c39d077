"""Lesson 04's claims and plotted arrays, against scipy's distributions and closed forms."""

import itertools
import math

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, optimize, stats

from support import givens
from support.lessons import LESSONS, Lesson, load, mark
from support.sheets import solutions

NOISES = {"Gaussian": stats.norm(), "Laplace": stats.laplace(), "Student-t": stats.t(4)}
DATA, WEIGHTS = {"across": "input", "up": "label"}, {"across": "intercept", "up": "slope"}


@pytest.fixture
def lesson():
    return load("04")


@pytest.fixture
def names(lesson):
    return lesson.names


def least_squares(x, y):
    fit = stats.linregress(x, y)
    return np.array([fit.intercept, fit.slope])


def squared_error(n, w0, w1):
    return sum((y - w0 - w1 * x) ** 2 for x, y in zip(n.x, n.y))


def score(n, w0, w1):
    return stats.norm.logpdf(n.y, w0 + w1 * n.x, n.noise_sd).sum()


def check_likelihoods(lesson):
    n, picture = lesson.names, lesson.step("noise.density").value
    for label, reach in ("Gaussian density", 4), ("within one σ", 1):
        bell = lesson.plotted(picture, label, across="noise", up="density")
        assert np.atleast_2d(bell.y)[-1] == approx(stats.norm.pdf(np.unique(bell.x), 0, n.noise_sd))
        assert [bell.x.min(), bell.x.max()] == approx(n.noise_sd * np.array([-reach, reach]))
    for title, w in ("true line", n.true_w), ("flat line", (n.y.mean(), 0)):
        line, bells, strokes = (
            lesson.plotted(lesson.step("noise.bells").value, label, title=title, **DATA)
            for label in ("hypothesis", "density", "likelihood")
        )
        at = strokes.x[:, :1]
        assert line.y == approx(w[0] + w[1] * line.x)
        assert set(zip(at.flat, strokes.y[:, 0])) <= set(zip(n.x, n.y))
        drawn = np.c_[bells.x, strokes.x[:, 1]] - at
        heights = stats.norm.pdf(np.c_[bells.y, strokes.y[:, 1]], w[0] + w[1] * at, n.noise_sd)
        assert drawn / drawn.max() == approx(heights / heights.max(), abs=1e-9)
        assert f"{title}: log-likelihood {score(n, *w):.1f}" in lesson.step("def log_like").printed
    w0, w1 = least_squares(n.x, n.y)
    least = squared_error(n, w0, w1)
    assert lesson.step("def sse").printed == f"w₀ = {w0:.3f}, w₁ = {w1:.3f}, with SSE {least:.2f}\n"
    sd = f"{stats.norm.fit(n.y - w0 - w1 * n.x, floc=0)[1]:.2g}"
    assert lesson.step("sd_ml =").printed.startswith(f"By the formula: {sd}. ")
    assert n.best_tried == approx(n.sd_ml, rel=0.003)
    # Whatever the sample, SSE / σ² is chi-squared with m - 2 degrees of freedom.
    assert stats.kstest(n.variances, stats.chi2(n.m - 2, 0, n.noise_sd**2 / n.m).cdf).pvalue > 1e-4


def check_by_hand(lesson):
    n = lesson.names
    for left, right in (n.y.min(), n.y.max()), (n.y.mean(), n.y.min()):
        w0, w1 = least_squares([0, n.x_max], [left, right])
        sse, picture = squared_error(n, w0, w1), lesson.view("by_hand", left=left, right=right)
        assert lesson.caption("by_hand", left=left, right=right) == (
            f"h(x) = {w0:z.2f} {w1:+z.2f}x. SSE {sse:.2f}, log-likelihood {score(n, w0, w1):.2f}."
        )
        data, misses, line = (
            lesson.plotted(picture, label, **DATA) for label in ("data", "residuals", "your line")
        )
        assert np.array_equal([data.x, data.y], [n.x, n.y]) and line.y == approx(w0 + w1 * line.x)
        assert np.c_[misses.x, misses.y] == approx(np.c_[n.x, n.x, n.y, w0 + w1 * n.x])
        handles = picture.panels[0].marks[-1]
        assert [*handles.x, *handles.y] == approx([0, n.x_max, left, right])
        yours, others = (
            lesson.plotted(picture, label, across="SSE", up="log-likelihood")
            for label in ("your line", "other lines")
        )
        assert [*yours.x, *yours.y] == approx([sse, score(n, w0, w1)])
        assert others.x == approx(squared_error(n, *n.other_lines[..., 0]))
        assert others.y - yours.y == approx((sse - others.x) / (2 * n.noise_sd**2))


def check_surfaces(lesson):
    n = lesson.names
    best = least_squares(n.x, n.y)
    least = squared_error(n, *best)
    for sd in n.noise_sd / 5, n.noise_sd * 6:
        picture = lesson.view("two_surfaces", noise_sd=sd)
        for label in "greatest likelihood", "least SSE":
            peak = lesson.plotted(picture, label, **WEIGHTS)
            assert [*peak.x, *peak.y] == approx(best)
        across, up = picture.panels[1].x, picture.panels[1].y
        grid = np.linspace(across.low, across.high, 81), np.linspace(up.low, up.high, 101)[:, None]
        share = np.exp((least - squared_error(n, *grid)) / (2 * sd**2))
        assert np.allclose(lesson.plotted(picture, "likelihood", **WEIGHTS).y, share)
        assert lesson.caption("two_surfaces", noise_sd=sd) == (
            f"The peak is at w₀ = {best[0]:.3f}, w₁ = {best[1]:.3f}. Lines with over a tenth "
            f"of its likelihood: {(share > 0.1).sum():,} of {share.size:,}."
        )
    rings = lesson.plotted(picture, "SSE contours", **WEIGHTS)
    sses = squared_error(n, rings.x, rings.y)[np.isfinite(rings.x)]
    short = least * 2 ** np.ceil(np.log2(sses / least) - 1e-9) - sses  # of the next doubling
    # Rings interpolate between grid points, and a parabola sags this far below its chord.
    sag = max(n.m * np.diff(grid[0])[0] ** 2, n.x @ n.x * np.diff(grid[1].flat)[0] ** 2) / 4
    assert short.size and short.max() <= 1.001 * sag


def check_descent(lesson):
    n = lesson.names
    curvature, best = np.vander(n.x, 2, True).T @ np.vander(n.x, 2, True), least_squares(n.x, n.y)

    def after(steps, rate, start):
        return best + np.linalg.matrix_power(np.eye(2) - rate * curvature, steps) @ (start - best)

    w0, w1 = after(500, 1 / np.trace(curvature), [n.y.mean(), 0])
    printed = lesson.step("w_end =").printed
    assert f"at rate {1 / np.trace(curvature):.2g}: w₀ = {w0:.3f}, w₁ = {w1:.3f}" in printed
    assert f"The least-squares line: w₀ = {best[0]:.3f}, w₁ = {best[1]:.3f}" in printed
    for rate in n.notch, 25 * n.notch, 36 * n.notch:
        picture = lesson.view("sixty_steps", learning_rate=rate)
        path = np.transpose([after(steps, rate, n.poor_w) for steps in range(61)])
        steps, sses = lesson.plotted(picture, "steps", **WEIGHTS), squared_error(n, *path)
        curve, floor = (
            lesson.plotted(picture, label, across="steps", up="SSE")
            for label in ("SSE", "least SSE")
        )
        assert np.allclose([steps.x, steps.y, curve.x, curve.y], [*path, range(61), sses])
        assert floor.y == approx(squared_error(n, *best))
        trend = " The steps overshoot more each time." if sses[-1] > 1.001 * sses[-2] else ""
        assert lesson.caption("sixty_steps", learning_rate=rate) == (
            f"After 60 steps the SSE is {sses[-1]:.4g}; "
            f"the least possible is {floor.y[0]:.4g}.{trend}"
        )


def check_the_curve(lesson):
    n, axes = lesson.names, {"across": "slope", "up": "likelihood"}
    w0 = n.true_w[0]
    scores = np.array([score(n, w0, slope) for slope in n.tried_slopes])
    shares = np.exp(scores - scores.max())
    assert f"slope {n.tried_slopes[scores.argmax()]:.3g}." in lesson.step("slope_scores =").printed
    for at in 20, 55:
        slope = lesson.explorers[0].controls["slope"].values[at]
        picture = lesson.view("one_slope", slope=slope)
        curve, yours, true = (
            lesson.plotted(picture, label, **axes)
            for label in ("likelihood", "your line", "true slope")
        )
        assert np.allclose([curve.x, curve.y], [n.tried_slopes, shares])
        assert [*yours.x, *yours.y, true.x[0]] == approx([slope, shares[at], n.true_w[1]])
        line = lesson.plotted(picture, "your line", **DATA)
        assert line.y == approx(w0 + slope * line.x)
        assert lesson.plotted(picture, "residuals", **DATA).y == approx(
            np.c_[n.y, w0 + slope * n.x]
        )
        assert lesson.caption("one_slope", slope=slope) == (
            f"Slope {slope:.3g}: the log-likelihood is {scores[at]:.2f}, "
            f"and the likelihood is {shares[at]:.0%} of its peak."
        )


CHECKS = check_likelihoods, check_the_curve, check_by_hand, check_surfaces, check_descent


@pytest.mark.parametrize("check", CHECKS)
def test_what_is_printed_and_drawn(lesson, check):
    check(lesson)


@pytest.mark.slow
@pytest.mark.parametrize("seed", givens.SEEDS)
def test_other_givens(seed):
    rng = np.random.default_rng(seed)
    sizes = {"noise_sd": 10 ** rng.uniform(-1.7, 1), "x_max": 10 ** rng.uniform(-0.5, 1.5)}
    m = [4, 150, 12, 50, 3][seed % 5]
    lesson = givens.varied("04", true_w=tuple(rng.normal(0, [10, 2])), m=m, seed=seed, **sizes)
    for check in CHECKS:
        check(lesson)


@pytest.mark.slow
def test_the_two_changes(lesson):
    def plausible(lesson):
        return (mark(lesson.view("one_slope"), "likelihood").y > 0.1).sum()

    assert plausible(givens.varied("04", m=200)) < plausible(lesson) / 2.5
    n = givens.varied("04", noise_sd=2).names
    assert 0 < score(n, *n.true_w) - score(n, *n.flat_w) < 1
    assert lesson.says("`m = 200`, the likelihood curve is much narrower")
    assert lesson.says("`noise_sd = 2`, the true line is hardly better")


@pytest.mark.parametrize("change", [{"m": 2}, {"m": 7.5}, {"noise_sd": 0}, {"true_w": (1, 2, 3)}])
def test_senseless_givens_are_refused(change):
    with pytest.raises(ValueError, match=f"{min(change)} must be"):
        Lesson(LESSONS["04"], **change)


def test_the_formulas(lesson, names):
    x, y, m, w = names.x, names.y, names.m, np.array([0.7, 1.1])
    h, sd = w[0] + w[1] * x, 0.6
    r, each = y - h, stats.norm.pdf(y, h, sd)
    rng = np.random.default_rng(names.seed)
    _, noise = rng.uniform(size=m), rng.normal(0, names.noise_sd, m)
    slopes = optimize.approx_fprime(w, lambda w: squared_error(names, *w) / 2)
    sigma, one, sse = {r"\sigma": sd}, {r"p(y_i \mid h)": each}, {r"\mathrm{SSE}": r @ r, "m": m}
    best_sd = stats.norm.fit(r, floc=0)[1]
    rivals = y - w[0] - np.linspace(0, 2, 201)[:, None] * x  # a row of residuals for each line
    densities = stats.norm.pdf(rivals, 0, sd)
    least = {r"h_\text{ML}": densities.prod(axis=1).argmax(), r"\arg\min_h": np.argmin}
    proof = {r"\arg\max_h": np.argmax, r"p(\mathbf{y} \mid h)": densities.prod(axis=1), "m": m}
    proof |= {r"p(y_i \mid h)": densities, r"\mathrm{SSE}(h)": (rivals**2).sum(axis=1)}
    proof |= {r"\text{each is Gaussian, with one } \sigma": None}
    proof |= {r"\text{the first term has no } h": None}
    proof |= {r"\text{multiplying by } {-2\sigma^2}": None}
    partials = {rf"\frac{{\partial E}}{{\partial w_{j}}}": slopes[j] for j in (0, 1)}
    step = {r"\mathbf{w} \leftarrow": r"\nabla =", r"\nabla": names.descend(w, 0.01, 1)[-1]}
    step |= {r"\mathbf{w}": w, r"\eta": 0.01, r"\nabla E(\mathbf{w})": slopes}
    for piece, values in {
        "f(x_i) +": {"y_i": y, "f(x_i)": 1 + 0.8 * x, r"\epsilon_i": noise},
        r"p(\epsilon)": {r"p(\epsilon)": each, r"\epsilon": r, **sigma},
        "(y_i - h(x_i))^2": {"y_i": y, "h(x_i)": h, **one, **sigma},
        r"\prod": {r"p(\mathbf{y} \mid h)": np.exp(names.log_likelihood(w, sd)), **one},
        r"\tfrac12 \log": {"r_i": r, **one, **sigma},
        "the definition": {**proof, **least, **sigma},
        r"-\log p(r_i)": {"p(r_i)": densities, **least},
        r"\partial E": {**partials, "r_i": r, "x_i": x},
        r"\eta": step,
        r"h, \sigma)": {r"p(\mathbf{y} \mid h, \sigma)": each.prod(), **sse, **sigma},
        r"\sigma^3": {r"\sigma": best_sd, r"\sigma_\text{ML}": best_sd, **sse},
        r"\frac{1}{x_i}": {"r_i": r, "x_i": x, "y_i": y, "w_0": w[0], "w_1": w[1]},
    }.items():
        assert lesson.formula_holds(piece, values, rel=1e-6), piece


def test_the_numbers_in_the_prose(lesson, names):
    n = names
    ends = np.array(list(itertools.product(np.arange(-9, 91) / 20, repeat=2))).T  # by the handles
    lines = np.array([ends[0], (ends[1] - ends[0]) / 3])
    hand = lines[:, squared_error(n, *lines).argmin()]
    assert lesson.explorers[1].controls["left"].steps[1] == 1 / 20
    ratio = np.exp(score(n, *n.true_w) - score(n, n.y.mean(), 0))
    steepest = np.linalg.eigvalsh(np.vander(n.x, 2).T @ np.vander(n.x, 2))[-1]
    rates = np.array(lesson.explorers[4].controls["learning_rate"].values)
    zigzag = np.diff(mark(lesson.view("sixty_steps", learning_rate=0.025), "steps").y[:6])
    assert (zigzag[1:] * zigzag[:-1] < 0).all()
    variance = stats.chi2(n.m - 2, scale=1 / n.m)
    low, high = n.noise_sd * np.sqrt(variance.interval(0.9))
    assert lesson.step("variances =").printed == (
        f"Nine in ten estimates of the sd lie between {low:.2f} and {high:.2f}.\n"
        f"{np.mean(n.variances < n.noise_sd**2):.0%} of them are too low.\n"
        f"On average, the ML variance is {variance.mean():.2f} of the true one.\n"
    )
    assert np.mean(n.variances < n.noise_sd**2) == approx(variance.cdf(1), abs=0.03)
    assert lesson.step("errors + 1").printed == "".join(
        f"{name}: product 0.0, logs {stats.norm.logpdf(n.errors + off).sum():.1f}\n"
        for name, off in (("right", 0), ("rival", 1))
    )
    peak = n.x @ (n.y - n.true_w[0]) / (n.x @ n.x)
    for words in (
        f"The peak is at slope {peak:.2f}.",
        f"matches the true slope, {n.true_w[1]}",
        "Move the slope to 1.",
        f"slope 1 has only {np.exp(score(n, 1, 1) - score(n, 1, peak)):.0%} of the peak's",
        "The area under it need not be 1",
        "Likelihoods need not add up to 1",
        "Nearly 1 for the right hypothesis",
        "A franc is 100 centimes",
        f"density with mean {NOISES['Gaussian'].mean():g}",
        f"Gaussian with mean {NOISES['Gaussian'].mean():g}",
        f"total area {integrate.quad(n.gaussian, -9, 9, args=0.7)[0]:g}",
        f"shaded area, {math.erf(0.5**0.5):.2f}",
        f"an sd of 0.1, the peak would be {stats.norm.pdf(0, 0, 0.1):.2f}",
        rf"Here $\sigma = {n.noise_sd}$",
        rf"With $\sigma = {n.noise_sd}$",
        f"The difference is {np.log(ratio):.1f}, so the true line makes these data "
        f"$e^{{{np.log(ratio):.1f}}}$, or about {round(ratio, -5):,.0f}, times as",
        f"${hand[0]:.2f} + {hand[1]:.2f}x$, with log-likelihood −{-score(n, *hand):.2f}. "
        f"Its SSE, {squared_error(n, *hand):.2f}, is the lowest",
        f"SSE costs exactly {1 / (2 * n.noise_sd**2):g} of",
        f"takes {len(mark(lesson.view('sixty_steps'), 'steps').x) - 1} steps",
        f"At {rates[rates > 1 / steepest][0]:.3f} the steps just begin to cross the valley. "
        "By 0.025",
        f"At {rates[rates < 2 / steepest][-1]:.3f} the SSE still falls. "
        f"At {rates[rates > 2 / steepest][0]:.3f} each",
        f"these {n.m} inputs",
        f"{len(n.errors):,} measurements, with noise of sd {n.errors.std():.0f}.",
        f"rival is always {np.mean(lesson.step('errors + 1').names.r - n.errors):g} too low",
        r"about ${} \times 10^{{{}}}$".format(*f"{math.ulp(0):.0e}".split("e")),
        f"the true {n.noise_sd}, but we chose this sample",
        f"inputs {len(n.variances):,} times",
        f"So {n.m} examples give only a rough estimate, and "
        f"{['one', 'two'][round(3 * variance.cdf(1)) - 1]} times in three it is too low",
        f"here ${n.m * variance.mean():.0f}/{n.m}$",
    ):
        assert lesson.says(words), words


class TestSheet:
    """Each solution by a second method."""

    @pytest.fixture(scope="class")
    @staticmethod
    def sheet():
        return solutions("04").names

    @staticmethod
    def peak(log_likelihood, start):
        options = {"xatol": 1e-8, "fatol": 1e-12}
        return optimize.minimize(
            lambda v: -log_likelihood(*v), start, method="Nelder-Mead", options=options
        ).x

    def test_chance_of_a(self, sheet):
        a, b = 0.3 * stats.norm.pdf([2, 0], 0, 2).prod(), 0.7 * stats.norm.pdf([0, 3], 0, 2).prod()
        assert sheet.chance_of_a(4, 9, 2, 0.3) == approx(a / (a + b))
        assert solutions("04").says(f"a probability of {a / (a + b):.0%}")

    def test_spring(self, sheet):
        x, y = np.array([1.0, 2, 4]), np.array([2.5, 3.5, 8.5])
        best = self.peak(lambda w, sd: stats.norm.logpdf(y, w * x, abs(sd)).sum(), [2, 1])
        assert sheet.spring(x, y) == approx(best)

    def test_largest_rate(self, sheet):
        x = np.array([1.0, -2, 4])
        for share, converges in (0.99, True), (1.01, False):
            w = 0
            for _ in range(500):
                w += share * sheet.largest_rate(x) * (3 * x - w * x) @ x
            assert (abs(w - 3) < 0.01) == converges

    def test_student_gradient(self, sheet, names):
        def loss(w):
            return -stats.t.logpdf(names.y, 4, w[0] + w[1] * names.x, 0.6).sum()

        w = np.array([0.2, 2])
        slopes = optimize.approx_fprime(w, loss)
        assert sheet.student_gradient(w, names.x, names.y, 0.6) == approx(slopes, rel=1e-5)

    def test_combine(self, sheet):
        readings, sds = np.array([20.0, 23, 19]), np.array([0.5, 2, 1])
        best = self.peak(lambda w: stats.norm.logpdf(readings, w, sds).sum(), [20])
        assert [sheet.combine(readings, sds)] == approx(best)
        assert solutions("04").says(f"gives {sheet.combine(readings[:2], sds[:2]):.2f}°")

    def test_mean_life(self, sheet):
        def log_likelihood(mean):
            still_lit = integrate.quad(lambda t: np.exp(-t / mean) / mean, 10, np.inf)[0]
            return stats.expon.logpdf([2, 7, 9], scale=mean).sum() + 2 * np.log(still_lit)

        best = self.peak(log_likelihood, [5])
        assert [sheet.mean_life(np.array([2.0, 7, 9]), 2, 10)] == approx(best, rel=1e-5)
