"""What every exercise sheet must satisfy. Select one sheet with, say, `-k 01`."""

import json
import re
from dataclasses import asdict
from fractions import Fraction

import nbformat
import numpy as np
import pytest

from bayeslab_tools.handout import outgoing
from bayeslab_tools.sheets import generate, keys, outline, previews
from bayeslab_tutor import plain_answers, sheet_format, verdicts
from bayeslab_tutor.questions import Variant
from support.lessons import NOTEBOOKS
from support.sheets import PAPERS, SHEETS, printed_by, read, run, variants

every_sheet = pytest.mark.parametrize("name", SHEETS)


def exercises(name):
    """Each coded exercise's definition and marking key."""
    solved = run("solutions", name)
    stored = keys.stored(read("solutions", name))
    assert [definition.function.__name__ for definition in solved.definitions] == list(stored)
    for definition in solved.definitions:
        solved.namespace.update(definition.variables)
        yield definition, stored[definition.function.__name__]


def tutor_says(name, key, function):
    """What the students' sheet prints when `function` is their answer."""

    def attempt(*arguments):
        return function(*arguments)

    attempt.__name__ = key.name
    return printed_by(run("exercises", name).names.check, attempt)


def marked(key, function):
    return verdicts.judge(key, [verdicts.call(function, arguments) for arguments in key.inputs])


def test_every_sheet_has_solutions():
    sheets = [path.stem for path in NOTEBOOKS.glob("exercises/*.ipynb")]
    assert SHEETS
    assert sorted(name for name in sheets if ".edited-" not in name) == sorted(SHEETS + PAPERS)


@every_sheet
def test_sheet_is_not_stale(name):
    solutions, sheet = read("solutions", name), read("exercises", name)
    advice = f"run: bayeslab refresh notebooks/solutions/{name}.ipynb"
    assert keys.are_current(solutions), advice
    generate.label(solutions, name)
    assert solutions == read("solutions", name), advice
    expected = generate.sheet_from(solutions)
    assert previews.add(expected, solutions)
    outgoing.stamp(expected)
    assert sheet == expected, advice
    nbformat.validate(sheet)
    nbformat.validate(solutions)


@every_sheet
def test_sheet_is_complete(name):
    found = [each for each in outline.exercises(read("solutions", name)) if not each.question]
    assert [exercise.number for exercise in found] == [str(n + 1) for n in range(len(found))]
    assert sum(exercise.function is not None for exercise in found) >= 5
    assert any(exercise.function is None for exercise in found), "no written exercise"
    for exercise in found:
        text = "\n".join(cell.source for cell in exercise.cells)
        assert exercise.points > 0
        assert "<summary>Hint 1" in text, f"exercise {exercise.number} has no hint"
        if exercise.function:
            assert "BEGIN MARK SCHEME" in text, f"exercise {exercise.number} has no explanation"
    for _, key in exercises(name):
        assert len(key.mistakes) >= 2, f"{key.name} knows fewer than two mistakes"


@every_sheet
def test_sheet_has_a_warm_up_and_a_folded_answer_to_each_prompt_on_paper(name):
    solutions = read("solutions", name)
    questions = keys.questions(solutions).values()
    assert len({question.group for question in questions}) in ((8, 9) if name < "08" else (4, 5))
    assert any(
        "image/png" in o.get("data", {}) for c in solutions.cells for o in c.get("outputs", [])
    )
    for prompt in (exercise.cells[0].source for exercise in outline.exercises(solutions)):
        if re.search(r"on\s+paper\s+first|Guess\s+first", prompt):
            assert "<summary>Show the answer" in prompt, prompt


@every_sheet
def test_solutions_pass_however_the_answer_is_wrapped(name):
    def rewrapped(value):
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if isinstance(value, list | tuple):
            return tuple(map(rewrapped, value))
        return Fraction(value) if isinstance(value, float) and np.isfinite(value) else value

    for definition, key in exercises(name):
        solution = definition.function
        assert tutor_says(name, key, solution).startswith(f"✓ {key.name}: correct.\n")
        assert marked(key, solution).kind == "correct"
        assert marked(key, lambda *x, f=solution: rewrapped(f(*x))).kind == "correct"


@every_sheet
def test_untouched_sheet_is_not_attempted(name):
    variables = run("exercises", name).namespace
    shown = "".join(step.printed for step in run("exercises", name).steps)
    assert "✓" not in shown and "✗" not in shown
    for _, key in exercises(name):
        assert marked(key, variables[key.name]).kind == "not attempted"
        assert f"{key.name}: not attempted" in shown, f"the sheet has no check({key.name})"


@every_sheet
def test_sheet_shows_only_its_questions_and_its_first_cell_is_short(name):
    sheet = read("exercises", name)
    code = [cell for cell in sheet.cells if cell.cell_type == "code"]
    assert not any(cell.execution_count for cell in code)
    shown = {cell.id: cell.outputs for cell in code if cell.outputs}
    for question in keys.questions(sheet).values():
        text, *pictures = shown.pop(f"ask-q{question.number}")
        assert text.data["text/markdown"].startswith(Variant(question, 1).statement)
        assert ["image/png" in each.data for each in pictures] == (
            [True] if question.picture else []
        )
    assert shown == {}
    assert outline.is_tutor(code[0]) and len(code[0].source.splitlines()) <= 8


@every_sheet
def test_a_stray_key_cannot_delete_an_answer(name):
    stubs = re.compile("YOUR (CODE|ANSWER) HERE")
    answers = [cell for cell in read("exercises", name).cells if stubs.search(cell.source)]
    assert {cell.metadata.get("deletable") for cell in answers} == {False}


@every_sheet
def test_every_question_tells_its_answer_from_each_mistake(name):
    for question in keys.questions(read("solutions", name)).values():
        assert not question.points and not question.personal, "released marks must not move"
        assert question.working and len(question.mistakes) >= 2, question.number
        assert question.options or question.usable.count("1") >= 40, question.number
        starts = re.compile(r"(?m)^\s*1[.)]\s").findall  # a blank must not start a Markdown list
        for variant in variants(name, question.number, 40):
            assert starts(variant.statement + variant.worked) == starts(
                question.text + question.working
            )
            assert variant.judge(variant.shown_answer).kind == "correct"
            letters = {text: letter for letter, text in variant.options.items()}
            for slip in (mistake["name"] for mistake in question.mistakes):
                answer = letters[slip] if letters else plain_answers.plain(variant.call(slip))
                assert variant.judge(answer).mistake == slip, (question.number, variant.givens)


@every_sheet
def test_sheet_needs_nothing_that_a_browser_lacks(name):
    code = "\n".join(c.source for c in read("solutions", name).cells if c.cell_type == "code")
    assert not re.search(r"(import|from) (scipy|pandas|matplotlib|threading|signal)", code)


@every_sheet
def test_every_known_mistake_gets_its_own_message(name):
    for definition, key in exercises(name):
        messages = [" ".join(mistake.__doc__.split()) for mistake in definition.mistakes]
        for mistake, message in zip(definition.mistakes, messages):
            said = " ".join(tutor_says(name, key, mistake).split())
            assert [text for text in messages if text in said] == [message]
            assert marked(key, mistake).mistake == mistake.__name__


@every_sheet
def test_constants_and_look_up_tables_fail_marking(name):
    visible = keys.stored(read("exercises", name))
    for _, key in exercises(name):
        seen = visible[key.name]
        table = {json.dumps(case): right[0] for case, right in zip(seen.inputs, seen.answers)}
        for constant in [0, 1, None, *(answer for right in key.answers for answer in right)]:
            looked_up = [{"value": table.get(json.dumps(case), constant)} for case in key.inputs]
            assert key.accepts(looked_up[0], key.answers[0])
            assert verdicts.judge(key, looked_up).kind != "correct"
            assert verdicts.judge(key, [{"value": constant}] * len(key.inputs)).kind != "correct"


@every_sheet
def test_sheet_leaks_no_answer(name):
    solutions, sheet = read("solutions", name), read("exercises", name)
    visible = keys.stored(sheet)
    everything = [cell.source for cell in sheet.cells]
    everything += [mistake["message"] for key in visible.values() for mistake in key.mistakes]
    everything += [step.printed for step in run("exercises", name).steps]
    (packed,) = re.findall(r'(?s)"""(.*?)"""', next(filter(outline.is_tutor, sheet.cells)).source)
    everything += [picture["code"] for picture in sheet_format.unpack(packed)["pictures"].values()]
    text = " ".join(" ".join(everything).split())
    assert not re.search("(BEGIN|END) (SOLUTION|HIDDEN|MARK)|: correct|exercise\\(", text)

    for exercise in outline.exercises(solutions):
        for cell in exercise.cells:
            for marker in (outline.SOLUTION, outline.MARK_SCHEME):
                secret = outline.split(cell.source, marker)[1]
                whole = " ".join(secret.split())
                assert len(whole) < 20 or whole not in text
                # A short line, or a step on the way, may fairly be in a hint or in given code.
                for line in (" ".join(line.split()) for line in secret.splitlines()):
                    least = 30 if line.startswith("return ") else 70
                    assert len(line) < least or line not in text, f"the sheet shows: {line}"

    for definition, key in exercises(name):
        shown = asdict(visible[key.name])
        count = len(definition.cases)
        tried = count + len(getattr(definition, "unmarked_cases", ()))
        assert (shown["inputs"][:count], len(shown["answers"])) == (key.inputs[:count], tried)
        assert all(len(mistake["outcomes"]) == tried for mistake in shown["mistakes"])
        assert not any(case in shown["inputs"] for case in key.inputs[count:])
        assert len(key.inputs) == count + len(definition.hidden_cases)
