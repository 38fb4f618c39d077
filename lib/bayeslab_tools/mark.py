"""`bayeslab mark`: mark a class's sheets. This runs the students' code, and is no sandbox."""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path

from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking import schemes
from bayeslab_tools.marking.intake import layouts
from bayeslab_tools.marking.record import by_hand, taking
from bayeslab_tools.marking.record.marks_folder import MarksFolder, digest
from bayeslab_tools.marking.record.record import Record
from bayeslab_tools.marking.reports import gradebooks, pages
from bayeslab_tools.marking.results import MarksRow
from bayeslab_tools.marking.running import batch
from bayeslab_tools.marking.running.batch import say
from bayeslab_tools.marking.running.process import RunLimits
from bayeslab_tools.migrations.marks_without_record import upgrade


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "This runs the students' code with your permissions, and is no sandbox: "
        "use a container or a spare account."
    )
    parser.add_argument(
        "submissions",
        nargs="?",
        type=Path,
        metavar="SUBMISSIONS",
        help="a folder or a zip; leave it out to bring in the marks that you have typed",
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="where marks and feedback go"
    )
    parser.add_argument(
        "--solutions",
        type=Path,
        metavar="DIR",
        help="your solutions notebooks (default: those of the course in this folder, or else "
        "those that came with bayeslab)",
    )
    parser.add_argument(
        "--sheet",
        action="append",
        default=[],
        metavar="NN",
        help="take only this sheet; may be repeated (default: every sheet that was handed in)",
    )
    parser.add_argument(
        "--layout", choices=layouts.LAYOUTS, help="how files are named (default: work it out)"
    )
    parser.add_argument(
        "--dry-run", action="store_true", help="say who was found, but run and write nothing"
    )
    parser.add_argument(
        "--roster",
        type=Path,
        metavar="FILE",
        help="Moodle's grading worksheet, Canvas's gradebook or a list of students, to fill in",
    )
    parser.add_argument("--column", metavar="TITLE", help="the assignment in Canvas's gradebook")
    parser.add_argument(
        "--due", type=_deadline, metavar="TIME", help='the deadline, as in "2026-02-03 17:00"'
    )
    parser.add_argument(
        "--forget",
        action="append",
        default=[],
        metavar="STUDENT",
        help="drop what this student handed in earlier; may be repeated",
    )
    parser.add_argument(
        "--timeout",
        type=_between(float, 0.1, 86_400),
        metavar="SECONDS",
        help="the time allowed for a cell, and for an exercise's test cases (default: 20)",
    )
    parser.add_argument(
        "--memory",
        type=_between(int, 200, 1_000_000),
        metavar="MB",
        help="the memory allowed for a submission (default: 2000)",
    )
    parser.add_argument(
        "--jobs",
        type=_between(int, 1, 1024),
        default=len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1,
        metavar="N",
        help="how many submissions run at once (default: one for each core)",
    )


def run(args: argparse.Namespace) -> int:
    _demand_separate(args.submissions, args.out)
    record = Record.load(args.out)
    known = schemes.load(args.solutions, record.solutions if record else {})
    record = record or upgrade(args.out, {scheme.name: scheme for scheme in known})
    read: dict[str, str] = {}
    absorbed: dict[str, str] = {}
    _absorb(record, args.out, read, absorbed)
    for label in args.forget:
        record.forget(label)
    sheets = [scheme.name for scheme in schemes.choose(known, args.sheet)]
    if args.roster:
        record.settings |= {"roster": gradebooks.read(args.roster), "roster_sheets": sheets}
    listed = gradebooks.of(record.settings["roster"]) if "roster" in record.settings else None
    if args.submissions:
        sheets = taking.take(record, args, known, sheets, listed)
    if not record.sheets and not args.forget:
        raise CourseError(f"{args.out} holds no marks yet: name the SUBMISSIONS")
    sheets = sheets or record.sheets
    _join_roster(record, listed, args, sheets)
    if args.dry_run:
        return 0

    used = [scheme for scheme in known if scheme.name in record.sheets]
    if lacking := set(record.sheets) - {scheme.name for scheme in used}:
        used += schemes.choose(schemes.load(schemes.SHIPPED, {}), sorted(lacking))
    record.solutions = {s.name: str(s.path) for s in used if s.path.parent != schemes.SHIPPED}
    record.due |= dict.fromkeys(sheets, args.due) if args.due else {}
    record.settings |= {k: vars(args)[k] for k in ("timeout", "memory") if vars(args)[k]}
    limits = RunLimits(record.settings.get("timeout", 20.0), record.settings.get("memory", 2000))
    out = MarksFolder(args.out)
    folders = ", ".join(sorted({str(scheme.path.parent) for scheme in used}))
    say(f"Marking against {folders}. This runs the students' code.")
    try:
        marked = batch.run_all(record, used, out, limits, args.jobs)
    except KeyboardInterrupt:
        print("\nThe work so far is saved: the same command carries on.", file=sys.stderr, end="")
        raise
    _absorb(record, args.out, read, absorbed)
    _report(record, batch.rows(record, used, marked), used, listed, out, absorbed)
    return 0


def _absorb(record: Record, out: Path, read: dict[str, str], absorbed: dict[str, str]) -> None:
    """Take in each table that has been saved since it was last `read`."""
    for name in by_hand.KEYS:
        path = out / name
        if path.exists() and read.get(name) != (present := digest(path.read_bytes())):
            read[name] = present
            if by_hand.absorb(record, path, name):
                absorbed[name] = present


def _join_roster(
    record: Record,
    listed: gradebooks.Roster | None,
    args: argparse.Namespace,
    sheets: Sequence[str],
) -> None:
    if args.column and not isinstance(listed, gradebooks.Canvas):
        raise CourseError("--column needs Canvas's gradebook as the --roster")
    if listed is None:
        record.tidy(on_roster=[])
        return
    wanted = sheets if args.roster or args.column else []
    names, given = {sheet: sheet for sheet in record.sheets}, record.settings["roster_sheets"]
    listed.join(record.students, names, wanted, args.column, record.columns, given)
    for label, words in listed.lateness.items():
        record.students[label].late |= dict.fromkeys(listed.sheets, words)
    labels = list(listed.labels.values())
    record.tidy(labels)
    present = [label for label, student in record.students.items() if student.work]
    if args.roster and set(present).isdisjoint(labels):
        raise CourseError(f"nobody who handed in is in {args.roster}: is it this assignment's?")
    say(f"On the roster: {len(labels)}.")
    _list("Handed in nothing", [label for label in labels if label not in present])
    _list("Not on the roster", [label for label in present if label not in labels])


def _report(
    record: Record,
    rows: Sequence[MarksRow],
    used: Sequence[schemes.Scheme],
    listed: gradebooks.Roster | None,
    out: MarksFolder,
    absorbed: dict[str, str],
) -> None:
    for row in rows if listed else ():
        row.is_stranger = listed is not None and row.student not in listed.labels.values()
    files, said = pages.render(record, rows, used), []
    if listed:
        uploads, said = listed.uploads(rows, out.path)
        files |= uploads
    record.save(out.path)
    for message in out.publish(files, absorbed):
        say(message)
    for path in out.path.glob("*"):
        if path.suffix in (".xlsx", ".ods") and f"{path.stem}.csv" in by_hand.KEYS:
            say(f"{path} is not read. To bring its marks in, save it as {path.stem}.csv.")
    statuses = Counter(status for row in rows for status in row.status.split("; "))
    tally = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    say(f"Students: {len(record.students)}. Statuses: {tally}.")
    for reason, students in pages.reviews(rows).items():
        _list(reason.capitalize(), students)
    _list("The same text as another's notebook", [row.student for row in rows if row.same_as])
    for line in said:
        say(line)
    say(f"The marks are in {out.path / 'marks.csv'}; start at {out.path / 'summary.html'}.")


def _list(heading: str, students: Sequence[str]) -> None:
    if students:
        more = " and more" if students[10:] else ""
        say(f"{heading} ({len(students)}): {'; '.join(students[:10])}{more}.")


def _demand_separate(source: Path | None, out: Path) -> None:
    if out.exists() and not out.is_dir():
        raise CourseError(f"--out must be a folder, but {out} is a file")
    is_inside = source and out.resolve().is_relative_to(source.resolve())
    if source and is_inside and (out.resolve() == source.resolve() or any(out.rglob("*.ipynb"))):
        raise CourseError(f"{out} holds submissions: give --out a folder of its own")


def _deadline(text: str) -> str:
    """In this machine's time zone. A day ends at midnight, and a minute after 59 seconds."""
    try:
        time = datetime.fromisoformat(text if text[10:] else f"{text} 23:59")
    except ValueError:
        raise argparse.ArgumentTypeError(f'must be like "2026-02-03 17:00", not {text}') from None
    return time.astimezone().strftime("%Y-%m-%d %H:%M:59")


def _between(kind: Callable[[str], float], least: float, most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= kind(text) <= most:
            raise argparse.ArgumentTypeError(f"must be from {least:,} to {most:,}, not {text}")
        return kind(text)

    return number
