"""What a page has for paper: its buttons, and the course's heading. static/page.js prints it."""

import re
from pathlib import Path

from nbformat import NotebookNode

from bayeslab_tools import course_settings
from bayeslab_tools.sheets import keys
from bayeslab_tools.website.answering import markup

_FOLDED_ANSWER = re.compile(r"(?is)<summary\b[^>]*>(?:(?!</summary>).)*(answer|hint)")  # as page.js


def buttons(notebook: NotebookNode, name: Path) -> str:
    """Two buttons if they would give two different handouts, and otherwise one."""
    if name.parent.name == "solutions":  # which nobody could print without answers
        return '<button type="button" data-answers="with">Print</button>'
    texts = (cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    has_workings = any(not question.personal for question in keys.questions(notebook).values())
    if not (has_workings or any(map(_FOLDED_ANSWER.search, texts))):
        return '<button type="button" data-answers="without">Print</button>'
    return " ".join(
        f'<button type="button" data-answers="{way}">Print {way} answers</button>'
        for way in ("with", "without")
    )


def heading(course: course_settings.Settings, page: Path) -> str:
    return markup.filled("heading.html", course=course, is_sheet=page.parent.name == "exercises")
