"""Panels for priors on curves, and for the length of a message."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from bayeslab._numerics.validate import Floats
from bayeslab_draw import marks
from bayeslab_draw.picture import Axis, Panel

_FITS = ("ML", "MAP", "rounded MAP")


def _inputs(grid: ArrayLike) -> Axis:
    return Axis("input x", np.min(grid), np.max(grid))


def _degrees(count: int) -> Axis:
    return Axis("degree d", -0.7, count - 0.3, ticks=range(0, count, 3))


def fit(
    grid: ArrayLike,
    truth: ArrayLike,
    x: ArrayLike,
    y: ArrayLike,
    *,
    ml: ArrayLike | None = None,
    h_map: ArrayLike | None = None,
    rounded: ArrayLike | None = None,
    title: str = "",
    noise_sd: float = 0,
) -> Panel:
    """The truth and the examples, with whichever fits are given. No sample moves its axes."""
    fits = zip((ml, h_map, rounded), ("likelihood", "posterior", "posterior"), _FITS)
    room = max(np.ptp(truth) / 3, 4 * noise_sd)
    return Panel(
        _inputs(grid),
        Axis("label y", np.min(truth) - room, np.max(truth) + room),
        marks.line(grid, truth, "truth", "truth"),
        marks.points(x, y, label="data", size=6),
        *(marks.line(grid, curve, role, name) for curve, role, name in fits if curve is not None),
        title=title,
    )


def basis(grid: ArrayLike, design: Floats) -> Panel:
    """Each column of the design as a curve, with the first four named."""
    places = (len(design) * np.array([0.67, 0.8, 0.5, 0.28])).astype(int)  # clear of the others
    named = zip(np.asarray(grid)[places], design[places].diagonal(), ["φ₀ = 1", "φ₁", "φ₂", "φ₃"])
    return Panel(
        _inputs(grid),
        Axis("value", -1.1, 1.3),
        marks.line(grid, design[:, -1], "faint", width=2),
        marks.line(grid, design[:, :4].T, "data"),
        *(marks.text(at, height + 0.15, name) for at, height, name in named),
        title=f"Legendre polynomials (faint: degree {design.shape[1] - 1})",
    )


def draws(grid: ArrayLike, curves: Floats, title: str, reach: float = 3) -> Panel:
    """Curves from a prior, a row for each, shown to `reach` either side of zero."""
    lines = marks.line(grid, curves, "prior", width=1.6, dashes="solid")
    panel = Panel(_inputs(grid), Axis("h(x)", -reach, reach), lines, title=title)
    return panel if abs(curves).min() < reach else panel.add(marks.message("All off the chart"))


def error_against_prior(
    prior_sds: Floats,
    errors: Floats,
    ml_error: float,
    at: int,
    low: float,
    high: float,
) -> Panel:
    """The q of the MAP fit for each prior, with number `at` marked."""
    return Panel(
        Axis("prior sd (log scale)", prior_sds[0] / 1.5, prior_sds[-1] * 1.5, log=True),
        Axis("q (log scale)", low, high, log=True),
        marks.hline(ml_error, "likelihood", "ML"),
        marks.line(prior_sds, errors, "posterior", "MAP"),
        marks.points(prior_sds[at], errors[at], "choice", "your prior", size=14),
    )


def classifier(grid: ArrayLike, x: Floats, y: Floats, chances: Mapping[float, Floats]) -> Panel:
    """P(class 1) across the inputs, for each of three prior sds."""
    return Panel(
        _inputs(grid),
        Axis("P(y = 1 | x)", -0.08, 1.08),
        *(
            marks.line(grid, chance, "posterior", f"prior sd {sd:g}", dashes=dashes, width=2.2)
            for (sd, chance), dashes in zip(chances.items(), ["solid", "dashed", "dotted"])
        ),
        *(marks.points(x[y == c], c, f"class {c}", f"class {c}", size=13) for c in (0, 1)),
    )


def narrowing(days: str, intervals: Floats, dry: float) -> Panel:
    """The interval (low, width) before each day, divided into its dry and wet pieces."""
    at, (low, width) = np.arange(len(days)), intervals.T
    return Panel(
        Axis("what happened each day", -0.6, len(days) - 0.4, ticks=dict(enumerate(days))),
        Axis("the interval", 0, 1),
        marks.bars(at, dry * width, "class 0", "kept if dry", bottom=low),
        marks.bars(at, (1 - dry) * width, "class 1", "kept if wet", bottom=low + dry * width),
    )


def stacked_bits(lengths: Floats, degree: int, most: float) -> Panel:
    """Both parts of the message, from a row for each degree. One degree is marked."""
    degrees, (hypothesis, data) = np.arange(len(lengths)), lengths.T
    total = hypothesis + data
    return Panel(
        _degrees(len(lengths)),
        Axis("bits", 0, most),
        marks.bars(degrees, hypothesis, "prior", "ℓ(h)"),
        marks.bars(degrees, data, "likelihood", "ℓ(D | h)", bottom=hypothesis),
        marks.points(degree, total[degree], "choice", "yours", size=16),
    )


def extra_bits(totals: Floats) -> Panel:
    """How much longer each degree's message is than the shortest: a close-up of the minimum."""
    return Panel(
        _degrees(len(totals)),
        Axis("bits more than the shortest", -3, 4 * len(totals)),
        marks.bars(range(len(totals)), totals - totals.min(), "data", "extra", alpha=0.6),
        marks.points(totals.argmin(), 0, "posterior", "shortest", size=16),
    )
