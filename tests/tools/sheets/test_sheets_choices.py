"""The choices of Part I whose options can be tried: each is true only if an experiment agrees."""

import re
from fractions import Fraction
from itertools import combinations
from operator import itemgetter

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

from support.lessons import LESSONS
from support.sheets import variants


def written(variant, step):
    """The numbers in one step of the student's working, as it is shown."""
    text = re.search(rf"(?ms)^{step}\. (.*?)(?=^\d\. |\n\n)", variant.statement)[1]
    return [float(Fraction(each)) for each in re.findall(r"(?<![\w.])\d+(?:[./]\d+)?", text)]


def close(a, b):
    return np.allclose(a, b, rtol=0, atol=6e-4)


# Each of these gives, for each step, whether it follows from the question and the steps before it.


def steps_of_a_positive_test(v):
    ill, sensitivity, specificity = itemgetter("ill", "sensitivity", "specificity")(v.givens)
    priors, likelihoods, products, (posterior,) = (written(v, n) for n in (1, 2, 3, 4))
    assert (
        f"{special.softmax(np.log(priors) + np.log([sensitivity, 1 - specificity]))[0]:.3f}"
        in v.working
    )
    return [
        close(priors, [ill, 1 - ill]),
        close(likelihoods, [sensitivity, 1 - specificity]),
        close(products, np.multiply(priors, likelihoods)),
        close(posterior, special.softmax(np.log(products))[0]),
    ]


def steps_of_an_exact_fit(v):
    (degree,), rng = written(v, 1), np.random.default_rng(0)
    x = np.linspace(-1, 1, v.givens["m"])
    labels, new = x**3 + rng.normal(0, 0.3, (2, 200, len(x)))
    fits = [
        labels @ (d @ np.linalg.pinv(d)) for d in (np.vander(x, n) for n in (4, int(degree) + 1))
    ]
    training, test = ([np.mean((fit - y) ** 2) for fit in fits] for y in (labels, new))
    return [degree >= 3, training[1] <= training[0], training[1] < 1e-12, test[1] <= test[0]]


def steps_of_unequal_noise(v):
    y, sd = np.array([1.0, 2, 7]), np.array([0.5, 1, 3])

    def best(function):
        return optimize.minimize_scalar(lambda w: -function(w)).x

    def likelihood(w):
        return stats.multivariate_normal.pdf(y, [w] * 3, np.diag(sd**2))

    constants = [np.log(likelihood(w)) + sum((y - w) ** 2 / (2 * sd**2)) for w in (0, 1, 2)]
    unweighted = best(lambda w: -sum((y - w) ** 2))
    return [
        np.isclose(likelihood(1), stats.norm.pdf(y - 1, 0, sd).prod()),
        np.ptp(constants) < 1e-9,
        close(best(lambda w: np.log(likelihood(w))), unweighted),
        close(unweighted, y.mean()),
    ]


def steps_of_a_rounded_weight(v):
    count, steps, bits = itemgetter("count", "steps", "bits")(v.givens)
    (chance,), length, (total,) = written(v, 1), written(v, 2)[-1], written(v, 3)
    true_chance = stats.uniform.cdf(1 / steps, 0, 2**bits)  # a prior with this density
    assert f"{-np.log2(true_chance**count):.0f} bits." in v.working
    return [close(chance, true_chance), 2**-length == chance, 2**-total == chance**count]


def steps_of_a_decision(v):
    healthy, ratio, miss = itemgetter("healthy", "ratio", "miss")(v.givens)
    posterior = special.softmax(np.log([ratio * 0.1, healthy * 0.1]))[0]
    chance = written(v, 2)[-1]
    risks = np.array([[0, 1], [miss, 0]]) @ [posterior, 1 - posterior]
    assert risks[1] < risks[0] and all(f"{risk:.3f}" in v.working for risk in risks)
    return [
        written(v, 1) == [1, healthy],
        close(chance, posterior),
        close([chance, miss * (1 - chance)], risks),
        chance < miss * (1 - chance),
    ]


STEPS = {
    "01-7": steps_of_a_positive_test,
    "03-8": steps_of_an_exact_fit,
    "04-8": steps_of_unequal_noise,
    "06-7": steps_of_a_rounded_weight,
    "07-8": steps_of_a_decision,
}


@pytest.mark.parametrize("which", STEPS)
def test_only_the_named_step_is_wrong(which):
    sheet, number = which.split("-")
    for variant in variants(LESSONS[sheet].stem, number, 40):
        (wrong,) = (n for n, holds in enumerate(STEPS[which](variant), start=1) if not holds)
        assert variant.options[variant.right].startswith(f"Step {wrong},")


# Each of these gives, for some words of each option, whether it holds in one random case.


def one_more_example(rng):
    runs = np.array([[a <= x < b for x in range(9)] for a, b in combinations(range(10), 2)])
    fits = runs == runs[rng.integers(len(runs))]
    first, second, *later = rng.permutation(9)
    before, after = fits[:, first], fits[:, first] & fits[:, second]
    if not 2 <= after.sum() < before.sum():
        return one_more_example(rng)
    old, new = before / before.sum(), after / after.sum()
    return {
        "posterior of each survivor rises": (new > old)[after].all(),
        "same posterior": np.ptp(new[after]) == 0,
        "evidence": after.mean() < before.mean(),
        "likelihood of each survivor": (after > before)[after].all(),
        "can return": (after & fits[:, later[0]])[~after].any(),
    }


def a_density(rng):
    narrow, p = stats.norm(0, 0.1), stats.norm(0, rng.uniform(0.1, 3))
    x = np.linspace(-30, 30, 6001)
    return {
        "greater than 1": narrow.pdf(0) > 1,
        "area": close(integrate.trapezoid(p.pdf(x), x), 1),
        "can be positive": narrow.logpdf([0.05, -0.1]).sum() > 0,
        "exactly 0": close(p.pdf(0), p.cdf(1e-9) - p.cdf(-1e-9)),
        "doubled": close(stats.norm.pdf(0, 0, 2 * p.std()), 2 * p.pdf(0)),
    }


def doubled_weights(rng):
    x, w = rng.normal(size=(40, 2)), rng.normal(size=2)
    signs = np.sign(x @ w) * np.where(np.arange(40) < 6, -1, 1)
    old, new = (special.expit(x @ each) for each in (w, 2 * w))
    losses = [-stats.bernoulli.logpmf(signs > 0, p) for p in (old, new)]
    return {
        "stays where it is": ((old > 0.5) == (new > 0.5)).all(),
        "number of mistakes": np.ptp([sum(loss > np.log(2)) for loss in losses]) == 0,
        "loss of each example": (losses[1] > losses[0])[:6].all(),
        "cross-entropy falls": losses[1].sum() < losses[0].sum(),
        "odds": close(new / (1 - new), 2 * old / (1 - old)),
    }


def a_narrower_prior(rng):
    x, truth = rng.normal(size=(8, 4)), rng.normal(size=4)
    y = x @ truth + rng.normal(size=8)
    sds = np.sort(rng.uniform(0.1, 3, 2))[::-1]
    # The mean of the weights, given labels that are jointly Gaussian with them.
    old, new = (sd**2 * x.T @ np.linalg.solve(sd**2 * x @ x.T + np.eye(8), y) for sd in sds)
    ml, size = np.linalg.pinv(x) @ y, np.linalg.norm
    return {
        "penalty": (x.T @ (y - x @ new) / new)[0] > (x.T @ (y - x @ old) / old)[0],
        "squared MAP weights": size(new) <= size(old),
        "training error": size(y - x @ new) >= size(y - x @ old),
        "closer to the ML": size(new - ml) < size(old - ml),
        "test error": size(new - truth) < size(old - truth),
    }


CLAIMS = {
    "02-8": one_more_example,
    "04-9": a_density,
    "05-8": doubled_weights,
    "06-8": a_narrower_prior,
}


@pytest.mark.parametrize("which", CLAIMS)
def test_the_right_options_are_those_that_always_hold(which):
    sheet, number = which.split("-")
    (variant,) = variants(LESSONS[sheet].stem, number)
    cases = [CLAIMS[which](np.random.default_rng(seed)) for seed in range(30)]
    for letter, text in variant.options.items():
        (words,) = (words for words in cases[0] if words in text)
        assert (letter in variant.right) == all(case[words] for case in cases), text
