"""`bayeslab publish`: build the course as a static website."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from bayeslab_tools import notebook_files
from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout import contents
from bayeslab_tools.website import lite, pages, runtime, site_folder

_NEEDED = ("furo", "myst_nb", "sphinx-mathjax-offline")
_READING_ONLY = """This build has no Python, so only each explorer's main control works, and \
no notebook opens in the browser. The first full build needs npm and a network, but {}"""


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
    names = contents.files(course, solutions=args.solutions)
    site_folder.demand_ours(args.out)  # now, as well as after the long wait
    try:
        cached, missing_python = runtime.fetched(), None
    except (CourseError, OSError) as error:
        cached, missing_python = None, error
    with tempfile.TemporaryDirectory(prefix="bayeslab-") as scratch:
        sources, built = Path(scratch, "sources"), Path(scratch, "built")
        for name in names:
            for copy in (sources / name, built / name):
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(course / name, copy)
        python = runtime.install(cached, built) if cached else None
        notebooks = [name for name in names if name.suffix == ".ipynb"]
        titles = {}
        for number, name in enumerate(notebooks, start=1):
            print(f"[{number}/{len(notebooks)}] {name}", flush=True)
            page = pages.page(course, name, published=names, site=built, python=python)
            notebook_files.write(page, sources / name)
            titles[name] = pages.title(page)
        (sources / "index.md").write_text(pages.index(titles, python), encoding="utf-8")
        (sources / "running.md").write_text(pages.running(python), encoding="utf-8")
        _run_sphinx(sources, built)
        if cached and python:
            lite.build(cached, python, names, built)
        site_folder.install(built, args.out)
    print(f"The site is ready: {(args.out / 'index.html').resolve().as_uri()}")
    if missing_python:
        print(_READING_ONLY.format(missing_python), file=sys.stderr)
    else:
        serve = f'python3 -m http.server --bind 127.0.0.1 --directory "{args.out}"'
        print(f"Its Python runs only from a web server. To try it: {serve}")
    return 0


def _run_sphinx(sources: Path, built: Path) -> None:
    settings = ["--conf-dir", Path(pages.__file__).parent, "--doctree-dir", built.with_name("tree")]
    command = [sys.executable, "-m", "sphinx", "--quiet", *map(str, [*settings, sources, built])]
    utf8 = os.environ | {"PYTHONUTF8": "1"}
    result = subprocess.run(command, env=utf8, capture_output=True, encoding="utf-8")
    print(result.stderr.replace(f"{sources}{os.sep}", ""), end="", file=sys.stderr)
    if result.returncode:
        raise CourseError("Sphinx failed, as shown above, so nothing was written")
    (built / ".nojekyll").touch()  # or GitHub Pages may leave out folders that start with "_"
