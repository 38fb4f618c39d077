"""Lesson 11's prose and formulas, each against a second method."""

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, special, stats

from support import formulas
from support.curves import DEGREES, GRID, Model, assert_all, basis
from support.formulas import Matrix
from support.lessons import load, mark

MODEL = Model()
W_MAP, SSE = r"\mathbf{w}_\text{MAP}", r"\mathrm{SSE}"


@pytest.fixture(scope="module")
def lesson():
    return load("11")


def test_three_hypotheses(lesson):
    n = lesson.names
    p, q = n.belief[0], n.belief[1:].sum()
    assert lesson.step("errors = [min").value.columns == {
        "": ["Bayes optimal", "MAP", "Gibbs"],
        "probability of being wrong": approx([p, q, 2 * p * q]),
    }
    assert_all(
        lesson,
        "probabilities {}, {} and {}.".format(*n.belief),
        f"probability {p}, so", f"in place of {p}",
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
    picture = lesson.step("three_classifiers").value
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
        f"probability {n.flip} in place of {1 - n.flip}", f"likelihood by {1 / n.flip - 1:.0f}.",
        f"over {n.trial.__defaults__[0]:,} problems",
    )  # fmt: skip


@pytest.mark.parametrize("seed", range(100, 103))
def test_the_vote_gains_most_with_few_examples(lesson, seed):
    few, many = (lesson.names.trial(m, np.random.default_rng(seed)) for m in (3, 40))
    assert few[1:].min() - few[0] > 0.02 > np.ptp(many)
    assert lesson.says("The vote gains most when examples are few")


def test_the_formulas_for_one_weight(lesson):
    n, holds, alpha, beta = lesson.names, lesson.formula_holds, 3, 7
    phi, y, w = n.x[:4], n.y[:4], 0.37
    (mean,), ((variance,),) = n.posterior(phi[:, None], y, alpha, beta)

    def likelihood(w):
        return stats.norm.pdf(y, w * phi, beta**-0.5).prod()

    def prior(w):
        return stats.norm.pdf(w, 0, alpha**-0.5)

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


def test_the_answers_about_the_occam_factor(lesson):
    explorer = lesson.explorers[0]
    (x, y), widths = explorer.values["examples"].T, explorer.controls["width"].values

    def evidence(width, y=y):
        return stats.multivariate_normal(cov=width**2 * np.outer(x, x) + np.eye(2)).pdf(y)

    def slope(width):
        return mark(lesson.view("surviving_share", width=width), "MAP line").y[-1] / 3

    occam = {w: evidence(w) / stats.norm.pdf(y, slope(w) * x).prod() for w in (widths[0], 3, 6)}
    assert slope(6) == approx(slope(3), rel=0.02) and slope(widths[0]) < 0.1
    assert occam[widths[0]] > 0.75 and evidence(widths[0]) < evidence(1) / 5
    assert max(widths, key=lambda width: evidence(width, 0 * y)) == min(widths)
    assert_all(
        lesson,
        f"prior from {explorer.values['width']:g} to {max(widths):g}",
        "Most of the prior survives",
        f"from {occam[3]:.3f} to {occam[6]:.3f}", f"prior sd near {max(widths, key=evidence)}",
        "The narrowest prior",
    )  # fmt: skip


def test_two_weights_by_hand(lesson):
    y, found = np.array([1, 3]), {}
    for name, rows in {"constant": np.ones((2, 1)), "line": np.array([[1, 0], [1, 1]])}.items():
        labels = stats.multivariate_normal(cov=rows @ rows.T + np.eye(2))
        gain = rows.T @ np.linalg.inv(labels.cov)
        mean, covariance = gain @ y, np.eye(len(gain)) - gain @ rows
        fit, evidence = stats.norm.pdf(y, rows @ mean).prod(), labels.pdf(y)
        assert lesson.says(f"| {name} | {fit:.4f} | {evidence / fit:.3f} | {evidence:.4f} |")
        found[name] = evidence, 1 / covariance[0, 0], mean[0] / covariance[0, 0]
    assert lesson.formula_holds("= 0.0965", {r"\text{fit}": fit}, rel=5e-4)
    assert lesson.formula_holds("= 0.165", {r"\text{Occam factor}": evidence / fit}, rel=3e-3)
    assert lesson.step("by_hand =").printed.endswith(f" {evidence:.4f}.\n")
    rival, a, b = found["constant"]
    assert_all(
        lesson,
        f"for the line is {evidence:.4f}", f"Here it is {evidence / rival:.1f}",
        f"$a = {a:.0f}$ and $b = {b:.0f}$", f"mean ${b:.0f}/{a:.0f}$ and variance $1/{a:.0f}$",
        "= ({:.0f}, {:.0f})$".format(*mean), rf"\det\Sigma = {np.linalg.det(covariance):.1f}",
        "predicts {:.0f} and {:.0f}, so the residuals are {:.0f} and {:.0f}".format(
            *rows @ mean, *abs(y - rows @ mean)
        ),
        "$(0, {})$ and $(1, {})$".format(*y),
    )  # fmt: skip


def test_the_other_formulas(lesson):
    x, y = lesson.names.sample(8)
    alpha, beta = MODEL.prior_sd**-2, MODEL.noise_sd**-2
    mean, covariance = MODEL.given(np.eye(2), x, y)
    rows = basis(x, 1)
    log_fit = stats.norm.logpdf(y, rows @ mean, MODEL.noise_sd).sum()
    occam = {r"\text{Occam factor}": np.exp(MODEL.evidence(x, y, 1) - log_fit), r"\alpha": alpha}
    spread = {r"\Sigma": Matrix(covariance)}
    assert lesson.formula_holds(r"\alpha\sqrt", occam | spread | {W_MAP: Matrix(mean)}, rel=1e-6)
    (refitted,), _ = MODEL.given(rows[:1], x[1:], y[1:])
    left_out = {r"\text{held-out residual}": y[0] - refitted, "r_i": y[0] - rows[0] @ mean}
    left_out |= {r"\beta": beta, r"\boldsymbol\phi_i": Matrix(rows[0])}
    assert lesson.formula_holds("held-out", left_out | spread, rel=1e-6)
    one_label = {r"\text{variance}": MODEL.of_labels([3], 7), "d": 7}
    one_label |= {r"\sigma_w": MODEL.prior_sd, r"\sigma": MODEL.noise_sd}
    assert lesson.formula_holds("(d + 1)", one_label) and lesson.says("one label, at $x = 3$")


def test_the_formulas_for_many_weights(lesson):
    n, holds = lesson.names, lesson.formula_holds
    best = optimize.minimize(lambda logs: -Model(*np.exp(logs)).evidence(n.x, n.y, 3), [-1, -2])
    model, design = Model(*np.exp(best.x)), basis(n.x, 3)
    alpha, beta = np.exp(-2 * best.x)
    mean, covariance = model.given(np.eye(4), n.x, n.y)
    both = {r"\alpha": alpha, r"\beta": beta, W_MAP: Matrix(mean)}
    fit = both | {SSE: np.sum((n.y - design @ mean) ** 2), "m": len(n.y)}
    logs = {r"\log p(\mathbf{y} \mid d)": -best.fun, r"\Sigma": Matrix(covariance)}
    assert holds("log Occam", fit | logs, rel=1e-6)
    s = np.linalg.eigvalsh(design.T @ design)
    assert holds("s_k", fit | {r"\log p(\mathbf{y})": -best.fun, "s_k": s}, rel=1e-6)
    variances = {r"\text{prior variance}": 1 / alpha, r"\text{noise variance}": 1 / beta}
    gamma = {r"\gamma": np.sum(beta * s / (alpha + beta * s))}
    assert holds("prior variance", fit | variances | gamma, rel=1e-3)

    picture, axes = (
        lesson.step("figures.empirical_bayes").value,
        {"across": "prior sd", "up": "noise sd"},
    )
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
    each = [n.predict(x, y, degree) for degree in DEGREES]
    values = {
        r"p(y \mid x, D)": np.exp(special.logsumexp(more) - special.logsumexp(logs)),
        r"P(d \mid D)": n.degree_belief,
        r"p(y \mid x, D, d)": [stats.norm.pdf(0.4, m[100], v[100] ** 0.5) for m, v in each],
    }
    assert lesson.formula_holds(r"\sum_d", values)
    shown = lesson.step("def scores").value.columns
    assert shown[""] == ["best degree", "average over degrees"]
    assert_all(
        lesson,
        f"has only {special.softmax(logs).max():.0%}", f"({stats.norm.isf(0.025):.2f} sds each",
        f"best degree leaves out {1 - n.covered[0]:.0%}", f"holds {n.covered[1]:.0%} of",
        f"A {2 * stats.norm.cdf(1.96) - 1:.0%} band should "
        f"leave out {2 * stats.norm.sf(1.96):.0%}",
    )  # fmt: skip
    again = np.array([n.scores(seed) for seed in range(100, 200)])
    errors, covered = again.mean(axis=0).T
    assert lesson.says(f"on {len(again)} such") and n.q == approx(errors, rel=0.3)
    assert errors[0] == approx(errors[1], rel=0.1) and covered[0] < 0.92 < 0.98 < covered[1]


def test_what_the_evidence_says(lesson):
    n, logs = lesson.names, MODEL.evidences(lesson.names.x, lesson.names.y)
    best, last, (low, middle, high) = logs.argmax() + 1, len(logs), n.spreads
    assert (np.diff(n.fit[n.some]) > 0).all() and (np.diff(logs[n.some])[2:] < 0).all()
    lead = logs.max() - logs[-1]
    assert 1e9 < np.exp(lead) < 1e10
    costs = -np.diff(n.occam[:4]).round()
    assert_all(
        lesson,
        f"{n.m} noisy examples of a cubic",
        f"Degree {last} fits them better than degree {best} does",
        f"Degree {np.diff(n.fit[:4]).argmin() + 2} hardly improves the fit",
        f"Degree {np.diff(logs).argmax() + 2} improves the fit by far more",
        f"**A.** Degree {last}", f"**C.** Degree {best}",
        f"Degree {last} has the higher *best*",
        f"degree {low} is too narrow, that of degree {high} is too wide, and degree {middle} has",
        f"sd from {n.prior_sd} to {n.prior_sd / 10}",
        f"Occam factor by about {costs.min():.0f} or {costs.max():.0f}",
        f"degree {best} against {last}, the log of the Bayes factor is "
        f"${logs.max():.1f} - {logs[-1]:.1f} = {lead:.0f}$",
        f"$e^{{{lead:.0f}}}$ is over a billion",
    )  # fmt: skip


def test_the_two_changes_to_try(lesson):
    n = lesson.names
    noise = n.y - n.truth(n.x)
    noisy = Model(noise_sd=1).evidences(n.x, n.truth(n.x) + noise / n.noise_sd)
    wavy = MODEL.evidences(n.x, np.sin(4 * n.x) / 2 + noise)
    assert np.ptp(noisy) < 1.5 and lesson.says("`noise_sd = 1`, the evidence can hardly tell")
    assert lesson.says(f"`np.sin(4 * x) / 2`, and it picks degree {wavy.argmax() + 1}.")


def test_how_often_each_method_picks_the_cubic(lesson):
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
        f"about {min(by_evidence, by_length):.0f} times in 10, or more",
        f"prefers degree {n.held_out.argmin() + 1}, "
        f"whose held-out error is only {1 - n.held_out.min() / n.held_out[2]:.0%} below",
        f"degree 20 its error is {n.ml_held_out[19]:.1f}, and MAP's is {n.held_out[19]:.3f}",
    )  # fmt: skip


def test_the_answers_about_the_width(lesson):
    def logs(sd, m=50):
        return Model(sd).evidences(*lesson.names.sample(m))

    few, narrow, usual = special.softmax(logs(100, 10)), logs(0.01), logs(0.3)
    hidden = DEGREES[usual - usual.max() < lesson.explorers[1].picture.panels[0].y.low]
    assert_all(
        lesson,
        "degrees {} and {} are below".format(*hidden), f"the {len(usual)} degrees",
        "to 1, then 10, then 100", "sd of 100, and go down to 10 examples", "sd of 100 says",
        f"\\log 10 = {np.log(10):.1f}",
        f"the curve falls {'faster' if np.diff(logs(100) - logs(10))[2] < 0 else 'slower'}",
        f"loses {logs(10)[2] - logs(100)[2]:.1f} between 10 and 100",
        f"Degree {few.argmax() + 1}, with posterior probability {few.max():.0%}",
        f"Degree {narrow.argmax() + 1}, but with probability "
        f"only {special.softmax(narrow).max():.0%}",
        f"from {usual.max():.1f} to −{-narrow.max():.1f}",
    )  # fmt: skip
