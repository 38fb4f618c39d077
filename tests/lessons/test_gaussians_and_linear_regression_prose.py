"""Lesson 10's prose and formulas, each against a second method."""

import itertools
import re

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from bayeslab.figures.gaussians import CIRCLE
from support import formulas
from support.curves import GRID, Model, assert_all, basis
from support.formulas import Matrix
from support.lessons import LESSONS, load, mark

MODEL = Model()
W_MAP, DET = r"\mathbf{w}_\text{MAP}", r"\det\Sigma"
VOTE = re.compile(r"(0\.\d), (0\.\d) and (0\.\d)")
ANY = stats.multivariate_normal([1, -2], [[3, -1.1], [-1.1, 0.7]])


@pytest.fixture(scope="module")
def lesson():
    return load("10")


def entries(covariance, first=1):
    pairs = [(0, 0), (0, 1), (1, 1)]
    return {rf"\Sigma_{{{j + first}{k + first}}}": covariance[j, k] for j, k in pairs}


def holds_with_matrices(lesson, piece, values, cells=None):
    """As `formula_holds`, where each written-out matrix holds numbers or the names in `cells`."""
    (formula,) = (each for each in lesson.formulas if piece in each)
    lesson.checked.add(("formula", formula))
    for name, found in zip("PQ", re.finditer(r"\\begin\{pmatrix\}(.*?)\\end\{pmatrix\}", formula)):
        rows = [row.replace(" ", "").split("&") for row in found[1].split("\\\\")]
        values = values | {name: Matrix([[(cells or {}).get(k, k) for k in row] for row in rows])}
        formula = formula.replace(found[0], f" {name} ")
    return formulas.holds(formula, values)


def test_the_covariance_and_the_determinant(lesson):
    weather = lesson.names.weather
    assert holds_with_matrices(lesson, "9 & 6", {r"\Sigma": Matrix(weather)}, entries(weather))
    determinant = np.linalg.eigvalsh(weather).prod()
    assert lesson.formula_holds(r"9 \times 8", entries(weather) | {DET: determinant})
    assert lesson.says(rf"\sqrt{{\det\Sigma}} = {determinant**0.5:.0f}$")
    outline = mark(lesson.view("two_arrows", first=(3, -2)), "prior", 1)
    (a, b), (c, d) = lesson.explorers[0].values.values()
    assert c == 0
    assert_all(
        lesson,
        f"$({a:g}, {b:g})$ and $({c:g}, {d:g})$, so $x_1 = {a:g}z_1$",
        f"$x_2 = {b:g}z_1 + {d:g}z_2$", f"$x_1 x_2 = {a * b:g}z_1^2 + {a * d:g}z_1 z_2$",
        f"is {stats.norm.var():g} and that of $z_1 z_2$ is 0, so the covariance is {weather[0, 1]}",
        f"$z_1 = e_1/{a:g}$ and $z_2 = e_2/{d:g} - e_1/{a * d / b:g}$",
    )  # fmt: skip
    assert np.polyfit(outline.x, outline.y, 1)[0] < 0
    assert lesson.says("The covariance is negative when the ellipse slopes down")


def test_the_density(lesson):
    z = np.array([0.7, -1.9])
    e = np.linalg.cholesky(ANY.cov) @ z
    at = entries(ANY.cov) | {"e_1": e[0], "e_2": e[1], r"\Delta": np.hypot(*z)}
    density = {"p(x_1, x_2)": ANY.pdf(ANY.mean + e), DET: np.linalg.det(ANY.cov)}
    assert lesson.formula_holds("p(x_1, x_2)", at | density)
    assert lesson.formula_holds(r"\frac{e_1^2}", at)
    round_cloud = r"\exp(-(z_1^2 + z_2^2)/2) / (2\pi)"
    assert lesson.says(round_cloud)
    assert formulas.holds(
        f"p = {round_cloud}", {"p": stats.norm.pdf(z).prod(), "z_1": z[0], "z_2": z[1]}
    )


@pytest.mark.parametrize("n", [1, 2, 5])
def test_the_density_in_any_number_of_dimensions(lesson, n):
    rng = np.random.default_rng(n)
    mean, x, root = rng.normal(size=n), rng.normal(size=n), rng.normal(size=(n, n + 2))
    covariance = root @ root.T
    expected = stats.multivariate_normal(mean, covariance).pdf(x)
    assert lesson.names.density(x, mean, covariance) == approx(expected)
    values = {r"p(\mathbf{x})": expected, "n": n, r"\Sigma": Matrix(covariance)}
    values |= {r"\mathbf{x}": Matrix(x), r"\boldsymbol\mu": Matrix(mean)}
    assert lesson.formula_holds(r"p(\mathbf{x})", values)


def test_conditioning(lesson):
    def by_grid(joint, x1):
        x2 = np.linspace(-30, 30, 3001)
        heights = joint.pdf(np.column_stack([0 * x2 + x1, x2]))
        return np.average(x2, weights=heights), np.cov(x2, aweights=heights, ddof=0)

    mean, variance = by_grid(ANY, 2.5)
    values = {r"\text{mean}": mean, r"\text{variance}": variance, r"\mu_2": -2, "e_1": 1.5}
    assert lesson.formula_holds(r"\mu_2", entries(ANY.cov) | values)
    weather = lesson.names.weather
    seen = 2 * weather[0, 0] ** 0.5
    mean, variance = by_grid(stats.multivariate_normal([0, 0], weather), seen)
    assert lesson.step("heights =").printed == (
        f"The slice has mean {mean:.2f} and variance {variance:.2f}.\n"
        f"The formula gives {mean:.2f} and {variance:.2f}.\n"
    )
    independent = lesson.view("one_slice", correlation=0)
    assert mark(independent, "prior", 1).y == approx(mark(independent, "posterior", 1).y)
    assert_all(
        lesson,
        f"variances {weather[0, 0]} and {weather[1, 1]}, and covariance {weather[0, 1]}",
        f"x_1 = {seen:.0f}$", rf"\times {seen:.0f} = {mean:.0f}$",
        f"from 8 to $8 - {weather[0, 1] ** 2}/{weather[0, 0]} = {variance:.0f}$",
        f"We expect {mean:.0f}, which is {mean / weather[1, 1] ** 0.5:.1f} sds",
        "At correlation 0. The posterior then equals the prior", "between −1 and 1",
    )  # fmt: skip


def test_the_formulas_for_one_weight(lesson):
    (x, y), alpha, beta, w = lesson.names.sample(4), 3, 7, 0.37
    (mean,), ((variance,),) = lesson.names.posterior(x[:, None], y, alpha, beta)
    a, b = alpha + beta * x @ x, beta * x @ y
    assert (mean, variance) == approx((b / a, 1 / a))
    assert lesson.says(r"$a = \alpha + \beta\sum_i x_i^2$ and $b = \beta\sum_i x_i\,y_i$")

    def energy(w):
        likelihood = stats.norm.logpdf(y, w * x, beta**-0.5) - stats.norm.logpdf(0, 0, beta**-0.5)
        prior = stats.norm.logpdf([w, 0], 0, alpha**-0.5)
        return -likelihood.sum() + prior[1] - prior[0]

    terms = {r"\alpha": alpha, r"\beta": beta, "y_i": y, "x_i": x}
    assert lesson.formula_holds("(y_i - w", terms | {"E": energy, "w": w})
    assert lesson.formula_holds(r"- b\,w", {"E": energy, "w": w, "a": a, "b": b, "C": energy(0)})


def test_one_weight_by_hand(lesson):
    x, y = np.array([1, 2]), np.array([2, 2])
    gain = x @ np.linalg.inv(np.outer(x, x) + np.eye(2))
    mean, variance = gain @ y, 1 - gain @ x
    assert_all(
        lesson,
        f"$({x[0]}, {y[0]})$ and $({x[1]}, {y[1]})$",
        f"$a = {1 / variance:.0f}$ and $b = {mean / variance:.0f}$, so the mean is {mean:.0f}",
        f"Least squares gives {np.linalg.lstsq(x[:, None], y)[0].item():g}",
    )


def test_two_weights_by_hand(lesson):
    def energy(w0, w1):
        return -sum(
            stats.norm.logpdf(k) - stats.norm.logpdf(0) for k in (w0, w1, 1 - w0, 3 - w0 - w1)
        )

    w0, w1 = np.array(list(itertools.product(np.linspace(-8, 10, 91), repeat=2))).T
    belief = np.exp(-energy(w0, w1))
    mean, covariance = np.average([w0, w1], 1, belief), np.cov(w0, w1, aweights=belief, ddof=0)
    holds = lesson.formula_holds
    assert holds("(1 - w_0)", {"E": energy(w0, w1), "w_0": w0, "w_1": w1})
    assert holds("3w_0 + w_1", {"w_0": mean[0], "w_1": mean[1]})
    assert holds("3e_0^2", {"E": energy(w0, w1), "e_0": w0 - mean[0], "e_1": w1 - mean[1]})
    assert holds_with_matrices(lesson, "0.4 & -0.2", {r"\Sigma": Matrix(covariance)})
    assert holds_with_matrices(lesson, "3 & 1", {})
    assert np.linalg.inv([[3, 1], [1, 2]]) == approx(covariance)
    at_3 = w0 + 3 * w1
    assert holds(r"1 + 3 \times 1", {r"\text{mean}": np.average(at_3, weights=belief)})
    assert holds("= 5.6", {r"\text{variance}": 1 + np.cov(at_3, aweights=belief, ddof=0)})
    determinant = np.linalg.det(covariance)
    x, y = lesson.names.hand_design[:, 1], lesson.names.hand_y
    assert covariance[0, 1] < 0 and lesson.says("**The answer is A.** If the line starts higher")
    assert_all(
        lesson,
        f"$({x[0]}, {y[0]})$ and $({x[1]}, {y[1]})$", f"w_0 = w_1 = {mean[0]:.0f}$",
        f"determinant is {determinant:.1f}, and ${covariance[1, 1]:.1f} / {determinant:.1f}$ "
        f"gives the {covariance[1, 1] / determinant:.0f}",
    )  # fmt: skip


def test_the_formulas_for_many_weights(lesson):
    holds, (x, y) = lesson.formula_holds, lesson.names.sample(20)
    design, alpha, beta = basis(x, 3), MODEL.prior_sd**-2, MODEL.noise_sd**-2
    mean, covariance = MODEL.given(np.eye(4), x, y)
    data = {r"\alpha": alpha, r"\beta": beta, r"\Phi": Matrix(design), r"\mathbf{y}": Matrix(y)}
    posterior = {W_MAP: Matrix(mean), r"\Sigma": Matrix(covariance)}
    assert holds(r"\alpha I", data | posterior | {"I": Matrix(np.eye(4))}, rel=1e-6)

    def energy(w):
        w = np.ravel(w)
        return beta / 2 * np.sum((y - design @ w) ** 2) + alpha / 2 * w @ w

    weights = {"E": energy, r"\mathbf{w}": Matrix([1, 2, 0, -1]), r"\mathbf{0}": np.zeros(4)}
    weights |= {"A": Matrix(np.linalg.inv(covariance)), r"\mathbf{b}": Matrix(beta * y @ design)}
    assert holds(r"E(\mathbf{w})", data | weights | {W_MAP: Matrix(mean)}, rel=1e-6)
    (centre,), ((epistemic,),) = MODEL.given(basis([1.3], 3), x, y)
    new = {r"\text{mean}": centre, r"\text{variance}": epistemic + 1 / beta, r"\beta": beta}
    new |= {r"\boldsymbol\phi": Matrix(basis([1.3], 3)[0])}
    assert holds("epistemic", new | posterior, rel=1e-6)
    row = {r"\phi_0": 2, r"\phi_1": 3}
    assert holds(r"\phi_0 e_0", row | {"e_0": 5, "e_1": -7})
    whole = {r"\boldsymbol\phi": Matrix([2, 3]), r"\Sigma": Matrix(ANY.cov)}
    assert holds(r"\Sigma_{00}", row | whole | entries(ANY.cov, first=0))


def test_the_vote_is_the_one_that_lesson_11_works_out(lesson):
    other = LESSONS["11"].read_text(encoding="utf-8")
    assert lesson.says("probabilities {}, {} and {}".format(*VOTE.search(other).groups()))


def test_two_correlated_classes(lesson):
    x, other = np.array([0.3, 0.9]), stats.multivariate_normal([2, 0.5], ANY.cov)
    values = {r"\text{log odds}": other.logpdf(x) - ANY.logpdf(x), r"\Sigma": Matrix(ANY.cov)}
    values |= {r"\boldsymbol\mu_0": Matrix(ANY.mean), r"\boldsymbol\mu_1": Matrix(other.mean)}
    assert lesson.formula_holds("log odds", values | {r"\mathbf{x}": Matrix(x)})
    correlation, (left, right) = lesson.explorers[4].values["first"], lesson.names.class_means
    # What is left of x1's noise, once the part that x2 predicts has been subtracted.
    best, naive = stats.norm.sf(1, scale=[np.sqrt(1 - correlation**2), 1])
    assert best < naive / 2
    assert_all(
        lesson,
        f"falls from {naive:.1%} to {best:.1%}", f"with $x_1$ is {correlation}.",
        "$({}, {})$ for class 0 and $({}, {})$ for class 1".format(*left, *right),
    )  # fmt: skip


def test_the_answers_about_weight_space(lesson):
    left, right = lesson.names.legendre(np.array([0, 3]), 1)[:, 1]
    assert lesson.says(f"rises steadily from −{-left:g} to {right:g}.")
    x, y = lesson.names.line_x, lesson.names.line_y
    three, few, many = (MODEL.given(np.eye(2), x[:m], y[:m])[1] for m in (3, 5, 20))
    mean = MODEL.given(np.eye(2), x[:3], y[:3])[0]
    assert lesson.step("line_y =").printed.splitlines() == [
        f"The {name} has mean {mean[j]:.2f} and sd {three[j, j] ** 0.5:.2f}."
        for j, name in enumerate(["height", "tilt"])
    ]
    assert (
        lesson.says("The sds fall to about half")
        and (np.sqrt(np.diag(few) / np.diag(many)).round() == 2).all()
    )
    for j, name in enumerate(["height", "tilt"]):
        assert lesson.says(f"{few[j, j] ** 0.5:.3f} to {many[j, j] ** 0.5:.3f} for the {name}")
    held = f"{stats.chi2.cdf(np.sum(CIRCLE[0] ** 2), 2):.0%}"
    assert_all(
        lesson,
        f"outline holds {held}", "From 5 examples to 20", f"hold {held} of",
        f"within {stats.norm.isf(0.025):.2f} sds of its mean with probability {held}",
        f"the {held} band", f"does {held} mean {held}?", f"were {MODEL.prior_sd} in the prior",
    )  # fmt: skip


def test_coverage_holds_only_with_both_parts_and_the_right_model(lesson):
    n, shown = lesson.names, lesson.step("by_degree =").value.columns
    assert shown["true function of degree 9"] == ["full band", "noise only"]
    again = [n.coverage(9, degree, np.random.default_rng(1)) for degree in (9, 1)]
    for right, wrong in ((shown["we fit degree 9"], shown["we fit degree 1"]), again):
        assert right[0] == approx(0.95, abs=0.015) and right[1] < 0.8 and max(wrong) < 0.6
    controls = lesson.explorers[3].controls
    most, least = controls["few"].values[-1], controls["degree"].values[0]
    (x, y), (low, high) = (
        n.sample(most),
        mark(lesson.view("error_bars", few=most, degree=least), "95% band").y,
    )
    assert np.mean((y < np.interp(x, GRID, low)) | (y > np.interp(x, GRID, high))) > 0.25
    assert_all(lesson, f"go to {most} examples", f"degree to {least}.", f"above {n.noise_sd}.")
    assert_all(
        lesson,
        "we fit degree {degree} to {few} examples".format(**lesson.explorers[3].values),
        "No. The band is narrow, and many examples lie outside it",
        f"holds about {shown['we fit degree 9'][0]:.0%} of",
        "With the wrong model, both bands fail",
    )  # fmt: skip
