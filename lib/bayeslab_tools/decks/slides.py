"""A deck's cells, as they are laid down one after another."""

import collections
import math
import re

import nbformat
from nbformat import NotebookNode

from bayeslab_tools import edits
from bayeslab_tools.guesses import Guess

_LINE = 75  # characters that fit across a slide
_LINES = 13  # that fit under its title


class Slides:
    def __init__(self) -> None:
        self.cells: list[NotebookNode] = []
        self.title = ""
        self.shown: list[NotebookNode] = []  # the cells of the present slide
        self._press = ""  # the type of the next cell that shows
        self._is_answer = False
        self._ids: collections.Counter[str] = collections.Counter()

    def start(self, title: str | None = None, level: str = "##") -> None:
        """Begin a slide. With no `title`, it has that of the slide before."""
        self.title = self.title if title is None else title
        self.shown, self._press, self._is_answer = [], "slide", False
        if self.title:
            self.text(f"{level} {self.title}")

    def pause(self, is_answer: bool = False) -> None:
        self._press = self._press or "fragment"
        self._is_answer |= is_answer

    def text(self, source: str) -> NotebookNode:
        """It joins the text before it, if they appear together."""
        last = self.cells[-1] if self.cells else None
        if not self._press and last is self.shown[-1] and last.cell_type == "markdown":
            last.source += f"\n\n{source}"
            return last
        return self.show(nbformat.v4.new_markdown_cell(source))

    def show(self, cell: NotebookNode, key: str = "") -> NotebookNode:
        if self._press:
            cell.metadata.slideshow = nbformat.from_dict({"slide_type": self._press})
        if self._is_answer:
            cell.metadata.tags = [*cell.metadata.get("tags", []), "answer"]
        self._press = ""
        self.shown.append(cell)
        return self._append(cell, key or f"shown {self.title}")

    def unseen(self, cell: NotebookNode, slide_type: str, key: str) -> NotebookNode:
        cell.metadata.slideshow = nbformat.from_dict({"slide_type": slide_type})
        return self._append(cell, f"{slide_type} {key}")

    def _append(self, cell: NotebookNode, key: str) -> NotebookNode:
        """An id rests on what the cell is, so it outlasts changes to other slides."""
        self._ids[key] += 1
        cell.id = edits.digest(f"{key} {self._ids[key]}".encode(), 8)
        self.cells.append(cell)
        return cell

    def guess(self, guess: Guess) -> None:
        """The answer joins the question if there is room, and otherwise has the next slide."""
        options = [_item(f"**{letter}.** {words}") for letter, words in guess.options.items()]
        self.text("\n".join([guess.question, "", *options]).strip())
        right = f"**The answer is {guess.answer}.**"
        wrong = [_item(f"**{letter}.** {why}") for letter, why in guess.tempting.items()]
        answer = "\n".join([f"{right} {guess.why}", "", *wrong]).strip()
        has_output = any(cell.cell_type == "code" or "![" in cell.source for cell in self.shown)
        words = [*(cell.source for cell in self.shown), answer]
        if not has_output and sum(map(_height, words)) <= _LINES + 1:
            self.pause(is_answer=True)
            self.text(answer)
            return
        self.shown, self._press, self._is_answer = [], "slide", True
        heading = [f"## {self.title}", ""] if self.title else []
        wrong = [
            _item(f"**{letter}.** *{_sentence(guess.options[letter])}* {why}")
            for letter, why in guess.tempting.items()
        ]
        right = f"{right} *{_sentence(guess.options[guess.answer])}* {guess.why}"
        self.text("\n".join([*heading, right, "", *wrong]).strip())


def _item(text: str) -> str:
    return "- " + re.sub(r"\n(?=.)", "\n  ", text)


def _sentence(text: str) -> str:
    return text if re.search(r"[.?!]\W?$", text) else f"{text}."


def _height(text: str) -> int:
    lines = [line for line in text.split("\n") if line.strip()]
    return sum(2 if "$$" in line else math.ceil(len(line) / _LINE) for line in lines)
