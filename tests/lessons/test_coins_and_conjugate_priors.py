"""Lesson 08, against scipy's distributions, exact fractions and MacKay's published answer."""

from fractions import Fraction
from math import factorial

import mpmath
import numpy as np
import pytest
from scipy import stats
from scipy.special import beta as B

from support.formulas import holds
from support.givens import SEEDS, varied
from support.lessons import LESSONS, Lesson, load, mark

K, M = 140, 250
EURO, SKEWED = stats.beta(K + 1, M - K + 1), stats.beta(2, 8)
THETA = {"across": "probability of heads", "up": "density"}


@pytest.fixture
def lesson():
    return load("08")


def factor(k, m=M, a=1, b=1):
    """Flip by flip: the product of each flip's predicted chance, over a fair coin's."""
    counts = [*(a + i for i in range(k)), *(b + i for i in range(m - k))]
    return mpmath.fprod(2 * mpmath.mpf(count) / (a + b + i) for i, count in enumerate(counts))


def test_the_euro_coin(lesson):
    names = lesson.names
    assert lesson.says(f"flipped {names.heads + names.tails} times, and lands heads {names.heads}")
    assert "Beta({}, {})".format(*EURO.args) in lesson.step("def log_B").printed
    assert lesson.says(f"heads with probability **{EURO.mean():.4f}**")
    assert (names.low, names.high) == pytest.approx(EURO.interval(0.95), abs=1e-5)
    assert lesson.says(f"Cut {EURO.cdf(names.low):.1%} of the posterior's area off each end")
    assert lesson.says("just inside this interval") and 0 < 0.5 - names.low < 0.01
    low, high = EURO.interval(0.9)
    assert lesson.says(f"outside the 90% interval, from {low:.3f} to {high:.3f}") and low > 0.5
    assert f"with probability {EURO.sf(0.5):.0%}." in lesson.step("low, high =").printed
    assert lesson.says(f"above a half with posterior probability {EURO.sf(0.5):.0%}")
    assert lesson.says(f"do {K} heads in {M} favour")
    printed = lesson.step("def log_factor").printed.split()
    assert printed[3] == printed[-1] == f"{float(factor(K)):.3f}" == "0.477"  # MacKay's
    odds = f"about {float(1 / factor(K)):.0f} to 1"
    assert lesson.says(f'**A.** "Fair", by {odds}') and lesson.says("**The answer is A.**")
    assert lesson.says(f'below 1, so "fair" wins, by 1 / {float(factor(K)):.3f}, or {odds}')
    assert lesson.says(f'**B.** "Biased", by {odds}')
    assert lesson.says(f'"Biased", by about {round(EURO.sf(0.5) / EURO.cdf(0.5), -1):.0f} to 1')
    curve = rf"$\theta^{{{K}}} (1 - \theta)^{{{M - K}}}$"
    assert lesson.says(curve + r", is $\mathrm{{Beta}}({}, {})$".format(*EURO.args))
    assert lesson.says(r"flat prior is $\mathrm{Beta}(1, 1)$")
    assert stats.beta(1, 1).pdf([0.1, 0.3, 0.9]) == pytest.approx(1)
    assert lesson.says("three estimates hardly differ") and np.ptp(names.by_formula) < 0.001
    for column in ("formula", "grid"):
        found = lesson.step("by_formula").value.columns
        expected = {"ML": K / M, "MAP": K / M, "mean": EURO.mean()}
        assert dict(zip(found[""], found[column])) == pytest.approx(expected, abs=1e-5)


def test_the_bent_coin(lesson):
    after_three = stats.beta(4, 1).mean()
    assert lesson.says(f"**A.** {stats.beta(1, 1).mean():.0%}")
    assert lesson.says(f"**B.** {after_three:.0%}") and lesson.says("**The answer is B.**")
    assert lesson.says(f"**C.** {3 / 3:.0%}")
    assert lesson.says(f"gives the {after_three:.0%} that we promised")
    rule = Fraction(3 + 1, 3 + 2)
    assert lesson.says("$(k + 1)/(m + 2)$") and float(rule) == pytest.approx(after_three)
    picture = lesson.view("flip_by_flip", flips=[(1, 1), (2, 1), (3, 1), (1, 0)])
    curve = lesson.plotted(picture, "posterior", **THETA)
    assert lesson.says(f"The peak moves to {curve.x[curve.y.argmax()]:.2f}") and curve.y[-1] < 0.03
    assert lesson.says("set $a$ and $b$ to 50")
    assert lesson.says(f"from {stats.beta(50, 50).mean():g} to {stats.beta(53, 50).mean():.3f}")


@pytest.mark.parametrize(
    "a, b, k, tails", [(1, 1, 3, 0), (50, 50, 3, 0), (2, 5, 1, 4), (3, 1, 0, 0)]
)
def test_one_flip_at_a_time(lesson, a, b, k, tails):
    flips = [(n + 1, 1) for n in range(k)] + [(n + 1, 0) for n in range(tails)]
    setting, after = {"a": a, "b": b, "flips": flips + flips[:1]}, stats.beta(a + k, b + tails)
    assert lesson.caption("flip_by_flip", **setting) == (
        f"Heads {k}, tails {tails}: Beta({a}, {b}) becomes Beta({a + k}, {b + tails}), "
        f"whose mean is {after.mean():.3f}."
    )
    picture = lesson.view("flip_by_flip", **setting)
    for label, expected in [("prior", stats.beta(a, b)), ("posterior", after)]:
        curve = lesson.plotted(picture, label, **THETA)
        assert curve.y == pytest.approx(expected.pdf(curve.x))
    tally = lesson.plotted(picture, "data", across="add a flip", up="result")
    results = [picture.panels[0].y.ticks[row] for row in tally.y]
    assert (results.count("heads"), results.count("tails")) == (k, tails)


def test_the_still_pictures(lesson):
    grids, interval = lesson.pictures
    for strips, panel in zip((10, 30, 100), grids.panels):
        assert panel.title == f"{strips} hypotheses"
        bars = lesson.plotted(type(grids)(panel), "posterior", across="θ", up="probability ÷ width")
        assert bars.x[0] == pytest.approx(np.arange(1, 2 * strips, 2) / (2 * strips))
        assert bars.y[1] == pytest.approx(EURO.pdf(bars.x[0]) / EURO.pdf(bars.x[0]).mean())
    curve, band, fair = (
        lesson.plotted(interval, label, **THETA)
        for label in ("posterior", "credible interval", "a fair coin")
    )
    assert curve.y == pytest.approx(EURO.pdf(curve.x)) and fair.x[0] == 0.5
    assert band.y[1] == pytest.approx(EURO.pdf(band.x[1]))
    assert EURO.cdf(band.x[1, [0, -1]]) == pytest.approx([0.025, 0.975], abs=1e-4)
    assert lesson.says("shaded from {:.3f} to {:.3f}".format(*EURO.interval(0.95)))
    assert lesson.says("the fair coin, inside the shaded part")


def absolute_loss(t):
    below = SKEWED.mean() * stats.beta(3, 8).cdf(t)  # the integral of θ p(θ) up to t
    return t * (2 * SKEWED.cdf(t) - 1) + SKEWED.mean() - 2 * below


LOSSES = {
    "squared": ("mean", SKEWED.mean(), lambda t: SKEWED.var() + (t - SKEWED.mean()) ** 2),
    "absolute": ("median", SKEWED.median(), absolute_loss),
    "all or nothing": ("mode", 1 / 8, lambda t: SKEWED.sf(t + 0.01) + SKEWED.cdf(t - 0.01)),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_each_loss_asks_for_its_estimate(lesson, loss):
    name, best, expected = LOSSES[loss]
    picture = lesson.view("report", loss=loss, estimate=0.3)
    curve, dot = (
        lesson.plotted(picture, label, across="estimate", up="expected loss")
        for label in ("error", "your estimate")
    )
    assert curve.y == pytest.approx(expected(curve.x), abs=1e-5)
    assert (dot.x[0], dot.y[0]) == pytest.approx((0.3, expected(0.3)), abs=1e-5)
    assert lesson.plotted(picture, name, **THETA).x[0] == pytest.approx(best, abs=5e-4)
    density = lesson.plotted(picture, "posterior", **THETA)
    assert density.y == pytest.approx(SKEWED.pdf(density.x))
    found = curve.x[curve.y.argmin()]
    assert lesson.says(f"the **{name}**, {found:g}.")
    assert lesson.says(f"For the {loss.replace(' ', '-')} loss,")
    assert found == pytest.approx(best, abs=0.0025)
    assert lesson.caption("report", loss=loss, estimate=0.3) == (
        f"If you report 0.300, your expected loss is {expected(0.3):.4f}. "
        f"The least possible is {expected(best):.4f}."
    )
    assert lesson.says(r"$\mathrm{{Beta}}({}, {})$, whose mode".format(*SKEWED.args))
    rule = lesson.names.losses["all or nothing"]
    assert lesson.says(f"is {rule(0.011):d}, unless you are within 0.01 of")
    assert lesson.says(f"and then it is {rule(0.009):d}")
    theta = lesson.names.theta
    integral = {r"\int_0^1": r"\sum", r"d\theta": 1 / len(theta), "R(t)": expected(0.3)}
    integral[r"L(t, \theta)"] = lesson.names.losses[loss](0.3 - theta)
    integral[r"p(\theta \mid D)"] = SKEWED.pdf(theta)
    assert lesson.formula_holds("R(t)", integral, rel=1e-4)


@pytest.mark.parametrize("k, a, b", [(K, 1, 1), (150, 1, 1), (100, 20, 50)])
def test_what_each_model_expected(lesson, k, a, b):
    picture = lesson.view("two_models", heads=k, a=a, b=b)
    fair, biased, seen = (
        lesson.plotted(picture, label, across="number of heads", up="probability")
        for label in ("fair", "biased", "what we saw")
    )
    assert fair.y == pytest.approx(stats.binom(M, 0.5).pmf(fair.x)) and seen.x[0] == k
    assert biased.y == pytest.approx(stats.betabinom(M, a, b).pmf(biased.x))
    bars = lesson.plotted(picture, "posterior", across="model", up="posterior probability")
    odds = float(factor(k, M, a, b))
    shares = {"fair": 1 / (1 + odds), "biased": odds / (1 + odds)}
    assert lesson.at_ticks(picture.panels[1], bars) == pytest.approx(shares)
    words = [each.options["words"] for each in picture.panels[1].marks if each.kind == "text"]
    assert words == [f"{share:.0%}" for share in shares.values()]
    dots = [each.y[0] for each in picture.panels[0].marks if each.kind == "points"]
    assert dots == pytest.approx([fair.y[k], biased.y[k]])
    assert lesson.caption("two_models", heads=k, a=a, b=b) == (
        f"With {k} heads in {M}, the Bayes factor for biased is {float(factor(k, M, a, b)):.3g}."
    )


def test_how_strong_the_case_for_bias_can_be(lesson):
    even, tenfold = (next(k for k in range(K, M) if factor(k) > least) for least in (1, 10))
    assert lesson.says(f"at least {even} heads, and by ten to one with at least {tenfold}")
    assert float(factor(M - even) / factor(even)) == pytest.approx(1)  # the same holds for tails
    assert lesson.says(f'$B(4, 1) = 1/{1 / B(4, 1):.0f}$, and "fair" has $1/{2**3}$')
    assert lesson.says(f'Bayes factor for "biased" is {float(factor(3, 3)):g}.')
    factors = {a: float(factor(K, M, a, a)) for a in lesson.explorers[1].controls["a"].values}
    best = max(factors, key=factors.get)
    assert lesson.says(f"only about {factors[best]:.1f} to 1, near $a = b = {best}$")
    means = f"from {EURO.mean():.2f} to {stats.beta(best + K, best + M - K).mean():.2f}"
    assert lesson.says(f"{means}, yet it changes which model wins") and factors[1] < 1
    assert lesson.says(f"returns towards {factors[1000]:.0f}")
    for model in "fair", "biased":
        total = mark(lesson.view("two_models"), model).y.sum()
        assert lesson.says(f"a total probability of {total:.0f} to")


def test_the_formulas(lesson):
    a, b, k, m, some = 3, 2, 4, 9, np.array([0.2, 0.5, 0.7])
    after, fine = stats.beta(a + k, b + m - k), lesson.names.theta
    integral = {r"\int_0^1": r"\sum", r"d\theta": 1 / len(fine), r"\theta": fine}
    new, counts = {"a'": a + k, "b'": b + m - k}, {"k": k, "m": m}
    prior = {"a": a, "b": b}
    sequence = stats.bernoulli(some[:, None]).pmf(np.arange(m) < k).prod(axis=1)
    mode = fine[after.pdf(fine).argmax()]
    ratio = {"B(a' + 1, b')": B(a + k + 1, b + m - k), "B(a', b')": B(*after.args)}
    cases = {
        r"P(D \mid \theta) =": {r"P(D \mid \theta)": sequence, r"\theta": some, **counts},
        r"p(\theta) =": {r"p(\theta)": stats.beta(a, b).pdf(some), "B(a, b)": B(a, b), **prior}
        | {r"\theta": some},
        r"B(a, b) = \int": {"B(a, b)": B(a, b), **prior, **integral}
        | {"(a - 1)!": factorial(a - 1), "(b - 1)!": factorial(b - 1)}
        | {"(a + b - 1)!": factorial(a + b - 1)},
        r"\propto": {r"p(\theta \mid D)": after.pdf(some), r"\theta": some, **prior, **counts},
        "a' = a": {**new, **prior, **counts},
        r"\text{MAP}": {r"\theta_\text{MAP}": mode, r"\theta": 6 / 12, **new},
        r"\text{heads}": {r"P(\text{heads} \mid D)": after.mean(), **new, **integral} | ratio,
        "a'!": {**new, **ratio, "a'!": factorial(a + k), "(a' - 1)!": factorial(a + k - 1)}
        | {"(a' + b' - 1)!": factorial(a + b + m - 1), "(a' + b')!": factorial(a + b + m)},
        r"\text{biased}": {r"P(D \mid \text{biased})": float(factor(k, m, a, b)) / 2**m, "m": m}
        | {r"P(D \mid \theta)": fine**k * (1 - fine) ** (m - k), "B(a, b)": B(a, b)}
        | {r"p(\theta)": stats.beta(a, b).pdf(fine), "B(a', b')": B(*after.args)}
        | {r"P(D \mid \text{fair})": sequence[1], r"\int_0^1": r"\sum", r"d\theta": 1 / len(fine)},
    }
    for piece, values in cases.items():
        assert lesson.formula_holds(piece, values, rel=1e-4), piece
    assert lesson.says(r"\theta$ from 0 to 1") and lesson.says(r"\theta_\text{ML} = k / m$")
    log_density = r"(a' - 1) \log\theta + (b' - 1) \log(1 - \theta)"
    logs = {"L": after.logpdf(some) + np.log(B(*after.args)), r"\theta": some, **new}
    assert lesson.says(log_density) and holds(f"L = {log_density}", logs)
    assert lesson.says("The two $(b' - 1)!$ cancel, and any $n!$ is $n$ times $(n - 1)!$")
    area = round(np.exp(lesson.names.log_beta(fine, a, b)).mean(), 6)
    assert lesson.says(f"to have area {area:g}") and lesson.says(f"the area must be {area:g}")
    assert lesson.says(f"only makes the area {area:g}")


def assert_follows(heads, tails, a=1, b=1, level=0.95):
    lesson = varied("08", heads=heads, tails=tails, a=a, b=b, level=level)
    names, after = lesson.names, stats.beta(a + heads, b + tails)
    assert (names.low, names.high) == pytest.approx(after.interval(level), abs=2e-5)
    assert names.by_grid == pytest.approx(names.by_formula, abs=2e-5)
    assert names.by_formula[2] == pytest.approx(after.mean())
    printed = lesson.step("def log_factor").printed.split()
    for words in (printed[3], printed[-1]):
        assert abs(mpmath.mpf(words) / factor(heads, heads + tails, a, b) - 1) < 0.02
    return lesson


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_other_givens(seed):
    rng = np.random.default_rng(seed)
    flips = int(10 ** rng.uniform(0, 3.5))
    heads = int(rng.binomial(flips, rng.beta(0.4, 0.4)))
    a, b = (10 ** rng.uniform(0, 2.5, 2)).round(1).tolist()
    assert_follows(heads, flips - heads, a, b, rng.choice([0.5, 0.8, 0.95, 0.99]))


@pytest.mark.slow
def test_the_two_changes_and_the_extremes(lesson):
    assert lesson.says("`heads, tails = 1400, 1100`") and lesson.says("`a, b = 50, 50`")
    assert float(assert_follows(1400, 1100).step("def log_factor").printed.split()[3]) > 1e6
    narrow = assert_follows(K, M - K, 50, 50).names
    assert narrow.low < lesson.names.low and narrow.high < lesson.names.high
    assert_follows(0, 1)
    assert_follows(3000, 0)  # the Bayes factor is beyond any float


@pytest.mark.parametrize("bad", [{"heads": -1}, {"tails": 2.5}, {"a": 0}, {"level": 90}], ids=str)
def test_givens_that_make_no_sense_are_refused_by_name(bad):
    with pytest.raises(ValueError, match=rf"\b{next(iter(bad))}\b.* must be"):
        Lesson(LESSONS["08"], **bad)
