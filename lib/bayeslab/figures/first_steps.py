"""The coin with which a reader checks that explorers work."""

import numpy as np
from numpy.typing import NDArray

from bayeslab._numerics.validate import whole
from bayeslab_draw import marks
from bayeslab_draw.picture import Axis, Panel, Picture

_COUNTS = [2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 200, 300, 500, 700, 1000]


def check_givens(chance: float, flips: int) -> None:
    if not 0 <= chance <= 1:
        raise ValueError("chance must be a probability, from 0 to 1")
    whole("flips", flips, least=1, most=100_000)


def flip_counts(flips: int) -> list[int]:
    return sorted({*_COUNTS, flips})


def share_of_heads(heads: NDArray[np.bool_], chance: float, most: int) -> Picture:
    """The share of heads after each flip, on an axis with room for `most` flips."""
    so_far = np.arange(1, len(heads) + 1)
    panel = Panel(
        Axis("flips (log scale)", 1, 1.1 * most, log=True),
        Axis("share of heads", -0.03, 1.03, percent=True),
        marks.hline(chance, "truth", "the true probability"),
        marks.line(so_far, heads.cumsum() / so_far, "data", "share so far"),
        marks.points(len(heads), heads.mean(), "choice", "your setting", size=14),
    )
    caption = f"{heads.sum()} heads in {len(heads)} flips: {heads.mean():.1%}."
    return Picture(panel, caption=caption)
