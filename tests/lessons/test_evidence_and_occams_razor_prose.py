"""Lesson 11's prose and formulas, each against a second method."""

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, special, stats

from support import formulas
from support.curves import DEGREES, GRID, Model, basis
from support.formulas import Matrix
from support.lessons import load, mark

MODEL = Model()
W_MAP, SSE = r"\mathbf{w}_\text{MAP}", r"\mathrm{SSE}"


@pytest.fixture(scope="module")
def lesson():
    return load("11")


def assert_all(lesson, *sayings):
    assert [words for words in sayings if not lesson.says(words)] == []


def test_three_hypotheses(lesson):
    n = lesson.names
    p, q = n.belief[0], n.belief[1:].sum()
    assert lesson.step("chances =").value.columns == {
        "": ["Bayes optimal", "MAP", "Gibbs"],
        "chance of being wrong": approx([p, q, 2 * p * q]),
    }
    votes = {r"P(h \mid D)": n.belief, r"P(y \mid x, D)": n.plus}
    labels = dict.fromkeys([r"P(y \mid x, h)", r"P(y \mid x, h, D)"], n.says_plus)
    assert lesson.formula_holds("one term for each", votes | labels)
    assert_all(
        lesson,
        "probabilities {}, {} and {}.".format(*n.belief), f"Only {p}, so you should say $-$",
        f"together they have probability {q}", f"probability {p}, so", f"in place of {p}",
        f"{p} \\times {q} + {q} \\times {p} = {200 * p * q:.0f}\\%",
    )  # fmt: skip


def test_the_simulated_error_rates_match_an_enumeration(lesson):
    n, rules = lesson.names, lesson.names.rules
    assert len({tuple(rule) for rule in rules}) == 210
    one = np.vstack([np.where(label == rules.T, 0.9, 0.1) for label in (0, 1)])
    likelihood = (one[:, None] * one).reshape(-1, 210)  # every possible pair of examples
    chance = likelihood.mean(axis=1) / 400
    belief = likelihood / likelihood.sum(axis=1, keepdims=True)
    top = np.isclose(belief, belief.max(axis=1, keepdims=True))
    plus = belief @ np.where(rules, 0.9, 0.1)
    says_plus = [plus > 0.5, top @ rules.astype(float) / top.sum(axis=1)[:, None], belief @ rules]
    exact = [chance @ (say * (1 - plus) + (1 - say) * plus).mean(axis=1) for say in says_plus]
    picture = lesson.step("learning_curves").value
    *curves, floor = (
        lesson.plotted(picture, name, across="examples", up="wrong")
        for name in ("Bayes optimal", "MAP", "Gibbs", "label noise")
    )
    two, five = (np.array([each.y[each.x == m].item() for each in curves]) for m in (2, 5))
    assert two == approx(exact, abs=0.015) and list(two) == sorted(two) and floor.y == approx(0.1)
    assert (
        picture.caption
        == "With 5 examples: Bayes optimal {:.0%}, MAP {:.0%}, Gibbs {:.0%}.".format(*five)
    )
    assert_all(
        lesson,
        "with five, it is wrong {:.0%} of the time, MAP {:.0%} and Gibbs {:.0%}".format(*five),
        f"now {rules.shape[1]} long", f"with probability {n.flip}.", f"noise of {n.flip:.0%}",
        f"over {n.trial.__defaults__[0]:,} problems",
    )  # fmt: skip


@pytest.mark.parametrize("seed", range(100, 103))
def test_the_vote_gains_most_with_few_examples(lesson, seed):
    few, many = (lesson.names.trial(m, np.random.default_rng(seed)) for m in (3, 40))
    assert few[1:].min() - few[0] > 0.02 > np.ptp(many)
    assert lesson.says("The vote gains most when examples are few")


def test_one_weight_by_hand(lesson):
    x, y, alpha, beta = np.array([1, 2]), np.array([2, 2]), 4, 1
    (mean,), ((variance,),) = lesson.names.posterior(x[:, None], y, alpha, beta)
    a, b, ml = 1 / variance, mean / variance, np.linalg.lstsq(x[:, None], y)[0].item()
    assert lesson.formula_holds(r"\times (1^2", {"a": a, "b": b})
    bells = {"prior": (0, alpha**-0.5), "likelihood": (ml, 5**-0.5), "posterior": (mean, a**-0.5)}
    for name, (centre, sd) in bells.items():
        bell = lesson.plotted(lesson.pictures[0], name, across="weight", up="height")
        assert bell.y == approx(np.exp(-(((bell.x - centre) / sd) ** 2) / 2), rel=1e-3)
    assert_all(
        lesson,
        f"\\alpha = {alpha}$ and $\\beta = {beta}$", f"$({x[0]}, {y[0]})$ and $({x[1]}, {y[1]})$",
        f"gives $w = {ml:g}$", f"b/a = {mean:.2f}", f"{{a}} = {variance**0.5:.2f}",
        f"{'narrower' if a > alpha else 'wider'} than the prior's {alpha**-0.5}",
        f"pulls it {'towards' if abs(mean) < abs(ml) else 'away from'} zero",
    )  # fmt: skip


def test_the_formulas_for_one_weight(lesson):
    n, holds, alpha, beta = lesson.names, lesson.formula_holds, 3, 7
    phi, y, w = n.x[:4], n.y[:4], 0.37
    (mean,), ((variance,),) = n.posterior(phi[:, None], y, alpha, beta)
    a, b = alpha + beta * phi @ phi, beta * phi @ y
    assert (mean, variance) == approx((b / a, 1 / a))
    assert lesson.says(
        r"$a = \alpha + \beta\sum_i \phi(x_i)^2$ and $b = \beta\sum_i \phi(x_i)\,y_i$"
    )

    def likelihood(w):
        return stats.norm.pdf(y, w * phi, beta**-0.5).prod()

    def prior(w):
        return stats.norm.pdf(w, 0, alpha**-0.5)

    def energy(w):
        return np.log((beta / 2 / np.pi) ** 2 * prior(0) / (likelihood(w) * prior(w)))

    both = {r"\alpha": alpha, r"\beta": beta}
    terms = {"y_i": y, r"\phi(x_i)": phi, "w": w}
    assert holds("(y_i - w", both | terms | {"E": energy})
    assert holds("- b\\,w", {"E": energy, "w": w, "a": a, "b": b, "C": beta / 2 * y @ y})
    square = r"w^2\phi(x_i)^2 - 2w\,\phi(x_i)\,y_i + y_i^2"
    assert lesson.says(square) and formulas.holds(rf"(y_i - w \phi(x_i))^2 = {square}", terms)
    assert holds("e_0", {r"\phi_0": 2, r"\phi_1": 3, "e_0": 5, "e_1": -7})
    assert holds("for the prior", both | {r"\sigma_w": alpha**-0.5, r"\sigma": beta**-0.5})
    evidence = {r"p(\mathbf{y} \mid d)": np.exp(sum(n.fit_and_occam(phi[:, None], y, alpha, beta)))}
    ws, dw = np.linspace(-3, 3, 201, retstep=True)
    densities = {
        r"p(\mathbf{w} \mid \mathbf{y}, d)": stats.norm.pdf(ws, mean, variance**0.5),
        r"p(\mathbf{y} \mid \mathbf{w}, d)": [likelihood(each) for each in ws],
        r"p(\mathbf{w} \mid d)": prior(ws),
    }
    assert holds(r"\int", evidence | densities | {r"\int": r"\sum", r"\mathrm{d}\mathbf{w}": dw})
    words = {
        r"\text{likelihood}": likelihood(w),
        r"\text{prior}": prior(w),
        r"\text{posterior}": stats.norm.pdf(w, mean, variance**0.5),
        r"\text{posterior sd}": variance**0.5,
        r"\text{prior sd}": alpha**-0.5,
        r"p(\mathbf{y} \mid w_\text{MAP})": likelihood(mean),
    }
    for name, height, tex in [
        ("posterior", stats.norm.pdf(0, 0, variance**0.5), "1"),
        ("prior", prior(mean), r"e^{-\alpha w_\text{MAP}^2 / 2}"),
    ]:
        sd = rf"\text{{{name} sd}}"
        tex += rf" / (\sqrt{{2\pi}} \times {sd})"
        peak = {r"\alpha": alpha, r"w_\text{MAP}": mean} if name == "prior" else {}
        assert lesson.says(tex)
        assert formulas.holds(f"h = {tex}", peak | {"h": height, sd: words[sd]})
    assert holds("prior sd", evidence | words | {r"\alpha": alpha, r"w_\text{MAP}": mean})


def test_the_formulas_for_many_weights(lesson):
    n, holds = lesson.names, lesson.formula_holds
    best = optimize.minimize(lambda logs: -Model(*np.exp(logs)).evidence(n.x, n.y, 3), [-1, -2])
    model, design = Model(*np.exp(best.x)), basis(n.x, 3)
    alpha, beta = np.exp(-2 * best.x)
    mean, covariance = model.given(np.eye(4), n.x, n.y)
    both = {r"\alpha": alpha, r"\beta": beta, W_MAP: Matrix(mean)}
    data = {r"\Phi": Matrix(design), r"\mathbf{y}": Matrix(n.y), r"\Sigma": Matrix(covariance)}
    assert holds(r"\alpha I", both | data | {"I": Matrix(np.eye(4))}, rel=1e-6)

    def energy(w):
        w = np.ravel(w)
        return beta / 2 * np.sum((n.y - design @ w) ** 2) + alpha / 2 * w @ w

    weights = {"E": energy, r"\mathbf{w}": Matrix([1, 2, 0, -1]), r"\mathbf{0}": np.zeros(4)}
    assert holds(r"E(\mathbf{w})", both | data | weights, rel=1e-6)
    (centre,), ((ignorance,),) = model.given(basis([1.3], 3), n.x, n.y)
    new = {r"\text{mean}": centre, r"\text{variance}": ignorance + model.noise_sd**2}
    new |= {r"\boldsymbol\phi": Matrix(basis([1.3], 3)[0]), r"\Sigma": Matrix(covariance)}
    assert holds("ignorance", new | {r"\beta": beta, W_MAP: Matrix(mean)}, rel=1e-6)
    fit = both | {SSE: np.sum((n.y - design @ mean) ** 2), "m": len(n.y)}
    logs = {r"\log p(\mathbf{y} \mid d)": -best.fun, r"\Sigma": Matrix(covariance)}
    assert holds("log Occam", fit | logs, rel=1e-6)
    s = np.linalg.eigvalsh(design.T @ design)
    assert holds("s_k", fit | {r"\log p(\mathbf{y})": -best.fun, "s_k": s}, rel=1e-6)
    variances = {r"\text{prior variance}": 1 / alpha, r"\text{noise variance}": 1 / beta}
    gamma = {r"\gamma": np.sum(beta * s / (alpha + beta * s))}
    assert holds("prior variance", fit | variances | gamma, rel=1e-3)

    picture, axes = lesson.step("figures.climb").value, {"across": "prior sd", "up": "noise sd"}
    path, first, rings = (
        lesson.plotted(picture, k, **axes) for k in ("updates", "first guess", "evidence")
    )
    assert (path.x[-1], path.y[-1]) == approx(np.exp(best.x), rel=1e-3)
    assert (path.x[0], path.y[0]) == (first.x[0], first.y[0]) == approx((5, 1))
    on_rings = np.column_stack([rings.x, rings.y])[np.isfinite(rings.x)][::9]
    drops = [-best.fun - Model(*sds).evidence(n.x, n.y, 3) for sds in on_rings]
    assert picture.caption == (
        f"At degree 3, the updates end at a prior sd of {model.prior_sd:.3g} "
        f"and a noise sd of {model.noise_sd:.2g}."
    )
    true_weights = np.linalg.lstsq(basis(GRID, 3), n.truth(GRID))[0]
    assert_all(
        lesson,
        f"from {min(drops):.1f} to {max(drops):.0f} below", f"true noise sd is {n.noise_sd}",
        f"{model.prior_sd:.2f} for the prior sd and {model.noise_sd:.3f} for the noise",
        f"square of {np.linalg.norm(true_weights) / 2:.2f}", f"because {len(n.y)} residuals",
        f"has no $\\phi_{abs(true_weights).argmin()}$",
    )  # fmt: skip


def test_the_vote_of_the_degrees(lesson):
    n, (x, y) = lesson.names, lesson.names.sample(lesson.names.few)
    logs, more = MODEL.evidences(x, y), MODEL.evidences([*x, 1], [*y, 0.4])
    each = [n.predict([1], x, y, degree) for degree in DEGREES]
    values = {
        r"p(y \mid x, D)": np.exp(special.logsumexp(more) - special.logsumexp(logs)),
        r"P(d \mid D)": n.degree_belief,
        r"p(y \mid x, D, d)": [stats.norm.pdf(0.4, m[0], (v[0] + 0.01) ** 0.5) for m, v in each],
    }
    assert lesson.formula_holds(r"\sum_d", values)
    shown = lesson.step("def scores").value.columns
    assert shown[""] == ["best degree", "average over degrees"]
    assert_all(
        lesson,
        f"has only {special.softmax(logs).max():.0%}", f"({stats.norm.isf(0.025):.2f} sds each",
        f"degree's misses {1 - n.covered[0]:.0%} of", f"misses only {1 - n.covered[1]:.0%}",
    )  # fmt: skip
    again = np.array([n.scores(seed) for seed in range(100, 200)])
    errors, covered = again.mean(axis=0).T
    assert lesson.says(f"on {len(again)} such") and n.q == approx(errors, rel=0.3)
    assert errors[0] == approx(errors[1], rel=0.1) and covered[0] < 0.92 < 0.98 < covered[1]


def test_the_answers_about_weight_space(lesson):
    x, y = lesson.names.line_x, lesson.names.line_y
    three, few, many = (MODEL.given(np.eye(2), x[:m], y[:m])[1] for m in (3, 5, 20))
    assert lesson.says(f"lie mostly {'left' if np.median(x[:3]) < 1.5 else 'right'} of the middle")
    assert (
        lesson.says("They about halve")
        and (np.sqrt(np.diag(few) / np.diag(many)).round() == 2).all()
    )
    for j, name in enumerate(["height", "tilt"]):
        assert_all(
            lesson,
            f"{{{three[j, j]:.2g}}} = {three[j, j] ** 0.5:.2f}$ for the {name}",
            f"{few[j, j] ** 0.5:.3f} to {many[j, j] ** 0.5:.3f} for the {name}",
        )
    held = f"{stats.chi2.cdf(np.sum(lesson.names.circle[0] ** 2), 2):.0%}"
    assert_all(
        lesson,
        f"The {three[0, 1]:.4f} is positive", "From 5 examples to 20", f"hold {held} of",
        f"within {stats.norm.isf(0.025):.2f} sds of its mean with probability {held}",
        f"The {held} band", f"does {held} mean {held}?", f"the prior's {MODEL.prior_sd}.",
    )  # fmt: skip


def test_coverage_holds_only_with_ignorance_and_the_right_model(lesson):
    n, shown = lesson.names, lesson.step("too_simple =").value.columns
    assert shown["truth of degree 9"] == ["noise and ignorance", "noise only"]
    again = [n.coverage(9, degree, np.random.default_rng(1)) for degree in (9, 1)]
    for right, wrong in ((shown["we fit degree 9"], shown["we fit degree 1"]), again):
        assert right[0] == approx(0.95, abs=0.015) and right[1] < 0.8 and max(wrong) < 0.6
    controls = lesson.explorers[1].controls
    most, least = controls["few"].values[-1], controls["degree"].values[0]
    (x, y), (low, high) = (
        n.sample(most),
        mark(lesson.view("error_bars", few=most, degree=least), "95% band").y,
    )
    assert np.mean((y < np.interp(x, GRID, low)) | (y > np.interp(x, GRID, high))) > 0.25
    assert_all(lesson, f"go to {most} examples", f"degree to {least}.", f"above {n.noise_sd}.")
    assert_all(
        lesson,
        "we fit degree {degree} to {few} examples".format(**lesson.explorers[1].values),
        "No. The band is narrow, and many examples lie outside it",
        "the band keeps its promise", "With the wrong model, both fail",
    )  # fmt: skip


def test_what_the_evidence_says(lesson):
    n, logs = lesson.names, MODEL.evidences(lesson.names.x, lesson.names.y)
    best, last, (low, middle, high) = logs.argmax() + 1, len(logs), n.spreads
    assert (np.diff(n.fit[n.some]) > 0).all() and (np.diff(logs[n.some])[2:] < 0).all()
    lead = logs.max() - logs[-1]
    assert 1e9 < np.exp(lead) < 1e10
    costs = -np.diff(n.occam[:4]).round()
    assert_all(
        lesson,
        f"Take {n.m} examples of the cubic. Degree {last} fits them better than degree {best} does",
        f"Degree {np.diff(n.fit[:4]).argmin() + 2} buys almost no fit",
        f"Degree {np.diff(logs).argmax() + 2} buys far more",
        "a factor of about 2, a thousand, or over a billion", f"Degree {best}, by over a billion",
        f"degree {low} is too narrow, degree {high} is spread too thin, and degree {middle} wins",
        f"from an sd of {n.prior_sd} to {n.prior_sd / 10}",
        f"costs a factor of 10, which is {np.log(10):.1f}",
        f"Occam factor by about {costs.min():.0f} or {costs.max():.0f}",
        f"degree {best} against {last} its log is ${logs.max():.1f} - {logs[-1]:.1f} = {lead:.0f}$",
        f"$e^{{{lead:.0f}}}$ is over a billion",
        f"at degree {last} it would need ${len(n.ticks)}^{{{last + 1}}}$",
    )  # fmt: skip


def test_the_two_changes_to_try(lesson):
    n = lesson.names
    noise = n.y - n.truth(n.x)
    noisy = Model(noise_sd=1).evidences(n.x, n.truth(n.x) + noise / n.noise_sd)
    wavy = MODEL.evidences(n.x, np.sin(4 * n.x) / 2 + noise)
    assert np.ptp(noisy) < 1.5 and lesson.says("`noise_sd = 1`, the evidence can hardly tell")
    assert lesson.says(f"`np.sin(4 * x) / 2`, and it picks degree {wavy.argmax() + 1}.")


def test_how_often_each_judge_picks_the_cubic(lesson):
    n, picks = lesson.names, []
    for x, y in (n.sample(50, seed) for seed in range(100)):
        designs = [basis(x, 30)[:, : degree + 1] for degree in DEGREES]
        logs = [sum(n.fit_and_occam(design, y)) for design in designs]
        held_out = [n.left_out_error(design, y) for design in designs]
        bits = [sum(n.coding.two_part_length(x, y, degree, n.codes)) for degree in DEGREES]
        picks.append([np.argmax(logs), np.argmin(held_out), np.argmin(bits)])
    by_evidence, by_validation, by_length = np.round(10 * (np.array(picks) == 2).mean(axis=0))
    assert_all(
        lesson,
        f"about {by_validation:.0f} times in 10",
        f"about {min(by_evidence, by_length):.0f} times or more",
        f"prefers degree {n.held_out.argmin() + 1}, "
        f"by only {1 - n.held_out.min() / n.held_out[2]:.0%}",
        f"degree 20 its error is {n.ml_held_out[19]:.1f}, and MAP's is {n.held_out[19]:.3f}",
    )  # fmt: skip


def test_the_answers_about_the_width(lesson):
    def logs(sd, m=50):
        return Model(sd).evidences(*lesson.names.sample(m))

    few, narrow, usual = special.softmax(logs(100, 10)), logs(0.01), logs(0.3)
    hidden = DEGREES[usual - usual.max() < lesson.explorers[2].picture.panels[0].y.low]
    assert_all(
        lesson,
        "degrees {} and {} are off".format(*hidden), f"the {len(usual)} degrees",
        "from 1 to 10 to 100", "sd of 100, and go down to 10 examples", "sd of 100 says",
        f"\\log 10 = {np.log(10):.1f}",
        f"the slope gets {'steeper' if np.diff(logs(100) - logs(10))[2] < 0 else 'flatter'}",
        f"loses {logs(10)[2] - logs(100)[2]:.1f} between 10 and 100",
        f"Degree {few.argmax() + 1}, with {few.max():.0%}",
        f"Degree {narrow.argmax() + 1}, but with only {special.softmax(narrow).max():.0%}",
        f"from {usual.max():.1f} to −{-narrow.max():.1f}",
    )  # fmt: skip
