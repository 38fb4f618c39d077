"""Keeping the course in a browser, for use with no network. It is a Sphinx extension too.

The site lists its files with their digests. A browser stores all that one such list names before
it shows any of them, so a reader always has one whole edition.
"""

import json
import re
from pathlib import Path
from typing import Any

from bayeslab_tools import edits
from bayeslab_tools.website import lite

FOLDER = "_offline"
WORKER = "offline-worker.js"  # at the top, since a service worker serves only what lies below it
_SCRIPT = "_static/offline.js"
_DOCUMENTS = (".html", ".ipynb")
# JupyterLite unregisters every service worker on the host, other sites' too, when it meets one
# that it does not know. It has no need to: a browser replaces a worker whose script has changed.
_SPARE_WORKERS = (
    "if (navigator.serviceWorker) navigator.serviceWorker.getRegistrations = async () => [];"
)


def setup(app: Any) -> dict[str, Any]:
    app.add_js_file(Path(_SCRIPT).name, defer="defer")
    app.connect("builder-inited", lambda app: write_script(Path(app.outdir)))
    return {"parallel_read_safe": True}


def write_script(site: Path) -> None:
    style = f"const STYLE = {json.dumps(_read('offline.css'))};"
    top = 'const siteTop = new URL("..", document.currentScript.src).href;'
    script = "\n".join([style, top, _read("kept.js", "keeping.js", "control.js")])
    (site / _SCRIPT).parent.mkdir(parents=True, exist_ok=True)
    (site / _SCRIPT).write_text(f'(() => {{"use strict";\n{script}}})();', encoding="utf-8")


def finish(site: Path) -> None:
    """The last step of a build: any file that changes after it cannot be kept."""
    _write_workers(site)
    for page in (site / lite.FOLDER).glob("*/index.html"):
        tags = f'<script>{_SPARE_WORKERS}</script><script src="../../{_SCRIPT}" defer></script>'
        page.write_bytes(page.read_bytes().replace(b"</head>", f"{tags}</head>".encode(), 1))
    list_files(site)


def list_files(site: Path) -> None:
    """Write the list of this edition's files, and the small file that names the edition."""
    names = sorted(path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file())
    files = {name: _fingerprint(site / name) for name in names if _is_for_readers(name)}
    decks = [name for name in files if re.fullmatch(r"lectures/[^/]+\.html", name)]
    listing = {"files": files, "decks": {name: _needed_by(site, name, files) for name in decks}}
    content = json.dumps(listing, separators=(",", ":")).encode()
    edition = {"id": edits.digest(content), "bytes": sum(size for _, size in files.values())}
    (site / FOLDER).mkdir(exist_ok=True)
    (site / FOLDER / f"{edition['id']}.json").write_bytes(content)
    (site / FOLDER / "edition.json").write_text(json.dumps(edition), encoding="utf-8")


def _read(*names: str) -> str:
    return "\n".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in names)


def _write_workers(site: Path) -> None:
    """JupyterLite's pages may be served by its worker or by ours, so each does both jobs."""

    def ours(way_up: str) -> str:
        top = f'const siteTop = new URL("{way_up}", location).href;'
        return f"{{\n{top}\n{_read('kept.js', 'service_worker.js')}}}\n"

    jupyters = site / lite.FOLDER / "service-worker.js"
    original = jupyters.read_text(encoding="utf-8") if jupyters.exists() else ""
    (site / WORKER).write_text(ours(".") + original, encoding="utf-8")
    if original:
        jupyters.write_text(ours("..") + original, encoding="utf-8")


def _is_for_readers(name: str) -> bool:
    is_hidden = any(part.startswith(".") for part in name.split("/"))  # many hosts refuse these
    return not is_hidden and not name.startswith(f"{FOLDER}/")


def _fingerprint(path: Path) -> tuple[str, int]:
    content = path.read_bytes()
    return edits.digest(content), len(content)


def _needed_by(site: Path, page: str, files: dict[str, Any]) -> list[str]:
    """The page, and each file that it names, but for the pages and notebooks that it links to."""
    text = (site / page).read_text(encoding="utf-8")
    others = (name for name in files if not name.endswith(_DOCUMENTS))
    return [page, *(name for name in others if name in text or json.dumps(name)[1:-1] in text)]
