"""Ids outlast renaming, renumbering and rewording, and a duplicate gets a new one."""

import copy
import shutil
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from bayeslab_tools import identity, notebook_files
from bayeslab_tools.errors import CourseError
from bayeslab_tools.sheets import bundling, generate, markers, outline
from bayeslab_tutor import sheet_format
from support.editions import (
    editing,
    lesson,
    refresh,
    reword,
    start,
    write,
    written_exercise,
)


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def id_of(path):
    return notebook_files.read(Path(path)).metadata.bayeslab.id


@pytest.mark.parametrize("folder", [".", "solutions"])
@pytest.mark.parametrize("duplicate", ["00_first", "02_one", "01_one-Copy1"])
def test_a_renamed_notebook_keeps_its_id_and_a_duplicate_gets_another(folder, duplicate):
    path = Path(folder, "01_one.ipynb")
    write(path, written_exercise(1, "Why") if folder == "solutions" else lesson("One"))
    before = identity.of(notebook_files.read(path), path)
    refresh(path)
    twin = Path(shutil.copy(path, path.with_stem(duplicate)))
    refresh(twin, path)
    assert id_of(path) == before != id_of(twin)
    assert identity.former_names(notebook_files.read(twin), twin) == []
    moved = path.rename(path.with_stem("07_seven"))
    write(path, written_exercise(1, "How") if folder == "solutions" else lesson("New"))
    refresh(path, moved)
    assert id_of(moved) == before and len({before, id_of(path), id_of(twin)}) == 3
    assert identity.former_names(notebook_files.read(moved), moved) == ["01_one"]
    assert "updated" not in refresh(path, moved, twin)


def test_a_private_duplicate_of_public_solutions_gets_another_id():
    write(Path("solutions/01_one.ipynb"), written_exercise(1, "Why"))
    refresh("solutions/01_one.ipynb")
    Path("private/solutions").mkdir(parents=True)
    refresh(shutil.copy("solutions/01_one.ipynb", "private/solutions/20_test.ipynb"))
    assert id_of("private/exercises/20_test.ipynb") != id_of("exercises/01_one.ipynb")


def test_the_sheet_of_renamed_solutions_is_renamed_and_work_in_it_is_kept():
    write(Path("solutions/01_one.ipynb"), written_exercise(1, "Why"))
    refresh("solutions/01_one.ipynb")
    reword(Path("exercises/01_one.ipynb"), "YOUR ANSWER HERE", "Mine.")
    refresh(Path("solutions/01_one.ipynb").rename("solutions/02_two.ipynb"))
    names = sorted(path.name for path in Path("exercises").iterdir())
    assert names == ["01_one.edited-1.ipynb", "02_two.ipynb"]


def labelled(*titles, name="01_one"):
    cells = [cell for n, title in enumerate(titles, 1) for cell in written_exercise(n, title)]
    notebook = new_notebook(cells=cells)
    generate.label(notebook, name)
    return notebook


def ids(notebook):
    generate.label(notebook, "01_one")
    return {exercise.title: exercise.id for exercise in outline.exercises(notebook)}


def test_an_exercise_keeps_its_id_when_it_is_moved_renumbered_and_reworded():
    notebook = labelled("Why", "How")
    before = ids(notebook)
    *why, how, answer = notebook.cells
    how.update(id="cut-and-pasted", source="## Exercise 1: In what way (3 points)")
    why[0].source = why[0].source.replace("Exercise 1", "Exercise 2")
    notebook.cells = [how, answer, *why]
    assert ids(notebook) == {"In what way": before["How"], "Why": before["Why"]}


@pytest.mark.parametrize("reworded", ["copy", "original"])
@pytest.mark.parametrize("is_above", [True, False])
def test_a_duplicated_exercise_gets_a_new_id(reworded, is_above):
    notebook = labelled("Why")
    before = ids(notebook)
    original = [notebook.cells[0], notebook.cells[-1]]
    twin = copy.deepcopy(original)
    for cell in twin:
        cell.id = f"pasted-{cell.id}"
    (twin if reworded == "copy" else original)[0].source = "## Exercise 2: Other (1 point)"
    notebook.cells = twin + original if is_above else original + twin
    after = ids(notebook)
    assert after["Why"] == before["Why"] != after["Other"] and ids(notebook) == after


def test_an_exercise_from_another_sheet_does_not_take_a_withdrawn_ones_id():
    notebook, other = labelled("Why", "How"), labelled("Why", name="02_two")
    before = ids(notebook)
    notebook.cells[:3] = other.cells
    assert ids(notebook)["Why"] != before["Why"]


@pytest.mark.parametrize(
    "line",
    [
        "<!-- BEGIN MARKING SCHEME -->",
        "<!-- begin marking scheme -->",
        "<!--BEGIN MARKSCHEME-->",
        "<!-- BEGIN  MARK  SCHEME -->",
        "<!-- BEGIN\N{NO-BREAK SPACE}SOLUTION -->",
        "<!-- BEGIN MODEL ANSWER -->",
        "<!-- BEGIN INSTRUCTOR NOTES -->",
        "<!-- START OF SOLUTION -->",
        "<!-- MARK SCHEME -->",
        "=== Begin Rubric ===",
        "**BEGIN ANSWER** It is a half.",
        "What is it? <!-- Begin answer --> A half.",
        r"\begin{solution}",
        "### BEGIN SOLUTOIN",
        "### BEGN SOLUTION",
        "### BEGIN_HIDDEN_TESTS",
        "### BEGIN TESTS",
        "### BEGINSOLUTION",
        "# solution start",
        "x = 1  # SOLUTION",
    ],
)
def test_what_looks_like_a_marker_is_refused(line):
    make = new_code_cell if "#" in line else new_markdown_cell
    notebook = new_notebook(cells=[*written_exercise(1, "Why"), make(f"{line}\nsecret = 1")])
    with pytest.raises(CourseError, match="looks like a marker"):
        outline.exercises(notebook)


@pytest.mark.parametrize(
    "line",
    [
        "## Start here",
        "Begin with the prior, and mark the solution at the end.",
        "The mark scheme is in solutions/.",
        "## Answer",
        r"$$\begin{aligned} a \end{aligned}$$",
        "START_TEST = 3  # where the test set starts",
        "end = tests  # the end of the answer",
    ],
)
def test_ordinary_words_are_no_marker(line):
    assert markers.lookalike(line, is_code="=" in line) is None


def test_a_misspelt_marker_reaches_neither_a_sheet_nor_a_handout():
    write(Path("course/01_one.ipynb"), lesson("One"))
    path = Path("course/solutions/01_one.ipynb")
    write(path, written_exercise(1, "Why"))
    refresh("course")
    with editing(path) as notebook:
        text = "<!-- BEGIN MARKING SCHEME -->\nTOPSECRET\n<!-- END MARKING SCHEME -->"
        notebook.cells.append(new_markdown_cell(text))
    assert "exactly as BEGIN MARK SCHEME" in refresh(path, status=1)
    start("handout", "--from", "course")
    assert b"TOPSECRET" not in Path("handout/exercises/01_one.ipynb").read_bytes()


def test_a_sheet_stores_only_public_paths():
    from numpy.linalg import inv

    from bayeslab import Picture as Drawing
    from bayeslab import linear as straight
    from bayeslab import marks as m
    from bayeslab import read_table as load
    from bayeslab.linear import log_evidence as evidence

    names = {"Drawing": Drawing, "m": m, "line": m.line, "load": load, "inv": inv}
    names |= {"straight": straight, "evidence": evidence}
    code = "\n".join(bundling._reference(name, value) for name, value in names.items())
    assert "bayeslab_" not in code and "._" not in code
    loaded = sheet_format.load_code(code)
    assert all(loaded[name] is value for name, value in names.items())
