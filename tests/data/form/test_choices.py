"""Choices belong to their notebook, and rows left out are known by their values."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bayeslab import own_data
from bayeslab_data.form import left_out
from support.forms import Notebook, click, dropped_ball, upload
from support.lessons import Lesson

FILE = Path("own_data_choices.json")


@pytest.fixture(autouse=True)
def in_a_new_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def reads(notebook):
    return repr(notebook.run()).split(":")[0].removeprefix("Read ")


@pytest.mark.slow
def test_choices_and_settings_outlast_the_kernel():
    def shown(lesson):
        return [*map(repr, (lesson.names.numbers, *lesson.explorers))]

    first = (notebook := Notebook()).run_lesson()
    first.explorers[0].set(noise="growing")  # before there is a file to store it with
    first.names.numbers.start_again()
    upload(first.names.numbers, dropped_ball())
    first.explorers[1].set(degree=2, at=0.25)
    click(first.explorers[1], 0.175)
    assert "row 8" in shown(first)[0] and "predict at: 0.25" in shown(first)[2]
    assert shown(notebook.run_lesson()) == shown(first)


@pytest.mark.slow
def test_a_changed_given_overrules_a_remembered_setting():
    notebook, runs = Notebook(), []

    def classes(**givens):
        runs.append(Lesson(Path(path), **givens))
        return runs[-1].names.classes

    path = notebook.run_lesson().path
    upload(notebook.run(classes), {"x": range(20), "y": [0, 1] * 10})
    runs[-1].explorers[3].set(miss=7, alarm=3)
    notebook.run(lambda: classes(miss=20))
    values = runs[-1].explorers[3].values
    assert (values["miss"], values["alarm"]) == (20, 3)


def test_a_duplicate_keeps_its_own_choices():
    upload((original := Notebook()).run(), dropped_ball(), "first.csv")
    duplicate = original.duplicate("kept.ipynb")
    upload(original.run(), dropped_ball(1), "second.csv")
    assert (reads(duplicate), reads(original)) == ("first.csv", "second.csv")
    assert reads(Notebook("fresh.ipynb")) == "engel.csv" and not FILE.exists()


@pytest.mark.parametrize("can_edit", [True, False])
def test_a_rename_keeps_the_choices(can_edit):
    mine, other = (Notebook(name, can_edit=can_edit) for name in ("a.ipynb", "b.ipynb"))
    upload(mine.run(), dropped_ball(), "mine.csv")
    upload(other.run(), dropped_ball(1), "other.csv")
    for name in ("report.ipynb", "final.ipynb"):
        mine.rename(name)
        assert (reads(mine), reads(other)) == ("mine.csv", "other.csv")


def test_where_the_page_cannot_store_them_a_duplicate_is_only_offered_the_choices():
    upload((original := Notebook(can_edit=False)).run(), dropped_ball(), "first.csv")
    form = (duplicate := original.duplicate("copy.ipynb")).run()
    (offer,) = form.fields.offers.children
    assert "Read engel.csv" in repr(form) and "10_your_own_data.ipynb" in offer.description
    offer.click()
    upload(original.run(), dropped_ball(1), "second.csv")
    assert (reads(duplicate), reads(original)) == ("first.csv", "second.csv")


def test_the_newest_choices_hold_when_a_notebook_goes_between_two_programs():
    notebook = Notebook()
    for turn, notebook.can_edit in enumerate([False, True, False, False, True, True, False]):
        upload(notebook.run(), dropped_ball(turn), f"{turn}.csv")
        notebook.can_edit = not notebook.can_edit
        assert reads(notebook) == f"{turn}.csv"


@pytest.mark.parametrize("can_edit", [True, False])
def test_what_puts_the_choices_aside(monkeypatch, can_edit):
    upload((notebook := Notebook(can_edit=can_edit)).run(), dropped_ball())
    other_givens = notebook.run(lambda: own_data.pick_numbers(own_data.example("penguins.csv")))
    assert "Read penguins" in repr(other_givens)
    with monkeypatch.context() as refreshing:
        refreshing.setenv("BAYESLAB_EXAMPLES_ONLY", "1")
        assert reads(notebook) == "engel.csv"
    assert reads(notebook) == "mine.csv"
    notebook.run().start_again()
    assert reads(notebook) == "engel.csv" and "mine" not in str(notebook.metadata)


def test_an_example_stores_nothing():
    (notebook := Notebook()).run().set(log_x=True)
    assert notebook.metadata == {}


def test_choices_wait_for_a_file_that_cannot_be_read():
    upload(form := (notebook := Notebook()).run(), dropped_ball())
    form.set(x="id", log_y=True, leave_out="8")
    before = repr(form)
    Path("mine.csv").rename("away.csv")
    form.read_again()
    assert "Cannot open “mine.csv”" in repr(form := notebook.run())
    Path("away.csv").rename("mine.csv")
    form.read_again()
    assert repr(form) == before


@pytest.mark.parametrize("stored", [7, {"numbers": []}, {"numbers": {"version": 2}}])
def test_metadata_that_is_not_understood_gives_the_example(stored):
    assert reads(Notebook(metadata={"bayeslab_choices": stored})) == "engel.csv"


def test_another_file_with_the_name_of_the_choices_is_left_alone():
    FILE.write_text("[1, 2")
    upload(form := Notebook(can_edit=False).run(), dropped_ball())
    assert form.data and "will not outlast" in repr(form)
    assert FILE.read_text() == "[1, 2"


@pytest.mark.parametrize("by", ["Read again", "Run All"])
@pytest.mark.parametrize(
    ("edit", "rows", "words"),
    [
        (lambda t: t.drop(7), (2,), "the old row 8 came off your list"),
        (lambda t: t.drop([1, 7]), (), "no row is left out now. You had listed 2, 8"),
        (lambda t: t.drop(3), (2, 7), "moved from rows 2, 8 to rows 2, 7"),
        (lambda t: t[::-1], (18, 24), "to rows 18, 24"),
        (lambda t: t.replace(t.iloc[7, 2], 1.85), (2,), "the old row 8"),
        (lambda t: t.assign(remark="fine"), (2, 8), "Left out 2 by your choice: rows 2, 8"),
    ],
)
def test_an_edit_of_the_file_leaves_out_no_other_row(by, edit, rows, words):
    (table := pd.DataFrame(dropped_ball())).to_csv("drop.csv", index=False)
    (form := (notebook := Notebook()).run()).set(path="drop.csv", leave_out="2, 8")
    edit(table).to_csv("drop.csv", index=False)
    if by == "Run All":
        form = notebook.run()
    else:
        form.read_again()
    assert form.data.left_out == rows and words in repr(form)
    assert notebook.run().data.left_out == rows


@pytest.mark.parametrize("seed", range(30))
def test_after_any_edit_only_rows_like_those_listed_are_left_out(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.integers(0, 8, (40, 2)), columns=["x", "y"])  # so some rows are alike
    listed = rng.permutation(40)[:5]
    choices = {"x": "x", "y": "y", "leave_out": " ".join(map(str, listed + 1))}
    left_out.note_values(table, choices)
    edited = table.iloc[rng.permutation(40)[:33]].reset_index(drop=True)
    left_out.find_again(edited, choices)
    before, after = (each.to_numpy().tolist() for each in (table, edited))
    wanted = [before[at] for at in listed if before.count(before[at]) == after.count(before[at])]
    found = [after[row - 1] for row in left_out.listed(choices["leave_out"], 33)]
    assert sorted(found) == sorted(wanted)


def test_a_very_long_list_is_kept_only_while_the_file_is_the_same():
    table = pd.DataFrame({"x": range(3000), "y": range(3000)})
    choices = {"x": "x", "y": "y", "leave_out": "1-2000"}
    left_out.note_values(table, choices)
    assert len(str(choices)) < 200 and left_out.find_again(table, choices) == []
    assert "no row is left out now" in left_out.find_again(table[1:], choices)[0]
    assert choices["leave_out"] == ""
