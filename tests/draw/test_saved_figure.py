import re
from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure
from PIL import Image

from bayeslab import Axis, NewSample, Panel, Picture, Slider, explore, marks
from bayeslab_draw import picture, protocol, saved_figure


def bar(title="", label="level"):
    def view(level, seed):
        drawn = marks.bars(0.5, level, "prior")
        return Picture(Panel(Axis("the bar", 0, 1), Axis("height", 0, 9), drawn, title=title))

    return explore(view, level=Slider(label, range(10), 0), seed=NewSample(), alt="One bar.")


@pytest.mark.parametrize(
    ("path", "heading", "title", "name"),
    [
        ("a/01_rule.ipynb", "## Explore: Bayes' rule?", "Prior", "01_rule_bayes-rule.svg"),
        ("/site/01_rule.html", None, "Prior × data: ../a\\b", "01_rule_prior-data-a-b.svg"),
        ("/site/", "", "", "one-bar.svg"),
        (None, "?", "", "figure.svg"),
    ],
)
def test_it_is_named_for_its_lesson_and_title(path, heading, title, name):
    question = {"save": "svg", "path": path, "heading": heading}
    assert protocol.answer(bar(title), question)["fileName"] == name


def test_it_states_the_setting_that_it_shows(tmp_path):
    explorer = bar()
    explorer.set(level=7, seed=3)
    explorer.save(tmp_path / "bar.svg")
    assert "Setting: level: 7, sample: 3" in (tmp_path / "bar.svg").read_text(encoding="utf-8")
    explorer.save(tmp_path / "bar.png")
    explorer.picture.save(tmp_path / "bare.png")
    saved, bare = (Image.open(tmp_path / f"{name}.png").convert("L") for name in ("bar", "bare"))
    assert saved.width == bare.width
    assert saved.crop((0, bare.height, *saved.size)).getextrema()[0] < 80  # there is ink under it


def test_without_matplotlib_the_setting_is_text_in_the_svg(monkeypatch):
    monkeypatch.setattr(picture, "find_spec", lambda name: None)
    explorer = bar(label="<b>$x$ & \0y")
    drawing = ElementTree.fromstring(saved_figure.content(explorer, "svg"))
    assert "Setting: <b>$x$ & y: 0, sample: 0" in drawing.itertext()


def test_saving_twice_leaves_a_views_own_figure_as_it_was():
    def view(level):
        figure = Figure()
        figure.subplots().bar(0, level)
        return figure

    explorer = explore(view, level=(0, 3), alt="One bar.")
    for _ in range(2):
        assert len(re.findall(b"Setting", saved_figure.content(explorer, "svg"))) == 1
    assert explorer.figure().texts == []
