"""Run a lesson with other givens, as a reader who edits that cell and chooses Run All."""

import os
import re
import warnings

import numpy as np

from bayeslab_draw.controls import NewSample
from bayeslab_draw.explorer import Explorer
from bayeslab_draw.panel import fitted
from bayeslab_draw.picture import Picture
from support.drawing import painted, values_to_try
from support.lessons import LESSONS, Lesson

SEEDS = range(int(os.environ.get("BAYESLAB_GIVENS", 3)))  # set it higher after changing a lesson
NO_NUMBER = re.compile(r"\b(nan|inf)\b")


def varied(number, /, may_leave=(), **givens):
    """The lesson with these givens, once all that holds of any givens is checked.

    `may_leave` lists the labels of marks that are meant to leave their axes altogether.
    """
    lesson = Lesson(LESSONS[number], **givens)
    assert all(re.search(rf"\b{name}\b", lesson.givens_cell.source) for name in givens)
    for step in lesson.steps:
        where = f"cell {step.cell.id}"
        assert not NO_NUMBER.search(f"{step.printed} {step.value!r}"), where
        if isinstance(step.value, Picture):
            assert_shows_its_data(step.value, may_leave, where)
        if isinstance(step.value, Explorer):
            assert_shows_its_data(step.value.picture, may_leave, where)
            for name in givens.keys() & step.value.controls.keys():
                opens_at = step.value.values[name]
                assert opens_at is givens[name] or np.allclose(opens_at, givens[name]), where
            _try_the_ends(step.value, where)
    return lesson


def _try_the_ends(explorer, where):
    for name, control in explorer.controls.items():
        values = values_to_try(control)
        for value in values[-1:] if isinstance(control, NewSample) else (values[0], values[-1]):
            with warnings.catch_warnings(action="error"):
                explorer.set(**{name: value})
            if explorer.error:
                raise AssertionError(f"{where} at {name}={value}") from explorer.error
            assert not NO_NUMBER.search(explorer.picture.caption), f"{where} at {name}={value}"
        explorer.reset()


def assert_shows_its_data(picture, may_leave=(), where=""):
    """Examples and bars lie on the axes, the truth mostly does, and each named mark shows."""
    for panel, (*layers, _) in zip(map(fitted, picture.panels), painted(picture)):
        assert re.search(' d="M|<image|<text', "".join(layers)), f"{where}: a blank panel"
        for mark in panel.marks:
            finite = np.isfinite(mark.x) & np.isfinite(mark.y)
            if mark.kind in ("shade", "regions") or mark.label in may_leave or not finite.any():
                continue
            across = abs(panel.x.share(mark.x[finite]) - 0.5) <= 0.501
            up = abs(panel.y.share(mark.y[finite]) - 0.5) <= 0.501
            if mark.kind in ("vline", "hline"):
                shows = (across if mark.kind == "vline" else up).all() or not mark.label
            elif mark.kind == "points" and mark.role.startswith(("data", "class")):
                shows = (across & up).mean() >= 0.98  # a stray draw need not squash the rest
            elif mark.kind == "bars" and not panel.y.log:
                shows = (across & up).mean() >= 0.9
            elif mark.role == "truth" and mark.kind == "line" and across.sum() > 20:
                shows = up[across].mean() >= 0.5
            else:
                shows = (across & up).any() or mark.kind == "band" or not mark.label
                shows = shows or (mark.kind == "line" and _crosses(panel, mark))
            assert shows, f"{where}: {mark.kind} {mark.label or mark.role!r} is off the axes"


def _crosses(panel, mark):
    x, y = panel.x.share(mark.x), panel.y.share(mark.y)
    between = np.linspace(0, 1, 200).reshape(-1, *[1] * x.ndim)
    x, y = (each[..., :-1] + between * np.diff(each) for each in (x, y))
    return ((abs(x - 0.5) <= 0.5) & (abs(y - 0.5) <= 0.5)).any()
