"""Sheets and solutions of versions 0.1 and 0.2, which knew an exercise only by its number."""

import re
from collections.abc import Sequence
from dataclasses import replace

from nbformat import NotebookNode

from bayeslab_tools import edits, identity
from bayeslab_tutor.questions import Question


def last_number(cells: Sequence[NotebookNode]) -> tuple[str, bool]:
    """An exercise's number at its last refresh, if any, and whether it is surely no pasted copy."""
    for cell in cells:
        if generated := re.fullmatch(r"ask-(\w+)", cell.get("id", "")):
            return generated[1], True
    for cell in cells:
        grade_id = cell.metadata.get("nbgrader", {}).get("grade_id", "")
        if labelled := re.match(r"(?:answer|test)_([^_]+)", grade_id):
            return labelled[1], False
    return "", False


def question_id(question: Question) -> str:
    return question.id or identity.from_name("exercise", f"q{question.number}")


def with_ids(question: Question, id: str) -> Question:
    """`question` with ids, and with the numbers and the letters that it gave each student."""
    if question.id:
        return question
    option_ids = [edits.digest(f"{id} {text}".encode(), 8) for text in question.options]
    return replace(
        question,
        id=id,
        dealt_as=question.group,
        option_ids=option_ids,
        shuffled_as={
            option: [question.number, text] for option, text in zip(option_ids, question.options)
        },
    )
