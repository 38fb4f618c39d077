"""`bayeslab start`: copy the course into a folder, or update it, and open JupyterLab there."""

import argparse
import os
import sys
import sysconfig
from pathlib import Path
from urllib.parse import quote

from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout import contents, copy_record, filling

DEFAULT_FOLDER = "bayeslab-course"
_OWN_FLAGS = ("--copy-only", "--solutions", "--notes", "--update", "--help", "-h")
_OWN_OPTIONS = ("--from", "--lessons", "--restore")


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
        help="take the course from your lecturer's folder or zip",
    )
    parser.add_argument(
        "--update",
        action="store_true",
        help="bring in the course's corrections, carrying your work over and keeping your old file",
    )
    parser.add_argument(
        "--lessons",
        metavar="NUMBERS",
        help="take only these lessons, their sheets and decks, as in 0-3,11, now and from now on",
    )
    parser.add_argument(
        "--restore",
        action="append",
        default=[],
        metavar="FILE",
        help="get the course's version of a file that you deleted or changed, keeping yours",
    )
    parser.add_argument("--copy-only", action="store_true", help="do not open JupyterLab")
    parser.add_argument("--solutions", action="store_true", help="copy the worked solutions too")
    parser.add_argument(
        "--notes", action="store_true", help="copy the decks' plans and speaker notes too"
    )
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
    folder = args.folder or Path("." if Path(copy_record.NAME).exists() else DEFAULT_FOLDER)
    folder = folder.expanduser().resolve()
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file; name a folder for the course")
    try:
        is_whole = filling.fill(
            folder,
            filling.StartOptions(
                # Not resolved, since a link may be pointed at each week's edition.
                source=os.path.abspath(args.source.expanduser()) if args.source else None,
                lessons=args.lessons,
                solutions=args.solutions,
                notes=args.notes,
                update=args.update,
                restore=args.restore,
                is_for_others=bool(args.folder and args.copy_only),
            ),
        )
    except filling.NoSource as trouble:
        if args.copy_only or args.update or args.source or args.restore:
            raise
        print(f"Nothing was added: {trouble}.")  # the notebooks that are there can still be used
    if args.copy_only:
        return 0 if is_whole else 1
    _open_lab(folder, next(iter(contents.notebooks(folder)), Path()), args.passed_on)
    return 0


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
    # The environment need not be activated: its programs and its kernel still come first.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")
    sys.stdout.flush()
    LabApp.launch_instance([*defaults, *options])
