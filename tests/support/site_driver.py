"""Serve a built site on loopback, and visit it with Playwright, for the tests and a benchmark."""

import contextlib
import http.server
import threading
from urllib.parse import quote

import nbformat
import pytest

SCREENS = {"phone": {"width": 360, "height": 740}, "desktop": {"width": 1400, "height": 900}}
PATIENCE = 300_000  # milliseconds: lesson 12 takes a minute on a quiet machine
# Keeps the page's worker, with each call made to it and its result, where a test can see them.
SPY = """window.calls = [];
window.Worker = class extends Worker {
    constructor(...values) {
        super(...values);
        [window.worker, window.calls] = [this, []];
        this.addEventListener('message', ({data}) =>
            Object.assign(calls.findLast(call => call.id === data.id) ?? {}, data));
    }
    postMessage(call) { calls.push(call); super.postMessage(call); }
};"""
CALL = """([method, ...values]) => new Promise(resolve => {
    const id = -calls.length;
    const hear = ({data}) => (data.id === id || data.fatal) && resolve(data);
    worker.addEventListener('message', hear);
    worker.postMessage({id, method, values});
})"""


class _Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/favicon.ico":
            self.send_response(204)
            self.end_headers()
        elif any(part in self.path for part in self.server.broken):
            self.send_error(503)
        else:
            with contextlib.suppress(ConnectionError):
                super().do_GET()

    def log_request(self, code="-", size="-"):
        self.server.served.append((self.path, code))

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serve(site):
    """Under a sub-path, as on GitHub Pages. A request that holds a word in `broken` fails."""

    def handler(*values):
        return _Handler(*values, directory=server.site.parent)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.site = site  # a test may publish again, by naming another folder of the same name
        server.home = f"http://127.0.0.1:{server.server_port}/{quote(site.name)}"
        server.broken, server.served = [], []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextlib.contextmanager
def confined(browser, home, screen, **options):
    """A browser profile, and the addresses that it asks for. It may ask for none outside `home`."""
    context = browser.new_context(viewport=SCREENS[screen], has_touch=screen == "phone", **options)
    context.set_default_timeout(PATIENCE)
    requests = []
    context.route(lambda url: not url.startswith(home), lambda route: route.abort())
    context.on("request", lambda request: requests.append(request.url))
    try:
        yield context, requests
    finally:
        context.close()
    outside = [url for url in requests if not url.startswith((home, "data:", "blob:"))]
    # The browser asks for the first by itself, and JupyterLite's service worker answers the others.
    paths = ("/favicon.ico", "/api/service-worker-heartbeat", "/api/drive")
    host = home.rpartition("/")[0]
    outside = [url for url in outside if not (url.startswith(host) and url.endswith(paths))]
    assert outside == [], outside


@contextlib.contextmanager
def visit(browser, home, name, screen, tolerated="\0", **options):
    """A page and its requests. An error in its console is a fault, unless it is `tolerated`."""
    with confined(browser, home, screen, **options) as (context, requests):
        page, faults = context.new_page(), []
        page.add_init_script(SPY)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.goto(f"{home}/{name}")
        wait_until_ready(page)
        yield page, requests
    assert all(tolerated in fault for fault in faults), faults


def wait_until_ready(page):
    if page.locator("script[src*='maths.js']").count():
        page.wait_for_selector("html.maths-ready")
    page.wait_for_function("!document.querySelector('.explorer:not(.is-live)')")


def serious_findings(page, code_colours=False):
    # The insides of formulae and of code are most of a page's nodes, and would make axe slow.
    page.evaluate(
        """colours => {
            document.querySelectorAll('mjx-container > *, [data-layer]')
                .forEach(part => part.replaceChildren());
            if (!colours) document.querySelectorAll('pre').forEach(pre => pre.textContent += '');
        }""",
        code_colours,
    )
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    # Without "preload", axe itself would fetch the style sheets, which file:// refuses.
    found = axe.run(page, options={"resultTypes": ["violations"], "preload": False})
    return [
        (violation["id"], node["html"][:200], node["failureSummary"])
        for violation in found.response["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]


def code_cells(path):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def stored_words(cell):
    """IPython spaces a long list in its own way, so white space is left out."""
    texts = (each.get("text") or each.data.get("text/plain", "") for each in cell.outputs)
    return "".join("".join(texts).split())
