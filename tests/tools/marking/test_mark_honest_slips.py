"""An honest student's mark is given where that is certain. Otherwise a person is asked to look."""

import random
import re
import threading
from decimal import Decimal
from types import SimpleNamespace

import pytest

from bayeslab_tools import notebook_files
from bayeslab_tools.marking.intake.submissions import Cell
from bayeslab_tools.marking.running import near_misses, scratch_folder
from bayeslab_tools.marking.running.examine import examine
from bayeslab_tools.marking.running.launcher import Launcher
from bayeslab_tools.marking.running.process import RunLimits
from bayeslab_tools.marking.schemes import Scheme
from support.credit import credit_course
from support.sheets import run_cells

NEAR, SEVERAL = "a near miss", "several different answers"
UNREADABLE = "an answer that could not be read"
NOT_FOUND, REFUSED = "a file or package was not found", "refused by the sandbox"
RIGHT = "def probability(odds):\n    return 1 - 1 / (1 + odds)"


@pytest.fixture(scope="module")
def sit(tmp_path_factory):
    """Mark a sheet with this answer to question 1, question 2 or the coded exercise."""
    folder = credit_course(tmp_path_factory.mktemp("slips"))
    scheme = Scheme(folder / "solutions/20_test.ipynb")
    sheet = notebook_files.read(folder / "exercises/20_test.ipynb")

    def holding(text):
        return next(cell for cell in sheet.cells if text in cell.source)

    one, two, coded = map(holding, ("answer_1 =", "answer_2 =", "def probability"))
    typed_id, asks = holding('student_id = ""'), (holding("ask(1"), holding("ask(2"))
    for number in range(5000):  # somebody whose answer is 7 in 24, or 0.292
        typed_id.source = f"student_id = 's{number}'"
        seen = run_cells(SimpleNamespace(cells=sheet.cells[: sheet.cells.index(asks[0]) + 1]))
        if "are 7 to 17" in seen[asks[0].id]:
            break
    letter = re.search(r"\*\*(\w)\.\*\* One half", run_cells(sheet)[asks[1].id])[1]

    with Launcher(RunLimits(60, 2000)) as launcher:

        def sit(q1="answer_1 = 0.292", q2="answer_2 = '@'", code=RIGHT, kind="code", **more):
            one.source, two.source, coded.source = q1, q2.replace("@", letter), code
            one.cell_type = kind
            cells = [Cell(cell.cell_type, cell.source, cell.id) for cell in sheet.cells]
            result = examine(cells, more.pop("scheme", scheme), launcher, threading.Event(), **more)
            result.lost = [n for n, each in result.verdicts.items() if each["kind"] != "correct"]
            return result

        sit.folder = folder
        yield sit


@pytest.mark.parametrize(
    "cell",
    [
        "answer_1 = 0.292\ncheck(1, answer_1)",
        "answer_1 = ...\ncheck(1, 0.292)",
        "check('1', answer=7 / 24)",
        "mine = 0.292\ncheck(1, mine)\nmine = 5",
        "answer_1 = 0.292\ncheck(1, answer_1)\nanswer_1 = ...",
        "answer_1 = 0.292\ncheck(1, 0.5)",
        "answer_1 = 29.2%",
        "answer_1 = 0,292",
        "answer_1 = ...0.292",
        "answer_1 = [0.292]",
        "answer_1 = “0.292”",
    ],
)
def test_a_number_that_is_certain_is_marked(sit, cell):
    result = sit(q1=cell)
    assert (result.lost, result.review) == ([], [])


def test_an_answer_in_a_text_cell_is_marked(sit):
    assert sit(kind="markdown").lost == []


@pytest.mark.parametrize("cell", ["answer_2 = ''\ncheck(2, '@')", "answer_2 = @"])
def test_a_letter_that_is_certain_is_marked(sit, cell):
    result = sit(q2=cell)
    assert (result.lost, result.review) == ([], [])


def test_trying_every_letter_earns_nothing(sit):
    result = sit(q2="for letter in 'ABCD':\n    check(2, letter)")
    assert (result.lost, result.review) == (["answer_2"], [SEVERAL])


@pytest.mark.parametrize(
    ("cell", "review"),
    [
        ("answer_1 = 0.29", [NEAR]),
        ("answer_1 = 0.3", [NEAR]),
        ("answer_1 = 0.291", [NEAR]),
        ("answer_1 = 29.2", [NEAR]),
        ("answer_1 = 29", [NEAR]),
        ("check(1, 29.2)", [NEAR]),
        ("answer_1 = 0.5\ncheck(1, 0.292)", [SEVERAL]),
        ("check(1, 0.5)\ncheck(1, 0.292)", [SEVERAL]),
        ("answer_1 = 'about 0.292'", [UNREADABLE]),
        ("answer_1 = wins / 24", [UNREADABLE]),
        ("answer_1 = ...\n0.292\ncheck(1, answer_1)", [UNREADABLE]),
        ("answer_1 = 0.5", []),
        ("answer_1 = 0", []),
        ("answer_1 = 7 / 17", []),
        ("check(1, 0.5)\ncheck(1, 0.6)", []),
        ("answer_1 = ...\ncheck(1, answer_1)", []),
        ("answer_1 = ...\n\ncheck(1, answer_1)\n", []),
    ],
)
def test_a_lost_mark_is_in_review_unless_it_is_plainly_lost(sit, cell, review):
    result = sit(q1=cell)
    assert (result.lost, result.review) == (["answer_1"], review)


@pytest.mark.parametrize(
    ("returned", "review"),
    [
        ("round(odds / (1 + odds), 2)", [NEAR]),
        ("100 * odds / (1 + odds)", [NEAR]),
        ("odds / (1.001 + odds)", [NEAR]),
        ("0.5", []),
        ("0", []),
        ("'half'", []),
        ("None", []),
        ("odds / (2 + odds)", []),
        ("float(open('table.csv').read())", [NOT_FOUND]),
        ("__import__('socket').socket()", [REFUSED]),
    ],
)
def test_a_function_that_comes_close_is_in_review(sit, returned, review):
    result = sit(code=f"def probability(odds):\n    return {returned}")
    assert (result.lost, result.review) == (["probability"], review)


def test_files_beside_the_notebook_are_there_when_it_runs(sit):
    code = "from helpers import probability"
    helpers = b"one = float(open('data/one.csv').read())\nprobability = lambda o: o / (one + o)"
    result = sit(code=code, beside={"helpers.py": helpers, "data/one.csv": b"1"})
    assert (result.lost, result.review, result.notes) == ([], [], [])
    result = sit(code=code)  # and they are not left for the next student
    assert (result.lost, result.review) == (["probability"], [NOT_FOUND])
    assert sit(code=f"import helpers\n{RIGHT}").review == []


def test_a_file_cannot_be_put_outside_the_scratch_folder(tmp_path):
    (tmp_path / "scratch").mkdir()
    bad = ["../decoy", str(tmp_path / "decoy"), "a/b", "x" * 300, "nul\0"]
    assert scratch_folder.fill(str(tmp_path / "scratch"), dict.fromkeys(["a", *bad], b"")) == bad
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a", "scratch"]


def test_a_corrected_id_replaces_the_typed_one(sit):
    result = sit(student_id=" Other ")
    assert result.student_id == "other" and "answer_1" in result.lost


@pytest.mark.slow
def test_a_function_that_the_lecturer_has_renamed_keeps_its_mark(sit, tmp_path):
    solutions = (sit.folder / "solutions/20_test.ipynb").read_text(encoding="utf-8")
    renamed = re.sub(r"\bprobability(?=[(,)])", "from_odds", solutions)
    (tmp_path / "20_test.ipynb").write_text(renamed, encoding="utf-8")
    result = sit(scheme=Scheme(tmp_path / "20_test.ipynb"))
    assert "from_odds" in result.verdicts
    assert (result.lost, result.review) == ([], [])


def test_the_same_slip_is_described_in_the_same_way(sit):
    bodies = ("odds / (2 + odds)", "1 - 2 / (odds + 2)", "odds / (3 + odds)")
    one, same, other = (sit(code=f"def probability(odds): return {b}").given for b in bodies)
    assert one == same != other
    assert sit(q1="answer_1 = 0.583").given == {"answer_1": "2 times the answer"}


def test_every_right_rounding_to_too_few_figures_is_near():
    rng = random.Random(0)
    for _ in range(500):
        right = rng.choice([-1, 1]) * 10 ** rng.uniform(-6, 6)
        margin = 0.51 * 10.0 ** (Decimal(right).adjusted() - 3)
        question = SimpleNamespace(
            options=[], precision={"figures": 4}, margin=lambda _, m=margin: m
        )
        variant = SimpleNamespace(question=question, right=right)
        rounded = float(f"{right:.{rng.randint(1, 3)}g}")
        if abs(rounded - right) > margin:
            assert near_misses.in_number(variant, rounded) == "too few figures"
        assert not near_misses.in_number(variant, right * rng.uniform(1.05, 9))
