"""A refreshed course of one sheet for credit. Refreshing is slow, so it is done only once."""

import functools
import tempfile
from pathlib import Path

import nbformat

from bayeslab_tools.cli import main
from support.marking import hand_in
from support.sheets import credit_sheet


def credit_course(folder):
    return hand_in(folder, _files())


@functools.cache
def _files():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "solutions").mkdir()
        nbformat.write(credit_sheet(), folder / "solutions/20_test.ipynb")
        assert main(["refresh", name]) == 0
        return {path.relative_to(folder): path.read_bytes() for path in folder.glob("*/*.ipynb")}
