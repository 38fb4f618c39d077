"""The numbers that a text quotes, and whether an output or a cell shows one."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

_NUMBER = re.compile(
    r"""(?P<minus>(?<![\w)\]}%′'|−-])[-−](?=\d))?
    (?<![\w.])(?P<digits>\d{1,3}(?:(?:,|\{,\}|_)\d{3})+(?!\d)|\d+)(?P<decimals>\.\d+)?
    (?:e(?P<exponent>[-+]?\d+)|\s*\\times\s*10\^\{?(?P<power>-?\d+)\}?)?
    (?P<percent>\\?%)?""",
    re.VERBOSE,
)
# Digits in prose that name something, and measure nothing.
_NAMES = re.compile(
    r"""\]\([^)]*\) | `[^`]*` | </?[a-z][^>$]*> | ^\ *\d+\.(?=\ ) | ^\#\ \d\d | \[\d\d(?=\ ·|\])
    | ^\*\*Sources\.\*\*.*$ | \b0[-–/]1\b | \((?:1[789]|20)\d\d\)
    | \b(?i:lessons?|sheets?|week|chapters?|sections?|questions?|exercises?|class|answers?)
      \s\d+(?:\.\d+)*(?:(?:,|\sand|\sor|\sto)\s\d+\b)*""",
    re.VERBOSE | re.MULTILINE,
)
_MATHS = re.compile(r"\$\$.*?\$\$|\$.*?\$", re.DOTALL)
# In a formula, the indices, the powers and a bare 0, 1 or 2 are algebra.
_ALGEBRA = re.compile(
    r"(?<!10)[_^](?:\{[^{}]*\}|\d)|\\t?frac\d\d|(?<![\d.,}^-])-?[012](?![\d%]|[.,]\d|\{,|\\%)"
)
_POWER_OF_TEN = re.compile(r"(?<![\d.])(?<!\\times )(?<!\\times)10\^\{?(-?\d+)\}?")


@dataclass(frozen=True)
class QuotedNumber:
    """`value` keeps the digits as they were written: 20.0% is 0.200."""

    words: str
    start: int
    value: Decimal

    @property
    def end(self) -> int:
        return self.start + len(self.words)

    @property
    def significant_digits(self) -> int:
        return len(self.value.normalize().as_tuple().digits)

    def is_among(self, shown: Iterable["QuotedNumber"]) -> bool:
        """Whether it is one of `shown`, or one of them rounded to no fewer than two digits.

        Prose may give a number's size without its sign.
        """
        _, digits, place = self.value.as_tuple()
        slack = Decimal(5).scaleb(int(place) - 1) if len(digits) > 1 else 0
        return any(
            abs(self.value - (each.value if self.value < 0 else abs(each.value))) <= slack
            for each in shown
        )


def in_output(text: str) -> list[QuotedNumber]:
    """Every number in printed text or in code."""
    found = []
    for match in _NUMBER.finditer(text):
        digits = re.sub(r"\D", "", match["digits"]) + (match["decimals"] or "")
        power = int((match["exponent"] or match["power"] or "0")[:5])
        if match["percent"]:
            power -= 2
        sign = "-" if match["minus"] else ""
        value = Decimal(f"{sign}{digits}e{power}")
        found.append(QuotedNumber(match[0], match.start(), value))
    return found


def in_prose(markdown: str) -> list[QuotedNumber]:
    """The numbers that Markdown or alt text states: not those of lessons, lists or algebra."""

    def blank(match: re.Match[str]) -> str:
        return " " * len(match[0])

    text = _NAMES.sub(blank, markdown)
    powers = [
        QuotedNumber(m[0], m.start(), Decimal(f"1e{m[1][:5]}"))
        for m in _POWER_OF_TEN.finditer(text)
    ]
    text = _MATHS.sub(lambda maths: _ALGEBRA.sub(blank, maths[0]), _POWER_OF_TEN.sub(blank, text))
    return sorted(powers + in_output(text), key=lambda number: number.start)


def rewritten(quote: QuotedNumber, value: Decimal, *, exact: bool) -> str | None:
    """`value` in the style of `quote`, and unless `exact`, about as roughly. None for a power."""
    match = _NUMBER.fullmatch(quote.words)
    if not match or match["exponent"] or match["power"]:
        return None
    if quote.value >= 0:
        value = abs(value)  # prose may give a number's size without its sign
    if match["percent"]:
        value = value.scaleb(2)
    known = max(0, -int((value.normalize() if exact else value).as_tuple().exponent))
    quoted = len(match["decimals"] or ".") - 1
    places = known if exact else min(known, max(quoted, 1 - value.adjusted()))
    comma = re.search(r"\D+", match["digits"])
    words = f"{value:,.{places}f}".replace(",", comma[0] if comma else "")
    return words.replace("-", match["minus"] or "-") + (match["percent"] or "")
