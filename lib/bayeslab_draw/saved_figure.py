"""An explorer's picture as a file that can stand alone: it has a name, and states its setting."""

import html
import re
import textwrap
from pathlib import PurePosixPath

from bayeslab_draw import style
from bayeslab_draw.controlled_view import ControlledView
from bayeslab_draw.controls import NewSample
from bayeslab_draw.picture import Picture, exported, kinds

_WORDS_IN_A_NAME = 8
_LETTERS_PER_INCH = 10
_LINE_INCHES = 0.24
_POINTS = 11


def name(explorer: ControlledView, path: str | None, heading: str | None) -> str:
    """From the notebook or page that it is on, and the heading above it or else its own title."""
    titles = [heading, *(panel.title for panel in explorer.picture.panels), explorer.alt]
    title = next(filter(None, titles), "").lower().replace("'", "")
    words = re.findall(r"[^\W_]{1,20}", re.sub(r"^\W*explore:", "", title))[:_WORDS_IN_A_NAME]
    lesson = "" if not path or path.endswith("/") else PurePosixPath(path).stem
    return "_".join(filter(None, [lesson, "-".join(words) or "figure"]))


def setting(explorer: ControlledView) -> str:
    samples = [
        f"sample: {control.say(explorer.state[name])}"
        for name, control in explorer.controls.items()
        if isinstance(control, NewSample)
    ]
    return ", ".join(filter(None, [explorer.setting_in_words(), *samples]))


def content(explorer: ControlledView, kind: str) -> bytes:
    picture, words = explorer.current_picture(), setting(explorer)
    if not words:
        return exported(picture, kind)
    words = "".join(filter(str.isprintable, " ".join(f"Setting: {words}".split())))
    if kind == "svg" and "png" not in kinds():
        return _plain_svg(picture, words)
    return _by_matplotlib(picture, words, kind)


def _by_matplotlib(picture: Picture, words: str, kind: str) -> bytes:
    from matplotlib.transforms import Bbox

    from bayeslab_draw import matplotlib_painter

    figure = picture.figure()
    width, height = figure.get_size_inches()
    lines = textwrap.wrap(words, max(1, int(_LETTERS_PER_INCH * width)))
    note = figure.text(0.01, -0.05 / height, "\n".join(lines), va="top", in_layout=False)
    note.set(fontsize=_POINTS, color=style.INK, parse_math=False)
    try:
        taller = Bbox([[0, -_LINE_INCHES * len(lines) - 0.06], [width, height]])
        return matplotlib_painter.exported(figure, kind, dpi=240, inches=taller)
    finally:
        note.remove()  # a figure that the view drew itself is still on show


def _plain_svg(picture: Picture, words: str) -> bytes:
    lines = textwrap.wrap(words, _LETTERS_PER_INCH * style.WIDTH // style.DPI)
    pitch = _LINE_INCHES * style.DPI
    size = f"0 0 {style.WIDTH} {style.HEIGHT + pitch * (len(lines) + 0.4):.0f}"
    texts = "".join(
        f'<text x="10" y="{style.HEIGHT + pitch * at:.0f}">{html.escape(line)}</text>'
        for at, line in enumerate(lines, start=1)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{style.WIDTH}" viewBox="{size}">'
        f'<rect width="100%" height="100%" fill="#fff"/>{exported(picture, "svg").decode()}'
        f'<g font-family="sans-serif" font-size="{_POINTS * style.DPI / 72:.1f}" '
        f'fill="{style.INK}">{texts}</g></svg>'
    ).encode()
