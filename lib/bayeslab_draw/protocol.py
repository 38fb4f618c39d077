"""What Python says to explorer.js, as plain data, whatever carries it.

The browser asks one question at a time: the controls that have moved, its width, and the names of
the layers that it has. The answer has the layers that it lacks. Python remembers nothing of a page.
"""

import hashlib
import html
from typing import Any

from bayeslab_draw import layout, saved_figure, style, svg_painter
from bayeslab_draw.controlled_view import ControlledView
from bayeslab_draw.markup import escaped
from bayeslab_draw.picture import Plotted, kinds, svg_address

Message = dict[str, Any]


def introduction(explorer: ControlledView) -> Message:
    controls = [
        {"name": name, "label": str(control.label), "start": control.start, **control.for_browser()}
        for name, control in explorer.controls.items()
    ]
    return {"controls": controls, "alt": explorer.alt, "kinds": kinds()}


def answer(explorer: ControlledView, question: Message) -> Message:
    """It never raises, since the browser would wait for ever."""
    reply: Message = {"to": question.get("page"), "moved": bool(question.get("set")), "error": ""}
    with explorer.lock:
        try:
            if moved := question.get("set"):
                explorer.move({n: explorer.controls[n].received(to) for n, to in moved.items()})
            width = layout.width_for(question.get("screen") or style.WIDTH)
            reply["panels"] = _panels(explorer, width, set(question.get("have", ())))
            reply |= {"stacked": width < style.WIDTH, "caption": str(explorer.picture.caption)}
            if kind := question.get("save"):
                name = saved_figure.name(explorer, question.get("path"), question.get("heading"))
                file = saved_figure.content(explorer, kind)
                reply |= {"kind": kind, "file": file, "fileName": f"{name}.{kind}"}
            error = explorer.error
        except Exception as failure:
            error = failure
        if error:
            reply["error"] = f"This setting failed, so the picture is out of date. {error!r}"
        return reply | {"state": explorer.state, "screen": question.get("screen")}


def still_picture(explorer: ControlledView) -> str:
    """The present picture, its caption and its setting, as HTML."""
    caption = escaped(str(explorer.picture.caption)).replace("\n", "<br>")
    return (
        f'<img src="{svg_address(explorer.picture)}" alt="{html.escape(explorer.alt)}" '
        f'style="max-width:100%"><p>{caption}</p><p>{escaped(explorer.setting_in_words())}</p>'
        "<p><em>This is a still picture. To wake the explorer, "
        "open the notebook in Jupyter and choose Run ▸ Run All Cells.</em></p>"
    )


def _panels(explorer: ControlledView, width: int, have: set[str]) -> list[Message]:
    def named(layers: list[str]) -> list[list[str | None]]:
        names = (hashlib.blake2b(layer.encode(), digest_size=6).hexdigest() for layer in layers)
        return [[name, None if name in have else layer] for name, layer in zip(names, layers)]

    if isinstance(picture := explorer.picture, Plotted):
        across, up = (100 * picture.figure().get_size_inches()).tolist()
        image = f'<image width="{across}" height="{up}" href="{svg_address(picture)}"/>'
        return [{"size": [across, up], "layers": named([image])}]
    return [
        {
            "size": [frame.width, frame.height],
            "box": frame.box,
            "axes": [
                [float(axis.low), float(axis.high), bool(axis.log)]
                for axis in (frame.panel.x, frame.panel.y)
            ],
            "layers": named(svg_painter.layers(frame, explorer.painted.setdefault(at, {}))),
        }
        for at, frame in enumerate(layout.arrange(picture.panels, width))
    ]
