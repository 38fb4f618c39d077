"""The manual's Python examples run: today's, and those of the last release, with its names.

The examples of sheets, questions and plans are built by the tests in tools/.
"""

import json
import re

import pytest

from bayeslab_draw.explorer import Explorer
from support.drawing import settings
from support.lessons import ROOT

RELEASED = ROOT / "tests/stored/0.2"
NOT_PROGRAMS = r"BEGIN (SOLUTION|HIDDEN TESTS)|^c\.JupyterHub|\(yours, right\)|positive\*\*3"
PAGES = {
    path.stem: examples
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if (
        examples := [
            block
            for block in re.findall(r"(?s)```python\n(.*?)\n```", path.read_text("utf-8"))
            if not re.search(NOT_PROGRAMS, block)
        ]
    )
}
PAGES |= {
    f"{page} in 0.2": examples
    for page, examples in json.loads((RELEASED / "manual_examples.json").read_bytes()).items()
}


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    """The files that the examples name."""
    import pandas as pd

    rows = range(1, 41)
    (tmp_path / "my_file.csv").write_text("time,height\ns,m\n1,2.5\n2,3.5\n3,4.0\n")
    (tmp_path / "drop.txt").write_text("time;height\n" + "".join(f"{n};{n % 7},5\n" for n in rows))
    results = ["pass" if n % 3 else "fail" for n in rows]
    pd.DataFrame({"hours": rows, "result": results}).to_excel(tmp_path / "marks.xlsx", index=False)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_of_a_page_run_in_order(page, readers_folder, monkeypatch):
    from bayeslab import own_data  # as lesson "Your own data" has, above its example

    explorers, names = [], {"__name__": "__main__", "own_data": own_data}
    build = Explorer.__init__

    def noted(explorer, *arguments, **options):
        build(explorer, *arguments, **options)
        explorers.append(explorer)

    monkeypatch.setattr(Explorer, "__init__", noted)
    for example in PAGES[page]:
        exec(example, names)
    assert len(explorers) == "\n".join(PAGES[page]).count("\nexplore(")
    for explorer in explorers:
        explorer.set(**list(settings(explorer))[-1])
        assert explorer.error is None
    for form in filter(None, map(names.get, ["numbers", "classes"])):
        assert len(form.table) == 40
    assert "table" not in names or names["table"].attrs["units"] == {"time": "s", "height": "m"}


def test_every_name_in_the_last_releases_manual_and_lessons_is_still_there():
    def is_there(dotted):
        first, *rest = dotted.split(".")
        found = __import__(first)
        for name in rest:
            __import__(found.__name__, fromlist=[name])
            if (found := getattr(found, name, None)) is None:
                return False
        return True

    names = (RELEASED / "names.txt").read_text("utf-8").split()
    assert len(names) > 150 and [name for name in names if not is_there(name)] == []
    assert not is_there("bayeslab.figures.noise.pull")
