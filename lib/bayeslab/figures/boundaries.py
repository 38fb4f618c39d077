"""Panels for telling two classes apart with a sigmoid."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from bayeslab._numerics.validate import Floats, whole
from bayeslab_draw import marks
from bayeslab_draw.picture import Axis, Panel
from bayeslab_draw.table import Table, table

# Hardly any example lies further than this from its mean, in sds.
_LENGTH, _DEPTH = (Axis(f"bill {size} (standard units)", -3.3, 3.3) for size in ("length", "depth"))

Place = tuple[float, float]


def check_givens(bird_mass: float, rival: str, learning_rate: float, per_species: int) -> None:
    if not 1 <= bird_mass <= 10:
        raise ValueError("bird_mass must be in kg, from 1 to 10")
    if rival not in ("Chinstrap", "Gentoo"):
        raise ValueError('rival must be "Chinstrap" or "Gentoo"')
    if not 0 < learning_rate <= 10:
        raise ValueError("learning_rate must be above 0, and at most 10")
    whole("per_species", per_species, least=2, most=60)


def _classes(
    x: Floats, height: Floats, y: Floats, names: Sequence[str], size: float = 6, alpha: float = 1
) -> list[marks.Mark]:
    return [
        marks.points(
            x[y == label], height[y == label], f"class {label}", name, size=size, alpha=alpha
        )
        for label, name in enumerate(names)
    ]


def plane() -> Floats:
    """Rows (1, length, depth) at the centres of the cells that `boundary` shades."""
    size = 60
    centres = (np.arange(size) + 0.5) / size
    places = _LENGTH.low + centres * (_LENGTH.high - _LENGTH.low)
    return np.stack([np.ones((size, size)), *np.meshgrid(places, places)], axis=-1)


def by_mass(mass: Floats, y: Floats, grid: Floats, curve: Floats, label: str, role: str) -> Panel:
    """Labels of 0 and 1 against body mass, with a fitted curve."""
    return Panel(
        Axis("body mass (kg)", grid[0], grid[-1]),
        Axis("label, or P(Gentoo)", -0.45, 1.5, ticks=[0, 0.5, 1]),
        marks.hline(0),
        marks.hline(1),
        *_classes(mass, y, y, ("Adélie", "Gentoo")),
        marks.line(grid, curve, role, label),
    )


def shares(masses: ArrayLike, seen: ArrayLike) -> marks.Mark:
    return marks.points(masses, seen, "data", "share in each half kilo", size=12, marker="X")


def squashing(scores: Floats, chances: Floats) -> Panel:
    return Panel(
        Axis("score z", scores[0], scores[-1]),
        Axis("probability", -0.03, 1.03),
        marks.hline(0.5),
        marks.line(scores, chances, "class 1", "class 1: sigmoid(z)"),
        marks.line(scores, 1 - chances, "class 0", "class 0: 1 − sigmoid(z)"),
    )


def birds(inputs: Floats, y: Floats, names: Sequence[str]) -> Panel:
    _, across, up = inputs.T
    axes = Axis(_LENGTH.label).around(across), Axis(_DEPTH.label).around(up)
    return Panel(*axes, *_classes(across, up, y, names))


def unseen(inputs: Floats, y: Floats, w: Floats) -> list[marks.Mark]:
    """Held-out birds, drawn faintly, with a ring round each that `w` gets wrong."""
    wrong = inputs[(inputs @ w > 0) != y]
    return [
        *_classes(inputs[:, 1], inputs[:, 2], y, ("", ""), size=4, alpha=0.45),
        marks.points(wrong[:, 1], wrong[:, 2], "error", "wrong", size=11, marker="o", hollow=True),
    ]


def boundary(
    inputs: Floats,
    y: Floats,
    w: ArrayLike,
    chances: Floats,
    role: str,
    names: Sequence[str],
    *,
    size: float = 6,
) -> Panel:
    """Birds over the `chances` at `plane()`, and the line where the score is zero."""
    w0, w1, w2 = np.asarray(w, dtype=float)
    # Along the line, either way from its nearest point to the origin. Zero weights have no line.
    length, along = np.hypot(w1, w2) or np.nan, np.array([-9, 9])
    edge = ((along * w2 - w0 * w1 / length) / length, (-along * w1 - w0 * w2 / length) / length)
    return Panel(
        _LENGTH,
        _DEPTH,
        marks.shade(chances, ["class 0", "class 1"], strength=0.2),
        *_classes(inputs[:, 1], inputs[:, 2], y, names, size=size),
        marks.line(*edge, role, "boundary"),
        equal=True,  # or a right angle would not look like one
    )


def angle_and_shift(first: Place, second: Place) -> tuple[float, float]:
    """Of the line through two places. Its arrow points right when `first` is above `second`."""
    angle = np.arctan2(second[0] - first[0], first[1] - second[1])
    return np.degrees(angle), first[0] * np.cos(angle) + first[1] * np.sin(angle)


def held(panel: Panel, first: Place, second: Place, w: Floats) -> Panel:
    """`panel` with the boundary's two handles, and the arrow (w₁, w₂) from midway between them."""
    tail, arrow = complex(*np.mean([first, second], axis=0)), complex(*w[1:])
    strokes = tail + arrow * np.array([0, 1, 0.75 + 0.13j, 1, 0.75 - 0.13j])
    none = [marks.message("One point does not fix a line:\ndrag the handles apart")]
    return panel.add(
        marks.line(strokes.real, strokes.imag, "data", width=2.5),
        marks.points([first[0], second[0]], [first[1], second[1]], "choice", size=14),
        *(none if first == second else []),
    )


def flips(flipped: Floats, y: Floats) -> list[marks.Mark]:
    """A box round each `flipped` row, and a notice if the labels `y` are now all alike."""
    _, across, up = flipped.T
    boxes = marks.points(across, up, "choice", "flipped", size=16, marker="s", hollow=True)
    return [boxes] if np.ptp(y) else [boxes, marks.message("One species has no boundary")]


def side_view(
    distances: Floats,
    y: Floats,
    chances: Floats,
    grid: Floats,
    curve: Floats,
    name: str,
) -> Panel:
    """The same birds seen along the boundary, with a line from each label to its prediction."""
    missed = abs(y - chances) > 0.01  # a shorter line would be hidden by its marker
    at = distances[missed]
    return Panel(
        Axis("distance from the boundary", grid[0], grid[-1]),
        Axis(f"P({name})", -0.05, 1.05),
        marks.segments(at, y[missed], at, chances[missed], "error", "gap to the label", width=0.5),
        *_classes(distances, y, y, ("", "")),
        marks.line(grid, curve, "choice", "your sigmoid"),
    )


def progress(steps: Floats, losses: Floats, least: float | None, step: int, loss: float) -> Panel:
    """The loss along a descent. Separable data have no `least`."""
    floor = [] if least is None else [marks.hline(least, label="least possible")]
    lowest = least or losses[losses > 0].min()
    return Panel(
        Axis("steps taken (log scale)", 0.8, 1.3 * steps[-1], log=True),
        Axis("cross-entropy (log scale)", lowest / 2, 2 * losses.max(), log=True),
        *floor,
        marks.line(steps, losses, "likelihood", "cross-entropy"),
        marks.points(step, loss, "choice", size=15),
    )


def two_losses(scores: Floats, entropy: Floats, squared: Floats) -> Panel:
    """What an example of class 1 costs under each loss."""
    return Panel(
        Axis("score z of a class 1 example (wrong ← 0 → right)", scores[0], scores[-1]),
        Axis("loss").around(entropy),
        marks.line(scores, entropy, "likelihood", "cross-entropy"),
        marks.line(scores, squared, "other", "squared error"),
    )


def race(entropy: Floats, squared: Floats, birds: int) -> Panel:
    """The birds on the wrong side after each step of descent on each loss."""
    steps = np.arange(len(entropy))
    return Panel(
        Axis("steps taken", -2, steps[-1]),
        Axis("birds on the wrong side", 0, birds),
        marks.line(steps, entropy, "likelihood", "descending cross-entropy"),
        marks.line(steps, squared, "other", "descending squared error"),
    )


def overconfidence(lengths: Floats, training: Floats, unseen: Floats, length: float) -> Panel:
    coin = np.log(2)
    return Panel(
        Axis("length of the weight vector (log scale)", lengths[0], 1.3 * lengths[-1], log=True),
        Axis("cross-entropy per bird (log scale)", coin / 100, coin * 20, log=True),
        marks.hline(coin, label="always say 50%"),
        marks.line(lengths, training, "data", "training"),
        marks.line(lengths, unseen, "error", "test", dashes="dashed"),
        marks.vline(length, "choice", width=2),
    )


def both_methods(descended: Floats, w_ml: Floats | None) -> Table:
    found = ["no best"] * 3 if w_ml is None else w_ml
    return table(
        {"": ["w₀", "w₁", "w₂"], "gradient descent": descended, "ml_weights": found}, ".3f"
    )


def by_hand_caption(
    w: Floats, angle: float, shift: float, loss: float, wrong: int, birds: int
) -> str:
    if not w.any():
        return "No boundary."
    return (
        f"Angle {angle:z.0f}°, shift {shift:z.2f}. Cross-entropy {loss:.2f}, "
        f"with {wrong} of the {birds} birds on the wrong side."
    )


def learning_caption(w: Floats, loss: float, wrong: int, birds: int) -> str:
    return (
        f"Cross-entropy {loss:.2f}, steepness {np.hypot(w[1], w[2]):.1f}. "
        f"{wrong} of the {birds} birds are on the wrong side."
    )


def race_caption(entropy: Floats, squared: Floats) -> str:
    """From the number of mistakes after each step of the two descents."""
    first, second = (
        f"after {np.argmax(wrong <= 10)} steps"
        if wrong.min() <= 10
        else f"not in {len(wrong) - 1} steps"
        for wrong in (entropy, squared)
    )
    return f"Down to ten mistakes or fewer? Cross-entropy: {first}. Squared error: {second}."


def stretched_caption(
    w_ml: Floats | None, training: tuple[float, int], test: tuple[float, int], few: int, rest: int
) -> str:
    """`training` and `test` each hold the loss per bird, and the number of mistakes."""
    verdict = (
        "Separable" if w_ml is None else f"Not separable: ML length {np.linalg.norm(w_ml):.1f}"
    )
    return (
        f"{verdict}. Loss per bird: {training[0]:.3f} in training, {test[0]:.3f} in the test. "
        f"Mistakes: {training[1]} of {few}, {test[1]} of {rest}."
    )
