r"""Work out a displayed formula from its own TeX, so that a misprint gives a wrong number.

`values` maps pieces of the TeX, such as `P(A \mid B)` or `y_i`, to numbers, arrays, `Matrix`es or
functions. Keep the pieces small: what is inside one is not checked. The arithmetic between them is
read here: + - / ^ \frac \sqrt \exp \ln \log \log_2 \sum \prod \det \top, brackets, |x| and \|x\|,
and products. Arrays multiply entry by entry, and \sum and \prod reduce the last axis of the
product that follows them. A piece that maps to None is left out, and one that maps to a string is
replaced by that TeX.
"""

import itertools
import math
import re

import numpy as np


class Matrix(np.ndarray):
    """Multiplies as a matrix. A list of numbers is a column."""

    def __new__(cls, entries):
        entries = np.asarray(entries, dtype=float)
        return entries.reshape(len(entries), -1).view(cls)


_LOOKS = r"\\(?:left|right|[Bb]igg?[lr]?|displaystyle|limits)(?![a-z])|\\[,;!: ]|&"
_LOOKS += r"|\\(?:begin|end)\{\w+\}"
_BREAK = r"\\q?quad(?![a-z])|\\\\(?!\s*[=+-])|\\(?:Longrightarrow|iff|implies)"
_FUNCTIONS = {
    r"\exp": np.exp,
    r"\ln": np.log,
    r"\log": np.log,
    r"\log_2": np.log2,
    r"\log_{10}": np.log10,
    r"\tanh": np.tanh,
    r"\det": np.linalg.det,
}
_CLOSERS = {"(": ")", "[": "]", "{": "}", r"\{": r"\}", "|": "|", r"\|": r"\|"}
_CLOSERS |= {r"\lVert": r"\rVert", r"\lvert": r"\rvert"}
_RELATIONS = {"=", r"\approx", "<", ">", r"\le", r"\ge", r"\propto"}


def holds(tex, values, rel=1e-9):
    r"""Whether every =, <, \le or \propto holds. Statements are separated by \quad or \\."""
    values = {_tidy(piece): value for piece, value in values.items()}
    assert (unused := [piece for piece in values if piece not in _tidy(tex)]) == [], unused
    verdicts = []
    for statement in re.split(_BREAK, _tidy(tex)):
        tokens = list(_tokens(statement.replace("\\\\", " ").strip(" ,.;"), values))
        if tokens:
            reader, relations = _Reader(tokens, values), []
            sides = [reader.sum()]
            while reader.tokens:
                relations.append(reader.take(*_RELATIONS))
                sides.append(reader.sum())
            verdicts += map(_compare, relations, itertools.pairwise(sides), itertools.repeat(rel))
    assert verdicts, "nothing was compared"
    return all(verdicts)


def value_of(tex, values):
    """The value of one expression. `values` may hold pieces that it does not use."""
    values = {_tidy(piece): value for piece, value in values.items()}
    reader = _Reader(list(_tokens(_tidy(tex), values)), values)
    value = reader.sum()
    assert reader.tokens == []
    return value


def _compare(relation, sides, rel):
    left, right = (np.squeeze(np.asarray(side, dtype=float)) for side in sides)
    if relation == r"\propto":
        assert (left / right).size > 1, "a proportion needs two cases"
        left, right = left / right, (left / right).flat[0]
    order = {"<": np.less, ">": np.greater, r"\le": np.less_equal, r"\ge": np.greater_equal}
    if relation in order:
        return bool(order[relation](left, right).all())
    return np.allclose(left, right, rtol=rel, atol=1e-12)


def _tidy(tex):
    return " ".join(re.sub(rf"(\\\\)|{_LOOKS}", lambda m: m[1] or " ", tex).split())


def _tokens(tex, values):
    pieces = sorted(values, key=len, reverse=True)
    known = [re.escape(p) + "(?![a-zA-Z])" * bool(re.search(r"\\[a-zA-Z]+$", p)) for p in pieces]
    rest = r"\\text\{[^}]*\}|\\log_2|\\log_\{10\}|(?<=frac)\d|\d+(?:\.\d+)?|\\[a-zA-Z]+|\\.|\S"
    for token in re.findall("|".join([*known, rest]), tex):
        if isinstance(values.get(token), str):
            yield from _tokens(values[token], {k: v for k, v in values.items() if k != token})
        elif values.get(token, 0) is not None and (token in values or r"\text{" not in token):
            yield token


def _times(left, right):
    both = isinstance(left, Matrix) and isinstance(right, Matrix)
    return left @ right if both and 1 not in (left.size, right.size) else left * right


class _Reader:
    def __init__(self, tokens, values):
        self.tokens, self.values, self.closers = tokens, values, [None]

    def next_is(self, *tokens):
        return bool(self.tokens) and self.tokens[0] in tokens

    def take(self, *expected):
        assert self.next_is(*expected), f"expected {expected} at {' '.join(self.tokens)!r}"
        return self.tokens.pop(0)

    def sum(self):
        total = 0 if self.next_is("+", "-") else self.product()
        while self.next_is("+", "-"):
            total = total + {"+": 1, "-": -1}[self.take("+", "-")] * self.product()
        return total

    def product(self):
        value = self.power()
        while self.tokens and not self.next_is("+", "-", ",", self.closers[-1], *_RELATIONS):
            sign = self.tokens.pop(0) if self.next_is("/", r"\times", r"\cdot") else None
            value = value / self.power() if sign == "/" else _times(value, self.power())
        return value

    def power(self):
        value = self.atom()
        while self.next_is("^"):
            self.take("^")
            if self.next_is(r"\top"):
                value = self.take(r"\top") and value.T
            elif isinstance(value, Matrix) and value.size > 1:
                value = np.linalg.matrix_power(value, int(self.atom()))
            else:
                value = value ** self.atom()
        return value

    def skip_scripts(self):
        while self.next_is("_", "^"):
            self.tokens.pop(0)
            depth = int(self.tokens.pop(0) == "{")
            while depth:
                token = self.tokens.pop(0)
                depth += token.count("{") - token.count("}")

    def atom(self):
        token = self.tokens.pop(0)
        if callable(function := self.values.get(token, _FUNCTIONS.get(token))):
            return function(self.power())
        if token in self.values:
            return np.asanyarray(self.values[token], dtype=float)
        if token in _CLOSERS:
            self.closers.append(_CLOSERS[token])
            inside = self.sum()
            self.take(self.closers.pop())
            if token in ("|", r"\lvert"):
                return np.linalg.det(inside) if isinstance(inside, Matrix) else abs(inside)
            return np.linalg.norm(inside) if token in (r"\|", r"\lVert") else inside
        if token in (r"\frac", r"\tfrac", r"\dfrac"):
            return self.atom() / self.atom()
        if token == r"\sqrt":
            return np.sqrt(self.atom())
        if token == r"\underbrace":
            return (self.atom(), self.skip_scripts())[0]
        if token in (r"\sum", r"\prod"):
            self.skip_scripts()
            return (np.sum if token == r"\sum" else np.prod)(np.asarray(self.product()), axis=-1)
        constants = {r"\pi": math.pi, "e": math.e}
        assert token in constants or token[0].isdigit(), f"no value for {token!r}"
        return constants.get(token) or float(token)
