"""What marking finds, and how that and a person's own marks make a total."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from bayeslab_tools.marking import written
from bayeslab_tools.marking.intake.submissions import Submission
from bayeslab_tools.marking.record.students import Entry
from bayeslab_tools.marking.schemes import Scheme
from bayeslab_tools.sheets.outline import Exercise
from bayeslab_tutor.verdicts import CORRECT, NOT_ATTEMPTED

SEEN = " seen"  # in an entry, the work that it was about. No column's name starts with a space
SOLUTIONS, NO_ID, OTHER_DEAL = "solutions handed in", "no id", "other version"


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


@dataclass
class MarksRow:
    """One student's mark for one sheet."""

    student: str
    scheme: Scheme
    submission: Submission | None
    result: RunResult
    entered: dict[str, Entry] = field(default_factory=dict)
    late: str = ""
    same_as: list[str] = field(default_factory=list)
    same_id: list[str] = field(default_factory=list)
    is_stranger: bool = False
    other_files: list[Submission] = field(default_factory=list)  # of this student and sheet

    @property
    def entry(self) -> Entry:
        return self.entered.get("", {})

    @property
    def exercises(self) -> list[dict[str, Any]]:
        unmarked = {"kind": "not marked", "message": "", "mistake": ""}
        entries = []
        for name, exercise in self.scheme.scored.items():
            verdict = self.result.verdicts.get(name, unmarked)
            found = exercise.points if verdict["kind"] == CORRECT else 0
            earned = float(self.entry.get(f"exercise_{exercise.number}", found))
            entries.append({"exercise": exercise, "found": found, "earned": earned, **verdict})
        return entries

    @cached_property
    def answers(self) -> list[Written]:
        files = [self.submission, *self.other_files] if self.submission else []
        return [
            Written(e, written.best_answer(files, e, self.scheme), self.entered.get(e.number, {}))
            for e in self.scheme.written
            if self.result.verdicts or e.number in self.entered
        ]

    @property
    def found(self) -> float:
        """The score that the marker gave."""
        return sum(entry["found"] for entry in self.exercises)

    @property
    def score(self) -> float:
        return float(self.entry.get("score", sum(entry["earned"] for entry in self.exercises)))

    @property
    def written(self) -> float | None:
        if "written" in self.entry:
            return float(self.entry["written"])
        marks = [answer.score for answer in self.answers if answer.score is not None]
        return sum(marks) if marks else None

    @property
    def total(self) -> float:
        return float(self.entry.get("override", self.score + (self.written or 0)))

    @property
    def typed_over(self) -> list[str]:
        parts = (f"exercise_{exercise.number}" for exercise in self.scheme.scored.values())
        marks = (*parts, "score", "written", "override")
        return [column for column in marks if column in self.entry]

    @property
    def grade(self) -> float | None:
        """For a gradebook: the total, unless only a person can say what it should be."""
        is_own_work = self.result.verdicts and self.submission and not self.submission.is_solutions
        return self.total if is_own_work or self.typed_over else None

    @property
    def seen(self) -> str:
        return f"{self.found:g}:{self.submission.content if self.submission else ''}"

    @property
    def review(self) -> list[str]:
        """What a person has yet to look at."""
        is_settled = self.entry.keys() & {"written", "override"}
        statuses = {status for status, _ in self.result.notes if not self.typed_over}
        reasons = {
            **dict.fromkeys(self.result.review, not self.typed_over),
            **dict.fromkeys(self.submission.doubts if self.submission else [], not self.typed_over),
            "no id": NO_ID in statuses,
            "the same id as another student": self.same_id and not self.typed_over,
            "another version of the questions": OTHER_DEAL in statuses,
            **{f"written answer {a.review}": a.review and not is_settled for a in self.answers},
            "changed since it was overridden": self.typed_over
            and not self.seen.startswith(self.entry[SEEN]),
            "total above the maximum": self.total > self.scheme.max_total + 1e-9,
            "no grade until you give an override": self.grade is None
            and (self.submission or self.entered),
            "not on the roster": self.is_stranger,
        }
        return [reason for reason, applies in reasons.items() if applies]

    @property
    def withheld(self) -> str:
        """Why the grade must stay out of an upload, or "" if it may go."""
        waiting = ("written answer to mark", "total above the maximum")
        return "; ".join(reason for reason in self.review if reason in waiting)

    @property
    def attempts(self) -> int:
        return sum(verdict["kind"] != NOT_ATTEMPTED for verdict in self.result.verdicts.values())

    @property
    def status(self) -> str:
        statuses = dict.fromkeys(status for status, _ in self.result.notes if status)
        blank = self.result.verdicts and not self.attempts
        return "; ".join(statuses) or (NOT_ATTEMPTED if blank else "ok")
