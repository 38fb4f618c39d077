"""Whether a course's decks are up to date, and whether they or its lessons hold wrong text."""

import contextlib
import functools
from collections.abc import Collection
from pathlib import Path

from nbformat import NotebookNode

from bayeslab_tools import identity, notebook_files, stale_numbers
from bayeslab_tools.decks import record
from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout import contents

NO_PLAN = "Its plan is not here. To get the course's plans, run `bayeslab start --notes`."
_WRONG = """{0}: its text says things that its code no longer gives. To list them, run \
`bayeslab refresh {0}`. Correct them, or add --accept-numbers if they are right"""


class DeckCheck:
    def __init__(self, course: Path) -> None:
        self._course = course

    @functools.cached_property
    def _notebooks(self) -> dict[Path, NotebookNode]:
        found = {}
        for path in contents.notebooks(self._course):
            with contextlib.suppress(CourseError):
                found[path] = notebook_files.read(path)
        return found

    @functools.cached_property
    def _ids(self) -> dict[Path, str]:
        return identity.of_all(self._notebooks)

    def _changed_lessons(self, deck: NotebookNode) -> list[str]:
        by_id = {id: self._notebooks[path] for path, id in self._ids.items()}
        return record.changed_lessons(deck, by_id)

    @functools.cached_property
    def _decks(self) -> dict[Path, NotebookNode]:
        found = {}
        for path in contents.notebooks(self._course / contents.LECTURES):
            with contextlib.suppress(CourseError):
                if record.of(deck := notebook_files.read(path)):
                    found[path] = deck
        return found

    @functools.cached_property
    def _wrong(self) -> dict[Path, set[str]]:
        found = {path: stale_numbers.wrong_cells(each) for path, each in self._notebooks.items()}
        return {path: cells for path, cells in found.items() if cells}

    def demand_right_text(self, path: Path) -> None:
        """Refuse a lesson with text that refresh found to be wrong, and a deck that shows it."""
        for lesson, cells in self._wrong.items():
            if path == lesson:
                raise CourseError(_WRONG.format(lesson))
            deck = self._decks.get(deck_path := path.with_suffix(".ipynb"))
            if deck and cells & record.cells_used(deck, self._ids[lesson]):
                raise CourseError(f"{deck_path}: it uses some of the wrong text of {lesson.name}")

    def stale(self) -> list[Path]:
        """The plans whose decks must be built again."""
        plans = ((path.with_suffix(".md"), deck) for path, deck in self._decks.items())
        return [
            plan
            for plan, deck in plans
            if plan.is_file() and (self._changed_lessons(deck) or not record.is_from(deck, plan))
        ]

    def with_new_givens(self) -> list[Path]:
        """The decks that were built before the givens of one of their lessons changed."""
        return [
            path
            for path, deck in self._decks.items()
            for lesson, id in self._ids.items()
            if record.changed_lessons(deck, {id: self._notebooks[lesson]})
            and stale_numbers.has_new_givens(self._notebooks[lesson])
        ]

    def why_left_out(self, path: Path) -> str:
        """Why this deck or plan cannot go out, if so. It raises if a refresh would mend that."""
        plan, deck_path = path.with_suffix(".md"), path.with_suffix(".ipynb")
        if not deck_path.exists():
            return "left out, because its deck has not been built"
        deck = notebook_files.read(deck_path)
        if not (made := record.of(deck)):
            return ""
        if missing := [e.topic for id, e in made.lessons.items() if id not in self._ids.values()]:
            return f"left out, because the course does not have its lesson {missing[0]}"
        if changed := self._changed_lessons(deck):
            cause = f"the lesson {changed[0]} has changed since the deck was built"
        elif plan.exists() and not record.is_from(deck, plan):
            cause = "the plan has changed since the deck was built"
        else:
            return ""
        if plan.exists():
            raise CourseError(f"{deck_path}: {cause}. Run `bayeslab refresh {plan}`")
        return f"left out, because {cause}. {NO_PLAN}"

    def is_public(self, path: Path) -> bool:
        """Whether the plan of this deck, or this plan, says that anyone may read it."""
        made = record.of(notebook_files.read(path.with_suffix(".ipynb")))
        return bool(made and made.get("is_public"))

    def behind(self, refreshed: Collection[Path], changed: Collection[Path]) -> list[Path]:
        """The decks to build again, after some lessons were refreshed, of which some changed."""
        found = []
        for path, deck in self._decks.items():
            used = {each for each, id in self._ids.items() if id in record.lesson_ids(deck)}
            has_new_outputs = used & set(changed) and path.with_suffix(".md").exists()
            if has_new_outputs or (used & set(refreshed) and self._changed_lessons(deck)):
                found.append(path)
        return found
