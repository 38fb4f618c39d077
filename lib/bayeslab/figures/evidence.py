"""Panels for votes, posteriors over weights, predictive bands and the evidence."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayeslab._numerics.validate import Floats
from bayeslab_draw import marks
from bayeslab_draw.picture import Axis, Panel


def _input(grid: Floats) -> Axis:
    return Axis("input x", grid[0], grid[-1])


def _label(values: Floats, least_room: float = 0) -> Axis:
    room = max(np.ptp(values) / 3, least_room) or 1
    return Axis("label y", values.min() - room, values.max() + room)


def _degree(scores: Floats) -> Axis:
    return Axis("degree d", 0.3, len(scores) + 0.7)


def _by_degree(scores: Floats, role: str, label: str = "", **look: Any) -> marks.Mark:
    return marks.line(np.arange(len(scores)) + 1, scores, role, label, **look)


def bells(across: str, up: str, *curves: marks.Mark) -> Panel:
    return Panel(Axis(across, *curves[0].x[[0, -1]]), Axis(up, 0).around(curves[0].y), *curves)


def learning_curves(sizes: ArrayLike, errors: Floats, noise: float) -> Panel:
    """Error rates, in a column each for the vote, MAP and Gibbs."""
    return Panel(
        Axis("training examples m", 0, np.max(np.asarray(sizes))),
        Axis("wrong predictions", 0, 0.5, percent=True),
        marks.hline(noise, label="label noise"),
        marks.line(sizes, errors[:, 2], "other", "Gibbs"),
        marks.line(sizes, errors[:, 1], "posterior", "MAP", width=2, dashes="dashed"),
        marks.line(sizes, errors[:, 0], "posterior", "Bayes optimal"),
    )


def weight_space(
    likelihood: Floats,
    before: Floats,
    after: Floats,
    drawn: Floats,
    truth: Floats,
    reach: float,
) -> Panel:
    """A square around zero: one example's likelihood, 95% outlines, and draws."""
    panel = Panel(
        Axis("height w₀", -reach, reach),
        Axis("tilt w₁", -reach, reach),
        marks.shade(likelihood, "likelihood", "likelihood", strength=0.45),
        marks.line(before[:, 0], before[:, 1], "prior", "before"),
        marks.line(after[:, 0], after[:, 1], "posterior", "after", width=2.5),
        marks.points(drawn[:, 0], drawn[:, 1], "posterior" if len(after) else "prior", size=4),
        marks.points(truth[0], truth[1], "truth", size=13),
    )
    if len(after) and abs(np.vstack([after, drawn])).max(axis=1).min() > reach:
        return panel.add(marks.message("The posterior is off this panel."))
    return panel


def yours(examples: Floats) -> marks.Mark:
    """The examples that the reader has added, a row (x, y) for each."""
    return marks.points(examples[:, 0], examples[:, 1], "choice", "yours", size=13)


def straight_lines(
    domain: ArrayLike, ends: Floats, true_ends: Floats, x: Floats, y: Floats, reach: float
) -> Panel:
    """Straight lines, given by their heights at both ends. The last example is ringed."""
    return Panel(
        _input(np.asarray(domain)),
        Axis("label y", -reach, reach),
        marks.line(
            domain, ends, "posterior" if len(x) else "prior", dashes="solid", width=1.2, alpha=0.6
        ),
        marks.line(domain, true_ends, "truth", "truth"),
        marks.points(x, y, label="data"),
        marks.points(x[-1:], y[-1:], "likelihood", "newest", size=15, hollow=True),
    )


def band(grid: Floats, mean: Floats, sd: Floats, noise_sd: float, *over: marks.Mark) -> Panel:
    """The 95% predictive band, and inside it the band that noise alone would give."""
    return Panel(
        _input(grid),
        _label(over[0].y, 4 * noise_sd),  # the truth, which no slider moves
        marks.band(grid, mean - 1.96 * sd, mean + 1.96 * sd, "posterior", "95% band", alpha=0.25),
        marks.line(grid, mean + np.outer([-1.96, 1.96], noise_sd), "data", "noise only", width=1),
        marks.line(grid, mean, "posterior", "mean"),
        *over,
        width=1.5,
    )


def examples(grid: Floats, truth: Floats, x: Floats, y: Floats) -> tuple[marks.Mark, marks.Mark]:
    return marks.line(grid, truth, "truth", "truth"), marks.points(x, y, label="data", size=6)


def variances(grid: Floats, noise: float, ignorance: Floats, prior: float) -> Panel:
    least, most = sorted([noise, prior])
    return Panel(
        _input(grid),
        Axis("variance (log scale)", least / 1000, max(1000 * noise, 30 * most), log=True),
        marks.hline(noise, "data", "noise", dashes="dashed"),
        marks.line(grid, ignorance, "posterior", "ignorance"),
    )


def three_judges(
    log_evidences: Floats, errors: Floats, bits: Floats, ml_errors: Floats
) -> list[Panel]:
    """Three scores against degree, each with its winner marked. Hopeless scores are left off."""

    def judge(title: str, axis: Axis, scores: Floats, best: Any, role: str, *rival: Any) -> Panel:
        line = _by_degree(scores, role, "MAP" if rival else "", dashes="solid")
        winner = marks.points(best + 1, scores[best], role, size=14)
        return Panel(_degree(scores), axis, *rival, line, winner, title=title)

    def limits(costs: Floats) -> Floats:
        span = min(np.ptp(costs), 4 * max(costs[-1] - costs.min(), 10)) or 1
        return costs.min() + span * np.array([-0.08, 1.05])

    ml = _by_degree(ml_errors, "likelihood", "ML", dashes="dashed")
    least = min(errors.min(), ml_errors.min())
    held_out = Axis("held-out error", least / 3, 1000 * errors.min(), log=True)
    logs = Axis("log evidence", *-limits(-log_evidences)[::-1])
    return [
        judge("Evidence", logs, log_evidences, log_evidences.argmax(), "posterior"),
        judge("Cross-validation", held_out, errors, errors.argmin(), "error", ml),
        judge("Two-part message", Axis("bits", *limits(bits)), bits, bits.argmin(), "other"),
    ]


def degrees(log_evidences: Floats, posterior: Floats) -> tuple[Panel, Panel]:
    """The evidence and the posterior of each degree, from 1 up."""
    behind = _by_degree(log_evidences - log_evidences.max(), "posterior", dots=True)
    left = Panel(_degree(posterior), Axis("log evidence minus the best", -62, 3), behind)
    return left, degree_posterior(posterior)


def degree_posterior(posterior: Floats, top: float = 1.02) -> Panel:
    bars = marks.bars(np.arange(len(posterior)) + 1, posterior, "posterior")
    return Panel(_degree(posterior), Axis("P(d | y)", 0, top), bars)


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


def climb(prior_sds: Floats, noise_sds: Floats, log_evidences: Floats, path: Floats) -> Panel:
    """Contours of the log evidence, with a path whose rows are (prior sd, noise sd)."""
    levels = log_evidences.max() - np.array([80, 40, 20, 10, 5, 2, 0.5])
    return Panel(
        Axis("prior sd (log scale)", prior_sds[0], prior_sds[-1], log=True),
        Axis("noise sd (log scale)", noise_sds[0], noise_sds[-1], log=True),
        marks.contours(prior_sds, noise_sds, log_evidences, levels, "data", "evidence", width=1),
        marks.line(path[:, 0], path[:, 1], "posterior", "updates", dots=True),
        marks.points(path[0, 0], path[0, 1], "choice", "first guess", size=15),
    )
