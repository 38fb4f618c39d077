"""An explorer in a notebook: two outputs, of which the reader sees one.

The first is the widget. The second is a still picture, which is what GitHub, nbval, an export and a
notebook with no kernel show. It is brought up to date whenever the reader's hand comes to rest.
"""

import uuid
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
import traitlets
from IPython.display import display, update_display

from bayeslab_draw import protocol
from bayeslab_draw.picture import bundle

_VIEW = "application/vnd.jupyter.widget-view+json"


def _source(*names: str) -> str:
    return "\n".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in names)


SCRIPT, STYLE = _source("dragging.js", "explorer.js"), _source("explorer.css")  # the site's too


class Widget(anywidget.AnyWidget):
    # Declared as traits, or anywidget would make a new class for each widget.
    _esm, _css = traitlets.Unicode(SCRIPT).tag(sync=True), traitlets.Unicode(STYLE).tag(sync=True)
    introduction = traitlets.Dict().tag(sync=True)

    def __init__(self, explorer: Any) -> None:
        self._explorer, self._name = explorer, f"bayeslab-{uuid.uuid4().hex}"
        # Sent as the widget opens, since a later message may be dropped: see `_say`.
        super().__init__(introduction=protocol.introduction(explorer) | {"name": self._name})
        self._screen: float | None = None
        self._is_watched = self._is_shown = False
        self.on_msg(self._receive)

    def show(self) -> None:
        explorer = self._explorer
        with explorer._lock:
            data, metadata = self._repr_mimebundle_()  # type: ignore[misc]
            display({_VIEW: data[_VIEW]}, metadata=metadata, raw=True)
            data, metadata = bundle(explorer.picture, explorer.alt, repr(explorer))
            display(data, metadata=metadata, raw=True, display_id=self._name)
            self._is_shown = True
            self._keep()

    def push(self) -> None:
        """Show a change that Python made."""
        if self._is_watched:
            answer = protocol.answer(self._explorer, {"screen": self._screen})
            self._say(answer | {"moved": True})
        self._keep(always=True)

    def close(self) -> None:
        self._explorer = None
        close_all(self.layout)
        super().close()

    def _receive(self, _: Any, question: protocol.Message, buffers: Any) -> None:
        if not self._explorer:
            return
        self._is_watched = True
        if question.get("keep"):
            self._keep()
        else:
            self._screen = question.get("screen")
            self._say(protocol.answer(self._explorer, question))

    def _say(self, answer: protocol.Message) -> None:
        # By way of the layout: anywidget drops every message to a module that took 2 s to load.
        file = answer.pop("file", None)
        self.layout.send(answer, [file] if file else None)

    def _keep(self, always: bool = False) -> None:
        explorer = self._explorer
        with explorer._lock:
            if not self._is_shown or explorer.error or not (self._is_watched or always):
                return
            data, metadata = (
                protocol.keepsake(explorer, self._name)
                if self._is_watched
                else bundle(explorer.picture, explorer.alt, repr(explorer))  # as under `refresh`
            )
            update_display(data, metadata=metadata, raw=True, display_id=self._name)


def close_all(widget: ipywidgets.Widget) -> None:
    """Close a widget with its children, layout and style, each of which is a widget too."""
    parts = [getattr(widget, name, None) for name in ("layout", "style")]
    for part in (*getattr(widget, "children", ()), *filter(None, parts)):
        close_all(part)
    widget.close()
