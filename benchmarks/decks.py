"""Decks on the site: the wait until one is ready, and each control's first move. Chromium.

Each deck gets a new browser, at 1920 by 1080, on loopback. It is ready when its sign says so. The
peer is the bare start, timed just before in another new browser: a worker that loads Pyodide and
imports numpy. A first move runs from the key press to the end of the frame that shows the answer,
with the network cut. Its peer is the same move, made again after Reset.

It builds the site, unless BAYESLAB_SITE names a build.
"""

import contextlib
import io
import os
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from bayeslab_tools.cli import main as bayeslab
from benchmarks import report
from benchmarks.website import BARE, KEYS

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support import deck_driver  # noqa: E402
from support.jupyterlab_driver import chromium  # noqa: E402
from support.site_driver import confined, serve  # noqa: E402

CONTROLS = """section.present .explorer :is(input, .bayeslab-grip, .bayeslab-sample,
    .bayeslab-field, [role=group] [aria-pressed=false])"""
READY_AT = """new MutationObserver(() => {
    if (document.querySelector('[data-readiness=ready]')) window.readyAt ??= performance.now();
}).observe(document, {subtree: true, attributeFilter: ['data-readiness']})"""
# explorers.js sets the box's class as it delivers each answer.
STOPWATCH = """control => {
    let start;
    window.taken = null;
    const note = event => start = event.timeStamp;
    for (const name of ['keydown', 'click']) addEventListener(name, note, true);
    const watcher = new MutationObserver(() => {
        watcher.disconnect();
        const from = start;
        requestAnimationFrame(() => setTimeout(() => taken = (performance.now() - from) / 1000));
    });
    watcher.observe(control.closest('.explorer'), {attributeFilter: ['class']});
}"""
LABEL = "node => (node.ariaLabel ?? (node.closest('label') ?? node).textContent).split('.')[0]"


class Move(NamedTuple):
    first: float
    again: float
    where: str


def timed_move(page: Any, control: Any) -> float:
    """Then Reset, so that the next control starts where the deck does."""
    reset = control.evaluate_handle(
        """node => [...node.closest('.explorer').querySelectorAll('button')]
            .find(button => button.textContent === 'Reset')"""
    )
    page.keyboard.press("Tab")  # after which the arrows go to the control, and not to the deck
    control.focus()
    *before, key = control.evaluate(KEYS)
    for each in before:
        page.keyboard.press(each)
    times = []
    for act in (lambda: page.keyboard.press(key), reset.click):
        control.evaluate(STOPWATCH)
        act()
        page.wait_for_function("taken !== null", polling=50)
        times.append(page.evaluate("taken"))
    return times[0]


def measure(home: str, address: str) -> tuple[float, float, list[Move]]:
    """Seconds for the bare start, and until the deck is ready; and the moves."""
    with chromium() as browser, confined(browser, home, "phone") as (context, _):
        page = context.new_page()  # on a phone, the deck starts no Python of its own
        page.goto(address)
        page.wait_for_selector("html.is-drawn")
        bare = page.evaluate(BARE, home) / 1000
    with chromium() as browser, confined(browser, home, "desktop") as (context, _):
        page, moves = context.new_page(), []
        page.set_viewport_size({"width": 1920, "height": 1080})
        page.add_init_script(READY_AT)
        page.goto(address)
        deck_driver.wait_until_ready(page)
        context.set_offline(True)
        for number in range(1, page.locator("section.slide").count() + 1):
            page.keyboard.press("Escape")
            deck_driver.go_to(page, number)
            while page.locator("section.present .fragment:not(.visible)").count():
                page.keyboard.press("PageDown")
            for control in page.locator(CONTROLS).element_handles():
                where = f"slide {number}, {control.evaluate(LABEL).strip()}"
                moves.append(Move(timed_move(page, control), timed_move(page, control), where))
        return bare, page.evaluate("readyAt") / 1000, moves


def run(home: str, site: Path) -> None:
    slowest = []
    for path in sorted(site.glob("lectures/*.html")):
        if "explorers-setup" not in path.read_text("utf-8"):
            continue  # it has no explorer, or only leads to a deck's new address
        bare, ready, moves = measure(home, f"{home}/lectures/{path.name}")
        slowest.append(worst := max(moves))
        report.heading(f"{path.stem}: the bare start takes {bare:.1f} s")
        report.row("until it is ready", f"{ready:.1f} s ({ready / bare:.2f}x the bare start)")
        middle = statistics.median(move.first for move in moves)
        report.row(f"the median first move, of {len(moves)} controls", f"{middle:.3f} s")
        report.row(f"the slowest: {worst.where}", f"{worst.first:.3f} s")
        report.row("the same move, made again", f"{worst.again:.3f} s")
    report.heading("All decks")
    report.at_most("the slowest first move of any control", max(slowest).first, 0.3, " s")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(os.environ.get("BAYESLAB_SITE") or Path(scratch, "site")).resolve()
        if not site.exists():
            with contextlib.redirect_stdout(io.StringIO()):
                bayeslab(["publish", "--out", str(site)])
        with serve(site) as server:
            run(server.home, site)
