"""A deck's page and its notebook as `publish` writes them. Browsers see them in tests/browser."""

import json
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from bayeslab_tools import publish
from bayeslab_tools.cli import main
from bayeslab_tools.errors import CourseError
from bayeslab_tools.website import catalogue, lite, markdown, runtime
from bayeslab_tools.website.decks import slides
from support import planted

pytest.importorskip("myst_nb")


def cell(kind, source, make=new_markdown_cell, **more):
    return make(source, metadata={"slideshow": {"slide_type": kind}}, **more)


def words(parts):
    return " ".join(markdown.parsed(" ".join(parts)).get_text().split())


def test_cells_become_slides_steps_and_notes():
    printed = [new_output("stream", text="\x1b[1m<b>2</b>\n")]
    cells = [
        cell("notes", "early"),
        cell("-", "# One <div>"),
        cell("skip", "unseen", new_code_cell, outputs=printed),
        cell("fragment", "second"),
        cell("notes", "late"),
        cell("-", "# Lesson: odds\n1 + 1", new_code_cell, outputs=printed),
        cell("slide", ""),
        cell("subslide", "Why? <details><summary>Show the answer</summary>Because.</details>"),
    ]
    first, last = slides.of(new_notebook(cells=cells), lambda address: address)
    assert [words(step) for step in first.steps] == ["One", "second 1 + 1 <b>2</b>"]
    assert (first.title, words(first.notes)) == ("One", "early late")
    assert markdown.parsed(last.steps[0][0]).select_one(".fragment.answer").text == "Because."


def test_a_renamed_deck_keeps_its_id_and_its_old_address(tmp_path):
    label = {"id": "abc", "name": "02_new", "formerly": ["01_old"]}
    content = nbformat.writes(new_notebook(metadata={"bayeslab": label})).encode()
    (entry,) = catalogue.entries({Path("lectures/02_new.ipynb"): content})
    (tmp_path / "lectures").mkdir()
    (tmp_path / entry.path).write_bytes(content)
    catalogue.write_redirects([entry], tmp_path)
    assert (entry.id, entry.folder) == ("abc", "lectures")
    assert 'href="02_new.html"' in (tmp_path / "lectures/01_old.html").read_text()


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Publish a course with one deck. Sphinx and JupyterLite only record what they are given."""
    course, cache = tmp_path / "course", tmp_path / "cache"
    planted.write(course / "01_odds.ipynb", new_markdown_cell("# Odds"))
    deck = [cell("slide", "# Deck PLANTEDslide"), cell("notes", "PLANTEDnote")]
    planted.write(course / "lectures/01_deck.ipynb", *deck)
    (course / "lectures/02_draft.md").write_text("# PLANTEDplan")
    cache.mkdir()
    (cache / "reveal.js").touch()

    def sphinx(sources, built):
        given = [path.read_text("utf-8") for path in sources.rglob("*") if path.is_file()]
        (built / "given to Sphinx").write_text(json.dumps(given))

    def jupyter(cached, python, files, entries, site):
        (site / "given to Jupyter").write_bytes(b"".join(files.values()))

    monkeypatch.setattr(publish, "_run_sphinx", sphinx)
    monkeypatch.setattr(lite, "build", jupyter)
    monkeypatch.setattr(runtime, "fetched", lambda: cache)
    monkeypatch.setattr(runtime, "install", lambda cached, site: {"files": [], "bytes": 0})
    monkeypatch.setattr(runtime, "fetched_reveal", lambda: cache)
    out = tmp_path / "site"
    return lambda *more: main(["publish", "--notebooks", str(course), "--out", str(out), *more])


def holders(site, marker):
    files = (path for path in site.rglob("*") if path.is_file())
    return {path.name for path in files if marker.encode() in path.read_bytes()}


def test_notes_go_out_only_when_asked_for_and_the_next_build_takes_them_back(run, tmp_path, capsys):
    site, everywhere = tmp_path / "site", {"01_deck.html", "01_deck.ipynb", "given to Jupyter"}
    assert run("--notes") == 0 and "Anyone who can open" in capsys.readouterr().out
    assert holders(site, "PLANTEDnote") == everywhere
    assert holders(site, "PLANTEDplan") == set()
    assert run() == 0
    assert holders(site, "PLANTEDnote") == set()
    assert holders(site, "PLANTEDslide") >= everywhere


def test_a_site_never_loses_reveal_and_a_new_one_is_told(run, tmp_path, monkeypatch, capsys):
    def fail():
        raise CourseError("npm failed")

    page, fetched = tmp_path / "site/lectures/01_deck.html", runtime.fetched_reveal
    monkeypatch.setattr(runtime, "fetched_reveal", fail)
    assert run() == 0 and "no reveal.js" in capsys.readouterr().err
    assert not markdown.parsed(page.read_text("utf-8")).select("script[src$='reveal.js']")
    monkeypatch.setattr(runtime, "fetched_reveal", fetched)
    assert run() == 0
    before = page.read_text("utf-8")
    assert markdown.parsed(before).select("script[src$='reveal.js']")
    monkeypatch.setattr(runtime, "fetched_reveal", fail)
    assert run() == 1 and "left as it is" in capsys.readouterr().err
    assert page.read_text("utf-8") == before
