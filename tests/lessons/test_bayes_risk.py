"""Lesson 07's numbers, claims and pictures, against published values and second methods."""

import itertools
import re
from fractions import Fraction

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, special, stats

from support import formulas, givens
from support.lessons import LESSONS, Lesson, load, mark, titles

RISK = {"across": "marker", "up": "conditional risk"}


@pytest.fixture(scope="module")
def lesson():
    return load("07")


class Clinic:
    """The same problem from scipy's Gaussians, with all four cells of the loss matrix."""

    def __init__(self, ill=0.2, mu=1, loss=((0, 10), (1, 0))):
        self.prior, self.mu, self.loss = np.array([1 - ill, ill]), mu, np.array(loss)

    def densities(self, x):
        return stats.norm.pdf(np.asarray(x)[..., None], [-self.mu, self.mu])

    def posterior(self, x):
        return special.softmax(np.log(self.prior * self.densities(x)), axis=-1)

    def treated(self, t):
        return stats.norm.sf(np.asarray(t)[..., None], [-self.mu, self.mu])

    def risk(self, t):
        return ((1 - self.treated(t)) * self.loss[0] + self.treated(t) * self.loss[1]) @ self.prior

    def wrong(self, t):
        return abs(self.treated(t) - [0, 1]) @ self.prior

    def best(self):
        saved = np.log(abs(self.loss[0] - self.loss[1]) * self.prior)
        logs = lambda t: saved + stats.norm.logpdf(t, [-self.mu, self.mu])  # noqa: E731
        return optimize.brentq(lambda t: logs(t)[1] - logs(t)[0], -200, 200)


def assert_all(lesson, *sayings):
    assert [words for words in sayings if not lesson.says(words)] == []


def check_the_quick_test(lesson, c):
    """Patient by patient, with no arrays. Returns each rule's risk."""
    test, actions = lesson.names.quick_test.tolist(), ["discharge", "treat"]
    beliefs, risks, rules = (
        lesson.step(piece).value.columns
        for piece in ("after_test =", "def conditional_risks", "all_rules =")
    )
    assert beliefs["result x"] == risks["result x"] == ["low", "middle", "high"]
    for x, (if_healthy, if_ill) in enumerate(test):
        healthy, ill = c.prior[0] * if_healthy, c.prior[1] * if_ill
        p = ill / (healthy + ill)
        names = "P(healthy and x)", "P(ill and x)", "P(x)", "P(ill | x)"
        assert [beliefs[name][x] for name in names] == approx([healthy, ill, healthy + ill, p])
        for action, row in zip(actions, c.loss):
            assert risks[f"R({action} | x)"][x] == approx(row[0] * (1 - p) + row[1] * p)
    shown = dict(zip(zip(rules["if low"], rules["if middle"], rules["if high"]), rules["risk"]))
    expected = {
        rule: sum(
            c.prior[j] * test[x][j] * c.loss[actions.index(rule[x]), j]
            for x, j in itertools.product(range(3), range(2))
        )
        for rule in itertools.product(actions, repeat=3)
    }
    assert shown == approx(expected) and min(np.diff(rules["risk"])) > -1e-8
    chosen = lesson.names.bayes_action(lesson.names.after_test, c.loss)
    assert expected[tuple(actions[each] for each in chosen)] == approx(rules["risk"][0])
    return expected


def check_the_opening(lesson, c):
    check_the_quick_test(lesson, c)
    risks, x = lesson.pictures[1], lesson.names.xs
    for j, name in enumerate(["healthy", "ill"]):
        posterior = lesson.plotted(risks, name, across="marker", up="posterior probability")
        assert posterior.y == approx(c.posterior(posterior.x)[:, j])
        assert lesson.step("actions = [").value.columns[name] == list(c.loss[:, j])
    each = c.loss @ c.posterior(x).T
    for name, risk in zip(["discharge", "treat", "least"], [*each, each.min(axis=0)]):
        line = lesson.plotted(risks, name, **RISK)
        assert np.allclose([line.x, line.y], [x, risk]) and not line.role.startswith("class")
    assert lesson.step("Treat when").printed == f"Treat when x > {c.best():z.4f}\n"
    for p, action in zip(*lesson.step("p_ill =").value.columns.values()):
        is_doubtful = min(p, 1 - p) > lesson.names.referral_cost
        assert action == ("refer" if is_doubtful else "treat" if p > 0.5 else "discharge")
    least, n = c.risk(c.best()), lesson.names
    assert lesson.step("def rates").printed == f"The Bayes risk is {least:.4f}\n"
    # By quadrature and by simulation, neither of which knows about thresholds.
    x, width = np.linspace(-c.mu - 9, c.mu + 9, 40_001, retstep=True)
    summed = n.conditional_risks(c.prior * c.densities(x), c.loss).min(axis=1).sum() * width
    assert summed == approx(least, abs=1e-6 * abs(c.loss).max())
    rng = np.random.default_rng(0)
    classes = (rng.random(200_000) < c.prior[1]).astype(int)
    taken = n.bayes_action(c.posterior(rng.normal(c.mu * (2 * classes - 1))), c.loss)
    losses = c.loss[taken, classes]
    assert abs(losses.mean() - least) < 4 * stats.sem(losses) + 2e-5 * abs(c.loss).max()


def check_a_threshold(lesson, c, t, **problem):
    picture, always = lesson.view("beat_the_risk", t=t, **problem), c.prior @ np.diag(c.loss)
    extra, least = abs(c.loss[0] - c.loss[1]) * c.prior, c.risk(c.best())
    left, right = {"across": "marker", "up": "loss ×"}, {"across": "threshold", "up": "risk"}
    for j, (name, area) in enumerate([("healthy", "false positives"), ("ill", "false negatives")]):
        curve, band = (lesson.plotted(picture, each, **left) for each in (name, area))
        assert curve.y == approx(extra[j] * c.densities(curve.x)[:, j])
        ends = c.treated(curve.x[[-1, 0][j]])[j] - c.treated(t)[j]
        assert np.trapezoid(band.y[1], band.x[1]) == approx(
            extra[j] * abs(ends), abs=extra[j] / 5e3
        )
    strips = 3e-6 * abs(c.loss).max()  # the error of adding up strips
    for name in ("risk", "yours"):
        found = lesson.plotted(picture, name, **right)
        assert found.y == approx(c.risk(found.x), abs=strips)
    assert found.x == [t]
    assert lesson.plotted(picture, "Bayes risk", **right).y == approx(least, abs=strips)
    words = picture.panels[0].marks[-1].options.get("words", "")
    beyond = c.best() < -c.mu - 3, c.best() > c.mu + 3
    assert ("left: treat" in words, "right: dis" in words) == beyond
    unshaded = f" Right decisions alone would cost {always:.4f}, which is not shaded."
    caption = re.fullmatch(
        rf"Treating above {t:.2f}, your risk is (\S+)\. The Bayes risk is (\S+)\. "
        rf"You are wrong about {c.wrong(t):.1%} of patients\.{unshaded if always else ''}",
        lesson.caption("beat_the_risk", t=t, **problem),
    )
    assert [*map(float, caption.groups())] == approx([c.risk(t), least], abs=5e-5 + strips)


def check_the_roc(lesson, c, **setting):
    picture, t = lesson.view("costs_and_priors", **setting), c.best()
    left, right = (
        {"across": "marker", "up": "density"},
        {"across": "false positive", "up": "true positive"},
    )
    for j, name in enumerate(["healthy", "ill"]):
        found = lesson.plotted(picture, name, **left)
        assert found.y == approx(c.densities(found.x)[:, j])
    assert lesson.plotted(picture, "Bayes threshold", **left).x == approx(t, abs=1e-9)
    words = picture.panels[0].marks[-1].options.get("words", "")
    assert ("left: treat" in words, "right: dis" in words) == (t < -c.mu - 3, t > c.mu + 3)
    curve, line, dot = (
        lesson.plotted(picture, n, **right) for n in ("ROC curve", "equal risk", "best")
    )
    assert curve.y == approx(stats.norm.sf(stats.norm.isf(curve.x) - 2 * c.mu), abs=1e-6)
    assert [*dot.x, *dot.y] == approx(c.treated(t))
    rates = np.hstack([(line.x, line.y), (curve.x, curve.y)]).T
    risks = ((1 - rates) * c.loss[0] + rates * c.loss[1]) @ c.prior
    assert risks[:2] == approx(c.risk(t)) and risks.min() == approx(c.risk(t))
    assert lesson.caption("costs_and_priors", **setting) == (
        f"Treating above {t:z.2f}, we treat {c.treated(t)[1]:.1%} of the ill and "
        f"{c.treated(t)[0]:.1%} of the healthy. The Bayes risk is {c.risk(t):.3f}."
    )


def check_a_referral(lesson, mu, cost):
    c, picture = Clinic(0.5, mu), lesson.view("referring", referral_cost=cost)
    edge = optimize.brentq(lambda x: c.posterior(x)[0] - cost, 0, 30) if cost < 0.5 else 0
    wrong = c.treated(edge)[0]
    share = c.treated(-edge)[0] - wrong
    dot = lesson.plotted(picture, "at your cost", across="referred", up="wrong")
    assert [*dot.x, *dot.y] == approx([share, wrong])
    curve = mark(picture, "error", 1)
    assert curve.x + curve.y == approx(stats.norm.sf(2 * mu - stats.norm.isf(curve.y)), abs=1e-6)
    x = lesson.names.xs
    risks = [*c.posterior(x).T[::-1], cost + 0 * x]
    for name, risk in zip(
        ["discharge", "treat", "refer", "least"], [*risks, np.min(risks, axis=0)]
    ):
        line = lesson.plotted(picture, name, **RISK)
        assert np.allclose([line.x, line.y], [x, risk])
    assert lesson.caption("referring", referral_cost=cost) == (
        f"At a cost of {cost:.3g}, {share:.1%} of patients are referred, and {wrong:.1%} get a "
        f"wrong answer. The Bayes risk is {wrong + cost * share:.3f}."
    )
    return share, wrong


def test_the_vote(lesson):
    n, picture = lesson.names, lesson.pictures[0]
    left = {"across": "hypothesis", "up": "posterior", "title": "MAP"}
    right = {"across": "label", "up": "predictive", "title": "vote"}
    for panel, axes, expected in zip(
        picture.panels,
        (left, right),
        ({"h₁ says +": 0.4, "h₂ says −": 0.3, "h₃ says −": 0.3}, {"+": 0.4, "−": 0.6}),  # Mitchell
    ):
        heights = dict.fromkeys(panel.x.ticks.values(), 0)
        for role, sign in [("class 1", "+"), ("class 0", "−")]:
            bars = lesson.plotted(picture, role, **axes)
            for at, (bottom, top) in zip(bars.x[0], bars.y.T):
                assert panel.x.ticks[at].endswith(sign) and bottom == heights[panel.x.ticks[at]]
                heights[panel.x.ticks[at]] = top
        lesson.checked.add(("ticks", *titles(panel)))  # two marks share them
        assert heights == approx(expected)
        words = [each.options["words"] for each in panel.marks if each.kind == "text"]
        assert words[-len(expected) :] == [f"{each:g}" for each in expected.values()]
    says = dict.fromkeys([r"P(y \mid x, h, D)", r"P(y \mid x, h)"], n.says.T)
    values = says | {r"P(y \mid x, D)": [0.4, 0.6], r"P(h \mid D)": n.belief}
    assert lesson.formula_holds(r"P(y \mid x, D)", values)
    assert_all(
        lesson,
        "posterior probabilities {}, {} and {}".format(*n.belief),
        f"The answer is {'AB'[n.predictive.argmax()]}.** The label is $-$",
        f"Together they have probability {n.predictive[1]:g}",
        f"true with probability only {n.belief.max()}",
    )


def test_the_quick_test(lesson):
    n, (well, ill) = lesson.names, lesson.names.joint.T
    risks = check_the_quick_test(lesson, Clinic())
    assert min(risks, key=risks.get) == ("discharge", "treat", "treat")
    low = ill[0] / (well[0] + ill[0])
    assert_all(
        lesson,
        rf"${low:.2f} \times 10 = {10 * low:.1f}$, against {1 - low:.2f}",
        rf"$10 \times {ill[0]:.2f} + 1 \times {well[1]:.2f} + 1 \times {well[2]:.2f} "
        f"= {min(risks.values()):.2f}$",
        f"only {len(risks)} rules",
    )
    joint = {"P(c_j)": n.prior, r"P(x \mid c_j)": n.quick_test}
    p_x = {"{P(x)}": (well + ill)[:, None], "P(x)": well + ill}
    assert lesson.formula_holds("P(x) = ", joint | p_x | {r"P(c_j \mid x)": n.after_test})
    rule = {"L_{a(x),j}": n.loss[[1, 0, 1]], "R": risks["treat", "discharge", "treat"]}
    assert lesson.formula_holds(r"\sum_x", joint | rule)


def test_the_story_and_its_numbers(lesson):
    c, n = Clinic(), lesson.names
    check_the_opening(lesson, c)
    t, (fn, fp), (well, ill) = c.best(), (n.loss[0, 1], n.loss[1, 0]), n.prior
    assert (t, c.risk(t)) == approx((-0.4581, 0.37997), abs=5e-5)
    assert n.risk_of_threshold(0, n.even, n.zero_one) == approx(0.158655, abs=1e-6)
    sd = 1 / (n.gaussian(0, 0) * np.sqrt(2 * np.pi))
    likelier, tail = Clinic(loss=n.zero_one).best(), f"{c.treated(0)[0]:.4f}"
    assert_all(
        lesson,
        f"ill with probability {ill:.0%}", f"deviation {sd:.0f}. Its mean", f"\\mu = {n.mu}$",
        f"false alarm. It costs {fp}.", f"negative**. It costs {fn}.",
        f"A false positive costs {fp}, and a false negative costs {fn}",
        f"Discharging costs ${ill} \\times {fn} = {ill * fn:g}$",
        f"${well} \\times {fp} = {well * fp}$",
        f"The answer is {'AC'[(c.loss @ c.prior).argmin()]}.** Discharging",
        f"only above $x = {likelier:.2f}$", f"the same formula gives {likelier:.2f}",
        f"above $x = {t:.2f}$, where the probability of illness reaches {c.posterior(t)[1]:.1%}",
        f"$R_0$, which here is {np.trace(n.loss)}",
        f"{Fraction(fp, fp + fn)}, or {n.cut:.1%}", f"probability is above {n.cut:.1%}",
        f"loss is {n.zero_one[0, 0]:g} if that is right, and {n.zero_one[0, 1]:g} if",
        f"mean {stats.norm.ppf(n.F(0)):g} and standard deviation {1 / stats.norm.ppf(n.F(1)):g}",
        f"every mistake costs {n.three_rows[0, 1]:g}", f"costs our clinic {c.risk(t):.2f}",
        f"$L = {n.three_rows[0, 1]:g}$ and $r = {n.referral_cost}$",
        f"less than {1 - n.referral_cost:.0%} sure",
        f"of −{-t:.2f} treats {c.treated(t)[0]:.0%} of the healthy patients",
        f"and {c.treated(t)[1]:.0%} of the ill",
        rf"\log({fp * well} / {fn * ill:g}) = {t:.2f}$",
        f"Try $t = 0$. The false positive rate is $F({-n.mu}) = {tail}$",
        rf"R = {fp} \times {well} \times {tail} + {fn} \times {ill} \times {tail} "
        f"= {c.risk(0):.3f}$",
    )  # fmt: skip


def test_the_formulas(lesson):
    n, holds, rng = lesson.names, lesson.formula_holds, np.random.default_rng(0)
    x, dx = np.linspace(-9, 9, 3601, retstep=True)
    loss, c = np.array([[1, 10], [3, 2]]), Clinic(loss=[[1, 10], [3, 2]])
    density, posterior, t = n.likelihood(x), c.posterior(x), 0.5 + dx / 2
    p_x, risks = density @ n.prior, n.conditional_risks(posterior, loss)
    joint, given = {"P(c_j)": n.prior, r"p(x \mid c_j)": density}, {r"P(c_j \mid x)": posterior}
    assert holds("L_{ij}", given | {r"R(a_i \mid x)": risks[:, 1], "L_{ij}": loss[1]})
    taken, strips = (x > t).astype(int), {r"\int": r"\sum", "dx": dx, "p(x)": p_x}
    rule = {"R": n.risk_of_threshold(t, n.prior, loss)}
    mine = {r"R(a(x) \mid x)": np.choose(taken, risks.T)}
    assert holds(
        "each loss", joint | given | strips | rule | mine | {"L_{a(x),j}": loss[taken]}, rel=1e-5
    )
    means = {
        r"\mathbb{E}_{x,c}": lambda v: np.sum(v * n.prior * density) * dx,
        r"\mathbb{E}_x": lambda v: v @ p_x * dx,
        r"\mathbb{E}_{c \mid x}": lambda v: (v * posterior).sum(axis=1),
    }
    assert holds(r"\mathbb{E}", means | rule | mine | {"L_{a(x),c}": loss[taken]}, rel=1e-5)
    least = {r"\min_i": lambda v: v.min(axis=1), r"R(a_i \mid x)": risks, "R^*": c.risk(c.best())}
    assert holds("R^*", strips | rule | least, rel=1e-5)
    costs = dict(zip([r"L_\text{FP}", r"L_\text{FN}"], n.extra_costs(loss)))
    priors = costs | dict(zip([r"P(\text{healthy})", r"P(\text{ill})"], n.prior))
    rates = dict(zip([r"\text{FPR}", r"\text{TPR}"], c.treated(t)))
    assert holds("R_0", priors | rates | {"R": c.risk(t), "R_0": n.prior @ np.diag(loss)})
    ratio = {
        r"p(x \mid \text{ill})": c.densities(x)[:, 1],
        r"p(x \mid \text{healthy})": density[:, 0],
    }
    assert holds("e^{-(x", ratio | {"x": x, r"\mu": n.mu})
    squares = r"(x+\mu)^2 - (x-\mu)^2 = 4\mu x"
    assert lesson.says(squares) and formulas.holds(squares, {"x": 0.3, r"\mu": 1.7})
    wide = Clinic(mu=1.7, loss=loss)
    for step in (-1e-6, 1e-6):
        at = wide.best() + step
        assert holds("taking logs", priors | {"x": at, r"\mu": 1.7}) == (step > 0)
        chance = {r"P(\text{ill} \mid x)": wide.posterior(at)[1]}
        assert holds(r"P(\text{ill} \mid x) >", costs | chance) == (step > 0)
    for p in rng.dirichlet(np.ones(4), 40):
        said = {r"R(a_i \mid x)": n.conditional_risks(p, 1 - np.eye(4))[0], r"P(c_i \mid x)": p[0]}
        assert holds(r"j \ne i", said | {r"P(c_j \mid x)": p[1:]})
        refers = n.bayes_action(p, n.with_referral(5 * (1 - np.eye(4)), 2.4)) == 4
        assert (
            holds("refer when", {r"\max_j": np.max, r"P(c_j \mid x)": p, "r": 2.4, "L": 5})
            == refers
        )


def test_beating_the_risk(lesson):
    c, even = Clinic(), Clinic(0.5, loss=1 - np.eye(2))
    for t in (-4, -0.46, 0.02, 4):
        check_a_threshold(lesson, c, t)
    check_a_threshold(lesson, even, 0.7, problem="equal priors, 0–1 loss")
    t, few = c.best(), Clinic(loss=1 - np.eye(2)).best()
    assert round(c.risk(few) / c.risk(t)) == 2
    assert_all(
        lesson,
        f"cross there, at −{-t:.2f}", f"match the Bayes risk, {c.risk(round(t, 2)):.4f}",
        f"Near {few:.1f} you are wrong about only {c.wrong(few):.1%}",
        f"against {c.wrong(round(t, 2)):.1%} at −{-t:.2f}", f"about {c.risk(few):.1f}, twice",
        f"{even.wrong(0):.1%} of patients, at a threshold of {even.best():z.0f}",
        f"no referrals, {even.wrong(0):.1%} of patients get",
    )  # fmt: skip


def test_costs_and_priors(lesson):
    for miss, ill in [(10, 0.2), (9, 0.1), (0.001, 0.01), (1e6, 0.9)]:
        check_the_roc(lesson, Clinic(ill, loss=[[0, miss], [1, 0]]), fn_cost=miss, ill=ill)
    assert Clinic(loss=[[0, 11], [1, 0]]).best() < Clinic().best()
    for ill, words in [
        (0.5, "With {:.0%} ill and a false negative costing {}, the threshold is 0"),
        (0.1, "only {:.0%} are ill"),
        (0.1, "A cost of {1} puts"),
        (0.1, "odds of 1 to {1} are exactly cancelled by a false negative that costs {1} times"),
    ]:
        miss = next(m for m in range(1, 20) if Clinic(ill, loss=[[0, m], [1, 0]]).best() < 1e-9)
        assert_all(lesson, words.format(ill, miss), "The threshold falls")


def test_referring(lesson):
    found = {cost: check_a_referral(lesson, 1, cost) for cost in (0.01, 0.1, 0.11, 0.49, 0.5, 1)}
    cost = max(cost for cost, (_, wrong) in found.items() if wrong < 0.02)
    share, wrong = found[cost]
    assert_all(
        lesson,
        f"under {np.ceil(100 * wrong):.0f}%",
        f"about half of the patients. At a cost of {cost}, referring {share:.1%} of patients "
        f"cuts wrong answers to {wrong:.1%}",
        f"cost of {min(cost for cost, (share, _) in found.items() if share == 0)} or more",
    )


def test_the_patient_of_lesson_01(lesson):
    odds = Fraction(992 * 3, 8 * 98)
    assert lesson.step("patient =").printed == (
        f"Treat once a false negative costs more than {float(odds):.2f} false positives.\n"
        "With our clinic's losses: treat.\n"
    )
    assert_all(
        lesson,
        f"{98 * odds} healthy people to 98 ill", f"being ill is {float(1 / (1 + odds)):.2%}",
        f"**A.** About {round(odds)}", f"**B.** About {round(float(100 / (1 + odds)), -1):g}",
        f"**C.** About {992 // 8}", "The answer is A.** The two", "A false positive costs 1. How",
    )  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize("seed", givens.SEEDS)
def test_other_givens(seed):
    rng = np.random.default_rng(seed)
    ill, mu, cost = special.expit(rng.uniform(-7, 4)), *10 ** rng.uniform([-1, -2.5], [0.7, 0.5])
    loss = (1 - np.eye(2)) * 10 ** rng.uniform(-1, 3, 2) + rng.uniform(-3, 3, 2) * (seed % 3 > 0)
    edits = {"ill": ill, "mu": mu, "loss": loss, "referral_cost": cost, "seed": seed + 1}
    check_throughout(edits | {"quick_test": rng.dirichlet(np.ones(3), 2).T})


def check_throughout(edits):
    lesson = givens.varied("07", may_leave=["Bayes threshold", "discharge", "treat"], **edits)
    c = Clinic(**{name: edits[name] for name in edits.keys() & {"ill", "mu", "loss"}})
    check_the_opening(lesson, c)
    check_a_threshold(lesson, c, 0.3)
    check_the_roc(lesson, c)
    check_a_referral(lesson, c.mu, lesson.names.referral_cost)
    return lesson


def test_the_two_changes_to_try(lesson):
    better, costlier = Clinic(mu=2), Clinic(loss=[[0, 10], [1, 7]])
    assert_all(
        lesson,
        f"`mu = {better.mu}`, which makes a better marker. "
        f"The Bayes risk falls from {Clinic().risk(Clinic().best()):.2f} "
        f"to {better.risk(better.best()):.2f}",
        f"`loss = np.array({costlier.loss.tolist()})`. "
        f"An ill patient now costs {costlier.loss[1, 1]}",
        "A patient with a middle result is now discharged",
    )
    assert (costlier.loss @ lesson.names.after_test[1]).argmin() == 0


@pytest.mark.slow
@pytest.mark.parametrize("edit", [{"mu": 2}, {"loss": np.array([[0, 10], [1, 7]])}])
def test_a_suggested_change_reaches_every_explorer(edit):
    check_throughout(edit)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ill", 20),
        ("mu", 0),
        ("loss", np.eye(2)),
        ("loss", [[0, 1]]),
        ("referral_cost", -1),
        ("quick_test", np.ones((3, 2))),
        ("quick_test", np.eye(3, 2)),
        ("quick_test", np.eye(2)),
    ],
)
def test_givens_that_make_no_sense_are_named(name, value):
    with pytest.raises(ValueError, match=rf"\b{name}\b"):
        Lesson(LESSONS["07"], **{name: value})
