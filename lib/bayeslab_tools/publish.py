"""`bayeslab publish`: build the course as a static website."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from bayeslab_tools import course_settings, notebook_files
from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout import contents, outgoing
from bayeslab_tools.website import catalogue, front_page, lite, offline, pages, runtime, site_folder
from bayeslab_tools.website.decks import page as deck_page

_NEEDED = ("furo", "myst_nb", "sphinx-mathjax-offline")
_READING_ONLY = """This build has no Python, so only each explorer's main control works, and \
no notebook opens in the browser. The first full build needs npm and a network, but {}"""
_NO_REVEAL = """This build has no reveal.js, so a deck's slides stand one under another, with no \
presenter's view. The first full build needs npm and a network, but {}"""
_HAS_NOTES = """The decks hold your speaker notes, with their answers. Anyone who can open this \
site can read them."""
_PYTHON = "Python for the browser, without which students could not reach their work"
_REVEAL = "reveal.js, without which the decks would have no presenter's view"
_KEEPS = """the site in {out} was left as it is, because we could not fetch {what}. \
Publish again when you have npm and a network. The cause: {cause}"""
_WHICH_COURSE = """this folder holds lessons, so say which course to publish:
  --notebooks .  for these lessons
  --notebooks "{shipped}"  for the course that came with bayeslab"""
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
    course = args.notebooks or _shipped_course()
    earlier = site_folder.demand_ours(args.out)  # now, as well as after the long wait
    files = outgoing.build(course, solutions=args.solutions, notes=args.notes)
    for plan in contents.plans(course):  # its comments are the lecturer's own
        files.pop(plan.relative_to(course), None)
    for name, remark in files.remarks.items():
        print(f"{name}: {remark}")
    entries = catalogue.entries(files)
    folders = {name.partition("/")[0] for name in earlier}
    cached, missing_python = _fetched(
        runtime.fetched, _PYTHON, out=args.out, is_there=lite.FOLDER in folders
    )
    cached_reveal, missing_reveal = None, None
    if has_decks := any(map(catalogue.is_deck, files)):
        is_there = runtime.REVEAL_FOLDER in folders
        cached_reveal, missing_reveal = _fetched(
            runtime.fetched_reveal, _REVEAL, out=args.out, is_there=is_there
        )
    with tempfile.TemporaryDirectory(prefix="bayeslab-") as scratch:
        built = Path(scratch, "built")
        _write(files, built)
        python = runtime.install(cached, built) if cached else None
        reveal = runtime.install_reveal(cached_reveal, built) if cached_reveal else None
        _run_sphinx(_sources(course, files, built, python, reveal), built)
        if cached and python:
            lite.build(cached, python, files, entries, built)
        catalogue.write_redirects(entries, built)
        offline.finish(built)
        site_folder.install(built, args.out)
    print(f"The site is ready: {(args.out / 'index.html').resolve().as_uri()}")
    if args.notes and has_decks:
        print(_HAS_NOTES)
    if missing_reveal:
        print(_NO_REVEAL.format(missing_reveal), file=sys.stderr)
    if missing_python:
        print(_READING_ONLY.format(missing_python), file=sys.stderr)
    else:
        serve = f'python3 -m http.server --bind 127.0.0.1 --directory "{args.out}"'
        print(f"Its Python runs only from a web server. To try it: {serve}")
    return 0


def _shipped_course() -> Path:
    shipped = notebook_files.course_folder()
    if contents.notebooks(Path.cwd()) and not Path.cwd().samefile(shipped):
        raise CourseError(_WHICH_COURSE.format(shipped=shipped))
    return shipped


def _write(files: dict[Path, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _fetched(
    fetch: Callable[[], Path], what: str, *, out: Path, is_there: bool
) -> tuple[Path | None, Exception | None]:
    """Its folder in the cache, or why there is none. A site that has it must not lose it."""
    try:
        return fetch(), None
    except (CourseError, OSError) as error:
        if is_there:
            raise CourseError(_KEEPS.format(out=out, what=what, cause=error)) from error
        return None, error


def _sources(
    course: Path, files: dict[Path, bytes], built: Path, python: pages.Python, reveal: str | None
) -> Path:
    """Run each notebook. Write the decks' pages, and the folder that Sphinx reads."""
    # Notebooks run among the published files alone, so that no page can show a private one.
    sources, student_copy = built.with_name("sources"), built.with_name("course")
    _write({name: files[name] for name in files if not catalogue.is_deck(name)}, sources)
    _write(files, student_copy)
    published, settings = list(files), course_settings.read(student_copy)
    notebooks, made, listed = catalogue.notebooks_among(files), {}, []
    for number, name in enumerate(notebooks, start=1):
        print(f"[{number}/{len(notebooks)}] {name}", flush=True)
        make = pages.prepared if catalogue.is_deck(name) else pages.page
        try:
            notebook = make(student_copy, name, published, built, python)
        except CourseError as error:
            message = str(error).replace(str(student_copy), str(course))
            if re.search("FileNotFoundError|ModuleNotFoundError", message):
                message += f"\n{_ONLY_PUBLISHED}"
            raise CourseError(message) from error
        if catalogue.is_deck(name):
            listed.append(deck_page.write(notebook, name, published, built, settings, reveal))
        else:
            notebook_files.write(notebook, sources / name)
            made[name] = notebook
    front_page.write(sources, built, made, python, listed)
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
