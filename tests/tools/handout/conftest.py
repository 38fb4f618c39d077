import shutil
from pathlib import Path

import pytest

from support.editions import make_course


@pytest.fixture(scope="session")
def _made_once(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("master"))


@pytest.fixture
def master(_made_once, tmp_path, monkeypatch):
    """A lecturer's refreshed course, in the current folder."""
    monkeypatch.chdir(tmp_path)
    return Path(shutil.copytree(_made_once, "master"))
