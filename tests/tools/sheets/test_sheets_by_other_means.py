"""Each numerical question of sheets 01 to 12, answered by a method other than its solution's."""

import hashlib
import json
import math
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

from bayeslab_tools.sheets import keys
from support.lessons import LESSONS, mark
from support.sheets import read, variants


def worlds(prior, if_true, if_false, results=1):
    """P(every result is positive), and P(true | that), by listing all that could happen."""
    seen = {}
    for truth, *positives in product([True, False], repeat=1 + results):
        rate = if_true if truth else if_false
        chance = math.prod(rate if each else 1 - rate for each in positives)
        seen[truth, all(positives)] = chance * (prior if truth else 1 - prior)
    evidence = seen[True, True] + seen[False, True]
    return evidence, seen[True, True] / evidence


def least(function, low=-20, high=20):
    return optimize.minimize_scalar(function, bounds=(low, high), options={"xatol": 1e-10}).x


def slope(function, at):
    return (function(at + 1e-6) - function(at - 1e-6)) / 2e-6


def moments(w, density):
    mean = np.average(w, weights=density)
    return mean, np.average((w - mean) ** 2, weights=density)


def survivors(g):
    return sum(g.died < t <= g.grew for t in range(1, g.pots + 1))


def map_from_bars(g):
    prior, likelihood = (mark(g.picture, role).y[1] for role in ("prior", "likelihood"))
    return max(prior * likelihood) / (prior @ likelihood)


def noisy_odds(g):
    a, b = (g.rate**wrong * (1 - g.rate) ** (10 - wrong) for wrong in (g.few, g.more))
    return a / (b * g.favoured)


def squared_error(g):  # two-point distributions with the stated means and sds
    pairs = product([-1, 1], repeat=2)
    return np.mean([(g.truth + a * g.noise_sd - g.average - b * g.spread) ** 2 for a, b in pairs])


def held_out_minimum(g):
    assert (np.diff(mark(g.picture, "curve A").y) < 0).all()
    return 1 + mark(g.picture, "curve B").y.argmin()


def boundary_intercept(g):
    curve = mark(g.picture, "likelihood")
    near = abs(curve.y - 0.5) < 0.4
    return np.polyfit(curve.x[near], special.logit(curve.y[near]), 1)[1]


def minus_log_posterior(g, w):
    likelihood = stats.norm.logpdf([g.first, g.second], [w, 2 * w], g.noise_sd).sum()
    return -likelihood - stats.norm.logpdf(w, 0, g.prior_sd)


def ridge_penalty(g):  # the one that makes the slope of SSE + penalty w^2 zero at the MAP weight
    w = least(lambda w: minus_log_posterior(g, w))
    return -slope(lambda w: (g.first - w) ** 2 + (g.second - 2 * w) ** 2, w) / (2 * w)


def posterior_variance(g):
    w = np.linspace(-8, 8, 2001)
    errors = (1 - w) ** 2 + (0.5 - g.second * w) ** 2  # any labels will do
    return moments(w, np.exp(-g.alpha * w**2 / 2 - g.beta * errors / 2))[1]


def simple_from_boxes(g):
    boxes = [mark(g.picture, name) for name in ("simple", "flexible")]
    assert [integrate.trapezoid(box.y, box.x) for box in boxes] == pytest.approx([1, 1])
    return worlds(g.prior, *(np.interp(g.seen, box.x, box.y) for box in boxes))[1]


def treated_from(g):
    chances = np.linspace(0, 1, 40_001)
    lines = (mark(g.picture, name) for name in ("treat", "refer", "discharge"))
    return chances[np.argmin([np.interp(chances, m.x, m.y) for m in lines], axis=0) == 0].min()


def sd_from_bowl(g):
    curve = mark(g.picture, "posterior")
    assert g.centre + 2 * g.sd < curve.x.max()  # it can be read off
    return (2 * np.polyfit(curve.x, curve.y, 2)[0]) ** -0.5


def table(g):
    """The rows of the table that the student sees, by their first cells."""
    rows = (line.strip("|").split("|") for line in g.statement.splitlines() if line[:2] == "| ")
    return {head.strip(): [cell.strip() for cell in cells] for head, *cells in rows}


def numbers_in(g):
    return np.array([[float(Fraction(cell)) for cell in row] for row in [*table(g).values()][1:]])


def ill_among_negatives(g):
    people = np.repeat(["ill+", "ill-", "well+", "well-"], numbers_in(g).ravel().astype(int))
    return np.mean([person == "ill-" for person in people if person.endswith("-")])


def beep_then_silence(g):  # one result at a time
    return worlds(worlds(g.forged, g.hit, g.false_alarm)[1], 1 - g.hit, 1 - g.false_alarm)[1]


def runs_that_fit(g):
    runs = (range(a, b) for a, b in combinations(range(1, g.pots + 2), 2))
    return [g.grew in run and g.died not in run for run in runs]


def posterior_from_predictions(g):
    _, labels, *predictions = map(np.array, table(g).values())
    flips = [stats.bernoulli.pmf(row != labels, g.rate).prod() for row in predictions]
    return flips[0] / sum(flips)


def rules_listed(g):
    halves = [(["yes", "no", "any"], g.binary), ([*range(g.values), "any"], g.others)]
    return 1 + math.prod(len(list(product(each, repeat=count))) for each, count in halves)


def least_bias_and_variance(g):  # the variance of the fitted values, from the hat matrix
    degrees, biases = (np.array(row, float) for row in table(g).values())
    designs = (np.vander(np.linspace(-1, 1, g.m), int(d) + 1) for d in degrees)
    return min(biases + [((x @ np.linalg.pinv(x) * g.noise_sd) ** 2).sum() / g.m for x in designs])


def laplace_ratio(g):
    a, b = stats.laplace.pdf([[g.small, -g.small, g.small], [0, 0, g.large]], 0, g.scale).prod(1)
    return a / b


def mean_codeword(g):
    _, chances, words = table(g).values()
    return np.average([len(word.strip("`")) for word in words], weights=np.array(chances, float))


def shorter_message(g):
    ways = [(prior, np.arange(g.labels) < wrong) for prior, wrong in numbers_in(g)]
    return -np.log2(max(prior * stats.bernoulli.pmf(flips, 1 / 8).prod() for prior, flips in ways))


def best_of_all_rules(g):
    joint, loss = numbers_in(g), np.array([[0, g.miss], [1, 0]])
    assert joint.sum() == pytest.approx(1) and (joint[0] > joint[1]).all()
    risks = {(a, b): loss[a] @ joint[:, 0] + loss[b] @ joint[:, 1] for a, b in np.ndindex(2, 2)}
    assert min(risks, key=risks.get) == (0, 1)  # as the working says
    return min(risks.values())


ANSWERS = {
    "01-1a": lambda g: worlds(g.cracked, g.caught, g.false_alarm)[0],
    "01-1b": lambda g: worlds(g.cracked, g.caught, g.false_alarm)[1],
    "01-3": lambda g: worlds(1 / (1 + g.against), g.hit, g.false_alarm, results=2)[1],
    "01-4": map_from_bars,
    "01-6": ill_among_negatives,
    "01-8": beep_then_silence,
    "02-1a": survivors,
    "02-1b": lambda g: worlds(1 / g.pots, 1, (survivors(g) - 1) / (g.pots - 1))[1],
    "02-3": noisy_odds,
    "02-5a": lambda g: sum(runs_that_fit(g)),
    "02-5b": lambda g: np.mean(runs_that_fit(g)),
    "02-6": posterior_from_predictions,
    "02-7": rules_listed,
    "03-1": lambda g: (
        math.dist([g.first, g.second, g.third], np.polyval([g.slope, 1], [1, 2, 3])) ** 2 / 3
    ),
    "03-2": held_out_minimum,
    "03-3": squared_error,
    "03-5": lambda g: worlds(g.good, g.wins, g.lucky)[1],
    "03-6": lambda g: np.linalg.lstsq([[1], [2], [4]], [g.first, g.second, g.third], None)[0][0],
    "03-7": least_bias_and_variance,
    "04-1": lambda g: -np.diff(stats.norm.logpdf(np.sqrt([g.sse_a, g.sse_b]), 0, g.noise_sd))[0],
    "04-2": lambda g: stats.norm.fit(mark(g.picture, "data").y)[1],
    "04-3": lambda g: (
        g.w - g.rate * slope(lambda w: ((g.first - w) ** 2 + (g.second - 2 * w) ** 2) / 2, g.w)
    ),
    "04-6": lambda g: stats.norm.logpdf(*numbers_in(g), g.noise_sd).sum(),
    "04-7": laplace_ratio,
    "05-1a": lambda g: stats.logistic.cdf(g.w0 + g.w1 * g.x),
    "05-1b": lambda g: -stats.logistic.logsf(g.w0 + g.w1 * g.x),
    "05-2": boundary_intercept,
    "05-5": lambda g: -stats.bernoulli.logpmf(*numbers_in(g)).sum(),
    "05-6": lambda g: stats.logistic.cdf(stats.logistic.ppf(g.chance) + g.w1 * g.extra),
    "05-7": lambda g: optimize.brentq(
        lambda x2: special.expit(g.w0 + g.w1 * g.x1 - g.w2 * x2) - 0.5, -20, 20
    ),
    "06-1a": ridge_penalty,
    "06-1b": lambda g: least(lambda w: minus_log_posterior(g, w)),
    "06-2": lambda g: optimize.brentq(lambda n: 2**n * g.likelihood - g.one_in, 0, 40),
    "06-3": lambda g: mark(g.picture, "the residuals").y[1].argmin(),
    "06-5": mean_codeword,
    "06-6": shorter_message,
    "11-1": lambda g: 1 - np.average(1 - np.array([g.first, g.second, g.third]), 0, g.posterior),
    "11-2a": posterior_variance,
    "11-2b": lambda g: math.hypot(g.beta**-0.5, g.new * posterior_variance(g) ** 0.5),
    "11-3": simple_from_boxes,
    "07-1a": lambda g: min(np.array([[0, g.recall], [g.scrap, 0]]) @ [1 - g.faulty, g.faulty]),
    "07-1b": lambda g: optimize.brentq(lambda p: p * g.recall - (1 - p) * g.scrap, 0, 1),
    "07-2": treated_from,
    "07-4": lambda g: optimize.brentq(
        lambda z: special.expit(z) * g.miss - special.expit(-z) * g.alarm, -9, 9
    ),
    "07-5": lambda g: 1 - np.average(1 - numbers_in(g)[1], weights=numbers_in(g)[0]),
    "07-6": best_of_all_rules,
    "07-7": lambda g: optimize.brentq(lambda p: (1 - p) * g.error - g.referral, 0, 1),
    "12-1": lambda g: slope(lambda u: (g.v * math.tanh(u * g.x) - g.y) ** 2 / 2, g.u),
    "12-2": sd_from_bowl,
    "12-4": lambda g: (
        g.w - g.rate * slope(lambda w: g.slope * w - stats.norm.logpdf(w, 0, g.alpha**-0.5), g.w)
    ),
}


class Seen:
    def __init__(self, variant):
        vars(self).update(variant.givens)
        self.statement = variant.statement
        self.picture = variant.question.picture and variant.call(variant.question.picture)


@pytest.mark.parametrize("which", ANSWERS)
def test_the_answer(which):
    sheet, number = which.split("-")
    for variant in variants(LESSONS[sheet].stem, number, 40):
        assert variant.right == pytest.approx(ANSWERS[which](Seen(variant)), rel=1e-4, abs=1e-9)


def test_every_numerical_question_is_listed():
    sheets = {which[:2] for which in ANSWERS}
    asked = {n: keys.questions(read("solutions", LESSONS[n].stem)).values() for n in sheets}
    assert {f"{n}-{q.number}" for n in sheets for q in asked[n] if not q.options} == set(ANSWERS)


def test_only_rectangle_p_is_consistent():
    (variant,) = variants(LESSONS["02"].stem, 2)
    picture = Seen(variant).picture

    def holds(name, label):
        box, plants = mark(picture, name), mark(picture, label)
        across = (box.x.min() < plants.x) & (plants.x < box.x.max())
        return across & (box.y.min() < plants.y) & (plants.y < box.y.max())

    (name,) = (n for n in "PQR" if holds(n, "grew").all() and not holds(n, "died").any())
    assert variant.options[variant.right] == f"Only {name}."


@pytest.mark.parametrize(
    ("number", "digest"),
    [
        ("01", "f192e81d"),
        ("02", "3849ce15"),
        ("03", "b9be6d0d"),
        ("04", "816149c2"),
        ("05", "65c2f580"),
        ("06", "ef268a22"),
        ("10", "4b076a0e"),
        ("11", "3e5e6e11"),
        ("07", "911cdbf5"),
        ("12", "a82cacd5"),
    ],
)
def test_the_marked_cases_are_those_that_were_set(number, digest):
    """Another marked case could take marks from work that is in: use `unmarked_cases`."""
    inputs = [key.inputs for key in keys.stored(read("solutions", LESSONS[number].stem)).values()]
    assert hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:8] == digest
