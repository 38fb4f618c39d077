"""A widget with its own JavaScript, and the messages between the two."""

from importlib import resources
from typing import Any

import anywidget
import ipywidgets
import traitlets

Message = dict[str, Any]


def source(package: str, *names: str) -> str:
    """The text of some files of a package, one after another."""
    return "\n".join((resources.files(package) / name).read_text("utf-8") for name in names)


def synced(text: str) -> "traitlets.Unicode[str, str | bytes]":
    """For `_esm` and `_css`. Given a plain string, anywidget makes a new class for each widget."""
    return traitlets.Unicode(text).tag(sync=True)


class ScriptedWidget(anywidget.AnyWidget):
    """The script sends with `model.send`, and listens on `model.get("layout")`.

    Messages to the page go by way of the layout because anywidget drops every message to a module
    that took 2 s to load.
    """

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self.on_msg(self._on_message)

    def receive(self, message: Message, content: bytes = b"") -> None:
        """Act on a message from the page."""
        raise NotImplementedError

    def tell_page(self, message: Message, content: bytes | None = None) -> None:
        self.layout.send(message, [content] if content else None)

    def close(self) -> None:
        self.layout.close()
        super().close()

    def _on_message(self, _: Any, message: Message, buffers: list[memoryview] | None) -> None:
        self.receive(message, b"".join(buffers or ()))


def close_all(widget: ipywidgets.Widget) -> None:
    """Close a widget with its children, layout and style, each of which is a widget too."""
    parts = [getattr(widget, name, None) for name in ("layout", "style")]
    for part in (*getattr(widget, "children", ()), *filter(None, parts)):
        close_all(part)
    widget.close()
