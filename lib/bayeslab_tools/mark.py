"""`bayeslab mark`: take a class's sheets from a download to a filled-in gradebook."""

import argparse
import sys
from collections.abc import Sequence

from bayeslab_tools.marking.grading import rows
from bayeslab_tools.marking.options import MarkOptions, add_arguments
from bayeslab_tools.marking.record import assignment, record_file, recovery, second_copies, taking
from bayeslab_tools.marking.record.assignment import Known
from bayeslab_tools.marking.record.marks_folder import MarksFolder
from bayeslab_tools.marking.record.record import Record
from bayeslab_tools.marking.reports import publishing, roster
from bayeslab_tools.marking.reports.gradebooks import Roster
from bayeslab_tools.marking.running import batch
from bayeslab_tools.marking.schemes import Scheme
from bayeslab_tools.marking.scoring_page import server
from bayeslab_tools.migrations import marks_by_name, marks_results, marks_without_record

__all__ = ["add_arguments", "run"]


def run(args: argparse.Namespace) -> int:
    """The record changes only in `report`, so a run that stops before it has changed no mark."""
    options = MarkOptions.of(args)
    with MarksFolder(options.out, wait=4) as folder:  # the scoring page holds it while it saves
        record, known = open_record(folder, options)
        schemes, listed = take_in(record, known, folder, options)
        if options.dry_run:
            return 0
        tasks = run_notebooks(record, schemes, folder, options)
        report(record, schemes, tasks, listed, folder)
    if options.score:
        server.serve(options.out)
    return 0


def open_record(folder: MarksFolder, options: MarkOptions) -> tuple[Record, Known]:
    """What earlier runs knew, with what has been typed since; and the solutions."""
    record = record_file.load(folder.path, marks_by_name.upgrade)
    known = assignment.find_solutions(record, options)
    if marks_without_record.is_needed(folder.path):
        record = marks_without_record.upgrade(folder.path, known)
    folder.absorb(record, recovering=options.recover)
    second_copies.point_out(record, folder.path)
    for label in options.forget:
        record.forget(label)
    return record, known


def take_in(
    record: Record, known: Known, folder: MarksFolder, options: MarkOptions
) -> tuple[list[Scheme], Roster | None]:
    """Add the download and the roster. Return the sheets that count, and the roster."""
    recovery.add_sheets(record, known, folder.unknown_rows)
    sheets = assignment.amend(record, known, options)
    listed = roster.load(record, options, sheets)
    if options.submissions:
        download = taking.read(record, options.submissions, known, options)
        sheets = taking.take(record, download, known, sheets, listed.identify if listed else None)
    schemes = assignment.settle(record, known, options, sheets)
    roster.join(listed, record, options, sheets)
    recovery.enter(record, known, folder.unknown_rows)
    if listed:
        roster.say_who(listed, record)
    return schemes, listed


def run_notebooks(
    record: Record, schemes: Sequence[Scheme], folder: MarksFolder, options: MarkOptions
) -> list[batch.Task]:
    """Run each notebook that has no stored result."""
    folder.prepare()
    while True:
        tasks = batch.tasks(record, schemes)
        marks_results.adopt(tasks, batch.limits_of(record), folder)
        try:
            batch.run(tasks, record, folder, options)
        except KeyboardInterrupt:
            print(
                "\nNo mark has changed yet. The same command carries on.", file=sys.stderr, end=""
            )
            raise
        if not folder.absorb(record):  # an id may have been corrected meanwhile
            return tasks


def report(
    record: Record,
    schemes: Sequence[Scheme],
    tasks: Sequence[batch.Task],
    listed: Roster | None,
    folder: MarksFolder,
) -> None:
    """Work out the grades, and write the record, the tables, the pages and the upload."""
    table = rows.make(record, schemes, batch.by_student(tasks))
    if listed:
        roster.flag(listed, table)
    changes = publishing.changed_totals(record, table)
    steps = publishing.write(folder, record, table, schemes, listed)
    publishing.sum_up(table, changes, steps, folder.path)
    publishing.warn_of_keys(table)
