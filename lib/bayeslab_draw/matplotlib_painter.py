"""Paint laid-out panels with matplotlib. All that is kept is painted here: PNG, PDF, a Figure."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import rc_context, rcParamsDefault, ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from PIL import Image

from bayeslab_draw import ink, style
from bayeslab_draw.layout import Frame
from bayeslab_draw.marks import Mark

# The layout assumes matplotlib's own settings, whatever style the notebook has chosen.
_PARTS = ("axes", "figure", "font", "hatch", "legend", "lines", "patch", "text", "xtick", "ytick")
_SETTINGS: Any = {key: rcParamsDefault[key] for key in rcParamsDefault if key.startswith(_PARTS)}
_SAVING: Any = {key: rcParamsDefault[key] for key in rcParamsDefault if key.startswith("savefig")}
_SAVING["pdf.fonttype"] = 42  # words that can be searched and edited


class _Figure(Figure):
    def _repr_png_(self) -> bytes:
        """So that it shows as a cell's last line, even where pyplot was never imported."""
        return exported(self, "png")


def figure(frames: Sequence[Frame]) -> Figure:
    with rc_context(_SETTINGS):
        made = _Figure((style.WIDTH / style.DPI, style.HEIGHT / style.DPI), style.DPI)
        left = 0
        for frame in frames:
            axes = _axes(made, frame, left)
            for order, mark in enumerate(frame.panel.marks):
                if mark.y.size:  # in order, and under whatever the user adds
                    _add(mark, axes).set(zorder=order / 1000, gid=f"mark-{left}-{order}")
            _heading(made, frame, (left + frame.width / 2) / style.WIDTH)
            left += frame.width
    return made


def exported(drawn: Figure, kind: str, dpi: float | None = None, inches: Any = None) -> bytes:
    with rc_context(_SAVING):
        drawn.savefig(content := io.BytesIO(), format=kind, dpi=dpi, bbox_inches=inches)
    return content.getvalue()


def small_png(drawn: Figure) -> bytes:
    """For storing in a notebook: a palette makes it a third of the size."""
    size = drawn.canvas.get_width_height(physical=True)
    pixels = Image.frombuffer("RGBA", size, exported(drawn, "rgba")).convert("RGB")
    pixels.quantize(256, Image.Quantize.MAXCOVERAGE).save(content := io.BytesIO(), format="png")
    return content.getvalue()


def _font(points: float) -> dict[str, Any]:
    # Mathtext is slow, and a "$" in a reader's column name must show as typed.
    return {"fontsize": points, "color": style.INK, "parse_math": False}


def _axes(made: Figure, frame: Frame, left: int) -> Axes:
    box, panel = frame.box, frame.panel
    place = np.array([left + box.left, style.HEIGHT - box.top - box.height, box.width, box.height])
    axes = made.add_axes(tuple(place / ([style.WIDTH, style.HEIGHT] * 2)))
    for name, axis, ticks in (("x", panel.x, frame.x_ticks), ("y", panel.y, frame.y_ticks)):
        if axis.log:
            axes.set(**{f"{name}scale": "log"})
        side = getattr(axes, f"{name}axis")
        side.set_minor_locator(ticker.NullLocator())
        side.set_ticks(list(ticks), list(ticks.values()), **_font(style.TICK_POINTS))
        side.set_label_text(axis.label, **_font(style.LABEL_POINTS))
        axes.set(**{f"{name}lim": (axis.low, axis.high)})
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines["bottom"].set_visible(bool(frame.x_ticks))
    axes.spines["left"].set_visible(bool(frame.y_ticks))
    return axes


def _heading(made: Figure, frame: Frame, middle: float) -> None:
    title = "\n".join(frame.title)
    made.text(
        middle, 0.98, title, ha="center", va="top", weight="bold", **_font(style.LABEL_POINTS)
    )
    if labelled := [mark for column in frame.legend for mark in column]:
        legend = made.legend(
            [_key(mark) for mark in labelled],
            [""] * len(labelled),
            loc="upper center",
            bbox_to_anchor=(middle, 1 - frame.legend_top / style.HEIGHT),
            ncols=len(frame.legend),
            fontsize=style.TICK_POINTS,
            frameon=False,
            borderpad=0.2,
            borderaxespad=0,
            labelspacing=0.35,
            handlelength=1.7,
            handletextpad=0.45,
            columnspacing=0.9,
        )
        # Set afterwards, or a leading underscore would hide the entry.
        for words, mark in zip(legend.get_texts(), labelled):
            words.set(text=mark.label, **_font(style.TICK_POINTS))


def _key(mark: Mark) -> Artist:
    look = _line(mark, key=True)
    return Line2D([], [], **look) if look else Patch(**_fill(mark))


def _add(mark: Mark, axes: Axes) -> Artist:
    if mark.kind in ("shade", "regions"):
        palette, index = ink.wash(mark)
        return axes.imshow(
            palette[index],
            origin="lower",
            extent=(0, 1, 0, 1),
            transform=axes.transAxes,
            aspect="auto",
            interpolation="bilinear" if mark.options.get("smooth") else "nearest",
        )
    if mark.kind in ("band", "bars"):
        return _area(mark, axes)
    if mark.kind in ("text", "message"):
        return _words(mark, axes)
    look = _line(mark)
    if mark.kind == "line" and mark.y.ndim > 1:  # one by one: faint curves darken where they cross
        return axes.add_collection(LineCollection(list(np.stack([mark.x, mark.y], -1)), **look))
    spans = {"vline": axes.get_xaxis_transform(), "hline": axes.get_yaxis_transform()}
    look["transform"] = spans.get(mark.kind, axes.transData)
    return axes.add_line(Line2D(mark.x.ravel(), mark.y.ravel(), **look))


def _line(mark: Mark, key: bool = False) -> dict[str, Any]:
    colour, look = style.look(mark.role).colour, {}
    if dots := ink.dots(mark, key):
        look = {"color": colour, "linestyle": "none", "alpha": dots.alpha, "marker": dots.marker}
        look |= {"markersize": dots.size, "markeredgewidth": dots.edge}
        look["markerfacecolor"] = colour if dots.filled else "none"
    if stroke := ink.stroke(mark, key):
        look |= {"color": colour, "linestyle": stroke.dashes, "linewidth": stroke.width}
        look["alpha"] = stroke.alpha
    return look


def _fill(mark: Mark) -> dict[str, Any]:
    face = to_rgba(style.look(mark.role).colour, mark.options["alpha"])
    # The edge's colour is the hatching's.
    return {"facecolor": face, "edgecolor": "white", "hatch": ink.hatch(mark), "linewidth": 0}


def _area(mark: Mark, axes: Axes) -> Artist:
    x = mark.x[0]
    # Agg cannot fill a shape that reaches very far outside the picture, or to log 0.
    floor, ceiling = sorted(axes.get_ylim())
    reach = 100 * (ceiling - floor)
    lowest = floor * max((floor / ceiling) ** 100, 1e-150) if axes.get_yscale() == "log" else None
    low, high = np.clip(mark.y, lowest or floor - reach, ceiling + reach)
    if mark.kind == "band":
        return axes.fill_between(x, low, high, **_fill(mark))
    left, right = x - mark.options["width"] / 2, x + mark.options["width"] / 2
    corners = np.array([[left, low], [left, high], [right, high], [right, low]]).transpose(2, 0, 1)
    known = ~np.isnan(corners).any(axis=(1, 2))
    return axes.add_collection(PolyCollection(list(corners[known]), **_fill(mark)))


def _words(mark: Mark, axes: Axes) -> Artist:
    look: dict[str, Any]
    colour, words = style.look(mark.role).colour, "\n".join(ink.lines_of(mark, axes.bbox.width))
    if mark.kind == "message":
        box = {"facecolor": "white", "edgecolor": colour, "boxstyle": "round,pad=0.6"}
        look = _font(style.LABEL_POINTS) | {
            "ha": "center",
            "bbox": box,
            "transform": axes.transAxes,
        }
    else:
        look = _font(style.TICK_POINTS) | {"color": colour, "ha": mark.options["align"]}
    return axes.text(mark.x[0], mark.y[0], words, va="center", clip_on=True, **look)
