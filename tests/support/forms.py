"""Fill in lesson 13's forms as a reader would."""

import functools
import json
import shutil
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

from bayeslab import own_data
from bayeslab_data.form import picker
from bayeslab_draw.running_cell import RunningCell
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


class Notebook:
    """Lesson 13's first form in a notebook called `name`, in the current folder.

    It stands for the page: it holds the metadata of the form's cell, and `can_edit` it or not.
    tests/browser/test_saving.py does the same with a real one.
    """

    def __init__(self, name="10_your_own_data.ipynb", metadata=(), can_edit=True):
        self.name, self.metadata, self.can_edit = name, dict(metadata), can_edit
        Path(name).touch()

    def run(self, make=None):
        """The form that `make` gives in a new kernel."""
        cell = RunningCell("form", "run", json.loads(json.dumps(self.metadata)))
        with (
            mock.patch.object(picker, "running_cell", lambda: cell),
            mock.patch.object(picker, "_latest", {}),
            mock.patch.dict("os.environ", JPY_SESSION_NAME=self.name),
        ):
            form = (make or first_form)()
        form.report.tell_page = self._write
        form.report.receive({"opened": "page", "canEdit": self.can_edit})
        return form

    def run_lesson(self):
        def make():
            self.lesson = run_in(Path.cwd())
            return self.lesson.names.numbers

        self.run(make)
        return self.lesson

    def duplicate(self, name):
        return Notebook(name, self.metadata, self.can_edit)

    def rename(self, name):
        self.name = Path(self.name).rename(name).name

    def _write(self, message):
        if stored := json.loads(json.dumps(message, allow_nan=False)).get("stored"):
            self.metadata[stored["key"]] = self.metadata.get(stored["key"], {}) | stored["value"]


def first_form():
    return own_data.pick_numbers(own_data.example("engel.csv"), x="income", y="food")


def upload(form, content, name="mine.csv"):
    if isinstance(content, dict):
        content = pd.DataFrame(content).to_csv(index=False)
    content = content.encode() if isinstance(content, str) else content
    form.upload(name, content)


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
