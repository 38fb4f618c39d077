"""Lesson 01's claims and pictures, against exact fractions."""

from fractions import Fraction as F
from functools import partial
from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy import optimize

from support import givens
from support.lessons import LESSONS, Lesson, load
from support.sheets import solutions

NOT_NUMERICAL = [r"h_\text{MAP} = "]


@pytest.fixture(scope="module")
def lesson():
    return load("01")


def chance(positives=1, negatives=0, prevalence="0.008", hit="0.98", clear="0.97", share=0):
    prevalence, hit, clear = F(prevalence), F(hit), F(clear)
    trait = F(share) * (1 - clear)
    slip = (1 - clear - trait) / (1 - trait)
    ill = prevalence * hit**positives * (1 - hit) ** negatives
    healthy = (1 - prevalence) * (trait + (1 - trait) * slip**positives) * clear**negatives
    return float(ill / (ill + healthy))


def in_words(p):
    """The odds of something that has probability p."""
    return f"{p / (1 - p):.4g} to 1" if 0.5 <= p < 1 else f"1 to {(1 - p) / p:.4g}"


def needed(prevalence):
    return next(n for n in range(9) if chance(n, 0, prevalence) > 0.99)


def test_the_prose(lesson):
    n, count = lesson.names, ["no", "one", "two", "three", "four"]
    rare, hit, alarm = n.prevalence, n.sensitivity, 1 - n.specificity
    ill, well = n.people * rare, n.people * (1 - rare)
    caught, alarms, trait = ill * hit, well * alarm, n.trait_share * alarm
    one, two, fooled = chance(), chance(2), [chance(k, share="1/2") for k in range(60)]
    up, down = hit / alarm, (1 - alarm) / (1 - hit)
    even = optimize.brentq(lambda prevalence: chance(1, 0, prevalence) - 0.5, 0, 1)
    most = max(k / 50 for k in range(51) if chance(2, share=k / 50) > 0.5)
    best = "Specificity" if chance(clear=1) > chance(hit=1) else "Sensitivity"
    rows, slip = n.hypotheses, (alarm - trait) / (1 - trait)
    phrases = [
        f"{rare:.1%} of people have the disease. This is its **prevalence**",
        f"{hit:.0%} test positive. This is the test's **sensitivity**",
        f"{1 - alarm:.0%} test negative. This is the test's **specificity**",
        f"{rare:.1%} of people are ill. A test has sensitivity {hit:.0%} and specificity",
        f"**A.** About {rare:.0%} - **B.** About {round(one, 1):.0%} - **C.** About {hit:.0%}",
        f"is B.** {count[round(5 * (1 - one))].title()} in five of the people",
        f'"{hit:.0%} of ill people test positive" as "{hit:.0%} of people who test positive',
        f"*negative* {1 - alarm:.0%} of the time",
        f"the remaining {alarm:.0%}, the **false-positive rate**",
        f'**{one:.2%}**. The products alone show that "{rows[one < 0.5]}" is the more probable',
        f"$P(+) = {(caught + alarms) / n.people:g}$",
        f"column sums to {n.prior.sum():g}, and",
        f"{one / rare:.0f} times as probable",
        f"If {one:.2%} still feels wrong",
        f"({alarm:.0%}) of a large group is more people than a large share ({hit:.0%})",
        "sensitivity {0:.0%}, or specificity {0:.0%}".format(
            lesson.explorers[0].controls["specificity"].values[-1]
        ),
        f"1. {best} helps more",
        f"moves the posterior from {one:.2%} only to {chance(hit=1):.2%}",
        f"finds {count[round(ill - caught)]} more ill people and leaves all {alarms:g} false",
        f"and the posterior is {chance(clear=1):.0%}",
        f"at a prevalence of about {even:.0%}.",
        f"marks that level, {chance(1, 0, even):.0%}.",
        "of whom 20% are ill",
        f"the probability of being ill is {chance(prevalence='0.2'):.2%}",
        f"gave about {one:.0%}. The patient",
        f"Still about {one:.0%} - **B.** About {2 * one:.0%} - **C.** About {two:.0%}",
        f"So {hit:.0%} of the ill people test positive, and {hit:.0%} *of those*",
        f"the {caught + alarms:g} positives again. About {caught * hit:.0f} of the {caught:g} ill",
        f"about {alarms * alarm:.0f} of the {alarms:g} healthy",
        f"rises to **{two:.2%}**",
        f"before the data? | {rare} |",
        f"would these data be? | {hit} |",
        f"over all hypotheses? | {(caught + alarms) / n.people:g} |",
        f"now? | {one:.4f} |",
        f"A {one:.0%} probability of a serious",
        f"of {1 / 5:.0%} is odds of 1 to {(1 - 1 / 5) / (1 / 5):g}, which",
        f"is the number ${F(1, 5) / F(4, 5)}$",
        f"**Even odds** are 1 to 1, or {1 / (1 + 1):.0%}.",
        f"1 to {alarms / caught:.3f} are our {caught:g} ill people to {alarms:g} healthy",
        f"*anyone's* odds by ${hit} / {alarm:g} = {up:.2f}$",
        f"prior odds are 1 to {up:.2f}. That is one ill person in every {1 / even:.2f},",
        f"a prevalence of {even:.2%}.",
        f"posterior odds are 1 to {1 / chance(1, 0, even) - 1:.0f} when",
        f"(likelihood {hit} against {alarm:g})",
        f"(posterior {1 - one:.2f} against {one:.2f})",
        f"result, MAP and ML {'disagree' if one < 0.5 < 1 - even else 'agree'}.",
        f"the prior, and MAP and ML {'agree' if two > 0.5 else 'disagree'}.",
        f"after a positive result {'rises' if chance(1, 0, 0.2) > one else 'falls'}",
        f"= {1 - hit:g} / {1 - alarm:g} = 1 / {down:g}$. So a negative",
        f"result divides the odds by {down:g}",
        "to pass 99%? How many if the prevalence is 0.01%?",
        f"{count[needed(rare)].title()} positive results are needed",
        f"At a prevalence of 0.01% it takes {count[needed(1e-4)]}",
        f"{rare / 1e-4:g} times smaller needs only {count[needed(1e-4) - needed(rare)]} more",
        f"a little {'more' if down > up else 'less'}. A positive multiplies the odds by {up:.2f}",
        f"by {down:g}, so one of each leaves",
        f"the probability at {chance(1, 1):.2%}, below the prior of {rare:.1%}",
        f"Say that {trait:.1%} of healthy",
        f"The other {1 - trait:.1%} get",
        f"must cause the remaining {alarm - trait:.1%},",
        f"in this group is ${alarm - trait:g} / {1 - trait:g}$, or {slip:.2%}",
        f"two positive results gave {two:.0%}.",
        f"**A.** About {fooled[2]:.0%} - **B.** About {(one + two) / 2:.0%}",
        f"**C.** About {two - 0.05:.0%}",
        f"is A.** Half of the {alarms:g}",
        f"Those {well * trait:g} healthy people are more than the {caught * hit:.0f} ill",
        f"far more than ${alarm:g}^2$",
        f"causes {n.trait_share:.0%} of the false",
        f"ever reach {two:.0%}?",
        f"stops near {max(fooled):.0%}.",
        f"Then it even {'falls' if fooled[6] < fooled[3] else 'rises'}",
        f"the share must be {most:.0%} or less",
        f"of 2% lowers the probability from {two:.2%} to about {chance(2, share='0.02'):.0%}",
    ]
    assert [words for words in phrases if not lesson.says(words)] == []


def test_the_formulas(lesson):
    n = lesson.names
    a, b = n.is_ill, n.is_positive  # the definitions hold exactly among the simulated people
    events = {r"P(A \mid B)": a[b].mean(), r"P(A \text{ and } B)": (a & b).mean(), "P(B)": b.mean()}
    events |= {r"P(B \mid A)": b[a].mean(), "P(A)": a.mean()}
    evidence = (n.true_positives + n.false_positives) / n.people
    known = events | {
        "P(+)": evidence,
        "P(D)": evidence,
        r"P(\text{ill and } +)": n.true_positives / n.people,
        r"P(\text{healthy and } +)": n.false_positives / n.people,
        r"P(- \mid \text{healthy})": n.specificity,
    }
    known |= {"P(h)": n.prior, r"P(D \mid h)": n.positive, r"P(h \mid D)": n.after_one}
    for row, name in enumerate([r"\text{ill}", r"\text{healthy}"]):
        known |= {f"P({name})": n.prior[row], rf"P({name} \mid +)": n.after_one[row]}
        known |= {
            rf"P(+ \mid {name})": n.positive[row],
            rf"P(+,+ \mid {name})": n.positive[row] ** 2,
        }
    for formula in lesson.formulas:
        if NOT_NUMERICAL[0] not in formula:
            assert lesson.formula_holds(formula, {k: v for k, v in known.items() if k in formula})


def assert_right(lesson):
    """All that is printed and drawn, whatever the givens."""
    n = lesson.names
    exact = partial(chance, prevalence=n.prevalence, hit=n.sensitivity, clear=n.specificity)
    one, two = exact(), exact(2)
    wanted = {
        "prior": [n.prevalence, 1 - n.prevalence],
        "likelihood": [n.sensitivity, 1 - n.specificity],
    }
    wanted |= {"product": np.prod([*wanted.values()], axis=0), "posterior": [one, 1 - one]}
    columns, (bars, town) = lesson.step("def posterior").value.columns, lesson.pictures
    assert columns == {"": ["ill", "healthy"]} | {k: approx(v) for k, v in wanted.items()}
    for panel, role in zip(bars.panels, ["prior", "likelihood", "posterior"]):
        found = lesson.plotted(
            bars, role, across="hypothesis", up="probability", title=role.title()
        )
        assert lesson.at_ticks(panel, found) == approx(dict(zip(["ill", "healthy"], wanted[role])))
        assert f"{role} is {wanted[role][0]:.4g}" in bars.alt

    caught, alarms = n.people * wanted["product"]
    assert (n.true_positives, n.false_positives) == approx((caught, alarms))
    colours, grey = (
        lesson.plotted(town, role, across="25 people", up="").y for role in ("class 1", "faint")
    )
    counts = [np.sum(colours == 1), np.sum(colours == 0)]
    assert counts == approx([caught, alarms], abs=1) and grey.sum() + sum(counts) == n.people
    assert counts == [
        lesson.plotted(town, k, across="one person", up="").x.size for k in n.hypotheses
    ]
    assert town.alt.endswith("{:,} are ill and {:,} are healthy.".format(*counts))
    words = f"{sum(counts):,} (coloured) test positive\n{n.people - sum(counts):,} (grey) do not"
    assert town.panels[0].marks[-1].options["words"].startswith(words)

    assert n.standard_error == approx((one * (1 - one) / n.is_positive.sum()) ** 0.5)
    assert abs(n.kept.mean() - one) < 4 * n.standard_error + 2 / n.kept.size
    assert [*n.both_at_once, *n.one_at_a_time] == approx([two, 1 - two] * 2)
    fooled = lesson.step("def with_trait").value.columns
    assert [fooled["one positive"][0], fooled["two positives"][0]] == approx(
        [one, exact(2, share=n.trait_share)]
    )
    trait = n.trait_share * (1 - one)
    assert (
        fooled["one positive"] == approx([one, trait, 1 - one - trait])
        and "with the" in fooled[""][1]
    )
    even = optimize.brentq(lambda p: exact(prevalence=p) - 0.5, 0, 1) if n.specificity < 1 else 0
    ml = n.hypotheses[exact(prevalence=0.5) < 0.5]
    printed = "".join(step.printed for step in lesson.steps)
    for words in (
        f"among the positives: {one:.2%}",
        f"{n.people * n.prevalence:,g} people are ill, and on average {caught:,g} of",
        f"are healthy, and on average {alarms:,g} of",
        f"Prior odds: {in_words(n.prevalence)}. Likelihood ratio: {in_words(1 - even)}.",
        f"Posterior odds: {in_words(one)}.",
        f"at any prevalence above {even:.2%}",
        f"after a negative: {exact(0, 1):.4%}",
        f"After +, MAP says {n.hypotheses[one < 0.5]}, ML says {ml}",
        f"After + +, MAP says {n.hypotheses[two < 0.5]}, ML says {ml}",
    ):
        assert words in printed
    opening = [
        mark.y[-1]
        for mark in (
            lesson.plotted(
                lesson.view("one_test"), "your setting", across="prevalence", up="probability"
            ),
            lesson.plotted(
                lesson.view("run_of_tests"), "posterior", across="tests", up="probability"
            ),
            lesson.plotted(
                lesson.view("repeated_tests"), "posterior", across="positive", up="probability"
            ),
        )
    ]
    is_perfect = n.sensitivity == n.specificity == 1  # then the opening + + − stops after + +
    assert opening == approx([one, exact(2, 0 if is_perfect else 1), exact(6, share=n.trait_share)])


def test_what_is_printed_and_drawn(lesson):
    assert_right(lesson)


@pytest.mark.parametrize("rates", [(0.05, 0.8, 0.9), (0.0001, 1, 0.999), (0.8, 0.5, 1)])
def test_one_test(lesson, rates):
    setting, exact = (
        dict(zip(["prevalence", "sensitivity", "specificity"], rates)),
        chance(1, 0, *rates),
    )
    caption = f"After a positive result, the probability of being ill is {exact:.2%}."
    assert lesson.caption("one_test", **setting) == caption
    picture = lesson.view("one_test", **setting)
    drawn = partial(lesson.plotted, picture, across="prevalence", up="probability of being ill")
    for label, positives in ("before the test", 0), ("after a positive", 1):
        assert drawn(label).y == approx(
            [chance(positives, 0, x, *rates[1:]) for x in drawn(label).x]
        )
    assert [*drawn("your setting").x, *drawn("your setting").y] == approx([rates[0], exact])
    assert drawn("even odds").y == approx(0.5)
    for label, share in ("ill", exact), ("healthy", 1 - exact):
        assert lesson.plotted(picture, label, across="person", up="").x.size == round(100 * share)
    assert lesson.says(f"{sum(mark.x.size for mark in picture.panels[1].marks)} people who tested")


@pytest.mark.parametrize(
    ("run", "prevalence", "words"),
    [
        ("−++", 0.008, ""),
        ("+++−−", 0.02, ""),
        ("++++", 0.1, "over 99.99%"),
        ("−−", 1e-4, "under 0.01%"),
    ],
)
def test_a_run_of_tests(lesson, run, prevalence, words):
    setting = {"positives": run.count("+"), "negatives": run.count("−"), "prevalence": prevalence}
    setting["first"] = "positives" if run[0] == "+" else "negatives"
    so_far = (run[:taken] for taken in range(len(run) + 1))
    path = np.array([chance(each.count("+"), each.count("−"), prevalence) for each in so_far])
    words = words or f"{path[-1]:.2%}"
    caption = f"Results: {' '.join(run)}. The probability of being ill is {words}."
    assert lesson.caption("run_of_tests", **setting) == caption
    picture = lesson.view("run_of_tests", **setting)
    givens.assert_shows_its_data(picture)
    scales = [("probability", "probability", path, 0.5), ("odds", "odds", path / (1 - path), 1)]
    for panel, (up, title, values, even) in zip(picture.panels, scales):
        drawn = partial(lesson.plotted, picture, across="tests taken", up=up, title=title)
        assert drawn("posterior").x.tolist() == list(range(len(path)))
        assert drawn("posterior").y == approx(values) and panel.y.low < values[-1] < panel.y.high
        assert [drawn("prior").y[0], drawn("even odds").y[0]] == approx([values[0], even])


@pytest.mark.parametrize("share", [0.02, 0.3, 1])
def test_repeated_tests(lesson, share):
    assert lesson.caption("repeated_tests", trait_share=share) == (
        "After two positive results, the probability of being ill is "
        f"{chance(2, share=share):.2%}. Assuming independence gives {chance(2):.2%}."
    )
    picture = lesson.view("repeated_tests", trait_share=share)
    for label, each in ("if errors were independent", 0), ("allowing for the trait", share):
        curve = lesson.plotted(
            picture, label, across="positive results", up="probability of being ill"
        )
        assert curve.y == approx([chance(k, share=each) for k in curve.x])


def test_the_three_rows_agree_with_simulated_people(lesson):
    n, draws = lesson.names, np.random.default_rng(0).random((4, 400_000))
    ill, has_trait = draws[0] < n.prevalence, draws[1] < 0.015
    twice = (draws[2:] < np.select([ill, has_trait], [n.sensitivity, 1], 15 / 985)).all(axis=0)
    assert ill[twice].mean() == approx(n.twice[0], abs=2 / twice.sum() ** 0.5)


def test_the_two_changes_are_as_described(lesson):
    assert chance(prevalence=0.2) > 0.5 and lesson.says("`prevalence = 0.2`. Most people who test")
    assert round(chance(clear=0.99) / chance()) == 2
    assert lesson.says("`specificity = 0.99`") and lesson.says("positive result is about double")


@pytest.mark.slow
@pytest.mark.parametrize(
    "edit",
    [
        {"prevalence": 0.2},
        {"specificity": 0.99},
        {"sensitivity": 1},
        {"specificity": 1},
        {"sensitivity": 1, "specificity": 1},
        {"prevalence": 1e-6, "specificity": 0.9999, "people": 100},
    ],
    ids=str,
)
def test_an_edit(edit):
    assert_right(givens.varied("01", **edit))


@pytest.mark.slow
@pytest.mark.parametrize("seed", givens.SEEDS)
def test_other_givens(seed):
    rng = np.random.default_rng(seed)
    rates = {name: 1 - 10 ** rng.uniform(-3.5, -0.2) for name in ("sensitivity", "specificity")}
    rates |= {"prevalence": 10 ** rng.uniform(-5, -0.01), "trait_share": rng.random()}
    assert_right(givens.varied("01", people=int(10 ** rng.uniform(2, 4.69)), seed=seed, **rates))


@pytest.mark.parametrize(
    ("perfect", "words", "points"),
    [
        (["sensitivity"], "is exactly 0%. The odds are 0,", 3),
        (["specificity"], "is exactly 100%. The odds are infinite,", 1),
        (["sensitivity", "specificity"], "This is impossible", 1),
    ],
)
def test_a_perfect_test_gives_certainty_and_says_so(perfect, words, points):
    lesson = Lesson(LESSONS["01"], **dict.fromkeys(perfect, 1.0))
    picture = lesson.view("run_of_tests")
    assert picture.caption.startswith("Results: + + −.") and words in picture.caption
    assert lesson.plotted(picture, "posterior", across="tests", up="odds").y.size == points


@pytest.mark.parametrize(
    "edit",
    [
        {"sensitivity": 98},
        {"specificity": 0},
        {"prevalence": 0},
        {"prevalence": 1e-7, "specificity": 1},
        {"people": 12.5},
        {"trait_share": 2},
    ],
)
def test_givens_that_make_no_sense_are_refused_at_the_givens_cell(lesson, edit):
    with pytest.raises(ValueError, match=f"{min(edit)} must be") as refusal:
        Lesson(LESSONS["01"], **edit)
    assert any(str(entry.path).endswith(lesson.givens_cell.id) for entry in refusal.traceback)


def test_the_sheet_by_exact_fractions():
    sheet = solutions("01")
    solved = sheet.names
    assert solved.letters(50_000, F("0.01"), F("0.8"), F("0.904")) == (400, 4752)
    needed = solved.specificity_needed(F("0.008"), F("0.98"), F("0.9"))
    assert chance(clear=needed) == 0.9 and sheet.says(f"specificity of {float(needed):.2%}")
    assert chance(3) < 0.999 < chance(4) and solved.positives_needed(0.008, 0.98, 0.97, 0.999) == 4

    # At least one positive in five: add up over every run of results but the first, all negative.
    runs = list(product([0, 1], repeat=5))[1:]
    ill, healthy = (sum(p ** sum(r) * (1 - p) ** (5 - sum(r)) for r in runs) for p in (0.98, 0.03))
    calls = [solved.ill_given_any_positive(0.008, 0.98, 0.97, n) for n in range(1, 30)]
    assert calls[4] == pytest.approx(8 * ill / (8 * ill + 992 * healthy))
    assert sheet.says(f"down to {calls[4]:.1%}") and (np.diff(calls) < 0).all()
