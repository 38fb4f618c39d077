"""Drive the site's JupyterLite, and look into what it has stored in the browser."""

import json
import shutil
import time
from pathlib import Path

from bayeslab_tools import identity, notebook_files
from support.jupyterlab_driver import PANEL, PATIENCE, Tab

STORED = Path(__file__).parents[1] / "stored" / "0.2"
LESSON, SHEET = "01_one.ipynb", "exercises/01_one.ipynb"
# The second edition of the small course. Its two lessons have changed places.
RENAMED = {"01_one": "02_two", "02_two": "01_one"}
RENAMED_SHEET = "exercises/02_odds.ipynb"
_DATABASE = """const done = request => new Promise((resolve, reject) =>
        Object.assign(request, {onsuccess: () => resolve(request.result), onerror: reject}));"""


class LiteTab(Tab):
    def __init__(self, page):
        self.page = page
        page.locator(".bayeslab-notice").wait_for()

    def sources(self):
        return self.page.evaluate(f"{PANEL}.content.widgets.map(c => c.model.sharedModel.source)")

    def type_over(self, index, source):
        self.select(index).locator(".cm-content").click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(source)
        cell = f"{PANEL}.content.widgets[{index}].model.sharedModel"
        if source:  # inserting nothing leaves the old text selected, for the caller to type over
            self.page.wait_for_function(f"text => {cell}.source === text", arg=source)

    def path(self):
        return self.page.evaluate(f"{PANEL}.context.path")

    def wait_until_saved(self):
        """Jupyter calls a notebook clean after a save, even if it was changed during that save."""
        self._wait_for(f"!{PANEL}.context.model.dirty")
        deadline = time.monotonic() + PATIENCE
        while self._stored_sources() not in (None, self.sources()):
            assert time.monotonic() < deadline, "what is on the screen was never stored"
            self.page.wait_for_timeout(100)

    def _stored_sources(self):
        stored = stored_files(self.page).get(self.path())
        return stored and sources_in(stored["content"])

    def wait_to_show(self, source):
        cells = f"{PANEL}.context.model.sharedModel.cells"
        self.page.wait_for_function(f"text => {cells}.some(c => c.source === text)", arg=source)

    def printed_by(self, source):
        """The text that the kernel gives for `source`, with any error's."""
        return self.page.evaluate(
            f"""async code => {{
                const run = {PANEL}.sessionContext.session.kernel.requestExecute({{code}});
                let words = '';
                run.onIOPub = ({{content: {{text, data, traceback}}}}) =>
                    words += text ?? data?.['text/plain'] ?? traceback?.join() ?? '';
                await run.done;
                return words;
            }}""",
            source,
        )

    def wait_for_python(self):
        session = f"{PANEL}.sessionContext"
        self._wait_for(
            f"{session}.isReady && {session}.session?.kernel?.connectionStatus === 'connected'"
        )


def follow_link(context, home, name):
    page = context.new_page()
    page.goto(f"{home}/{name.replace('.ipynb', '.html')}")
    page.get_by_role("link", name="Open in your browser").click()
    return LiteTab(page)


def small_course(folder, renamed=False):
    """Two lessons and a sheet, as 0.2 wrote them."""
    ignored = shutil.ignore_patterns("20_*", "solutions")
    shutil.copytree(STORED / "edition", folder, ignore=ignored)
    moves = {f"{old}.ipynb": f"{new}.ipynb" for old, new in RENAMED.items()}
    moves = moves | {SHEET: RENAMED_SHEET} if renamed else {}
    notebooks = {Path(old): notebook_files.read(folder / old) for old in moves}
    for old in notebooks:
        (folder / old).unlink()
    for old, notebook in notebooks.items():
        new = Path(moves[old.as_posix()])
        identity.stamp(notebook, folder / "elsewhere" / old)  # as refresh did, before the move
        notebook_files.write(notebook, folder / new)
    return folder


def stored_files(page):
    """Each file in the browser's store, read without the site's own code."""
    return page.evaluate(
        f"""async () => {{
            {_DATABASE}
            const all = await indexedDB.databases();
            const {{name}} = all.find(each => each.name.startsWith('JupyterLite Storage'));
            const database = await done(indexedDB.open(name));
            const files = await done(database.transaction('files').objectStore('files').getAll());
            database.close();
            return Object.fromEntries(files.map(file => [file.path, file]));
        }}"""
    )


def fill_store_as_0_2_did(page):
    page.evaluate(
        f"""async ({{name, version, stores}}) => {{
            {_DATABASE}
            const request = indexedDB.open(name, version);
            request.onupgradeneeded = () => Object.entries(stores).forEach(([table, rows]) => {{
                const store = request.result.createObjectStore(table);
                Object.entries(rows).forEach(([key, value]) => store.put(value, key));
            }});
            (await done(request)).close();
        }}""",
        json.loads((STORED / "browser" / "storage.json").read_bytes()),
    )


def sources_in(notebook):
    return ["".join(cell["source"]) for cell in notebook["cells"]]


def downloaded(page, control):
    """The name and the notebook that a click on `control` saves."""
    with page.expect_download() as download:
        control.click()
    return download.value.suggested_filename, json.loads(download.value.path().read_bytes())
