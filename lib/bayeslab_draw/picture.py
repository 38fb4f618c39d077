"""What a figure shows, as plain values: a picture has panels, and a panel has axes and marks."""

import base64
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bayeslab_draw import layout, svg_painter
from bayeslab_draw.panel import Axis, Panel

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["Axis", "Panel", "Picture"]
Bundle = tuple[dict[str, Any], dict[str, Any]]


class Picture:
    """Panels side by side. As the last line of a cell, it shows itself.

    `alt` says what the figure shows, for a reader who cannot see it. `caption` holds the key
    numbers, which an explorer prints under the picture.
    """

    def __init__(self, *panels: Panel, alt: str = "", caption: str = "") -> None:
        if not panels:
            raise ValueError("a picture needs at least one panel")
        for panel in panels:
            if not isinstance(panel, Panel):
                raise TypeError(
                    f"a picture holds panels, not a {type(panel).__name__}: write "
                    'Picture(Panel(Axis("x"), Axis("y"), mark, ...)), with a * before a list'
                )
        self.panels, self.alt, self.caption = panels, alt, caption

    def panels_to_keep(self) -> Sequence[Panel]:
        """The panels for a file or a saved notebook, where no control will move."""
        return self.panels

    def figure(self) -> "Figure":
        """A new matplotlib figure of this picture, with a pair of axes for each panel."""
        from bayeslab_draw import matplotlib_painter

        return matplotlib_painter.figure(layout.arrange(self.panels_to_keep()))

    def save(self, path: str | PathLike[str]) -> None:
        """Write a .pdf, .svg or .png file."""
        Path(path).expanduser().write_bytes(exported(self, kind_of(path)))

    def __repr__(self) -> str:
        return "\n".join(filter(None, [self.alt, self.caption])) or "Picture"

    def _repr_mimebundle_(self, **_: Any) -> Bundle:
        return bundle(self, self.alt, repr(self))

    def _svg(self) -> str:
        return svg_painter.document(layout.arrange(self.panels_to_keep()))


class Plotted(Picture):
    """A figure that a view drew with matplotlib itself. It has no panels of ours."""

    def __init__(self, figure: "Figure") -> None:
        self.panels, self.alt, self.caption, self._figure = (), "", "", figure

    def figure(self) -> "Figure":
        return self._figure

    def _svg(self) -> str:
        return exported(self, "svg").decode()


def as_picture(result: object) -> Picture:
    """What a view returned, as a picture. Anything else gets a sentence on what to write."""
    if isinstance(result, Picture):
        return result
    if "matplotlib.figure" in sys.modules:
        from matplotlib.figure import Figure

        if isinstance(result, Figure):
            return Plotted(result)
    if isinstance(result, Panel):
        raise TypeError("the view returned a Panel: end it with `return Picture(panel)`")
    found = "nothing" if result is None else f"an object of type {type(result).__name__}"
    raise TypeError(
        f"the view returned {found}. End it with `return Picture(...)`; or, with matplotlib, "
        "start with `fig, ax = plt.subplots()` and end with `return fig`, not `plt.show()`"
    )


def kind_of(path: str | PathLike[str]) -> str:
    kind = Path(path).suffix[1:].lower()
    if kind not in ("pdf", "svg", "png"):
        raise ValueError(f"the file's name must end in .pdf, .svg or .png, unlike {str(path)!r}")
    return kind


def kinds() -> list[str]:
    """The kinds of file that can be written here. A browser's Python has no matplotlib."""
    return ["pdf", "svg", "png"] if find_spec("matplotlib") else ["svg"]


def exported(picture: Picture, kind: str) -> bytes:
    if kind == "svg" and "png" not in kinds():
        return picture._svg().encode()
    from bayeslab_draw import matplotlib_painter

    return matplotlib_painter.exported(picture.figure(), kind, dpi=240)


def svg_address(picture: Picture) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(picture._svg().encode()).decode()


def bundle(picture: Picture, alt: str, text: str) -> Bundle:
    """The data and metadata of an output: the picture for people, the text for nbval."""
    if "png" not in kinds():
        kind, content = "image/svg+xml", picture._svg()
    else:
        from bayeslab_draw.matplotlib_painter import small_png

        kind, content = "image/png", base64.b64encode(small_png(picture.figure())).decode()
    return {kind: content, "text/plain": text}, {kind: {"alt": alt}}
