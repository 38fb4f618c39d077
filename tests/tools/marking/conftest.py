import contextlib
import copy

import pytest

from bayeslab_tools.marking import schemes
from bayeslab_tools.marking.running import batch, examine
from bayeslab_tools.marking.running.launcher import Launcher
from support.marking import FILE, NOTEBOOKS, solutions_in

_RESULTS = {}


@pytest.fixture
def course(tmp_path, monkeypatch):
    """Work in a course of sheet 01 and a resit, where the same code is run only once."""
    solutions = solutions_in(tmp_path)
    (solutions / "21_resit.ipynb").write_bytes((NOTEBOOKS / "solutions" / FILE).read_bytes())
    monkeypatch.chdir(tmp_path)
    assert schemes.default_folder() == solutions.resolve()

    def once(cells, scheme, limits, cancel, *rest):
        sources = [cell.source for cell in cells if cell.kind == "code"]
        code = repr([sources, scheme.fingerprint, rest])
        if code not in _RESULTS:
            with Launcher(limits) as real:
                _RESULTS[code] = examine.examine(cells, scheme, real, cancel, *rest)
        return copy.deepcopy(_RESULTS[code])

    monkeypatch.setattr(batch, "examine", once)
    monkeypatch.setattr(batch, "Launcher", lambda limits, *_: contextlib.nullcontext(limits))
    return tmp_path
