"""An explorer opens where it is told to, in the words that a person would write."""

import numpy as np
import pytest

from bayeslab import (
    Axis,
    Choice,
    Handle,
    NewSample,
    Number,
    Panel,
    Picture,
    Points,
    Slider,
    explore,
    marks,
)
from bayeslab_draw import protocol


@pytest.fixture
def explorer():
    return explore(
        lambda **values: Picture(Panel(Axis("x"), Axis("y"), marks.points([-9, 9], [-9, 9]))),
        ill=Slider("share who are ill", np.arange(101) / 100, 0.5, "{:.0%}"),
        w=Slider("slope w₁", [-2, -1 / 3, 1500], show=lambda w: f"{w:,.2f} mm".replace("-", "−")),
        noise=Choice("noise", {"Gaussian": 1, "Student-t": 2}),
        seed=NewSample(),
        cost=Number("cost", 1, low=0),
        extra=Handle("outlier", 1, 2),
        rule=Handle("threshold", x=0),
        examples=Points("examples", [(0, 0)]),
    )


@pytest.mark.parametrize(
    "control, words, name, value",
    [
        ("ill", "20%", "ill", 0.2),
        ("Share who are ill", "0.2", "ill", 0.2),
        ("ill", "7.0 %", "ill", 0.07),
        ("slope w1", "-0.33", "w", -1 / 3),
        ("w", "−2", "w", -2),
        ("w", "1,500", "w", 1500),
        ("noise", '"student-t"', "noise", 2),
        ("seed", "12", "seed", 12),
        ("cost", "2.5", "cost", 2.5),
        ("outlier", "3, −4", "extra", (3, -4)),
        ("threshold", "-1", "rule", -1),
        ("examples", "(1, 2), (3, 4)", "examples", [[1, 2], [3, 4]]),
        ("examples", "(1, 2)", "examples", [[1, 2]]),
        ("examples", "[]", "examples", np.zeros((0, 2))),
    ],
)
def test_it_opens_there_and_reset_returns_there(explorer, control, words, name, value):
    explorer.open_at(control, words)
    assert np.array_equal(explorer.values[name], value)
    explorer.set(ill=0.9, examples=[(5, 5)])
    explorer.reset()
    assert np.array_equal(explorer.values[name], value)
    starts = {each["name"]: each["start"] for each in protocol.introduction(explorer)["controls"]}
    assert starts == explorer.state


@pytest.mark.parametrize(
    "control, words, message",
    [
        ("degree", "3", 'has: ill \\("share who are ill"\\), w'),
        ("ill", "20.4%", r"It has: 0%; \.\.\.; 16%.* 20%; 21%.*100%"),
        ("ill", "20", "no value 20"),
        ("noise", "Laplace", "It has: Gaussian; Student-t"),
        ("outlier", "high", r"such as \(1, 2\)"),
        ("outlier", "3", "takes a pair"),
        ("outlier", "3, 400", "must keep its y"),
        ("cost", "-1", "at least 0"),
    ],
)
def test_a_wrong_name_or_value_says_what_there_is(explorer, control, words, message):
    with pytest.raises(ValueError, match=message):
        explorer.open_at(control, words)
