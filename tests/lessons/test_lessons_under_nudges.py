"""No lesson's text or picture changes when draws, data and functions move in the last place."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import nbformat
import numpy as np
import pytest
import scipy.special  # noqa: F401  (only what is already imported gets nudged)

from bayeslab import datasets
from bayeslab_draw.panel import fitted
from bayeslab_tools.sheets.nudging import another_machine, nudged
from support.lessons import LESSONS, NOTEBOOKS, Lesson, load
from support.sheets import SHEETS

VISIBLE = 1e-3  # of an axis: about half a pixel


def run_nudged(path, trial):
    for name in ("engel", "penguins", "wisconsin"):
        setattr(datasets, name, nudged(getattr(datasets, name)(), trial).copy)
    with another_machine(trial):
        return [shown(step) for step in Lesson(path).steps]


def run_elsewhere(path, trial):
    """In a process of its own, so that nothing nudged reaches the other tests."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(run_nudged, path, trial).result()


def along(axis, values):
    """As a share of the axis. All that is far off the picture counts as one place."""
    scale = (lambda v: np.log(np.maximum(v, 1e-300))) if axis.log else np.asarray
    share = (scale(values) - scale(axis.low)) / (scale(axis.high) - scale(axis.low))
    return np.nan_to_num(share.clip(-10, 10), nan=-20)


def shown(step):
    """A cell's text, and the places of its marks."""
    if hasattr(step.value, "reset"):
        step.value.reset()
    picture = getattr(step.value, "picture", step.value)
    places = [
        (mark.label, along(axis, values))
        for panel in map(fitted, getattr(picture, "panels", []))
        for mark in panel.marks
        for axis, values in ((panel.x, mark.x), (panel.y, mark.y))
    ]
    return step.printed + ("" if step.value is None else repr(step.value)), places


def changes(here, there):
    """By cell id: "text", or the labels of the marks that moved."""
    found = {}
    for ours, theirs in zip(here.steps, there, strict=True):
        (text, places), (other_text, other_places) = shown(ours), theirs
        changed = {"text"} if text != other_text else set()
        for (label, old), (_, new) in zip(places, other_places, strict=True):
            if old.shape != new.shape or abs(old - new).max(initial=0) > VISIBLE:
                changed.add(label)
        if changed:
            found[ours.cell.id] = changed
    return found


@pytest.mark.slow
@pytest.mark.thorough
@pytest.mark.parametrize("number", sorted(LESSONS.keys() - {"14"}))  # which has no code
def test_only_a_tagged_picture_rests_on_rounding(number):
    lesson = load(number)
    cells = [step.cell for step in lesson.steps]
    tagged = [cell.id for cell in cells if "varies-by-machine" in cell.metadata.get("tags", [])]
    for trial in (1,) if number == "12" else (1, 2):
        # Long HMC paths are chaotic, as lesson 12 says. A tag that is not needed fails too.
        expected = dict.fromkeys(tagged, {"draws", "HMC"})
        assert changes(lesson, run_elsewhere(lesson.path, trial)) == expected


@pytest.mark.slow
@pytest.mark.thorough
@pytest.mark.parametrize("name", SHEETS)
def test_nothing_that_the_solutions_show_rests_on_rounding(name):
    path = NOTEBOOKS / "solutions" / f"{name}.ipynb"
    assert changes(Lesson(path), run_elsewhere(path, 1)) == {}


def test_a_tie_that_rounding_breaks_is_noticed(tmp_path):
    sources = [
        "import numpy as np\nfrom bayeslab import Axis, Panel, Picture, marks",
        "x = np.random.default_rng(0).random(50)\nprint(f'{x.sum():.6f}')",
        "above = np.exp(np.log(x)) > x\nprint(above.nonzero())",
        "axis = Axis('x', 0, 1)\nPicture(Panel(axis, axis, marks.line(x, above, 'data', 'ties')))",
    ]
    cells = [nbformat.v4.new_code_cell(source, id=f"c{n}") for n, source in enumerate(sources)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path := tmp_path / "ties.ipynb")
    assert changes(Lesson(path), run_elsewhere(path, 1)) == {"c2": {"text"}, "c3": {"ties"}}
