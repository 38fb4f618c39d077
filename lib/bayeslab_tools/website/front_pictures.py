"""The front page's pictures, cut from those that figures.py drew for the lessons."""

import base64
import dataclasses
import json
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from bs4 import Tag
from markupsafe import Markup
from nbformat import NotebookNode

from bayeslab_tools import edits
from bayeslab_tools.website import figures, markdown
from bayeslab_tools.website.contents import Listed

_SVG = "http://www.w3.org/2000/svg"
_PNG = "data:image/png;base64,"
_CARD = re.compile(r"card(?:-panel-([1-9]))?")


@dataclasses.dataclass(frozen=True)
class Opening:
    """The live picture at the top."""

    html: Markup
    lesson: Listed
    words: str  # in place of its caption, if the cell's `bayeslab.front_page` has any


def opening(lessons: list[Listed]) -> Opening | None:
    """The first explorer tagged `front-page`, or else the first, with only its main control."""
    shown = [(lesson, cell) for lesson in lessons for cell in lesson.page.cells]
    shown.sort(key=lambda pair: "front-page" not in pair[1].metadata.get("tags", []))
    for lesson, cell in shown:
        for box in _selected(cell, ".explorer"):
            if html := _with_main_control(box):
                words = cell.metadata.get("bayeslab", {}).get("front_page", "")
                return Opening(Markup(html), lesson, str(words))
    return None


def card(lesson: Listed, site: Path) -> str | None:
    """The address of a small picture: from the cell tagged `card`, or else the lesson's first."""
    for cell in sorted(lesson.page.cells, key=lambda cell: _card_panel(cell) is None):
        if panels := list(_selected(cell, ".panels picture, :root:is(img)")):
            panel = panels[min(_card_panel(cell) or 1, len(panels)) - 1]
            if source := panel.find("source"):
                return _without_words(str(source["srcset"]), site)
            address = str((panel.find("img") or panel)["src"])  # drawn by matplotlib
            if address.startswith(_PNG):  # in a file, so that it does not delay the page
                return _written(base64.b64decode(address.removeprefix(_PNG)), "png", site)
            return address
    return None


def _card_panel(cell: NotebookNode) -> int | None:
    tags = filter(None, map(_CARD.fullmatch, cell.metadata.get("tags", [])))
    return next((int(tag[1] or 1) for tag in tags), None)


def _selected(cell: NotebookNode, selector: str) -> Iterator[Tag]:
    for output in cell.get("outputs", []):
        yield from markdown.parsed(output.get("data", {}).get("text/html", "")).select(selector)


def _with_main_control(box: Tag) -> str | None:
    """No Python is needed, since that control has ready-made frames."""
    about, still = json.loads(str(box.select("script")[0].string)), box.select(".still")[0]
    if not about["main"] or about["side"] is not None:  # a handle may be on a panel that is cut
        return None
    controls = about["introduction"]["controls"]
    main = next(control for control in controls if control["name"] == about["main"])
    about["introduction"]["controls"] = [main | {"play": True}]
    for panel in still.select("picture")[1:]:
        panel.extract()
    for source in still.select("source"):  # the layout for a phone suits this column too
        del source["media"]
    for image in still.select("img"):
        del image["loading"]
    return (
        f'<div class="explorer" data-cell="0" data-number="0">{still}{figures.embedded(about)}'
        '<p class="limit" hidden></p></div>'
        + figures.embedded({"cells": [], "python": None}, 'id="explorers-setup"')
    )


def _without_words(address: str, site: Path) -> str:
    """Write a copy of the panel that has only what is inside its axes."""
    ElementTree.register_namespace("", _SVG)
    picture = ElementTree.parse(site / address).getroot()
    frame = picture.findall(f"{{{_SVG}}}g")[0]
    marks = frame.findall(f"{{{_SVG}}}svg")
    if not marks:
        return address
    frame[:] = marks
    for group in list(frame.iter()):
        group[:] = [part for part in group if part.tag != f"{{{_SVG}}}text"]
    box = marks[0].attrib
    view = " ".join(box[side] for side in ("x", "y", "width", "height"))
    picture.attrib.update(viewBox=view, width=box["width"], height=box["height"])
    return _written(ElementTree.tostring(picture), "svg", site)


def _written(content: bytes, kind: str, site: Path) -> str:
    name = f"{figures.FOLDER}/{edits.digest(content)}.{kind}"
    (site / figures.FOLDER).mkdir(exist_ok=True)
    (site / name).write_bytes(content)
    return name
