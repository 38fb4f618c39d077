"""The exercise sheets and their solutions, each run once by the lessons' runner."""

import contextlib
import functools
import io
import os
import re
import subprocess
import sys
from types import SimpleNamespace
from unittest import mock

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from bayeslab_tools import notebook_files
from bayeslab_tools.sheets import keys
from bayeslab_tutor.questions import Variant
from support.lessons import LESSONS, NOTEBOOKS, ROOT, Lesson

# The mock papers stand beside the sheets, and go with no lesson.
PAPERS = sorted(path.stem for path in NOTEBOOKS.glob("solutions/*_mock_*.ipynb"))
SHEETS = sorted({path.stem for path in NOTEBOOKS.glob("solutions/*.ipynb")} - set(PAPERS))


class Sheet(Lesson):
    """`definitions` holds each `exercise(...)`, with the variables as they then stood."""

    def __init__(self, path):
        self.definitions = []
        super().__init__(path)

    def run(self, cell):
        self.namespace["exercise"] = self._note  # again each time: the tutor's cell sets its own
        self.namespace["question"] = lambda *_, **__: None
        return super().run(cell)

    def _note(self, function, **definition):
        self.definitions.append(
            SimpleNamespace(function=function, variables=dict(self.namespace), **definition)
        )


@functools.cache
def run(folder, name):
    return Sheet(NOTEBOOKS / folder / f"{name}.ipynb")


def solutions(number):
    """The solutions that go with a lesson."""
    return run("solutions", LESSONS[number].stem)


def read(folder, name):
    """A fresh copy, which a test may change."""
    return notebook_files.read(NOTEBOOKS / folder / f"{name}.ipynb")


def variants(name, number, count=200):
    """Question `number` of a sheet with many sets of numbers: `.givens`, `.right`, `.judge(x)`."""
    question = keys.questions(read("solutions", name))[f"answer_{number}"]
    return [Variant(question, seed) for seed in range(min(count, question.usable.count("1")))]


def examples_in(page):
    """The cells that a page of the manual gives as examples."""
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    blocks = re.findall(r"(?s)```(markdown|python)\n(.*?)\n```", text)
    return [(new_code_cell if kind == "python" else new_markdown_cell)(s) for kind, s in blocks]


def credit_sheet():
    """The manual's two questions with points, and its two exercises as parts of one."""
    questions, (*coded, _, written) = examples_in("questions.md"), examples_in("exercises.md")
    questions[0].source += " (2 points)"
    questions[2].source += " (1 point)"
    coded[0].source = coded[0].source.replace("## Exercise 8", "### Exercise 8a")
    title, stem, part = map(
        new_markdown_cell,
        [
            "# Test (for credit)",
            "## Exercise 8: Odds (3 points)",
            "### Exercise 8b: Why (2 points)",
        ],
    )
    return new_notebook(cells=[title, *questions, stem, *coded, part, written])


def run_cells(notebook):
    """By cell id, what the code prints or displays when it runs in this process."""
    variables = {"__name__": "__main__"}
    code = (cell for cell in notebook.cells if cell.cell_type == "code")
    with mock.patch.multiple("IPython.display", display=_print_as_text, update_display=mock.Mock()):
        return {cell.id: printed_by(exec, cell.source, variables) for cell in code}


def _print_as_text(thing, raw, **options):
    print(thing["text/markdown"] if raw else thing)


def printed_by(function, *arguments):
    with contextlib.redirect_stdout(io.StringIO()) as text:
        function(*arguments)
    return text.getvalue()


def nbgrader(course, *words):
    # With no kernels of the user's own in sight, "python3" is this interpreter.
    environment = os.environ | {"JUPYTER_DATA_DIR": str(course / "jupyter")}
    command = [sys.executable, "-m", "nbgrader", *words]
    done = subprocess.run(command, cwd=course, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
