"""Passing `check` honestly means full marks: no slip gets past the visible cases alone."""

import ast
import contextlib

import pytest

from bayeslab_tools.sheets import keys
from bayeslab_tutor import slips, verdicts
from support.mutants import mutants
from support.sheets import SHEETS, read, run

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::SyntaxWarning")]


def passes(key, function):
    function = slips.limited(function, seconds=0.2)
    with contextlib.suppress(slips.Endless):
        cases = zip(key.inputs, key.answers)
        return all(key.accepts(verdicts.call(function, case), right) for case, right in cases)
    return False


def slips_that_only_marking_finds(name, visible):
    solutions = read("solutions", name)
    marked = keys.stored(solutions)
    code = (
        ast.parse(cell.source)
        for cell in solutions.cells
        if "BEGIN SOLUTION" in cell.source and cell.cell_type == "code"
    )
    sources = {getattr(node, "name", ""): ast.unparse(node) for tree in code for node in tree.body}
    for definition in run("solutions", name).definitions:
        function = definition.function.__name__
        for slip, mutant in mutants(sources[function], definition.variables):
            if passes(visible[function], mutant) and not passes(marked[function], mutant):
                yield f"{function}: {slip}"


@pytest.mark.parametrize("name", SHEETS)
def test_whatever_passes_check_gets_the_marks(name):
    found = list(slips_that_only_marking_finds(name, keys.stored(read("exercises", name))))
    assert not found, "add to `unmarked_cases` an input that shows:\n" + "\n".join(found)


def test_the_first_releases_sheet_01_would_not_have_passed():
    released = keys.stored(read("../tests/stored/0.1/solutions", "01_bayes_rule"))
    visible = {
        name: verdicts.Key(**vars(key) | {"inputs": key.inputs[:3], "answers": key.answers[:3]})
        for name, key in released.items()
    }
    found = list(slips_that_only_marking_finds("01_bayes_rule", visible))
    assert "letters: rounded to 0 places" in found
    assert "positives_needed: prevalence / (1 - prevalence) -> prevalence" in found
