"""Read the file that a form's choices name, and keep what the form shows of it."""

import os
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path
from typing import Any

import pandas as pd

from bayeslab_data.form.columns import Choices, quoted
from bayeslab_data.tables import NeedsOption
from bayeslab_data.tables.reader import read
from bayeslab_data.tables.reading import Reading


@dataclass
class ChosenFile:
    """If it could not be read, `table` is empty and `problem` says why."""

    reading: Reading
    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    problem: str = ""
    asks_for: dict[str, list[Any]] = field(default_factory=dict)  # options, with values to try


def example(name: str) -> Path:
    """The path of a bundled file, such as "engel.csv"."""
    return Path(str(resources.files("bayeslab") / "data" / name))


def is_example(path: Path) -> bool:
    return path.parent == example("any").parent


def are_columns_of_an_example(*names: object) -> bool:
    for path in example("any").parent.glob("*.csv"):
        with path.open(encoding="utf-8") as file:
            if set(names) <= set(file.readline().strip().split(",")):
                return True
    return False


def read_chosen(folder: Path, path: Path, options: Choices) -> ChosenFile:
    """`options` are those of `read_table`, as the form's fields hold them."""
    options = {name: value for name, value in options.items() if value != ""}
    if str(options.get("header_line")).strip().isdecimal():
        options["header_line"] = int(options["header_line"])
    if is_example(path):
        options.setdefault("encoding", "utf-8")  # it is known, so no detector need be loaded
    file = ChosenFile(Reading(**options))
    try:
        file.table = read(folder / os.path.expanduser(path), file.reading)
    except OSError as error:
        file.problem = f"Cannot open “{path}”: {error.strerror}."
    except NeedsOption as error:
        file.asks_for = dict(error.options)
        if "sheet" in error.options:
            where = "They are in the menu “sheet”."
        else:
            where = "The settings are under “How to read it”."
        file.problem = f"Cannot read {quoted(path.name)}: {error} {where}"
    except ValueError as error:
        file.problem = f"Cannot read {quoted(path.name)}: {error}"
    return file
