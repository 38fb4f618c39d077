"""From the hand to the painted picture, in JupyterLab and Chromium at 1920 by 1080.

The clock is the page's. It runs from a real key press or mouse move until the browser has presented
the last frame that changed the picture: a dot is put into that frame, and the Element Timing API
says when it reached the screen. Each figure is the median of a run of moves, after two that warm
up, with a tenth of a second between a picture and the next move.

The floor is an ipywidgets slider that only sets a label, in the lesson's own page. What a frame
costs depends on what else is in view, so there are two: one just above each explorer, timed before
and after that explorer's controls, and one at the notebook's end, timed before and after them all.
"""

import itertools
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from benchmarks import report

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from support.jupyterlab_driver import CHROMIUM, PANEL, Server, Tab, chromium  # noqa: E402

STOPWATCH = """(node, parts) => {
    window.stopwatch?.stop();
    let start, shown, dot, changed = 0;
    const begin = event => { [start, shown] = [event.timeStamp, null]; };
    const stamp = () => {
        dot?.remove();
        dot = Object.assign(document.createElement('b'), {textContent: '.', elementTiming: 'dot'});
        dot.style = 'position: fixed; top: 0; left: 0; z-index: 9999; contain: content';
        document.body.append(dot);
        [shown, changed] = [null, performance.now()];
    };
    const frames = new PerformanceObserver(list => list.getEntries().forEach(entry => {
        if (entry.element === dot) shown = entry.renderTime;
    }));
    frames.observe({type: 'element'});
    const changes = new MutationObserver(all => {
        const nodes = all.map(({target}) => target.closest ? target : target.parentElement);
        if (!nodes.some(each => each?.closest(parts))) return;
        const image = node.querySelector('.jp-RenderedImage img');
        image?.offsetParent ? image.decode().then(stamp, () => {}) : stamp();
    });
    changes.observe(node, {subtree: true, childList: true, attributes: true, characterData: true});
    const canvas = CanvasRenderingContext2D.prototype, drawImage = canvas.drawImage;
    canvas.drawImage = function (...words) { drawImage.apply(this, words); stamp(); };
    const events = ['keydown', 'pointermove'];
    events.forEach(kind => addEventListener(kind, begin, true));
    window.stopwatch = {
        async read(quiet, patience) {
            const pause = () => new Promise(resume => setTimeout(resume, 40 + 17 * Math.random()));
            const isOver = () => shown && performance.now() - changed > quiet;
            while (!isOver() && performance.now() - start < patience) await pause();
            return shown && shown - start;  // a move that changes nothing is not counted
        },
        stop() {
            [frames, changes].forEach(each => each.disconnect());
            events.forEach(kind => removeEventListener(kind, begin, true));
            canvas.drawImage = drawImage;
        },
    };
}"""
OURS = "[data-layer], .bayeslab-caption"
PEERS = {  # the call that makes each, and what changes in its page
    "ipympl": ("peer_figures.with_ipympl(ours)", "nothing"),
    "bqplot": ("peer_figures.with_bqplot(ours)", ".bqplot"),
    "plotly": ("peer_figures.with_plotly(ours)", ".js-plotly-plot"),
    "interact": ("%matplotlib inline\npeer_figures.with_interact(ours)", ".widget-output"),
}
IMPORT = f"import sys; sys.path.insert(0, {str(ROOT)!r}); from benchmarks import peer_figures\n"
DEGREE_EXPLORER = """
from bayeslab_draw.explorer import Explorer
found = (each for each in Out.values() if isinstance(each, Explorer))
ours = next(each for each in found if each.view.__name__ == "degree_explorer")
"""
FLOORS = BESIDE, AT_THE_END = "beside them", "at the notebook's end"


class Timing(NamedTuple):
    kind: str
    name: str
    time: float
    floors: dict[str, float]


def main() -> None:
    report.heading("From the hand to the painted picture")
    if not CHROMIUM:
        sys.exit("this benchmark needs Chromium on PATH")
    timings: list[Timing] = []
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium() as browser,
        Server(Path(folder), ROOT / "notebooks") as server,
    ):
        for path in sorted(server.root.glob("[0-9]*.ipynb")):
            with server.open(browser, path.name) as tab:
                tab.run_all()
                timings += _every_control(tab, path.name[:2])
                if path.name.startswith("03"):
                    _cost_to_a_server(tab, server)
                    _against_peers(tab)
    for floor, kind in itertools.product(FLOORS, ("slider", "drag")):
        each = {t.name: t.time / t.floors[floor] for t in timings if t.kind == kind}
        report.heading(f"All {len(each)} {kind}s, against the floor {floor}")
        report.at_most("the median", statistics.median(each.values()), 1.3)
        slowest = max(each, key=each.__getitem__)
        report.at_most(f"the slowest: {slowest}", each[slowest], 2.5)


def _time(cell: Any, parts: str, move: Callable[[], None], count: int, quiet: int = 80) -> float:
    cell.page.wait_for_timeout(400)  # let the scroll settle
    cell.evaluate(STOPWATCH, parts)
    times = []
    for _ in range(2 * count + 4):
        move()
        patience = 600 if parts == OURS else 4000
        times.append(cell.page.evaluate(f"stopwatch.read({quiet}, {patience})"))
        if len(times := list(filter(None, times))) == count + 2:
            break
    return statistics.median(times[2:])


def _keys(slider: Any) -> Callable[[], None]:
    """Up to six steps one way, six back, and so on."""
    slider.focus()
    at, last = slider.evaluate("s => [+(s.value ?? s.ariaValueNow), +(s.max ?? s.ariaValueMax)]")
    steps = int(min(max(at, last - at), 6))
    there, back = ("ArrowRight", "ArrowLeft")[:: 1 if last - at >= at else -1]
    keys = itertools.cycle([there] * steps + [back] * steps)
    return lambda: slider.page.keyboard.press(next(keys))


def _drag(cell: Any, grip: Any) -> float:
    box, mouse = grip.bounding_box(), cell.page.mouse
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    mouse.move(x, y)
    mouse.down()
    places = itertools.cycle(
        [(x + 12 * at, y + 8 * at) for at in (1, 2, 3, 2, 1, 0, -1, -2, -1, 0)]
    )
    time = _time(cell, OURS, lambda: mouse.move(*next(places)), 11)
    mouse.up()
    return time


def _new_cell(tab: Tab, source: str, index: int | None = None) -> int:
    index = tab.page.evaluate(
        f"""([source, index]) => {{
            const notebook = {PANEL}.content.model.sharedModel;
            const metadata = {{jupyter: {{source_hidden: true}}}};
            index ??= notebook.cells.length;
            notebook.insertCell(index, {{cell_type: 'code', source, metadata}});
            return index;
        }}""",
        [source, index],
    )
    tab.select(index)
    tab.command("notebook:run-cell")
    assert tab.errors() == [], tab.errors()
    return index


def _peer(tab: Tab, index: int, parts: str, count: int, quiet: int) -> float:
    cell = tab.select(index)
    return _time(cell, parts, _keys(cell.locator(".noUi-handle").first), count, quiet)


def _every_control(tab: Tab, lesson: str) -> list[Timing]:
    def floor(index: int) -> float:
        return _peer(tab, index, ".floor", 15, 80)

    tab.page.wait_for_timeout(1500)  # the page is still busy with Run All's outputs
    source = IMPORT + "peer_figures.floor()"
    above = [_new_cell(tab, source, at + added) for added, at in enumerate(tab.explorer_cells())]
    last = _new_cell(tab, source)
    first_at_the_end, timings = floor(last), []
    for number, index in enumerate(above, start=1):
        before, times = floor(index), list(_controls(tab, index + 1))
        beside = statistics.mean([before, floor(index)])
        for kind, label, time in times:
            name = f"{lesson} explorer {number}, {label}"
            timings.append(Timing(kind, name, time, {BESIDE: beside}))
    at_the_end = statistics.mean([first_at_the_end, floor(last)])
    for kind, name, time, floors in timings:
        floors[AT_THE_END] = at_the_end
        ratios = "; ".join(f"{time / floors[at]:.2f}x {floors[at]:.0f} ms" for at in FLOORS)
        report.row(f"{name} ({kind})", f"{time:4.0f} ms: {ratios}")
    return timings


def _controls(tab: Tab, index: int) -> Iterator[tuple[str, str, float]]:
    explorer, cell = tab.explorer(index), tab.select(index)
    for slider in explorer.sliders.all():
        label = slider.evaluate("slider => slider.labels[0].textContent")
        yield "slider", label, _time(cell, OURS, _keys(slider), 9)
        explorer.reset()
    for grip in explorer.grips.all():
        yield "drag", grip.get_attribute("aria-label"), _drag(cell, grip)
        explorer.reset()
    for field in explorer.fields.all():
        field.press("n")
        ring = explorer.node.locator(".bayeslab-ring:not(.bayeslab-cursor)")
        if "move the chosen" in field.get_attribute("aria-label") and ring.count():
            yield "drag", "a point", _drag(cell, ring)
        explorer.reset()


def _cost_to_a_server(tab: Tab, server: Server) -> None:
    """Processor time of JupyterLab and the kernel, with and without a rest after each move."""
    lab = psutil.Process(server.pid)
    processes = [lab, *lab.children(recursive=True)]
    press = _keys(tab.explorer(tab.explorer_cells()[0]).sliders.first)
    for rest, moves, words in ((100, 150, "a move"), (600, 50, "a move and a rest")):
        before = sum(sum(each.cpu_times()[:2]) for each in processes)
        for _ in range(moves):
            press()
            tab.page.wait_for_timeout(rest)
        spent = sum(sum(each.cpu_times()[:2]) for each in processes) - before
        report.row(f"the server's processor time for {words}", f"{1000 * spent / moves:4.1f} ms")


def _against_peers(tab: Tab) -> None:
    index = tab.explorer_cells()[0]
    tab.explorer(index).reset()
    _new_cell(tab, DEGREE_EXPLORER)
    cells = {name: _new_cell(tab, call) for name, (call, _) in PEERS.items()}
    tab.page.wait_for_timeout(5000)
    times: dict[str, list[float]] = {name: [] for name in ("ours", *PEERS)}
    for _ in range(3):  # in turns, since a machine's speed drifts
        press = _keys(tab.explorer(index).sliders.first)
        times["ours"].append(_time(tab.select(index), OURS, press, 15))
        for name, (_, parts) in PEERS.items():
            times[name].append(_peer(tab, cells[name], parts, 5, 700))
    ours = statistics.median(times.pop("ours"))
    report.row("the degree explorer", f"{ours:4.0f} ms")
    for name, each in times.items():
        time = statistics.median(each)
        report.row(f"the same with {name}", f"{time:4.0f} ms  {time / ours:.1f}x as long")
