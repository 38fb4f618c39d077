"""A browser's 32-bit whole numbers, imitated with int32, against Python's own exact ones."""

import ast
import math
import runpy

import numpy as np
import pytest

from bayeslab_tools.website import runtime

Rewriter = runpy.run_path(str(runtime.BROWSER / "integers.py"))["Rewriter"]


def result_of(source, **names):
    names |= {"np": np, "math": math}
    exec(compile(Rewriter().visit(ast.parse(source)), "<cell>", "exec"), names)
    return names["result"]


@pytest.mark.parametrize(
    "source",
    [
        "result = a ** 2",
        "result = a * a + a * b - b",
        "result = 3_000_000_000 * a",
        "result = a[0] * b[0]",
        "result = a @ b",
        "result = np.dot(a, b) + a.dot(b)",
        "result = a.prod()",
        "result = np.cumprod(a)",
        "result = np.square(a).sum()",
        "result = np.power(a, 2)",
        "result = np.multiply.outer(a, b)",
        "result = math.prod(a)",
        "result = sum(x * y for x, y in zip(a, b))",
        "result = 1\nfor each in a:\n    result *= each",
        "result = a.copy()\nresult **= 2",
        "def f(x):\n    return x << 20\nresult = f(a)",
    ],
)
def test_arithmetic_is_exact_however_large(source):
    rng = np.random.default_rng(0)
    for limit in (10, 60_000, 1_000_000):
        a, b = rng.integers(-limit, limit, (2, 3), dtype=np.int32)
        exec(
            source, exact := {"np": np, "math": math, "a": a.astype(object), "b": b.astype(object)}
        )
        assert np.array(result_of(source, a=a, b=b)).tolist() == np.array(exact["result"]).tolist()


def test_small_results_keep_their_type_and_changes_in_place_stay_in_place():
    a = np.array([1, 2], np.int32)
    assert result_of("result = a * 2 + a.sum(dtype=np.int32)", a=a).dtype == np.int32
    assert result_of("result = a * a.astype(np.int64)", a=a).dtype == np.int64
    assert result_of("result = a\nresult += 1\nnp.add(a, 1, a)", a=a) is a and a.tolist() == [3, 4]
    with pytest.raises(TypeError):
        result_of("a += 0.5", a=a)


def test_other_code_means_what_it_did():
    source = """
calls = old = []
calls += ["a" * 2]
def prod(x):
    calls.append("once")
    return np.int32(x)
match 1 + 2j:
    case 1 + 2j:
        result = old, prod(3), sum([[1], [2]], []), sum([0.5], start=1)
"""
    assert result_of(source) == (["aa", "once"], 3, [1, 2], 1.5)
