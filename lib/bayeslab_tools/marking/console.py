"""Lines for the lecturer's terminal."""

import sys
from collections.abc import Sequence


def say(line: str) -> None:
    # A name must neither steer the terminal nor stop a console that cannot show it.
    line = "".join(letter if letter.isprintable() else " " for letter in line)
    encoding = sys.stdout.encoding or "utf-8"
    print(line.encode(encoding, "replace").decode(encoding), flush=True)


def say_list(heading: str, items: Sequence[str]) -> None:
    """How many `items` there are, and the first ten. If there are none, nothing is said."""
    if items:
        more = " and more" if items[10:] else ""
        say(f"{heading} ({len(items)}): {'; '.join(items[:10])}{more}.")
