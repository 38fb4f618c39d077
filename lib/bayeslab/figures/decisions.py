"""Panels, tables, captions and controls for losses, risks and decision rules."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bayeslab._numerics.validate import Floats, finite
from bayeslab_draw import marks
from bayeslab_draw.controls import Choice, Input, Number, Slider
from bayeslab_draw.dragging import Handle
from bayeslab_draw.marks import Mark
from bayeslab_draw.picture import Axis, Panel, Picture
from bayeslab_draw.table import Table, table

_CLASSES = ("class 0", "class 1", "class 2")


def check_givens(
    ill: float, loss: Floats, quick_test: Floats, mu: float, referral_cost: float
) -> None:
    if not 0 < finite("ill", ill, ndim=0) < 1:
        raise ValueError("ill must lie between 0 and 1: write 20% as 0.2")
    if not isinstance(loss, np.ndarray) or finite("loss", loss).shape != (2, 2):
        raise ValueError("loss must be an np.array of two rows, with two numbers in each")
    if not (loss[0, 1] > loss[1, 1] and loss[1, 0] > loss[0, 0]):
        raise ValueError("in each column of loss, the mistake must cost more than the right action")
    if not isinstance(quick_test, np.ndarray) or finite("quick_test", quick_test).shape != (3, 2):
        raise ValueError("quick_test must be an np.array of three rows, with two numbers in each")
    if quick_test.min() < 0 or not np.allclose(quick_test.sum(axis=0), 1):
        raise ValueError("each column of quick_test must hold probabilities that add up to 1")
    if not quick_test.any(axis=1).all():
        raise ValueError("each result must be possible, so no row of quick_test may be all zeros")
    if not 0 < finite("mu", mu, ndim=0) <= 10:
        raise ValueError("mu must be above 0, and at most 10")
    if finite("referral_cost", referral_cost, ndim=0) <= 0:
        raise ValueError("referral_cost must be above 0")


def vote(belief: Floats, says: Floats, predictive: Floats) -> tuple[Panel, Panel]:
    """Each hypothesis's posterior, and the same bars stacked on the label that it gives."""
    at, label = np.arange(len(belief)), says.argmax(axis=1)
    names, signs = [f"h{'₁₂₃₄₅₆₇₈₉'[each]}" for each in at], "+−"
    tops = np.cumsum(belief[:, None] * says, axis=0)[at, label]
    bottoms, highest = tops - belief, 1.2 * predictive.max()

    def bars(x: NDArray, bottom: Floats) -> list[Mark]:
        return [
            marks.bars(x[own], belief[own], role, bottom=bottom[own], alpha=0.3)
            for own, role in [(label == 0, "class 1"), (label == 1, "class 0")]
        ]

    def numbers(heights: Floats) -> list[Mark]:
        return [marks.text(x, y + 0.05 * highest, f"{y:g}") for x, y in enumerate(heights)]

    voters = {float(each): f"{names[each]} says {signs[label[each]]}" for each in at}
    hypotheses = Panel(
        Axis("hypothesis", -0.6, len(at) - 0.4, ticks=voters),
        Axis("posterior P(h | D)", 0, highest),
        *bars(at, np.zeros(len(at))),
        *numbers(belief),
        title="MAP takes the tallest bar",
    )
    labels = Panel(
        Axis("label y", -0.6, 1.6, ticks=dict(enumerate(signs))),
        Axis("predictive P(y | x, D)", 0, highest),
        *bars(label, bottoms),
        marks.segments(label - 0.4, tops, label + 0.4, tops, width=1.5),
        *map(marks.text, label.tolist(), bottoms + belief / 2, names),
        *numbers(predictive),
        title="The vote stacks the bars",
        width=0.8,
    )
    return hypotheses, labels


def beliefs(results: Sequence[str], joint: Floats, posterior: Floats) -> Table:
    columns = {
        "P(healthy and x)": joint[:, 0],
        "P(ill and x)": joint[:, 1],
        "P(x)": joint.sum(axis=1),
        "P(ill | x)": posterior[:, 1],
    }
    return table({"result x": results, **columns}, ".2f")


def rules(
    results: Sequence[str], actions: Sequence[str], every: Sequence[Sequence[int]], risks: Floats
) -> Table:
    """Each rule's action after each result, and its risk. The best rule comes first."""
    order = np.argsort(np.round(risks, 9), kind="stable")  # rounding error must not break a tie
    taken = np.array(actions)[np.array(every)[order]]
    columns = {f"if {result}": column for result, column in zip(results, taken.T)}
    return table({**columns, "risk": np.array(risks)[order]}, ".2f")


def markers(mu: float) -> Floats:
    """The markers to draw, when the two classes have means -mu and +mu."""
    return np.linspace(-mu - 3, mu + 3, 321)


def strips(mu: float) -> tuple[Floats, float]:
    """The centres of thin strips, and their width. Every dragged threshold is a strip's edge."""
    width = 0.005
    count = round((mu + 7) / width)
    return (np.arange(-count, count) + 0.5) * width, width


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
    looks = (("error", "dashed"), ("error", "solid"), ("choice", "solid"))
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
    """A costly mistake would flatten the crossing, so leave out what is far above it."""
    return np.minimum(risks, risks.min(axis=1).max() + 1.5 * np.ptp(risks.min(axis=1)))


def mistakes(x: Floats, costs: Floats, threshold: float) -> Panel:
    """The areas that make up a threshold's risk. `costs` has columns for discharge and treat."""
    left, right = np.minimum(x, threshold), np.maximum(x, threshold)
    return Panel(
        _marker(x),
        _from_zero("loss × prior × density", costs),
        marks.line(x, costs[:, 0], "class 1", "ill"),
        marks.line(x, costs[:, 1], "class 0", "healthy"),
        marks.band(
            left, 0, np.interp(left, x, costs[:, 0]), "class 1", "false negatives", alpha=0.4
        ),
        marks.band(
            right, 0, np.interp(right, x, costs[:, 1]), "class 0", "false positives", alpha=0.4
        ),
        marks.vline(threshold, "choice"),
    )


def shaded_risk(x: Floats, joint: Floats, loss: Floats, threshold: float) -> Panel:
    """`mistakes`, from prior times density. It says so if the two curves cross out of sight."""
    costs = (abs(loss[0] - loss[1]) * joint)[:, ::-1]
    treats = costs[:, 0] > costs[:, 1]
    crossing = -np.inf if treats.all() else x[treats][0] if treats.any() else np.inf
    return mistakes(x, costs, threshold).add(*off_scale(crossing, x))


def threshold_controls(problems: Sequence[str]) -> dict[str, Input]:
    return {"t": Handle("threshold", x=0, step=0.02), "problem": Choice("problem", problems)}


def threshold_caption(t: float, risk: float, least: float, wrong: float, if_right: float) -> str:
    unshaded = f" Right decisions alone would cost {if_right:.4f}, which is not shaded."
    return (
        f"Treating above {t:z.2f}, your risk is {risk:.4f}. The Bayes risk is {least:.4f}. "
        f"You are wrong about {wrong:.1%} of patients.{unshaded if if_right else ''}"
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
        Axis("false positive rate", -0.03, 1.03, percent=True, ticks=[0, 0.5, 1]),
        Axis("true positive rate", -0.03, 1.03, percent=True, ticks=[0, 0.5, 1]),
        marks.line([0, 1], [0, 1], "guide"),
        marks.line(false_alarms, hits, "data", "ROC curve"),
        marks.line(
            best[0] + steps, best[1] + slope * steps, "error", "equal risk", dashes="dashed"
        ),
        marks.points(*best, "posterior", "best", size=14),
        equal=True,
    )


def roc_controls(fp_cost: float, fn_cost: float, ill: float) -> dict[str, Input]:
    low, high = min(fp_cost / 1000, fn_cost), max(1e6 * fp_cost, fn_cost)
    shares = [0.01, 0.02, 0.05, *np.arange(1, 10) / 10]
    return {
        "fn_cost": Number("extra cost of a false negative", fn_cost, low, high),
        "ill": Slider("ill", shares, ill, lambda share: f"{100 * share:g}%"),
    }


def roc_caption(t: float, fpr: float, tpr: float, risk: float) -> str:
    return (
        f"Treating above {t:z.2f}, we treat {tpr:.1%} of the ill and {fpr:.1%} of the healthy. "
        f"The Bayes risk is {risk:.3f}."
    )


def referral_control(cost: float) -> tuple[Handle, float]:
    """The cost of referring, to drag, and the top of an axis that has room for it."""
    limits = min(0.01, cost), max(1, cost)
    return Handle("cost of referring", y=cost, y_range=limits, step=0.01), 1.03 * limits[1]


def referral_caption(cost: float, share: float, wrong: float) -> str:
    return (
        f"At a cost of {cost:.3g}, {share:.1%} of patients are referred, and {wrong:.1%} get a "
        f"wrong answer. The Bayes risk is {wrong + cost * share:.3f}."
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


def plane() -> tuple[Floats, Floats]:
    """The grid of the two measurements."""
    return np.linspace(-12, 20, 161), np.linspace(-8, 12, 101)


def region_picture(risks: Floats, examples: Floats, prior: Floats) -> Picture:
    """`risks` are the conditional risks times p(x), on the grid of `plane`."""
    x1, x2 = plane()
    least = risks.min(axis=-1).sum() * (x1[1] - x1[0]) * (x2[1] - x2[0])
    shown = [points if share > 0 else points[:0] for points, share in zip(examples, prior)]
    return Picture(regions(x1, x2, risks, shown), caption=f"The Bayes risk is {least:.3f}.")


def region_controls(referral_cost: float) -> dict[str, Input]:
    costs = [0.1, 0.2, 0.5, *range(1, 11), 15, 20, 30, 50, 100]
    return {
        "cost_c": Slider("cost of a mistake on a C", costs, 1),
        "prior_c": Slider("prior of C", np.arange(10) / 10, 0.3, "{:.0%}"),
        "refer": Choice("referral", {"none": False, f"costs {referral_cost:g}": True}),
    }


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
