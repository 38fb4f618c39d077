"""Find other copies of the tables and the record, such as a sync tool leaves after a conflict."""

import json
import re
from pathlib import Path

from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout import contents
from bayeslab_tools.marking.console import say
from bayeslab_tools.marking.record import by_hand, printed, record_file
from bayeslab_tools.marking.record.record import Record


def point_out(record: Record, folder: Path) -> None:
    """Stop at a copy that holds marks which `record` lacks. Sync tools name them in many ways."""
    for original in map(Path, (*printed.KEYS, record_file.NAME)):
        for path in sorted(folder.glob(f"{original.stem}*")):
            is_ours = path.name == original.name or re.search(r"\.edited-\d+\.", path.name)
            if path.stem == original.stem and path.suffix in (".xlsx", ".ods"):
                say(f"{path} is not read. To bring its marks in, save it as {original}.")
            elif path.suffix == original.suffix and path.is_file() and not is_ours:
                _examine(record, path, original.name)


def _examine(record: Record, path: Path, original: str) -> None:
    is_conflicted = contents.is_conflicted_copy(path.name)
    try:
        has_news = _has_news(record, path, original)
    except (CourseError, ValueError, LookupError, TypeError):  # it may be any file of theirs
        has_news = is_conflicted
    if not has_news:
        if is_conflicted:
            say(f"{path} is a sync tool's conflicted copy. It holds no other marks: delete it.")
        return
    if original == record_file.NAME:
        advice = (
            f"Keep one of the two as {original}, and move the other out of the folder. Then give "
            "again any download, and type again any mark, that only the other had"
        )
    else:
        advice = (
            "Move it out of the folder, and run this again. To bring its marks in as well, then "
            f"put it in the place of {original} and run this once more"
        )
    raise CourseError(
        f"{path} holds marks that {original} does not. It may be a sync tool's conflicted copy. "
        + advice
    )


def _has_news(record: Record, path: Path, original: str) -> bool:
    if original == record_file.NAME:
        return bool(json.loads(path.read_bytes())["printed"].keys() - record.printed.keys())
    found = by_hand.compare(record, path, original)
    return bool(found.edits or found.unknown)
