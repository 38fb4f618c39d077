"""Guesses, forms, practice and progress, by touch and by keyboard, and after a reload."""

import contextlib
from pathlib import Path

import pytest

from bayeslab_tools import guesses, notebook_files
from bayeslab_tools.website import markdown
from bayeslab_tutor.questions import Variant
from support import answering, lite_driver, sheets
from support.answering import answer
from support.lessons import LESSONS
from support.site_driver import confined, serious_findings, serve, visit, wait_until_ready

expect = pytest.importorskip("playwright.sync_api").expect
LESSON = f"{LESSONS['01'].stem}.html"
SHEET, PRACTICE = f"exercises/{LESSON}", "exercises/practice.html"
SOURCES = [cell.source for cell in notebook_files.read(LESSONS["01"]).cells]
GUESS = next(filter(None, map(guesses.parse, SOURCES)))
WRONG = next(iter(GUESS.tempting))
PARTS = answering.parts_of(sheets.read("exercises", LESSONS["01"].stem))
TWO_PARTS = next(parts for parts in PARTS if len(parts) == 2 and not parts[0].options)
REFUSALS = {
    "blocked": """Object.defineProperty(window, 'localStorage',
        {get() { throw new DOMException('no', 'SecurityError'); }})""",
    "full": """for (let size = 2 ** 23, n = 0; size >= 1; )
        try { localStorage.setItem(n++, 'x'.repeat(size)); } catch { size >>= 1; }""",
}


@pytest.fixture(autouse=True)
def patience():
    expect.set_options(timeout=60_000)


def plain(source):
    return markdown.to_soup(source).get_text().strip()


def form_of(page, question):
    return page.locator(f"form[data-part='{question.id}']")


def go(page, site, name):
    page.goto(f"{site.as_uri()}/{name}")
    page.evaluate("document.documentElement.style.scrollBehavior = 'auto'")  # or each tap waits
    return page


def press(page, name):
    page.get_by_role("button", name=name).tap()


def play(page, is_right):
    """Finish the round. Return the id of each question's numbers, by its lesson and its own id."""
    met = {}
    while not page.locator(".outcome").is_visible():
        forms = page.locator(".dealt form")
        ids = forms.first.evaluate("form => ({...form.dataset})")
        lesson = page.locator(".dealt > .aside a").get_attribute("href")
        question = (Path(lesson).stem, ids["question"])
        assert question not in met
        met[question] = ids["variant"]
        answer(forms, is_right(len(met), question))
        page.locator(".next").dispatch_event("click")
    return met


def findings(page):
    """Of axe-core, in both themes. Only what answers is kept: test_site.py checks the rest."""
    page.evaluate(
        """() => {
            const ours = document.querySelectorAll('.guess, section > .question:has([data-tone])');
            if (ours.length) document.querySelector('article').replaceChildren(...ours);
        }"""
    )
    found = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        page.evaluate("document.getAnimations().forEach(animation => animation.finish())")
        found += serious_findings(page)
    return found


def test_a_guess_commits_explains_and_is_remembered(browser, site):
    with visit(browser, site.as_uri(), LESSON, "phone") as (page, _):
        other = go(page.context.new_page(), site, LESSON)
        box = page.locator(".guess").first
        assert plain(GUESS.why) not in box.inner_text()
        box.locator(f"[value={WRONG}]").tap()
        box.locator(f"[value={GUESS.answer}]").tap(force=True)  # too late
        for tab in (page, other):
            expect(tab.locator(".guess .feedback").first).to_contain_text(f"You chose {WRONG}. Not")
        other.close()
        page.reload()
        said = box.locator(".feedback").inner_text()
        assert said.index(plain(GUESS.tempting[WRONG])) < said.index(plain(GUESS.why))
        second = page.locator(".guess").nth(1)
        second.locator(f"[value={second.get_attribute('data-answer')}]").press("Enter")
        expect(second.locator(".feedback")).to_contain_text("That is right.")
        expect(second.locator("[aria-pressed=true]")).to_be_focused()
        expect(page.locator(".sidebar-tree .current-page a")).to_have_attribute("data-done", "some")
        wait_until_ready(page)
        assert findings(page) == []


def test_with_no_script_guesses_and_questions_are_text_with_a_folded_answer(browser, site):
    with confined(browser, site.as_uri(), "phone", java_script_enabled=False) as (context, _):
        box = go(context.new_page(), site, LESSON).locator(".guess").first
        assert all(plain(text) in box.inner_text() for text in GUESS.options.values())
        assert plain(GUESS.why) not in box.inner_text()
        box.locator("summary").press("Enter")
        assert all(plain(t) in box.inner_text() for t in [GUESS.why, *GUESS.tempting.values()])
        form = form_of(go(box.page, site, SHEET), TWO_PARTS[0])
        assert form.locator("button:visible, input:visible").count() == 0
        form.locator("summary").press("Enter")
        assert f"Answer: {Variant(TWO_PARTS[0], 1).shown_answer}." in form.inner_text()


def test_a_warm_up_diagnoses_and_brings_new_numbers_from_a_folder(browser, site):
    with visit(browser, site.as_uri(), SHEET, "phone") as (page, requests):
        assert not [url for url in requests if "_questions/" in url]
        other = go(page.context.new_page(), site, SHEET)
        first, second = (form_of(page, part) for part in TWO_PARTS)
        box, feedback = first.locator("input"), first.locator(".feedback")
        box.tap()
        for key in ("minus", "open bracket", "decimal point", "5", "divided by", "2"):
            page.keyboard.type(key) if key.isdigit() else press(first, key)
        expect(box).to_be_focused()
        press(first, "Check")
        expect(feedback).to_contain_text("cannot be checked")
        press(first, "close bracket")
        expect(feedback).to_be_empty()  # the verdict was about other text
        press(first, "Check")
        expect(feedback).to_contain_text("Your answer comes to -0.25.")

        press(second, "New numbers")
        expect(first.locator(".asked")).to_be_focused()
        expect(box).to_have_value("")
        variant = Variant(TWO_PARTS[0], 2)
        slip = str(variant.call(variant.question.mistakes[0]["name"]))
        box.fill(slip)
        box.press("Enter")
        expect(feedback).to_contain_text(plain(variant.judge(slip).message)[:20])
        second.locator("input").fill(Variant(TWO_PARTS[1], 2).shown_answer)
        second.locator("input").press("Enter")
        page.reload()
        for tab in (page, other):
            expect(form_of(tab, TWO_PARTS[0]).locator("input")).to_have_value(slip)
            expect(form_of(tab, TWO_PARTS[0]).locator(".feedback")).to_contain_text("Not yet.")
            expect(form_of(tab, TWO_PARTS[1]).locator(".feedback")).to_contain_text("Correct.")
            expect(form_of(tab, TWO_PARTS[1]).locator(".working p").first).to_be_visible()
        other.close()

        choice = page.locator("form:has([type=checkbox])").first
        choice.locator("input").first.press("Space")
        choice.locator("input").first.press("Enter")
        expect(choice.locator(".feedback")).to_contain_text("Not yet.")
        expect(page.locator("form .math:not([data-typeset])")).to_have_count(0)
        assert not [url for url in requests if "tex-svg" in url or "/_python/" in url]
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert findings(page) == []


def test_practice_deals_ten_and_brings_back_the_wrong_ones_with_new_numbers(browser, site):
    with visit(browser, site.as_uri(), PRACTICE, "phone") as (page, requests):
        press(page, "Start")
        expect(page.locator(".picking .feedback")).to_contain_text("Pick at least one")
        for at in range(3):
            page.locator("[name=sheet]").nth(at).tap()
        assert findings(page) == []
        press(page, "Start")
        other = go(page.context.new_page(), site, PRACTICE)
        form = page.locator(".dealt form").first
        answer(page.locator(".dealt form"), rightly=False)
        assert findings(page) == []
        shown = form.get_attribute("data-variant")
        page.reload()
        expect(page.locator(".next")).to_have_text("Next question")
        for tab in (page, other):
            expect(tab.locator(".dealt form").first).to_have_attribute("data-variant", shown)
            expect(tab.locator(".dealt .feedback").first).to_contain_text("Not yet.")
        first = play(page, lambda place, _: place > 3)
        for tab in (page, other):
            expect(tab.locator(".outcome h2")).to_have_text("7 of 10 right at the first try")
        other.close()
        assert findings(page) == []
        picked = {name: sheets.read("exercises", name) for name in sheets.SHEETS[:3]}
        pool = {
            (name, parts[0].id): parts[0]
            for name, sheet in picked.items()
            for parts in answering.parts_of(sheet)
        }
        missed = list(first)[:3]

        press(page, "Another round")
        second = play(page, lambda _, question: question != missed[0])
        assert len(second) == 10 and {*first, *second} <= set(pool)
        assert set(missed) <= set(second)
        assert all(first[q] != second[q] for q in missed if pool[q].givens)
        press(page, "Pick other lessons")
        expect(page.locator(".progress-summary")).to_contain_text("1 question to try again")
        assert not [url for url in requests if "tex-svg" in url]


def test_the_contents_show_what_is_done_until_it_is_cleared(browser, site):
    with confined(browser, site.as_uri(), "phone") as (context, _):
        page = go(context.new_page(), site, LESSON)
        front = go(page.context.new_page(), site, "index.html")
        card = front.locator(f".card:has(a[href='{LESSON}'])")
        count = page.locator(".guess").count()
        for box in page.locator(".guess").all():
            box.locator(".option").first.tap()
        expect(card.locator(".card-progress")).to_have_text(f"{count} of {count} guesses made")
        expect(card).to_have_attribute("data-done", "some")
        go(page, site, SHEET)
        form_of(page, TWO_PARTS[0]).locator("summary").tap()  # a look at the working
        answer(page.locator("form.question"), rightly=True)
        expect(card).to_contain_text(
            f"{len(PARTS) - 1} of {len(PARTS)} questions right, 1 to try again"
        )
        press(form_of(page, TWO_PARTS[1]), "New numbers")
        expect(form_of(page, TWO_PARTS[0]).locator("input")).to_have_value("")
        answer(form_of(page, TWO_PARTS[0]), rightly=True)
        expect(card).to_have_attribute("data-done", "all")
        expect(front.locator(".card[data-done]")).to_have_count(1)

        front.evaluate("localStorage.setItem('bayeslab-answers 1 /other/ round', '1')")
        front.once("dialog", lambda dialog: dialog.accept())
        press(front, "Clear my answers")
        expect(front.locator("[data-done]")).to_have_count(0)
        expect(page.locator(".feedback[data-tone]")).to_have_count(0)
        left = front.evaluate("Object.keys(localStorage).filter(key => key.includes('answers'))")
        assert left == ["bayeslab-answers 1 /other/ round"]


@contextlib.contextmanager
def small_course(browser, small_sites):
    """A page, and the server. Its sheet has a question with numbers, and then a choice."""
    with (
        serve(small_sites[0]) as server,
        confined(browser, server.home, "phone", service_workers="block") as (context, _),
    ):
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(str(error)))
        yield page, server
    assert faults == []


def page_of(server, notebook):
    return f"{server.home}/{notebook.replace('.ipynb', '.html')}"


def answer_wrongly_then_start_a_round(page, server):
    page.goto(page_of(server, lite_driver.SHEET))
    answer(page.locator("form.question").first, rightly=False)
    page.goto(f"{server.home}/{PRACTICE}")
    press(page, "Pick all")
    press(page, "Start")


def test_answers_and_a_round_follow_a_renumbered_sheet(browser, small_sites):
    with small_course(browser, small_sites) as (page, server):
        answer_wrongly_then_start_a_round(page, server)
        press(page, "Skip")
        shown = page.locator(".dealt form").get_attribute("data-variant")
        server.site = small_sites[1]
        page.route("**/*.js*", lambda route: route.continue_())  # so that no cache is used
        page.goto(page_of(server, lite_driver.RENAMED_SHEET))
        expect(page.locator("form.question input").first).to_have_value("987654")
        page.goto(f"{server.home}/{PRACTICE}?again")
        expect(page.locator(".round h2")).to_have_text("Question 2 of 2")
        expect(page.locator(".dealt form")).to_have_attribute("data-variant", shown)


@pytest.mark.parametrize(
    "change",
    [
        """text.replaceAll(/"variant":"\\w+"/g, '"variant":"of other numbers"')
            .replace('"dealt":[', '"dealt":["a withdrawn question",')""",
        """/result|seen/.test(key) ? text.slice(0, 5) : '{"dealt": 3, "answers": null}'""",
    ],
    ids=["changed question", "damaged"],
)
def test_a_record_that_no_longer_fits_is_passed_over(browser, small_sites, change):
    with small_course(browser, small_sites) as (page, server):
        answer_wrongly_then_start_a_round(page, server)
        answer(page.locator(".dealt form"), rightly=False)
        page.evaluate(
            f"Object.entries(localStorage).forEach(([key, text]) => localStorage[key] = {change})"
        )
        page.reload()
        if "withdrawn" not in change:  # the round is lost
            press(page, "Pick all")
            press(page, "Start")
        expect(page.locator(".round h2")).to_have_text("Question 1 of 2")
        expect(page.locator(".dealt .feedback")).to_be_empty()
        assert len(play(page, lambda *_: True)) == 2
        page.goto(page_of(server, lite_driver.SHEET))
        expect(page.locator("form.question input").first).to_have_value("")
        answer(page.locator("form.question").first, rightly=True)


@pytest.mark.parametrize("refusal", REFUSALS)
def test_a_round_works_with_no_storage_and_the_page_says_so(browser, small_sites, refusal):
    with confined(browser, small_sites[0].as_uri(), "phone") as (context, _):
        page = context.new_page()
        page.add_init_script(REFUSALS[refusal])
        press(go(page, small_sites[0], PRACTICE), "Pick all")
        press(page, "Start")
        answer(page.locator(".dealt form"), rightly=False)
        expect(page.locator(".dealt .feedback")).to_contain_text("blocked or full")
        assert len(play(page, lambda place, _: place == 2)) == 2
        expect(page.locator(".outcome h2")).to_have_text("1 of 2 right at the first try")


def test_a_question_that_does_not_arrive_can_be_asked_for_again(browser, small_sites):
    with small_course(browser, small_sites) as (page, server):
        server.broken.append("/_questions/")
        page.goto(page_of(server, lite_driver.SHEET))
        form = page.locator("form.question").first
        answer(form, rightly=True)  # the first numbers need no other file
        press(form, "New numbers")
        expect(form.locator(".feedback")).to_contain_text("did not load")
        page.goto(f"{server.home}/{PRACTICE}")
        press(page, "Pick all")
        press(page, "Start")
        expect(page.locator(".dealt")).to_contain_text("did not load")
        server.broken.clear()
        press(page, "Try again")
        answer(page.locator(".dealt form"), rightly=True)
