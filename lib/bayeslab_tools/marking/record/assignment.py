"""Which sheets count, and the solutions that mark them. Both change only when the lecturer says."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking import schemes
from bayeslab_tools.marking.console import say
from bayeslab_tools.marking.intake.download import Download
from bayeslab_tools.marking.intake.layouts import Owner
from bayeslab_tools.marking.options import MarkOptions
from bayeslab_tools.marking.record import other_versions
from bayeslab_tools.marking.record.record import CountedSheet, Record
from bayeslab_tools.marking.schemes import SHIPPED, Scheme

Known = dict[str, Scheme]  # every sheet whose solutions are at hand, by its id


def find_solutions(record: Record, options: MarkOptions) -> Known:
    """Those that are named, and those that earlier runs used, with their neighbours.

    The current folder is looked at only for a sheet that has yet to be settled.
    """
    named = schemes.in_folder(options.solutions) if options.solutions else []
    known = {scheme.id: scheme for scheme in named}
    neighbours: Known = {}
    for sheet, counted in (record.dropped | record.assignment).items():
        if sheet in known:
            continue
        folder = Path(counted.solutions) if counted.solutions else SHIPPED
        beside = {scheme.id: scheme for scheme in schemes.in_folder(folder, needed=[sheet])}
        neighbours |= beside
        is_leaving = any(schemes.is_called(counted.name, word) for word in options.drop_sheet)
        if sheet in beside:
            known[sheet] = beside[sheet]
        elif sheet in record.assignment and not is_leaving:
            raise CourseError(
                f"the solutions of {counted.name} are no longer in {folder}: give the folder that "
                "holds them now as --solutions"
            )
    if not named:
        known = neighbours | known
        is_lacking = not all(schemes.called(known.values(), word) for word in options.sheet)
        if not record.assignment or is_lacking or options.recover:
            known = {each.id: each for each in schemes.in_folder(schemes.default_folder())} | known
    return dict(sorted(known.items(), key=lambda item: item[1].name))


def amend(record: Record, known: Known, options: MarkOptions) -> list[str]:
    """Follow --drop-sheet and --sheet. Return the sheets that the latter names."""
    for word in options.drop_sheet:
        names = {s: known[s].name if s in known else c.name for s, c in record.assignment.items()}
        leaving = [sheet for sheet, name in names.items() if schemes.is_called(name, word)]
        if len(leaving) != 1:
            raise CourseError(f"which sheet is {word}? These count: {', '.join(names.values())}")
        record.dropped[leaving[0]] = record.assignment.pop(leaving[0])
    chosen = [schemes.choose(known.values(), word).id for word in options.sheet]
    for sheet in chosen:
        if sheet in record.dropped:
            record.assignment[sheet] = record.dropped.pop(sheet)
        elif sheet not in record.assignment and not options.submissions:
            raise CourseError(f"{known[sheet].name} does not count here yet: give its SUBMISSIONS")
    return chosen


def add(record: Record, known: Known, sheets: Sequence[str]) -> None:
    new = [sheet for sheet in sheets if sheet not in record.assignment]
    for sheet in new:
        fresh = CountedSheet(known[sheet].name, set_with=new[0])
        record.assignment[sheet] = record.dropped.pop(sheet, fresh)


def sheets_to_take(record: Record, known: Known, download: Download) -> list[str]:
    """The sheets that a download is for, when the lecturer has not said."""
    ids = {scheme.name: sheet for sheet, scheme in known.items()}
    senders: dict[str, set[Owner]] = defaultdict(set)
    for claim in download.claims:
        if claim.file.sheet:
            senders[ids[claim.file.sheet]] |= {
                # A platform's id may hold for one assignment only.
                Owner(owner.name) if download.assignments[1:] else owner
                for owner in claim.owners
            }
    if not senders:
        return list(record.assignment) if len(record.assignment) == 1 else []
    if not record.assignment:
        return _most_handed_in(senders, known)

    everybody = set().union(*senders.values())
    groups: dict[str, set[Owner]] = defaultdict(set)  # an assignment's sheets go together
    for sheet in senders.keys() & record.assignment.keys():
        groups[record.assignment[sheet].set_with] |= senders[sheet]
    if 2 * len(set().union(*groups.values())) < len(everybody):
        new = {sheet: each for sheet, each in senders.items() if sheet not in record.assignment}
        counted = ", ".join(known[sheet].name for sheet in record.assignment)
        raise CourseError(
            f"this download holds {_tally(new, known)}, but what counts in this folder is "
            f"{counted}. Name the sheet to take with --sheet, or give --out a new folder"
        )
    main = {group for group, each in groups.items() if not _is_few(each, everybody)}
    if download.layout in ("folders", "files"):  # the latecomers of several weeks may be mixed
        covered = set().union(*(groups[group] for group in main))
        main |= {group for group, each in groups.items() if not each <= covered}
    return [s for s, each in record.assignment.items() if s in senders and each.set_with in main]


def _most_handed_in(senders: Mapping[str, set[Owner]], known: Known) -> list[str]:
    everybody = set().union(*senders.values())
    most = [sheet for sheet in known if 2 * len(senders.get(sheet, ())) > len(everybody)]
    is_clear = all(_is_few(senders[sheet], everybody) for sheet in senders if sheet not in most)
    if not (most and is_clear) or len({known[sheet].is_for_credit for sheet in most}) > 1:
        raise CourseError(
            f"which sheets count? The download holds {_tally(senders, known)}. Name each that "
            "counts with --sheet"
        )
    return most


def _is_few(some: set[Owner], everybody: set[Owner]) -> bool:
    return 4 * len(some) <= len(everybody) or (len(some) == 1 and len(everybody) > 2)


def _tally(senders: Mapping[str, set[Owner]], known: Known) -> str:
    counts = {known[sheet].name: len(each) for sheet, each in senders.items()}
    return ", ".join(
        f"{name} (from {count} {'student' if count == 1 else 'students'})"
        for name, count in sorted(counts.items())
    )


def settle(record: Record, known: Known, options: MarkOptions, sheets: list[str]) -> list[Scheme]:
    """Remember this run's solutions and rules, and return the schemes of the sheets that count.

    `sheets` are the ones that this run is about.
    """
    if not record.assignment:
        if options.drop_sheet:
            raise CourseError("that would leave no sheet to count")
        raise CourseError(f"{options.out} holds no marks yet: name the SUBMISSIONS")
    release = version("bayeslab")
    named_folder = options.solutions.resolve() if options.solutions else None
    for sheet, counted in record.assignment.items():
        scheme = known[sheet]
        counted.name = scheme.name
        counted.solutions = "" if scheme.is_shipped else str(scheme.path.parent)
        is_new_release = scheme.is_shipped and counted.release != release
        counted.is_named |= scheme.path.parent == named_folder
        # Once they have been compared, an edit of the solutions is the mending of a key.
        if not counted.is_named and (
            counted.compared in ("", scheme.fingerprint) or is_new_release
        ):
            _demand_agreement(record, scheme, is_first=not counted.compared)
            counted.compared, counted.release = scheme.fingerprint, release
    for name in ("late_penalty", "timeout", "memory"):
        if getattr(options, name) is not None:
            record.settings[name] = getattr(options, name)
    _settle_deadlines(record, options.due, sheets)
    counting = [scheme for sheet, scheme in known.items() if sheet in record.assignment]
    for scheme in counting:
        source = "the shipped solutions" if scheme.is_shipped else scheme.path
        say(f"{scheme.name} counts, out of {scheme.max_total:g}. It is marked against {source}.")
    return counting


def _demand_agreement(record: Record, scheme: Scheme, is_first: bool) -> None:
    """Solutions that nobody named must be the only ones at hand that fit what was handed in."""
    files = record.hand_ins(scheme.id)
    if difference := other_versions.usual_difference(files, scheme):
        these = "shipped" if scheme.is_shipped else scheme.path.parent
        raise CourseError(
            f"the {scheme.name} that was handed in does not go with {scheme.path}: {difference}. "
            "Give the folder of the solutions from which it was made as --solutions. If you have "
            f"mended these ones, and they should count, give --solutions {these}"
        )
    if scheme.is_shipped or not is_first:
        return
    for twin in schemes.in_folder(SHIPPED):
        is_rival = twin.id == scheme.id and twin.keys != scheme.keys
        if is_rival and twin.keys and not other_versions.usual_difference(files, twin):
            raise CourseError(
                f"{scheme.path} differs from the shipped solutions, and the hand-ins fit both. "
                f"Give --solutions {scheme.path.parent} or --solutions shipped"
            )


def _settle_deadlines(record: Record, due: str | None, sheets: list[str]) -> None:
    if not sheets and len({each.set_with for each in record.assignment.values()}) == 1:
        sheets = list(record.assignment)
    if due and not sheets:
        raise CourseError("this folder holds several assignments: say with --sheet which is --due")
    for sheet in sheets:
        counted = record.assignment[sheet]
        counted.due = due or counted.due
        has_times = any(file.time for file in record.hand_ins(sheet))
        if record.settings.get("late_penalty") and has_times and not counted.due:
            raise CourseError(f"the late penalty needs the deadline of {counted.name}: give --due")
