"""Lesson 12 after its stopping place, with the margins that make it hold on any machine."""

import numpy as np
import pytest
from scipy import optimize, spatial, special, stats

from bayeslab import network, sampling
from bayeslab.figures import networks, training
from support.lessons import load, mark
from support.networks import (
    ON_INPUTS,
    assert_all,
    assert_shows_the_examples,
    curve,
    energy,
    jacobian,
    linearised,
    surface,
)


@pytest.fixture(scope="module")
def lesson():
    return load("12")


@pytest.fixture(scope="module")
def names(lesson):
    return lesson.names


def test_re_estimation_finds_the_peak_of_the_linear_models_evidence(lesson, names):
    w, g = names.w_map, jacobian(curve, names.w_map, names.x)
    labels = names.y - curve(w, names.x) + g @ w

    def minus_log(logs):
        covariance = g @ g.T / np.exp(logs[0]) + np.eye(16) / np.exp(logs[1])
        return -stats.multivariate_normal(cov=covariance).logpdf(labels)

    alpha, beta = np.exp(optimize.minimize(minus_log, [0, 3]).x)
    assert tuple(names.tuned) == pytest.approx((alpha, beta), rel=1e-3)
    eigenvalues = np.linalg.eigvalsh(beta * g @ g.T)
    assert lesson.says(f"about {np.sum(eigenvalues / (alpha + eigenvalues)):.0f} of the 31")
    assert lesson.says(f"comes out at {beta**-0.5:.2f}, against a true {names.noise_sd}")


def test_re_estimation_says_when_it_stops_early_or_is_capped(capsys):
    def fit(w, alpha, beta):
        if alpha < 0.1:
            raise ValueError("the weights did not settle")
        return w + 1

    best = {0.1: 100, 2: 0, 50: 200}
    found = training.take_turns(lambda w, a, b: (a / 4, 2 * b), fit, best, 25, rounds=20)
    assert found == (2, (0.125, 100)) and "does not apply" in capsys.readouterr().out
    found = training.take_turns(lambda w, a, b: (a, 10 * b), fit, best, 25, rounds=5)
    assert found == (5, (2, 1e4)) and "capped" in capsys.readouterr().out


def hessian_by_hand(w, x, y, alpha, beta):
    """With the output's second derivatives written out, for each unit's u, b and v."""
    (u, b, v), errors, g = np.split(w[:-1], 3), curve(w, x) - y, jacobian(curve, w, x)
    second, inputs = np.zeros((len(w), len(w))), np.array([x, np.ones(len(x))])
    for j in range(units := len(v)):
        phi, into = np.tanh(u[j] * x + b[j]), [j, units + j]
        slope = errors * (1 - phi**2)
        second[np.ix_(into, into)] = inputs * (-2 * v[j] * phi * slope) @ inputs.T
        second[into, 2 * units + j] = second[2 * units + j, into] = inputs @ slope
    return beta * (g.T @ g + second) + alpha * np.eye(len(w))


def test_the_dropped_term_of_the_hessian_moves_the_evidence(lesson, names):
    x, y, picture = names.x, names.y, lesson.step("two_evidences").value
    rough, exact = [], []
    for alpha, w in names.best.items():
        curvatures = np.linalg.eigvalsh(hessian_by_hand(w, x, y, alpha, 25))
        constants = 8 * np.log(25 / (2 * np.pi)) - np.log(curvatures / alpha).sum() / 2
        exact.append(constants - energy(w, x, y, alpha, 25))
        rough.append(linearised(w, x, y, alpha, 25, [0])[1])
    for label, values in [("Gauss–Newton", rough), ("exact Hessian", exact)]:
        line = lesson.plotted(picture, label, across="precision", up="log evidence")
        assert np.allclose([line.x, line.y], [names.alphas, values], atol=0.01)
    at, peak = names.alphas.index(0.1), names.alphas[np.argmax(rough)]
    assert mark(picture, "choice").x == pytest.approx(0.1) and np.argmax(exact) == np.argmax(rough)
    assert picture.caption == (
        f"At α = 0.1, the log evidence is {rough[at]:.1f} with Gauss–Newton, "
        f"and {exact[at]:.1f} with the exact Hessian."
    )
    unseen_directions = names.W - len(x)
    curvatures, directions = np.linalg.eigh(names.hessian(names.best[0.1], 0.1, 25))
    assert curvatures[:unseen_directions] == pytest.approx(0.1)
    flat = directions[:, :unseen_directions]  # most of the change comes from these directions
    within = flat.T @ hessian_by_hand(names.best[0.1], x, y, 0.1, 25) @ flat
    assert np.linalg.slogdet(within / 0.1).logabsdet / 2 > (rough[at] - exact[at]) / 2
    assert_all(
        lesson,
        f"from −{-rough[at]:.1f} to −{-exact[at]:.1f}", f"curves peak at $\\alpha = {peak}$",
        f"by about {round(np.exp(rough[at] - exact[at]), -2):.0f}",
        f"{names.W} weights and only {len(x)} examples", f"least {unseen_directions} directions",
    )  # fmt: skip


def test_moderation_is_close_to_the_gaussian_average(lesson, names):
    nodes, weights = np.polynomial.hermite_e.hermegauss(150)
    for score in (-6, -1, 0, 3):
        for sd in (0, 1, 4):
            average = special.expit(score + sd * nodes) @ weights / weights.sum()
            assert names.moderated(score, sd**2) == pytest.approx(average, abs=0.015)
            values = {r"z_\text{MAP}": score, "s": sd, r"\mathrm{sigmoid}": special.expit}
            chance = {r"P(y = 1 \mid \mathbf{x}, D)": names.moderated(score, sd**2)}
            assert lesson.formula_holds("sigmoid", values | chance)
    z = 1e-4
    assert special.ndtr(z * np.sqrt(np.pi / 8)) == pytest.approx(special.expit(z), abs=1e-12)
    assert lesson.says("The probability of class 1 is")
    assert lesson.says(r"$F(z\sqrt{\pi/8})$, which has the same slope at 0")


def test_the_decision_maps_and_their_costs(lesson, names):
    w, ill = names.classifier, names.unseen_ill == 1
    g, p = jacobian(surface, w, names.seen), special.expit(surface(w, names.seen))
    assert g.T @ (p - names.seen_ill) == pytest.approx(-0.2 * w, abs=1e-5)
    precision = sum(np.outer(row, row) * q * (1 - q) for row, q in zip(g, p)) + 0.2 * np.eye(25)

    def chances(x):
        new = jacobian(surface, w, x).T
        variance = (new * np.linalg.solve(precision, new)).sum(axis=0)
        return special.expit(surface(w, x) / np.sqrt(1 + np.outer([0, np.pi / 8], variance)))

    def costs(fn_cost):
        treated = chances(names.unseen) > 1 / (1 + fn_cost)
        return ((treated & ~ill).sum(axis=1) + fn_cost * (~treated & ill).sum(axis=1)) / len(ill)

    far = spatial.KDTree(names.seen).query(names.plane)[0] > 1.5
    for fn_cost in (1, 20, 5):
        picture, treated = (
            lesson.view("deciding", fn_cost=fn_cost),
            chances(names.plane) > 1 / (1 + fn_cost),
        )
        for panel, title, expected in zip(picture.panels, ["MAP", "Moderated"], treated):
            assert panel.title == title and np.array_equal(panel.marks[0].y.ravel(), expected)
            *classes, key = (
                lesson.plotted(picture, name, across="x₁", up="x₂", title=title)
                for name in ("healthy", "ill", "treated")
            )
            assert key.role == panel.marks[0].options["roles"][1]
            for j, found in enumerate(classes):
                assert np.array_equal([found.x, found.y], names.seen[names.seen_ill == j].T)
        shares = treated[:, far].mean(axis=1)
        assert lesson.caption("deciding", fn_cost=fn_cost) == (
            "The cost per unseen patient is {:.2f} with MAP, and {:.2f} with moderated outputs.\n"
            "Of the area further than 1.5 from every example, MAP treats {:.0%} and the moderated "
            "rule treats {:.0%}."
        ).format(*costs(fn_cost), *shares)
    line = mark(picture, "posterior", 1)
    on_line = np.column_stack([line.x, line.y])[np.isfinite(line.x)]
    assert chances(on_line)[1] == pytest.approx(1 / 6, abs=0.01)
    assert lesson.says(f"a false positive costs {names.cost(1.0 + 0 * ill, 7) / (~ill).mean():g}.")
    assert costs(1)[0] == costs(1)[1] and chances(names.unseen)[1].min() > 1 / 21
    assert list(chances(np.array([[0, 3], [0.3, 3], [-1, 3]]))[1] > 1 / 6) == [True, False, False]
    assert_all(
        lesson,
        f"invent {len(g)} patients", f"and {len(ill):,} unseen", f"the {len(ill):,} unseen",
        f"\\alpha = {names.model['prior_precision']}$.", f"sets of {len(g)} patients",
        "a false negative to 1.", f"Raise it to {fn_cost}.",
        f"towards {names.moderated(3, 1e99):g} but",
        "treats {1:.0%} of the far area, against MAP's {0:.0%}".format(*shares),
        "(0, 3) is treated, while (0.3, 3) and (−1, 3) are discharged",
        "No: {1:.2f} against {0:.2f}".format(*costs(5)), f"of 20 it treats all {len(ill):,}",
        "pays {1:.2f} against MAP's {0:.2f}".format(*costs(20)),
    )  # fmt: skip


def test_moderation_costs_more_on_average_over_other_patients(names):
    extra = []
    for seed in range(1, 21):
        rng = np.random.default_rng(seed)
        x, y = names.patients(40, rng)
        w = network.fit(rng.standard_normal(25), x, y, **names.model)
        g, score = jacobian(surface, w, x), surface(w, names.unseen)
        p = special.expit(surface(w, x))
        covariance = np.linalg.inv(g.T * p * (1 - p) @ g + 0.2 * np.eye(25))
        both = names.moderated(
            score, np.outer([0, 1], names.output_variance(w, covariance, names.unseen))
        )
        extra.append(
            [names.cost(both[1], fn_cost) - names.cost(both[0], fn_cost) for fn_cost in (5, 20)]
        )
    assert (np.mean(extra, axis=0) > 2 * stats.sem(extra)).all()


def test_a_fit_whose_hidden_units_become_copies_still_settles(names):
    rng = np.random.default_rng(27)
    (x, y), _ = names.patients(40, rng), names.patients(2000, rng)
    w = network.fit(rng.standard_normal(25), x, y, **names.model)
    height = network.energy(x, y, **names.model)
    assert np.diff(np.sort(abs(w[18:24]))).min() < 0.01
    assert height(w)[0] < optimize.minimize(height, w, jac=True, tol=1e-10).fun + 1e-5


def test_the_path_that_copies_of_the_older_lesson_draw():
    places = np.array([[0.0, 1], [1, 2], [2, 2]])
    left, right = networks.path(np.ones(2), np.diag([4.0, 9]), places, np.array([5.0, 6, 4]))
    rings, path, _ = left.marks
    assert np.allclose(np.hypot((rings.x - 1) / 2, (rings.y - 1) / 3).T, [1, 2, 3])
    assert np.allclose([path.x, path.y], places.T) and np.allclose(right.marks[1].y, [0, 1, -1])


def test_swapping_or_flipping_units_leaves_the_curve(names):
    units = names.starts[0][:-1].reshape(3, 10)[:, ::-1] * np.where(np.arange(10) == 3, -1, 1)
    twin = np.append(units, names.starts[0][-1])
    assert names.forward(twin, names.xs)[0] == pytest.approx(curve(names.starts[0], names.xs))


def test_every_printed_verdict_is_true_with_room_to_spare(lesson, names):
    printed = "".join(step.printed for step in lesson.steps)
    assert printed.count("True") == 8 and "False" not in printed
    assert names.r_hat.max() < 1.03 and names.effective.min() > 1000
    assert 0.8e6 < names.hmc_draws * names.draws.shape[1] * 120 < 1e6
    assert_all(
        lesson,
        f"from the {names.predictions[..., 0].size:,}", f"start {names.draws.shape[1]} chains",
        f"R-hat of about {max(1.01, round(np.median(names.r_hat), 2))}",
        "nearly a million gradients", "**The answer is A.** The posterior", "nearly twice as large",
        "MAP is surer than the posterior allows", "MAP is the cheapest here",
        f"It is near {np.median(names.r_hat):.0f} if",
        f"With {20**2}, the sd of that mean is a twentieth",
    )  # fmt: skip
    assert abs(names.ratio[names.among_examples] - 1).max() < 0.16
    assert 1.6 < names.ratio[80] < 2.1 and abs(names.xs[names.ratio.argmax()]) < 0.5
    assert sampling.split_r_hat(names.p_ill[..., :200]).max() < 1.03
    assert names.by_laplace + 0.015 < names.by_sampling < names.by_map - 0.015
    for fn_cost in (1, 5):
        assert names.cost(names.on_unseen[0], fn_cost) + 0.01 < names.cost(names.by_hmc, fn_cost)


def test_the_picture_that_varies_by_machine(lesson, names):
    picture = lesson.step("limits =").value
    sd, _ = linearised(names.w_map, names.x, names.y, *names.tuned, names.xs)
    found = [lesson.plotted(picture, k, **ON_INPUTS) for k in ("Laplace ± 2 sd", "HMC", "draws")]
    laplace, hmc, _ = (each.y for each in found)
    assert all(np.allclose(each.x, names.xs) for each in found)
    assert_shows_the_examples(lesson, picture)
    assert lesson.says(f"the middle {np.diff(stats.norm.cdf([-2, 2]))[0]:.0%} of")
    assert laplace == pytest.approx(curve(names.w_map, names.xs) + np.outer([-2, 2], sd))
    curves = np.array([curve(w, names.xs) for w in names.draws[::3].reshape(-1, 31)])
    assert ((curves > hmc[0]) & (curves < hmc[1])).mean(axis=0) == pytest.approx(0.954, abs=0.02)
    assert mark(picture, "draws").y[0] == pytest.approx(curve(names.draws[-1, 0], names.xs))
    assert abs(hmc - laplace)[:, names.among_examples].max() < 0.1
    assert np.ptp(hmc[:, 80]) > 1.5 * np.ptp(laplace[:, 80])
    truth = np.sin(2 * names.xs)
    for low, high in (laplace, hmc):
        assert truth[8] < low[8] and truth[-9] > high[-9]


def test_the_network_draws_obey_the_virial_identity(names):
    """For any posterior, the mean of w · ∇E is the number of weights."""
    by_chain = np.mean([(w * names.surface(w)[1]).sum(axis=1) for w in names.draws], axis=0)
    assert abs(by_chain.mean() - 31) < 6 * stats.sem(by_chain) < 6


def test_gaussian_draws_fit_only_through_the_linear_model(lesson, names):
    real, linear = (panel.marks[0].y for panel in lesson.pictures[-1].panels)
    assert [panel.title for panel in lesson.pictures[-1].panels] == [
        "The real network",
        "The linearised model",
    ]
    assert_shows_the_examples(lesson, lesson.pictures[-1])
    assert real[0] == pytest.approx(curve(names.w_map + names.shifts[0], names.xs))
    residuals = [
        np.array([np.std(np.interp(names.x, names.xs, row) - names.y) for row in rows])
        for rows in (real, linear)
    ]
    assert residuals[1].max() < 0.3 < residuals[0].min() and np.median(residuals[0]) > 1


@pytest.mark.parametrize("seed", range(1, 4))
def test_hmc_lies_between_map_and_moderation_for_other_patients(names, seed):
    rng = np.random.default_rng(seed)
    (x, y), (new, _) = names.patients(40, rng), names.patients(300, rng)
    w = network.fit(rng.standard_normal(25), x, y, **names.model)
    height, start = network.energy(x, y, **names.model), np.tile(w, (12, 1))
    draws = sampling.hamiltonian(height, start, step_size=0.1, steps=30, draws=150, rng=rng)
    sampled = special.expit(network.outputs(draws[50::4], new)).mean(axis=(0, 1))
    g, p = jacobian(surface, w, x), special.expit(surface(w, x))
    covariance = np.linalg.inv(g.T * p * (1 - p) @ g + 0.2 * np.eye(25))
    moderated = names.moderated(surface(w, new), names.output_variance(w, covariance, new))
    sure = [abs(p - 0.5).mean() for p in (moderated, sampled, special.expit(surface(w, new)))]
    assert sure == sorted(sure)
