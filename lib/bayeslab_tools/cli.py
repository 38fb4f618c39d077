"""The entry point. Each command is a module here with `add_arguments(parser)` and `run(args)`."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from bayeslab_tools.errors import CourseError

COMMANDS = {
    "start": "copy the course into a folder and open JupyterLab there",
    "refresh": "re-run notebooks, store them in normal form, and build the sheets and decks",
    "parts": "list the parts of a lesson that a plan can put in a deck",
    "mark": "mark a class's exercise sheets",
    "publish": "build the course as a static website",
}


def main(argv: Sequence[str] | None = None) -> int:
    # A name such as Łukasz must not end a command whose output goes to a file on Windows.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if argv is None else argv)
    name = " ".join(["bayeslab", *words[:1]])
    try:
        status = _run(words)
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # a reader such as `head` has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes at exit
        return 1
    except (CourseError, OSError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(f"\n{name}: interrupted", file=sys.stderr)
        return 130


def _run(words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="bayeslab", description="Bayesian learning notebooks.")
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(
            name, help=summary, description=summary, allow_abbrev=False
        )
        if words[:1] == [name]:  # load only the command that was asked for
            command = import_module(f"bayeslab_tools.{name}")
            command.add_arguments(subparser)
            if hasattr(command, "separate"):  # it passes some of its words to another program
                words[1:], passed_on = command.separate(words[1:])
                subparser.set_defaults(passed_on=passed_on)
    args = parser.parse_args(words)
    return command.run(args)
