"""`bayeslab publish`, on a tiny course. tests/browser/test_site*.py try the real one."""

import contextlib
import io
import json
import re
import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from bayeslab import Axis, Handle, Panel, Picture, Points, explore
from bayeslab_draw import layout, marks, svg_painter
from bayeslab_tools import publish
from bayeslab_tools.cli import main
from bayeslab_tools.errors import CourseError
from bayeslab_tools.handout import contents
from bayeslab_tools.website import (
    catalogue,
    figures,
    line_breaks,
    markdown,
    needs,
    runtime,
    site_folder,
)
from support import planted
from support.awkward_markdown import CELLS
from support.lessons import NOTEBOOKS

VIEW = """from bayeslab import Axis, Choice, Panel, Picture, Slider, explore, marks

def view(power, slope, shift):
    axis = Axis("x", 0, 1)
    moving = Panel(axis, axis, marks.line([0, 1], [shift, slope**power], "posterior"))
    still = Panel(axis, axis, marks.line([0, 1], [1, 0], "prior"))
    return Picture(moving, still, caption=f'<b>"{slope**power:.2f}"</b> costs $1 or $2')"""
EXPLORE = """explore(view, power=Choice("power", {"two": 2, "one": 1}),
    slope=Slider("slope <i>", [0.1, 0.5, 0.9], 0.5), shift=Slider("shift", [0, 0.2], 0.2),
    alt='A "rising" line')"""


def save(path, *cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=list(cells)), path)


def tree(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def make(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    """A build with solutions, kept aside, then one without in the same folder."""
    for needed in ("furo", "myst_nb", "sphinx-mathjax-offline"):
        pytest.importorskip(needed)
    if not shutil.which("npm"):
        pytest.skip("a whole build needs npm")
    home = tmp_path_factory.mktemp("publish")
    links = "[sheet](exercises/01_lines.ipynb), [answers](solutions/01_lines.ipynb), [gone](a.md)"
    folded = {"jupyter": {"source_hidden": True}}
    save(
        home / "course/01_lines.ipynb",
        new_markdown_cell(f"# Lines\n\n{links}, `f[0](x)`\n\n## Steep lines\n\n$$a < b$$"),
        new_code_cell(VIEW),
        new_code_cell(EXPLORE, metadata=folded),
    )
    save(home / "course/02_awkward.ipynb", *map(new_markdown_cell, ["# Awkward", *CELLS]))
    (home / "course/course.toml").write_text('title = "<i>T</i>"\ncode = "&lt;"\nlecturer = "<b>"')
    back = "[back](../01_lines.ipynb#Steep-lines)"
    save(home / "course/exercises/01_lines.ipynb", new_markdown_cell(f"# Sheet\n\n{back}"))
    save(home / "course/solutions/01_lines.ipynb", new_markdown_cell("# Sheet\n\nzebra"))
    command = ["publish", "--notebooks", str(home / "course"), "--out", str(home / "site")]
    assert main([*command, "--solutions"]) == 0
    shutil.copytree(home / "site", home / "with solutions")
    with contextlib.redirect_stderr(io.StringIO()) as warnings:
        assert main(command) == 0
    (home / "warnings").write_text(warnings.getvalue())
    return home


def parsed(path):
    return pytest.importorskip("bs4").BeautifulSoup(path.read_bytes(), "html.parser")


@pytest.mark.slow
def test_solutions_are_there_only_when_asked_for_even_after_a_build_that_had_them(builds):
    def telling(site):
        return {name for name, content in tree(builds / site).items() if b"zebra" in content}

    pages = {"solutions/01_lines.html", "solutions/01_lines.ipynb", "searchindex.js"}
    pages.add("jupyter/files/solutions/01_lines.ipynb")
    assert telling("with solutions") == pages
    assert telling("site") == set() and not (builds / "site/solutions").exists()


@pytest.mark.slow
def test_links_lead_to_pages_and_downloads_have_the_notebooks_cells(builds):
    article = parsed(builds / "site/01_lines.html").article
    links = {link.text: link["href"] for link in article.select("p:not(.limit) a, .page-links a")}
    assert links.pop("Open in your browser") == "jupyter/notebooks/index.html?path=01_lines.ipynb"
    assert links == {"Download this notebook": "01_lines.ipynb", "sheet": "exercises/01_lines.html"}
    assert "answers, gone, f[0](x)" in article.text
    (warning,) = (builds / "warnings").read_text().splitlines()
    assert "01_lines.ipynb" in warning and "a.md" in warning
    back = parsed(builds / "site/exercises/01_lines.html").find("a", string="back")["href"]
    assert back == "../01_lines.html#Steep-lines"
    assert article.find(id="Steep-lines").find_next("section")["id"] == "steep-lines"
    for name in ("01_lines.ipynb", "exercises/01_lines.ipynb"):
        given, own = (nbformat.read(builds / folder / name, 4) for folder in ("site", "course"))
        assert given.cells == own.cells


@pytest.mark.slow
def test_sphinx_changes_nothing_in_a_lecturers_markdown(builds):
    article = parsed(builds / "site/02_awkward.html").article
    for added in article.select("h1, .page-links, .headerlink, .print-heading"):
        added.extract()
    wanted = markdown.parsed("".join(map(markdown.to_html, CELLS)))
    assert article.get_text(" ").split() == wanted.get_text(" ").split()
    for kind in (".math", "a", "li", "em", "h2"):
        assert len(article.select(kind)) == len(wanted.select(kind))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["index", "search", "running", "01_lines", "exercises/01_lines"])
def test_every_page_has_the_courses_settings_as_text(builds, name):
    page = parsed(builds / f"site/{name}.html")
    assert page.title.text.endswith("&lt; · <i>T</i>")
    assert page.select_one(".brand").text == "&lt; · <i>T</i>"
    assert page.select_one(".byline").text == "&lt; · <i>T</i> · <b>"


def frames_in(site, about, layout=0):
    """The frames of one layout, the opening one first, and all their layers."""
    scripts = ((site / about["layouts"][layout][key]).read_text() for key in ("opening", "others"))
    opening, others = (json.loads(script.partition("=")[2].rstrip(";")) for script in scripts)
    assert not opening["layers"].keys() & others["layers"].keys()
    return opening["frames"] + others["frames"], opening["layers"] | others["layers"]


@pytest.mark.slow
def test_the_frames_are_the_first_sliders_with_the_other_controls_at_their_start(builds):
    box = parsed(builds / "site/01_lines.html").select_one(".explorer")
    about, slopes = json.loads(box.script.text), (0.5, 0.1, 0.9)
    captions = [f'<b>"{square}"</b> costs $1 or $2' for square in ("0.25", "0.01", "0.81")]
    assert box.select_one(".caption").text == captions[0] and box.img["alt"] == 'A "rising" line'
    assert "only “slope <i>” works" in box.select_one(".limit.on-disk").text
    exec(VIEW, names := {})
    for which, width in enumerate((1500, 600)):
        frames, layers = frames_in(builds / "site", about, which)
        assert [frame["caption"] for frame in frames] == captions
        for frame, slope in zip(frames, slopes):
            laid_out = layout.arrange(names["view"](2, slope, 0.2).panels, width)
            shown = [[layers[name] for (name,) in panel["layers"]] for panel in frame["panels"]]
            assert shown == [svg_painter.layers(each) for each in laid_out]


@pytest.mark.slow
def test_without_npm_it_builds_the_reading_site_and_says_what_is_missing(
    builds, tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("BAYESLAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", "")
    out = tmp_path / "site"
    assert main(["publish", "--notebooks", str(builds / "course"), "--out", str(out)]) == 0
    assert re.search("no Python.*npm.*is not installed", capsys.readouterr().err)
    assert not (out / "jupyter").exists() and not (out / "_python").exists()
    page = parsed(out / "01_lines.html")
    assert "this copy of the site lacks" in page.select_one(".limit:not(.on-disk)").text
    assert not any(b"Open in your browser" in tree(out)[n] for n in tree(out) if n.endswith("html"))


@pytest.mark.slow
def test_a_site_with_python_is_never_replaced_by_one_without(builds, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("BAYESLAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", "")
    before = tree(out := builds / "site")
    assert main(["publish", "--notebooks", str(builds / "course"), "--out", str(out)]) == 1
    assert re.search("left as it is.*npm.*is not installed", capsys.readouterr().err)
    assert tree(out) == before


@pytest.mark.slow
def test_nothing_private_is_in_a_page_a_download_jupyter_or_the_search_index(builds, tmp_path):
    course = planted.plant(tmp_path / "course")
    nosy = "from pathlib import Path\nfor path in Path().rglob('*.csv'): print(path.read_text())"
    planted.write(course / "03_nosy.ipynb", new_markdown_cell("# Nosy"), new_code_cell(nosy))
    out = tmp_path / "site"
    assert main(["publish", "--notebooks", str(course), "--out", str(out), "--solutions"]) == 0
    assert "170" in parsed(out / "03_nosy.html").select_one(".cell_output").text
    for others in ("_python", "jupyter/build", "jupyter/extensions"):  # large, and not the course's
        shutil.rmtree(out / others)
    allowed, found = {planted.PUBLIC, planted.PRACTICE_SOLUTION}, planted.found_in(out)
    assert allowed <= found  # and the search index has their stems
    assert [stem for stem in found if not any(word.startswith(stem) for word in allowed)] == []


@pytest.mark.slow
def test_a_lesson_that_reads_an_unpublished_file_is_refused(builds, tmp_path, capsys):
    course = make(tmp_path / "course", {"marks.csv": "zebra"})
    save(course / "01_marks.ipynb", new_code_cell("open('marks.csv').read()"))
    assert main(["publish", "--notebooks", str(course), "--out", str(tmp_path / "site")]) == 1
    message = capsys.readouterr().err
    assert str(course / "01_marks.ipynb") in message and "only the published files" in message


def test_each_notebook_that_0_2_published_keeps_its_addresses_and_its_id(tmp_path):
    files = {
        name: (NOTEBOOKS / name).read_bytes() for name in contents.files(NOTEBOOKS, solutions=True)
    }
    entries = catalogue.entries(files)
    make(tmp_path, {entry.path: entry.path for entry in entries})
    catalogue.write_redirects(entries, tmp_path)
    for folder in ("", "exercises", "solutions"):
        for old in ("01_bayes_rule", "07_evidence_and_prediction", "08_bayes_risk"):
            (entry,) = (e for e in entries if (e.folder, e.first_name) == (folder, old))
            assert (tmp_path / folder / f"{old}.ipynb").read_text() == entry.path
    assert parsed(tmp_path / "08_bayes_risk.html").a["href"] == "07_bayes_risk.html"


def test_a_duplicate_takes_neither_the_id_nor_the_addresses_of_its_original():
    label = {"id": "abc", "name": "02_b", "formerly": ["01_a", "../../index", "01_a/../../x"]}
    content = nbformat.writes(new_notebook(metadata={"bayeslab": label})).encode()
    original, duplicate = catalogue.entries(
        {Path("02_b.ipynb"): content, Path("03_c.ipynb"): content}
    )
    assert (original.id, original.former_paths) == ("abc", ["01_a.ipynb"])
    assert duplicate.id != "abc" and duplicate.former_paths == []


@pytest.mark.skipif(not shutil.which("npm"), reason="it needs npm")
@pytest.mark.slow
def test_with_no_network_nothing_is_left_in_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BAYESLAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("npm_config_offline", "true")
    monkeypatch.setenv("npm_config_cache", str(tmp_path / "npm"))
    with pytest.raises(CourseError, match="npm failed"):
        runtime.fetched()
    assert list((tmp_path / "cache").iterdir()) == []


def test_the_browsers_helper_has_no_notebook_and_is_named_by_its_content(tmp_path, monkeypatch):
    files = {"__init__.py": "", "data/a.csv": "1", "__pycache__/a.pyc": "", ".private": "zebra"}
    package = make(tmp_path / "bayeslab", files | {"notebooks/solutions/01_a.ipynb": "zebra"})
    monkeypatch.setattr(runtime.bayeslab, "__file__", str(package / "__init__.py"))
    runtime._write_helper(tmp_path)
    runtime._write_helper(tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    inside = [name for name in zipfile.ZipFile(wheel).namelist() if name.startswith("bayeslab/")]
    assert inside == ["bayeslab/__init__.py", "bayeslab/data/a.csv"]
    make(package, {"data/a.csv": "2"})
    runtime._write_helper(tmp_path)
    assert len(list(tmp_path.glob("*.whl"))) == 2


@pytest.mark.parametrize(
    ("source", "lacking"),
    [
        ("import math, numpy.linalg as la\nfrom bayeslab import Picture", set()),
        ("def f():\n    from scipy.special import ndtr", {"scipy"}),
        ("from bayeslab import explore, read_table", {"pandas"}),
        ("import bayeslab.own_data", {"pandas"}),
        ("%matplotlib inline\nimport matplotlib.pyplot as plt", {"IPython", "matplotlib"}),
        ("# import pandas\nx = 'import scipy'", set()),
        ("x = # your code here", set()),
    ],
)
def test_what_a_cell_needs_is_read_from_its_imports(source, lacking):
    assert needs.lacking([source]) == lacking


@pytest.mark.slow
def test_collapsed_code_is_folded_and_other_code_is_not(builds):
    sources = parsed(builds / "site/01_lines.html").select(".cell_input")
    assert [bool(source.find_parent("details")) for source in sources] == [False, True]
    assert sources[0].text.strip() == VIEW


@pytest.mark.slow
def test_a_lesson_that_fails_is_named_and_leaves_the_earlier_build(builds, tmp_path, capsys):
    save(tmp_path / "01_bad.ipynb", new_markdown_cell("# Bad"), new_code_cell("1 / 0"))
    before = tree(builds / "site")
    assert main(["publish", "--notebooks", str(tmp_path), "--out", str(builds / "site")]) == 1
    message = capsys.readouterr().err
    assert re.search(r"01_bad.ipynb: cell 2 .*ZeroDivisionError.*\n    1 / 0\n$", message)
    assert tree(builds / "site") == before


def test_a_missing_extra_is_named(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(publish, "find_spec", lambda name: name != "furo")
    assert main(["publish", "--out", str(tmp_path / "site")]) == 1
    assert re.search(r"needs furo\..*\[site\]", capsys.readouterr().err)


@pytest.mark.parametrize(
    "files",
    [
        {"out": "a file"},
        {"out/thesis.tex": "mine"},
        {"out/index.html": "another site", "out/.buildinfo": "by Sphinx"},
        {"out/index.html": "mine", f"out/{site_folder.RECORD}": "[]"},
    ],
)
def test_anything_but_an_earlier_build_is_refused_before_any_work(
    monkeypatch, tmp_path, capsys, files
):
    monkeypatch.setattr(publish, "find_spec", lambda name: True)
    before = tree(make(tmp_path, files))
    assert main(["publish", "--out", str(tmp_path / "out")]) == 1
    said = capsys.readouterr()
    assert "not a site that this command built" in said.err and not said.out
    assert tree(tmp_path) == before


class TestRebuilding:
    @pytest.fixture
    def out(self, tmp_path):
        first = make(tmp_path / "first", {"index.html": "1", "old/page.html": "1"})
        site_folder.install(first, tmp_path / "out")
        return tmp_path / "out"

    @pytest.fixture
    def second(self, tmp_path):
        return make(tmp_path / "second", {"index.html": "2", "new/page.html": "2"})

    def test_stale_files_go_and_the_users_stay(self, out, second):
        mine = {"CNAME": b"a", ".git/HEAD": b"b", "old/notes.txt": b"c"}
        make(out, {name: content.decode() for name, content in mine.items()})
        site_folder.install(second, out)
        after = tree(out)
        assert json.loads(after.pop(site_folder.RECORD))["format"] == 1
        assert after == tree(second) | mine

    @pytest.mark.parametrize("name", ["index.html", "old/page.html", "new/page.html", "new"])
    def test_a_file_edited_or_put_in_the_way_stops_it(self, out, second, name):
        before = tree(make(out, {name: "my work"}))
        with pytest.raises(CourseError, match=name):
            site_folder.install(second, out)
        assert tree(out) == before

    def test_it_recovers_from_an_interruption(self, out, second, monkeypatch):
        place = site_folder._place

        def place_one(source, target):
            place(source, target)
            raise KeyboardInterrupt

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(site_folder, "_place", place_one)
            site_folder.install(second, out)
        site_folder.install(second, out)
        assert tree(out).keys() == {*tree(second), site_folder.RECORD}


@pytest.mark.parametrize("count", [2, 30, 61, 62, 1001])
def test_a_long_slider_keeps_its_ends_and_its_start(count):
    positions = figures._spread(count, start=1)
    assert {0, 1, count - 1} <= set(positions) and positions == sorted(set(positions))
    assert min(count, 60) <= len(positions) <= figures.MOST_FRAMES


def captions(tmp_path, view, **controls):
    about = figures.Figures(tmp_path, "").frames(explore(view, alt="A dot.", **controls))
    return about["main"], [frame["caption"] for frame in frames_in(tmp_path, about)[0]]


def dot(at):
    return Picture(Panel(Axis("x", 0, 1), Axis("y", 0, 1), marks.points(0.5, 0.5)), caption=f"{at}")


def test_with_no_slider_a_handle_has_the_frames(tmp_path):
    main, found = captions(tmp_path, dot, at=Handle("place", 0.3, 0.123))
    assert (found[0], found[1], found[-1]) == ("(0.3, 0.123)", "(0.3, 0.0)", "(0.3, 1.0)")
    assert main == "at" and len(found) <= 61


def test_points_alone_have_only_their_opening_frame(tmp_path):
    assert captions(tmp_path, dot, at=Points("examples")) == ("", ["[]"])


def test_a_view_that_uses_matplotlib_has_frames_too(tmp_path):
    assert captions(tmp_path, lambda a: dot(a).figure(), a=(1, 2)) == ("a", ["", ""])


def leaves(pieces):
    return [pieces] if isinstance(pieces, str) else [x for part in pieces for x in leaves(part)]


@pytest.mark.parametrize(
    ("tex", "wanted"),
    [
        (r"P(X = 1) = -a + e^{b-c}", [["P(X = 1)", "{}= -a", "{}+ e^{b-c}"]]),
        (r"a, \qquad \left. b = c \right|", [["a,", r"\left. b = c \right|"]]),
        (r"x^+ - \underbrace{a + b}_{c}", [["x^+", r"{}- \underbrace{a + b}_{c}"]]),
        (
            r"\begin{aligned} a &= b && \text{by rule} \\[2pt] &= c \end{aligned}.",
            [["a", "{}= b"], [r"\text{by}\ ", r"\text{rule}\ "], ["{}= c ."]],
        ),
        (
            r"f = \begin{cases} 1 & x > 0 \\ 0 & x \le 0 \end{cases}",
            [["f", r"{}= \begin{cases} 1 & x > 0 \\ 0 & x \le 0 \end{cases}"]],
        ),
        (r"a = b \tag{1}", [[r"a = b \tag{1}"]]),
    ],
)
def test_formulae_break_at_signs_and_never_inside_a_group(tex, wanted):
    assert [leaves(line) for _, line in line_breaks.lines(tex)] == wanted


def test_breaking_the_courses_formulae_loses_no_symbol():
    def symbols(tex):
        layout = r"\\(begin|end)\{(aligned|gathered|align\*?)\}|\\\\(\[.*?\])?|\\q?quad|\\text|\\ "
        return re.sub(r"[\s{}&]", "", re.sub(layout, "", tex))

    formulae = [
        tex
        for name in contents.files(NOTEBOOKS, solutions=True)
        if name.suffix == ".ipynb"
        for cell in nbformat.read(Path(NOTEBOOKS, name), 4).cells
        if cell.cell_type == "markdown"
        for tex in re.findall(r"(?s)\$\$(.*?)\$\$", cell.source)
    ]
    assert formulae
    for tex in formulae:
        assert symbols("".join(leaves([line for _, line in line_breaks.lines(tex)]))) == symbols(
            tex
        )


def test_inside_another_course_it_asks_which_to_publish(tmp_path, monkeypatch, capsys):
    for needed in ("furo", "myst_nb", "sphinx-mathjax-offline"):
        pytest.importorskip(needed)
    save(tmp_path / "01_mine.ipynb", new_markdown_cell("# Mine"))
    monkeypatch.chdir(tmp_path)
    assert main(["publish", "--out", "site"]) == 1
    assert "--notebooks ." in capsys.readouterr().err and not (tmp_path / "site").exists()
