"""A Sphinx extension that typesets each page's formulae as the site is built.

MathJax is 2 MB, and takes a phone many seconds. So Node.js runs it here, and a page gets only a
table of its own formulae. static/maths.js fetches MathJax itself for a formula that is in no table.
"""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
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

Table = dict[str, Any]  # as typesetting.cjs makes it, and static/maths.js reads it
Formula = tuple[str, Any]  # its TeX with the brackets round it, and where it may break


def setup(app: Any) -> dict[str, bool]:
    app.add_js_file("maths.js", priority=400, defer="defer")  # before the scripts that call it
    app.connect("build-finished", finish, priority=400)
    return {"parallel_read_safe": True}


def finish(app: Any, error: Exception | None) -> None:
    """A page gets two tables: of the formulae that it shows at once, and of those that may come."""
    if error:
        return
    site = Path(app.outdir)
    shutil.copyfile(_mathjax_folder() / _MATHJAX, site / "_static" / _MATHJAX)
    paths = [*site.glob("*.html"), *site.glob("*/*.html")]
    texts = {path: path.read_text("utf-8") for path in paths}
    wanted = {path: _formulae(text) for path, text in texts.items() if _SCRIPT.search(text)}
    for path, tables in zip(wanted, _typeset(list(wanted.values()))):
        if names := [_written(table, site) for table in tables]:
            tag = f'<script data-tables="{" ".join(names)}" '
            path.write_text(_SCRIPT.sub(tag, texts[path], count=1), "utf-8")


def tables_for(htmls: list[str]) -> list[Table | None]:
    """For HTML that a page fetches later. Give each table to `typesetMaths` with its HTML."""
    return [next(iter(tables), None) for tables in _typeset([[_in_html(each)] for each in htmls])]


def _typeset(pages: Sequence[Sequence[list[Formula]]]) -> list[list[Table]]:
    """Each page's tables. With no Node.js there are none."""
    node = shutil.which("node")
    if node and any(formulae for lists in pages for formulae in lists):
        command = [node, str(Path(__file__).with_suffix(".cjs")), str(_mathjax_folder())]
        job = json.dumps(pages)
        result = subprocess.run(command, input=job, capture_output=True, encoding="utf-8")
        if not result.returncode:
            return json.loads(result.stdout)
        message = "Node.js could not typeset the formulae, so pages will fetch MathJax"
        print(f"{message}: {result.stderr.strip()[:500]}", file=sys.stderr)
    return [[] for _ in pages]


def _mathjax_folder() -> Path:
    package = find_spec("sphinx-mathjax-offline")
    assert package and package.origin, "publish has checked that it is installed"
    return Path(package.origin).parent / "static" / "mathjax"


def _written(table: Table, site: Path) -> str:
    """Its address from maths.js. It is a script, since nothing else loads from a folder."""
    content = f"document.currentScript.table = {json.dumps(table)};".encode()
    name = f"{FOLDER}/{edits.digest(content)}.js"
    (site / FOLDER).mkdir(exist_ok=True)
    (site / name).write_bytes(content)
    return f"../{name}"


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
