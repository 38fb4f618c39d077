"""Sheets and lessons as printed handouts, read back from Chromium's PDF."""

import io
import re

import pytest

from bayeslab_tools import course_settings, guesses, notebook_files
from bayeslab_tools.website import markdown
from bayeslab_tutor.questions import Variant
from support import answering, sheets
from support.lessons import LESSONS, NOTEBOOKS
from support.site_driver import visit

LESSON = f"{LESSONS['01'].stem}.html"
HEADING = course_settings.read(NOTEBOOKS).heading
ONLY_ON_SCREEN = (
    "Print|Download|Openinyour|Showthecode|ResetSave|Onthispage|Newnumbers|Youchose|Notyet|987654"
    r"|\bask\(|check\(|answer_\d|YOURANSWERHERE|raiseNotImplemented|[✓✗]"
)


def squeezed(text):
    return "".join(text.split()).replace("ﬁ", "fi").replace("ﬂ", "fl").replace("ﬀ", "ff")


def printed(page, button=None):
    if button:
        page.evaluate("window.print = () => {}")  # `page.pdf` stands in for the dialog
        page.get_by_role("button", name=button).click()
    were_open = page.locator("details[open]").count()
    reader = pytest.importorskip("pypdf").PdfReader(io.BytesIO(page.pdf(format="A4")))
    text = squeezed("".join(each.extract_text() for each in reader.pages))
    assert page.locator("details[open]").count() == were_open
    assert squeezed(HEADING) in text and not re.findall(ONLY_ON_SCREEN, text)
    return text


def test_a_sheet_prints_as_an_exam_with_the_answers_to_the_numbers_on_it(browser, site):
    questions = answering.parts_of(sheets.read("exercises", LESSONS["01"].stem))
    with visit(browser, site.as_uri(), f"exercises/{LESSON}", "phone") as (page, _):
        form = page.locator("form.question").first
        page.locator(".renew").first.tap()
        form.locator(".asked:focus").wait_for()
        answering.answer(form, rightly=False)
        answering.answer(page.locator("form.question").last, rightly=True)
        variants = [
            Variant(q, 2 if parts is questions[0] else 1) for parts in questions for q in parts
        ]
        hints = page.locator("summary", has_text="Hint").count()

        without = printed(page, "Print without answers")
        assert "Name:" in without and not re.search(r"Answer:[\dA-H]+\.|Hint\d", without)
        assert without.count("Answer:") == sum(not variant.options for variant in variants)
        opening = variants[0].fill(variants[0].question.text).partition("$")[0]
        assert squeezed(markdown.to_soup(opening).get_text()) in without

        answered = printed(page, "Print with answers")
        answers = re.findall(r"Answer:(-?\d+(?:\.\d+)?|[A-H]+)\.", answered)
        assert answers == [variant.shown_answer for variant in variants]
        assert len(re.findall(r"Hint\d", answered)) == hints > 0
        page.emulate_media(media="print")
        assert page.locator(".room:visible").count() > page.locator(".question .room").count()


def test_a_lesson_prints_with_its_guesses_answered_or_not(browser, site):
    sources = (cell.source for cell in notebook_files.read(LESSONS["01"]).cells)
    found = list(filter(None, map(guesses.parse, sources)))
    with visit(browser, site.as_uri(), LESSON, "desktop", color_scheme="dark") as (page, _):
        page.locator(".guess .option").first.click()
        captions = page.locator(".bayeslab-caption").all_text_contents()
        for button, count in [("with answers", len(found)), ("without answers", 0), (None, 1)]:
            text = printed(page, button)
            answers = re.findall(r"Theansweris([A-Z])\.", text)
            assert answers == [guess.answer for guess in found[:count]]
            assert all(squeezed(f"{k}.{words}") in text for k, words in found[0].options.items())
            assert all(squeezed(words) in text for words in captions) and "Name:" not in text
