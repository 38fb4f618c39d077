"""What a deck must know of Markdown: where its code, maths, comments and links are."""

import re
from collections.abc import Callable

_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})")
_CODE = r"^ {0,3}(?P<fence>```+|~~~+)[^`\n]*\n.*?^ {0,3}(?P=fence)|(?P<ticks>`+)[^\n]*?(?P=ticks)"
_MATHS = r"\\\$|\$\$.*?\$\$|\$(?:[^$\n]|\n(?!\n))+\$"
_LINK = (
    r"(?P<start>(?P<image>!\[[^\]]*)?\]\(\s*<?|\b(?P<source>src)=[\"']|\bhref=[\"']|^\[[^\]]+\]: +)"
    r"(?P<target>(?<=[<\"'])[^>\"'\n]+|[^\s)]+)"
)
_NUMBER = r"(?<!`)`=(?P<number>[^`\n]+)`"


def _pattern(*choices: str) -> re.Pattern[str]:
    return re.compile("|".join(choices), re.DOTALL | re.MULTILINE)


def lines(text: str) -> list[tuple[str, bool]]:
    """Each line, and whether it belongs to a fenced block of code."""
    found, opening = [], ""
    for line in text.split("\n"):
        fence = _FENCE.match(line)
        found.append((line, bool(opening or fence)))
        if fence and not opening:
            opening = fence[1]
        elif fence and line.strip().startswith(opening) and not line.strip(" \t`~"):
            opening = ""
    return found


def outside_code(text: str) -> str:
    return _pattern(_CODE).sub("", text)


def without_comments(text: str) -> str:
    """The lines keep their numbers."""

    def blanked(match: re.Match[str]) -> str:
        return "\n" * match[0].count("\n") if match["comment"] else match[0]

    return _pattern(_CODE, r"(?P<comment><!--.*?-->)").sub(blanked, text)


def formulas(text: str) -> list[str]:
    return [each[0] for each in _pattern(_CODE, _MATHS).finditer(text) if each[0][:2] == "$$"]


def with_links(text: str, changed: Callable[[str, bool], str]) -> str:
    """Each relative address goes through `changed(address, is_image)`."""

    def replaced(match: re.Match[str]) -> str:
        if not match["target"] or re.match(r"[A-Za-z][\w+.-]+:|//", match["target"]):
            return match[0]
        return match["start"] + changed(match["target"], bool(match["image"] or match["source"]))

    return _pattern(_CODE, _MATHS, _LINK).sub(replaced, text)


def with_numbers(text: str, value: Callable[[str, bool], str]) -> str:
    """Each `= expression` is replaced by `value(expression, is_in_maths)`."""

    def replaced(match: re.Match[str]) -> str:
        if match["number"]:
            return value(match["number"].strip(), False)
        if match[0].startswith("$"):
            return re.sub(_NUMBER, lambda inner: value(inner["number"].strip(), True), match[0])
        return match[0]

    return _pattern(_NUMBER, _CODE, _MATHS).sub(replaced, text)


def escaped(plain: str) -> str:
    """Markdown that shows `plain` as it is."""
    written = re.sub(r"[\\`*_\[\]<>&#|~]|^[-+]", lambda sign: f"&#{ord(sign[0])};", plain)
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", written).replace("$", "<span>&#36;</span>")
