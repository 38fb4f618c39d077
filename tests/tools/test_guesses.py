import pytest

from bayeslab_tools import guesses, notebook_files
from bayeslab_tools.handout import contents

CELL = """## Coins

**Guess first.** Heads
or tails?

- **A.** Heads
- **B.** Tails, with $p = 1$

<details><summary>Show the answer</summary>

**The answer is B.** It is bent.

- **A.** It looks fair.

</details>"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_each_part_of_a_guess_is_read(line_end):
    assert guesses.parse(CELL.replace("\n", line_end)) == guesses.Guess(
        before="## Coins",
        question="Heads\nor tails?",
        options={"A": "Heads", "B": "Tails, with $p = 1$"},
        answer="B",
        why="It is bent.",
        tempting={"A": "It looks fair."},
    )


@pytest.mark.parametrize(
    "source",
    [
        "Only words.",
        CELL + "\n\n" + CELL,
        CELL.replace("answer is B", "answer is C"),
        CELL.replace("**B.** Tails", "**C.** Tails"),
        CELL.replace("**A.** It looks", "**B.** It looks"),
        CELL.replace("</details>", ""),
    ],
)
def test_a_cell_in_another_format_is_no_guess(source):
    assert guesses.parse(source) is None


def test_every_guess_of_the_lessons_is_read():
    lessons = map(notebook_files.read, contents.notebooks(notebook_files.course_folder()))
    sources = [cell.source for lesson in lessons for cell in lesson.cells]
    found = [guesses.parse(source) for source in sources if "**Guess first" in source]
    assert len(found) > 25
    for guess in found:
        assert sorted([*guess.tempting, guess.answer]) == list(guess.options)
