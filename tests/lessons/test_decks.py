"""Each shipped deck is made for a hall and for 50 minutes. Its own file tests its numbers."""

import itertools
import re

import pytest

from bayeslab_tools.decks.currency import DeckCheck
from bayeslab_tools.notebook_files import slide_type
from support.lectures import DECKS, TOPICS, slides_of
from support.lessons import LESSONS, NOTEBOOKS, ROOT

pytestmark = pytest.mark.parametrize("topic", TOPICS)


def words(text):
    """A formula in a line counts as one word."""
    return len(
        re.findall(r"\S*\w\S*", re.sub(r"\$.*?\$", "x", re.sub(r"(?s)\$\$.*?\$\$", "", text)))
    )


def outputs(slide):
    return [output.data for cell in slide.cells for output in cell.get("outputs", [])]


def has_explorer(slide):
    return any(each["text/plain"].startswith("Explorer") for each in outputs(slide))


def is_answer(cell):
    return "answer" in cell.metadata.get("tags", [])


def test_the_deck_is_what_its_plan_and_lessons_now_give(topic):
    assert DeckCheck(NOTEBOOKS).why_left_out(DECKS[topic]) == ""


def test_there_are_few_slides_and_each_has_its_own_title_and_a_note(topic):
    slides = slides_of(topic)
    assert len({slide.title for slide in slides}) == len(slides) <= 35
    for slide in slides:
        assert slide.text.startswith("#") and len(slide.title) <= 45 and slide.notes, slide.title


def test_a_slide_has_few_words_and_a_picture_has_a_sentence(topic):
    for slide in slides_of(topic):
        count = words(slide.text.partition("\n")[2])
        if any("image/png" in each for each in outputs(slide)):
            assert 5 <= count <= 26 and len(outputs(slide)) == 1, slide.title
        else:
            assert count <= (85 if "- **A.**" in slide.text else 55), slide.title


def test_the_room_sees_no_code_and_no_reference_to_other_text(topic):
    for slide in slides_of(topic):
        for cell in slide.cells:
            if cell.cell_type == "code" and slide_type(cell) != "skip":
                assert cell.metadata.jupyter.source_hidden, slide.title
        elsewhere = r"(?i)\]\(|lesson \d|section|the (slides|notes|givens)|\b(above|below)[.,:]"
        assert not re.search(elsewhere, slide.text), slide.title


def test_the_minutes_fill_the_lecture_and_leave_time_to_ask(topic):
    slides = slides_of(topic)
    assert slides[0].minute == 0
    spans = itertools.pairwise([*(slide.minute for slide in slides), 50])
    for slide, (start, end) in zip(slides, spans):
        least = 2 if has_explorer(slide) else 1.5 if "- **A.**" in slide.text else 0.5
        assert least <= end - start <= 3.5, slide.title


def test_an_explorer_has_its_question_before_it_and_its_answer_a_press_later(topic):
    for slide in filter(has_explorer, slides_of(topic)):
        first, last = slide.cells[0], slide.cells[-1]
        assert "?" in first.source and not is_answer(first), slide.title
        assert is_answer(last) and slide_type(last) == "fragment", slide.title
        assert all(f"**{cue}" in slide.notes for cue in ("Ask", "Do", "Expect")), slide.title


def test_a_note_gives_the_letter_that_its_slide_gives(topic):
    guesses = [slide for slide in slides_of(topic) if "- **A.**" in slide.text]
    assert len(guesses) >= 4
    for slide in guesses:
        (letter,) = re.findall(r"The answer is (\w)\.", slide.cells[-1].source)
        assert is_answer(slide.cells[-1]) and f"**Answer:** {letter}" in slide.notes, slide.title
        assert re.search(r"\*\*Expect\*\*.*?\b([A-C])\b", slide.notes)[1] != letter, slide.title


def test_the_slides_to_leave_out_are_in_the_deck(topic):
    slides = slides_of(topic)
    named = re.findall(r'"(.*?)"', slides[0].notes.partition("If you are late")[2])
    assert named and set(named) <= {slide.title for slide in slides}


def test_the_last_slide_and_the_guide_set_the_sheets_of_the_lessons_used(topic):
    used = re.findall(r"(?m)^@lesson (\w+)", DECKS[topic].with_suffix(".md").read_text("utf-8"))
    numbers = sorted(number for number, path in LESSONS.items() if path.stem[3:] in used)
    assert re.findall(r"\| (\d\d) \|", slides_of(topic)[-1].text) == numbers
    guide = (ROOT / "docs/lecturing.md").read_text("utf-8")
    assert re.search(rf"{DECKS[topic].name}.*\| {', '.join(numbers)} \|", guide)
