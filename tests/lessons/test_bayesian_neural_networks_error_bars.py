"""Lesson 12's explorer of error bars, with and without the reader's own examples."""

import numpy as np
import pytest

from bayeslab import network
from support.lessons import load, mark
from support.networks import ON_INPUTS, curve, jacobian, linearised


@pytest.fixture(scope="module")
def lesson():
    return load("12")


@pytest.fixture(scope="module")
def names(lesson):
    return lesson.names


def test_the_answers_about_error_bars(lesson, names):
    at = names.evidences.argmax()
    assert lesson.says(
        f"\\alpha = {names.alphas[at]}$, with a low test error, {names.test_errors[at]:.3f}"
    )
    low, high = mark(lesson.view("error_bars"), "Laplace ± 2 sd").y
    assert (high - low)[110] < (high - low)[80] < (high - low)[[0, 160]].min()
    assert lesson.says("The band is wide in the gap and beyond the ends")
    outside = [
        np.sin(8) - curve(w, [4])[0] > 2 * linearised(w, names.x, names.y, alpha, 25, [4])[0][0]
        for alpha, w in names.best.items()
    ]
    first = outside.index(True)
    assert all(outside[first:]) and lesson.says(f"From $\\alpha = {names.alphas[first]}$ up")
    assert lesson.says(f"band right at $x = {names.xs[-1]:g}$") and lesson.says(
        "Set $\\alpha = 20$"
    )
    assert lesson.says(f"outside the band at $x = {names.xs[-1]:g}$")
    assert outside[at] and lesson.says(f"and set $\\alpha = {names.alphas[at]}$")
    assert lesson.says(f"is wrong at $x = {names.xs[-1]:g}$")
    sd, _ = linearised(names.best[20], names.x, names.y, 20, 25, names.x)
    assert np.mean(abs(curve(names.best[20], names.x) - np.sin(2 * names.x)) > 2 * sd) > 0.5
    assert lesson.says("is outside the band even among the examples")


def test_the_ends_are_thin_where_six_units_have_zero_weights(lesson, names):
    dead = {a: abs(w[:30].reshape(3, 10)).max(axis=0) < 1e-3 for a, w in names.best.items()}
    assert {a: units.sum() for a, units in dead.items() if units.any()} == {0.5: 6}
    assert (
        abs(jacobian(curve, names.best[0.5], names.xs)[:, :30][:, np.tile(dead[0.5], 3)]).max()
        < 1e-3
    )
    weaker, thin, stronger = (
        np.ptp(mark(lesson.view("error_bars", alpha=a), "Laplace ± 2 sd").y[:, [0, -1]], axis=0)
        for a in (0.3, 0.5, 1)
    )
    assert (thin < 0.8 * np.minimum(weaker, stronger)).all()
    assert lesson.says("0.5$, the ends of the band are thinner") and lesson.says("six units have")


def with_added(lesson, added, alpha=0.1):
    """The mean and the sd that the explorer draws."""
    low, high = mark(lesson.view("error_bars", alpha=alpha, added=added), "Laplace ± 2 sd").y
    return (low + high) / 2, (high - low) / 4


@pytest.mark.parametrize("added", [[(0, 1)], [(0.3, 2), (0.3, -2)], [(-4, -3), (4, 3), (1, 0)]])
@pytest.mark.parametrize("alpha", [0.001, 0.1, 0.5, 50])
def test_added_examples_condition_the_linear_model(lesson, names, alpha, added):
    w, (x, y) = names.best[alpha], np.vstack([np.column_stack([names.x, names.y]), added]).T
    g, new = jacobian(curve, w, x), jacobian(curve, w, names.xs)
    gain = new @ g.T @ np.linalg.inv(g @ g.T + alpha / 25 * np.eye(len(x)))
    expected = curve(w, names.xs) - new @ w + gain @ (y - curve(w, x) + g @ w)
    mean, sd = with_added(lesson, added, alpha)
    assert mean == pytest.approx(expected, abs=1e-3)
    assert sd == pytest.approx(linearised(w, x, y, alpha, 25, names.xs)[0], abs=1e-3)
    yours = lesson.plotted(lesson.view("error_bars", added=added), "yours", **ON_INPUTS)
    assert list(zip(yours.x, yours.y)) == added


def test_an_example_anywhere_in_the_gap_pinches_the_band_there_and_not_at_the_ends(lesson, names):
    _, before = with_added(lesson, [])
    for at in np.flatnonzero(abs(names.xs) < 0.7):
        (low, sd), (high, same) = (with_added(lesson, [(names.xs[at], y)]) for y in (-3, 3))
        assert sd[at] < min(0.2, 0.8 * before[at])
        assert (sd / before)[abs(names.xs) > 2.5].min() > 0.99
        assert sd == pytest.approx(same) and high[at] > low[at] + 2
    assert lesson.says("falls below the noise sd, 0.2. At the ends, the band hardly changes")
    assert lesson.says("moves the curve, but does not change the width")


def test_retraining_would_let_the_label_change_the_width(lesson, names):
    x, widths = np.append(names.x, 0), []
    for y in (np.append(names.y, label) for label in (0, 1)):
        w = network.fit(names.best[0.1], x, y, prior_precision=0.1, noise_precision=25)
        widths.append(linearised(w, x, y, 0.1, 25, names.xs)[0] / with_added(lesson, [(0, 0)])[1])
    unsurprised, surprised = np.array(widths)[:, abs(names.xs) < 0.7]
    assert abs(unsurprised - 1).max() < 0.1 and surprised.max() > 2
    assert lesson.says("the network is not retrained")
    assert lesson.says("Retraining would change $G$, and so the width too")
