"""Lesson 09, against exact fractions, scipy's densities and Mitchell's published answer."""

import itertools
from fractions import Fraction
from math import prod

import numpy as np
import pytest
from scipy import optimize, special, stats

from bayeslab import datasets
from support.givens import SEEDS, varied
from support.lessons import LESSONS, Lesson, load, mark

# Mitchell's days, tallied apart from the lesson's table: each value's (no, yes).
TALLY = {
    "outlook": {"sunny": (3, 2), "overcast": (0, 4), "rain": (2, 3)},
    "temperature": {"hot": (2, 2), "mild": (2, 4), "cool": (1, 3)},
    "humidity": {"high": (4, 3), "normal": (1, 6)},
    "wind": {"weak": (2, 6), "strong": (3, 3)},
}
SIZES, TODAY = (5, 9), ("sunny", "cool", "high", "strong")
TOMORROW = ("overcast", "hot", "high", "strong")
TUMOURS = datasets.wisconsin()


@pytest.fixture
def lesson():
    return load("09")


def factors(day, a, c):
    pairs = zip(TALLY.values(), day)
    shares = (
        (each[value][c] + Fraction(a)) / (SIZES[c] + len(each) * Fraction(a))
        for each, value in pairs
    )
    return [Fraction(SIZES[c], sum(SIZES)), *shares]


def p_yes(day, a):
    no, yes = (prod(factors(day, a, c)) for c in (0, 1))
    return float(yes / (no + yes))


def assert_the_table_and_the_simulation(lesson, day):
    columns = lesson.step("shares = ").value.columns
    assert columns[""] == ["prior", *day, "product", "posterior"]
    for c, name in enumerate(["no", "yes"]):
        expected = [*factors(day, 0, c), prod(factors(day, 0, c)), abs(1 - c - p_yes(day, 0))]
        assert columns[name] == pytest.approx(np.array(expected, dtype=float))
    no, yes = lesson.names.like_today
    assert abs(yes / (no + yes) - p_yes(day, 0)) <= 2 / np.sqrt(no + yes)
    assert f"{no / (no + yes):.1%} have no tennis" in lesson.step("like_today").printed


def test_tennis_today(lesson):
    assert_the_table_and_the_simulation(lesson, TODAY)
    assert lesson.names.product.round(4).tolist() == [0.0206, 0.0053]  # Mitchell's
    days, played = lesson.names.days, lesson.names.played
    assert lesson.says(f"played on {sum(played == 'yes')} days of the {len(days)}.")
    assert lesson.says(f"**A.** About {p_yes(TODAY, 0):.0%}\n- **B.** About 50%")
    assert lesson.says(f"**C.** About {5 * round(20 * np.mean(played == 'yes'))}%")
    assert lesson.says(f"A.** The method of this lesson gives about {p_yes(TODAY, 0):.0%}")
    assert lesson.says("No day in the table matches") and list(TODAY) not in days.tolist()
    against = np.greater(factors(TODAY, 0, 0), factors(TODAY, 0, 1))[1:].sum()
    assert lesson.says(f"{['One', 'Two', 'Three', 'Four'][against - 1]} of today's four features")
    kinds = prod(map(len, TALLY.values()))
    assert lesson.says(" × ".join(str(len(each)) for each in TALLY.values()) + f" = {kinds}")
    assert lesson.says(f"close to the {1 - p_yes(TODAY, 0):.1%} that we calculated")
    assert lesson.says(f"{kinds} kinds of day, and we have seen only {len(set(map(tuple, days)))}")
    no, yes = lesson.names.matches(TODAY)[0]
    assert lesson.says(f"on {no} of the {SIZES[0]} days without tennis, and on {yes} of the 9 days")
    assert lesson.says(f"**no, with probability {1 - p_yes(TODAY, 0):.3f}**")
    rainy = lesson.names.rows[days[:, 0] == "rain", 3:].tolist()
    assert set(map(tuple, rainy)) == {("strong", "no"), ("weak", "yes")}
    assert lesson.says("every windy, rainy day was a no and every calm, rainy day a yes")


def test_a_count_of_zero(lesson):
    assert lesson.step("def log_odds_terms").printed.splitlines() == [
        f"With a = {a}, P(tennis tomorrow) = {p_yes(TOMORROW, a):.1%}" for a in (0, 1)
    ]
    assert lesson.says(f"About 10%\n- **B.** About 50%\n- **C.** {p_yes(TOMORROW, 0):.0%}")
    bare, cured = TALLY["outlook"]["overcast"][0], factors(TOMORROW, 1, 0)[1]
    assert lesson.says(f"$V = {len(TALLY['outlook'])}$, so overcast's {bare}/5 becomes {cured}")
    assert lesson.says("We will get near it") and abs(p_yes(TOMORROW, 1) - 0.5) < 0.1
    assert (lesson.names.log_odds_terms(TOMORROW, 0)[2:] < 0).all()
    assert lesson.says("The last three of these were more common on days without")


def test_every_day_has_the_right_probability_and_two_changes_turn_today(lesson):
    turned = {}
    for day in itertools.product(*TALLY.values()):
        for a in (0, 0.5, 1, 100):
            assert special.expit(lesson.names.log_odds_terms(day, a).sum()) == pytest.approx(
                p_yes(day, a)
            )
        if len(changed := set(day) - set(TODAY)) == 1 and p_yes(day, 1) > 0.5:
            turned[changed.pop()] = p_yes(day, 1)
    assert lesson.says(
        f"of 1, today's {p_yes(TODAY, 0):.0%} probability of tennis becomes {p_yes(TODAY, 1):.0%}"
    )
    assert lesson.says(f"Two changes do. An {list(turned)[1]} outlook") and len(turned) == 2
    assert lesson.says(f"from {p_yes(TODAY, 1):.1%} to {turned['overcast']:.1%}")
    assert lesson.says(f"Normal humidity takes it to {turned['normal']:.1%}")
    assert lesson.says(f"the prior is left: {p_yes(('overcast', *TODAY[1:]), 1000):.0%}")


@pytest.mark.parametrize(
    "day, a", [(TODAY, 1), (("rain", "mild", "normal", "weak"), 0), (TOMORROW, 5)]
)
def test_the_weights_of_evidence(lesson, day, a):
    setting = dict(zip(TALLY, day), pseudo_count=a)
    assert (
        lesson.caption("weights_of_evidence", **setting)
        == f"The probability of tennis is {p_yes(day, a):.1%}."
    )
    picture, shown = lesson.view("weights_of_evidence", **setting), {}
    (panel,) = picture.panels
    for role in ("prior", "likelihood", "posterior"):
        bars = lesson.plotted(picture, role, across="term", up="log-odds of yes")
        shown |= {panel.x.ticks[at]: height for at, height in zip(bars.x[1], bars.y[1])}
    lesson.checked.add(
        ("ticks", panel.title, panel.x.label, panel.y.label)
    )  # three marks share them
    terms = np.log(np.divide(factors(day, a, 1), factors(day, a, 0)).astype(float))
    expected = dict(zip(["prior", *day], terms), total=terms.sum())
    assert shown == pytest.approx(expected)
    words = [mark.options["words"] for mark in panel.marks if mark.kind == "text"]
    assert words == [f"{each:+.2f}".replace("-", "−") for each in expected.values()]


def test_a_zero_count_is_drawn_as_an_infinite_term(lesson):
    (panel,) = lesson.view("weights_of_evidence", outlook="overcast", pseudo_count=0).panels
    infinite = [mark.x[0] for mark in panel.marks if mark.options.get("words") == "+∞"]
    assert [panel.x.ticks[at] for at in infinite] == ["overcast", "total"]


def gaussians(inputs, y, shared=False):
    groups = [inputs[y == c] for c in (0, 1)]
    pooled = np.sqrt(sum(len(each) * each.var(axis=0) for each in groups) / len(y))
    return [
        stats.norm(each.mean(axis=0), pooled if shared else each.std(axis=0)) for each in groups
    ]


def gaussian_scores(inputs, y, new, shared=False):
    zero, one = (each.logpdf(new).sum(axis=-1) for each in gaussians(inputs, y, shared))
    return special.logit(y.mean()) + one - zero


def logistic_weights(inputs, y, precision):
    design = np.column_stack([np.ones(len(y)), inputs])
    return optimize.root(
        lambda w: (special.expit(design @ w) - y) @ design + precision * w, 0 * design[0]
    ).x


def test_the_penguins_weights(lesson):
    mass, gentoo = lesson.names.mass, lesson.names.gentoo
    assert (len(gentoo), gentoo.sum()) == (274, 123) and 3 < mass.mean() < 6
    columns = lesson.step("w0 = ").value.columns
    at_zero, at_one = gaussian_scores(mass, gentoo, np.array([[0], [1]]), shared=True)
    assert columns["naive Bayes"] == pytest.approx([at_zero, at_one - at_zero])
    assert columns["logistic regression"] == pytest.approx(logistic_weights(mass, gentoo, 0))
    assert columns["naive Bayes"] == pytest.approx(columns["logistic regression"], rel=0.05)
    assert lesson.says("the weights are close") and lesson.says("in each class, 0 and 1")


@pytest.mark.parametrize("shared, last", [(True, (17, 7.6)), (True, (2, 9)), (False, (2, 9))])
def test_two_gaussian_features(lesson, shared, last):
    examples = lesson.explorers[1].values["examples"].copy()
    examples[-1, :2] = last
    inputs, y = examples[:, :2], examples[:, 2]
    wrong = np.sum((gaussian_scores(inputs, y, inputs, shared) > 0) != y)
    caption = lesson.caption("two_features", shared=shared, examples=examples)
    assert wrong and caption == f"On the wrong side of the boundary: {wrong} of the 14 points."
    picture = lesson.view("two_features", shared=shared, examples=examples)
    axes = {"across": "first feature", "up": "second feature"}
    shade, *rings = picture.panels[0].marks[:3]
    for c, (fit, ring) in enumerate(zip(gaussians(inputs, y, shared), rings)):
        points = lesson.plotted(picture, f"class {c}", **axes)
        assert np.column_stack([points.x, points.y]) == pytest.approx(inputs[y == c])
        away = (np.column_stack([ring.x, ring.y]) - fit.mean()) / fit.std()
        assert np.hypot(*away.T) == pytest.approx(2) and ring.role == points.role
    corner = special.expit(gaussian_scores(inputs, y, np.array([19.9, 0.1]), shared))
    assert shade.y[0, -1] == pytest.approx(corner) and lesson.says("lies two standard deviations")
    line = lesson.plotted(picture, "posterior", **axes)
    boundary = np.column_stack([line.x, line.y])[np.isfinite(line.x)]
    assert abs(gaussian_scores(inputs, y, boundary, shared)).max() < 0.01
    assert (np.linalg.svd(boundary - boundary.mean(axis=0)).S[1] < 1e-6) == shared
    assert lesson.says("With shared sds the boundary moves, but stays straight")


def test_a_line_could_part_the_points_and_too_few_get_a_message(lesson):
    examples = lesson.explorers[1].values["examples"]
    assert ((examples[:, 1] < 0.55 * examples[:, 0] - 0.5) == examples[:, 2]).all()
    dots, triangles = (examples[examples[:, 2] == c, :2] @ [-0.55, 1] for c in (0, 1))
    assert triangles.mean() + 2 * triangles.std() < dots.mean() - 2 * dots.std()
    assert lesson.says("where tilted ones would not")
    for few in (examples[:0], examples[:7], examples[:8]):
        assert lesson.caption("two_features", examples=few, shared=False) == "No Gaussians to fit."


def held_out(sizes, seed, method="naive Bayes"):
    """How sure each answer is, and whether it is right. Constant factors change neither."""
    y, z = TUMOURS["malignant"], np.zeros(569)
    powers = TUMOURS["radius"][:, None] ** np.array([1, 1, 2, 3][:sizes])
    inputs = stats.zscore(np.column_stack([TUMOURS["texture"], powers]))
    first = np.isin(range(569), np.random.default_rng(seed).permutation(569)[:285])
    for train in (first, ~first):
        if method == "naive Bayes":
            z[~train] = gaussian_scores(inputs[train], y[train], inputs[~train])
        else:
            w = logistic_weights(inputs[train], y[train], 0.1)
            z[~train] = w[0] + inputs[~train] @ w[1:]
    return special.expit(abs(z)), (z > 0) == y


def assert_the_averages(lesson, seed):
    lines = lesson.step("def confidence_and_right").printed.splitlines()
    for line, sizes in zip(lines, (1, 3), strict=True):
        sure, right = held_out(sizes, seed)
        assert line.endswith(f": mean confidence {sure.mean():.1%}, accuracy {right.mean():.1%}")


@pytest.mark.parametrize(
    "sizes, seed, method",
    [(3, 0, "naive Bayes"), (1, 2, "naive Bayes"), (4, 1, "logistic regression")],
)
def test_the_calibration_plot(lesson, sizes, seed, method):
    setting, (sure, right) = (
        {"sizes": sizes, "seed": seed, "method": method},
        held_out(sizes, seed, method),
    )
    surest = right[sure > 0.99]
    assert lesson.caption("calibration", **setting) == (
        f"The mean confidence is {sure.mean():.1%}, and the accuracy is {right.mean():.1%}. Of the "
        f"{len(surest)} answers with over 99% confidence, {sum(~surest)} were wrong."
    )
    picture, axes = (
        lesson.view("calibration", **setting),
        {"across": "confidence", "up": "accuracy"},
    )
    wrong, good = (
        lesson.plotted(picture, label, across="confidence, in per cent", up="tumours")
        for label in ("wrong", "right")
    )
    assert good.y[0] == pytest.approx(wrong.y[1])
    curve, totals = (
        lesson.plotted(picture, "held-out tumours", **axes),
        lesson.at_ticks(picture.panels[1], good),
    )
    for at, (words, total) in enumerate(totals.items()):
        low, high = map(float, words.split("–"))
        inside = (low <= 100 * sure) & (100 * sure <= high)
        assert (total, wrong.y[1, at]) == (inside.sum(), sum(~right[inside]))
        assert (curve.x[at], curve.y[at]) == pytest.approx(
            (sure[inside].mean(), right[inside].mean())
        )
    diagonal = lesson.plotted(picture, "calibrated", **axes)
    assert diagonal.x.tolist() == diagonal.y.tolist() == [0.5, 1]


def test_what_the_repeats_do(lesson):
    (sure, right), (surer, as_right), (surest, still_right) = (held_out(n, 0) for n in (1, 3, 4))
    assert lesson.says(f"Take {len(sure)} breast tumours")
    assert lesson.says(f"rose from {sure.mean():.0%} to {surer.mean():.0%}")
    assert all(lesson.says(f"stayed at {each.mean():.0%}") for each in (right, as_right))
    assert (
        lesson.says("seldom changes the sign of the log-odds") and np.mean(right != as_right) < 0.05
    )
    before, after = right[sure > 0.99], still_right[surest > 0.99]
    assert len(after) > 3 * len(before) and sum(~after) > sum(~before) + 20
    assert lesson.says("the most confident group, and many wrong answers move with them")
    near, sagging = (mark(lesson.view("calibration", sizes=n), "held-out tumours") for n in (1, 4))
    assert abs(near.x - near.y).mean() < 0.03 and (sagging.x - sagging.y).min() > 0.05
    assert lesson.says(
        "With one measure the points lie near the line. With four they lie well below"
    )


def test_overconfidence_holds_across_splits(lesson):
    names, splits = lesson.names, 100
    assert_the_averages(lesson, 0)

    def averages(method, sizes, splits):
        scores = (names.held_out_scores(method, sizes, seed) for seed in range(splits))
        return np.mean([names.confidence_and_right(z) for z in scores], axis=-1).T

    (sure, right), (surer, as_right) = (averages(names.naive_scores, n, splits) for n in (1, 3))
    assert abs(sure - right).max() < 0.03 < 0.05 < (surer - as_right).min()
    assert abs(right - as_right).max() < 0.025 and (surer > sure).all()
    assert lesson.says(f"overconfident in each of {splits} splits")
    assert lesson.says("more confident, and stays about as accurate")
    assert abs(np.subtract(*averages(names.logistic_scores, 4, 10))).max() < 0.03
    for c in (0, 1):
        assert abs(np.corrcoef(names.measured[names.malignant == c].T)[0, 1]) < 0.15
    assert lesson.says("with 90% confidence, 90% are right")


def test_the_formulas(lesson):
    names = lesson.names
    k, sizes = (
        np.array([each[value] for each, value in zip(TALLY.values(), TODAY)]).T,
        np.array(SIZES)[:, None],
    )
    plain, smoothed = (np.array([factors(TODAY, a, c) for c in (0, 1)], float) for a in (0, 2))
    yes, x, share = p_yes(TODAY, 0), np.array([-1, 0.3, 2]), r"P(x_j \mid c)"
    cases = {
        r"\prod": {
            r"P(c \mid \mathbf{x})": [1 - yes, yes],
            "P(c)": names.prior,
            share: names.shares.T,
        },
        "P(c) =": {"P(c)": plain[:, :1], "m_c": sizes, "m": 14, share: names.shares.T, "k": k},
        "V a": {share: smoothed[:, 1:], "k": k, "a": 2, "m_c": sizes, "V": [3, 3, 2, 2]},
        r"\sum_j": {r"P(\text{yes} \mid \mathbf{x})": yes, r"P(\text{no} \mid \mathbf{x})": 1 - yes}
        | {r"P(\text{no})": plain[0, 0], r"P(x_j \mid \text{no})": plain[0, 1:]}
        | {r"P(\text{yes})": plain[1, 0], r"P(x_j \mid \text{yes})": plain[1, 1:]},
        r"\mu_c": {r"p(x \mid c)": stats.norm(3, 1.5).pdf(x), r"\mu_c": 3, r"\sigma": 1.5, "x": x},
        "w_0 =": {"w_0": names.w0, "w_1": names.w1, r"\sigma": names.sds[0, 0]}
        | {"P(c = 0)": 151 / 274, "P(c = 1)": 123 / 274}
        | {r"\mu_0": names.means[0, 0], r"\mu_1": names.means[1, 0]},
        r"\mu_0^2": {r"p(x \mid 1)": stats.norm(3, 1.5).pdf(x), r"\mu_1": 3, r"\sigma": 1.5, "x": x}
        | {r"p(x \mid 0)": stats.norm(-0.4, 1.5).pdf(x), r"\mu_0": -0.4},
    }
    for piece, values in cases.items():
        assert lesson.formula_holds(piece, values), piece
    assert lesson.says("the log-odds are $w_0 + w_1 x$")
    total = sum(factors((outlook, *TODAY[1:]), 2, 0)[1] for outlook in TALLY["outlook"])
    assert lesson.says(f"summing to {total}.")


def assert_follows(today=TODAY, pseudo_count=1, seed=0):
    lesson = varied("09", today=list(today), pseudo_count=pseudo_count, seed=seed)
    assert_the_table_and_the_simulation(lesson, today)
    assert_the_averages(lesson, seed)
    assert f"{p_yes(today, pseudo_count):.1%}" in lesson.explorers[0].picture.caption
    assert lesson.step("def log_odds_terms").printed.endswith(
        f"{p_yes(TOMORROW, pseudo_count):.1%}\n"
    )
    return lesson.names.log_odds_terms(today, pseudo_count)[1:]


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_other_givens(seed):
    rng = np.random.default_rng(seed)
    today = [str(rng.choice(list(each))) for each in TALLY.values()]
    assert_follows(today, [0, 0.01, 0.3, 7][seed % 4], int(rng.integers(10**6)))


@pytest.mark.slow
def test_the_two_changes(lesson):
    assert lesson.says('`today = ["rain", "mild", "normal", "weak"]`')
    changed = (
        assert_follows(["rain", "mild", "normal", "weak"])
        * lesson.names.log_odds_terms(TODAY, 1)[1:]
    )
    assert (changed < 0).tolist() == [False, False, True, True]
    assert (
        lesson.says("`pseudo_count = 100`") and abs(assert_follows(pseudo_count=100)).max() < 0.03
    )


@pytest.mark.parametrize(
    "bad", [{"today": ["sunny"]}, {"today": ["foggy", *TODAY[1:]]}, {"pseudo_count": -1}], ids=str
)
def test_givens_that_make_no_sense_are_refused_by_name(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        Lesson(LESSONS["09"], **bad)
