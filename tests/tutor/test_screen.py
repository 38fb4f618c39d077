"""A verdict is about the version of the question that the student can see."""

import random
import re
from dataclasses import asdict
from types import SimpleNamespace

import pytest

from bayeslab_tools.sheets.recorder import Recorder
from bayeslab_tutor import sheet_format


def total(wins, losses):
    """The odds are {{wins}} to {{losses}}. How many chances is that?"""
    return wins + losses


def gap(wins, losses):
    """How many more than {{wins}} is {{losses}}?"""
    return losses - wins


def top_cell(points=0, most_wins=9):
    recorder = Recorder(points={"1a": points, "1b": points})
    recorder.question("1a", total, givens={"wins": range(1, most_wins), "losses": range(11, 60)})
    recorder.question("1b", gap)
    questions = [asdict(shown) for shown, _ in recorder.questions]
    stored = sheet_format.pack({"exercises": [], "questions": questions, "pictures": {}})
    return sheet_format.tutor_cell(stored, "", "", True).partition("###")[0]


TOP = top_cell()


class Notebook:
    """Outputs that outlast the kernel, as they do in Jupyter."""

    def __init__(self):
        self.outputs, self.window, self._running = {}, "first", None
        self.restart()

    def restart(self):
        self.variables = {"__name__": "__main__"}

    def run(self, cell, source):
        self.outputs[cell] = self._running = {}
        exec(source, self.variables)
        return self[cell]

    def __getitem__(self, cell):
        return "\n".join(self.outputs.get(cell, {}).values())

    def display(self, bundle, raw, display_id=None):
        self._running[display_id or len(self._running)] = bundle["text/markdown"]

    def update(self, bundle, raw, display_id):
        for outputs in self.outputs.values():
            if display_id in outputs:
                outputs[display_id] = bundle["text/markdown"]

    def shell(self):
        events = SimpleNamespace(callbacks={"post_run_cell": []}, register=lambda *_: None)
        return SimpleNamespace(parent_header={"header": {"session": self.window}}, events=events)

    def numbers(self, cell):
        found = re.search(r"(?:are|than) (\d+) (?:to|is) (\d+)", self[cell])
        return found and (int(found[1]), int(found[2]))

    def answer(self, part):
        """Answer rightly, from the screen."""
        wins, losses = self.numbers(part) or (0, 0)
        right = wins + losses if part == "1a" else losses - wins
        return self.run(f"answer {part}", f"check({part!r}, {right})")


@pytest.fixture
def notebook(monkeypatch):
    notebook = Notebook()
    monkeypatch.setattr("IPython.display.display", notebook.display)
    monkeypatch.setattr("IPython.display.update_display", notebook.update)
    monkeypatch.setattr("IPython.get_ipython", notebook.shell)
    notebook.run("top", TOP)
    notebook.run("1a", "ask('1a', numbers=2)")
    notebook.run("1b", "ask('1b')")
    return notebook


def test_running_the_top_cell_again_changes_nothing(notebook):
    notebook.run("top", TOP)
    assert "Correct" in notebook.answer("1a") and "Correct" in notebook.answer("1b")


@pytest.mark.parametrize("event", ["restart", "reopening", "update"])
def test_check_and_explain_say_what_to_run_when_they_cannot_know(notebook, event):
    if event == "restart":
        notebook.restart()
    elif event == "reopening":
        notebook.window = "second"
    notebook.run("top", top_cell(most_wins=8) if event == "update" else TOP)
    advice = 'Run the cell with `ask("1a")`, then the cell with `ask("1b")`, then this cell again.'
    assert advice in notebook.answer("1b") and advice in notebook.run("why", "explain('1b')")
    assert '`ask("1a")` first' in notebook.run("1b", "ask('1b')")
    notebook.run("1a", "ask('1a', numbers=2)")
    notebook.run("1b", "ask('1b')")
    assert "Correct" in notebook.answer("1b")


def test_new_numbers_take_the_old_version_off_the_screen(notebook):
    notebook.answer("1a")
    notebook.run("why", "explain('1b')")
    assert 'run `ask("1b")` again' in notebook.run("1a", "ask('1a', numbers=3)")
    assert all("has changed" in notebook[cell] for cell in ("1b", "answer 1a", "why"))
    assert 'Run the cell with `ask("1b")`, then this' in notebook.answer("1b")
    notebook.run("1b", "ask('1b')")
    assert notebook.numbers("1a") == notebook.numbers("1b") and "Correct" in notebook.answer("1b")


def test_a_later_part_cannot_change_the_numbers_of_the_first(notebook):
    assert "share their numbers" in notebook.run("1b", "ask('1b', numbers=3)")
    assert "Not checked" in notebook.answer("1b") and "Correct" in notebook.answer("1a")


def test_a_wrong_answer_is_told_which_numbers_it_was_judged_on(notebook):
    assert "with `numbers=2`" in notebook.run("answer", "check('1a', 1000)")


def test_for_credit_the_wording_shows_first_and_a_new_id_needs_a_new_look(notebook):
    notebook.run("top", top_cell(points=1))
    assert notebook.run("1a", "ask('1a')").startswith("The odds are … to …. How many")
    assert "type your id" in notebook.answer("1a")
    notebook.run("id", "student_id = 'ab21'")
    notebook.run("1a", "ask('1a')")
    assert "Well formed" in notebook.answer("1a")
    notebook.run("id", "student_id = 'ab12'")
    assert "Your id has changed" in notebook.answer("1a")
    assert '`ask("1a")` first' in notebook.run("1b", "ask('1b')")
    notebook.run("1a", "ask('1a')")
    assert "for `ab12`" in notebook.answer("1a")


def test_whatever_the_student_does_a_right_answer_is_never_called_wrong(notebook):
    rng, verdicts = random.Random(0), []
    for step in range(1500):
        part = rng.choice(["1a", "1b"])
        match rng.randrange(12):
            case 0:
                notebook.restart()
                notebook.run("top", TOP)
            case 1:
                notebook.run("top", TOP)
            case 2:  # it is opened again, as it was saved some time before
                notebook.window = f"window {step}"
                notebook.outputs[part] = {0: "The odds are 3 to 33."}
            case 3 | 4:
                notebook.run(part, f"ask({part!r}, numbers={rng.randrange(1, 4)})")
            case 5 | 6 | 7:
                notebook.run(part, f"ask({part!r})")
            case _:
                verdicts.append(notebook.answer(part)[0])
                assert verdicts[-1] == "○" or notebook.numbers(part) == notebook.numbers("1a")
    assert "✗" not in verdicts and verdicts.count("✓") > 100
