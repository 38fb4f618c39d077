"""The front page, the search and the dark theme, on the whole course's site."""

import io
import re

import nbformat
import numpy as np
import pytest
from PIL import Image

from bayeslab_draw import style
from support.jupyterlab_driver import LiveExplorer
from support.lessons import LESSONS
from support.site_driver import SCREENS, confined, serious_findings, visit


def address(number):
    return LESSONS[number].with_suffix(".html").name


def test_on_a_phone_the_picture_answers_a_finger_and_start_is_in_view(browser, site, server):
    with visit(browser, server.home, "index.html", "phone", color_scheme="dark") as (page, asked):
        start = page.get_by_role("link", name="Start", exact=True)
        assert (
            sum(start.bounding_box()[side] for side in ("y", "height"))
            <= SCREENS["phone"]["height"]
        )
        explorer = LiveExplorer(page.locator(".welcome .bayeslab"))
        assert explorer.sliders.count() == 1
        width = explorer.sliders.bounding_box()["width"]
        for share in (0.95, 0.05):
            with explorer.redrawn():
                explorer.sliders.tap(position={"x": share * width, "y": 10})
        assert not any("/_python/" in url or "tex-svg" in url for url in asked)
        assert serious_findings(page) == []
        start.tap()
        page.wait_for_url(f"**/{address('00')}")


def test_each_lesson_has_a_card_with_its_question_and_opens_with_it(browser, site):
    with visit(browser, site.as_uri(), "index.html", "phone") as (page, _):
        for number, path in LESSONS.items():
            notebook = nbformat.read(path, 4)
            opening = notebook.cells[0].source
            card = page.locator(f".card[data-lesson='{notebook.metadata.bayeslab.id}']")
            question = re.search(r"\n\*\*(.*?\?)\*\*", opening)[1].replace("*", "")
            assert card.locator(".card-question").inner_text() == question
            minutes = re.search(r"\d+", card.locator(".card-minutes").inner_text())[0]
            assert f"About {minutes} minutes" in opening
            assert card.locator("img").count() == any(c.get("outputs") for c in notebook.cells)
            part = card.locator("xpath=ancestor::section[1]//h2").inner_text()
            assert part == ("Part I" if number <= "07" else "Part II")
        card = page.locator(".card", has_text="Bayes' rule")
        question = card.locator(".card-question").inner_text()
        card.tap(position={"x": 40, "y": 40})  # on its picture
        page.wait_for_url(f"**/{address('01')}")
        assert page.locator("article h1 + p").inner_text() == question
        assert not page.locator(".cell_input", has_text="written_for").is_visible()


def test_the_text_and_the_main_control_do_not_wait_for_the_formulae(browser, site, server):
    with confined(browser, server.home, "phone", service_workers="block") as (context, _):
        page, held = context.new_page(), []
        page.route("**/_maths/*", lambda route: held.append(route))
        with page.expect_request("**/_maths/*"):
            page.goto(f"{server.home}/{address('01')}")
        page.locator(".explorer.is-live").first.scroll_into_view_if_needed()
        explorer = LiveExplorer(page.locator(".bayeslab").first)
        with explorer.redrawn():
            explorer.sliders.first.press("End")
        assert page.locator(".lead").is_visible() and page.locator(".math svg").count() == 0
        held[0].abort()  # and if they never come, MathJax typesets them
        page.locator(".math svg").first.wait_for()


def test_search_puts_the_lesson_before_a_mention_and_shows_the_words(browser, site):
    with visit(browser, site.as_uri(), "index.html", "desktop") as (page, _):
        page.get_by_placeholder("Search the course").fill("prevalence")
        page.keyboard.press("Enter")
        first, box = page.locator("#search-results li").first, page.get_by_label("Words to search")
        assert first.locator("mark").first.inner_text() == "prevalence"
        topics = {"prevalence": "01", "Overfitting": "03", "naive bayes": "09", "adelie": "05"}
        topics |= {"Bayes' rule": "01", "version space": "02", "Occam’s razor": "11"}
        topics |= {"maximum likelihood": "04", "what is the Bayes risk?": "07", "ridge": "06"}
        topics |= {"regularization": "06"}
        found = {}
        for words in topics:
            box.fill(words)
            found[words] = first.locator("a").get_attribute("href")[:2]
        assert found == topics
        for words in ("zebra prior", "<img src=x> (\\", " "):
            box.fill(words)
            assert page.locator("#search-results li").count() == 0
        box.fill("cross-validation")
        first.locator("a").click()
        page.wait_for_url(f"**/{address('03')}#*")
        assert page.locator(":target").count() == 1
        page.go_back()
        assert "cross" in first.locator("mark").first.inner_text().lower()


def brightness(locator):
    """Of the background, and of the pixel that differs from it most."""
    pixels = np.asarray(Image.open(io.BytesIO(locator.screenshot())).convert("L")).astype(int)
    paper = np.median(pixels)
    return paper, pixels.flat[abs(pixels - paper).argmax()]


@pytest.mark.parametrize(
    ("system", "chosen"), [("dark", "auto"), ("light", "dark"), ("dark", "light")]
)
def test_pictures_follow_the_theme_and_print_light(browser, site, system, chosen):
    with visit(browser, site.as_uri(), address("01"), "desktop", color_scheme=system) as (page, _):
        page.evaluate("theme => document.body.dataset.theme = theme", chosen)
        still = page.locator(".panels img:visible").first
        still.evaluate("image => (image.loading = 'eager', image.decode())")
        for media, is_dark in (("screen", chosen != "light"), ("print", False)):
            page.emulate_media(media=media)
            for picture in (still, page.locator(".bayeslab-panel").first):
                paper, ink = brightness(picture)
                assert (paper < 40 and ink > 190) if is_dark else (paper > 240 and ink < 70)


def test_every_role_stands_out_from_dark_paper():
    def luminance(colour):
        levels = np.array(list(bytes.fromhex(colour[1:]))) / 255
        linear = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
        return linear @ [0.2126, 0.7152, 0.0722] + 0.05

    for role in style.LOOKS.keys() - {"faint"}:
        colour = style.DARK_COLOURS.get(role, style.LOOKS[role].colour)
        assert luminance(colour) / luminance(style.DARK_PAPER) >= 4.5, role
