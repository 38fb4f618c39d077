"""Pictures of a Gaussian in two dimensions: its ellipse, a slice of it, and two classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayeslab._numerics.validate import Floats
from bayeslab_draw import marks
from bayeslab_draw.controls import Slider
from bayeslab_draw.dragging import Handle
from bayeslab_draw.picture import Axis, Panel, Picture

_ANGLES = np.linspace(0, 2 * np.pi, 100)
# It holds 95% of the probability of two independent standard Gaussians.
CIRCLE = np.sqrt(-2 * np.log(0.05)) * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])

_SPACING = 0.08  # of the grid on which two classes are compared
_ACROSS, _UP = (_SPACING * (np.arange(-half, half) + 0.5) for half in (75, 50))
PLANE = np.stack(np.meshgrid(_ACROSS, _UP), axis=-1)


def shaped(standard: Floats, mean: ArrayLike, covariance: Floats) -> Floats:
    """Rows that belong to a standard Gaussian, moved to this one: a row of x and a row of y."""
    return (np.asarray(mean, dtype=float) + standard @ np.linalg.cholesky(covariance).T).T


def standard_draws(count: int, seed: int) -> Floats:
    return np.random.default_rng(seed).standard_normal((count, 2))


def with_correlation(covariance: Floats, correlation: float) -> Floats:
    """The covariance matrix with the same variances, and this correlation."""
    sds = np.sqrt(np.diag(covariance))
    return np.outer(sds, sds) * np.array([[1, correlation], [correlation, 1]])


def _reach(covariance: Floats) -> float:
    return 2.8 * np.sqrt(np.diag(covariance).max())


def _step(covariance: Floats) -> float:
    return 10 ** np.floor(np.log10(_reach(covariance) / 4)) / 2


def _temperatures(covariance: Floats) -> tuple[Axis, Axis]:
    reach = _reach(covariance)
    return Axis("first town x₁", -reach, reach), Axis("second town x₂", -reach, reach)


def arrow_handles(covariance: Floats) -> dict[str, Any]:
    first, second = np.linalg.cholesky(covariance).T
    return {
        "first": Handle("arrow 1", *first, panel=1, step=_step(covariance)),
        "second": Handle("arrow 2", *second, panel=1, step=_step(covariance)),
    }


def _arrows(tips: Floats, head: float) -> marks.Mark:
    """An arrow from the origin to each column of `tips`."""
    tip = tips[0] + 1j * tips[1]
    left, right = (tip - head * np.exp(1j * (np.angle(tip) + turn)) for turn in (0.45, -0.45))
    strokes = np.column_stack([0 * tip, tip, left, tip, right])
    return marks.line(strokes.real, strokes.imag, "choice", width=4)


def stretched(arrows: Floats, covariance: Floats, opening: Floats, seed: int) -> Picture:
    """A round cloud, and what the columns of `arrows` make of it. `opening` sets the axes."""
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]])

    def cloud(axes: tuple[Axis, Axis], by: Floats, title: str) -> Panel:
        (x, y), outline, corners = (by @ each.T for each in (draws, CIRCLE, square))
        return Panel(
            *axes,
            marks.points(x, y, "guide", marker="o", size=4),
            marks.line(outline[0], outline[1], "prior"),
            marks.line(corners[0], corners[1], "choice", width=2),
            _arrows(by, head=axes[0].high / 12),
            title=title,
            equal=True,
        )

    draws = standard_draws(150, seed)
    round_axes = Axis("z₁", -3.5, 3.5), Axis("z₂", -3.5, 3.5)
    longer = np.hypot(*arrows) + _reach(opening) / 4
    angles = np.arctan2(arrows[1], arrows[0])
    places = zip(longer * np.cos(angles), longer * np.sin(angles), "12")
    numbers = [marks.text(x, y, name) for x, y, name in places]
    area = abs(arrows[0, 0] * arrows[1, 1] - arrows[0, 1] * arrows[1, 0])
    return Picture(
        cloud(round_axes, np.eye(2), "Independent"),
        cloud(_temperatures(opening), arrows, "Stretched by the arrows").add(*numbers),
        caption=f"The variances are {covariance[0, 0]:.2f} and {covariance[1, 1]:.2f}, and the "
        f"covariance is {covariance[0, 1]:z.2f}. The determinant is {area**2:.2f}. "
        f"The pink parallelogram has area {area:.2f}.",
    )


def slice_controls(covariance: Floats) -> dict[str, Any]:
    sds = np.sqrt(np.diag(covariance))
    correlations = [-0.95, *(np.arange(-9, 10) / 10), 0.95]
    return {
        "correlation": Slider("correlation", correlations, covariance[0, 1] / sds.prod(), "{:.2f}"),
        "x1": Handle("seen x₁", x=2 * sds[0], step=_step(covariance)),
    }


def sliced(covariance: Floats, x1: float, mean: float, variance: float) -> Picture:
    """The line at `x1`, and the density of x₂ before and after we see it."""
    across, up = _temperatures(covariance)
    x2 = np.linspace(up.low, up.high, 301)
    prior, posterior = (
        np.exp(-((x2 - centre) ** 2) / (2 * spread)) / np.sqrt(2 * np.pi * spread)
        for centre, spread in [(0, covariance[1, 1]), (mean, variance)]
    )
    outline, days = (shaped(each, 0, covariance) for each in (CIRCLE, standard_draws(150, 0)))
    return Picture(
        Panel(
            across,
            up,
            marks.points(days[0], days[1], "guide", marker="o", size=4),
            marks.line(outline[0], outline[1], "prior"),
            marks.vline(x1, "choice"),
            marks.points(x1, mean, "posterior", "mean of the slice", size=14),
        ),
        Panel(
            up,
            Axis("density", 0, 1.35 / np.sqrt(covariance[1, 1])),
            marks.line(x2, prior, "prior", "prior"),
            marks.line(x2, posterior, "posterior", "posterior, given x₁"),
        ),
        caption=f"Given x₁ = {x1:z.2f}, x₂ has mean {mean:z.2f} and variance {variance:.2f}. "
        f"Before, it had mean 0 and variance {covariance[1, 1]:.2f}.",
    )


def class_controls() -> dict[str, Any]:
    correlations = np.arange(-9, 10) / 10
    return {
        "first": Slider("correlation in class 0", correlations, 0.8),
        "second": Slider("correlation in class 1", correlations, 0.8),
    }


def classes(
    means: Floats,
    covariances: Sequence[Floats],
    densities: Sequence[Floats],
    log_odds: Floats,
    naive_log_odds: Floats,
    seed: int,
) -> Picture:
    """Two equally probable classes and two rules. The densities and odds are given on `PLANE`."""
    clouds = []
    for k, draws in enumerate(standard_draws(120, seed).reshape(2, -1, 2)):
        (x, y), outline = (shaped(each, means[k], covariances[k]) for each in (draws, CIRCLE))
        clouds.append(marks.points(x, y, f"class {k}", f"class {k}", size=7))
        clouds.append(marks.line(outline[0], outline[1], f"class {k}", dashes="solid", width=1.5))
    best, naive = (
        np.where(odds > 0, densities[0], densities[1]).sum() * _SPACING**2 / 2
        for odds in (log_odds, naive_log_odds)
    )
    return Picture(
        Panel(
            Axis("first measurement x₁", _ACROSS[0], _ACROSS[-1]),
            Axis("second measurement x₂", _UP[0], _UP[-1]),
            *clouds,
            marks.contours(_ACROSS, _UP, naive_log_odds, 0, "other", "naive Bayes", width=3),
            marks.contours(_ACROSS, _UP, log_odds, 0, "posterior", "Bayes decision rule"),
        ),
        caption=f"The Bayes decision rule's error rate is {best:.1%}. "
        f"That of naive Bayes is {naive:.1%}.",
    )
