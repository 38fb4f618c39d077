"""A practice question as forms, one for each part, which hold all that the tutor could say.

A page has the first set of numbers. The others are in a file that is fetched when it is needed.
"""

import json
from pathlib import Path
from typing import Any

from markupsafe import Markup

from bayeslab_tools import edits
from bayeslab_tools.website import figures
from bayeslab_tools.website.answering import markup
from bayeslab_tutor import questions
from bayeslab_tutor.questions import Question, Variant

FOLDER = "_questions"
MOST_VARIANTS = 10
_SHUFFLES = 3  # of a choice that has no numbers, so that a reader cannot learn its letter


def variants(parts: list[Question]) -> list[list[Variant]]:
    """Each set of numbers, for every part. They are those of `ask` with numbers=1, 2, ..."""
    if any(part.personal for part in parts):
        raise ValueError("a question that is for credit has no practice numbers")
    count = min(MOST_VARIANTS, _combinations(parts))
    if any(part.options for part in parts):
        count = max(count, _SHUFFLES)
    return [[Variant(part, seed) for part in parts] for seed in range(1, count + 1)]


def as_html(parts: list[Question], render: markup.Render, site: Path) -> list[dict[str, Any]]:
    """For each set of numbers, its id and the form of each part."""
    pictures, made = figures.Figures(site, "../"), {}
    renewal = _renewal(parts) if _combinations(parts) > 1 else ""

    def form(variant: Variant, name: str) -> str:
        picture = variant.picture
        return markup.filled(
            "question.html",
            variant=variant,
            question=variant.question,
            first=parts[0],
            name=name,
            picture=Markup(pictures.still(picture, picture.alt)) if picture else "",
            renewal=renewal if variant.question is parts[-1] else "",
            tutor=questions,
            render=render,
        )

    for together in variants(parts):
        name = edits.digest(repr([(v.givens, v.statement) for v in together]).encode(), 8)
        made[name] = [form(variant, name) for variant in together]
    return [{"id": name, "forms": forms} for name, forms in made.items()]


def save(question: dict[str, Any], site: Path) -> str:
    """Return the file's name. The extension makes a script of it, once Sphinx has run."""
    content = json.dumps(question).encode()
    name = edits.digest(content)
    (site / FOLDER).mkdir(parents=True, exist_ok=True)
    (site / FOLDER / f"{name}.json").write_bytes(content)
    return name


def all_html(question: dict[str, Any]) -> str:
    """All that a saved question can show, after the macros that its formulae may use."""
    shown = (form for variant in question["variants"] for form in variant["forms"])
    return "".join([question["macros"], question["title"], *question["introductions"], *shown])


def _combinations(parts: list[Question]) -> int:
    return max(part.usable.count("1") for part in parts)


def _renewal(parts: list[Question]) -> str:
    others = {1: "", 2: " for both parts"}.get(len(parts), " for all the parts")
    return f"New numbers{others}"
