"""Record the README's animation: lesson 03's explorer, in JupyterLab, under a real mouse.

Run it as `PYTHONPATH=tests .venv/bin/python docs/record_animation.py`.
"""

import io
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat
from PIL import Image, ImageDraw

from support import jupyterlab_driver
from support.lessons import LESSONS, NOTEBOOKS

ANIMATION = Path(__file__).with_name("explorer.gif")
POINTER = [(0, 0), (0, 21), (5, 16), (9, 24), (12, 22), (9, 15), (15, 15)]
Place = tuple[float, float]


def drags(explorer: Any) -> Iterator[list[Place]]:
    """Take the degree down and then up to 20, and move one example up and down."""
    slider = explorer.sliders.first
    box, last = slider.bounding_box(), int(slider.get_attribute("max"))
    now, thumb = int(slider.input_value()), 16
    steps = [*range(now, 0, -1), *range(20)]
    middle = box["y"] + box["height"] / 2
    yield [(box["x"] + thumb / 2 + (box["width"] - thumb) * at / last, middle) for at in steps]
    grip = explorer.grips.first.bounding_box()
    x, y = grip["x"] + grip["width"] / 2, grip["y"] + grip["height"] / 2
    yield [(x, y - 60 * math.sin(2 * math.pi * at / 24)) for at in range(25)]


def frame(explorer: Any, pointer: Place) -> Image.Image:
    explorer.page.wait_for_timeout(400)
    box = explorer.node.bounding_box()
    image = Image.open(io.BytesIO(explorer.page.screenshot(clip=box))).convert("RGB")
    x, y = pointer[0] - box["x"], pointer[1] - box["y"]
    ImageDraw.Draw(image).polygon([(x + dx, y + dy) for dx, dy in POINTER], "black", "white")
    return image


def recorded() -> list[Image.Image]:
    cells = nbformat.read(LESSONS["03"], as_version=4).cells
    index = next(at for at, cell in enumerate(cells) if "def degree_explorer" in cell.source)
    frames = []
    with (
        tempfile.TemporaryDirectory() as folder,
        jupyterlab_driver.Server(Path(folder), NOTEBOOKS) as lab,
        jupyterlab_driver.chromium() as browser,
        lab.open(browser, LESSONS["03"].name, size=(1380, 1100)) as tab,
    ):
        tab.run_all()
        explorer, mouse = tab.explorer(index), tab.page.mouse
        tab.page.wait_for_timeout(2000)
        for places in drags(explorer):
            mouse.move(*places[0])
            mouse.down()
            for place in places:
                mouse.move(*place)
                frames.append(frame(explorer, place))
            mouse.up()
            frames += [frames[-1]] * 6
    return frames


if __name__ == "__main__":
    images = recorded()
    palette = images[-1].quantize(255, Image.Quantize.MAXCOVERAGE)
    first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
    first.save(ANIMATION, save_all=True, append_images=rest, duration=110, loop=0)
