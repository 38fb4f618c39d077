"""Whether a course's decks still say what their plans and lessons say."""

import contextlib
import functools
from collections.abc import Collection
from pathlib import Path

from nbformat import NotebookNode

from bayeslab_tools import identity, notebook_files
from bayeslab_tools.decks import record
from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout import contents

NO_PLAN = "Its plan is not here. To get the course's plans, run `bayeslab start --notes`."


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
        for path in contents.notebooks(self._course / contents.LECTURES):
            with contextlib.suppress(CourseError):
                deck = notebook_files.read(path)
                used = {each for each, id in self._ids.items() if id in record.lesson_ids(deck)}
                has_new_outputs = used & set(changed) and path.with_suffix(".md").exists()
                if has_new_outputs or (used & set(refreshed) and self._changed_lessons(deck)):
                    found.append(path)
        return found
