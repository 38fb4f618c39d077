"""Python on the site: its start, a move, and a page's memory. Chromium, phone size, on loopback.

Each lesson gets a new browser. The bare start, timed just before the lesson with an empty cache
too, is a worker that loads Pyodide and imports numpy. The first live move runs from a key press on
the lesson's last control that needs Python, so that most of its cells must run, to the end of the
frame that shows the answer. Later moves are on the same control; Python's time for each, by its own
clock, is taken off. Memory is the proportional set size of the page's process, worker included.

It builds the site, unless BAYESLAB_SITE names a build.
"""

import contextlib
import io
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from bayeslab_tools.cli import main as bayeslab
from benchmarks import report

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.jupyterlab_driver import PANEL, chromium  # noqa: E402
from support.site_driver import CALL, confined, serve, visit  # noqa: E402

BARE = """home => new Promise(resolve => {
    const {pyodide, lock} = JSON.parse(document.getElementById('explorers-setup').text).python;
    const code = `const {loadPyodide} = await import('${home}/${pyodide}');
        const python = await loadPyodide({lockFileURL: '${home}/${lock}', packages: ['numpy']});
        postMessage(python.runPython('import numpy; 1'));`;
    const start = performance.now();
    new Worker(URL.createObjectURL(new Blob([code], {type: 'text/javascript'})), {type: 'module'})
        .onmessage = () => resolve(performance.now() - start);
})"""
STOPWATCH = """() => {
    let start;
    [window.times, window.longest] = [[], 0];
    addEventListener('keydown', key => start = key.timeStamp, true);
    const painted = () => requestAnimationFrame(() => setTimeout(
        () => times.push(performance.now() - start)));
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (call) {
        const heard = ({data}) => data.id === call.id && setTimeout(painted);
        if (call.method === 'answer') this.addEventListener('message', heard);
        post.call(this, call);
    };
    new PerformanceObserver(tasks => tasks.getEntries().forEach(
        task => longest = Math.max(longest, task.duration))).observe({type: 'longtask'});
}"""
TIME_PYTHON = """import time as _time
from bayeslab_draw import protocol as _talk
_spent = []
def _timed(*values, answer=_talk.answer):
    start = _time.perf_counter()
    reply = answer(*values)
    _spent.append(1000 * (_time.perf_counter() - start))
    return reply
_talk.answer = _timed"""
# With no ready-made frames: a second slider, New sample, a new point, or any beside a main control.
_OTHER = """:is(.bayeslab-slider ~ .bayeslab-slider input, .bayeslab-sample,
    .bayeslab-field[aria-label*=adds], .bayeslab:has(.bayeslab-slider) .bayeslab-grip,
    .bayeslab:has(.bayeslab-slider, .bayeslab-grip) [role=group] [aria-pressed=false])"""
NEEDS_PYTHON = f".explorer:not(.is-limited) {_OTHER}"
MOVES = 12


def megabytes() -> float:
    pages = [
        p for p in psutil.Process().children(True) if "--type=renderer" in " ".join(p.cmdline())
    ]
    return max(page.memory_full_info().pss for page in pages) / 1e6


def measure(home: str, name: str) -> dict[str, float] | None:
    with chromium() as browser, visit(browser, home, name, "phone") as (page, _):
        if not page.locator(NEEDS_PYTHON).count():
            return None
        bare = page.evaluate(BARE, home)
    with chromium() as browser, visit(browser, home, name, "phone") as (page, _):
        last = page.locator(NEEDS_PYTHON).last
        reset = last.locator("xpath=ancestor::*[@data-cell]").get_by_role("button", name="Reset")
        control, reading = last.element_handle(), megabytes()
        key = control.evaluate(
            """n => !n.matches('input, [role=slider]') ? 'Enter'
                : n.max && n.value === n.max ? 'ArrowDown' : 'ArrowUp'"""
        )

        def move() -> None:
            before = page.evaluate("times.length")
            control.press(key)
            page.wait_for_function(f"times.length > {before}", polling=100)

        control.focus()
        page.wait_for_timeout(500)
        page.evaluate(STOPWATCH)
        move()
        page.evaluate(CALL, ["run", TIME_PYTHON])
        for _ in range(MOVES):
            reset.press("Enter")  # back to a ready-made frame
            page.wait_for_timeout(150)
            move()
        first, *moves = page.evaluate("times")
        spent = page.evaluate(CALL, ["run", "print(*_spent)"])["result"].split()
        return {
            "bare": bare,
            "first": first,
            "python": statistics.median(map(float, spent)),
            "rest": statistics.median(whole - float(part) for whole, part in zip(moves, spent)),
            "task": page.evaluate("longest"),
            "reading": reading,
            "live": megabytes(),
        }


def jupyter(home: str, name: str) -> tuple[float, float]:
    with chromium() as browser, confined(browser, home, "desktop") as (context, _):
        page, start = context.new_page(), time.perf_counter()
        page.goto(f"{home}/jupyter/notebooks/index.html?path={name}")
        page.wait_for_function(f"window.jupyterapp && {PANEL}?.sessionContext?.session?.kernel")
        page.evaluate(
            "async () => void await jupyterapp.commands.execute('notebook:run-all-cells')"
        )
        return 1000 * (time.perf_counter() - start), megabytes()


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(os.environ.get("BAYESLAB_SITE") or Path(scratch, "site")).resolve()
        if not site.exists():
            with contextlib.redirect_stdout(io.StringIO()):
                bayeslab(["publish", "--out", str(site)])
        with serve(site) as server:
            run(server.home, site)


def run(home: str, site: Path) -> None:
    bare = []
    for path in sorted(site.glob("[0-9][0-9]_*.html")):
        if not (found := measure(home, path.name)):
            continue
        bare.append(found["bare"])
        report.heading(f"{path.stem}: the bare start takes {found['bare'] / 1000:.1f} s")
        ratio = found["first"] / found["bare"]
        if path.name.startswith("12"):
            report.row("first live move, against the bare start", f"{ratio:.2f}x")
        else:
            report.at_most("first live move, against the bare start", ratio, 3)
        report.at_most(
            f"a move, beyond Python's {found['python']:.0f} ms", found["rest"], 50, " ms"
        )
        report.row("the page's longest task (0: under 50 ms)", f"{found['task']:.0f} ms")
        report.row(
            "memory: reading, and live", f"{found['reading']:.0f} and {found['live']:.0f} MB"
        )
    sheet = min(site.glob("exercises/*.ipynb")).relative_to(site).as_posix()
    taken, memory = jupyter(home, sheet)
    report.heading(f"JupyterLite, from the link until all of {sheet} has run")
    report.row("against the bare start", f"{taken / statistics.median(bare):.2f}x")
    report.row("memory", f"{memory:.0f} MB")
