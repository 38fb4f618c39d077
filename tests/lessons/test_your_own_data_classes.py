"""Lesson 13's two classes: the posterior, the rule and its risk."""

import functools
import re

import numpy as np
import pandas as pd
import pytest
from scipy import special

from bayeslab import datasets
from support import lessons
from support.forms import captions, given, second_run
from support.second_methods import (
    held_out_mistakes,
    logistic,
)

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def lesson():
    return lessons.load("13")


@pytest.fixture
def scratch():
    return second_run()


@functools.cache
def birds(detect="Gentoo", column="body_mass_g"):
    penguins = datasets.penguins()
    keep = np.isin(penguins["species"], ["Adelie", detect])
    x, y = penguins[column][keep], penguins["species"][keep] == detect
    return x, y, held_out_mistakes(x, y)


@pytest.mark.parametrize(("miss", "alarm"), [(5, 1), (10, 2), (2.5, 7)])
def test_the_posterior_and_risk_match_a_plain_count(lesson, miss, alarm):
    (x, y, mistakes), threshold = birds(), alarm / (miss + alarm)
    picture = lesson.view("your_costs", miss=miss, alarm=alarm)
    left = functools.partial(lesson.plotted, picture, across="mass", up="probability of Gentoo")
    right = functools.partial(lesson.plotted, picture, across="threshold", up="held-out risk")
    grid, groups = np.linspace(x.min(), x.max(), 401), pd.qcut(x, 10)
    shares = pd.DataFrame({"x": x, "y": y}).groupby(groups, observed=True).mean()
    chance, blind = logistic(x, y, grid), min(miss * y.sum(), alarm * (~y).sum())
    odds = np.linspace(-7.5, 7.5, 301)
    risks = np.array([mistakes(at) for at in special.expit(odds)]) @ [miss, alarm]
    risk, even = (mistakes(at) @ [miss, alarm] for at in (threshold, 0.5))
    for drawn, across, up in [
        (left("Gentoo"), x[y], 1.05),
        (left("Adelie"), x[~y], -0.05),
        (left("share in a group"), shares["x"], shares["y"]),
        (left("posterior"), grid, chance),
        (left("say Gentoo"), grid, [0 * grid, chance > threshold]),
        (right("using it"), odds, risks / blind),
        (right("Bayes threshold"), special.logit(threshold), risk / blind),
    ]:
        assert np.allclose(drawn.x, across) and np.allclose(drawn.y, up, atol=1e-5), drawn.label
    assert np.allclose(left("threshold").y, threshold) and np.allclose(
        right("ignoring the input").y, 1
    )
    ticks = picture.panels[1].x.ticks
    assert [f"{special.expit(at):.0%}" for at in ticks] == list(ticks.values())
    assert lesson.caption("your_costs", miss=miss, alarm=alarm) == (
        f"Threshold {threshold:.1%}: say Gentoo when body_mass_g is above "
        f"{np.interp(threshold, chance, grid):.0f}.\nHeld-out risk {risk / 274:.3g} a row "
        "(false negatives {}, false positives {}). ".format(*mistakes(threshold))
        + f"A threshold of 50% gives {even / 274:.3g}, and ignoring the input "
        f"{blind / 274:.3g} (100%)."
    )
    if (miss, alarm) == (lesson.names.miss, lesson.names.alarm):
        for words in [
            f"A false negative costs {miss} and a false positive {alarm}",
            f"**B.** About {['none', 'a third', 'two thirds'][round(3 - 3 * risk / blind)]}",
            f"from {blind / 274:.3f} to {risk / 274:.3f}, which is {risk / blind:.0%}",
            f"{mistakes(0.5).sum()} against {mistakes(threshold).sum()}",
            f"its risk is {even / 274:.3f}",
            f"it has a risk of {risk / 274:.3f} ({risk / blind:.0%}), and the lowest point is "
            f"{risks.min() / 274:.3f} ({risks.min() / blind:.0%})",
        ]:
            assert lesson.says(words), words


def test_the_classes_and_their_prior_are_as_described(lesson):
    data, (x, y, _) = lesson.names.classes.data, birds()
    one, zero = (f"class {data.y[y == is_gentoo][0]:.0f}" for is_gentoo in (True, False))
    for words in [
        f"**detect** is {one}",
        f"$P$ of {one}",
        f"share of {one} in",
        f"calls a {one} example {zero}",
        rf'Saying "{zero}" has the conditional risk $L_\text{{FN}}\,P$',
        rf'Saying "{one}" has the conditional risk $L_\text{{FP}}\,(1 - P)$',
        f'says "{one}" when',
    ]:
        assert lesson.says(words), words
    apart = x > 4200  # with no overlap, the prior alone sets the slope
    assert np.allclose(lesson.names.posterior(x, apart, 1, x), logistic(x, apart, x), atol=1e-4)


def test_a_third_class_is_asked_about(lesson, scratch):
    form, explorers = given(scratch, "classes", datasets.penguins(), x="body_mass_g")
    assert form.data is None and "3 classes" in captions(explorers)
    form.set(against="all the rest")
    assert (form.data.y.sum(), len(form.data.y)) == (123, 342)
    form.set(detect="Chinstrap", against="Adelie")
    assert "Left out 123 in another class: rows 152–274." in repr(form)
    assert "always say Chinstrap" in captions(explorers)
    assert lesson.says(f"always says Chinstrap, and its risk of {151 / 219:.3f}")
    form.set(x="bill_length_mm")
    risk = birds("Chinstrap", "bill_length_mm")[2](1 / 6) @ [5, 1] / 219
    assert f"risk {risk:.3f}" in captions(explorers) and lesson.says(f"falls to {risk:.3f}")


def test_held_out_risk_approaches_the_known_bayes_risk(scratch):
    rng = np.random.default_rng(0)
    ill = rng.random(20_000) < 0.2
    table = {"x": rng.normal(np.where(ill, 1, -1)), "ill": ill}
    _, (explorer,) = given(scratch, "classes", table)
    explorer.set(miss=10)
    cut, risk = re.search(
        r"above −([\d.]+)\.\nHeld-out risk ([\d.]+)", captions([explorer])
    ).groups()
    assert float(cut) == pytest.approx(0.4581, abs=0.06)
    assert float(risk) == pytest.approx(0.37997, abs=0.03)


def test_a_curved_score_finds_a_class_in_the_middle(scratch):
    x = np.linspace(-3, 3, 200)
    _, (explorer,) = given(scratch, "classes", {"x": x, "c": np.where(abs(x) < 1, "mid", "edge")})
    explorer.set(miss=1, degree=2)
    ends = re.search(
        r"say mid when x is between −([\d.]+) and ([\d.]+)\.", explorer.picture.caption
    )
    assert np.allclose(np.array(ends.groups(), float), 1, atol=0.05)
