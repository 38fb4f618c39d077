"""What nbval cannot see, checked for every lesson. `-k overfitting` picks one."""

import ast
import base64
import io
import re
import warnings
from pathlib import Path

import nbformat
import numpy as np
import pytest
from PIL import Image, ImageFilter

from bayeslab_draw.controls import Choice, NewSample
from bayeslab_draw.explorer import Explorer
from bayeslab_draw.picture import Picture
from bayeslab_tools import kernel
from support.drawing import (
    assert_painters_agree,
    assert_words_fit,
    inside_axes,
    painted,
    pixels,
    sent,
    settings,
    values_to_try,
)
from support.lessons import LESSONS, OWN_LESSONS, TOPICS, Lesson, load


def stored_pictures(cell):
    return [output for output in cell.outputs if "image/png" in output.get("data", {})]


def move(explorer, values):
    with warnings.catch_warnings(action="error"):
        explorer.set(**values)
    if explorer.error:
        raise AssertionError(f"{explorer.view.__name__} failed at {values}") from explorer.error


def soften(image):
    """Blurred, so that antialiasing and the palette of a stored picture do not count."""
    return np.asarray(Image.fromarray(image).filter(ImageFilter.BoxBlur(3))).astype(int)


def assert_run_in_order(notebook):
    cells = [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    for cell in cells:
        assert not re.search("nbval|raises-exception", f"{cell.source}{cell.metadata}", re.I)
        for output in cell.outputs:
            assert output.output_type != "error" and output.get("name") != "stderr"


def test_every_shipped_lesson_is_there():
    assert sorted(path.stem[3:] for path in LESSONS.values()) == sorted(TOPICS)


class OwnLesson:
    """All that a lecturer's own lesson must pass, besides nbval."""

    path: Path

    def test_every_cell_was_run_in_order_and_none_is_exempt(self):
        assert_run_in_order(nbformat.read(self.path, as_version=4))

    def test_no_setting_of_an_explorer_fails(self):
        notebook = nbformat.read(self.path, as_version=4)
        tests = str(Path(__file__).parents[1])
        sweep = f"import sys; sys.path.append({tests!r}); from support.own_lesson import sweep"
        notebook.cells.append(nbformat.v4.new_code_cell(f"{sweep}; sweep()"))
        kernel.execute(notebook, self.path)
        assert notebook.cells[-1].outputs[-1].text.endswith("Failed: []\n")


class EveryLesson:
    number: str

    @pytest.fixture
    def lesson(self):
        yield load(self.number)
        for explorer in load(self.number).explorers:
            explorer.reset()

    def test_every_cell_was_run_in_order_and_none_is_exempt(self, lesson):
        assert_run_in_order(lesson.notebook)

    def test_it_is_stored_in_normal_form(self, lesson):
        text = lesson.path.read_text(encoding="utf-8")
        assert "vnd.jupyter.widget" not in text and "iopub" not in text
        assert len(text) < 1_200_000

    def test_every_figure_has_alt_text(self, lesson):
        outputs = [output for step in lesson.steps for output in stored_pictures(step.cell)]
        assert outputs or self.number == "14"  # the revision pages have no code
        for output in outputs:
            assert len(output.metadata["image/png"]["alt"].split()) >= 8

    def test_it_has_slide_metadata(self, lesson):
        kinds = [c.metadata.get("slideshow", {}).get("slide_type") for c in lesson.notebook.cells]
        assert kinds[0] == "slide" and kinds.count("slide") >= 5
        assert set(kinds) <= {"slide", "subslide", "fragment", "skip", "notes", None}

    def test_a_guess_has_lettered_options_and_says_why_each_wrong_one_tempts(self, lesson):
        for cell in lesson.notebook.cells:
            if "**Guess first" in cell.source:
                question, _, answer = cell.source.partition("<details>")
                letters, explained = (
                    re.findall(r"(?m)^- \*\*([A-E])\.\*\* \S", part) for part in (question, answer)
                )
                right = re.findall(r"\*\*The answer is ([A-E])\.\*\* \S", answer)
                assert len(letters) >= 2 and letters == list("ABCDE")[: len(letters)], cell.id
                assert len(right) == 1 and sorted(right + explained) == letters, cell.id

    def test_at_most_half_of_the_code_is_folded(self, lesson):
        lines = {True: 0, False: 0}
        for step in lesson.steps:
            is_folded = bool(step.cell.metadata.get("jupyter", {}).get("source_hidden"))
            lines[is_folded] += sum(bool(line.strip()) for line in step.cell.source.splitlines())
        assert lines[True] <= lines[False]

    def test_no_cell_holds_a_guard_or_a_recovery_branch(self, lesson):
        for step in lesson.steps:
            nodes = ast.walk(ast.parse(step.cell.source))
            assert not any(isinstance(node, ast.Raise | ast.Try) for node in nodes), step.cell.id

    def test_it_has_explorers_with_numbers_in_text(self, lesson):
        assert len(lesson.explorers) >= {"00": 1, "13": 1, "14": 0}.get(self.number, 2)
        for explorer in lesson.explorers:
            assert re.search(r"\d", explorer.picture.caption)

    def test_stored_pictures_and_captions_are_what_run_all_leaves(self, lesson):
        for step in lesson.steps:
            if not isinstance(step.value, Picture | Explorer):
                continue
            if isinstance(step.value, Explorer):
                step.value.reset()  # draws again, now that later cells have run
            picture = getattr(step.value, "picture", step.value)
            (output,) = stored_pictures(step.cell)
            assert output.data["text/plain"] == repr(step.value)
            if "varies-by-machine" in step.cell.metadata.get("tags", []):
                continue
            stored = Image.open(io.BytesIO(base64.b64decode(output.data["image/png"])))
            images = np.asarray(stored.convert("RGB")), pixels(picture)
            for old, new in zip(*(inside_axes(picture, image) for image in images)):
                changed = (abs(soften(old) - soften(new)).max(axis=-1) > 40).sum()
                # Another release of the font library may shift the words in a panel a little.
                words = sum(m.kind in ("text", "message") for p in picture.panels for m in p.marks)
                assert changed <= 20 + 150 * words, f"stale picture in cell {step.cell.id}"

    @pytest.mark.slow
    def test_after_run_all_any_cell_gives_the_same_again(self):
        def shown(step):
            picture = getattr(step.value, "picture", step.value)
            marks = [(p.x, p.y, p.marks) for p in getattr(picture, "panels", [])]
            return step.printed, repr(step.value), marks

        lesson = Lesson(LESSONS[self.number])
        first = [shown(step) for step in lesson.steps]
        # Backwards, so that each cell meets any name that a later cell has reused or changed.
        for step, before in reversed(list(zip(lesson.steps, first))):
            assert shown(lesson.run(step.cell)) == before, step.cell.id

    def test_no_words_are_clipped_or_overlap(self, lesson):
        for picture in lesson.pictures + [explorer.picture for explorer in lesson.explorers]:
            assert_words_fit(picture)

    def test_the_two_painters_agree(self, lesson):
        for picture in lesson.pictures + [explorer.picture for explorer in lesson.explorers]:
            assert_painters_agree(picture)
        for explorer in lesson.explorers:
            move(explorer, list(settings(explorer))[-1])
            assert_painters_agree(explorer.picture)

    def test_no_setting_fails_warns_or_draws_nothing(self, lesson):
        for explorer in lesson.explorers:
            for values in settings(explorer):
                move(explorer, values)
                where = f"{explorer.view.__name__} at {values}"
                assert not re.search(r"\b(nan|inf)\b", explorer.picture.caption), where
                for *layers, _ in painted(explorer.picture):
                    assert re.search(' d="M|<image|<text', "".join(layers)), f"blank: {where}"

    def test_every_control_changes_the_picture_and_only_buttons_move_the_axes(self, lesson):
        for explorer in lesson.explorers:
            for name, control in explorer.controls.items():
                explorer.reset()
                first, changed = painted(explorer.picture), False
                for value in values_to_try(control):
                    move(explorer, {name: value})
                    now = painted(explorer.picture)
                    changed |= now != first
                    assert sent(explorer) == now, f"a stale layer after {name} moved"
                    if not isinstance(control, Choice | NewSample):
                        assert [each[-1] for each in now] == [each[-1] for each in first], name
                assert changed, f"{name} does nothing in {explorer.view.__name__}"


# conftest.py reads the topic in each name, to send a lesson's tests to the worker that ran it.
for _number, _path in LESSONS.items():
    _name = f"Test_{_path.stem[3:]}"
    globals()[_name] = type(_name, (EveryLesson,), {"number": _number})
for _path in OWN_LESSONS:
    _name = f"Test_own_{_path.stem}"
    globals()[_name] = type(_name, (OwnLesson,), {"path": _path})
