"""Open a deck of a built site, and see what the room would see. For the tests and a benchmark."""

import io

import pypdf

# What is wrong with the slide on show, by the boxes of all that is in it.
_FAULTS = """() => {
    const slide = document.querySelector('section.present');
    const [whole, footer] = [slide, slide.querySelector(':scope > footer')]
        .map(node => node.getBoundingClientRect());
    const faults = [];
    const gaps = [whole.left, whole.top, innerWidth - whole.right, innerHeight - whole.bottom];
    if (gaps.some(gap => Math.abs(gap) > 1)) faults.push('it does not fill the screen');
    const parts = 'h1, h2, h3, p, li, pre, table, img, input, mjx-container > svg, .bayeslab-panel';
    for (const part of slide.querySelectorAll(`.body :is(${parts})`)) {
        const {left, right, top, bottom} = part.getBoundingClientRect();
        if (!part.checkVisibility({visibilityProperty: true}) || part.matches('.limit')) continue;
        const isOutside = left < 0 || top < 0 || right > innerWidth || bottom > footer.top + 4;
        if (isOutside) faults.push(`cut off: ${part.outerHTML.slice(0, 80)}`);
        if (part.naturalWidth === 0) faults.push(`no picture: ${part.alt}`);
    }
    const broken = '.math:not(:has(svg)), [data-mjx-error], .bayeslab-error, .is-behind';
    if (slide.querySelector(broken)) faults.push(slide.querySelector(broken).textContent);
    const type = parseFloat(getComputedStyle(slide).fontSize);
    return {faults, type: type / slide.offsetHeight};
}"""
_PLACE = """() => {
    const slide = document.querySelector('section.present');
    const shown = [...slide.querySelectorAll('.fragment')].filter(step =>
        step.checkVisibility({visibilityProperty: true, opacityProperty: true}));
    return [parseInt(slide.querySelector('.number').textContent), shown.length];
}"""


def wait_until_ready(page):
    page.wait_for_selector("html.is-drawn:is([data-kept], [data-readiness=failed])")
    assert page.locator("[data-readiness=ready]").count(), page.text_content("#readiness")


def resize(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    shown = "document.querySelector('.slides').getBoundingClientRect().width"
    page.wait_for_function(f"Math.abs({shown} - {width}) < 9")  # reveal.js rounds its scale


def place(page):
    """The number on the slide, and how many of its steps have appeared."""
    return tuple(page.evaluate(_PLACE))


def go_to(page, number):
    page.keyboard.type(f"{number}\n")


def look(page):
    """The slide's `place`, its `faults`, and the height of its `type` as a share of its own."""
    return page.evaluate(f"({{place: ({_PLACE})(), ...({_FAULTS})()}})")


def pdf_pages(page, button):
    """What the browser prints after this button. A headless browser has no print window."""
    page.evaluate("window.isPrinting = false; window.print = () => isPrinting = true; 0")
    page.keyboard.press("Control+p")
    page.get_by_role("button", name=button, exact=True).click()
    page.wait_for_function("isPrinting")
    return pypdf.PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
