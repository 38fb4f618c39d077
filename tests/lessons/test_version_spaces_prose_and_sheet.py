"""What lesson 02's prose claims, across samples where it is general; and the lesson's sheet."""

import re
from fractions import Fraction

import numpy as np
import pytest

from support.lessons import load
from support.sheets import solutions

WORDS = ["none", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]


@pytest.fixture(scope="module")
def lesson():
    return load("02")


def assert_says(lesson, *phrases):
    assert [words for words in phrases if not lesson.says(words)] == []


def rates(lesson):
    return lesson.explorers[1].controls["flip_rate"].values


def test_the_formulas(lesson):
    n = lesson.names
    count, size, alive = n.consistent.sum(), r"|\mathcal{H}|", r"|\mathrm{VS}|"
    evidence = {"P(D)": np.mean(n.consistent), alive: count}
    for piece, values in {
        r"\sum": evidence | {"P(h)": n.uniform, r"P(D \mid h)": n.consistent, size: [1296] * count},
        r"P(h \mid D) =": evidence
        | {
            r"P(h \mid D)": n.posterior.max(),
            size: len(n.boxes),
            "P(h)": n.uniform[0],
            r"P(D \mid h)": 1,
        },
        "r^k": {r"P(D \mid h)": n.noisy_likelihood(2, 7, 0.2), "r": 0.2, "k": 2, "m": 7},
        "cost": {
            "P(h)": n.simple_prior(3),
            r"\text{cost}": 3,
            r"\text{conditions}(h)": n.conditions,
        },
    }.items():
        assert lesson.formula_holds(piece, values), piece
    inside, outside = n.noisy_likelihood(np.array([0, 1]), n.many, 0)
    assert lesson.says(
        rf"{inside} & \text{{if }} h \in \mathrm{{VS}}, \\ {outside} & \text{{otherwise"
    )


def test_four_pots(lesson):
    columns = lesson.step('"pots": ').value.columns
    runs = [set(range(first, last + 1)) for first, last in lesson.names.runs]
    grows, dies = 2, 4
    left = [run for run in runs if grows in run and dies not in run]
    assert columns["posterior"] == [(run in left) / len(left) for run in runs]
    assert columns["pots"] == [f"{min(run)} to {max(run)}" for run in runs]
    assert sum(columns["product"]) == pytest.approx(len(left) / len(runs))
    names = [f"{min(run)} to {max(run)}" if len(run) > 1 else f"{min(run)} alone" for run in left]
    with_it = WORDS[sum(grows in run for run in runs)].title()
    with_both = sum({grows, dies} <= run for run in runs)
    (unknown,) = set.union(*left) - {1, grows}
    assert_says(
        lesson,
        f"coldest ({min(set.union(*runs))}) to the warmest ({max(set.union(*runs))})",
        f'such as "pots {columns["pots"][6]}"',
        f"There are {WORDS[len(runs)]} runs, and",
        f"**grows in pot {grows}** and **dies in pot {dies}**",
        f"**B.** {WORDS[len(left)].title()} - **C.** {with_it}",
        f"{with_it} runs include pot {grows}, but {WORDS[with_both]} of those",
        f"also include pot {dies}.",
        f'"Pot {grows} alone" fits',
        "{} are left: pots {}, {}, {}, and {}.".format(WORDS[len(left)].title(), *names),
        f"{WORDS[sum(unknown in run for run in left)].title()} of them include pot {unknown}",
        "its likelihood is {1} or {0}".format(*sorted(set(columns["likelihood"]))),
        f"{WORDS[len(runs) - len(left)].title()} rows have posterior 0",
        f"and the other {WORDS[len(left)]} share",
        f"evidence is ${len(left)}/{len(runs)}$ and each survivor has posterior $1/{len(left)}$",
    )


def test_the_prose(lesson):
    n = lesson.names
    nothing, ratio = f"{n.posterior.min():g}", (1 - n.flip_rate) / n.flip_rate
    first, second = np.sort(n.repaired)[:-3:-1]
    assert n.repaired[n.truth] == first and first / second == pytest.approx(ratio)
    assert n.says[n.truth, n.planted[n.eaten]] and not n.recorded[n.eaten]
    cost = lesson.step("by_ml, by_map = ").value.columns
    ml, map_ = cost["squares wrong, ML"], cost["squares wrong, MAP"]
    assert_says(
        lesson,
        "3. the labels are **noise-free**",
        "By assumption 3,",
        f"outside the version space add {nothing},",
        f"inconsistent hypothesis has posterior {nothing}.",
        f"every other has {nothing}.",
        f"{n.side} by {n.side} squares",
        rf"${n.side} + {n.side - 1} + \dots + 1 = {len(n.spans)}$ runs",
        f"= {len(n.boxes) ** 0.5:g}^2$, or {len(n.boxes):,}.",
        "{} start in the first column, {} in the second".format(
            *np.bincount(np.array(n.spans)[:, 0])[1:]
        ),
        f"We plant {len(n.x)} squares at random",
        f"Now we plant {len(n.planted)} squares",
        "at warmth {} and moisture {},".format(*n.squares[n.planted[n.eaten]]),
        f"{n.many - n.wrong[n.truth]} of the {n.many} labels are right",
        f"is C.** {WORDS[np.sum(n.wrong == 0)].title()} is left",
        f"So its likelihood is {n.noisy_likelihood(n.wrong[n.truth], n.many, 0)}.",
        f"The evidence is {n.uniform @ (n.wrong == 0):g}, and Bayes' rule would divide",
        f"${n.flip_rate} / {1 - n.flip_rate:g} = 1/{ratio:g}$ when $r = {n.flip_rate}$",
        f"strictly between 0 and $1/{1 / rates(lesson)[-1]:g}$",
        f"most probable again, with {first:.1%}",
        f"is {ratio:g} times less probable",
        f"wrong, out of {n.many}.",
        f"flip rate to {rates(lesson)[0]:.0%}, then",
        f"Raise it to {rates(lesson)[-1]:.0%}.",
        f"prior sums to {n.simple_prior(7).sum():g}.",
        f'"Moisture at least {n.boxes[n.moist][2]}"',
        '"warmth from 2 to 7 and moisture from 5 to 7". The first',
        f"The first has {WORDS[n.conditions[n.moist]]}",
        f"the second has {WORDS[n.conditions[n.boxes.index((2, 7, 5, 7))]]}.",
        f"moisture of at least {n.least_moisture}. Each",
        f"flipped with probability {n.noisy_rate}.",
        f"At a cost of {n.cost}, press",
        f"the same with {len(n.squares)} examples",
        f"how many of the {len(n.squares)} squares",
        f"With {cost['examples'][0]} examples, MAP does better",
        f"is simple ({map_[0]:.1f} squares wrong against {ml[0]:.1f})",
        f"is not ({map_[2]:.1f} against {ml[2]:.1f})",
    )
    # The mean of whole numbers shows how many samples there were.
    assert np.allclose(np.multiply(ml, 500), np.round(np.multiply(ml, 500))) and lesson.says(
        "draw 500 samples"
    )
    assert np.ptp(n.simple_prior(1)) == 0 and lesson.says("cost to 1, which is the uniform prior")


def test_too_much_trust_is_often_sure_and_wrong(lesson):
    n = lesson.names

    def beliefs(rate, flips, seed):
        """The posterior of the truth, and the largest, as the caption gives them."""
        caption = lesson.view("wrong_labels", flip_rate=rate, flips=flips, seed=seed).caption
        return [float(each) for each in re.findall(r"([\d.]+)%", caption)]

    flips, least = 8, rates(lesson)[1]
    bold, wary = ([beliefs(r, flips, seed) for seed in range(120)] for r in (least, flips / n.many))
    fooled = np.mean([sure > 90 and truth < sure for truth, sure in bold])
    assert bold[1][0] < bold[1][1] and max(sure for _, sure in wary) < 90
    assert_says(
        lesson,
        f"At {rates(lesson)[0]:.0%} there is no posterior",
        f"and at {least:.1%} the true rule has {beliefs(least, 1, 0)[0]}%",
        f"Make {flips} labels wrong. Compare assuming {least:.1%} with",
        f"the true rate, {flips / n.many:.0%},",
        f"assumes {least:.1%} is {'lucky' if bold[0][0] == bold[0][1] else 'wrong'} in the first",
        f"it is {bold[1][1]}% sure of a *wrong*",
        f"true rate gives that rectangle only {wary[1][1]}%",
        f"Assuming {least:.1%} leaves you very sure",
        f"and wrong in about one sample in {WORDS[round(1 / fooled)]}",
    )


def test_where_map_parts_from_ml(lesson):
    n, costs = lesson.names, lesson.explorers[2].controls["cost"].values
    x, y = n.noisy_examples(n.moist, n.noisy_m, np.random.default_rng(n.seed))
    picks = {cost: n.ml_and_map(x, y, cost) for cost in costs}
    parted = next(cost for cost, (ml, map_) in picks.items() if ml != map_)
    assert [n.boxes[h] for h in picks[parted]] == [(3, 8, 5, 8), n.boxes[n.moist]]
    assert n.says[picks[1e6][1]].all() and lesson.says("At a cost of a million")
    r, rng = n.noisy_rate, np.random.default_rng(1)
    assert lesson.says(f"between {costs[costs.index(parted) - 1]} and {parted}.")
    assert lesson.says(rf"${1 - r:g} / {r} \approx {(1 - r) / r:.1f}$")
    for m, low, high, words in (
        (20, 0.15, 0.26, "one sample in five"),
        (64, 0, 0.02, "under one in fifty"),
    ):
        picks = [n.ml_and_map(*n.noisy_examples(n.moist, m, rng), n.cost) for _ in range(999)]
        assert low <= np.mean([ml != map_ for ml, map_ in picks]) <= high
        assert lesson.says(f"{words} with {m}")


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_prior_pays_only_when_the_truth_is_simple(lesson, seed):
    names = lesson.names
    for truth, sign in ((names.moist, -1), (names.truth, 1)):
        few, many = (np.diff(names.squares_wrong(truth, m, seed))[0] for m in (20, 64))
        assert sign * few > 0.5 and abs(many) < abs(few) / 2


def test_enjoysport_matches_mitchell(lesson):
    names = lesson.names
    assert lesson.step("different hypotheses").printed == "96 days; 973 different hypotheses\n"
    left = {" ".join(rule) for rule, alive in zip(names.rules, names.remaining) if alive}
    assert left == {
        "Sunny Warm ? Strong ? ?",
        "Sunny ? ? Strong ? ?",
        "Sunny Warm ? ? ? ?",
        "? Warm ? Strong ? ?",
        "Sunny ? ? ? ? ?",
        "? Warm ? ? ? ?",
    }
    assert names.votes.tolist() == [6, 0, 3, 2]
    (allowing,), size = set(names.enjoys.sum(axis=0)), len(names.rules)
    sky, other, *_ = map(len, names.choices)
    assert_says(
        lesson,
        f"the sky has {sky} choices and the other five attributes have {other}.",
        rf"${sky} \times {other}^{len(names.choices) - 1} + 1 = {size}$",
        f"the {size} hypotheses are consistent",
        f"with these {WORDS[len(names.diary)]} examples",
        f"has {WORDS[sum(names.diary.values())]} days that were enjoyed",
        f"**A.** Fewer than {round(len(left), -1)} - **B.** About {round(size / 16, -1):g}",
        f"**C.** About {round(size / 2, -2):g}",
        f"is A.** {WORDS[len(left)].title()} are left",
        f"About {round(size / 2 ** len(names.diary), -1):g} would be left",
        f"all but {allowing}:",
        f"$2^{len(names.attributes)} = {allowing}$",
        f"evidence is ${len(left)}/{size}$",
        f"each survivor has posterior $1/{1 / names.belief.max():g}$",
    )


def test_the_cost_of_brute_force(lesson):
    year = 10**9 * 31_557_600
    printed = lesson.step("rules_a_year = ").printed
    assert f"20 attributes: {(3**20 + 1) / 10**9:.1f} seconds" in printed
    assert lesson.says(f"there are ${len(lesson.names.choices[1])}^n + 1$ such rules")
    assert f"40 attributes: {round(Fraction(3**40 + 1, year))} years" in printed
    assert f"50 attributes: {round(Fraction(3**50 + 1, year * 10**6))} million" in printed
    assert lesson.says(f"over $10^{{{len(str(2**2**6)) - 1}}}$ for just six attributes")


def test_only_one_exercise_needs_what_follows_the_stopping_place(lesson):
    texts = solutions("02").texts.values()
    (number,) = {
        n for text in texts if "EnjoySport" in text for n in re.findall(r"Exercise (\d)", text)
    }
    assert lesson.says(f"ready for all but exercise {number}.")


def test_the_sheet_by_other_methods():
    sheet = solutions("02")
    solved = sheet.names
    rng = np.random.default_rng(0)
    for _ in range(50):
        pots = rng.permutation(12)[:4] + 1
        grew, died = pots[:2].tolist(), pots[2:].tolist()
        runs = [set(range(a, b + 1)) for a in range(1, 13) for b in range(a, 13)]
        count = sum(set(grew) <= each and not each & set(died) for each in runs)
        assert solved.surviving_runs(12, grew, died) == count

    assert solved.surviving_runs(20, [8, 11], [3, 5, 16]) == 15

    days = [("Sunny", "Warm", "High"), ("Rainy", "Cold", "High"), ("Sunny", "Warm", "Normal")]
    assert solved.most_specific(days, [True, False, True]) == ["Sunny", "Warm", "?"]

    says = rng.random((7, 5)) < 0.5
    left = [np.mean([np.sum(column == answer) for answer in column]) for column in says.T]
    np.testing.assert_allclose(solved.expected_survivors(says), left)

    says, prior = np.array([[1, 0, 0], [1, 1, 0], [0, 1, 1]], dtype=bool), np.array([0.5, 0.3, 0.2])
    worlds = rng.choice(3, 400_000, p=prior)
    labels = rng.random((len(worlds), 3)) < np.where(says[worlds], 0.7, 0.1)
    y = np.array([True, False, False])
    kept = worlds[(labels == y).all(axis=1)]
    found = solved.lopsided_posterior(says, prior, y, 0.3, 0.1)
    np.testing.assert_allclose(found, np.bincount(kept) / len(kept), atol=0.005)

    evens, powers = list(range(2, 101, 2)), [2, 4, 8, 16, 32, 64]
    odds = Fraction(50, 6) ** 3
    found = solved.number_game([evens, powers], [16, 8, 2])
    assert found[1] == pytest.approx(float(odds / (1 + odds))) and sheet.says(f"{found[1]:.1%}")

    # With exactly one of three wheels right, each is the right one with probability 1/3.
    found = solved.first_wheel(3, [(0, 1, 2)], [1])
    np.testing.assert_allclose(found, [1 / 3] * 3)
    np.testing.assert_allclose(solved.first_wheel(4, [(0, 1, 2)], [2]), [2 / 3] + [1 / 9] * 3)
