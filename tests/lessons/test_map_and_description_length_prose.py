"""Lesson 06's formulas, its prose, and the sections that no given changes."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from pytest import approx
from scipy import special, stats
from test_map_and_description_length import Model

from bayeslab import fit_polynomial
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
    misses, densities = n.y - rivals @ design.T, stats.norm.pdf(rivals, 0, 0.3).prod(axis=1)
    likelihoods = stats.norm.pdf(misses, 0, 0.1).prod(axis=1)
    proof = {r"p(\mathbf{y} \mid \mathbf{w})": likelihoods, r"p(\mathbf{w})": densities}
    proof |= {r"\mathbf{w}_\text{MAP}": 100, r"\mathrm{SSE}": (misses**2).sum(axis=1)}
    proof |= {r"\lVert\mathbf{w}\rVert": np.linalg.norm(rivals, axis=1), r"\lambda": n.penalty}
    proof |= {r"\sigma": 0.1, r"\sigma_w": 0.3, r"\text{multiply by } -2\sigma^2": None}
    proof |= {r"\text{drop terms without } \mathbf{w}": None}
    proof |= {r"\arg\max_\mathbf{w}": np.argmax, r"\arg\min_\mathbf{w}": np.argmin}
    solved = {r"\Phi": Matrix(design), r"\mathbf{y}": Matrix(n.y), r"\mathbf{w}": Matrix(w)}
    solved |= {r"\lambda": n.penalty, "I": Matrix(np.eye(3))}
    solved |= {r"\text{since } \mathbf{w} = I \mathbf{w}": None}
    lengths = {r"\ell(h)": -np.log2(densities), r"\ell(D \mid h)": -np.log2(likelihoods)}
    lengths |= {r"h_\text{MAP}": 100, "P(h)": densities, r"P(D \mid h)": likelihoods}
    lengths |= {r"\arg\max_h": np.argmax, r"\arg\min_h": np.argmin}
    lengths |= {r"-\log_2 \text{ is strictly decreasing}": None}
    codewords = {r"\ell": [*map(len, n.codeword.values())], "P": [*n.chance.values()]}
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
    narrow, wide = (lesson.view("prior_width", prior_sd=sd) for sd in (0.001, 500_000))
    assert abs(mark(narrow, "MAP", 0).y).max() < 0.01 and np.allclose(mark(wide, "MAP", 0).y, ml)
    cubic = lesson.view("prior_width", big_degree=3)
    level, low, high = mark(cubic, "ML", 1).y[0], mark(cubic, "MAP", 1), mark(wide, "MAP", 1)
    samples = [Model(lesson, seed=seed) for seed in range(60)]
    ml = np.array([n.error(fit_polynomial(each.x, each.y, 25)(n.grid)) for each in samples])
    with_prior = np.array([n.error(n.curve(each.weights(25))) for each in samples])
    assert with_prior.max() < 0.05 and (ml > 1000).mean() > 0.25
    assert (ml / with_prior > 20_000).mean() > 0.25
    says_all(
        lesson,
        f"$m = {n.m}$ examples",
        rf"$\sigma = {n.noise_sd}$",
        rf"$\sigma_w = {n.prior_sd}$",
        f"degree {n.big_degree} swung",
        f"keep degree {n.big_degree}",
        "about 2, 20 or 2,000?",
        f"About {round(before / after, -1):.0f} here. On many other samples it falls by far more "
        "than 2,000",
        f"{true_w @ true_w:.3f} for the truth, {ml_w @ ml_w:.1f} for ML",
        f"at degree {n.powers(n.x, 2).shape[1] - 1}, row $i$ of $\\Phi$ is $(1, x_i, x_i^2)$",
        f"Set the degree to {np.flatnonzero(abs(true_w) > 1e-6)[-1]}.",
        f"cannot have area {stats.norm.cdf(np.inf):g}",
        f"between −{-n.on_grid.min():g} and {n.on_grid.max():g}",
        f"with mean {n.drawn.mean():z.0f} and sd",
        f"falls from {before:.2f} to {after:.4f}",
        f"goes to {(n.noise_sd / high.x[-1]) ** 2:.0f} and only SSE",
        f"About {high.x[high.y.argmin()]:g}, with $q = {high.y.min():.4f}$. At degree 3, every "
        f"prior sd from {low.x[abs(low.y / level - 1) < 0.02][0]:g} up gives nearly ML's "
        f"$q = {level:.4f}$",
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
    for title, design in {
        "Legendre, degree 3": n.basis(n.grid, 3),
        "Legendre, degree 25": n.basis(n.grid, 25),
        "Powers, degree 25": np.vander(n.grid, 26, True),
    }.items():
        picture = lesson.step("figures.draws").value
        curves = lesson.plotted(picture, "prior", across="input", up="h(x)", title=title)
        assert np.allclose(curves.y, n.drawn[:, : design.shape[1]] @ design.T)
        assert np.allclose(curves.x, n.grid)
    assert 1e11 < n.prior_sd * np.linalg.norm(design[-1]) < 1e12
    crossings = np.diff(np.sign(curves.y))[:, n.grid[1:] > 1.2]
    assert np.count_nonzero(crossings) == 1 and lesson.says("lone upright line is one curve")
    plain, squared = (Fraction(5, 10) ** power for power in (1, 2))
    says_all(
        lesson,
        f"multiplies ${n.domain[1]}^{{{n.big_degree}}}$",
        "in the hundreds of billions",
        f"from 0 to 10, then $w < 5$ has probability {plain}. If $w^2$ is uniform from 0 to "
        f"{10**2}, which sounds just as neutral, it has {squared}",
    )


def test_the_prefix_code(lesson, n):
    average = stats.entropy(list(n.chance.values()), base=2)
    assert lesson.step("codeword =").printed == f"Average: {average:.2f} bits a day\n"
    assert n.bits == [len(word) for word in n.codeword.values()]
    says_all(
        lesson,
        f"average: {np.log2(len(n.chance)):g}, {average:.2f}, 1.5 or 1?",
        f"{average:.2f}. Numbering the four outcomes would take {np.log2(len(n.chance)):g}",
        "".join(n.codeword[day] for day in ("sun", "rain", "cloud", "sun")),
        f"total more than {sum(2.0 ** -len(word) for word in n.codeword.values()):g}",
        rf"$P = 0.9$ then $\ell = {-np.log2(0.9):.2f}$",
    )


def test_the_razor(lesson, n):
    (hypothesis, data), totals = n.parts().T, n.parts().sum(axis=1)
    fine, lucky, coarse = (Model(lesson, weight_step=s).parts()[3].sum() for s in (1e-5, 0.2, 0.5))
    assert lucky < totals[3] < min(fine, coarse)
    rough = n.lengths(replace(n.codes, label_step=0.1), n.m, n.seed).sum(axis=1)
    assert (totals - rough) / n.m == approx(np.log2(10), abs=0.4)
    close_up = lesson.view("razor").panels[2].y  # the minimum can be seen from the back
    assert close_up.share(np.sort(totals)[1] - totals.min()) - close_up.share(0) > 0.05
    says_all(
        lesson,
        f"one of ${2**n.coding.DEGREE_BITS} = 2^{n.coding.DEGREE_BITS}$ equally probable values, "
        f"in {n.coding.DEGREE_BITS} bits",
        f"prediction costs {n.exactly[0]:.1f} bits, and a miss of five sds "
        f"costs {n.exactly[3]:.0f}",
        f"adds about {np.diff(hypothesis).mean():.0f} bits",
        f"saves {data[2] - data[3]:.0f} bits",
        f"together only {data[3] - data[15]:.0f}. The total is least at degree {totals.argmin()}, "
        f"with {totals.min():.1f} bits",
        f"0.00001 gives {fine:.1f}",
        f"0.5 gives {coarse:.1f}",
        f"lucky: 0.2 gives {lucky:.1f}",
        rf"No. Every degree saves roughly $\log_2 10 = {np.log2(10):.1f}$ bits a label, "
        f"so degree {rough.argmin()} still wins",
        f"wastes under {np.ceil(len(n.message) - totals[3]):g} bits in all",
        f"within {np.ceil(len(n.message) - totals[3]):g} bits of",
        f"All {len(n.received)} labels",
        f"the {totals[3]:.1f} that we counted",
    )
    assert n.codes.portable


def test_more_data_pays_for_the_cubic_and_no_more(lesson, n):
    totals = {m: Model(lesson, m=m).parts().sum(axis=1) for m in range(2, 8)}
    leads = {m: np.diff(np.sort(each))[0] for m, each in totals.items() if each.argmin() == 3}
    level, clear = min(leads), min(m for m in leads if leads[m] > 3)
    (constant,) = {totals[2].argmin(), totals[3].argmin()}
    few = np.array([n.lengths(n.codes, 10, seed) for seed in range(200)])
    assert (few.sum(axis=2).argmin(axis=1) == 3).mean() == approx(2 / 3, abs=0.04)
    many = np.array([n.lengths(n.codes, 1000, seed) for seed in range(60)])
    assert (many.sum(axis=2).argmin(axis=1) == 3).mean() > 0.9 and leads[level] < 0.1
    cost, saving = np.diff(many[:, 3:], axis=1).mean(axis=(0, 1)) * [1, -1]
    off = np.flatnonzero((many - many[:, 3:4]).sum(axis=2).min(axis=0) > 100)
    assert saving < 1
    says_all(
        lesson,
        f"degree {constant}: a constant",
        f"draws level at {level} examples, and is clear from {clear}. With 10 examples it wins in "
        "about two samples out of three",
        f"With {n.sizes[-1]:,} examples",
        "Hardly ever",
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
        tight, loose = (n.lengths(replace(n.codes, noise_sd=sd), 50, seed) for sd in (0.01, 2))
        assert tight.sum(axis=1).argmin() > 3 and loose.sum(axis=1).argmin() == 0


def test_the_small_arithmetic_coder(lesson, n):
    point, received = Fraction(n.slot, 2**n.n), ""
    for _ in n.days:
        dry = point < Fraction(9, 10)
        point, received = point * 10 / 9 if dry else point * 10 - 9, received + "wd"[dry]
    assert received == n.days and n.width == approx(0.9**9 / 10)
    picture = lesson.step("figures.narrowing").value
    dry, wet = (
        lesson.plotted(picture, f"kept if {kind}", across="each day", up="interval")
        for kind in ("dry", "wet")
    )
    assert np.allclose([dry.x, wet.x], range(10)) and np.allclose(dry.y[1], wet.y[0])
    assert np.allclose(np.diff(dry.y, axis=0), 9 * np.diff(wet.y, axis=0))
    whole, panel = np.array([dry.y[0], wet.y[1]]), picture.panels[0]
    for day, name in list(panel.x.ticks.items())[:-1]:  # each bar is the piece kept from the last
        assert whole[:, day + 1] == approx({"d": dry, "w": wet}[name].y[:, day])
    assert lesson.at_ticks(panel, wet)["w"] == approx(0.9**6)
    slot, (low, high) = int("011", 2), whole[:, 0]
    says_all(
        lesson,
        f"from {low:g} to {high:g}",
        f"with probability {dry.y[1, 0]}",
        f"number them from {low:g} in binary",
        f"$n = {len('011')}$, the bits `011` name slot {slot}, which runs from {slot}/8 to "
        f"{slot + 1}/8",
        f"up, and add {n.n - np.ceil(-np.log2(n.width)):g}",
        f"go in {n.n} bits",
    )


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
