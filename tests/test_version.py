"""A lesson and the helper that runs it may be of different ages."""

import nbformat
import pytest

from bayeslab import _version, written_for
from support.lessons import LESSONS


def test_a_newer_lesson_stops_and_says_what_to_do(monkeypatch):
    monkeypatch.setattr(_version, "VERSION", "0.9.3")
    with pytest.raises(ImportError, match=r"for bayeslab 0\.10, and 0\.9\.3 is.*Install the newer"):
        written_for("0.10")


@pytest.mark.parametrize("version, notes", [("0.9", 1), ("0.10", 0)])
def test_an_older_lesson_runs_with_a_note(monkeypatch, capsys, version, notes):
    shown = []
    monkeypatch.setattr(_version, "VERSION", "0.10.3")
    monkeypatch.setattr("IPython.display.display", lambda bundle, raw: shown.append(bundle))
    written_for(version)
    assert ["start --update" in each["text/markdown"] for each in shown] == [True] * notes
    assert capsys.readouterr().out == ""


def test_a_lesson_too_old_to_run_stops_and_gives_the_command():
    with pytest.raises(ImportError, match="cannot run it.*`bayeslab start --update`"):
        written_for("0.1")


@pytest.mark.parametrize("number", sorted(LESSONS.keys() - {"14"}))  # which has no code
def test_each_lesson_checks_before_it_imports_anything_else(number):
    first = next(c for c in nbformat.read(LESSONS[number], 4).cells if c.cell_type == "code").source
    version = _version.VERSION.rpartition(".")[0]
    assert first.startswith("from bayeslab import written_for  # if this line fails")
    assert first.splitlines()[2] == f'written_for("{version}")'
