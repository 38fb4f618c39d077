"""Slide mode, as a lecturer with a clicker meets it."""

import contextlib

from support.jupyterlab_driver import PANEL, PATIENCE

SCREENS = [(1920, 1080), (1280, 720), (1024, 768)]
# What the room sees is asked of the browser, and not of the extension.
_CELLS = f"""{PANEL}.content.widgets.flatMap((cell, at) =>
    cell.node.checkVisibility({{visibilityProperty: true}}) ? [at] : [])"""
_MEASURE = """() => {
    const cells = CELLS;
    const all = selector => cells
        .flatMap(at => [...PANEL.content.widgets[at].node.querySelectorAll(selector)])
        .filter(node => node.offsetParent);
    const folded = all('details:not([open])');
    folded.forEach(answer => answer.open = true);
    const foot = document.querySelector('.bayeslab-show-bar').getBoundingClientRect().top + 1;
    const parts = all('.jp-RenderedMarkdown, .jp-OutputArea-output, .cm-scroller');
    const cut = parts.map(node => node.scrollWidth - node.clientWidth - 2);
    const off = [...parts, ...all('mjx-math, img, table, button')].flatMap(node => {
        const {left, top, right, bottom} = node.getBoundingClientRect();
        return [-left, -top, right - innerWidth, bottom - foot];
    });
    const sizes = all('p, li, .bayeslab').map(node => getComputedStyle(node).fontSize);
    const type = Math.min(...sizes.map(parseFloat), innerHeight) / innerHeight;
    folded.forEach(answer => answer.open = false);
    all('input[type=range]')[0]?.focus();
    return [cells, Math.floor(Math.max(0, ...cut, ...off)), type];
}""".replace("CELLS", _CELLS).replace("PANEL", PANEL)


# Fonts, pictures and an explorer's first drawing come only once a slide is shown.
_WHEN_DRAWN = """async () => {
    const frame = () => new Promise(requestAnimationFrame);
    const cells = (CELLS).map(at => PANEL.content.widgets[at]);
    const isExplorer = ({data}) => String(data?.['text/plain']).startsWith('Explorer');
    const isAsleep = ({model, node}) => model.outputs?.toJSON().some(isExplorer)
        && !node.querySelector('.bayeslab-picture svg');
    const isUnset = ({model, node}) => model.type === 'markdown'
        && !node.querySelector('.jp-RenderedMarkdown > *');
    const deadline = performance.now() + PATIENCE * 1000;
    while (cells.some(cell => isAsleep(cell) || isUnset(cell))) {
        if (performance.now() > deadline) throw new Error('This slide was never drawn');
        await frame();
    }
    const images = cells.flatMap(({node}) => [...node.querySelectorAll('img')]);
    await Promise.all([document.fonts.ready, ...images.map(image => image.decode())]);
    await frame();
    return (MEASURE)();
}"""
_WHEN_DRAWN = _WHEN_DRAWN.replace("CELLS", _CELLS).replace("PANEL", PANEL)
_WHEN_DRAWN = _WHEN_DRAWN.replace("PATIENCE", str(PATIENCE)).replace("MEASURE", _MEASURE)


def steps_of(cells):
    """For each press of the clicker, the places of the cells that the room then sees."""
    steps = []
    for at, cell in enumerate(cells):
        kind = cell["metadata"].get("slideshow", {}).get("slide_type")
        if kind in ("slide", "subslide"):
            steps.append([])
        if kind == "fragment":
            steps.append(list(steps[-1]))
        if kind not in ("skip", "notes"):
            steps[-1].append(at)
    return steps


class Show:
    def __init__(self, tab):
        self.tab, self.page = tab, tab.page
        self.bar = self.page.get_by_role("navigation", name="Slides")

    def start(self):
        self.page.locator("[data-command='bayeslab:present']:visible").click()
        self.bar.wait_for()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def cells(self):
        return self.page.evaluate(_CELLS)

    def number(self):
        return self.bar.get_by_role("status").inner_text()

    def sources_on_show(self):
        """The Markdown cells that show their source."""
        return self.page.evaluate(
            f"{PANEL}.content.widgets.flatMap((cell, at) => cell.rendered === false ? [at] : [])"
        )

    def locator(self, selector):
        return self.page.locator("[data-slide=shown]").locator(selector)

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})
        self.page.wait_for_function(f"innerWidth === {width} && innerHeight === {height}")
        self.page.evaluate("new Promise(requestAnimationFrame)")  # which follows the resize event

    def measure(self):
        """With the answers unfolded. It leaves the focus on any slider, as a lecturer might.

        It gives the cells, the pixels by which anything is off the slide, and the type as a share
        of the screen's height.
        """
        return self.page.evaluate(_WHEN_DRAWN)

    def measure_once_it_fits(self):
        """The type shrinks in the frame after something has grown, which may take a few rounds."""
        for _ in range(5):
            cells, pixels, type_size = self.measure()
            if not pixels:
                break
        return cells, pixels, type_size

    def walk(self, keys):
        """Measure each slide, and then press the next key."""
        measures = []
        for key in keys:
            measures.append(self.measure_once_it_fits())
            self.press(key)
        return measures

    def walk_unpainted(self, keys):
        """The same in one call, for slides that were drawn before. Painting is most of the cost."""
        return self.page.evaluate(
            f"""keys => keys.map(key => {{
                const measures = ({_MEASURE})();
                const press = new KeyboardEvent('keydown', {{key, bubbles: true}});
                document.activeElement.dispatchEvent(press);
                return measures;
            }})""",
            keys,
        )


@contextlib.contextmanager
def presenting(tab):
    """From the first slide, by the toolbar's button. It leaves by Escape."""
    size, show = tab.page.viewport_size, Show(tab)
    show.start()
    try:
        show.press("Home")
        yield show
        show.press("Escape")
        show.bar.wait_for(state="detached")
    finally:
        if show.bar.count():
            tab.command("bayeslab:present")
        tab.page.set_viewport_size(size)
