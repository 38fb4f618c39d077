"""Pictures of Bayesian linear regression: weight space, and error bars on a prediction."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bayeslab._numerics.validate import Floats, finite, positive, whole
from bayeslab.figures.gaussians import CIRCLE, shaped, standard_draws
from bayeslab_draw import marks
from bayeslab_draw.controls import Slider
from bayeslab_draw.dragging import Points
from bayeslab_draw.picture import Axis, Panel, Picture
from bayeslab_draw.table import Table, table

GRID = np.linspace(0, 3, 301)
Function = Callable[[Floats], Floats]
Gaussian = tuple[Floats, Floats]  # a mean and a covariance matrix


def check_model(truth: Function, prior_sd: float, noise_sd: float, few: int) -> None:
    """Refuse the givens that lessons 10 and 11 share, if they cannot run on them."""
    for name, sd in {"prior_sd": prior_sd, "noise_sd": noise_sd}.items():
        if not 0.001 <= positive(name, sd) <= 100:
            raise ValueError(f"{name} must be from 0.001 to 100, but it is {sd:g}")
    if prior_sd > 1e4 * noise_sd:
        raise ValueError("prior_sd must be at most 10,000 times noise_sd")
    whole("few", few, least=1, most=500)
    if np.shape(truth(GRID)) != GRID.shape or not np.isfinite(truth(GRID)).all():
        raise ValueError(
            "truth must give a number for each input from 0 to 3: for 2, write 2 + 0 * x"
        )


def check_givens(
    truth: Function,
    weather: Floats,
    true_line: ArrayLike,
    prior_sd: float,
    noise_sd: float,
    few: int,
) -> None:
    check_model(truth, prior_sd, noise_sd, few)
    if finite("true_line", true_line).shape != (2,):
        raise ValueError("true_line must hold two numbers: a height and a tilt")
    if not isinstance(weather, np.ndarray) or finite("weather", weather).shape != (2, 2):
        raise ValueError("weather must be a two-by-two array, such as np.array([[9, 6], [6, 8]])")
    (first, covariance), (mirrored, second) = weather.astype(float)
    if covariance != mirrored:
        raise ValueError("weather must have the same covariance above and below its diagonal")
    if min(first, second) <= 0 or covariance**2 > 0.99**2 * first * second:
        raise ValueError(
            "weather must have positive variances, and a correlation from -0.99 to 0.99"
        )


def _input(grid: Floats) -> Axis:
    return Axis("input x", grid[0], grid[-1])


def _label(values: Floats, least_room: float = 0) -> Axis:
    room = max(np.ptp(values) / 3, least_room) or 1
    return Axis("label y", values.min() - room, values.max() + room)


def by_hand(x: Floats, y: Floats, mean: Floats, covariance: Floats, seed: int) -> Picture:
    """The posterior of an intercept and a slope, whose prior is a standard Gaussian."""
    outline = shaped(CIRCLE, mean, covariance)
    intercepts, slopes = shaped(standard_draws(10, seed), mean, covariance)
    ends = np.array([-1, 3])
    lines = intercepts[:, None] + np.outer(slopes, ends)
    return Picture(
        Panel(
            Axis("intercept w₀", -3.2, 3.2),
            Axis("slope w₁", -3.2, 3.2),
            marks.line(CIRCLE[:, 0], CIRCLE[:, 1], "prior", "prior"),
            marks.line(outline[0], outline[1], "posterior", "posterior"),
            marks.points(intercepts, slopes, "posterior", size=8),
            equal=True,
        ),
        Panel(
            _input(ends),
            Axis("label y", -3, 8),
            marks.line(ends, lines, "posterior", "posterior draws", width=2, alpha=0.6),
            marks.points(x, y, label="data", size=13),
        ),
        alt="In weight space, the prior is a circle and the posterior is a smaller ellipse that "
        "slopes down. Beside it, lines drawn from the posterior spread out far from the examples.",
        caption=f"The means are {mean[0]:.1f} and {mean[1]:.1f}. The variances are "
        f"{covariance[0, 0]:.1f} and {covariance[1, 1]:.1f}, and the covariance is "
        f"{covariance[0, 1]:.1f}.",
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
        marks.shade(likelihood, "likelihood", "likelihood", strength=0.35),
        marks.line(before[:, 0], before[:, 1], "prior", "before", width=4),
        marks.line(after[:, 0], after[:, 1], "posterior", "after"),
        marks.points(drawn[:, 0], drawn[:, 1], "posterior" if len(after) else "prior", size=7),
        marks.points(truth[0], truth[1], "truth", "true weights", size=20),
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
            domain, ends, "posterior" if len(x) else "prior", dashes="solid", width=2.2, alpha=0.6
        ),
        marks.line(domain, true_ends, "truth", "true line", width=3.5),
        marks.points(x, y, label="data", size=10),
        marks.points(x[-1:], y[-1:], "likelihood", "newest", size=20, hollow=True),
    )


def learning_controls(most: int) -> dict[str, Any]:
    return {
        "seen": Slider("examples", range(most + 1), 1, play=True),
        "added": Points("your examples", panel=1),
    }


def learning(
    x: Floats,
    y: Floats,
    added: Floats,
    before: Gaussian,
    after: Gaussian,
    true_line: ArrayLike,
    prior_sd: float,
    noise_sd: float,
) -> Picture:
    """What the last example does to the posterior of a height and a tilt."""
    true_weights, at_ends = np.asarray(true_line), np.array([[1, 1], [-1, 1]])
    label_reach = 1.25 * np.abs(true_weights).sum() + 2.5 * noise_sd
    reach = np.clip(2.6 * prior_sd, label_reach, 10 * label_reach)
    centres = np.linspace(-reach, reach, 161)[1::2]
    heights, tilts = np.meshgrid(centres, centres)
    if len(x):
        residuals = y[-1] - heights - tilts * (x[-1] / 1.5 - 1)
        stripe, outline = np.exp(-((residuals / noise_sd) ** 2) / 2), shaped(CIRCLE, *after).T
    else:
        stripe, outline = np.zeros_like(heights), CIRCLE[:0]
    drawn = shaped(standard_draws(8, 0), *after).T
    lines = straight_lines([0, 3], drawn @ at_ends, true_weights @ at_ends, x, y, 1.2 * label_reach)
    mean, sds = after[0], np.sqrt(np.diag(after[1]))
    return Picture(
        weight_space(stripe, shaped(CIRCLE, *before).T, outline, drawn, true_weights, reach),
        lines.add(yours(added)),
        caption=f"Height {mean[0]:z.3f} with sd {sds[0]:.3f}. Tilt {mean[1]:z.3f} with sd "
        f"{sds[1]:.3f}. The true weights are {true_weights[0]:g} and {true_weights[1]:g}.",
    )


def band(grid: Floats, mean: Floats, sd: Floats, noise_sd: float, *over: marks.Mark) -> Panel:
    """The 95% predictive band, and inside it the band that noise alone would give."""
    return Panel(
        _input(grid),
        _label(over[0].y, 4 * noise_sd),  # the true function, which no slider moves
        marks.band(grid, mean - 1.96 * sd, mean + 1.96 * sd, "posterior", "95% band", alpha=0.25),
        marks.line(grid, mean + np.outer([-1.96, 1.96], noise_sd), "data", "noise only", width=1.5),
        marks.line(grid, mean, "posterior", "mean"),
        *over,
        width=1.5,
    )


def examples(grid: Floats, truth: Floats, x: Floats, y: Floats) -> tuple[marks.Mark, marks.Mark]:
    return marks.line(grid, truth, "truth", "true function"), marks.points(
        x, y, label="data", size=8
    )


def variances(grid: Floats, noise: float, epistemic: Floats, prior: float) -> Panel:
    least, most = sorted([noise, prior])
    return Panel(
        _input(grid),
        Axis("variance (log scale)", least / 1000, max(1000 * noise, 30 * most), log=True),
        marks.hline(noise, "data", "noise", dashes="dashed"),
        marks.line(grid, epistemic, "posterior", "epistemic"),
    )


def band_controls(few: int) -> dict[str, Any]:
    return {
        "few": Slider("examples", [*range(16), 20, 30, 50, 100, 200, 500], few, play=True),
        "degree": Slider("degree", range(1, 26), 9),
        "added": Points("your examples"),
    }


def error_bars(
    truth: Function,
    x: Floats,
    y: Floats,
    added: Floats,
    mean: Floats,
    epistemic: Floats,
    prior_sd: float,
    noise_sd: float,
) -> Picture:
    """The predictive band over `GRID`, and the two parts of its variance."""
    sd = np.sqrt(noise_sd**2 + epistemic)
    return Picture(
        band(GRID, mean, sd, noise_sd, *examples(GRID, truth(GRID), x, y), yours(added)),
        variances(GRID, noise_sd**2, epistemic, prior_sd**2),
        caption=f"The predictive sd runs from {sd.min():.3f} to {sd.max():.3f}. "
        f"Noise alone gives {noise_sd:.3f}.",
    )


def coverage_table(true_degree: int, by_degree: Mapping[int, Floats]) -> Table:
    bands = {f"true function of degree {true_degree}": ["full band", "noise only"]}
    return table(bands | {f"we fit degree {d}": each for d, each in by_degree.items()}, ".0%")
