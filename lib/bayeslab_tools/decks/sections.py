"""Leave out of a lesson's section what only its reader needs, such as the cell of givens."""

import re

import nbformat
from nbformat import NotebookNode

from bayeslab_tools import notebook_files
from bayeslab_tools.website.notebook_only import TAG

_SPAN = re.compile(rf' ?<span class="{TAG}">.*?</span>', re.DOTALL)
_SENTENCE = re.compile(r"\S.*?(?:[.?!]\)?(?: +|$)|$)", re.MULTILINE)
_OF_THE_GIVENS = re.compile(
    r"(?i)\bgivens\b|next cell holds|text describes the(se)? values|if you (change|edit) them"
)


def for_the_room(section: list[NotebookNode]) -> list[NotebookNode]:
    """Code that is left out still runs, unseen, before the code that needs it."""
    kept: list[NotebookNode] = []
    starts_a_slide = False
    for at, original in enumerate(section):
        cell, slide_type = nbformat.from_dict(original), notebook_files.slide_type(original)
        if at and slide_type == "skip":
            continue
        if cell.cell_type == "markdown":
            cell.source = _SPAN.sub("", cell.source).strip()
            if any(_has_tag(each, "givens") for each in section[max(at - 1, 0) : at + 2]):
                cell.source = _SENTENCE.sub(_unless_of_the_givens, cell.source).strip()
        elif _has_tag(cell, "givens"):
            cell.metadata.jupyter = nbformat.from_dict({"source_hidden": True})
        starts_a_slide |= slide_type in ("slide", "subslide")
        is_silent_givens = _has_tag(cell, "givens") and not cell.get("outputs")
        if at and (is_silent_givens or _has_tag(cell, TAG) or not cell.source):
            continue
        if starts_a_slide:  # in place of a cell that was left out
            cell.metadata.slideshow = nbformat.from_dict({"slide_type": "slide"})
        starts_a_slide = False
        kept.append(cell)
    return kept


def _has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def _unless_of_the_givens(sentence: re.Match[str]) -> str:
    is_heading = sentence[0].startswith("#")
    return "" if _OF_THE_GIVENS.search(sentence[0]) and not is_heading else sentence[0]
