"""The site's explorers on Python in the browser, against the same lessons on an install."""

import json
import random

import nbformat
import pytest

from bayeslab_tools.cli import main
from bayeslab_tools.website import needs
from support.jupyterlab_driver import LiveExplorer
from support.lessons import LESSONS, load
from support.site_driver import CALL, code_cells, serve, stored_words, visit, wait_until_ready

NEEDS_AN_INSTALL = ["13"]
SETTLED = """box => box.querySelector('[role=alert]')
    || box.querySelector('.progress').hidden
        && calls.every(call => call.method !== 'answer' || 'result' in call)"""
# Keeps each look that the page takes for a stored file of Python's.
LOOKS = """window.looks = [];
const match = caches.match.bind(caches);
caches.match = (key, options) => {
    const look = match(key, options);
    if (key.includes('/_python/')) looks.push(look);
    return look;
};"""
PREPARE = "bayeslabExplorers.prepare()"
SPARE = "JSON.parse(document.getElementById('explorers-setup').text).spare"


def run_in_worker(page, source):
    reply = page.evaluate(CALL, ["run", source])
    assert "result" in reply, (reply, source)
    return reply["result"]


def settle(box):
    box.page.evaluate("new Promise(requestAnimationFrame)")
    box.page.wait_for_function(SETTLED, arg=box.element_handle())
    assert "".join(box.get_by_role("alert").all_inner_texts()) == ""


def page_of(number):
    return LESSONS[number].with_suffix(".html").name


def centre(node):
    """Where it is, once it is clear of the controls and the caption that stick to the screen."""
    node.evaluate(
        """node => {
            const {top, bottom} = node.getBoundingClientRect();
            scrollBy({top: (top + bottom) / 2 - 0.6 * innerHeight, behavior: 'instant'});
        }"""
    )
    box = node.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def uses(explorer, controls):
    """Use each control in each way, by hand. Yield its name, and the state that should result."""
    node, page = explorer.node, explorer.page
    kinds = {
        "slider": explorer.sliders,
        "choice": node.get_by_role("group"),
        "sample": node.locator(".bayeslab-sample"),
        "number": node.get_by_role("spinbutton"),
    }
    for name, control in controls.items():
        about = control.for_browser()
        kind, label = about["kind"], str(control.label)
        if kind in kinds:
            same = [n for n, each in controls.items() if each.for_browser()["kind"] == kind]
            part = kinds[kind].nth(same.index(name))
        if kind == "slider":
            goes_down = control.start == len(control.values) - 1
            part.press("ArrowLeft" if goes_down else "ArrowRight")
            yield name, control.start + (-1 if goes_down else 1)
        elif kind == "choice":
            other = (control.start + 1) % len(control.values)
            part.get_by_role("button").nth(other).click()
            yield name, other
        elif kind == "sample":
            part.click()
            yield name, 1
        elif kind == "number":
            typed = 2 * abs(control.start) + 1
            if control.high is not None and typed > control.high:
                end = control.high if control.start < control.high else control.low or 0
                typed = (control.start + end) / 2
            part.fill(str(typed))
            part.press("Enter")
            yield name, typed
        elif kind == "handle":
            grip = node.get_by_role("slider", name=label, exact=True)
            x, y = centre(grip)
            area = grip.locator("..").bounding_box()
            across = 21 if x < area["x"] + area["width"] / 2 else -21
            down = 21 if y < area["y"] + area["height"] / 2 else -21
            explorer.drag((x, y), (x + across, y + down), steps=2)
            place = [float(at) for at in grip.get_attribute("aria-valuetext").split(",")]
            yield name, control.state(place)
        else:
            field = node.locator(
                f".bayeslab-field[aria-label^={json.dumps(label, ensure_ascii=False)}]"
            )
            for action in control.can:
                if action != "add" and not control.start:
                    continue
                if action == "add":
                    x, y = centre(field)
                    page.mouse.click(*emptiest(field, control, x, y))
                else:
                    field.press("n")
                    x, y = centre(field.locator(".bayeslab-ring"))
                    if action == "move":
                        area = field.bounding_box()
                        down = 25 if y < area["y"] + area["height"] / 2 else -25
                        explorer.drag((x, y), (x + 25, y + down), steps=2)
                    elif action == "relabel":
                        page.mouse.click(x, y)
                    else:
                        field.press("Delete")
                yield name, None


def emptiest(field, control, x, y):
    """A place near (x, y) that is clear of the points and of any handle."""
    box, (xs, ys) = field.bounding_box(), control.ranges
    grips = [grip.bounding_box() for grip in field.locator("..").locator(".bayeslab-grip").all()]
    taken = [
        (
            box["x"] + box["width"] * (row[0] - xs[0]) / (xs[1] - xs[0]),
            box["y"] + box["height"] * (ys[1] - row[1]) / (ys[1] - ys[0]),
        )
        for row in control.start
    ]
    places = [
        (a, b)
        for a in range(int(x) - 80, int(x) + 81, 16)
        for b in range(int(y) - 64, int(y) + 65, 16)
        if not any(0 <= a - g["x"] <= g["width"] and 0 <= b - g["y"] <= g["height"] for g in grips)
    ]
    return max(
        places, key=lambda p: min((abs(complex(*p) - complex(*t)) for t in taken), default=0)
    )


@pytest.mark.parametrize("number", [n for n in LESSONS if n not in NEEDS_AN_INSTALL])
def test_every_control_and_every_cell_gives_what_it_does_on_an_install(browser, server, number):
    cells = code_cells(LESSONS[number])
    assert needs.lacking(cell.source for cell in cells) == set()
    explorers = load(number).explorers
    if not explorers:
        return  # test_site_notebooks.py runs its cells
    with visit(browser, server.home, page_of(number), "phone") as (page, requests):
        boxes = page.locator(".explorer").all()
        assert len(boxes) == len(explorers) and not any("/_python/" in url for url in requests)
        for box, installed in zip(boxes, explorers):
            explorer = LiveExplorer(box.locator(".bayeslab"))
            start = {name: control.start for name, control in installed.controls.items()}
            opening, seen = explorer.frame(), set()
            with page.expect_download() as download:  # which wakes it
                explorer.press("Save")
                explorer.press("SVG")
            assert download.value.path().read_bytes().startswith(b"<svg")
            for name, state in uses(explorer, installed.controls):
                settle(box)
                if state is None:  # the points, as Python was told them
                    asked = page.evaluate(
                        "calls.findLast(c => `${c.values}`.includes('set\":{')).values"
                    )
                    state = json.loads(asked[-1])["set"][name]
                assert state != start[name], name
                explorer.wait_for_caption(installed.picture_at(start | {name: state}).caption)
                seen.add(explorer.frame())
                explorer.reset()
                explorer.wait_for_caption(installed.picture_at(start).caption)
                settle(box)
            assert seen - {opening}
        page.evaluate(PREPARE)
        runs, spare = page.evaluate("calls.filter(c => c.method === 'run')"), page.evaluate(SPARE)
        # They were left out, and Python did not have to start again for want of them.
        assert [at for at, run in enumerate(runs) if run["values"] == [""]] == spare
        printed = [] if spare else [run["result"] for run in runs]
        printed += [run_in_worker(page, cell.source) for cell in cells[len(printed) :]]
    assert ["".join(text.split()) for text in printed] == [stored_words(cell) for cell in cells]
    assert sum(path.endswith(".wasm") for path, _ in server.served) == 1


@pytest.mark.parametrize("number", NEEDS_AN_INSTALL)
def test_a_lesson_that_needs_pandas_says_so_and_links_to_installing(browser, server, number):
    with visit(browser, server.home, page_of(number), "phone") as (page, _):
        assert page.locator(".open-link").count() == 0
        assert "needs pandas" in page.locator(".page-links").inner_text()
        page.get_by_role("link", name="install the course").click()
        assert "pip install" in page.locator("#installing").inner_text()


def test_a_failed_download_is_explained_and_a_retry_keeps_the_readers_setting(browser, server):
    installed = next(each for each in load("01").explorers if len(each.controls) > 1)
    place = load("01").explorers.index(installed)
    start = {name: control.start for name, control in installed.controls.items()}
    with visit(browser, server.home, page_of("01"), "phone", tolerated="Failed") as (page, _):
        box = page.locator(".explorer").nth(place)
        explorer = LiveExplorer(box.locator(".bayeslab"))
        sliders = [n for n, c in installed.controls.items() if c.for_browser()["kind"] == "slider"]
        server.broken = ["/worker-"]
        explorer.sliders.nth(1).press("Home")
        for broken in ("pyodide.asm.mjs", ".wasm", "/numpy-", None):
            assert "Python did not load" in box.get_by_role("alert").inner_text()
            assert not box.locator(".bayeslab-caption").is_visible()  # it is another setting's
            server.broken = [broken] if broken else []
            box.get_by_role("button", name="Try again").click()
        box.get_by_role("progressbar").wait_for()
        explorer.sliders.first.press("Home")  # the page is not frozen, and this move is not lost
        settle(box)
        wanted = start | dict.fromkeys(sliders[:2], 0)
        assert explorer.caption() == installed.picture_at(wanted).caption
        with explorer.redrawn():
            page.set_viewport_size({"width": 1400, "height": 900})
        assert explorer.caption() == installed.picture_at(wanted).caption


def test_frames_that_fail_to_load_are_explained_and_tried_again(browser, server):
    with visit(browser, server.home, page_of("01"), "desktop", tolerated="503") as (page, _):
        box = page.locator(".explorer").last  # too far down to have fetched its frames
        explorer = LiveExplorer(box.locator(".bayeslab"))
        server.broken = ["/_figures/"]
        explorer.nudge()
        assert "did not load" in box.get_by_role("alert").inner_text()
        server.broken = []
        with explorer.redrawn():
            box.get_by_role("button", name="Try again").click()
        settle(box)
        assert not any("/_python/" in path for path, _ in server.served)


OWN_LESSON = [
    """import sys
import numpy as np
from bayeslab import Axis, Handle, Panel, Picture, Slider, explore, marks
height = np.loadtxt("data/my height.csv")
def view(a, b):
    panel = Panel(Axis("x", 0, 9), Axis("y", 0, 9), marks.points(a, b))
    return Picture(panel, caption=f"</script> {a * b * height:.0f} of {1 // (b < 3)}")""",
    "",
    """display(explore(view, a=Slider("a", range(1, 202)), b=Slider("b", [1, 2, 3])))
explore(view, a=Handle("a", x=4), b=Handle("b", y=2))""",
    """assert sys.platform != "emscripten", "not here"
explore(view, a=(1, 3), b=(1, 3))""",
    "from ipywidgets import interact\ninteract(lambda a: a, a=(1, 3));",
    "import matplotlib\nexplore(view, a=Handle('a', x=4), b=Handle('b', y=2))",
]


SLOW_LESSON = [
    """import random, sys, time
from bayeslab import Axis, Handle, Panel, Picture, explore, marks
def picture(caption, at=(1, 1)):
    return Picture(Panel(Axis("x", 0, 10), Axis("y", 0, 10), marks.points(*at)), caption=caption)
random.seed(0)
seen = []""",
    # Nothing in the code shows that the last explorer needs this cell, which uses up a draw.
    """draw, end = random.random(), time.process_time() + 0.3
while sys.platform != "emscripten" and time.process_time() < end:
    pass""",
    """def first(a, b):
    seen.append(b)
    return picture(open("data/my height.csv").read() if (a, b) == (1, 3) else f"b is {b}")
explore(first, a=(1, 3), b=(1, 3))""",
    """while sys.platform == "emscripten" and 3 not in seen:  # until the reader moves b to its end
    pass
second_draw = random.random()""",
    """explore(lambda a, at: picture(f"{second_draw:.4f} at {at[0]:.0f}, {at[1]:.0f}", at),
    a=(1, 3), at=Handle("at", x=2, y=2))""",
]


@pytest.fixture(scope="module")
def own_site(browser, tmp_path_factory):
    course = tmp_path_factory.mktemp("own") / "course"
    (course / "data").mkdir(parents=True)
    (course / "data/my height.csv").write_text("7")
    for name, cells in {"01_own": OWN_LESSON, "02_slow": SLOW_LESSON}.items():
        lesson = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
        nbformat.write(lesson, course / f"{name}.ipynb")
    out = course.with_name("site")
    assert main(["publish", "--notebooks", str(course), "--out", str(out)]) == 0
    return out


def test_a_stored_python_starts_unasked_and_a_long_cell_lets_moves_in(browser, own_site):
    in_long_cell = "calls.some(c => `${c.values}`.includes('3 not in seen') && !('result' in c))"
    with (
        serve(own_site) as server,
        visit(browser, server.home, "02_slow.html", "desktop") as (page, _),
    ):
        assert page.evaluate(SPARE) == [1] and page.evaluate("calls") == []
        LiveExplorer(page.locator(".bayeslab").first).sliders.last.press("Home")
        page.wait_for_function("calls.some(call => call.method === 'start' && 'result' in call)")

        server.served.clear()
        page.reload()
        wait_until_ready(page)
        first, last = map(LiveExplorer, page.locator(".bayeslab").all())
        last.node.evaluate("node => (window.slide = node.closest('.cell')).style.display = 'none'")
        for spared in (1, 0):  # Python finds that it needed the cell, and starts again
            left_out = "calls.filter(c => c.method === 'run' && !c.values[0]).length"
            page.wait_for_function(f"{in_long_cell} && {left_out} === {spared}")
            first.sliders.last.press("Home")
            first.sliders.last.press("End")
        assert page.evaluate(PREPARE) == "live"
        fetched = [path for path, _ in server.served if "/_python/" in path]
        assert all("/worker-" in path for path in fetched)

        server.broken = ["/"]  # and the hidden explorer is shown at half size, as on a slide
        page.evaluate("slide.style.display = '', slide.style.scale = 0.5")
        first.sliders.first.press("Home")  # only this setting reads the data file
        first.wait_for_caption("7")
        centre(last.grips)
        last.page.mouse.move(*last.pixel(0.2, 0.2))
        last.page.mouse.down()
        last.page.mouse.move(*last.pixel(0.7, 0.5), steps=3)
        draws = random.Random(0)
        last.wait_for_caption(f"{[draws.random(), draws.random()][1]:.4f} at 7, 5")
        grip = last.grips.bounding_box()
        held_at = (grip["x"] + grip["width"] / 2, grip["y"] + grip["height"] / 2)
        assert held_at == pytest.approx(last.pixel(0.7, 0.5), abs=2)

        # As after a publication with a new helper: one of Python's files is not stored.
        server.broken = []
        page.evaluate(
            """async () => {
                const cache = await caches.open((await caches.keys()).find(n => /python/.test(n)));
                await cache.delete((await cache.keys()).find(key => /bayeslab-/.test(key.url)));
            }"""
        )
        page.add_init_script(LOOKS)
        page.reload()
        page.wait_for_function("looks.length")
        page.evaluate("Promise.all(looks).then(() => new Promise(requestIdleCallback))")
        assert page.evaluate("calls") == []


def test_a_lecturers_own_lesson_is_as_live_as_it_can_be_and_says_where_it_is_not(browser, own_site):
    with (
        serve(own_site) as server,
        visit(browser, server.home, "01_own.html", "desktop") as (page, _),
    ):
        boxes = page.locator(".explorer").all()
        long, handles, failing, limited = (LiveExplorer(b.locator(".bayeslab")) for b in boxes)
        long.nudge(0)  # to 2, which has no ready-made frame, so it stops at 4 until there is Python
        long.wait_for_caption("</script> 28 of 1")
        long.wait_for_caption("</script> 14 of 1")
        long.sliders.nth(1).press("End")
        assert "ZeroDivisionError" in long.node.locator(".bayeslab-error").inner_text()
        handles.grips.last.press("Home")
        handles.wait_for_caption("</script> 0 of 1")

        assert "matplotlib, which this page cannot run" in boxes[3].locator(".limit").inner_text()
        for _ in range(3):  # each press reaches another frame, though they are far apart
            with limited.redrawn():
                limited.grips.first.press("ArrowLeft")

        failing.nudge(1)
        assert (
            boxes[2]
            .get_by_role("alert")
            .inner_text()
            .startswith("Python stopped: AssertionError: not here.")
        )
        assert "connection" not in boxes[2].get_by_role("alert").inner_text()
        long.sliders.nth(1).press("ArrowLeft")  # the others go on working
        long.wait_for_caption("</script> 28 of 1")
