"""In JupyterLite, what is on the screen is saved: with two tabs, with no network, with no room."""

import json
import random

from bayeslab_tools.website import runtime
from support.jupyterlab_driver import PANEL
from support.lite_driver import (
    SHEET,
    LiteTab,
    downloaded,
    follow_link,
    sources_in,
    stored_files,
)

FIRST, SECOND = 5, 8  # the answer cells
# As a tab that the browser has put to sleep: it hears nothing from the others.
ASLEEP = """BroadcastChannel.prototype.postMessage = () => {};
for (const name of ['focus', 'blur']) addEventListener(name, e => e.stopImmediatePropagation());"""


def saved_sources(tab, path=SHEET):
    tab.wait_until_saved()
    return sources_in(stored_files(tab.page)[path]["content"])


def set_aside(tab):
    files = stored_files(tab.page)
    return [sources_in(files[path]["content"]) for path in files if ".mine-" in path]


def test_an_older_tab_shows_the_newer_ones_work_and_adds_to_it(student):
    context, server = student
    older, newer = (follow_link(context, server.home, SHEET) for _ in range(2))
    newer.type_over(SECOND, "from the newer tab")
    older.wait_to_show("from the newer tab")
    older.type_over(FIRST, "")
    older.page.keyboard.type("a b c d e f", delay=150)  # once, a space pressed Overwrite
    newer.wait_to_show("a b c d e f")
    assert saved_sources(older)[FIRST::3] == ["a b c d e f", "from the newer tab"]
    assert set_aside(older) == [] and older.page.locator(".jp-Dialog").count() == 0

    # The older tab follows a new name, and the sheet's link does too.
    newer.page.evaluate(f"{PANEL}.context.rename('ada.ipynb')")
    older.page.wait_for_function(f"{PANEL}.context.path === 'exercises/ada.ipynb'")
    newer.page.close()
    assert follow_link(context, server.home, SHEET).sources()[FIRST] == "a b c d e f"


def test_a_tab_that_slept_erases_nothing(student):
    context, server = student
    context.add_init_script(ASLEEP)
    older, newer = (follow_link(context, server.home, SHEET) for _ in range(2))
    newer.type_over(SECOND, "newer")
    newer.command("notebook:insert-cell-below")
    newer.type_over(SECOND + 1, "added")
    newer.wait_until_saved()
    assert "newer" not in older.sources()
    older.type_over(FIRST, "older")
    assert saved_sources(older) == older.sources()
    assert [older.sources()[at] for at in (FIRST, SECOND, -1)] == ["older", "newer", "added"]
    assert set_aside(older) == []

    newer.type_over(FIRST, "both typed here")
    assert saved_sources(newer)[FIRST] == "both typed here"
    assert [sources[FIRST] for sources in set_aside(newer)] == ["older"]
    assert "Two tabs changed" in newer.page.locator(".bayeslab-bar").inner_text()


def test_saving_goes_on_after_each_kind_of_revert_and_nothing_is_lost(student):
    context, server = student
    tab = follow_link(context, server.home, SHEET)
    blank = tab.sources()
    for command, answer in (("reload", "Reload"), ("restore-checkpoint", "Revert")):
        tab.type_over(FIRST, f"before {command}")
        tab.wait_until_saved()
        tab.page.evaluate(f"void jupyterapp.commands.execute('docmanager:{command}')")
        if answer == "Revert":
            tab.page.locator(".jp-Dialog").get_by_role("button", name=answer).click()
            tab.wait_to_show(blank[FIRST])
        else:
            tab.page.evaluate(f"{PANEL}.context.revert()")
        tab.type_over(SECOND, f"after {command}")
        assert saved_sources(tab)[SECOND] == f"after {command}"
    assert [sources[FIRST] for sources in set_aside(tab)] == ["before restore-checkpoint"]


def test_with_no_network_work_is_saved_and_downloaded(student):
    context, server = student
    context.add_init_script("navigator.storage.persist = async () => (window.asked = true)")
    tab = follow_link(context, server.home, SHEET)
    assert SHEET not in stored_files(tab.page)  # so a correction reaches whoever has only looked
    tab.page.get_by_text("Python did not load").wait_for()  # so the rest of Jupyter has arrived
    server.broken.append("/")
    context.set_offline(True)
    tab.type_over(FIRST, "on the train")
    name, notebook = downloaded(tab.page, tab.page.get_by_role("button", name="Download a copy"))
    assert (name, sources_in(notebook)) == ("01_one.ipynb", tab.sources())
    tab.command("docmanager:save")
    with tab.page.expect_download() as download:
        tab.command("docmanager:download")
    assert sources_in(json.loads(download.value.path().read_bytes()))[FIRST] == "on the train"
    assert saved_sources(tab)[FIRST] == "on the train" and tab.page.evaluate("window.asked")


def test_a_save_that_fails_is_told_and_tried_again(student):
    context, server = student
    tab = follow_link(context, server.home, SHEET)
    tab.page.evaluate(
        """() => {
            window.put = IDBObjectStore.prototype.put;
            const full = new DOMException('', 'QuotaExceededError');
            IDBObjectStore.prototype.put = () => { throw full };
        }"""
    )
    tab.type_over(FIRST, "no room")
    warning = tab.page.get_by_text("NOT saved")
    warning.wait_for()
    assert "is saved" not in tab.page.locator(".bayeslab-bar").inner_text()
    _, notebook = downloaded(tab.page, tab.page.get_by_role("button", name="Download a copy"))
    assert sources_in(notebook)[FIRST] == "no room"
    tab.page.evaluate("void (IDBObjectStore.prototype.put = put)")
    warning.wait_for(state="detached")
    assert saved_sources(tab)[FIRST] == "no room"


def test_a_failure_to_load_is_told_and_can_be_tried_again(student):
    context, server = student
    page = context.new_page()
    server.broken[:] = ["/jupyter/build/"]
    page.goto(f"{server.home}/jupyter/notebooks/index.html?path={SHEET}")
    page.get_by_text("Jupyter did not load").wait_for()
    for broken, cause in (("pyodide.mjs", "did not arrive"), ("/numpy-", "answered 503")):
        server.broken[:] = [broken]
        page.get_by_role("button", name="Try again").click()
        page.get_by_text(cause).wait_for()
    LiteTab(page).type_over(FIRST, "answer_1 = 0.75\ncheck(1, answer_1)")
    server.broken[:] = ["/"]
    page.get_by_role("button", name="Try again").click()
    page.get_by_text("still no connection").wait_for()
    server.broken.clear()
    with page.expect_navigation():
        page.get_by_role("button", name="Try again").click()
    tab = LiteTab(page)
    tab.wait_for_python()
    tab.run_all()
    assert "0.75" in tab.sources()[FIRST] and tab.outputs()[FIRST]
    assert page.locator(".bayeslab-message").count() == 0
    assert tab.printed_by("import numpy as np; print(np.array([50000]) ** 2)") == "[2500000000]\n"


def edited(cells, rng, mark):
    """With some cells changed, deleted or added."""
    result = []
    for cell in cells:
        chance = rng.random()
        if chance > 0.15:
            result.append(cell | {"source": f"{mark} {cell['id']}"} if chance > 0.7 else cell)
        if rng.random() < 0.15:
            result.append({"id": f"{mark}{cell['id']}", "source": f"{mark} new {cell['id']}"})
    return result


def test_a_merge_keeps_all_typing_in_its_order_or_reports_a_clash(browser):
    page = browser.new_page()
    page.add_script_tag(content=runtime.script("merging.js"))
    base = [{"id": str(n), "source": "blank"} for n in range(6)]
    for seed in range(200):
        rng = random.Random(seed)
        mine, theirs = edited(base, rng, "my"), edited(base, rng, "their")
        versions = [{"cells": cells} for cells in (base, mine, theirs)]
        merged = page.evaluate("versions => mergeCells(...versions)", versions)
        typed = [{c["id"]: c for c in cells if c not in base} for cells in (theirs, mine)]
        untouched = {c["id"]: c for c in base if c in mine and c in theirs}
        assert {c["id"]: c for c in merged["cells"]} == untouched | typed[0] | typed[1]
        assert merged["hasClash"] == bool(typed[0].keys() & typed[1].keys())
        order = [cell["id"] for cell in merged["cells"]]
        assert [i for i in order if i in untouched] == list(untouched)
        assert len(order) == len(set(order))
    page.close()
