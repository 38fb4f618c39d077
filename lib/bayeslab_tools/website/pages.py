"""Turn each notebook into the one that Sphinx should see, and write the contents page."""

import html
import posixpath
import re
import sys
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from bayeslab_tools import kernel, notebook_files
from bayeslab_tools.errors import CourseError
from bayeslab_tools.sheets import outline
from bayeslab_tools.website import figures, lite, needs

_PARTS = {".": "Lessons", "exercises": "Exercise sheets", "solutions": "Solutions"}
_TITLE = re.compile(r"(?m)^# +(.+)$")
_CODE_MATHS_OR_LINK = re.compile(
    r"(?s)(`+).*?\1|(\$\$?).*?\2|!?\[(?P<words>[^][]*)\]\((?P<target>[^()\s]+)\)"
)
_INTRODUCTION = """# Bayesian learning

A short course, from Bayes' rule to Bayesian neural networks. Each lesson asks a question, lets you
guess, and works out the answer in a few lines of Python.

You can read it all here. Answers are folded until you open them. On a phone, a figure's panels
stand one above the other, so "on the left" means at the top.
"""
_WITH_PYTHON = """The explorers work on the page. Each one's main control answers at once; the first
time that you need another, the page fetches Python (about 20 MB). To change a lesson's code, or to
do an exercise sheet, choose **Open in your browser** at the top of its page. There is nothing to
install, but do read [where your work is kept](running.md#Your-work)."""
_WITHOUT_PYTHON = """Each explorer's main control works here. The other controls, and the checks in
the exercise sheets, need Python: [install the course](running.md#Installing)."""

Python = dict[str, Any] | None  # as `runtime.install` describes it, if the site has one


def page(
    course: Path, name: Path, published: list[Path], site: Path, python: Python
) -> NotebookNode:
    """The notebook `course / name`, ready for myst-nb. Its figures are written into `site`."""
    notebook = notebook_files.read(course / name)
    way_up = "../" * len(name.parent.parts)
    has_outputs = any(cell.outputs for cell in _code(notebook))
    if name.parent.name != "solutions" or not has_outputs or any(map(_pictures, notebook.cells)):
        _run(notebook, course / name, site, way_up)
        data = [each.as_posix() for each in published if each.suffix != ".ipynb"]
        here = {"data": data, "folder": name.parent.as_posix()}
        _finish_explorers(notebook, python and python | here, way_up)
    notebook.cells = [cell for cell in notebook.cells if not outline.is_tutor(cell)]
    for cell in notebook.cells:
        if cell.metadata.get("jupyter", {}).get("source_hidden"):
            cell.metadata.tags = sorted({*cell.metadata.get("tags", []), "hide-input"})
        if cell.cell_type == "markdown":
            cell.source = _without_dead_links(_with_attachments(cell), name, published)
        elif name.parent.name == "exercises" and cell.source.startswith("check("):
            cell.outputs = []  # "not attempted", every time
        elif cell.metadata.get("bayeslab", {}).get("role") == "answer":
            cell.outputs = []
        for output in _pictures(cell):
            _give_alt_text(output)
    _add_links(notebook, name, python, way_up)
    notebook_files.normalise(notebook)
    return notebook


def title(notebook: NotebookNode) -> str:
    cell = _title_cell(notebook)
    return _TITLE.findall(cell.source)[0] if cell else ""


def index(titles: dict[Path, str], python: Python) -> str:
    """The contents page, in MyST Markdown."""
    sections = [_INTRODUCTION, _WITH_PYTHON if python else _WITHOUT_PYTHON]
    for folder, heading in _PARTS.items():
        if names := [name for name in titles if name.parent == Path(folder)]:
            items = [
                f"- [{titles[name]}](<{name.as_posix()}>) "
                + _download(name.as_posix(), "notebook", f"Download the notebook {titles[name]}")
                for name in names
            ]
            tree = [name.with_suffix("").as_posix() for name in names]
            sidebar = ["```{toctree}", ":hidden:", f":caption: {heading}", *tree, "```"]
            sections += [f"## {heading}", "\n".join(items), "\n".join(sidebar)]
    return "\n\n".join([*sections, "```{toctree}\n:hidden:\n:caption: Help\nrunning\n```\n"])


def running(python: Python) -> str:
    """The page on how to run the notebooks, without what this build cannot do."""
    text = Path(__file__).with_name("running.md").read_text(encoding="utf-8")
    heading, in_browser, rest = re.split("<!-- .* -->", text)
    return heading + (in_browser if python else "") + rest


def _run(notebook: NotebookNode, path: Path, site: Path, way_up: str) -> None:
    set_up = "from bayeslab_tools.website.figures import take_over as _take_over; "
    set_up += f"_take_over({str(site)!r}, {way_up!r})"
    # Added to a cell, and not as a new one, so that an error gives the right cell's number.
    first = next((cell for cell in notebook.cells if cell.cell_type == "code"), new_code_cell())
    source = first.source
    first.source = f"{set_up}\n{source}"
    try:
        kernel.execute(notebook, path)
    except CourseError as error:
        raise CourseError(str(error).replace(f"    {set_up}\n", "")) from error
    first.source = source


def _pictures(cell: NotebookNode) -> list[NotebookNode]:
    return [output for output in cell.get("outputs", []) if "image/png" in output.get("data", {})]


def _give_alt_text(output: NotebookNode) -> None:
    """For a figure that is not one of our pictures: myst-nb would drop its alt text."""
    alt = output.metadata.get("image/png", {}).get("alt") or output.data.get("text/plain", "")
    source = "data:image/png;base64," + output.data["image/png"].strip()
    image = f'<img src="{source}" alt="{html.escape(alt)}">'
    output.data = nbformat.from_dict({"text/html": image})


def _with_attachments(cell: NotebookNode) -> str:
    source = cell.source
    for name, bundle in cell.pop("attachments", {}).items():
        kind, content = next(iter(bundle.items()))
        source = source.replace(f"attachment:{name}", f"data:{kind};base64,{content.strip()}")
    return source


def _without_dead_links(source: str, name: Path, published: list[Path]) -> str:
    def replacement(match: re.Match[str]) -> str:
        address = urlsplit(match["target"] or "")
        if address.scheme or address.netloc or not address.path:
            return match[0]
        target = Path(posixpath.normpath(f"{name.parent.as_posix()}/{unquote(address.path)}"))
        if target in published:
            return match[0]
        if target.parent.name != "solutions":
            print(f"{name}: the site has no {address.path}, so that link is text", file=sys.stderr)
        return match["words"]

    return _CODE_MATHS_OR_LINK.sub(replacement, source)


def _title_cell(notebook: NotebookNode) -> NotebookNode | None:
    prose = (cell for cell in notebook.cells if cell.cell_type == "markdown")
    return next((cell for cell in prose if _TITLE.match(cell.source.lstrip())), None)


def _code(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def _finish_explorers(notebook: NotebookNode, python: Python, way_up: str) -> None:
    """Tell each explorer which cell makes it, and the page what to run."""
    sources, last = [cell.source for cell in _code(notebook)], None
    for at, cell in enumerate(_code(notebook)):
        shown = [output for output in cell.outputs if "explorer" in output.get("metadata", {})]
        for number, output in enumerate(shown):
            about, lacking = output.metadata.pop("explorer"), needs.lacking(sources[: at + 1])
            limit = _limit(about, lacking, python, way_up)
            box = f'<div class="explorer" data-cell="{at}" data-number="{number}">'
            output.data["text/html"], last = f"{box}{output.data['text/html']}{limit}</div>", output
    if last:
        setup = {"cells": sources, "python": python}
        last.data["text/html"] += figures.embedded(setup, 'id="explorers-setup"')


def _limit(about: dict[str, Any], lacking: set[str], python: Python, way_up: str) -> str:
    """What the controls need, for a page that cannot give it to them."""
    kind, anchor = "limit", "installing"
    if lacking and python:
        need = f"{' and '.join(sorted(lacking))}, which this page cannot run"
        anchor = "in-your-browser" if lacking <= needs.JUPYTER_ONLY else anchor
    elif python:
        kind, anchor = "limit on-disk", "from-a-memory-stick"
        need = "Python, which a browser will not run from a folder"
    else:
        need = "Python, which this copy of the site lacks"
    words = f"Here only “{about['main']}” works. The other" if about["main"] else "These"
    link = f'<a href="{way_up}running.html#{anchor}">How to run it</a>'
    note = f"{html.escape(words)} controls need {need}. {link}."
    is_whole = about["main"] and about["controls"] == 1
    return f'<p class="{kind}" hidden>{"" if is_whole else note}</p>'


def _add_links(notebook: NotebookNode, name: Path, python: Python, way_up: str) -> None:
    cell = _title_cell(notebook)
    if cell is None:
        cell = new_markdown_cell(f"# {name.stem.replace('_', ' ')}")
        notebook.cells.insert(0, cell)
    links = [_download(name.name, "Download this notebook")]
    install = f'<a href="{way_up}running.html#installing">install the course</a>'
    if lacking := needs.lacking(cell.source for cell in _code(notebook)) - needs.JUPYTER_ONLY:
        why = f"This notebook needs {' and '.join(sorted(lacking))}, which a browser cannot run"
        links.append(f'<span class="needs">{why}: {install}.</span>')
    elif python:
        address = f"{way_up}{lite.FOLDER}/notebooks/index.html?path={quote(name.as_posix())}"
        links.insert(0, f'<a class="open-link" href="{address}">Open in your browser</a>')
    else:
        links.append(f'<span class="needs">To run it, {install}.</span>')
    links += [
        f'<button type="button" data-answers="{way}">Print {way} answers</button>'
        for way in ("with", "without")
    ]
    heading, _, rest = cell.source.lstrip().partition("\n")
    if name.parent.name == "solutions":  # or it would have its sheet's title
        heading += " (solutions)"
    cell.source = f'{heading}\n\n<div class="page-links">{" ".join(links)}</div>\n\n{rest}'


def _download(address: str, words: str, label: str = "") -> str:
    spoken = f' aria-label="{html.escape(label)}"' if label else ""
    return f'<a class="notebook-link" href="{quote(address)}" download{spoken}>{words}</a>'
