"""Compare names that people and platforms spell in different ways."""

import unicodedata


def words_in(name: str) -> list[str]:
    """Many scripts write vowels as combining marks, which a regular expression's word omits."""
    kept = (letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in name)
    return "".join(kept).split()


def spelling(name: str) -> str:
    """The words of `name`, in lower case and with no punctuation."""
    folded = name.casefold().replace("\N{COMBINING DOT ABOVE}", "")  # which İ leaves behind
    return " ".join(words_in(folded.replace("'", "")))
