"""The code that comes along with a part gives what running the whole lesson gives."""

import contextlib
import io
import random

import pytest

from bayeslab_tools.decks.statements import Program, split

START = """import random
a, b, c, box = 1, 2, 3, [0]
rng = random.Random(0)
def f(): return a
g = f"""
KINDS = [
    "{x} = {n}",
    "{x} = {y} + {z}",
    "{x} += {y}",
    "{x}, {y} = {y}, {z}",
    "if {y} % 2:\n    {x} = {n}",
    "for {x} in range({n}):\n    {y} = {x} + {z}",
    "def f():\n    return {x} + {n}",
    "def f(k={y}):\n    global {x}\n    {x} += k\n    return k",
    "def f():\n    box.append({x})\n    return len(box)",
    "g = f",
    "g = lambda: f() + {x}",
    "{x} = g()",
    "{x} = sum({y} + k for k in box)",
    "box.append({x})",
    "box[0] = {x}",
    "box = [{x}]",
    "{x} = rng.randrange(99)",
    "rng = random.Random({x})",
    "print({x}, f(), box)",
    "print({x})",
]


def printed(source, names):
    with contextlib.redirect_stdout(io.StringIO()) as said:
        exec(source, names)
    return said.getvalue()


@pytest.mark.parametrize("is_cautious", [False, True])
def test_cells_taken_in_any_order_show_what_they_show_in_the_lesson(is_cautious):
    for seed in range(300):
        rng = random.Random(seed)

        def statement(kinds, rng=rng):
            return rng.choice(kinds).format(
                n=rng.randrange(1, 9), **dict(zip("xyz", rng.sample("abc", 3)))
            )

        cells = [START] + [
            "\n".join([statement(KINDS), statement(KINDS), statement(KINDS[-2:])]) for _ in range(6)
        ]
        in_lesson, in_deck, program = {}, {}, Program(is_cautious)
        expected = [printed(cell, in_lesson) for cell in cells]
        numbers = [program.add(split(cell, True)) for cell in cells]
        for at in rng.choices(range(len(cells)), k=8):
            for needed in program.run(numbers[at], may_be_edited=rng.random() < 0.5):
                printed(program.statements[needed].source, in_deck)
            assert printed(cells[at], in_deck) == expected[at], (seed, at)


def needs(*cells):
    """What runs before the last cell."""
    program = Program()
    numbers = [program.add(split(cell, True)) for cell in cells]
    return [program.statements[at].source for at in program.run(numbers[-1])]


def test_only_the_statements_that_are_needed_come_along():
    assert needs("a = 1\nb = slow()\nshow(a)", "def f(b):\n    return a + b", "f(2)") == [
        "a = 1",
        "def f(b):\n    return a + b",
    ]


def test_a_decorator_comes_with_its_function():
    assert needs("@cache\ndef f(): pass", "f()") == ["@cache\ndef f(): pass"]


@pytest.mark.parametrize("unreadable", ["%time b = a", "from math import *", "exec('b = a')"])
def test_code_that_cannot_be_followed_comes_with_all_before_it(unreadable):
    assert needs("a = 1", unreadable, "c = 2", "b") == ["a = 1", unreadable]


def test_what_follows_from_a_visible_cell_runs_again_after_it():
    program = Program()
    givens, twice, shown = (program.add(split(cell, True)) for cell in ["a = 1", "b = 2 * a", "b"])
    assert program.run(shown) == givens + twice and program.run(shown) == []
    program.run(givens, may_be_edited=True)
    assert program.run(shown) == twice
