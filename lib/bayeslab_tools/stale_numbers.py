"""Find the numbers in a notebook's text that its code no longer gives, and their new values.

The notebook's metadata remembers where each quoted number was shown, since its stored outputs
may already be the new ones.
"""

import contextlib
import io
import re
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from nbformat import NotebookNode

from bayeslab_tools import number_rules
from bayeslab_tools.quoted_numbers import QuotedNumber, in_output, in_prose, rewritten

MEMORY = "bayeslab_quoted"
WRONG = "bayeslab_wrong"  # by the id of a cell, the words in it that refresh found to be wrong
_GIVENS = "(givens)"  # a key of the memory that no cell's id can be
# A number's place in its cell: "c3/5" is the third of five in the code, and "o3/5" in the output.
Shown = dict[str, dict[str, QuotedNumber]]  # by the id of the code cell, and then by place


@dataclass(frozen=True)
class Finding:
    cell: int
    text: str  # the cell's source, or the alt text of one of its pictures
    start: int
    words: str
    new_words: str | None = None
    is_sure: bool = False  # or the quote may only look like the number that changed
    is_stale: bool = True  # or no cell shows it, so nobody knows
    is_disproved: bool = False  # the condition of its rule is false

    @property
    def is_wrong(self) -> bool:
        return self.is_sure or self.is_disproved


def shown(notebook: NotebookNode) -> Shown:
    """What each cell prints, and the numbers in its code, such as a lesson's givens."""
    cells = (cell for cell in notebook.cells if cell.cell_type == "code")
    return {
        cell.get("id", ""): _by_place("o", _printed(cell)) | _by_place("c", _literals(cell.source))
        for cell in cells
    }


def remembered(notebook: NotebookNode) -> Shown:
    found: Shown = {}
    for id, words in notebook.metadata.get(MEMORY, {}).items():
        for at, word in enumerate(words.split() if id != _GIVENS else []):
            value, _, place = word.partition("@")
            found.setdefault(id, {})[f"{place}#{at}"] = QuotedNumber(value, 0, Decimal(value))
    return found


def wrong_cells(lesson: NotebookNode) -> set[str]:
    """The ids of the cells that still hold words which the last refresh found to be wrong."""
    wrong = lesson.metadata.get(WRONG, {})
    cells = (cell for cell in lesson.cells if cell.get("id") in wrong)
    return {cell.id for cell in cells if any(words in cell.source for words in wrong[cell.id])}


def has_new_givens(lesson: NotebookNode) -> bool:
    """Whether they have changed since refresh last checked the text against them."""
    givens = _givens(lesson)
    return lesson.metadata.get(MEMORY, {}).get(_GIVENS, givens) != givens


def review(
    notebook: NotebookNode,
    earlier: list[Shown],
    values: number_rules.Values | None = None,
    only_stale: bool = False,
) -> tuple[list[Finding], dict[str, str]]:
    """What is stale or cannot be checked, in the order of the text, and the new memory.

    A quote with no rule is taken to come from the nearest cell that shows it, or did.
    """
    now, findings = shown(notebook), list(_against_rules(notebook, values or {}))
    printed = [number for cell in notebook.cells for number in _printed(cell)]
    places = {cell.id: place for place, cell in enumerate(notebook.cells)}
    givens = _givens(notebook)
    old_givens = notebook.metadata.get(MEMORY, {}).get(_GIVENS, givens) if earlier else givens
    memory: dict[str, set[str]] = {}
    for at, text, quote in _quotes(notebook, values or {}):
        sources = [id for each in (now, *earlier) for id in each if _places(quote, each[id])]
        if not sources:
            if givens != old_givens:
                findings.append(Finding(at, text, quote.start, quote.words, is_stale=False))
            continue
        source = min(sources, key=lambda id: abs(places.get(id, -len(places)) - at + 0.1))
        here = now.get(source, {})
        # A 3 or a 20 turns up elsewhere by chance. A longer number has only moved.
        has_moved = quote.significant_digits > 2 and quote.is_among(printed)
        # A remembered 0.010 stands for a shown 0.0104, and so does an equal 1%.
        olds = [number for each in earlier for number in each.get(source, {}).values()]
        twins = [quote, *(number for number in olds if number.value == quote.value)]
        held = {place for twin in twins for place in _places(twin, here)}
        if not held:
            befores = (_places(quote, each.get(source, {})) for each in earlier)
            held = next(filter(None, befores), set())
            if not has_moved:
                findings.append(_with_new_value(at, text, quote, held, now, source))
            elif only_stale:
                continue
        elif only_stale:
            continue
        memory.setdefault(source, set()).update(f"{quote.value}@{place}" for place in held)
    words = {id: " ".join(sorted(entries)) for id, entries in memory.items()}
    if givens and not only_stale:
        is_settled = all(finding.is_stale for finding in findings)
        words[_GIVENS] = givens if is_settled else old_givens
    return sorted(findings, key=lambda finding: (finding.cell, finding.text, finding.start)), words


def _against_rules(notebook: NotebookNode, values: number_rules.Values) -> Iterator[Finding]:
    for at, cell in enumerate(notebook.cells):
        for rule, start in number_rules.located(cell, values):
            right = rule.right_words(values)
            if start is not None and right != rule.words:
                is_false = bool(rule.condition and values[rule.code or ""] == "False")
                yield Finding(
                    at, cell.source, start, rule.words, right, bool(right), is_disproved=is_false
                )


def _with_new_value(
    at: int, text: str, quote: QuotedNumber, places: set[str], now: Shown, source: str
) -> Finding:
    """It has a new value if all the places that showed it now agree."""
    numbers = [now.get(source, {}).get(place) for place in places]
    is_given = any(place.startswith("c") for place in places)
    offers = {number and rewritten(quote, number.value, exact=is_given) for number in numbers}
    if len(offers) != 1 or not (offer := offers.pop()):
        return Finding(at, text, quote.start, quote.words)
    is_alone = not any(_places(quote, numbers) for numbers in now.values())
    is_sure = quote.significant_digits > 2 or (is_given and is_alone)
    return Finding(at, text, quote.start, quote.words, offer, is_sure)


def _places(quote: QuotedNumber, numbers: dict[str, QuotedNumber]) -> set[str]:
    return {place.partition("#")[0] for place, each in numbers.items() if quote.is_among([each])}


def _by_place(kind: str, numbers: list[QuotedNumber]) -> dict[str, QuotedNumber]:
    return {f"{kind}{at}/{len(numbers)}": number for at, number in enumerate(numbers, start=1)}


def _givens(notebook: NotebookNode) -> str:
    cells = (cell for cell in notebook.cells if "givens" in cell.metadata.get("tags", []))
    return " ".join(str(number.value) for cell in cells for number in _literals(cell.source))


def _quotes(
    notebook: NotebookNode, values: number_rules.Values
) -> Iterator[tuple[int, str, QuotedNumber]]:
    """Each number that has no rule, with its cell's position and its text."""
    for at, cell in enumerate(notebook.cells):
        if cell.cell_type == "markdown":
            ruled = [
                range(start, start + len(rule.words))
                for rule, start in number_rules.located(cell, values)
                if start is not None
            ]
            for quote in in_prose(cell.source):
                if not any(quote.start in span for span in ruled):
                    yield at, cell.source, quote
        for output in cell.get("outputs", []):
            for quote in in_prose(alt := _alt(output)):
                if quote.words in cell.source:  # or the code works it out, and it has followed
                    yield at, alt, quote


def _alt(output: NotebookNode) -> str:
    return output.get("metadata", {}).get("image/png", {}).get("alt", "")


def _printed(cell: NotebookNode) -> list[QuotedNumber]:
    texts = []
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        text = output.get("text") or data.get("text/markdown") or data.get("text/plain", "")
        texts.append(text.replace(_alt(output), ""))  # a picture's plain text repeats its alt text
    return in_output("\n".join(texts))


def _literals(code: str) -> list[QuotedNumber]:
    words = []
    code = re.sub(r"default_rng\(\d+\)", "", code)  # nobody quotes a seed
    with contextlib.suppress(tokenize.TokenError, SyntaxError):  # IPython allows more than Python
        for token in tokenize.generate_tokens(io.StringIO(code).readline):
            if token.type == tokenize.NUMBER:
                words.append(f"0{token.string}" if token.string[0] == "." else token.string)
    return in_output(" ".join(words))
