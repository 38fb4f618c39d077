"""Lesson 07's numbers, claims and pictures, against published values and second methods."""

from fractions import Fraction

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, special, stats

from support import formulas, givens
from support.lessons import LESSONS, Lesson, load, mark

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


def check_the_opening(lesson, c):
    beliefs, risks = lesson.pictures[:2]
    x = lesson.names.xs
    for j, name in enumerate(["healthy", "ill"]):
        product = lesson.plotted(beliefs, name, across="marker", up="prior ×", title="Product")
        chance = lesson.plotted(beliefs, name, across="marker", up="probability", title="Posterior")
        assert product.y == approx(c.prior[j] * c.densities(product.x)[:, j])
        assert chance.y == approx(c.posterior(chance.x)[:, j])
        assert lesson.step("actions = [").value.columns[name] == list(c.loss[:, j])
    each = c.loss @ c.posterior(x).T
    for name, risk in zip(["discharge", "treat", "least"], [*each, each.min(axis=0)]):
        line = lesson.plotted(risks, name, **RISK)
        assert np.allclose([line.x, line.y], [x, risk]) and not line.role.startswith("class")
    shown = lesson.step("at_zero =").value.columns
    assert shown == {
        "": ["discharge", "treat"],
        "conditional risk at x = 0": approx(c.loss @ c.prior),
    }
    assert lesson.step("Treat when").printed == f"Treat when x > {c.best():z.4f}\n"
    for p, action in zip(*lesson.step("ill_chances =").value.columns.values()):
        is_doubtful = min(p, 1 - p) > lesson.names.referral_cost
        assert action == ("refer" if is_doubtful else "treat" if p > 0.5 else "discharge")
    closed, summed, simulated = lesson.step("Closed form").printed.splitlines()
    least, (mean, error) = c.risk(c.best()), map(float, simulated.split()[1::2])
    assert closed == f"Closed form: {least:.6f}"
    assert float(summed.split()[1]) == approx(least, abs=1e-6 * abs(c.loss).max())
    assert abs(mean - least) < 4 * error + 1e-4


def check_a_threshold(lesson, c, t, **problem):
    picture, always = lesson.view("beat_the_risk", t=t, **problem), c.prior @ np.diag(c.loss)
    extra, least = abs(c.loss[0] - c.loss[1]) * c.prior, c.risk(c.best())
    left, right = {"across": "marker", "up": "loss ×"}, {"across": "threshold", "up": "risk"}
    for j, (name, area) in enumerate([("healthy", "false alarms"), ("ill", "misses")]):
        curve, band = (lesson.plotted(picture, each, **left) for each in (name, area))
        assert curve.y == approx(extra[j] * c.densities(curve.x)[:, j])
        ends = c.treated(curve.x[[-1, 0][j]])[j] - c.treated(t)[j]
        assert np.trapezoid(band.y[1], band.x[1]) == approx(
            extra[j] * abs(ends), abs=extra[j] / 5e3
        )
    for name in ("risk", "yours"):
        found = lesson.plotted(picture, name, **right)
        assert found.y == approx(c.risk(found.x))
    assert found.x == [t] and lesson.plotted(picture, "Bayes risk", **right).y == approx(least)
    assert lesson.caption("beat_the_risk", t=t, **problem) == (
        f"Treating above {t:.2f}, your risk is {c.risk(t):.4f}. The Bayes risk is {least:.4f}. "
        f"You are wrong about {c.wrong(t):.1%} of patients."
    ) + f" Right decisions alone would cost {always:.4f}, which is not shaded." * bool(always)


def check_the_roc(lesson, c, **setting):
    picture, t = lesson.view("costs_and_priors", **setting), c.best()
    left, right = {"across": "marker", "up": "density"}, {"across": "false-alarm", "up": "hit"}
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
        f"Treat above {t:z.2f}: {c.treated(t)[1]:.1%} of the ill and {c.treated(t)[0]:.1%} of the "
        f"healthy. The Bayes risk is {c.risk(t):.3f}."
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


def test_the_story_and_its_numbers(lesson):
    c, n = Clinic(), lesson.names
    check_the_opening(lesson, c)
    t, (miss, alarm), (well, ill) = c.best(), (n.loss[0, 1], n.loss[1, 0]), n.prior
    assert (t, c.risk(t)) == approx((-0.4581, 0.37997), abs=5e-5)
    assert n.by_quadrature(n.even, n.zero_one) == approx(0.158655, abs=1e-6)
    sd = 1 / (n.gaussian(0, 0) * np.sqrt(2 * np.pi))
    assert_all(
        lesson,
        f"clinic, {ill:.0%} of patients", f"deviation {sd:.0f}, around", f"\\mu = {n.mu}$",
        f"alarm**, costs {alarm}.", f"miss**, costs {miss}.", f"stays at {n.at_zero[1]:.0%}",
        f"A {ill:.0%} chance of losing {miss} is worse than an {well:.0%} chance of losing {alarm}",
        f"above $x = {Clinic(loss=n.zero_one).best():.2f}$",
        f"risks ${ill} \\times {miss} = {ill * miss:g}$",
        f"${well} \\times {alarm} = {well * alarm}$",
        f"So we {n.actions[(c.loss @ c.prior).argmin()]}.",
        f"$R_0$, which here is {np.trace(n.loss)}",
        f"{Fraction(alarm, alarm + miss)}, or {n.cut:.1%}", f"above {n.cut:.1%}. A third",
        f"charge {n.zero_one[0, 0]:g} if that is right and {n.zero_one[0, 1]:g} if",
        f"mean {stats.norm.ppf(n.F(0)):g} and standard deviation {1 / stats.norm.ppf(n.F(1)):g}",
        f"every mistake costs {n.three_rows[0, 1]:g}", f"costs our clinic {c.risk(t):.2f}",
        f"$L = {n.three_rows[0, 1]:g}$ and $r = {n.referral_cost}$",
        f"less than {1 - n.referral_cost:.0%} sure",
        f"of −{-t:.2f} treats {c.treated(t)[0]:.0%} of the healthy and {c.treated(t)[1]:.0%} of",
    )  # fmt: skip
    likelier, tail = Clinic(loss=n.zero_one).best(), f"{c.treated(0)[0]:.4f}"
    assert_all(
        lesson,
        rf"{{miss}} = {miss}$ and $L_\text{{alarm}} = {alarm}$",
        rf"\log({alarm * well} / {miss * ill:g}) = {t:.2f}$",
        f"threshold {'down' if t < likelier else 'up'} from {likelier:.2f}",
        f"back at {likelier:.2f}",
        f"Try $t = 0$. The false-alarm rate is $F({-n.mu}) = {tail}$",
        rf"R = {alarm} \times {well} \times {tail} + {miss} \times {ill} \times {tail} "
        f"= {c.risk(0):.3f}$",
        f"They are probably {'healthy' if n.at_zero[0] > 0.5 else 'ill'}:",
        f"You should {n.actions[(c.loss @ c.prior).argmin()]} them",
    )
    assert n.losses.size == 10**6 and lesson.says("a million patients")


def test_the_formulas(lesson):
    n, holds, rng = lesson.names, lesson.formula_holds, np.random.default_rng(0)
    x, dx = np.linspace(-9, 9, 3601, retstep=True)
    loss, c = np.array([[1, 10], [3, 2]]), Clinic(loss=[[1, 10], [3, 2]])
    density, posterior, t = n.likelihood(x), c.posterior(x), 0.5 + dx / 2
    p_x, risks = density @ n.prior, n.conditional_risks(posterior, loss)
    joint, given = {"P(c_j)": n.prior, r"p(x \mid c_j)": density}, {r"P(c_j \mid x)": posterior}
    assert holds("p(x) = \\sum", joint | given | {"{p(x)}": p_x[:, None], "p(x)": p_x})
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
    costs = dict(zip([r"L_\text{alarm}", r"L_\text{miss}"], n.alarm_and_miss(loss)))
    priors = costs | dict(zip([r"P(\text{healthy})", r"P(\text{ill})"], n.prior))
    rates = dict(zip([r"\text{false-alarm rate}", r"\text{hit rate}"], c.treated(t)))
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
    for t in (-4, -0.46, 0.013, 4):
        check_a_threshold(lesson, c, t)
    check_a_threshold(lesson, even, 0.7, problem="equal priors, 0–1 loss")
    t, few, gaps = c.best(), Clinic(loss=1 - np.eye(2)).best(), np.geomspace(0.001, 3.5, 30)
    assert (c.risk(t + gaps) > c.risk(t - gaps)).all() and round(c.risk(few) / c.risk(t)) == 2
    assert_all(
        lesson,
        f"cross there, at −{-t:.2f}", f"match the Bayes risk, {c.risk(round(t, 2)):.4f}",
        f"Near {few:.1f} you are wrong about only {c.wrong(few):.1%}",
        f"against {c.wrong(round(t, 2)):.1%} at −{-t:.2f}", f"about {c.risk(few):.1f}, twice",
        "too high a threshold is worse, at any distance",
        f"treat everyone, which costs {c.risk(-9):g}",
        f"discharge everyone, which costs {c.risk(9):g}",
        f"{even.wrong(0):.1%}, at a threshold of {even.best():z.0f}",
        f"no referrals, {even.wrong(0):.1%} get",
    )  # fmt: skip


def test_costs_and_priors(lesson):
    for miss, ill in [(10, 0.2), (9, 0.1), (0.001, 0.01), (1e6, 0.9)]:
        check_the_roc(lesson, Clinic(ill, loss=[[0, miss], [1, 0]]), miss=miss, ill=ill)
    assert Clinic(loss=[[0, 11], [1, 0]]).best() < Clinic().best()
    for ill, words in [
        (0.5, "With {:.0%} ill and a miss costing {}, the threshold is 0"),
        (0.1, "only {:.0%} are ill"),
        (0.1, "A cost of {1}."),
        (0.1, "odds of 1 to {1} are exactly offset by a miss that costs {1} times"),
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
        f"About half. At a cost of {cost}, referring {share:.1%} of patients "
        f"cuts wrong answers to {wrong:.1%}",
        f"From {min(cost for cost, (share, _) in found.items() if share == 0)} upwards",
    )


def test_the_patient_of_lesson_01(lesson):
    odds = Fraction(992 * 3, 8 * 98)
    assert lesson.step("patient =").printed == (
        f"Treat once a miss costs more than {float(odds):.2f} false alarms.\n"
        "With our clinic's losses: treat.\n"
    )
    assert_all(
        lesson,
        f"{98 * odds} healthy people to 98 ill", f"ill is {float(1 / (1 + odds)):.2%}",
        f"about 1, {round(odds)}, 20 or {992 // 8}?", f"About {round(odds)}. Treating",
    )  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize("seed", givens.SEEDS)
def test_other_givens(seed):
    rng = np.random.default_rng(seed)
    ill, mu, cost = special.expit(rng.uniform(-7, 4)), *10 ** rng.uniform([-1, -2.5], [0.7, 0.5])
    loss = (1 - np.eye(2)) * 10 ** rng.uniform(-1, 3, 2) + rng.uniform(-3, 3, 2) * (seed % 3 > 0)
    edits = {"ill": ill, "mu": mu, "loss": loss, "referral_cost": cost, "seed": seed + 1}
    check_throughout(edits)


def check_throughout(edits):
    lesson = givens.varied("07", may_leave=["Bayes threshold", "discharge", "treat"], **edits)
    c = Clinic(**{name: edits[name] for name in edits.keys() & {"ill", "mu", "loss"}})
    check_the_opening(lesson, c)
    check_a_threshold(lesson, c, 0.3)
    check_the_roc(lesson, c)
    check_a_referral(lesson, c.mu, lesson.names.referral_cost)
    return lesson


def test_the_two_changes_to_try(lesson):
    better, dearer = Clinic(mu=2), Clinic(loss=[[0, 10], [1, 7]])
    assert_all(
        lesson,
        f"`mu = {better.mu}`, a better marker, "
        f"the Bayes risk falls from {Clinic().risk(Clinic().best()):.2f} "
        f"to {better.risk(better.best()):.2f}",
        f"`loss = np.array({dearer.loss.tolist()})`: an ill patient now costs {dearer.loss[1, 1]}",
        f"our patient is {'discharged' if dearer.best() > 0 else 'treated'}",
    )


@pytest.mark.slow
@pytest.mark.parametrize("edit", [{"mu": 2}, {"loss": np.array([[0, 10], [1, 7]])}])
def test_a_suggested_change_reaches_every_explorer(edit):
    check_throughout(edit)


@pytest.mark.parametrize(
    ("name", "value"),
    [("ill", 20), ("mu", 0), ("loss", np.eye(2)), ("loss", [[0, 1]]), ("referral_cost", -1)],
)
def test_givens_that_make_no_sense_are_named(name, value):
    with pytest.raises(ValueError, match=rf"\b{name}\b"):
        Lesson(LESSONS["07"], **{name: value})
