"""`bayeslab publish`: build the course as a static website."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from bayeslab_tools import notebook_files
from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout import contents, outgoing
from bayeslab_tools.website import catalogue, front_page, lite, pages, runtime, site_folder

_NEEDED = ("furo", "myst_nb", "sphinx-mathjax-offline")
_READING_ONLY = """This build has no Python, so only each explorer's main control works, and \
no notebook opens in the browser. The first full build needs npm and a network, but {}"""
_KEEPS_PYTHON = """the site in {} was left as it is. Python for the browser could not be \
fetched, and without it students could not reach their work. Publish again when you have npm \
and a network. The cause: {}"""
_ONLY_PUBLISHED = """A page is run as a student would run it, with only the published files. \
Put a file that it needs, and that everyone may see, in data/."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="a new or empty folder, or one that holds an earlier build",
    )
    parser.add_argument("--solutions", action="store_true", help="publish the solutions too")
    parser.add_argument(
        "--notes",
        action="store_true",
        help="keep the decks' speaker notes, which anyone who opens the site can then read",
    )
    parser.add_argument(
        "--notebooks",
        type=Path,
        metavar="DIR",
        help="publish the lessons in this folder (default: the course's own)",
    )


def run(args: argparse.Namespace) -> int:
    if missing := [name for name in _NEEDED if not find_spec(name)]:
        raise CourseError(
            f"the website needs {', '.join(missing)}. In the project's folder, run: "
            'python -m pip install ".[site]"'
        )
    course = args.notebooks or notebook_files.course_folder()
    earlier = site_folder.demand_ours(args.out)  # now, as well as after the long wait
    files = outgoing.build(course, solutions=args.solutions, notes=args.notes)
    for plan in contents.plans(course):  # its comments are the lecturer's own
        files.pop(plan.relative_to(course), None)
    for name, remark in files.remarks.items():
        print(f"{name}: {remark}")
    entries = catalogue.entries(files)
    try:
        cached, missing_python = runtime.fetched(), None
    except (CourseError, OSError) as error:
        if any(name.startswith(f"{lite.FOLDER}/") for name in earlier):
            raise CourseError(_KEEPS_PYTHON.format(args.out, error)) from error
        cached, missing_python = None, error
    with tempfile.TemporaryDirectory(prefix="bayeslab-") as scratch:
        built = Path(scratch, "built")
        _write(files, built)
        python = runtime.install(cached, built) if cached else None
        _run_sphinx(_sources(course, files, built, python), built)
        if cached and python:
            lite.build(cached, python, files, entries, built)
        catalogue.write_redirects(entries, built)
        site_folder.install(built, args.out)
    print(f"The site is ready: {(args.out / 'index.html').resolve().as_uri()}")
    if missing_python:
        print(_READING_ONLY.format(missing_python), file=sys.stderr)
    else:
        serve = f'python3 -m http.server --bind 127.0.0.1 --directory "{args.out}"'
        print(f"Its Python runs only from a web server. To try it: {serve}")
    return 0


def _write(files: dict[Path, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _sources(course: Path, files: dict[Path, bytes], built: Path, python: pages.Python) -> Path:
    """Run each notebook, and write the folder that Sphinx reads."""
    # Notebooks run among the published files alone, so that no page can show a private one.
    sources, student_copy = built.with_name("sources"), built.with_name("course")
    _write({name: files[name] for name in files if not catalogue.is_deck(name)}, sources)
    _write(files, student_copy)
    notebooks, made = (
        [n for n in catalogue.notebooks_among(files) if not catalogue.is_deck(n)],
        {},
    )
    for number, name in enumerate(notebooks, start=1):
        print(f"[{number}/{len(notebooks)}] {name}", flush=True)
        try:
            page = pages.page(student_copy, name, published=list(files), site=built, python=python)
        except CourseError as error:
            message = str(error).replace(str(student_copy), str(course))
            if re.search("FileNotFoundError|ModuleNotFoundError", message):
                message += f"\n{_ONLY_PUBLISHED}"
            raise CourseError(message) from error
        notebook_files.write(page, sources / name)
        made[name] = page
    front_page.write(sources, built, made, python, decks=[])
    return sources


def _run_sphinx(sources: Path, built: Path) -> None:
    settings = ["--conf-dir", Path(pages.__file__).parent, "--doctree-dir", built.with_name("tree")]
    command = [sys.executable, "-m", "sphinx", "--quiet", *map(str, [*settings, sources, built])]
    utf8 = os.environ | {"PYTHONUTF8": "1"}
    result = subprocess.run(command, env=utf8, capture_output=True, encoding="utf-8")
    print(result.stderr.replace(f"{sources}{os.sep}", ""), end="", file=sys.stderr)
    if result.returncode:
        raise CourseError("Sphinx failed, as shown above, so nothing was written")
    (built / ".nojekyll").touch()  # or GitHub Pages may leave out folders that start with "_"
