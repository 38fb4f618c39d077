"""Break a copy of a lesson on purpose, and see the suite fail.

A changed formula is refreshed first, as its author would do. nbval is then content, and only an
independent value can object.
"""

import shutil
import subprocess
import sys

import nbformat
import pytest

from support.lessons import LESSONS, ROOT
from support.sheets import examples_in

pytestmark = [pytest.mark.slow, pytest.mark.thorough]


class Copy:
    def __init__(self, root, number):
        self.root = root
        shutil.copytree(
            ROOT / "tests", root / "tests", ignore=shutil.ignore_patterns("__pycache__")
        )
        shutil.copy(ROOT / "pyproject.toml", root)
        (root / "notebooks").mkdir()
        self.path = root / "notebooks" / LESSONS[number].name
        shutil.copy(LESSONS[number], self.path)

    def replace(self, old, new):
        text = self.path.read_text(encoding="utf-8")
        assert old in text
        self.path.write_text(text.replace(old, new), encoding="utf-8")

    def refresh_without_assertions(self):
        """Store the wrong numbers, with the lesson's own cross-checks switched off."""
        text = self.path.read_text(encoding="utf-8")
        self.path.write_text(text.replace("assert ", "assert True or "), encoding="utf-8")
        assert self.run("bayeslab", "refresh", self.path).returncode == 0

    def run(self, *words):
        command = [sys.executable, "-m", *map(str, words)]
        return subprocess.run(command, cwd=self.root, capture_output=True, encoding="utf-8")

    def failure(self, *arguments):
        result = self.run("pytest", "-q", "-x", "--color=no", *arguments)
        assert result.returncode == pytest.ExitCode.TESTS_FAILED, result.stdout
        return result.stdout


def test_a_changed_stored_number(tmp_path):
    copy = Copy(tmp_path, "01")
    copy.replace("among the positives: 20.85%", "among the positives: 20.86%")
    assert "Cell outputs differ" in copy.failure(copy.path)


def test_a_dropped_prior(tmp_path):
    copy = Copy(tmp_path, "01")
    copy.replace("product = prior * likelihood", "product = likelihood")
    assert "Cell outputs differ" in copy.failure(copy.path)
    copy.refresh_without_assertions()
    assert "FAILED tests/lessons/test_bayes_rule.py" in copy.failure(
        "tests/lessons/test_bayes_rule.py"
    )


def test_a_transposed_loss_matrix(tmp_path):
    copy = Copy(tmp_path, "07")
    copy.replace("loss = np.array([[0, 10], [1, 0]])", "loss = np.array([[0, 10], [1, 0]]).T")
    assert "Cell outputs differ" in copy.failure(copy.path)
    copy.refresh_without_assertions()
    assert "FAILED tests/lessons/test_bayes_risk.py" in copy.failure(
        "tests/lessons/test_bayes_risk.py"
    )


def test_a_wrong_plot_with_the_right_words(tmp_path):
    copy = Copy(tmp_path, "01")
    copy.replace(
        "repeated_positives(tests, assumed, actual)", "repeated_positives(tests, actual, assumed)"
    )
    assert "stale picture" in copy.failure(
        "tests/lessons/test_every_lesson.py", "-k", "stored_pictures"
    )


def test_a_stripped_notebook(tmp_path):
    copy = Copy(tmp_path, "00")
    notebook = nbformat.read(copy.path, as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    nbformat.write(notebook, copy.path)
    assert "test_every_cell_was_run" in copy.failure(
        "tests/lessons/test_every_lesson.py", "-k", "start_here"
    )


def test_a_reworded_sentence_passes_and_its_changed_number_does_not(tmp_path):
    copy = Copy(tmp_path, "01")
    tests = [f"tests/lessons/test_{name}.py" for name in ("bayes_rule", "what_was_checked")]
    tests += ["-k", "not Sheet and not sheet", "-m", "not slow"]
    copy.replace(
        "The probability of being ill is **20.85%**", "Of all who test positive, **20.85%** are ill"
    )
    assert (result := copy.run("pytest", "-q", *tests)).returncode == 0, result.stdout
    copy.replace("**20.85%** are ill", "**20.58%** are ill")
    assert "FAILED tests/lessons/" in copy.failure(*tests)


def test_a_lecturers_lesson_needs_no_tests_of_its_own_but_a_broken_setting_is_seen(tmp_path):
    copy = Copy(tmp_path, "00")
    copy.path = copy.path.with_name("20_poisson.ipynb")
    words = nbformat.v4.new_markdown_cell("# Buses\n\nAbout 4.2 come in an hour.")
    cells = [words, *(c for c in examples_in("writing-a-lesson.md") if c.cell_type == "code")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), copy.path)
    assert copy.run("bayeslab", "refresh", copy.path).returncode == 0
    tests = [
        copy.path,
        *(f"tests/lessons/test_{n}.py" for n in ("every_lesson", "what_was_checked")),
    ]
    result = copy.run("pytest", "-q", *tests, "-k", "poisson")
    assert result.returncode == 0 and "4 passed" in result.stdout, result.stdout
    copy.replace("scale=1 / (1 + hours)", "scale=1 / (1 + hours) + 0 // (hours - 4)")
    assert "ZeroDivisionError" in copy.failure(*tests[1:], "-k", "poisson")
