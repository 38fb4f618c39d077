"""`bayeslab refresh`, on lessons and on solutions notebooks."""

import re
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from bayeslab_tools import kernel, notebook_files
from bayeslab_tools.cli import main
from bayeslab_tools.errors import CourseError
from bayeslab_tools.sheets import generate, outline
from support.copies import manuals_cells, save


def refresh(*paths):
    return main(["refresh", *map(str, paths)])


def test_a_second_refresh_gives_no_diff(tmp_path, capsys):
    path = save(tmp_path / "a.ipynb", "print(6 * 7)", "import ipywidgets\nipywidgets.IntSlider()")
    assert refresh(tmp_path) == 0
    first = path.read_bytes()
    stored = notebook_files.read(path)
    assert stored.cells[0].outputs[0].text == "42\n"
    assert list(stored.cells[1].outputs[0].data) == ["text/plain"]
    assert refresh(path) == 0
    assert path.read_bytes() == first
    assert capsys.readouterr().out == f"[1/1] {path}: updated\n[1/1] {path}: unchanged\n"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("source", "cause"), [("1 / 0", "ZeroDivisionError"), ("import os; os._exit(1)", "died")]
)
def test_a_failing_cell_is_named_and_the_rest_go_on(tmp_path, capsys, source, cause):
    broken = save(tmp_path / "a.ipynb", "x = 1", source)
    sound = save(tmp_path / "b.ipynb", "print(1)")
    before = broken.read_bytes()
    assert refresh(broken, sound) == 1
    assert re.search(
        rf"a\.ipynb: cell 2 .*{cause}.*\n +{re.escape(source)}", capsys.readouterr().err
    )
    assert broken.read_bytes() == before
    assert notebook_files.read(sound).cells[0].outputs


def test_an_edit_made_during_the_run_is_kept(tmp_path, capsys):
    path = save(tmp_path / "a.ipynb", "open('a.ipynb', 'w').write('edited')")
    assert refresh(path) == 1
    assert "edited while it ran" in capsys.readouterr().err
    assert path.read_text() == "edited"


def test_bad_paths(tmp_path, capsys):
    assert refresh(tmp_path / "nowhere.ipynb") == 1
    assert "there is no notebook or folder" in capsys.readouterr().err
    assert refresh(tmp_path) == 1
    assert "there are no notebooks in" in capsys.readouterr().err


@pytest.mark.parametrize(
    "content", [b"", b"text", b"[]", b"{}", b"\xff\xfe", b'{"nbformat": 4}', b'{"nbformat": 99}']
)
def test_a_file_that_is_no_notebook_is_left_alone(tmp_path, capsys, content):
    (tmp_path / "a.ipynb").write_bytes(content)
    assert refresh(tmp_path / "a.ipynb") == 1
    assert "is not a notebook" in capsys.readouterr().err
    assert (tmp_path / "a.ipynb").read_bytes() == content


@pytest.fixture(scope="module")
def refreshed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    save(folder / "solutions/20_odds.ipynb", *manuals_cells())
    assert refresh(folder) == 0
    return folder


@pytest.fixture
def course(refreshed, tmp_path):
    shutil.copytree(refreshed, tmp_path, dirs_exist_ok=True)
    return tmp_path / "solutions/20_odds.ipynb", tmp_path / "exercises/20_odds.ipynb"


@pytest.mark.slow
def test_the_manuals_example_makes_a_sheet_that_works_anywhere(course, tmp_path):
    sheet = notebook_files.read(course[1])
    _, prompt, stub, test = sheet.cells
    assert prompt.source.count("<details>") == 2
    assert prompt.source.endswith("</details></details>")
    assert stub.source.endswith("    # YOUR CODE HERE\n    raise NotImplementedError()")
    assert test.source == "check(probability)"
    assert not test.outputs

    stub.source = "def probability(odds):\n    return odds.inverse"
    sheet.cells += [new_code_cell("probability = lambda o: 1 / (1 + o)\ncheck(probability)")]
    (tmp_path / "elsewhere").mkdir()
    kernel.execute(sheet, tmp_path / "elsewhere/mine.ipynb")
    assert "line 2 of your cell, in probability:\n    return odds.inverse" in test.outputs[0].text
    assert "the probability that it does not happen" in sheet.cells[-1].outputs[0].text


@pytest.mark.slow
def test_a_sheet_is_regenerated_exactly_and_a_students_work_is_kept(course):
    solutions, sheet = course
    before = solutions.read_bytes(), sheet.read_bytes()
    work = before[1].replace(b"raise NotImplementedError()", b"return 0.5")
    sheet.write_bytes(work)
    assert refresh(solutions) == 0
    assert (solutions.read_bytes(), sheet.read_bytes()) == before
    assert sheet.with_name("20_odds.edited-1.ipynb").read_bytes() == work


@pytest.mark.slow
def test_an_edited_solution_reaches_the_sheet(course):
    solutions, sheet = course
    before = sheet.read_bytes()
    solutions.write_bytes(solutions.read_bytes().replace(b"cases=[3.0,", b"cases=[4.0,"))
    assert refresh(solutions) == 0
    assert sheet.read_bytes() != before
    assert list(sheet.parent.iterdir()) == [sheet]


@pytest.mark.slow
def test_a_sheet_that_would_not_run_changes_neither_file(course, capsys):
    solutions, sheet = course
    notebook = notebook_files.read(solutions)
    notebook.cells.append(new_code_cell("print(probability(2))"))
    nbformat.write(notebook, solutions)
    before = solutions.read_bytes(), sheet.read_bytes()
    assert refresh(solutions) == 1
    assert "NotImplementedError" in capsys.readouterr().err
    assert (solutions.read_bytes(), sheet.read_bytes()) == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (" (1 point)", "", "must end with its points"),
        ("## Exercise 8", "## Question 8", "a heading such as"),
        ("    ### END SOLUTION", "", "has no END SOLUTION"),
        ("    ### BEGIN SOLUTION", "", "do not pair up"),
        ("MARK SCHEME", "Mark Scheme", "exactly as BEGIN MARK SCHEME"),
        ("HIDDEN TESTS", "HIDDEN TEST", "exactly as BEGIN HIDDEN TESTS"),
        ("MARK SCHEME", "HIDDEN TESTS", "one kind of marker"),
        (" SOLUTION", "", "exercise 8 needs"),
        ("exercise(\n", "### END HIDDEN TESTS\nexercise()\n### BEGIN HIDDEN TESTS\n(", "inside"),
    ],
)
def test_a_slip_in_the_layout_is_named(old, new, message):
    cells = manuals_cells()
    for cell in cells:
        cell.source = cell.source.replace(old, new)
    with pytest.raises(CourseError, match=message):
        outline.exercises(new_notebook(cells=cells))


def test_a_copied_exercise_must_be_renumbered():
    with pytest.raises(CourseError, match="two exercises have the number 8"):
        outline.exercises(new_notebook(cells=manuals_cells() + manuals_cells()))


def test_a_hint_added_later_folds_inside_the_others():
    notebook = new_notebook(cells=manuals_cells())
    generate.label(notebook, "20_odds")
    notebook.cells[0].source += "\n\nHint: Four."
    generate.label(notebook, "20_odds")
    assert notebook.cells[0].source.endswith(
        "in all?\n\n<details><summary>Hint 3</summary>\n\nFour.\n\n</details></details></details>"
    )
