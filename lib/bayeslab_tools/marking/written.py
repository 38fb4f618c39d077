"""Find a student's answer to a written exercise, wherever under its heading they typed it."""

from collections.abc import Sequence
from dataclasses import dataclass

from bayeslab_tools import edits
from bayeslab_tools.marking import spreadsheets
from bayeslab_tools.marking.intake.submissions import Cell, Submission
from bayeslab_tools.marking.schemes import Scheme
from bayeslab_tools.sheets import generate, outline

MOST_CHARACTERS = 20_000  # a spreadsheet cell holds about 32,000


@dataclass(frozen=True)
class Answer:
    text: str
    images: list[str]

    @property
    def cell(self) -> str:
        return self.text + (" [See the picture in written.html.]" if self.images else "")

    @property
    def seen(self) -> str:
        """Digests of the words and of any pictures, to tell whether a mark is for this answer."""
        words = edits.fingerprint(spreadsheets.guarded_at_start(self.cell).split(), digits=8)
        return f"{words}:{edits.fingerprint(self.images, digits=8) if self.images else ''}"


def prompt(exercise: outline.Exercise) -> str:
    heading = outline.HEADING.split(exercise.cells[0].source, maxsplit=1)
    return heading[-1].partition("<details>")[0].strip()


def model_answer(exercise: outline.Exercise) -> str:
    return "\n".join(outline.split(c.source, outline.SOLUTION)[1] for c in exercise.cells).strip()


def answer(cells: list[Cell], exercise: outline.Exercise, scheme: Scheme) -> Answer:
    (home,) = (cell for cell in exercise.cells if outline.has(cell, outline.SOLUTION))
    elsewhere = {cell.get("id") for cell in scheme.sheet.cells}
    elsewhere -= {cell.get("id") for cell in exercise.cells}
    texts: list[str] = []
    images: list[str] = []
    is_under_heading = False
    for cell in cells:
        if (
            cell.kind == "markdown"
            and (heading := outline.HEADING.search(cell.source))
            and (heading[1] == "Exercise" or scheme.has_questions)
        ):
            is_under_heading = outline.number_in(heading) == exercise.number
        is_home = cell.id == home.get("id") or cell.grade_id == home.metadata.nbgrader.grade_id
        belongs = is_home or (is_under_heading and cell.id not in elsewhere)
        if belongs and cell.source.strip() not in scheme.printed:
            own = cell.source.removeprefix(exercise.cells[0].source)
            texts.append(own.replace(generate.TEXT_STUB, "").strip())
            images += cell.images
    text = "\n\n".join(filter(None, dict.fromkeys(texts)))
    if len(text) > MOST_CHARACTERS:
        text = f"{text[:MOST_CHARACTERS]}\n[Cut short here: the rest is in the notebook.]"
    return Answer(text, images)


def best_answer(files: Sequence[Submission], exercise: outline.Exercise, scheme: Scheme) -> Answer:
    """The answer in the first of a student's `files` that has one."""
    answers = (answer(file.cells, exercise, scheme) for file in files)
    return next((each for each in answers if each.cell), Answer("", []))
