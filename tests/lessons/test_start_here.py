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
    assert drawn("the true probability").y[0] == lesson.names.chance
    caption = f"{sum(heads)} heads in {flips} flips: {shares[-1]:.1%}."
    assert lesson.caption("coin", **setting) == caption
    return shares


@pytest.mark.parametrize(("flips", "seed"), [(50, 3), (1000, 0)])
def test_the_share_of_heads_is_a_running_count(lesson, flips, seed):
    assert_a_running_count(lesson, flips=flips, seed=seed)


def test_the_typical_distance(lesson):
    p, counts = lesson.names.chance, (10, 1000)
    few, many = (
        100
        * sqrt(sum(comb(n, k) * p**k * (1 - p) ** (n - k) * (k / n - p) ** 2 for k in range(n + 1)))
        for n in counts
    )
    assert lesson.says("at {} flips, and then at {:,}.".format(*counts))
    assert lesson.says(f"{few:.0f} percentage points after 10 flips, and {many:.1f} after 1,000")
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
    rows = re.findall(r"(?m)^\| \[(\d\d) · (.*?)\]", "\n".join(lesson.texts.values()))
    assert [number for number, _ in rows] == list(LESSONS)[1:]
    for number, title in rows:
        assert text_of(LESSONS[number]).startswith(f"# {number} · {title}\n")
    assert lesson.says(f"From lesson {rows[0][0]} on,")


def test_the_first_part_needs_nothing_from_the_second():
    """It may point ahead, but never calls code that only Part II explains."""
    for number in list(LESSONS)[:8]:
        code = "".join(c.source for c in nbformat.read(LESSONS[number], 4).cells if "outputs" in c)
        assert not re.search(r"log_evidence|linalg\.inv|covariance|network\.", code), number


def test_the_mock_papers_and_the_warm_ups(lesson):
    sheets = {path.name: text_of(path) for path in NOTEBOOKS.glob("exercises/*.ipynb")}
    papers = [name for name in sheets if "mock_paper" in name]
    assert len(papers) == 2 and lesson.says(
        "two practice exams, called mock papers, of two hours each"
    )
    for name in papers:
        text = sheets.pop(name)
        letter, scope = re.search(r"(?s)Mock paper (\w).*?(needs lessons .*?\.)", text).groups()
        assert lesson.says(f"[Paper {letter}](exercises/{name}) {scope}") and "Two hours" in text
    assert all("## Warm-up" in text for text in sheets.values())
    assert lesson.says("A sheet opens with short **warm-up questions**")


def test_the_extra_lessons_use_the_symbols_listed_for_them(lesson):
    for heading, numbers in [("### Coins", ["08", "09"]), ("### Gaussians", ["10", "11", "12"])]:
        (listed,) = (text for text in lesson.texts.values() if text.startswith(heading))
        symbols = re.findall(r"\$(.*?)\$", listed)
        used = "".join(text_of(LESSONS[number]) for number in numbers)
        assert symbols and [each for each in symbols if each not in used] == []


def test_lesson_01_explains_the_first_colours(lesson):
    words = re.findall(r"\| a (\w+)", next(t for t in lesson.texts.values() if "amber" in t))
    assert len(words) == 3 and all(f"**{word}**" in text_of(LESSONS["01"]) for word in words)
    assert lesson.says("Lesson 01 explains the first three words")
