"""Lesson 07 with two measurements: the tumours, and problems of three classes."""

import itertools

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, special, stats

from bayeslab.datasets import wisconsin
from support.lessons import load

TUMOURS = wisconsin()
DESIGN = np.column_stack([np.ones(569), TUMOURS["radius"], TUMOURS["texture"]])
ILL = TUMOURS["malignant"] == 1
CLASSES = {"A": ((3, 6), (0.5, 2)), "B": ((3, -2), (2, 2)), "C": ((7, 2), (2, 2))}


@pytest.fixture(scope="module")
def lesson():
    return load("07")


def fitted(train):
    design, y = DESIGN[train], ILL[train]
    slope = lambda w: design.T @ (special.expit(design @ w) - y) + 1e-4 * w  # noqa: E731
    return optimize.root(slope, np.zeros(3), tol=1e-12).x


def tables(train, test):
    """Each rule as the two probabilities between which it refers; then the screening costs."""
    chance, ill, old = special.expit(DESIGN[test] @ fitted(train)), ILL[test], ILL[train].mean()
    low, high = np.array([[0.5, 1 / 11, 0.02], [0.5, 1 / 11, 0.8]])[..., None]
    counts = [ill & (chance < low), ~ill & (chance > high), (chance > low) & (chance < high)]
    counts = np.sum(counts, axis=-1)
    odds = chance / (1 - chance) * (1 - old) / old * 0.02 / 0.98
    rules = (chance > 1, chance > 1 / 11, odds > 0.1)
    screened = [0.98 * treated[~ill].mean() + 0.2 * (~treated[ill]).mean() for treated in rules]
    return counts, [10, 1, 0.2] @ counts / len(test), screened


def test_the_wisconsin_tables(lesson):
    n = lesson.names
    assert sorted([*n.train, *n.held_out]) == list(range(len(ILL)))
    (negatives, positives, referred), costs, screened = tables(n.train, n.held_out)
    assert lesson.step("**outcomes").value.columns == {
        "": ["most probable", "least risk", "with referral"],
        "false negatives": list(negatives),
        "false positives": list(positives),
        "referred": list(referred),
        "cost per patient": approx(costs),
    }
    assert lesson.step("screening_rules =").value.columns == {
        "": ["discharge everyone", "decide with the old prior", "decide with the new prior"],
        "cost per patient": approx(screened),
    }
    for words in (
        f"describe {len(ILL)} breast",
        f"{negatives[1] + positives[1]} against {negatives[0] + positives[0]}, and yet halves",
        f"{negatives[0] - negatives[1]} false negatives, "
        f"and accepts {positives[1] - positives[0]} extra",
        f"{referred[2]} of the {len(n.held_out)} patients",
        f"here, {ILL[n.train].mean():.0%} malignant",
        f"only {n.new_prior[1]:.0%} are malignant",
    ):
        assert lesson.says(words), words
    assert costs[1] / costs[0] == approx(0.5, 0.02)


def test_the_wisconsin_picture(lesson):
    def plotted(label):
        return lesson.plotted(lesson.pictures[2], label, across="radius", up="texture")

    w, rows = fitted(lesson.names.train), lesson.names.held_out
    for cut, words in [(1 / 2, "is above {:.0%}."), (1 / 11, "a probability of {:.1%} is")]:
        line = plotted(f"P(malignant) = {100 * cut:.{2}g}%")
        chance = special.expit(w @ [np.ones_like(line.x), line.x, line.y])
        assert chance[np.isfinite(chance)] == approx(cut, abs=0.002)
        assert lesson.says(words.format(cut))
    assert lesson.says(f"A threshold of {special.expit(0)} is also such a choice")
    for name, which in [("benign", ~ILL[rows]), ("malignant", ILL[rows])]:
        assert np.array_equal([plotted(name).x, plotted(name).y], DESIGN[rows][which, 1:].T)


def test_the_wisconsin_conclusions_hold_across_splits(lesson):
    assert lesson.says("nearly always in this order") and lesson.says(
        "worse than discharging every"
    )
    ordered, repaired = [], []
    for seed in range(100):
        halves = np.array_split(np.random.default_rng(seed).permutation(569), 2)
        _, (half, bayes, referral), (nobody, stale, corrected) = tables(*halves)
        ordered.append(half > bayes > referral)
        repaired.append(stale > nobody > corrected)
    assert np.mean(ordered) >= 0.95 and np.mean(repaired) >= 0.95


@pytest.mark.parametrize(("cost_c", "prior_c", "refer"), [(20, 0.3, False), (0.2, 0.6, True)])
def test_the_regions_and_their_risk(lesson, cost_c, prior_c, refer):
    def risks(x1s, x2s):
        plane = np.dstack(np.meshgrid(x1s, x2s))
        a, b, c = (stats.multivariate_normal(*each).pdf(plane) for each in CLASSES.values())
        a, b, c = a * (1 - prior_c) / 2, b * (1 - prior_c) / 2, c * prior_c
        return np.array([b + cost_c * c, a + cost_c * c, a + b, 0.2 * (a + b + c)][: 3 + refer])

    setting, fine = {"cost_c": cost_c, "prior_c": prior_c, "refer": refer}, np.arange(-12, 18, 0.05)
    picture = lesson.view("three_classes", **setting)
    regions, (across, up) = picture.panels[0].marks[0], (picture.panels[0].x, picture.panels[0].y)
    grid = np.linspace(across.low, across.high, 161), np.linspace(up.low, up.high, 101)
    assert np.mean(regions.y == risks(*grid).argmin(axis=0)) > 0.9999
    least = risks(fine, fine).min(axis=0).sum() * 0.05**2
    assert lesson.caption("three_classes", **setting) == f"The Bayes risk is {least:.3f}."
    for name, role in zip([*CLASSES, "referred"], regions.options["roles"]):
        found = lesson.plotted(picture, name, across="x₁", up="x₂")
        assert found.role == role
        if name in CLASSES:
            assert (found.x.mean(), found.y.mean()) == approx(CLASSES[name][0], abs=0.6)


@pytest.mark.parametrize("seed", range(10))
def test_no_rule_on_a_small_problem_beats_the_bayes_rule(lesson, seed):
    rng = np.random.default_rng(seed)
    joint, loss = rng.dirichlet(np.ones(12)).reshape(4, 3), rng.uniform(0, 9, (3, 3))
    rules = itertools.product(range(3), repeat=4)
    best = min(rules, key=lambda rule: np.sum(joint * loss[list(rule)]))
    assert tuple(lesson.names.bayes_action(joint / joint.sum(axis=1)[:, None], loss)) == best


def test_the_answers_about_the_regions(lesson):
    plain, dear, referring, no_c = (
        lesson.view("three_classes", **setting).panels[0].marks
        for setting in ({}, {"cost_c": 20}, {"refer": True}, {"prior_c": 0.0})
    )
    plain, dear, referring = (marks[0].y for marks in (plain, dear, referring))
    assert [region for region, _ in itertools.groupby(plain[-1])] == [1, 2, 0, 2]  # C is in two
    assert set(plain[plain != dear]) == {0, 1} and set(dear[plain != dear]) == {2}
    assert (referring == 3).any() and referring[0, 0] == 1
    x1, x2 = (each[np.isfinite(each)] for each in (no_c[1].x, no_c[1].y))
    assert len(x1) > 100 and x2 == approx(3.514 - 1.125 * x1 + 0.1875 * x1**2, abs=0.005)
    for words in (
        f"{3 * 9 / 16 + 2 - np.log(2) / 4:.3f} - {9 / 8}\\,x_1 + {3 / 16}\\,x_1^2",
        "C's region grows into both of the others",
        "does not refer in the corner",
        f"variance {lesson.names.sds[1, 0] ** 2:g} in each direction",
        f"variance {lesson.names.sds[0, 0] ** 2:g} in $x_1$",
        f"Mistakes cost {lesson.names.zero_one.max():g}, except",
        f"Set C's prior to {lesson.explorers[-1].controls['prior_c'].values[0]:g}",
    ):
        assert lesson.says(words), words
