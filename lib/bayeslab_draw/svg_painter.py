"""Paint a laid-out panel as SVG, with numpy alone. All that is live is painted here.

Each part has its role as a class and its colour as `currentColor`, which a dark page can change.
"""

import base64
import html
import math
import re
import struct
import zlib
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from bayeslab_draw import ink, layout, style, svg_paths
from bayeslab_draw.arguments import Floats
from bayeslab_draw.layout import Box, Frame
from bayeslab_draw.marks import Mark

FINE = 5  # units to a pixel inside the axes, so that places can be whole numbers
_PIXELS = style.DPI / 72  # to a point
_UNITS = FINE * _PIXELS
_MARGIN = 40 * FINE
_DASHES = {"dashed": (3.7, 1.6), "dashdot": (6.4, 1.6, 1, 1.6), "dotted": (1, 1.65)}
_DASHES |= {"--": _DASHES["dashed"], "-.": _DASHES["dashdot"], ":": _DASHES["dotted"]}
_RISING, _FALLING = "M0 20 20 0M-5 5 5-5M15 25 25 15", "M0 0 20 20M-5 15 5 25M15-5 25 5"
_HATCHES = {"//": _RISING, "\\\\": _FALLING, "xx": _RISING + _FALLING, "--": "M0 5H20M0 15H20"}
_HATCHES[".."] = "M5 4v2M15 4v2M0 14v2M10 14v2M20 14v2"
_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
_FONT = "DejaVu Sans,Verdana,sans-serif"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def document(frames: Sequence[Frame], themed: bool = False) -> str:
    """A whole SVG file: the frames in a row, on white. If `themed`, it is dark on a dark page."""
    left, parts = 0, []
    if themed:
        paper = f".sheet{{fill:{style.DARK_PAPER}}}.paper{{color:{style.DARK_PAPER}}}"
        rules = paper + dark_rules()
        parts.append(f"<style>@media screen and (prefers-color-scheme:dark){{{rules}}}</style>")
    for frame in frames:
        parts.append(f'<g transform="translate({left})">{"".join(layers(frame))}</g>')
        left += frame.width
    height = frames[0].height
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left}" height="{height}" '
        f'viewBox="0 0 {left} {height}">'
        f'<path class="sheet" d="M0 0H{left}V{height}H0z" fill="#fff"/>'
        f"{''.join(parts)}</svg>"
    )


def dark_rules(within: str = "") -> str:
    """The style sheet for a dark page, for pictures inside what the selector `within` finds."""
    colours = {f"role-{role.replace(' ', '-')}": to for role, to in style.DARK_COLOURS.items()}
    colours["ink"] = style.DARK_INK
    rules = "".join(f"{within} .{name}{{color:{colour}}}" for name, colour in colours.items())
    # A wash is a PNG. This turns its dark colours light, and keeps their hues.
    return f"{rules}{within} .wash{{filter:invert(1) hue-rotate(180deg)}}"


def layers(frame: Frame, last: dict[Hashable, str] | None = None) -> list[str]:
    """One for each mark, and last the axes and their words.

    A move leaves most layers as they were. Pass the same `last` each time, to paint only the rest.
    """
    panel, last = frame.panel, {} if last is None else last
    stage = frame.box, repr((panel.x, panel.y)), *style.LOOKS.values()
    now: dict[Hashable, str] = {}
    painted = []
    for mark in panel.marks:
        key: Hashable = stage, _look(mark), mark.y.shape, mark.x.tobytes(), mark.y.tobytes()
        painted.append(now.setdefault(key, last.get(key) or _layer(mark, frame)))
    legend = [_look(mark) for column in frame.legend for mark in column]
    key = stage, frame.width, frame.legend_top, *frame.title, *legend
    painted.append(now.setdefault(key, last.get(key) or _axes(frame) + _legend(frame)))
    last.clear()
    last.update(now)
    return painted


def _look(mark: Mark) -> Hashable:
    return mark.kind, mark.role, str(mark.label), mark.y.ndim, *map(str, mark.options.values())


def _layer(mark: Mark, frame: Frame) -> str:
    left, top, width, height = frame.box
    with np.errstate(all="ignore"):
        shapes = _coloured(mark, _mark(mark, frame)) if mark.y.size else ""
    return (  # a nested picture clips what it holds, and needs no id to do so
        f'<svg x="{left}" y="{top}" width="{width}" height="{height}" '
        f'viewBox="0 0 {FINE * width} {FINE * height}">{shapes}</svg>'
    )


def _coloured(mark: Mark, shapes: str) -> str:
    role = mark.role.replace(" ", "-")
    return f'<g class="role-{role}" color="{style.look(mark.role).colour}">{shapes}</g>'


def _mark(mark: Mark, frame: Frame) -> str:
    size = width, height = FINE * frame.box.width, FINE * frame.box.height
    if mark.kind in ("shade", "regions"):
        return _wash(mark, size)
    x = mark.x if mark.kind in ("hline", "message") else frame.panel.x.share(mark.x)
    y = mark.y if mark.kind in ("vline", "message") else frame.panel.y.share(mark.y)
    x, y = width * x, height * (1 - y)
    if mark.kind in ("text", "message"):
        return _words(mark, x[0], y[0], frame.box) if np.isfinite(x[0] + y[0]) else ""
    if mark.kind == "bars":
        half = mark.options["width"] / 2
        sides = [width * frame.panel.x.share(mark.x[0] + step) for step in (-half, half)]
        edges = np.clip([*sides, *y], -_MARGIN, max(size) + _MARGIN)
        return _fill(mark, svg_paths.rectangles(*edges[:, ~np.isnan(edges).any(axis=0)]))
    if mark.kind == "band":
        edges = np.clip(np.stack([x, y], axis=-1), -100 * height, 100 * height)
        known = ~np.isnan(edges).any(axis=(0, 2))
        runs = np.flatnonzero(np.diff(known, prepend=False, append=False)).reshape(-1, 2)
        shapes = (np.vstack([edges[0, a:b], edges[1, a:b][::-1]]) for a, b in runs)
        return _fill(mark, "".join(map(svg_paths.outline, shapes)))
    places, shapes_drawn = np.stack([x, y], axis=-1), ""
    if stroke := ink.stroke(mark):
        rows = places.reshape(-1, *places.shape[-2:])
        if stroke.alpha == 1 and rows.shape[1] == 2:  # strokes, as one line with gaps
            rows = np.pad(rows, [(0, 0), (0, 1), (0, 0)], constant_values=np.nan).reshape(1, -1, 2)
        paths = [svg_paths.curve(row, size, _MARGIN) for row in rows]
        shapes_drawn = _stroke(stroke, paths, capped=mark.y.ndim == 1)
    if dots := ink.dots(mark):
        places = places.reshape(-1, 2)
        near = ((places > -_MARGIN) & (places < np.add(size, _MARGIN))).all(axis=1)
        shapes_drawn += _dots(dots, places[near])
    return shapes_drawn


def _stroke(stroke: ink.Stroke, paths: list[str], capped: bool = True) -> str:
    width = stroke.width * _UNITS
    pattern = " ".join(f"{width * part:.0f}" for part in _DASHES.get(stroke.dashes, ()))
    ends = (
        f'stroke-dasharray="{pattern}"'
        if pattern
        else ('stroke-linecap="square"' if capped else "")
    )
    # Faint curves are stroked one by one, so that they darken where they cross.
    path = ('"/><path d="' if stroke.alpha < 1 else "").join(paths)
    return (
        f'<g fill="none" stroke="currentColor" stroke-width="{width:.1f}" stroke-linejoin="round" '
        f'stroke-opacity="{stroke.alpha:g}" {ends}><path d="{path}"/></g>'
    )


def _dots(dots: ink.Dots, places: Floats) -> str:
    size, edge = dots.size * _UNITS, dots.edge * _UNITS
    if dots.marker == "o" and dots.filled:  # a round pen put down once: a fifth of the text
        shape, look = "h0", f'stroke-width="{size + edge:.1f}" stroke-linecap="round"'
    else:
        shape = svg_paths.marker(dots.marker, size)
        look = f'stroke-width="{edge:.1f}" fill="{"currentColor" if dots.filled else "none"}"'
    path = svg_paths.stamps(places, shape, '"/><path d="' if dots.alpha < 1 else "")
    alpha = f'stroke-opacity="{dots.alpha:g}" fill-opacity="{dots.alpha:g}"'
    return f'<g stroke="currentColor" {look} {alpha}><path d="{path}"/></g>'


def _fill(mark: Mark, path: str) -> str:
    shape = f'<path fill="currentColor" fill-opacity="{mark.options["alpha"]:g}" d="{path}"/>'
    if not (hatch := ink.hatch(mark)):
        return shape
    name = f"hatch-{list(_HATCHES).index(hatch)}"
    return (
        f'{shape}<pattern id="{name}" width="20" height="20" patternUnits="userSpaceOnUse" '
        f'patternTransform="scale({FINE})"><path class="paper" color="#fff" stroke="currentColor" '
        f'stroke-width="1.7" stroke-linecap="round" fill="none" d="{_HATCHES[hatch]}"/></pattern>'
        f'<path fill="url(#{name})" d="{path}"/>'
    )


def _wash(mark: Mark, size: tuple[int, int]) -> str:
    """A PNG with a pixel for each cell of the grid. The browser stretches it."""
    palette, index = ink.wash(mark)
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", *index.shape[::-1], 8, 3, 0, 0, 0),  # 8 bits, a palette
        b"PLTE" + palette[:, :3].tobytes(),
        b"tRNS" + palette[:, 3].tobytes(),
        b"IDAT" + zlib.compress(np.pad(index[::-1], [(0, 0), (1, 0)]).tobytes(), 3),
        b"IEND",
    )
    png = b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )
    blocks = "" if mark.options.get("smooth") else 'style="image-rendering:pixelated" '
    return (
        f'<image class="wash" width="{size[0]}" height="{size[1]}" '
        f'preserveAspectRatio="none" {blocks}'
        f'href="data:image/png;base64,{base64.b64encode(png).decode()}"/>'
    )


def _words(mark: Mark, x: float, y: float, box: Box) -> str:
    lines = ink.lines_of(mark, box.width)
    points = style.LABEL_POINTS if mark.kind == "message" else style.TICK_POINTS
    pitch = 1.2 * points * _UNITS
    first = y - pitch * (len(lines) - 1) / 2
    text = "".join(_text(x, first + at * pitch, line) for at, line in enumerate(lines))
    anchor = _ANCHORS[mark.options.get("align", "center")]
    if mark.kind == "text":
        return _type(text, points * FINE, anchor)
    width = FINE * (max((layout.text_width(line, points) for line in lines), default=0) + 30)
    height = pitch * (len(lines) + 1)
    shape = f'x="{x - width / 2:.0f}" y="{y - height / 2:.0f}" width="{width:.0f}" '
    shape += f'height="{height:.0f}" rx="{15 * FINE}"'
    return (
        f'<rect {shape} class="paper" color="#fff" fill="currentColor"/>'
        f'<rect {shape} fill="none" stroke="currentColor" stroke-width="{_UNITS:.0f}"/>'
        f"{_inked(_type(text, points * FINE))}"
    )


def _axes(frame: Frame) -> str:
    panel, (left, top, width, height) = frame.panel, frame.box
    bottom, rules = top + height, ""
    across: list[tuple[Any, str]]
    up: list[tuple[Any, str]]
    across = [(left + width * panel.x.share(at), words) for at, words in frame.x_ticks.items()]
    up = [(bottom - height * panel.y.share(at), words) for at, words in frame.y_ticks.items()]
    if across:
        rules += f"M{left} {bottom}h{width}" + "".join(f"M{x:.1f} {bottom}v6" for x, _ in across)
    if up:
        rules += f"M{left} {top}v{height}" + "".join(f"M{left} {y:.1f}h-6" for y, _ in up)
    widest = max((layout.text_width(words, style.TICK_POINTS) for _, words in up), default=-12)
    under, beside = bottom + (56 if across else 22), left - 36 - widest
    labels = "".join(
        _text(left + width / 2, under + at * layout.LABEL_ROW, line)
        for at, line in enumerate(frame.x_label)
    )
    labels += f'<g transform="rotate(-90)">{_text(-top - height / 2, beside, panel.y.label)}</g>'
    title = "".join(
        _text(frame.width / 2, 23 + at * layout.TITLE_ROW, line)
        for at, line in enumerate(frame.title)
    )
    return _inked(
        f'<path d="{rules}" fill="none" stroke="currentColor" stroke-width="1.3"/>'
        + _type("".join(_text(x, bottom + 23, words) for x, words in across), style.TICK_POINTS)
        + _type("".join(_text(left - 12, y, words) for y, words in up), style.TICK_POINTS, "end")
        + _type(f'{labels}<g font-weight="bold">{title}</g>', style.LABEL_POINTS)
    )


def _legend(frame: Frame) -> str:
    widths = [layout.column_width(column) for column in frame.legend]
    x, keys, words = (frame.width - math.fsum(widths) + 18) / 2, "", ""
    for column, width in zip(frame.legend, widths):
        for row, mark in enumerate(column):
            y = frame.legend_top + layout.LEGEND_ROW * row + 15
            keys += _coloured(mark, _key(mark, FINE * np.array([[x, y], [x + 37, y]])))
            words += _text(x + 47, y, mark.label)
        x += width
    keys = f'<g transform="scale({1 / FINE})">{keys}</g>'
    return keys + _inked(_type(words, style.TICK_POINTS, "start"))


def _key(mark: Mark, ends: Floats) -> str:
    stroke, dots = ink.stroke(mark, key=True), ink.dots(mark, key=True)
    if not (stroke or dots):
        y, half = ends[:1, 1], 7.5 * FINE
        return _fill(mark, svg_paths.rectangles(ends[:1, 0], ends[1:, 0], y - half, y + half))
    line = _stroke(stroke, [svg_paths.stamps(ends[:1], f"h{37 * FINE}")]) if stroke else ""
    return line + (_dots(dots, ends.mean(axis=0, keepdims=True)) if dots else "")


def _text(x: float, middle: float, words: str) -> str:
    safe = html.escape(_NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", str(words)))
    return f'<text x="{x:.0f}" y="{middle:.0f}" dy=".33em">{safe}</text>' if words else ""


def _type(texts: str, points: float, anchor: str = "middle") -> str:
    font = f'font-family="{_FONT}" font-size="{points * _PIXELS:.1f}"'
    return f'<g {font} text-anchor="{anchor}" fill="currentColor">{texts}</g>'


def _inked(shapes: str) -> str:
    return f'<g class="ink" color="{style.INK}">{shapes}</g>'
