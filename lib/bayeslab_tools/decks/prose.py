"""What a deck must know of Markdown: where its code, maths, comments and links are."""

import re
from collections.abc import Callable
from urllib.parse import quote

_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})")
_CODE = r"^ {0,3}(?P<fence>```+|~~~+)[^`\n]*\n.*?^ {0,3}(?P=fence)|(?P<ticks>`+)[^\n]*?(?P=ticks)"
_MATHS = r"\\\$|\$\$.*?\$\$|\$(?:[^$\n]|\n(?!\n))+\$"
_LINK = (
    r"(?P<start>(?P<image>!\[[^\]]*)?\]\(\s*<?|\b(?P<source>src)=[\"']|\bhref=[\"']|^\[[^\]]+\]: +)"
    r"(?P<target>(?<=[<\"'])[^>\"'\n]+|[^\s)]+)"
)
_IMAGE = r"(?P<opening>!\[[^\]]*\]\(\s*)(?P<inside>(?:[^()\n]|\([^()\n]*\))+)\)"
_DOLLAR = "<span>&#36;</span>"  # which neither JupyterLab nor the site takes for maths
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


def is_only_images(line: str) -> bool:
    return bool(line.strip()) and not re.sub(rf"{_IMAGE}|<img\b[^>]*>", "", line).strip()


def as_meant(text: str) -> str:
    """Markdown for what people type: `\\$`, and an image's file name with spaces in it."""

    def replaced(match: re.Match[str]) -> str:
        if match[0] in (r"\$", r"\\$"):
            return _DOLLAR
        if not match["inside"] or match["inside"].startswith("<"):
            return match[0]
        name, *title = re.split(r"""(?=\s+["'].*["']$)""", match["inside"].strip(), maxsplit=1)
        address = re.sub(r"[ ()]", lambda sign: quote(sign[0]), name)
        return f"{match['opening']}{address}{''.join(title)})"

    return _pattern(_CODE, r"\\\\\$", _MATHS, _IMAGE).sub(replaced, text)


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
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", written).replace("$", _DOLLAR)
