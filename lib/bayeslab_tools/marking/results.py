"""What marking finds, and how that and a person's own marks make a grade."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from bayeslab_tools.marking import written
from bayeslab_tools.marking.intake.submissions import Submission
from bayeslab_tools.marking.record import entries
from bayeslab_tools.marking.record.entries import DAYS_LATE, EXTENSION, PENALTY, SEEN, Entry
from bayeslab_tools.marking.schemes import Scheme
from bayeslab_tools.sheets.outline import Exercise
from bayeslab_tutor.verdicts import CORRECT, NOT_ATTEMPTED

SOLUTIONS, NO_ID, OTHER_DEAL = "solutions handed in", "no id", "other version"
_REVIEWED_STATUSES = {NO_ID: "no id", OTHER_DEAL: "another version of the questions"}


@dataclass
class RunResult:
    """The outcome of running one notebook."""

    verdicts: dict[str, dict[str, str]] = field(default_factory=dict)  # Verdicts, by function
    notes: list[list[str]] = field(default_factory=list)  # pairs of a status and a sentence
    student_id: str = ""  # from which the questions' numbers were drawn
    review: list[str] = field(default_factory=list)  # what a person should look at, in few words
    # For each wrong answer, text that is equal for two students if they went wrong in one way.
    given: dict[str, str] = field(default_factory=dict)

    def note(self, status: str, sentence: str) -> None:
        if [status, sentence] not in self.notes:
            self.notes.append([status, sentence])


@dataclass
class Written:
    """One student's written exercise."""

    exercise: Exercise
    answer: written.Answer
    entry: Entry

    @property
    def score(self) -> float | None:
        return float(self.entry["score"]) if "score" in self.entry else None

    @property
    def review(self) -> str:
        if self.score is None:
            return "to mark" if self.answer.cell else ""
        if not self.answer.seen.startswith(self.entry[SEEN]):
            return "changed since it was marked"
        return "above the maximum" if self.score > self.exercise.points else ""


@dataclass(frozen=True)
class Concern:
    """A reason for `review`. Emptying that cell settles it, and so does a mark typed in the row."""

    reason: str
    withholds: bool = True  # whether the grade stays out of the upload meanwhile
    settled_by: tuple[str, ...] | None = None  # the fields that settle it, if not any mark


@dataclass
class MarksRow:
    """One student's mark for one sheet."""

    student: str
    scheme: Scheme
    submission: Submission | None
    result: RunResult
    entered: dict[str, Entry] = field(default_factory=dict)
    other_files: list[Submission] = field(default_factory=list)  # of this student and sheet
    late: str = ""  # in words
    days_found: int | None = 0  # how many days late, or None if that is not known
    daily_penalty: float = 0  # in per cent of the maximum
    same_as: list[str] = field(default_factory=list)
    same_id: list[str] = field(default_factory=list)
    concerns: list[Concern] = field(default_factory=list)
    is_stranger: bool = False

    @property
    def entry(self) -> Entry:
        return self.entered.get("", {})

    @property
    def was_marked(self) -> bool:
        return bool(self.submission and self.submission.can_be_marked)

    @property
    def exercises(self) -> list[dict[str, Any]]:
        unmarked = {"kind": "not marked", "message": "", "mistake": ""}
        parts = []
        for name, exercise in self.scheme.scored.items():
            verdict = self.result.verdicts.get(name, unmarked)
            found = exercise.points if verdict["kind"] == CORRECT else 0
            earned = float(self.entry.get(entries.field_of(exercise), found))
            parts.append({"exercise": exercise, "found": found, "earned": earned, **verdict})
        return parts

    @cached_property
    def answers(self) -> list[Written]:
        files = [self.submission, *self.other_files] if self.submission else []
        return [
            Written(e, written.best_answer(files, e, self.scheme), self.entered.get(e.id, {}))
            for e in self.scheme.written
            if self.was_marked or e.id in self.entered
        ]

    @property
    def found(self) -> float:
        """The score that the marker gave."""
        return sum(part["found"] for part in self.exercises)

    @property
    def score(self) -> float:
        return float(self.entry.get("score", sum(part["earned"] for part in self.exercises)))

    @property
    def written(self) -> float | None:
        if "written" in self.entry:
            return float(self.entry["written"])
        marks = [answer.score for answer in self.answers if answer.score is not None]
        return sum(marks) if marks else None

    @property
    def earned(self) -> float:
        """The total before any penalty."""
        return self.score + (self.written or 0)

    @property
    def days_late(self) -> float | None:
        return float(self.entry[DAYS_LATE]) if DAYS_LATE in self.entry else self.days_found

    @property
    def penalty(self) -> float:
        if not self.daily_penalty or "override" in self.entry:
            return 0
        days = math.ceil((self.days_late or 0) - float(self.entry.get(EXTENSION, 0)))
        by_rule = max(days, 0) * self.daily_penalty * self.scheme.max_total / 100
        return min(round(float(self.entry.get(PENALTY, by_rule)), 4), self.earned)

    @property
    def total(self) -> float:
        return float(self.entry.get("override", self.earned - self.penalty))

    @property
    def typed_over(self) -> list[str]:
        """The columns of the marks that a person has set."""
        parts = self.scheme.scored.values()
        return [
            *(f"exercise_{part.number}" for part in parts if entries.field_of(part) in self.entry),
            *(column for column in ("score", "written", "override") if column in self.entry),
        ]

    @property
    def grade(self) -> float | None:
        """For a gradebook: the total, unless only a person can say what it should be."""
        is_own_work = self.was_marked and self.submission and not self.submission.is_solutions
        return self.total if is_own_work or self.typed_over else None

    @property
    def seen(self) -> str:
        return f"{self.found:g}:{self.submission.content if self.submission else ''}"

    @property
    def review(self) -> list[str]:
        """What a person has yet to look at."""
        reasons = [*(concern.reason for concern in self._open_concerns), *self._unfinished]
        return list(dict.fromkeys([*reasons, "not on the roster"] if self.is_stranger else reasons))

    @property
    def withheld(self) -> str:
        """Why the grade must stay out of an upload, or "" if it may go."""
        concerns = (concern.reason for concern in self._open_concerns if concern.withholds)
        return "; ".join(dict.fromkeys([*concerns, *self._unfinished]))

    @property
    def _open_concerns(self) -> list[Concern]:
        reasons = [*self.result.review, *(self.submission.doubts if self.submission else ())]
        reasons += (_REVIEWED_STATUSES[s] for s, _ in self.result.notes if s in _REVIEWED_STATUSES)
        accepted = entries.accepted(self.entry) if entries.is_about(self.entry, self.seen) else []

        def is_settled(concern: Concern) -> bool:
            if concern.settled_by is None:
                return bool(self.typed_over)
            return any(field in self.entry for field in concern.settled_by)

        concerns = [*map(Concern, reasons), *self.concerns]
        return [each for each in concerns if each.reason not in accepted and not is_settled(each)]

    @property
    def _unfinished(self) -> list[str]:
        """What only a mark can put right."""
        reasons: list[str] = []
        if not self.entry.keys() & {"written", "override"}:
            reasons += (f"written answer {each.review}" for each in self.answers if each.review)
        if self._is_typed_mark_stale:
            reasons.append("changed since it was overridden")
        has_lost_points = any(part["earned"] > part["exercise"].points for part in self.exercises)
        if self.total > self.scheme.max_total + 1e-9:
            reasons.append("total above the maximum")
        elif has_lost_points and "override" not in self.entry:
            reasons.append("a typed mark is above the maximum")
        if self.grade is None and (self.submission or self.written is not None):
            reasons.append("no grade until you give an override")
        return reasons

    @property
    def _is_typed_mark_stale(self) -> bool:
        if not self.typed_over or self.seen.startswith(self.entry[SEEN]):
            return False
        # A mended key leaves a typed part standing, unless the marker now gives more for it.
        return (
            not entries.is_about(self.entry, self.seen)
            or bool(self.entry.keys() & {"score", "override"})
            or any(part["found"] > part["earned"] for part in self.exercises)
        )

    @property
    def attempts(self) -> int:
        return sum(verdict["kind"] != NOT_ATTEMPTED for verdict in self.result.verdicts.values())

    @property
    def status(self) -> str:
        statuses = dict.fromkeys(status for status, _ in self.result.notes if status)
        blank = self.result.verdicts and not self.attempts
        return "; ".join(statuses) or (NOT_ATTEMPTED if blank else "ok")
