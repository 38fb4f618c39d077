"""Read a "Guess first" cell: a question with lettered options, and its folded answer."""

import re
import string
from dataclasses import dataclass

_CELL = re.compile(
    r"(?P<before>.*?)^\*\*Guess first\.\*\*\s*(?P<asked>.*?)"
    r"<details>\s*<summary>[^<]*</summary>\s*"
    r"\*\*The answer is (?P<answer>[A-Z])\.\*\*(?P<explained>.*?)</details>(?P<after>.*)",
    re.DOTALL | re.MULTILINE,
)
_ITEM = re.compile(r"^[-*] \*\*([A-Z])\.\*\*[ \t]*", re.MULTILINE)


@dataclass(frozen=True)
class Guess:
    """All the text is Markdown, with no space around it."""

    before: str  # such as a heading; often empty
    question: str
    options: dict[str, str]  # by letter, from "A"
    answer: str  # the right letter
    why: str
    tempting: dict[str, str]  # why each wrong option tempts, by letter; one may be missing
    after: str = ""  # what follows the folded answer; usually empty


def parse(source: str) -> Guess | None:
    """The guess in a Markdown cell, or None if the cell does not hold exactly one."""
    cell = _CELL.fullmatch(source.replace("\r\n", "\n"))
    if not cell or source.count("**Guess first.**") > 1:
        return None
    question, options = _lettered(cell["asked"])
    why, tempting = _lettered(cell["explained"])
    letters = [letter for letter, _ in options]
    if len(letters) < 2 or letters != list(string.ascii_uppercase[: len(letters)]):
        return None
    answer, wrong = cell["answer"], [letter for letter, _ in tempting]
    if answer not in letters or sorted(wrong) != sorted(set(wrong) & set(letters) - {answer}):
        return None
    before, after = cell["before"].strip(), cell["after"].strip()
    return Guess(before, question, dict(options), answer, why, dict(tempting), after)


def _lettered(text: str) -> tuple[str, list[tuple[str, str]]]:
    """The words before a lettered list, and the list."""
    opening, *pieces = (piece.strip() for piece in _ITEM.split(text))
    return opening, list(zip(pieces[::2], pieces[1::2]))
