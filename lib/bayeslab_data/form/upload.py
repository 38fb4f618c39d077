"""An upload button that takes a file in small pieces, so that no server's limit can drop it."""

from collections.abc import Callable

from bayeslab_data.form.columns import quoted
from bayeslab_data.tables.reading import MAX_BYTES
from bayeslab_draw.scripted_widget import Message, ScriptedWidget, source, synced


class UploadButton(ScriptedWidget):
    """It calls `on_file` with the name and the content of each file, once all of it has come."""

    _esm = synced(source("bayeslab_data.form", "upload.js"))

    def __init__(self, on_file: Callable[[str, bytes], None]) -> None:
        super().__init__()
        self._on_file = on_file
        self._upload, self._content = "", bytearray()

    def receive(self, message: Message, content: bytes = b"") -> None:
        upload, name, size = message["upload"], message["name"], message["size"]
        if message["at"] == 0:
            self._upload, self._content = upload, bytearray()
        if problem := self._problem(message, content):
            self.tell_page({"upload": upload, "problem": f"{quoted(name)} {problem}"})
            return
        self._content += content
        self.tell_page({"upload": upload, "have": len(self._content)})
        if len(self._content) == size:
            whole, self._content = bytes(self._content), bytearray()
            self._on_file(name, whole)

    def _problem(self, message: Message, content: bytes) -> str:
        if message["size"] > MAX_BYTES:
            return (
                f"was not uploaded: it is over the limit of {MAX_BYTES // 10**6} MB. "
                "Save only what you need, as CSV."
            )
        is_next = (message["upload"], message["at"]) == (self._upload, len(self._content))
        if not is_next or (not content and message["size"]):
            return "did not arrive whole. Upload it again."
        return ""
