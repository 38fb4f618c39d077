"""An explorer's figure made the usual ways: same view function, arrays, pixels and slider."""

from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
from ipympl.backend_nbagg import Canvas, FigureManager
from IPython.display import display
from matplotlib.figure import Figure

from bayeslab_draw import style
from bayeslab_draw.explorer import Explorer
from bayeslab_draw.marks import Mark
from bayeslab_draw.picture import Panel, Picture

_FIGURE = {
    "figsize": (style.WIDTH / style.DPI, style.HEIGHT / style.DPI),
    "dpi": style.DPI,
    "layout": "constrained",
}


def floor() -> widgets.Widget:
    """A slider that only sets a label."""
    slider, label = widgets.IntSlider(max=29), widgets.Label("0").add_class("floor")
    slider.observe(lambda change: setattr(label, "value", str(change.new)), "value")
    return widgets.VBox([slider, label])


def with_interact(explorer: Explorer) -> None:
    def redraw(value: Any) -> None:
        _plot(plt.figure(**_FIGURE), _picture(explorer, value))
        plt.show()

    widgets.interact(redraw, value=_slider(explorer))


def with_ipympl(explorer: Explorer) -> None:
    slider = _slider(explorer)
    figure = Figure(**_FIGURE)
    FigureManager(Canvas(figure), 1)  # what `%matplotlib widget` does, leaving pyplot to interact
    artists = _plot(figure, _picture(explorer, slider.value))
    figure.draw_without_rendering()
    figure.set_layout_engine("none")  # as a careful author would: lay out once

    def update(change: Any) -> None:
        marks = [mark for panel in _picture(explorer, change.new).panels for mark in panel.marks]
        for artist, mark in zip(artists, marks, strict=True):
            artist.set_data(*((mark.x[0], *mark.y) if mark.kind == "band" else _flat(mark)))
        figure.canvas.draw_idle()

    slider.observe(update, "value")
    display(slider, figure.canvas)


def with_bqplot(explorer: Explorer) -> None:
    import bqplot

    slider, figures, lines = _slider(explorer), [], []
    for panel in _picture(explorer, slider.value).panels:
        scales = {
            name: (bqplot.LogScale if axis.log else bqplot.LinearScale)(min=axis.low, max=axis.high)
            for name, axis in (("x", panel.x), ("y", panel.y))
        }
        drawn = []
        for mark in panel.marks:
            look = {"colors": [style.look(mark.role).colour], "marker_size": 40}
            look |= {"marker": "circle", "stroke_width": 0} if mark.kind == "points" else {}
            look |= {"fill": "inside", "fill_opacities": [0.2]} if mark.kind == "band" else {}
            drawn.append(bqplot.Lines(scales=scales, **look, **_outline(mark, panel)))
        axes = [bqplot.Axis(scale=scales["x"]), bqplot.Axis(scale=scales["y"], side="left")]
        size = {"width": "750px", "height": "600px"}
        figures.append(bqplot.Figure(marks=drawn, axes=axes, layout=size, animation_duration=0))
        lines += drawn

    def update(change: Any) -> None:
        for line, data in zip(lines, _outlines(explorer, change.new), strict=True):
            with line.hold_sync():  # it sends only what has changed
                line.x, line.y = data["x"], data["y"]

    slider.observe(update, "value")
    display(slider, widgets.HBox(figures))


def with_plotly(explorer: Explorer) -> None:
    from plotly import graph_objects, subplots

    slider = _slider(explorer)
    panels = _picture(explorer, slider.value).panels
    figure = graph_objects.FigureWidget(subplots.make_subplots(cols=len(panels)))
    figure.update_layout(width=style.WIDTH, height=style.HEIGHT, showlegend=False)
    for column, panel in enumerate(panels, start=1):
        for mark in panel.marks:
            figure.add_scatter(
                **_outline(mark, panel),
                mode="markers" if mark.kind == "points" else "lines",
                fill="toself" if mark.kind == "band" else None,
                line_color=style.look(mark.role).colour,
                row=1,
                col=column,
            )
        for set_axis, axis in ((figure.update_xaxes, panel.x), (figure.update_yaxes, panel.y)):
            ends = np.log10([axis.low, axis.high]) if axis.log else [axis.low, axis.high]
            set_axis(type="log" if axis.log else "linear", range=list(ends), col=column)

    def update(change: Any) -> None:
        with figure.batch_update():
            for trace, data in zip(figure.data, _outlines(explorer, change.new), strict=True):
                trace.x, trace.y = data["x"], data["y"]

    slider.observe(update, "value")
    display(slider, figure)


def _outlines(explorer: Explorer, value: Any) -> list[dict[str, np.ndarray]]:
    panels = _picture(explorer, value).panels
    return [_outline(mark, panel) for panel in panels for mark in panel.marks]


def _outline(mark: Mark, panel: Panel) -> dict[str, np.ndarray]:
    """Any mark of the degree explorer, as one line."""
    x, y = mark.x, mark.y
    if mark.kind == "band":
        x, y = (np.append(rows[0], rows[1][::-1]) for rows in (x, y))
    x = np.array([panel.x.low, panel.x.high]) if mark.kind == "hline" else x
    y = np.array([panel.y.low, panel.y.high]) if mark.kind == "vline" else y
    return {"x": np.array(x), "y": np.array(y)}


def _slider(explorer: Explorer) -> widgets.SelectionSlider:
    main = next(iter(explorer.controls.values()))
    return widgets.SelectionSlider(options=main.values, value=main.values[main.start])


def _picture(explorer: Explorer, value: Any) -> Picture:
    return explorer.view(**explorer.values | {next(iter(explorer.controls)): value})


def _flat(mark: Mark) -> list[np.ndarray]:
    """Several curves as one, with gaps between them."""
    rows = (np.atleast_2d(values) for values in (mark.x, mark.y))
    return [np.pad(each, ((0, 0), (0, 1)), constant_values=np.nan).ravel() for each in rows]


def _plot(figure: Figure, picture: Picture) -> list[Any]:
    widths = [panel.width for panel in picture.panels]
    all_axes = figure.subplots(ncols=len(widths), width_ratios=widths)
    artists = []
    for axes, panel in zip(all_axes, picture.panels):
        artists += [_add(axes, mark) for mark in panel.marks]
        axes.set(xlabel=panel.x.label, ylabel=panel.y.label, title=panel.title)
        axes.set(yscale="log" if panel.y.log else "linear")
        axes.set(xlim=(panel.x.low, panel.x.high), ylim=(panel.y.low, panel.y.high))
        axes.legend(loc="upper center")
    return artists


def _add(axes: Any, mark: Mark) -> Any:
    look = style.look(mark.role)
    dress = {"color": look.colour, "label": mark.label or None}
    if mark.kind == "points":
        return axes.plot(*_flat(mark), look.marker, **dress)[0]
    if mark.kind == "band":
        return axes.fill_between(mark.x[0], *mark.y, alpha=mark.options["alpha"], **dress)
    if mark.kind in ("line", "vline", "hline"):
        spans = {"vline": axes.get_xaxis_transform(), "hline": axes.get_yaxis_transform()}
        return axes.plot(
            *_flat(mark),
            linestyle=look.dashes,
            marker=look.marker if mark.options["dots"] else None,
            transform=spans.get(mark.kind, axes.transData),
            **dress,
        )[0]
    raise NotImplementedError(f"the peers cannot draw a mark of kind {mark.kind!r}")
