"""Lesson 04's heavy tails, outlier and households, against scipy."""

import itertools
import re

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, stats
from test_maximum_likelihood import DATA, NOISES, least_squares

from bayeslab import robust
from support import formulas
from support.lessons import load


@pytest.fixture
def lesson():
    return load("04")


@pytest.fixture
def names(lesson):
    return lesson.names


def drawn_lines(lesson, *extra):
    """Each fit's weights, read from the picture."""
    picture = lesson.view("far_input", extra=extra)
    lines = (lesson.plotted(picture, name, title="drag", **DATA) for name in NOISES)
    return np.array([np.polyfit(line.x, line.y, 1)[::-1] for line in lines])


def test_the_three_noises(lesson, names):
    r = np.linspace(-9, 9, 19)
    first, picture = (lesson.step(f"sizes, {count}_noises").value for count in ("two", "three"))
    text = "\n".join(lesson.texts.values())
    for name, noise in NOISES.items():
        logs = noise.logpdf(r / 0.7) - np.log(0.7)
        assert names.log_densities[name](r, 0.7) == approx(logs)
        row = re.search(rf"\| {name}.*?\| \$(.*)\$ \| \$(.*)\$ \|", text).groups()
        for tex, expected in zip(row, (np.exp(logs), logs.max() - logs)):
            scale = r"\sigma" if name == "Gaussian" else "s"
            assert formulas.holds(f"v = {tex}", {"v": expected, "r": r, scale: 0.7})
            assert lesson.says(tex)
        if name != "Student-t":
            density, loss = (
                lesson.plotted(first, name, across="residual", up=up) for up in ("density", "loss")
            )
            assert density.y == approx(noise.pdf(density.x))
            assert loss.y == approx(noise.logpdf(0) - noise.logpdf(loss.x))
        loss, pull = (
            lesson.plotted(picture, name, across="residual", up=up) for up in ("loss", "pull")
        )
        assert loss.y == approx(noise.logpdf(0) - noise.logpdf(loss.x))
        slopes = (noise.logpdf(pull.x - 1e-4) - noise.logpdf(pull.x + 1e-4)) / 2e-4
        assert pull.y == approx(slopes, abs=0.03)
        growth = np.diff(np.interp([4, 8], pull.x, pull.y)).round(6).item()
        fate = {1: "grows without limit", 0: "stays the same", -1: "fades"}[np.sign(growth)]
        assert lesson.says(f"the {name} pull {fate}")
    laplace = r"-\log p(r) = \log(2s) + \lvert r \rvert / s"
    assert formulas.holds(laplace, {"p(r)": stats.laplace.pdf(r, 0, 0.7), "r": r, "s": 0.7})
    assert lesson.says(laplace)
    assert stats.t.sf(5, 3) > NOISES["Student-t"].sf(5) and lesson.says("tails heavier still")
    assert lesson.says(f"Student-t, {NOISES['Student-t'].args[0]} degrees")
    assert lesson.says(f"densities of scale {NOISES['Gaussian'].std():g}")


def test_steady_against_erratic(lesson, names):
    def ratio(name, scale):
        pdf = NOISES[name].pdf
        return pdf(names.steady / scale).prod() / pdf(names.erratic / scale).prod()

    steady, erratic = names.steady, names.erratic
    printed = lesson.step("steady, erratic =").printed
    assert all(f"{name}: {ratio(name, 0.5):,.2f}\n" in printed for name in ("Gaussian", "Laplace"))
    for scale in 0.1, 0.5, 1, 10:
        assert ratio("Gaussian", scale) > 1 > ratio("Laplace", scale)
    lists = [", ".join(map(str, each)) for each in (steady, erratic)]
    for words in (
        f"**Steady** has the residuals {lists[0]}",
        f"**Erratic** (which means irregular) has the residuals {lists[1]}",
        f"Steady (residuals {lists[0]}) or Erratic ({lists[1]})",
        f"Steady has the smaller sum of squares: {steady @ steady} against {erratic @ erratic}",
        f"Erratic has the smaller sum of absolute values: {erratic.sum()} against {steady.sum()}",
        f"favours Steady by about {round(ratio('Gaussian', 0.5), -3):,.0f} to 1, since a residual "
        f"of {erratic[3]} is { {6: 'six'}[erratic[3] / 0.5] } sds",
        "Laplace noise favours Erratic",
        "each scale set to 0.5",
    ):
        assert lesson.says(words), words


def test_dragging_the_outlier_up_and_down(lesson, names):
    at, _ = lesson.explorers[2].values["extra"]

    def slopes(heights):
        found = []
        for height in heights:
            picture = lesson.view("one_outlier", extra=(at, height))
            assert picture.panels[0].y.low < height < picture.panels[0].y.high
            lines = (lesson.plotted(picture, name, **DATA) for name in ("Gaussian", "Laplace"))
            gaussian, laplace = (least_squares(line.x, line.y) for line in lines)
            x, y = np.c_[(names.x, names.y), (at, height)]
            assert gaussian == approx(least_squares(x, y))
            assert laplace == approx(robust.laplace_line(x, y)[0])
            assert lesson.caption("one_outlier", extra=(at, height)) == (
                "Gaussian: {:z.2f} {:+z.2f}x; Laplace: {:z.2f} {:+z.2f}x.".format(
                    *gaussian, *laplace
                )
            )
            found.append([gaussian[1], laplace[1]])
        return np.array(found)

    below, above = slopes([-1.5, 0, 2]), slopes([4, 6, 9])
    for gaussian, laplace in below.T, above.T:
        assert (np.diff(gaussian) > 0.1).all() and np.ptp(laplace) < 1e-9
    assert 0 < above[0, 1] - below[0, 1] < (above[-1, 0] - below[0, 0]) / 4
    assert lesson.says("Only the Gaussian line follows") and lesson.says(
        "Laplace line moves a little"
    )
    before = lesson.plotted(lesson.view("one_outlier"), "least squares, with no outlier", **DATA)
    assert least_squares(before.x, before.y) == approx(least_squares(names.x, names.y))


def test_dragging_the_extra_point_as_the_lesson_says(lesson, names):
    at, level = lesson.explorers[-1].values["extra"]
    picture = lesson.view("far_input")
    heights = np.linspace(level, picture.panels[0].y.high, 20)
    gaussian, laplace, student = np.array([drawn_lines(lesson, at, h)[:, 1] for h in heights]).T
    assert np.ptp(gaussian) > 2 * max(np.ptp(laplace), np.ptp(student))
    assert lesson.says("The Gaussian line follows the point furthest")
    assert student[0] < student[-1] < student.max() - 0.02 and lesson.says("Then it moves back")
    for place in itertools.product(
        [16, 18, picture.panels[0].x.high], level + np.array([-1, 0, 1])
    ):
        assert abs(drawn_lines(lesson, *place)[:, 1]).max() < 0.15
    assert lesson.says("beyond $x = 16$, all three lie nearly flat")
    before = lesson.plotted(picture, "without the extra point", title="Close", **DATA)
    assert least_squares(before.x, before.y) == approx(least_squares(names.x, names.y))
    far, near = ([(*m.x, *m.y) for m in p.marks if m.kind == "line"] for p in picture.panels)
    assert near[1:] == far


ABOUT_TO_GIVE_WAY = [(9, 1.75), (10.5, 2.25), (10.75, 2.5), (12.25, 1)]


@pytest.mark.parametrize(
    "extra", [*itertools.product([-0.5, 3, 14, 20], [-0.5, 2, 7.5]), *ABOUT_TO_GIVE_WAY]
)
def test_each_line_is_the_best_wherever_the_point_is(lesson, names, extra):
    x, y = np.c_[(names.x, names.y), extra]
    i, j = np.triu_indices(len(x), 1)  # a line of least absolute error passes through two points
    slopes = (y[j] - y[i]) / (x[j] - x[i])
    lines = np.c_[y[i] - slopes * x[i], slopes]
    errors = abs(y - lines @ np.vander(x, 2, True).T).sum(axis=1)
    assert np.diff(np.sort(errors)[:2]) > 1e-6  # no tie for rounding to settle

    def loss(v):
        return -names.log_student(y - v[0] - v[1] * x, np.exp(v[2])).sum()

    starts = ([2 - 1.4 * slope, slope, -0.5] for slope in (-0.3, 0, 0.3, 0.7))  # through the data
    peaks = [optimize.minimize(loss, start) for start in starts]
    student, scale = robust.student_line(x, y, freedom=4)
    assert loss([*student, np.log(scale)]) == approx(min(peak.fun for peak in peaks), abs=1e-5)
    best = np.array([least_squares(x, y), lines[errors.argmin()], student])
    assert drawn_lines(lesson, *extra) == approx(best)
    words = (f"{name}: {w0:z.2f} {w1:+z.2f}x" for name, (w0, w1) in zip(NOISES, best))
    assert lesson.caption("far_input", extra=extra) == "; ".join(words) + "."


@pytest.mark.parametrize("seed", range(20))
def test_no_general_claim_rests_on_the_chosen_sample(names, seed):
    rng = np.random.default_rng(seed)
    x = np.sort(rng.uniform(0, 3, 20))
    y = 1 + 0.8 * x + rng.normal(0, 0.5, 20)

    def slopes(place, height):
        fits = names.ml_fits(np.append(x, place), np.append(y, height))
        return np.array([fits[name][0][1] for name in NOISES])

    clean = np.array([w[1] for w, _ in names.ml_fits(x, y).values()])
    near, far = (slopes(3, height) - clean for height in (6, 12))
    assert abs(far[1:]).max() < far[0] / 2  # heavy tails resist a wild label
    assert far[1] == approx(near[1], abs=1e-9) and far[2] < near[2]
    assert slopes(50, 0)[1] < 0.1  # but a wild input drags the Laplace line


def test_engel(lesson, names):
    income, food, axes = names.income, names.food, {"across": "income", "up": "food"}
    scores, slopes = [], []
    for name, (w, scale) in names.engel_fits.items():
        each = NOISES[name].logpdf((food - w[0] - w[1] * income) / scale) - np.log(scale)
        scores, slopes = [*scores, each.sum()], [*slopes, round(100 * w[1])]
        line = f"{name}: food = {w[0]:5.1f} + {w[1]:.3f} × income, log-likelihood {each.sum():.1f}"
        assert line in lesson.step("engel_fits =").printed
        drawn = lesson.plotted(lesson.step("noise.households").value, name, **axes)
        assert drawn.y == approx(w[0] + w[1] * drawn.x)
    assert slopes[1] == slopes[2] and lesson.says(f"{slopes[0]} centimes or about {slopes[1]}")
    assert lesson.says(f"{len(food)} households") and lesson.says("In 1857 Ernst Engel")
    others = income < income.max()
    assert lesson.says(f"gives {100 * least_squares(income[others], food[others])[1]:.0f} cent")
    for title, size in ("One sd", lambda x: x**0), ("proportion", lambda x: x):
        w1, w0 = np.polyfit(income, food, 1, w=1 / size(income))
        _, share = stats.norm.fit((food - w0 - w1 * income) / size(income), floc=0)
        line, band, data = (
            lesson.plotted(lesson.step("noise.spread").value, label, title=title, **axes)
            for label in ("ML line", "± 2 sd", "data")
        )
        assert np.allclose(line.y, w0 + w1 * line.x) and np.array_equal(data.x, income)
        assert np.allclose(band.y, w0 + w1 * band.x + share * size(band.x) * [[-2], [2]])
    best = stats.norm.logpdf(food, w0 + w1 * income, share * income).sum()
    assert lesson.step("fan_share =").printed == (
        f"food = {w0:.1f} + {w1:.3f} × income, with sd {share:.1%} of income\n"
        f"log-likelihood {best:.1f}\n"
    )
    gain = f"{best - max(scores):.0f}"
    assert lesson.says(f"by about {gain} in log-likelihood, a factor of $e^{{{gain}}}$")
    assert lesson.says(f"is {100 * w1:.0f} centimes") and w0 > 0 and lesson.says("falls as income")
    for noise in NOISES["Laplace"], NOISES["Student-t"]:  # given the fan, heavy tails add nothing

        def loss(v, noise=noise):
            scale = np.exp(v[2]) * income
            return (np.log(scale) - noise.logpdf((food - v[0] - v[1] * income) / scale)).sum()

        assert -optimize.minimize(loss, [66, 0.57, -2.5], method="Nelder-Mead").fun < best
