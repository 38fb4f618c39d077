"""One look for each role in the course. Colours are Okabe and Ito's, and never the only cue."""

from typing import NamedTuple


class Look(NamedTuple):
    colour: str
    dashes: str = "solid"
    width: float = 2.5
    marker: str = "o"
    hatch: str | None = None


LOOKS = {
    "prior": Look("#E69F00", "dotted", 3, "s", ".."),
    "likelihood": Look("#009E73", "solid", 2.2, "D", "//"),  # also a maximum likelihood fit
    "posterior": Look("#0072B2", "solid", 3.6, "o"),  # also a MAP fit, and the Bayes rule
    "truth": Look("#000000", "dashed", 2, "*"),
    "data": Look("#444444", "solid", 2, "o"),  # also training error
    "error": Look("#D55E00", "solid", 3, "s", "xx"),  # test error, loss, risk, residuals
    "choice": Look("#CC79A7", "solid", 3, "P", "\\\\"),  # what the reader sets by hand
    "other": Look("#332288", "dashdot", 2.5, "v", "--"),  # a rival method
    "guide": Look("#888888", "dotted", 1.6, "."),
    "faint": Look("#CCCCCC", "solid", 1.2, "o"),
    "class 0": Look("#56B4E9", "dashdot", 2.5, "o"),  # healthy, negative
    "class 1": Look("#882255", "solid", 2.5, "^", "\\\\"),  # ill, positive
    "class 2": Look("#999933", "dashed", 2.5, "s", ".."),
}

# Wide enough to stay sharp on a 1920-pixel projector, with type that reads from the back row.
WIDTH, HEIGHT, DPI = 1500, 600, 120
LABEL_POINTS, TICK_POINTS = 15, 13
INK = "#222222"

# On a dark page each role keeps its hue, and those that would be lost are lighter.
DARK_PAPER, DARK_INK = "#131416", "#e6e6e6"
DARK_COLOURS = {
    "likelihood": "#1fb98c",
    "posterior": "#3d8fe0",
    "truth": "#f2f2f2",
    "data": "#c4c4c4",
    "error": "#f0762b",
    "other": "#a697f2",
    "faint": "#555555",
    "class 0": "#9ad8f7",
    "class 1": "#e2587f",
}


def look(role: str) -> Look:
    if role not in LOOKS:
        raise ValueError(
            f"unknown role {role!r}. A role sets the colour; choose from {', '.join(LOOKS)}"
        )
    return LOOKS[role]
