"""Bring the roster, which the record remembers, together with the students who handed in."""

from collections.abc import Sequence

from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking.console import say, say_list
from bayeslab_tools.marking.options import MarkOptions
from bayeslab_tools.marking.record.record import Record
from bayeslab_tools.marking.reports import gradebooks
from bayeslab_tools.marking.reports.gradebooks import Roster
from bayeslab_tools.marking.results import Concern, MarksRow


def load(record: Record, options: MarkOptions, chosen: Sequence[str] = ()) -> Roster | None:
    """The one that this run was given, or else the latest. `chosen` sheets were named with it."""
    if options.roster:
        record.settings |= {"roster": gradebooks.read(options.roster), "roster_sheets": chosen}
    roster = gradebooks.of(record.settings["roster"]) if "roster" in record.settings else None
    if options.column and not isinstance(roster, gradebooks.Canvas):
        raise CourseError("--column needs Canvas's gradebook as the --roster")
    if roster:
        roster.history = record.settings.setdefault("uploaded", {})
    return roster


def join(
    roster: Roster | None, record: Record, options: MarkOptions, sheets: Sequence[str] = ()
) -> None:
    """Add the absentees to the record. `sheets` are those that this run is about."""
    if roster is None:
        record.tidy(on_roster=[])
        return
    names = dict(sorted(((s, c.name) for s, c in record.assignment.items()), key=lambda p: p[1]))
    wanted = (sheets or list(names)) if options.roster or options.column else []
    given = [sheet for sheet in record.settings["roster_sheets"] if sheet in names]
    roster.join(record.students, names, wanted, options.column, record.columns, given)
    for label, words in roster.lateness.items():
        record.students[label].late |= dict.fromkeys(roster.sheets, words)
    labels = list(roster.labels.values())
    record.tidy(labels)
    if options.roster and not any(record.students[label].work for label in labels):
        raise CourseError(f"nobody who handed in is in {options.roster}: is it this assignment's?")


def say_who(roster: Roster, record: Record) -> None:
    labels = list(roster.labels.values())
    present = [label for label, student in record.students.items() if student.work]
    say(f"On the roster: {len(labels)}.")
    say_list("Handed in nothing", [label for label in labels if label not in present])
    say_list("Not on the roster", [label for label in present if label not in labels])


def flag(roster: Roster, rows: Sequence[MarksRow]) -> None:
    """Put in `review` the students who are not on the roster, and the drafts."""
    labels, drafts = set(roster.labels.values()), roster.drafts
    for row in rows:
        row.is_stranger = row.student not in labels
        if row.student in drafts and row.scheme.id in roster.sheets and row.submission:
            row.concerns.append(Concern("a draft in Moodle", settled_by=("override",)))
