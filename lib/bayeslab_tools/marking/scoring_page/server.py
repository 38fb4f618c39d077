"""Serve the scoring page to this machine alone, behind a token, and save what is typed on it."""

import json
import secrets
import sys
import threading
import time
import webbrowser
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import resources
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking import scoring
from bayeslab_tools.marking.console import say
from bayeslab_tools.marking.record.marks_folder import Busy
from bayeslab_tools.marking.scoring_page import view

MOST_REQUEST_BYTES = 2_000_000
PAUSE_SECONDS = 5  # with no typing, after which the tables and the feedback are written
_FILES = {"page.js": "text/javascript", "page.css": "text/css"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def serve(out: Path) -> None:
    """Run until Ctrl-C. The folder is locked only while a request is answered."""
    with scoring.opened(out) as marks:
        if not view.questions(marks):
            raise CourseError(f"{out} has no written answers to score")
    with Server(out) as server:
        say(f"Score the written answers at {server.url}")
        say("Press Ctrl-C here when you have finished.")
        threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        try:
            server.serve_forever()
        except KeyboardInterrupt:
            say("")
            say("The scores are saved. Writing the tables and the feedback.")
            for line in server.publish():
                say(line)
    say(f"The marks are in {out / 'marks.csv'}.")


class Server(ThreadingHTTPServer):
    allow_reuse_address = False  # on Windows, that would let another program share the port

    def __init__(self, out: Path) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.token = secrets.token_urlsafe(24)
        self.url = f"http://127.0.0.1:{self.server_port}/{self.token}/"
        self._out, self._turn = out, threading.Lock()
        self._publish_at: float | None = None

    def page(self, question: str) -> bytes:
        with self._turn, scoring.opened(self._out) as marks:
            return view.page(marks, question)

    def exchange(self, question: str, edits: list[view.Edit]) -> bytes:
        """Save the edits, if any. Reply with what became of them, and the marks as they stand."""
        with self._turn, scoring.opened(self._out) as marks:
            refused = view.enter(marks, question, edits)
            if not all(refused):
                marks.save()
                self._publish_at = time.monotonic() + PAUSE_SECONDS
            return json.dumps({"refused": refused, "saved": view.saved(marks, question)}).encode()

    def publish(self) -> list[str]:
        with self._turn:
            self._publish_at = None
            with scoring.opened(self._out) as marks:
                return marks.publish()

    def service_actions(self) -> None:
        if self._publish_at and self._publish_at < time.monotonic():
            try:
                self.publish()
            except Busy:
                self._publish_at = time.monotonic() + PAUSE_SECONDS
            except (CourseError, OSError) as error:
                print(f"The scores are saved, but not yet in the tables: {error}", file=sys.stderr)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # as when a tab is closed
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        name = self._name()
        if name == "":
            self._answer("text/html", lambda: self.server.page(self._question()))
        elif name in _FILES:
            self._answer(_FILES[name], (resources.files(__package__) / name).read_bytes)
        else:
            self._forbid()

    def do_POST(self) -> None:
        if self._name() != "":
            return self._forbid()
        try:
            length = int(self.headers.get("Content-Length", ""))
            if not 0 <= length <= MOST_REQUEST_BYTES:
                raise ValueError("it is too long")
            edits = [view.Edit(**each) for each in json.loads(self.rfile.read(length))]
        except (ValueError, TypeError, RecursionError) as error:
            return self._say(HTTPStatus.BAD_REQUEST, f"That cannot be saved: {error}")
        self._answer("application/json", lambda: self.server.exchange(self._question(), edits))

    def _name(self) -> str | None:
        """What is asked for, or None if the token is wrong."""
        token, slash, name = self.path.partition("?")[0].removeprefix("/").partition("/")
        is_right = secrets.compare_digest(token.encode(), self.server.token.encode())
        return name if is_right and slash else None

    def _question(self) -> str:
        return parse_qs(self.path.partition("?")[2]).get("question", [""])[0]

    def _answer(self, kind: str, content: Callable[[], bytes]) -> None:
        try:
            body = content()
        except (CourseError, OSError) as error:
            return self._say(HTTPStatus.SERVICE_UNAVAILABLE, str(error))
        self._send(HTTPStatus.OK, kind, body)

    def _forbid(self) -> None:
        self._say(HTTPStatus.FORBIDDEN, "Use the address that bayeslab mark --score printed")

    def _say(self, status: HTTPStatus, message: str) -> None:
        self._send(status, "text/plain", message.encode("utf-8", "replace"))

    def _send(self, status: HTTPStatus, kind: str, body: bytes) -> None:
        self.send_response(status)
        headers = _HEADERS | {"Content-Type": f"{kind}; charset=utf-8"}
        if status == HTTPStatus.SERVICE_UNAVAILABLE:
            headers["Refresh"] = "3"  # a page that met another run's lock loads itself again
        for name, value in headers.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *arguments: Any) -> None:
        """Each line would show the token."""
