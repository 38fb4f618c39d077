"""What lesson 03's prose claims, across samples where it is general; and the lesson's sheet."""

import re
from itertools import product

import numpy as np
import pytest

from bayeslab import degree_sweep
from support.lessons import load, mark
from support.sheets import solutions


@pytest.fixture(scope="module")
def lesson():
    return load("03")


def cubic(x):
    return (2 * x**3 - 9 * x**2 + 12 * x - 3) / 6


def test_the_prose(lesson):
    n = lesson.names
    degrees, true, last = list(n.fits), len(n.target_weights) - 1, n.q[:, -1]
    closest, furthest = degrees[np.argmin(n.training)], degrees[np.argmax(n.test)]
    best, second = np.median(n.q, axis=0).argsort()[:2] + 1
    opening, step = lesson.explorers[0].values["degree"], n.target_sd**2 / n.target_m
    bias_squared = dict(zip(n.degrees, n.bias_squared))
    flat = lesson.view("many_fits", degree=n.top)
    phrases = [
        f"with mean {(n.ys - n.target(n.xs)).mean().round(1) + 0:g} and standard deviation",
        f"the test error of degree {furthest} is near",
        f"We chose degree {len(n.w) - 1} because",
        "let us try {1}, {2}, {0} and {3},".format(*degrees),
        "with degrees {}, {}, {} and {}. Which fit".format(*degrees),
        f"**A.** Degree {degrees[0]}\n- **B.** Degree {furthest}",
        f"fits of degree {degrees[1]} and degree {degrees[2]}, each",
        f"Degree {n.true_degree} is close to $f$. Degree {degrees[2]} has two weights",
        f"Degree {degrees[np.argmax(n.training)]} **underfits**",
        f"Degree {furthest} **overfits**",
        f"The fit of degree {furthest} swings",
        f"Degree {closest} has by far the best training error, {min(n.training):.2g}, and",
        f"the worst test error, {max(n.test):.3g}.",
        f"At degree {degrees[np.argmin(np.divide(n.test, n.training))]} the test error",
        f"by chance: {n.m} examples",
        rf"\sigma^2 = {n.noise_sd**2:g}$",
        f"degree {opening} (green) or degree {n.true_degree}? "
        f"Try again with {lesson.explorers[0].controls['m'].values[-1]} examples",
        f"slide to degree {lesson.explorers[0].controls['degree'].values[0]} and press",
        f"Degree {opening} follows the pink example",
        f"true function, of degree {true}:",
        f"from 1 to {n.q.shape[1]} they fit $h_d$, draw {n.xs_test.shape[1]} new inputs",
        f"They do this {len(n.q)} times",
        rf"choose {n.target_m} examples, uniform on ${list(n.target_ends)}$, with",
        rf"with $\sigma = {n.target_sd}$.**",
        f"true function has degree {true}, but on this range $x^{{{true}}}$ and $x^{best}$ have",
        f"With {n.target_m} noisy examples, which degree will typically predict best?",
        f"We fit our {n.m} examples",
        f"We use the $f$ of degree {true},",
        f"**A.** Degree {best}\n- **B.** Degree {true}\n- **C.** Degree 14",
        f"The best is degree {best}, with {second} close behind",
        f"all {n.q.size:,} fits",
        f"The median is least at degree {best}.",
        f"Degree {np.bincount(n.q.argmin(axis=1) + 1).argmax()} wins most often",
        f"and the true function has degree {true}",
        f"make degree {true} the best",
        f"best degree is nearly always {best}. At degree {n.max_degree} even",
        f"$x^{{10}}/{1 / n.target_weights[10]:g}$ is at most {n.target_weights[10]} on the first",
        f"it reaches {n.target_weights[10] * 2**10:.0f},",
        f"Compare degree {mark(flat, 'variance').x[0]:g} with degree {n.top}.",
        f"from {n.sparse_m} to {2 * n.sparse_m}.",
        f"At degree {mark(flat, 'bias²').y.argmax() + 1} the fits agree",
        f"At degree {mark(flat, 'variance').y.argmax() + 1} their average is exactly right",
        f"stop degree {furthest} from",
        rf"for {n.even.size} examples with $\sigma = {n.target_sd}$",
        f"Degree {min(bias_squared)} fits just the mean",
        f"from degree {best} to {true} costs {(true - best) * step:.4f} in variance",
        f"bias of only {bias_squared[best]:.4f}",
        f"best degree is below {true}.",
        f"the {len(n.xs)} samples of the experiment",
        f"At degree {n.max_degree} the median is about {np.median(last):.0f} and the mean is about",
        f"about {last.mean() / 1e6:.0f} million",
        rf"fix {n.sparse_m} evenly spaced inputs. We draw new noise ($\sigma = {n.sparse_sd}$)",
        f"`e+{int(np.log10(last.mean())):02}` as",
        f"makes up {last.max() / last.sum():.0%}",
        f"another {len(last)} repeats",
    ]
    assert [words for words in phrases if not lesson.says(words)] == []
    np.testing.assert_allclose(mark(flat, "average fit").y, mark(flat, "truth").y, atol=1e-9)


def test_lower_powers_imitate_higher_ones(lesson):
    n, x = lesson.names, np.linspace(-1, 1, 201)
    assert np.corrcoef(x**10, x**8)[0, 1] > 0.99 and lesson.says("have similar shapes")
    left_over = n.target(x) - np.polyval(np.polyfit(x, n.target(x), 3), x)
    assert np.mean(left_over**2) < n.target_sd**2 / n.target_m  # the variance of one more weight
    assert lesson.says("a cubic imitates all of $f$ there very closely")


def test_noise_and_examples_move_only_the_variance(lesson):
    def parts(**setting):
        picture = lesson.view("many_fits", **setting)
        return {name: mark(picture, name).y[0] for name in ("bias²", "variance")}

    start, quiet, more = parts(), parts(sparse_sd=0.5), parts(sparse_m=50)
    (moved,) = (name for name in start if quiet[name] != start[name])
    assert lesson.says(f"Only the {moved} changes.")
    assert more["variance"] == pytest.approx(start["variance"] / 2) and lesson.says(
        "The variance halves"
    )
    assert 0.7 < more["bias²"] / start["bias²"] < 1 and lesson.says("The bias² shifts a little")


def swings(lesson, at, **settings):
    """How far degrees 20 and 3 move, at each input, for each unit that the example is lifted."""
    low, high = (lesson.view("degree_explorer", moved=(at, y), **settings) for y in (-0.8, 1.4))
    x = mark(low, "fit").x
    change = [(mark(high, label).y - mark(low, label).y) / 2.2 for label in ("fit", "degree 3")]
    return x, *map(abs, change)


@pytest.mark.parametrize("stray", np.arange(-5, 6) / 100)  # a hand does not go straight up
def test_degree_3_hardly_moves_while_degree_20_swings(lesson, stray):
    at = lesson.names.home[0] + stray
    x, flexible, stiff = swings(lesson, at)
    assert np.interp(at, x, flexible) > 0.45 and flexible[abs(x - at) > 0.1].max() > 3 * stiff.max()
    assert stray or flexible[abs(x - at) > 1].max() > 1  # further than the hand, and far from it
    assert lesson.says("For the example that we chose, it moves a lot there")
    assert round(stiff.max(), 1) == 0.1 and lesson.says(
        "Degree 3 moves a tenth as far as the example"
    )
    _, flexible, stiff = swings(lesson, at, m=500)
    assert stiff.max() < flexible.max() < 0.1 and lesson.says(
        "With 500 examples both curves hardly move"
    )


def test_degree_20_moves_more_wherever_the_example_goes_and_in_other_samples(lesson):
    places = [(at, 0) for at in np.linspace(0, 3, 31)]
    for at, seed in places + [(lesson.names.home[0], seed) for seed in range(1, 21)]:
        _, flexible, stiff = swings(lesson, at, seed=seed)
        assert flexible.max() > 2 * stiff.max()


def test_ten_weights_fit_ten_examples_wherever_one_is_dragged(lesson):
    for moved in product(np.linspace(-0.04, 3.04, 7), (-0.8, 1.4)):
        picture = lesson.view("degree_explorer", m=10, degree=9, moved=moved)
        dots, fit = mark(picture, "examples"), mark(picture, "fit")
        np.testing.assert_allclose(np.interp(dots.x, fit.x, fit.y), dots.y, atol=1e-6)
    assert lesson.says(f"Take {len(dots.x)} examples and degree {len(dots.x) - 1}.")
    assert lesson.says("The training error is zero")
    on_another = lesson.view("degree_explorer", m=10, degree=9, moved=(dots.x[0], 1))
    assert "10 weights cannot be fixed by 9 different inputs" in on_another.caption


def test_the_answers_about_the_degree(lesson):
    assert "training error 0," in lesson.view("degree_explorer", m=10, degree=9).caption
    assert lesson.says("at degree 10?") and lesson.says("At degree 10 infinitely many")
    for seed in range(20):
        _, _, training, test = lesson.names.one_sample(40, 0.1, seed)
        assert (np.diff(training) <= 1e-12).all()
        assert test[24] > test[0] > test[2] and test[19] > test[2]


def arrays(names, seed):
    return names.repeats(names.target_ends, names.target_m, names.target_sd, seed)


def test_one_repeat_rules_the_mean(lesson):
    names = lesson.names
    assert names.x_worst > names.xs[names.worst].max() and lesson.says("leave a gap at one end")
    runs = np.array([degree_sweep(*arrays(names, seed))[:, -1] for seed in range(10)])
    medians, means = np.median(runs, axis=1), runs.mean(axis=1)
    assert 10 < medians.max() / medians.min() < 30 and means.max() > 1000 * means.min()
    assert lesson.says("the median can move tenfold, but the mean can move a thousandfold")


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ({}, "nearly always {}."),
        ({"target_ends": (-1, 1)}, "The best degree is {} on $[-1, 1]$"),
        ({"target_ends": (-2, 2)}, "and {} on $[-2, 2]$"),
        ({"target_sd": 0.03}, "make degree {} the best"),
        ({"target_sd": 1}, r"At $\sigma = 1$ the best degree drops to {}."),
        ({"target_m": 40}, "With 40 examples it drops to {} too."),
    ],
)
def test_the_best_degree_holds_across_seeds(lesson, setting, words):
    pictures = [lesson.view("whole_experiment", seed=seed, **setting) for seed in range(20)]
    best = [mark(picture, "median").y.argmin() + 1 for picture in pictures]
    assert lesson.says(words.format(best[0])) and best.count(best[0]) >= 17
    asked = {"target_ends": "to $[{0[0]}, {0[1]}]$", "target_sd": r"Yes: lower $\sigma$ to {}."}
    asked["target_m"] = "what do {} examples favour?"
    assert all(lesson.says(asked[name].format(to)) for name, to in setting.items() if to != 1)


@pytest.mark.parametrize("seed", range(4))
def test_cross_validation_rivals_the_true_degree(lesson, seed):
    drawn = arrays(lesson.names, seed)
    q = degree_sweep(*drawn)
    two, ten = (
        [lesson.names.every_degree(x, y, folds).argmin() for x, y in zip(*drawn[:2])]
        for folds in (2, 10)
    )
    assert np.isin(np.add(ten, 1), [6, 7, 8, 9]).mean() > 0.7
    assert 0.7 < np.median(q[range(100), ten]) / np.median(q[:, 9]) < 1.3
    assert (
        np.mean(two) < np.mean(ten)
        and lesson.says("Try 2 folds")
        and lesson.says("usually goes down")
    )


def test_the_answers_about_cross_validation(lesson):
    pictures = [lesson.view("choose_a_degree", repeat=at) for at in range(3, 103)]
    scores, tests = (
        np.array([mark(picture, label).y for picture in pictures])
        for label in ("cross-validation", "test (hidden from us)")
    )
    chosen = scores.argmin(axis=1)
    regret = tests[range(100), chosen] / tests.min(axis=1)
    low, high = np.quantile(chosen + 1, [0.1, 0.8], method="nearest")
    assert lesson.says(f"mostly from {low} to {high}, and is the true degree, 10, in only")
    assert lesson.says(f"in only {np.sum(chosen + 1 == 10)} of the {len(chosen)} samples")
    assert lesson.says(f"In {np.sum(regret < 1.1)} of the samples the test error is within 10%")
    assert lesson.says(f"In {np.sum(regret > 2)} it is more than double")
    assert np.mean(scores[:, -1] > tests[:, -1]) > 0.6  # mostly too gloomy about high degrees
    assert 0.25 < np.mean(tests[:, -1] < tests[0, -1]) < 0.75  # the opening sample is typical


def test_the_exercises_that_need_nothing_after_the_stopping_place(lesson):
    titles = re.findall(r"## Exercise (\d): (.*)", "\n".join(solutions("03").texts.values()))
    later = "optimistic|Leave one out|held-out"  # the price of a weight, and cross-validation
    ready = [number for number, title in titles if not re.search(later, title)]
    assert lesson.says(f"ready for exercises {', '.join(ready[:-1])} and {ready[-1]}.")


def test_the_sheet_by_other_methods():
    solved = solutions("03").names
    rng = np.random.default_rng(0)
    x, y = rng.uniform(0, 3, (2, 12))
    assert solved.best_slope(x, y) == pytest.approx(np.linalg.lstsq(x[:, None], y)[0][0])

    assert solved.best_slope(np.array([1, 2, 3]), np.array([2, 3, 7])) == 29 / 14

    design = np.vander(x, 4)
    smoother = design @ np.linalg.pinv(design)
    old, new = cubic(x) + rng.normal(0, 0.5, (2, 50_000, 12))
    simulated = [np.mean((old @ smoother - labels) ** 2) for labels in (old, new)]
    np.testing.assert_allclose(solved.expected_errors(3, 12, 0.5), simulated, rtol=0.01)

    shortcut = np.mean(((y - smoother @ y) / (1 - np.diag(smoother))) ** 2)
    assert solved.leave_one_out(x, y, 3) == pytest.approx(shortcut)
    twice = np.tile(x, 2), np.tile(y, 2), np.tile(np.arange(12), 2)
    assert solved.leave_group_out(*twice, 3) == pytest.approx(shortcut)

    means, factors = rng.normal(1, 2, (100_000, 5)).mean(axis=1), np.linspace(0, 1, 101)
    best = factors[np.argmin([np.mean((factor * means - 1) ** 2) for factor in factors])]
    assert solved.best_shrinkage(1, 2, 5) == pytest.approx(best, abs=0.01)

    x_test, y_test = rng.uniform(0, 3, (2, 5))
    found = solved.neighbour_errors(x, y, x_test, y_test)
    for k in range(1, 13):
        near = [sorted(zip(abs(x - at), y))[:k] for at in x_test]
        assert found[k - 1] == pytest.approx(np.mean((np.mean(near, axis=1)[:, 1] - y_test) ** 2))
