"""Nothing private is in what goes out: a marker is planted in each private place, and sought."""

import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell

from bayeslab_tools.cli import main
from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout import contents, outgoing
from bayeslab_tools.sheets import generate
from support import planted
from support.lessons import NOTEBOOKS, ROOT
from support.planted import DECK_NOTES, PRACTICE_SOLUTION, PUBLIC, editing, found_in, markers

pytestmark = pytest.mark.slow  # the course is refreshed first
STUDENTS_FILES = {
    "01_odds.ipynb",
    "02_data.ipynb",
    "exercises/01_odds.ipynb",
    "exercises/20_test.ipynb",
    "lectures/01_talk.ipynb",
    "lectures/02_open.ipynb",
    "data/heights.csv",
}


@pytest.fixture(scope="module")
def master(tmp_path_factory):
    return planted.plant(tmp_path_factory.mktemp("master"))


@pytest.fixture
def course(master, tmp_path):
    return shutil.copytree(master, tmp_path / "course")


def notebook_in(files, name):
    return nbformat.reads(files[Path(name)].decode(), 4)


def written(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def test_the_search_finds_every_planted_marker_even_in_a_packed_cell(master):
    assert len(found_in(master)) == 35
    tutor = nbformat.read(master / "solutions/20_test.ipynb", 4).cells[1].source
    assert "PLANTED" not in tutor and "PLANTEDworking" in markers(tutor.encode())


@pytest.mark.parametrize("solutions", [False, True])
def test_only_what_is_public_goes_out(master, solutions):
    files = outgoing.build(master, solutions=solutions)
    extra = {"solutions/01_odds.ipynb"} if solutions else set()
    assert {name.as_posix() for name in files} == STUDENTS_FILES | extra
    assert markers(*files.values()) == ({PUBLIC, PRACTICE_SOLUTION} if solutions else {PUBLIC})
    assert notebook_in(files, "01_odds.ipynb").cells[-1].outputs[0].text == "0.75\n"
    assert generate.is_untouched(notebook_in(files, "exercises/01_odds.ipynb"))
    assert "no outputs" in files.remarks[Path("02_data.ipynb")]


def test_with_notes_the_decks_keep_theirs_and_the_lessons_do_not(master):
    files = outgoing.build(master, solutions=False, notes=True)
    plans = {"lectures/01_talk.md", "lectures/02_open.md"}
    assert {name.as_posix() for name in files} == STUDENTS_FILES | plans
    assert markers(*files.values()) == {PUBLIC, *DECK_NOTES}


def test_not_one_byte_of_a_deck_that_goes_out_depends_on_its_notes(course):
    name, plan = Path("lectures/01_talk.ipynb"), course / "lectures/01_talk.md"
    before = outgoing.build(course, solutions=False)[name]
    plan.write_text(plan.read_text().replace("PLANTEDdecknote", "Other words"))
    assert main(["refresh", str(plan)]) == 0
    assert outgoing.build(course, solutions=False)[name] == before


@pytest.mark.parametrize("notes", [False, True])
def test_what_went_out_goes_out_again_unchanged(master, tmp_path, notes):
    first = outgoing.build(master, solutions=True, notes=notes)
    second = outgoing.build(written(first, tmp_path), solutions=True, notes=notes)
    assert second == first == outgoing.build(master, solutions=True, notes=notes)
    assert second.remarks == {}


def test_the_shipped_course_goes_out_as_it_is_stored():
    files = outgoing.build(NOTEBOOKS, solutions=True, public_notes=True)
    assert len(files) >= 40 and files.remarks == {}
    assert [name for name in files if files[name] != (NOTEBOOKS / name).read_bytes()] == []


def test_editing_the_text_of_a_lesson_keeps_its_outputs_and_editing_its_code_does_not(course):
    for place, outputs in [(0, 1), (-1, 0)]:
        with editing(course / "01_odds.ipynb") as lesson:
            lesson.cells[place].source += " # more"
        built = notebook_in(outgoing.build(course, solutions=False), "01_odds.ipynb")
        assert len(built.cells[-1].outputs) == outputs


@pytest.mark.parametrize("place", ["21_test.ipynb", "exercises/21_test.ipynb", "data/key.ipynb"])
def test_solutions_in_another_folder_are_refused(course, place):
    shutil.copy(course / "solutions/20_test.ipynb", course / place)
    with pytest.raises(CourseError, match=f"{Path(place).name} holds solutions"):
        outgoing.build(course, solutions=True)
    files = outgoing.build(course, solutions=False, strict=False)
    assert list(files.refused) == [Path(place)] and markers(*files.values()) == {PUBLIC}


def test_points_on_a_question_keep_the_solutions_at_home_whatever_the_title(course):
    with editing(course / "solutions/20_test.ipynb") as solutions:
        solutions.cells[0].source = "# Test"
    (course / "exercises/20_test.ipynb").unlink()
    files = outgoing.build(course, solutions=True)
    assert "for credit" in files.remarks[Path("solutions/20_test.ipynb")]
    assert markers(*files.values()) == {PUBLIC, PRACTICE_SOLUTION}


def test_a_practice_sheet_does_not_go_out_once_its_solutions_say_for_credit(master, tmp_path):
    course = written(outgoing.build(master, solutions=True), tmp_path)
    with editing(course / "solutions/01_odds.ipynb") as solutions:
        solutions.cells[0].source += " (for credit)"
    with pytest.raises(CourseError, match="01_odds.ipynb has changed since.*refresh it"):
        outgoing.build(course, solutions=False)


def test_a_sheet_with_answers_needs_its_solutions_which_may_be_private(course):
    hidden = course / "private/solutions"
    hidden.mkdir()
    (course / "solutions/20_test.ipynb").rename(hidden / "20_test.ipynb")
    (course / "solutions/20_test (1).ipynb").unlink()
    assert markers(*outgoing.build(course, solutions=False).values()) == {PUBLIC}
    shutil.rmtree(hidden)
    with pytest.raises(CourseError, match="20_test.ipynb has been written in"):
        outgoing.build(course, solutions=False)


@pytest.mark.parametrize("marker", ["BEGIN MARKING SCHEME", "Start of rubric"])
def test_a_misspelt_mark_scheme_that_an_earlier_release_let_through_is_refused(course, marker):
    text = f"<!-- {marker} -->\nOne mark."
    with editing(course / "exercises/01_odds.ipynb") as sheet:
        sheet.cells.append(new_markdown_cell(text))
    with pytest.raises(CourseError, match="holds solutions or a mark scheme"):
        outgoing.build(course, solutions=False)


@pytest.mark.parametrize(
    "name, is_copy",
    [
        ("marks (conflicted copy 2026-02-03 091500).csv", True),
        ("marks (Office's conflicted copy 2026-02-03).csv", True),
        ("marks (In Konflikt stehende Kopie von Büro 2026-02-03).csv", True),
        ("marks (copie en conflit de Bureau 2026-02-03).csv", True),
        ("marks.sync-conflict-20260203-091500-ABCDEFG.csv", True),
        ("marks-DESKTOP-4F7K2QZ.csv", True),
        ("armed_conflicts.csv", False),
        ("heights-2020.csv", False),
        ("prices-MacBook.csv", False),
    ],
)
def test_a_conflicted_copy_is_known_by_its_name(name, is_copy):
    assert contents.is_conflicted_copy(name) == is_copy


@pytest.mark.parametrize("target", ["wheel", "sdist", "editable"])
def test_a_build_carries_the_course_and_nothing_private(master, tmp_path, target):
    pytest.importorskip("hatchling")
    project = tmp_path / "project"
    shutil.copytree(master, project / "notebooks")
    shutil.copytree(ROOT / "lib", project / "lib")
    code = {
        path.relative_to(project / "lib").as_posix()
        for path in (project / "lib").rglob("*.*")
        if "__pycache__" not in path.parts
    }
    (project / "lib/bayeslab/bayes (conflicted copy 2026-02-03).py").write_text("# PLANTEDcode")
    # No .gitignore: hatch would lean on it.
    for name in ("pyproject.toml", "hatch_build.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, project)
    command = f"import hatchling.build as b; b.build_{target}('dist')"
    subprocess.run([sys.executable, "-c", command], cwd=project, check=True)
    (built,) = (project / "dist").iterdir()
    with (tarfile.open if target == "sdist" else zipfile.ZipFile)(built) as archive:
        names = archive.getnames() if target == "sdist" else archive.namelist()
    # JupyterLab finds its extensions among the environment's shared files.
    extension = "/data/share/jupyter/labextensions/bayeslab-slide-mode/"
    names = {"slide_mode/" + n.split(extension)[1] if extension in n else n for n in names}
    carried = {name.split("/notebooks/")[1] for name in names if "/notebooks/" in name}
    if target == "editable":
        assert carried == set() and "slide_mode/package.json" in names
        return
    assert carried == STUDENTS_FILES | {"solutions/01_odds.ipynb", "lectures/02_open.md"}
    assert found_in(built) == {PUBLIC, PRACTICE_SOLUTION, "PLANTEDpublicnote"}
    assert target == "sdist" or not [name for name in names if name.startswith("lib/")]
    assert code <= {name.rpartition("/lib/")[2] for name in names}
    assert not [name for name in names if "__pycache__" in name]
