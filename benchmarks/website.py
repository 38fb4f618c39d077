"""The site in Chromium at phone size: a first visit, Python, and keeping the course offline.

The server is on loopback, and compresses text as GitHub Pages does. Only the first visits are
throttled: 1.6 Mbit/s, 150 ms for each request, and a processor 4 times slower. Chromium slows
only the page's own thread, so Python, in its worker, is timed at this machine's full speed. The
benchmark measures both slowdowns, and prints them.

A move runs from a key press to the end of the frame that shows its answer. The bare start is a
worker that only loads Pyodide and imports numpy. Memory is the proportional set size of the page's
process, worker included. It builds the site, unless BAYESLAB_SITE names a build.
"""

import contextlib
import functools
import gzip
import http.server
import io
import os
import shutil
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

from bayeslab_tools.cli import main as bayeslab
from benchmarks import report

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.jupyterlab_driver import PANEL, chromium  # noqa: E402
from support.site_driver import PATIENCE, SCREENS, SPY, wait_until_ready  # noqa: E402

LESSONS = ("01", "04", "10", "12")  # a light one, and those whose cells take longest
SLOW_NETWORK = {"latency": 150, "downloadThroughput": 200_000, "uploadThroughput": 90_000}
SPIN = """async () => {
    const spin = () => { const start = performance.now(); let sum = 0;
        for (let n = 0; n < 3e7; n++) sum += Math.sqrt(n);
        return sum && performance.now() - start; };
    const worker = new Worker(URL.createObjectURL(new Blob([`postMessage((${spin})())`])));
    const inWorker = await new Promise(resolve => worker.onmessage = ({data}) => resolve(data));
    return [spin(), inWorker];
}"""
# An impatient reader, who goes to the first slider and moves it as soon as it is there.
IMPATIENT = """window.answered = new Promise(resolve => {
    let before;
    const look = () => {
        const slider = document.querySelector('.explorer.is-live input[type=range]');
        const layers = slider && [...slider.closest('.explorer').querySelectorAll('[data-layer]')]
            .map(layer => layer.dataset.layer).join();
        if (before && layers !== before) return setTimeout(() => resolve(performance.now()));
        if (slider && !before) {
            before = layers;
            slider.scrollIntoView({behavior: 'instant', block: 'center'});
            slider.value = slider.value === slider.max ? 0 : slider.max;
            slider.dispatchEvent(new Event('input'));
        }
        requestAnimationFrame(look);
    };
    look();
})"""
FIRST_PAINT = """new Promise(resolve => new PerformanceObserver(list => list
    .getEntriesByName('first-contentful-paint').forEach(entry => resolve(entry.startTime)))
    .observe({type: 'paint', buffered: true}))"""
BARE = """home => new Promise(resolve => {
    const {pyodide, lock} = JSON.parse(document.getElementById('explorers-setup').text).python;
    const code = `const {loadPyodide} = await import('${home}/${pyodide}');
        const python = await loadPyodide({lockFileURL: '${home}/${lock}', packages: ['numpy']});
        postMessage(python.runPython('import numpy; 1'));`;
    const start = performance.now();
    const worker = new Worker(URL.createObjectURL(new Blob([code], {type: 'text/javascript'})),
        {type: 'module'});
    worker.onmessage = () => (resolve(performance.now() - start), worker.terminate());
})"""
# A ready-made frame can be drawn before our listener hears the key, so the watching starts first.
STOPWATCH = """control => void (window.taken = new Promise((resolve, reject) => {
    const box = control.closest('.explorer');
    let start;
    const answered = () => box.querySelector('.progress').hidden && requestAnimationFrame(() =>
        setTimeout(() => start && resolve(performance.now() - start)));
    new MutationObserver(answered)
        .observe(box.querySelector('.bayeslab-caption'), {childList: true});
    addEventListener('keydown', key => start = key.timeStamp, {capture: true, once: true});
    setTimeout(reject, 60000, new Error(`no answer to ${control.ariaLabel}`));
}))"""
KEYS = """node => {
    if (node.matches('button')) return ['Enter'];
    if (node.matches('.bayeslab-field')) {
        if (node.ariaLabel.includes('Enter adds')) return ['ArrowUp', 'Enter'];
        return ['n', node.ariaLabel.includes('arrows move') ? 'ArrowUp' : 'Enter'];
    }
    const [now, most] = node.type === 'range' ? [node.value, node.max]
        : [node.ariaValueNow, node.ariaValueMax];
    return [most !== null && +now >= +most ? 'ArrowDown' : 'ArrowUp'];
}"""
LONGEST_TASK = """window.longest = 0; new PerformanceObserver(tasks => tasks.getEntries().forEach(
    task => longest = Math.max(longest, task.duration))).observe({type: 'longtask'})"""
IS_WARM = """calls.filter(call => call.method === 'warm' && call.result).length
    === document.querySelectorAll('.explorer:not(.is-limited)').length"""
CONTROLS = """.explorer:not(.is-limited) :is(input[type=range], .bayeslab-grip, .bayeslab-sample,
    .bayeslab-field[aria-label*=adds], [role=group] [aria-pressed=false])"""
SECOND_SLIDER = ".bayeslab-slider ~ .bayeslab-slider input"  # which has no ready-made frames
FETCH_ALL = """async names => {
    const fetchSome = async () => {
        while (names.length) await (await fetch(names.pop(), {cache: 'no-store'})).blob();
    };
    await Promise.all(Array.from({length: 6}, fetchSome));
}"""


@functools.cache
def _compressed(content: bytes) -> bytes:
    return gzip.compress(content, 6)


class Host(http.server.SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    sent = 0  # bytes

    def do_GET(self) -> None:
        path = Path(self.translate_path(self.path))
        content = path.read_bytes() if path.is_file() else b""
        self.send_response(200 if path.is_file() else 404)
        is_text = path.suffix in (".html", ".js", ".css", ".svg", ".json")
        if is_text and "/jupyter/" not in self.path:  # which is never throttled here
            content = _compressed(content)
            self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Type", self.guess_type(path))
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        Host.sent += len(content)
        self.wfile.write(content)

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):
            super().handle()

    def log_message(self, *_: Any) -> None:
        pass


@contextlib.contextmanager
def phone(browser: Any, is_throttled: bool = False) -> Iterator[Any]:
    """A tab in a new profile."""
    with browser.new_context(viewport=SCREENS["phone"], has_touch=True) as context:
        context.set_default_timeout(PATIENCE)
        page = context.new_page()
        if is_throttled:
            tools = context.new_cdp_session(page)
            tools.send("Network.enable")
            tools.send("Network.emulateNetworkConditions", {"offline": False, **SLOW_NETWORK})
            tools.send("Emulation.setCPUThrottlingRate", {"rate": 4})
        yield page


def timed(name: str, taken: float, peer: float, target: float | None = None) -> None:
    """Both are in milliseconds, and the target in seconds."""
    name = f"{name} ({taken / peer:.2f}x)"
    if target:
        report.at_most(name, taken / 1000, target, " s")
    else:
        report.row(name, f"{taken / 1000:.2f} s")


def milliseconds_since(start: float) -> float:
    return 1000 * (time.perf_counter() - start)


def megabytes() -> float:
    children = psutil.Process().children(True)
    pages = [each for each in children if "--type=renderer" in " ".join(each.cmdline())]
    return max(page.memory_full_info().pss for page in pages) / 1e6


def first_visits(browser: Any, home: str, lessons: list[str]) -> None:
    with phone(browser) as page:
        free = page.evaluate(SPIN)
    with phone(browser, is_throttled=True) as page:
        page.goto(f"{home}/running.html")
        plain = page.evaluate(FIRST_PAINT)
        on_page, in_worker = (slow / fast for slow, fast in zip(page.evaluate(SPIN), free))
    report.heading(f"A first visit, throttled. The help page, all text, shows in {plain:.0f} ms")
    report.row("the slowdown: of the page, and of a worker", f"{on_page:.1f}x and {in_worker:.1f}x")
    for name in ["index.html", *lessons]:
        with phone(browser, is_throttled=True) as page:
            page.add_init_script(IMPATIENT)
            page.goto(f"{home}/{name}", wait_until="commit")
            answered = page.evaluate("answered")
            timed(f"{name[:5]}: readable", page.evaluate(FIRST_PAINT), plain, 2)
            timed(f"{name[:5]}: its main control has answered", answered, plain, 2)


def move(control: Any) -> float:
    """It is then undone, so that each move starts from the explorer's opening state."""
    *before, key = control.evaluate(KEYS)
    for each in before:
        control.press(each)
    control.evaluate(STOPWATCH)
    control.press(key)
    taken = control.evaluate("() => taken")
    reset = control.evaluate_handle(
        """node => [...node.closest('.explorer').querySelectorAll('button')]
            .find(button => button.textContent === 'Reset')"""
    )
    reset.evaluate(STOPWATCH)
    reset.press("Enter")
    reset.evaluate("() => taken")
    return taken


def python_on_pages(browser: Any, home: str, lessons: list[str]) -> float:
    with phone(browser) as page:
        page.goto(f"{home}/{lessons[0]}")
        bare = page.evaluate(BARE, home)
    report.heading(f"Python on a page, not throttled. The bare start takes {bare / 1000:.1f} s")
    with phone(browser) as page:
        page.add_init_script(SPY)
        page.goto(f"{home}/{lessons[0]}")
        wait_until_ready(page)
        reading = megabytes()
        first = move(page.locator(SECOND_SLIDER).last.element_handle())
        report.at_most(f"a first visit's first live move, {first / 1000:.1f} s", first / bare, 3)
        report.row("memory: reading, and live", f"{reading:.0f} and {megabytes():.0f} MB")
        for name in lessons:
            page.goto(f"{home}/{name}")
            page.wait_for_selector("html.maths-ready")
            page.evaluate(LONGEST_TASK)
            page.wait_for_function(f"{IS_WARM} || performance.now() > 30000", polling=100)
            is_warm, ready = page.evaluate(f"[{IS_WARM}, performance.now()]")
            if is_warm:
                timed(f"{name[:2]}: a stored Python is ready, unasked", ready, bare, 30)
            else:
                report.row(f"{name[:2]}: a stored Python is ready, unasked", "not in 30 s: MISSED")
            longest, controls = page.evaluate("longest"), page.locator(CONTROLS).element_handles()
            firsts = [move(control) for control in controls]
            slowest = max(firsts)
            again = move(controls[firsts.index(slowest)])
            words = f"slowest of {len(firsts)} first moves, against it again"
            timed(f"{name[:2]}: {words}", slowest, again, 0.5)
            report.row(f"{name[:2]}: the median first move", f"{statistics.median(firsts):.0f} ms")
            report.row(f"{name[:2]}: longest task as Python starts (0: under 50)", f"{longest} ms")
    return bare


def keeping(browser: Any, home: str, site: Path) -> None:
    def opened() -> float:
        page.goto(f"{home}/running.html")
        return page.evaluate(FIRST_PAINT)

    names = [path.relative_to(site).as_posix() for path in site.rglob("[!.]*") if path.is_file()]
    with phone(browser) as page:
        opened()
        from_server = statistics.median(opened() for _ in range(3))
        start = time.perf_counter()
        page.evaluate(FETCH_ALL, names)
        plain = milliseconds_since(start)
        report.heading(f"Keeping the course. Only to fetch its files takes {plain / 1000:.1f} s")
        page.goto(f"{home}/index.html")
        page.get_by_role("button", name="Keep the course").click()
        start, Host.sent = time.perf_counter(), 0
        page.get_by_text("The course is kept").wait_for()
        timed(
            f"{len(names)} files, {Host.sent / 1e6:.0f} MB sent", milliseconds_since(start), plain
        )
        kept = statistics.median(opened() for _ in range(3))
        timed("a kept page shows, against one from loopback", kept, from_server)


def jupyter(browser: Any, home: str, sheet: str, bare: float) -> None:
    with browser.new_context(viewport=SCREENS["desktop"]) as context:
        context.set_default_timeout(PATIENCE)
        page, start = context.new_page(), time.perf_counter()
        page.goto(f"{home}/jupyter/notebooks/index.html?path={sheet}")
        page.wait_for_function(f"window.jupyterapp && {PANEL}?.sessionContext?.session?.kernel")
        page.evaluate(
            "async () => void await jupyterapp.commands.execute('notebook:run-all-cells')"
        )
        report.heading(f"JupyterLite, from the link until all of {sheet} has run")
        timed("against the bare start", milliseconds_since(start), bare)
        report.row("memory", f"{megabytes():.0f} MB")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(scratch, "site")
        if given := os.environ.get("BAYESLAB_SITE"):
            shutil.copytree(given, site)
        else:
            with contextlib.redirect_stdout(io.StringIO()):
                bayeslab(["publish", "--out", str(site)])
        for path in site.rglob("*"):  # so that no page waits for the server's processor
            if path.suffix in (".html", ".js", ".css", ".svg") and "jupyter" not in path.parts:
                _compressed(path.read_bytes())
        handler = functools.partial(Host, directory=scratch)
        with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            run(f"http://127.0.0.1:{server.server_port}/site", site)
            server.shutdown()


def run(home: str, site: Path) -> None:
    pages = [path for path in sorted(site.glob("*.html")) if path.name[:2] in LESSONS]
    # The others only lead from an old address to a new one.
    lessons = [path.name for path in pages if "explorers-setup" in path.read_text("utf-8")]
    sheet = min(site.glob("exercises/*.ipynb")).relative_to(site).as_posix()
    with chromium() as browser:
        first_visits(browser, home, lessons)
        bare = python_on_pages(browser, home, lessons)
        keeping(browser, home, site)
        jupyter(browser, home, sheet, bare)
