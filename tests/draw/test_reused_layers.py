"""A move paints only what it changed, and the browser gets just what a fresh painting gives."""

import numpy as np
import pytest

from bayeslab import Axis, Panel, Picture, explore, marks
from bayeslab_draw import layout, protocol, style, svg_painter
from support.drawing import painted, sent

X, ACROSS = np.linspace(1, 9, 6), Axis("x", 1, 10)


def scene(
    across=ACROSS,
    title="A title",
    role="data",
    label="a line",
    y=X,
    draw=marks.line,
    words="here",
    panels=1,
    share=1,
    **look,
):
    curve = draw(X.reshape(y.shape), y, role, label, **look)
    panel = Panel(across, Axis("y", 0, 10), curve, marks.text(5, 5, words), title=title)
    return Picture(*[panel] * panels, Panel(across, across, width=share), caption="1")


CHANGES = {
    "limit": {"across": Axis("x", 1, 12)},
    "direction": {"across": Axis("x", 10, 1)},
    "scale": {"across": Axis("x", 1, 10, log=True)},
    "percent": {"across": Axis("x", 1, 10, percent=True)},
    "axis label": {"across": Axis("t", 1, 10)},
    "ticks": {"across": Axis("x", 1, 10, ticks=np.array([2, 3]))},
    "tick words": {"across": Axis("x", 1, 10, ticks={2: "two"})},
    "title": {"title": "Another"},
    "role": {"role": "prior"},
    "legend": {"label": "a curve"},
    "values": {"y": X[::-1]},
    "shape": {"y": X.reshape(2, 3)},
    "kind": {"draw": marks.points},
    "words": {"words": "there"},
    "panels": {"panels": 2},
    "room": {"share": 2},
    "width": {"width": 6},
    "alpha": {"alpha": 0.5},
}


@pytest.mark.parametrize("change", CHANGES)
def test_whatever_changes_is_painted_again(change):
    explorer = explore(lambda on: scene(**CHANGES[change] if on else {}), on=False, alt="A line.")
    before = sent(explorer)
    explorer.set(on=True)
    assert before != sent(explorer) == painted(explorer.picture)
    explorer.set(on=False)
    assert sent(explorer) == before


def test_a_new_look_an_array_written_on_and_a_narrow_window_are_seen(monkeypatch):
    explorer = explore(lambda on: scene(), on=False, alt="A line.")
    first = sent(explorer)
    monkeypatch.setitem(style.LOOKS, "data", style.Look("#123456"))
    assert first != (second := sent(explorer)) == painted(explorer.picture)
    explorer.picture.panels[0].marks[0].y[2] = 0
    assert second != sent(explorer) == painted(explorer.picture)
    narrow = protocol.answer(explorer, {"screen": 320})["panels"][0]["layers"]
    frame = layout.arrange(explorer.picture.panels, 600)[0]
    assert [text for _, text in narrow] == svg_painter.layers(frame)


def test_only_what_moved_is_painted_and_only_one_setting_is_kept(monkeypatch):
    explorer = explore(lambda a: scene(y=X + a), a=(0, 50), alt="A line.")
    sent(explorer)
    kinds, paint = [], svg_painter._mark
    monkeypatch.setattr(svg_painter, "_mark", lambda m, f: kinds.append(m.kind) or paint(m, f))
    for a in range(20):
        explorer.set(a=a)
        sent(explorer)
    assert kinds == ["line"] * 20
    assert [len(kept) for kept in explorer.painted.values()] == [3, 1]
