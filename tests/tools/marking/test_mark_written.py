"""A written answer is found wherever it is, and in any version of the sheet."""

import base64
import json
import random
from pathlib import Path

import pytest

from support.marking import (
    FILE,
    NOT_NORMALISED,
    NOTEBOOKS,
    SHEET,
    cell,
    filled,
    hand_in,
    mark,
    page_text,
    read_table,
)

OUT = Path("out")
pytestmark = pytest.mark.usefixtures("course")


def answers(files):
    mark(hand_in(Path("in"), files), OUT)
    return {row["student"]: row for row in read_table(OUT / "written.csv")}


def test_an_answer_in_a_second_notebook():
    solutions = (NOTEBOOKS / "solutions" / FILE).read_bytes()
    found = answers(
        {
            "ann/code.ipynb": filled(),
            "ann/essay.ipynb": filled({2: NOT_NORMALISED, 7: "It averages to the prior."}),
            "bo/code.ipynb": filled({7: "First thought."}),
            "bo/essay.ipynb": filled({2: NOT_NORMALISED, 7: "Second thought."}),
            "cy/code.ipynb": filled({7: "It averages"}),
            "cy/essay.ipynb": filled({2: NOT_NORMALISED, 7: "It averages to the prior."}),
            "di/code.ipynb": filled(),
            "di/worked.ipynb": solutions,
        }
    )
    assert {student: (row["answer"], row["review"]) for student, row in found.items()} == {
        "ann": ("It averages to the prior.", "to mark"),
        "bo": (
            "[From bo/code.ipynb]\nFirst thought.\n\n[From bo/essay.ipynb]\nSecond thought.",
            "to mark",
        ),
        "cy": ("It averages to the prior.", "to mark"),
        "di": ("", ""),
    }


@pytest.mark.parametrize(
    ("notebook", "other"),
    [
        (f"ann/{FILE}", "ann/scan.jpg"),
        (f"ann/{FILE}", "ann/notes.ipynb"),
        (f"ann_{FILE}", "ann_written answers.docx"),
        (f"ann_51_99001_{FILE}", "ann_51_99002_exercise7.pdf"),
        (f"ann_1_assignsubmission_file/{FILE}", "ann_1_assignsubmission_onlinetext/text.html"),
    ],
)
def test_an_answer_that_may_be_in_a_document_is_to_be_marked(notebook, other):
    (row,) = answers({notebook: filled(), other: {"cells": [cell("Mine.", "markdown")]}}).values()
    assert (row["answer"], row["review"]) == (f"[Look also in {other}.]", "to mark")
    assert other in page_text(OUT / "written.html")


def test_a_receipt_or_a_data_file_is_no_answer():
    attempt = "Sheet 1_ann_attempt_2026-02-03-09-15-59"
    work = filled(before=["if False: open('x.txt')"])
    files = {f"{attempt}_{FILE}": work, f"{attempt}.txt": b"Name: Ann", f"{attempt}_x.txt": b"1"}
    assert answers(files)["ann"]["review"] == ""


@pytest.mark.parametrize("markup", ["![image.png]({})", '<img width=300 src="{}" alt="a plot">'])
def test_the_words_after_a_picture_that_was_pasted_in_colab(markup):
    picture = (
        "data:image/png;base64," + base64.b64encode(random.Random(0).randbytes(60_000)).decode()
    )
    row = answers({"ann.ipynb": filled({7: f"See: {markup.format(picture)}\nSo it is."})})["ann"]
    assert row["answer"] == "See: \nSo it is. [See the picture in written.html.]"
    for page in ("written.html", "feedback/ann.html"):
        assert f'<img src="{picture}"' in (OUT / page).read_text(encoding="utf-8")


def test_a_reworded_question_is_not_taken_for_an_answer():
    def with_question(work, change):
        (question,) = (c for c in work["cells"] if "## Exercise 7" in "".join(c["source"]))
        question["source"] = change("".join(question["source"]))
        return work

    def reworded(text):
        return text.replace(" the ", " this ", 1).replace("\n\n", "\n\nNow: ", 1)

    found = answers(
        {
            "ann.ipynb": with_question(filled(), reworded),
            "bo.ipynb": with_question(filled({7: "Mine."}), reworded),
            "cy.ipynb": with_question(filled(), lambda text: f"{reworded(text)}\n\nTyped here."),
            "da.ipynb": with_question(filled(), lambda text: text.partition("\n")[0] + "\nNo."),
            "di.ipynb": with_question(filled({7: "Above."}), lambda t: f"{reworded(t)}\n\nHere."),
        }
    )
    assert [row["answer"] for row in found.values()] == [
        *("", "Mine.", "Typed here.", "No."),
        "Above. [The question's cell differs from your sheet's, so look in the notebook too.]",
    ]


def renumbered(text, numbers):
    for old, new in numbers.items():
        text = text.replace(f"## Exercise {old}:", f"## Exercise #{new}:")
    return text.replace("Exercise #", "Exercise ")


@pytest.mark.parametrize("is_stripped", [False, True])
def test_an_old_hand_in_after_its_sheet_and_its_exercises_are_renumbered(is_stripped):
    """Some editors drop the metadata and the cells' ids, and leave only the text."""
    old = Path("solutions", FILE)
    Path("solutions/21_resit.ipynb").unlink()
    Path("solutions/05_screening.ipynb").write_text(
        renumbered(old.read_text(encoding="utf-8"), {7: 1, 1: 7}), encoding="utf-8"
    )
    old.unlink()
    files = {f"ann_{FILE}": filled({7: "It averages."}), f"{SHEET} - bo.ipynb": filled()}
    if is_stripped:
        for name, work in files.items():
            files[name] = {"cells": [cell(c["source"], c["cell_type"]) for c in work["cells"]]}
    found = answers(files | {f"cy_{FILE}": b"damaged"})
    assert {student: (row["exercise"], row["answer"]) for student, row in found.items()} == {
        "ann": ("1", "It averages."),
        "bo": ("1", ""),
    }
    rows = read_table(OUT / "marks.csv")
    assert [(row["student"], row["sheet"], row["score"]) for row in rows] == [
        ("ann", "05_screening", "13"),
        ("bo", "05_screening", "13"),
        ("cy", "05_screening", "0"),
    ]


def test_the_id_decides_between_sheets_with_the_same_functions():
    """The sheet that this student had is now called 22_first, and the resit has taken its name."""
    Path("solutions", FILE).rename("solutions/22_first.ipynb")
    resit = json.loads(Path("solutions/21_resit.ipynb").read_bytes())
    resit["metadata"]["bayeslab"] |= {"id": "0123abcd", "sheet": SHEET}
    Path("solutions/21_resit.ipynb").unlink()
    hand_in(Path("solutions"), {FILE: resit})
    assert mark(hand_in(Path("in"), {f"ann_{FILE}": filled()}), OUT)["ann"]["sheet"] == "22_first"
