"""An explorer's widget. Its still picture is brought up to date whenever the hand comes to rest."""

import traitlets

from bayeslab_draw import protocol, svg_painter
from bayeslab_draw.controlled_view import ControlledView
from bayeslab_draw.picture import Bundle, bundle
from bayeslab_draw.scripted_widget import Message, source, synced
from bayeslab_draw.still import STILL_SCRIPT, WidgetWithStill, new_name

# The website uses these two as well.
SCRIPT = source("bayeslab_draw", "dragging.js", "explorer.js")
_ON_A_DARK_PAGE = ':is([data-jp-theme-light="false"], .vscode-dark) .bayeslab'
STYLE = source("bayeslab_draw", "explorer.css") + svg_painter.dark_rules(_ON_A_DARK_PAGE)


class ExplorerWidget(WidgetWithStill):
    _esm = synced("\n".join([SCRIPT, STILL_SCRIPT, source("bayeslab_draw", "widget.js")]))
    _css = synced(STYLE)
    introduction = traitlets.Dict().tag(sync=True)

    def __init__(self, explorer: ControlledView) -> None:
        self._explorer: ControlledView | None = explorer
        self._screen: float | None = None
        name = new_name()
        # Sent as the widget opens, since anywidget may drop a later change.
        introduction = protocol.introduction(explorer) | {"name": name}
        super().__init__(explorer.lock, name, introduction=introduction)

    def show(self) -> None:
        if self._explorer:
            with self._explorer.lock:
                self.show_with_still(self, _stored_picture(self._explorer))

    def push(self) -> None:
        """Show a change that Python made."""
        if self._explorer and self.pages:
            answer = protocol.answer(self._explorer, {"screen": self._screen})
            self.tell_page(answer | {"moved": True})
        self.update_still()

    def still(self) -> Bundle | None:
        if not self._explorer or self._explorer.error:
            return None
        if not self.pages:
            return _stored_picture(self._explorer)
        return self.as_still(protocol.still_picture(self._explorer), repr(self._explorer))

    def receive(self, message: Message, content: bytes = b"") -> None:
        if "page" not in message:  # it is not a question from explorer.js
            super().receive(message)
        elif self._explorer:
            self._screen = message.get("screen")
            answer = protocol.answer(self._explorer, message)
            self.is_still_behind |= answer["moved"]
            file = answer.pop("file", None)
            self.tell_page(answer, file)

    def close(self) -> None:
        self._explorer = None
        super().close()


def _stored_picture(explorer: ControlledView) -> Bundle:
    """A PNG, as a lesson is stored with it."""
    return bundle(explorer.picture, explorer.alt, repr(explorer))
