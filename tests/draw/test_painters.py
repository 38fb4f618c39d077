"""Marks land where their numbers say, in both painters, and pictures can be kept."""

import pickle
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib import ticker
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from PIL import Image

from bayeslab import Axis, Panel, Picture, table
from bayeslab_draw import layout, marks, style, svg_painter, ticks
from bayeslab_draw.panel import fitted
from support.drawing import assert_painters_agree, assert_words_fit, painted, pen_places, pixels

UNIT = Axis("unit", 0, 1)


def colour_at(mark, x, y, axis=UNIT):
    picture = Picture(Panel(UNIT, axis, mark))
    assert_painters_agree(picture)
    across, up = picture.figure().axes[0].transData.transform((x, y))
    return tuple(pixels(picture)[int(style.HEIGHT - up), int(across)])


@pytest.mark.parametrize(
    "mark",
    [
        marks.line([0, 0.5], [1, 0.5], "posterior"),
        marks.line([0, 1], [[0.1, 0.1], [0.75, 0.75]], "posterior"),
        marks.segments([0.25], 0.6, [0.25], 0.9, "posterior"),
        marks.vline(0.25, "posterior"),
        marks.hline(0.75, "posterior"),
        marks.points(0.25, 0.75, "posterior"),
        marks.band([0, 0.5], 0.5, 1e30, "posterior", alpha=1),
        marks.bars(0.25, 0.3, "posterior", bottom=0.6, width=0.2),
        marks.shade([[0, 0], [1, np.nan]], "posterior", smooth=False, strength=1),
        marks.regions([[0, 0], [1, 0]], ["prior", "posterior"], strength=1),
        marks.contours([0, 1], [0, 1], [[0, 0], [1, 1]], 0.75, "posterior"),
    ],
    ids=lambda mark: mark.kind,
)
def test_each_mark_inks_the_upper_left_and_not_the_lower_right(mark):
    blue = tuple(round(255 * part) for part in to_rgb(style.LOOKS["posterior"].colour))
    assert colour_at(mark, 0.25, 0.75) == blue != colour_at(mark, 0.75, 0.25)


def test_bars_stand_on_a_log_axis():
    axis, bar = Axis("log", 1e-3, 1, log=True), marks.bars(0.5, 0.1, "truth")
    assert colour_at(bar, 0.5, 0.002, axis) == (0, 0, 0) != colour_at(bar, 0.5, 0.2, axis)


@pytest.mark.parametrize("seed", range(6))
def test_the_painters_agree_on_wild_data_with_gaps_on_any_axes(seed):
    rng = np.random.default_rng(seed)
    x, y = np.linspace(0.01, 12, 40), np.exp(rng.normal(0, 3, (3, 40)))
    y[0, rng.integers(40, size=3)] = np.nan
    across, up = (
        Axis("", *rng.permutation([0.1, 10]), log=bool(rng.integers(2))) for _ in range(2)
    )
    drawn = [
        marks.band(x, y[0], y[1], "prior"),
        marks.bars(x[3:], y[0, 3:], "error", width=0.2),
        marks.line(x, y[0], "truth", dots=True),
        marks.line(x, y, "posterior", alpha=0.3),
        marks.segments(x, y[0], x[::-1], y[1], "other"),
        *(marks.points(x, y[0], marker=each, hollow=seed % 2) for each in "osDd^v<>PX*x+|_."),
    ]
    assert_painters_agree(Picture(Panel(across, up, *drawn)))


@pytest.mark.parametrize("seed", range(8))
def test_a_long_curve_loses_slight_corners_and_keeps_every_spike_step_and_gap(seed):
    rng = np.random.default_rng(seed)
    x = np.linspace(0, 1, rng.integers(800, 1200))
    y = 0.5 + rng.uniform(0.2, 0.7) * np.sin(rng.uniform(3, 9) * x) + 0.01 * (x > rng.random())
    y[rng.integers(len(x), size=5)] += 0.003  # little more than a pixel
    y[rng.integers(len(x), size=seed % 3)] = np.nan
    picture = Picture(Panel(UNIT, UNIT, marks.line(x, y, "posterior")))
    assert_painters_agree(picture)
    path = ElementTree.fromstring(painted(picture)[0][0]).find(".//path").get("d")
    assert sum(map(len, pen_places(path))) < len(x) / 3


@pytest.mark.parametrize(
    "other",
    [
        marks.line([0, 0.5, 1], [0, 0.51, 0.2], "data"),
        marks.line([0, 0.5, 1], [0, 0.5, 0.2], "error", width=2),
        marks.line([0, 0.5, 1], [0, 0.5, 0.2], "data", dashes="dotted"),
        marks.line([0, 0.5, 1], [0, 0.5, 0.2], "data", width=3),
        marks.line([0, 1, 0.5], [0, 0.2, 0.5], "data"),
    ],
)
def test_the_check_that_the_painters_agree_can_fail(other):
    picture = Picture(Panel(UNIT, UNIT, marks.line([0, 0.5, 1], [0, 0.5, 0.2], "data")))
    with pytest.raises(AssertionError, match="mark 0"):
        assert_painters_agree(picture, svg=painted(Picture(Panel(UNIT, UNIT, other))))


def test_words_show_as_typed():
    name = r'_cost $\nonsense$ <b onclick="x">&amp;'
    axis = Axis(name, 0, 1, ticks={0.5: name})
    drawn = marks.points(0, 0, label=name), marks.text(0.5, 0.2, name), marks.message(name)
    picture = Picture(Panel(axis, UNIT, *drawn, marks.text(0, 0, "\x00\x1b"), title=name))
    assert [text.get_text() for text in picture.figure().legends[0].get_texts()] == [name]
    svg = ElementTree.fromstring(svg_painter.document(layout.arrange(picture.panels)))
    assert [node.text for node in svg.iter()].count(name) == 6
    page = table({name: ["<i>"]})._repr_html_()
    assert "<b" not in page and "<i>" not in page and "&lt;i&gt;" in page


def test_the_check_for_crowded_words_can_fail():
    crowded = Axis("y", 0, 1, ticks={0.5: "one thing", 0.51: "another"})
    with pytest.raises(AssertionError, match="hits"):
        assert_words_fit(Picture(Panel(UNIT, crowded)))


def test_round_ticks_are_those_that_matplotlib_would_choose():
    rng = np.random.default_rng(0)
    for _ in range(300):
        low, high = np.sort(rng.normal(size=2)) * 10 ** rng.uniform(-8, 8)
        most = rng.integers(2, 9)
        theirs = ticker.MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high)
        theirs = theirs[(theirs >= low) & (theirs <= high)]
        assert ticks.round_places(low, high, most) == pytest.approx(theirs, abs=1e-9 * (high - low))


@pytest.mark.parametrize(
    ("axis", "words"),
    [
        (Axis("", -0.3, 0.31), "−0.2 0 0.2"),
        (Axis("", 0, 1, percent=True, ticks=[0, 0.125, 2]), "0% 12.5%"),
        (Axis("", 1e-7, 1e5, log=True), "10⁻⁶ 10⁻⁴ 0.01 1 100 10000"),
        (Axis("", 1.5, 60, log=True), "2 5 10 20 50"),
        (Axis("", 1e9, 3e9), "1e9 1.5e9 2e9 2.5e9 3e9"),
    ],
)
def test_ticks_are_plainly_written(axis, words):
    assert " ".join(ticks.ticks(axis, most=6).values()) == words


@pytest.mark.parametrize(
    ("axis", "mark", "limits"),
    [
        (Axis("y"), marks.line([0, 1, 2], [10, np.nan, 35], "data"), (9, 36)),
        (Axis("y", 0), marks.points([0, 1], [10, 25]), (0, 26)),
        (Axis("y"), marks.bars([0, 1], [10, 25], "data"), (-1, 26)),
        (Axis("y", log=True), marks.points([0, 1, 2], [0, 1, 1e25]), (0.1, 1e26)),
        (Axis("y"), marks.hline(5), (4.5, 5.5)),
        (Axis("y"), marks.vline(5), (-0.04, 1.04)),
    ],
)
def test_an_axis_without_limits_fits_its_data(axis, mark, limits):
    y = fitted(Panel(Axis("x"), axis, mark)).y
    assert (y.low, y.high) == pytest.approx(limits)


class TestKeeping:
    picture = Picture(Panel(UNIT, UNIT, marks.points(0.5, 0.5, label="dot")), Panel(UNIT, UNIT))

    def test_each_kind_of_file(self, tmp_path):
        for name in ("a.pdf", "a.svg", "a.PNG"):
            self.picture.save(tmp_path / name)
        assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
        assert ElementTree.parse(tmp_path / "a.svg").getroot().tag.endswith("svg")
        assert Image.open(tmp_path / "a.PNG").size == (3000, 1200)

    def test_another_ending_is_refused_and_the_file_left_alone(self, tmp_path):
        (tmp_path / "notes.txt").write_text("mine")
        with pytest.raises(ValueError, match=r"\.pdf, \.svg or \.png"):
            self.picture.save(tmp_path / "notes.txt")
        assert (tmp_path / "notes.txt").read_text() == "mine"

    def test_the_figure_is_an_ordinary_one_to_draw_on(self):
        figure = self.picture.figure()
        assert isinstance(figure, Figure) and len(figure.axes) == 2
        before = figure._repr_png_()
        figure.axes[0].annotate("here", (0.5, 0.5), (0.2, 0.8), arrowprops={})
        figure.axes[0].plot([0, 5], [0, 5])
        assert figure.axes[0].get_xlim() == (0, 1)
        assert pickle.loads(pickle.dumps(figure))._repr_png_() != before
        assert self.picture.figure()._repr_png_() == before

    def test_a_notebooks_own_matplotlib_style_changes_no_picture(self):
        before = self.picture._repr_mimebundle_()
        theirs = {"axes.grid": True, "font.size": 30, "savefig.bbox": "tight", "savefig.dpi": 50}
        with matplotlib.rc_context(theirs | {"figure.facecolor": "red", "savefig.transparent": 1}):
            assert self.picture._repr_mimebundle_() == before


def test_a_table_formats_its_columns():
    shown = table({"n": [1000, 2], "p": [0.5, 0.25], "ok": [True, False]}, {"p": ".0%"})
    assert repr(shown) == "    n    p     ok\n1,000  50%   True\n    2  25%  False"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: marks.line([1, 2], [1, 2, 3], "data"), "mismatched shapes"),
        (lambda: marks.points(1, 1, "red"), "unknown role.*sets the colour"),
        (lambda: Axis("x", 1, 1), "cannot run"),
        (lambda: Axis("x", 0, np.nan), "cannot run"),
        (lambda: Axis("x", 0, 1, log=True), "positive"),
        (lambda: table({"a": [1], "b": []}), "mismatched lengths"),
        (lambda: Axis(0, 1), r'Axis\("time", 0, 10\)'),
        (lambda: Axis("x", (0, 1)), r'Axis\("time", 0, 10\)'),
        (lambda: Panel(marks.hline(1), marks.hline(2)), "starts with two axes"),
        (lambda: Panel(UNIT, UNIT, [marks.hline(1)]), r"a \* before a list"),
        (lambda: Picture(Figure()), "holds panels, not a Figure"),
    ],
)
def test_bad_input_names_its_cause(make, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        make()
