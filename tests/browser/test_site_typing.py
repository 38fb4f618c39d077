"""JupyterLite under a mouse and under a thumb, and what its bar says of a slow start."""

import pytest

from bayeslab_tools.sheets.generate import TEXT_STUB
from bayeslab_tools.website import runtime
from support.jupyterlab_driver import PANEL
from support.lite_driver import SHEET, follow_link
from support.site_driver import confined, serve
from support.written_answers import SHORTCUTS, add_answer_cell, check_typing_after_a_click

ANSWER = 5  # the first question's cell
# A worker that says only what the test makes it say.
SILENT_WORKER = "window.Worker = class extends EventTarget {}; const WORKER_VERSION = '1';"


def test_what_is_typed_after_a_double_click_is_the_answer(student):
    context, server = student
    check_typing_after_a_click(follow_link(context, server.home, SHEET))


def tap_twice(page, target):
    """A tenth of a second apart by the browser's clock, however slow this machine is."""
    box, touch = target.bounding_box(), page.context.new_cdp_session(page)
    now = page.evaluate("Date.now() / 1000")
    for at, kind in enumerate(["touchStart", "touchEnd"] * 2):
        points = [{"x": box["x"] + 20, "y": box["y"] + 8}] if kind == "touchStart" else []
        event = {"type": kind, "touchPoints": points, "timestamp": now + at / 20}
        touch.send("Input.dispatchTouchEvent", event)


def test_a_thumb_answers_and_runs(browser, small_sites):
    with serve(small_sites[0]) as server, confined(browser, server.home, "phone") as (context, _):
        tab = follow_link(context, server.home, SHEET)
        page, toolbar = tab.page, tab.page.locator(".jp-NotebookPanel-toolbar")
        run, run_all = (toolbar.locator("jp-button", has_text=f"Run {w}") for w in ("cell", "all"))
        for button in (run, run_all):
            box = button.bounding_box()
            assert min(box["width"], box["height"]) >= 44 and box["x"] + box["width"] <= 360

        cell, at = add_answer_cell(tab)
        cell.locator("p").get_by_text(TEXT_STUB).tap()
        page.keyboard.type(SHORTCUTS)
        run.tap()
        cell.locator("p").get_by_text(SHORTCUTS).wait_for()
        tap_twice(page, tab.select(at).locator("p"))
        cell.locator(".cm-focused").wait_for()
        page.keyboard.type(" too")
        assert tab.sources()[at] == f"{SHORTCUTS} too"

        tab.wait_for_python()
        run_all.tap()
        counts = f"{PANEL}.content.widgets.map(cell => cell.model.executionCount)"
        page.wait_for_function(f"!{counts}.includes(null)", polling=200)
        tab.select(ANSWER).locator(".cm-content").tap()
        page.keyboard.press("Control+a")
        page.keyboard.insert_text("6 * 7")
        run.tap()
        tab.select(ANSWER).locator(".jp-OutputArea").get_by_text("42", exact=True).wait_for()


@pytest.fixture
def page(browser):
    page = browser.new_page()
    yield page
    page.close()


def test_only_a_download_that_stalls_is_blamed_on_the_connection(page):
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.add_script_tag(content=SILENT_WORKER + runtime.script("bar.js", "loading.js"))

    def bar_after(*messages, seconds=0):
        for message in messages:
            page.evaluate(
                "data => worker.dispatchEvent(new MessageEvent('message', {data}))", message
            )
        page.clock.run_for(1000 * seconds)
        return page.evaluate("bar.textContent")

    def thrown(message):
        return {"name": "throw", "value": {"value": {"message": message}}}

    start = "void (window.worker = new Worker('comlink.worker.abc.js'))"
    page.evaluate(start)
    assert bar_after({"bytes": 9}, seconds=50) == ""
    slow = bar_after(seconds=600)
    assert "still starting" in slow and "connection" not in slow
    assert "Check your connection" in bar_after(*[{"isWaiting": True}] * 60)
    assert bar_after({"bytes": 9}) == ""
    failed = bar_after(thrown("RangeError: Out of memory"))
    assert "Out of memory" in failed and "connection" not in failed
    page.evaluate(start)
    assert "connection" in bar_after(thrown("Failed to fetch dynamically imported module"))


def test_a_worker_says_that_it_waits_only_while_a_file_is_on_its_way(page):
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    slow_network = """window.heard = []; window.postMessage = message => heard.push(message);
        window.fetch = () => new Promise(resolve => window.arrive = resolve);"""
    page.add_script_tag(content=slow_network + runtime.script("downloads.js"))
    page.evaluate("void (window.file = fetch('/_python/numpy.whl'))")
    page.clock.run_for(3500)
    page.evaluate("async () => { arrive(new Response('four')); await file; }")
    page.clock.run_for(3500)
    assert page.evaluate("heard") == [*[{"isWaiting": True}] * 3, {"bytes": 4}]
