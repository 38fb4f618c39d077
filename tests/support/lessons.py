"""Run a notebook in this process, so that tests can reach its variables, pictures and explorers."""

import ast
import contextlib
import functools
import io
import re
import types
import warnings
from dataclasses import dataclass
from pathlib import Path

import nbformat
import numpy as np

from bayeslab_draw.explorer import Explorer
from bayeslab_draw.picture import Picture
from bayeslab_tools.handout import contents
from support import formulas, prose

ROOT = Path(__file__).parents[2]
NOTEBOOKS = ROOT / "notebooks"
EVERY_LESSON = contents.notebooks(NOTEBOOKS)
# The shipped lessons. Any other is a lecturer's own, and gets only nbval and the generic checks.
TOPICS = [
    "start_here",
    "bayes_rule",
    "version_spaces",
    "overfitting",
    "maximum_likelihood",
    "classification",
    "map_and_description_length",
    "bayes_risk",
    "coins_and_conjugate_priors",
    "naive_bayes",
    "gaussians_and_linear_regression",
    "evidence_and_occams_razor",
    "bayesian_neural_networks",
    "your_own_data",
    "revision",
]
LESSONS = {path.name[:2]: path for path in EVERY_LESSON if path.stem[3:] in TOPICS}
OWN_LESSONS = [path for path in EVERY_LESSON if path not in LESSONS.values()]


@dataclass
class Step:
    """A code cell, the value of its last line, what it printed, and the variables just after."""

    cell: nbformat.NotebookNode
    value: object
    printed: str
    names: types.SimpleNamespace


class Lesson:
    """`givens` replace values in the cell tagged `givens`, as if a reader had typed them there."""

    def __init__(self, path, **givens):
        self.path, self.givens = path, givens
        self.checked = set()  # what tests have asked about: see test_what_was_checked.py
        self.notebook = nbformat.read(path, as_version=4)
        self.steps = []
        self.namespace = {"__name__": "__main__"}
        for cell in self.notebook.cells:
            if cell.cell_type == "code":
                self.steps.append(self.run(cell))
        self.names = types.SimpleNamespace(**self.namespace)

    def run(self, cell):
        statements = ast.parse(cell.source).body
        last = statements.pop().value if statements and type(statements[-1]) is ast.Expr else None
        value, printed = None, io.StringIO()
        where = f"{self.path.name}:{cell.id}"
        with (
            contextlib.chdir(self.path.parent),
            contextlib.redirect_stdout(printed),
            warnings.catch_warnings(action="error"),
        ):
            for statement in statements:
                exec(compile(ast.Module([statement], []), where, "exec"), self.namespace)
                if cell is self.givens_cell:
                    self.namespace |= {k: v for k, v in self.givens.items() if k in self.namespace}
            if last:
                value = eval(compile(ast.Expression(last), where, "eval"), self.namespace)
        return Step(cell, value, printed.getvalue(), types.SimpleNamespace(**self.namespace))

    @functools.cached_property
    def givens_cell(self):
        return next(
            (c for c in self.notebook.cells if "givens" in c.metadata.get("tags", [])), None
        )

    def step(self, source):
        """The one cell whose source contains `source`."""
        (found,) = (step for step in self.steps if source in step.cell.source)
        return found

    @property
    def explorers(self):
        return [step.value for step in self.steps if isinstance(step.value, Explorer)]

    @property
    def pictures(self):
        return [step.value for step in self.steps if isinstance(step.value, Picture)]

    def view(self, name, **settings):
        """The picture of the explorer whose function is `name`, with some controls moved."""
        (explorer,) = (each for each in self.explorers if each.view.__name__ == name)
        states = {key: control.start for key, control in explorer.controls.items()}
        states |= {key: explorer.controls[key].state(to) for key, to in settings.items()}
        return explorer.picture_at(states)

    def caption(self, name, **settings):
        """The caption of that explorer, to compare whole with one made from independent values."""
        self.checked.add(("caption", name, repr(settings)))
        return self.view(name, **settings).caption

    @functools.cached_property
    def texts(self):
        """By cell id, all that is written in words: the prose, and each picture's alt text."""
        written = {c.id: c.source for c in self.notebook.cells if c.cell_type == "markdown"}
        drawn = (step for step in self.steps if isinstance(step.value, Picture | Explorer))
        return written | {step.cell.id: step.value.alt for step in drawn}

    def says(self, words):
        """Whether the prose or an alt text states the numbers in `words`: see support.prose."""
        places = prose.places(words, self.texts)
        self.checked.add(("claim", words))
        self.checked |= {("words", *place) for place in places or ()}
        return places is not None

    def plotted(self, picture, label, *, across, up, title=""):
        """The mark with this label (or role), in the panel whose titles hold these words.

        Compare its `x` and `y` with what those words mean. Then swapped titles or labels fail.
        """
        (panel,) = (
            each
            for each in picture.panels
            if across in each.x.label and up in each.y.label and title in each.title
            if any(label in (m.label, m.role) for m in each.marks)
        )
        assert bool(across) == bool(panel.x.label) and bool(up) == bool(panel.y.label)
        swapped = across in panel.y.label and up in panel.x.label
        assert not swapped or panel.x.label == panel.y.label, "these words fit either axis"
        found = mark(Picture(panel), label)
        self.checked |= {("panel", *titles(panel)), ("mark", *titles(panel), found.label)}
        return found

    def at_ticks(self, panel, found):
        """By the words under each: the heights of `found`, a mark over a labelled x axis."""
        self.checked.add(("ticks", *titles(panel)))
        heights = dict(zip(found.x.reshape(-1, found.x.shape[-1])[0].round(), found.y.T))
        return {words: np.ravel(heights[at])[-1] for at, words in panel.x.ticks.items()}

    def formula_holds(self, piece, values, **options):
        """Whether the one displayed formula that holds `piece` is true: see support.formulas."""
        (formula,) = {each for each in self.formulas if piece in each}
        self.checked.add(("formula", formula))
        return formulas.holds(formula, values, **options)

    @property
    def formulas(self):
        found = re.findall(r"(?s)\$\$(.*?)\$\$", "\n".join(self.texts.values()))
        return [" ".join(each.split()) for each in found]


def titles(panel):
    """What names a panel, without any numbers that change with the setting."""
    return tuple(
        re.sub(r"[-−\d.,]*\d", "#", t) for t in (panel.title, panel.x.label, panel.y.label)
    )


@functools.cache
def load(number):
    """The lesson's one run, which all its tests share: conftest.py keeps them on one worker."""
    return Lesson(LESSONS[number])


def mark(picture, label, panel=None):
    """The one mark with this label (or, failing that, this role), in one panel or in any."""
    panels = picture.panels if panel is None else [picture.panels[panel]]
    marks = [each for one in panels for each in one.marks]
    (found,) = [m for m in marks if m.label == label] or [m for m in marks if m.role == label]
    return found
