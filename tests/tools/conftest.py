import pytest

from bayeslab_tools.cli import main


@pytest.fixture
def refresh(tmp_path, monkeypatch, capsys):
    """Runs refresh in an empty folder, and gives the lines about numbers in the text."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        capsys.readouterr()
        assert main(["refresh", *map(str, words)]) == 0
        lines = capsys.readouterr().out.splitlines()
        return [line.strip() for line in lines if '..."): ' in line]

    return run
