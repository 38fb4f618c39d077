"""Turn a notebook into steps to run, by a list of passes that each forgive one kind of slip."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from bayeslab_tools.marking.intake.submissions import Cell
from bayeslab_tools.marking.results import RunResult
from bayeslab_tools.marking.running import steps
from bayeslab_tools.marking.running.steps import Step
from bayeslab_tools.marking.schemes import Scheme
from bayeslab_tools.sheets.seen import Seen
from bayeslab_tutor import sheet_format
from bayeslab_tutor.verdicts import Verdict

NEAR_MISS = "a near miss"


@dataclass
class Plan:
    scheme: Scheme
    cells: dict[int, Cell]  # by position in the notebook
    seen: dict[str, Seen]  # each exercise in this version of the sheet, by its id
    code: dict[int, list[Step]] = field(default_factory=dict)
    preamble: list[list[Step]] = field(default_factory=list)
    result: RunResult = field(default_factory=RunResult)
    obstacles: dict[str, Verdict] = field(default_factory=dict)  # why a name may be undefined

    @property
    def steps(self) -> list[Step]:
        return [step for cell in self.code.values() for step in cell]

    @property
    def attempted(self) -> set[str]:
        defined = (step.binds for step in self.steps if step.kind == "definition")
        return set(self.obstacles).union(*defined)

    def name_of(self, function: str) -> str:
        """What this student calls it: the lecturer may have renamed it since their version."""
        theirs = self.seen[self.scheme.coded[function].id].name or function
        return function if function in self.attempted and theirs not in self.attempted else theirs

    def fault(self, status: str, sentence: str, names: Iterable[str]) -> None:
        self.result.note(status, sentence)
        for name in names:
            self.obstacles.setdefault(name, Verdict(status, sentence))

    def doubt(self, reason: str, sentence: str) -> None:
        """Ask a person to look at a mark that was lost."""
        self.result.note("", sentence)
        if reason not in self.result.review:
            self.result.review.append(reason)

    def add(self, number: int, source: str) -> None:
        try:
            self.code[number] = steps.split(source)
        except SyntaxError as error:
            line = f" at line {error.lineno}" if error.lineno else ""
            sentence = f"Cell {number} has a syntax error{line}: {error.msg}."
            self.fault(
                "syntax error", sentence, re.findall(r"(?m)(?:\bdef +|^(?=answer_))(\w+)", source)
            )


def skip_the_tutors_numbers(plan: Plan) -> None:
    for number, cell in plan.cells.items():
        if cell.source.startswith(sheet_format.FIRST_LINE) or sheet_format.packed_in(cell.source):
            plan.cells[number] = replace(cell, source=sheet_format.without_numbers(cell.source))


def confine_syntax_errors_to_their_cells(plan: Plan) -> None:
    for number, cell in plan.cells.items():
        if cell.kind == "code":
            plan.add(number, cell.source)


def run_answers_left_in_text_cells(plan: Plan) -> None:
    """One key press turns a cell to Markdown, and its function lives on until the kernel stops."""
    wanting = set(map(plan.name_of, plan.scheme.coded)) - plan.attempted
    for number, cell in plan.cells.items():
        names = wanting & set(re.findall(r"(?m)^def +(\w+)", cell.source))
        if names and cell.kind != "code" and cell.source.strip() not in plan.scheme.printed:
            plan.add(number, re.sub(r"(?m)^```\w*$", "", cell.source))
            sentence = f"Cell {number} is a text cell, but holds {min(names)}: it was run as code."
            plan.result.note("answer in a text cell", sentence)
    plan.code = dict(sorted(plan.code.items()))


def ignore_spare_stubs(plan: Plan) -> None:
    attempted = plan.attempted
    for cell in plan.code.values():
        cell[:] = [step for step in cell if step.kind != "stub" or not step.binds <= attempted]


def put_back_given_code(plan: Plan) -> None:
    code = {cell.source for cell in plan.cells.values() if cell.kind == "code"}
    if not set(plan.scheme.given_code) <= code:
        plan.preamble = [steps.split(source) for source in plan.scheme.given_code]


PASSES = (
    skip_the_tutors_numbers,
    confine_syntax_errors_to_their_cells,
    run_answers_left_in_text_cells,
    ignore_spare_stubs,
    put_back_given_code,
)


def plan_for(cells: list[Cell], scheme: Scheme) -> Plan:
    seen = scheme.seen([(cell.id, cell.source) for cell in cells])
    plan = Plan(scheme, dict(enumerate(cells, start=1)), seen)
    for forgive in PASSES:
        forgive(plan)
    return plan
