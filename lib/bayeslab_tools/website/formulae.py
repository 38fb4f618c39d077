"""Find the formulae in a text where JupyterLab finds them, and write them for static/maths.js.

JupyterLab looks twice: before Markdown, to keep it from changing a formula, and after it, when
MathJax reads the page. `hidden` is the first look, and `in_text` is the second.
"""

import json
import re
from html import escape

from bayeslab_tools.website import line_breaks

DOLLAR = "\ue002"  # stands for a dollar sign that was escaped, and so never opens a formula
_PLACE = re.compile("\ue000(\\d+)\ue001")
_CODE = r"^(?P<fence>```+|~~~+)[^`\n]*\n(?s:.*?)^(?P=fence)|(?P<ticks>`+)[^\n]*?[^`\n](?P=ticks)"
_OPENS = r"\$\$?|\\begin\{[a-zA-Z]+\*?\}"
_IN_MARKDOWN = re.compile(
    rf"(?m){_CODE}|\\`|(?P<dollar>\\\\?\$)|(?P<opens>{_OPENS}|\\\\[(\[])|(?P<mark>[\ue000-\ue002])"
)
_IN_TEXT = re.compile(
    rf"\\(?P<escaped>[\\$])|(?P<opens>{_OPENS}|\\[(\[])|(?P<reference>\\(eq)?ref\{{[^}}]*\}})"
)
_PUNCTUATION = re.compile("[.,;:!?)\"'’”]+")
_ENDS_A_FORMULA = r"\n\s*\n"


def hidden(source: str) -> tuple[str, list[str]]:
    """Markdown with a number in each formula's place, and what `restored` puts back."""
    text, kept, at = "", list[str](), 0
    while found := _IN_MARKDOWN.search(source, at):
        text, at = text + source[at : found.start()], found.end()
        end = _end(source, at, found["opens"], is_markdown=True) if found["opens"] else None
        if end or found["dollar"] or found["mark"]:
            at = end or at
            text += f"\ue000{len(kept)}\ue001"
            kept.append(source[found.start() : at])
        else:
            text += found[0]
    return text + source[at:], kept


def restored(text: str, kept: list[str], is_prose: bool) -> str:
    """Prose comes back ready for `in_text`. Code and addresses come back as they were typed."""

    def original(place: re.Match[str]) -> str:
        typed = kept[int(place[1])] if int(place[1]) < len(kept) else ""
        if is_prose and typed in ("\\$", "\\\\$"):
            return DOLLAR
        if is_prose and typed.startswith("\\\\"):
            return typed[1:-3] + typed[-2:]
        return typed

    return _PLACE.sub(original, text)


def in_text(text: str) -> str:
    """Plain text as HTML, with each formula marked."""
    html, at = "", 0
    while found := _IN_TEXT.search(text, at):
        html, at = html + escape(text[at : found.start()], quote=False), found.end()
        opens = found["opens"]
        if opens and (end := _end(text, at, opens, is_markdown=False)):
            if opens.startswith("\\begin"):
                html += displayed(text[found.start() : end])
            else:
                tex = text[at : end - len(opens)]
                if opens in ("$$", "\\["):
                    html += displayed(tex)
                elif stop := _PUNCTUATION.match(text, end):  # which must not start a line
                    html += f'<span class="unbroken">{inline(tex)}{stop[0]}</span>'
                    end = stop.end()
                else:
                    html += inline(tex)
            at = end
        elif found["reference"]:
            html += inline(found[0])
        else:
            html += found["escaped"] or found[0]
    return (html + escape(text[at:], quote=False)).replace(DOLLAR, "$")


def inline(tex: str) -> str:
    return rf'<span class="math">\({escape(tex, quote=False)}\)</span>'


def displayed(tex: str) -> str:
    lines = escape(json.dumps(line_breaks.lines(tex)))
    whole = rf'<span class="whole">\[{escape(tex, quote=False)}\]</span>'
    return f'<span class="math displayed" data-lines="{lines}">{whole}</span>'


def _end(text: str, start: int, opens: str, is_markdown: bool) -> int | None:
    """Where the formula ends, if it does. A closing sign between braces does not count."""
    closes = opens.replace("(", ")").replace("[", "]").replace("\\begin", "\\end")
    passed_over = rf"{_ENDS_A_FORMULA}|`[^`\n]+`|" if is_markdown else ""
    tokens = re.compile(rf"{re.escape(closes)}|{passed_over}\\[^\n]|[{{}}]")
    depth = 0
    for token in tokens.finditer(text, start):
        if token[0] == closes and depth == 0:
            return token.end()
        if token[0].isspace():
            break
        depth = max(depth + {"{": 1, "}": -1}.get(token[0], 0), 0)
    return None
