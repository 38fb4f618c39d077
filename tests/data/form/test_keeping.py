"""A result that a student can keep: uploads, rows left out, and saved numbers."""

import re
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib import font_manager

from bayeslab import own_data
from bayeslab_data.form import saving
from bayeslab_data.scales import Scale, drawable
from bayeslab_draw import protocol
from support.forms import Notebook, captions, click, dropped_ball, given, second_run, upload
from support.lessons import mark

FILES = Path(__file__).parents[1] / "tables" / "files"


@pytest.fixture
def new_form(monkeypatch, tmp_path):
    """Makes lesson 13's first form as a new kernel in `tmp_path` would."""
    monkeypatch.chdir(tmp_path)
    return Notebook().run


def test_an_upload_is_kept_and_overwrites_nothing(new_form, tmp_path):
    (tmp_path / "drop.csv").write_text("mine")
    form = new_form()
    for seed in (0, 1, 0):
        upload(form, dropped_ball(seed), "drop.csv")
    assert {p.name for p in tmp_path.glob("*.csv")} == {"drop.csv", "drop (2).csv", "drop (3).csv"}
    assert (tmp_path / "drop.csv").read_text() == "mine"
    assert "Read drop (2).csv" in repr(form) and "upload it again" in repr(form)
    assert form.fields.read_again.description == "Read the copy again"
    upload(form, dropped_ball(), "../up.csv")
    assert (tmp_path / "_up.csv").exists()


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


@pytest.mark.parametrize("name", ["id", "Student ID", "PassengerId", "No.", "trial", "", "student"])
def test_the_form_does_not_start_on_ids(new_form, name):
    table = {name: range(1, 26)} | {k: v for k, v in dropped_ball().items() if k != "id"}
    for order in (table, dict(sorted(table.items(), key=lambda item: item[0] == name))):
        upload(form := new_form(), order)
        assert (form.data.x_scale.name, form.data.y_scale.name) == ("time (s)", "height (m)")
    upload(form, {"id": range(25), "y": table["height (m)"]})
    assert "looks like ids" in form.problem


@pytest.mark.parametrize("name", ["Matrikelnummer", "candidate", "leerling", "学号"])
@pytest.mark.parametrize("step", [1, 37])
def test_the_class_form_does_not_start_on_student_numbers(new_form, name, step):
    rng = np.random.default_rng(0)
    table = {name: 2023001 + step * np.arange(40), "attendance": rng.integers(0, 20, 40)}
    form = new_form(lambda: own_data.pick_classes(own_data.example("penguins.csv")))
    upload(form, table | {"result": ["pass", "fail"] * 20})
    assert "The input is “attendance”, and the class is “result”." in repr(form)


def test_a_file_named_in_the_givens_replaces_the_examples_columns(new_form):
    pd.DataFrame(dropped_ball() | {"hit": [0, 1] * 12 + [0]}).to_csv("drop.csv", index=False)
    form = own_data.pick_numbers("drop.csv", x="income", y="food")
    assert "The input is “time (s)”, and the target is “height (m)”." in repr(form)
    form = own_data.pick_classes("drop.csv", "body_mass_g", "species", "Gentoo", "Adelie")
    assert form.data.classes == ("0", "1")


def test_a_mistyped_column_stops_the_form_with_its_menu_blank(new_form):
    pd.DataFrame(dropped_ball()).to_csv("drop.csv", index=False)
    form = own_data.pick_numbers("drop.csv", x="Time", y="height (m)")
    assert form.problem == "There is no “Time” in this file. Choose under “input”."
    assert form.fields.by_name["x"].value is None
    form.set(x="time (s)")
    assert len(form.data.x) == 25


def test_each_value_that_an_error_suggests_has_a_button(new_form):
    rows = "".join(f"{n}\t{n},{n * n % 7}50\n" for n in range(1, 9))
    upload(form := new_form(), f"x\ty\n{rows}")
    buttons = {each.description: each for each in form.fields.answers.children}
    assert form.fields.folded.selected_index == 0
    for label, first in (('decimal=","', 1.15), ('decimal="."', 1150)):
        buttons[label].click()
        assert form.data.y[0] == first


def test_an_error_that_asks_for_no_option_points_to_none(new_form):
    upload(form := new_form(), "", "a=b.csv")
    assert "How to read it" not in form.problem and form.fields.folded.selected_index is None


def send(form, content, size=None, piece=100):
    """Upload as upload.js does, and return Python's last answer."""
    answers, button = [], form.fields.upload
    button.tell_page = answers.append
    about = {"upload": "one", "name": "sent.csv", "size": size or len(content)}
    for at in range(0, len(content), piece):
        button.receive(about | {"at": at}, content[at : at + piece])
    return answers[-1]


def test_an_upload_comes_in_pieces_and_one_that_cannot_says_why(new_form):
    form, content = new_form(), pd.DataFrame(dropped_ball()).to_csv(index=False).encode()
    assert "over the limit of 50 MB" in send(form, content, size=50_000_001)["problem"]
    send(form, content[:100], size=len(content))
    form.fields.upload.tell_page = (answers := []).append
    skipping = {"upload": "one", "name": "sent.csv", "size": len(content), "at": 200}
    form.fields.upload.receive(skipping, content[200:])
    assert "did not arrive whole" in answers[0]["problem"] and not Path("sent.csv").exists()
    assert send(form, content)["have"] == len(content)
    assert Path("sent.csv").read_bytes() == content and "Read sent.csv" in repr(form)


def legend(explorer):
    figure = explorer.figure()
    (key,) = filter(None, [*figure.legends, *(axes.get_legend() for axes in figure.axes)])
    return {text.get_text() for text in key.get_texts()}


def test_a_saved_figure_lists_rows_left_out_only_if_there_are_some():
    form, (result, *_) = given(second_run(), "numbers", dropped_ball())
    plain = {"data", "95% predictive band", "MAP", "ML", "your input"}
    assert legend(result) == plain
    form.set(leave_out="8")
    assert legend(result) == plain | {"left out", "MAP with every row"}


@pytest.mark.parametrize("names", ["t (s),h (mm)", "t [s],h [mm]", "t / s,h / mm", "t,h\ns,mm"])
def test_a_prediction_and_the_noise_have_their_units(names):
    rows = "".join(f"\n{n},{2 * n + n % 2}" for n in range(20))
    _, (result, *_) = given(second_run(), "numbers", names + rows)
    result.set(at=4, degree=1, noise="constant")
    number = r"[\d.]+ mm"
    assert re.search(f"noise sd {number}.", result.picture.caption)
    assert re.search(
        f"At t = 4 s, h is {number}, with 95% between [0-9.]+ and {number}", result.picture.caption
    )


def test_the_save_button_takes_its_words_back_at_any_change(monkeypatch):
    monkeypatch.setattr(saving, "keep_results", lambda *_: Path("mine results"))
    form, (result, *_) = given(second_run(), "numbers", dropped_ball())
    button = form.save_button()
    for change in (
        lambda: result.set(degree=3),
        lambda: form.set(leave_out="8"),
        lambda: upload(form, dropped_ball(1)),
    ):
        button.press()
        assert "Saved in the folder “mine results”" in repr(button)
        change()
        assert "Saved" not in repr(button)


def test_a_code_is_not_fitted_unasked(new_form):
    (form := new_form()).set(path=str(FILES / "code_for_missing.txt"), x="column 3", y="column 5")
    assert len(form.data.y) == 18 and "Left out 6 with the code -9.99" in repr(form)
    form.set(keep_codes=True)
    assert form.data.y.min() == -9.99


def test_a_table_is_chosen_from_the_raw_grid_and_a_sheet_from_a_menu(new_form):
    (form := new_form()).set(path=str(FILES / "side_by_side.xlsx"))
    assert form.data is None and "<th>F</th>" in form.fields.grid.value
    assert "a remark" in form.fields.grid.value
    form.fields.answers.children[1].click()
    assert form.data.x.tolist() == [*range(10, 90, 10)]
    with pd.ExcelWriter("two.xlsx") as book:
        for seed in (0, 1):
            pd.DataFrame(dropped_ball(seed)).to_excel(book, sheet_name=f"Run {seed}", index=False)
    form.set(path="two.xlsx")
    assert [label for label, _ in form.fields.by_name["sheet"].options] == [
        "detect",
        "Run 0",
        "Run 1",
    ]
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
from bayeslab_data.form import saving
from bayeslab_data.scales import Scale
assert Scale("größe", dates=True).axis(0, 99, "input", room=80).label == "größe"
assert "matplotlib" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)
