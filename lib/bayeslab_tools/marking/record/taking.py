"""Take a download into the record, and say who was found in it."""

import argparse
from collections import defaultdict
from collections.abc import Sequence

from bayeslab_tools.marking.intake import download, layouts
from bayeslab_tools.marking.intake.names import spelling
from bayeslab_tools.marking.record.record import Record
from bayeslab_tools.marking.reports.gradebooks import Roster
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
    source = str(args.submissions.resolve())
    told = record.settings.setdefault("layouts", {})
    handed_in = download.read(
        args.submissions,
        known,
        out=args.out,
        layout=args.layout or told.get(source),
        usual_layout=record.settings.get("layout"),
        is_known=lambda name: any(
            name == each.name or spelling(name) in each.aliases for each in record.students.values()
        ),
    )
    if args.layout:
        told[source] = record.settings["layout"] = args.layout
    files, claims = handed_in.files, handed_in.claims
    if not args.solutions:
        download.demand_solutions([f for f in files if f.sheet in chosen or not chosen], known)
    for claim in claims:
        claim.owners = [roster.identify(owner) if roster else owner for owner in claim.owners]
    only_sheet = record.sheets if len(record.sheets) == 1 else []
    sheets = chosen or download.sheets_in(claims) or only_sheet
    download.demand_sheets(handed_in, sheets, known, chosen)

    found: dict[str, list[str]] = defaultdict(list)
    for assignment in handed_in.assignments:
        set_here = [sheet for sheet in download.sheets_in(assignment) if sheet in sheets]
        for label, said in record.take(assignment, chosen or set_here or sheets).items():
            found[label] += said
    record.left_out |= dict.fromkeys(handed_in.hidden, "hidden or system file")
    say(f"Layout: {handed_in.layout} (--layout overrules). Students found: {len(found)}.")
    for label in sorted(found, key=str.casefold):
        is_nameless = layouts.NAMELESS in record.students[label].ids
        advice = " (no name in it: rename the file to say whose it is)" if is_nameless else ""
        more = f" and {len(found[label]) - 6} more" if found[label][6:] else ""
        say(f"  {label}: {', '.join(found[label][:6])}{more}{advice}")
    for file in files:
        if file.file in record.left_out:
            say(f"  Left out, as {record.left_out[file.file]}: {file.file}")
    return sheets
