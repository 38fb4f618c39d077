"""The choices that version 0.2 kept beside “Your own data”."""

import shutil
from pathlib import Path

import pytest

from support.forms import Notebook, dropped_ball, upload

STORED = Path(__file__).parent / "0.2" / "own_data"
FILE = "own_data_choices.json"


@pytest.fixture(autouse=True)
def in_a_copy(monkeypatch, tmp_path):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "course"))


def test_they_open_whole_and_move_into_the_notebook():
    notebook = Notebook()
    for _ in ("from the file", "from the notebook"):
        lesson = notebook.run_lesson()
        data, (residuals, result, *_) = lesson.names.numbers.data, lesson.explorers
        assert (data.x_scale.name, data.y_scale.name) == ("time (s)", "height (m)")
        assert data.left_out == (8,) and residuals.values["noise"] == "growing"
        assert (result.values["degree"], result.values["at"]) == (2, 0.25)
        if Path(FILE).exists():
            assert Path(FILE).read_bytes() == (STORED / FILE).read_bytes()
            Path(FILE).unlink()


@pytest.mark.parametrize("can_edit", [True, False])
def test_they_follow_a_renamed_notebook_and_give_way_to_new_choices(can_edit):
    notebook = Notebook("lab report.ipynb", can_edit=can_edit)
    assert "Read mine.csv" in repr(form := notebook.run())
    assert "made in “10_your_own_data.ipynb”" in repr(form)
    upload(form, dropped_ball(), "new.csv")
    assert "Read new.csv" in repr(form := notebook.run())
    form.start_again()
    assert "Read engel.csv" in repr(notebook.run())
