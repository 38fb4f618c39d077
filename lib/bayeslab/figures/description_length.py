"""Panels for priors on curves, and for the length of a message."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from bayeslab._numerics.validate import Floats
from bayeslab.linear import weight_posterior
from bayeslab_draw import marks
from bayeslab_draw.controls import Slider
from bayeslab_draw.picture import Axis, Panel, Picture

_FITS = ("ML", "MAP", "rounded MAP")
SAMPLE_SIZES = [*range(2, 16), 20, 25, 30, 40, 50, 70, 100, 200, 500, 1000]


def check_givens(
    domain: tuple[float, float],
    m: int,
    noise_sd: float,
    small_degree: int,
    big_degree: int,
    prior_sd: float,
    weight_step: float,
    label_step: float,
) -> None:
    """Refuse givens that make no sense, or that the lesson's messages have no room for."""
    if len(domain) != 2 or not domain[0] < domain[1]:
        raise ValueError("domain must be a pair (low, high), with low below high")
    wholes = [("m", m, 2, 1000), ("small_degree", small_degree, 0, 31)]
    for name, value, least, most in [*wholes, ("big_degree", big_degree, 0, 31)]:
        if not isinstance(value, int | np.integer) or not least <= value <= most:
            raise ValueError(f"{name} must be a whole number from {least} to {most:,}")
    sds = {"noise_sd": noise_sd, "prior_sd": prior_sd}
    for name, size in {**sds, "weight_step": weight_step, "label_step": label_step}.items():
        if not size > 0:
            raise ValueError(f"{name} must be above 0")


def sds_around(prior_sd: float) -> Floats:
    """Round prior sds for a slider, from far narrower than this one to far wider."""
    decade = int(np.floor(np.log10(prior_sd)))
    powers = range(decade - 2, decade + 4)
    return np.union1d([float(f"{n}e{power}") for power in powers for n in (1, 2, 3, 5)], prior_sd)


def step_sliders(weight_step: float, label_step: float) -> dict[str, Slider]:
    steps = [0.00001, 0.0001, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5]
    return {
        "weight_step": Slider("weight step", steps, weight_step, np.format_float_positional),
        "label_step": Slider("label step", label_step * np.array([1, 2, 5, 10, 20])),
    }


def ml_and_maps(design: Floats, y: Floats, noise_sd: float, prior_sds: Floats) -> Floats:
    """Rows of weights: ML, then ridge for each prior sd, accurate even for a tiny penalty."""
    maps = (
        weight_posterior(design, y, prior_precision=sd**-2.0, noise_precision=noise_sd**-2.0)[0]
        for sd in prior_sds
    )
    return np.array([np.linalg.lstsq(design, y)[0], *maps])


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
    """The true function, the examples and any fits that are given. No sample moves its axes."""
    fits = zip((ml, h_map, rounded), ("likelihood", "posterior", "posterior"), _FITS)
    room = max(np.ptp(truth) / 3, 4 * noise_sd)
    return Panel(
        _inputs(grid),
        Axis("label y", np.min(truth) - room, np.max(truth) + room),
        marks.line(grid, truth, "truth", "true function"),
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
    lines = marks.line(grid, curves, "prior", width=2.2, dashes="solid")
    panel = Panel(_inputs(grid), Axis("h(x)", -reach, reach), lines, title=title)
    return panel if abs(curves).min() < reach else panel.add(marks.message("All off the chart"))


def prior_curves(
    grid: ArrayLike, design: Floats, weights: Floats, prior_sd: float, basis: str = "Legendre"
) -> Panel:
    """A curve for each row of `weights`, from as many of its entries as the design has columns."""
    count = design.shape[1]
    return draws(grid, weights[:, :count] @ design.T, f"{basis}, degree {count - 1}", 8 * prior_sd)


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
        Axis("error q (log scale)", low, high, log=True),
        marks.hline(ml_error, "likelihood", "ML", width=3.5),
        marks.line(prior_sds, errors, "posterior", "MAP"),
        marks.points(prior_sds[at], errors[at], "choice", "your prior", size=18),
    )


def choosing_a_prior(
    examples: Callable[..., Panel],
    curves: Floats,
    errors: Floats,
    prior_sds: Floats,
    prior_sd: float,
    noise_sd: float,
    in_view: Sequence[Floats],
) -> Picture:
    """Two fits, and the q of every fit. `curves` and `errors` hold ML's, then each MAP's.

    The q axis just holds the errors `in_view`, so that the best prior stands out.
    """
    at = int(abs(prior_sds - prior_sd).argmin())
    limits = np.min(in_view) / 3, np.max(in_view) * 5
    return Picture(
        examples(ml=curves[0], h_map=curves[1 + at]),
        error_against_prior(prior_sds, errors[1:], errors[0], at, *limits),
        caption=f"The penalty is {noise_sd**2 / prior_sd**2:.3g}. "
        f"q is {errors[1 + at]:.2g} for MAP and {errors[0]:.2g} for ML.",
    )


def two_variables(w: Floats, density_of_w: Floats, density_of_u: Floats) -> list[Panel]:
    """One posterior, as a density of w and of u = w². A line marks the same hypothesis in each."""
    best = density_of_w.argmax()
    return [
        Panel(
            Axis(name, 0, 1),
            Axis("density", 0, 1.15 * density_of_w.max()),
            marks.line(values[::10], density[::10], "posterior", "posterior"),
            marks.vline(values[best], "other", "your MAP"),
            marks.points(values[density.argmax()], density.max(), "posterior", "peak", size=15),
        )
        for name, values, density in [("w", w, density_of_w), ("u = w²", w**2, density_of_u)]
    ]


def double_descent(
    counts: Sequence[int], ml_errors: Floats, map_errors: Floats, examples: int
) -> Panel:
    """The q of both fits, for each number of weights."""
    return Panel(
        Axis("number of weights (log scale)", 0.9, 110, log=True, ticks=[1, 2, 4, 10, 20, 50, 100]),
        Axis("median error q (log scale)", log=True),
        marks.line(counts, ml_errors, "likelihood", "minimum-norm ML", width=3, dots=True),
        marks.line(counts, map_errors, "posterior", "MAP"),
        marks.vline(examples, label="as many weights as examples", width=2.2),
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
        marks.bars(degrees, data, "likelihood", "ℓ(D | h)", bottom=hypothesis, alpha=0.6),
        marks.hline(total.min(), "posterior", "shortest", width=2.5),
        marks.points(degree, total[degree], "choice", "yours", size=18),
        width=1.3,
    )


def choosing_a_degree(curve: Panel, lengths: Floats, degree: int, usual: Floats) -> Picture:
    """The curve that is sent, and every degree's message, on an axis that suits `usual` lengths."""
    totals = lengths.sum(axis=1)
    return Picture(
        curve,
        stacked_bits(lengths, degree, 1.25 * usual.sum(axis=1).max()),
        caption=f"Degree {degree}: {lengths[degree, 0]:.1f} bits for h and "
        f"{lengths[degree, 1]:.1f} for the labels, {totals[degree]:.1f} in all. "
        f"The shortest message takes {totals.min():.1f}.",
    )


def extra_bits(totals: Floats) -> Panel:
    """How much longer each degree's message is than the shortest: a close-up of the minimum."""
    return Panel(
        _degrees(len(totals)),
        Axis("bits more than the shortest", -3, 4 * len(totals)),
        marks.bars(range(len(totals)), totals - totals.min(), "data", "extra", alpha=0.6),
        marks.points(totals.argmin(), 0, "posterior", "shortest", size=16),
    )


def winning_degree(curve: Panel, totals: Floats, examples: int) -> Picture:
    best, second = np.argsort(totals)[:2]
    return Picture(
        curve,
        extra_bits(totals),
        caption=f"With {examples:,} examples, degree {best} wins with {totals[best]:.1f} bits. "
        f"Degree {second} takes {totals[second] - totals[best]:.2f} more.",
    )
