"""Axes and words for columns that nobody has seen in advance: any name, size or unit, or dates."""

import datetime
import math
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bayeslab_draw import marks
from bayeslab_draw.arguments import Floats
from bayeslab_draw.picture import Axis, Panel, Picture
from bayeslab_draw.ticks import log_places, number, round_places

_CALENDAR = {
    "s": (1, 2, 5, 10, 15, 30),
    "m": (1, 2, 5, 10, 15, 30),
    "h": (1, 2, 3, 6, 12),
    "D": (1, 2, 4, 7, 14),
    "M": (1, 2, 3, 6),
    "Y": (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000),
}
# What DejaVu Sans, matplotlib's font, has of Latin, Greek, Cyrillic, punctuation and mathematics.
_LETTERS = re.compile(
    "[\n -~\xa0-\u02e9Ά-ΊΌΎ-ΡΣ-ԥḀ-ỹ‐-‧\u202f-⁞⁰ⁱ⁴-₎₠-₵₹₽℃℉ℓ№™\u2126\u212a\u212b←-⋿]*"
)


@dataclass(frozen=True)
class Scale:
    """How the numbers being analysed stand for a column: as they are, as logs, or as days."""

    name: str
    unit: str = ""
    log: bool = False
    dates: bool = False

    @property
    def short(self) -> str:
        """The name, with no unit."""
        return self.name_and_unit[0]

    @property
    def name_and_unit(self) -> tuple[str, str]:
        """Apart, even if the file gave them as "time (s)"."""
        name, unit = self._split()
        return shortened(name, 40), shortened(unit, 32)

    def _split(self) -> tuple[str, str]:
        match = re.fullmatch(r"(.+?)(?: ?[(\[]([^()\[\]]{1,24})[)\]]| / (.{1,12}))", self.name)
        if match and self.unit in ("", match[2] or match[3]):
            return match[1], match[2] or match[3]
        return self.name, self.unit

    def with_unit(self, amount: str) -> str:
        unit = "" if self.dates else self.name_and_unit[1]
        return f"{amount} {unit}".strip()

    def origin(self, values: Floats) -> float:
        """Where to count from: 0, unless it is so far off that powers would all look alike."""
        low, span = float(values.min()), float(np.ptp(values))
        return self.round_near(low, span) if self.dates or abs(low) > 6 * span else 0

    def round_near(self, value: float, span: float) -> float:
        if self.dates:
            return math.floor(value) if span > 1 else math.floor(value * 86400 + 1e-3) / 86400
        return round(float(value), -math.floor(math.log10(span / 2)))

    def to_type(self, values: Floats) -> float:
        """A round number near the median, as a reader would type it."""
        middle, span = float(np.median(values)), float(np.ptp(values))
        if self.dates and span > 10:
            return float(self.words(middle, 10).replace("-", ""))
        if self.log:
            middle, span = math.exp(middle), math.exp(middle) * min(span, 1)
        return round(middle - self.origin(values) * self.dates, 1 - math.floor(math.log10(span)))

    def from_typed(self, typed: float, origin: float) -> float:
        """NaN if it makes no sense. A date is typed as 20240131, or as days since `origin`."""
        if self.log:
            return math.log(typed) if typed > 0 else math.nan
        if not self.dates or abs(typed) < 1e5:
            return typed + origin * self.dates
        try:
            day = datetime.date.fromisoformat(f"{typed // 1:.0f}")
        except ValueError:
            return math.nan
        return (day - datetime.date(1970, 1, 1)).days + typed % 1

    def words(self, value: float, detail: float) -> str:
        return self.with_unit(self.digits(value, detail))

    def digits(self, value: float, detail: float) -> str:
        """`value` in the column's own units, with enough digits to show a change of `detail`."""
        if self.dates:
            moment = np.datetime64(0, "s") + np.timedelta64(round(86400 * value), "s")
            unit = "D" if detail > 2 else "m" if detail > 0.01 else "s"
            return str(moment.astype(f"datetime64[{unit}]")).replace("T", " ")
        if self.log:
            value = math.exp(min(value, 700))
            detail *= value
        return number(value, detail)

    def amount(self, size: float) -> str:
        """A spread: in the column's units, or as a factor if the column is logged."""
        if self.log:
            return f"a factor of {number(math.exp(min(size, 700)), math.expm1(min(size, 700)))}"
        return self.with_unit(number(size, size / 10))

    def axis(self, low: float, high: float, role: str, *, room: int) -> Axis:
        """An axis marked in the column's units. `role` is input or target; `room` is in letters."""
        name, log = self._split()[0], ", log scale" if self.log else ""
        if role == "target" and self.title(room=room):
            label = shortened(self.name_and_unit[1] or role, room - 4 - len(log)) + log
        else:
            label = shortened(name, max(min(room, 64) - len(self._ending), 8)) + self._ending
        label = drawable(label, role + log)
        for most in (7, 5, 4, 3, 2):
            ticks = self._ticks(low, high, most)
            letters = len(ticks) * (3 + max(map(len, ticks.values()), default=0))
            if role != "input" or letters <= 1.25 * room:
                break
        if role == "input":  # it runs across, so a long last label could leave the picture
            letter = (high - low) / (1.25 * room)
            ticks = {at: w for at, w in ticks.items() if at + (len(w) / 2 - 2) * letter <= high}
        return Axis(label, low, high, ticks=ticks)

    def title(self, *, room: int) -> str:
        """A target's name, if it is too long for its axis. The axis then shows only the unit."""
        name = self._split()[0]
        return drawable(shortened(name, 64), "") if len(name + self._ending) > room else ""

    @property
    def _ending(self) -> str:
        """What follows the name on an axis."""
        unit, log = shortened(self._split()[1], 20), ", log scale" if self.log else ""
        return f" ({unit}){log}" if unit else log

    def _ticks(self, low: float, high: float, most: int) -> dict[float, str]:
        if self.dates:
            middle = (low + high) / 2
            return _date_ticks(low, high, most) or {middle: self.words(middle, high - low)}
        if self.log and high - low > math.log(8):
            rounds = log_places(math.exp(max(low, -690)), math.exp(min(high, 690)), most)
            return {math.log(value): number(value, value, trim=True) for value in rounds}
        ends = np.exp([low, high]) if self.log else np.array([low, high])
        places = round_places(ends[0], ends[1], most)
        step = places[1] - places[0]
        return {math.log(at) if self.log else at: number(at, step, trim=True) for at in places}


def _date_ticks(low: float, high: float, most: int) -> dict[float, str]:
    """At most `most` round moments between two days: whole seconds, or minutes, and so on up."""
    ends = np.array([low * 86400, high * 86400]).astype("datetime64[s]")
    for unit, steps in _CALENDAR.items():
        first, last = ends.astype(f"datetime64[{unit}]").astype(int) + (1970 if unit == "Y" else 0)
        for step in steps:
            if len(counts := range((first // step + 1) * step, last + 1, step)) <= most:
                moments = (np.array(counts, int) - (1970 if unit == "Y" else 0)).astype(
                    f"M8[{unit}]"
                )
                shown = moments.astype("datetime64[m]") if unit == "h" else moments
                days = moments.astype("datetime64[s]").astype(float) / 86400
                return {day: str(at).replace("T", " ") for day, at in zip(days.tolist(), shown)}
    return {}


def padded(*values: Floats) -> tuple[float, float]:
    low, high = min(map(np.min, values)), max(map(np.max, values))
    return float(low - (high - low) / 25), float(high + (high - low) / 25)


def shortened(words: str, most: int) -> str:
    """On one line, with the middle cut out if need be: long names often differ at the end."""
    words = " ".join(words.split())
    tail = most // 3
    return words if len(words) <= most else f"{words[: most - tail - 1]}…{words[-tail:]}"


def drawable(words: str, fallback: str) -> str:
    """`words` if the figures' font has all their letters. Captions can show any script."""
    return words if _LETTERS.fullmatch(words) else fallback


def notice(sentence: str) -> Picture:
    """A picture that says why there is nothing to draw."""
    blank = Axis("", 0, 1, ticks=[])
    words = drawable(shortened(sentence, 400), "There is nothing to draw: see the sentence below.")
    return Picture(Panel(blank, blank, marks.message(words)), caption=sentence)


def to_draw(x: Floats, y: Floats, most: int = 1000) -> NDArray[np.intp]:
    """The rows to draw: all, or a sample with the extremes and the spikes. The sums use all."""
    if len(x) <= most:
        return np.arange(len(x))
    along = np.argsort(x, kind="stable")
    extremes = [order[[0, 1, 2, -3, -2, -1]] for order in (along, np.argsort(y))]
    # A spike on a curve is no extreme, and a reader must see it to click on it.
    around = np.lib.stride_tricks.sliding_window_view(np.pad(y[along], 3, mode="edge"), 7)
    spikes = along[np.argsort(abs(y[along] - np.median(around, axis=1)), kind="stable")[-12:]]
    sample = np.linspace(0, len(x) - 1, most).astype(int)
    return np.unique(np.concatenate([*extremes, spikes, sample]))
