"""What the scoring page shows of a marks folder, and how an edit on it enters the record."""

import re
from dataclasses import dataclass, field

import jinja2

from bayeslab_tools import edits
from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking import written
from bayeslab_tools.marking.reports import maths
from bayeslab_tools.marking.results import MarksRow, Written
from bayeslab_tools.marking.scoring import Marks
from bayeslab_tools.sheets.outline import Exercise

FIELDS = ("score", "comment")
MOST_CHARACTERS = 20_000  # a spreadsheet cell holds about 32,000
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)
_TEMPLATES.filters["typeset"] = maths.typeset
# As in Markdown, one line break inside a paragraph is a space.
_TEMPLATES.filters["unwrapped"] = lambda text: re.sub(r"(?<=\S)\n(?![\s|*-]|\d+\. )", " ", text)
# A file's path often holds the student's name.
_TEMPLATES.filters["nameless"] = lambda text: re.sub(r"(?m)^\[From .*\]$", "[One file]", text)


@dataclass(frozen=True)
class Edit:
    key: str  # of the answer
    seen: str  # a digest of the answer that was on the screen
    field: str
    value: str
    was: str  # what the page took to be saved

    def __post_init__(self) -> None:
        if self.field not in FIELDS or not all(type(v) is str for v in vars(self).values()):
            raise ValueError("it is not a score or a comment")
        self.value.encode()  # JSON allows half a surrogate pair, but no table can hold it


@dataclass
class QuestionToScore:
    id: str
    label: str
    exercise: Exercise
    answers: dict[str, tuple[MarksRow, Written]] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return f"{self.label}: {self.exercise.title}"


def questions(marks: Marks) -> dict[str, QuestionToScore]:
    """Those that somebody answered. The order of the answers gives no hint of the names."""
    found: dict[str, QuestionToScore] = {}
    has_one_sheet = len({row.scheme.id for row in marks.rows}) == 1
    for row in marks.rows:
        for each in row.answers:
            name, label = f"{row.scheme.id}/{each.exercise.id}", each.exercise.label
            label = label if has_one_sheet else f"{row.scheme.name}, {label.lower()}"
            question = found.setdefault(name, QuestionToScore(name, label, each.exercise))
            if each.answer.cell or each.entry:
                question.answers[edits.digest(f"{name} {row.student}".encode(), 16)] = row, each
    for question in found.values():
        question.answers = dict(sorted(question.answers.items()))
    return {name: question for name, question in found.items() if question.answers}


def page(marks: Marks, wanted: str) -> bytes:
    """The question that is `wanted`, or else the first one with work left to do."""
    found = questions(marks)
    if not (listed := list(found.values())):
        raise CourseError("there are no written answers to score")
    unfinished = (q for q in listed if any(each.review for _, each in q.answers.values()))
    question = found.get(wanted) or next(unfinished, listed[0])
    html = _TEMPLATES.get_template("page.html").render(
        question=question,
        questions=listed,
        following=next(iter(listed[list(found).index(question.id) + 1 :]), None),
        prompt=written.prompt(question.exercise),
        model=written.model_answer(question.exercise),
        saved=saved(marks, question.id),
    )
    return html.encode("utf-8", "replace")


def saved(marks: Marks, question: str) -> dict[str, dict[str, str]]:
    return {
        key: {name: each.entry.get(name, "") for name in FIELDS}
        | {"seen": each.answer.seen, "review": each.review, "notice": _notice(row, each)}
        for key, (row, each) in _answers(marks, question).items()
    }


def enter(marks: Marks, question: str, typed: list[Edit]) -> list[str]:
    """For each edit, why it was refused, or "" if it is in the record."""
    answers = _answers(marks, question)  # once: each edit has all the rows made again
    return [_enter(marks, answers.get(edit.key), edit) for edit in typed]


def _enter(marks: Marks, found: tuple[MarksRow, Written] | None, edit: Edit) -> str:
    if not found:
        return "Not saved: this answer has gone. Reload the page."
    row, each = found
    present = each.entry.get(edit.field, "")
    if present not in (edit.was, edit.value):
        change = f"changed to “{present}”" if present else "emptied"
        return f"The {edit.field} was {change} elsewhere. Ctrl+Enter saves yours; Esc drops yours."
    if len(edit.value) > MOST_CHARACTERS:
        return f"Not saved: it is over {MOST_CHARACTERS:,} characters."
    try:
        marks.enter(row, each, {edit.field: edit.value.strip()}, edit.seen)
    except CourseError as error:
        cause = str(error).removeprefix(f"{each.exercise.label}: ")
        return f"Not saved: {cause}." + (f" The saved score is {present}." if present else "")
    return ""


def _answers(marks: Marks, question: str) -> dict[str, tuple[MarksRow, Written]]:
    found = questions(marks).get(question)
    return found.answers if found else {}


def _notice(row: MarksRow, each: Written) -> str:
    if each.score is not None and each.review:
        return f"{each.review.capitalize()}. Give a new score, or press Enter to keep this one."
    if typed := row.entry.keys() & {"written", "override"}:
        return f"This score does not count while marks.csv has a typed {min(typed)}."
    return ""
