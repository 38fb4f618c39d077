"""The project's files agree with each other: dependencies and links."""

import re
import tomllib
from urllib.parse import unquote

import nbformat
import pytest
import yaml
from packaging.specifiers import SpecifierSet

from support.lessons import LESSONS, NOTEBOOKS, ROOT


def test_environment_file_is_in_step_with_pyproject():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    environment = yaml.safe_load((ROOT / "environment.yml").read_text(encoding="utf-8"))
    wanted = {*project["dependencies"], *project["optional-dependencies"]["test"]}
    wanted = {name for name in wanted if not name.startswith(("nono-py", "pyseccomp"))}
    python, *packages, through_pip = environment["dependencies"]
    assert re.fullmatch(r"python=3\.\d+", python)  # the one form that Binder reads
    assert python.removeprefix("python=") in SpecifierSet(project["requires-python"])
    listed = {name.replace("matplotlib-base", "matplotlib") for name in packages}
    assert listed == wanted | {"pip"}
    assert through_pip == {"pip": ["--editable ."]}
    assert environment["channels"] == ["conda-forge", "nodefaults"]


def prose(path):
    if path.suffix == ".md":
        return path.read_text(encoding="utf-8")
    cells = nbformat.read(path, as_version=4).cells
    return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def test_every_link_is_alive():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *NOTEBOOKS.glob("*.ipynb")]
    pages += [*NOTEBOOKS.glob("exercises/*.ipynb"), *NOTEBOOKS.glob("solutions/*.ipynb")]
    dead, seen = [], 0
    for page in pages:
        words = re.sub(r"(?s)```.*?```|`.*?`|\$\$.*?\$\$", "", prose(page))
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", words):
            seen += 1
            path = page.parent / unquote(target) if target else page
            if not path.exists():
                dead.append(f"{page.name}: {target}")
            elif anchor:
                headings = re.findall(r"(?m)^#+ (.*)", prose(path))
                if letters(unquote(anchor)) not in map(letters, headings):
                    dead.append(f"{page.name}: {target}#{anchor}")
    assert seen > 50 and dead == []


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("**/[0-9]*.ipynb")), ids=str)
def test_a_link_names_the_lesson_that_it_leads_to(path):
    links = re.findall(r"\[([^\]]*)\]\((?:[\w.]+/)*(\d\d)_", prose(path))
    named = [(words, number) for words, number in links if re.search(r"\b\d\d\b", words)]
    assert [words for words, number in named if number not in words] == []


def letters(words):
    return re.sub(r"\W|_", "", words).lower()


def test_the_course_reads_in_order():
    paths = list(LESSONS.values())
    assert list(LESSONS) == [f"{number:02}" for number in range(15)]
    for path, following in zip(paths, paths[1:]):
        assert re.search(rf"\*\*Next:\*\* \[[^\]]*\]\({following.name}\)", prose(path)), path.name
        assert f"]({following.name})" in prose(paths[0])
    for path in paths[1:13]:
        assert f"](exercises/{path.name})" in prose(path)
    for path in paths:
        assert f"](notebooks/{path.name})" in prose(ROOT / "README.md")


def test_pytest_is_set_to_compare_every_notebook(pytestconfig):
    assert pytestconfig.option.nbval and not pytestconfig.option.nbval_lax
    assert not pytestconfig.option.nbval_sanitize_with
    assert "notebooks" in pytestconfig.getini("testpaths")
