"""The results of "Your own data" in words, in the reader's units, and as numbers to save."""

from collections.abc import Callable, Iterable, Sequence
from string import ascii_lowercase
from typing import Any

import numpy as np

from bayeslab._numerics.validate import Floats
from bayeslab_draw.picture import Panel, Picture
from bayeslab_draw.ticks import number

Quantity = tuple[str, float, float, str]  # its name, value, sd and unit
Said = tuple[str, list[Quantity]]
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class Result(Picture):
    """A picture whose caption is made of `parts`, and whose `numbers` a form saves in full."""

    def __init__(self, panels: Sequence[Panel], *parts: str | Said) -> None:
        said = [(part, []) if isinstance(part, str) else part for part in parts]
        super().__init__(*panels, caption="\n".join(words for words, _ in said if words))
        self.numbers = [quantity for _, quantities in said for quantity in quantities]

    def panels_to_keep(self) -> list[Panel]:
        """On the screen the legend has room for rows left out, so that a click moves nothing."""
        return [panel.without_empty_marks() for panel in self.panels]


def equation(
    data: Any, coefficients: Callable[[float], Any], grid: Floats, mean: Floats, sd: Floats
) -> Said:
    """`coefficients(origin)` gives values and sds, in ascending powers of the input less `origin`.

    Powers cancel, so a high degree needs more digits than its sds suggest, or a nearer origin.
    As written, the equation follows the fit's `mean` on the `grid` to a tenth of its `sd`.
    """
    for origin in (data.origin, data.x_scale.round_near(grid.mean(), np.ptp(grid))):
        with np.errstate(all="ignore"):  # in absurd units, the powers overflow
            values, sds = coefficients(origin)
            for extra in range(10 if np.isfinite([values, sds]).all() and sds.all() else 0):
                words = [number(*pair) for pair in zip(values, sds / 10**extra)]
                written = [float(each.replace("−", "-")) for each in words]
                if (abs(np.polyval(written[::-1], grid - origin) - mean) < sd / 10).all():
                    return _spelt_out(data, origin, zip(words, values.tolist(), sds.tolist()))
    return "To write an equation down, lower the degree or give the input in other units.", []


def _spelt_out(data: Any, origin: float, coefficients: Iterable[tuple[str, float, float]]) -> Said:
    (x, per), (y, unit) = _named(data.x_scale), _named(data.y_scale)
    if data.x_scale.dates:
        x, per = f"days since {data.x_scale.words(origin, 0 if origin % 1 else 9)}", "day"
    elif origin:
        x += f" {'−' if origin > 0 else '+'} {abs(origin):.15g}"
    if not per:
        slope_unit = f"{unit} per x" if unit else ""
    else:
        slope_unit = (f"{unit}/" if unit else "per ") + (per if per.isalpha() else f"({per})")
    terms, listed, quantities = [], [], []
    for power, (words, value, sd) in enumerate(coefficients):
        letter = ascii_lowercase[power]
        raised = str(power).translate(_RAISED) if power > 1 else ""
        units = slope_unit and slope_unit + raised if power else unit
        terms.append(f"{letter} x{raised}" if power else letter)
        listed.append(f"{letter} = {words} ± {_error_bar(sd, words)} {units}".strip())
        quantities.append((f"{letter}, of x^{power} (x is {x})", value, sd, units))
    where = f", where x is {x}" if len(terms) > 1 else ""
    return f"{y} = {' + '.join(terms)}{where}: {', '.join(listed)}.", quantities


def _error_bar(sd: float, value: str) -> str:
    """With the same power of ten as the written `value`, so that the two can be compared."""
    power = value.partition("e")[2].replace("−", "-")
    scaled = sd / 10.0 ** int(power or 0)
    if power and 1e-4 <= scaled < 1e4:
        return f"{number(scaled, scaled)}e{value.partition('e')[2]}"
    return number(sd, sd)


def can_reach(data: Any, at: float) -> bool:
    """Whether a typed input makes sense, and is near enough for its powers to be worked out."""
    return bool(abs(at - data.x.mean()) < 100 * np.ptp(data.x))


def prediction(data: Any, at: float, there: Floats | None) -> Said:
    """`there` holds the ML value, the mean and the sd, if the input can be reached."""
    x, y = data.x_scale, data.y_scale
    if there is None:
        hint = " Type a date as 2024-01-31." if x.dates else ""
        return f"There is no prediction at that input: type one nearer the data.{hint}", []
    (ml, mean, sd), (name, unit) = there.tolist(), _named(y)
    typed = x.with_unit(f"{np.exp(min(at, 700)) if x.log else at:.12g}")
    where = f"{x.short} = {x.words(at, np.ptp(data.x) / 50) if x.dates else typed}"
    middle, low, high, best = (
        y.digits(value, sd / 2) for value in (mean, mean - 1.96 * sd, mean + 1.96 * sd, ml)
    )
    words = (
        f"At {where}, {y.short} is {y.with_unit(middle)}, with 95% between {low} and "
        f"{y.with_unit(high)} (ML: {best})."
    )
    if not data.x.min() <= at <= data.x.max():
        words += " That is outside your data: do not trust it."
    return words, [(f"predicted {name} at {where}", mean, sd, unit)]


def noise(data: Any, model: Any) -> str:
    """A model's degree and its noise sd, at both ends if it grows."""
    if model.is_exact:
        return f"Degree {model.degree}: an exact fit."
    sd = data.y.std() / model.noise_precision**0.5
    ends = [data.y_scale.amount(sd * factor) for factor in sorted({1, model.growth})]
    return f"Degree {model.degree}: noise sd {' growing to '.join(ends)}."


def at_the_limit(best: int, count: int) -> str:
    if best < count - 1:
        return ""
    doubt = "a higher one, or no polynomial, may be right"
    return f" The winner, degree {best}, is the highest allowed: {doubt}."


def left_out(data: Any, found: Any, before: Any, asked: str) -> str:
    """What the rows that were left out decided. `before` is what was found with them in."""
    if before is None:
        return ""

    def winner(results: Any) -> str:
        kind = results.noise if asked == "best" else asked
        return f"degree {results.best[kind]} ({chance(results.chances[kind].max())}, {kind} noise)"

    count = len(data.left_out)
    rows = f"row {data.left_out[0]}" if count == 1 else f"those {count:,} rows"
    return f"Without {rows}, the evidence chooses {winner(found)}. With all, {winner(before)}."


def verdict(residuals: Floats, scores: dict[str, float] | None) -> str:
    """What the residuals' scores show, and what their silence does not."""
    inside = f"{np.mean(abs(residuals) < 1.96):.0%} of the residuals are within 1.96 sds."
    if scores is None:
        return f"{inside} These {len(residuals)} rows cannot test the noise."
    listed = ", ".join(f"{name} {score:+z.1f}" for name, score in scores.items()).replace("-", "−")
    if warned := " and ".join(name for name, score in scores.items() if abs(score) > 3):
        ending = f"Warning for {warned}: do not trust the error bars."
    elif len(residuals) < 100:
        ending = f"No warning, but {len(residuals)} rows can hide even a large fault."
    else:
        ending = "No warning, though a small fault would not show."
    return f"{inside} In standard errors: {listed}.\n{ending}"


def chance(probability: float) -> str:
    """As a percentage that is never rounded to certainty."""
    if probability > 0.999:
        return "over 99.9%"
    return f"{probability:.1%}" if probability >= 0.001 else "under 0.1%"


def _named(scale: Any) -> tuple[str, str]:
    name, unit = scale.name_and_unit
    if not scale.log:
        return name, unit
    return f"ln({name} in {unit})" if unit else f"ln({name})", ""
