"""Fill in lesson 13's forms as a reader would."""

import datetime
import functools
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from support import lessons


def run_in(folder):
    """A run of a copy of the lesson, since its forms write beside it."""
    return lessons.Lesson(Path(shutil.copy(lessons.LESSONS["13"], folder)))


@functools.cache
def second_run():
    """A run of the lesson whose forms the tests may change."""
    folder = tempfile.TemporaryDirectory()
    lesson = run_in(folder.name)
    lesson.folder = folder  # it is removed when the tests end
    return lesson


def upload(form, content, name="mine.csv"):
    if isinstance(content, dict):
        content = pd.DataFrame(content).to_csv(index=False)
    content = content.encode() if isinstance(content, str) else content
    file = {"name": name, "type": "", "size": len(content), "content": memoryview(content)}
    form.set(upload=[file | {"last_modified": datetime.datetime.now(datetime.UTC)}])


def given(scratch, kind, content, **choices):
    """The form of this kind with a file uploaded, and its explorers: result, scores, residuals."""
    form = getattr(scratch.names, kind)
    upload(form, "other\n1\n2")  # forget the last file's choices
    explorers = [scratch.explorers[at] for at in ((1, 2, 0) if kind == "numbers" else (3,))]
    for explorer in explorers:
        explorer.reset()
    upload(form, content)
    form.set(**choices)
    assert [explorer.error for explorer in explorers] == [None] * len(explorers)
    return form, explorers


def click(explorer, x):
    """Click the point whose input is nearest to `x`."""
    points = explorer.values["before"]
    row = points[abs(points[:, 0] - x).argmin()]
    row[2] = 1 - row[2]
    explorer.set(before=points)


def captions(explorers):
    return "\n".join(explorer.picture.caption for explorer in explorers)


def dropped_ball(seed=0):
    """A lab's file for g = 9.81 m/s², in which row 8 was misread by 30 cm."""
    t = np.arange(25) / 40
    height = 2 - 9.81 * t**2 / 2 + np.random.default_rng(seed).normal(0, 0.004, 25)
    height[7] -= 0.3
    return {"id": range(101, 126), "time (s)": t, "height (m)": height.round(4)}
