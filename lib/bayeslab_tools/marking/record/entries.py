"""What a person has entered for one row of marks.csv or written.csv."""

from bayeslab_tools.sheets.outline import Exercise

# By field. A column of the lecturer's own is a field of the same name, and so are score, written,
# override and comment. The other fields start with a space, as no column's name does.
Entry = dict[str, str]

DAYS_LATE, EXTENSION, PENALTY, CORRECT_ID = " days_late", " extension", " penalty", " correct_id"
SEEN = " seen"  # the work that the entry was about
ACCEPTED = " accepted"  # the reasons in a `review` cell that was emptied
EXPECTED = " expected"  # see recovery.py
_EXERCISE = " exercise "


def field_of(exercise: Exercise | str) -> str:
    """Where a mark that is typed over the marker's is kept. An id will do for `exercise`."""
    return _EXERCISE + (exercise if isinstance(exercise, str) else exercise.id)


def is_mark(field: str) -> bool:
    return field in ("score", "written", "override") or field.startswith(_EXERCISE)


def change(entry: Entry, changes: Entry, seen: str) -> None:
    """Enter `changes` by a person who saw the work `seen`. An empty one takes an entry back."""
    has_looked = ACCEPTED in changes or any(map(is_mark, changes))
    if has_looked or SEEN not in entry:
        if not is_about(entry, seen):  # what was accepted was other work
            entry.pop(ACCEPTED, None)
        entry[SEEN] = seen
    if ACCEPTED in changes:
        reasons = {*accepted(entry), *changes[ACCEPTED].split("; ")}
        changes = changes | {ACCEPTED: "; ".join(sorted(reasons))}
    entry |= changes
    for field in [field for field, text in entry.items() if not text and field != SEEN]:
        del entry[field]


def is_about(entry: Entry, seen: str) -> bool:
    """Whether the entry was made for this notebook, whatever the marker then gave it."""
    return seen.partition(":")[2].startswith(entry.get(SEEN, "").partition(":")[2])


def accepted(entry: Entry) -> list[str]:
    return entry[ACCEPTED].split("; ") if ACCEPTED in entry else []
