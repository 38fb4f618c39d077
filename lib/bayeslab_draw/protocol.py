"""What Python says to explorer.js, as plain data, whatever carries it.

The browser asks one question at a time: the controls that have moved, its width, and the names of
the layers that it has. The answer has the layers that it lacks. Python remembers nothing of a page.
"""

import hashlib
import html
from typing import Any

from bayeslab_draw import layout, style, svg_painter
from bayeslab_draw.picture import Bundle, Plotted, exported, kinds, svg_address

Message = dict[str, Any]


def introduction(explorer: Any) -> Message:
    controls = [
        {"name": name, "label": str(control.label), "start": control.start, **control.for_browser()}
        for name, control in explorer.controls.items()
    ]
    return {"controls": controls, "alt": explorer.alt, "kinds": kinds()}


def answer(explorer: Any, question: Message) -> Message:
    """It never raises, since the browser would wait for ever."""
    reply = {"to": question.get("page"), "moved": bool(question.get("set")), "error": ""}
    with explorer._lock:
        try:
            if moved := question.get("set"):
                explorer._move({n: explorer.controls[n].received(to) for n, to in moved.items()})
            width = layout.width_for(question.get("screen") or style.WIDTH)
            reply["panels"] = _panels(explorer, width, set(question.get("have", ())))
            reply |= {"stacked": width < style.WIDTH, "caption": str(explorer.picture.caption)}
            if kind := question.get("save"):
                reply |= {"kind": kind, "file": exported(explorer._current(), kind)}
            error = explorer.error
        except Exception as failure:
            error = failure
        if error:
            reply["error"] = f"This setting failed, so the picture is out of date. {error!r}"
        return reply | {"state": explorer._state, "screen": question.get("screen")}


def keepsake(explorer: Any, name: str) -> Bundle:
    """The present setting as HTML that needs no kernel, no script and no trust."""
    caption = html.escape(str(explorer.picture.caption)).replace("\n", "<br>")
    setting = html.escape(explorer._setting())
    # Each "$" has a span to itself, so that MathJax does not pair two into a formula.
    words = f"<p>{caption}</p><p>{setting}</p>".replace("$", "<span>$</span>")
    # JupyterLab's "model not found", in the output above, is text with no element in it.
    hush = ".jp-OutputArea-child:has(+*>*>.bayeslab-kept)>.jp-OutputArea-output:not(:has(*))"
    page = (
        f'<div class="bayeslab-kept {name}"><style>{hush}{{display:none}}</style>'
        f'<img src="{svg_address(explorer.picture)}" alt="{html.escape(explorer.alt)}" '
        f'style="max-width:100%">{words}<p><em>This is a still picture. To wake the explorer, '
        "open the notebook in Jupyter and choose Run ▸ Run All Cells.</em></p></div>"
    )
    return {"text/html": page, "text/plain": repr(explorer)}, {}


def _panels(explorer: Any, width: int, have: set[str]) -> list[Message]:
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
            "layers": named(svg_painter.layers(frame, explorer._painted.setdefault(at, {}))),
        }
        for at, frame in enumerate(layout.arrange(picture.panels, width))
    ]
