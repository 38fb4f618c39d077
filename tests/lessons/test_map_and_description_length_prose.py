"""Lesson 06's formulas, its prose, and the sections that no given changes."""

from dataclasses import replace
from fractions import Fraction
from math import log2

import numpy as np
import pytest
from pytest import approx
from scipy import linalg, optimize, special, stats
from test_map_and_description_length import Model

from bayeslab import Picture, fit_polynomial
from support import lessons
from support.formulas import Matrix
from support.lessons import mark


@pytest.fixture(scope="module")
def lesson():
    return lessons.load("06")


@pytest.fixture(scope="module")
def n(lesson):
    return Model(lesson)


def says_all(lesson, *phrases):
    assert [words for words in phrases if not lesson.says(words)] == []


def test_the_formulas(lesson, n):
    w, design = n.weights(2), n.basis(n.x, 2)
    mixed = {"h(x)": design @ w, r"+ \dots": None}
    for j, name in enumerate("01d"):
        mixed |= {f"w_{name}": w[j], rf"\phi_{name}(x)": design[:, j]}
    prior = {r"p(\mathbf{w})": stats.norm.pdf(w, 0, 0.3).prod(), r"\mathbf{w}": w, "W": 3}
    # The MAP weights, and others so near that a misprint would prefer one of them.
    rivals = w * np.linspace(0.99, 1.01, 201)[:, None]
    residuals, densities = n.y - rivals @ design.T, stats.norm.pdf(rivals, 0, 0.3).prod(axis=1)
    likelihoods = stats.norm.pdf(residuals, 0, 0.1).prod(axis=1)
    proof = {r"p(\mathbf{y} \mid \mathbf{w})": likelihoods, r"p(\mathbf{w})": densities}
    proof |= {r"\mathbf{w}_\text{MAP}": 100, r"\mathrm{SSE}": (residuals**2).sum(axis=1)}
    proof |= {r"\lVert\mathbf{w}\rVert": np.linalg.norm(rivals, axis=1), r"\lambda": n.penalty}
    proof |= {r"\sigma": 0.1, r"\sigma_w": 0.3, r"\text{multiply by } -2\sigma^2": None}
    proof |= {r"\text{drop terms without } \mathbf{w}": None}
    proof |= {r"\arg\max_\mathbf{w}": np.argmax, r"\arg\min_\mathbf{w}": np.argmin}
    solved = {r"\Phi": Matrix(design), r"\mathbf{y}": Matrix(n.y), r"\mathbf{w}": Matrix(w)}
    solved |= {r"\lambda": n.penalty, "I": Matrix(np.eye(3))}
    lengths = {r"\ell(h)": -np.log2(densities), r"\ell(D \mid h)": -np.log2(likelihoods)}
    lengths |= {r"h_\text{MAP}": 100, "P(h)": densities, r"P(D \mid h)": likelihoods}
    lengths |= {r"\arg\max_h": np.argmax, r"\arg\min_h": np.argmin}
    lengths |= {r"-\log_2 \text{ is strictly decreasing}": None}
    codewords = {r"\ell": [*map(len, n.codeword.values())], "P": n.probability}
    real = {r"\ell(v)": n.roughly, "p(v)": stats.norm.pdf(n.v, 0, 0.1), "v": n.v}
    rivals = n.fits[3] * np.linspace(0.9, 1.1, 201)[:, None]
    signed = np.vander(n.inputs, 2, True).T * (2 * n.classes - 1)
    classes = {r"\text{cross-entropy}": -special.log_expit(rivals @ signed).sum(axis=1)}
    classes |= {r"\lVert\mathbf{w}\rVert": np.linalg.norm(rivals, axis=1), r"\sigma_w": 3}
    classes |= {r"\mathbf{w}_\text{MAP}": 100, r"\arg\min_\mathbf{w}": np.argmin}
    for piece, values in {
        r"\dots": mixed,
        "W/2": {**prior, r"\sigma_w": 0.3},
        "drop terms": proof,
        "halve": solved,
        r"\ell = ": codewords,
        r"\ell(h)": lengths,
        r"\ell(v)": {**real, r"\sigma": 0.1, r"\delta": 0.01},
        "cross-entropy": classes,
    }.items():
        assert lesson.formula_holds(piece, values), piece
    assert n.roughly == approx(n.exactly, abs=0.02)


def test_the_prior_tames_degree_25(lesson, n):
    ml = fit_polynomial(n.x, n.y, 25)(n.grid)
    true_w, ml_w = np.linalg.lstsq(n.basis(n.grid, 25), np.c_[n.truth(n.grid), ml])[0].T
    before, after = n.error(ml), n.error(n.curve(n.weights(25)))
    narrow, wide = (lesson.view("prior_width", prior_sd=sd) for sd in (0.001, 500))
    assert abs(mark(narrow, "MAP", 0).y).max() < 0.01 and mark(wide, "MAP", 0).y == approx(
        ml, abs=0.01
    )
    cubic = lesson.view("prior_width", big_degree=3)
    level, low, high = mark(cubic, "ML", 1).y[0], mark(cubic, "MAP", 1), mark(wide, "MAP", 1)
    assert low.y.min() > 0.8 * level and lesson.says("At degree 3 the prior hardly helps")
    axis = wide.panels[1].y  # the best prior can be seen from the back of a hall
    assert axis.share(high.y[-1]) - axis.share(high.y.min()) > 0.4
    samples = [Model(lesson, seed=seed) for seed in range(60)]
    ml = np.array([n.error(fit_polynomial(each.x, each.y, 25)(n.grid)) for each in samples])
    with_prior = np.array([n.error(n.curve(each.weights(25))) for each in samples])
    assert with_prior.max() < 0.05 and (ml > 1000).mean() > 0.25
    assert (ml / with_prior > 10).mean() > 0.8 and before / after > 10
    says_all(
        lesson,
        f"$m = {n.m}$ examples",
        rf"$\sigma = {n.noise_sd}$",
        rf"$\sigma_w = {n.prior_sd}$",
        f"degree {n.big_degree} gave",
        f"keep degree {n.big_degree}",
        f"**The answer is C.** Here it becomes about {round(before / after, -1):.0f} times smaller",
        f"add up to {true_w @ true_w:.3f}, against {ml_w @ ml_w:.1f} for ML",
        f"Set the degree to {np.flatnonzero(abs(true_w) > 1e-6)[-1]}.",
        f"cannot have area {stats.norm.cdf(np.inf):g}",
        f"between −{-n.on_grid.min():g} and {n.on_grid.max():g}",
        f"with mean {n.drawn.mean():z.0f} and sd",
        f"falls from {before:.2f} to {after:.4f}",
        f"goes to {(n.noise_sd / high.x[-1]) ** 2:.0f} and MAP becomes ML",
        f"almost $h(x) = {mark(narrow, 'MAP', 0).y.mean():z.0f}$",
        f"about {high.x[high.y.argmin()]:g}, with $q = {high.y.min():.4f}$",
        f"ML already has $q = {level:.4f}$",
        f"MAP. Its $q$ stays around {np.median(with_prior):.2f}, while that of ML is often in the "
        "thousands",
    )


def test_the_same_weights_in_two_bases(lesson, n):
    last = lesson.plotted(lesson.pictures[0], "faint", across="input", up="value")
    first = lesson.pictures[0].panels[0].marks[1]
    assert np.allclose(last.y, n.basis(last.x, 25)[:, -1])
    assert np.allclose(first.y, n.basis(first.x[0], 3).T)
    for words in (m for m in lesson.pictures[0].panels[0].marks if m.kind == "text"):
        degree = "₀₁₂₃".index(words.options["words"][1])
        assert words.y == approx(n.basis(words.x, degree)[:, -1] + 0.15)
    for cell, title, design in [
        ("Five curves", "Legendre, degree 3", n.basis(n.grid, 3)),
        ("Five curves", "Legendre, degree 25", n.basis(n.grid, 25)),
        ("in two bases", "Legendre, degree 25", n.basis(n.grid, 25)),
        ("in two bases", "Powers, degree 25", np.vander(n.grid, 26, True)),
    ]:
        picture = lesson.step(cell).value
        curves = lesson.plotted(picture, "prior", across="input", up="h(x)", title=title)
        assert np.allclose(curves.y, n.drawn[:, : design.shape[1]] @ design.T)
        assert np.allclose(curves.x, n.grid)
    assert 1e11 < n.prior_sd * np.linalg.norm(design[-1]) < 1e12
    assert stats.kstest(n.drawn.ravel(), "norm", (0, n.prior_sd)).pvalue > 0.01
    says_all(
        lesson, f"multiplies ${n.domain[1]}^{{{n.big_degree}}}$", "in the hundreds of billions"
    )


def test_the_small_design_matrix(lesson):
    def tex(matrix):
        rows = (" & ".join(map(str, np.atleast_1d(row))) for row in matrix)
        return r"\begin{pmatrix} " + r" \\ ".join(rows) + r" \end{pmatrix}"

    x, w = np.array([1, 2, 3]), np.array([4, 2, -1])
    design, predictions = np.vander(x, 3, True), 4 + 2 * x - x**2
    assert np.array_equal(design @ w, predictions)
    assert lesson.says(f"{tex(design)} {tex(w)} = {tex(predictions)}")
    says_all(
        lesson,
        "the basis $1, x, x^2$, the inputs {}, {} and {}".format(*x),
        "$h(x) = 4 + 2x - x^2$",
        "$h(3) = {} + {} - {} = {}$".format(*abs(design[-1] * w), predictions[-1]),
    )


def test_ridge_with_one_weight(lesson, n):
    x, y = np.array([1, 2]), np.array([1, 3])

    def best(penalty):
        return optimize.minimize_scalar(lambda w: ((y - w * x) ** 2).sum() + penalty * w**2).x

    values = {"x_i": x, "y_i": y, "w": n.ridge(x[:, None], y, 0.7)[0], r"\lambda": 0.7}
    assert values["w"] == approx(best(0.7)) and lesson.formula_holds("x_i y_i", values)
    says_all(
        lesson,
        "examples ({}, {}) and ({}, {})".format(*np.c_[x, y].ravel()),
        rf"$w = {x @ y} / ({x @ x} + \lambda)$",
        rf"ML has $\lambda = 0$, and gives {best(0):.3g}",
        rf"With $\lambda = 2$, MAP gives {best(2):.3g}",
        r"With $\lambda = 0$, these are the **normal equations**",
    )
    assert np.allclose(n.ridge(n.basis(n.x, 3), n.y, 0), np.linalg.lstsq(n.basis(n.x, 3), n.y)[0])


def test_the_prefix_code(lesson, n):
    assert n.bits.tolist() == [len(word) for word in n.codeword.values()]
    says_all(
        lesson,
        f"**A.** {np.log2(len(n.probability)):g}",
        f"**B.** {stats.entropy(n.probability, base=2):g}",
        f"**C.** {n.probability @ [len(word) for word in ('0', '1', '00', '01')]:g}",
        "The codewords `0`, `1`, `00` and `01`",
        "(0s and 1s)",
        f"Numbering the four outcomes takes {np.log2(len(n.probability)):g} bits",
        "".join(n.codeword[day] for day in ("sun", "rain", "cloud", "sun")),
        f"total more than {sum(2.0 ** -len(word) for word in n.codeword.values()):g}",
    )


def test_two_hypotheses_by_hand(lesson):
    flip = Fraction(1, 8)
    wrong, right = -log2(flip), -log2(1 - flip)
    priors, mistakes = [Fraction(1, 4), Fraction(1, 1024)], [2, 0]
    likelihoods = [flip**k * (1 - flip) ** (10 - k) for k in mistakes]
    rule, labels = ([-log2(each) for each in part] for part in (priors, likelihoods))
    assert priors[0] * likelihoods[0] > priors[1] * likelihoods[1]
    says_all(
        lesson,
        f"send 10 yes/no labels. Noise flips each label with probability {flip}",
        rf"$\log_2 {1 / flip} = {wrong:g}$ bits if $h$ gets it wrong",
        rf"$\log_2 ({1 / (1 - flip)}) = {right:.2f}$ bits if $h$ gets it right",
        f"| Simple | {priors[0]} | 2 | {rule[0]:g} | 2 × {wrong:g} + 8 × {right:.2f} = "
        f"{labels[0]:.1f} | **{rule[0] + labels[0]:.1f}** |",
        f"| Complex | {priors[1]} | 0 | {rule[1]:g} | 10 × {right:.2f} = {labels[1]:.1f} | "
        f"{rule[1] + labels[1]:.1f} |",
        f"saves {labels[0] - labels[1]:.1f} bits on the labels, but costs {rule[1] - rule[0]:g} "
        "more bits to state. So the simple rule wins",
    )


def test_the_razor(lesson, n):
    (hypothesis, data), totals = n.parts().T, n.parts().sum(axis=1)
    fine, lucky, coarse = (Model(lesson, weight_step=s).parts()[3].sum() for s in (1e-5, 0.2, 0.5))
    assert lucky < totals[3] < min(fine, coarse)
    rough = Model(lesson, label_step=0.1).parts().sum(axis=1)
    assert (totals - rough) / n.m == approx(np.log2(10), abs=0.4)
    assert lesson.view("razor").caption.startswith(f"Degree {totals.argmin()}:")
    says_all(
        lesson,
        f"one of ${2**n.coding.DEGREE_BITS} = 2^{n.coding.DEGREE_BITS}$ equally probable values, "
        f"in {n.coding.DEGREE_BITS} bits",
        f"opens at degree {totals.argmin()}",
        f"zero costs {n.exactly[0]:.1f} bits",
        f"a residual of five sds costs {n.exactly[3]:.0f}",
        f"adds about {np.diff(hypothesis).mean():.0f} bits",
        f"saves {data[2] - data[3]:.0f} bits",
        f"together save only {data[3] - data[15]:.0f}. The total is "
        f"least at degree {totals.argmin()}, "
        f"with {totals.min():.1f} bits",
        f"0.00001 gives {fine:.1f}",
        f"0.5 gives {coarse:.1f}",
        f"lucky: 0.2 gives {lucky:.1f}",
        rf"Every degree saves roughly $\log_2 10 = {np.log2(10):.1f}$ bits a label, "
        f"so degree {rough.argmin()} still wins",
        f"with under {np.ceil(len(n.message) - totals[3]):g} bits of waste",
        f"within {np.ceil(len(n.message) - totals[3]):g} bits of",
        f"All {len(n.received)} labels",
        f"the {totals[3]:.1f} that we counted",
    )


def lengths(n, m, seed):
    x, y = n.sample(m, seed)
    return np.array([n.coding.two_part_length(x, y, degree, n.codes) for degree in n.degrees])


def test_more_data_pays_for_the_cubic_and_no_more(lesson, n):
    totals = {m: Model(lesson, m=m).parts().sum(axis=1) for m in range(2, 8)}
    leads = {m: np.diff(np.sort(each))[0] for m, each in totals.items() if each.argmin() == 3}
    level, clear = min(leads), min(m for m in leads if leads[m] > 3)
    (constant,) = {totals[2].argmin(), totals[3].argmin()}
    few = np.array([lengths(n, 10, seed) for seed in range(200)])
    assert (few.sum(axis=2).argmin(axis=1) == 3).mean() == approx(2 / 3, abs=0.04)
    many = np.array([lengths(n, 1000, seed) for seed in range(60)])
    assert (many.sum(axis=2).argmin(axis=1) == 3).mean() > 0.9 and leads[level] < 0.1
    cost, saving = np.diff(many[:, 3:], axis=1).mean(axis=(0, 1)) * [1, -1]
    off = np.flatnonzero((many - many[:, 3:4]).sum(axis=2).min(axis=0) > 100)
    assert saving < 1
    says_all(
        lesson,
        f"degree {constant}: a constant",
        f"just wins at {level} examples, and clearly wins from {clear}",
        "With 10 examples it wins in about two samples out of three",
        f"With {n.figures.SAMPLE_SIZES[-1]:,} examples",
        "hardly ever win",
        f"degrees {off[0]} to {off[-1]} go off the top",
        f"still costs about {cost:.0f}",
    )


def test_a_wrong_noise_level_and_its_repair(lesson, n):
    expected = np.array([Model(lesson, noise_sd=sd).parts().sum(axis=1) for sd in n.assumed])
    columns = lesson.step("assumed =").value.columns
    assert columns["winning degree"] == expected.argmin(axis=1).tolist()
    assert columns["bits"] == approx(expected.min(axis=1))
    level, degree = np.unravel_index(expected.argmin(), expected.shape)
    extra = np.log2(len(n.assumed))
    says_all(
        lesson,
        f"degrees {n.degrees[0]} to {n.degrees[-1]}",
        f"spend {extra:g} more bits",
        f"takes {extra + expected.min():.1f} bits",
        f"noise sd of {n.assumed[level]:g} and the degree of {degree}",
    )
    for sd, winner in zip(n.assumed, columns["winning degree"]):
        codes = replace(n.codes, noise_sd=sd)
        assert np.array_equal(
            n.coding.decode(n.coding.encode(n.x, n.y, winner, codes), n.x, codes), n.y
        )
    assert lesson.says("would still decode exactly")
    for seed in range(10):
        x, y = n.sample(50, seed)
        tight, loose = (n.total_bits(x, y, replace(n.codes, noise_sd=sd)) for sd in (0.01, 2))
        assert tight.argmin() > 3 and loose.argmin() == 0


def test_map_moves_under_a_change_of_variable(lesson, n):
    posterior, picture = stats.beta(3, 2), lesson.step("figures.two_variables").value

    def density_of_square(u):
        """The slope of P(w² < u), which needs no rule for changing the variable."""
        above, below = (posterior.cdf(np.sqrt(u * (1 + step))) for step in (1e-6, -1e-6))
        return (above - below) / (2e-6 * u)

    peaks = {}
    for name, density, power in ("w", posterior.pdf, 1), ("u = w²", density_of_square, 2):
        found = optimize.minimize_scalar(lambda v, p=density: -p(v), bounds=(0.01, 0.99))
        peaks[power], alone = found.x, Picture(picture.panels[power - 1])
        curve, yours, peak = (
            lesson.plotted(alone, label, across=name, up="density")
            for label in ("posterior", "your MAP", "peak")
        )
        assert curve.y == approx(density(curve.x), rel=1e-4)
        assert [*peak.x, *peak.y] == approx([found.x, -found.fun], abs=1e-3)
        assert yours.x[0] == approx(peaks[1] ** power, abs=1e-3)
    assert lesson.step("yours, theirs").printed == (
        f"The density of w is highest at w = {peaks[1]:.2f}, where u = {peaks[1] ** 2:.2f}.\n"
        f"The density of u is highest at w = {peaks[2] ** 0.5:.2f}, where u = {peaks[2]:.2f}.\n"
    )
    w, mode = np.array([0.2, 0.5, 0.9]), Fraction(peaks[1]).limit_denominator(10)
    values = {"p(u)": density_of_square(w**2), "p(w)": posterior.pdf(w), "w": w, "u": w**2}
    assert lesson.formula_holds("p(u)", values, rel=1e-6)
    assert 12 * w**2 * (1 - w) == approx(posterior.pdf(w))
    says_all(
        lesson,
        "between {:g} and {:g}".format(*posterior.support()),
        r"$p(w) = 12\,w^2\,(1 - w)$",
        f"peak is at $w = {mode}$",
        f"to be at $u = {mode**2}$",
        "becomes $2w$ times as wide",
        f"from 0 to 10, then $w < 5$ has probability {Fraction(5, 10)}. If $w^2$ is uniform from "
        f"0 to {10**2}, then $w < 5$ has probability {Fraction(5**2, 10**2)}",
    )


def test_double_descent(lesson, n):
    def medians(seeds):
        errors = []
        for at in (Model(lesson, m=10, seed=seed) for seed in seeds):
            whole = at.basis(at.x, 99)
            fits = [(linalg.pinv(whole[:, :k]) @ at.y, at.weights(k - 1)) for k in n.counts]
            errors.append([[at.error(on_grid[:, : len(w)] @ w) for w in pair] for pair in fits])
        return np.median(errors, axis=0).T

    on_grid, counts = n.basis(n.grid, 99), np.array(n.counts)
    picture, axes = lesson.step("figures.double_descent").value, {"across": "weights", "up": "q"}
    for label, expected in zip(["minimum-norm ML", "MAP"], medians(range(41))):
        drawn = lesson.plotted(picture, label, **axes)
        assert drawn.x == approx(counts) and drawn.y == approx(expected, rel=1e-4)
    assert lesson.plotted(picture, "as many weights as examples", **axes).x[0] == 10
    for ml, with_prior in (n.ml_errors, n.map_errors), medians(range(100, 141)):
        assert ml.max() > 1000 * ml[-1] and with_prior.argmax() == 0
        assert ml[-1] == approx(with_prior[-1], rel=0.1)
        says_all(
            lesson,
            f"rises to a peak at {counts[ml.argmax()]} weights",
            f"With {counts[-1]} weights, the two methods have almost the same error",
            f"least error still comes from {counts[ml.argmin()]} weights",
        )
    x, y = n.small_samples[0]
    says_all(
        lesson,
        f"Take only {len(x)} examples. With {np.linalg.matrix_rank(n.basis(x, 99))} weights",
        f"over {len(n.small_samples)} `small_samples`, each of {len(x)} examples",
    )
    design, w = n.basis(x, 49), np.zeros(50)
    for _ in range(5000):
        w = w + design.T @ (y - design @ w) / np.linalg.norm(design) ** 2
    assert w == approx(np.linalg.lstsq(design, y)[0], abs=1e-6)
    assert w == approx(n.ridge(design, y, 1e-8), abs=1e-6) and design @ w == approx(y, abs=1e-6)
    assert lesson.says(r"limit of ridge regression as $\lambda$ goes to 0")


def test_separable_classes_get_finite_weights(lesson, n):
    picture, axes = lesson.step("figures.classifier").value, {"across": "input", "up": "P(y = 1"}
    for sd, w in n.fits.items():
        wrong = n.classes - special.expit(w[0] + w[1] * n.inputs)
        assert np.allclose([wrong.sum(), wrong @ n.inputs], w / sd**2) and abs(wrong).max() < 0.5
        curve = lesson.plotted(picture, f"prior sd {sd}", **axes)
        assert np.allclose(curve.y, special.expit(w[0] + w[1] * curve.x))
    for label in 0, 1:
        drawn = lesson.plotted(picture, f"class {label}", **axes)
        assert np.array_equal(drawn.x, n.inputs[n.classes == label]) and (drawn.y == label).all()
    assert lesson.says(f"cannot fall below {-special.log_expit(np.inf):z.0f}")
