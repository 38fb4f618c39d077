"""Controls, and an explorer as Python sees it. tests/browser/ has the other side."""

import gc
import json
import subprocess
import sys
import threading
import weakref
from pathlib import Path

import ipywidgets
import matplotlib.pyplot as plt
import nbformat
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
from bayeslab_tools import kernel, notebook_files
from support.drawing import painted

UNIT = Axis("unit", 0, 1)


def dot(level, scale=1, sample=0):
    panel = Panel(UNIT, UNIT, marks.hline(0.5), marks.points(0.5, scale / level))
    return Picture(panel, caption=f"{level} {scale} {sample}")


def echo(it):
    return Picture(Panel(UNIT, Axis("y", -5, 5)), caption=str(np.asarray(it).tolist()))


@pytest.fixture
def explorer():
    return explore(
        dot,
        level=Slider("level", range(9), 2),
        scale=Choice("scale", {"whole": 1, "half": 0.5}),
        sample=NewSample(),
        alt="A dot.",
    )


def test_slider_values_lose_their_rounding_error():
    assert Slider("x", np.arange(-0.3, 0.15, 0.1)).values == [-0.3, -0.2, -0.1, 0, 0.1]
    assert Slider("x", [1e-15, 1.0]).values == [1e-15, 1]


def test_a_choice_finds_values_of_any_kind():
    values = ["a", np.eye(2), None, 3, (1, 2), len]
    choice = Choice("it", dict(zip("uvwxyz", values)))
    assert [choice.position(v) for v in ("a", np.eye(2), None, 3.0, [1, 2], len)] == [*range(6)]


@pytest.mark.parametrize(
    ("control", "opens", "to", "says"),
    [
        (Handle("it", 0.5, 1), "[0.5, 1.0]", (1, -2), "(1, −2)"),
        (Handle("it", x=0.5), "0.5", 0.25, "0.25"),
        (Handle("it", x=0.5, y=1, moves="y"), "1.0", -5, "−5"),
        (Points("it"), "[]", [(0, 1), (1, 2)], "2 points"),
        (Points("it", [(0, 1, 1)], classes=["a", "b"]), "[[0.0, 1.0, 1.0]]", [], "0 points"),
        (Number("it", 3, low=0), "3.0", 1234.5, "1234.5"),
    ],
)
def test_set_and_reset_reach_each_new_control(control, opens, to, says):
    explorer = explore(echo, it=control)
    assert explorer.picture.caption == opens
    explorer.set(it=to)
    assert np.array_equal(np.ravel(explorer.values["it"]), np.ravel(to))
    assert repr(explorer) == f"Explorer (it: {says})\n{np.array(to, dtype=float).tolist()}"
    explorer.reset()
    assert explorer.picture.caption == opens


def test_a_view_that_writes_on_its_points_spoils_nothing():
    def vandal(it):
        it += 0.25
        return echo(it)

    explorer = explore(vandal, it=Points("it", [(0, 0)]))
    explorer.set()
    assert explorer.picture.caption == "[[0.25, 0.25]]"


@pytest.mark.parametrize(
    ("control", "to", "cause"),
    [
        (Slider("it", [1, 2]), 3, "not one of the values"),
        (Handle("it", 0.5, 1), 1, "takes a pair"),
        (Handle("it", 0.5, 1), (2, 0), "keep its x from 0 to 1"),
        (Handle("it", y=1, y_range=(0, 2)), 3, "keep its y from 0 to 2"),
        (Handle("it", x=0.5), np.nan, "NaN"),
        (Points("it"), [0.1, 0.2, 0.3], "column_stack"),
        (Points("it", most=1), [(0, 0), (0, 0)], "at most 1"),
        (Points("it", classes=["a", "b"]), [(0, 0, 2)], "from 0 to 1"),
        (Number("it", 3, 0, 5), 6, "at most 5"),
    ],
)
def test_a_value_that_the_hand_could_not_give_is_refused(control, to, cause):
    explorer = explore(echo, it=control)
    with pytest.raises(ValueError, match=cause):
        explorer.set(it=to)
    assert repr(explorer) == repr(explore(echo, it=control))


@pytest.mark.parametrize(
    "short",
    [
        (0, 3),
        (0, 10, 2),
        (0.0, 3.0),
        (-1, 1, 0.25),
        4,
        -2,
        0,
        1.5,
        True,
        ["a", "b"],
        {"a": 5, "b": 6},
    ]
    + [[("one", 1), ("two", 2)], ipywidgets.FloatSlider(2, min=1, max=3, step=0.5)],
    ids=repr,
)
def test_a_shorthand_means_what_it_does_to_interact(short):
    theirs = ipywidgets.interactive(lambda it: None, it=short).children[0]
    explorer = explore(echo, it=short)
    values = explorer.controls["it"].values
    assert explorer.values["it"] == theirs.value and type(values[0]) is type(theirs.value)
    if hasattr(theirs, "step"):
        assert values == pytest.approx(np.arange(theirs.min, theirs.max + 1e-9, theirs.step))


def test_a_shorthand_opens_at_the_views_default():
    explorer = explore(lambda a=0.25, b="v": echo(a), a=(0.0, 1.0), b=["u", "v"])
    assert explorer.values == {"a": 0.25, "b": "v"}


@pytest.mark.parametrize(
    ("misuse", "advice"),
    [
        (lambda: explore(echo(1), it=(0, 3)), "no brackets after view"),
        (lambda: explore(echo), "one control for each parameter"),
        (lambda: explore(echo, it=(0, 3), other=(0, 3)), "under the same name"),
        (lambda: explore(echo, it="words"), r"Write it=\(0, 3\)"),
        (lambda: explore(echo, it=(3, 0)), "low below high"),
        (lambda: explore(echo, it=(0, 1e9, 1)), "give a larger step"),
        (lambda: explore(lambda it: None, it=1), "returned nothing.*return fig"),
        (lambda: explore(lambda it: plt.subplots()[1], it=1), "Axes.*return fig"),
        (lambda: explore(lambda it: Panel(UNIT, UNIT), it=1), r"return Picture\(panel\)"),
        (lambda: explore(lambda it: plt.figure(), it=Handle("it", 1)), "need a Picture"),
        (lambda: explore(echo, it=Handle("it", 7)), "keep its x from 0 to 1"),
        (lambda: explore(echo, it=Handle("it", 1, panel=1)), "from 0, but the view gave only 1$"),
        (lambda: Handle(4, 0), r'label, as in Handle\("name"'),
        (lambda: Points([(4, 0)]), r'label, as in Points\("name"'),
        (lambda: Handle("it", (1, 2)), "x=1, y=2"),
        (lambda: Points("it", can="relabel"), "needs classes"),
        (lambda: Slider(0, 10), "a label and its values"),
    ],
)
def test_a_misuse_is_told_what_to_write(misuse, advice):
    with pytest.raises((TypeError, ValueError), match=advice):
        misuse()
    assert plt.get_fignums() == []


def test_a_view_may_draw_with_pyplot(tmp_path):
    def wave(a):
        figure, axes = plt.subplots()
        axes.plot([0, a])
        return figure

    explorer = explore(wave, a=(0, 3))
    before = protocol.answer(explorer, {})["panels"]
    explorer.set(a=3)
    assert explorer.figure().axes[0].lines[0].get_ydata()[1] == 3 and plt.get_fignums() == []
    assert protocol.answer(explorer, {})["panels"] != before
    explorer.save(tmp_path / "wave.pdf")
    assert (tmp_path / "wave.pdf").read_bytes().startswith(b"%PDF")


def test_open_axes_hold_still_and_hold_the_data_of_every_setting():
    def line(a, b, unit):
        return Picture(Panel(Axis("x"), Axis("y"), marks.line([0, a], [0, unit * a * b], "data")))

    explorer = explore(line, a=(1, 5), b=(-2, 3), unit={"m": 1, "cm": 100})
    for a, b in [(1, 0), (5, 3), (5, -2), (2, 1)]:
        explorer.set(a=a, b=b)
        assert explorer.picture.panels[0].y == Axis("y", -11, 16)
    explorer.set(unit=100)
    assert explorer.picture.panels[0].y == Axis("y", -1100, 1600)


def test_an_open_log_axis_holds_all_that_it_can_show_and_no_trial_drawing_is_kept():
    drawn = []

    def dots(power):
        mark = marks.points(range(6), [-5, 0, np.nan, np.inf, 10.0**power, 1], "data")
        drawn.append(weakref.ref(mark))
        return Picture(Panel(Axis("x"), Axis("y", log=True), mark))

    explorer = explore(dots, power=(-10, 15))
    y = explorer.picture.panels[0].y
    assert np.log10([y.low, y.high]) == pytest.approx([-11, 16])
    assert len(drawn) > 10
    assert sum(mark() is not None for mark in drawn) == 1


def test_an_answer_holds_only_the_layers_that_the_browser_lacks(explorer):
    (first,) = protocol.answer(explorer, {})["panels"]
    have = [name for name, _ in first["layers"]]
    answer = json.loads(json.dumps(protocol.answer(explorer, {"have": have, "set": {"level": 4}})))
    assert [text for _, text in answer["panels"][0]["layers"]] == [
        None,
        painted(dot(4))[0][1],
        None,
    ]
    assert (answer["caption"], answer["state"]["level"]) == ("4 1 0", 4)


@pytest.mark.parametrize("state", [{"level": 99}, {"level": "x"}, {"level": -1}, {"gone": 1}])
def test_a_garbled_question_is_answered_and_changes_nothing(explorer, state):
    answer = protocol.answer(explorer, {"set": state})
    assert answer["error"] and answer["state"] == {"level": 2, "scale": 0, "sample": 0}


def test_a_failure_is_kept_and_shown_until_a_move_works(explorer, tmp_path):
    explorer.set(level=0)
    assert isinstance(explorer.error, ZeroDivisionError)
    assert "ZeroDivisionError" in protocol.answer(explorer, {})["error"]
    with pytest.raises(ValueError, match="this setting has no picture"):
        explorer.save(tmp_path / "stale.png")
    explorer.set(level=1)
    assert explorer.error is None and not protocol.answer(explorer, {})["error"]


def test_it_gives_the_figure_of_its_current_setting(explorer):
    explorer.set(level=4)
    assert explorer.figure().axes[0].lines[-1].get_xydata().tolist() == [[0.5, 0.25]]


def test_moves_from_several_threads_leave_a_true_picture(explorer):
    threads = [threading.Thread(target=explorer.set, kwargs={"level": n}) for n in range(1, 9)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert painted(explorer.picture) == painted(dot(**explorer.values))


def test_later_cells_do_not_change_an_explorer():
    notebook = {"dot": dot}
    exec("x = 2\nhelper = lambda: [x for _ in 'a'][0]\nview = lambda n: dot(helper(), n)", notebook)
    explorer = explore(notebook["view"], n=Slider("n", [1, 2]), alt="A dot.")
    exec("x = 7\nhelper = None", notebook)
    explorer.set(n=2)
    assert explorer.picture.caption == "2 2 0"


@pytest.mark.parametrize(
    "truth",
    [
        "def truth(): return k[0]",
        "@functools.cache\ndef truth(n=2): return truth(n - 1) if n else k[0]",
        "@contextlib.contextmanager(lambda: (yield))()\ndef truth(): return k[0]",
        "def twice(f): return lambda: f()\n@twice\ndef truth(): return k[0]",
        "truth = functools.partial(lambda f: f(), lambda: k[0])",
        "truth = functools.partial(np.vectorize(lambda _: k[0]), 0)",
        "fs = {'f': [lambda: k[0]]}\ndef truth(): return fs['f'][0]()",
        "def truth(f=lambda: k[0]): return f()",
    ],
)
@pytest.mark.parametrize("edit", ["k = [7]", "k[0] = 7"])
@pytest.mark.parametrize("start", ["[2]", "np.array([2])"])
def test_an_edit_leaves_an_explorer_wholly_old(truth, edit, start):
    notebook = {"dot": dot, "np": np}
    exec(f"import contextlib, functools\nk = {start}\n{truth}", notebook)
    exec("view = functools.partial(lambda n, f: dot(int(truth()), int(f())))", notebook)
    options = {"one": notebook["truth"], "same": notebook["truth"]}
    explorer = explore(notebook["view"], n=Slider("n", [1, 2]), f=Choice("f", options))
    exec(edit, notebook)
    getattr(notebook["truth"], "cache_clear", print)()
    explorer.set(n=2)
    assert explorer.picture.caption == "2 2 0"
    assert explore(notebook["view"], n=(1, 2), f=options).picture.caption == "7 7 0"


@pytest.mark.parametrize("values", [[1, 2, 3], [3, 2, 1]])
@pytest.mark.parametrize("start", [0, 2.5, 2, np.float64(9)])
def test_a_slider_opens_at_any_start(values, start):
    slider = Slider("a", values, start)
    assert slider.value(slider.start) == start
    assert slider.values == sorted({*values, start}, reverse=values[0] == 3)


def test_closing_frees_the_widget_and_the_picture(explorer):
    count = len(ipywidgets.widgets.widget._instances)
    held = [weakref.ref(explorer.widget), weakref.ref(explorer.picture)]
    explorer.close()
    gc.collect()
    assert [each() for each in held] == [None, None]
    assert len(ipywidgets.widgets.widget._instances) == count


def test_in_a_kernel_a_loop_keeps_all_its_explorers_until_it_runs_again(tmp_path):
    loop = """
for k in range(3):
    made.append(explore(lambda a: Picture(Panel(unit, unit), caption=f"{k} {a}"), a=1, alt="A"))
    display(made[-1])"""
    sources = ['from bayeslab import *\nmade, unit = [], Axis("x", 0, 1)', loop, loop]
    sources += ["made[3].set(a=2)\n[each.closed for each in made]"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    kernel.execute(notebook, tmp_path / "loop.ipynb")
    notebook_files.normalise(notebook)
    assert notebook.cells[3].outputs[0].data["text/plain"] == str([True] * 3 + [False] * 3)
    stored = [output.data for output in notebook.cells[2].outputs]
    assert [sorted(data) for data in stored] == [["image/png", "text/plain"]] * 3
    assert [data["text/plain"][-3:] for data in stored] == ["0 2", "1 1", "2 1"]


def test_all_that_is_live_works_without_matplotlib_or_pillow(tmp_path):
    code = """
import pkgutil, sys
sys.modules["matplotlib"] = sys.modules["PIL"] = None  # so that importing either fails
from bayeslab import Axis, Panel, Picture, explore, figures, marks
from bayeslab_draw import protocol
for module in pkgutil.iter_modules(figures.__path__):
    __import__(f"bayeslab.figures.{module.name}")
def view(a):
    grid = [[0, 1], [a, 0]]
    drawn = marks.shade(grid, "prior"), marks.contours([0, 1], [0, 1], grid, 0.5, "data")
    return Picture(Panel(Axis("x"), Axis("y"), *drawn))
explorer = explore(view, a=(0, 2))
explorer._ipython_display_()
answer = protocol.answer(explorer, {"set": {"a": 2}, "save": "svg"})
assert not answer["error"] and answer["file"].startswith(b"<svg"), answer["error"]
assert "<img" in protocol.still_picture(explorer)
assert "image/svg+xml" in explorer.picture._repr_mimebundle_()[0]
explorer.save("kept.svg")
"""
    subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, check=True, stdout=subprocess.DEVNULL
    )
    assert "<image" in Path(tmp_path, "kept.svg").read_text(encoding="utf-8")
