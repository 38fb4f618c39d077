"""What shows only when one sheet's rows are seen together. No mark is changed here."""

import difflib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from bayeslab_tools.marking.intake.names import spelling
from bayeslab_tools.marking.record import entries, other_versions
from bayeslab_tools.marking.record.students import Student
from bayeslab_tools.marking.results import Concern, MarksRow
from bayeslab_tutor.verdicts import CORRECT, MISTAKE, NOT_ATTEMPTED, WRONG

KEY_IN_DOUBT = "the key may be wrong"
FEWEST_ALIKE = 3  # fewer wrong answers than this say nothing about a key


def run(rows: Sequence[MarksRow], students: Mapping[str, Student]) -> None:
    marked = [row for row in rows if row.was_marked]
    for row, others in _alike(marked, _own_text):
        row.same_as = others
    for row, others in _alike(marked, lambda row: row.result.student_id):
        row.same_id = others
        row.concerns.append(Concern("the same id as another student", withholds=False))
    _compare_ids([row for row in marked if row.result.student_id], students)
    _compare_versions(marked)
    _question_the_keys(marked)


def _alike(
    rows: Sequence[MarksRow], feature: Callable[[MarksRow], str]
) -> Iterator[tuple[MarksRow, list[str]]]:
    """Each row that shares its feature, and with whom. A team's one file is no news."""
    groups = defaultdict(list)
    for row in rows:
        if value := feature(row):
            groups[value].append(row)
    for group in groups.values():
        for row in group:
            if others := [other.student for other in group if _path(other) != _path(row)]:
                yield row, others


def _path(row: MarksRow) -> str:
    return row.submission.file if row.submission else ""


def _own_text(row: MarksRow) -> str:
    """All that the student wrote, without its spacing."""
    if not (row.submission and row.attempts) or row.submission.result:
        return ""
    own = (c.source for c in row.submission.cells if c.source.strip() not in row.scheme.printed)
    return "".join("".join(own).split())


def _compare_ids(rows: Sequence[MarksRow], students: Mapping[str, Student]) -> None:
    """A roster may not hold the ids that the class was told to type. Then only a slip shows."""

    def squeezed(text: str) -> str:
        return spelling(text).replace(" ", "")

    def known_as(row: MarksRow) -> set[str]:
        student = students[row.student]
        return set(map(squeezed, [*student.aliases, *student.spellings]))

    differing = [row for row in rows if squeezed(row.result.student_id) not in known_as(row)]
    has_ids = 2 * len(differing) <= len(rows)
    for row in differing:
        numbers = [each for each in known_as(row) if re.search(r"\d", each)]
        is_slip = difflib.get_close_matches(squeezed(row.result.student_id), numbers, cutoff=0.75)
        is_listed = bool(students[row.student].aliases)
        if is_slip or (has_ids and is_listed):
            source = "the roster's" if is_listed else "the one in the file's name"
            has_lost = any(p["exercise"].question and not p["found"] for p in row.exercises)
            row.concerns.append(Concern(f"the id differs from {source}", withholds=has_lost))


def _compare_versions(rows: Sequence[MarksRow]) -> None:
    """When a key has been mended, everybody's sheet differs from the solutions in the same way."""
    found = [
        row.submission and other_versions.difference(row.submission, row.scheme) for row in rows
    ]
    counts = Counter(each for each in found if each is not None)
    for row, difference in zip(rows, found):
        is_unusual = difference and 2 * counts[difference] <= counts.total()
        if is_unusual and row.found < row.scheme.max_score:
            row.result.note("", f"This is another version of the sheet: {difference}.")
            row.concerns.append(Concern("another version of the sheet"))


def _question_the_keys(rows: Sequence[MarksRow]) -> None:
    for name, exercise in rows[0].scheme.scored.items() if rows else ():
        kinds = [(row, row.result.verdicts.get(name, {}).get("kind")) for row in rows]
        attempts = {_path(row) for row, kind in kinds if kind not in (None, NOT_ATTEMPTED)}
        right = {_path(row) for row, kind in kinds if kind == CORRECT}
        ways = defaultdict(list)
        for row in (row for row, kind in kinds if kind in (MISTAKE, WRONG)):
            # With own numbers, a wrong key gives each student another wrong answer.
            is_nearly_everybody = exercise.question and 10 * len(right) <= len(attempts) >= 5
            verdict = row.result.verdicts[name]
            way = verdict["mistake"] or row.result.given.get(name) or verdict["message"]
            ways["any" if is_nearly_everybody else way].append(row)
        alike = max(ways.values(), key=len, default=[])
        count = len(set(map(_path, alike)))
        if count >= FEWEST_ALIKE and 2 * count > len(attempts):
            settled_by = (entries.field_of(exercise), "score", "override")
            for row in alike:
                reason = f"{KEY_IN_DOUBT} in {exercise.label.lower()}"
                row.concerns.append(Concern(reason, settled_by=settled_by))
