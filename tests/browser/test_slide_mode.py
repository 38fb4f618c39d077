"""Slide mode under every key and click. The lessons and the decks: test_lessons_live.py."""

import json
import random
import string

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

from support.jupyterlab_driver import PANEL, LiveExplorer
from support.presenting import presenting
from support.written_answers import check_typing_after_a_click

EXPLORER = """from bayeslab import *
def view(a, at, n):
    panel = Panel(Axis("x", 0, 9), Axis("y", 0, 9), marks.points(at, a))
    return Picture(panel, caption=f"{a} {at:.0f} {n:g}")
explore(view, a=Slider("a", range(9), 4), at=Handle("at", x=4), n=Number("n", 1), alt="A dot.")"""
ANSWER = "<details><summary>Show</summary>\n\nAn answer.\n\n</details>"


def cell(make, source, kind=None, **metadata):
    return make(source, metadata=metadata | ({"slideshow": {"slide_type": kind}} if kind else {}))


FOLDED = {"jp-MarkdownHeadingCollapsed": True}
CELLS = [
    cell(new_markdown_cell, "# A talk\n\n[A lesson](01_bayes_rule.ipynb)", "slide"),
    cell(new_code_cell, "from bayeslab import marks", "skip"),
    cell(new_markdown_cell, "## Folded", "slide", **FOLDED),
    cell(new_code_cell, EXPLORER, "subslide", jupyter={"source_hidden": True}),
    cell(new_markdown_cell, f"## Ask\n\n{ANSWER}\n\n{ANSWER}", "slide"),
    cell(new_code_cell, "1 + 1"),
    cell(new_markdown_cell, "And then", "fragment"),
    cell(new_markdown_cell, "Only for the speaker", "notes"),
    cell(new_raw_cell, "<hr>"),
    cell(new_markdown_cell, "With it", "-"),
    cell(new_code_cell, "2 + 2", "slide"),
]
STEPS = [[0], [2], [3], [4, 5], [4, 5, 6, 9], [10]]
NUMBERS = ["1 / 5", "2 / 5", "3 / 5", "4 / 5", "4 / 5", "5 / 5"]


@pytest.fixture(scope="module", params=["lab", "notebook_7"])
def tab(lab, browser, request):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    name = f"talk_{request.param}.ipynb"
    nbformat.write(new_notebook(cells=CELLS, metadata=kernel), lab.root / name)
    with lab.open(browser, name, (1280, 720), request.param == "notebook_7") as tab:
        tab.run_all()
        yield tab


@pytest.fixture
def show(tab):
    with presenting(tab) as show:
        yield show


def at_the_explorer(show):
    show.press("3", "Enter")
    assert show.cells() == [3]
    return LiveExplorer(show.page.locator(".jp-Cell .bayeslab"))


def test_keys_and_buttons_visit_every_step_and_stop_at_both_ends(show):
    before = show.tab.contents()
    forward, back = (show.bar.get_by_role("button", name=name) for name in ("Forward", "Back"))
    for move, order in (
        (lambda: show.press("ArrowRight"), [1, 2, 3, 4, 5, 5]),
        (lambda: show.press("ArrowLeft"), [4, 3, 2, 1, 0, 0]),
        (forward.click, [1, 2, 3, 4]),
        (back.click, [3, 2]),
    ):
        for at in order:
            move()
            assert (show.cells(), show.number()) == (STEPS[at], NUMBERS[at])
    assert show.tab.contents() == before


def test_a_number_or_the_list_jumps(show):
    for keys, cells in (
        (["4", "Enter"], [4, 5]),
        (["9", "9", "Enter"], [10]),
        (["0", "Enter"], [0]),
        (["3", "Escape", "Enter"], [0]),
        (["End"], [10]),
    ):
        show.press(*keys)
        assert show.cells() == cells
    show.bar.get_by_role("combobox").select_option(label="2. Folded")
    assert show.cells() == [2]
    show.press("ArrowDown")
    assert show.cells() == [3]


def test_a_clicker_works_straight_after_each_control(show):
    explorer = at_the_explorer(show)
    for control in (explorer.sliders, explorer.grips, explorer.node.get_by_text("Reset")):
        for key, cells, back in (
            ("PageDown", [4, 5], "PageUp"),
            ("Space", [4, 5], "Shift+Space"),
            ("ArrowRight", [4, 5], "ArrowUp"),
            ("PageUp", [2], "ArrowDown"),
            ("ArrowLeft", [2], "PageDown"),
        ):
            control.first.click()
            before = explorer.sliders.input_value(), explorer.grips.get_attribute("aria-valuenow")
            show.press(key)
            assert show.cells() == cells
            show.press(back)
            after = explorer.sliders.input_value(), explorer.grips.get_attribute("aria-valuenow")
            assert after == before and show.cells() == [3]
    explorer.sliders.click()  # and Escape leaves from here


def test_the_keyboard_still_moves_the_controls(show):
    explorer = at_the_explorer(show)
    explorer.reset()
    explorer.sliders.click()
    show.press("ArrowUp")
    explorer.wait_for_caption("5 4 1")
    show.press("Tab")
    show.press("Shift+Tab")
    show.press("ArrowRight")
    explorer.wait_for_caption("6 4 1")
    explorer.node.get_by_role("spinbutton").click(click_count=3)
    for key in ("2", "ArrowLeft", "1", "End", ".", "5", "PageDown"):
        show.press(key)
    assert show.cells() == [4, 5]
    explorer.wait_for_caption("6 4 12.5")


def test_a_clickers_blank_button_unfolds_the_answers(show):
    show.press("4", "Enter")
    opened = [show.press(key) or show.locator("details[open]").count() for key in ".bB."]
    assert opened == [1, 2, 0, 1]
    show.locator("summary").first.click()
    assert show.locator("details[open]").count() == 0


def as_playwright_names_it(keystroke):
    *modifiers, key = keystroke.replace("Ctrl", "Control").replace("Cmd", "Meta").split()
    return "+".join([*modifiers, key.lower() if len(key) == 1 else key])


def test_no_key_changes_the_notebook_or_shows_its_source(show):
    before = show.tab.contents()
    show.page.evaluate("window.isSamePage = true")
    # Every shortcut that this Jupyter has, whatever it does.
    chords = show.page.evaluate("jupyterapp.commands.keyBindings.map(each => each.keys)")
    assert all(chord in chords for chord in (["X"], ["D", "D"], ["M"], ["Shift Enter"]))
    keys = [key for chord in sorted(set(map(tuple, chords))) for key in chord]
    keys = [as_playwright_names_it(key) for key in keys if key and "Escape" not in key]
    keys += [*string.ascii_uppercase, "F5", "Shift+F5", "Delete", "Backspace"]
    show.press(*keys)
    # And with the focus wherever Tab can take it, on the last cell too.
    generator = random.Random(0)
    for slide in "145":
        for tabs in range(5, 9):
            show.press(slide, "Enter", *["Tab"] * tabs)
            show.press("Enter", "Shift+Enter", "x", "d", "d", *generator.sample(keys, 3), "PageUp")
    assert show.sources_on_show() == [] and show.page.evaluate("window.isSamePage")
    assert show.tab.contents() == before


def test_no_click_changes_the_notebook_or_shows_its_source(show):
    before, mouse = show.tab.contents(), show.page.mouse
    show.locator("a[href*='01_bayes']").click()
    show.press("4", "Enter", "PageDown")
    for text in (show.locator("h2"), show.locator("p").last, show.locator(".jp-OutputArea pre")):
        box = text.bounding_box()
        for x in (5, box["x"] - 3, box["x"] + 20):
            y = box["y"] + box["height"] / 2
            mouse.dblclick(x, y)
            show.press("x", "Enter", "m")
            mouse.click(x, y, button="right")
            assert show.page.locator(".lm-Menu:visible").count() == 0
            mouse.down()
            mouse.move(x, 600, steps=3)
            mouse.up()
    for button in ("right", "middle"):
        show.locator(".cm-content:visible").click(button=button)
        show.press("x")
    assert show.cells() == STEPS[4] and show.sources_on_show() == []
    assert show.tab.contents() == before


def test_a_click_in_code_edits_it_and_shift_enter_runs_it_in_place(show):
    edit_run_and_put_back(show, slide="4", at=5, source="1 + 1", result="2.7")
    edit_run_and_put_back(show, slide="5", at=10, source="2 + 2", result="4.7")  # the last cell


def edit_run_and_put_back(show, slide, at, source, result):
    before = [each["source"] for each in show.tab.contents()]
    show.press(slide, "Enter")
    cells, code = show.cells(), show.locator(".cm-content:visible")
    code.click()
    show.press("Home", "ArrowUp", "End", "ArrowDown", "Control+Shift+Minus")
    show.press("Space", "+", "7", "ArrowLeft", ".", "Shift+Enter", "x", "Shift+Enter")
    show.locator(".jp-OutputArea").get_by_text(result).wait_for()
    after = [each["source"] for each in show.tab.contents()]
    assert after == [*before[:at], f"{source} +.7", *before[at + 1 :]]
    assert show.cells() == cells and show.sources_on_show() == []
    show.press("ArrowLeft")
    assert show.cells() == STEPS[STEPS.index(cells) - 1]

    show.press("ArrowRight")
    code.click()
    show.press("Control+a", "x", "Control+z")
    show.page.wait_for_function("node => node.innerText !== 'x'", arg=code.element_handle())
    show.press("Control+a", *source, "Escape", "x")
    assert [each["source"] for each in show.tab.contents()] == before
    code.click()
    show.press("PageUp")
    assert show.cells() == STEPS[STEPS.index(cells) - 1]


def test_it_starts_again_where_it_was_left(tab):
    with presenting(tab) as show:
        show.press("4", "Enter", "PageDown")
    assert tab.page.evaluate(f"{PANEL}.content.activeCellIndex") == 6
    show.press("F5")  # the same button of a clicker
    assert show.cells() == STEPS[4]
    for meanwhile in (lambda: None, tab.run_all, tab.reload):
        show.press("Escape")
        meanwhile()
        show.start()
        assert show.cells() == STEPS[4]
    show.bar.get_by_role("button", name="Leave").click()

    tab.select(0).locator("h1").click()
    show.start()
    assert show.cells() == [0]
    show.press("Escape", "b")  # Jupyter has its keys again
    tab.page.wait_for_function(f"{PANEL}.content.widgets.length === {len(CELLS) + 1}")


def test_there_is_one_button_even_beside_jupyterlab_deck(tab):
    assert tab.page.locator(".jp-NotebookPanel-toolbar [title$='Deck']").count() == 1
    config = json.loads(tab.page.locator("#jupyter-config-data").text_content())
    assert "@deathbeds/jupyterlab-deck" in config["disabledExtensions"]


def test_outside_slide_mode_what_is_typed_after_a_double_click_is_the_answer(tab):
    check_typing_after_a_click(tab)
