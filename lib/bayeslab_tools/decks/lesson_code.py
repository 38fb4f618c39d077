"""One lesson's code, as a deck runs it."""

import ast
import contextlib
import difflib

from nbformat import NotebookNode

from bayeslab_draw.lesson_names import LABEL
from bayeslab_tools.decks import statements
from bayeslab_tools.decks.lessons import SourceLesson
from bayeslab_tools.errors import CourseError

# A float with no format would show its rounding error.
_PRINT = "print(ascii((lambda v: format(v, {!r} or ('g' if isinstance(v, float) else '')))(({}))))"


class LessonCode:
    """With no lesson, it holds only the lecturer's own code."""

    def __init__(self, lesson: SourceLesson | None, name: str, is_cautious: bool) -> None:
        self.lesson, self.name = lesson, name
        self.used: set[str] = set()  # the ids of the lesson's cells that the deck rests on
        self._program = statements.Program(is_cautious)
        cells = [cell for cell in lesson.cells if cell.cell_type == "code"] if lesson else []
        self._numbers = {
            cell.id: self._program.add(statements.split(cell.source, bool(cell.outputs)))
            for cell in cells
        }
        # The imports and the givens are there for whoever edits a cell in the lecture.
        self._basics = [
            cell.id
            for cell in cells
            if "givens" in cell.metadata.get("tags", []) or (cell is cells[0] and not cell.outputs)
        ]

    def labelled(self, source: str) -> str:
        label = f"{LABEL}{self.name}"
        return f"{source}\n{label}" if source.startswith("%%") else f"{label}\n{source}"

    def before_cell(self, cell: NotebookNode, is_visible: bool) -> list[str]:
        """The sources of the cells that must run first."""
        self.used.add(cell.id)
        return self._before(self._numbers[cell.id], is_visible)

    def before_own(self, source: str, is_visible: bool) -> list[str]:
        return self._before(self._program.add(statements.split(source, True)), is_visible)

    def number(self, written: str, beside: str | None) -> list[str]:
        """Cells of which the last prints this number, such as `prior[0]:.1%`.

        A name has the value that it has at the cell `beside`, or else at the end of the lesson.
        """
        expression, style = _expression_and_format(written)
        (statement,) = statements.split(_PRINT.format(style, expression), True)
        after = len(self._program.statements)
        known = self._program.defines(after)
        if unknown := self._program.undefined(statement):
            near = difflib.get_close_matches(min(unknown), known, n=5, cutoff=0.5)
            has = (
                f"Did you mean {' or '.join(near)}?"
                if near
                else f"It has: {', '.join(sorted(known))}"
            )
            if not self.lesson:
                raise CourseError(f"first say which lesson `= {written}` is from, with @lesson")
            raise CourseError(f"in `= {written}`, {self.name} has no name {min(unknown)}. {has}")
        if beside and self._numbers[beside]:
            so_far = self._numbers[beside][-1] + 1
            if statement.reads & known <= self._program.defines(so_far):
                after = so_far
        return [*self._before(self._program.add([statement], after), False), statement.source]

    def _before(self, targets: list[int], is_visible: bool) -> list[str]:
        needed = []
        while is_visible and self._basics:
            if (basic := self._numbers[self._basics.pop(0)]) == targets:
                continue
            if not self._program.has_run(basic):
                needed += [*self._program.run(basic), *basic]
        needed += self._program.run(targets, may_be_edited=is_visible)
        self.used |= {id for id, numbers in self._numbers.items() if set(numbers) & set(needed)}
        sources: list[str] = []
        is_joinable = False
        for statement in (self._program.statements[at] for at in needed):
            is_magic = statement.source.startswith("%%")  # which has a cell to itself
            if is_joinable and not is_magic:
                sources[-1] += f"\n{statement.source}"
            else:
                sources.append(statement.source)
            is_joinable = not is_magic
        return sources


def _expression_and_format(written: str) -> tuple[str, str]:
    expression, _, style = written.rpartition(":")
    for choice in [(written, ""), (expression, style.strip())]:
        with contextlib.suppress(SyntaxError):
            return ast.unparse(ast.parse(choice[0], mode="eval")), choice[1]
    raise CourseError(f"`= {written}` is not an expression with a format, such as `= prior[0]:.1%`")
