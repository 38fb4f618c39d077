import copy

import pytest

from bayeslab_tools.marking import schemes
from bayeslab_tools.marking.running import batch, examine
from support.marking import FILE, NOTEBOOKS, solutions_in

_RESULTS = {}


@pytest.fixture
def course(tmp_path, monkeypatch):
    """Work in a course of sheet 01 and a resit, where the same code is run only once."""
    solutions = solutions_in(tmp_path)
    (solutions / "21_resit.ipynb").write_bytes((NOTEBOOKS / "solutions" / FILE).read_bytes())
    monkeypatch.chdir(tmp_path)
    assert schemes.default_folder() == solutions.resolve()

    def once(cells, scheme, *rest):
        code = repr([[cell.source for cell in cells if cell.kind == "code"], scheme.keys])
        if code not in _RESULTS:
            _RESULTS[code] = examine.examine(cells, scheme, *rest)
        return copy.deepcopy(_RESULTS[code])

    monkeypatch.setattr(batch, "examine", once)
    return tmp_path
