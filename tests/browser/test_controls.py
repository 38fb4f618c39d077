"""Each kind of control under a real mouse, finger and keyboard, in JupyterLab and in Notebook 7."""

import json
from importlib.util import find_spec

import pytest

from support.jupyterlab_driver import FIREFOX, PANEL

SOURCE = """
import json
from bayeslab import Axis, Handle, NewSample, Number, Panel, Picture, Points, Slider, explore, marks

def view(**values):
    ten, spots = Axis("x", 0, 10), values.pop("spots")
    return Picture(
        Panel(ten, Axis("y", 1e-3, 1e2, log=True), marks.points(*values["free"])),
        Panel(ten, ten, marks.points(*spots.T[:2])),
        caption=json.dumps(values | {"spots": spots.tolist()}),
    )

ours = explore(
    view,
    level=Slider("level", range(6), 1, play=True),
    kind=["one", "two"],
    seed=NewSample(afresh=True),
    cost=Number("cost", 3, low=0),
    free=Handle("free", 5, 1),
    rule=Handle("rule", x=9, step=0.5),
    end=Handle("end", x=1, y=0.01, moves="y", y_range=(1e-3, 1)),
    spots=Points("spots", [(2, 2, 0), (8, 8, 1)], classes=["no", "yes"], most=4, panel=1, step=1),
    alt="Every control.",
)
ours
"""
START = {"level": 1, "kind": "one", "seed": 0, "cost": 3, "free": [5, 1], "rule": 9, "end": 0.01}
START["spots"] = [[2, 2, 0], [8, 8, 1]]


@pytest.fixture(scope="module", params=["JupyterLab", "Notebook 7"])
def tab(request, lab, browser):
    notebook_7 = request.param == "Notebook 7"
    if notebook_7 and not find_spec("notebook"):
        pytest.skip("Notebook 7 is not installed")
    name = lab.write("controls.ipynb", SOURCE)
    with lab.open(browser, name, notebook_7=notebook_7, has_touch=not FIREFOX) as tab:
        tab.run_all()
        yield tab


def middle(node):
    box = node.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


class Hand:
    def __init__(self, tab):
        self.page, self.explorer = tab.page, tab.explorer(1)
        self.at = self.explorer.pixel

    def named(self, role, name):
        return self.explorer.node.get_by_role(role, name=name)

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def gave(self, **changes):
        """Wait until the view has been given these values, and the others as they began."""
        wanted = START | changes
        try:
            self.page.wait_for_function(
                """([node, wanted]) => {
                    const got = JSON.parse(node.querySelector('.bayeslab-caption').textContent);
                    return Object.entries(wanted).every(([name, value]) => {
                        const [a, b] = [value, got[name]].map(each => [each].flat(2));
                        return a.length === b.length
                            && a.every((x, i) => x === b[i] || Math.abs(b[i] / x - 1) < 0.04);
                    });
                }""",
                arg=[self.explorer.node.element_handle(), wanted],
                timeout=30_000,
            )
        except Exception:
            assert json.loads(self.explorer.caption()) == wanted
            raise

    def touch(self, *path):
        """One finger put down at the first place, drawn through the others, and lifted."""
        if FIREFOX:
            pytest.skip("only Chromium can be sent a finger's drag")
        session = self.page.context.new_cdp_session(self.page)
        for kind, places in (("Start", path[:1]), *(("Move", [p]) for p in path[1:]), ("End", [])):
            points = [{"x": x, "y": y} for x, y in places]
            session.send(
                "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points}
            )


@pytest.fixture
def hand(tab):
    hand = Hand(tab)
    yield hand
    hand.explorer.reset()
    hand.gave()
    assert tab.page.evaluate(f"{PANEL}.content.widgets.length") == 2


def test_keys_move_a_slider_and_leave_the_notebook_alone(hand):
    hand.named("slider", "level").click()
    hand.keys("Home", "ArrowRight", "ArrowRight", "ArrowUp", "ArrowLeft", "d", "d", "b")
    hand.gave(level=2)
    assert hand.named("slider", "level").get_attribute("aria-valuetext") == "2"


def test_buttons(hand):
    hand.explorer.press("two")
    hand.gave(kind="two")
    assert hand.named("button", "two").get_attribute("aria-pressed") == "true"
    hand.named("button", "New sample").press("Enter")
    hand.keys("Space")
    hand.gave(seed=2)


def test_play_runs_to_the_end_and_can_be_paused(hand):
    hand.explorer.press("Play")
    hand.gave(level=5)
    hand.explorer.press("Play")  # from the end, it starts again
    hand.named("button", "Pause").dispatch_event("click")
    level = int(hand.explorer.sliders.first.input_value())
    hand.page.wait_for_timeout(1500)
    hand.gave(level=level)


def test_a_typed_number_is_used_and_a_wrong_one_is_not(hand):
    box = hand.named("spinbutton", "cost")
    box.click()
    hand.keys("ControlOrMeta+a", *"12.5", "Enter")
    hand.gave(cost=12.5)
    hand.keys("ControlOrMeta+a", *"-4", "Enter")
    assert box.evaluate("box => !box.validity.valid")
    assert "at least 0. The picture still uses 12.5." in hand.explorer.node.inner_text()
    hand.named("button", "two").press("Enter")
    hand.gave(cost=12.5, kind="two")
    hand.explorer.reset()
    assert box.input_value() == "3"


def test_a_decimal_comma_is_a_decimal_mark_and_a_doubtful_number_is_refused(hand):
    box = hand.named("spinbutton", "cost")
    for typed, cost in [("2,5", 2.5), (" 0,125", 0.125), (",5", 0.5), ("1,5e3", 1500), ("7.", 7)]:
        box.click()
        hand.keys("ControlOrMeta+a", *typed, "Enter")
        hand.gave(cost=cost)
    for typed in ("1,250", "1.250,5", "1,2,3", "2 5", "5 kg", "0x10", "1e999", " "):
        hand.keys("ControlOrMeta+a", *typed, "Enter")
        assert "The picture still uses 7." in hand.named("alert", None).inner_text()
    hand.keys("ArrowUp")
    hand.gave(cost=8)
    assert box.evaluate("box => box.validity.valid")


def test_the_mouse_drags_handles_within_their_bounds(hand):
    hand.explorer.drag(hand.at(0.5, 0.6), hand.at(0.3, 0.8))
    hand.explorer.drag(hand.at(0.9, 0.1), hand.at(0.66, 0.9))
    hand.explorer.drag(hand.at(0.1, 0.2), hand.at(0.5, 1.05))
    hand.gave(free=[3, 10], rule=6.5, end=1)


def test_keys_move_handles(hand):
    hand.named("slider", "free").focus()
    hand.keys(
        "Shift+ArrowRight", "Shift+ArrowUp", "Shift+ArrowUp", "Tab", "ArrowLeft", "Tab", "Home"
    )
    hand.gave(free=[6, 10], rule=8.5, end=0.001)


def test_a_finger_drags_a_handle(hand):
    hand.touch(hand.at(0.5, 0.6), hand.at(0.4, 0.5), hand.at(0.3, 0.4))
    hand.gave(free=[3, 0.1])


@pytest.mark.parametrize("by", ["mouse", "finger"])
def test_a_pointer_adds_moves_relabels_and_removes_points(hand, by):
    def tap(x, y):
        place = hand.at(x / 10, y / 10, 1)
        hand.touch(place) if by == "finger" else hand.page.mouse.click(*place)

    path = [hand.at(x / 10, y / 10, 1) for x, y in [(2, 2), (2.5, 3), (3, 4), (3, 6)]]
    hand.touch(*path) if by == "finger" else hand.explorer.drag(path[0], path[-1])
    hand.gave(spots=[[3, 6, 0], [8, 8, 1]])
    tap(8, 8)
    hand.gave(spots=[[3, 6, 0], [8, 8, 0]])
    hand.explorer.press("Remove a point")
    hand.explorer.press("yes")
    for x in (5.2, 6.1, 7, 9):  # the last is one too many
        tap(x, 1)
    hand.gave(spots=[[3, 6, 0], [5, 1, 1], [6, 1, 1], [7, 1, 1]])
    assert "it is full" in hand.explorer.node.inner_text()


def test_keys_add_move_relabel_and_remove_points(hand):
    hand.explorer.fields.first.focus()
    hand.keys("ArrowUp", "Enter")
    hand.gave(spots=[[2, 2, 0], [8, 8, 1], [5, 6, 0]])
    hand.keys("n", "ArrowDown", "Enter", "p", "Delete")
    hand.gave(spots=[[2, 1, 1], [5, 6, 0]])
    hand.keys("n", "Escape", "ArrowRight", "Enter")
    hand.gave(spots=[[2, 1, 1], [5, 6, 0], [3, 1, 0]])


def test_set_in_python_moves_what_the_reader_sees(hand, tab):
    tab.run("ours.set(level=4, free=(2, 10))")
    hand.gave(level=4, free=[2, 10])
    assert middle(hand.named("slider", "free")) == pytest.approx(hand.at(0.2, 0.8), abs=1.5)
    assert hand.explorer.sliders.first.input_value() == "4"


@pytest.mark.parametrize(
    ("node", "start", "end"),
    [
        (".bayeslab-xy", (0.5, 0.6), (0.3, 0.8)),
        (".bayeslab-upright", (0.9, 0.5), (0.7, 0.5)),
        (".bayeslab-ring", (0.2, 0.2, 1), (0.6, 0.4, 1)),
    ],
)
def test_what_is_dragged_is_in_place_held_let_go_and_in_a_new_window(hand, node, start, end):
    page, size = hand.page, hand.page.viewport_size

    def assert_in_place():
        page.wait_for_timeout(700)
        assert middle(hand.explorer.node.locator(node)) == pytest.approx(hand.at(*end), abs=2)

    page.mouse.move(*hand.at(*start))
    page.mouse.down()
    page.mouse.move(*hand.at(*end), steps=4)
    assert_in_place()
    page.mouse.up()
    assert_in_place()
    for width in (1400, size["width"]):
        page.set_viewport_size(size | {"width": width})
        assert_in_place()


def test_grips_and_rings_stay_on_their_places_when_the_window_changes(hand):
    size = hand.page.viewport_size
    hand.explorer.fields.first.press("n")
    for width in (900, size["width"]):
        hand.page.set_viewport_size(size | {"width": width})
        hand.page.wait_for_timeout(1000)
        for node, place in (
            (hand.named("slider", "free"), (0.5, 0.6)),
            (hand.named("slider", "rule"), (0.9, 0.5)),
            (hand.explorer.node.locator(".bayeslab-ring"), (0.2, 0.2, 1)),
        ):
            assert middle(node) == pytest.approx(hand.at(*place), abs=1.5)
