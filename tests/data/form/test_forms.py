"""Lesson 13's forms, and the explorers that follow them, on awkward files."""

import re

import numpy as np
import pandas as pd
import pytest

from bayeslab import own_data
from bayeslab_data.form import picker
from bayeslab_draw.running_cell import RunningCell
from support.drawing import assert_words_fit, axes_of, values_to_try
from support.forms import captions, click, given, run_in, second_run, upload
from support.lessons import mark

pytestmark = pytest.mark.filterwarnings("error")

T, NOISE = np.linspace(0, 1, 60), np.random.default_rng(0).normal(size=60)


@pytest.fixture
def scratch():
    return second_run()


def test_one_stray_word_gets_one_message(scratch):
    form, _ = given(scratch, "numbers", {"x": T, "y": [*T[:5], "<0.1", *T[6:]]}, x="x", y="y")
    assert repr(form).count("<0.1") == 1 and "if you empty a cell" in repr(form)


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1e-9, 1e-19), (1e12, 6e23)])
def test_a_change_of_units_changes_only_the_units(scratch, x_unit, y_unit):
    y = 3 + T**2 + NOISE / 20
    _, explorers = given(scratch, "numbers", {"x": T, "y": y})
    band, verdict = mark(explorers[0].picture, "95% predictive band"), explorers[2].picture.caption
    given(scratch, "numbers", {"x": (T + 2000) * x_unit, "y": y * y_unit})
    assert np.allclose(mark(explorers[0].picture, "95% predictive band").y / y_unit, band.y)
    assert explorers[2].picture.caption.split("\n")[1:] == verdict.split("\n")[1:]


DAYS = pd.date_range("2020-01-01", periods=60, freq="5D")
AWKWARD = {
    "years": ({"year": range(1960, 2020), "$a$ <b>_": 315 + 80 * T**2 + NOISE}, "Degree 2"),
    "dates": ({"day": DAYS, "y": 590 * T + NOISE / 1e3}, "x is days since 2020-01-01: a = "),
    "seconds": (
        {"t": pd.date_range("2020", periods=60, freq="s"), "y": NOISE},
        "At t = 2020-01-01 00:00:29",
    ),
    "offset": (
        {"t": 1.7e9 + 60 * T, "n": 6e23 * (1 + T / 1e4 + NOISE / 1e5)},
        "x is t − 1700000000:",
    ),
    "exact": ({"x": range(60), "y": range(2, 182, 3)}, "b = 3.0000"),
    "outliers": ({"時間": [*T[1:], 1e4], "long name " * 20: [1e3, *NOISE[1:]]}, "Warning for"),
    "six rows": ({"x": T[:6], "y": NOISE[:6]}, "6 rows cannot test the noise"),
    "two inputs": ({"x": np.arange(60) % 2, "y": NOISE}, "the degree cannot pass 1"),
    "units": ("t,h\n(s),(µm)\n" + "".join(f"{n},{n + n % 3 / 9}\n" for n in range(9)), " µm/s"),
    "gaps": ({"x": [*T[:58], np.inf, 1], "y": [np.nan] * 2 + [*NOISE[2:]]}, "“y”: rows 1–2"),
    "separable": ({"x": T, "class": np.where(T > 0.5, "はい", "$no$")}, "do not overlap"),
    "rare": ({"x": np.arange(3000) % 97, "class": np.arange(3000) < 6}, "only 6 rows"),
    "dated classes": ({"day": DAYS, "class": T + NOISE / 5 > 0.5}, "day is after 2020-04"),
}


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_data_give_a_sound_picture(scratch, case):
    content, words = AWKWARD[case]
    form, explorers = given(scratch, "classes" if "class" in content else "numbers", content)
    assert form.data and words in f"{form!r}\n{captions(explorers)}"
    for explorer in explorers:
        assert_words_fit(explorer.picture)
        for name, control in explorer.controls.items():
            for value in [] if name == "before" else values_to_try(control):
                picture = explorer.view(**explorer.values | {name: value})
                assert not re.search(r"\b(nan|inf)\b", picture.caption)
                if picture.panels[0].marks[0].kind != explorer.picture.panels[0].marks[0].kind:
                    assert re.search("allow degrees up to|exactly|Degree 0", picture.caption)
                else:
                    assert axes_of(picture) == axes_of(explorer.picture)


@pytest.mark.parametrize(
    ("kind", "content", "choices", "words"),
    [
        ("numbers", {"x": T}, {}, "only one column"),
        ("classes", {"x": T}, {}, "only one column"),
        ("numbers", {"x": T[:5], "y": T[:5]}, {}, "too few rows: 5 of 5"),
        ("numbers", {"x": T, "y": 7}, {"x": "x", "y": "y"}, "“y” is the same in every"),
        ("numbers", {"x": 7, "y": T}, {}, "“x” is the same in every"),
        ("numbers", {"x": T, "y": np.nan}, {"x": "x", "y": "y"}, "“y” is empty"),
        ("numbers", {"x": [*T[:9], "<5", *T[10:]], "y": T}, {}, "belong: row 10 is “<5”"),
        ("numbers", {"x": T, "y": NOISE}, {"y": "x"}, "both the input and the target"),
        ("numbers", {"x": T, "y": NOISE}, {"log_x": True}, "row 1 of “x” is 0"),
        ("numbers", {"x": DAYS, "y": T}, {"log_x": True}, "no logarithm"),
        ("numbers", {"x": DAYS, "y": T}, {"x": "y", "y": "x"}, "not the target"),
        ("numbers", {"x": T, "y": 1 * (T > 0.5)}, {"x": "x", "y": "y"}, "it is a class"),
        ("numbers", {"x": T, "y": 1e200 * NOISE}, {}, "Change its units"),
        ("numbers", {"x": 1e13 + T, "y": NOISE}, {}, "Subtract a constant"),
        ("numbers", "", {}, "the file is empty"),
        ("numbers", "x\n1", {"path": "no such file.csv"}, "Cannot open “no such file.csv”"),
        ("classes", {"x": T, "y": NOISE}, {}, "60 different values"),
        ("classes", {"x": T, "y": "a"}, {"x": "x", "y": "y"}, "1 different value,"),
        ("classes", {"x": T, "y": T > 0.97}, {}, "“True” has 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unsuitable_data_get_a_sentence_and_no_plot(scratch, kind, content, choices, words):
    form, explorers = given(scratch, kind, content, **choices)
    assert form.data is None and words in repr(form)
    for explorer in explorers:
        assert words in explorer.picture.caption
        assert [each.kind for each in explorer.picture.panels[0].marks] == ["message"]


def test_the_form_settles_an_ambiguous_upload_for_that_file_only(scratch):
    content = "x\ty\n" + "".join(f"{n}\t{n},{n * n % 7}50\n" for n in range(1, 9))
    form, explorers = given(scratch, "numbers", content)
    assert 'decimal=","' in captions(explorers)
    form.set(decimal=",")
    assert mark(explorers[0].picture, "data").y[0] == 1.15
    upload(form, content, "another.txt")
    assert form.data is None


def test_names_stay_text(scratch):
    name = "$a$ <b>_"
    form, explorers = given(scratch, "numbers", {"_x": T, name: NOISE})
    panel = explorers[0].picture.panels[0]
    assert (panel.x.label, panel.y.label) == ("_x", name)
    assert "<b>" not in form.report.live.value and "&lt;b&gt;_" in form.report.live.value


def test_a_long_file_is_sampled_for_drawing_but_not_for_fitting(scratch):
    x = np.linspace(0, 1, 5000)
    y = x + np.random.default_rng(0).normal(size=5000) + 50 * (np.arange(5000) == 1234)
    _, explorers = given(scratch, "numbers", {"x": x, "y": y})
    explorers[0].set(degree=1, noise="constant")
    dots, line = (mark(explorers[0].picture, name) for name in ("data", "ML"))
    assert len(dots.x) < 1020 and dots.y.max() == pytest.approx(y.max()) and "5,000" in dots.label
    assert np.allclose(line.y, np.polyval(np.polyfit(x, y, 1), line.x))


def test_a_spike_in_a_long_trace_is_drawn_and_can_be_clicked(scratch):
    t = np.arange(5000) * 1e-6
    volts = 5 * np.exp(-t / 2e-3) + np.random.default_rng(0).normal(0, 0.01, 5000)
    volts[[1402, 3001, 3002]] += [0.9, -0.3, -0.3]
    form, (result, *_) = given(scratch, "numbers", {"t": t, "U": volts})
    for at in (1402, 3001, 3002):
        click(result, t[at])
    assert form.data.left_out == (1403, 3002, 3003)
    assert re.search(r"= −?[\d.]+e(\d+) ± [\d.]+e\1\b", result.picture.caption)
    for _, value, sd, _ in result.picture.numbers[:-1]:
        written = re.findall(r"= (\S+) ± ([\d.e-]*\d)", result.picture.caption.replace("−", "-"))
        assert any(
            abs(float(a) - value) < sd and float(b) == pytest.approx(sd, rel=0.05)
            for a, b in written
        )


def test_a_long_name_and_its_unit_are_shown_whole(scratch):
    name, unit = "Average price of electricity for households", "euro cents per kWh"
    rows = "".join(f"{1990 + n},{n + n % 3 / 9}\n" for n in range(20))
    form, (result, *_) = given(scratch, "numbers", f"Year,{name}\n,({unit})\n{rows}")
    (panel,) = result.picture.panels
    assert (panel.title, panel.y.label) == (name, unit)
    assert re.search(rf"unit +{unit}\n", repr(form))
    assert_words_fit(result.picture)


def test_the_cell_can_name_a_path_columns_and_reading_options(tmp_path):
    path = tmp_path / "mine.txt"
    path.write_text("a|b|c\n" + "".join(f"{n}|{n},250|{n % 2}\n" for n in range(1, 13)), "utf-8")
    options = {"separator": "|", "decimal": ",", "header_line": 1}
    assert own_data.pick_numbers(path, "b", "a", **options).data.x[0] == 1.25
    assert own_data.pick_classes(path, "a", "c", 0, **options).data.y[:2].tolist() == [0, 1]
    assert "There is no “z”" in own_data.pick_numbers(path, "z", **options).problem
    with pytest.raises(TypeError, match="'sep' is not one of separator"):
        own_data.pick_numbers(path, sep="|")


def test_explorers_follow_a_form_whose_cell_is_run_again(monkeypatch, tmp_path):
    monkeypatch.setattr(picker, "running_cell", lambda: RunningCell("cell", "run", {}))
    monkeypatch.setattr(picker, "_latest", {})
    explorer = run_in(tmp_path).explorers[1]
    form = own_data.pick_numbers(own_data.example("penguins.csv"), "bill_length_mm", "body_mass_g")
    assert explorer.picture.panels[0].x.label == "bill_length_mm"
    form.set(x="bill_depth_mm")
    assert explorer.picture.panels[0].x.label == "bill_depth_mm"
