"""Where each panel's axes, ticks, title and legend go. Both painters work from this.

Lengths are in the pixels of a stored picture, from the top left of a panel's own room. The room for
words is reckoned from their letters, not measured, so it is the same under any font library.
"""

import functools
import itertools
import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bayeslab_draw import style
from bayeslab_draw.marks import Mark
from bayeslab_draw.panel import Axis, Panel, fitted
from bayeslab_draw.ticks import ticks

LEGEND_KEY, LEGEND_ROW, TITLE_ROW, LABEL_ROW = 66, 31, 38, 29
_TICK_LETTER, _TOP, _BOTTOM, _LEFT, _RIGHT = 12.5, 16, 78, 68, 34
_FIRST_WIDE = "\N{CJK RADICAL REPEAT}"
_EMS = dict.fromkeys("ijlI.,:;|!' ", 0.31) | dict.fromkeys("frt()-/", 0.39)
_EMS |= dict.fromkeys("mwMW%", 0.95) | dict.fromkeys("=+−±×÷←→<>", 0.84)


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int


@dataclass(frozen=True)
class Frame:
    """A panel with its limits settled, in a room `width` by `height`. `box` is its axes."""

    panel: Panel
    width: int
    height: int
    box: Box
    x_ticks: dict[float, str]
    y_ticks: dict[float, str]
    title: list[str]  # a line each
    x_label: list[str]
    legend_top: int
    legend: list[list[Mark]]  # a column each


def arrange(panels: Sequence[Panel], width: int = style.WIDTH) -> list[Frame]:
    """Side by side at the full width. In any less, each panel has it all, to be stacked."""
    panels = [fitted(panel) for panel in panels]
    if width < style.WIDTH:
        return [_alone(panel, width) for panel in panels]
    shares = np.cumsum([0, *(panel.width for panel in panels)])
    rooms = np.diff(np.round(width * shares / shares[-1])).astype(int).tolist()
    legends = [_legend(panel, room) for panel, room in zip(panels, rooms)]
    legend_top = 6 + TITLE_ROW * any(panel.title for panel in panels)
    top = legend_top + LEGEND_ROW * max(len(legend[0]) for legend in legends) + _TOP
    frames = []
    for panel, room, legend in zip(panels, rooms, legends):
        y_ticks = ticks(panel.y, most=6)
        height = max(style.HEIGHT - top - _BOTTOM, 100)
        box = _box(panel, y_ticks, room, height)
        box = box._replace(top=style.HEIGHT - _BOTTOM - box.height)
        words = _x_ticks(panel.x, box.width), y_ticks, [panel.title], [panel.x.label]
        frames.append(Frame(panel, room, style.HEIGHT, box, *words, legend_top, legend))
    return frames


def width_for(screen: float) -> int:
    """The layout whose smallest words are about 11 pixels or more, shown `screen` pixels wide."""
    return next((width for width in (style.WIDTH, 1000, 760) if screen >= 0.506 * width), 600)


@functools.lru_cache(maxsize=2048)
def text_width(words: str, points: float) -> float:
    """About what DejaVu Sans takes, which is as wide as any common font."""
    ems = (_EMS.get(c, 1 if c >= _FIRST_WIDE else 0.7 if c.isupper() else 0.63) for c in words)
    return math.fsum(ems) * points * style.DPI / 72  # `sum` rounds differently in Python 3.12


def column_width(column: Sequence[Mark]) -> float:
    return LEGEND_KEY + max((text_width(m.label, style.TICK_POINTS) for m in column), default=0)


def _alone(panel: Panel, room: int) -> Frame:
    title, legend = _lines(panel.title, room / 1.15), _legend(panel, room)
    y_ticks, legend_top = ticks(panel.y, most=6), 6 + TITLE_ROW * len(title)
    height = max(400, round(text_width(panel.y.label, style.LABEL_POINTS)) - 60)
    box = _box(panel, y_ticks, room, 600 if panel.equal else min(height, 600))
    box = box._replace(top=legend_top + LEGEND_ROW * len(legend[0]) + _TOP)
    label = _lines(panel.x.label, box.width + 2 * _RIGHT)
    height = box.top + box.height + _BOTTOM + LABEL_ROW * max(len(label) - 1, 0)
    words = _x_ticks(panel.x, box.width), y_ticks, title, label
    return Frame(panel, room, height, box, *words, legend_top, legend)


def _box(panel: Panel, y_ticks: dict[float, str], room: int, height: int) -> Box:
    left = _LEFT + round(_TICK_LETTER * max(map(len, y_ticks.values()), default=0))
    width = max(room - _RIGHT - left, 40)
    if not panel.equal:
        return Box(left, 0, width, height)
    shape = abs((panel.x.high - panel.x.low) / (panel.y.high - panel.y.low))
    across = max(round(min(width, height * shape)), 1)
    return Box(left + (width - across) // 2, 0, across, max(round(across / shape), 1))


def _x_ticks(axis: Axis, width: int) -> dict[float, str]:
    """Every tick or, if their words would touch, every second one, or third, and so on."""
    every = sorted(ticks(axis, most=int(np.clip(width // 80, 4, 8))).items())
    spans = [(width * axis.share(at), text_width(words, style.TICK_POINTS)) for at, words in every]
    for skip in range(1, len(every)):
        pairs = itertools.pairwise(spans[::skip])
        if all(abs(b - a) >= (first + second) / 2 + 2 for (a, first), (b, second) in pairs):
            return dict(every[::skip])
    return dict(every[:1])


def _legend(panel: Panel, room: int) -> list[list[Mark]]:
    """As many columns as fit, the longer ones first."""
    labelled = [mark for mark in panel.marks if mark.label]
    for count in range(len(labelled), 1, -1):
        rows, extra = divmod(len(labelled), count)
        starts = [at * rows + min(at, extra) for at in range(count + 1)]
        columns = [labelled[a:b] for a, b in itertools.pairwise(starts)]
        if math.fsum(map(column_width, columns)) <= room + 18:  # the last has no gap after it
            return columns
    return [labelled]


def _lines(words: str, room: float) -> list[str]:
    lines = math.ceil(text_width(words, style.LABEL_POINTS) / room)
    if lines > 1:
        return textwrap.wrap(words, len(words) // lines + 5)
    return [words] if words else []
