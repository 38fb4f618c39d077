"""A "Guess first" cell as a box with a button for each option."""

import re

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from bayeslab_tools import edits, guesses
from bayeslab_tools.website import markdown
from bayeslab_tools.website.answering import markup


def rewrite(notebook: NotebookNode, render: markup.Render) -> dict[str, str]:
    """Return each guess's edition, by its cell's id. A guess in another format stays as it is."""
    cells, editions = [], {}
    for cell in notebook.cells:
        guess = cell.cell_type == "markdown" and guesses.parse(markdown.with_attachments(cell))
        if not guess:
            cells.append(cell)
            continue
        editions[cell.id] = _edition(guess)
        ids = {letter: _id_of(text) for letter, text in guess.options.items()}
        box = markup.filled("guess.html", guess=guess, id=cell.id, ids=ids, render=render)
        cell.source = guess.before
        cells += [cell, markdown.html_cell(box), new_markdown_cell(guess.after)]
    notebook.cells = cells
    return editions


def _edition(guess: guesses.Guess) -> str:
    """A reader's choice outlasts new words in the question, and a new order of the options.

    It does not outlast new numbers, other options or another answer: that is another guess.
    """
    numbers = re.findall(r"\d+", guess.question)
    return _id_of(repr([numbers, sorted(guess.options.values()), guess.options[guess.answer]]))


def _id_of(text: str) -> str:
    return edits.digest(text.encode(), 8)
