"""What lesson 02 prints and draws, against plain sets and exact fractions.

What its prose claims is in test_version_spaces_prose_and_sheet.py.
"""

import re
from fractions import Fraction
from functools import cache, partial
from itertools import pairwise, product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from support import givens
from support.drawing import painted
from support.lessons import LESSONS, Lesson, load, mark

NOT_NUMERICAL = [r"\begin{cases}"]


@cache
def field(side):
    return [(warmth + 1, moisture + 1) for moisture in range(side) for warmth in range(side)]


@cache
def rectangles(side):
    return {
        (left, right, bottom, top): set(product(range(left, right + 1), range(bottom, top + 1)))
        for left, right, bottom, top in product(range(1, side + 1), repeat=4)
        if left <= right and bottom <= top
    }


FIELD, RECTANGLES = field(8), rectangles(8)


@pytest.fixture(scope="module")
def lesson():
    return load("02")


class Ground:
    """What one panel of a picture shows on the field."""

    def __init__(self, lesson, picture, title=""):
        self.mark = partial(lesson.plotted, picture, across="warmth", up="moisture", title=title)
        self.side = lesson.names.side
        self.areas = rectangles(self.side)
        self.grows, self.dies = self.squares("grows"), self.squares("dies")
        self.m = len(self.grows | self.dies)
        self.wrong = {box: len(self.mistakes(box)) for box in self.areas}
        self.alive = [box for box, wrong in self.wrong.items() if not wrong]
        (self.panel,) = (p for p in picture.panels if "warmth" in p.x.label and title in p.title)

    def squares(self, label):
        return set(zip(self.mark(label).x, self.mark(label).y))

    def mistakes(self, box):
        return (self.grows - self.areas[box]) | (self.dies & self.areas[box])

    def box(self, label):
        edge = self.mark(label)
        return tuple(round(end(at)) for at in (edge.x, edge.y) if at.size for end in (min, max))

    def posterior(self, flip_rate=0, cost=1):
        r, cost = Fraction(flip_rate), Fraction(cost)
        kinds = {box: (k, self.conditions(box)) for box, k in self.wrong.items()}
        weight = {(k, c): r**k * (1 - r) ** (self.m - k) / cost**c for k, c in set(kinds.values())}
        weight = {kind: float(each / max(weight.values())) for kind, each in weight.items()}
        total = sum(weight[kind] for kind in kinds.values())
        return {box: weight[kind] / total for box, kind in kinds.items()}

    def conditions(self, box):
        return (box[0] > 1) + (box[1] < self.side) + (box[2] > 1) + (box[3] < self.side)

    def assert_shaded_by(self, posterior):
        chances = np.zeros((self.side, self.side))
        for (left, right, bottom, top), chance in posterior.items():
            chances[bottom - 1 : top, left - 1 : right] += chance
        assert_allclose(self.panel.marks[0].y, chances, atol=1e-12)


def assert_the_first_survivors(lesson):
    n = lesson.names
    two, votes = (Ground(lesson, lesson.pictures[0], title) for title in ("Two of", "vote"))
    assert (two.grows, two.dies) == (votes.grows, votes.dies) and two.m == n.few
    assert votes.box("true rule") == n.true_box and n.true_box in two.alive
    assert (
        lesson.step("def covers").printed == f"{len(two.areas):,} hypotheses, {n.side**2} inputs\n"
    )
    each = f"{1 / len(two.alive):.3g}"
    assert lesson.step("that survive").printed.endswith(
        f" {len(two.alive):,}, each with posterior {each}\n"
    )
    areas = {box: len(two.areas[box]) for box in two.alive}
    assert [areas[two.box("smallest")], areas[two.box("largest")]] == [
        min(areas.values()),
        max(areas.values()),
    ]
    votes.assert_shaded_by(votes.posterior())
    assert lesson.step("tightest = ").printed.count(each) == 2
    assert n.boxes[n.tightest] == two.box("smallest")
    if two.grows:  # the lesson says that it is the tightest rectangle around them
        assert two.box("smallest") == tuple(end(at) for at in zip(*two.grows) for end in (min, max))


def test_the_first_survivors(lesson):
    assert_the_first_survivors(lesson)


def game(lesson, **settings):
    return lesson.view("one_at_a_time", **settings)


def hidden_truth(lesson, number):
    return Ground(lesson, game(lesson, game=number, clicks=FIELD)).box("true rule")


def split(alive):
    """The first square with the closest vote, and the rectangles on each side of it."""
    square = min(FIELD, key=lambda at: abs(sum(2 * (at in RECTANGLES[b]) - 1 for b in alive)))
    return square, [[b for b in alive if (square in RECTANGLES[b]) == y] for y in (False, True)]


@pytest.mark.parametrize(("m", "clicked"), [(0, 0), (0, 3), (4, 2), (18, 0), (63, 5), (0, 64)])
@pytest.mark.parametrize("number", [1, 77])
def test_one_example_at_a_time(lesson, m, clicked, number):
    clicks = [FIELD[at] for at in np.random.default_rng(number).permutation(64)[::-1][:clicked]]
    picture = game(lesson, m=m, clicks=clicks, game=number)
    ground = Ground(lesson, picture)
    count, truth = len(ground.alive), hidden_truth(lesson, number)
    assert set(clicks) | ground.squares("new") <= ground.grows | ground.dies and ground.m > m
    assert truth in ground.alive and ground.box("true rule") == (truth if count == 1 else ())
    ground.assert_shaded_by(ground.posterior())
    level = partial(lesson.plotted, picture, across="each survivor", up="probability")
    assert {lesson.names.boxes[int(at)] for at in level("posterior").x} == set(ground.alive)
    assert_allclose(level("posterior").y, 1 / count)
    assert_allclose(level("prior").y, 1 / len(RECTANGLES))
    you = lesson.plotted(picture, "you", across="examples seen", up="rectangles left")
    assert you.x.tolist() == list(range(ground.m + 1)) and you.y[-1] == count
    assert (np.diff(you.y) <= 0).all() and lesson.says("The version space never grows")
    if count > 1:
        before = sum(ground.mistakes(box) <= ground.squares("new") for box in RECTANGLES)
        assert lesson.caption("one_at_a_time", m=m, clicks=clicks, game=number) == (
            f"Examples: {ground.m}. Rectangles left: {count} of 1,296, each with posterior "
            f"{1 / count:.4f}. The evidence is {count / 1296:.4f}.\n"
            f"The newest example removed {before - count:,} of {before:,}."
        )


def test_the_picture_depends_on_the_truth_only_through_the_labels(lesson):
    alike = {}
    for number in range(1, 61):
        picture = game(lesson, game=number)
        grows = mark(picture, "grows")
        assert grows.x.size == 1 and mark(picture, "dies").x.size == 0
        alike.setdefault((*grows.x, *grows.y), []).append((number, picture))
    pairs = [games[:2] for games in alike.values() if len(games) > 1]
    assert sum(hidden_truth(lesson, a) != hidden_truth(lesson, b) for (a, _), (b, _) in pairs) > 5
    for (_, one), (_, other) in pairs:
        assert painted(one) == painted(other) and one.caption == other.caption
    truths = [hidden_truth(lesson, number) for number in range(1, 12)]
    assert all(one != other for one, other in pairwise([lesson.names.true_box, *truths]))


def test_a_square_changes_nothing_just_where_the_survivors_agree(lesson):
    clicks = [(3, 3), (5, 7), (2, 8)]
    before = game(lesson, clicks=clicks)
    alive, agreed = Ground(lesson, before).alive, []
    for square in FIELD:
        after = game(lesson, clicks=[*clicks, square])
        agreed.append(len({square in RECTANGLES[box] for box in alive}) == 1)
        assert (mark(after, "you").y[-1] == len(alive)) == agreed[-1]
    assert 4 < sum(agreed) < 64 and lesson.says("nothing if all the survivors agree")
    assert painted(game(lesson, clicks=clicks * 2)) == painted(before)


@pytest.mark.parametrize("number", range(1, 7))
def test_the_greedy_learner_plays_the_same_game(lesson, number):
    truth, opening = hidden_truth(lesson, number), game(lesson, game=number)
    alive, clicks = Ground(lesson, opening).alive, []
    counts = [1296, len(alive)]
    while len(alive) > 1:
        square, sides = split(alive)
        alive = sides[square in RECTANGLES[truth]]
        clicks.append(square)
        counts.append(len(alive))
    assert mark(game(lesson, game=number, clicks=clicks[:-1]), "greedy").y.size == 0
    needs = len(counts) - 1
    for played in (clicks, clicks + FIELD):  # squares after the end do not count
        picture = game(lesson, game=number, clicks=played)
        rival = lesson.plotted(picture, "greedy", across="examples seen", up="rectangles left")
        assert list(zip(rival.x, rival.y)) == list(enumerate(counts))
        assert picture.caption.endswith(
            f"after {needs} examples. The greedy learner needs {needs}. It is a tie."
        )
    assert game(lesson, game=number, m=63).caption.endswith(f"needs {needs}. You lose.")


def test_a_lucky_reader_wins(lesson):
    left, right, bottom, top = hidden_truth(lesson, 2)
    corners = [(left, bottom), (right, top)]
    beyond = [(left - 1, bottom), (right + 1, top), (left, bottom - 1), (right, top + 1)]
    clicks = [square for square in corners + beyond if square in FIELD]
    assert game(lesson, game=2, clicks=clicks).caption.endswith("You win.")


def test_greedy_is_near_the_best_possible_and_chance_is_far_from_it(lesson):
    def questions(alive):
        """The greedy learner's total, over all the truths in `alive`."""
        return 0 if len(alive) == 1 else len(alive) + sum(map(questions, split(alive)[1]))

    means = []
    for first in product(range(1, 5), repeat=2):  # the other squares are mirror images
        alive = [box for box, area in RECTANGLES.items() if first in area]
        means.append(1 + questions(alive) / len(alive))
        # Yes-or-no questions cannot find one of n equally likely things in under log2 n on average.
        assert 0 <= means[-1] - (1 + np.log2(len(alive))) < 0.2
    assert lesson.says("nearest 50:50") and lesson.says("is 50:50, either")
    assert lesson.says("You can win by luck, but hardly on average")
    assert lesson.says(f"The greedy learner needs about {np.mean(means):.0f}.")
    chance = [np.sum(mark(game(lesson, game=n, m=63), "you").y > 1) for n in range(1, 201)]
    assert abs(np.mean(chance) - 30) < 3 and lesson.says("need about 30 examples")


def assert_wrong_labels(lesson, **setting):
    """Returns the caption that the picture calls for."""
    rate, flips, _ = (lesson.explorers[1].values | setting).values()
    truth, picture = lesson.names.true_box, lesson.view("wrong_labels", **setting)
    ground = Ground(lesson, picture)
    posterior, wrong = ground.posterior(rate), list(ground.wrong.values())
    assert ground.box("true rule") == truth and ground.m == lesson.names.many
    assert ground.mistakes(truth) == ground.squares("wrong") and ground.wrong[truth] == flips
    ground.assert_shaded_by(posterior)
    for label, each in (
        ("posterior", [*posterior.values()]),
        ("prior", [1 / len(wrong)] * len(wrong)),
    ):
        found = lesson.plotted(picture, label, across="mistakes", up="total probability")
        assert_allclose(np.atleast_2d(found.y)[-1], np.bincount(wrong, each), atol=1e-12)
        assert np.atleast_2d(found.x)[0].tolist() == list(range(max(wrong) + 1))
    leader, most = ground.box("a MAP"), max(posterior.values())
    assert leader == () if rate == 0.5 else posterior[leader] == most
    return (
        f"The true rule has posterior {posterior[truth]:.1%}. "
        f"The largest posterior is {most:.1%}.\n"
        f"Fewest mistakes by any rectangle: {min(wrong)}. Mistakes by the true rule: {flips}."
    )


@pytest.mark.parametrize(
    "values", [(0.05, 1, 0), (0.2, 8, 0), (0.001, 8, 1), (0.5, 10, 3), (0, 0, 2)]
)
def test_wrong_labels(lesson, values):
    setting = dict(zip(["flip_rate", "flips", "seed"], values))
    assert lesson.caption("wrong_labels", **setting) == assert_wrong_labels(lesson, **setting)


def assert_the_wrong_label_and_the_repair(lesson):
    ground = Ground(lesson, lesson.view("wrong_labels"))
    left = len(ground.alive)
    assert lesson.step("eaten = ").printed == (
        f"Consistent rectangles: {left:,}. Evidence: {left / len(ground.areas):.3g}.\n"
    )
    posterior, columns = (
        ground.posterior(lesson.names.flip_rate),
        lesson.step("repaired = ").value.columns,
    )
    assert_allclose(columns["posterior"], sorted(posterior.values(), reverse=True)[:4], atol=1e-12)
    boxes = [tuple(map(int, re.findall(r"\d+", words))) for words in columns[""]]
    assert columns["mistakes"] == [ground.wrong[box] for box in boxes]


def test_the_wrong_label_and_the_repair(lesson):
    assert_the_wrong_label_and_the_repair(lesson)
    assert lesson.view("wrong_labels", flip_rate=0).panels[1].marks[-1].kind == "message"


def assert_ml_and_map(lesson, **setting):
    """Returns the caption that the picture calls for."""
    n, picture = lesson.names, lesson.view("occam", **setting)
    (cost, m, _), ground = (lesson.explorers[2].values | setting).values(), Ground(lesson, picture)
    posterior, truth = ground.posterior(n.noisy_rate, cost), (1, n.side, n.least_moisture, n.side)
    assert ground.box("true rule") == truth and ground.mistakes(truth) == ground.squares("error")
    assert ground.wrong[ground.box("ML")] == min(ground.wrong.values()) and ground.m == m
    assert_allclose(posterior[ground.box("MAP")], max(posterior.values()))
    groups = [[box for box in posterior if ground.conditions(box) == c] for c in range(5)]
    bars = lesson.plotted(picture, "posterior", across="conditions", up="posterior of the best")
    assert_allclose(
        [bars.x[1], bars.y[1]], [range(5), [max(map(posterior.get, g)) for g in groups]]
    )
    written = [each.options["words"] for each in picture.panels[1].marks[:5]]
    assert written == [f"{min(map(ground.wrong.get, group))}" for group in groups]
    return " ".join(
        f"{name}: conditions {ground.conditions(box)}, mistakes {ground.wrong[box]}."
        for name, box in (("ML", ground.box("ML")), ("MAP", ground.box("MAP")))
    )


@pytest.mark.parametrize("values", [(1, 20, 0), (10, 20, 0), (3, 8, 4), (50, 64, 5)])
def test_ml_and_map(lesson, values):
    setting = dict(zip(["cost", "noisy_m", "seed"], values))
    assert lesson.caption("occam", **setting) == assert_ml_and_map(lesson, **setting)


def assert_follows_its_givens(lesson):
    assert_the_first_survivors(lesson)
    assert_the_wrong_label_and_the_repair(lesson)
    assert_wrong_labels(lesson)
    assert_ml_and_map(lesson)


@pytest.mark.slow
def test_the_two_changes(lesson):
    changed = givens.varied("02", few=30, flip_rate=0.3)
    assert_follows_its_givens(changed)
    n = changed.names
    assert n.survivors.tolist() == [n.truth] and lesson.says("`30`. Only the true rule")
    assert n.repaired.argmax() == n.truth and n.repaired.max() < lesson.names.repaired.max() / 2


@pytest.mark.slow
@pytest.mark.parametrize("seed", givens.SEEDS)
def test_other_givens(seed):
    rng = np.random.default_rng(seed)
    side = int(rng.integers(3, 13))
    box = np.sort(rng.integers(1, side + 1, (2, 2))).ravel().tolist()
    chosen = {name: int(side ** rng.uniform(0, 2)) for name in ("few", "many", "noisy_m")}
    chosen |= {name: 10 ** rng.uniform(-3, -0.31) for name in ("flip_rate", "noisy_rate")}
    chosen |= {"least_moisture": int(rng.integers(1, side + 1)), "cost": 10 ** rng.uniform(-0.5, 3)}
    assert_follows_its_givens(
        givens.varied("02", side=side, true_box=tuple(box), seed=seed, **chosen)
    )


@pytest.mark.parametrize(
    "edit",
    [
        {"side": 50},
        {"true_box": (6, 3, 2, 6)},
        {"true_box": (3, 9, 2, 6)},
        {"few": 1e1},
        {"many": 65},
        {"flip_rate": 5},
        {"cost": 0},
    ],
)
def test_givens_that_make_no_sense_are_refused_at_the_givens_cell(lesson, edit):
    with pytest.raises(ValueError, match=rf"\b{min(edit)} must be") as refusal:
        Lesson(LESSONS["02"], **edit)
    assert any(str(entry.path).endswith(lesson.givens_cell.id) for entry in refusal.traceback)
