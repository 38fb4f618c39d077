"""What each line of a plan does, and what is said of a wrong one."""

import re
import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from bayeslab_tools import kernel
from bayeslab_tools.decks import lessons, plan
from bayeslab_tools.notebook_files import slide_type
from support.editions import command, editing, reword, write
from support.lessons import NOTEBOOKS, ROOT
from support.plans import SLIDE, built, refresh, seen

RETURNING = """# Talk
@lesson rates
## One
@explorer view
@set how many = 4
@lesson costs
## Two
@code cost
@lesson rates
## Three
@code twice
"""


def test_a_deck_returns_to_a_lesson_and_runs_only_what_it_needs(course):
    deck = built(course, RETURNING)
    assert seen(deck)[2::2] == ["Explorer (how many: 4)\nat 1.0", "cost 102", "twice 0.5"]
    assert not [cell for cell in deck.cells if "slow" in cell.source]
    assert deck.cells[-1].source == (
        "# Lesson: rates\ndef f(x):\n    return x * rate\n\n\nprint('twice', f(2))"
    )


@pytest.mark.slow
def test_in_a_kernel_a_cell_that_is_run_again_or_edited_has_its_own_lessons_names(course):
    deck = built(course, RETURNING)
    cost, twice = (cell for cell in deck.cells if "print(" in cell.source)
    again = [
        cost.source.replace("f(2)", "f(3)"),
        twice.source.replace("f(2)", "f(people)"),
        "# Lesson: rates\nimport sys\nsys.kept = f",
        "# Lesson: costs\nimport sys\nsys.kept(8), rate, 'people' in globals()",
        "# Lesson: costs\n_[1] + 1",
    ]
    deck.cells += map(new_code_cell, again)
    kernel.execute(deck, course / "lectures/01_talk.ipynb")
    shown = [lessons.shown_text(cell) for cell in deck.cells[-5:]]
    assert shown == ["cost 103\n", "twice 3000.0\n", "", "(2.0, 100, False)", "101"]


def test_presses_answers_minutes_and_notes(course):
    deck = built(
        course,
        "# Talk\n## One\n@minute 2.5\nAsk.\n@pause\nThink.\n@answer\nSo.\n@output\n```\n6 * 7"
        "\n```\n@notes Say it.\n\n### Slowly\n## Two\n```\n## code\n@cache\n```",
    )
    assert [
        (slide_type(cell), cell.metadata.get("tags"), cell.source)
        for cell in deck.cells[2:]
        if slide_type(cell) != "skip"
    ] == [
        ("slide", None, "## One\n\nAsk."),
        ("fragment", None, "Think."),
        ("fragment", ["answer"], "So."),
        ("", ["answer"], "# Lesson: none\n6 * 7"),
        ("notes", None, "Say it.\n\n### Slowly"),
        ("slide", None, "## Two\n\n```\n## code\n@cache\n```"),
    ]
    assert deck.cells[3].metadata.bayeslab == {"minute": 2.5}


def test_numbers_come_from_the_lesson_and_suit_maths(course):
    text = r"`= people:,` $\frac{{`= rate:.0%`}}{`= people:,`}$"
    text += " `= 0.1 + 0.2` `= [1, 2][1:][0]` `` `= x` ``"
    deck = built(
        course, f"# Talk\n@lesson rates\n## `= f(4):.1f`\n{text}\n@lesson costs\n@notes `=rate`"
    )
    assert seen(deck)[1] == "## 1.0\n\n" + r"12,000 $\frac{{25\%}}{12{,}000}$ 0.3 2 `` `= x` ``"
    assert deck.cells[-1].source == "100"
    assert not [cell for cell in deck.cells if "use_lesson" in cell.source]


def test_a_name_with_two_values_has_that_of_the_slides_part(course):
    write(course / "03_twice.ipynb", [*map(new_code_cell, ["x = 1\nprint('first')", "x = 2"])])
    deck = built(course, "# Talk\n@lesson twice\n## `= x`\n@result first\n## `= x`")
    assert seen(deck)[1:] == ["## 1", "first", "## 2"]


def test_a_dependence_that_the_code_does_not_show_is_found_by_the_lessons_own_output(course):
    cells = ["a = [1]\nb = a", "b[0] = 2", "print('alias', a)"]
    write(course / "03_alias.ipynb", [*map(new_code_cell, cells)])
    assert seen(built(course, "# Talk\n@lesson alias\n@result alias"))[-1] == "alias [2]"


def test_a_section_has_the_lessons_slides_but_not_its_notes(course):
    deck = built(course, "# Talk\n@lesson rates\n@section twice\n@minute 3")
    assert seen(deck)[1:] == [
        "## Twice\n\nSee [costs](../02_costs.ipynb#Cost).",
        "twice 0.5",
        "## Twice\n\nIs it rare?\n\n- **A.** Yes\n- **B.** No",
        "**The answer is A.** Few have it.\n\n- **B.** Many talk of it.",
    ]
    assert deck.cells[-1].metadata == {"slideshow": {"slide_type": "fragment"}, "tags": ["answer"]}
    assert "own note" not in nbformat.writes(deck)


def test_a_long_answer_has_a_slide_of_its_own_with_the_notes_again(course):
    why = "Words. " * 120
    deck = built(
        course, f"# Talk\n## Q\n@ask Which?\n@wrong One\n{why}\n@right Two\nSo.\n@notes Hm."
    )
    question, note, answer, again = deck.cells[3:]
    assert question.source == "## Q\n\nWhich?\n\n- **A.** One\n- **B.** Two"
    assert answer.source.startswith(
        "## Q\n\n**The answer is B.** *Two.* So.\n\n- **A.** *One.* Words"
    )
    assert (slide_type(answer), answer.metadata.tags) == ("slide", ["answer"])
    assert note.source == again.source == "Hm."


def test_links_and_images_work_from_the_folder_of_decks_and_maths_is_left_alone(course):
    own = (
        '![m](images/map.png) <img src="../images/map.png"> [l](01_rates.ipynb) [w](https://a.b/c)'
    )
    deck = built(course, f"# Talk\n@lesson rates\n## A\n@formula = b\n@text a map\n{own}")
    assert seen(deck)[1].split("\n\n")[1:] == [
        "$$a[0](x) = b$$",
        "![A map](../images/map.png)",
        '![m](../images/map.png) <img src="../images/map.png"> [l](../01_rates.ipynb) '
        "[w](https://a.b/c)",
    ]


@pytest.mark.parametrize(
    "written, shown",
    [
        ("![x](images/a coin (1).png)", "![x](../images/a%20coin%20%281%29.png)"),
        (r'![x](images\a coin (1).png "A b")', '![x](../images/a%20coin%20%281%29.png "A b")'),
        ("![x](<images/a coin (1).png>)", "![x](<../images/a coin (1).png>)"),
        ("- One\n  ![x](images/map.png)\nTwo", "- One\n\n![x](../images/map.png)\n\nTwo"),
        ("- One\n![x](images/map.png) (two)", "- One\n![x](../images/map.png) (two)"),
        (r"\$5 or \\$6, `\$`", r"<span>&#36;</span>5 or <span>&#36;</span>6, `\$`"),
    ],
)
def test_images_and_dollar_signs_as_people_type_them(course, written, shown):
    (course / "images/a coin (1).png").touch()
    assert seen(built(course, f"# Talk\n## A\n{written}"))[1] == f"## A\n\n{shown}"


def test_a_section_runs_its_givens_unseen_and_does_not_introduce_them(course):
    cells = [
        new_markdown_cell("## Day\n\nIt is 2.5 km. The next cell holds the values."),
        new_code_cell("# Givens: change them\nkm = 2.5", metadata={"tags": ["givens"], **SLIDE}),
        new_markdown_cell("The text describes these values."),
        new_markdown_cell('So far. <span class="notebook-only">Run All.</span>'),
        new_code_cell("print(2 * km)"),
    ]
    write(course / "03_walk.ipynb", cells)
    deck = built(course, "# Talk\n@lesson walk\n@section Day")
    assert seen(deck)[1:] == ["## Day\n\nIt is 2.5 km.", "## Day\n\nSo far.", "5.0"]


def test_a_plan_that_is_named_wrongly_gets_a_hint(course, monkeypatch):
    monkeypatch.chdir(course)
    built(".", "# Talk")
    Path("lectures/21_other.md.txt").touch()
    assert "rename that to 21_other.md" in refresh("lectures/21_other.md", status=1)
    assert f"Did you mean {Path('lectures/01_talk.md')}?" in refresh("01_talk.md", status=1)


def test_a_mistake_in_the_settings_is_not_blamed_on_the_plan(course):
    built(course, "# Talk")
    (course / "course.toml").write_text("titel = 'A'")
    said = refresh(course / "lectures", status=1)
    assert "course.toml has no setting" in said and "line 1" not in said


def test_new_givens_bring_a_reminder_to_read_the_decks_that_use_them(course):
    built(course, "# Talk\n@lesson rates\n## `= rate`")
    built(course, "# Other\n@lesson costs\n@result cost", "02_other")
    reword(course / "01_rates.ipynb", "0.25", "0.75")
    assert refresh(course).count("Read its slides") == 1
    reword(course / "01_rates.ipynb", "people =", "persons =")
    assert "Read its slides" not in refresh(course)


def test_the_courses_settings_stay_text_on_the_title_slide(course):
    (course / "course.toml").write_text('title = "<b>$5 *or* $6"\nlecturer = "Dr Ö"', "utf-8")
    byline = built(course, "# Talk").cells[1].source
    assert byline.endswith(" · Dr Ö") and not re.search(r"<b>|[$*]", byline)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "  \n").replace("@", "  @").encode("utf-16"),
        lambda text: text.replace("@lesson ", "@Lesson: 07_").replace("## ", "##").encode("cp1252"),
    ],
)
def test_a_plan_as_people_save_it_gives_the_same_deck(course, saved):
    text = RETURNING.replace("Talk", "Café")
    clean = built(course, text)
    (course / "lectures/01_talk.md").write_bytes(saved(text))
    refresh(course / "lectures")
    assert nbformat.read(course / "lectures/01_talk.ipynb", 4).cells == clean.cells


@pytest.mark.parametrize(
    "lines, message",
    [
        ("@lesson 01", r"line 3: .*no lesson \"01\".*\n  rates .*\n  costs"),
        ("@result nothing", r"line 3: .*It has:\n  @result f .*\n  @result slow"),
        ("@result print", r"2 parts of rates fit"),
        ("@figure twice", r"Did you mean \"@\w+ twice\"(?s:.*)no figure at all"),
        ("@note Secret", r"Did you mean @notes"),
        ("@notes\n@result slow", r"line 4: notes run to the end"),
        ("@section slow\nMore.", r"start a new one"),
        ("@explorer view\n@set m = 2", r"line 3.* has: n \(\"how many\"\)"),
        ("@explorer view\n@set n = 9", r"no value 9. It has: 0; 1;"),
        ("@result slow\n@set n = 2", r"must follow an @explorer"),
        ("`= rat:.1f`", r"rates has no name rat. Did you mean rate"),
        ("`= rate +`", r"not an expression"),
        ("@minute soon", r"@minute 12"),
        ("@minute 5\n## Next\n@minute 3", r"line 5: an earlier slide begins at minute 5"),
        ("@note\n@figur", r"line 3: .*@notes\?\n.*line 4: .*@figure\?\nThe directives are"),
        ("@ask Why?\n@wrong No\n@wrong Yes", r"one line `@right"),
        ("@code\nprint(1)", r"your own code below in ```"),
        ("@code\n```\n1 / 0\n```", r"line 3: ZeroDivisionError"),
        ("```\n## Lost\n@notes Secret", r"no ``` to end it"),
        ("<!-- Secret", r"line 3: this comment has no -->"),
        ("![A](photo.png)", r"write images/photo.png"),
        ("A \0 B", r"line 3: delete the character"),
        ("@pause", r"nothing follows"),
    ],
)
def test_a_mistake_is_named_and_the_deck_is_left_as_it_was(course, lines, message):
    before = built(course, "# Talk")
    (course / "lectures/01_talk.md").write_text(f"# Talk\n@lesson rates\n{lines}")
    assert re.search(message, refresh(course / "lectures/01_talk.md", status=1))
    assert nbformat.read(course / "lectures/01_talk.ipynb", 4) == before


def test_nothing_changes_when_a_lesson_is_renamed_or_a_cell_is_inserted(course):
    before = built(course, RETURNING)
    assert "unchanged" in refresh(course / "lectures/01_talk.ipynb")
    with editing((course / "01_rates.ipynb").rename(course / "07_shares.ipynb")) as lesson:
        lesson.cells[1:1] = [new_markdown_cell("## New"), new_code_cell("print('new')")]
    refresh(course)
    after = built(course, RETURNING.replace("# Talk", "# Talk\n## Inserted"))
    assert [each for each in seen(after) if each != "## Inserted"] == seen(before)
    after = built(course, RETURNING.replace("## Two", "## Inserted\n## Two"))
    assert {cell.id for cell in before.cells} < {cell.id for cell in after.cells}


def test_refreshing_a_lesson_builds_the_decks_that_use_it(course, monkeypatch):
    built(course, "# Talk\n@lesson rates\n## `= rate`\n@result twice")
    built(course, "# Other\n@lesson costs\n@result cost", "02_other")
    reword(course / "01_rates.ipynb", "0.25", "0.75")
    monkeypatch.chdir(course / "lectures")
    said = refresh("../01_rates.ipynb")
    assert "01_talk" in said and "02_other" not in said
    assert seen(nbformat.read("01_talk.ipynb", 4))[1:] == ["## 0.75", "twice 1.5"]
    assert "01_talk" not in refresh("../01_rates.ipynb")
    Path("../data/rate.txt").write_text("200")
    refresh("../02_costs.ipynb")
    assert seen(nbformat.read("02_other.ipynb", 4))[-1] == "cost 202"
    assert refresh(".").count("unchanged") == refresh().count("unchanged") == 2


def test_a_deck_that_was_edited_is_kept_and_one_that_was_only_run_is_not(course):
    built(course, RETURNING)
    with editing(course / "lectures/01_talk.ipynb") as deck:
        deck.cells[-1].outputs, deck.cells[-1].metadata.tags = [], []
        deck.cells.append(new_code_cell())
    assert "kept" not in refresh(course)
    reword(course / "lectures/01_talk.ipynb", "## Two", "## Mine")
    assert "kept as 01_talk.edited-1.ipynb" in refresh(course)
    assert "## Mine" in (course / "lectures/01_talk.edited-1.ipynb").read_text("utf-8")
    assert "kept" not in refresh(course)


def test_a_deck_follows_its_renamed_plan_and_a_copied_plan_has_a_deck_of_its_own(course):
    first, folder = built(course, RETURNING).metadata.bayeslab.id, course / "lectures"
    (folder / "01_talk.md").rename(folder / "05_speech.md")
    refresh(course)
    shutil.copy(folder / "05_speech.md", folder / "06_speech.md")
    refresh(course)
    ids = {
        path.stem: nbformat.read(path, 4).metadata.bayeslab.id for path in folder.glob("*.ipynb")
    }
    assert (
        ids.keys() == {"05_speech", "06_speech"} and first == ids["05_speech"] != ids["06_speech"]
    )


def test_each_line_that_parts_lists_takes_the_part_that_it_is_listed_for(tmp_path):
    count = 0
    for lesson in lessons.Shelf(NOTEBOOKS).lessons:
        for part in lesson.parts:
            for kind in part.kinds - {"text", "output"}:
                (tmp_path / "plan.md").write_text(f"# T\n{lesson.line(kind, part)}", "utf-8")
                _, step = plan.read(tmp_path / "plan.md")
                assert lesson.find(step.kind, step.words) is part
                count += 1
    assert count > 500


def test_parts_lists_the_course_that_you_are_in(course, monkeypatch):
    built(course, "# Talk")
    monkeypatch.chdir(course / "lectures")
    assert command("parts") == "@lesson rates\n@lesson costs\n"
    assert (
        command("parts", "1") == command("parts", "rates") == command("parts", "../01_rates.ipynb")
    )
    assert "\n@section Move it\n" in command("parts", "rates")


@pytest.mark.slow
def test_the_manuals_example(tmp_path, monkeypatch):
    manual = (ROOT / "docs/decks.md").read_text(encoding="utf-8")
    example, code = re.findall(r"(?s)````markdown\n(.*?)````", manual)
    numbers = re.findall(r"(?m)^\| `` (`=.*`) `` \| (.*) \|$", manual)
    monkeypatch.chdir(tmp_path)
    command("start", "my-course", "--notes", "--copy-only")
    monkeypatch.chdir("my-course")
    assert "@explorer one_test" in command("parts", "bayes_rule")
    more = f"@lesson bayes_rule\n{code}## Numbers\n" + " ".join(written for written, _ in numbers)
    Path("lectures").mkdir(exist_ok=True)
    Path("lectures/20_taster.md").write_text(re.sub(r"(?m)^   ", "", example) + more, "utf-8")
    command("refresh", "lectures/20_taster.md")
    deck = nbformat.read("lectures/20_taster.ipynb", 4)
    text = "\n".join(lessons.shown_text(c) if "outputs" in c else c.source for c in deck.cells)
    at_a_clinic = 0.2 * 0.98 / (0.2 * 0.98 + 0.8 * 0.03)
    after_three = 0.008 * 0.98**3 / (0.008 * 0.98**3 + 0.992 * 0.03**3)
    for words in (
        "from 0.8% to only 21%",
        "outlier: (2.5, 6)",
        f"is {at_a_clinic:.2%}",
        f"{after_three:.1%}",
    ):
        assert words in text
    assert len(numbers) == 3 and text.endswith(" ".join(shown for _, shown in numbers))
