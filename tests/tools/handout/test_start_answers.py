"""`bayeslab start --update` carries a student's answers into a corrected sheet."""

import copy
import json
import random
import shutil
import uuid
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from bayeslab_tools import edits, notebook_files, start
from bayeslab_tools.cli import main
from bayeslab_tools.handout import contents, merging
from bayeslab_tools.sheets import generate
from support.copies import save
from support.lessons import NOTEBOOKS, ROOT
from support.marking import mark, read_table

STORED = ROOT / "tests/stored/0.1"
SHEETS = contents.notebooks(NOTEBOOKS / "exercises")


def answer(make, source, number):
    return make(source, metadata={"nbgrader": {"solution": True, "grade_id": f"answer_{number}"}})


@pytest.fixture
def sheet():
    cells = [
        new_code_cell("import numpy as np"),
        new_markdown_cell("## Exercise 1"),
        answer(new_code_cell, "def odds(p):\n    raise NotImplementedError()", 1),
        new_markdown_cell("## Exercise 2"),
        answer(new_markdown_cell, generate.TEXT_STUB, 2),
        new_markdown_cell("## Exercise 3"),
        answer(new_markdown_cell, generate.TEXT_STUB, 3),
    ]
    return nbformat.v4.new_notebook(cells=cells)


def merge(old, mine, new):
    merged, clashes = merging.merge(mine, new, merging.version(old))
    nbformat.validate(merged)
    assert len({cell.id for cell in merged.cells}) == len(merged.cells)
    return merged, clashes


def sources(notebook):
    return [cell.source for cell in notebook.cells]


def as_saved_by(editor, notebook):
    for cell in notebook.cells:
        if editor == "drops ids":
            del cell["id"]
        elif editor == "renews ids":
            cell["id"] = str(uuid.uuid4())
        elif editor == "drops metadata":
            cell.metadata.clear()
    return notebook


@pytest.mark.parametrize("editor", ["JupyterLab", "drops ids", "renews ids", "drops metadata"])
@pytest.mark.parametrize("path", SHEETS, ids=lambda path: path.stem)
def test_any_answers_and_added_cells_meet_any_corrections(path, editor):
    rng = random.Random(f"{path.name} {editor}")
    old = notebook_files.read(path)
    mine, new, wanted = (copy.deepcopy(old) for _ in range(3))
    for position in reversed(range(len(old.cells))):
        if rng.random() < 0.15:
            added = rng.choice([new_code_cell, new_markdown_cell])(f"# scratch {position}")
            for notebook in (mine, wanted):
                notebook.cells.insert(position + 1, copy.deepcopy(added))
        is_students = merging.is_answer(old.cells[position])
        if rng.random() < 0.6:
            for notebook in (mine if is_students else new, wanted):
                notebook.cells[position].source += f"\n# changed {position}"
    merged, clashes = merge(old, as_saved_by(editor, mine), new)
    assert sources(merged) == sources(wanted) and clashes == 0
    labels = [[c.metadata.get("nbgrader") for c in each.cells] for each in (merged, wanted)]
    assert labels[0] == labels[1]


@pytest.mark.parametrize("editor", ["JupyterLab", "drops ids"])
def test_an_answer_follows_its_question_when_they_are_renumbered(sheet, editor):
    mine, new = copy.deepcopy(sheet), copy.deepcopy(sheet)
    mine.cells[4].source = "Because."
    new.cells[3:3] = [new_markdown_cell("## New"), answer(new_markdown_cell, generate.TEXT_STUB, 2)]
    new.cells[6].metadata.nbgrader.grade_id = "answer_3"
    new.cells[8].metadata.nbgrader.grade_id = "answer_4"
    merged, _ = merge(sheet, as_saved_by(editor, mine), new)
    assert sources(merged) == [*sources(new)[:6], "Because.", *sources(new)[7:]]
    assert merged.cells[6].metadata.nbgrader.grade_id == "answer_3"


def test_the_answer_to_a_withdrawn_question_is_kept_but_answers_no_other(sheet):
    mine, new = copy.deepcopy(sheet), copy.deepcopy(sheet)
    mine.cells[6].source += "\nBecause."
    new.cells[5:] = [new_markdown_cell("## New"), answer(new_markdown_cell, generate.TEXT_STUB, 3)]
    merged, _ = merge(sheet, mine, new)
    assert sources(merged) == [*sources(new)[:5], mine.cells[6].source, *sources(new)[5:]]
    assert not merging.is_answer(merged.cells[5])


@pytest.mark.parametrize("remade_by", ["student", "course"])
def test_an_answer_cell_may_be_made_afresh(sheet, remade_by):
    mine, new = copy.deepcopy(sheet), copy.deepcopy(sheet)
    mine.cells[2].source, mine.cells[4].source = "def odds(p):\n    return 1", "Because."
    for position in (2, 4):
        (mine if remade_by == "student" else new).cells[position].id = f"fresh{position}"
        if remade_by == "student":
            mine.cells[position].metadata.clear()
    merged, _ = merge(sheet, mine, new)
    assert sources(merged) == sources(mine)
    assert all(merging.is_answer(merged.cells[position]) for position in (2, 4))


def test_where_both_changed_a_cell_neither_version_is_lost(sheet):
    mine, new = copy.deepcopy(sheet), copy.deepcopy(sheet)
    mine.cells[0].source += "\nimport math  # ```"
    new.cells[0].source += "\nimport scipy"
    mine.cells[2].source = "def odds(p):\n    return 1"
    new.cells[2].source = new.cells[2].source.replace("(p)", "(p, against)")
    merged, clashes = merge(sheet, mine, new)
    imports, my_imports, _, stub, my_answer, *_ = sources(merged)
    assert (imports, my_answer, clashes) == (new.cells[0].source, mine.cells[2].source, 2)
    assert my_imports.endswith(f"````\n{mine.cells[0].source}\n````")
    assert new.cells[2].source in stub and merged.cells[3].cell_type == "markdown"


def test_a_pasted_picture_is_carried_and_an_old_verdict_is_not(sheet):
    mine = copy.deepcopy(sheet)
    mine.cells[2].source = "def odds(p):\n    return 1"
    mine.cells[2].outputs = [nbformat.v4.new_output("stream", text="✓ correct")]
    picture = {"a.png": {"image/png": "AAAA"}}
    mine.cells[4].update(source="![](attachment:a.png)", attachments=picture)
    merged, _ = merge(sheet, mine, sheet)
    assert merged.cells[4].attachments == picture and merged.cells[2].outputs == []


def released_sheet():
    return generate.sheet_from(notebook_files.read(STORED / "solutions/01_bayes_rule.ipynb"))


def released_copy(folder, fingerprint=None):
    """As the first release's `start` left it, with a sheet that was filled in then."""
    sheet = released_sheet()
    name = "exercises/01_bayes_rule.ipynb"
    record = {"format": 1, "files": {name: fingerprint or edits.fingerprint(sources(sheet))}}
    (folder / "exercises").mkdir(parents=True)
    (folder / start.RECORD).write_text(json.dumps(record))
    return Path(shutil.copy(STORED / "class/student_001/01_bayes_rule.ipynb", folder / name))


@pytest.fixture
def corrected(tmp_path):
    new = notebook_files.read(SHEETS[0])
    new.cells[0].source += "\n\nA correction."
    save(tmp_path / "course/01_lesson.ipynb", "pass")
    (tmp_path / "course/exercises").mkdir()
    notebook_files.write(new, tmp_path / "course/exercises" / SHEETS[0].name)
    return new


def update(tmp_path):
    words = ["--from", str(tmp_path / "course"), "--update", "--copy-only"]
    assert main(["start", str(tmp_path / "mine"), *words]) == 0


@pytest.mark.parametrize("fingerprint", [None, "of a lecturer's own wheel"])
def test_a_copy_made_by_the_first_release_is_updated(tmp_path, corrected, fingerprint):
    path = released_copy(tmp_path / "mine", fingerprint)
    before, old = path.read_bytes(), notebook_files.read(path)
    update(tmp_path)
    merged = notebook_files.read(path)
    assert path.with_suffix(".edited-1.ipynb").read_bytes() == before
    assert {cell.source for cell in old.cells if merging.is_answer(cell)} <= {*sources(merged)}
    given = {cell.source for cell in corrected.cells if not merging.is_answer(cell)}
    assert given <= {*sources(merged)}
    if not fingerprint:  # the cells that it shipped are known, so none is taken for the student's
        assert len(merged.cells) == len(corrected.cells)


def test_an_untouched_sheet_of_the_first_release_needs_no_record(tmp_path, corrected):
    path = released_copy(tmp_path / "mine")
    (tmp_path / "mine" / start.RECORD).unlink()
    notebook_files.write(released_sheet(), path)
    update(tmp_path)
    assert notebook_files.read(path) == corrected and len(list(path.parent.iterdir())) == 1


def test_a_sheet_gets_the_same_marks_after_an_update(tmp_path, corrected):
    path = released_copy(tmp_path / "mine")
    update(tmp_path)
    (tmp_path / "class/student_001").mkdir(parents=True)
    shutil.copy(path, tmp_path / "class/student_001")
    (then,) = read_table(STORED / "marks/marks.csv")
    assert mark(tmp_path / "class", tmp_path / "marks")["student_001"]["score"] == then["score"]


def test_a_students_id_is_carried_like_any_answer(sheet):
    role = {"bayeslab": {"role": "answer"}}
    sheet.cells.insert(1, new_code_cell('student_id = ""', id="student-id", metadata=role))
    mine, new = copy.deepcopy(sheet), copy.deepcopy(sheet)
    mine.cells[1].source = 'student_id = "ab123"'
    new.cells[1].source += "  # as on your card"
    assert sources(merge(sheet, mine, new)[0])[2] == mine.cells[1].source


def questions(*topics, answers=None):
    cells = []
    for number, topic in enumerate(topics, start=1):
        name, value = f"answer_{number}", (answers or {}).get(topic, "...")
        cells += [
            new_markdown_cell(f"## Question {number}: {topic}", id=topic),
            new_code_cell(f"ask({number})", id=f"ask-{number}"),
            new_code_cell(f"{name} = {value}\ncheck({number}, {name})", id=f"answer-{number}"),
        ]
        cells[-1].metadata.bayeslab = {"role": "answer"}
    return nbformat.v4.new_notebook(cells=cells)


@pytest.mark.parametrize("topics", ["abc", "nabc", "cab", "abnc", "bc", "ab"])
def test_a_number_follows_its_question_when_they_are_added_moved_or_withdrawn(topics):
    answers = {"a": "0.25", "c": "1 / 3"}
    merged, _ = merge(questions(*"abc"), questions(*"abc", answers=answers), questions(*topics))
    labelled = [
        c.source for c in merged.cells if c.id.startswith(("ask-", "answer-")) or c.id in topics
    ]
    assert labelled[: 3 * len(topics)] == sources(questions(*topics, answers=answers))
    assert all(value in "".join(sources(merged)) for value in answers.values())
