"""Rules, in a text cell's metadata, that say how the numbers in its text are worked out.

`metadata.bayeslab.numbers` lists them in the order of the text. There are three kinds:

    20.85% = {after_one[0]:.2%}                   these words are this f-string
    Four in five needs 0.7 < after_one[1] < 0.9   these words are true if this is
    99%                                           these words do not depend on the givens
"""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

_RULE = re.compile(r"(?s)(?P<words>.+?)(?: = (?P<template>.+)| needs (?P<condition>.+))?")
_ASK = """def _bayeslab_value(code):
    try:
        return str(eval(code, globals()))
    except Exception:
        return None
print("\\n" + __import__("json").dumps({{code: _bayeslab_value(code) for code in {codes!r}}}))"""

Values = dict[str, str | None]  # by a rule's code. None if it could not be worked out


@dataclass(frozen=True)
class Rule:
    words: str
    template: str | None = None
    condition: str | None = None

    @property
    def code(self) -> str | None:
        if self.template:
            return f'rf"""{self.template}"""'
        return f"bool({self.condition})" if self.condition else None

    def right_words(self, values: Values) -> str | None:
        """What the text should say, or None if only a person can tell."""
        if self.code not in values:
            return self.words
        if self.condition:
            return self.words if values[self.code] == "True" else None
        words = values[self.code]
        return None if words is None or re.search(r"\b(inf|nan)\b", words) else words

    def __str__(self) -> str:
        if self.template:
            return f"{self.words} = {self.template}"
        return f"{self.words} needs {self.condition}" if self.condition else self.words


def of(cell: NotebookNode) -> list[Rule]:
    lines = cell.metadata.get("bayeslab", {}).get("numbers", [])
    matches = (_RULE.fullmatch(str(line)) for line in lines)
    return [Rule(**match.groupdict()) for match in matches if match]


def store(cell: NotebookNode, rules: list[Rule]) -> None:
    if of(cell):
        cell.metadata.bayeslab.numbers = [str(rule) for rule in rules]


def located(cell: NotebookNode, values: Values) -> list[tuple[Rule, int | None]]:
    """Each rule, and where its words now start. Words that were corrected by hand count too."""
    text, after = cell.source, 0
    found: list[tuple[Rule, int | None]] = []
    for rule in of(cell):
        wordings = dict.fromkeys(filter(None, [rule.words, rule.right_words(values)]))
        pattern = _whole(sorted(wordings, key=len, reverse=True))
        if match := pattern.search(text, after) or pattern.search(text):
            text = text[: match.start()] + "\0" * len(match[0]) + text[match.end() :]
            found.append((Rule(match[0], rule.template, rule.condition), match.start()))
            after = match.end()
        else:
            found.append((rule, None))
    return found


@contextlib.contextmanager
def asked(notebook: NotebookNode) -> Iterator[Values]:
    """Run the notebook inside this block. Afterwards, what it yields holds each rule's value."""
    values: Values = {}
    codes = sorted({rule.code for cell in notebook.cells for rule in of(cell) if rule.code})
    if not codes:
        yield values
        return
    notebook.cells.append(new_code_cell(_ASK.format(codes=codes)))
    try:
        yield values
    finally:
        last = notebook.cells.pop()
    printed = "".join(output.text for output in last.outputs if output.get("name") == "stdout")
    values.update(json.loads(printed.splitlines()[-1]))


def _whole(wordings: list[str]) -> re.Pattern[str]:
    """Not a part of a longer word or number: the 3 of 0.3, 3.5, 3%, 1,300 or x_3."""
    choice = "|".join(map(re.escape, wordings))
    return re.compile(rf"(?<![\w^])(?<!\d[.,])(?:{choice})(?![\w%]|[.,]\d|\\%)")
