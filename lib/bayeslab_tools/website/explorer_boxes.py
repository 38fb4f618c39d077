"""Finish each explorer on a page, now that it is known which cell makes it and what that needs."""

import html
from typing import Any

from nbformat import NotebookNode

from bayeslab_tools.website import figures, needs, spare_cells

Python = dict[str, Any] | None  # as `runtime.install` describes it, if the site has one


def finish(notebook: NotebookNode, python: Python, way_up: str) -> None:
    """Tell each explorer which cell makes it, and the page what to run."""
    sources, last = [cell.source for cell in _code(notebook)], None
    live: set[int] = set()  # the cells whose explorers Python can answer for
    seconds: dict[str, float] = {}
    for at, cell in enumerate(_code(notebook)):
        shown = [output for output in cell.outputs if "explorer" in output.get("metadata", {})]
        for number, output in enumerate(shown):
            about, lacking = output.metadata.pop("explorer"), needs.lacking(sources[: at + 1])
            seconds = about["seconds"]
            if not lacking:
                live.add(at)
            limit = _limit(about, lacking, python, way_up)
            box = f'<div class="explorer" data-cell="{at}" data-number="{number}">'
            output.data["text/html"], last = f"{box}{output.data['text/html']}{limit}</div>", output
    if last:
        spare = []
        if live and python and python["folder"] != "lectures":  # a deck has only what it needs
            so_far = sources[: max(live) + 1]
            spare = spare_cells.among(so_far, [seconds.get(each, 0) for each in so_far], live)
        setup = {"cells": sources, "spare": spare, "python": python}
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


def _code(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]
