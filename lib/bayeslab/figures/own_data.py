"""Panels for the reader's own data. `data` is what a picker of `bayeslab.own_data` chose."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayeslab._numerics.validate import Floats
from bayeslab_data.scales import drawable, notice, padded, shortened
from bayeslab_data.scales import to_draw as to_draw
from bayeslab_draw import marks
from bayeslab_draw.picture import Axis, Panel, Picture

_THRESHOLDS = {0.01: "1%", 0.1: "10%", 0.5: "50%", 0.9: "90%", 0.99: "99%"}


def to_draw_by_class(x: Floats, y: Floats) -> NDArray[np.intp]:
    """Like `to_draw`, for each class apart, so that a rare class is not sampled away."""
    members = [np.flatnonzero(y == label) for label in (0, 1)]
    return np.concatenate([rows[to_draw(x[rows], x[rows], 300)] for rows in members])


def ranks_to_draw(count: int) -> NDArray[np.intp]:
    """A few hundred places in a sorted sample, closest together in the tails."""
    if count <= 300:
        return np.arange(count)
    lower = np.geomspace(1, count / 2, 150).astype(int) - 1
    return np.union1d(lower, count - 1 - lower)


def too_high(degree: int, highest: int) -> Picture:
    return notice(
        f"Degree {degree} needs {2 * degree + 2} rows and {degree + 1} different inputs. "
        f"These data allow degrees up to {highest}."
    )


def rule(data: Any, grid: Floats, chance: Floats, threshold: float) -> str:
    """Where the posterior passes the threshold, in words and in the input's own units."""
    says, label = chance > threshold, shortened(data.classes[1], 24)
    cuts = []
    for at in np.flatnonzero(np.diff(says)):
        share = (threshold - chance[at]) / (chance[at + 1] - chance[at])
        step = grid[at + 1] - grid[at]
        cuts.append(data.x_scale.words(grid[at] + share * step, 10 * step))
    if not cuts:
        return f"{'always' if says[0] else 'never'} say {label} in this range"
    if len(cuts) == 1:
        sides = ("after", "before") if data.x_scale.dates else ("above", "below")
        where = f"{sides[int(says[0])]} {cuts[0]}"
    else:
        where = f"{'not between' if says[0] else 'between'} {cuts[0]} and {cuts[-1]}"
    return f"say {label} when {data.x_scale.short} is {where}"


def fit(
    data: Any,
    rows: NDArray,
    grid: Floats,
    ml: Floats,
    mean: Floats,
    sd: Floats,
    room_for: tuple[Floats, Floats],
) -> Panel:
    """The data, both fits and the 95% predictive band.

    `rows` count among all the rows, with those that the reader has left out. The axis holds the
    data and, within reason, the band of the mean and sd in `room_for`.
    """
    data, out = data.every or data, np.isin((data.every or data).rows, data.left_out)
    low, high = data.y.min(), data.y.max()
    margin = (high - low) * max(0.2, 3 / len(data.y))  # few rows leave a wide band
    bottom, top = low - margin, high + margin
    (middle, spread), span = room_for, top - bottom
    bottom = np.clip((middle - 2.1 * spread).min(), bottom - span / 2, bottom)
    top = np.clip((middle + 2.1 * spread).max(), top, top + span / 2)
    label = "data" if len(rows) == len(data.x) else f"{len(rows):,} of the {len(data.x):,} rows"
    kept, crossed = rows[~out[rows]], np.flatnonzero(out)[:1000]
    curves = np.array([ml, mean, mean - 1.96 * sd, mean + 1.96 * sd])
    ml, mean, lower, upper = curves.clip(low - 50 * margin, high + 50 * margin)
    return Panel(
        data.x_scale.axis(*padded(grid), "input", room=80),
        data.y_scale.axis(bottom, top, "target", room=32),
        marks.points(data.x[kept], data.y[kept], "data", label, **_dots(len(rows))),
        marks.points(data.x[crossed], data.y[crossed], "error", "left out", marker="x", size=11),
        marks.band(grid, lower, upper, "posterior", "95% predictive band"),
        marks.line(grid, mean, "posterior", "MAP"),
        marks.line(grid, ml, "likelihood", "ML", dashes="dashed"),
        title=data.y_scale.title(room=32),
    )


def asked(panel: Panel, grid: Floats, at: float, before: Floats | None) -> Panel:
    """The fit's panel with the typed input, and the curve from `before` any rows were left out."""
    low, high = panel.y.low, panel.y.high
    reach = 20 * (high - low)
    curve = np.nan * grid if before is None else before.clip(low - reach, high + reach)
    place = at if panel.x.low <= at <= panel.x.high else np.nan
    return panel.add(
        marks.line(grid, curve, "other", "MAP with every row", dashes="dotted"),
        marks.line(place, [low, high], "choice", "your input", width=2),
    )


def by_degree(chances: Floats, bits: Floats, errors: Floats, degree: int) -> list[Panel]:
    """Three scores for each degree, each with its best marked. Arrowheads are off the scale."""
    degrees, chosen = np.arange(count := len(chances)), marks.vline(degree, "choice", width=2)
    across = Axis("degree", -0.6, count - 0.4, ticks=range(0, count, 1 if count <= 10 else 4))

    def behind(values: Floats, unit: str, title: str) -> Panel:
        off = values > (most := 40)
        return Panel(
            across,
            Axis(f"{unit} than the best", -0.06 * most, 1.06 * most),
            marks.line(degrees, np.where(off, np.nan, values), "error"),
            marks.points(degrees[~off], values[~off], "error", marker="o"),
            marks.points(degrees[off], most, "error", marker="^", size=9, hollow=True),
            marks.points(values.argmin(), 0, "truth", size=20),
            chosen,
            title=title,
        )

    up = Axis("posterior probability", 0, 1.12, percent=True, ticks=[0, 0.5, 1])
    star = marks.points(chances.argmax(), chances.max() + 0.06, "truth", size=20)
    bars = marks.bars(degrees, chances, "posterior")
    return [
        Panel(across, up, bars, star, chosen, title="Evidence"),
        behind(bits - bits.min(), "bits more", "Description length"),
        behind(100 * (errors / errors.min() - 1), "% more error", "Cross-validation"),
    ]


def residuals(data: Any, x: Floats, values: Floats, expected: Floats, found: Floats) -> list[Panel]:
    """Residuals against the input, and in order against what Gaussian noise would give."""
    reach = 7.5
    label = Axis("residual, in noise sds", -reach - 0.5, reach + 0.5, ticks=range(-6, 7, 2))

    def dots(across: Floats, up: Floats) -> list[marks.Mark]:
        off = abs(up) > reach
        edge = reach * np.sign(up[off])
        return [
            marks.points(across[~off], up[~off], "data", marker="o", **_dots(len(up))),
            marks.points(across[off], edge, "error", marker="x", size=10),
        ]

    across = data.x_scale.axis(*padded(data.x), "input", room=44)
    band = marks.band(padded(data.x), -1.96, 1.96, "posterior", "95% if Gaussian")
    gaussian = Axis("what Gaussian noise would give", -4.8, 4.8)
    diagonal = marks.line([-5, 5], [-5, 5], "truth", "Gaussian")
    return [
        Panel(across, label, band, *dots(x, values), width=1.4),
        Panel(gaussian, label, diagonal, *dots(expected, found)),
    ]


def posterior(
    data: Any, rows: NDArray, shares: Floats, grid: Floats, chance: Floats, cut: float
) -> Panel:
    """The posterior of class 1 with the threshold. Class 1's rows lie above, class 0's below."""
    names = [drawable(shortened(name, 12), f"class {at}") for at, name in enumerate(data.classes)]
    x, is_one, (centres, heights) = data.x[rows], data.y[rows] == 1, shares
    return Panel(
        data.x_scale.axis(*padded(grid), "input", room=44),
        Axis(f"probability of {names[1]}", -0.1, 1.1, percent=True, ticks=[0, 0.5, 1]),
        marks.points(x[is_one], 1.05, "class 1", names[1] or "class 1", alpha=0.5),
        marks.points(x[~is_one], -0.05, "class 0", names[0] or "class 0", alpha=0.5),
        marks.points(centres, heights, "data", "share in a group", marker="s", hollow=True, size=9),
        marks.line(grid, chance, "posterior", "posterior"),
        marks.hline(cut, "choice", "threshold"),
        marks.band(grid, 0, np.where(chance > cut, 1, 0), "choice", f"say {names[1]}", alpha=0.12),
        width=1.5,
    )


def risks(thresholds: Floats, relative: Floats, threshold: float, chosen: float) -> Panel:
    """Held-out risk at each threshold, as a share of the risk of ignoring the input."""
    ticks = {float(_logit(chance)): words for chance, words in _THRESHOLDS.items()}
    place = _logit(np.clip(threshold, thresholds[0], thresholds[-1]))
    return Panel(
        Axis("threshold (log-odds scale)", -7.5, 7.5, ticks=ticks),
        Axis("held-out risk, relative", -0.05, 1.55, percent=True, ticks=[0, 0.5, 1, 1.5]),
        marks.hline(1, label="ignoring the input"),
        marks.line(_logit(thresholds), np.minimum(relative, 50), "error", "using it")
        if relative.min() < 1.5
        else marks.message("At every threshold, using the input does worse than ignoring it."),
        marks.points(place, min(chosen, 1.5), "choice", "Bayes threshold", size=15),
    )


def _logit(chance: ArrayLike) -> Floats:
    return np.log(chance) - np.log1p(np.negative(chance))


def _dots(count: int) -> dict[str, Any]:
    return {"size": 8, "alpha": 0.9} if count < 100 else {"size": 5, "alpha": 0.6}
