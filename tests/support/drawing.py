"""Checks on a picture as each painter paints it, and settings at which to try an explorer."""

import base64
import io
import itertools
import re
from xml.etree import ElementTree

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import Collection, LineCollection
from matplotlib.colors import to_hex
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.text import Text
from PIL import Image
from scipy.spatial import KDTree

from bayeslab import Handle, NewSample, Number, Points
from bayeslab_draw import layout, protocol, style, svg_painter

NEAR = 0.3  # pixels


def painted(picture):
    """The SVG of each panel, as a list of layers: the marks, and last the axes."""
    return [svg_painter.layers(frame) for frame in layout.arrange(picture.panels)]


def sent(explorer):
    """The same for an explorer, as a browser that has no layers yet would get them."""
    return [[text for _, text in p["layers"]] for p in protocol.answer(explorer, {})["panels"]]


def axes_of(picture):
    return [layers[-1] for layers in painted(picture)]


def pixels(picture):
    canvas = FigureCanvasAgg(picture.figure())
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[..., :3]


def inside_axes(picture, image):
    left = 0
    for frame in layout.arrange(picture.panels):
        x, y, width, height = frame.box
        yield image[y : y + height - 2, left + x + 2 : left + x + width]
        left += frame.width


def values_to_try(control):
    """A few values of any control, with two extremes first and last."""
    if isinstance(control, Handle):
        sides = [np.linspace(*control.ranges["xy".index(name)], 5) for name in control.moves]
        if len(sides) == 1:
            return sides[0].tolist()
        return list(itertools.product(*(side[::2].tolist() for side in sides)))
    if isinstance(control, Points):
        return list(_points_to_try(control))
    if isinstance(control, Number):
        low = control.start - 1e3 if control.low is None else control.low
        return [low, control.start, control.start + 1e3 if control.high is None else control.high]
    last = 3 if isinstance(control, NewSample) else len(control.values) - 1
    return [control.values[at] for at in np.unique(np.linspace(0, last, 7).round().astype(int))]


def _points_to_try(control):
    rng, start = np.random.default_rng(0), control.value(control.start)
    low, high = np.transpose(control.ranges)

    def anywhere(count):
        places, step = rng.uniform(low, high, (count, 2)), np.array(control.steps)
        if step.all():
            places = step * np.clip(np.round(places / step), np.ceil(low / step), high // step)
        labels = rng.integers(max(len(control.classes), 1), size=(count, 1))
        return np.hstack([places, labels])[:, : start.shape[1]]

    if "remove" in control.can:
        yield from (start[:0], start[:1])
    if "relabel" in control.can:
        for labels in (0, (start[:, 2] + (np.arange(len(start)) == 0)) % 2):
            yield np.column_stack([start[:, :2], labels + 0 * start[:, 2]])
    if "move" in control.can and len(start):
        for place in (low, high, start[-1, :2], anywhere(1)[0, :2]):
            moved = start.copy()
            moved[0, :2] = place
            yield moved
    if "add" in control.can:
        for count in (1, 3, min(control.most - len(start), 40)):
            yield np.vstack([start, anywhere(count)])[: control.most]


def settings(explorer):
    """Each control alone through its range, every combination of ends, and some in between."""
    start = {name: each.value(each.start) for name, each in explorer.controls.items()}
    values = {name: values_to_try(each) for name, each in explorer.controls.items()}
    for name in values:
        yield from (start | {name: value} for value in values[name])
    for ends in itertools.product(*((each[0], each[-1]) for each in values.values())):
        yield dict(zip(values, ends))
    rng = np.random.default_rng(0)
    for _ in range(10):
        yield {name: each[rng.integers(len(each))] for name, each in values.items()}


def assert_words_fit(picture):
    figure = picture.figure()
    FigureCanvasAgg(figure)
    figure.draw_without_rendering()
    texts = [*figure.texts, *(text for legend in figure.legends for text in legend.get_texts())]
    for axes in figure.axes:
        texts += [axes.xaxis.label, axes.yaxis.label]
        texts += [*axes.get_xticklabels(), *axes.get_yticklabels()]
        for text in axes.texts:
            box = text.get_window_extent()
            assert all(axes.bbox.padded(3).contains(*corner) for corner in box.corners()), text
    boxes = [(text.get_text(), text.get_window_extent()) for text in texts if text.get_text()]
    for words, box in boxes:
        assert all(figure.bbox.contains(*corner) for corner in box.corners()), f"clipped: {words}"
    for (words, box), (other_words, other) in itertools.combinations(boxes, 2):
        assert not box.padded(-1).overlaps(other.padded(-1)), f"{words!r} hits {other_words!r}"


def assert_painters_agree(picture, svg=None):
    """Read the SVG's text back, and compare each mark with matplotlib's artist for it."""
    figure, left = picture.figure(), 0
    frames = layout.arrange(picture.panels_to_keep())
    svg = svg or [svg_painter.layers(frame) for frame in frames]
    for frame, axes, layers in zip(frames, figure.axes, svg, strict=True):
        artists = {child.get_gid(): child for child in axes.get_children()}
        for order, (mark, layer) in enumerate(zip(frame.panel.marks, layers[:-1], strict=True)):
            node, artist = ElementTree.fromstring(layer), artists.get(f"mark-{left}-{order}")
            x, y, width, height = (float(node.get(key)) for key in ("x", "y", "width", "height"))
            assert np.allclose(
                axes.bbox.bounds, (left + x, style.HEIGHT - y - height, width, height)
            )
            assert (artist is None) == (len(node) == 0)
            if artist:
                try:
                    _Comparison(node, artist, axes).run()
                except AssertionError as error:
                    raise AssertionError(f"mark {order}, {mark.kind} {mark.label!r}") from error
        _compare_axes(ElementTree.fromstring(f"<g>{layers[-1]}</g>"), axes, left)
        left += frame.width
    written = [text.get_text() for legend in figure.legends for text in legend.get_texts()]
    legends = [ElementTree.fromstring(f"<g>{layers[-1]}</g>")[-1] for layers in svg]
    assert written == [text.text for legend in legends for text in legend.iter("text")]


def _compare_axes(node, axes, left):
    _, across, up, labels = node[0]
    for side, (texts, axis) in enumerate(((across, axes.xaxis), (up, axes.yaxis))):
        theirs = [(tick.get_text(), tick.get_position()[side]) for tick in axis.get_ticklabels()]
        assert [text.text for text in texts] == [words for words, _ in theirs if words]
        for text, at in zip(texts, (at for words, at in theirs if words)):
            ours = (left + float(text.get("x")), style.HEIGHT - float(text.get("y")))[side]
            assert abs(ours - axes.transData.transform((at, at))[side]) <= 0.51
    named = [words for words in (axes.get_xlabel(), axes.get_ylabel()) if words]
    assert [text.text for text in labels.iter("text")][: len(named)] == named


def pen_places(path):
    """Where the pen stops in each part of an SVG path. Arcs are passed over."""
    parts, pen = [], np.zeros(2)
    for letter, numbers in re.findall(r"([A-Za-z])([^A-Za-z]*)", path):
        values = np.array(re.findall(r"-?[\d.]+", numbers), dtype=float)
        if letter in "VH":
            places = [np.where([letter == "H", letter == "V"], values[0], pen)]
        elif letter in "Mml":
            places = values.reshape(-1, 2)
            places = places if letter == "M" else pen + places.cumsum(axis=0)
        else:
            continue
        if letter == "M":
            parts.append([])
        parts[-1].extend(places)
        pen = parts[-1][-1]
    return [np.array(part) for part in parts]


class _Comparison:
    """Places are in pixels from the bottom left of the figure, as matplotlib has them."""

    def __init__(self, node, artist, axes):
        self.group, self.artist, self.box = node[0], artist, axes.bbox
        self.fine = float(node.get("viewBox").split()[2]) / float(node.get("width"))

    def run(self):
        artist, group = self.artist, self.group
        if isinstance(artist, AxesImage):
            png = base64.b64decode(group[0].get("href").partition(",")[2])
            ours = np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"))
            assert artist.origin == "lower" and np.array_equal(ours[::-1], artist.get_array())
            assert ("style" in group[0].attrib) == (artist.get_interpolation() == "nearest")
        elif isinstance(artist, Text):
            texts = list(group.iter("text"))
            assert [text.text for text in texts] == artist.get_text().split("\n")
            places = self.shown([(float(t.get("x")), float(t.get("y"))) for t in texts])
            theirs = artist.get_transform().transform(artist.get_position())
            assert np.allclose(places.mean(axis=0), theirs, atol=NEAR)
        elif isinstance(artist, Line2D):
            places = self.theirs(artist.get_xydata())
            if artist.get_linestyle() != "None":
                look = artist.get_color(), artist.get_alpha(), artist.get_linewidth()
                self.line(group[0], [places], *look, artist.is_dashed())
            if artist.get_marker() != "None":
                self.dots(group[-1], places)
        elif isinstance(artist, LineCollection):
            colour, dashed = artist.get_color()[0], artist.get_linestyle()[0][1] is not None
            curves = [self.theirs(path.vertices) for path in artist.get_paths()]
            self.line(group[0], curves, colour, colour[3], artist.get_linewidth()[0], dashed)
        else:
            assert isinstance(artist, Collection)
            self.area(group[0], artist)

    def shown(self, places):
        return np.reshape(places, (-1, 2)) / self.fine * (1, -1) + (self.box.x0, self.box.y1)

    def ours(self, node):
        return [
            self.shown(part) for path in node.iter("path") for part in pen_places(path.get("d"))
        ]

    def theirs(self, places):
        with np.errstate(all="ignore"):
            return self.artist.get_transform().transform(places)

    def same_corners(self, ours, theirs):
        for one, other in ((ours, theirs), (theirs, ours)):
            assert not len(self.strays(one, other))

    def strays(self, parts, others):
        """The places of `parts` that show, and that are not among those of `others`."""
        places, others = (np.vstack([np.empty((0, 2)), *each]) for each in (parts, others))
        low, high = self.box.padded(1).get_points()
        places = places[((places >= low) & (places <= high)).all(axis=1)]
        gaps, _ = KDTree(others[np.isfinite(others).all(axis=1)]).query(places)
        return places[gaps >= NEAR]

    def same_ink(self, colour, alpha, their_alpha):
        assert self.group.get("color").lower() == to_hex(colour)
        assert abs(float(alpha) - their_alpha) < 1e-4

    def line(self, node, curves, colour, alpha, width, dashed):
        self.same_ink(colour, node.get("stroke-opacity"), alpha)
        assert abs(float(node.get("stroke-width")) / self.fine - width * style.DPI / 72) < 0.02
        assert ("stroke-dasharray" in node.attrib) == dashed
        ours = self.ours(node)
        for one, other in ((ours, curves), (curves, ours)):
            # The SVG leaves out slight corners, so a place need only lie along the other's line.
            strays = self.strays(self.stretches(one, 0.5), self.stretches(other, 0.5))
            first, _, last = (places @ (1, 1j) for places in self.stretches(other, 2))
            run = last - first
            for some in np.array_split(strays @ (1, 1j), 1 + len(strays) // 100):
                offset = some[:, None] - first
                share = (offset * run.conj()).real / (np.abs(run) ** 2 + 1e-12)
                gaps = np.abs(offset - share.clip(0, 1) * run).min(axis=1, initial=np.inf)
                assert (gaps < NEAR).all()

    def stretches(self, curves, margin):
        """The start, middle and end of what shows of each step: so slopes and gaps count too."""
        low, high = self.box.padded(margin).get_points()
        start = np.vstack([np.empty((0, 2)), *(curve[:-1] for curve in curves)])
        step = np.vstack([np.empty((0, 2)), *(np.diff(curve, axis=0) for curve in curves)])
        with np.errstate(all="ignore"):
            shares = np.sort([(low - start) / step, (high - start) / step], axis=0)
        enter, leave = shares[0].max(axis=1).clip(0, None), shares[1].min(axis=1).clip(None, 1)
        shows = enter < leave
        enter, leave = enter[shows, None], leave[shows, None]
        return [start[shows] + at * step[shows] for at in (enter, (enter + leave) / 2, leave)]

    def dots(self, node, places):
        artist, parts = self.artist, self.ours(node)
        self.same_ink(artist.get_color(), node.get("fill-opacity"), artist.get_alpha())
        self.same_corners([part[:1] for part in parts], [places])
        assert (node.get("fill") == "none") == (artist.get_markerfacecolor() == "none")
        size = artist.get_markersize() * style.DPI / 72
        edge = artist.get_markeredgewidth() * style.DPI / 72
        pen, marker = float(node.get("stroke-width")) / self.fine, MarkerStyle(artist.get_marker())
        assert abs(pen - edge - size * ("fill" not in node.attrib)) < 0.02
        if parts and marker.get_marker() not in ("o", "."):
            corners = size * marker.get_transform().transform(marker.get_path().vertices)
            gaps, _ = KDTree(parts[0] - parts[0][0]).query(corners)
            assert gaps.max() < NEAR

    def area(self, node, artist):
        colour = artist.get_facecolor()[0]
        self.same_ink(colour, node.get("fill-opacity"), colour[3])
        assert (self.group.find("pattern") is None) == (artist.get_hatch() is None)
        ours = self.ours(node)
        theirs = [self.theirs(path.vertices) for path in artist.get_paths()]
        self.same_corners(
            *([np.clip(part, *self.box.get_points()) for part in each] for each in (ours, theirs))
        )
