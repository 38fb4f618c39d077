"""Lesson 05's claims and plotted arrays, against mpmath, scipy and exact fractions."""

import itertools
import re

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, stats
from scipy.special import expit, log_expit, log_softmax

from bayeslab import datasets
from bayeslab.logistic import fit_logistic
from support import givens
from support.lessons import LESSONS, Lesson, load, mark
from support.sheets import solutions

BILLS = {"across": "length", "up": "depth"}


@pytest.fixture
def lesson():
    return load("05")


@pytest.fixture
def names(lesson):
    return lesson.names


def entropy(w, inputs, y):
    return -log_expit((2 * y - 1) * (inputs @ w)).sum()


def wrong(w, inputs, y):
    return ((w @ inputs.T > 0) != y).sum(axis=-1)


def best_weights(inputs, y):
    found = optimize.root(lambda w: inputs.T @ (expit(inputs @ w) - y), np.zeros(inputs.shape[1]))
    assert found.success
    return found.x


def separable(inputs, y):
    """Whether some weights give every example a margin of 1."""
    signed = inputs * (1 - 2 * y)[:, None]
    return optimize.linprog([0, 0, 0], signed, -np.ones(len(y)), bounds=(None, None)).success


def unit_weights(first, second):
    """The line through two points is the cross product of their rows (1, x₁, x₂)."""
    w = np.cross([1, *first], [1, *second])
    return w / np.hypot(*w[1:])


def bills(rival):
    birds = datasets.penguins()
    kept = np.isin(birds["species"], ["Adelie", rival])
    sizes = (stats.zscore(birds[f"bill_{size}_mm"][kept]) for size in ("length", "depth"))
    return np.c_[np.ones(kept.sum()), *sizes], 1 * (birds["species"][kept] == rival)


def assert_shows(lesson, picture, inputs, y, w=None, rival=None):
    """The birds, the line where the score is zero, and in each cell the chance at its centre."""
    for label, name in enumerate(["Adélie", rival or lesson.names.rival]):
        drawn = lesson.plotted(picture, name, **BILLS)
        assert np.allclose(np.c_[drawn.x, drawn.y], inputs[y == label, 1:])
    if w is not None:
        panel, edge = picture.panels[0], lesson.plotted(picture, "boundary", **BILLS)
        assert w[0] + w[1] * edge.x + w[2] * edge.y == approx(0, abs=1e-6)
        shade = panel.marks[0].y
        centres = (np.arange(len(shade)) + 0.5) / len(shade)
        across, up = (np.interp(centres, [0, 1], [on.low, on.high]) for on in (panel.x, panel.y))
        assert np.allclose(shade, expit(w[0] + w[1] * across + w[2] * up[:, None]), atol=1e-6)


def check_masses(lesson):
    birds, axes = datasets.penguins(), {"across": "mass", "up": "P(Gentoo)"}
    kept = birds["species"] != "Chinstrap"
    mass, y = birds["body_mass_g"][kept] / 1000, 1 * (birds["species"][kept] == "Gentoo")
    straight, w = np.poly1d(np.polyfit(mass, y, 1)), best_weights(np.vander(mass, 2, True), y)
    curves = {"least-squares line": straight, "ML sigmoid": lambda x: expit(w[0] + w[1] * x)}
    for label, curve in curves.items():
        picture = lesson.step(f'"{label}"').value
        drawn = lesson.plotted(picture, label, **axes)
        assert np.allclose(drawn.y, curve(drawn.x))
        for kind, name in enumerate(["Adélie", "Gentoo"]):
            drawn = lesson.plotted(picture, name, **axes)
            assert np.array_equal([drawn.x, drawn.y], [mass[y == kind], y[y == kind]])
    crosses = lesson.plotted(picture, "share in each half kilo", **axes)
    bins = np.append(crosses.x - 0.25, crosses.x[-1] + 0.25)
    assert crosses.y == approx(stats.binned_statistic(mass, y, bins=bins)[0])
    assert abs(crosses.y - curve(crosses.x)).max() < 0.1 and straight(3) < 0 and straight(6) > 1
    guess, bird = stats.bernoulli.pmf(y, expit(4 * (mass - 4.2))).prod(), lesson.names.bird_mass
    for source, printed in {
        "straight =": f"{len(y)} birds. The line gives {straight(3):.2f} at 3 kg and "
        f"{straight(6):.2f} at 6 kg.",
        "guessed_scores =": f"Likelihood {guess:.1e}, against {2.0 ** -len(y):.1e} for tossing",
        "w_mass =": f"z = {w[0]:.2f} + {w[1]:.2f} x, with even odds at {-w[0] / w[1]:.2f} kg\n"
        f"Probability that a {bird:g} kg bird is a Gentoo: {curve(bird):.1%}",
    }.items():
        assert lesson.step(source).printed.startswith(printed)
    return curve(bird)


def check_by_hand(lesson, seed):
    (inputs, y), rival = bills(lesson.names.rival), lesson.names.rival
    first, second = np.random.default_rng(seed).uniform(-3, 3, (2, 2))
    unit, side = unit_weights(first, second), {"across": "distance", "up": f"P({rival})"}
    for steepness in 0, 4, 30:
        settings = {"first": first, "second": second, "steepness": steepness}
        picture = lesson.view("by_hand", **settings)
        assert_shows(lesson, picture, inputs, y, steepness * unit)
        assert lesson.caption("by_hand", **settings) == (
            f"Angle {np.angle(complex(*unit[1:]), deg=True):z.0f}°, shift {-unit[0]:z.2f}. "
            f"Cross-entropy {entropy(steepness * unit, inputs, y):.2f}, "
            f"with {wrong(unit, inputs, y)} of the {len(y)} birds on the wrong side."
        )
    curve, misses = (
        lesson.plotted(picture, label, **side) for label in ("your sigmoid", "gap to the label")
    )
    assert np.allclose(curve.y, expit(30 * curve.x))
    strokes = np.c_[inputs @ unit, y, expit(30 * inputs @ unit)]
    assert np.allclose(np.c_[misses.x[:, 0], misses.y], strokes[abs(y - strokes[:, 2]) > 0.01])
    assert np.allclose(mark(picture, "class 1", 1).x, inputs[y == 1] @ unit)
    arrow = mark(picture, "data", 0)
    tail, tip = np.c_[arrow.x, arrow.y][:2]
    assert tail == approx((first + second) / 2) and tip - tail == approx(unit[1:])
    assert picture.panels[0].equal and lesson.says(f"length {np.hypot(*tip - tail):g} at right")


def check_learning(lesson):
    n, axes = lesson.names, {"across": "steps", "up": "cross-entropy"}
    inputs, y = bills(n.rival)
    slopes = (expit(n.path[:50] @ inputs.T) - y) @ inputs
    assert np.allclose(np.diff(n.path[:51], axis=0), -n.learning_rate * slopes)
    for step in 4, 20_000:
        w, picture = n.path[step], lesson.view("learning", step=step)
        assert_shows(lesson, picture, inputs, y, w)
        assert lesson.caption("learning", step=step) == (
            f"Cross-entropy {entropy(w, inputs, y):.2f}, steepness {np.hypot(*w[1:]):.1f}. "
            f"{wrong(w, inputs, y)} of the {len(y)} birds are on the wrong side."
        )
    for curve in lesson.plotted(picture, "cross-entropy", **axes), mark(picture, "choice"):
        assert curve.y == approx([entropy(n.path[int(k)], inputs, y) for k in curve.x])
    columns = lesson.step("poor_start =").value.columns
    assert columns["gradient descent"] == approx(w)
    if separable(inputs, y):
        assert columns["ml_weights"] == ["no best"] * 3
    else:
        assert columns["ml_weights"] == approx(best := best_weights(inputs, y))
        floor = lesson.plotted(picture, "least possible", **axes)
        assert floor.y == approx(entropy(best, inputs, y))


@pytest.mark.slow
@pytest.mark.parametrize("seed", givens.SEEDS)
def test_other_givens(seed):
    rng, rival = np.random.default_rng(seed), ["Chinstrap", "Gentoo"][seed % 2]
    sizes = {"bird_mass": rng.uniform(1, 10), "learning_rate": 10 ** rng.uniform(-4, 1)}
    count = [2, 25, 60, 5, 12][seed % 5]
    lesson = givens.varied("05", rival=rival, per_species=count, seed=seed, **sizes)
    check_masses(lesson)
    check_by_hand(lesson, seed)
    check_learning(lesson)
    n = lesson.names
    assert np.bincount(n.y[n.chosen]).tolist() == [count, count]
    assert lesson.caption("stretched").startswith("Separable") == separable(n.few, n.y[n.chosen])


@pytest.mark.slow
def test_the_two_changes():
    lesson = givens.varied("05", bird_mass=4, rival="Gentoo")
    assert check_masses(lesson) < 0.5 and lesson.says(
        "`bird_mass = 4`, the more probable species becomes Adélie"
    )
    birds = bills("Gentoo")
    best = min(
        (unit_weights((a / 20, 2), (b / 20, -2)) for a in range(20, 60) for b in range(-50, -10)),
        key=lambda w: wrong(w, *birds),
    )
    assert wrong(best, *birds) == 0 and lesson.says("so that it gets every bird right")
    assert (np.diff([entropy(steepness * best, *birds) for steepness in range(31)]) < 0).all()


@pytest.mark.parametrize(
    "change", [{"bird_mass": 4500}, {"rival": "Emperor"}, {"learning_rate": 0}, {"per_species": 0}]
)
def test_senseless_givens_are_refused(change):
    with pytest.raises(ValueError, match=min(change)):
        Lesson(LESSONS["05"], **change)


def test_the_masses_and_the_descent(lesson):
    assert lesson.says(f"a Gentoo with probability **{check_masses(lesson):.0%}**")
    check_learning(lesson)
    n = lesson.names
    assert lesson.says(f"can be −{-n.straight(3):.2f} or {n.straight(6):.2f}")
    assert lesson.says(
        f"$10^{{{np.log10(n.likelihood * 2.0 ** len(n.mass)):.0f}}}$ times the likelihood"
    )
    assert lesson.says(
        f"`bird_mass = 4`, the more probable species becomes "
        f"{['Adélie', 'Gentoo'][int(n.w_mass @ [1, 4] > 0)]}"
    )


@pytest.mark.parametrize("seed", range(6))
def test_the_boundary_follows_its_handles_anywhere(lesson, seed):
    check_by_hand(lesson, seed)


def test_two_handles_in_one_place_make_no_line(lesson):
    picture = lesson.view("by_hand", first=(1, 1), second=(1, 1))
    assert "drag the handles apart" in picture.panels[0].marks[-1].options["words"]
    assert np.isnan(mark(picture, "boundary").x).all() and picture.caption == "No boundary."


def test_a_hand_can_come_near_the_best_boundary(lesson):
    for top, bottom in itertools.product([1.1, 1.2, 1.3], [-0.45, -0.35, -0.25]):
        ends = {"first": (top, 2), "second": (bottom, -2)}
        captions = [lesson.view("by_hand", steepness=c, **ends).caption for c in (1, 11, 30)]
        gentle, right, steep = (float(re.search(r"entropy ([\d.]+)", c)[1]) for c in captions)
        assert right < min(15, gentle, steep) and lesson.says("below 15?")
    assert lesson.says("the cross-entropy falls and then rises")


class TestSheet:
    """Each solution by a second method."""

    @pytest.fixture(scope="class")
    @staticmethod
    def sheet():
        return solutions("05").names

    def test_input_for(self, sheet):
        assert expit(-27 + 6 * sheet.input_for(-27, 6, 0.95)) == approx(0.95)
        assert solutions("05").says(f"gives {sheet.input_for(-27.48, 6.23, 0.95):.2f} kg")

    def test_weights_from_counts(self, sheet):
        x, y = np.repeat([[0, 0, 1, 1], [0, 1, 0, 1]], [30, 10, 5, 20], axis=1)
        best = best_weights(np.column_stack([np.ones(65), x]), y)
        assert sheet.weights_from_counts(np.array([[30, 10], [5, 20]])) == approx(best)

    def test_ml_exists(self, sheet):
        x = np.array([1.0, 2, 2, 3, 4])
        for y in map(np.array, itertools.product([0, 1], repeat=5)):
            if sheet.ml_exists(x, y):
                assert abs(fit_logistic(np.vander(x, 2), y, prior_precision=0)).max() < 20
            elif y.any() and not y.all():
                with pytest.raises(ValueError, match="separable"):
                    fit_logistic(np.vander(x, 2), y, prior_precision=0)

    def test_noisy_loss(self, sheet):
        z, y, rng = np.array([1.5, -0.5]), np.array([0, 0]), np.random.default_rng(0)
        written = (rng.random((400_000, 2)) < expit(z)) ^ (rng.random((400_000, 2)) < 0.1)
        share = (written == y).all(axis=1).mean()
        assert sheet.noisy_loss(z, y, 0.1) == approx(-np.log(share), abs=0.02)

    def test_on_new_island(self, sheet):
        def posterior(prior):
            return prior * 0.6 / (prior * 0.6 + (1 - prior) * 0.2)

        assert sheet.on_new_island(posterior(0.45), 0.45, 0.1) == approx(posterior(0.1))
        assert solutions("05").says(f"falls to {sheet.on_new_island(0.63, 0.45, 0.1):.0%}")

    def test_softmax_loss(self, sheet):
        scores, labels = np.array([[900.0, 901, -5], [0, 1, 2]]), np.array([2, 1])
        expected = -log_softmax(scores, axis=1)[[0, 1], labels].sum()
        assert sheet.softmax_loss(scores, labels) == approx(expected)
