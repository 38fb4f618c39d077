"""Pictures of the evidence: the Occam factor, the choice of a degree, and averaging."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayeslab._numerics.validate import Floats, whole
from bayeslab.figures import regression
from bayeslab.figures.regression import _input as _input
from bayeslab.figures.regression import _label as _label
from bayeslab_draw import marks
from bayeslab_draw.controls import Slider
from bayeslab_draw.dragging import Points
from bayeslab_draw.picture import Axis, Panel, Picture

# People's copies of 0.2's lesson look for lesson 10's panels here.
band, examples, variances = regression.band, regression.examples, regression.variances
straight_lines, weight_space = regression.straight_lines, regression.weight_space
yours = regression.yours

_WIDTHS = np.array([0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1, 1.1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6])


def check_givens(
    truth: regression.Function, prior_sd: float, noise_sd: float, m: int, few: int
) -> None:
    regression.check_model(truth, prior_sd, noise_sd, few)
    whole("m", m, least=6, most=500)


def _degree(scores: Floats) -> Axis:
    return Axis("degree d", 0.3, len(scores) + 0.7)


def _by_degree(scores: Floats, role: str, label: str = "", **look: Any) -> marks.Mark:
    return marks.line(np.arange(len(scores)) + 1, scores, role, label, **look)


def bells(across: str, up: str, *curves: marks.Mark) -> Panel:
    return Panel(Axis(across, *curves[0].x[[0, -1]]), Axis(up, 0).around(curves[0].y), *curves)


def one_label(sds: Mapping[int, float], seen: float) -> Picture:
    """What three degrees predict for one label, and their evidences if it is `seen`."""

    def density(label: Floats | float, sd: float) -> Floats:
        return np.exp(-((label / sd) ** 2) / 2) / (sd * np.sqrt(2 * np.pi))

    labels = np.linspace(-2, 2, 501) * max(sds.values())
    curves = [
        marks.line(labels, density(labels, sd), "prior", f"degree {d}", dashes=dashes, width=4)
        for (d, sd), dashes in zip(sds.items(), ["dotted", "solid", "dashed"])
    ]
    heights = [density(seen, sd) for sd in sds.values()]
    return Picture(
        bells("every possible data set: the label y", "density p(y | d)", *curves).add(
            marks.vline(seen, "data", "the label seen"),
            marks.points(seen, heights, "likelihood", "evidence", size=11),
        ),
        alt="Three bell curves of equal area over the possible labels: the higher the degree, the "
        "wider and lower its curve. At the marked label, the middle one is the highest.",
    )


def occam_controls() -> dict[str, Any]:
    return {
        "width": Slider("prior sd", _WIDTHS, 3),
        "examples": Points("examples", [(1, 2), (2, 2)], can="move", step=0.25),
    }


def occam_factor(
    one_weight: Callable[[Floats, Floats, float], Sequence[float]],
    x: Floats,
    y: Floats,
    prior_sd: float,
) -> Picture:
    """The evidence for h(x) = w x. `one_weight` gives the mean, sd, fit and Occam factor."""
    mean, sd, fit, occam = one_weight(x, y, prior_sd)
    widths = np.geomspace(_WIDTHS[0], _WIDTHS[-1], 50)
    *_, fits, occams = np.transpose([one_weight(x, y, width) for width in widths])
    shares = fits / one_weight(x, y, 1e6)[2]  # so wide a prior gives the best possible fit
    w, ends = np.linspace(-7, 7, 561), np.array([0, 3])
    return Picture(
        Panel(
            _input(ends),
            Axis("label y", -1, 4),
            marks.line(ends, mean * ends, "posterior", "MAP line"),
            marks.points(x, y, label="data", size=12),
            width=0.7,
        ),
        Panel(
            Axis("weight w", w[0], w[-1]),
            Axis("height, as a share of the peak", 0, 1.05),
            marks.line(w, np.exp(-((w / prior_sd) ** 2) / 2), "prior", "prior"),
            marks.line(w, np.exp(-(((w - mean) / sd) ** 2) / 2), "posterior", "posterior"),
            marks.line([-prior_sd, prior_sd], np.exp(-0.5), "prior", dashes="solid", width=9),
            marks.line([mean - sd, mean + sd], np.exp(-0.5), "posterior", width=6),
        ),
        Panel(
            Axis(
                "prior sd (log scale)",
                0.09,
                6.6,
                log=True,
                ticks={0.1: "0.1", 0.3: "0.3", 1: "1", 3: "3"},
            ),
            Axis("factor", 0, 1.05),
            marks.line(widths, shares, "likelihood", "fit", dashes="dashed", width=3),
            marks.line(widths, shares * occams, "likelihood", "evidence", width=4.5),
            marks.line(widths, occams, "prior", "Occam factor", width=4),
            marks.vline(prior_sd, "choice"),
            width=1.2,
        ),
        caption=f"The posterior sd is {sd:.2f}, which is {sd / prior_sd:.0%} of the prior sd. "
        f"Fit {fit:.3g} × Occam factor {occam:.3f} = evidence {fit * occam:.3g}.",
    )


def width_controls(prior_sd: float, m: int) -> dict[str, Any]:
    widths = [0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 2, 3, 5, 10, 20, 30, 50, 100, 1000]
    return {
        "prior_sd": Slider("prior sd", widths, prior_sd),
        "m": Slider("examples", [*range(2, 11), 15, 20, 30, 50, 100, 200], m),
    }


def degrees(log_evidences: Floats, posterior: Floats) -> tuple[Panel, Panel]:
    """The evidence and the posterior of each degree, from 1 up."""
    behind = _by_degree(log_evidences - log_evidences.max(), "likelihood", dots=True)
    left = Panel(_degree(posterior), Axis("log evidence minus the best", -62, 3), behind)
    return left, degree_posterior(posterior)


def degree_posterior(posterior: Floats, top: float = 1.02) -> Panel:
    bars = marks.bars(np.arange(len(posterior)) + 1, posterior, "posterior")
    return Panel(_degree(posterior), Axis("P(d | y)", 0, top), bars)


def choice_of_degree(log_evidences: Floats, posterior: Floats) -> Picture:
    return Picture(
        *degrees(log_evidences, posterior),
        caption=f"Degree {log_evidences.argmax() + 1} is the most probable, at "
        f"{posterior.max():.0%}. Its log evidence is {log_evidences.max():.1f}.",
    )


def three_judges(
    log_evidences: Floats, errors: Floats, bits: Floats, ml_errors: Floats
) -> list[Panel]:
    """Three scores against degree, each with its winner marked. Hopeless scores are left off."""

    def judge(title: str, axis: Axis, scores: Floats, best: Any, role: str, *rival: Any) -> Panel:
        line = _by_degree(scores, role, "MAP" if rival else "", dashes="solid", width=3.6)
        winner = marks.points(best + 1, scores[best], role, size=14)
        return Panel(_degree(scores), axis, *rival, line, winner, title=title)

    def limits(costs: Floats) -> Floats:
        span = min(np.ptp(costs), 4 * max(costs[-1] - costs.min(), 10)) or 1
        return costs.min() + span * np.array([-0.08, 1.05])

    ml = _by_degree(ml_errors, "likelihood", "ML", dashes="dashed", width=3)
    least = min(errors.min(), ml_errors.min())
    held_out = Axis("held-out error", least / 3, 1000 * errors.min(), log=True)
    logs = Axis("log evidence", *-limits(-log_evidences)[::-1])
    return [
        judge("Evidence", logs, log_evidences, log_evidences.argmax(), "likelihood"),
        judge("Cross-validation", held_out, errors, errors.argmin(), "posterior", ml),
        judge("Two-part message", Axis("bits", *limits(bits)), bits, bits.argmin(), "error"),
    ]


def three_methods(
    log_evidences: Floats, errors: Floats, bits: Floats, ml_errors: Floats
) -> Picture:
    high = min(20, len(ml_errors))
    return Picture(
        *three_judges(log_evidences, errors, bits, ml_errors),
        alt="The log evidence, the held-out errors of MAP and ML, and the message length, each "
        "against the degree, with each method's choice marked.",
        caption=f"The evidence picks degree {log_evidences.argmax() + 1}, cross-validation of MAP "
        f"{errors.argmin() + 1}, and the message length {bits.argmin() + 1}. At degree {high} the "
        f"held-out error is {errors[high - 1]:.3g} for MAP and {ml_errors[high - 1]:.3g} for ML.",
    )


def learning_curves(sizes: ArrayLike, errors: Floats, noise: float) -> Panel:
    """Error rates, in a column each for the vote, MAP and Gibbs."""
    ticks = {float(size): f"{size}" for size in np.asarray(sizes)}
    return Panel(
        Axis("training examples m (log scale)", log=True, ticks=ticks),
        Axis("wrong predictions", 0.8 * noise, percent=True),
        marks.hline(noise, label="label noise", width=3),
        marks.line(sizes, errors[:, 2], "other", "Gibbs", dashes="dotted", width=4),
        marks.line(sizes, errors[:, 1], "posterior", "MAP", dashes="dashed", width=4),
        marks.line(sizes, errors[:, 0], "posterior", "Bayes optimal", width=5),
    )


def three_classifiers(sizes: Sequence[int], errors: Floats, noise: float, quoted: int) -> Picture:
    vote, by_map, gibbs = errors[sizes.index(quoted)]
    return Picture(
        learning_curves(sizes, errors, noise),
        alt="Error rates fall as examples are added. The Bayes optimal classifier is lowest, and "
        f"the gap to MAP and Gibbs closes as all three approach the label noise of {noise:.0%}.",
        caption=f"With {quoted} examples: Bayes optimal {vote:.0%}, MAP {by_map:.0%}, "
        f"Gibbs {gibbs:.0%}.",
    )


def titled_band(grid: Floats, mean: Floats, sd: Floats, title: str, *over: marks.Mark) -> Panel:
    return Panel(
        _input(grid),
        _label(np.concatenate([each.y for each in over])),
        marks.band(grid, mean - 1.96 * sd, mean + 1.96 * sd, "posterior", alpha=0.25),
        marks.line(grid, mean, "posterior"),
        *over,
        title=title,
        width=1.3,
    )


def best_and_average(
    grid: Floats,
    truth: Floats,
    x: Floats,
    y: Floats,
    posterior: Floats,
    best: tuple[Floats, Floats],
    average: tuple[Floats, Floats],
) -> Picture:
    """The posterior over degrees, and two bands, each given by its (mean, sd)."""
    seen = regression.examples(grid, truth, x, y)
    return Picture(
        degree_posterior(posterior, top=1.15 * posterior.max()),
        titled_band(grid, *best, "Best degree", *seen),
        titled_band(grid, *average, "Average", *seen),
        alt="The posterior over the degrees, and two predictive bands: that of the best degree, "
        "and that of the average over degrees, which is wider where the degrees disagree.",
    )


def repeat(update: Callable[[float, float], ArrayLike], start: ArrayLike, times: int) -> Floats:
    """A row (α, β) for the start and for each update."""
    path = [np.asarray(start)]
    for _ in range(times):
        path.append(np.minimum(update(*path[-1]), 1e10))  # pure noise would send α to infinity
    return np.array(path)


def climb(prior_sds: Floats, noise_sds: Floats, log_evidences: Floats, path: Floats) -> Panel:
    """Contours of the log evidence, with a path whose rows are (prior sd, noise sd)."""
    levels = log_evidences.max() - np.array([80, 40, 20, 10, 5, 2, 0.5])
    return Panel(
        Axis("prior sd (log scale)", prior_sds[0], prior_sds[-1], log=True),
        Axis("noise sd (log scale)", noise_sds[0], noise_sds[-1], log=True),
        marks.contours(
            prior_sds, noise_sds, log_evidences, levels, "likelihood", "evidence", width=1.8
        ),
        marks.line(path[:, 0], path[:, 1], "data", "updates", dots=True),
        marks.points(path[0, 0], path[0, 1], "choice", "first guess", size=15),
    )


def empirical_bayes(
    path: Floats, log_evidence: Callable[[float, float], float], degree: int
) -> Picture:
    """The rows (α, β) of `path`, on the contours of `log_evidence(α, β)`."""
    sds = 1 / np.sqrt(path)
    lows, highs = sds.min(axis=0) / [12, 2], sds.max(axis=0) * [2, 1.5]
    prior_sds, noise_sds = np.geomspace(lows[0], highs[0], 50), np.geomspace(lows[1], highs[1], 110)
    surface = np.array([[log_evidence(p**-2, n**-2) for p in prior_sds] for n in noise_sds])
    return Picture(
        climb(prior_sds, noise_sds, surface, sds),
        alt="Contours of the evidence over the prior sd and the noise sd form one hill. From a "
        "poor first guess, the updates climb it.",
        caption=f"At degree {degree}, the updates end at a prior sd of {sds[-1, 0]:.3g} "
        f"and a noise sd of {sds[-1, 1]:.2g}.",
    )
