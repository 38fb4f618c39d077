"""Find the text cells and alt texts that quote a number which a notebook used to show.

The notebook's metadata remembers which cell showed each quoted number, since its stored outputs
may already be the new ones.
"""

import contextlib
import io
import re
import tokenize
from collections.abc import Iterator
from decimal import Decimal

from nbformat import NotebookNode

from bayeslab_tools.quoted_numbers import QuotedNumber, in_output, in_prose

MEMORY = "bayeslab_quoted"
Shown = dict[str, list[QuotedNumber]]  # by the id of the code cell


def shown(notebook: NotebookNode) -> Shown:
    """What each cell prints, and the numbers in its code, such as a lesson's givens."""
    cells = (cell for cell in notebook.cells if cell.cell_type == "code")
    return {cell.get("id", ""): _printed(cell) + _literals(cell.source) for cell in cells}


def remembered(notebook: NotebookNode) -> Shown:
    return {
        id: [QuotedNumber(word, 0, Decimal(word)) for word in words.split()]
        for id, words in notebook.metadata.get(MEMORY, {}).items()
    }


def review(
    notebook: NotebookNode, earlier: list[Shown], only_stale: bool = False
) -> tuple[list[str], dict[str, str]]:
    """A line for each stale text, and the notebook's new memory.

    A quote is taken to come from the nearest cell that shows it, or did.
    """
    now = shown(notebook)
    printed = [number for cell in notebook.cells for number in _printed(cell)]
    places = {cell.id: place for place, cell in enumerate(notebook.cells)}
    lines: list[str] = []
    memory: dict[str, set[Decimal]] = {}
    for place, label, text in _texts(notebook):
        stale = []
        for quote in in_prose(text):
            sources = [id for each in (now, *earlier) for id in each if quote.is_among(each[id])]
            if not sources:
                continue
            source = min(sources, key=lambda id: abs(places.get(id, -len(places)) - place + 0.1))
            # A 3 or a 20 turns up elsewhere by chance. A longer number has only moved.
            has_moved = len(quote.value.normalize().as_tuple().digits) > 2 and quote.is_among(
                printed
            )
            # A remembered 0.010 stands for a shown 0.0104, and so does an equal 1%.
            equals = [n for each in earlier for n in each.get(source, []) if n.value == quote.value]
            is_shown = any(number.is_among(now.get(source, [])) for number in [quote, *equals])
            is_stale = not (has_moved or is_shown)
            if is_stale:
                stale.append(quote.words.replace("\\%", "%").replace("{,}", ","))
            if is_stale or not only_stale:
                memory.setdefault(source, set()).add(quote.value)
        if stale:
            opening = " ".join(text.split())[:40].rstrip()
            lines.append(f'{label} {place + 1} ("{opening}..."): {", ".join(dict.fromkeys(stale))}')
    return lines, {id: " ".join(map(str, sorted(values))) for id, values in memory.items()}


def _texts(notebook: NotebookNode) -> Iterator[tuple[int, str, str]]:
    for place, cell in enumerate(notebook.cells):
        if cell.cell_type == "markdown":
            yield place, "cell", cell.source
        for alt in filter(None, map(_alt, cell.get("outputs", []))):
            yield place, "alt text of cell", alt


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
