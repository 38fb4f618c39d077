"""Lesson 12 up to its stopping place, at its own givens and at others, against second methods."""

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, optimize, stats

from bayeslab import network
from bayeslab.figures import training
from support import givens
from support.formulas import Matrix
from support.lessons import LESSONS, Lesson, load, mark
from support.networks import (
    ON_INPUTS,
    assert_all,
    assert_shows_the_examples,
    curve,
    energy,
    jacobian,
    linearised,
)


@pytest.fixture(scope="module")
def lesson():
    return load("12")


@pytest.fixture(scope="module")
def names(lesson):
    return lesson.names


def errors(n):
    """Training and test errors at each precision. Two labels have the noise's mean and variance."""
    inside = np.linspace(-2.5, 2.5, 101)
    labels = n.truth(inside) + np.array([[-n.noise_sd], [n.noise_sd]])
    sets = (n.x, n.y), (inside, labels)
    return np.array([[np.mean((curve(w, x) - y) ** 2) for w in n.best.values()] for x, y in sets])


def check_weight_decay(lesson, alpha):
    n, picture = lesson.names, lesson.view("weight_decay", alpha=alpha)
    ends = [energy(w, n.x, n.y, alpha, n.noise_sd**-2) for w in n.fits[alpha]]
    curves = np.array([curve(w, n.xs) for w in n.fits[alpha]])
    assert_shows_the_examples(lesson, picture)
    for name, shown in [("other starts", curves), ("MAP", curve(n.best[alpha], n.xs))]:
        line = lesson.plotted(picture, name, **ON_INPUTS)
        assert np.allclose(line.x, n.xs) and np.allclose(line.y, shown)
    assert energy(n.best[alpha], n.x, n.y, alpha, n.noise_sd**-2) == approx(min(ends), abs=1e-4)
    for name, each in zip(["training", "test"], both := errors(n)):
        line = lesson.plotted(picture, name, across="precision", up="squared error")
        assert np.allclose([line.x, line.y], [list(n.best), each])
    assert mark(picture, "choice").x == approx(alpha)
    assert lesson.caption("weight_decay", alpha=alpha) == (
        "The training error is {:.3f} and the test error is {:.3f}.\n"
        "The best start ends at an energy of {:.2f}, and the worst at {:.2f}."
    ).format(*both[:, n.alphas.index(alpha)], min(ends), max(ends))


def check_error_bars(lesson, alpha):
    n, picture = lesson.names, lesson.view("error_bars", alpha=alpha)
    w = n.best[alpha]
    sd, _ = linearised(w, n.x, n.y, alpha, n.noise_sd**-2, n.xs)
    assert_shows_the_examples(lesson, picture)
    for name, sds in [("Laplace ± 2 sd", np.outer([-2, 2], sd)), ("MAP", 0)]:
        found = lesson.plotted(picture, name, **ON_INPUTS)
        assert np.allclose(found.x, n.xs) and found.y == approx(curve(w, n.xs) + sds, abs=2e-3)
    assert lesson.caption("error_bars", alpha=alpha) == (
        "The sd is {:.2f} at x = 1.5, {:.2f} at x = 0 and {:.2f} at x = 4."
    ).format(*np.interp([1.5, 0, 4], n.xs, sd))


def test_the_network_and_its_diagram(lesson, names):
    diagram, picture = lesson.pictures[:2]
    places = {m.options["words"]: (m.x[0], m.y[0]) for m in diagram.panels[0].marks[2:]}
    layers = {words: at for at, words in diagram.panels[0].x.ticks.items()}
    assert (places["x"][0], places["h"][0]) == (layers["input"], layers["output"])
    for j in "₁₂₃":
        unit = np.array(places[f"φ{j}"])
        assert unit[0] == layers["hidden units"]
        for words, near in [("× u{}", "x"), ("add b{}, then tanh", f"φ{j}"), ("× v{}", "h")]:
            assert places[words.format(j)] == approx((unit + places[near]) / 2, abs=0.35)
    lines = [lesson.plotted(picture, f"unit {j}", across="input", up="value") for j in (1, 2, 3)]
    steps, rises = np.array([line.y for line in lines]), [np.interp(0, k.y, k.x) for k in lines]
    assert steps == approx(np.tanh(2 * (names.xs - np.array([[-2], [0], [2]]))))
    total = lesson.plotted(picture, "their weighted sum", across="input", up="value")
    v = np.linalg.lstsq(steps.T, total.y)[0]
    assert np.array_equal(total.x, names.xs) and v @ steps == approx(total.y)
    assert_all(
        lesson,
        "rise at −{:.0f}, {:z.0f} and {:.0f}".format(*np.abs(rises)),
        "v = ({:g}, {:g}, {:g})".format(*v), f"W = {3 * names.units + 1}$",
        f"network {len(names.x)} examples", f"standard deviation {names.noise_sd}.",
        f"{names.starts.shape[1]} weights for {len(names.x)}",
        f"only {len(names.x)} examples for {names.W} weights",
        f"\\sigma^2 = {names.noise_sd**2:g}$",
    )  # fmt: skip
    assert names.truth(names.xs) == approx(np.sin(2 * names.xs)) and lesson.says(r"\sin 2x")


def test_the_formulas(lesson, names):
    n, holds, w = names, lesson.formula_holds, names.best[0.1]
    (u, b, v), ((output,), (hidden,)) = w[:-1].reshape(3, -1), n.forward(w, [0.3])
    weights = {"u_j": u, "b_j": b, "v_j": v, "c": w[-1], "x": 0.3}
    assert holds(r"\tanh(u_j", weights | {r"\phi_j(x)": hidden, r"h(x; \mathbf{w})": output})
    both, pair = {r"\alpha": 0.1, r"\beta": n.beta}, w + [[0], [0.01]]
    densities = [
        stats.norm.pdf(n.y, curve(each, n.x), n.noise_sd).prod()
        * stats.norm.pdf(each, 0, 10**0.5).prod()
        for each in pair
    ]
    values = {
        r"E(\mathbf{w})": [n.energy(each, 0.1, n.beta) for each in pair],
        r"\mathrm{SSE}(\mathbf{w})": [np.sum((curve(each, n.x) - n.y) ** 2) for each in pair],
        r"\|\mathbf{w}\|": np.linalg.norm(pair, axis=1),
        r"p(\mathbf{w} \mid D)": np.divide(densities, densities[0]),
    }
    assert holds("so that", both | values)
    parabola = {"E": lambda w: np.cosh(3 * w - 6) - 1, "E''": lambda w: 9 * np.cosh(3 * w - 6)}
    assert holds("E''", parabola | {"A": 9, "w": 2.001, r"w_\text{MAP}": 2}, rel=1e-5)
    g, near = {r"\mathbf{g}(x)": Matrix(jacobian(curve, w, [0.3])[0])}, w + 1e-5 * n.starts[0]
    values = {r"h(x; \mathbf{w})": curve(near, [0.3]), r"h(x; \mathbf{w}_\text{MAP})": output}
    values |= {r"\mathbf{w}": Matrix(near), r"\mathbf{w}_\text{MAP}": Matrix(w)}
    assert holds(r"h(x; \mathbf{w}) \approx", g | values, rel=1e-7)
    curvature, (sd, evidence) = (
        n.hessian(w, 0.1, n.beta),
        linearised(w, n.x, n.y, 0.1, n.beta, [0.3]),
    )
    values = {"G": Matrix(jacobian(curve, w, n.x)), "I": Matrix(np.eye(n.W)), "s^2(x)": sd**2}
    both |= {"A": Matrix(curvature)}
    assert holds(
        r"G^\top", both | g | values | {r"\Sigma": Matrix(np.linalg.inv(curvature))}, rel=1e-6
    )
    values = {r"\log p(D)": evidence, r"E(\mathbf{w}_\text{MAP})": energy(w, n.x, n.y, 0.1, n.beta)}
    assert holds(r"\log p(D)", both | values | {"W": n.W, "m": n.m}, rel=1e-6)
    values = {r"\log p(\mathbf{y} \mid \alpha)": evidence, r"\mathrm{SSE}": n.sse(w), "m": n.m}
    values |= {r"\Sigma": Matrix(np.linalg.inv(curvature)), r"\mathbf{w}_\text{MAP}": Matrix(w)}
    assert holds("Occam", values | {r"\alpha": 0.1, r"\beta": n.beta}, rel=1e-6)


def test_backpropagation_and_the_helpers_twins(lesson, names):
    x, y = names.x, names.y
    for w in names.starts:
        slopes = jacobian(curve, w, x)
        assert names.backpropagate(w, x, y) == approx(slopes.T @ (curve(w, x) - y))
        assert names.backpropagate(w, x[:1], curve(w, x[:1]) - 1) == approx(slopes[0])
        assert names.forward(w, x)[0] == approx(network.outputs(w, x))
    by_c = f"{slopes[0, -1]:g}"
    assert_all(lesson, f"rate {by_c} with $c$", f"and {by_c} with $b_j$", f"error set to {by_c}")
    w = names.starts[0]
    by_u = jacobian(curve, w, x)[:, 0] @ (curve(w, x) - y)
    chain = {"e_i": curve(w, x) - y, "v_j": w[20], r"\phi_j(x_i)": np.tanh(w[0] * x + w[10])}
    chain |= {"x_i": x, r"\frac{\partial\,(\frac12 \mathrm{SSE})}{\partial u_j}": by_u}
    assert lesson.formula_holds(r"\partial", chain, rel=1e-6)
    assert names.measured[0] == approx(by_u, rel=1e-6)
    assert lesson.step("measured =").printed == "They agree: True\n"


def test_ml_fits_meet_at_the_examples_and_part_in_the_gap(lesson, names):
    picture = lesson.pictures[2]
    shown = lesson.plotted(picture, "six ML fits", **ON_INPUTS)
    assert np.allclose(shown.x, names.xs) and np.ptp(shown.y[:, 80]) > 1
    assert shown.y == approx(np.array([curve(w, names.xs) for w in names.ml_fits]))
    assert all(curve(w, names.x) == approx(names.y, abs=1e-5) for w in names.ml_fits)
    assert_all(lesson, "All six pass through every noisy example. In the gap they disagree")
    assert picture.caption == "The worst of the six has SSE = 0.00."
    assert 0.3 < names.sse(names.descended) < 0.5 and lesson.says("too early, as our plain descent")


def test_training_does_not_hang_on_rounding_error(names):
    """Starts that are off by a thousand rounding errors give the same curves."""
    nudged = names.starts * (1 + 1e-13 * np.random.default_rng(0).standard_normal((6, 31)))
    for alpha, stored in {0: names.ml_fits, 0.1: names.fits[0.1], 1: names.fits[1]}.items():
        for start, w in zip(nudged, stored):
            again = names.fit(start, alpha, 25)
            assert curve(again, names.xs) == approx(curve(w, names.xs), abs=1e-3)
    for alpha, fits in names.fits.items():  # of the starts that tie, the first is taken
        energies = np.array([names.energy(w, alpha, 25) for w in fits])
        assert names.best[alpha] is fits[np.argmax(energies < energies.min() + 1e-6)]


@pytest.mark.parametrize("alpha", [0.01, 0.1, 0.5, 20])
def test_the_explorers_of_the_prior(lesson, alpha):
    check_weight_decay(lesson, alpha)
    check_error_bars(lesson, alpha)


def test_the_answers_about_weight_decay(lesson, names):
    picture, (on_examples, test) = lesson.view("weight_decay", alpha=names.alpha), errors(names)
    assert (
        min(np.diff(on_examples)) > 0
        and np.ptp(mark(picture, "other starts").y, axis=0).max() < 1e-3
    )
    end, truth = mark(picture, "MAP"), mark(picture, "true function").y[-1]
    weak = 0.01
    ends = [energy(w, names.x, names.y, weak, 25) for w in names.fits[weak]]
    assert_all(
        lesson,
        "The training error only rises", f"from −{-names.inside[0]} to {names.inside[-1]}, gap",
        f"from {test[0]:.3f} to about {min(test):.2f}, then climbs to {test[-1]:.3f}",
        f"{names.alpha}$ they all give the same curve",
        f"Does that make it right at $x = {end.x[-1]:g}$",
        f"at $x = {end.x[-1]:g}$ the curve is {'below' if end.y[-1] < 0 else 'above'} zero",
        f"the true function is near {truth:.0f}.", f"\\alpha = {weak}$, do all six",
        f"energy of {min(ends):.2f}, and others are stuck at {max(ends):.2f}",
    )  # fmt: skip

    def gradient(w):
        return 25 * (curve(w, names.x) - names.y) @ jacobian(curve, w, names.x) + weak * w

    worst = names.fits[weak][np.argmax(ends)]  # a true local minimum
    hessian = [(gradient(worst + h) - gradient(worst - h)) / 2e-5 for h in 1e-5 * np.eye(31)]
    assert abs(gradient(worst)).max() < 1e-4 and np.linalg.eigvalsh(hessian).min() > 0


@pytest.mark.parametrize("count", [5, 200])
def test_one_weight_against_quadrature(lesson, names, count):
    x, y, alpha = names.tiny_x[:count], names.tiny_y[:count], 0.25

    def height(w):
        return 12.5 * np.sum((np.tanh(w * x) - y) ** 2) + alpha * w**2 / 2

    peak = optimize.minimize_scalar(height, (1, 2)).x
    h = np.tanh(peak * x)
    curvature = 25 * np.sum(x**2 * (1 - h**2) * (1 - h**2 - 2 * h * (h - y))) + alpha
    total = integrate.quad(lambda w: np.exp(height(peak) - height(w)), -3, 15, points=[peak])[0]
    picture = lesson.view("one_weight", count=count)
    w = mark(picture, "exact", 1).x
    rises = {
        "exact": np.array([height(each) for each in w]) - height(peak),
        "Laplace": curvature / 2 * (w - peak) ** 2,
    }
    exact, laplace = np.exp(-rises["exact"]) / total, stats.norm.pdf(w, peak, curvature**-0.5)
    for name, density in [("exact", exact), ("Laplace", laplace)]:
        left, right = (
            lesson.plotted(picture, name, across="weight", up=up) for up in ("energy", "density")
        )
        assert np.array_equal(left.x, w) and np.array_equal(right.x, w)
        assert np.minimum(left.y, 6) == approx(np.minimum(rises[name], 6), abs=0.05)
        assert right.y == approx(density * total, abs=0.01)
    shared = f"{np.trapezoid(np.minimum(exact, laplace), w):.0%}"
    caption = lesson.caption("one_weight", count=count)
    assert caption == f"The two densities share {shared} of their area."
    assert (exact > laplace)[w > peak + 2.33 * curvature**-0.5][:20].all()
    assert_all(lesson, f"{shared} with {count}", f"\\alpha = {alpha}$", "too low on the right")
    if count == 200:
        assert lesson.says(f"The true weight is {round(peak * 2) / 2}")
        assert lesson.caption("one_weight", count=1) > lesson.caption("one_weight", count=5)


@pytest.mark.parametrize("seed", range(1, 5))
def test_other_samples_overfit_and_have_wider_error_bars_away_from_the_data(names, seed):
    x, inside = names.x, names.inside
    y = np.sin(2 * x) + 0.2 * np.random.default_rng(seed).standard_normal(16)
    ml, decayed = (
        network.fit(names.starts[1], x, y, prior_precision=alpha, noise_precision=25)
        for alpha in (0, 0.3)
    )
    squared = [np.mean((curve(w, inside) - np.sin(2 * inside)) ** 2) for w in (ml, decayed)]
    assert squared[0] > squared[1]
    sd, _ = linearised(decayed, x, y, 0.3, 25, np.array([1.5, 0, -4, 4]))
    assert sd[1:].min() > sd[0]


def test_the_two_changes_to_try(lesson, names):
    def middle_and_evidence(x, units):
        y = names.y - np.sin(2 * names.x) + np.sin(2 * x)
        starts = np.random.default_rng(0).standard_normal((3, 3 * units + 1))
        fits = [network.fit(w, x, y, prior_precision=0.1, noise_precision=25) for w in starts]
        return linearised(min(fits, key=lambda w: energy(w, x, y, 0.1, 25)), x, y, 0.1, 25, [0])

    sd, evidence = middle_and_evidence(names.x, 10)
    closed = np.append(np.linspace(-2.5, 0, 8), np.linspace(0, 2.5, 8))
    assert middle_and_evidence(closed, 10)[0] < sd / 3 and lesson.says("`gap = 0`, the error bars")
    assert middle_and_evidence(names.x, 1)[1] < evidence - 30 and lesson.says(
        "`units = 1`, the net"
    )


def test_a_start_that_does_not_settle_is_left_out_and_counted(capsys):
    def fit(start, alpha, beta):
        if start == "stuck" or alpha < 0.01:
            raise ValueError("the weights did not settle")
        return start

    assert training.from_each_start(fit, ["stuck", "fine"], 1, 25) == ["fine"]
    assert capsys.readouterr().out == "At α = 1, only 1 of 2 starts settled.\n"
    fits = training.at_each_alpha(fit, ["stuck", "fine"], 0.7, 25)
    assert min(fits) == 0.01 and fits[0.7] == ["fine"]
    with pytest.raises(ValueError, match=r"^alpha is too small"):
        training.at_each_alpha(fit, ["fine"], 0.002, 25)


def check_throughout(**edits):
    may_leave = ["other starts", "training", "exact"]  # an energy soon climbs out
    lesson = givens.varied("12", may_leave, hmc_draws=50, **edits)
    n = lesson.names
    assert (len(n.x), len(n.w_map)) == (n.m, 3 * n.units + 1) and abs(n.x).min() == approx(n.gap)
    exact = mark(lesson.view("one_weight"), "exact", 1)
    assert exact.y.max() == 1 and 0 < exact.y.argmax() < len(exact.y) - 1
    check_weight_decay(lesson, n.alpha)
    check_error_bars(lesson, n.alpha)
    _, evidence = linearised(n.best[n.alpha], n.x, n.y, n.alpha, n.beta, [0])
    assert n.evidences[n.alphas.index(n.alpha)] == approx(evidence, rel=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("seed", givens.SEEDS[:-1] or [0])  # one fewer: this lesson is slow
def test_other_givens(seed):
    rng = np.random.default_rng(seed)
    scale, level, speed = rng.uniform([0.3, -2, 0.3], [3, 2, 3])
    check_throughout(
        truth=lambda x: level + scale * np.cos(speed * x),
        m=int(rng.integers(4, 50)),
        noise_sd=10 ** rng.uniform(-1.3, 0),
        gap=rng.uniform(0, 1.8),
        units=int(rng.integers(1, 14)),
        alpha=10 ** rng.uniform(-2, 2),
        fn_cost=10 ** rng.uniform(-1, 2),
        seed=seed + 1,
    )


@pytest.mark.slow
def test_both_suggested_changes_reach_every_picture():
    check_throughout(gap=0, units=1)


@pytest.mark.parametrize(
    ("name", "value"),
    [("noise_sd", 0), ("m", 2.5), ("units", 0), ("gap", 3), ("hmc_draws", 1), ("truth", np.exp)],
)
def test_givens_that_make_no_sense_are_named(name, value):
    with pytest.raises(ValueError, match=rf"^{name}\b"):
        Lesson(LESSONS["12"], **{name: value})
