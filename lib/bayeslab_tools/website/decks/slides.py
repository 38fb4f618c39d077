"""A notebook that has run, as the HTML of its slides."""

import dataclasses
import html
import re
from typing import Any

from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from bayeslab_draw import lesson_names
from bayeslab_tools.website import markdown, notebook_only
from bayeslab_tools.website.markdown import Link

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_LESSON_LINE = re.compile(rf"\A{lesson_names.LABEL}.*\n")  # for Jupyter, and not for the room
_FOLD_LABEL = re.compile(r"(?i)show\b")  # "Show the answer" says nothing once it is shown


@dataclasses.dataclass
class Slide:
    id: str
    minute: float | None  # when the plan begins it
    is_answer: bool
    steps: list[list[str]]  # the HTML of the cells that appear together, press by press
    notes: list[str] = dataclasses.field(default_factory=list)

    @property
    def title(self) -> str:
        """As plain text: the first heading, or else the first words."""
        soup = markdown.parsed("".join(self.steps[0]))
        words = soup.find(["h1", "h2", "h3", "h4"]) or soup.find(["p", "li", "pre"])
        return " ".join(words.get_text().split()) if words else ""


def of(notebook: NotebookNode, link: Link) -> list[Slide]:
    slides: list[Slide] = []
    early_notes: list[str] = []
    for cell in notebook.cells:
        kind = cell.metadata.get("slideshow", {}).get("slide_type")
        if kind == "skip":
            continue
        content = _content(cell, link)
        if kind == "notes":
            (slides[-1].notes if slides else early_notes).append(content)
            continue
        is_answer = "answer" in cell.metadata.get("tags", [])
        if kind in ("slide", "subslide") or (content and not slides):
            slides.append(Slide(cell.id, _minute(cell), is_answer, [[]]))
        elif slides and kind == "fragment":
            slides[-1].steps.append([])
        if content:
            classes = "cell answer" if is_answer else "cell"
            slides[-1].steps[-1].append(f'<div class="{classes}">{content}</div>')
    if slides:
        slides[0].notes[:0] = early_notes
    return [slide for slide in slides if any(slide.steps)]


def _minute(cell: NotebookNode) -> float | None:
    minute = cell.metadata.get("bayeslab", {}).get("minute")
    return minute if isinstance(minute, int | float) else None


def _content(cell: NotebookNode, link: Link) -> str:
    if cell.cell_type == "markdown":
        return _prose(markdown.with_attachments(cell), link)
    if cell.cell_type != "code":
        return ""
    parts = [_output(output, link) for output in cell.outputs]
    if cell.source.strip() and not cell.metadata.get("jupyter", {}).get("source_hidden"):
        code = _LESSON_LINE.sub("", cell.source)
        parts.insert(0, highlight(code, PythonLexer(), HtmlFormatter(cssclass="highlight")))
    return "".join(parts)


def _prose(source: str, link: Link) -> str:
    """A clicker cannot open a folded answer, so it appears at a press instead."""
    soup = markdown.to_soup(source, link)
    notebook_only.leave_out_words(soup)
    for fold in soup.find_all("details"):
        fold.name, fold["class"] = "div", "fragment answer"
        if label := fold.find("summary", recursive=False):
            label.name, label["class"] = "p", "label"
            if _FOLD_LABEL.match(label.get_text().strip()):
                label.decompose()
    return str(soup).strip()


def _output(output: NotebookNode, link: Link) -> str:
    data: dict[str, Any] = output.get("data", {"text/plain": output.get("text", "")})
    if "text/html" in data:
        return f'<div class="output">{markdown.parsed(data["text/html"])}</div>'
    for kind in ("text/markdown", "text/latex"):
        if kind in data:
            return _prose(data[kind], link)
    if "image/svg+xml" in data:
        return f'<div class="output drawing">{data["image/svg+xml"]}</div>'
    text = data.get("text/plain", "")
    for kind in ("image/png", "image/jpeg", "image/gif"):
        if kind in data:
            return f'<img src="data:{kind};base64,{data[kind].strip()}" alt="{html.escape(text)}">'
    text = _COLOUR_CODE.sub("", text).rstrip()
    return f'<pre class="printed">{html.escape(text)}</pre>' if text else ""
