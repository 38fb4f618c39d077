"""An explorer with a busy kernel, in a narrow window and a dark theme, saved and exported."""

import base64
import io
import subprocess
import sys

import nbformat
import numpy as np
import pytest
from PIL import Image

from support.jupyterlab_driver import PANEL

BAR = """
import pathlib, time
from bayeslab import Axis, Handle, Panel, Picture, Slider, explore, marks

drawn = []

def view(level, place):
    while pathlib.Path("busy").exists():
        time.sleep(0.02)
    drawn.append(level)
    1 / (level - 1)
    bar = marks.bars(0.5, level, "truth", "<i>bar</i>")
    panels = [Panel(Axis("x", 0, 1), Axis("y", 0, 200), bar, title="A bar")] * 3
    return Picture(*panels, caption=f"<b>level</b> {level} at ${place}$, {len(drawn)} drawn")

level = Slider("level", range(201), 2)
explore(view, level=level, place=Handle("x", x=0.1, step=0.1), alt="One bar.")
"""
OTHERS = """
import matplotlib.pyplot as plt

def wave(a):
    figure, axes = plt.subplots()
    axes.plot([0, k * a])
    return figure

for k in (1, 2):
    display(explore(wave, a=(0, 3)))
"""


@pytest.fixture(scope="module")
def opened(lab, browser):
    with lab.open(browser, lab.write("bar.ipynb", BAR, OTHERS)) as tab:
        yield tab


@pytest.fixture
def tab(opened):
    opened.run_all()
    return opened


def brightness(explorer, across, up):
    x, y = explorer.pixel(across, up)
    shot = explorer.page.screenshot(clip={"x": x, "y": y, "width": 2, "height": 2})
    return np.asarray(Image.open(io.BytesIO(shot)).convert("L")).mean()


def test_while_python_is_busy_a_handle_follows_and_no_backlog_builds(tab, lab):
    explorer = tab.explorer(1)
    (lab.root / "busy").touch()
    try:
        explorer.drag(explorer.pixel(0.1, 0.5), explorer.pixel(0.9, 0.5), steps=16)
        for key in ["ArrowRight"] * 20 + ["End"]:
            explorer.sliders.first.press(key)
        grip = explorer.grips.first.bounding_box()
        assert grip["x"] + grip["width"] / 2 == pytest.approx(explorer.pixel(0.9, 0)[0], abs=1.5)
        explorer.node.get_by_text("Waiting for Python").wait_for()
        assert explorer.caption().endswith("$0.1$, 1 drawn")
    finally:
        (lab.root / "busy").unlink()
    explorer.node.get_by_text("<b>level</b> 200 at $0.9$").wait_for()  # the markup stayed text
    assert int(explorer.caption().split()[-2]) < 10  # of some thirty moves
    assert brightness(explorer, 0.5, 0.95) < 30 and brightness(explorer, 0.05, 0.95) > 225


def test_a_failure_is_shown_and_the_next_move_recovers(tab):
    explorer = tab.explorer(1)
    explorer.sliders.first.press("ArrowLeft")
    explorer.node.get_by_text("ZeroDivisionError").wait_for()
    explorer.sliders.first.press("ArrowLeft")
    explorer.node.get_by_text("<b>level</b> 0 at").wait_for()


def test_it_speaks_to_a_screen_reader_and_shows_one_picture(tab):
    explorer = tab.explorer(1)
    assert not tab.select(1).locator("img").is_visible()  # the still picture
    assert explorer.node.get_by_role("img", name="One bar.").count() == 1
    assert explorer.node.get_by_role("status").text_content() == explorer.caption()
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    assert axe.run(tab.page, context=".bayeslab").response["violations"] == []


def test_in_a_narrow_window_panels_stack_between_controls_that_stay_in_view(tab):
    explorer = tab.explorer(1)
    tab.page.set_viewport_size({"width": 480, "height": 700})
    tab.command("application:toggle-left-area")
    try:
        tab.page.locator(".bayeslab-stacked").first.wait_for()
        panels = explorer.node.locator(".bayeslab-panel")
        assert len({panel.bounding_box()["y"] for panel in panels.all()}) == 3
        panels.nth(1).evaluate("panel => panel.scrollIntoView({block: 'center'})")
        for part in (explorer.sliders.first, explorer.node.get_by_role("status")):
            tab.page.wait_for_function(
                """node => {
                    const {x, y, width, height} = node.getBoundingClientRect();
                    return document.elementFromPoint(x + width / 2, y + height / 2) === node;
                }""",
                arg=part.element_handle(),
            )
        sizes = explorer.node.locator("text").evaluate_all(
            """all => all.map(text => parseFloat(getComputedStyle(text).fontSize)
                * Math.hypot(text.getScreenCTM().a, text.getScreenCTM().b))"""
        )
        assert min(sizes) >= 10.5
        assert explorer.node.evaluate("node => node.scrollWidth <= node.clientWidth + 2")
    finally:
        tab.page.set_viewport_size({"width": 1920, "height": 1080})
        tab.command("application:toggle-left-area")


def test_in_the_dark_theme_the_paper_is_dark_and_the_ink_is_light(tab):
    tab.command("apputils:change-theme", theme="JupyterLab Dark")
    try:
        tab.page.locator("[data-jp-theme-light=false]").wait_for(state="attached")
        tab.page.locator("#jupyterlab-splash").wait_for(state="detached")
        explorer = tab.explorer(1)
        with explorer.redrawn():
            explorer.sliders.first.press("End")
        assert brightness(explorer, 0.5, 0.95) > 225 and brightness(explorer, 0.02, 0.95) < 30
        for part in (".bayeslab-caption", "label", "button", "text"):
            colour = "node => +getComputedStyle(node).color.match(/\\d+/)[0]"
            assert explorer.node.locator(part).first.evaluate(colour) > 200
    finally:
        tab.command("apputils:change-theme", theme="JupyterLab Light")
        tab.page.locator("[data-jp-theme-light=true]").wait_for(state="attached")
        tab.page.locator("#jupyterlab-splash").wait_for(state="detached")


def test_the_save_button_downloads_the_current_setting(tab):
    explorer = tab.explorer(1)
    with explorer.redrawn():
        explorer.sliders.first.press("End")
    for kind, opening in (("PDF", b"%PDF"), ("SVG", b"<?xml"), ("PNG", b"\x89PNG")):
        explorer.press("Save")
        with tab.page.expect_download() as download:
            explorer.press(kind)
        assert download.value.suggested_filename == f"bar_bar-ipynb.{kind.lower()}"
        assert download.value.path().read_bytes().startswith(opening)
    assert Image.open(download.value.path()).convert("L").getpixel((550, 250)) == 0


def test_pyplot_views_made_in_a_loop_are_all_live_and_leave_no_stray_figure(tab):
    cell = tab.select(2)
    for node in [cell.locator(".bayeslab").nth(at) for at in (0, 1)]:
        explorer = type(tab.explorer(2))(node)
        with explorer.redrawn():
            explorer.nudge()
    assert len(tab.outputs()[2]) == 4 and tab.errors() == []


def test_it_wakes_even_if_the_page_stalls_while_it_loads(opened):
    opened.page.evaluate(
        """() => {
            const create = URL.createObjectURL;
            URL.createObjectURL = blob => {  // anywidget does this just before it loads a module
                URL.createObjectURL = create;
                for (const end = Date.now() + 2500; Date.now() < end; );
                return create(blob);
            };
        }"""
    )
    opened.run_all()
    with (explorer := opened.explorer(1)).redrawn():
        explorer.nudge()


def test_saved_and_reopened_or_exported_it_holds_its_last_setting(lab, browser):
    def shows_the_last_setting(page):
        page.locator(".bayeslab-kept p", has_text="<b>level</b> 200 at $0.1$").wait_for()
        assert page.get_by_text("To wake the explorer").is_visible()
        (image,) = page.get_by_role("img", name="One bar.").all()
        assert image.evaluate("image => image.decode().then(() => image.naturalWidth)") == 1500
        assert image.get_attribute("src") == address
        for complaint in ("model not found", "Loading widget"):
            assert not page.get_by_text(complaint).is_visible()

    with lab.open(browser, lab.write("kept.ipynb", BAR)) as tab:
        tab.run_all()
        tab.explorer(1).sliders.first.press("End")
        tab.page.locator(".bayeslab-kept", has_text="200 at").wait_for(state="attached")
        address = tab.page.locator(".bayeslab-kept img").get_attribute("src")
        tab.page.keyboard.press("ControlOrMeta+s")  # with the focus still on the slider
        tab.page.wait_for_function(f"!{PANEL}.model.dirty")
        tab.page.reload()  # the kernel lives on, so the explorer wakes where it was
        tab.wait_until_open()
        assert "200 at" in tab.explorer(1).caption()
        tab.restart()
        shows_the_last_setting(tab.page)
    assert b"<i>" not in base64.b64decode(address.partition(",")[2])

    stranger = nbformat.read(lab.root / "kept.ipynb", 4)
    stranger.cells[0].source += ", from a friend"  # so that JupyterLab does not trust it
    nbformat.write(stranger, lab.root / "untrusted.ipynb")
    for name in ("kept.ipynb", "untrusted.ipynb"):
        with lab.open(browser, name) as tab:
            shows_the_last_setting(tab.page)

    export = [sys.executable, "-m", "nbconvert", "--to", "html", lab.root / "kept.ipynb"]
    subprocess.run(export, check=True, capture_output=True)
    page = browser.new_page()
    page.route("http*://**", lambda route: route.abort())  # nbconvert's own page asks for MathJax
    page.goto((lab.root / "kept.html").as_uri())
    shows_the_last_setting(page)
    page.close()
