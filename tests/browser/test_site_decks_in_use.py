"""A small deck with every kind of control: keys, drags, the presenter's view, a phone, a folder."""

import json
import re
import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image

from bayeslab_tools.course_settings import Settings
from bayeslab_tools.website import offline, pages, runtime
from bayeslab_tools.website.decks import page as deck_page
from support import deck_driver, site_driver
from support.deck_driver import go_to, place

pytestmark = pytest.mark.slow
expect = pytest.importorskip("playwright.sync_api").expect
NAME, IMAGE = Path("lectures/01_small.ipynb"), Path("images/a dot.png")
EXPLORER = """from bayeslab import *
def view(size, shape, count, spot, examples):
    panel = Panel(Axis("x", 0, 10), Axis("y", 0, 10), marks.points(*examples.T))
    last = "{:.0f},{:.0f}".format(*examples[-1])
    words = f"size={size} {shape} count={count:g} spot={spot[0]:.0f},{spot[1]:.0f} last={last}."
    return Picture(panel, caption=words)
explore(view, alt="Points.", size=Slider("size", [1, 2, 3, 4, 5], 1),
    shape=Choice("shape", ["round", "flat"], "round"), count=Number("count", 1, 0, 99),
    spot=Handle("spot", 2, 2), examples=Points("examples", [(9, 9)], can=["add", "move"]))"""
SLOW = {"timeout": site_driver.PATIENCE}


def cell(kind, source, make=new_markdown_cell, **metadata):
    return make(source, metadata={"slideshow": {"slide_type": kind}, **metadata})


CELLS = [
    cell("slide", "# Small &lt;deck&gt;", bayeslab={"minute": 0}),
    cell("slide", "## Question\n\nWhat is $x^2$? ![A dot](../images/a%20dot.png)"),
    cell("fragment", "It is a square.", tags=["answer"]),
    cell("notes", "Count $n$ hands."),
    cell("slide", "## Explorer", bayeslab={"minute": 10}),
    cell("-", EXPLORER, new_code_cell, jupyter={"source_hidden": True}),
    cell("slide", "## Overfull\n\n" + "\n".join(f"- Line {n}" for n in range(30))),
    cell("-", f"wide = '{'w' * 150}'", new_code_cell),
    cell("slide", "## Only an answer", tags=["answer"], bayeslab={"minute": 20}),
]


@pytest.fixture(scope="module")
def small(site, tmp_path_factory):
    """The site's scripts and Python, with this deck, and the same deck without reveal.js."""
    home = tmp_path_factory.mktemp("deck")
    course, built = home / "course", home / "site"
    for folder in ("_static", offline.FOLDER, runtime.FOLDER, runtime.REVEAL_FOLDER):
        shutil.copytree(site / folder, built / folder)
    for folder in (course / "lectures", built / "lectures", built / "images"):
        folder.mkdir(parents=True)
    Image.new("RGB", (40, 40), "blue").save(built / IMAGE)
    nbformat.write(new_notebook(cells=CELLS), course / NAME)
    lesson = (site / "01_bayes_rule.html").read_text("utf-8")
    python = json.loads(re.search('id="explorers-setup"[^>]*>(.*?)</script>', lesson)[1])["python"]
    notebook = pages.prepared(course, NAME, [NAME], built, python)
    reveal = next(built.glob(f"{runtime.REVEAL_FOLDER}/*")).relative_to(built).as_posix()
    settings = Settings(lecturer="<b>Dr $x$</b>")
    deck_page.write(notebook, NAME, [IMAGE], built, settings, reveal)
    deck_page.write(notebook, NAME.with_stem("02_plain"), [IMAGE], built, settings, None)
    return built


@pytest.fixture(scope="module")
def small_server(small):
    with site_driver.serve(small) as server:
        yield server


def visit(browser, home, screen="desktop", name="01_small", **options):
    address = f"lectures/{name}.html"
    return site_driver.visit(browser, home, address, screen, service_workers="block", **options)


def box_of(page, selector):
    """In one step, since the presenter's copy may be replaced between two."""
    return page.evaluate(
        "s => document.querySelector(s).getBoundingClientRect().toJSON()", selector
    )


def at(page, x, y, within="section.present"):
    """Where the point (x, y) of the figure is on the screen."""
    box = box_of(page, f"{within} .bayeslab-axes")
    return box["x"] + box["width"] * x / 10, box["y"] + box["height"] * (1 - y / 10)


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def says(page, words, within="section.present"):
    expect(page.locator(f"{within} .bayeslab-caption")).to_contain_text(words, **SLOW)


def open_presenter(page):
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    opened.value.set_viewport_size({"width": 1200, "height": 760})
    opened.value.wait_for_function(
        """() => {
            const width = s => document.querySelector(s)?.getBoundingClientRect().width;
            return innerWidth === 1200 && Math.abs(width('#now .slide') - width('#now .frame')) < 1;
        }"""
    )
    return opened.value


@pytest.fixture(scope="class")
def loaded(browser, small_server):
    with visit(browser, small_server.home) as (page, asked):
        deck_driver.wait_until_ready(page)
        page.context.set_offline(True)
        asked.clear()
        yield page
        assert [url for url in asked if not url.startswith(("data:", "blob:"))] == []


class TestWithPythonAndNoNetwork:
    @pytest.fixture
    def page(self, loaded):
        go_to(loaded, 3)
        loaded.get_by_role("button", name="Reset").click()
        says(loaded, "size=1 round count=1 spot=2,2 last=9,9.")
        return loaded

    @pytest.mark.parametrize("width, height", [(800, 600), (1920, 1080)])
    def test_a_drag_ends_under_the_pointer_at_any_scale(self, page, width, height):
        deck_driver.resize(page, width, height)
        page.mouse.move(*at(page, 2, 2))
        page.mouse.down()
        page.mouse.move(*at(page, 7, 5), steps=3)
        says(page, "spot=7,5")
        grip = page.locator(".bayeslab-grip").bounding_box()
        middle = grip["x"] + grip["width"] / 2, grip["y"] + grip["height"] / 2
        assert middle == pytest.approx(at(page, 7, 5), abs=3)
        page.mouse.up()
        page.mouse.click(*at(page, 1, 8))
        says(page, "last=1,8")
        drag(page, at(page, 1, 8), at(page, 4, 3))
        says(page, "last=4,3")

    def test_a_clicker_turns_the_slide_after_any_control_and_moves_none(self, page):
        uses = {
            "size=3": lambda: page.locator("[type=range]").click(),
            "flat": lambda: page.get_by_role("button", name="flat").click(),
            "spot=5,5": lambda: drag(page, at(page, 2, 2), at(page, 5, 5)),
            "last=1,8": lambda: page.mouse.click(*at(page, 1, 8)),
            "count=7": lambda: page.get_by_role("spinbutton").fill("7"),
        }
        keys = ["ArrowRight", "Space", "ArrowDown", "ArrowRight", "PageDown"]
        for (words, use), key in zip(uses.items(), keys):
            use()
            page.keyboard.press(key)
            assert place(page) == (4, 0), words
            page.keyboard.press("ArrowLeft")
            says(page, words)
        says(page, "size=3 flat count=7 spot=5,5 last=1,8.")

    def test_a_control_can_still_be_moved_by_keys(self, page):
        page.locator("[type=range]").click()
        page.keyboard.press("Shift+ArrowRight")
        says(page, "size=4")
        for key in ("Tab", "Shift+Tab", "ArrowRight"):
            page.keyboard.press(key)
        says(page, "size=5")
        page.keyboard.press("Escape")
        page.keyboard.press("ArrowRight")
        assert place(page) == (4, 0)

    def test_the_presenter_sees_and_works_the_rooms_explorer(self, page):
        page.get_by_role("button", name="flat").click()
        presenter = open_presenter(page)
        says(presenter, "flat", "#now")
        drag(presenter, at(presenter, 2, 2, "#now"), at(presenter, 6, 4, "#now"))
        says(page, "spot=6,4")
        says(presenter, "spot=6,4", "#now")
        presenter.mouse.click(*at(presenter, 1, 8, "#now"))
        says(presenter, "last=1,8", "#now")
        slider = box_of(presenter, "#now [type=range]")
        presenter.mouse.click(slider["x"] + 0.75 * slider["width"], slider["y"] + 5)
        says(page, "size=4")
        expect(presenter.locator("#now [type=range]")).to_have_value("3", **SLOW)
        presenter.keyboard.press("PageUp")
        expect(presenter.locator("#notes")).to_contain_text("hands", **SLOW)
        assert place(page) == (2, 1) and presenter.locator("#notes mjx-container > svg").count()
        presenter.wait_for_function("document.querySelector('#now img').naturalWidth === 40")
        assert presenter.workers == [] and len(page.workers) == 1
        presenter.close()


class TestFromAFolder:
    @pytest.fixture
    def page(self, browser, small):
        with visit(browser, small.as_uri()) as (page, _):
            deck_driver.wait_until_ready(page)
            yield page

    def test_jumps_a_black_screen_and_a_reload_keep_the_place(self, page):
        assert "only each explorer's main control" in page.inner_text("#readiness")
        assert page.title() == "Small <deck> · Bayesian learning"
        assert page.text_content(".byline") == "Bayesian learning · <b>Dr $x$</b>"
        for key in ("PageDown", "PageDown", "F5", "Escape", ".", "PageDown"):
            page.keyboard.press(key)
        assert place(page) == (2, 1) and page.locator(".pause-overlay").is_hidden()
        page.reload()
        deck_driver.wait_until_ready(page)
        assert place(page) == (2, 1)
        page.keyboard.press("g")
        page.get_by_role("button", name="Explorer").click()
        page.locator("[type=range]").click()
        says(page, "size=3")
        deck_driver.resize(page, 1280, 720)
        go_to(page, 4)
        assert deck_driver.look(page)["faults"] == []  # overfull, and yet nothing is cut off
        assert site_driver.serious_findings(page) == []

    def test_the_presenters_clock_follows_the_plan_and_outlasts_a_reload(self, page):
        presenter = open_presenter(page)
        presenter.keyboard.press("PageDown")
        expect(presenter.locator("#pace")).to_have_text("On time", **SLOW)
        expect(presenter.locator("#next .answer")).to_be_visible(**SLOW)
        assert presenter.locator("#now .answer").is_hidden()
        go_to(presenter, 5)
        expect(presenter.locator("#pace")).to_have_text(re.compile(r"1\d min ahead"), **SLOW)
        presenter.evaluate("{ const now = Date.now; Date.now = () => now() + 30 * 60000; } 0")
        page.reload()
        deck_driver.wait_until_ready(page)
        presenter.keyboard.press("Home")
        expect(presenter.locator("#pace")).to_have_text(re.compile(r"2\d min behind"), **SLOW)
        assert place(page) == (1, 0)
        page.close()
        expect(presenter.locator("#state")).to_contain_text("out of date", **SLOW)


def test_a_phone_reads_a_column_turns_and_prints_without_fetching_python(browser, small_server):
    with visit(browser, small_server.home, "phone") as (page, asked):
        page.wait_for_selector("html.is-drawn")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        answer = page.get_by_text("It is a square.")
        assert answer.is_hidden() and page.locator("h2", has_text="Only an answer").is_hidden()
        page.get_by_role("button", name="Show the answer").first.tap()
        assert answer.is_visible() and answer.bounding_box()["height"] > 20
        texts = [each.extract_text() for each in deck_driver.pdf_pages(page, "Without answers")]
        assert len(texts) == 4 and "square" not in texts[1] and "Line 29" in texts[3]
        assert "size=1" in texts[2] and "hands" not in "".join(texts)
        third = page.locator("section.slide").nth(2)
        third.evaluate("slide => slide.scrollIntoView()")
        page.wait_for_function(f"location.hash === '#/{third.get_attribute('id')}'")
        page.set_viewport_size({"width": 740, "height": 360})
        page.wait_for_selector(".reveal.ready")
        assert place(page) == (3, 0)
        page.keyboard.press("PageDown")
        page.set_viewport_size({"width": 360, "height": 740})
        expect(page.locator("h2", has_text="Overfull")).to_be_in_viewport(**SLOW)
        assert [url for url in asked if runtime.FOLDER in url] == []


def test_without_reveal_the_clicker_still_shows_each_slide_and_answer(browser, small):
    with visit(browser, small.as_uri(), name="02_plain") as (page, _):
        deck_driver.wait_until_ready(page)
        answer = page.get_by_text("It is a square.")
        page.keyboard.press("PageDown")
        assert answer.is_hidden()
        page.keyboard.press("PageDown")
        assert answer.is_visible()
        page.keyboard.press("PageDown")
        box = page.locator("section.slide").nth(2).bounding_box()
        assert (box["y"], box["width"]) == pytest.approx((0, 1400), abs=20)


def test_python_that_fails_to_load_is_said_and_the_slides_still_turn(browser, small):
    with site_driver.serve(small) as server:
        server.broken.append(f"/{runtime.FOLDER}/")
        with visit(browser, server.home, tolerated="") as (page, _):
            page.wait_for_selector("html.is-drawn[data-readiness=failed]")
            assert "Python did not load" in page.inner_text("#readiness")
            assert page.locator("#readiness button").is_visible()
            page.keyboard.press("End")
            assert place(page) == (5, 0)
