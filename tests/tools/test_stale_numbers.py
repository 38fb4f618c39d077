"""The numbers that a text quotes follow the givens, or are pointed out."""

import copy
import re
from fractions import Fraction
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from bayeslab_tools import notebook_files, number_rules, stale_numbers
from bayeslab_tools.number_review import NumberReview
from bayeslab_tools.quoted_numbers import in_prose
from support.copies import save
from support.lessons import LESSONS, load
from support.refreshing import edit

ALT = "Of 470 positives, 98 are ill."
PICTURE = f"""display({{"image/png": "AAAA", "text/plain": "{ALT}"}},
    metadata={{"image/png": {{"alt": "{ALT}"}}}}, raw=True)"""


@pytest.mark.slow
def test_stale_numbers_are_listed_until_they_are_corrected_or_accepted(refresh):
    path = save(
        Path("20_town.ipynb"),
        new_markdown_cell("0.8% of 12,500 are ill."),
        "prevalence = 0.008",
        "ill = 12_500 * prevalence * 0.98\nprint(f'{ill:.0f} ill: {ill / (ill + 372):.2%}')",
        PICTURE,
        new_markdown_cell("About 21%, as in 1763."),
    )
    stale = [
        'cell 1 ("0.8% of 12,500 are ill...."): 0.8% -> 2%',
        f'alt text of cell 4 ("{ALT}..."): 98 -> 245?',
        'cell 5 ("About 21%, as in 1763...."): 21% -> 40%?',
    ]
    assert refresh() == []
    edit(path, "0.008", "0.02", run=True)
    assert refresh() == stale
    stored = path.read_bytes()
    assert refresh() == stale and path.read_bytes() == stored
    edit(path, "21%", "40%")
    assert refresh() == stale[:2]
    assert refresh("--accept-numbers") == []
    edit(path, "0.02", "0.03")  # what was accepted stays so, and the corrected number is watched
    assert refresh() == ['cell 5 ("About 40%, as in 1763...."): 40% -> 50%?']


def printing(text, id):
    return new_code_cell("run()", id=id, outputs=[new_output("stream", text=text)])


@pytest.mark.parametrize(
    ("quote", "near", "far", "is_stale"),
    [
        ("3", "4", "3", True),  # the other 3 was always a coincidence
        ("3", "3", "4", False),
        ("0.563", "0.7", "0.5631", False),
        ("0.563", None, "1", True),
        ("56%", "0.57", "1", True),
    ],
)
def test_a_quote_belongs_to_the_nearest_cell_that_showed_it(quote, near, far, is_stale):
    def notebook(near, far):
        cells = [printing(far, "far"), new_code_cell(), *[printing(near, "near")] * bool(near)]
        return new_notebook(cells=[*cells, new_markdown_cell(f"It is {quote}.")])

    earlier = stale_numbers.shown(notebook("3 0.563", "3"))
    assert bool(stale_numbers.review(notebook(near or "", far), [earlier])[0]) == is_stale


@pytest.mark.parametrize("path", LESSONS.values(), ids=lambda path: path.stem)
def test_no_shipped_lesson_has_a_stale_number_and_each_would_notice_one(path):
    lesson = notebook_files.read(path)
    stale, memory = stale_numbers.review(lesson, [stale_numbers.remembered(lesson)])
    assert stale == [], "correct these, or refresh with --accept-numbers"
    silenced = copy.deepcopy(lesson)
    silenced.metadata[stale_numbers.MEMORY] = memory
    silenced.cells = [cell for cell in silenced.cells if cell.cell_type == "markdown"]
    noticed = stale_numbers.review(silenced, [stale_numbers.remembered(silenced)])[0]
    # Two of these quote no output, and the other has rules.
    assert noticed or path.stem[3:] in ("start_here", "revision", "bayes_rule")


def test_a_lesson_from_before_the_memory_is_compared_with_the_courses(refresh, monkeypatch):
    lesson = new_notebook(cells=[printing("20.85%", "a"), new_markdown_cell("It is 21%.")])
    save(Path("course/01_one.ipynb"), *lesson.cells)
    monkeypatch.setattr(notebook_files, "course_folder", lambda: Path("course"))
    save(Path("01_one.ipynb"), new_code_cell("print('34.3%')", id="a"), lesson.cells[1])
    assert refresh() == ['cell 2 ("It is 21%...."): 21% -> 34%?']


def finished(notebook, **options):
    return NumberReview(notebook, Path("20_own.ipynb"), is_solutions=False).finish(**options)


def own_lesson(text, rate="0.008", printed="20.85% of 1,250"):
    givens = new_code_cell(f"rate = {rate}", id="givens", metadata={"tags": ["givens"]})
    return new_notebook(cells=[givens, printing(printed, "sum"), new_markdown_cell(text)])


def test_only_a_sure_value_is_written_in_and_what_no_cell_shows_is_listed_until_accepted():
    before = own_lesson(r"At $0.8\%$, 20.9% of $1{,}250$, or 21%, and 26 times.")
    assert finished(before) == []
    after = own_lesson(before.cells[2].source, "0.0125", "3.41% of 12,000")
    after.metadata = before.metadata  # it has been run and saved, so only the memory is left
    lines = finished(after, apply=True)
    assert after.cells[2].source == r"At $1.25\%$, 3.4% of $12{,}000$, or 21%, and 26 times."
    left = [line.split("): ")[1] for line in lines[2:] if "): " in line]
    assert left == ["21% -> 3.4%?", "26"]
    assert [line.split("): ")[1] for line in finished(after) if "): " in line] == left
    assert finished(after, accept=True) == [] and finished(after) == []


def test_two_numbers_that_were_equal_and_have_parted_get_no_new_value():
    before = own_lesson("It is 20.85%.", printed="20.85% and 20.85%")
    finished(before)
    after = own_lesson("It is 20.85%.", printed="31.11% and 42.22%")
    after.metadata = before.metadata
    assert finished(after, apply=True)[1].endswith("): 20.85%")
    assert after.cells[2].source == "It is 20.85%."


def test_the_memory_that_0_2_stored_still_shows_what_is_stale():
    lesson = own_lesson("It is 20.85%.", printed="31.11%")
    lesson.metadata[stale_numbers.MEMORY] = {"sum": "0.2085"}
    assert finished(lesson)[1].endswith("): 20.85%")


def test_each_number_of_lesson_01_has_a_rule_and_each_rule_holds():
    names = load("01").namespace
    for cell in notebook_files.read(LESSONS["01"]).cells:
        rules = number_rules.located(cell, {})
        assert [rule.words for rule, start in rules if start is None and rule.template] == []
        rules = [(rule, start) for rule, start in rules if start is not None]
        for rule, _ in rules:
            values = {rule.code: str(eval(rule.code, dict(names)))} if rule.code else {}
            assert rule.right_words(values) == rule.words
        ruled = {at for rule, start in rules for at in range(start, start + len(rule.words))}
        quotes = in_prose(cell.source) if cell.cell_type == "markdown" else []
        assert [quote.words for quote in quotes if quote.start not in ruled] == []


def test_lesson_01_has_rules_against_what_a_common_disease_makes_absurd():
    lesson, names = notebook_files.read(LESSONS["01"]), dict(load("01").namespace)
    names |= {"prevalence": 0.1, "after_one": [2 / 3, 1 / 3], "with_trait": lambda *_: [0.64]}
    rules = (rule for cell in lesson.cells for rule in number_rules.of(cell) if rule.condition)
    false = {rule.words for rule in rules if not eval(rule.code, names)}
    assert {"This adds the two probabilities", "the disease is even rarer"} <= false
    assert "the share must be" in false


@pytest.mark.slow
def test_lesson_01_follows_other_rates_and_comes_back(refresh):
    def prose():
        cells = notebook_files.read(path).cells
        return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")

    path = Path(LESSONS["01"].name)
    path.write_bytes(LESSONS["01"].read_bytes())
    original = prose()
    edit(path, "0.008, 0.98, 0.97", "0.024, 0.95, 0.95")  # equal rates must be kept apart
    listed = "\n".join(refresh(path, "--apply-numbers"))
    ill, alarm = Fraction(24, 1000), Fraction(5, 100)
    odds = ill / (1 - ill) * (1 - alarm) / alarm
    one, two = (float(each / (1 + each)) for each in (odds, odds * 19))
    for words in (
        f"is **{one:.2%}**",
        f"rises to **{two:.2%}**",
        f"disease {one / ill:.0f} times",
        f"all {float(12_500 * (1 - ill) * alarm):.0f} false positives",
        "at a prevalence of about 5%",
        "$0.95 / 0.05 = 19$",
    ):
        assert words in prose()
    assert not re.search(r"20\.85|89\.59|372|32\.67|48\.5|0\.98| 97%|0\.8%", prose())
    for claim in ("Four in five", "About 20%", "two more ill people", "does a little more"):
        assert claim in listed
    assert "20.85%" in path.with_suffix(".edited-1.ipynb").read_text(encoding="utf-8")

    edit(path, "0.024, 0.95, 0.95", "0.008, 0.98, 0.97")
    refresh(path, "--apply-numbers")
    assert prose() == original
