"""Put boxes and forms in the place of a notebook's guesses, and of its `ask` and `check` cells."""

import ast
import contextlib
import io
import re
from itertools import groupby
from pathlib import Path
from typing import Any

from markupsafe import Markup
from nbformat import NotebookNode

from bayeslab_tools import notebook_files
from bayeslab_tools.errors import CourseError
from bayeslab_tools.sheets import generate, keys, outline
from bayeslab_tools.website import markdown
from bayeslab_tools.website.answering import forms, guess_boxes, markup
from bayeslab_tutor.questions import Question

_PLACE_FOR_WORDS = re.compile(rf"(?m)^{generate.TEXT_STUB}$")
_DEFINES_MACRO = re.compile(r"\\(def|let|(re)?new[a-z]+|Declare\w+)\b")
_FOR_CREDIT = """<p class="for-credit">This question is for credit, and each student has their own
version of it. Open the notebook to see yours.</p>"""
_ROOM_FOR_CODE = '<div class="room"></div>'
_ROOM_FOR_WORDS = """<p class="write-here">Write your answer on paper, or in the notebook.</p>
<div class="room large"></div>"""


def rewrite(
    notebook: NotebookNode, course: Path, name: Path, site: Path, link: markdown.Link
) -> None:
    """What the page then has to answer is left in `metadata.answering`, for `practice.write`."""
    notebook_files.normalise(notebook)  # which gives each cell an id
    render = markup.renderer(link)
    listed: list[dict[str, Any]] = []
    if name.parent.name == "exercises":
        listed = _add_forms(notebook, course, name, site, render)
        _leave_room(notebook)
    if any(map(outline.is_tutor, notebook.cells)):
        _leave_out_tutor(notebook)
    guesses = guess_boxes.rewrite(notebook, render)
    notebook.metadata.answering = {"guesses": guesses, "questions": listed}


def _add_forms(
    sheet: NotebookNode, course: Path, name: Path, site: Path, render: markup.Render
) -> list[dict[str, Any]]:
    listed, replacements = [], dict[int, str]()
    texts = (cell.source for cell in sheet.cells if cell.cell_type == "markdown")
    macros = "".join(render(text) for text in texts if _DEFINES_MACRO.search(text))
    places = {cell.id: at for at, cell in enumerate(sheet.cells)}
    asked = (q for q in keys.questions(sheet).values() if f"ask-q{q.number}" in places)
    for number, group in groupby(asked, key=lambda question: question.group):
        parts = list(group)
        asks = [places[f"ask-q{part.number}"] for part in parts]
        if any(part.personal for part in parts):
            replacements |= dict.fromkeys(asks, _FOR_CREDIT)
            continue
        variants = _variants(parts, course, name, site, render)
        replacements |= dict(zip(asks, variants[0]["forms"]))
        title, introductions = _introductions(sheet, number, asks, render)
        shown = {"title": title, "introductions": introductions, "macros": macros}
        file = forms.save(shown | {"variants": variants}, site)
        listed.append({"parts": [part.id for part in parts], "file": file})
    for at, html in replacements.items():
        sheet.cells[at] = markdown.html_cell(html)
    return listed


def _variants(
    parts: list[Question], course: Path, name: Path, site: Path, render: markup.Render
) -> list[dict[str, Any]]:
    """The author's functions run where a student's kernel would run them."""
    try:
        with contextlib.chdir(course / name.parent), contextlib.redirect_stdout(io.StringIO()):
            return forms.as_html(parts, render, site)
    except Exception as error:
        raise CourseError(
            f"question {parts[0].group} of {name.as_posix()} fails for one of its sets of numbers: "
            f"{type(error).__name__}: {error}"
        ) from error


def _introductions(
    sheet: NotebookNode, number: str, asks: list[int], render: markup.Render
) -> tuple[Markup, list[str]]:
    """For the practice page: the question's title, and what the sheet shows before each part."""
    headings = {
        at: heading
        for at, cell in enumerate(sheet.cells[: asks[0]])
        if (heading := outline.heading(cell))
        and re.fullmatch(f"q{number}[a-z]?", outline.number_in(heading))
    }
    start = min(headings, default=asks[0])
    title = outline.title_and_points(headings[start])[0] if headings else ""
    introductions = []
    for begin, end in zip([start, *(at + 1 for at in asks)], asks):
        cells = [cell for cell in sheet.cells[begin:end] if not outline.is_generated(cell)]
        introductions.append("".join(_shown(cell, number, render) for cell in cells))
    return render(f"### {title or f'Question {number}'}"), introductions


def _shown(cell: NotebookNode, number: str, render: markup.Render) -> str:
    if cell.cell_type == "markdown":
        source = markdown.with_attachments(cell)
        if heading := outline.HEADING.search(source):  # what stands above it is another's
            part = heading[2].removeprefix(number)
            source = (f"#### ({part}) {heading[3]}" if part else "") + source[heading.end() :]
        return render(source)
    if cell.cell_type != "code" or not cell.source.strip():
        return ""
    is_folded = cell.metadata.get("jupyter", {}).get("source_hidden")
    html = "" if is_folded else str(render(f"````python\n{cell.source}\n````"))
    for output in cell.outputs:
        data = output.get("data", {})
        text = Markup("<pre>{}</pre>").format(output.get("text") or data.get("text/plain", ""))
        html += str(data.get("text/html") or render(data.get("text/markdown", "")) or text)
    return html


def _leave_room(sheet: NotebookNode) -> None:
    """Where the notebook has a place for an answer, paper has room to write one."""
    cells = []
    for cell in sheet.cells:
        cells.append(cell)
        if cell.cell_type == "markdown" and _PLACE_FOR_WORDS.search(cell.source):
            *texts, cell.source = _PLACE_FOR_WORDS.split(cell.source)
            for text in texts:
                before = NotebookNode(cell, id=f"{cell.id}-{len(cells)}", source=text)
                before.metadata = NotebookNode()
                cells[-1:-1] = [before, markdown.html_cell(_ROOM_FOR_WORDS)]
        elif cell.cell_type == "code":
            first, second = map(re.escape, generate.CODE_STUB.splitlines())
            cell.source, count = re.subn(rf"({first})\s+{second}", r"\1", cell.source)
            if count:
                cells.append(markdown.html_cell(_ROOM_FOR_CODE))
    sheet.cells = cells


def _leave_out_tutor(notebook: NotebookNode) -> None:
    """A page of solutions keeps the words of each practice question, but not its `ask`."""
    for_credit = {f"ask-q{q.number}" for q in keys.questions(notebook).values() if q.personal}
    cells = []
    for cell in notebook.cells:
        role = cell.metadata.get("bayeslab", {}).get("role")
        if outline.is_tutor(cell) or role == "answer" or cell.id in for_credit:
            continue
        if role == "ask":
            cell.metadata.tags = ["remove-input"]
        elif cell.cell_type == "code" and (calls := _lines_for_tutor(cell.source)):
            lines = enumerate(cell.source.split("\n"), start=1)
            cell.source = "\n".join(line for number, line in lines if number not in calls).strip()
            cell.outputs = []
            if not cell.source:
                continue
        cells.append(cell)
    notebook.cells = cells


def _lines_for_tutor(source: str) -> set[int]:
    try:
        statements = ast.parse(source).body
    except SyntaxError:  # it has one of IPython's commands
        return set()
    numbers = set[int]()
    for statement in statements:
        match statement:
            case ast.Expr(ast.Call(ast.Name("ask" | "check" | "explain"))):
                numbers.update(range(statement.lineno, (statement.end_lineno or 0) + 1))
    return numbers
