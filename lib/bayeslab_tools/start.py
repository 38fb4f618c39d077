"""`bayeslab start`: copy the course into a folder, or update it, and open JupyterLab there."""

import argparse
import os
import sys
import sysconfig
from pathlib import Path
from urllib.parse import quote

from bayeslab_tools import notebook_files
from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout import contents, editions
from bayeslab_tools.handout.course_copy import RECORD, Copy

DEFAULT_FOLDER = "bayeslab-course"
_OWN_FLAGS = ("--copy-only", "--solutions", "--update", "--help", "-h")
_OWN_OPTIONS = ("--from", "--lessons")
_HEADINGS = {
    "added": "Added:",
    "repaired": "Cut short by an earlier copy, and now whole:",
    "updated": "Updated:",
    "merged": "Updated, with your work carried over:",
    "edited": "Changed by you, and left alone:",
    "outdated": "The course now has another version of these, which you have not edited:",
    "both": "The course now has another version of these, and you have edited yours:",
    "unknown": "Not the same as the course's version, and left alone:",
    "broken": "The course's version of these is not a notebook, so yours is left alone:",
    "withdrawn": "No longer in the course, and left alone:",
    "left out": "Not copied, as neither named like 01_topic.ipynb nor in data/ or images/:",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        metavar="DIR",
        help=f"where your copy lives (default: this folder if it is one, else {DEFAULT_FOLDER})",
    )
    parser.add_argument(
        "--from",
        dest="source",
        type=Path,
        metavar="SOURCE",
        help="take the course from your lecturer's folder or zip, now and from now on",
    )
    parser.add_argument(
        "--update",
        action="store_true",
        help="bring in the course's corrections, carrying your work over and keeping your old file",
    )
    parser.add_argument(
        "--lessons",
        metavar="NUMBERS",
        help="take only these lessons and their sheets, as in 0-3,11, now and from now on",
    )
    parser.add_argument("--copy-only", action="store_true", help="do not open JupyterLab")
    parser.add_argument("--solutions", action="store_true", help="copy the worked solutions too")
    parser.epilog = "Other options go to JupyterLab, as in: bayeslab start --port 9999"


def separate(words: list[str]) -> tuple[list[str], list[str]]:
    """Our words and Jupyter's. argparse alone would take the 9999 of `--port 9999` for DIR."""
    ours: list[str] = []
    jupyters: list[str] = []
    for before, word in zip(["", *words], words):
        is_ours = _is_own(word) if word.startswith("-") else not _takes_a_value(before)
        (ours if is_ours else jupyters).append(word)
    return ours, jupyters


def _is_own(option: str) -> bool:
    return option in _OWN_FLAGS or option.partition("=")[0] in _OWN_OPTIONS


def _takes_a_value(word: str) -> bool:
    if not word.startswith("-") or "=" in word or _is_own(word):
        return False
    from jupyter_server import serverapp
    from jupyterlab.labapp import LabApp

    return word.lstrip("-") not in {*LabApp.flags, *serverapp.flags}


def run(args: argparse.Namespace) -> int:
    if args.copy_only and args.passed_on:
        raise CourseError(f"--copy-only starts no Jupyter to take {' '.join(args.passed_on)}")
    folder = args.folder or Path("." if Path(RECORD).exists() else DEFAULT_FOLDER)
    folder = folder.expanduser().resolve()
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file; name a folder for the course")
    copy = Copy(folder)
    if args.source:  # not resolved, since a link may be pointed at each week's edition
        copy.source = os.path.abspath(args.source.expanduser())
    if args.update and not (copy.source or copy.files or contents.notebooks(folder)):
        raise CourseError(f"there is no copy to update in {folder}: name the folder that has yours")
    if args.lessons is not None:
        copy.lessons = args.lessons
    if copy.source and not args.source and not os.path.exists(copy.source):
        trouble = f"this copy came from {copy.source}, which is not there now"
        if args.update or args.copy_only:
            raise CourseError(f"{trouble}: give its new place as --from")
        print(f"Nothing was added: {trouble}.")
    else:
        _fill(copy, args)
    if not args.copy_only:
        _open_lab(folder, next(iter(contents.notebooks(folder)), Path()), args.passed_on)
    return 0


def _fill(copy: Copy, args: argparse.Namespace) -> None:
    with editions.opened(Path(copy.source or notebook_files.course_folder())) as course:
        if course.resolve() == copy.folder:
            if args.source:
                raise CourseError(f"{course} is the source itself: name a folder for the copy")
            return
        names = offered = contents.files(course, solutions=True)
        if copy.lessons is not None:
            names = editions.only(names, copy.lessons)
        if not args.solutions:  # those that were asked for earlier are still corrected
            had = {Path(n) for n in copy.files if args.update and (copy.folder / n).exists()}
            names = [name for name in names if name.parts[0] != "solutions" or name in had]
        kinds = copy.take(course, names, args.update)
        gone = [n for n in copy.files if Path(n) not in offered and (copy.folder / n).exists()]
        if gone and args.update:
            kinds["withdrawn"] = gone
        if args.source and (strays := editions.left_out(course)):
            kinds["left out"] = strays
    _report(copy, kinds, args.update)


def _report(copy: Copy, kinds: dict[str, list[str]], update: bool) -> None:
    source = f" from {copy.source}" if copy.source else ""
    if kinds.keys() - {"left out"} == {"added"}:
        print(f"Copied the course{source}, {len(kinds.pop('added'))} files, into {copy.folder}")
    else:
        print(f"Your copy of the course{source} is in {copy.folder}")
        if not kinds.keys() & {"added", "repaired", "updated", "merged"}:
            print("Nothing was missing" + (", and nothing was updated." if update else "."))
    for kind, heading in _HEADINGS.items():
        if kind in kinds:
            print(heading, *kinds[kind], sep="\n  ")
    if kinds.keys() & {"updated", "merged"}:
        print("If one of these is open in JupyterLab, choose File > Reload Notebook from Disk.")
    if not update and kinds.keys() & {"outdated", "both"}:
        print("To get the new versions, with your work carried over, add --update.")
    elif kinds.keys() & {"outdated", "both", "unknown"}:
        print("To get the course's version of a file, rename yours and run this command again.")


def _open_lab(folder: Path, first_lesson: Path, options: list[str]) -> None:
    from jupyterlab.labapp import LabApp

    def is_given(*endings: str) -> bool:  # Jupyter refuses a setting that is made twice
        return any(option.split("=")[0].endswith(endings) for option in options)

    defaults = []
    if not is_given("root_dir", "notebook-dir", "notebook_dir"):
        defaults.append(f"--ServerApp.root_dir={folder}")
        if not is_given("default_url"):
            defaults.append(f"--LabApp.default_url=/lab/tree/{quote(first_lesson.name)}")
    # Jupyter refuses to run as root, the usual user of a container, unless it is told to.
    if hasattr(os, "geteuid") and os.geteuid() == 0 and not is_given("allow-root", "allow_root"):
        defaults.append("--allow-root")
    # An upload in lesson 10 is one message. Jupyter drops those over 10 MB; read_table takes 50.
    if not is_given("tornado_settings"):
        defaults.append("--ServerApp.tornado_settings={'websocket_max_message_size': 55_000_000}")
    # The environment need not be activated: its programs and its kernel still come first.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")
    sys.stdout.flush()
    LabApp.launch_instance([*defaults, *options])
