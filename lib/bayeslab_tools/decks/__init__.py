"""From a plan, which lists parts of lessons, to a deck."""
