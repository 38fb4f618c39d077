"""Lesson 05's formulas, and the numbers in its route's prose."""

import re
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from pytest import approx
from scipy import optimize, stats
from scipy.special import expit, log_expit
from test_classification import (
    best_weights,
    bills,
    entropy,
)

from support import formulas
from support.lessons import load


@pytest.fixture
def lesson():
    return load("05")


@pytest.fixture
def names(lesson):
    return lesson.names


def test_the_formulas(lesson, names):
    inputs, y, w = names.inputs, names.y, np.array([0.3, 0.9, -0.4])
    z, p = inputs @ w, expit(inputs @ w)
    each, examples = stats.bernoulli.pmf(y, p), {"p_i": p, "y_i": y}
    rivals = expit(np.linspace(-3, 1, 41)[:, None] + z)  # a row for each intercept
    proof = {r"h_\text{ML}": stats.bernoulli.logpmf(y, rivals).sum(axis=1).argmax(), "y_i": y}
    proof |= {r"\arg\max_h": np.argmax, r"\arg\min_h -": lambda sums: np.argmin(-sums)}
    proof |= {"p_i": rivals, r"\log (a^b c^d) = b \log a + d \log c": None}
    rows = {r"\mathbf{x}_i": inputs.T, **examples}
    slopes = optimize.approx_fprime(w, entropy, 1e-7, inputs, y)
    squared = optimize.approx_fprime(w, lambda w: ((expit(inputs @ w) - y) ** 2).sum() / 2, 1e-7)
    assert names.gradient(w, inputs, y) == approx(slopes, rel=1e-5)
    assert names.squared_gradient(w, inputs, y) == approx(squared, rel=1e-5)
    weights = {f"w_{j}": w[j] for j in range(3)} | {f"x_{j}": inputs[:, j] for j in (1, 2)}
    for piece, values in {
        "h, x)": {r"P(y = 1 \mid h, x)": p, "z": z, r"\mathrm{sigmoid}": names.sigmoid},
        r"P(y_i \mid h)": {r"P(y_i \mid h)": each, **examples},
        r"P(\mathbf{y} \mid h)": {
            r"P(\mathbf{y} \mid h)": each[:9].prod(),
            "p_i": p[:9],
            "y_i": y[:9],
        },
        r"\arg\min": proof,
        r"-\log p =": {"p": p, "z": z},
        r"\cdot": {"z": z, r"\mathbf{w} \cdot \mathbf{x}": z, **weights},
        r"\nabla E =": {r"\nabla E": slopes, **rows},
        r"E_\text{sq}": {r"\nabla E_\text{sq}": squared, **rows},
    }.items():
        assert lesson.formula_holds(piece, values, rel=1e-5), piece


def test_the_sigmoid(lesson):
    picture = lesson.step("boundaries.squashing").value
    for label, sign in ("class 1: sigmoid(z)", 1), ("class 0: 1 − sigmoid(z)", -1):
        curve = lesson.plotted(picture, label, across="score", up="probability")
        assert np.allclose(curve.y, expit(sign * curve.x))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("z", [-1000, -40, -2, 0, 2, 40, 710, 1000])
def test_the_safe_cross_entropy_is_right_at_any_score(names, z):
    with mpmath.workdps(600):
        p = 1 / (1 + mpmath.exp(-z))
        costs = [float(-mpmath.log(1 - p)), float(-mpmath.log(p))]
    assert [names.cross_entropy(np.array([z]), y) for y in (0, 1)] == approx(costs, 1e-12, 1e-300)
    assert names.safe_sigmoid(z) == approx(float(p), 1e-12, 1e-300)


def test_the_numbers_in_the_prose(lesson, names):
    n, (inputs, y) = names, bills("Chinstrap")
    watchers = {"Cautious": Fraction("0.7"), "Firm": Fraction("0.9"), "Bold": Fraction("0.999")}
    likelihoods = {name: p**9 * (1 - p) for name, p in watchers.items()}
    for name, p in watchers.items():
        assert lesson.says(f'**{name}** says "{float(100 * p):g}% sure"')
        assert lesson.says(rf"{float(p)}^9 \times {float(1 - p)} = {float(likelihoods[name]):.3f}$")
    costs = [-log_expit(z if label else -z) for z, label in n.trials]
    assert n.safe == approx(costs) and n.plain == approx([*costs[:2], "fails", "fails"])
    with np.errstate(all="ignore"):
        assert np.isnan(n.plain_cross_entropy(np.array([40]), 1))
    best, (lowest, highest) = best_weights(inputs, y), expit([-np.inf, np.inf])
    steepness, even = np.hypot(*best[1:]), n.mass[n.guessed_scores == 0][0]
    for words in (
        f"**The answer is {'ABC'[np.argmax(list(likelihoods.values()))]}.** Firm's likelihood",
        *(f"{name}, who says {float(100 * p):g}%" for name, p in watchers.items()),
        f"A penguin weighs {n.bird_mass} kg",
        f"penguins at {n.gentoo[n.mass.argmin()]} are lighter, Gentoos at "
        f"{n.gentoo[n.mass.argmax()]} are heavier, and they overlap between "
        f"{n.mass[n.gentoo == 1].min():.0f} and {n.mass[n.gentoo == 0].max():.1f} kg",
        *(
            phrase.format(f"{lowest:g}", f"{highest:g}")
            for phrase in (
                "runs below {} and above {}",
                "probability lies between {} and {}",
                "between {} and infinity",
                "in an S from {} to {}",
                "if its label is {1}, and $1 - p_i$ if its label is {0}",
                "to the power {} is {}",
                "sure and right has a loss of nearly {}",
                "has label {1} and a score of 40",
                "Almost {}",
                "is always {} or {}",
                "short of {} or {}",
                "Adding {1} to the score",
                "and {} times infinity",
                "closer and closer to {1}",
            )
        ),
        f"A score of {np.log(1):g} means even odds",
        rf"e \approx {np.e:.2f}",
        f"{np.polyfit(n.mass, n.guessed_scores, 1)[0]:.0f}\\,(x - {even})$, which gives even odds "
        f"at {even} kg",
        rf"of {expit(0):.0%} has a loss of $\log 2 \approx {-log_expit(0):.2f}$",
        f"about {-np.log10(np.finfo(float).eps):.0f} digits",
        f"sigmoid of 40 rounds to exactly {expit(40):.17g}.",
        f"z = {int(np.log(np.finfo(float).max))}",
        f"first input of {n.mass_inputs[:, 0].mean():g}",
        "{:g}° pointing right and {:g}° pointing up".format(
            *(n.boundaries.angle_and_shift((0, 0), to)[0] for to in [(0, -1), (1, 0)])
        ),
        f"is {entropy(best, inputs, y):.2f}, with the handles near "
        f"({-best @ [1, 0, 2] / best[1]:.1f}, 2) and (−{best @ [1, 0, -2] / best[1]:.1f}, −2), "
        f"and steepness {steepness:.0f}.",
        f"a steepness of {lesson.explorers[0].controls['steepness'].values[0]} cost",
        f"{entropy(0 * best, inputs, y):.2f}. Every bird gets {expit(0):.0%}, "
        f"so each of the {len(y)}",
        f"a long bill points to {n.classes[int(best[1] > 0)]} and, for a given length, "
        f"a deep one to {n.classes[int(best[2] > 0)]}",
    ):
        assert lesson.says(words), words


def test_the_table_of_slopes(lesson):
    z = np.linspace(-3, 3, 7)
    rows = re.findall(
        r"\| \$y = (\d)\$ \| \$(.*)\$ \| \$(.*)\$ \|", "\n".join(lesson.texts.values())
    )
    for label, cost, slope in rows:
        values = {"z": z, "p": expit(z), "v": expit(z) - int(label)}
        assert formulas.holds(f"v = {cost}", {"z": z, "v": -log_expit(z if int(label) else -z)})
        assert formulas.holds(f"v = {slope}", values)
    assert len(rows) == 2
