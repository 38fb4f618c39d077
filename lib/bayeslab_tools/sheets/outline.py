"""Read the structure of a solutions notebook from its headings and nbgrader's markers."""

import ast
import re
from dataclasses import dataclass, field

from nbformat import NotebookNode

from bayeslab_tools.errors import CourseError
from bayeslab_tools.sheets import exercise_ids, markers
from bayeslab_tools.sheets.markers import HIDDEN_TESTS, MARK_SCHEME, SOLUTION, has, split
from bayeslab_tutor import sheet_format

HEADING = re.compile(r"(?m)^#+ +(Exercise|Question) +(\w+)\b[.:]? *(.*?) *$")
_POINTS = re.compile(r"(.*?) *\((\d+(?:\.\d+)?) points?\)")


@dataclass
class Exercise:
    number: str  # 3, or 3a for a part; under the heading "Question 3", q3
    title: str
    points: float
    cells: list[NotebookNode] = field(default_factory=list)
    function: str | None = None  # of a coded exercise
    question: str | None = None  # the first argument of its `question(...)`
    id: str = ""  # see exercise_ids.py

    @property
    def label(self) -> str:
        is_question = re.match(r"q\d", self.number)
        return f"Question {self.number[1:]}" if is_question else f"Exercise {self.number}"

    @property
    def is_written(self) -> bool:
        return not (self.function or self.question)


@dataclass(frozen=True)
class Heading:
    """What is known of an exercise in a sheet, without its solutions."""

    id: str
    number: str
    title: str
    cell: str  # the id of the cell that holds the heading


def heading(cell: NotebookNode) -> re.Match[str] | None:
    return HEADING.search(cell.source) if cell.cell_type == "markdown" else None


def number_in(heading: re.Match[str]) -> str:
    return f"q{heading[2]}" if heading[1] == "Question" else heading[2]


def title_and_points(heading: re.Match[str]) -> tuple[str, float | None]:
    worth = _POINTS.fullmatch(heading[3])
    return (worth[1], float(worth[2])) if worth else (heading[3], None)


def is_for_credit(notebook: NotebookNode) -> bool:
    titles = (cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    return any(re.search(r"(?im)^# .*\(for credit\) *$", text) for text in titles)


def is_paper(notebook: NotebookNode) -> bool:
    """Whether it is all text, with a mark scheme and nowhere to answer: it is for printing."""
    is_text = all(c.cell_type == "markdown" and not has(c, SOLUTION) for c in notebook.cells)
    return is_text and any(has(cell, MARK_SCHEME) for cell in notebook.cells)


def is_generated(cell: NotebookNode) -> bool:
    """Whether refresh wrote this cell, for a student to see a question or to answer it."""
    return "role" in cell.metadata.get("bayeslab", {})


def is_tutor(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and cell.source.startswith(sheet_format.FIRST_LINE)


def function_set_by(cell: NotebookNode) -> str | None:
    """The name in this cell's `exercise(name, ...)`, if it has one."""
    return _set_by(cell, "exercise")


def question_set_by(cell: NotebookNode) -> str | None:
    """The number in this cell's `question(number, ...)`, if it has one."""
    return (
        _set_by(cell, "question") if re.search(r"(?m)^question\(\s*['\"]?\d", cell.source) else None
    )


def _set_by(cell: NotebookNode, call: str) -> str | None:
    if cell.cell_type != "code" or is_tutor(cell):
        return None
    outside, hidden = split(cell.source, HIDDEN_TESTS)
    if re.search(rf"(?m)^{call}\(", outside):
        raise CourseError(f"{call}(...) belongs inside BEGIN {HIDDEN_TESTS}, in:\n{cell.source}")
    try:
        statements = ast.parse(hidden).body
    except SyntaxError as error:
        raise CourseError(f"{error.msg}, in the hidden tests of:\n{cell.source}") from None
    names = []
    for statement in statements:
        match statement:
            case ast.Expr(ast.Call(ast.Name("exercise"), [ast.Name(name), *_])) if (
                call == "exercise"
            ):
                names.append(name)
            case ast.Expr(ast.Call(ast.Name("question"), [ast.Constant(n), *_])) if (
                call == "question"
            ):
                names.append(str(n))
    if len(names) > 1:
        raise CourseError(f"one cell sets {' and '.join(names)}: give each its own exercise")
    return names[0] if names else None


def exercises(notebook: NotebookNode) -> list[Exercise]:
    """The exercises and questions, or their parts. Each runs from its heading to the next one."""
    found: list[Exercise] = []
    pointless = set()
    for cell in notebook.cells:
        markers.demand_right(cell)
    if is_paper(notebook):
        return []
    # Without a question(...), "Question" in a heading is only a word, as in the first release.
    kinds = ["Exercise", "Question"] if any(map(question_set_by, notebook.cells)) else ["Exercise"]
    for cell in notebook.cells:
        headings = HEADING.finditer(cell.source) if cell.cell_type == "markdown" else ()
        if match := next((each for each in headings if each[1] in kinds), None):
            title, points = title_and_points(match)
            found.append(Exercise(number_in(match), title, 0 if points is None else points))
            if points is None:
                pointless.add(found[-1].number)
        if found:
            found[-1].cells.append(cell)
        elif has(cell, SOLUTION) or function_set_by(cell) or question_set_by(cell):
            raise CourseError(
                f'a heading such as "## Exercise 1: Title (2 points)" must precede:\n{cell.source}'
            )
    if not found:
        raise CourseError('there is no heading such as "## Exercise 1: Title (2 points)"')
    found = [exercise for exercise in found if not _only_introduces(exercise, found)]
    for exercise in found:
        exercise.question = _question_of(exercise)
        if not exercise.question:
            if exercise.number in pointless:
                raise CourseError(
                    f'the heading of {exercise.label} must end with its points, as in "(2 points)"'
                )
            exercise.function = _function_of(exercise)
    for label in ("number", "function", "question"):
        values = [value for exercise in found if (value := getattr(exercise, label))]
        for value in values:
            if values.count(value) > 1:
                raise CourseError(f"two exercises have the {label} {value}")
    exercise_ids.assign(notebook, found)
    return found


def _only_introduces(exercise: Exercise, found: list[Exercise]) -> bool:
    """Whether this is the stem of parts that follow, such as 3a and 3b."""
    parts = [each for each in found if re.fullmatch(f"{exercise.number}[a-z]", each.number)]
    if not parts or any(has(c, SOLUTION) or question_set_by(c) for c in exercise.cells):
        return False
    total = sum(part.points for part in parts)
    if exercise.points and abs(exercise.points - total) > 1e-9:
        raise CourseError(f"the parts of {exercise.label} have {total:g} points in all")
    return True


def _question_of(exercise: Exercise) -> str | None:
    numbers = [number for cell in exercise.cells if (number := question_set_by(cell))]
    wanted = exercise.label.split()[1]
    if numbers and (numbers != [wanted] or any(has(cell, SOLUTION) for cell in exercise.cells)):
        raise CourseError(f"{exercise.label} needs one question({wanted!r}, ...), and no solution")
    return wanted if numbers else None


def _function_of(exercise: Exercise) -> str | None:
    functions = [name for cell in exercise.cells if (name := function_set_by(cell))]
    answers = [cell.cell_type for cell in exercise.cells if has(cell, SOLUTION)]
    if len(functions) == 1 and set(answers) == {"code"}:
        return functions[0]
    if not functions and answers == ["markdown"]:
        return None
    raise CourseError(
        f"{exercise.label.lower()} needs either code between BEGIN SOLUTION markers and one "
        "exercise(...), or one Markdown cell with a model answer between such markers"
    )
