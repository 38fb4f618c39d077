"""Lesson 05 beyond its stopping place: descent, squared error and separable data."""

from fractions import Fraction

import numpy as np
import pytest
from pytest import approx
from scipy import spatial
from scipy.special import expit, log_expit
from test_classification import (
    BILLS,
    assert_shows,
    best_weights,
    bills,
    entropy,
    separable,
    unit_weights,
    wrong,
)

from bayeslab.logistic import fit_logistic
from support.lessons import load, mark


@pytest.fixture
def lesson():
    return load("05")


@pytest.fixture
def names(lesson):
    return lesson.names


def test_watching_it_learn(lesson, names):
    birds, count = bills("Chinstrap"), {4: "four", 6: "six", 9: "nine"}
    mistakes = wrong(names.path, *birds)
    at = np.argmax(mistakes <= 10)
    early, last = names.path[at], names.path[-1]
    assert last == approx(best_weights(*birds)) and lesson.says(f"only {count[at]} steps")
    assert lesson.says(
        f"steeper, from {np.hypot(*early[1:]):.1f} to {np.hypot(*last[1:]):.1f}. The mistakes "
        f"hardly change, from {count[mistakes[at]]} to {count[mistakes[-1]]}, but the "
        f"cross-entropy falls from {entropy(early, *birds):.2f} to {entropy(last, *birds):.2f}"
    )


def test_only_squared_error_goes_flat(lesson):
    convex, squared = (
        lesson.plotted(lesson.step("two_losses").value, label, across="score", up="loss")
        for label in ("cross-entropy", "squared error")
    )
    assert np.allclose(convex.y, -log_expit(convex.x))
    assert np.allclose(squared.y, expit(-squared.x) ** 2 / 2)
    assert np.diff(convex.y, 2).min() > 0 > np.diff(squared.y, 2).min()
    assert lesson.says(f"never more than {Fraction(max(expit(convex.x) * expit(-convex.x)))}")


def test_the_race(lesson, names):
    inputs, y = bills("Chinstrap")
    starts = np.outer(range(1, 31), [0, np.cos(np.radians(160)), np.sin(np.radians(160))])
    curves, arrivals = {}, []
    for loss, factor in (
        ("cross-entropy", np.ones_like),
        ("squared error", lambda p: 4 * p * (1 - p)),
    ):
        path = [starts]
        for _ in range(200):
            p = expit(path[-1] @ inputs.T)
            path.append(path[-1] - 0.02 * ((p - y) * factor(p)) @ inputs)
        curves[loss] = wrong(np.array(path), inputs, y).T
        arrivals.append([np.argmax(row <= 10) for row in curves[loss]])  # 0 if it never does
    quick, slow = arrivals
    for at in 0, 4, 7:
        picture = lesson.view("bad_start", steepness=at + 1)
        for loss, rows in curves.items():
            drawn = lesson.plotted(picture, f"descending {loss}", across="steps", up="wrong side")
            assert np.array_equal([drawn.x, drawn.y], [range(201), rows[at]])
        assert lesson.caption("bad_start", steepness=at + 1) == (
            f"Down to ten mistakes or fewer? Cross-entropy: after {quick[at]} steps. Squared "
            f"error: {f'after {slow[at]}' if slow[at] else 'not in 200'} steps."
        )
    last = np.flatnonzero(slow)[-1]
    assert quick[0] == slow[0] == 2 and lesson.says("both need two steps")
    assert lesson.says(f"a steepness of {np.linalg.norm(starts[0]):g}. Does")
    assert (inputs @ path[-1][7] < 0).all() and lesson.says(
        f"needs {max(quick)} steps at the worst. Squared error needs {slow[last]} at a steepness "
        f"of {last + 1}, and from {last + 2} upwards it has not arrived after {len(path) - 1}. "
        f"At 8 it stays at {curves[loss][7, -1]} mistakes for a long time. It calls every bird "
        f"an Adélie, and it is so sure that the {y.sum()} Chinstraps"
    )


@pytest.mark.parametrize("angle", [100, 120, 140, 200, 220])
def test_from_a_less_harsh_angle_squared_error_escapes_but_trails(names, angle):
    def arrival(gradient, rate):
        path = names.descend(gradient, names.weights(angle, 0, 8), names.inputs, names.y, 200, rate)
        return np.flatnonzero(wrong(path, names.inputs, names.y) <= 10)[0]

    assert 2 * arrival(names.gradient, 0.02) < arrival(names.squared_gradient, 0.08) < 100


def test_weights_keep_growing_only_on_separable_data(lesson, names):
    easy = bills("Gentoo")
    assert separable(*easy) and not separable(names.inputs, names.y)
    assert_shows(lesson, lesson.step("boundaries.birds").value, *easy, rival="Gentoo")
    columns = lesson.step("easy_w =").value.columns
    assert columns["mistakes"] == wrong(names.easy_w, *easy).tolist()
    assert columns["cross-entropy"] == approx([entropy(w, *easy) for w in names.easy_w])
    assert columns["length of w"] == approx(np.sqrt((names.easy_w**2).sum(axis=1)))
    assert (np.diff(columns["length of w"], 2) > 0).all() and lesson.says("It never settles")
    losses = [entropy(c * names.easy_w[-1], *easy) for c in (1, 2, 4)]
    assert losses[0] > losses[1] > losses[2] > 0


def test_twenty_birds_are_usually_separable(lesson, names):
    found = [separable(names.inputs[at], names.y[at]) for at in map(names.a_few_birds, range(200))]
    assert lesson.step("def a_few").printed.startswith(f"{sum(found[:100])} of 100")
    assert sum(found[100:]) > 85
    adelies, rivals = ({10: "ten"}[count] for count in np.bincount(names.y[names.chosen]))
    assert lesson.says(f"just {adelies} Adélies and {rivals} {names.rival}s")


def stretched(lesson, labels, length):
    """The picture and its unit weights, once all that it shows has been checked."""
    n, settings = lesson.names, {"birds": np.c_[lesson.names.few[:, 1:], labels], "length": length}
    picture, others = lesson.view("stretched", **settings), ~np.isin(range(len(n.y)), n.chosen)
    edge = mark(picture, "boundary")
    w = unit_weights(*np.c_[edge.x, edge.y])
    w, verdict = w / np.linalg.norm(w), "Separable"
    if not separable(n.few, labels):
        best = best_weights(n.few, labels)
        verdict = f"Not separable: ML length {np.linalg.norm(best):.1f}"
        assert w == approx(best / np.linalg.norm(best), abs=1e-6)
    assert_shows(lesson, picture, n.few, labels, length * w)
    few, rest = (n.few, labels), (n.inputs[others], n.y[others])
    axes = {"across": "length of the weight", "up": "per bird"}
    for label, group in ("training", few), ("test", rest):
        curve = lesson.plotted(picture, label, **axes)
        assert np.allclose(curve.y * len(group[1]), [entropy(c * w, *group) for c in curve.x])
    assert lesson.plotted(picture, "always say 50%", **axes).y == approx(-np.log(0.5))
    ringed = others & ((n.inputs @ w > 0) != n.y)
    for label, rows in ("wrong", n.inputs[ringed]), ("flipped", n.few[labels != n.y[n.chosen]]):
        drawn = lesson.plotted(picture, label, **BILLS)
        assert np.array_equal(np.c_[drawn.x, drawn.y], rows[:, 1:])
    assert lesson.caption("stretched", **settings) == (
        f"{verdict}. Loss per bird: {entropy(length * w, *few) / 20:.3f} in training, "
        f"{entropy(length * w, *rest) / 199:.3f} in the test. "
        f"Mistakes: {wrong(w, *few)} of 20, {wrong(w, *rest)} of 199."
    )
    assert (verdict == "Separable") == (wrong(w, *few) == 0)
    return picture, w


def test_stretching_helps_in_training_and_ruins_the_rest(lesson, names):
    labels = names.y[names.chosen]
    picture, w = stretched(lesson, labels, 1000)
    descended = names.descend(names.gradient, np.zeros(3), names.few, labels, 5000, 1)[-1]
    assert w == approx(descended / np.linalg.norm(descended), abs=0.02)
    training, test = mark(picture, "training"), mark(picture, "test", 1)
    assert (np.diff(training.y) <= 0).all() and test.y[-1] > 3 * np.log(2)
    right = 1 - wrong(w, names.rest, names.rest_y) / len(names.rest)
    assert lesson.says(
        f"At length {test.x[-1]:,.0f}, over {int(100 * right)}% of the test birds are right"
    )
    assert lesson.says(f"a length of about {round(test.x[test.y.argmin()], -1):.0f}")
    assert lesson.says(f"always saying {expit(0):.0%}")


def test_every_single_flip(lesson, names):
    few, true, lost = names.few, names.y[names.chosen], 0
    for bird in range(20):
        labels = true ^ (np.arange(20) == bird)
        training = mark(stretched(lesson, labels, 10)[0], "training")
        if (np.diff(training.y) <= 0).all():
            group = np.flatnonzero(true == true[bird])
            assert bird in group[spatial.ConvexHull(few[group, 1:]).vertices]  # on the rim
        else:
            lost += 1
    assert lesson.says(f"The other {len(names.rest)} are the test set")
    assert lesson.says(f"After {lost} of the 20 flips")
    assert lost == 20 - 4 and lesson.says("The other four birds")


@pytest.mark.parametrize("seed", range(6))
def test_any_labels_get_the_right_verdict(lesson, names, seed):
    rng = np.random.default_rng(seed)
    scores = names.few @ rng.normal(size=3)
    for labels in scores > rng.choice(np.sort(scores)[:-1]), rng.random(20) < 0.5:
        stretched(lesson, 1 * labels, 1)


@pytest.mark.parametrize("label", [0, 1])
def test_one_species_has_no_boundary(lesson, names, label):
    picture = lesson.view("stretched", birds=np.c_[names.few[:, 1:], np.full(20, label)])
    assert "One species" in picture.panels[0].marks[-1].options["words"]


@pytest.mark.parametrize("seed", range(1, 13))
def test_stretching_ruins_other_samples_too(names, seed):
    chosen = names.a_few_birds(seed)
    w = fit_logistic(names.inputs[chosen], names.y[chosen], prior_precision=1e-4)
    unseen = np.delete(names.inputs, chosen, axis=0), np.delete(names.y, chosen)
    losses = [entropy(c * w / np.linalg.norm(w), *unseen) / 199 for c in names.lengths]
    assert 3 < names.lengths[np.argmin(losses)] < 20 and losses[-1] > np.log(2)
