"""Every formula of the revision pages is worked out from its TeX, on a small case of its own."""

import re

import nbformat
import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

from bayeslab import bayes, linear
from support.formulas import Matrix, holds
from support.lessons import LESSONS, load

RNG = np.random.default_rng(13)
PRIOR, LIKELIHOOD = np.array([0.5, 0.3, 0.2]), np.array([0.1, 0.4, 0.9])
POSTERIOR = bayes.posterior(PRIOR, LIKELIHOOD)
PHI, Y, ALPHA, BETA = RNG.normal(size=(6, 2)), RNG.normal(size=6), 0.7, 3.0
NOISE_SD, PRIOR_SD = BETA**-0.5, ALPHA**-0.5


def updating():
    evidence = PRIOR[0] * LIKELIHOOD[0] / POSTERIOR[0]
    parts = {"P(h)": PRIOR, r"P(D \mid h)": LIKELIHOOD}
    yield "01", "Bayes' rule", {**parts, r"P(h \mid D)": POSTERIOR, "P(D)": evidence}
    yield "01", "Evidence, marginal", {**parts, "P(D)": evidence}
    odds = {}
    for n in (1, 2):
        odds |= {rf"P(h_{n} \mid D)": POSTERIOR[n], rf"P(D \mid h_{n})": LIKELIHOOD[n]}
    yield "01 08", "Odds", odds | {"P(h_1)": PRIOR[1], "P(h_2)": PRIOR[2]}
    best = {r"h_\text{MAP}": POSTERIOR.argmax(), r"\arg\max_h": np.argmax}
    yield "01", "Maximum a", best | {r"P(h) P(D \mid h)": PRIOR * LIKELIHOOD}
    likeliest = {r"h_\text{ML}": bayes.posterior([1 / 3] * 3, LIKELIHOOD).argmax()}
    yield "01", "Maximum lik", likeliest | {r"\arg\max_h": np.argmax, r"P(D \mid h)": LIKELIHOOD}
    survivor = bayes.posterior([0.2] * 5, [1, 0, 1, 1, 0])[0]
    yield "02", "Version", {r"P(h \mid D)": survivor, r"\mathrm{VS}": 3}
    length = -np.log2(POSTERIOR * evidence)
    yield "06", "Minimum description", {**parts, r"\ell": length}
    votes = np.array([0.9, 0.2, 0.6])
    joint = (PRIOR * LIKELIHOOD)[:, None] * np.column_stack([votes, 1 - votes])
    predicted = {r"P(y \mid x, D)": joint[:, 0].sum() / joint.sum(), r"P(y \mid x, h)": votes}
    yield "07", "Prediction", predicted | {r"P(h \mid D)": POSTERIOR}


def fitting():
    yield "03", "Bias", {r"\mathbb{E}": np.mean, r"\bar h": Y.mean(), "h": Y, "f": 0.4}
    sums = {r"\mathrm{SSE}": Y @ Y, "m": len(Y)}
    log_likelihood = stats.norm(0, 0.7).logpdf(Y).sum()
    yield "04", "ML is", sums | {r"p(\mathbf{y} \mid h)": np.exp(log_likelihood), r"\sigma": 0.7}
    yield "04", "Loss of", {r"\text{loss}": abs(Y) + np.log(2), "p(r)": stats.laplace.pdf(Y)}
    yield "04", "ML noise", sums | {r"\sigma_\text{ML}": stats.norm.fit(Y, floc=0)[1]}
    yield "05", "Sigmoid", {"p": special.expit(Y), "z": Y}
    labels, w = (Y > 0) * 1, np.array([0.3, -0.8])

    def cost(w):
        return -stats.bernoulli(special.expit(PHI @ w)).logpmf(labels).sum()

    examples = {"p_i": special.expit(PHI @ w), "y_i": labels}
    yield "05", "Cross-entropy**", examples | {"E": cost(w)}
    slope = optimize.approx_fprime(w, cost)
    yield "05", "Cross-entropy's", examples | {r"\nabla E": slope, r"\mathbf{x}_i": PHI.T}


def gaussian_posteriors():
    # By conditioning the joint Gaussian of the weights and the labels: no precision is formed.
    spread = PHI @ PHI.T / ALPHA + np.eye(len(Y)) / BETA
    gain = np.linalg.solve(spread, PHI).T / ALPHA
    mean, covariance = gain @ Y, (np.eye(2) - gain @ PHI) / ALPHA
    assert linear.log_evidence(
        PHI, Y, prior_precision=ALPHA, noise_precision=BETA
    ) == pytest.approx(log_evidence := stats.multivariate_normal(cov=spread).logpdf(Y))
    w, after = np.array([0.3, -0.8]), stats.multivariate_normal(mean, covariance)
    least = np.sum((Y - PHI @ mean) ** 2) + ALPHA / BETA * mean @ mean
    energy = least + 2 * (after.logpdf(mean) - after.logpdf(w)) / BETA
    ridge = {"E": energy, r"\mathrm{SSE}": np.sum((Y - PHI @ w) ** 2), r"\mathbf{w}": w}
    sds = {r"\sigma": NOISE_SD, r"\sigma_w": PRIOR_SD}
    yield "06 12", "MAP is ridge", ridge | sds | {r"\lambda": ALPHA / BETA}
    shared = {r"\Sigma": Matrix(covariance), r"\alpha": ALPHA, r"\beta": BETA}
    shared |= {"I": Matrix(np.eye(2)), r"\mathbf{w}_\text{MAP}": Matrix(mean)}
    yield (
        "10",
        "Gaussian posterior",
        shared | sds | {r"\Phi": Matrix(PHI), r"\mathbf{y}": Matrix(Y)},
    )
    variance = w @ w / ALPHA + 1 / BETA - w @ gain @ PHI @ w / ALPHA
    at_x = {r"\text{variance}": variance, r"\boldsymbol\phi": Matrix(w)}
    yield "10", "A prediction's", shared | at_x
    fit = {
        r"p(\mathbf{y} \mid \mathbf{w}_\text{MAP})": stats.norm(PHI @ mean, NOISE_SD).pdf(Y).prod()
    }
    yield "11", "Evidence: fit", shared | fit | {r"p(\mathbf{y})": np.exp(log_evidence)}
    yield (
        "12",
        "Laplace approx",
        shared | {"G": Matrix(PHI), "A": Matrix(np.linalg.inv(covariance))},
    )  # exact for a linear network
    averaged = integrate.quad(lambda z: special.expit(z) * stats.norm.pdf(z, 1.5, 2), -20, 20)[0]
    score = {r"z_\text{MAP}": 1.5, "s": 2, r"\mathrm{sigmoid}": special.expit}
    yield "12", "Moderated", score | {"p": averaged}


def training():
    w = np.linalg.lstsq(PHI, Y)[0]
    columns = {r"\Phi": Matrix(PHI), r"\mathbf{w}": Matrix(w), r"\mathbf{y}": Matrix(Y)}
    yield "03 06", "Normal", columns
    others = [np.linalg.lstsq(np.delete(PHI, i, 0), np.delete(Y, i))[0] for i in range(len(Y))]
    leverages = np.diag(PHI @ np.linalg.pinv(PHI))  # they give the same error with no refitting
    error = np.mean(((Y - PHI @ w) / (1 - leverages)) ** 2)
    held_out = {"h_{-i}(x_i)": (PHI * others).sum(axis=1), "y_i": Y, "m": len(Y)}
    yield "03", "Cross-validation", held_out | {r"\text{error}": error}
    # On E = 2 (w - 3)², whose slope at 5 is 8, a rate of 1/4 reaches the minimum in one step.
    step = {r"\mathbf{w}_\text{new}": 3, r"\mathbf{w}": 5, r"\eta": 0.25, r"\nabla E": 8}
    yield "04", "Gradient descent", step
    x, u, v = PHI[:, 0], 0.6, -1.3
    (slope,) = optimize.approx_fprime(u, lambda u: np.sum((v * np.tanh(u * x) - Y) ** 2) / 2)
    unit = {r"\phi_j(x_i)": np.tanh(u * x), "e_i": v * np.tanh(u * x) - Y, "v_j": v, "x_i": x}
    yield "12", "Backprop", unit | {r"\frac{\partial E}{\partial u_j}": slope}

    def energy(w):
        return (BETA * np.sum((Y - PHI @ w) ** 2) + ALPHA * np.dot(w, w)) / 2

    mixed = energy([1, 1]) - energy([1, 0]) - energy([0, 1]) + energy([0, 0])
    entry = {"A_{jk}": (ALPHA * np.eye(2) + BETA * PHI.T @ PHI)[0, 1]}
    yield "12", "Hessian", entry | {r"\frac{\partial^2 E}{\partial w_j \partial w_k}": mixed}


def counting():
    def moment(power, a, b, k, m):
        return integrate.quad(
            lambda t: t ** (a - 1 + k + power) * (1 - t) ** (b - 1 + m - k), 0, 1
        )[0]

    mean, square = (moment(n, 3, 2, 4, 11) / moment(0, 3, 2, 4, 11) for n in (1, 2))
    total = mean * (1 - mean) / (square - mean**2) - 1  # a Beta's a + b, from its moments
    new = {"a'": mean * total, "b'": (1 - mean) * total}
    yield "08", "Conjugate", new | {"a": 3, "b": 2, "k": 4, "m": 11}
    yield "08", "Next flip", new | {r"P(\text{heads} \mid D)": mean}
    each = np.array([[0.6, 0.2], [0.1, 0.5], [0.3, 0.9]])
    in_turn = bayes.posterior(bayes.posterior(PRIOR, each[:, 0]), each[:, 1])
    yield "09", "Naive", {r"P(c \mid \mathbf{x})": in_turn, "P(c)": PRIOR, r"P(x_j \mid c)": each}
    k = np.array([3, 0, 2])
    flat = stats.dirichlet(k + 1).mean()
    yield "09", "Laplace smoothing", {r"P(x_j \mid c)": flat, "k": k, "m_c": 5, "V": 3}
    slope = np.diff(stats.norm(3, 1.5).logpdf([0, 1]) - stats.norm(-1, 1.5).logpdf([0, 1]))
    yield "09", "A feature's", {"w_j": slope, r"\mu_1": 3, r"\mu_0": -1, r"\sigma": 1.5}


def deciding():
    loss, risk = RNG.random((4, 3)), r"R(a_i \mid x)"
    averages = np.average(loss, axis=1, weights=PRIOR * LIKELIHOOD)
    yield "07", "Conditional", {risk: averages, "L_{ij}": loss, r"P(c_j \mid x)": POSTERIOR}
    yield "07", "Minimum error", {risk: (1 - np.eye(3)) @ POSTERIOR, r"P(c_i \mid x)": POSTERIOR}
    x, width = np.linspace(-9, 9, 18_001, retstep=True)
    joint = stats.norm([[-1], [1]]).pdf(x) / 2
    strips = {
        r"\int": r"\sum",
        "dx": width,
        "p(x)": joint.sum(axis=0),
        r"\min_i": lambda r: r.min(0),
    }
    yield (
        "07",
        "Bayes risk",
        strips | {"R^*": stats.norm.cdf(-1), risk: joint / joint.sum(axis=0)},
    )


CASES = [*updating(), *fitting(), *gaussian_posteriors(), *counting(), *deciding(), *training()]
TEXT = "\n".join(load("14").texts.values())
RULES = ["Best estimate", "Threshold", "Reject", "Bayes decision", "Credible"]


def entries():
    """For each entry: its names, lessons, formula and assumptions."""
    return re.findall(r"(?m)^- \*\*(.+)\*\* \((.+?)\): (.+)\. \*(.+)\.\*$", TEXT)


def entry(name, lessons):
    """The formula and the assumptions of the entry that starts with `name`."""
    found = (each for each in entries() if f"{each[0]}**".startswith(name))
    ((names, linked, formula, assumes),) = found
    links = ", ".join(f"[{n}]({LESSONS[n].name})" for n in lessons.split())
    assert linked == links, names
    return formula, assumes


def is_true(words, values):
    """Whether each relation between dollars holds, given those of `values` that it mentions."""
    relations = [
        each
        for each in re.findall(r"\$(.*?)\$", words)
        if re.search(r"[=<>]|\\approx|\\propto", each)
    ]
    tex = r" \quad ".join(relations)
    used = {piece: value for piece, value in values.items() if piece in tex.replace(r"\,", " ")}
    return holds(tex, used, rel=0.01 if "sigmoid" in tex else 1e-5)


@pytest.mark.parametrize("lessons, name, values", CASES, ids=[each[1] for each in CASES])
def test_the_formula_holds(lessons, name, values):
    assert is_true(" ".join(entry(name, lessons)), values)


def test_the_two_rules_choose_the_action_of_least_risk():
    treat, refer = entry("Threshold", "07")[0], entry("Reject", "07")[0]
    assert treat.startswith("treat if") and refer.startswith("refer if")
    for p in np.arange(0.005, 1, 0.01):
        values = {r"P(\text{ill} \mid x)": p, r"L_\text{FP}": 2, r"L_\text{FN}": 7}
        assert is_true(treat, values) == (2 * (1 - p) < 7 * p)
        values = {r"\max_j": np.max, r"P(c_j \mid x)": [p, 1 - p], "r": 0.6, "L": 3}
        assert is_true(refer, values) == (min(3 * p, 3 * (1 - p)) > 0.6)


def test_each_loss_is_beside_its_estimate():
    listed = re.findall(r"the (\w+) for (\S+) loss", entry("Best estimate", "08")[0])
    pairs = [(loss, estimate) for estimate, loss in listed]
    theta, posterior = np.arange(0.0025, 1, 0.005), stats.beta(2, 8)
    miss = abs(theta[:, None] - theta)
    costs = {"squared": miss**2, "absolute": miss, "all-or-nothing": miss > 0}
    values = {"mean": posterior.mean(), "median": posterior.median(), "mode": 1 / 8}
    assert [loss for loss, _ in pairs] == list(costs)
    for loss, estimate in pairs:
        best = theta[(costs[loss] @ posterior.pdf(theta)).argmin()]
        assert best == pytest.approx(values[estimate], abs=0.003)


def test_the_definitions_in_words():
    assert entry("Bayes decision", "07")[0] == r"take the $a_i$ of least $R(a_i \mid x)$"
    assert entry("Credible", "08")[0] == "holds a stated share of the posterior"


def test_no_entry_is_left_unchecked():
    assert TEXT.count("\n- ") == len(entries()) == len(CASES) + len(RULES)
    assert load("14").says(r"$p \approx \mathrm{sigmoid}(z_\text{MAP} / \sqrt{1 + \pi s^2 / 8})$")


def test_the_glossary_is_in_order_and_each_term_is_in_the_lesson_that_it_names():
    def plain(text):
        return " ".join(re.sub(r"[*]", "", text).lower().replace("-", " ").split())

    rows = re.findall(r"(?m)^\| \*\*(.+?)\*\* \| .+ \| \[(\d\d)\]", TEXT)
    terms = [term.lower() for term, _ in rows]
    assert len(terms) > 60 and terms == sorted(terms)
    texts = {
        number: plain(" ".join(c.source for c in nbformat.read(path, 4).cells))
        for number, path in LESSONS.items()
    }
    # The name of the kind, as in "Bernoulli distribution", may be left out.
    words = [(re.sub(" (distribution|uncertainty|noise)$", "", plain(t)), n) for t, n in rows]
    assert [(term, number) for term, number in words if term not in texts[number]] == []
