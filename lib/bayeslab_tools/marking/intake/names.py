"""Compare names that people and platforms spell in different ways."""

import re


def spelling(name: str) -> str:
    """The words of `name`, in lower case and with no punctuation."""
    return " ".join(re.findall(r"[^\W_]+", name.casefold().replace("'", "")))
