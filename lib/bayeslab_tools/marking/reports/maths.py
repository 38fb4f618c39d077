"""Typeset the formulae in a text as MathML, which a browser draws with no script or download."""

import html
import re
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

# As in Jupyter's Markdown. Code and an escaped dollar are matched only to be passed over.
_FORMULA = re.compile(
    r"(?s)`[^`\n]*`|\\\$|\n{0,2}\$\$(?P<shown>.{1,3000}?)\$\$\n{0,2}"
    r"|\$(?P<inline>(?:[^$\\]|\\.){1,1000})\$"
    r"|\\\\\((?P<bracketed>.{1,1000}?)\\\\\)|\\\\\[(?P<squared>.{1,3000}?)\\\\\]"
    r"|(?P<environment>\\begin\{(?P<name>[a-z]+\*?)\}.{1,3000}?\\end\{(?P=name)\})"
)
_MACRO = re.compile(r"\\(def|let|(re)?new|Declare)")  # a few lines can expand without end
# Neither links, styles nor sizes: an answer must not reach outside its own place on the page.
_ATTRIBUTES = {
    *("accent", "columnalign", "display", "displaystyle", "fence", "form", "largeop"),
    *("linethickness", "mathvariant", "movablelimits", "stretchy"),
}


def typeset(text: str) -> Markup:
    """Everything else is escaped, and a formula that cannot be read stays as it was typed."""
    pieces, position = [], 0
    for found in _FORMULA.finditer(text):
        inline = found["inline"] or found["bracketed"]
        formula = inline or found["shown"] or found["squared"] or found["environment"]
        if not formula or _MACRO.search(formula):
            continue
        bare = re.sub(r"\\.", "", formula)
        if bare.count("{") != bare.count("}") or "%" in bare:  # the converter would drop a part
            continue
        formula = re.sub(r"\{(aligned|align|eqnarray\*?|gather(ed|\*)?)\}", "{align*}", formula)
        formula = re.sub(r"\\(begin|end)\{equation\*?\}", "", formula)
        try:
            tree = convert_to_element(formula, display="inline" if inline else "block")
            pieces += [escape(text[position : found.start()]), _markup(tree)]
        except Exception:  # the converter's errors have no common base
            continue
        position = found.end()
    return Markup().join([*pieces, escape(text[position:])])


def _markup(element: Element) -> Markup:
    """The converter's own text lets \\text{<script>} through."""
    kept = {name: value for name, value in element.items() if name in _ATTRIBUTES}
    if element.tag == "mspace" and re.fullmatch(r"[0-2](\.\d+)?em", element.get("width", "")):
        kept["width"] = element.attrib["width"]
    attributes = Markup().join(Markup(' {}="{}"').format(*pair) for pair in kept.items())
    inside = escape(html.unescape(element.text or "")) + Markup().join(map(_markup, element))
    return Markup("<{0}{1}>{2}</{0}>").format(element.tag, attributes, inside)
