"""Panels for losses, risks and decision rules."""

from collections.abc import Sequence

import numpy as np

from bayeslab._numerics.validate import Floats
from bayeslab_draw import marks
from bayeslab_draw.marks import Mark
from bayeslab_draw.picture import Axis, Panel

_CLASSES = ("class 0", "class 1", "class 2")


def _marker(x: Floats) -> Axis:
    return Axis("marker x", x[0], x[-1])


def _from_zero(label: str, values: Floats, top: float | None = None) -> Axis:
    return Axis(label, 1.05 * min(values.min(), 0), top or 1.05 * max(values.max(), 0))


def two_classes(x: Floats, curves: Floats, label: str, title: str = "") -> Panel:
    """A curve for the healthy and one for the ill: the two columns of `curves`."""
    return Panel(
        _marker(x),
        _from_zero(label, curves),
        marks.line(x, curves[:, 0], "class 0", "healthy"),
        marks.line(x, curves[:, 1], "class 1", "ill"),
        title=title,
    )


def bayes_line(at: float, x: Floats) -> list[Mark]:
    """The Bayes threshold, and where it has gone if that is beyond the markers `x`."""
    return [marks.vline(at, "posterior", "Bayes threshold"), *off_scale(at, x)]


def off_scale(at: float, x: Floats) -> list[Mark]:
    if x[0] <= at <= x[-1]:
        return []
    side, action = ("left", "treat") if at < x[0] else ("right", "discharge")
    return [marks.message(f"The Bayes threshold is off to the {side}: {action} all these.")]


def action_risks(
    x: Floats, risks: Floats, actions: Sequence[str], top: float | None = None
) -> Panel:
    """The conditional risk of each action, with the lowest picked out. No action is a class."""
    looks = (("data", "dashed"), ("error", "solid"), ("choice", "solid"))
    return Panel(
        _marker(x),
        _from_zero("conditional risk", risks if top else _around_least(risks), top),
        marks.line(x, risks.min(axis=1), "posterior", "least", width=8, alpha=0.3),
        *(
            marks.line(x, risk, role, name, dashes=dashes, width=3)
            for risk, (role, dashes), name in zip(risks.T, looks, actions)
        ),
    )


def _around_least(risks: Floats) -> Floats:
    """A dear mistake would flatten the crossing, so leave out what is far above it."""
    return np.minimum(risks, risks.min(axis=1).max() + 1.5 * np.ptp(risks.min(axis=1)))


def mistakes(x: Floats, costs: Floats, threshold: float) -> Panel:
    """The areas that make up a threshold's risk. `costs` has columns for discharge and treat."""
    left, right = np.minimum(x, threshold), np.maximum(x, threshold)
    return Panel(
        _marker(x),
        _from_zero("loss × prior × density", costs),
        marks.line(x, costs[:, 0], "class 1", "ill"),
        marks.line(x, costs[:, 1], "class 0", "healthy"),
        marks.band(left, 0, np.interp(left, x, costs[:, 0]), "class 1", "misses", alpha=0.4),
        marks.band(
            right, 0, np.interp(right, x, costs[:, 1]), "class 0", "false alarms", alpha=0.4
        ),
        marks.vline(threshold, "choice"),
    )


def risk_curve(thresholds: Floats, risks: Floats, least: float, at: float, risk: float) -> Panel:
    """The risk of every threshold, above the Bayes risk."""
    return Panel(
        Axis("threshold", thresholds[0], thresholds[-1]),
        _from_zero("risk", np.append(risks, least)),
        marks.line(thresholds, risks, "error", "risk"),
        marks.hline(least, "posterior", "Bayes risk", width=2, dashes="dashed"),
        marks.points(at, risk, "choice", "yours", size=15),
    )


def roc(false_alarms: Floats, hits: Floats, best: tuple[float, float], slope: float) -> Panel:
    """The ROC curve, and the line of equal risk through its `best` point."""
    steps = np.array([-1.5, 1.5]) / np.hypot(1, slope)  # just long enough to cross the panel
    return Panel(
        Axis("false-alarm rate", -0.03, 1.03, percent=True, ticks=[0, 0.5, 1]),
        Axis("hit rate", -0.03, 1.03, percent=True, ticks=[0, 0.5, 1]),
        marks.line([0, 1], [0, 1], "guide"),
        marks.line(false_alarms, hits, "data", "ROC curve"),
        marks.line(
            best[0] + steps, best[1] + slope * steps, "error", "equal risk", dashes="dashed"
        ),
        marks.points(*best, "posterior", "best", size=14),
        equal=True,
    )


def referrals(shares: Floats, errors: Floats, share: float, error: float) -> Panel:
    """What referring more patients does to the share of all patients who get a wrong answer."""
    most = max(errors.max(), 0.001)
    return Panel(
        Axis("patients referred", -0.03, 1.03, percent=True),
        Axis("patients given a wrong answer", -0.03 * most, 1.07 * most, percent=True),
        marks.line(shares, errors, "error"),
        marks.points(share, error, "choice", "at your cost", size=15),
        width=0.8,
    )


def regions(x1: Floats, x2: Floats, risks: Floats, examples: Sequence[Floats]) -> Panel:
    """Where each action is best: three that name a class, then perhaps one that refers."""
    best = risks.argmin(axis=-1)
    # An action's region ends where its risk meets the least of the others'.
    first, second = np.moveaxis(np.sort(np.log(risks), axis=-1)[..., :2], -1, 0)
    lead = second - first
    edges = [np.where(best == action, lead, -lead) for action in range(3)]
    return Panel(
        Axis("x₁", x1[0], x1[-1]),
        Axis("x₂", x2[0], x2[-1]),
        marks.regions(best, [*_CLASSES, "faint"]),
        *(marks.contours(x1, x2, edge, 0, "posterior", width=2) for edge in edges),
        *(
            marks.points(points[:, 0], points[:, 1], role, name, size=6)
            for points, role, name in zip(examples, _CLASSES, "ABC")
        ),
        marks.band([], [], [], "faint", "referred", alpha=0.5),
        equal=True,
    )


def tumour_map(measured: Floats, malignant: Floats, grid: Sequence[Floats], cut: float) -> Panel:
    """Tumours by radius and texture, and where the probability on `grid` is even, or `cut`."""
    radius, texture = measured.T
    return Panel(
        Axis("mean radius of the cell nuclei", grid[0][0], grid[0][-1]),
        Axis("mean texture", grid[1][0], grid[1][-1]),
        marks.points(radius[malignant == 0], texture[malignant == 0], "class 0", "benign"),
        marks.points(radius[malignant == 1], texture[malignant == 1], "class 1", "malignant"),
        marks.contours(grid[0], grid[1], grid[2], 0.5, "other", "P(malignant) = 50%"),
        marks.contours(grid[0], grid[1], grid[2], cut, "posterior", f"P(malignant) = {cut:.1%}"),
    )
