"""Lesson 13: its numbers and answers by a second method. tests/data/form tries its forms."""

import functools
import io
import re

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from bayeslab import read_table, robust
from bayeslab.figures import results
from support import givens, lessons
from support.forms import captions, click, given, second_run
from support.formulas import Matrix
from support.lessons import mark
from support.second_methods import (
    FOOD,
    INCOME,
    Process,
    held_out_mistakes,
    posterior_of,
    three_scores,
)

pytestmark = pytest.mark.filterwarnings("error")

T = np.linspace(0, 1, 60)
SETTINGS = [("constant", 1), ("growing", 1), ("constant", 2), ("growing", 5)]


@pytest.fixture(scope="module")
def lesson():
    return lessons.load("13")


@pytest.fixture
def scratch():
    return second_run()


@pytest.fixture(scope="module")
def found(lesson):
    return lesson.names.analyse(lesson.names.numbers.data)


@pytest.mark.parametrize(("noise", "degree"), SETTINGS)
def test_the_fit_and_evidence_match_a_gaussian_process(lesson, found, degree, noise):
    process = Process(model := found.models[noise][degree])
    picture = lesson.view("the_result", degree=degree, noise=noise, at=1234)
    plotted = functools.partial(lesson.plotted, picture, across="income", up="food")
    grid = np.linspace(INCOME.min(), INCOME.max(), 201)
    for label, x, y in [
        ("data", INCOME, FOOD),
        ("MAP", grid, process.mean(grid)),
        ("ML", grid, process.least_squares()(grid)),
        ("95% predictive band", grid, process.band(grid)),
        ("your input", 1234, [picture.panels[0].y.low, picture.panels[0].y.high]),
    ]:
        assert np.allclose(plotted(label).x, x) and np.allclose(plotted(label).y, y), label
    assert np.allclose(
        [row[1:3] for row in picture.numbers[:-1]], np.c_[process.coefficients()], 1e-4, 0
    )
    assert model.log_evidence == pytest.approx(process.log_evidence)
    for nudge in [(0.9, 1), (1, 0.98), (1, 1.02), *[(1.1, 1)] * (model.prior_precision < 1)]:
        assert Process(model, INCOME, FOOD, *nudge).log_evidence < model.log_evidence


def test_the_axis_holds_the_winners_band_and_no_control_moves_it(lesson, found, scratch):
    def limits(picture):
        return picture.panels[0].y.low, picture.panels[0].y.high

    low, high = limits(lesson.view("the_result"))
    band = Process(found.models["growing"][2]).band(np.linspace(INCOME.min(), INCOME.max()))
    assert low < band.min() and FOOD.max() + np.ptp(FOOD) / 5 < band.max() < high
    assert limits(lesson.view("the_result", noise="constant", degree=9)) == (low, high)
    form, (result, *_) = given(scratch, "numbers", {"income": INCOME, "food": FOOD})
    click(result, 5000)
    assert form.data.left_out and limits(result.picture) == pytest.approx((low, high))


@pytest.mark.parametrize(("noise", "at"), [("growing", 500), ("constant", 1500)])
def test_the_results_caption(lesson, found, noise, at):
    process, there = Process(found.models[noise][1]), np.array([at])
    (a, b), (a_sd, b_sd) = process.coefficients()
    (low,), (high,) = process.band(there)
    assert lesson.caption("the_result", noise=noise, degree=1, at=at) == (
        f"{process.in_words()}.\nfood = a + b x, where x is income: a = {a:.0f} ± {a_sd:.0f}, "
        f"b = {b:.3f} ± {b_sd:.3f}.\nAt income = {at}, food is {process.mean(there)[0]:.0f}, with "
        f"95% between {low:.0f} and {high:.0f} (ML: {process.least_squares()(at):.0f})."
    )
    assert lesson.says(rf"{noise} noise, $b = {b:.3f} \pm {b_sd:.3f}$")


def test_the_answers_about_the_result(lesson, found):
    growing, constant = (
        Process(found.models[n][1]).coefficients() for n in ("growing", "constant")
    )
    assert (growing[0][1] - constant[0][1]) // growing[1][1] == 6 and lesson.says("than six sds")
    best, at = Process(found.models["growing"][2]), np.array([500, 4000])
    bands = best.band(at).T
    assert lesson.says(f"incomes of {at[0]} and {at[1]}")
    assert lesson.says("At {} the band runs from {:.0f} to {:.0f}".format(at[0], *bands[0]))
    assert lesson.says("at {} from {:.0f} to {:.0f}".format(at[1], *bands[1].round(-1)))
    assert np.diff([best.noise(at), np.diag(best.covariance(at))]).min() > 0
    assert lesson.says("Both terms of the variance have grown")
    drop = np.polyfit(T, 3 + T - 9.81 * T**2 / 2, degree := 2)
    assert lesson.says(f"So set degree {degree}, and $g = {9.81 / drop[0]:.0f}c$")


def test_the_formulas(lesson, found):
    names, model, at = lesson.names, found.models["growing"][2], np.array([3000.0])
    process, (design, labels, s) = Process(model), names.divided(found.x, found.u, 2, model.growth)
    u = {"u": names.standardised(FOOD), "y": FOOD, r"\text{mean of } y": FOOD.mean()}
    assert lesson.formula_holds("mean of", u | {r"\text{sd of } y": FOOD.std()})
    evidences = {r"\log p(\mathbf{u})": process.log_evidence, "s_i": s}
    evidences[r"\log p(\text{the divided labels})"] = names.fit(design, labels).log_evidence
    assert lesson.formula_holds("divided", evidences)
    _, mean, sd = names.predict(model, at, u["u"])
    values = {r"\text{mean}": mean, r"\text{variance}": sd**2, "s": process.s(at)}
    values |= {r"\boldsymbol\phi": Matrix(process.design(at)[0]), r"\beta": process.beta}
    values |= {r"\mathbf{w}_\text{MAP}": Matrix(model.w_map), r"\Sigma": Matrix(model.covariance)}
    assert lesson.formula_holds("epistemic", values)

    for chance in (1 / 6 - 1e-6, 1 / 6 + 1e-6):
        values = {"P": chance, r"L_\text{FP}": names.alarm, r"L_\text{FN}": names.miss}
        assert lesson.formula_holds("P >", values) == (5 * chance > 1 - chance)
    risk, misses, alarms = names.held_out_risk(T[:40], T[5:], 0.3, 7, 2)
    values = {"R": risk, r"L_\text{FN}": 7, r"L_\text{FP}": 2, "m": 40 + 55}
    values |= {r"\text{false negatives}": misses, r"\text{false positives}": alarms}
    assert lesson.formula_holds(r"R \approx", values)
    assert (misses, alarms) == ((T[5:] <= 0.3).sum(), (T[:40] > 0.3).sum())


def test_the_constants_in_the_prose_are_those_in_use(lesson, found):
    names, design = lesson.names, np.c_[np.ones(60), T]
    flat, exact = names.fit(design, np.resize([1.0, -1], 60)), names.fit(design, T)
    assert lesson.says(rf"$\alpha$ is at most {flat.prior_precision:g}.")
    assert lesson.says(f"is at most $10^{{{np.log10(exact.noise_precision):.0f}}}$")
    assert lesson.says(f"line from {names.divided(T, T, 1, 4)[2][0]:g} at the smallest")
    assert lesson.says(f"$G = {found.models['constant'][0].growth}$ is **constant**")
    assert lesson.says(f"Engel's {len(INCOME)} households")
    with pytest.raises(ValueError, match="limit of") as error:
        read_table(io.BytesIO(bytes(50_000_001)))
    assert lesson.says(f"The limit is {re.search(r'[0-9]+ MB', str(error.value))[0]}")
    warned = [s for s in range(9) if "Warning" in results.verdict(T, {"tails": s + 0.01})]
    assert lesson.says(f"beyond ±{warned[0]} is")
    fourth, eighth = stats.norm.moment(4), stats.norm.moment(8)
    variance = eighth - fourth**2 - 12 * (stats.norm.moment(6) - fourth) + 36 * 2  # delta method
    assert lesson.says(rf"about {fourth:.0f}, with sd $\sqrt{{{variance:.0f}/m}}$")
    r = names.standardised(FOOD)
    assert lesson.says(f"mean {abs(r.mean()):.0f} and sd {r.std():.0f}, so")
    inside = np.diff(stats.norm.cdf([-1.96, 1.96]))[0]
    for words in ("inside the {} band", "About {}", "the {} ranges", "should hold {} of"):
        assert lesson.says(words.format(f"{inside:.0%}"))


@pytest.mark.parametrize(("noise", "degree"), SETTINGS[1:])
def test_the_residuals_match_scipy(lesson, found, noise, degree):
    process = Process(found.models[noise][degree], *lesson.names.shuffled(INCOME, FOOD))
    r = (process.y - process.mean(process.x)) / process.noise(process.x)
    picture = lesson.view("the_residuals", noise=noise, degree=degree)
    left, right = (
        functools.partial(lesson.plotted, picture, across=across, up="residual, in noise sds")
        for across in ("income", "what Gaussian noise would give")
    )
    assert np.allclose([left("data").x, left("data").y], [process.x, r])
    assert np.allclose(left("95% if Gaussian").y.T, stats.norm.interval(0.95), atol=1e-3)
    assert np.allclose(right("data").x, stats.norm.ppf((np.arange(235) + 0.5) / 235))
    assert np.allclose(right("data").y, np.sort(r))
    assert np.array_equal(right("Gaussian").x, right("Gaussian").y)
    ordered = stats.zscore(r[np.argsort(process.x, kind="stable")])
    spread = stats.pearsonr(abs(ordered), range(235)).statistic * 235**0.5
    tails = stats.kurtosis(r) / (24 / 235) ** 0.5
    neighbours = ordered[1:] @ ordered[:-1] / 234 * 235**0.5
    verdict = {
        "constant": "Warning for spread and tails: do not trust the error bars.",
        "growing": "No warning, though a small fault would not show.",
    }
    assert lesson.caption("the_residuals", noise=noise, degree=degree) == (
        "The evidence chooses growing noise, with probability over 99.9%. "
        f"{process.in_words()}.\n{np.mean(abs(r) < 1.96):.0%} of the residuals are within 1.96 "
        f"sds. In standard errors: spread {spread:+.1f}, tails {tails:+.1f}, "
        f"neighbours {neighbours:+.1f}.\n{verdict[noise]}"
    ).replace("-", "−")
    if noise == "constant":
        assert lesson.says(f"is {spread:.1f} standard errors too high")
        assert lesson.says(f"**The answer is C.** It holds {np.mean(abs(r) < 1.96):.0%}")
        shown = (lesson.view("the_residuals", degree=d, noise=noise) for d in range(1, 10))
        warned = [d for d, p in enumerate(shown, 1) if "Warning for spread" in p.caption]
        assert len(warned) == 9 and lesson.says(f"every degree from {warned[0]} to {warned[-1]}")


@pytest.mark.parametrize("noise", ["constant", "growing"])
def test_the_three_scores(lesson, found, noise):
    chance, bits, errors = three_scores(found.models[noise])
    picture = lesson.view("three_scores", noise=noise, degree=1)
    for title, up, role, scores, best in [
        ("Evidence", "posterior probability", "posterior", chance, chance.argmax()),
        ("Description length", "bits more", "error", bits, bits.argmin()),
        ("Cross-validation", "% more error", "error", errors, errors.argmin()),
    ]:
        plotted = functools.partial(lesson.plotted, picture, across="degree", up=up, title=title)
        assert plotted("truth").x == best and np.allclose(plotted("choice").x, 1)
        (panel,) = (each for each in picture.panels if each.title == title)
        drawn = next(each for each in panel.marks if each.role == role)
        assert np.allclose(np.atleast_2d(drawn.x).mean(axis=0), range(10))
        expected = np.where(scores > 40, np.nan, scores)
        assert np.allclose(
            np.atleast_2d(drawn.y)[-1], expected, 1e-4, 0.01 * (scores is bits), True
        )
    assert lesson.caption("three_scores", noise=noise, degree=1) == (
        f"With {noise} noise, evidence chooses degree {chance.argmax()}, description length "
        f"{bits.argmin()}, and cross-validation {errors.argmin()}.\nDegree 1 has probability "
        f"{f'{chance[1]:.1%}' if chance[1] > 1e-3 else 'under 0.1%'}, and is behind the best by "
        f"{bits[1]:.1f} bits and {errors[1]:.0f}% of error."
    )
    if noise == "growing":
        (best,) = {chance.argmax(), bits.argmin(), errors.argmin()}
        assert lesson.says(
            f"Yes, on degree {best}. The evidence gives it a probability of {chance.max():.0%}"
        )
        assert lesson.says(f"{np.sort(bits)[1]:.1f} bits ahead of degree {bits.argsort()[1]}")
        assert lesson.says(f"degree {errors.argsort()[1]} is only {np.sort(errors)[1]:.0f}% behind")
        assert lesson.says(f"grew {found.models[noise][2].growth}-fold")
    else:
        assert lesson.says(f"Assume constant noise. The evidence chooses degree {chance.argmax()}.")
        squares = Process(found.models[noise][5]).held_out_misses() ** 2
        assert squares[INCOME.argmax()] > 0.99 * squares.sum()  # the richest is what it punishes


def test_one_row_decides_all_three_scores_unless_the_noise_may_grow(lesson, found, scratch):
    form, (result, scores, _) = given(scratch, "numbers", {"income": INCOME, "food": FOOD})
    click(result, 5000)
    rest = INCOME.max() > INCOME
    assert np.array_equal(form.data.x, INCOME[rest])
    models = scratch.names.analyse(form.data).models
    growing = posterior_of([Process(each, INCOME[rest], FOOD[rest]) for each in models["growing"]])
    assert growing.max() < 0.6 and lesson.says(f"degree {growing.argmax()} is just ahead")
    for explorer in (result, scores):
        explorer.set(noise="constant")
        assert "degree 9, is the highest allowed" in explorer.picture.caption
    chance, bits, errors = three_scores(models["constant"], INCOME[rest], FOOD[rest])
    winners = chance.argmax(), bits.argmin(), errors.argmin()
    assert "degree {}, description length {}, and cross-validation {}".format(*winners) in captions(
        [scores]
    )
    assert lesson.says(
        "degree {}, description length to {}, and cross-validation to {}".format(*winners)
    )
    posterior, *behind = three_scores(found.models["constant"])
    with_all = posterior.argmax(), *np.argmin(behind, axis=1)
    assert all(np.not_equal(winners, with_all)) and lesson.says("All three change"), with_all
    assert lesson.says(f"It rises to {winners[0]}, the highest allowed")
    top = np.sort(chance.argsort()[-2:])
    assert lesson.says(f"degrees {top[0]} and {top[1]} share {chance[top].sum():.1%}")
    assert re.search(r"Without row 138, .* degree 9 .* With all, degree 2", result.picture.caption)
    plotted = functools.partial(lesson.plotted, result.picture, across="income", up="food")
    before = plotted("MAP with every row")
    assert np.allclose(before.y, Process(found.models["constant"][2]).mean(before.x))
    assert (plotted("left out").x, plotted("left out").y) == (INCOME[~rest], FOOD[~rest])


@pytest.mark.slow
def test_the_two_changes_to_try(lesson):
    residuals = givens.varied("13", growths=[2]).explorers[0].picture.caption
    assert "chooses growing noise" in residuals and "Warning for spread" in residuals
    assert "1, is the highest allowed" in captions(
        givens.varied("13", highest_degree=1).explorers[1:2]
    )
    with pytest.raises(ValueError, match="highest_degree must be a whole number"):
        givens.varied("13", highest_degree=2.5)


@pytest.mark.slow
@pytest.mark.parametrize("seed", givens.SEEDS)
def test_other_givens(seed, tmp_path):
    rng = np.random.default_rng(seed)
    m, highest, folds = int(rng.choice([14, 60, 400])), int(rng.integers(1, 15)), seed % 7 + 2
    t = rng.uniform(size=m) ** rng.choice([1, 3])
    x = (t + rng.choice([0, -0.5, 3, 2000])) * 10.0 ** rng.integers(-9, 9)
    noise = rng.normal(size=m) * (1 + rng.choice([0, 9]) * t) * 10 ** rng.uniform(-2.5, 0)
    y = (np.polyval(rng.normal(size=rng.integers(1, 5)), t) + noise) * 10.0 ** rng.integers(-9, 9)
    ill = stats.rankdata(t + rng.normal(size=m) / 3) > m * rng.uniform(0.4, 0.6)
    pd.DataFrame({"y": y, "x": x, "ill": ill}).to_csv(path := tmp_path / "mine.csv", index=False)
    costs = dict(zip(("miss", "alarm"), 10 ** rng.uniform(-1, 2, 2)))
    growths = sorted(rng.uniform(1.5, 30, rng.integers(1, 4)))
    lesson = givens.varied(
        "13",
        number_file=path,
        number_columns={"x": "x", "y": "y"},
        class_file=str(path),
        class_columns={"x": "x", "y": "ill"},
        highest_degree=highest,
        growths=growths,
        folds=folds,
        seed=seed,
        **costs,
    )
    table = lesson.names.every_model(x, stats.zscore(y))
    assert np.shape(table) == (1 + len(growths), min(highest + 1, m // 2))
    logs = np.array([[Process(model, x, y).log_evidence for model in row] for row in table])
    of_growth = special.softmax(
        special.logsumexp(logs, 1) + np.log([len(growths), *[1] * len(growths)])
    )
    row = 0 if of_growth[0] >= 0.5 else 1 + of_growth[1:].argmax()
    chance, _, errors = three_scores(table[row], x, y, folds=folds, seed=seed)
    _, result, scores, risks = (explorer.picture for explorer in lesson.explorers)
    band = mark(result, "95% predictive band")
    expected = Process(table[row][chance.argmax()], x, y).band(band.x.ravel()[:201])
    assert np.allclose(band.y, expected, rtol=1e-4, atol=1e-4 * y.std()) and " ± " in result.caption
    words = (
        rf"{'growing' if row else 'constant'} .* degree {chance.argmax()}, .* {errors.argmin()}\."
    )
    assert re.search(words, scores.caption)
    misses, alarms = held_out_mistakes(x, ill, folds=folds, seed=seed)(
        costs["alarm"] / sum(costs.values())
    )
    risk = (misses * costs["miss"] + alarms * costs["alarm"]) / m
    counts = f"(false negatives {misses}, false positives {alarms})"
    assert f"risk {risk:.3g} a row {counts}" in risks.caption


@pytest.mark.parametrize(
    ("name", "value"),
    [("highest_degree", 0), ("growths", []), ("growths", [1]), ("miss", 0), ("folds", 1)],
)
def test_givens_that_make_no_sense_are_named(name, value):
    with pytest.raises(ValueError, match=rf"^{name}\b"):
        lessons.Lesson(lessons.LESSONS["13"], **{name: value})


def test_the_equation_worked_out_in_the_lesson(lesson):
    names = lesson.names
    expected = Process(names.line).coefficients()
    assert np.allclose([[names.a, names.b], [names.a_sd, names.b_sd]], expected)
    assert 0.99 < names.b / stats.linregress(INCOME, FOOD).slope < 1
    assert lesson.says("The prior makes our slope a little smaller")


def test_the_suggested_line_for_heavy_tails_runs(lesson):
    call = "robust.student_line(numbers.data.x, numbers.data.y, freedom=4)"
    (_, slope), _ = eval(call, {"robust": robust, "numbers": lesson.names.numbers})
    assert lesson.says(call) and slope == pytest.approx(0.56, abs=0.01)


def test_logs_leave_growing_noise_little_to_do(lesson, scratch):
    table = {"income": INCOME, "food": FOOD}
    _, explorers = given(scratch, "numbers", table, log_x=True, log_y=True)
    ends = re.search(
        r"growing noise.*factor of (\S+) .* factor of (\S+)\.", captions(explorers[2:])
    )
    assert lesson.says(f"about {float(ends[1]) - 1:.0%} of spending, to {float(ends[2]) - 1:.0%}")
    explorers[0].set(degree=1, noise="constant")
    slope = stats.linregress(np.log(INCOME), np.log(FOOD)).slope
    assert explorers[0].picture.numbers[1][1] == pytest.approx(slope, abs=2e-3)
    assert "ln(food) = a + b x, where x is ln(income)" in captions(explorers)
    ticks = explorers[0].picture.panels[0].x.ticks
    assert np.allclose(np.exp(list(ticks)), [float(words) for words in ticks.values()])
