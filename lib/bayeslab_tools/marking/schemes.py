"""What the marker needs to know about each sheet, read from the lecturer's solutions."""

import json
from collections.abc import Collection, Iterable
from dataclasses import asdict
from functools import cached_property, lru_cache
from pathlib import Path

from nbformat import NotebookNode

from bayeslab_tools import edits, identity, notebook_files
from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout import contents
from bayeslab_tools.sheets import generate, keys, outline, seen
from bayeslab_tutor.questions import Question
from bayeslab_tutor.verdicts import Key

SHIPPED = (notebook_files.course_folder() / "solutions").resolve()


class Scheme:
    def __init__(self, path: Path, solutions: NotebookNode | None = None, id: str = "") -> None:
        self._solutions = solutions or notebook_files.read(path)
        self.path, self.name, self.id = path, path.stem, id or identity.of(self._solutions, path)
        self.is_shipped = path.parent == SHIPPED
        try:
            generate.label(self._solutions, self.name)
        except CourseError as error:
            raise CourseError(f"{path}: {error}") from None
        self.is_for_credit = outline.is_for_credit(self._solutions)
        self.exercises = exercises = outline.exercises(self._solutions)
        self.coded = {each.function: each for each in exercises if each.function}
        # All that the marker scores, by the function or the variable that holds the answer.
        self.scored = {
            each.function or f"answer_{each.question}": each
            for each in exercises
            if each.function or (each.question and each.points)
        }
        self.written = [each for each in exercises if each.is_written]
        self.has_questions = any(each.question for each in exercises)
        self.max_score = sum(exercise.points for exercise in self.scored.values())
        self.max_total = sum(exercise.points for exercise in exercises)
        self.sheet = generate.sheet_from(self._solutions)
        self.printed = {cell.source.strip() for cell in self.sheet.cells}
        self.given_code = [
            cell.source
            for cell in self.sheet.cells
            if cell.cell_type == "code" and not cell.metadata.keys() & {"nbgrader", "bayeslab"}
        ]

    @cached_property
    def keys(self) -> dict[str, Key]:
        """The stored numbers, or fresh ones if the code was edited after the last refresh."""
        if not keys.are_current(self._solutions):
            print(f"{self.path} has changed since it was refreshed; running it for its answers.")
            keys.record(self._solutions, self.path)
        return keys.stored(self._solutions)

    @cached_property
    def visible_keys(self) -> dict[str, Key]:
        """The cases that the sheet's `check` tries. Some of them carry no marks."""
        return keys.stored(generate.sheet_from(self._solutions)) if self.keys else {}

    @cached_property
    def questions(self) -> dict[str, Question]:
        """Those that carry points."""
        names = self.scored.keys() - self.keys.keys()  # the keys are recorded afresh if need be
        return {name: q for name, q in keys.questions(self._solutions).items() if name in names}

    @cached_property
    def fingerprint(self) -> str:
        """A digest of all that decides a mark."""
        stored = [*self.keys.values(), *self.questions.values()]
        stored += keys.earlier_questions(self._solutions)
        worth = [(each.id, each.number, each.points) for each in self.exercises]
        terms = [list(map(asdict, stored)), worth, self.given_code]  # type: ignore[arg-type]
        return edits.digest(json.dumps(terms).encode())

    def seen(self, cells: seen.Cells) -> dict[str, seen.Seen]:
        """Each exercise, by its id, as it stands in a student's notebook."""
        self.keys  # noqa: B018 (they are recorded afresh if need be)
        return seen.exercises(self._solutions, cells)


def default_folder() -> Path:
    """The solutions of a course in the current folder, or else those that came with bayeslab."""
    for folder in (Path("notebooks/solutions"), Path("solutions")):
        if any(b"bayeslab" in path.read_bytes() for path in folder.glob("*.ipynb")):
            return folder.resolve()
    return SHIPPED


def in_folder(folder: Path, needed: Collection[str] | None = None) -> list[Scheme]:
    """The sheets in a folder of solutions that carry points.

    If only some are `needed`, a fault in another, such as next week's draft, does not matter.
    """
    paths = [
        path
        for path in sorted(folder.resolve().glob("*.ipynb"))
        if not (contents.is_clutter(path.name) or contents.is_conflicted_copy(path.name))
    ]
    found, faults = _read_all(tuple((path, path.read_bytes()) for path in paths))
    if faults and (needed is None or not set(needed) <= {scheme.id for scheme in found}):
        raise CourseError(faults[0])
    if needed is None and not paths:
        raise CourseError(f"there are no solutions notebooks in {folder}")
    if needed is None and not found:
        raise CourseError(f"nothing in {folder} carries points that bayeslab can mark")
    return list(found)


@lru_cache(maxsize=4)  # the scoring page asks at every save
def _read_all(files: tuple[tuple[Path, bytes], ...]) -> tuple[list[Scheme], list[str]]:
    notebooks, found, faults = {}, [], []
    for path, _ in files:
        try:
            notebooks[path] = notebook_files.read(path)
        except CourseError as error:
            faults.append(str(error))
    for path, id in identity.of_all(notebooks).items():
        try:
            found.append(Scheme(path, notebooks[path], id))
        except CourseError as error:
            faults.append(str(error))
    return [scheme for scheme in found if scheme.scored or scheme.written], faults


def is_called(name: str, word: str) -> bool:
    """Whether `word` gives the sheet `name` in full or by its number."""
    return word.removesuffix(".ipynb") == name or word.zfill(2) == name.partition("_")[0]


def called(schemes: Iterable[Scheme], word: str) -> list[Scheme]:
    return [scheme for scheme in schemes if is_called(scheme.name, word)]


def choose(schemes: Collection[Scheme], word: str) -> Scheme:
    found = called(schemes, word)
    if len(found) == 1:
        return found[0]
    names = ", ".join(scheme.name for scheme in found or schemes)
    if found:
        raise CourseError(f"which sheet is {word}? Give its whole name: {names}")
    raise CourseError(
        f"there is no sheet {word}; the sheets are {names}. For another, give its --solutions"
    )
