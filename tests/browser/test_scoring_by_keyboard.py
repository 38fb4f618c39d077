"""The scoring page in a real browser, with no mouse."""

import re

import pytest

from bayeslab_tools.marking import scoring
from support.marking import type_in, update
from support.scoring import in_the_table, marked_class, serving

pytestmark = pytest.mark.slow
expect = pytest.importorskip("playwright.sync_api").expect
PATIENCE = 60_000


@pytest.fixture
def out(tmp_path):
    return marked_class(tmp_path)


@pytest.fixture
def open_tab(browser, out):
    errors = []
    with serving(out) as server, browser.new_context() as context:

        def open_tab():
            page = context.new_page()
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(server.url)
            says(page, "All saved")
            return page

        yield open_tab
    assert errors == []


def says(page, text):
    expect(page.locator("#status")).to_contain_text(text, timeout=PATIENCE)


def students(page):
    return [name[3:] for name in page.locator("h2 .name").all_text_contents()]


def test_a_class_is_scored_by_keyboard_and_a_reload_carries_on(open_tab, out):
    page = open_tab()
    first, second, third = students(page)
    assert first not in page.locator("main").inner_text().split()
    assert page.title() != "run" and page.locator("main math").count() == 1
    page.keyboard.type("2.5")
    page.keyboard.press("Tab")
    page.keyboard.type("Name the prior.")
    page.keyboard.press("Shift+Enter")
    page.keyboard.type("Clear.\n1aba\n")
    says(page, "All saved")
    page.reload()
    says(page, "All saved")
    assert page.locator("#progress").inner_text() == "2 of 3 scored"
    page.keyboard.type("7")
    says(page, "Not saved: see answer 3")

    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    found = axe.run(page, options={"resultTypes": ["violations"], "preload": False})
    assert found.response["violations"] == []

    page.keyboard.press("Backspace")
    for key in ("0", "Escape", "Space", "Escape", "a"):  # up to "Show names", and back
        page.keyboard.press(key)
    says(page, "All saved")
    assert first in page.locator("main").inner_text().split()
    update(out)
    assert in_the_table(out) == {first: "2.5", second: "1", third: "0"}
    comments = {first: "Name the prior.\nClear.", second: "Clear.", third: "Name the prior."}
    assert in_the_table(out, "comment") == comments


def test_a_second_tab_a_spreadsheet_and_another_run_lose_nothing(open_tab, out):
    one, two = open_tab(), open_tab()
    first, second, third = students(one)
    one.keyboard.type("1")
    says(one, "All saved")
    two.keyboard.type("2")
    says(two, "Not saved")
    assert "changed to “1” elsewhere" in two.locator(".message").first.inner_text()
    two.keyboard.type(".0\n")  # typing on does not settle it
    says(two, "Not saved: see answer 1")
    two.locator("[name=score]").first.press("Control+Enter")
    says(two, "All saved")
    one.keyboard.type(".5")
    says(one, "Not saved: see answer 1")
    one.keyboard.press("Escape")
    says(one, "All saved")
    two.keyboard.press("Enter")

    type_in(out / "written.csv", {third: {"score": "3"}})
    with scoring.opened(out):
        two.keyboard.type("0.5")
        says(two, "is using")
    says(two, "All saved")
    one.evaluate("dispatchEvent(new Event('focus'))")  # a headless tab never loses the focus
    for page in (one, two):
        for box, score in zip(page.locator("[name=score]").all(), ["2", "0.5", "3"], strict=True):
            expect(box).to_have_value(re.compile(rf"^{score}(\.0)?$"), timeout=PATIENCE)
    update(out)
    assert in_the_table(out) == {first: "2", second: "0.5", third: "3"}
