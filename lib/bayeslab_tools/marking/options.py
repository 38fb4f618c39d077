"""The options of `bayeslab mark`."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from pathlib import Path

from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking import schemes
from bayeslab_tools.marking.intake import layouts


@dataclass(frozen=True)
class MarkOptions:
    """What one run was told. Where an option is None, the marks folder remembers it."""

    out: Path
    submissions: Path | None = None
    solutions: Path | None = None
    sheet: Sequence[str] = ()
    drop_sheet: Sequence[str] = ()
    layout: str | None = None
    dry_run: bool = False
    roster: Path | None = None
    column: str | None = None
    due: str | None = None
    late_penalty: float | None = None
    forget: Sequence[str] = ()
    score: bool = False
    recover: bool = False
    no_sandbox: bool = False
    timeout: float | None = None
    memory: int | None = None
    jobs: int = 1

    @classmethod
    def of(cls, args: argparse.Namespace) -> "MarkOptions":
        _demand_separate(args.submissions, args.out)
        return cls(**{each.name: getattr(args, each.name) for each in fields(cls)})


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "The marks folder remembers the sheets, solutions, layout, roster, column, deadline, "
        "penalty and limits, so give each once."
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
        "--score", action="store_true", help="then open a page for scoring the written answers"
    )
    parser.add_argument(
        "--dry-run", action="store_true", help="say who was found, but run and write nothing"
    )
    _add_assignment(parser.add_argument_group("the assignment").add_argument)
    _add_class(parser.add_argument_group("the class").add_argument)
    _add_running(parser.add_argument_group("running the students' code").add_argument)


def _add_assignment(add: Callable[..., object]) -> None:
    add(
        "--solutions",
        type=lambda text: schemes.SHIPPED if text == "shipped" else Path(text),
        metavar="DIR",
        help='your solutions notebooks, or "shipped" for those that came with bayeslab',
    )
    add(
        "--sheet",
        action="append",
        default=[],
        metavar="NN",
        help="make this sheet count, and take no other from the download; may be repeated "
        "(default: the sheets that most students handed in the first time)",
    )
    add(
        "--drop-sheet",
        action="append",
        default=[],
        metavar="NN",
        help="stop counting this sheet; --sheet brings it back, with its marks",
    )
    add("--due", type=_deadline, metavar="TIME", help='the deadline, as in "2026-02-03 17:00"')
    add(
        "--late-penalty",
        type=_between(float, 0, 100, unit="%"),
        metavar="PERCENT",
        help="take off this share of a sheet's maximum for each day, or part of a day, that it is "
        "late",
    )


def _add_class(add: Callable[..., object]) -> None:
    add("--layout", choices=layouts.LAYOUTS, help="how files are named (default: work it out)")
    add(
        "--roster",
        type=Path,
        metavar="FILE",
        help="Moodle's grading worksheet, Canvas's gradebook or a list of students, to fill in",
    )
    add("--column", metavar="TITLE", help="the assignment in Canvas's gradebook")
    add(
        "--forget",
        action="append",
        default=[],
        metavar="STUDENT",
        help="drop what this student handed in earlier; may be repeated",
    )
    add(
        "--recover",
        action="store_true",
        help="after record.json was lost or restored, take what you typed from the tables",
    )


def _add_running(add: Callable[..., object]) -> None:
    add(
        "--timeout",
        type=_between(float, 0.1, 86_400),
        metavar="SECONDS",
        help="the time allowed for a cell, and for an exercise's test cases (default: 20)",
    )
    add(
        "--memory",
        type=_between(int, 200, 1_000_000),
        metavar="MB",
        help="the memory allowed for a submission (default: 2000)",
    )
    add(
        "--jobs",
        type=_between(int, 1, 1024),
        default=len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1,
        metavar="N",
        help="how many submissions run at once (default: one for each core)",
    )
    add(
        "--no-sandbox",
        action="store_true",
        help="run the students' code with your own permissions, where it cannot be confined",
    )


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


def _between(
    kind: Callable[[str], float], least: float, most: float, unit: str = ""
) -> Callable[[str], float]:
    def number(text: str) -> float:
        value = kind(text.removesuffix(unit))
        if not least <= value <= most:
            raise argparse.ArgumentTypeError(f"must be from {least:,} to {most:,}, not {text}")
        if unit and 0 < value < 1 and not text.endswith(unit):
            raise argparse.ArgumentTypeError(
                f"write {text}% or {100 * value:g}%, whichever you mean"
            )
        return value

    return number
