"""Every picture of the course: the browser's drawing of the SVG, against matplotlib's pixels."""

import io

import numpy as np
import pytest
from PIL import Image, ImageFilter

from bayeslab_draw import ink, layout, style, svg_painter
from support.drawing import inside_axes, pixels
from support.lessons import LESSONS, load

# Words that leave the picture, or touch each other.
CROWDED = """() => [...document.querySelectorAll('body > svg')].flatMap(svg => {
    const room = svg.getBoundingClientRect();
    const boxes = [...svg.querySelectorAll('text')]
        .map(text => [text.textContent, text.getBoundingClientRect()]);
    const touch = (a, b) => a.left + 2 < b.right && b.left + 2 < a.right
        && a.top + 6 < b.bottom && b.top + 6 < a.bottom;
    return boxes.filter(([, a], i) => a.left < room.left - 2 || a.right > room.right + 2
        || a.top < room.top - 4 || a.bottom > room.bottom + 4
        || boxes.some(([, b], j) => i !== j && touch(a, b))).map(([words]) => words);
})"""


@pytest.fixture(scope="module")
def page(browser):
    page = browser.new_page(viewport={"width": style.WIDTH, "height": style.HEIGHT})
    yield page
    page.close()


@pytest.fixture(autouse=True)
def no_dashes(monkeypatch):
    """Dashes need not start at the same place. `assert_painters_agree` checks who has them."""
    stroke = ink.stroke

    def solid(*arguments, **options):
        return (found := stroke(*arguments, **options)) and found._replace(dashes="solid")

    monkeypatch.setattr(ink, "stroke", solid)


def show(page, *rows):
    page.set_content('<body style="margin: 0">' + "".join(map(svg_painter.document, rows)))


def blurred(image):
    return np.asarray(Image.fromarray(image).filter(ImageFilter.BoxBlur(5))).astype(int)


@pytest.mark.thorough
@pytest.mark.parametrize("number", LESSONS)
def test_the_pixels_agree_and_the_words_fit_at_every_width(page, number):
    lesson = load(number)
    for at, picture in enumerate(lesson.pictures + [each.picture for each in lesson.explorers]):
        show(page, layout.arrange(picture.panels))
        assert page.evaluate(CROWDED) == [], f"picture {at}"
        shot = np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))
        both = (inside_axes(picture, blurred(image)) for image in (shot, pixels(picture)))
        for ours, theirs in zip(*both):
            # Hatching need not start at the same place, nor letters have the same shape.
            differing = abs(ours - theirs).max(axis=-1) > 64
            assert differing.mean() < 0.002, f"picture {at}"
    for explorer in lesson.explorers:
        for width in (600, 760, 1000):
            show(page, *([frame] for frame in layout.arrange(explorer.picture.panels, width)))
            assert page.evaluate(CROWDED) == [], f"{explorer.view.__name__} at {width}"
