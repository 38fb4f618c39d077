"""A lesson states nothing that goes unchecked. These audit its own tests, and run after them."""

import importlib
import re
from collections.abc import Mapping

import pytest

from bayeslab_draw.explorer import Explorer
from bayeslab_draw.picture import Picture
from bayeslab_tools import quoted_numbers
from support import prose
from support.lessons import LESSONS, load, titles
from support.timing import times


def sections(cells):
    """A section runs from one heading to the next."""
    found = [[]]
    for cell in cells:
        if cell.cell_type == "markdown" and cell.source.startswith("## "):
            found.append([])
        found[-1].append(cell)
    return found


def shown_by(step):
    """What a cell prints, and its code unless that is folded away or is an alt text."""
    is_folded = step.cell.metadata.get("jupyter", {}).get("source_hidden")
    is_drawn = isinstance(step.value, Picture | Explorer)
    code = "" if is_folded else step.cell.source
    if is_drawn:
        code = code.partition("alt=")[0]
    value = step.value.caption if isinstance(step.value, Picture) else step.value
    return quoted_numbers.in_output(f"{code}\n{step.printed}\n{'' if value is None else value}")


def unchecked_numbers(lesson, texts, said):
    shown = {step.cell.id: shown_by(step) for step in lesson.steps}
    givens = shown.get(getattr(lesson.givens_cell, "id", None), [])
    for section in sections(lesson.notebook.cells):
        near = [each for cell in section for each in shown.get(cell.id, [])] + givens
        for cell in section:
            text = texts.get(cell.id, "")
            spans = [(start, end) for where, start, end in said if where == cell.id]
            for match in re.finditer(r"(?s)\$\$(.*?)\$\$", text):
                if ("formula", " ".join(match[1].split())) in lesson.checked:
                    spans.append(match.span())
            for number in quoted_numbers.in_prose(text):
                if any(start <= number.start < end for start, end in spans):
                    continue
                # One digit is in some output by chance, so only a test or a given vouches for it.
                is_short = len(number.value.as_tuple().digits) == 1
                if not number.is_among(givens if is_short else near):
                    context = text[max(number.start - 30, 0) : number.end + 20]
                    yield f"{cell.id}: {number.words} in {context!r}"


def complaints(lesson, texts):
    """What the claims of a lesson's tests, and the audit of its numbers, say of these texts."""
    places = {
        each[1]: prose.places(each[1], texts) for each in lesson.checked if each[0] == "claim"
    }
    said = [place for found in places.values() for place in found or ()]
    denied = [claim for claim, found in places.items() if found is None]
    return denied + list(unchecked_numbers(lesson, texts, said))


def reworded(text):
    """Another word for each of the commonest, outside the mathematics."""
    others = dict(
        pair.split("/") for pair in ["the/this", "is/stays", "of/among", "a/some", "and/plus"]
    )
    pattern = rf"(?s)\$\$.*?\$\$|\$.*?\$|\d and \d|(?<= )({'|'.join(others)})(?= )"
    return re.sub(pattern, lambda match: others.get(match[1], match[0]), text)


class WhatWasChecked:
    number: str

    @pytest.fixture
    def tests(self, request):
        name = f"test_{LESSONS[self.number].stem[3:]}"
        if not any(item.path.stem == name for item in request.session.items):
            pytest.skip(f"it audits {name}.py, which was not run")
        return importlib.import_module(name)

    @pytest.fixture
    def lesson(self, tests):
        return load(self.number)

    def test_its_times_follow_the_formula(self, lesson):
        """To the nearest five minutes, with room for a few sentences more or fewer."""
        text, worked_out = lesson.notebook.cells[0].source, times(lesson.notebook)
        stated = re.search(r"(\d+) minutes(?:\D+?(\d+) in all)?", " ".join(text.split()))
        minutes = [int(each) for each in stated.groups() if each]
        assert minutes == pytest.approx(worked_out, abs=4) and minutes[0] <= 40
        assert lesson.says(stated[0])

    def test_every_number_is_shown_in_its_section_or_matched_by_a_test(self, lesson):
        assert not (found := complaints(lesson, lesson.texts)), "\n".join(found)

    def test_rewording_every_sentence_brings_no_complaint(self, lesson):
        texts = {cell: reworded(text) for cell, text in lesson.texts.items()}
        assert complaints(lesson, texts) == []
        assert texts != lesson.texts

    def test_every_label_was_compared_with_what_it_labels(self, lesson):
        needed = set()
        for picture in lesson.pictures + [each.picture for each in lesson.explorers]:
            for panel in picture.panels:
                if panel.x.label or panel.y.label:
                    needed.add(("panel", *titles(panel)))
                if isinstance(panel.x.ticks, Mapping) and "bars" in (m.kind for m in panel.marks):
                    needed.add(("ticks", *titles(panel)))
                needed |= {("mark", *titles(panel), m.label) for m in panel.marks if m.label}
        assert not (found := sorted(needed - lesson.checked)), "\n".join(map(str, found))

    def test_every_caption_was_checked_at_two_other_settings(self, lesson):
        for explorer in lesson.explorers:
            name = explorer.view.__name__
            settings = {each[2] for each in lesson.checked if each[:2] == ("caption", name)}
            assert len(settings - {"{}"}) >= 2, name

    def test_every_formula_was_worked_out_or_is_listed_as_not_numerical(self, lesson, tests):
        excused = getattr(tests, "NOT_NUMERICAL", [])
        left = [each for each in lesson.formulas if ("formula", each) not in lesson.checked]
        assert [each for each in left if not any(piece in each for piece in excused)] == []
        assert all(sum(piece in each for each in set(left)) == 1 for piece in excused)

    def test_its_givens_are_marked_and_varied(self, lesson, tests):
        if lesson.explorers:
            cells = lesson.notebook.cells
            (at,) = (n for n, cell in enumerate(cells) if "givens" in cell.metadata.get("tags", []))
            assert cells[at].source.startswith("# Givens")
            assert any("**Two changes to try.**" in cell.source for cell in cells)
            assert callable(tests.test_other_givens)

    def test_it_is_easy_to_read(self, lesson):
        for step in lesson.steps[1:]:
            is_folded = step.cell.metadata.get("jupyter", {}).get("source_hidden")
            assert is_folded or len(step.cell.source.splitlines()) <= 16, step.cell.id
        assert not any(r"\operatorname" in text for text in lesson.texts.values())  # for GitHub


for _number, _path in LESSONS.items():
    _name = f"Test_{_path.stem[3:]}"
    globals()[_name] = type(_name, (WhatWasChecked,), {"number": _number})
