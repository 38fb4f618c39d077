import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from bayeslab_tools import stale_numbers
from bayeslab_tools.quoted_numbers import in_output, in_prose


@pytest.mark.parametrize(
    "text, values",
    [
        ("Of 12,500 people, 0.8% are ill (1 in 125).", [12500, 0.008, 1, 125]),
        ("from −0.46 to -2, and 3-4 more", [-0.46, -2, 3, 4]),
        ("1. See [lesson 07](07_bayes_risk.ipynb), lessons 03 and 04, or `x = 5`.", []),
        ("In [04](04_noise.ipynb) and [06 · MAP](06_map.ipynb), 5 times.", [5]),
        (r"$\frac{1}{2\sigma^2} \sum_{i=1}^{m} (y_3 - 0.25)^4 + 12 - 1$", [0.25, 12]),
        (r"$d = 8$, $1{,}000$, $10^{-6}$, $2.5 \times 10^{3}$, $2\%$", [8, 1000, 1e-6, 2500, 0.02]),
        ("**Sources.** Mitchell (1997), 6.2.\n\nThe 0-1 loss is 0.16.", [0.16]),
    ],
)
def test_what_prose_states(text, values):
    found = in_prose(text)
    assert [float(number.value) for number in found] == values
    assert all(text[number.start : number.end] == number.words for number in found)


@pytest.mark.parametrize(
    "prose, output, is_shown",
    [
        ("20.85%", "0.2085", True),
        ("21%", "20.85%", True),
        ("20%", "20.85%", False),
        ("20.86%", "0.20851", False),
        ("3", "2.9", False),
        ("0.8%", "prevalence = 0.008", True),
        ("12,500", "people = 12_500", True),
        ("0.46", "threshold -0.4581", True),
        ("−0.46", "threshold 0.4581", False),
        ("$10^{-6}$", "1e-06", True),
        ("1", "x1 = w_1", False),
    ],
)
def test_whether_an_output_shows_it(prose, output, is_shown):
    (number,) = in_prose(prose)
    assert number.is_among(in_output(output)) == is_shown


def test_a_short_quote_is_not_made_stale_by_the_memory_of_a_longer_one():
    cells = [new_code_cell("rate = 0.0104"), new_markdown_cell("It is 0.010, or about 1%.")]
    notebook = new_notebook(cells=cells)
    for _ in range(2):
        earlier = [stale_numbers.remembered(notebook)]
        stale, notebook.metadata[stale_numbers.MEMORY] = stale_numbers.review(notebook, earlier)
        assert stale == []
    cells[0].source = "rate = 0.5"
    stale, _ = stale_numbers.review(new_notebook(cells=cells), earlier)
    assert [(each.words, each.new_words) for each in stale] == [("0.010", "0.5"), ("1%", "50%")]
