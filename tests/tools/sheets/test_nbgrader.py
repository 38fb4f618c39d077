"""The solutions notebooks work, unchanged, as the source of a real nbgrader course."""

import shutil

import pytest

from bayeslab_tools import notebook_files
from bayeslab_tools.sheets import outline
from support.marking import FILE, NOT_NORMALISED, NOTEBOOKS, SHEET, filled, hand_in, mark
from support.sheets import SHEETS, nbgrader

pytestmark = [pytest.mark.slow, pytest.mark.thorough]  # nbgrader runs every sheet twice more

api = pytest.importorskip("nbgrader.api")
SOURCES = [NOTEBOOKS / "solutions" / f"{name}.ipynb" for name in SHEETS]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nbgrader")
    (folder / "source/homework").mkdir(parents=True)
    for path in SOURCES:
        shutil.copy(path, folder / "source/homework")
    nbgrader(folder, "generate_assignment", "homework")
    return folder


@pytest.mark.parametrize("name", [path.name for path in SOURCES])
def test_nbgraders_release_says_what_our_sheet_says(course, name):
    def text(path):
        return [
            cell.source.strip() for cell in notebook_files.read(path).cells if cell.source.strip()
        ]

    assert text(course / "release/homework" / name) == text(NOTEBOOKS / "exercises" / name)


def test_every_sheets_solutions_earn_all_the_coded_points(course):
    shutil.copytree(course / "release/homework", course / "submitted/model/homework")
    expected = {}
    for path in SOURCES:
        solutions = notebook_files.read(path)
        answers = {c.id: c.source for c in solutions.cells if outline.has(c, outline.SOLUTION)}
        handed_in = course / "submitted/model/homework" / path.name
        notebook = notebook_files.read(handed_in)
        for cell in notebook.cells:
            cell.source = answers.get(cell.id, cell.source)
        notebook_files.write(notebook, handed_in)
        expected[path.stem] = sum(e.points for e in outline.exercises(solutions) if e.function)
    nbgrader(course, "autograde", "homework", "--student", "model")
    shutil.rmtree(course / "submitted/model")
    with api.Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        notebooks = book.find_submission("homework", "model").notebooks
        assert {notebook.name: notebook.score for notebook in notebooks} == expected


def test_autograde_and_our_marker_agree(course):
    def released():
        return notebook_files.read(course / "release/homework" / FILE)

    files = {
        f"right/homework/{FILE}": filled(sheet=released()),
        f"blank/homework/{FILE}": released(),
        f"slipped/homework/{FILE}": filled({2: NOT_NORMALISED}, sheet=released()),
        f"our_sheet/homework/{FILE}": filled({2: NOT_NORMALISED}),
    }
    hand_in(course / "submitted", files)
    nbgrader(course, "autograde", "homework")
    expected = {"right": 13, "blank": 0, "slipped": 11, "our_sheet": 11}
    with api.Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        found = {name: book.find_submission_notebook(SHEET, "homework", name) for name in expected}
        assert {name: notebook.score for name, notebook in found.items()} == expected
        exercises = outline.exercises(notebook_files.read(NOTEBOOKS / "solutions" / FILE))
        assert found["right"].max_score == sum(exercise.points for exercise in exercises)
    rows = mark(course / "submitted", course / "marks")
    assert {name: int(row["score"]) for name, row in rows.items()} == expected
