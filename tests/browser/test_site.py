"""The website's pages, in Chromium, on a phone, a desktop and paper, opened from the disk."""

import functools
import io
import re
from urllib.parse import parse_qs, unquote, urlsplit

import nbformat
import pytest

from bayeslab_tools.handout import contents
from support.jupyterlab_driver import LiveExplorer
from support.lessons import LESSONS, NOTEBOOKS
from support.site_driver import SCREENS, serious_findings, visit

NAMES = [name for name in contents.files(NOTEBOOKS, solutions=True) if name.suffix == ".ipynb"]
NAMES = [name for name in NAMES if name.parent.name != "lectures"]  # a deck is not a page
PAGES = ["index.html", "running.html", "search.html", "exercises/practice.html"]
PAGES += [name.with_suffix(".html").as_posix() for name in NAMES]
FIRST_LESSON = LESSONS["01"].with_suffix(".html").name
MATHS_PROBLEMS = r"""() => {
    const failed = '[data-mml-node="merror"], [data-mml-node="mtext"][fill="red"]';
    const prose = document.body.cloneNode(true);
    const quoted = 'mjx-container, code, pre, script, style, .cell_output, svg';
    prose.querySelectorAll(quoted).forEach(node => node.remove());
    return [...document.querySelectorAll(failed)].map(node => node.closest('.math').outerHTML)
        .concat(prose.textContent.match(/.{0,30}(\$|\\[a-zA-Z([]).{0,30}/g) ?? []);
}"""


def unfold(page):
    page.evaluate(
        """async () => {
            document.querySelectorAll('details').forEach(fold => fold.open = true);
            for (const _ of [1, 2, 3, 4]) await new Promise(requestAnimationFrame);
            const shown = [...document.images].filter(image => image.offsetParent);
            await Promise.all(shown.map(image => (image.loading = 'eager', image.decode())));
        }"""
    )


def demand_published(site, name):
    if name.startswith("solutions/") and not (site / "solutions").exists():
        pytest.skip("this build has no solutions")


@functools.cache
def parsed(path):
    return pytest.importorskip("bs4").BeautifulSoup(path.read_bytes(), "html.parser")


# A solutions page is its sheet's, with code and working filled in.
@pytest.mark.parametrize("name", [n for n in PAGES if not re.match("solutions/(?!0[17])", n)])
def test_a_page_is_typeset_fits_each_screen_and_is_accessible(browser, site, name):
    demand_published(site, name)
    with visit(browser, site.as_uri(), name, "phone") as (page, requests):
        assert page.locator("details[open]").count() == 0
        for alt in page.locator(".panels picture:first-child img").evaluate_all(
            "images => images.map(image => image.alt)"
        ):
            assert len(alt.split()) >= 8
        for size in SCREENS.values():
            page.set_viewport_size(size)
            unfold(page)
            assert page.evaluate(MATHS_PROBLEMS) == []
            assert page.locator(".math:not(:has(svg))").count() == 0
            assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
            scales = page.locator(".panels img:visible").evaluate_all(
                "images => images.map(image => image.clientWidth / image.naturalWidth)"
            )
            if scales:  # tick labels are 22 pixels high in the image
                assert 22 * sorted(scales)[len(scales) // 2] >= 8
        assert not any("tex-svg" in url for url in requests)  # every formula was ready-made
        # The frame round a page differs with the screen, and is the same on every page.
        for size in reversed(SCREENS.values()) if name in PAGES[:6] else [SCREENS["phone"]]:
            page.set_viewport_size(size)
            unfold(page)
            assert serious_findings(page) == []


@pytest.mark.parametrize(
    ("name", "scheme"),
    [(FIRST_LESSON, "light"), (FIRST_LESSON, "dark"), ("search.html?q=prior", "dark")],
)
def test_both_themes_have_enough_contrast_in_code_too(browser, site, name, scheme):
    with visit(browser, site.as_uri(), name, "phone", color_scheme=scheme) as (page, _):
        unfold(page)
        assert serious_findings(page, code_colours=True) == []


@pytest.mark.parametrize("name", PAGES)
def test_no_link_or_frame_is_dead(site, name):
    demand_published(site, name)
    path = site / name
    for key in ("href", "src", "srcset"):
        for node in parsed(path).select(f"[{key}]:not(use)"):
            address = urlsplit(node[key])
            if address.scheme:
                assert node.name == "a" or address.scheme == "data", node
                continue
            target = (path.parent / unquote(address.path)).resolve() if address.path else path
            assert target.is_file() and target.is_relative_to(site), node
            for notebook in parse_qs(address.query).get("path", []):
                assert (site / "jupyter/files" / notebook).is_file(), node
            if address.fragment:
                assert parsed(target).find(id=unquote(address.fragment)), node


@pytest.mark.parametrize("name", PAGES)
def test_no_page_tells_its_reader_to_press_jupyters_keys(site, name):
    demand_published(site, name)
    text = parsed(site / name).article.get_text()  # which leaves out scripts
    told = r"Shift\+Enter|Run All|make lab|Double-click|[Rr]un (?:each|this|that|the) (?:cell|ask)"
    assert re.findall(told, text) == []


@pytest.mark.parametrize("name", NAMES, ids=str)
def test_a_page_has_all_of_its_notebooks_figures_and_folds_and_offers_the_file(site, name):
    demand_published(site, name.as_posix())
    article = parsed(site / name.with_suffix(".html")).article
    cells = nbformat.read(NOTEBOOKS / name, 4).cells
    shown = [cell for cell in cells if not cell.source.startswith("check(")]
    bundles = [output.get("data", {}) for cell in shown for output in cell.get("outputs", [])]
    pictures = [bundle["text/plain"] for bundle in bundles if "image/png" in bundle]
    if name.parent.name != "exercises":  # a sheet stores no outputs: its page has its questions'
        assert len(article.select(".panels")) == len(pictures)
    explorers = [text.partition("\n")[2] for text in pictures if text.startswith("Explorer")]
    captions = [caption.text for caption in article.select(".cell_output p.caption")]
    assert [caption for caption in captions if caption in explorers] == explorers
    folds = sum(cell.source.count("<details>") for cell in cells if cell.cell_type == "markdown")
    assert len(article.select("details:not(.hide, .working)")) == folds
    download = site / name.parent / unquote(article.select_one("a[download]")["href"])
    sources = [
        cell.source for cell in cells if "notes" not in cell.metadata.get("slideshow", {}).values()
    ]
    assert [cell.source for cell in nbformat.read(download, 4).cells] == sources
    assert parsed(site / "index.html").select_one(f'a[download][href="{name.as_posix()}"]')


@pytest.mark.parametrize(
    ("number", "screen"), [("01", "phone"), ("03", "desktop"), ("07", "phone"), ("13", "phone")]
)
def test_from_a_folder_each_main_control_works_and_the_page_says_what_the_rest_need(
    browser, site, number, screen
):
    name = LESSONS[number].with_suffix(".html").name
    with visit(browser, site.as_uri(), name, screen) as (page, requests):
        scripts = [url for url in requests if "/_figures/" in url and url.endswith(".js")]
        # The opening frames, and the others of the first explorer, which a reader meets first.
        assert len(scripts) <= page.locator(".explorer").count() + 1
        for box in page.locator(".explorer").all():
            explorer = LiveExplorer(box.locator(".bayeslab"))
            main = (explorer.sliders if explorer.sliders.count() else explorer.grips).first
            if main.count():
                opening = explorer.frame()
                at_start = main.evaluate(
                    "n => (n.value ?? n.ariaValueNow) === (n.min ?? n.ariaValueMin)"
                )
                with explorer.redrawn():
                    main.press("End" if at_start else "Home")
                explorer.reset()
                page.wait_for_function(
                    f"([node, frame]) => ({explorer.LAYERS})(node) === frame",
                    arg=[explorer.node.element_handle(), opening],
                )
            if explorer.sliders.count() > 1:
                before = explorer.sliders.nth(1).input_value()
                explorer.nudge(1)
                note = box.locator(".limit.is-met")
                assert "controls need" in note.inner_text() and note.is_visible()
                assert explorer.sliders.nth(1).input_value() == before
            tops = {panel.bounding_box()["y"] for panel in box.locator(".bayeslab-panel").all()}
            assert len(tops) == (box.locator(".bayeslab-panel").count() if screen == "phone" else 1)
        assert not any("/_python/" in url for url in requests)
        for link in page.locator(".open-link").all():
            assert link.get_attribute("href").endswith("running.html#from-a-memory-stick")


def test_on_a_phone_the_controls_and_the_caption_stay_in_view_and_code_wraps(browser, site):
    name = LESSONS["03"].with_suffix(".html").name
    with visit(browser, site.as_uri(), name, "phone") as (page, _):
        tall = page.locator(".explorer:has(.bayeslab-panel + .bayeslab-panel)").first
        header = page.locator(".mobile-header").bounding_box()["height"]
        for to in (200, -100):
            tall.evaluate(
                f"""node => scrollBy(
                    {{top: node.getBoundingClientRect().top - {to}, behavior: 'instant'}})"""
            )
            for part in (".bayeslab-controls", ".bayeslab-caption"):
                box = tall.locator(part).bounding_box()
                assert header - 2 <= box["y"] <= SCREENS["phone"]["height"] - box["height"] + 1
        unfold(page)
        hidden = page.locator(".cell pre").evaluate_all(
            "blocks => blocks.map(block => block.scrollWidth - block.clientWidth)"
        )
        assert hidden and max(hidden) == 0


def test_the_revision_formulas_print_on_three_pages_before_the_glossary(browser, site):
    pypdf, name = pytest.importorskip("pypdf"), LESSONS["14"].with_suffix(".html").name
    with visit(browser, site.as_uri(), name, "desktop") as (page, _):
        pages = pypdf.PdfReader(io.BytesIO(page.pdf(format="A4"))).pages
    first = "".join("".join(each.extract_text().split()) for each in pages[:3])
    assert "Moderatedoutput" in first


def test_a_long_formula_breaks_on_a_phone_and_is_whole_again_with_room(browser, site):
    name = LESSONS["01"].with_suffix(".html").name
    with visit(browser, site.as_uri(), name, "phone") as (page, _):
        odds = page.locator(".displayed[data-lines*='underbrace']").first
        assert odds.locator(".lines").is_visible() and not odds.locator(".whole").is_visible()
        assert odds.evaluate("node => node.scrollWidth <= node.clientWidth")
        page.set_viewport_size(SCREENS["desktop"])
        odds.locator(".whole svg").first.wait_for()
        assert not odds.locator(".lines").is_visible()
