"""Pictures and controls for naive Bayes."""

from collections.abc import Callable, Sequence

import numpy as np

from bayeslab._numerics.validate import Floats, finite
from bayeslab.logistic import sigmoid
from bayeslab_draw import marks
from bayeslab_draw.controls import Choice, Input, NewSample, Slider
from bayeslab_draw.dragging import Points
from bayeslab_draw.picture import Axis, Panel, Picture

Words = Sequence[str]


def check_givens(today: Words, pseudo_count: float, options: Sequence[Words]) -> None:
    if len(today) != len(options) or any(word not in known for word, known in zip(today, options)):
        raise ValueError(f"today needs one word from each of these lists, in order: {options}")
    if finite("pseudo_count", pseudo_count, ndim=0) < 0:
        raise ValueError("pseudo_count cannot be negative")


def votes(names: Sequence[str], terms: Floats, low: float, high: float) -> Panel:
    """The prior's log-odds, each feature's term, and their sum. An infinite bar runs to the top."""
    values = np.append(terms, terms.sum())
    at, heights = np.arange(len(values)), values.clip(low, 0.88 * high)
    words = [f"{value:+z.2f}".replace("inf", "∞").replace("-", "−") for value in values]
    above = np.maximum(heights, 0) + 0.05 * (high - low)
    return Panel(
        Axis("term", -0.6, at[-1] + 0.6, ticks=dict(enumerate(["prior", *names, "total"]))),
        Axis("log-odds of yes", low, high),
        marks.hline(0),
        marks.bars(at[:1], heights[:1], "prior"),
        marks.bars(at[1:-1], heights[1:-1], "likelihood"),
        marks.bars(at[-1:], heights[-1:], "posterior"),
        *map(marks.text, at.tolist(), above, words),
    )


def terms_picture(day: Words, terms: Floats, smallest_count: float) -> Picture:
    """The axis has room for the largest finite term: a zero count with `smallest_count` added."""
    return Picture(
        votes(day, terms, -3, 1.2 * (3.6 - np.log(smallest_count))),
        caption=f"The probability of tennis is {sigmoid(terms.sum()):.1%}.",
    )


def day_controls(
    features: Words, options: Sequence[Words], today: Words, pseudo_count: float
) -> tuple[dict[str, Input], float]:
    """A control for each feature and for the pseudo-count, and its least value above zero."""
    slider = Slider("pseudo-count", [0, 0.5, 1, 2, 5, 10, 100, 1000], pseudo_count)
    choices = {name: Choice(name, known, now) for name, known, now in zip(features, options, today)}
    return {**choices, "pseudo_count": slider}, min(each for each in slider.values if each > 0)


def plane(examples: Floats, side: float, *under: marks.Mark) -> Panel:
    """Rows of (x, y, label), drawn over any other marks, on a plane twice as wide as `side`."""
    groups = (examples[examples[:, 2] == label] for label in (0, 1))
    return Panel(
        Axis("first feature", 0, 2 * side),
        Axis("second feature", 0, side),
        *under,
        *(
            marks.points(rows[:, 0], rows[:, 1], f"class {label}", f"class {label}", size=12)
            for label, rows in enumerate(groups)
        ),
        equal=True,
    )


def fitted(x: Floats, y: Floats, scores: Floats, means: Floats, sds: Floats) -> list[marks.Mark]:
    """The probability of class 1 on a grid, the boundary, and a ring two sds round each mean."""
    turn = np.linspace(0, 2 * np.pi, 61)
    rings = means[..., None] + 2 * sds[..., None] * np.array([np.cos(turn), np.sin(turn)])
    return [
        marks.shade((1 + np.tanh(scores / 2)) / 2, ["class 0", "class 1"], strength=0.25),
        *(marks.line(ring[0], ring[1], f"class {label}") for label, ring in enumerate(rings)),
        marks.contours(x, y, scores, 0, "posterior"),
    ]


def boundary_picture(
    examples: Floats,
    shared: bool,
    fit: Callable[..., tuple[Floats, Floats]],
    score: Callable[..., Floats],
) -> Picture:
    """What the lesson's own `fit` and `score` make of rows of (x, y, label)."""
    inputs, y = examples[:, :2], examples[:, 2].astype(int)
    if len(set(y)) < 2 or fit(inputs, y, shared)[1].min() < 1e-9:
        why = marks.message("Each class needs points that\ndiffer in both features.")
        return Picture(plane(examples, 10).add(why), caption="No Gaussians to fit.")
    across, up = (np.arange(100) + 0.5) / 5, (np.arange(50) + 0.5) / 5
    scores = score(inputs, y, np.stack(np.meshgrid(across, up), axis=-1), shared)
    wrong = np.sum((score(inputs, y, inputs, shared) > 0) != y)
    return Picture(
        plane(examples, 10, *fitted(across, up, scores, *fit(inputs, y, shared))),
        caption=f"On the wrong side of the boundary: {wrong} of the {len(y)} points.",
    )


def point_controls(*groups: Sequence[tuple[float, float]]) -> dict[str, Input]:
    rows = [(*at, label) for label, group in enumerate(groups) for at in group]
    return {
        "shared": Choice("standard deviations", {"shared": True, "each class its own": False}),
        "examples": Points("examples", rows, classes=["class 0", "class 1"], step=0.1),
    }


def calibration(claimed: Floats, achieved: Floats) -> Panel:
    return Panel(
        Axis("confidence", 0.48, 1.02, percent=True),
        Axis("accuracy", -0.02, 1.02, percent=True),
        marks.line([0.5, 1], [0.5, 1], "truth", "calibrated"),
        marks.line(claimed, achieved, "posterior", "held-out tumours", dots=True),
    )


def bands(edges: Sequence[float], right: Floats, wrong: Floats, total: int) -> Panel:
    """How many answers were right and wrong in each band of confidence."""
    at, words = range(len(right)), (f"{100 * a:g}–{100 * b:g}" for a, b in zip(edges, edges[1:]))
    return Panel(
        Axis("confidence, in per cent", -0.6, len(right) - 0.4, ticks=dict(enumerate(words))),
        Axis("tumours", 0, total),
        marks.bars(at, wrong, "error", "wrong"),
        marks.bars(at, right, "faint", "right", bottom=wrong),
    )


def calibration_picture(confidence: Floats, right: Floats) -> Picture:
    """Answers grouped by their confidence: each group's accuracy, and its size."""
    edges = [0.5, 0.7, 0.9, 0.99, 1]
    group = np.digitize(confidence, edges[1:-1])
    count, claimed, correct = (
        np.bincount(group, weights, len(edges) - 1).astype(float)
        for weights in (None, confidence, right)
    )
    used, wrong = count > 0, count - correct
    return Picture(
        calibration(claimed[used] / count[used], correct[used] / count[used]),
        bands(edges, correct, wrong, len(right)),
        caption=f"The mean confidence is {confidence.mean():.1%}, and the accuracy is "
        f"{right.mean():.1%}. Of the {count[-1]:.0f} answers with over 99% confidence, "
        f"{wrong[-1]:.0f} were wrong.",
    )


def calibration_controls(methods: Words, seed: int) -> dict[str, Input]:
    return {
        "sizes": Slider("measures of size", range(1, 5), 3),
        "method": Choice("classifier", methods),
        "seed": NewSample("New split", seed),
    }
