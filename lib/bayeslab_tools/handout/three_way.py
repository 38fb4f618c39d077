"""Merge two edited versions of a text, when only digests of their common original are known.

Every piece of the result comes from one of the two, so the original's words are never needed, and
a copy of the course need not keep them.
"""

import difflib
import re
from collections.abc import Sequence
from typing import NamedTuple

from bayeslab_tools import edits

_CODE_BREAKS = re.compile(r"(?=\n)|(?<=\S)(?= +#)")  # a line's comment is a piece of its own
_TEXT_BREAKS = re.compile(r"(?=\n)|(?<=[.?!])(?= )")  # a paragraph is often one line


class _Change(NamedTuple):
    start: int
    end: int
    pieces: tuple[str, ...]


def pieces(text: str, is_code: bool) -> list[str]:
    """Lines, comments and sentences. `joined` puts them together again."""
    breaks = _CODE_BREAKS if is_code else _TEXT_BREAKS
    return [piece for piece in breaks.split(f"\n{text}") if piece]


def joined(parts: Sequence[str]) -> str:
    return "".join(parts).removeprefix("\n")


def digests(parts: Sequence[str]) -> list[str]:
    return [edits.digest(part.encode(errors="replace"), 8) for part in parts]


def merge(original: Sequence[str], mine: Sequence[str], theirs: Sequence[str]) -> str | None:
    """The text with the changes of both sides, or None if they changed one piece differently."""
    own, others = _changes(original, mine), _changes(original, theirs)
    if any(a != b and _collide(a, b) for a in own for b in others):
        return None
    words = dict(zip(digests([*mine, *theirs]), [*mine, *theirs]))
    merged: list[str] = []
    position = 0
    for change in [*sorted({*own, *others}), _Change(len(original), len(original), ())]:
        merged += [words[digest] for digest in original[position : change.start]]
        merged += change.pieces
        position = change.end
    return joined(merged)


def _changes(original: Sequence[str], parts: Sequence[str]) -> list[_Change]:
    matcher = difflib.SequenceMatcher(None, original, digests(parts), autojunk=False)
    return [
        _Change(start, end, tuple(parts[first:last]))
        for kind, start, end, first, last in matcher.get_opcodes()
        if kind != "equal"
    ]


def _collide(a: _Change, b: _Change) -> bool:
    """Changes that only touch do not collide. Two additions in one place do."""
    return (a.start, a.end) == (b.start, b.end) or (a.start < b.end and b.start < a.end)
