"""Supervised learning II, part 1: numbers by other methods, and explorers where notes put them."""

import re

import numpy as np
import pytest
from numpy.polynomial import Chebyshev, Polynomial
from pytest import approx
from scipy import optimize, special, stats

from support import formulas, lectures
from support.lessons import mark

checks = lectures.Checks("supervised_learning_part_1")
CUBIC = Polynomial([-1 / 2, 2, -3 / 2, 1 / 3])
TARGET = CUBIC + Polynomial([0] * 6 + [1 / 15, 0, -1 / 12, 0, 1 / 10])


@pytest.mark.parametrize("title", checks.titles)
def test_slide(title):
    checks.verify(title)


def names_at(title):
    return lectures.run(checks.topic)[title].names


def distances(reach, degrees):
    """The experiment, one fit at a time: q for each repeat and each degree."""
    repeats = names_at("The error falls, and then rises").repeats((-reach, reach), 100, 0.3, 0)
    return np.array(
        [
            [np.mean((Chebyshev.fit(x, y, d)(new) - TARGET(new)) ** 2) for d in degrees]
            for x, y, new, _ in zip(*repeats)
        ]
    )


@checks("Nature picks a curve, and hides it")
def _(slide):
    x, y = slide.names.x, slide.names.y
    assert np.std(y - CUBIC(x)) == approx(0.1, abs=0.02)
    slide.says(f"{len(x)} examples", "standard deviation 0.1")


@checks("Which hypothesis space?")
def _(slide):
    slide.says("degree 25 includes every cubic")


@checks("The right space, and a slightly larger one")
def _(slide):
    assert [panel.title for panel in slide.shown.panels] == ["Degree 3", "Degree 5"]
    slide.says("Degree 5 has two weights that it does not need")


@checks("Too small, and too large")
def _(slide):
    assert mark(slide.shown, "fit", 1).y.max() > slide.shown.panels[1].y.high
    slide.says("Degree 1 **underfits**. Degree 25 **overfits**", "degree 25 leaves the picture")


@checks("A better fit can predict worse")
def _(slide):
    x, y = slide.names.x, slide.names.y
    training = [np.mean((Chebyshev.fit(x, y, d)(x) - y) ** 2) for d in (1, 3, 5, 25)]
    assert slide.names.training == approx(training) and slide.names.test[0] < training[0]
    slide.says(f"test error of {0.1**2:g}", "At degree 1, the test error is below")


@checks("Move one example")
def _(slide):
    slide.opens_at("degree: 20, examples: 40")
    x, y = slide.names.home
    up = {"pink example": f"{x}, 1"}

    def moved(label):
        before, after = (mark(slide.at(each), label) for each in ({}, up))
        return np.interp(x, before.x, after.y - before.y) / (1 - y)

    assert moved("fit") > 0.5 and moved("degree 3") == approx(0.1, abs=0.03)
    many = mark(slide.at(up | {"examples": 500}), "fit")
    assert mark(slide.at(up | {"examples": 500}), "test").y[2:].max() < 1.2 * 0.1**2
    assert abs(many.y - CUBIC(many.x))[20:-20].max() < 0.1
    slide.says(
        "degree 20 (green), or degree 3",
        "**Degree 20.**",
        "a label of about 1",
        "curve of degree 20",
    )
    slide.says("degree 3 moves about a tenth as far", "*examples* to 500")


@checks("An experiment")
def _(slide):
    names = names_at("The error falls, and then rises")
    assert names.target == TARGET and names.q.shape == (100, 30)
    assert names.xs.shape == names.xs_test.shape == (100, 100)
    assert [names.xs.min(), names.xs.max()] == approx([-1.5, 1.5], abs=0.01)
    assert np.std(names.ys - TARGET(names.xs)) == approx(0.3, abs=0.01)
    slide.says("of degree 10", "Draw 100 examples", "from 1 to 30", "100 new inputs", "100 times")
    slide.says("from $-1.5$ to $1.5$", r"\sigma = 0.3")


@checks("Which degree predicts best?")
def _(slide):
    best = np.median(distances(1.5, range(1, 13)), axis=0).argmin() + 1
    assert best == 10 - 2
    slide.says("has degree 10", "**B.** Degree 10", f"it is degree {best}", "last two weights")


@checks("The error falls, and then rises")
def _(slide):
    q = distances(1.5, [30])
    slide.says(f"At degree 30, one repeat makes up {q.max() / q.sum():.0%}")


@checks("What decides the best degree?")
def _(slide):
    slide.opens_at("range of x: -1.5 to 1.5")
    for reach, best in [(1, 3), (2, 10)]:
        q = distances(reach, range(1, 13))
        assert np.median(q, axis=0).argmin() + 1 == best == np.bincount(q.argmin(1) + 1).argmax()
        caption = slide.at({"range of x": f"-{reach} to {reach}"}).caption
        assert f"median is least at degree {best} " in caption
    slide.says("from −1 to 1", "**Degree 3.**", '"-1 to 1". The tallest bar jumps to degree 3')
    slide.says('"-2 to 2". Now the true degree wins')


@checks("The likelihood of a class")
def _(slide):
    (tex,) = re.findall(r"\$(P\(y = 1.*)\$", slide.text)
    z = np.linspace(-3, 3, 7)
    p = special.expit(z)
    assert formulas.holds(tex, {r"P(y = 1 \mid h)": p, r"\mathrm{sigmoid}(z)": p, "z": z})
    slide.says(tex, "classes 1 and 0", "A score of 0 means that the classes are equally probable")


@checks("Is a penguin of 4.5 kg a Gentoo?")
def _(slide):
    mass, gentoo = slide.names.mass, slide.names.gentoo

    def loss(w):
        return -stats.bernoulli.logpmf(gentoo, special.expit(w[0] + w[1] * (mass - 4.5))).sum()

    score = optimize.minimize(loss, [0, 1]).x[0]
    slide.says("4.5 kg", f"**{special.expit(score):.0%}**", f"{len(mass)} real penguins")


@checks("The likelihood of all the labels")
def _(slide):
    y, p = np.array([1, 0, 0, 1]), np.array([0.9, 0.3, 0.6, 0.2])
    likelihood = stats.bernoulli.pmf(y, p).prod()
    slide.holds(r"-\log P", {r"P(\mathbf{y} \mid h)": likelihood, "y_i": y, "p_i": p})
    slide.says("label is 1, and when it is 0", "p, and then 1 − p")


@checks("How sure should you be?")
def _(slide):
    likelihoods = {sure: stats.binom.pmf(9, 10, sure) / 10 for sure in (0.7, 0.9, 0.999)}
    assert max(likelihoods, key=likelihoods.get) == 0.9
    for sure, likelihood in likelihoods.items():
        slide.says(
            f"{100 * sure:g}% sure", rf"{sure}^9 \times {1 - sure:g} \approx {likelihood:.3f}"
        )


@checks("Is a steeper sigmoid always better?")
def _(slide):
    slide.opens_at("steepness: 2, first handle: (1.2, 2), second handle: (−0.4, −2)")
    across = np.array([4, -1.6]) / np.hypot(4, 1.6)
    away, y = (slide.names.inputs[:, 1:] - [1.2, 2]) @ across, slide.names.y
    losses = {s: -special.log_expit(s * away * (2 * y - 1)).sum() for s in range(2, 31)}
    assert min(losses, key=losses.get) == 13 and slide.ends("steepness")[1] == "30"
    for steepness in (2, 13, 30):
        words = f"{losses[steepness]:.2f}, with {np.sum((away > 0) != y)} of"
        assert words in slide.at({"steepness": steepness}).caption
    slide.says("from 2 to 30", f"starts at {losses[2]:.1f}, falls to {losses[13]:.1f} at 13")
    slide.says(f"rises to {losses[30]:.1f}", "length nears 1")


def gaussian_lines(names):
    """The pieces of the formulas, for lines through the origin with slopes from 1 to 2."""
    lines = np.linspace(1, 2, 101)[:, None] * names.x
    return {
        r"p(\mathbf{y} \mid h)": stats.norm.pdf(names.y, lines, 0.5).prod(axis=1),
        r"\mathrm{SSE}(h)": ((names.y - lines) ** 2).sum(axis=1),
        r"\sigma": 0.5,
        "m": len(names.x),
    }


@checks("Multiply the Gaussians")
def _(slide):
    values = gaussian_lines(slide.names)
    left, right = slide.formula("SSE").split("=")
    assert formulas.value_of(right, values) / formulas.value_of(left, values) == approx(1)


@checks("Bayes' rule joins likelihood and prior")
def _(slide):
    values = {r"p(\mathbf{y} \mid h)": [0.98, 0.03], "p(h)": [0.008, 0.992]}
    values |= {r"p(h \mid \mathbf{y})": [49 / 235, 186 / 235], r"p(\mathbf{y})": 0.0376}
    slide.holds("sum", values)
    slide.says("add up to 1")


@checks("Two ways to choose one hypothesis")
def _(slide):
    values = {r"p(\mathbf{y} \mid h)": [0.5, 0.4, 0.1], "p(h)": [0.1, 0.4, 0.5]}
    assert slide.picks("ML", values) + slide.picks("MAP", values) == [0, 1]
    slide.says("cannot have area 1")


@checks("Maximum likelihood is least squares")
def _(slide):
    x, y = slide.names.x, slide.names.y
    best = round(100 * (x @ y / (x @ x) - 1))
    assert slide.picks("ML", gaussian_lines(slide.names)) == [best] * 4


@checks("What if we assume the wrong noise?")
def _(slide):
    slide.opens_at("σ: 0.5")
    fit = stats.linregress(slide.names.x, slide.names.y)
    captions = [slide.at({"assumed noise sd σ": sd}).caption for sd in (0.5, 1)]
    assert all(f"w₀ = {fit.intercept:.3f}, w₁ = {fit.slope:.3f}" in each for each in captions)
    narrow, wide = (int(re.search(r"likelihood: (\d+)", each)[1]) for each in captions)
    assert np.sqrt(wide / narrow) == approx(2, abs=0.05)
    slide.says("from 0.5 to 1. The green patch becomes twice as wide")


@checks("What the proof does not say")
def _(slide):
    slide.says("wild curve of degree 25")


@checks("A prior on curves")
def _(slide):
    assert np.std(slide.names.drawn) == approx(0.3, abs=0.03)
    assert abs(slide.names.legendre(slide.names.grid, 25)).max() == approx(1)
    slide.says("here 0.3", "between −1 and 1")


@checks("MAP adds a penalty")
def _(slide):
    w, x, y = np.linspace(0, 2, 201)[:, None], np.array([1, 2]), np.array([1, 3])
    posterior = stats.norm.pdf(y, w * x, 2).prod(axis=1) * stats.norm.pdf(w[:, 0], 0, 0.5)
    values = {r"\mathrm{SSE}": ((y - w * x) ** 2).sum(axis=1), "w_j": w}
    assert slide.picks("MAP", values | {r"\sigma": 2, r"\sigma_w": 0.5}) == [posterior.argmax()] * 2


def map_error(prior_sd):
    """Ridge regression, as least squares with a made-up example for each weight."""
    names = names_at("How wide a prior?")
    x, y = names.sample(50, 0)
    design, on_grid = (np.polynomial.legendre.legvander(at / 1.5 - 1, 25) for at in (x, names.grid))
    w = np.linalg.lstsq(np.r_[design, 0.1 / prior_sd * np.eye(26)], np.r_[y, np.zeros(26)])[0]
    return np.mean((on_grid @ w - CUBIC(names.grid)) ** 2)


@checks("Degree 25, with a prior")
def _(slide):
    slide.says("Degree 25, with", "50 examples")
    slide.says(f"from {map_error(np.inf):#.2g} to {map_error(0.3):#.2g}")


@checks("How wide a prior?")
def _(slide):
    narrowest, widest = slide.ends("prior sd")
    slide.opens_at(f"prior sd: {widest}, degree: 25")
    assert map_error(float(widest)) == approx(map_error(np.inf), rel=0.02)
    best = min(slide.names.prior_sds, key=map_error)
    for sd in (best, float(narrowest)):
        assert f"q is {map_error(sd):.2g} for MAP" in slide.at({"prior sd": sd}).caption
    assert np.ptp(mark(slide.at({"prior sd": narrowest}), "MAP", 0).y) < 0.05
    slide.says(f"least at {best:g}, where it is {map_error(best):.2g}")
    slide.says(f"flat, and q is {map_error(float(narrowest)):.2g}")
