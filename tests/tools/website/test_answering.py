"""What the site makes of guesses and questions. tests/browser/test_site_answering*.py use it."""

import json
import re
from dataclasses import asdict, replace
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from bayeslab_tools import guesses, notebook_files
from bayeslab_tools.errors import CourseError
from bayeslab_tools.sheets import keys, outline
from bayeslab_tutor import sheet_format
from support import answering, sheets
from support.credit import credit_course
from support.lessons import LESSONS

pytest.importorskip("myst_nb")
from bayeslab_tools.website import markdown
from bayeslab_tools.website.answering import cells, forms, printing

GUESS = """## Odds

**Guess first.** What do odds of 3 give?

- **A.** One <b>third</b>
- **B.** $3/4$

<details><summary>Show the answer</summary>

**The answer is B.** Three chances in four, or 75%.

- **A.** That is the odds against.

</details>

Now read on."""
FIRST = sheets.SHEETS[0]


def rewritten(notebook, name, folder):
    """The sources of the page's cells."""
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    cells.rewrite(notebook, folder, Path(name), folder / "site", lambda address: address)
    return "\n".join(cell.source for cell in notebook.cells)


def saved(folder):
    return [json.loads(path.read_bytes()) for path in folder.glob(f"site/{forms.FOLDER}/*")]


def with_questions(sheet, change):
    """The sheet, with `change` made to each of its stored questions."""
    tutor = next(filter(outline.is_tutor, sheet.cells))
    packed = sheet_format.packed_in(tutor.source)[0]
    changed = [asdict(change(question)) for question in keys.questions(sheet).values()]
    data = sheet_format.unpack(packed) | {"questions": changed}
    tutor.source = tutor.source.replace(packed, sheet_format.pack(data))
    return sheet


def edition(source, folder):
    notebook = new_notebook(cells=[new_markdown_cell(source, id="cell")])
    rewritten(notebook, "01_a.ipynb", folder)
    return notebook.metadata.answering["guesses"].get("cell")


@pytest.mark.parametrize("number", LESSONS)
def test_every_guess_of_the_course_has_buttons(tmp_path, number):
    lesson = notebook_files.read(LESSONS[number])
    count = sum(cell.source.count("**Guess first.**") for cell in lesson.cells)
    found = list(filter(None, (guesses.parse(cell.source) for cell in lesson.cells)))
    boxes = markdown.parsed(rewritten(lesson, LESSONS[number].name, tmp_path)).select(".guess")
    assert len(boxes) == count
    assert [len(box("button")) for box in boxes] == [len(guess.options) for guess in found]


def test_a_guess_keeps_the_text_round_it_even_in_a_notebook_with_no_ids(tmp_path):
    notebook = new_notebook(cells=[new_markdown_cell(GUESS)], nbformat_minor=5)
    del notebook.cells[0]["id"]
    rewritten(notebook, "01_a.ipynb", tmp_path)
    before, box, after = (cell.source for cell in notebook.cells)
    assert (before, after) == ("## Odds", "Now read on.")
    assert "or 75%." in markdown.parsed(box).details.text and '<span class="math">' in box


def test_a_guess_in_another_format_stays_as_it_is(tmp_path):
    source = (
        "**Guess first.** How many?\n\n<details><summary>Answer</summary>\n\nTwo.\n\n</details>"
    )
    notebook = new_notebook(cells=[new_markdown_cell(source)])
    assert rewritten(notebook, "01_a.ipynb", tmp_path) == source


def test_a_choice_outlasts_rewording_and_reordering_but_not_another_question(tmp_path):
    swapped = re.sub(r"(?<=[* ])[AB](?=\.\*\*)", lambda m: "B" if m[0] == "A" else "A", GUESS)
    swapped = re.sub(r"(- \*\*B.*\n)(- \*\*A.*\n)", r"\2\1", swapped)
    same = [GUESS.replace("What do", "Which probability do"), swapped]
    other = [GUESS.replace("of 3", "of 2"), GUESS.replace("third", "half")]
    other.append(GUESS.replace("is B", "is A").replace("**A.** That", "**B.** That"))
    assert {edition(source, tmp_path) for source in same} == {edition(GUESS, tmp_path)}
    assert len({None, *(edition(source, tmp_path) for source in [GUESS, *other])}) == 5


def test_a_sheet_has_a_form_for_each_part_and_nothing_of_the_tutor(tmp_path):
    sheet = sheets.read("exercises", FIRST)
    sheet.cells.append(new_code_cell("x = 1\ncheck(\n    f,\n    seconds=9,\n)"))
    sheet.cells.append(new_markdown_cell("Replace YOUR ANSWER HERE with a proof."))
    questions = answering.parts_of(sheet)
    text = rewritten(sheet, f"exercises/{FIRST}.ipynb", tmp_path)
    shown = [form["data-part"] for form in markdown.parsed(text)("form")]
    assert shown == [part.id for parts in questions for part in parts]
    assert not re.findall(
        r"(?m)\b(?:ask|check|explain)\(|answer_\d|^YOUR ANSWER|^ +raise Not", text
    )
    assert text.endswith("x = 1\nReplace YOUR ANSWER HERE with a proof.")
    assert len(saved(tmp_path)) == len(questions)


def test_practice_has_what_the_sheet_shows_between_a_heading_and_its_question(tmp_path):
    sheet = sheets.read("exercises", FIRST)
    at = [cell.id for cell in sheet.cells].index("ask-q1a")
    sheet.cells[at - 2].source += "\n\nThe stem."
    code = new_code_cell("print(table)", outputs=[new_output("stream", text="1 < 2")])
    sheet.cells[at:at] = [new_markdown_cell(r"$\newcommand{\D}{D}$ A table."), code]
    rewritten(sheet, f"exercises/{FIRST}.ipynb", tmp_path)
    (question,) = (each for each in saved(tmp_path) if "The stem" in each["introductions"][0])
    first, second = (markdown.parsed(html).text for html in question["introductions"])
    assert re.fullmatch(r"(?s)The stem\.\s*\(a\) .*A table\.\s*print\(table\)\s*1 < 2", first)
    assert second.startswith("(b) ") and "newcommand" in question["macros"]


def test_a_solutions_page_keeps_each_question_but_has_no_form(tmp_path):
    solutions = sheets.read("solutions", FIRST)
    asked = [cell.outputs for cell in solutions.cells if cell.id.startswith("ask-")]
    rewritten(solutions, f"solutions/{FIRST}.ipynb", tmp_path)
    assert all(cell.source for cell in solutions.cells)  # or myst-nb would leave its outputs out
    shown = (cell for cell in solutions.cells if cell.metadata.get("tags") != ["remove-input"])
    text = "\n".join(cell.source for cell in shown)
    assert [cell.outputs for cell in solutions.cells if cell.id.startswith("ask-")] == asked
    assert all(asked) and not re.findall(r"\b(?:ask|check)\(|answer_\d|<form", text)
    assert saved(tmp_path) == []


def test_nothing_of_a_question_for_credit_is_there_even_if_the_sheet_held_it(tmp_path):
    def plant(question):
        if question.group != "1":
            return question
        mistakes = [mistake | {"message": "zebra"} for mistake in question.mistakes]
        return replace(question, personal=True, text="zebra", working="zebra", mistakes=mistakes)

    sheet = with_questions(sheets.read("exercises", FIRST), plant)
    secret, *others = answering.parts_of(sheet)
    next(c for c in sheet.cells if c.id == "ask-q1a").outputs = [{"data": {"text/plain": "zebra"}}]
    text = rewritten(sheet, f"exercises/{FIRST}.ipynb", tmp_path)
    assert text.count("is for credit") == len(secret) and len(saved(tmp_path)) == len(others)
    everything = json.dumps([sheet.cells, sheet.metadata.answering, saved(tmp_path)])
    assert "zebra" not in everything and secret[0].id not in str(sheet.metadata.answering)


@pytest.mark.parametrize("folder", ["exercises", "solutions"])
def test_a_whole_test_has_no_form_even_if_its_solutions_are_taken_for_the_sheet(tmp_path, folder):
    credit_course(tmp_path)
    test = notebook_files.read(tmp_path / folder / "20_test.ipynb")
    text = rewritten(test, "exercises/20_test.ipynb", tmp_path)
    assert text.count("is for credit, and") == 2 and not re.search("<form|student_id", text)
    assert saved(tmp_path) == [] == test.metadata.answering["questions"]


def test_a_question_that_fails_is_named(tmp_path):
    sheet = with_questions(sheets.read("exercises", FIRST), lambda q: replace(q, working="{{1/0}}"))
    with pytest.raises(CourseError, match=f"question 1 of exercises/{FIRST}.ipynb .* ZeroDivision"):
        rewritten(sheet, f"exercises/{FIRST}.ipynb", tmp_path)


@pytest.mark.parametrize(
    ("folder", "name", "count"),
    [
        (".", LESSONS["01"].stem, 2),
        ("exercises", FIRST, 2),
        ("solutions", FIRST, 1),
        ("exercises", sheets.PAPERS[0], 1),
    ],
)
def test_there_are_two_print_buttons_only_if_they_differ(folder, name, count):
    html = printing.buttons(sheets.read(folder, name), Path(folder, name))
    assert html.count("<button") == count


def test_only_a_folded_answer_or_hint_makes_a_second_print_button():
    def count(source):
        notebook = new_notebook(cells=[new_markdown_cell(source)])
        return printing.buttons(notebook, Path("01_a.ipynb")).count("<button")

    assert count("<details><summary>A proof</summary>The answer is 2.</details>") == 1
    assert count("<details><summary><b>Hint</b> 1</summary>Count.</details>") == 2
