"""A sheet for credit, from the manual's examples to the marks."""

import copy
import re
import shutil
from fractions import Fraction

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell

from bayeslab_tools import notebook_files
from bayeslab_tools.errors import CourseError
from bayeslab_tools.sheets import generate
from bayeslab_tutor import sheet_format
from support.credit import credit_course
from support.marking import hand_in, mark, page_text, type_in, update
from support.sheets import nbgrader, run_cells


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return credit_course(tmp_path_factory.mktemp("credit"))


def blank(course):
    return notebook_files.read(course / "exercises/20_test.ipynb")


def sit(course, student_id, copied_from=None, slip=False):
    """Read the questions as this student would see them, and answer them by other means."""
    sheet = blank(course)
    cells = {cell.id: cell for cell in sheet.cells}
    cells["student-id"].source = f"student_id = {copied_from or student_id!r}"
    seen = run_cells(sheet)
    wins, losses = map(int, re.search(r"are (\d+) to (\d+)", seen["ask-q1"]).groups())
    chance = Fraction(wins, losses if slip else wins + losses)
    letter = re.search(rf"\*\*(\w)\.\*\* {'Nought' if slip else 'One half'}", seen["ask-q2"])[1]
    cells["student-id"].source = f"student_id = {student_id!r}"
    cells["answer-q1"].source = f"answer_1 = {float(chance):.3g}\ncheck(1, answer_1)"
    cells["answer-q2"].source = f"answer_2 = {letter.lower()!r}\ncheck(2, answer_2)"
    (stub,) = (cell for cell in sheet.cells if "def probability" in cell.source)
    stub.source = "def probability(odds):\n    return 1 - 1 / (1 + odds)"
    return sheet


def test_the_sheet_holds_no_answer(course):
    (packed,) = re.findall(r'(?s)"""(.*?)"""', blank(course).cells[1].source)
    stored = sheet_format.unpack(packed)
    assert [(key["answers"], key["mistakes"]) for key in stored["exercises"]] == [([[], []], [])]
    secrets = [[q[part] for part in ("code", "mistakes", "working")] for q in stored["questions"]]
    assert secrets == [["", [], ""]] * 2
    assert stored["questions"][0]["usable"] == "1" * 9 * 49


def test_the_sheet_shows_its_wording_and_nobodys_numbers_or_letters(course):
    shown = [o.data["text/markdown"] for c in blank(course).cells for o in c.get("outputs", [])]
    assert shown[0].startswith("The odds on a horse winning are … to …. What is")
    assert len(shown) == 2 and "\n- Nought.\n- One half.\n- One.\n" in shown[1]


def test_an_answer_tried_in_the_solutions_stays_out_of_the_sheet_and_other_work_is_kept(course):
    solutions = notebook_files.read(course / "solutions/20_test.ipynb")
    (cell,) = (cell for cell in solutions.cells if cell.id == "answer-q1")
    cell.source = cell.source.replace("...", "0.25")
    solutions.cells.append(nbformat.from_dict(cell | {"id": "pasted"}))
    generate.label(solutions, "20_test")
    sources = [cell.source for cell in generate.sheet_from(solutions).cells]
    assert sources == [cell.source for cell in blank(course).cells]
    cell.source += "\nmine = 1"
    with pytest.raises(CourseError, match="mine = 1"):
        generate.label(solutions, "20_test")


def test_check_says_only_whether_an_answer_is_well_formed(course):
    assert "type your id" in run_cells(blank(course))["ask-q1"]
    for slip in (False, True):
        sheet = sit(course, "ab12", slip=slip)
        sheet.cells[-1].source = "explain(1)"
        sheet.cells[-1].cell_type = "code"
        said = " ".join(run_cells(sheet).values())
        assert said.lower().count("well formed") == 3 and said.count("cannot say") == 4
        assert not re.search("✓|✗|Answer", said)


@pytest.fixture(scope="module")
def marked(course):
    sheets = {name: sit(course, name) for name in ("right", "twin")}
    sheets["slipped"] = sit(course, "slipped", slip=True)
    sheets["spaced"] = sit(course, " SPA ced", copied_from="spaced")
    sheets["copier"] = sit(course, "copier", copied_from="right")
    sheets["other_twin"] = sit(course, "Twin")
    sheets["nameless"] = sit(course, "", copied_from="right")
    sheets["stale"] = copy.deepcopy(sit(course, 1234))
    tutor = sheets["stale"].cells[1]
    (packed,) = sheet_format.packed_in(tutor.source)
    stored = sheet_format.unpack(packed)
    stored["questions"][0]["givens"]["wins"][0] = 99  # which the solutions never gave
    tutor.source = tutor.source.replace(packed, sheet_format.pack(stored))
    sheets["right"].cells.append(new_markdown_cell("Because."))
    hand_in(course / "class", {f"{name}/20_test.ipynb": each for name, each in sheets.items()})
    return mark(course / "class", course / "marks", "--solutions", course / "solutions")


def test_each_student_is_marked_on_their_own_numbers(course, marked):
    parts = ("exercise_q1", "exercise_q2", "exercise_8a", "score", "max_total")
    assert [marked["right"][part] for part in parts] == ["2", "1", "1", "4", "6"]
    assert marked["spaced"]["score"] == marked["stale"]["score"] == "4"
    assert marked["slipped"]["score"] == marked["nameless"]["score"] == "1"
    assert marked["copier"]["exercise_q1"] == "0"
    assert "Question 1: odds given" in marked["slipped"]["detail"]
    feedback = page_text(course / "marks/feedback/slipped.html")
    assert "Those are the odds" in feedback and "The odds on a horse" in feedback
    assert "Nought." in page_text(course / "marks/summary.html")
    assert "exercise 8b" in page_text(course / "marks/written.html")


@pytest.mark.slow
def test_nbgrader_gives_the_same_marks(course, marked, tmp_path):
    api = pytest.importorskip("nbgrader.api")
    shutil.copytree(course / "solutions", tmp_path / "source/test")
    nbgrader(tmp_path, "generate_assignment", "test")
    released = notebook_files.read(tmp_path / "release/test/20_test.ipynb")
    assert sources(released) == sources(blank(course))
    names = ("right", "slipped", "nameless")
    for name in names:
        shutil.copytree(course / "class" / name, tmp_path / "submitted" / name / "test")
    nbgrader(tmp_path, "autograde", "test")
    with api.Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}") as book:
        scores = [book.find_submission("test", name).score for name in names]
    assert scores == [float(marked[name]["score"]) for name in names]


def sources(notebook):
    return [cell.source.strip() for cell in notebook.cells if cell.source.strip()]


def test_a_shared_or_missing_id_and_another_version_are_flagged_until_settled(course, marked):
    assert {name: row["review"] for name, row in marked.items() if row["review"]} == {
        "right": "written answer to mark",
        "twin": "the same id as another student",
        "other_twin": "the same id as another student",
        "nameless": "no id",
        "stale": "another version of the questions",
    }
    assert (marked["twin"]["same_id"], marked["spaced"]["id_used"]) == ("other_twin", "spaced")
    assert "other_twin" not in page_text(course / "marks/feedback/twin.html")
    type_in(course / "marks/marks.csv", {"nameless": {"exercise_q1": "2"}})
    nameless = update(course / "marks")["nameless"]
    assert (nameless["score"], nameless["review"]) == ("3", "")
