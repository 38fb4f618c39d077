"""Lesson 00's coin, its times, and its list of the lessons."""

import re
from functools import partial
from math import comb, sqrt

import nbformat
import numpy as np
import pytest

from support import givens
from support.lessons import LESSONS, NOTEBOOKS, Lesson, load
from support.timing import times


@pytest.fixture(scope="module")
def lesson():
    return load("00")


def text_of(path):
    return "\n".join(cell.source for cell in nbformat.read(path, as_version=4).cells)


def assert_a_running_count(lesson, **setting):
    flips, seed = (lesson.explorers[0].values | setting).values()
    heads = np.random.default_rng(seed).random(flips) < lesson.names.chance
    shares = [np.count_nonzero(heads[:count]) / count for count in range(1, flips + 1)]
    drawn = partial(lesson.plotted, lesson.view("coin", **setting), across="flips", up="of heads")
    assert list(zip(drawn("share so far").x, drawn("share so far").y)) == list(enumerate(shares, 1))
    assert (*drawn("your setting").x, *drawn("your setting").y) == (flips, shares[-1])
    assert drawn("the true chance").y[0] == lesson.names.chance
    caption = f"{sum(heads)} heads in {flips} flips: {shares[-1]:.1%}."
    assert lesson.caption("coin", **setting) == caption
    return shares


@pytest.mark.parametrize(("flips", "seed"), [(50, 3), (1000, 0)])
def test_the_share_of_heads_is_a_running_count(lesson, flips, seed):
    assert_a_running_count(lesson, flips=flips, seed=seed)


def test_the_typical_miss(lesson):
    p, counts = lesson.names.chance, (10, 1000)
    few, many = (
        100
        * sqrt(sum(comb(n, k) * p**k * (1 - p) ** (n - k) * (k / n - p) ** 2 for k in range(n + 1)))
        for n in counts
    )
    assert lesson.says("at {} flips, and then at {:,}:".format(*counts))
    assert lesson.says(f"{few:.0f} percentage points after 10 flips, and {many:.1f} after 1,000")
    assert lesson.says(rf"${few * sqrt(counts[0]):.0f} / \sqrt{{\text{{flips}}}}$ points")
    assert few / many == pytest.approx(10) and lesson.says("only ten times smaller")


def test_the_two_changes(lesson):
    fair = assert_a_running_count(lesson)
    assert assert_a_running_count(givens.varied("00", chance=0.9))[-1] > fair[-1] + 0.2
    assert assert_a_running_count(givens.varied("00", seed=1)) != fair
    assert lesson.says("`chance` at `0.9`, the share of heads settles higher")


@pytest.mark.slow
@pytest.mark.parametrize("seed", givens.SEEDS)
def test_other_givens(seed):
    rng = np.random.default_rng(seed)
    flips = int(10 ** rng.uniform(0, 4))
    assert_a_running_count(givens.varied("00", chance=rng.random(), flips=flips, seed=seed))


@pytest.mark.parametrize("edit", [{"chance": 50}, {"flips": 0}, {"flips": 1e3}])
def test_givens_that_make_no_sense_are_refused(edit):
    with pytest.raises(ValueError, match="must be"):
        Lesson(LESSONS["00"], **edit)


def test_no_stopping_place_is_further_than_it_says(lesson):
    routes = [times(nbformat.read(path, as_version=4)) for path in LESSONS.values()]
    promised = 40  # the limit that test_what_was_checked.py sets
    assert max(route for route, *whole in routes if whole) <= promised + 4
    assert lesson.says(f"takes up to {promised} minutes")


def test_each_link_names_the_lesson_that_it_opens(lesson):
    links = re.findall(r"\[(?:lesson )?(\d\d)[^\]]*\]\(([^)]*)\)", "".join(lesson.texts.values()))
    assert links and all(LESSONS[number].name == target for number, target in links)


def test_the_notation_for_logarithms(lesson):
    assert lesson.says(r"logarithm to base 2 | $\log$; $\log_2$")


def test_every_lesson_is_listed_once_in_reading_order(lesson):
    rows = re.findall(r"(?m)^\| \[(\d\d) · .*?\)( \(extra\))? \|", "\n".join(lesson.texts.values()))
    order = ["00", *(number for number, _ in rows)]
    assert sorted(order) == list(LESSONS)
    assert " ".join(order) == "00 01 02 03 04 05 06 08 11 07 09 12 13 14"
    coins, naive, last = (number for number, extra in rows if extra)
    before, after = order[order.index(coins) + 1], order[order.index(naive) - 1]
    assert f"before [lesson {before}]" in text_of(LESSONS[coins])
    assert f"best read after [lesson {after}]" in text_of(LESSONS[naive])
    for words in (
        f"From lesson {order[1]} on,",
        f"Lessons {coins} and {naive} go beyond the lectures: read {coins} before {before},",
        f"and {naive} after {after}. Keep {last} for last",
        f"belong to lessons {coins} and {naive},",
    ):
        assert lesson.says(words)


def test_the_mock_papers_and_the_warm_ups(lesson):
    sheets = {path.name: text_of(path) for path in NOTEBOOKS.glob("exercises/*.ipynb")}
    papers = [name for name in sheets if "mock_paper" in name]
    assert len(papers) == 2 and lesson.says("the two mock papers, of two hours each")
    for name in papers:
        text = sheets.pop(name)
        letter, scope = re.search(r"(?s)Mock paper (\w).*?(goes with lessons .*?\.)", text).groups()
        assert lesson.says(f"[Paper {letter}](exercises/{name}) {scope}") and "Two hours" in text
    assert all("## Warm-up" in text for text in sheets.values())
    assert lesson.says("A sheet opens with short **warm-up questions**")


def test_the_extra_lessons_use_the_symbols_listed_for_them(lesson):
    (listed,) = (text for text in lesson.texts.values() if text.startswith("### Coins"))
    symbols, used = (
        re.findall(r"\$(.*?)\$", listed),
        text_of(LESSONS["08"]) + text_of(LESSONS["09"]),
    )
    assert symbols and [each for each in symbols if each not in used] == []


def test_lesson_01_explains_the_first_colours(lesson):
    words = re.findall(r"\| a (\w+)", next(t for t in lesson.texts.values() if "amber" in t))
    assert len(words) == 3 and all(f"**{word}**" in text_of(LESSONS["01"]) for word in words)
    assert lesson.says("Lesson 01 explains the first three words")
