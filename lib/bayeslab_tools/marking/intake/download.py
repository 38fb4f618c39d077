"""Read a download: its files, how it is laid out, and whose each file is."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking.intake import beside, layouts, sheet_names, submissions
from bayeslab_tools.marking.intake.layouts import Claim
from bayeslab_tools.marking.intake.plain_names import Doubt
from bayeslab_tools.marking.intake.submissions import Submission
from bayeslab_tools.marking.schemes import Scheme


@dataclass
class Download:
    source: Path
    layout: str
    files: list[Submission]
    assignments: list[list[Claim]]  # one download may hold the folders of several
    hidden: list[str]  # the paths of hidden and system files, which were passed over

    @property
    def claims(self) -> list[Claim]:
        """The files that are some student's."""
        return [claim for assignment in self.assignments for claim in assignment if claim.owners]


def read(
    source: Path,
    schemes: Sequence[Scheme],
    *,
    out: Path,
    layout: str | None = None,
    usual_layout: str | None = None,
    is_known: Callable[[str], bool] = lambda name: False,
) -> Download:
    """Read a folder, a zip or one file, and change nothing.

    `layout` overrules the names of the files. `usual_layout` counts only where they leave doubt.
    `is_known` says whether a name is a student's, and the marks folder `out` is passed over.
    """
    path = source.resolve()
    # A latecomer's own folder or zip may be all that is given, and then it holds their name.
    own_name = path.name if path.is_dir() else path.name.removesuffix(".zip")
    is_container = path.is_dir() or own_name != path.name
    is_one_students = is_container and (
        layouts.owner_of(Submission(path.name), []) or is_known(own_name)
    )
    above = path.name if is_one_students else ""
    files, hidden, contents = submissions.gather(source, out, schemes, above)
    for file in files:
        file.source = str(path)
    labels = {file.label for file in files if file.sheet}
    sheets = sheet_names.all_names([file.file for file in files], labels, schemes)
    needed = beside.needed(files, contents)
    try:
        layout, assignments = layouts.read(files, sheets, path.stem, layout, needed)
    except Doubt as doubt:
        if usual_layout not in doubt.answers:
            raise
        layout, assignments = layouts.read(files, sheets, path.stem, usual_layout, needed)
    for claims in assignments:
        beside.attach(claims, contents)
    return Download(source, layout, files, assignments, hidden)


def sheets_in(claims: Sequence[Claim]) -> list[str]:
    return sorted({claim.file.sheet for claim in claims if claim.file.sheet})


def demand_sheets(
    download: Download, sheets: Sequence[str], schemes: Sequence[Scheme], chosen: Sequence[str]
) -> None:
    """Refuse a download that does not hold `sheets`. `chosen` are those that the lecturer named."""
    claims = download.claims
    readable = {tuple(claim.owners) for claim in claims if claim.file.cells}
    recognised = {tuple(claim.owners) for claim in claims if claim.file.sheet}
    if not claims or not (sheets or any(file.is_notebook for file in download.files)):
        raise CourseError(f"there are no notebooks in {download.source}")
    if not sheets or (2 * len(recognised) < len(readable) and not chosen):
        names = ", ".join(scheme.name for scheme in schemes)
        raise CourseError(
            f"most notebooks in {download.source} are none of the sheets ({names}). "
            "Give the folder of your own solutions as --solutions, or name the sheet with --sheet"
        )
    if not any(claim.file.sheet in sheets for claim in claims) and len(readable) > 1:
        raise CourseError(f"nobody handed in {', '.join(sheets)}: check --sheet and --solutions")


def demand_solutions(files: Sequence[Submission], known: Sequence[Scheme]) -> None:
    """Refuse a private sheet, or a private version of one, whose solutions are not at hand."""
    advice = "give the folder of its solutions as --solutions"
    for file in files:
        if file.label and not sheet_names.labelled(file.sheet_id, file.label, known):
            raise CourseError(f"{file.file} is the sheet {file.label}: {advice}")
    for scheme in known:
        notebooks = [file.cells for file in files if file.sheet == scheme.name and file.cells]
        checked = Counter(
            name
            for cells in notebooks
            for name in {
                name
                for cell in cells
                if cell.grade_id
                for name in re.findall(r"(?m)^check\((\w+)\)", cell.source)
            }
        )
        for name, count in checked.items():
            if name not in scheme.coded and 2 * count > len(notebooks):
                raise CourseError(f"this {scheme.name} sets {name}, unlike {scheme.path}: {advice}")
