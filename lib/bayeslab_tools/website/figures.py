"""Runs inside a notebook as the site is built: pictures become HTML, and explorers frames."""

import json
import time
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
from IPython import get_ipython
from IPython.display import display

from bayeslab_draw import layout, protocol, style, svg_painter
from bayeslab_draw.controls import Choice, Slider
from bayeslab_draw.dragging import Handle
from bayeslab_draw.explorer import Explorer
from bayeslab_draw.picture import Picture, Plotted, exported
from bayeslab_draw.ticks import round_places
from bayeslab_tools import edits

FOLDER = "_figures"
MOST_FRAMES = 61
_MAIN = (Slider, Handle, Choice)  # what can have ready-made frames, the best first
_SCREENS = (style.WIDTH, 320)  # a desk's, and a phone's
_PHONE = "screen and (max-width: 600px)"  # as in site.css


def take_over(site: str, way_up: str) -> None:
    """From now on, this kernel shows pictures and explorers as the site does."""
    figures = Figures(Path(site), way_up)
    shell = get_ipython()
    assert shell and shell.display_formatter
    shell.events.register("post_run_cell", lambda result: figures.time_cell(result.info.raw_cell))
    shell.display_formatter.mimebundle_formatter.for_type(
        Picture, lambda picture: {"text/html": figures.still(picture, picture.alt)}
    )
    shell.display_formatter.ipython_display_formatter.for_type(
        Explorer, lambda explorer: figures.show(explorer)
    )


def embedded(data: Any, attributes: str = "") -> str:
    text = json.dumps(data).replace("<", r"\u003c")
    return f'<script type="application/json" {attributes}>{text}</script>'


class Figures:
    """Writes files into `site`, and the HTML for a page from which `way_up` leads to the top."""

    def __init__(self, site: Path, way_up: str) -> None:
        self._site, self._way_up = site, way_up
        (site / FOLDER).mkdir(parents=True, exist_ok=True)
        self._seconds: dict[str, float] = {}  # by a cell's source, the processor time that it took
        self._clock = time.process_time()

    def time_cell(self, source: str) -> None:
        started, self._clock = self._clock, time.process_time()
        self._seconds[source] = self._clock - started

    def still(self, picture: Picture, alt: str) -> str:
        caption = f'<p class="caption">{escape(picture.caption)}</p>' if picture.caption else ""
        return self._panels(picture, alt) + caption

    def show(self, explorer: Explorer) -> None:
        """explorer_boxes.py finishes this output, since it knows the cell and what that needs."""
        frames = self.frames(explorer)
        still = f'<div class="still">{self.still(explorer.picture, explorer.alt)}</div>'
        main = explorer.controls.get(frames["main"])
        about = {
            "main": main and str(main.label),
            "controls": len(explorer.controls),
            "seconds": self._seconds,
        }
        display({"text/html": still + embedded(frames)}, metadata={"explorer": about}, raw=True)

    def frames(self, explorer: Explorer) -> dict[str, Any]:
        """Python's answer to each move of the main control alone, for explorers.js."""
        controls, start = explorer.controls, dict(explorer.state)
        main = next((n for kind in _MAIN for n in controls if isinstance(controls[n], kind)), "")
        side = "xy".index(controls[main].moves[-1]) if type(controls.get(main)) is Handle else None
        stops = _stops(controls[main], start[main], side) if main else []
        answers = []
        for state in [*(start | {main: stop} for stop in stops if stop != start[main]), start]:
            explorer.move(state)
            answers.append([protocol.answer(explorer, {"screen": s}) for s in _SCREENS])
        layouts = []
        for screen, (*others, opening) in zip(_SCREENS, zip(*answers)):
            stored: set[str] = set()
            files = {"opening": self._pack([opening], stored), "others": self._pack(others, stored)}
            layouts.append(files | {"screen": screen})
        introduction = protocol.introduction(explorer) | {"kinds": ["svg"], "name": "no-still"}
        return {"introduction": introduction, "main": main, "side": side, "layouts": layouts}

    def _pack(self, answers: list[protocol.Message], stored: set[str]) -> str:
        """A script of these frames, in which a layer that holds still is stored once."""
        layers: dict[str, str] = {}
        for panel in (panel for answer in answers for panel in answer.get("panels", [])):
            layers |= {name: text for name, text in panel["layers"] if name not in stored}
            panel["layers"] = [[name] for name, _ in panel["layers"]]
        stored.update(layers)
        content = json.dumps({"frames": answers, "layers": layers}, separators=(",", ":"))
        return self._file(f"document.currentScript.frames = {content};".encode(), "js")

    def _panels(self, picture: Picture, alt: str) -> str:
        if isinstance(picture, Plotted):
            address = self._way_up + self._file(exported(picture, "svg"), "svg")
            image = f'<img src="{address}" alt="{escape(alt)}">'
            return f'<div class="panels"><picture style="--share: 1">{image}</picture></div>'
        parts: list[str] = []
        wide, narrow = (layout.arrange(picture.panels, layout.width_for(s)) for s in _SCREENS)
        for frame, alone in zip(wide, narrow):
            source = f'<source media="{_PHONE}" {self._attributes("srcset", alone)}>'
            words = "" if parts else escape(alt)  # the first panel's speaks for them all
            image = f'<img {self._attributes("src", frame)} alt="{words}" loading="lazy">'
            share = frame.width / sum(each.width for each in wide)
            parts.append(f'<picture style="--share: {share}">{source}{image}</picture>')
        return f'<div class="panels">{"".join(parts)}</div>'

    def _attributes(self, key: str, frame: layout.Frame) -> str:
        drawing = svg_painter.document([frame], themed=True)
        address = self._way_up + self._file(drawing.encode(), "svg")
        return f'{key}="{address}" width="{frame.width}" height="{frame.height}"'

    def _file(self, content: bytes, kind: str) -> str:
        name = f"{FOLDER}/{edits.digest(content)}.{kind}"
        (self._site / name).write_bytes(content)
        return name


def _stops(control: Any, start: Any, side: int | None) -> list[Any]:
    """The states to draw. A handle that moves both ways goes up and down."""
    if side is None:
        return _spread(len(control.values), start)
    low, high = control.ranges[side]
    places = {start[side], *round_places(low, high, MOST_FRAMES - 2).round(12).tolist()}
    return [[*start[:side], at, *start[side + 1 :]] for at in sorted(places) if low <= at <= high]


def _spread(count: int, start: int) -> list[int]:
    """Every position of a slider; or, of a long one, an even choice with its ends and start."""
    if count <= MOST_FRAMES:
        return list(range(count))
    return sorted({start, *np.linspace(0, count - 1, MOST_FRAMES - 1).round().astype(int).tolist()})
