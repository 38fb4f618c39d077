"""Find a claim in a lesson's prose, in a way that survives rewording but not a changed number.

A test states a claim in the lesson's words, with computed values in it. Its facts are its numbers
and its pieces of mathematics. After a rewording, some paragraph must still hold all of them.
"""

import re
from collections import Counter

_NUMBER = (
    r"(?:(?<![\w)}])[-−])?\d+(?:(?:[.,]|\{,\})\d+)*%?"
    r"|\b(?i:zero|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty|thirty|forty"
    r"|fifty|hundred|thousand|million|half|twice|double|tenfold|hundredfold|thousandfold)\b"
)
_OPPOSITES = (
    "rises/falls rose/fell grows/shrinks larger/smaller largest/smallest wider/narrower "
    "wide/narrow higher/lower more/less more/fewer most/least above/below over/under up/down "
    "left/right right/wrong better/worse best/worst longer/shorter always/never before/after "
    "wins/loses"
)


def places(claim, texts):
    """Where `texts` make this claim, as (cell, start, end); or None if they say otherwise.

    A claim with no facts cannot be told from a rewording, so only its opposite counts against it.
    """
    if found := _matches(_as_written(claim), texts):
        return found
    if any(_matches(_as_written(other), texts) for other in _opposites(claim)):
        return None
    if not (facts := Counter(_facts(claim))):
        return set()
    # The same words round other numbers were not reworded.
    if len(_words(claim)) >= 2 and _matches(_with_any_numbers(claim), texts):
        return None
    return {
        (cell, paragraph.start() + start, paragraph.start() + end)
        for cell, text in texts.items()
        for paragraph in re.finditer(r"(?s).+?(?:\n\n|\Z)", text)
        if all(len(_spans(fact, paragraph[0])) >= count for fact, count in facts.items())
        for fact in facts
        for start, end in _spans(fact, paragraph[0])
    } or None


def _pieces(text):
    """Its mathematics and code, and its other words. A claim may start inside a formula."""
    pieces = [piece.strip() for piece in re.split(r"[$`]|\]\(.*?\)", text)]
    maths = [piece for piece in pieces if re.search(r"[\\=^_{}]", piece)]
    return maths, " ".join(piece for piece in pieces if piece not in maths)


def _facts(claim):
    maths, words = _pieces(claim)
    return maths + re.findall(_NUMBER, words)


def _words(text):
    return set(re.findall(r"[^\W\d_]+", re.sub(_NUMBER, " ", _pieces(text)[1]).lower()))


def _spans(fact, text):
    flags = re.IGNORECASE if fact.isalpha() else 0
    pattern = rf"\b{fact}\b" if fact.isalpha() else _as_written(fact)
    return [match.span() for match in re.finditer(pattern, text, flags)]


def _matches(pattern, texts):
    return {(cell, *m.span()) for cell, text in texts.items() for m in re.finditer(pattern, text)}


def _as_written(claim):
    """A pattern in which "3" is not found in "13", "0.3" or "3.5"."""
    before = r"(?<!\d)(?<!\d\.)" if claim[0].isdigit() else ""
    after = r"(?!\.?\d)" if claim[-1].isdigit() else ""
    return before + _spaced(claim.strip()) + after


def _with_any_numbers(claim):
    return f"(?:{_NUMBER})".join(map(_spaced, re.split(_NUMBER, claim.strip())))


def _spaced(words):
    return r"\s+".join(map(re.escape, re.split(r"\s+", words)))


def _opposites(claim):
    """The claim with one word turned round, or with its "not" left out."""
    if len(_words(claim)) < 3:  # so few words may be part of another statement
        return
    pairs = [pair.split("/")[::step] for pair in _OPPOSITES.split() for step in (1, -1)]
    for word, opposite in [*pairs, (" not", ""), ("cannot", "can")]:
        for match in re.finditer(rf"\b{word}\b", claim):
            yield claim[: match.start()] + opposite + claim[match.end() :]
