"""A widget that a saved notebook can show: two outputs, of which the reader sees one.

The first is the widget. The second is a still copy, which is what GitHub, nbval, an export and a
notebook with no kernel show. There are two ways to keep it up to date:

- In JupyterLab, Notebook 7 and JupyterLite, still.js writes it into the notebook.
- Elsewhere, `update_display` does. That no longer reaches the cell once the page has been reloaded,
  so the widget and its copy then say so.
"""

import uuid
from contextlib import AbstractContextManager
from typing import Any

import ipywidgets
from IPython.display import display, update_display

from bayeslab_draw import markup
from bayeslab_draw.picture import Bundle
from bayeslab_draw.scripted_widget import Message, ScriptedWidget, source

STILL_SCRIPT = source("bayeslab_draw", "still.js")
_VIEW = "application/vnd.jupyter.widget-view+json"
_MAY_BE_OLD = "<p><em>Any change made after the page was reloaded is not shown here.</em></p>"


def new_name() -> str:
    return f"bayeslab-{uuid.uuid4().hex}"


class WidgetWithStill(ScriptedWidget):
    """A subclass gives `still`, and its script calls `withStill`."""

    def __init__(self, lock: AbstractContextManager[Any], name: str, **traits: Any) -> None:
        self.name = name  # of the still copy: its display id, and a class of its HTML
        self.pages = 0  # how many times a page has loaded it: never, under `bayeslab refresh`
        self.page_can_edit = False  # whether the script can write into the notebook
        self.is_still_behind = False
        self._still_lock = lock
        self._view_id = ""  # of the widget that stands above the still copy, once that is shown
        super().__init__(**traits)

    def still(self) -> Bundle | None:
        """The copy as it should be now, or None to leave it as it is."""
        raise NotImplementedError

    def as_still(self, content: str, text: str) -> Bundle:
        """A still copy of this HTML, with `text` for what cannot show HTML."""
        if self.pages and not self.page_can_edit:
            content += _MAY_BE_OLD
        name = self.name if self.pages else ""  # a stored lesson holds nothing random
        return {"text/html": markup.still_copy(content, name), "text/plain": text}, {}

    def show_with_still(self, widget: ipywidgets.Widget, first: Bundle) -> None:
        """Display `widget`, which is this one or holds it, and then its `first` still copy."""
        with self._still_lock:
            view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
            display({_VIEW: view}, metadata=self._view_metadata(), raw=True)
            display(first[0], metadata=first[1], raw=True, display_id=self.name)
            self._view_id = widget.model_id
            if self.pages:
                self.update_still()

    def update_still(self) -> None:
        with self._still_lock:
            self.is_still_behind = False
            if not self._view_id or not (still := self.still()):
                return
            data, metadata = still
            if self.page_can_edit:
                output = {"output_type": "display_data", "data": data, "metadata": metadata}
                self.tell_page({"still": output, "under": self._view_id})
                return
            update_display(data, metadata=metadata, raw=True, display_id=self.name)

    def receive(self, message: Message, content: bytes = b"") -> None:
        with self._still_lock:
            if "opened" in message:
                self.pages += 1
                self.page_can_edit |= message["canEdit"]
                if self.pages > 1 and not message["canEdit"]:
                    self.tell_page({"outOfReach": message["opened"]})
                self.update_still()
            elif self.is_still_behind:  # the hand has come to rest, or the notebook is being saved
                self.update_still()
            if "saving" in message:
                self.tell_page({"caughtUp": message["saving"]})

    def _view_metadata(self) -> dict[str, Any]:
        """On Colab, anywidget puts here what the page needs to show it."""
        bundle = self._repr_mimebundle_()
        return bundle[1] if bundle else {}
