"""Write all the reports, and tell the lecturer what is in them."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from bayeslab_tools.marking import spreadsheets
from bayeslab_tools.marking.console import say, say_list
from bayeslab_tools.marking.grading.class_checks import KEY_IN_DOUBT
from bayeslab_tools.marking.record import printed
from bayeslab_tools.marking.record.marks_folder import MarksFolder
from bayeslab_tools.marking.record.record import Record
from bayeslab_tools.marking.reports import pages, tables
from bayeslab_tools.marking.reports.gradebooks import Roster
from bayeslab_tools.marking.results import MarksRow
from bayeslab_tools.marking.schemes import Scheme


def write(
    folder: MarksFolder,
    record: Record,
    rows: Sequence[MarksRow],
    schemes: Sequence[Scheme],
    roster: Roster | None,
) -> list[str]:
    """Return what the lecturer should be told about the upload."""
    uploads, steps = roster.uploads(rows, folder.path) if roster else ({}, [])
    files = tables.render(record, rows, schemes) | pages.render(rows, schemes) | uploads
    folder.publish(record, files)
    return steps


def changed_totals(record: Record, rows: Sequence[MarksRow]) -> list[str]:
    """Call this before `write`, while the record still has the rows of the run before."""
    latest, changes = printed.latest(record.printed), []
    for row in rows:
        if ref := latest.get((row.student, row.scheme.id)):
            before, now = record.printed[ref].cells.get("total"), spreadsheets.text(row.total)
            if before and before != now:
                sheet = (
                    f" in {row.scheme.name}" if record.assignment.keys() - {row.scheme.id} else ""
                )
                changes.append(f"{row.student} from {before} to {now}{sheet}")
    return changes


def sum_up(
    rows: Sequence[MarksRow], changes: Sequence[str], steps: Sequence[str], out: Path
) -> None:
    statuses = Counter(status for row in rows for status in row.status.split("; "))
    tally = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    say(f"Students: {len({row.student for row in rows})}. Statuses: {tally or 'none'}.")
    if rows and (share := rows[0].daily_penalty):
        count = sum(bool(row.penalty) for row in rows)
        say(f"Each day late costs {share:g}% of the maximum. Penalties: {count}.")
    say_list("Totals that changed", changes)
    for reason, students in pages.reviews(rows).items():
        say_list(reason[0].upper() + reason[1:], students)
    say_list("The same text as another's notebook", [row.student for row in rows if row.same_as])
    for line in steps:
        say(line)
    say(f"The marks are in {out / 'marks.csv'}; start at {out / 'summary.html'}.")


def warn_of_keys(rows: Sequence[MarksRow]) -> None:
    doubted = Counter(
        (row.scheme, reason) for row in rows for reason in row.review if KEY_IN_DOUBT in reason
    )
    for (scheme, reason), count in doubted.items():
        say(
            f"CHECK THE SOLUTIONS: {reason} of {scheme.name}. Most of the class went wrong in "
            f"the same way. Grades that wait for you: {count}."
        )
        say(
            f"  If it is wrong, mend {'a copy of ' if scheme.is_shipped else ''}{scheme.path} and "
            "run this again. If it is right, empty their review cells in marks.csv."
        )
