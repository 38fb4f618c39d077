"""Ctrl+S saves what an explorer shows, whatever has happened to the page since its cell ran."""

from importlib.util import find_spec

import pytest

from support.jupyterlab_driver import PANEL

SOURCE = """
import pathlib, time
from bayeslab import Axis, Panel, Picture, Slider, explore, marks

def view(level):
    while pathlib.Path("slow").exists():
        time.sleep(0.02)
    bar = marks.bars(0.5, level, "truth")
    return Picture(Panel(Axis("x", 0, 1), Axis("y", 0, 9), bar), caption=f"level is {level}")

explore(view, level=Slider("level", range(10), 0), alt="One bar.")
"""
# As in a front end that gives a widget no way to its notebook.
NO_WAY_IN = """
from bayeslab_draw import widget
script = widget.ExplorerWidget._esm.default_value.replace("widget_manager?.context", "nothing")
class Elsewhere(widget.ExplorerWidget):
    _esm = widget.synced(script)
widget.ExplorerWidget = Elsewhere
"""


def move_to(tab, level):
    explorer = tab.explorer(1)
    explorer.sliders.first.focus()
    explorer.sliders.first.fill(str(level))
    return explorer


@pytest.mark.parametrize("notebook_7", [False, True], ids=["JupyterLab", "Notebook 7"])
def test_a_save_holds_what_is_shown(lab, browser, notebook_7):
    def move_and_save(level):
        move_to(tab, level).wait_for_caption(f"level is {level}")
        tab.save_and_find(f"level is {level}")

    if notebook_7 and not find_spec("notebook"):
        pytest.skip("Notebook 7 is not installed")
    name = lab.write(f"saving_{notebook_7}.ipynb", SOURCE)
    with lab.open(browser, name, notebook_7=notebook_7) as tab:
        tab.run_all()
        move_and_save(1)
        tab.reload()
        tab.explorer(1).wait_for_caption("level is 1")
        assert not tab.page.evaluate(f"{PANEL}.model.dirty")
        move_and_save(2)

        move_to(tab, 3).wait_for_caption("level is 3")
        tab.reload()  # unsaved, but the kernel has it
        tab.explorer(1).wait_for_caption("level is 3")
        tab.save_and_find("level is 3")

        (lab.root / "slow").touch()  # so that the save comes before the picture
        move_to(tab, 4)
        tab.save_and_find("level is 3")
        (lab.root / "slow").unlink()
        tab.wait_until_saved("level is 4")
        if notebook_7:
            return

        # The file is written before the page hears of it, and until then it would ask to save.
        tab.page.wait_for_function(f"!{PANEL}.model.dirty")
        tab.page.evaluate(f"{PANEL}.close()")
        tab.page.wait_for_function(f"!{PANEL}?.context")
        tab.command("docmanager:open", path=name)
        tab.wait_until_open()
        move_and_save(5)

        move_to(tab, 6).wait_for_caption("level is 6")
        tab.page.locator(".bayeslab-kept", has_text="level is 6").wait_for(state="attached")
        tab.page.evaluate(f"{PANEL}.context.revert()")
        tab.explorer(1).wait_for_caption("level is 6")
        tab.save_and_find("level is 6")
        assert not tab.page.get_by_text("Run All before you save").is_visible()


def test_a_front_end_that_cannot_save_it_says_so(lab, browser):
    with lab.open(browser, lab.write("no_way_in.ipynb", NO_WAY_IN + SOURCE)) as tab:
        warning = tab.page.get_by_text("a saved notebook will not hold what you see here")
        tab.run_all()
        move_to(tab, 1)
        tab.page.locator(".bayeslab-kept", has_text="level is 1").wait_for(state="attached")
        assert "after the page was reloaded is not shown" in tab.save_and_find("level is 1")
        assert not warning.is_visible()
        tab.reload()
        warning.wait_for()
        tab.run_all()
        tab.explorer(1).wait_for_caption("level is 0")
        assert not warning.is_visible()
