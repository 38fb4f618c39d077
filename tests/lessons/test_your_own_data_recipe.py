"""Lesson 13's recipe on data other than Engel's."""

import re
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from bayeslab.figures.own_data_views import coefficients
from support import lessons
from support.forms import captions, given, second_run
from support.lessons import mark
from support.second_methods import FOOD, INCOME, Process

pytestmark = pytest.mark.filterwarnings("error")

T = np.linspace(0, 1, 60)


@pytest.fixture(scope="module")
def lesson():
    return lessons.load("13")


@pytest.fixture
def scratch():
    return second_run()


@pytest.mark.parametrize("offset", [0, 5.9, 2000])
def test_the_equation_as_printed_reproduces_the_fit(scratch, offset):
    x = 37 * (T + offset)
    y = np.sin(9 * T) + np.random.default_rng(0).normal(size=60) / 1000
    _, (result, *_) = given(scratch, "numbers", {"t": x, "y": y})
    for degree in range(1, 10):
        picture = result.view(**result.values | {"degree": degree})
        words = picture.caption.replace("−", "-")
        origin = float(re.search(r"x is t(?: - (\d+))?:", words)[1] or 0)
        typed = [float(each) for each in re.findall(r"[a-j] = (\S+) ±", words)]
        band = mark(picture, "95% predictive band")
        misses = np.polyval(typed[::-1], band.x.ravel()[:201] - origin) - band.y.mean(axis=0)
        assert len(typed) == degree + 1 and (abs(misses) < np.ptp(band.y, axis=0) / 39).all()


def test_the_evidence_tells_the_two_noises_apart_and_the_error_bars_hold(lesson):
    names, right, misses = lesson.names, [], []
    for seed in range(12):
        growth = 8 if seed % 2 else 1
        noise = np.random.default_rng(seed).normal(size=60) * (1 + (growth - 1) * T) / 100
        data = SimpleNamespace(x=T, y=2 - 4.905 * T**2 + noise, every=None)
        found = names.analyse(data)
        right.append((found.noise == "growing") == (growth > 1))
        values, sds = coefficients(found.models[found.noise][2], data.y)
        misses.append((values - [2, 0, -4.905]) / sds)
    assert sum(right) >= 11 and 0.6 < np.sqrt(np.mean(np.square(misses))) < 1.4


def test_few_rows_hide_engels_fan_and_the_caption_says_so(lesson, scratch):
    rng = np.random.default_rng(1)
    samples = [rng.permutation(235)[:20] for _ in range(400)]
    assert 0.05 < np.mean([lesson.names.warns(INCOME[r], FOOD[r]) for r in samples]) < 0.15
    assert lesson.says("With 20 rows, the check fails to find Engel's growing noise about nine")
    _, explorers = given(scratch, "numbers", {"x": T[:25], "y": rng.normal(size=25)})
    assert "No warning, but 25 rows can hide even a large fault" in captions(explorers)


def test_each_check_catches_its_own_fault_across_seeds(lesson):
    x = np.linspace(0, 1, 500)
    for seed in range(20):
        rng = np.random.default_rng(seed)
        noise = rng.normal(size=501)
        faults = {
            "spread": noise[1:] * (0.3 + x),
            "tails": rng.standard_t(3, 500),
            "neighbours": noise[1:] + noise[:-1],
        }
        order = rng.permutation(500)
        for name, residuals in faults.items():
            assert lesson.names.surprises(x[order], residuals[order])[name] > 3


def test_the_recipe_finds_no_trend_in_noise_and_its_band_holds_new_points(lesson):
    rng, names, flat, inside = np.random.default_rng(1), lesson.names, 0, []
    for _ in range(30):
        models = [
            names.scored(T, u, d, 1) for u in [stats.zscore(rng.normal(size=60))] for d in range(10)
        ]
        flat += np.argmax([model.log_evidence for model in models]) == 0
        y, fresh = 50 * T**2 + rng.normal(size=(2, 60))
        _, mean, sd = names.predict(names.scored(T, names.standardised(y), 2, 1), T, y)
        inside.append(abs(fresh - mean) < 1.96 * sd)
    assert flat >= 24 and np.mean(inside) == pytest.approx(0.95, abs=0.025)


def test_the_prior_gives_half_to_constant_noise(lesson):
    x, y = INCOME[:12], FOOD[:12]
    table = lesson.names.every_model(x, stats.zscore(y))
    evidence = np.exp([[Process(model, x, y).log_evidence for model in row] for row in table])
    growing = evidence[1:].mean() / (evidence[0].mean() + evidence[1:].mean())
    found = lesson.names.analyse(SimpleNamespace(x=x, y=y, every=None))
    assert 0.05 < growing < 0.95 and found.growing == pytest.approx(growing)
    assert lesson.says("gives half to constant noise")
