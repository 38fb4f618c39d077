"""The mock papers: their marks add up, and each number in a mark scheme is worked out again."""

import re
from fractions import Fraction as F

import numpy as np
import pytest
from scipy import optimize, special, stats

from bayeslab_tools.handout import contents
from bayeslab_tools.marking import schemes
from bayeslab_tools.sheets import generate
from support.lessons import NOTEBOOKS
from support.sheets import PAPERS, read

A, B = PAPERS


def says(paper, *phrases):
    text = " ".join(" ".join(cell.source for cell in read("solutions", paper).cells).split())
    for phrase in phrases:
        assert re.search(re.escape(phrase.replace("-", "−")) + r"(?!\d)", text), phrase


def root(function, low, high):
    return optimize.brentq(function, low, high)


@pytest.mark.parametrize("paper", PAPERS)
def test_each_parts_marks_are_those_that_its_scheme_gives(paper):
    cells = {cell.id: cell.source for cell in read("solutions", paper).cells}
    for number in range(1, 5):
        offered = [int(n) for n in re.findall(r"\[(\d+)&nbsp;marks\]", cells[f"question-{number}"])]
        parts = re.split(r"\*\*\([a-z]\)\*\*", cells[f"scheme-{number}"])[1:]
        assert [sum(map(int, re.findall(r"\[(\d)\]", part))) for part in parts] == offered
        assert sum(offered) == 20


@pytest.mark.parametrize("paper", PAPERS)
def test_the_paper_is_current_and_its_scheme_goes_only_with_the_solutions(paper):
    handed_out = read("exercises", paper)
    assert handed_out == generate.sheet_from(read("solutions", paper))
    assert [cell.id for cell in handed_out.cells] == ["title", *(f"question-{n}" for n in "1234")]
    for solutions, folders in [(False, ["exercises"]), (True, ["exercises", "solutions"])]:
        files = contents.files(NOTEBOOKS, solutions=solutions)
        assert [file.parent.name for file in files if file.stem == paper] == folders


def test_the_marker_passes_over_the_papers():
    assert not {scheme.name for scheme in schemes.in_folder(schemes.SHIPPED)} & set(PAPERS)


def test_paper_a():
    forged, genuine = 0.02 * 0.9, 0.98 * 0.06
    says(A, f"{forged:g} for a forgery and {genuine:g}", f"= {forged / (forged + genuine):.3f}")
    left = [t for t in range(1, 13) if [x >= t for x in (3, 8, 10)] == [False, True, True]]
    says(A, str(left)[1:-1], f"is {F(len(left), 12)}", f"is {F(sum(t <= 5 for t in left), 5)}")

    (w,), (sse,), *_ = np.linalg.lstsq([[1], [2], [4]], [3, 3, 9])
    says(A, f"= {w:.2f}", f"SSE is {sse:.2f}", f"variance is {sse / 3:.3f}")

    y = np.array([1, 2, 6])
    guesses = np.array([np.delete(y, i).mean() for i in range(3)])
    errors = (y - guesses) ** 2
    says(A, f"= {y.var():.2f}", f"mean is {errors.mean():g}")
    says(A, *("{:g}, {:g} and {:g}".format(*each) for each in (guesses, errors)))

    reading = root(lambda x: 12 * 0.2 * stats.norm.pdf(x, 2) - 0.8 * stats.norm.pdf(x), -3, 3)
    p = np.linspace(0, 1, 100_001)
    sent = p[np.minimum(12 * p, 1 - p) > 0.4]
    says(A, f"x > {reading:.3f}", f"between {sent.min():.3g} and {sent.max():.3g}")


def test_paper_b():
    def peak(prior_sd):
        def energy(w):
            return -stats.norm.logpdf([2, 5, 0], [w, 3 * w, w], [1, 1, prior_sd]).sum()

        return optimize.minimize_scalar(energy).x

    says(B, f"= {peak(0.5):.2f}", f"weight, {peak(1e6):.3g}")
    says(B, *(f"= {np.log2(one_in):g} bits" for one_in in (4 * 512, 64 * 16)))

    def entropy(w):
        chances = special.expit(np.array([[1, 2], [1, 3], [1, -1]]) @ w)
        return -stats.bernoulli.logpmf([1, 1, 0], chances).sum()

    gradient = optimize.approx_fprime(np.zeros(2), entropy).round(4)
    says(
        B,
        f"= {entropy([0, 0]):.2f}",
        *("({:g}, {:g})".format(*v) for v in (gradient, -gradient / 5)),
    )

    theta, prior = np.array([0.2, 0.5, 0.8]), np.array([0.25, 0.5, 0.25])
    two, three, mixed = prior * theta**2, prior * theta**3, prior * theta * (1 - theta)
    says(B, *("{:.3g}, {:.3g} and {:.3g}".format(*v) for v in (two, two / two.sum(), mixed)))
    says(B, f"get {three.sum() / two.sum():.3f}", f"{two.sum():g}", f"sum {mixed.sum():g}")

    x = np.array([1, 2, 3])  # the three labels are jointly Gaussian: condition on two
    joint = np.outer(x, x) / 2 + np.eye(3) / 4
    weights = np.linalg.solve(joint[:2, :2], joint[:2, 2])
    variance = joint[2, 2] - weights @ joint[:2, 2]
    says(B, f"is {weights @ [1, 3]:.2f}", f"+ {variance - 0.25:.3f}", f"is {variance**0.5:.3f}")
    energy = np.polynomial.Polynomial([0, 0, -8, 0, 1])
    mode = energy.deriv().roots().max()
    says(B, f"mean is {mode:g}, and the standard deviation is {energy.deriv(2)(mode) ** -0.5:.3f}")
