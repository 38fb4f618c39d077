"""Take a download into the record, and say who was found in it."""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking.intake import layouts, submissions
from bayeslab_tools.marking.intake.plain_names import Doubt
from bayeslab_tools.marking.intake.submissions import Submission
from bayeslab_tools.marking.record.record import Record
from bayeslab_tools.marking.record.students import spelling
from bayeslab_tools.marking.reports.roster import Roster
from bayeslab_tools.marking.running.batch import say
from bayeslab_tools.marking.schemes import Scheme


def take(
    record: Record,
    args: argparse.Namespace,
    known: Sequence[Scheme],
    chosen: list[str],
    roster: Roster | None,
) -> list[str]:
    """Return the sheets that were taken: those `chosen`, or else all that were handed in."""
    source, names = args.submissions.resolve(), [scheme.name for scheme in known]
    files, hidden = submissions.gather(args.submissions, args.out, known)
    # A latecomer's own folder or zip may be all that is given, and then it holds their name.
    own = source.name if source.is_dir() else source.name.removesuffix(".zip")
    is_students = (source.is_dir() or own != source.name) and (
        layouts.owner_of(Submission(source.name), names)
        or any(
            own == each.name or spelling(own) in each.aliases for each in record.students.values()
        )
    )
    for file in files:
        file.source = str(source)
        file.file = f"{source.name}/{file.file}" if is_students else file.file
    if not args.solutions:
        _demand_solutions([f for f in files if f.sheet in chosen or not chosen], known)
    layout, assignments = _read_layout(record, args, files, names)
    claims = [claim for assignment in assignments for claim in assignment if claim.owners]
    for claim in claims:
        claim.owners = [roster.identify(owner) if roster else owner for owner in claim.owners]
    sheets = chosen or _sheets(claims) or (record.sheets if len(record.sheets) == 1 else [])
    readable = {tuple(claim.owners) for claim in claims if claim.file.cells}
    recognised = {tuple(claim.owners) for claim in claims if claim.file.sheet}
    if not claims or not (sheets or any(file.is_notebook for file in files)):
        raise CourseError(f"there are no notebooks in {args.submissions}")
    if not sheets or (2 * len(recognised) < len(readable) and not chosen):
        raise CourseError(
            f"most notebooks in {args.submissions} are none of the sheets ({', '.join(names)}). "
            "Give the folder of your own solutions as --solutions, or name the sheet with --sheet"
        )
    if not any(claim.file.sheet in sheets for claim in claims) and len(readable) > 1:
        raise CourseError(f"nobody handed in {', '.join(sheets)}: check --sheet and --solutions")

    found: dict[str, list[str]] = defaultdict(list)
    for assignment in assignments:
        set_here = [sheet for sheet in _sheets(assignment) if sheet in sheets]
        for label, said in record.take(assignment, chosen or set_here or sheets).items():
            found[label] += said
    record.left_out |= dict.fromkeys(hidden, "hidden or system file")
    say(f"Layout: {layout} (--layout overrules). Students found: {len(found)}.")
    for label in sorted(found, key=str.casefold):
        is_nameless = layouts.NAMELESS in record.students[label].ids
        advice = " (no name in it: rename the file to say whose it is)" * is_nameless
        more = f" and {len(found[label]) - 6} more" if found[label][6:] else ""
        say(f"  {label}: {', '.join(found[label][:6])}{more}{advice}")
    for file in files:
        if file.file in record.left_out:
            say(f"  Left out, as {record.left_out[file.file]}: {file.file}")
    return sheets


def _read_layout(
    record: Record, args: argparse.Namespace, files: list[Submission], sheets: list[str]
) -> tuple[str, list[list[layouts.Claim]]]:
    """Where a download leaves doubt, the lecturer's earlier answer settles it."""
    download = args.submissions.resolve().stem
    told = record.settings.setdefault("layouts", {})
    source = str(args.submissions.resolve())
    try:
        found = layouts.read(files, sheets, download, args.layout or told.get(source))
    except Doubt as doubt:
        if record.settings.get("layout") not in doubt.answers:
            raise
        return layouts.read(files, sheets, download, record.settings["layout"])
    if args.layout:
        told[source] = record.settings["layout"] = args.layout
    return found


def _sheets(claims: Sequence[layouts.Claim]) -> list[str]:
    return sorted({claim.file.sheet for claim in claims if claim.file.sheet})


def _demand_solutions(files: Sequence[Submission], known: Sequence[Scheme]) -> None:
    """Refuse a private sheet, or a private version of one, whose solutions are not at hand."""
    advice = "give the folder of its solutions as --solutions"
    for file in files:
        if file.label and file.label not in [scheme.name for scheme in known]:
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
