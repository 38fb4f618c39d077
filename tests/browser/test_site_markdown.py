"""The site's Markdown and formulae, beside JupyterLab's own rendering of the same cells."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

from support.awkward_markdown import CELLS
from support.site_driver import visit

pytest.importorskip("myst_nb")
from bayeslab_tools.website import formulae, markdown, typesetting

# What a reader can tell apart: the words, the kind of each element, and each formula's symbols.
OUTLINE = r"""root => {
    const outline = node => {
        if (node.nodeType === Node.TEXT_NODE) return node.data;
        if (!node.matches || node.matches('.jp-InternalAnchorLink, .lines')) return '';
        if (node.matches('mjx-container')) {
            const maths = node.querySelector('math');
            const failed = maths.querySelector('merror, [mathcolor="red"]') ? 'FAILED' : '';
            const symbols = maths.textContent.replace(/[\s\u2061]/g, '');
            return `[${failed}${maths.getAttribute('display') ?? 'inline'} ${symbols}]`;
        }
        const inside = [...node.childNodes].map(outline).join('');
        const name = node.localName.replace(/^s$/, 'del');
        const detail = node.getAttribute('href') ?? node.checked ?? '';
        return name === 'span' || node === root ? inside : `<${name} ${detail}>${inside}</>`;
    };
    return outline(root).replace(/\s+/g, ' ').replace(/ ?([<>[\]]) ?/g, '$1').trim();
}"""


def small_site(folder, pages):
    """Pages that hold this HTML and the site's own script for formulae, with their tables."""
    shutil.copytree(Path(typesetting.__file__).with_name("static"), folder / "_static")
    head = """<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="_static/maths.css">
        <script defer src="_static/maths.js"></script>"""
    for name, body in pages.items():
        (folder / name).write_text(f"{head}<body>{body}", encoding="utf-8")
    typesetting.finish(SimpleNamespace(outdir=folder), None)
    return folder.as_uri()


def fetched_mathjax(requests):
    return any("tex-svg" in url for url in requests)


@pytest.mark.slow
def test_what_lecturers_write_is_shown_as_jupyterlab_shows_it(browser, lab, tmp_path, monkeypatch):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    notebook = new_notebook(cells=[new_markdown_cell(cell) for cell in CELLS], metadata=kernel)
    nbformat.write(notebook, lab.root / "awkward.ipynb")
    html = [markdown.to_html(cell) for cell in CELLS]
    wanted = []
    with lab.open(browser, "awkward.ipynb", size=(1200, 4000)) as tab:
        for index, ours in enumerate(html):
            cell = tab.select(index).locator(".jp-RenderedMarkdown")
            cell.locator("> *").first.wait_for(state="attached")
            if 'class="math' in ours:
                cell.locator("mjx-container math").first.wait_for(state="attached")
            wanted.append(cell.evaluate(OUTLINE))
    assert "FAILED" not in str(wanted)
    pages = {"page.html": "".join(f"<section>{cell}</section>" for cell in html)}
    for has_node in (True, False):
        if not has_node:
            monkeypatch.setenv("PATH", "")
        home = small_site(tmp_path / str(has_node), pages)
        with visit(browser, home, "page.html", "desktop") as (page, requests):
            assert [cell.evaluate(OUTLINE) for cell in page.locator("section").all()] == wanted
            assert fetched_mathjax(requests) != has_node


@pytest.mark.slow
def test_macros_keep_to_their_page_and_reach_a_formula_that_comes_later(browser, tmp_path):
    def symbols():
        return page.locator("math").all_text_contents()

    def add(html):
        page.evaluate(
            "html => (document.body.insertAdjacentHTML('beforeend', html), typesetMaths(document))",
            html,
        )

    waiting = formulae.inline(r"\v + 1")
    pages = {
        "a.html": markdown.to_html(r"$\newcommand{\v}{a}\v$") + f"<template>{waiting}</template>",
        "b.html": markdown.to_html(r"$\newcommand{\v}{b}$ $\v$ $\renewcommand{\v}{c}$ $\v$"),
        "c.html": markdown.to_html(r"$\def\w{d}\w$ $\v$"),
    }
    home = small_site(tmp_path, pages)
    with visit(browser, home, "a.html", "phone") as (page, requests):
        add(waiting)
        assert symbols() == ["a", "a+1"] and not fetched_mathjax(requests)
        add(formulae.inline(r"2\v"))
        assert symbols()[-1] == "2a" and fetched_mathjax(requests)
    with visit(browser, home, "b.html", "phone") as (page, _):
        assert symbols() == ["", "b", "", "c"]
    with visit(browser, home, "c.html", "phone") as (page, _):
        assert symbols() == ["d", r"\v"]
