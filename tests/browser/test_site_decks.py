"""The shipped decks, from the site: by clicker alone with no network, and as PDFs."""

import re

import nbformat
import pytest

from support import deck_driver, site_driver
from support.lessons import NOTEBOOKS

pytestmark = pytest.mark.slow
DECKS = sorted((NOTEBOOKS / "lectures").glob("*.ipynb"))


def kind(cell):
    return cell.metadata.get("slideshow", {}).get("slide_type")


def slides_in(path):
    """The cells that each slide shows, read from the notebook without the site's code."""
    slides = []
    for cell in nbformat.read(path, 4).cells:
        if kind(cell) == "slide":
            slides.append([])
        if kind(cell) not in ("skip", "notes"):
            slides[-1].append(cell)
    return slides


def is_answer(cell):
    return "answer" in cell.metadata.get("tags", [])


def letters(text):
    return re.sub(
        "[^a-z]", "", text.lower().replace("ﬁ", "fi").replace("ﬂ", "fl").replace("ﬀ", "ff")
    )


def phrases(cells):
    """Runs of plain words, which Markdown leaves as they are."""
    prose = " | ".join(cell.source for cell in cells if cell.cell_type == "markdown")
    prose = re.sub(r"(?s)\$\$.*?\$\$|\$.*?\$|\]\(.*?\)|<.*?>", "|", prose)
    return re.findall(r"[A-Za-z]+(?: [a-z]+){5,}", prose)


def walk(page, key, places):
    for expected in places:
        seen = deck_driver.look(page)
        assert (tuple(seen["place"]), seen["faults"]) == (expected, [])
        assert seen["type"] > 1 / 30, f"slide {expected[0]} is too full to read from the back"
        page.keyboard.press(key)
    assert deck_driver.place(page) == places[-1]


@pytest.mark.parametrize("path", DECKS, ids=lambda path: path.stem)
def test_a_deck_goes_by_clicker_with_no_network_and_prints(browser, server, path):
    slides = slides_in(path)
    places = [
        (number, step)
        for number, cells in enumerate(slides, start=1)
        for step in range(1 + sum(kind(cell) == "fragment" for cell in cells))
    ]
    address = f"lectures/{path.stem}.html"
    options = {"service_workers": "block"}  # so that nothing answers in the network's place
    with site_driver.visit(browser, server.home, address, "desktop", **options) as (page, asked):
        deck_driver.wait_until_ready(page)
        page.context.set_offline(True)
        asked.clear()
        for width, height in [(1280, 720), (1920, 1080)]:
            deck_driver.resize(page, width, height)
            walk(page, "PageDown", places)
            walk(page, "PageUp", places[::-1])

        texts = [each.extract_text() for each in deck_driver.pdf_pages(page, "With answers")]
        assert len(texts) == len(slides)
        for number, (text, cells) in enumerate(zip(texts, slides), start=1):
            assert [p for p in phrases(cells) if letters(p) not in letters(text)] == []
            assert f"{number}/{len(slides)}" in text.replace(" ", "") and "\\" not in text
        texts = [each.extract_text() for each in deck_driver.pdf_pages(page, "Without answers")]
        questions = [cells for cells in slides if not is_answer(cells[0])]
        assert len(texts) == len(questions)
        for text, cells in zip(texts, questions):
            rest = letters("".join(cell.source for cell in cells if not is_answer(cell)))
            answers = [p for p in phrases(filter(is_answer, cells)) if letters(p) not in rest]
            assert "theansweris" not in letters(text)
            assert [p for p in answers if letters(p) in letters(text)] == []
        assert [url for url in asked if not url.startswith(("data:", "blob:"))] == []


def test_the_front_page_lists_each_deck_and_no_note_is_in_the_site(site):
    assert len(DECKS) == 3
    front = (site / "index.html").read_text("utf-8")
    for path in DECKS:
        assert f'href="lectures/{path.stem}.html"' in front
        cells = nbformat.read(path, 4).cells
        shown = " ".join(cell.source for cell in cells if kind(cell) != "notes")
        notes = [p for p in phrases(c for c in cells if kind(c) == "notes") if p not in shown]
        assert len(notes) > 20
        for copy in [*site.rglob(f"{path.stem}.*")]:
            text = copy.read_text("utf-8")
            assert [note for note in notes if note in text] == [], copy
    assert {path.suffix for path in (site / "lectures").iterdir()} == {".html", ".ipynb"}
