"""Find a student's answer to a written exercise, wherever under its heading they typed it."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass

from bayeslab_tools import edits
from bayeslab_tools.marking import spreadsheets
from bayeslab_tools.marking.intake.submissions import Cell, Submission
from bayeslab_tools.marking.schemes import Scheme
from bayeslab_tools.sheets import generate, outline, seen

MOST_CHARACTERS = 20_000  # a spreadsheet cell holds about 32,000
_NOTE_OF_AN_UPDATE = "**From the update.**"
_QUESTION_DIFFERS = "The question's cell differs from your sheet's, so look in the notebook too."
# Colab puts a pasted picture in the text, as a data address in Markdown or in HTML.
_PICTURE = re.compile(
    r"(?:!\[[^\]\n]{0,200}\]\(|<img\b[^<>]{0,200}?src=[\"'])"
    r"(data:image/(?:png|jpeg|gif|webp);base64,[A-Za-z0-9+/=]+)"
    r"(?:\)|[\"'][^<>]{0,200}>)?"
)


@dataclass(frozen=True)
class Answer:
    text: str
    images: list[str]
    remark: str = ""  # for the lecturer: where else the answer may be

    @property
    def cell(self) -> str:
        """For written.csv. It is empty only if there is certainly nothing to mark."""
        return f"{self._own} [{self.remark}]".strip() if self.remark else self._own

    @property
    def _own(self) -> str:
        return self.text + (" [See the picture in written.html.]" if self.images else "")

    @property
    def seen(self) -> str:
        """Digests of the words and of any pictures, to tell whether a mark is for this answer."""
        text = spreadsheets.guarded_at_start(self._own or self.remark)
        words = edits.fingerprint(text.split(), digits=8)
        return f"{words}:{edits.fingerprint(self.images, digits=8) if self.images else ''}"


def prompt(exercise: outline.Exercise) -> str:
    heading = outline.HEADING.split(exercise.cells[0].source, maxsplit=1)
    return heading[-1].partition("<details>")[0].strip()


def model_answer(exercise: outline.Exercise) -> str:
    return "\n".join(outline.split(c.source, outline.SOLUTION)[1] for c in exercise.cells).strip()


def best_answer(files: Sequence[Submission], exercise: outline.Exercise, scheme: Scheme) -> Answer:
    """All that a student's `files` answer. The first is the one whose code was marked."""
    texts: dict[str, str] = {}  # by file
    images: list[str] = []
    remarks = []
    for file in files:
        if file.is_solutions and file is not files[0]:
            continue
        found = answer(file.cells, exercise, scheme)
        if found.remark and found.remark not in remarks:
            remarks.append(found.remark)
        images += [image for image in found.images if image not in images]
        # An earlier draft is often the start of the final answer.
        if found.text and not any(_extends(text, found.text) for text in texts.values()):
            texts = {name: text for name, text in texts.items() if not _extends(found.text, text)}
            texts[file.file] = found.text
    parts = [f"[From {name}]\n{text}" if len(texts) > 1 else text for name, text in texts.items()]
    if documents := list(dict.fromkeys(name for file in files for name in file.documents)):
        more = " and others" if documents[5:] else ""
        remarks.append(f"Look also in {', '.join(documents[:5])}{more}.")
    if files and not texts and not images and _number(files[0].cells, exercise, scheme) is None:
        remarks.append("This exercise is not in the student's version of the sheet.")
    return Answer(_shortened("\n\n".join(parts)), images, " ".join(remarks))


def answer(cells: Sequence[Cell], exercise: outline.Exercise, scheme: Scheme) -> Answer:
    """The answer in one notebook, which may be a version with other numbers on its exercises."""
    (home,) = (cell for cell in exercise.cells if outline.has(cell, outline.SOLUTION))
    number = _number(cells, exercise, scheme)
    printed = {cell.get("id"): cell.source for cell in scheme.sheet.cells}
    elsewhere = printed.keys() - {cell.get("id") for cell in exercise.cells}
    question = exercise.cells[0].source
    texts: list[str] = []
    images: list[str] = []
    in_question = ""  # either typed into the question's cell, or how the question was once worded
    is_under_heading = False
    for cell in cells:
        source, is_question = cell.source, False
        heading = outline.HEADING.search(source) if cell.kind == "markdown" else None
        if heading and (heading[1] == "Exercise" or scheme.has_questions):
            is_under_heading = outline.number_in(heading) == number
            # A heading that a student typed above their answer has no points.
            is_question = is_under_heading and outline.title_and_points(heading)[1] is not None
            if is_question and (present := outline.heading(exercise.cells[0])):
                source = source.replace(heading[0], present[0], 1)
        is_home = cell.id == home.get("id") or cell.grade_id == f"answer_{number}"
        belongs = is_home or (is_under_heading and cell.id not in elsewhere)
        if not belongs or source.strip() in scheme.printed or source.startswith(_NOTE_OF_AN_UPDATE):
            continue
        images += [*cell.images, *_PICTURE.findall(source.removeprefix(question))]
        own = _PICTURE.sub("", source.removeprefix(question)).replace(generate.TEXT_STUB, "")
        if is_question and not is_home and not source.startswith(question):
            added = _unlike(outline.HEADING.sub("", own), question)
            in_question = f"{in_question}\n\n{added}".strip()
        elif is_home or is_question or _unlike(own, printed.get(cell.id, "")):
            texts.append(own.strip())
    text = "\n\n".join(filter(None, dict.fromkeys(texts)))
    remark = _QUESTION_DIFFERS if text and in_question else ""
    return Answer(_shortened(text or in_question), images, remark)


def _unlike(text: str, printed: str) -> str:
    """The paragraphs of `text` that are not merely another wording of one in `printed`."""
    theirs = [paragraph.split() for paragraph in printed.split("\n\n")]

    def is_reworded(paragraph: str) -> bool:
        words = paragraph.split()
        return any(difflib.SequenceMatcher(None, words, each).ratio() > 0.6 for each in theirs)

    without_hints = re.sub(r"(?s)<details><summary>Hint .*</details>", "", text)
    paragraphs = without_hints[:MOST_CHARACTERS].split("\n\n")
    return "\n\n".join(each for each in paragraphs if not is_reworded(each)).strip()


def _number(cells: Sequence[Cell], exercise: outline.Exercise, scheme: Scheme) -> str | None:
    """What the student's notebook calls this exercise."""
    headings = [
        outline.Heading(each.id, each.number, each.title, each.cells[0].get("id", ""))
        for each in (*scheme.scored.values(), *scheme.written)
    ]
    return seen.numbers(headings, [(cell.id, cell.source) for cell in cells]).get(exercise.id)


def _extends(text: str, start: str) -> bool:
    words = start.split()
    return text.split()[: len(words)] == words


def _shortened(text: str) -> str:
    if len(text) <= MOST_CHARACTERS:
        return text
    return f"{text[:MOST_CHARACTERS]}\n[Cut short here: the rest is in the notebook.]"
