"""Which version of each question the student can see.

A kernel cannot look at the screen. It knows only what `ask` has shown since it started, and only
in the window that asked: a notebook that is opened again shows what was last saved.
"""

import uuid
from dataclasses import dataclass, field
from typing import Any

from bayeslab_tutor.questions import Question, Variant

_OUTDATED = "*Question {} has changed since this cell was run. Run the cell again.*"


@dataclass
class _Shown:
    """What one window shows of a question and its parts."""

    seed: int | str = 1
    parts: set[str] = field(default_factory=set)
    outputs: dict[str, str] = field(default_factory=dict)  # by display id: what will replace it


class Screen:
    def __init__(self) -> None:
        self._shown: dict[tuple[str, str], _Shown] = {}

    def seed_of(self, question: Question) -> int | str | None:
        """That of the version on the screen, or None if it is not known."""
        shown = self._of(question.group)
        return shown.seed if question.number in shown.parts else None

    def last(self, question: Question) -> int | str:
        """The seed that was last asked for, or else the first."""
        return self._of(question.group).seed

    def ask(self, variant: Variant) -> None:
        question = variant.question
        shown = self._of(question.group)
        if variant.seed != shown.seed:
            self.withdraw(question.group)
            shown.seed = variant.seed
        self.show(variant, f"{variant.statement}\n\n*Give {question.form}.*", variant.picture)
        shown.parts.add(question.number)

    def show(self, variant: Variant, text: str, picture: Any = None) -> None:
        """Show something that holds only for this version of the question."""
        group = variant.question.group
        text_id, picture_id = uuid.uuid4().hex, uuid.uuid4().hex
        show(text, display_id=text_id)
        self._of(group).outputs[text_id] = _OUTDATED.format(group)
        if picture:
            show("", picture, display_id=picture_id)
            self._of(group).outputs[picture_id] = ""

    def forget(self, question: Question) -> None:
        self._of(question.group).parts.discard(question.number)

    def withdraw(self, group: str) -> None:
        """Take every part of a question off the screen, with its verdicts and its working."""
        from IPython.display import update_display

        shown = self._of(group)
        for display_id, text in shown.outputs.items():
            update_display(_as_markdown(text), raw=True, display_id=display_id)
        shown.outputs.clear()
        shown.parts.clear()

    def _of(self, group: str) -> _Shown:
        return self._shown.setdefault((_window(), group), _Shown())


def show(text: str, picture: Any = None, **options: Any) -> None:
    from IPython.display import display  # slow, and the marker's processes never need it

    if text:
        display(_as_markdown(text), raw=True, **options)
    if picture:
        display(picture, raw=False, **options)


def _as_markdown(text: str) -> dict[str, str]:
    return {"text/markdown": text, "text/plain": text}


def _window() -> str:
    """Jupyter names a new session at each opening of a notebook, and in each tab."""
    from IPython import get_ipython

    request = getattr(get_ipython(), "parent_header", None) or {}
    return request.get("header", {}).get("session", "")
