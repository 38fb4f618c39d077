"""Where a displayed formula may break on a narrow screen. MathJax 3 never breaks one itself."""

import re
from collections.abc import Iterator

Pieces = str | list["Pieces"]

_TOKEN = re.compile(r"(?s)\\\\(?:\[[^]]*\])?|\\[a-zA-Z]+|\\.|&\s*&|.")
_ALIGNED = re.compile(r"(?s)\\begin\{(aligned|align\*?|gathered)\}(.*)\\end\{\1\}\s*([.,]?)")
_UNBREAKABLE = re.compile(
    r"\\(tag|label|color|over|choose|textstyle|not|def|let|(re)?new\w+|Declare\w+)\b|(?<!\\)%"
)
_GAPS = {r"\quad", r"\qquad"}
_RELATIONS = {"=", "<", ">", r"\approx", r"\propto", r"\le", r"\leq", r"\ge", r"\geq", r"\iff"}
_OPERATORS = {"+", "-", r"\times", r"\cdot"}
_LARGE_OPERATORS = {r"\int", r"\exp"}
_GROUPS = {"{": 1, "}": -1, r"\left": 1, r"\right": -1, r"\begin": 1, r"\end": -1}
_BRACKETS = {"(": 1, "[": 1, r"\{": 1, ")": -1, "]": -1, r"\}": -1}


def lines(tex: str) -> list[tuple[str, Pieces]]:
    """Each line's kind, and its TeX in nested lists, of which the outer ones should break first.

    A line is a "step", or the "reason" that an aligned derivation gives for one, after &&.
    """
    tex = tex.strip()
    if _UNBREAKABLE.search(tex):
        return [("step", tex)]
    aligned = _ALIGNED.fullmatch(tex)
    if aligned and aligned[1] not in aligned[2]:
        tex = aligned[2] + aligned[3]
    rows = [["step", ""]]
    for token, in_group, _ in _tokens(tex):
        if token.startswith("\\\\") and not in_group:
            rows.append(["step", ""])
        elif token == "&&" and not in_group:
            rows.append(["reason", ""])
        elif token != "&" or in_group:
            rows[-1][1] += token
    levels = [_GAPS, _RELATIONS, _OPERATORS, _LARGE_OPERATORS]
    return [(kind, _split(row, levels)) for kind, row in rows if row.strip()]


def _tokens(tex: str) -> Iterator[tuple[str, bool, bool]]:
    """Each token, whether it is in a TeX group, and whether it is in brackets."""
    groups = brackets = 0
    for token in _TOKEN.findall(tex):
        yield ("&&" if re.fullmatch(r"&\s*&", token) else token), groups != 0, brackets != 0
        groups += _GROUPS.get(token, 0)
        brackets += _BRACKETS.get(token, 0)


def _split(tex: str, levels: list[set[str]]) -> Pieces:
    if not levels:
        return _words(tex.strip(" \n") + (" " if tex.endswith("\\ ") else ""))
    parts, previous = [""], "start" if levels[0] is _RELATIONS else "="
    for token, in_group, in_brackets in _tokens(tex):
        if token in levels[0] & _GAPS and not in_group:
            parts.append("")
        elif token in levels[0] and not (in_group or in_brackets or _awaits_operand(previous)):
            parts.append("{}" + token)  # the {} keeps the space before the sign
        else:
            parts[-1] += token
        if token.strip() and token not in (r"\,", r"\;", r"\!", "{", "}"):
            previous = "script" if previous in "^_" else token
    return [_split(part, levels[1:]) for part in parts if part.strip()]


def _awaits_operand(token: str) -> bool:
    return token in {*_RELATIONS, *_OPERATORS, "^", "_", ":"}


def _words(tex: str) -> Pieces:
    prose = re.fullmatch(r"\\text\{([^{}$\\]+)\}", tex)
    return [rf"\text{{{word}}}\ " for word in prose[1].split()] if prose else tex
