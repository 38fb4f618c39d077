"""Read a class list, Moodle's grading worksheet or Canvas's gradebook, and fill it in."""

from pathlib import Path

from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking import spreadsheets
from bayeslab_tools.marking.intake.names import spelling
from bayeslab_tools.marking.reports.gradebooks.canvas import Canvas
from bayeslab_tools.marking.reports.gradebooks.class_list import HEADING, Roster, Table
from bayeslab_tools.marking.reports.gradebooks.moodle import PARTICIPANT, Moodle

__all__ = ["Canvas", "Moodle", "Roster", "Table", "of", "read"]


def read(path: Path) -> Table:
    """The header and the rows. A list with no header is given one."""
    if not path.is_file():
        raise CourseError(f"there is no roster {path}")
    above, table = spreadsheets.read(path, _is_header)
    rows = [cells for _, cells in table]
    if not rows:
        width = max((len(cells) for _, cells in above), default=0)
        rows = [["student"] * width, *((cells + [""] * width)[:width] for _, cells in above)]
    if not rows[1:]:
        raise CourseError(f"{path} lists no students")
    return rows


def of(table: Table) -> Roster:
    """The kind of roster that `table` is."""
    if Canvas.recognises(table):
        return Canvas(table)
    return Moodle(table) if Moodle.grade_column(table) else Roster(table)


def _is_header(cells: list[str]) -> bool:
    is_data = any("@" in cell for cell in cells) or PARTICIPANT.fullmatch("".join(cells[:1]))
    is_wide = len(cells) >= 7 and all(cells[:7])  # Moodle's, in any language
    return not is_data and (is_wide or any(HEADING.fullmatch(spelling(cell)) for cell in cells))
