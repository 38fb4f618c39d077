"""A result that a student can keep: uploads, choices, rows left out, and saved numbers."""

import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib import font_manager

from bayeslab import own_data
from bayeslab_data.form import picker
from bayeslab_data.scales import Scale, drawable
from bayeslab_draw import protocol
from support.forms import captions, click, dropped_ball, given, run_in, second_run, upload
from support.lessons import Lesson, mark

FILES = Path(__file__).parents[1] / "tables" / "files"


@pytest.fixture
def new_form(monkeypatch, tmp_path):
    """Makes lesson 10's first form as a new kernel in `tmp_path` would."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(picker, "get_ipython", object)
    monkeypatch.setattr(picker, "_latest", {})
    monkeypatch.setenv("JPY_SESSION_NAME", "10_your_own_data.ipynb")
    return lambda: own_data.pick_numbers(own_data.example("engel.csv"), x="income", y="food")


def test_an_upload_is_kept_and_overwrites_nothing(new_form, tmp_path):
    (tmp_path / "drop.csv").write_text("mine")
    form = new_form()
    for seed in (0, 1, 0):
        upload(form, dropped_ball(seed), "drop.csv")
    assert {p.name for p in tmp_path.glob("*.csv")} == {"drop.csv", "drop (2).csv", "drop (3).csv"}
    assert (tmp_path / "drop.csv").read_text() == "mine"
    assert "Read drop (2).csv" in repr(form) and "upload it again" in repr(form)
    assert form._again.description == "Read the copy again"
    upload(form, dropped_ball(), "../up.csv")
    assert (tmp_path / "_up.csv").exists()


@pytest.mark.slow
def test_choices_and_settings_outlast_the_kernel(new_form, tmp_path):
    first = run_in(tmp_path)
    upload(first.names.numbers, dropped_ball())
    first.explorers[1].set(degree=2, at=0.25)
    click(first.explorers[1], 0.175)
    first.explorers[0].set(noise="growing")
    before = repr(first.names.numbers), [*map(repr, first.explorers)]
    for latest in (picker._latest, {}):  # Run All, and then a restart
        picker._latest = latest
        again = run_in(tmp_path)
        assert (repr(again.names.numbers), [*map(repr, again.explorers)]) == before
    assert "row 8" in before[0] and "predict at: 0.25" in before[1][1]


def test_whose_choices_a_form_takes(new_form, monkeypatch):
    upload(new_form(), dropped_ball(), "first.csv")
    monkeypatch.setenv("JPY_SESSION_NAME", "a copy.ipynb")
    assert "Read first.csv" in repr(form := new_form())
    upload(form, dropped_ball(), "second.csv")
    monkeypatch.setenv("JPY_SESSION_NAME", "10_your_own_data.ipynb")
    assert "Read first.csv" in repr(new_form())
    assert "Read penguins" in repr(own_data.pick_numbers(own_data.example("penguins.csv")))
    Path("first.csv").unlink()
    assert "Cannot open “first.csv”" in repr(form := new_form())
    form._changed("Start again")
    assert "Read engel.csv" in repr(form) and repr(new_form()) == repr(form)
    monkeypatch.setenv("JPY_SESSION_NAME", "a copy.ipynb")
    monkeypatch.setenv("BAYESLAB_EXAMPLES_ONLY", "1")
    assert "Read engel.csv" in repr(new_form())


def test_another_file_with_the_name_of_the_choices_is_left_alone(new_form):
    Path("own_data_choices.json").write_text("[1, 2")
    upload(form := new_form(), dropped_ball())
    assert form.data and "will not outlast" in repr(form)
    assert Path("own_data_choices.json").read_text() == "[1, 2"


@pytest.mark.slow
def test_a_dropped_ball_gives_g_and_saving_twice_keeps_both():
    table = {name.replace("height", "=h"): column for name, column in dropped_ball().items()}
    form, (result, *_) = given(second_run(), "numbers", table)
    result.set(degree=2, at=0.5)
    click(result, 0.175)
    first, second = form.save(), form.save()
    assert first != second and len(list(first.glob("*.p[dn][fg]"))) == 6
    saved = pd.read_csv(first / "numbers.csv")
    t, height = (np.delete(table[name], 7) for name in ("time (s)", "=h (m)"))
    fit, covariance = np.polyfit(t, height, 2, cov=True)
    assert np.allclose(saved["value"], [*fit[::-1], np.polyval(fit, 0.5)], atol=1e-3)
    assert np.allclose(saved["sd"][:3], np.diag(covariance)[::-1] ** 0.5, rtol=0.01)
    assert saved["unit"].tolist() == ["m", "m/s", "m/s²", "m"]
    assert abs(-2 * saved["value"][2] - 9.81) < 3 * 2 * saved["sd"][2] < 0.2
    assert result.picture.caption in (first / "report.txt").read_text(encoding="utf-8")


def test_rows_are_left_out_by_click_or_number_and_reset_puts_them_back():
    form, (result, *_) = given(second_run(), "numbers", dropped_ball(), leave_out="2, 4-5")
    click(result, 0.175)
    click(result, 0.025)
    assert form.data.left_out == (4, 5, 8) and len(mark(result.picture, "left out").x) == 3
    starts = {each["name"]: each["start"] for each in protocol.introduction(result)["controls"]}
    assert not protocol.answer(result, {"set": starts})["error"]
    assert form.data.left_out == () and result.values["at"] == 0.3
    form.set(leave_out="26")
    assert "rows from 1 to 25" in form.problem


def test_a_typed_input_is_in_the_columns_own_units():
    days = pd.date_range("2024-01-01", periods=30)
    _, (result, *_) = given(second_run(), "numbers", {"day": days, "y": np.arange(30.0)})
    for typed, words in [(20240104, "2024-01-04"), (3, "2024-01-04"), (20241399, "no prediction")]:
        result.set(at=typed)
        assert words in result.picture.caption
        assert words == "no prediction" or result.picture.numbers[-1][1] == pytest.approx(3)
    x = np.arange(1.0, 31)
    _, (result, *_) = given(second_run(), "numbers", {"x": x, "y": np.log(x)}, log_x=True)
    result.set(at=50)
    assert result.picture.numbers[-1][1] == pytest.approx(np.log(50))
    assert "outside your data" in captions([result])


@pytest.mark.parametrize("name", ["id", "Student ID", "PassengerId", "No.", "trial", ""])
def test_the_form_does_not_start_on_ids(new_form, name):
    table = {name: range(1, 26)} | {k: v for k, v in dropped_ball().items() if k != "id"}
    for order in (table, dict(sorted(table.items(), key=lambda item: item[0] == name))):
        upload(form := new_form(), order)
        assert (form.data.x_scale.name, form.data.y_scale.name) == ("time (s)", "height (m)")
    upload(form, {"id": range(25), "y": table["height (m)"]})
    assert "looks like ids" in form.problem


def test_a_code_is_not_fitted_unasked(new_form):
    (form := new_form()).set(path=str(FILES / "code_for_missing.txt"), x="column 3", y="column 5")
    assert len(form.data.y) == 18 and "Left out 6 with the code -9.99" in repr(form)
    form.set(keep_codes=True)
    assert form.data.y.min() == -9.99


def test_a_table_is_chosen_from_the_raw_grid_and_a_sheet_from_a_menu(new_form):
    (form := new_form()).set(path=str(FILES / "side_by_side.xlsx"))
    assert form.data is None and "<th>F</th>" in form._grid.value and "a remark" in form._grid.value
    form._blocks.children[1].click()
    assert form.data.x.tolist() == [*range(10, 90, 10)]
    with pd.ExcelWriter("two.xlsx") as book:
        for seed in (0, 1):
            pd.DataFrame(dropped_ball(seed)).to_excel(book, sheet_name=f"Run {seed}", index=False)
    form.set(path="two.xlsx")
    assert [label for label, _ in form._fields["sheet"].options] == ["detect", "Run 0", "Run 1"]
    form.set(sheet="Run 1")
    assert np.array_equal(new_form().data.y, dropped_ball(1)["height (m)"])


def test_date_ticks_stand_where_they_say():
    for span in np.geomspace(1e-4, 1e5, 40):
        ticks = Scale("t", dates=True).axis(19000.3, 19000.3 + span, "input", room=80).ticks
        assert 1 <= len(ticks) <= 7
        for day, words in ticks.items():
            assert pd.Timestamp(np.datetime64(words)).timestamp() == pytest.approx(
                86400 * day, abs=1
            )


def test_the_font_has_every_letter_that_is_drawn():
    with warnings.catch_warnings(action="ignore"):
        font = font_manager.get_font(font_manager.findfont("DejaVu Sans")).get_charmap()
    drawn = {code for code in range(32, 0x10000) if drawable(chr(code), "")}
    assert drawn - set(font) == set() and drawn >= set(map(ord, "größeµΩрост€²−°"))


def test_scales_need_no_matplotlib():
    code = """
import sys
from bayeslab_data.scales import Scale
assert Scale("größe", dates=True).axis(0, 99, "input", room=80).label == "größe"
assert "matplotlib" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.slow
def test_a_changed_given_overrules_a_remembered_setting(new_form, tmp_path):
    first = run_in(tmp_path)
    upload(first.names.classes, {"x": range(20), "y": [0, 1] * 10})
    first.explorers[3].set(miss=7, alarm=3)
    values = Lesson(first.path, miss=20).explorers[3].values
    assert (values["miss"], values["alarm"]) == (20, 3)
