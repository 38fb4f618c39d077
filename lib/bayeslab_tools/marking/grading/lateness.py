"""How late a notebook was."""

import math
import re
from datetime import datetime, timedelta

from bayeslab_tools.marking.record.entries import DAYS_LATE, PENALTY
from bayeslab_tools.marking.record.record import Record
from bayeslab_tools.marking.results import Concern, MarksRow

_DAYS = {"year": 365, "day": 1, "hour": 1 / 24, "min": 1 / 1440, "sec": 1 / 86_400}
_SETTLED_BY = (DAYS_LATE, PENALTY, "override")


def fill_in(row: MarksRow, record: Record) -> None:
    """Give the row the penalty's rule, its lateness, and a concern if that is not known."""
    student, due = record.students[row.student], record.assignment[row.scheme.id].due
    row.daily_penalty = record.settings.get("late_penalty", 0)
    if not (file := row.submission):
        return
    if words := student.late.get(row.scheme.id):
        row.late, row.days_found = words, _days_in(words)
    elif file.time and due and file.time > due:
        delay = datetime.fromisoformat(file.time) - datetime.fromisoformat(due)
        row.late, row.days_found = file.time, math.ceil(delay / timedelta(days=1))
    elif file.late:
        row.late, row.days_found = file.time or "yes", None

    if row.days_found is None and row.daily_penalty:
        row.concerns.append(Concern("late by an unknown number of days", settled_by=_SETTLED_BY))
    elif not row.late and not (file.time and due):
        sheet = row.scheme.id
        lacks_worksheet = f"moodle {sheet}" in student.ids and sheet not in student.late
        is_unknown = lacks_worksheet or sheet in student.came_later
        if (row.daily_penalty and is_unknown) or (due and file.is_time_unreadable):
            row.concerns.append(Concern("it may be late", bool(row.daily_penalty), _SETTLED_BY))


def _days_in(words: str) -> int | None:
    """Moodle's "2 days 1 hour late" is 3 days. Its words in another language are not read."""
    if not re.fullmatch(rf"(\d+ ({'|'.join(_DAYS)})s? )+late", words):
        return None
    return math.ceil(sum(int(n) * _DAYS[unit] for n, unit in re.findall(r"(\d+) (\w+?)s? ", words)))
