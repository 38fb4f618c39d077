"""Every lesson and deck in a real JupyterLab, as a student and as a lecturer would use it."""

import contextlib
import re
from itertools import cycle, islice

import nbformat
import pytest

from support.jupyterlab_driver import LiveExplorer
from support.lessons import LESSONS, NOTEBOOKS
from support.presenting import SCREENS, presenting, steps_of

SMALLEST_TYPE = 0.02  # of the screen's height: 22 pixels in 1080
FORWARD, BACK = ["PageDown", "ArrowRight", " "], ["PageUp", "ArrowLeft"]
DECKS = sorted(NOTEBOOKS.glob("lectures/*.ipynb"))
PAST_THE_MIDDLE = """node => 2 * (node.value ?? node.ariaValueNow)
    > +(node.min ?? node.ariaValueMin) + +(node.max ?? node.ariaValueMax)"""
ANOTHER_NUMBER = """box => String(
    Math.min(2 * box.value + 1, box.max ? (+box.value + +box.max) / 2 : Infinity))"""


def frames(tab):
    return tab.page.evaluate(
        f"""() => Object.fromEntries([...document.querySelectorAll('[data-test-cell]')]
            .map(cell => [cell.dataset.testCell, ({LiveExplorer.LAYERS})(cell)]))"""
    )


def to_far_end(explorer, slider):
    """Send a slider or a handle there by one key, so that no further move is still on its way."""
    with explorer.redrawn():
        slider.press("Home" if slider.evaluate(PAST_THE_MIDDLE) else "End")


def use_points(explorer, field):
    """Whichever of adding, moving and relabelling these points allow."""
    keys = field.get_attribute("aria-label")
    if "adds" in keys:
        presses = ["Shift+ArrowUp", "ArrowRight", "Enter"]
    else:
        presses = ["n", "Shift+ArrowUp" if "move the chosen" in keys else "Enter"]
    with explorer.redrawn():
        for key in presses:
            field.press(key)


def use_any_control(explorer):
    sliders = explorer.node.get_by_role("slider")
    if sliders.count():
        to_far_end(explorer, sliders.first)
    elif explorer.fields.count():
        use_points(explorer, explorer.fields.first)
    else:
        box = explorer.node.get_by_role("spinbutton").first
        with explorer.redrawn():
            box.fill(box.evaluate(ANOTHER_NUMBER))
            box.press("Enter")


@contextlib.contextmanager
def changes_only(tab, cell, or_its_neighbours=False):
    """The block changes this cell's picture and no other, and Reset then brings it back."""
    explorer = tab.explorer(cell)
    caption, before = explorer.caption(), frames(tab)
    yield
    # A cell that is far out of sight is taken out of the page, and comes back later.
    changed = {key for key, frame in frames(tab).items() if before.get(key, frame) != frame}
    assert str(cell) in changed and (or_its_neighbours or len(changed) == 1)
    explorer.reset()
    explorer.wait_for_caption(caption)
    tab.page.wait_for_function(
        f"([node, frame]) => ({explorer.LAYERS})(node) === frame",
        arg=[explorer.node.element_handle(), before[str(cell)]],
    )


def misfits(show, walk, screen, keys, steps):
    """Go from end to end. Each press must show its cells. The result is what did not fit."""
    show.resize(*screen)
    measures = walk(list(islice(cycle(keys), len(steps))))
    assert [cells for cells, _, _ in measures] == (steps if keys is FORWARD else steps[::-1])
    return [
        f"{screen} cells {cells}: {pixels} px, type {type_size:.2%}"
        for cells, pixels, type_size in measures
        if pixels or type_size < SMALLEST_TYPE
    ]


@pytest.fixture(scope="module")
def window(lab, browser):
    """One page for all the notebooks, each with its own kernel. Loading Jupyter takes seconds."""
    with lab.open(browser, lab.write("blank.ipynb", ""), SCREENS[1]) as tab:
        yield tab


@pytest.mark.parametrize("deck", DECKS, ids=lambda path: path.stem)
def test_a_deck_goes_there_and_back_by_clicker_fits_and_is_unchanged(window, deck):
    with window.showing(f"lectures/{deck.name}") as tab:
        tab.run_all()
        assert tab.maths_problems() == []
        before, faults = tab.contents(), []
        steps = steps_of(before)
        with presenting(tab) as show:
            for walk, screen, keys in (
                (show.walk, SCREENS[1], FORWARD),
                (show.walk_unpainted, SCREENS[1], BACK),
                (show.walk_unpainted, SCREENS[0], FORWARD),
                (show.walk_unpainted, SCREENS[0], BACK),
                (show.walk_unpainted, SCREENS[2], FORWARD),
            ):
                faults += misfits(show, walk, screen, keys, steps)
            assert show.sources_on_show() == []
        assert not faults, "\n".join(faults)
        assert tab.contents() == before and tab.outside_requests == []


class LiveLesson:
    number: str

    @pytest.fixture(scope="class")
    @classmethod
    def opened(cls, window):
        with window.showing(LESSONS[cls.number].name) as tab:
            yield tab

    @pytest.fixture(scope="class")
    @classmethod
    def tab(cls, opened):
        opened.run_all()
        return opened

    def test_it_opens_showing_its_stored_pictures(self, opened):
        cells = nbformat.read(LESSONS[self.number], as_version=4).cells
        drawn = [at for at, cell in enumerate(cells) if "image/png" in str(cell.get("outputs"))]
        for index in drawn[:1] + drawn[-1:]:
            image = opened.select(index).locator(".jp-RenderedImage img").first
            assert image.evaluate("image => image.decode().then(() => image.naturalWidth)")
        assert opened.page.locator(".jp-OutputArea").get_by_text("Loading widget").count() == 0

    def test_its_maths_is_typeset(self, opened):
        assert opened.maths_problems() == []

    def test_its_answers_start_folded(self, opened):
        assert opened.page.locator(".jp-Cell details[open]").count() == 0

    def test_every_control_redraws_its_own_picture_and_no_other(self, tab):
        cells = tab.explorer_cells()
        assert cells or self.number == "14"
        for cell in cells:
            tab.explorer(cell)
        for cell in cells:
            explorer = tab.explorer(cell)
            for slider in explorer.node.get_by_role("slider").all():
                with changes_only(tab, cell):
                    to_far_end(explorer, slider)
            for field in explorer.fields.all():
                # A row that lesson 13 leaves out goes from all the pictures of its form.
                with changes_only(tab, cell, "leave out" in field.get_attribute("aria-label")):
                    use_points(explorer, field)
            for box in explorer.node.get_by_role("spinbutton").all():
                with changes_only(tab, cell), explorer.redrawn():
                    box.fill(box.evaluate(ANOTHER_NUMBER))
                    box.press("Enter")
            buttons = explorer.node.locator("[role=group] [aria-pressed=false], .bayeslab-sample")
            # In lesson 13, the "best" noise that shows at the start is the growing one.
            for button in buttons.filter(has_not_text=re.compile("^growing$")).all():
                with changes_only(tab, cell), explorer.redrawn():
                    button.press("Enter")
        assert tab.errors() == [] and tab.outside_requests == []

    @pytest.mark.thorough
    def test_a_clicker_reaches_every_slide_and_each_fits_every_screen(self, tab):
        steps, faults = steps_of(tab.contents()), []
        with presenting(tab) as show:
            for walk, screen, keys in (
                (show.walk, SCREENS[1], FORWARD),
                (show.walk_unpainted, SCREENS[0], BACK),
                (show.walk_unpainted, SCREENS[2], FORWARD),
            ):
                faults += misfits(show, walk, screen, keys, steps)
        assert not faults, "\n".join(faults)


class Thoroughly(LiveLesson):
    """What is the same in every lesson, tried on one with hands-on explorers and one with forms."""

    def test_an_explorer_works_after_its_cell_runs_twice(self, tab):
        for cell in tab.explorer_cells()[-1:]:
            tab.select(cell)
            tab.command("notebook:run-cell")
            tab.command("notebook:run-cell")
            use_any_control(tab.explorer(cell))
        assert tab.errors() == []

    def test_explorers_work_after_a_restart(self, tab):
        tab.restart()
        tab.run_all()
        for cell in tab.explorer_cells():
            use_any_control(tab.explorer(cell))


for _number in LESSONS:
    _name, _tests = f"TestLive{_number}", Thoroughly if _number in ("04", "13") else LiveLesson
    globals()[_name] = type(_name, (_tests,), {"number": _number})
