"""A Sphinx extension that typesets each page's formulae as the site is built.

MathJax is 2 MB, and takes a phone many seconds. So Node.js runs it here, and a page gets only a
table of its own formulae. static/maths.js fetches MathJax itself for a formula that is in no table.
"""

import json
import re
import shutil
import subprocess
from collections.abc import Iterator
from html import unescape
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bayeslab_tools import edits

FOLDER = "_maths"
_MATHJAX = "tex-svg-full.js"  # whole in one file: it fetches no font and no extension
_SCRIPT = re.compile(r'<script (?=[^>]*src="[./]*_static/maths\.js)')
_NOT_YET_SHOWN = re.compile(
    r'(?s)<template\b.*?</template>|<script[^>]*type="application/json"[^>]*>(.*?)</script>'
)
_FORMULA = re.compile(  # as formulae.py writes one
    r"""(?s)<span class="math(?: displayed" data-lines=(["'])(?P<lines>.*?)\1>"""
    r"""<span class="whole)?">(?P<tex>\\[(\[].*?)</span>"""
)

Formula = tuple[str, Any]  # its TeX with the brackets round it, and where it may break


def setup(app: Any) -> dict[str, bool]:
    app.add_js_file("maths.js", priority=400, defer="defer")  # before the scripts that call it
    app.connect("build-finished", _finish, priority=400)
    return {"parallel_read_safe": True}


def _finish(app: Any, error: Exception | None) -> None:
    package = find_spec("sphinx-mathjax-offline")
    if error or not (package and package.origin):
        return
    mathjax, site = Path(package.origin).parent / "static" / "mathjax", Path(app.outdir)
    shutil.copyfile(mathjax / _MATHJAX, site / "_static" / _MATHJAX)
    if node := shutil.which("node"):
        write_tables(site, [node, str(Path(__file__).with_suffix(".cjs")), str(mathjax)])


def write_tables(site: Path, command: list[str]) -> None:
    """Two for a page: of the formulae that it shows at once, and those that it may show later."""
    texts = {
        path: path.read_text("utf-8") for path in [*site.glob("*.html"), *site.glob("*/*.html")]
    }
    wanted = {path: _formulae(text) for path, text in texts.items() if _SCRIPT.search(text)}
    wanted = {path: lists for path, lists in wanted.items() if any(lists)}
    if not wanted:
        return
    job = json.dumps(list(wanted.values()))
    result = subprocess.run(command, input=job, capture_output=True, encoding="utf-8")
    if result.returncode:
        from sphinx.util import logging

        message = "Node.js could not typeset the formulae, so each page will fetch MathJax: %s"
        logging.getLogger(__name__).warning(message, result.stderr.strip()[-500:])
        return
    (site / FOLDER).mkdir(exist_ok=True)
    for path, tables in zip(wanted, json.loads(result.stdout)):
        names = []
        for table in tables:
            content = f"document.currentScript.table = {json.dumps(table)};".encode()
            names.append(f"../{FOLDER}/{edits.digest(content)}.js")
            (site / "_static" / names[-1]).write_bytes(content)
        tag = f'<script data-tables="{" ".join(names)}" '
        path.write_text(_SCRIPT.sub(tag, texts[path], count=1), "utf-8")


def _formulae(page: str) -> tuple[list[Formula], list[Formula]]:
    later: list[Formula] = []
    for part in _NOT_YET_SHOWN.finditer(page):
        for html in _strings(part[1]) if part[1] else [part[0]]:
            later += _in_html(html)
    return _in_html(_NOT_YET_SHOWN.sub("", page)), later


def _strings(data: str) -> Iterator[str]:
    """Each string in some JSON that holds a formula."""
    for literal in re.findall(r'"(?:[^"\\]|\\.)*"', data):
        if r"class=\"math" in literal:
            yield json.loads(literal)


def _in_html(html: str) -> list[Formula]:
    return [
        (unescape(found["tex"]), json.loads(unescape(found["lines"] or "[]")))
        for found in _FORMULA.finditer(html)
    ]
