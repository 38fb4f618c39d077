"""An answer stays with its question through `start --update`, and earns the same marks."""

import re
import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from bayeslab_tools import notebook_files
from bayeslab_tools.handout import answers, merging
from bayeslab_tools.sheets import outline, seen
from bayeslab_tutor import sheet_format
from bayeslab_tutor.questions import Variant
from support.editions import (
    EDITORS,
    as_saved_by,
    editing,
    number_question,
    position,
    rearrange,
    refresh,
    reword,
    shown,
    sit,
    sources,
    start,
    write,
    written_exercise,
)
from support.marking import mark
from support.sheets import run_cells

SHEET, SOLUTIONS = Path("mine/exercises/01_one.ipynb"), Path("master/solutions/01_one.ipynb")


@pytest.fixture
def saw(master):
    start("mine", "--from", master)
    return sit(SHEET)


def update():
    refresh(SOLUTIONS)
    report = start("mine", "--from", "master", "--update")
    nbformat.validate(nbformat.read(SHEET, 4))
    return report


def verdicts(path=SHEET, student="ab12"):
    """Each question's verdict and any doubt, by its title, as the marker would find them."""
    notebook, solutions = notebook_files.read(path), notebook_files.read(SOLUTIONS)
    variables, found = {}, {}
    for cell in notebook.cells:
        for name, value in re.findall(r"(?m)^(answer_\w+) = (.*)", cell.source):
            variables[name] = eval(value.replace("...", "None"))
    cells = [(cell.get("id", ""), cell.source) for cell in notebook.cells]
    for each in seen.exercises(solutions, cells).values():
        if each.question:
            title = re.search(r"the (\w+)|odds", each.question.text)[1] or "Even"
            kind = Variant(each.question, student).judge(variables.get(each.name)).kind
            found[title] = f"{kind}?" if each.doubt else kind
    return found


ALL_RIGHT = dict.fromkeys(["sum", "product", "Even"], "correct")


@pytest.mark.parametrize(
    ("titles", "editor"),
    [
        *((["square", "sum", "product", "Even"], editor) for editor in EDITORS),
        *((["square", "product", "Even"], editor) for editor in EDITORS),
        (["Even", "product", "sum"], "JupyterLab"),
        (["product", "Even"], "JupyterLab"),
        (["sum", "product"], "JupyterLab"),
    ],
)
def test_answers_follow_questions_that_are_added_moved_or_withdrawn(saw, titles, editor):
    with editing(SHEET) as notebook:
        as_saved_by(editor, notebook)
    handed_in = shutil.copy(SHEET, "early.ipynb")
    rearrange(SOLUTIONS, titles)
    update()
    wanted = {title: "correct" if title in saw else "not attempted" for title in titles}
    assert verdicts() == wanted
    assert {title: kind.strip("?") for title, kind in verdicts(Path(handed_in)).items()} == wanted
    now = shown(SHEET)
    assert list(now) == titles and all(now[title] == saw[title] for title in saw.keys() & now)
    text = "\n".join(sources(SHEET))
    assert re.findall(r"(?m)^answer_(\d) = .*\ncheck\((\d), answer_(\d)\)", text) == [
        (str(number),) * 3 for number in range(1, len(titles) + 1)
    ]
    assert text.count("withdrawn_answer_") == 2 * len(saw.keys() - titles)
    assert text.count(merging.NOTE) == len(saw.keys() - titles)
    assert "nothing was updated" in update()


def test_one_renumbering_after_another_reaches_the_students_own_cells_too(saw):
    with editing(SHEET) as notebook:
        notebook.cells.append(new_code_cell("ask(2)\ncheck(2, answer_2)\nanswer_1 = answer_1 + 0"))
    rearrange(SOLUTIONS, ["square", "sum", "product", "Even"])
    update()
    assert sources(SHEET)[-1] == "ask(3)\ncheck(3, answer_3)\nanswer_2 = answer_2 + 0"
    rearrange(SOLUTIONS, ["product", "square", "Even"])
    update()
    assert sources(SHEET)[-1] == (
        "ask(1)\ncheck(1, answer_1)\nwithdrawn_answer_2 = withdrawn_answer_2 + 0"
    )
    assert verdicts() == {"product": "correct", "square": "not attempted", "Even": "correct"}
    run_cells(notebook_files.read(SHEET))


@pytest.mark.parametrize("editor", EDITORS)
def test_written_and_coded_answers_follow_their_exercises(saw, editor):
    with editing(SHEET) as notebook:
        as_saved_by(editor, notebook)
    with editing(SOLUTIONS) as notebook:
        why = position(notebook, "2: Why")
        notebook.cells[why : position(notebook, "3: How")] = written_exercise(2, "Whether")
    reword(SOLUTIONS, "Twice x.", "Two times x.")
    update()
    cells = sources(SHEET)
    assert 'def double(x):\n    """Two times x."""\n    return x + x' in cells
    assert cells[-3:] == ["YOUR ANSWER HERE", "## Exercise 3: How (1 point)", "My answer to How."]
    (old,) = (source for source in cells if "My answer to Why." in source)
    assert old.startswith(merging.NOTE)


def test_answers_follow_exercises_that_were_cut_and_pasted_or_whose_heading_was_retyped(saw):
    with editing(SOLUTIONS) as notebook:
        why, how = position(notebook, "2: Why"), position(notebook, "3: How")
        for cell in notebook.cells[why:]:
            cell.id = cell.id if cell.id == "how-to-write" else f"pasted-{cell.id}"
        notebook.cells[why:] = notebook.cells[how:] + notebook.cells[why:how]
        notebook.cells[position(notebook, "The sum")].update(id="retyped", metadata={})
    for old, new in [
        ("2: Why", "3: For what"),
        ("3: How", "2: In what way"),
        ("The sum", "Adding"),
    ]:
        reword(SOLUTIONS, old, new)
    rearrange(SOLUTIONS, ["product", "Adding", "Even"])
    assert "From the update" not in update() and verdicts() == ALL_RIGHT
    assert [text for text in sources(SHEET)[-5:] if "Double-click" not in text] == [
        "## Exercise 2: In what way (1 point)",
        "My answer to How.",
        "## Exercise 3: For what (1 point)",
        "My answer to Why.",
    ]


def test_solutions_that_lost_their_metadata_keep_each_students_numbers(saw):
    rearrange(SOLUTIONS, ["Even", "sum", "product"])
    refresh(SOLUTIONS)
    with editing(SOLUTIONS) as notebook:
        notebook.cells = [c for c in notebook.cells if not outline.is_generated(c)]
        as_saved_by("drops metadata", notebook)
    update()
    assert shown(SHEET) == saw and verdicts() == ALL_RIGHT


def test_rewording_every_option_keeps_each_letter(saw):
    words = {"One half.": "0.5", '"One."': '"1"', "Nought.": "0", "Two.": "2"}
    for old, new in words.items():
        reword(SOLUTIONS, old, new)
    assert "other numbers" not in refresh(SOLUTIONS)
    assert verdicts() == ALL_RIGHT
    update()
    expected = saw["Even"]
    for old, new in words.items():
        expected = expected.replace(old.strip('"'), new.strip('"'))
    assert shown(SHEET)["Even"] == expected and verdicts() == ALL_RIGHT


@pytest.mark.parametrize(
    ("old", "new", "doubted"),
    [
        ("range(2, 30)", "range(5, 25)", []),
        ('"Two.": "Too large."', '"Two.": "Too large.", "Three.": "No.", "Four.": "No."', []),
        (', "Two.": "Too large."', "", []),
        ('{{b}}."""\n    return a + b', '{{b}}, plus 1."""\n    return a + b + 1', ["sum"]),
    ],
    ids=["givens", "more options", "fewer options", "a number in the text"],
)
def test_a_student_is_marked_on_what_they_saw_before_and_after_updating(saw, old, new, doubted):
    reword(SOLUTIONS, old, new)
    assert "is marked on what they saw" in refresh(SOLUTIONS)
    wanted = ALL_RIGHT | dict.fromkeys(doubted, "correct?")
    assert verdicts() == wanted
    update()
    assert shown(SHEET) == saw and verdicts() == wanted
    told = sum(answers.KEPT in source for source in sources(SHEET))
    rearrange(SOLUTIONS, ["Even", "product", "sum"])
    update()
    assert shown(SHEET) == saw and verdicts() == wanted
    assert sum(answers.KEPT in source for source in sources(SHEET)) == told > 0


def test_an_unanswered_question_gets_its_new_numbers_and_the_student_is_told(master):
    start("mine", "--from", master)
    saw = sit(SHEET, skip=["sum"])
    reword(SOLUTIONS, "range(2, 30)", "range(100, 130)")
    assert '"From the update" in 2 places' in update()
    now = shown(SHEET)
    assert now["product"] == saw["product"] and re.search(r"of 1\d\d and", now["sum"])
    assert sum(answers.CHANGED in source for source in sources(SHEET)) == 1


def test_a_mended_solution_also_marks_those_who_hold_earlier_numbers(master):
    reword(SOLUTIONS, "return a + b", "return a + b + 1")
    refresh(SOLUTIONS)
    start("mine", "--from", master)
    sit(SHEET)
    reword(SOLUTIONS, "range(2, 30)", "range(5, 25)")
    refresh(SOLUTIONS)
    assert verdicts()["sum"] == "wrong"
    reword(SOLUTIONS, "return a + b + 1", "return a + b")
    refresh(SOLUTIONS)
    assert verdicts() == ALL_RIGHT


@pytest.mark.parametrize(
    ("then", "now", "kind"), [(1, 3, "correct"), (3, 1, "correct"), (3, 2, "wrong")]
)
def test_the_easier_of_two_precisions_counts(master, then, now, kind):
    reword(SOLUTIONS, "the_sum, givens", f"the_sum, places={then}, givens")
    refresh(SOLUTIONS)
    start("mine", "--from", master)
    sit(SHEET)
    reword(SHEET, "\ncheck(1,", " + 0.04\ncheck(1,")
    reword(SOLUTIONS, f"places={then}", f"places={now}")
    refresh(SOLUTIONS)
    assert verdicts()["sum"] == kind


def test_numbers_that_the_solutions_never_gave_are_not_believed(master):
    start("mine", "--from", master)
    (packed,) = sheet_format.packed_in(sources(SHEET)[1])
    stored = sheet_format.unpack(packed)
    stored["questions"][0].update(givens={"a": [1], "b": [1]}, usable="1")
    reword(SHEET, packed, sheet_format.pack(stored))
    sit(SHEET)
    assert verdicts() == ALL_RIGHT | {"sum": "wrong?"}


@pytest.mark.parametrize("stored", [3, {"questions": [3]}, {"questions": [], "outline": "x"}, None])
def test_a_damaged_or_deleted_tutor_cell_still_leaves_the_marks(saw, stored):
    (packed,) = sheet_format.packed_in(sources(SHEET)[1])
    reword(SHEET, packed, sheet_format.pack(stored) if stored else packed[:-20])
    rearrange(SOLUTIONS, ["Even", "product", "sum"])
    refresh(SOLUTIONS)
    assert verdicts() == ALL_RIGHT
    update()
    assert verdicts() == ALL_RIGHT and shown(SHEET) == saw


def test_a_practice_answer_stays_right_when_the_givens_grow(master):
    write(SOLUTIONS, number_question(1, "sum", points=""))
    refresh(SOLUTIONS)
    start("mine", "--from", master)
    sit(SHEET)
    reword(SOLUTIONS, "range(2, 30)", "range(2, 40)")
    update()
    assert "Correct" in run_cells(notebook_files.read(SHEET))["answer-q1"]


def test_a_tab_that_saves_over_an_update_does_not_lose_a_new_question(saw):
    tab = SHEET.read_bytes()
    rearrange(SOLUTIONS, ["sum", "product", "Even", "square"])
    update()
    SHEET.write_bytes(tab)
    update()
    assert list(shown(SHEET)) == ["sum", "product", "Even", "square"]


@pytest.mark.slow
def test_the_marker_gives_the_same_marks_with_and_without_the_update(saw):
    Path("class/early").mkdir(parents=True)
    shutil.copy(SHEET, "class/early")
    rearrange(SOLUTIONS, ["square", "Even", "product"])
    reword(SOLUTIONS, "range(2, 30)", "range(5, 25)")
    reword(SOLUTIONS, "One half.", "0.5")
    update()
    shutil.copytree(SHEET.parent, "class/late", ignore=shutil.ignore_patterns("*.edited-*"))
    rows = mark(Path("class"), Path("marks"), "--solutions", SOLUTIONS.parent)
    assert [(row["score"], row["max_score"]) for row in rows.values()] == [("4", "6")] * 2
