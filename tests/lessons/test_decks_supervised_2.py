"""Supervised learning II, part 2: numbers by other methods, and explorers where notes put them."""

import itertools

import nbformat
import numpy as np
import pytest
from pytest import approx
from scipy import optimize, stats

from support import formulas, lectures, networks
from support.lessons import LESSONS, mark

checks = lectures.Checks("supervised_learning_part_2")
JOINT = np.array([[0.48, 0.02], [0.24, 0.06], [0.08, 0.12]])  # results by classes
LOSS = np.array([[0, 10], [1, 0]])


@pytest.mark.parametrize("title", checks.titles)
def test_slide(title):
    checks.verify(title)


def risk(threshold, ill=0.2, miss=10):
    return miss * ill * stats.norm.cdf(threshold, 1) + (1 - ill) * stats.norm.sf(threshold, -1)


def best_threshold(**costs):
    return optimize.minimize_scalar(lambda t: risk(t, **costs), bounds=(-3, 3)).x


@checks("Is one hypothesis enough?")
def _(slide):
    slide.says("posteriors 0.4, 0.3 and 0.3", "only 0.4", f"0.3 + 0.3 = {1 - 0.4:g}")


@checks("The predictive distribution")
def _(slide):
    values = {r"P(h \mid D)": [0.4, 0.3, 0.3], r"P(y \mid x, h)": [[1, 0, 0], [0, 1, 1]]}
    slide.holds("sum", values | {r"P(y \mid x, D)": [0.4, 0.6]})


@checks("A posterior over lines")
def _(slide):
    slide.opens_at("examples: 1, your examples: 0 points")
    first = slide.names.line_x[0]
    assert abs(first - 2) < 0.15
    assert slide.names.legendre(np.array([1.5, 3]), 1).tolist() == [[1, 0], [1, 1]]
    slide.says("value at x = 1.5", "from there to x = 3")
    for x, words in [(2, "stays near"), (0.1, "falls to about")]:
        u = np.array([first, x]) / 1.5 - 1
        labels = 0.3**2 * (1 + np.outer(u, u)) + 0.1**2 * np.eye(2)  # their covariance
        sd = np.sqrt(0.3**2 - 0.3**4 * u @ np.linalg.solve(labels, u))
        click = f"{x}, {-0.2 + 0.4 * (x / 1.5 - 1)}"
        assert f"with sd {sd:.3f}. The true" in slide.at({"your examples": click}).caption
        slide.says(f"at x = {x}", f"{words} {sd:.1f}")


@checks("What should you do?")
def _(slide):
    discharging, treating = LOSS @ [0.8, 0.2]
    assert treating < discharging
    slide.says("probability 20%", "positive**) costs 1", "negative**) costs 10")
    slide.says(rf"0.8 \times 1 = {treating:g}$, against $0.2 \times 10 = {discharging:g}")


@checks("A test gives each class a posterior")
def _(slide):
    values = {r"P(c_j \mid x)": [0.4, 0.6], "P(c_j)": [0.8, 0.2], r"P(x \mid c_j)": [0.1, 0.6]}
    rule, total = slide.formula("frac").split(r", \qquad ")
    assert formulas.holds(rule, values | {"P(x)": 0.2})
    del values[r"P(c_j \mid x)"]
    assert formulas.holds(total.replace("_k", "_j"), values | {"P(x)": 0.2})
    for given_class in (JOINT / JOINT.sum(axis=0)).T:
        slide.says("{:.1f}, {:.1f} and {:.1f}".format(*given_class))
    assert slide.names.joint == approx(JOINT)
    slide.says("20% of our patients", f"0.06 divided by 0.30 is {0.06 / 0.3:.2f}")


@checks("The conditional risk of an action")
def _(slide):
    slide.says(f"costs 10 with probability {0.02 / 0.5:.2f}, which gives {10 * 0.02 / 0.5:.2f}")
    for result, (healthy, ill) in zip(["low", "middle", "high"], JOINT):
        slide.says(f"a {result} result, {'treat' if 10 * ill > healthy else 'discharge'}")


@checks("Can any rule do better?")
def _(slide):
    rules = {rule: np.sum(LOSS[list(rule)] * JOINT) for rule in itertools.product((0, 1), repeat=3)}
    p_x = JOINT.sum(axis=1)
    risks = JOINT @ LOSS.T / p_x[:, None]
    slide.holds("R =", {"R": rules[1, 1, 1], r"R(a(x) \mid x)": risks[:, 1], "P(x)": p_x})
    least = min(rules.values())
    slide.holds("R^*", {"R^*": least, r"\min_i R(a_i \mid x)": risks.min(axis=1), "P(x)": p_x})
    slide.says(f"risk is {least:.2f}", f"everyone costs {rules[1, 1, 1]:.2f}")


@checks("How sure must you be, to treat?")
def _(slide):
    even = optimize.brentq(lambda p: np.diff(LOSS @ [1 - p, p])[0], 0, 1)
    slide.says("positive costs 1", "negative costs 10", r"$1 \times (1 - P) = 10 \times P$")
    slide.says(f"**A.** About {even:.0%}", "**B.** 50%", f"**C.** About {1 - even:.0%}")


@checks("A continuous measurement")
def _(slide):
    slide.says("mean −1 in healthy patients and +1 in ill patients, and standard deviation 1")
    slide.says(f"class at {best_threshold(miss=1):.2f}", f"action at {best_threshold():.2f}")


@checks("Try to beat the Bayes risk")
def _(slide):
    slide.opens_at("threshold: 0.7, problem: our clinic")
    best = round(best_threshold(), 2)
    assert round(best_threshold(miss=1), 1) == 0.7
    for t in (0.7, best):
        caption = slide.at({"threshold": t}).caption
        assert f"risk is {risk(t):.4f}" in caption and f"about {risk(t, miss=1):.1%}" in caption
    slide.says("opens at 0.7", f"about {risk(0.7, miss=1):.1%}", f"risk is {risk(0.7):.2f}")
    slide.says(f"${best}$", f"panel to {best}", f"a risk of {risk(best):.2f}")
    slide.says(f"wrong about {risk(best, miss=1):.0%}", "left of 0")
    assert best < 0


@checks("When every mistake costs the same")
def _(slide):
    slide.says("0 if right, and 1 if wrong")


@checks("Even the best rule makes mistakes")
def _(slide):
    slide.opens_at("threshold: −1.5, problem: equal priors")
    assert best_threshold(ill=0.5, miss=1) == approx(0, abs=1e-4)
    least = f"{0.158655:.1%}"
    assert f"wrong about {least}" in slide.at({"threshold": 0}).caption
    slide.says(f"rate is {least}", "from −1.5 to 0", f"stops at {least}")


@checks('"Don\'t ask me"')
def _(slide):
    for sure in (0.6, 0.79, 0.81, 0.95):
        is_referred = np.argmin(slide.names.three_rows @ [sure, 1 - sure]) == 2
        values = {r"\max_j P(c_j \mid x)": sure, "r": 0.2}
        assert formulas.holds(slide.formula("max"), values) == is_referred
    slide.says("r is 0.2", "less than 80% sure")


@checks("The cost of referring")
def _(slide):
    slide.opens_at("cost of referring: 0.1")
    odds = lambda x: stats.norm.pdf(x, 1) / stats.norm.pdf(x, -1)  # noqa: E731
    edge = optimize.brentq(lambda x: odds(x) - 9, 0, 3)
    wrong = stats.norm.cdf(-edge, 1)
    referred = stats.norm.cdf(edge, 1) - wrong
    assert f"{referred:.1%} of patients are referred, and {wrong:.1%}" in slide.at().caption
    assert ", 0.0% of patients" not in slide.at({"cost of referring": 0.49}).caption
    assert ", 0.0% of patients are referred, and 15.9%" in slide.at({"referral_cost": 0.5}).caption
    slide.says(
        "A mistake costs 1", "**0.5.**", f"0.1. We refer {referred:.1%}", f"only {wrong:.1%}"
    )
    slide.says("At 0.5 it leaves", f"back at {stats.norm.cdf(-1):.1%}", "1, the cost of a mistake")


@checks("A real decision")
def _(slide):
    drawn = sum(mark(slide.shown, kind).x.size for kind in ("benign", "malignant"))
    assert drawn == 569 // 2
    slide.says(f"other {drawn} tumours")


@checks("More mistakes can cost less")
def _(slide):
    p, ill = slide.names.p_malignant, slide.names.actual == 1
    accurate, cheap = p > 0.5, p > 1 / 11
    assert np.sum(LOSS[1 * cheap, 1 * ill]) < np.sum(LOSS[1 * accurate, 1 * ill])
    slide.says("negative costs 10, a false positive 1, and a referral 0.2")
    slide.says(f"makes {np.sum(accurate != ill)} mistakes", f"risk makes {np.sum(cheap != ill)}")
    assert np.sum(cheap != ill) > np.sum(accurate != ill)
    chances = np.linspace(0, 1, 1001)
    referred = chances[np.minimum(10 * chances, 1 - chances) > 0.2]
    slide.says(f"between {referred[0]:.0%} and {referred[-1]:.0%}", "formula with 1 − r")
    slide.says("Row 2 makes more mistakes than row 1")


def the_network():
    return lectures.run(checks.topic)["Where is the network guessing?"].names


@checks("Back to neural networks")
def _(slide):
    u, _, _ = np.split(the_network().trained_at[0.1][:-1], 3)
    slide.says(f"{len(u)} units, which have {3 * len(u) + 1} weights")


@checks("Train it six times")
def _(slide):
    x, y, fits = the_network().x, the_network().y, the_network().ml_fits
    assert np.array([networks.curve(w, x) for w in fits]) == approx(np.tile(y, (6, 1)), abs=0.02)
    assert np.ptp([networks.curve(w, [0]) for w in fits]) > 1
    slide.says(f"{fits.shape[1]} weights to {len(x)} noisy examples")


@checks("The posterior of a network")
def _(slide):
    x, y = the_network().x, the_network().y
    w = np.random.default_rng(0).normal(0, 0.01, (3, 31))
    curves = np.array([networks.curve(each, x) for each in w])
    logs = stats.norm.logpdf(y, curves, 0.2).sum(1) + stats.norm.logpdf(w, 0, 0.1**-0.5).sum(1)
    values = {
        r"E(\mathbf{w})": [networks.energy(each, x, y, 0.1, 25) for each in w],
        r"\mathrm{SSE}(\mathbf{w})": ((curves - y) ** 2).sum(axis=1),
        r"\|\mathbf{w}\|": np.linalg.norm(w, axis=1),
        r"p(\mathbf{w} \mid D)": np.exp(logs),
    }
    slide.holds("beta", values | {r"\alpha": 0.1, r"\beta": 25})
    slide.says("1 / variance", "all 31 weights")


@checks("The Laplace approximation")
def _(slide):
    w = np.linspace(-1, 3, 5)
    energy = stats.norm(1.5, 1 / np.sqrt(4)).logpdf
    values = {"E(w)": -energy(w), r"E(w_\text{MAP})": -energy(1.5), r"w_\text{MAP}": 1.5}
    slide.holds("approx", values | {"A": 4, "w": w})
    slide.says("variance $1 / A$")


@checks("How good is the approximation?")
def _(slide):
    slide.opens_at("examples: 5")
    w, shared = np.linspace(-12, 12, 4801), {}
    for count in (5, 200):
        x, y = slide.names.tiny_x[:count], slide.names.tiny_y[:count]

        def energy(w, x=x, y=y):
            errors = np.tanh(np.multiply.outer(w, x)) - y
            return 12.5 * (errors**2).sum(axis=-1) + 0.125 * w**2

        peak = optimize.minimize_scalar(energy, bounds=(0, 5)).x
        curvature = energy(peak + np.array([-1e-3, 0, 1e-3])) @ [1, -2, 1] / 1e-6
        exact, laplace = np.exp(energy(peak) - energy(w)), stats.norm.pdf(w, peak, curvature**-0.5)
        shared[count] = f"{np.minimum(exact / exact.sum(), laplace / laplace.sum()).sum():.0%}"
        assert f"share {shared[count]}" in slide.at({"examples": count}).caption
    slide.says("with 5 examples", f"share {shared[5]}", "*examples* to 200", f"share {shared[200]}")


@checks("Where is the network guessing?")
def _(slide):
    slide.opens_at("α: 0.1, your examples: 0 points")
    names, at = slide.names, np.array([1.5, 0, 4])
    for clicks, x in [("[]", names.x), ("0, 0", np.append(names.x, 0))]:
        sds, _ = networks.linearised(names.trained_at[0.1], x, np.zeros(len(x)), 0.1, 25, at)
        caption = "The sd is {:.2f} at x = 1.5, {:.2f} at x = 0 and {:.2f} at x = 4.".format(*sds)
        assert slide.at({"your examples": clicks}).caption == caption
        slide.says(caption)
    # The plan has its own, quicker copy of the lesson's explorer, and the two must agree.
    (original,) = (c for c in nbformat.read(LESSONS["12"], 4).cells if "def error_bars" in c.source)
    assert original.outputs[0].data["text/plain"] == repr(slide.shown)
    xs, w = np.linspace(-2.5, 2.5, 21), names.trained_at[20]
    sds, _ = networks.linearised(w, names.x, names.y, 20, 25, xs)
    curve = mark(slide.at({"prior precision α": 20}), "MAP")
    outside = abs(np.interp(xs, curve.x, curve.y) - np.sin(2 * xs)) > 2 * sds
    assert sds.max() < 0.2 and outside[abs(xs) > 0.7].mean() > 0.5
    slide.says("*prior precision α* to 20")
