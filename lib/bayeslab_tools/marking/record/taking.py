"""Take a download into the record, and say who was found in it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from bayeslab_tools.marking import schemes
from bayeslab_tools.marking.console import say
from bayeslab_tools.marking.intake import download, layouts
from bayeslab_tools.marking.intake.download import Download
from bayeslab_tools.marking.intake.layouts import Claim, Owner
from bayeslab_tools.marking.intake.names import spelling
from bayeslab_tools.marking.intake.submissions import Submission
from bayeslab_tools.marking.options import MarkOptions
from bayeslab_tools.marking.record import assignment
from bayeslab_tools.marking.record.assignment import Known
from bayeslab_tools.marking.record.record import Record


def read(record: Record, source: Path, known: Known, options: MarkOptions) -> Download:
    """Read a download with the help of what the lecturer has said of earlier ones."""
    path, told = str(source.resolve()), record.settings.setdefault("layouts", {})
    found = download.read(
        source,
        list(known.values()),
        out=options.out,
        layout=options.layout or told.get(path),
        usual_layout=record.settings.get("layout"),
        is_known=lambda name: any(
            name == each.name or spelling(name) in each.aliases for each in record.students.values()
        ),
    )
    if options.layout:
        told[path] = record.settings["layout"] = options.layout
    if not options.solutions:  # a stray file of an unknown sheet matters only the first time
        names = [schemes.choose(known.values(), word).name for word in options.sheet]
        names = names or [known[sheet].name for sheet in record.assignment]
        files = [file for file in found.files if file.sheet in names or not names]
        download.demand_solutions(files, list(known.values()))
    return found


def take(
    record: Record,
    found: Download,
    known: Known,
    chosen: Sequence[str],
    identify: Callable[[Owner], Owner] | None,
) -> list[str]:
    """File the sheets that are `chosen`, or else those that the download is for. Return them."""
    sheets = list(chosen) or assignment.sheets_to_take(record, known, found)
    names = [known[sheet].name for sheet in sheets]
    download.demand_sheets(found, names, list(known.values()), names if chosen else [])
    assignment.add(record, known, sheets)

    ids = {scheme.name: sheet for sheet, scheme in known.items()}
    for file in found.files:
        file.sheet = ids[file.sheet] if file.sheet else None
    for claim in found.claims:
        claim.owners = list(map(identify, claim.owners)) if identify else claim.owners
    before = {sheet: {file.content for file in record.hand_ins(sheet)} for sheet in sheets}
    with_work = {o.name for c in found.claims if c.file.sheet in sheets for o in c.owners}
    said: dict[str, list[str]] = defaultdict(list)
    for claims in found.assignments:
        held = download.sheets_in(claims)
        here = [sheet for sheet in sheets if sheet in held]
        if held and not here and found.assignments[1:] and found.layout in layouts.PLATFORMS:
            # It is another assignment's folder, whose ids would not hold for this one.
            record.take([Claim(claim.file, []) for claim in claims], [])
            continue
        notices = [
            _notice(claim, known[claim.file.sheet].name)
            for claim in claims
            if claim.file.sheet and claim.file.sheet not in sheets
            if not any(owner.name in with_work for owner in claim.owners)
        ]
        taken = here if here and found.assignments[1:] else sheets
        for label, words in record.take(claims + notices, taken).items():
            said[label] += words
    record.left_out |= dict.fromkeys(found.hidden, "hidden or system file")
    _note_who_came_later(record, before)
    _say_who(record, found, said)
    return sheets


def _notice(claim: Claim, name: str) -> Claim:
    """A student who sent only the wrong sheet must not pass for one who sent nothing."""
    trouble = ("another sheet", f"it is {name}, which is not the sheet that was asked for")
    return Claim(Submission(claim.file.file, trouble=trouble), claim.owners)


def _note_who_came_later(record: Record, before: dict[str, set[str]]) -> None:
    for sheet, contents in before.items():
        for student in record.students.values() if contents - {""} else ():
            now = {file.content for file in student.work.get(sheet, []) if file.can_be_marked}
            if now - contents and sheet not in student.came_later:
                student.came_later.append(sheet)


def _say_who(record: Record, found: Download, said: dict[str, list[str]]) -> None:
    say(f"Layout: {found.layout} (--layout overrules). Students found: {len(said)}.")
    for label in sorted(said, key=str.casefold):
        words = list(dict.fromkeys(said[label]))
        is_nameless = layouts.NAMELESS in record.students[label].ids
        advice = " (no name in it: rename the file to say whose it is)" if is_nameless else ""
        more = f" and {len(words) - 6} more" if words[6:] else ""
        say(f"  {label}: {', '.join(words[:6])}{more}{advice}")
    for file in found.files:
        if file.file in record.left_out:
            say(f"  Left out, as {record.left_out[file.file]}: {file.file}")
