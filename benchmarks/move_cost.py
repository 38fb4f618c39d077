"""What a move costs Python, and what it sends, for every slider and handle in the course.

A move is one step from the opening setting. Its bytes are the JSON of the answer, with only the
layers that changed. When the hand rests, the still picture is sent too. The peer is the picture
as a 1500 by 600 JPEG of quality 85 in a data URL: the quickest way found to send pixels.
"""

import io
import json
import statistics
import sys
from pathlib import Path
from typing import Any

from PIL import Image

from bayeslab import Handle, Slider
from bayeslab_draw import protocol
from benchmarks import report

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.drawing import pixels  # noqa: E402
from support.lessons import LESSONS, load  # noqa: E402


def main() -> None:
    report.heading("A move: Python's time; kB for the move, with the still picture, and as a JPEG")
    rows = []
    for number in LESSONS:
        for explorer in load(number).explorers:
            for name, control in explorer.controls.items():
                if isinstance(control, Slider | Handle):
                    rows.append(row := _cost(explorer, name))
                    figures = "{:5.1f} ms {:5.1f} {:5.1f} {:5.1f}".format(*row)
                    report.row(f"{number} {explorer.view.__name__}, {name}", figures)
    time, move, rested, jpeg = map(statistics.median, zip(*rows))
    report.heading(f"The median of {len(rows)} controls")
    report.row("Python's time", f"{time:.1f} ms")
    report.at_most(f"a move's {move:.1f} kB, against a JPEG's {jpeg:.0f}", move / jpeg, 1 / 3)
    report.at_most(f"with the still picture, {rested:.1f} kB", rested / jpeg, 1 / 3)


def _cost(explorer: Any, name: str) -> tuple[float, float, float, float]:
    explorer.reset()
    panels = protocol.answer(explorer, {})["panels"]
    have = [layer for panel in panels for layer, _ in panel["layers"]]
    question = {"have": have, "set": {name: _one_step(explorer.controls[name])}}
    _, seconds = report.in_turns(  # back each time, since a layer that stays is not painted again
        lambda: protocol.answer(explorer, {"set": {name: explorer.controls[name].start}}),
        lambda: protocol.answer(explorer, question),
        runs=5,
    )
    move = len(json.dumps(protocol.answer(explorer, question)))
    still = len(json.dumps(protocol.still_picture(explorer)))
    Image.fromarray(pixels(explorer.picture)).save(jpeg := io.BytesIO(), "jpeg", quality=85)
    return 1000 * seconds, move / 1000, (move + still) / 1000, 4 / 3 * jpeg.tell() / 1000


def _one_step(control: Any) -> Any:
    if isinstance(control, Slider):
        return control.start - 1 if control.start else 1
    return [
        at if at is None else at + (sum(ends) / 2 - at or ends[1] - at) / 10
        for at, ends in zip(control.start, control.ranges)
    ]
