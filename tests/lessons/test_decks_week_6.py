"""The Week 6 deck: its numbers by other methods, and its explorers where the notes put them."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from pytest import approx
from scipy import optimize, stats

from support import lectures
from support.lessons import mark

checks = lectures.Checks("week_6")
PRIOR, POSITIVE = np.array([0.008, 0.992]), np.array([0.98, 0.03])
RUNS = list(itertools.combinations_with_replacement(range(1, 9), 2))
BOXES = [(*across, *up) for across in RUNS for up in RUNS]


@pytest.mark.parametrize("title", checks.titles)
def test_slide(title):
    checks.verify(title)


def ill(prevalence="0.008", sensitivity="0.98", specificity="0.97", tests=1):
    odds = Fraction(prevalence) / (1 - Fraction(prevalence))
    odds *= (Fraction(sensitivity) / (1 - Fraction(specificity))) ** tests
    return float(odds / (1 + odds))


def grows(box, square):
    return box[0] <= square[0] <= box[1] and box[2] <= square[1] <= box[3]


def mistakes(picture):
    """Of each rectangle, on the examples that the room sees."""
    seen = [
        (square, label == "grows")
        for label in ("grows", "dies")
        for square in zip(mark(picture, label).x, mark(picture, label).y)
    ]
    return np.array([sum(grows(box, at) != label for at, label in seen) for box in BOXES])


@checks("A good test for a rare disease")
def _(slide):
    slide.says("0.8% of people", "98% of the ill", "97% of the healthy")


@checks("How worried should you be?")
def _(slide):
    slide.says("Prevalence 0.8%, sensitivity 98%, specificity 97%", f"is {49 / 235:.2%}")
    slide.says("**A.** About 1%", f"**B.** About {ill():.0%}", "**C.** About 98%")


@checks("Test a whole town, and count")
def _(slide):
    healthy = 12_500 - 100
    false = healthy * 3 // 100
    slide.says(f"{98 + false} people test positive. Only 98 of them are ill: **{ill():.0%}**")
    slide.says(f"3% of {healthy:,} healthy people, which is {false} people")


@checks("From counting to Bayes' rule")
def _(slide):
    values = {r"P(A \mid B)": ill(), "P(A)": 0.008, r"P(B \mid A)": 0.98, "P(B)": 470 / 12_500}
    slide.holds(r"P(B \mid A)", values)


@checks("Multiply, then divide by the total")
def _(slide):
    slide.holds("ill", {r"P(\text{ill} \mid +)": ill(), r"\%": 0.01}, rel=1e-4)
    slide.says(r"\frac{0.00784}{0.00784 + 0.02976}", f"P(+) = {470 / 12_500}")


@checks("Which number matters most?")
def _(slide):
    slide.opens_at("prevalence: 0.8%, sensitivity: 98%, specificity: 97%")
    assert slide.ends("sensitivity")[1] == slide.ends("specificity")[1] == "100%"
    assert f"{ill(sensitivity=1):.2%}" in slide.at({"sensitivity": "100%"}).caption
    assert mark(slide.at({"specificity": "100%"}), "ill").x.size == 100
    assert f"{ill('0.2'):.2%}" in slide.at({"prevalence": "20%"}).caption
    slide.says(f"only {ill(sensitivity=1):.0%}", f"only to {ill(sensitivity=1):.2%}")
    slide.says("It gives 100%", "*prevalence* to 20%", f"now gives {ill('0.2'):.2%}")


@checks("A second test")
def _(slide):
    slide.says(f"Still {ill():.0%}", f"About {2 * ill():.0%}", f"**C.** About {ill(tests=2):.0%}")
    slide.says("C, 89.59%", f"about {98 * 0.98:.0f} of the ill", f"{372 * 0.03:.0f} of the healthy")


@checks("Two ways to choose one hypothesis")
def _(slide):
    values = {"P(h)": PRIOR, r"P(D \mid h)": POSITIVE}
    (by_map,), (by_ml,) = slide.picks("MAP", values), slide.picks("ML", values)
    assert (by_map, by_ml) == (1, 0)
    slide.says("MAP says **healthy**. ML says **ill**")


@checks("Learning a rule from examples")
def _(slide):
    slide.says(f"Of the {len(BOXES):,} rectangles, **{np.sum(mistakes(slide.shown) == 0)}** fit")


@checks("When labels are never wrong")
def _(slide):
    slide.says(r"the same prior, $1 / |\mathcal{H}|$")


@checks("The survivors share the posterior equally")
def _(slide):
    field = lectures.run("week_6")["Learning a rule from examples"].shown
    slide.says(f"posterior 1/{np.sum(mistakes(field) == 0)}")


@checks("Which square shall we plant next?")
def _(slide):
    slide.opens_at("planted at random: 0, your squares: 0 points")
    start, corner, middle = (
        np.sum(mistakes(slide.at({"your squares": clicks})) == 0)
        for clicks in ("[]", "1, 1", "6, 4")
    )
    assert 2 * middle == start
    assert f"removed {middle} of {start}" in slide.at({"your squares": "6, 4"}).caption
    slide.says(f"(1, 1). That removes only {start - corner} of the {start}", "nearest 50:50")
    slide.says(f"(6, 4), which removes {start - middle}")


@checks("One wrong label")
def _(slide):
    field = lectures.run("week_6")["Allow for wrong labels"].at()
    assert mistakes(field).min() == 1 and "**C.** None" in slide.text
    slide.says(f"plant {mark(field, 'grows').x.size + mark(field, 'dies').x.size} squares")


@checks("Allow for wrong labels")
def _(slide):
    slide.opens_at("flip rate r: 0%, wrong labels: 1")
    wrong = mistakes(slide.at())
    assert wrong.min() == 1 and "empty" in slide.at().caption
    assert slide.shown.controls["flip_rate"].words[:2] == ["0%", "0.1%"]
    weights = (0.001 / 0.999) ** wrong
    true_rule = f"posterior {weights[BOXES.index((3, 6, 2, 6))] / weights.sum():.1%}"
    assert f"true rule has {true_rule}" in slide.at({"flip_rate": "0.1%"}).caption
    assert f"largest posterior is {1 / len(BOXES):.1%}" in slide.at({"flip_rate": "50%"}).caption
    slide.says("r = 0%", "one step, to 0.1%", true_rule, "drag to 50%", "$r / (1 - r)$")


@checks("A good line makes the labels probable")
def _(slide):
    x, y = slide.names.x, slide.names.y
    ratio = np.prod(stats.norm.pdf(y, 1 + 0.8 * x, 0.5) / stats.norm.pdf(y, y.mean(), 0.5))
    slide.says(f"all {len(x)} examples", f"about {round(ratio, -5):,.0f} times")


@checks("Maximum likelihood is least squares")
def _(slide):
    x, y = slide.names.x, slide.names.y
    lines = np.linspace(1, 2, 101)[:, None] * x
    values = {r"p(y_i \mid h)": stats.norm.pdf(y, lines, 0.5), "y_i": y, "h(x_i)": lines}
    best = round(100 * (x @ y / (x @ x) - 1))
    assert slide.picks("ML", values | {r"\sigma": 0.5}) == [best] * 4


@checks("Fit a line by hand")
def _(slide):
    x, y = slide.names.x, slide.names.y
    fit = stats.linregress(x, y)
    left, right = round(fit.intercept, 1), round(fit.intercept + 3 * fit.slope, 1)
    assert left < y.mean() < right and "+0.00x" in slide.at().caption
    on_the_way = [
        np.sum((y - np.interp(x, [0, 3], [end, y.mean()])) ** 2)
        for end in np.linspace(y.mean(), left)
    ]
    assert 0 < np.argmin(on_the_way) < 49
    line = left + (right - left) * x / 3
    sse, score = np.sum((y - line) ** 2), stats.norm.logpdf(y, line, 0.5).sum()
    caption = slide.at({"left end": left, "right end": right}).caption
    assert f"SSE {sse:.2f}, log-likelihood {score:.2f}" in caption
    assert score == approx(len(x) * stats.norm.logpdf(0, 0, 0.5) - sse / (2 * 0.5**2))
    slide.says(f"down to about {left}", f"up to about {right}", r"\mathrm{SSE} / (2\sigma^2)")
    slide.says(f"from {len(y) * y.var():.1f} to about {sse:.1f}")


@checks("Other noise gives another loss")
def _(slide):
    r = np.linspace(-3, 3, 13)
    assert stats.norm.logpdf(0) - stats.norm.logpdf(r) == approx(r**2 / 2)
    slide.says("the loss $r^2 / 2$")


@checks("One bad measurement")
def _(slide):
    slide.opens_at("outlier: (3, 4)")
    x, y = np.append(slide.names.x, 3), slide.names.y
    slopes = [stats.linregress(x, np.append(y, label)).slope for label in (4, 9)]
    captions = [slide.at({"outlier": f"3, {label}"}).caption for label in (4, 9)]
    assert all(f"{slope:+.2f}x; Laplace" in caption for slope, caption in zip(slopes, captions))
    assert len({caption.partition("Laplace")[2] for caption in captions}) == 1
    assert slide.at().panels[0].y.high > 9
    slide.says("a label of about 9", "from {:.1f} to about {:.1f}".format(*slopes))


@checks("How short can a message be?")
def _(slide):
    weather = np.array([1 / 2, 1 / 4, 1 / 8, 1 / 8])
    slide.says("sunny (1/2), cloudy (1/4), rainy (1/8) or snowy (1/8)", "**A.** 2")
    slide.says(f"**B.** {stats.entropy(weather, base=2):g}", f"**C.** {weather @ [1, 1, 2, 2]:g}")
    slide.says("`0`, `1`, `00` and `01`, the report `00`")


@checks("A probability is a length")
def _(slide):
    code = slide.names.codeword
    report = "".join(code[day] for day in ("sun", "rain", "cloud", "sun"))
    chances = {"sun": 1 / 2, "cloud": 1 / 4, "rain": 1 / 8, "snow": 1 / 8}
    average = sum(chance * len(code[day]) for day, chance in chances.items())
    slide.says(f"decode {report}", f"`{report}`", f"average is {average} bits", "a power of 1/2")
    slide.says("sun, rain, cloud, sun")


@checks("MAP is the shortest message")
def _(slide):
    prior, likelihood = np.random.default_rng(0).dirichlet(np.ones(50), 2)
    values = {"P(h)": prior, r"P(D \mid h)": likelihood}
    values |= {r"\ell(h)": -np.log2(prior), r"\ell(D \mid h)": -np.log2(likelihood)}
    assert slide.picks("MAP", values) == [np.argmax(prior * likelihood)] * 3
    slide.says(f"add up to {prior.sum():.0f}")


@checks("Sending a curve")
def _(slide):
    y = lectures.run("week_6")["Occam's razor chooses a degree"].names.y
    assert y == approx(y.round(2))
    slide.says(f"send {len(y)} noisy labels", "such as 0.01")


def message(x, y, degree, step=0.05):
    """The bits for the hypothesis and for the labels, from scipy's areas."""

    def bits(values, sd, step):
        above = stats.norm(0, sd).sf
        return -np.log2(above(abs(values) - step / 2) - above(abs(values) + step / 2)).sum()

    design = np.polynomial.legendre.legvander(x / 1.5 - 1, degree)
    start = np.zeros(degree + 1)
    w = optimize.least_squares(lambda w: np.r_[(y - design @ w) / 0.1, w / 0.3], start).x
    w = np.round(w / step) * step
    return np.array([5 + bits(w, 0.3, step), bits(y - (design @ w).round(2), 0.1, 0.01)])


@checks("Occam's razor chooses a degree")
def _(slide):
    slide.opens_at("degree: 0,")
    x, y = slide.names.x, slide.names.y
    parts = np.array([message(x, y, degree) for degree in range(16)])
    totals = parts.sum(axis=1)
    assert totals.argmin() == 3 and (np.diff(totals[3:]) > 0).all()
    slide.says(f"*degree* back to {totals.argmin()}")
    for degree in (0, 3, 15):
        assert f"{totals[degree]:.1f} in all" in slide.at({"degree": degree}).caption
    for step in slide.ends("weight step"):
        total = message(x, y, 3, float(step)).sum()
        assert f"{total:.1f} in all" in slide.at({"degree": 3, "weight step": step}).caption
        assert total > totals[3]
        slide.says(f": {total:.1f} bits")
    cost, saving = (parts[15] - parts[3]) * [1, -1]
    slide.says("After degree 3", f"degree 0, a constant, with {totals[0]:.1f} bits", "at degree 3")
    slide.says("At 3 the curve", f"drops to {totals[3]:.1f} bits", "to degree 15")
    slide.says(f"only {saving:.0f} more bits, and the weights cost {cost:.0f} more")
