"""`bayeslab refresh`: re-run notebooks, store them in normal form, and build sheets and decks."""

import argparse
import contextlib
import copy
import os
import sys
from pathlib import Path

from nbformat import NotebookNode

from bayeslab_tools import identity, kernel, notebook_files
from bayeslab_tools.decks import building, currency
from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout import contents, copy_record, outgoing
from bayeslab_tools.number_review import NumberReview
from bayeslab_tools.sheets import exercise_ids, generate, keys, outline, previews

_FOLDERS = (".", "solutions", f"{contents.PRIVATE}/solutions")
_NEW_GIVENS = """The givens of one of its lessons have changed. Its figures and its `= ...` \
numbers follow them, but the words in its plan do not. Read its slides and its notes again."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "notebooks",
        nargs="*",
        type=Path,
        metavar="NOTEBOOK",
        help="a notebook, a plan or a folder (default: notebooks/, or else this folder's course)",
    )
    parser.add_argument(
        "--apply-numbers",
        action="store_true",
        help="write the new values of stale numbers into the text, and keep a copy of the old text",
    )
    parser.add_argument(
        "--accept-numbers",
        action="store_true",
        help="take the numbers in the text to be right as they stand, and stop listing them",
    )


def run(args: argparse.Namespace) -> int:
    paths = [path for given in args.notebooks for path in _expand(given)] or _course_here()
    plans = list({plan.resolve(): plan for plan in map(_plan_of, paths) if plan}.values())
    notebooks = [path for path in paths if not _plan_of(path)]
    failures, changed = 0, []
    to_read = _decks_with_new_givens(notebooks, plans)  # now, as refresh forgets the old givens
    for number, path in enumerate(notebooks, start=1):
        try:
            if _refresh(path, f"[{number}/{len(notebooks) + len(plans)}] {path}", args):
                changed.append(path)
        except CourseError as error:
            failures += 1
            print(f"\n{error}\n{path} is left as it was.", file=sys.stderr)
    plans = _with_decks_that_follow(plans, notebooks, changed)
    for number, path in enumerate(plans, start=len(notebooks) + 1):
        deck = path.with_suffix(".ipynb")
        try:
            _build(path, f"[{number}/{len(notebooks) + len(plans)}] {deck}")
        except CourseError as error:
            failures += 1
            outcome = "is left as it was" if deck.exists() else "was not made"
            print(f"\n{error}\n{deck} {outcome}.", file=sys.stderr)
        if deck.resolve() in to_read:
            print(f"      {_NEW_GIVENS}")
    return 1 if failures else 0


def _decks_with_new_givens(lessons: list[Path], plans: list[Path]) -> set[Path]:
    courses = {path.parent for path in lessons} | set(map(notebook_files.above, plans))
    checks = map(currency.DeckCheck, courses)
    return {deck.resolve() for check in checks for deck in check.with_new_givens()}


def _plan_of(path: Path) -> Path | None:
    """The plan that `path` is, or that it is built from."""
    plan = path.with_suffix(".md")
    is_in_lectures = Path(os.path.abspath(path)).parent.name == contents.LECTURES
    if path.suffix == ".md" and not is_in_lectures:
        raise CourseError(f"put the plan {path} in the folder {contents.LECTURES}/, beside lessons")
    if is_in_lectures and path.suffix not in (".md", ".ipynb"):
        raise CourseError(f"a plan's name ends with .md, as in 01_topic.md, so rename {path}")
    return plan if is_in_lectures and plan.is_file() else None


def _with_decks_that_follow(
    plans: list[Path], lessons: list[Path], changed: list[Path]
) -> list[Path]:
    """A correction to a lesson reaches the decks that use it."""
    known = {plan.resolve() for plan in plans}
    for course in dict.fromkeys(path.parent for path in lessons):
        for deck in currency.DeckCheck(course).behind(lessons, changed):
            if not (plan := _plan_of(deck)):
                print(f"{deck} is out of date, and will not go out. {currency.NO_PLAN}")
            elif plan.resolve() not in known:
                plans = [*plans, plan]
    return plans


def _build(plan: Path, heading: str) -> None:
    print(heading, end="", flush=True)
    deck = building.build(plan, _progress(heading))
    outcome, *remarks = building.store(deck, plan.with_suffix(".ipynb"))
    count = sum(notebook_files.slide_type(cell) == "slide" for cell in deck.cells)
    print(f": {outcome}, {count} {'slide' if count == 1 else 'slides'}")
    if plan.name not in (each.name for each in contents.plans(notebook_files.above(plan))):
        remarks.append("It will not go out with the course unless it is named like 01_topic.md.")
    for remark in remarks:
        print(f"      {remark}")


def _progress(heading: str) -> building.Progress:
    def show_cell(number: int, total: int) -> None:
        print(f"\r{heading} cell {number}/{total}", end="", flush=True)

    return show_cell if sys.stdout.isatty() else None


def _course_here() -> list[Path]:
    if Path("notebooks").is_dir() and not Path(copy_record.NAME).exists():
        return _expand(Path("notebooks"))
    if Path.cwd().name == contents.LECTURES and contents.notebooks(Path("..")):
        return _expand(Path())
    if not contents.notebooks(Path()):
        raise CourseError("there is no course in this folder: name a notebook, or a folder of them")
    found = [path for folder in _FOLDERS for path in contents.notebooks(Path(folder))]
    found += contents.plans(Path())
    if strays := [path for path in _expand(Path()) if path not in found and path.name[0] != "."]:
        print("Not refreshed, as not named like 01_topic.ipynb:", *strays, sep="\n  ")
    return found


def _expand(path: Path) -> list[Path]:
    if not path.exists() and not (path.suffix == ".ipynb" and _plan_of(path)):
        kind = "plan" if path.suffix == ".md" else "notebook or folder"
        raise CourseError(f"there is no {kind} {path}{_hint(path)}")
    if not path.is_dir():
        return [path]
    is_lectures = path.resolve().name == contents.LECTURES
    found = [each for folder in _FOLDERS for each in sorted((path / folder).glob("*.ipynb"))]
    found += contents.plans(notebook_files.above(path / "deck") if is_lectures else path)
    found = [each for each in found if ".edited-" not in each.name]  # kept as they were
    if not found:
        raise CourseError(f"there are no notebooks in {path}")
    return found


def _hint(missing: Path) -> str:
    folders = (missing.parent, missing.parent / contents.LECTURES)
    near = [each for at in folders for each in sorted(at.glob("*")) if missing.stem in each.name]
    if saved := next((each for each in near if each.name == f"{missing.stem}.md.txt"), None):
        return f". Your editor saved it as {saved}: rename that to {saved.stem}"
    suffix = ".md" if missing.suffix == ".md" else ".ipynb"
    names = [str(each) for each in near if each.suffix == suffix]
    return f". Did you mean {' or '.join(names)}?" if names else ""


def _refresh(path: Path, heading: str, args: argparse.Namespace) -> bool:
    """Say whether the notebook changed."""

    def rerun(notebook: NotebookNode, home: Path) -> None:
        kernel.execute(notebook, home, _progress(heading))
        notebook_files.normalise(notebook)

    print(heading, end="", flush=True)
    notebook = notebook_files.read(path)
    before = path.read_bytes()
    sheet_path = _sheet_path(path)
    numbers = NumberReview(notebook, path, is_solutions=bool(sheet_path))
    notebook_files.normalise(notebook)
    identity.stamp(notebook, Path(os.path.abspath(path)))
    new_deals = []
    if sheet_path:
        # A slip in the layout is reported here, before anything runs.
        exercise_ids.stamp(notebook, outline.exercises(notebook))
        new_deals = keys.record(notebook, path, refuse_rounding=True)
        generate.label(notebook, path.stem)
    with numbers.watching():
        rerun(notebook, path)
    remarks = numbers.finish(apply=args.apply_numbers, accept=args.accept_numbers)
    if sheet_path:
        sheet = generate.sheet_from(notebook)
        sheet_path.parent.mkdir(exist_ok=True)
        tried = copy.deepcopy(sheet)
        rerun(tried, sheet_path)  # it must run, but is handed out with only its questions shown
        if previews.add(sheet, tried):
            outgoing.stamp(sheet)
    if path.read_bytes() != before:
        raise CourseError(f"{path} was edited while it ran; refresh it again")
    if numbers.has_rewritten:
        remarks.append(f"The earlier text is kept as {notebook_files.keep_copy(path).name}.")
    outgoing.stamp(notebook)
    print(f": {_store(notebook, path)}")
    if sheet_path:
        is_students = not args.notebooks and Path(copy_record.NAME).exists()
        _follow_renaming(sheet, sheet_path, path.parent)
        print(f"      {sheet_path}: {_store_sheet(sheet, sheet_path, is_students)}")
    for number in new_deals:
        print(
            f"      Question {number} now gives other numbers or options. A student who has the "
            "earlier sheet is marked on what they saw."
        )
    for remark in remarks:
        print(f"      {remark}")
    return path.read_bytes() != before


def _sheet_path(path: Path) -> Path | None:
    """Where the sheet goes, if `path` is in a folder called solutions."""
    folder = path.parent if path.parent.name == "solutions" else path.parent.resolve()
    return folder.parent / "exercises" / path.name if folder.name == "solutions" else None


def _store(notebook: NotebookNode, path: Path) -> str:
    return "updated" if notebook_files.write(notebook, path) else "unchanged"


def _follow_renaming(sheet: NotebookNode, path: Path, solutions: Path) -> None:
    """The sheet that was generated under an earlier name would go out as a second one."""
    for name in identity.former_names(sheet, path):
        old = path.with_stem(name)
        if (solutions / old.name).exists() or not old.is_file():
            continue
        with contextlib.suppress(CourseError):
            present = notebook_files.read(old)
            if identity.of(present, old) != identity.of(sheet, path):
                continue
            if not generate.is_untouched(present):
                kept = notebook_files.keep_copy(old)
                print(f"      {old} had been edited; that version is kept as {kept.name}")
            old.unlink()
            print(f"      {old} is now called {path.name}")


def _store_sheet(sheet: NotebookNode, path: Path, is_students: bool) -> str:
    """A student who refreshes the course may have answers in the sheet that is being replaced."""
    is_written_in = path.exists()
    with contextlib.suppress(CourseError):
        present = notebook_files.read(path)
        is_written_in = not generate.is_untouched(present)
        is_current = present.metadata.get("bayeslab") == sheet.metadata.bayeslab
        if is_students and is_written_in and is_current:
            return "it holds your answers, and is left alone"
    if is_written_in:
        kept = notebook_files.keep_copy(path)
        print(f"      {path} had been edited; that version is kept as {kept.name}")
    return _store(sheet, path)
