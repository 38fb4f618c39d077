"""`bayeslab parts`: list what a plan can take from a lesson, as lines to paste."""

import argparse
from pathlib import Path

from bayeslab_tools import notebook_files
from bayeslab_tools.decks import lessons, plan
from bayeslab_tools.handout import contents


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "lesson",
        nargs="?",
        metavar="LESSON",
        help="a topic such as bayes_rule, a number, or a notebook (default: list the lessons)",
    )


def run(args: argparse.Namespace) -> int:
    given = Path(args.lesson or "")
    places = [Path(), Path("notebooks"), Path(".."), notebook_files.course_folder()]
    if Path.cwd().name == contents.LECTURES:
        places.pop(0)
    course = given.parent if given.is_file() else next(filter(contents.notebooks, places))
    shelf = lessons.Shelf(course)
    if not args.lesson:
        print(*(f"@lesson {each.topic}" for each in shelf.lessons), sep="\n")
        return 0
    numbered = (each.id for each in shelf.lessons if each.path.name[:2] == args.lesson.zfill(2))
    lesson = shelf.find(next(numbered, given.name))
    print(f"@lesson {lesson.topic}")
    for part in lesson.parts:
        kinds = [kind for kind in plan.PARTS if kind in part.kinds - {"text", "output"}]
        if notebook_files.slide_type(part.cells[0]) == "skip":
            continue
        if part.cells[0].metadata.get("jupyter", {}).get("source_hidden") and len(kinds) > 1:
            kinds.remove("code")
        for kind in kinds:
            print(("\n" if kind == "section" else "  ") + lesson.line(kind, part))
    return 0
