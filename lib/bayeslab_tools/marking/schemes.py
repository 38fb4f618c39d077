"""What the marker needs to know about each sheet, read from the lecturer's solutions."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from bayeslab_tools import identity, notebook_files
from bayeslab_tools.errors import CourseError
from bayeslab_tools.sheets import generate, keys, outline, seen
from bayeslab_tutor.questions import Question
from bayeslab_tutor.verdicts import Key

SHIPPED = notebook_files.course_folder() / "solutions"


class Scheme:
    def __init__(self, path: Path) -> None:
        self.name = path.stem
        self.path = path
        self._solutions = notebook_files.read(path)
        self.id = identity.of(self._solutions, path)
        self.key = self.name  # what the record files this sheet under
        try:
            generate.label(self._solutions, self.name)
        except CourseError as error:
            raise CourseError(f"{path}: {error}") from None
        exercises = outline.exercises(self._solutions)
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
    def questions(self) -> dict[str, Question]:
        """Those that carry points."""
        names = self.scored.keys() - self.keys.keys()  # the keys are recorded afresh if need be
        return {name: q for name, q in keys.questions(self._solutions).items() if name in names}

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


def load(given: Path | None, remembered: dict[str, str]) -> list[Scheme]:
    """Those in the given folder, those that earlier runs used, and else the default ones."""
    folder = given or default_folder()
    paths = sorted(path for path in folder.glob("*.ipynb") if not path.name.startswith("."))
    if not paths:
        raise CourseError(f"there are no solutions notebooks in {folder}")
    found = {path.stem: path.resolve() for path in paths}
    for sheet, path in remembered.items():
        if not (given and sheet in found):
            found[sheet] = Path(path)
            if not found[sheet].exists():
                raise CourseError(f"{path}, which marked {sheet}, has gone: give --solutions")
    loaded = [Scheme(found[sheet]) for sheet in sorted(found)]
    if not (markable := [scheme for scheme in loaded if scheme.scored or scheme.written]):
        raise CourseError(f"nothing in {folder} carries points that bayeslab can mark")
    return markable


def choose(schemes: Sequence[Scheme], wanted: Sequence[str]) -> list[Scheme]:
    """The schemes that `wanted` gives by name or by number."""

    def is_called(scheme: Scheme, word: str) -> bool:
        number = scheme.name.partition("_")[0]
        return word.removesuffix(".ipynb") == scheme.name or word.zfill(2) == number

    for word in wanted:
        if not any(is_called(scheme, word) for scheme in schemes):
            names = ", ".join(scheme.name for scheme in schemes)
            raise CourseError(f"there is no sheet {word}; the sheets are {names}")
    return [scheme for scheme in schemes if any(is_called(scheme, word) for word in wanted)]
