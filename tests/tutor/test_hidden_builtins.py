"""A student's own variable that hides one of Python's functions."""

import linecache

import pytest

from bayeslab_tutor import verdicts
from bayeslab_tutor.verdicts import Key

KEY = Key("f", ["xs"], [[[1, 2]]], [[3]], [], 1e-6, 1e-9)


def told(before, body):
    source = f"import numpy as np\n{before}\ndef f(xs):\n    " + body.replace("\n", "\n    ")
    linecache.cache["cell"] = (len(source), None, source.splitlines(keepends=True), "cell")
    variables = {"__name__": "__main__"}
    exec(compile(source, "cell", "exec"), variables)
    verdict = verdicts.judge(KEY, [verdicts.call(variables["f"], KEY.inputs[0])])
    assert verdict.kind == verdicts.ERROR
    return verdict.message


@pytest.mark.parametrize(
    ("before", "body", "name"),
    [
        ("sum = 0.5", "return sum(xs)", "sum"),
        ("sum = np.ones(2)", "return max(sum(xs) for _ in xs)", "sum"),
        ("list = [1]", "return isinstance(xs, list)", "list"),
        ("abs = 2", "return sorted(xs, key=abs)", "abs"),
        ("float = 0.5", "return np.array(xs, dtype=float)", "float"),
        ("def max(a, b): pass", "return max(xs)", "max"),
        ("", "sum = sum(xs)\nreturn sum", "sum"),
        ("", "len = 2\nreturn sum(xs) / len(xs)", "len"),
    ],
)
def test_it_is_named(before, body, name):
    message = told(before, body)
    assert message.startswith(f"Your own `{name}` hides Python's `{name}`.")
    assert (f"`del {name}`" in message) == bool(before)


@pytest.mark.parametrize(
    ("before", "body"),
    [
        ("sum = 0.5", "return xs + sum"),
        ("sum = 0.5", "return np.sum(xs)(2)"),
        ("sum = 0.5; two = 2", "return two(sum + 1)  # not sum(xs)"),
        ("", "return sum(None)"),
        ("from numpy import sum", "return sum(xs, nothing=1)"),
        ("", "sum += 1"),
    ],
)
def test_it_is_not_blamed_for_another_error(before, body):
    assert "hides" not in told(before, body)
