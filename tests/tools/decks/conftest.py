from pathlib import Path

import pytest

from support.plans import make_course


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return make_course(Path("course"))
