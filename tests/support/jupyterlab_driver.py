"""Drive a real JupyterLab on loopback with Playwright, for the browser tests and benchmarks."""

import contextlib
import json
import os
import secrets
import shutil
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
FIREFOX = os.environ.get("BAYESLAB_FIREFOX")  # its path, to use it in place of Chromium
PATIENCE = 120  # seconds: generous, since no test here is about speed
PANEL = "jupyterapp.shell.currentWidget"


@contextlib.contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        if FIREFOX:  # an ordinary Firefox, driven by WebDriver BiDi
            browser = playwright.firefox.launch(channel="moz-firefox", executable_path=FIREFOX)
        else:
            browser = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        try:
            yield browser
        finally:
            browser.close()


def fetch(url):
    """Straight from a server on this machine, whatever proxy the environment names."""
    return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=PATIENCE)


def wait_until_serving(process, runtime_folder, log):
    """The record (url, port, token...) of a Jupyter server that has just answered a request.

    Jupyter writes that record, and logs "is running at", before it listens.
    """
    deadline = time.monotonic() + PATIENCE
    while process.poll() is None and time.monotonic() < deadline:
        for record in runtime_folder.glob("jpserver-*.json"):
            with contextlib.suppress(OSError, json.JSONDecodeError):
                details = json.loads(record.read_bytes())
                fetch(f"{details['url']}api").close()
                return details
        time.sleep(0.1)
    process.kill()
    process.wait()
    raise RuntimeError(f"JupyterLab did not start:\n{log.read_text(errors='replace')}")


class Server:
    """JupyterLab on a copy of `notebooks`, with its settings and state inside `folder`."""

    def __init__(self, folder, notebooks):
        self.root = Path(shutil.copytree(notebooks, folder / "notebooks"))
        self.token = secrets.token_hex(16)
        self._folder = folder

    def __enter__(self):
        settings = self._folder / "settings" / "@jupyterlab" / "apputils-extension"
        settings.mkdir(parents=True)
        (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
        places = {
            "JUPYTERLAB_SETTINGS_DIR": "settings",
            "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
            "JUPYTER_CONFIG_DIR": "config",
            "JUPYTER_DATA_DIR": "data",
            "JUPYTER_RUNTIME_DIR": "runtime",
            "IPYTHONDIR": "ipython",
        }
        environment = os.environ | {key: str(self._folder / name) for key, name in places.items()}
        environment["JUPYTER_TOKEN"] = self.token
        options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
        options += ["--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
        options += ["--JupyterNotebookApp.expose_app_in_browser=True"]
        log = self._folder / "server.log"
        with log.open("w") as output:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "jupyterlab", *options],
                cwd=self.root,
                env=environment,
                stdout=output,
                stderr=output,
            )
        details = wait_until_serving(self._process, self._folder / "runtime", log)
        self.url, self.pid = details["url"].rstrip("/"), self._process.pid
        return self

    def __exit__(self, *_):
        self._process.terminate()
        self._process.wait(PATIENCE)

    def write(self, name, *sources):
        """A new notebook: a title, and then a folded code cell for each source."""
        folded = {"jupyter": {"source_hidden": True}}
        cells = [
            new_markdown_cell(f"# {name}"),
            *(new_code_cell(s, metadata=folded) for s in sources),
        ]
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        nbformat.write(new_notebook(cells=cells, metadata=kernel), self.root / name)
        return name

    @contextlib.contextmanager
    def open(self, browser, name, size=(1920, 1080), notebook_7=False, **options):
        """A `Tab` on the notebook `name`, with a kernel that is shut down afterwards."""
        context = browser.new_context(viewport=dict(zip(("width", "height"), size)), **options)
        context.set_default_timeout(PATIENCE * 1000)
        try:
            tab = Tab(context.new_page(), self, name, notebook_7)
            try:
                yield tab
            finally:  # after a failure too, or its kernel would slow the later tests
                if not tab.page.is_closed():
                    tab.page.evaluate(f"{PANEL}?.sessionContext?.shutdown()")
        finally:
            context.close()


def _is_explorer(outputs):
    return any(o.get("data", {}).get("text/plain", "").startswith("Explorer") for o in outputs)


class Tab:
    def __init__(self, page, server, name, notebook_7):
        self.page, self.outside_requests, self._root = page, [], server.root
        page.on("request", lambda request: self._note(request.url, server.url))
        app = "notebooks" if notebook_7 else f"lab/workspaces/{secrets.token_hex(4)}/tree"
        page.goto(f"{server.url}/{app}/{name}?token={server.token}")
        self.wait_until_open()

    def wait_until_open(self):
        self._wait_for(f"window.jupyterapp && {PANEL}?.content?.widgets?.length > 1")
        self._wait_for(f"{PANEL}.isRevealed")
        self._wait_for_kernel()
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    @contextlib.contextmanager
    def showing(self, name):
        """Open another notebook in this page. Afterwards it is closed, unsaved, with its kernel."""
        self.outside_requests.clear()
        self.command("docmanager:open", path=name)
        self._wait_for(f"{PANEL}?.context?.path === {json.dumps(name)}")
        panel = self.page.evaluate_handle(PANEL)
        try:
            self.wait_until_open()
            yield self
        finally:
            panel.evaluate("panel => panel.sessionContext.shutdown().then(() => panel.dispose())")
            panel.dispose()

    def _wait_for(self, condition):
        # By default Playwright looks at every frame, which makes the browser draw every frame.
        self.page.wait_for_function(condition, polling=100)

    def _note(self, url, home):
        if not url.startswith((home, "blob:", "data:")):
            self.outside_requests.append(url)

    def _wait_for_kernel(self):
        kernel = f"{PANEL}.sessionContext.session?.kernel"
        # Until the session is ready too, Jupyter refuses to run a cell.
        self._wait_for(
            f"{PANEL}.sessionContext.isReady && {kernel}?.connectionStatus === 'connected'"
        )
        self.page.evaluate(f"{kernel}.info")

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args); }",
            [name, arguments],
        )

    def run_all(self):
        self.command("notebook:run-all-cells")
        assert self.errors() == [], self.errors()

    def run(self, source):
        """Start `source` in the kernel, as a cell would, and do not wait for it."""
        kernel = f"{PANEL}.sessionContext.session.kernel"
        self.page.evaluate(f"code => void {kernel}.requestExecute({{code}})", source)

    def restart(self):
        self.page.evaluate(f"{PANEL}.sessionContext.restartKernel()")
        self._wait_for_kernel()

    def reload(self):
        self.page.reload()
        self.wait_until_open()

    def save_and_find(self, words):
        """Press Ctrl+S, and return the saved outputs, which must come to hold `words`."""
        self.page.evaluate(
            f"""() => {{
                window.isSaved = false;
                {PANEL}.context.saveState.connect((_, now) => (isSaved ||= now === 'completed'));
            }}"""
        )
        self.page.keyboard.press("ControlOrMeta+s")
        self.page.wait_for_function("isSaved")
        return self.wait_until_saved(words)

    def wait_until_saved(self, words):
        """Read the notebook's file until its outputs hold `words`, and return them as one text."""
        path, saved = self._root / self.page.evaluate(f"{PANEL}.context.path"), ""
        deadline = time.monotonic() + PATIENCE / 2  # before Jupyter would save by itself
        while words not in saved:
            assert time.monotonic() < deadline, f"{path.name} does not hold {words!r}"
            self.page.wait_for_timeout(100)
            with contextlib.suppress(OSError, ValueError):  # it is being written
                cells = nbformat.read(path, 4).cells
                data = [o.get("data", {}) for cell in cells for o in cell.get("outputs", ())]
                saved = "".join(d.get("text/plain", "") + d.get("text/html", "") for d in data)
        return saved

    def contents(self):
        """The cells as they would be saved, less the explorers' pictures, which may be late."""
        cells = self.page.evaluate(f"JSON.stringify({PANEL}.content.model.toJSON().cells)")
        return [
            cell | {"outputs": len(cell["outputs"])}
            if _is_explorer(cell.get("outputs", []))
            else cell
            for cell in json.loads(cells)
        ]

    def outputs(self):
        """For each cell, its outputs as they would be saved."""
        return self.page.evaluate(
            f"{PANEL}.content.widgets.map(cell => cell.model.outputs?.toJSON() ?? [])"
        )

    def errors(self):
        outputs = [output for cell in self.outputs() for output in cell]
        return [o for o in outputs if o["output_type"] == "error" or o.get("name") == "stderr"]

    def select(self, index):
        """Make a cell the active one, scroll to it, and return its locator."""
        self.page.evaluate(
            f"""async index => {{
                const notebook = {PANEL}.content;
                notebook.deselectAll();
                notebook.activeCellIndex = index;
                // The cell that had this place may since have moved, or be in another notebook.
                const former = document.querySelector(`[data-test-cell='${{index}}']`);
                former?.removeAttribute('data-test-cell');
                notebook.widgets[index].node.dataset.testCell = index;
                // Jupyter cancels a scroll when it starts one of its own, as it does after a run.
                const scroll = () => notebook.scrollToItem(index, 'center');
                await scroll().catch(scroll).catch(scroll);
            }}""",
            index,
        )
        return self.page.locator(f"[data-test-cell='{index}']")

    def explorer_cells(self):
        return [index for index, outputs in enumerate(self.outputs()) if _is_explorer(outputs)]

    def explorer(self, index):
        return LiveExplorer(self.select(index).locator(".bayeslab").first)

    def maths_problems(self):
        """Formulae that failed to typeset, and TeX left showing as text."""
        cells = f"""{PANEL}.content.widgets.filter(({{model}}) => model.type === 'markdown'
            && model.sharedModel.getSource().replaceAll('`$`', '').includes('$'))"""
        self._wait_for(f"{cells}.every(cell => cell.node.querySelector('mjx-container'))")
        return self.page.evaluate(
            cells
            + r""".flatMap(cell => {
                const node = cell.node.querySelector('.jp-RenderedMarkdown');
                const failed = 'mjx-merror, mjx-mtext[style*="color: red"]';
                const prose = node.cloneNode(true);
                prose.querySelectorAll('mjx-container, code').forEach(n => n.remove());
                return [...node.querySelectorAll(failed)].map(n => n.outerHTML)
                    .concat(prose.textContent.match(/.{0,30}(\$|\\[a-z]+).{0,30}/g) ?? []);
            })"""
        )


class LiveExplorer:
    LAYERS = "node => [...node.querySelectorAll('[data-layer]')].map(g => g.dataset.layer).join()"

    def __init__(self, node):
        self.node, self.page = node, node.page
        self.picture = node.locator(".bayeslab-picture")
        self.picture.locator("svg").first.wait_for()
        self.sliders = node.locator("input[type=range]")
        self.grips = node.locator(".bayeslab-grip")
        self.fields = node.locator(".bayeslab-field")

    def frame(self):
        """The names of the layers on show, which are digests of them."""
        return self.node.evaluate(self.LAYERS)

    def caption(self):
        return self.node.locator(".bayeslab-caption").text_content()

    def wait_for_caption(self, words):
        self.page.wait_for_function(
            "([node, words]) => node.querySelector('.bayeslab-caption').textContent === words",
            arg=[self.node.element_handle(), words],
        )

    @contextlib.contextmanager
    def redrawn(self):
        """Wait for a new picture after the block."""
        before = self.frame()
        yield
        self.page.wait_for_function(
            f"([node, old]) => ({self.LAYERS})(node) !== old",
            arg=[self.node.element_handle(), before],
        )
        assert self.node.locator(".bayeslab-error").count() == 0, self.caption()

    def nudge(self, index=0):
        """Move a slider by one step with the keyboard."""
        slider = self.sliders.nth(index)
        at_end = slider.input_value() == slider.get_attribute("max")
        slider.press("ArrowLeft" if at_end else "ArrowRight")

    def pixel(self, across, up, panel=0):
        """Where on the page a place is, given as shares of a panel's axes."""
        box = self.node.locator(".bayeslab-axes").nth(panel).bounding_box()
        return box["x"] + across * box["width"], box["y"] + (1 - up) * box["height"]

    def drag(self, start, end, steps=5):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=steps)
        self.page.mouse.up()

    def press(self, name):
        self.node.get_by_role("button", name=name, exact=True).click()

    def reset(self):
        self.press("Reset")
