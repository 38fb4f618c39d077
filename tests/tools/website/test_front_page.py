"""The front page and a page's opening, for editions unlike the course's own. No site is built."""

import random
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

pytest.importorskip("myst_nb")
from bayeslab import Axis, Handle, Panel, Picture, Slider, explore, marks
from bayeslab_tools.website import figures, front_page, markdown, pages, search


def tagged(source, *tags):
    return new_markdown_cell(source, metadata={"tags": list(tags)})


def made(folder, notebooks):
    names = [Path(name) for name in notebooks]
    for name, cells in zip(names, notebooks.values()):
        cells = [new_markdown_cell(cell) if isinstance(cell, str) else cell for cell in cells]
        (folder / name).parent.mkdir(exist_ok=True)
        nbformat.write(new_notebook(cells=cells), folder / name)
    return {name: pages.page(folder, name, names, folder, None) for name in names}


def front(folder, made_pages, decks=()):
    front_page.write(folder, folder, made_pages, None, decks)
    return markdown.parsed((folder / "index.md").read_text(encoding="utf-8"))


def words(soup, selector):
    return [" ".join(node.text.split()) for node in soup.select(selector)]


def test_a_card_has_what_its_lesson_says_and_nothing_that_it_does_not(tmp_path):
    notebooks = {
        "01_a.ipynb": [
            "# 01 · Trees\n\n**Why *split*?** See [it](02_b.ipynb).\n\nAbout 9 minutes."
        ],
        "02_b.ipynb": ["# Forests & <i>more</i>\n\nText with **bold** words."],
        "03_no_title.ipynb": ["```\n# a comment\n```"],
        "04_d.ipynb": ["<center><h1>D</h1></center>\n\nAbout 5 minutes to a stop, and 20 in all."],
    }
    page = front(tmp_path, made(tmp_path, notebooks))
    assert [words(card, "h3, p:not(:empty)") for card in page.select(".card")] == [
        ["01 Trees", "Why split?", "9 min"],
        ["02 Forests & more"],
        ["03 no title"],
        ["04 D", "Main part 5 min, all 20 min"],
    ]
    assert words(page, ".welcome p") == ["Why split?", "See it."]
    assert page.select_one(".start")["href"] == "01_a.html"
    assert words(page, ".part h2") == ["Lessons"]
    assert not page.select("img, .explorer, #decks, #papers, #exercise-sheets")


def test_parts_follow_their_links_and_a_withheld_part_is_not_shown(tmp_path):
    def part(name, *lessons):
        return tagged(
            f"**{name}** is it.\n\n" + "\n".join(f"- [x]({n}.ipynb)" for n in lessons), "part"
        )

    lists = [part("A: one", "01_a"), part("B", "02_b"), part("Withheld", "09_later")]
    notebooks = {"00_o.ipynb": ["# O", *lists]}
    notebooks |= {f"{name}.ipynb": [f"# {name}"] for name in ("01_a", "02_b", "03_added")}
    page = front(tmp_path, made(tmp_path, notebooks))
    shown = {part.h2.text: words(part, ".card-number") for part in page.select(".part")}
    assert shown == {"A: one": ["00", "01"], "B": ["02", "03"]}
    assert "09_later" not in str(page) and "Withheld" not in str(page)


def test_a_course_of_one_paper_has_a_front_page(tmp_path):
    page = front(tmp_path, made(tmp_path, {"exercises/90_p.ipynb": ["# Paper"]}))
    assert page.select_one(".start")["href"] == "exercises/90_p.html"
    assert words(page, "#papers a") == ["Paper", "notebook"] and not page.select(".card")


def test_the_settings_and_the_titles_stay_text(tmp_path):
    nasty = "<script>x</script> $a$ ``` {{ 1 }}"
    (tmp_path / "course.toml").write_text(f'title = "{nasty}"\ncode = "<b>"\nlecturer = "A & B"')
    notebooks = {"01_a.ipynb": ["# &lt;img src=x&gt;"]}
    page = front(tmp_path, made(tmp_path, notebooks), [front_page.Deck("<u>", "lectures/a b.html")])
    assert words(page, "h1, .eyebrow") == ["<b> · A & B", nasty]
    assert words(page, ".card h3, #decks li") == ["01 <img src=x>", "<u>"]
    assert not page.select("script, b, img, u")


def with_explorer(folder, page, label, control, *tags):
    """Add what a run would have shown, without starting a kernel."""

    def view(main, other):
        axis = Axis(label, 0, 1)
        panels = (Panel(axis, axis, marks.line([0, 1], [0, 1], r)) for r in ("prior", "error"))
        return Picture(*panels, caption=label)

    others = Handle("other", x=0.5)
    explorer, drawn = (
        explore(view, main=control, other=others, alt=label),
        figures.Figures(folder, ""),
    )
    still = f'<div class="still">{drawn.still(explorer.picture, label)}</div>'
    html = f'<div class="explorer">{still}{figures.embedded(drawn.frames(explorer))}</div>'
    output = nbformat.v4.new_output("display_data", {"text/html": html})
    page.cells.append(new_code_cell(outputs=[output], metadata={"tags": list(tags)}))


def test_tags_choose_the_pictures_and_without_them_the_first_is_taken(tmp_path):
    both = made(tmp_path, {"01_a.ipynb": ["# A"], "02_b.ipynb": ["# B"]})
    first, second = both.values()
    with_explorer(tmp_path, first, "dragged", Handle("at", x=0.5))
    with_explorer(tmp_path, first, "early", Slider("n", [1, 2], 1))
    with_explorer(tmp_path, second, "chosen", Slider("n", [1, 2], 1), "front-page", "card-panel-2")
    page = front(tmp_path, both)
    assert [image["alt"] for image in page.select(".welcome img")] == ["chosen"]
    assert '"label": "other"' not in page.select_one(".welcome script").text
    cards = [(tmp_path / image["src"]).read_text() for image in page.select(".card img")]
    assert ['class="role-error"' in card for card in cards] == [False, True]
    assert not any("<text" in card for card in cards)
    del both[Path("02_b.ipynb")]  # as when its week is withheld
    assert [image["alt"] for image in front(tmp_path, both).select(".welcome img")] == ["early"]


@pytest.mark.slow
def test_a_lesson_may_start_with_imports_draw_with_matplotlib_and_have_maths_in_its_title(tmp_path):
    imports = new_code_cell("%matplotlib inline\nimport matplotlib.pyplot as plt")
    cells = [imports, r"# The $\chi^2$ test <3", new_code_cell("plt.plot([1, 2]);")]
    lessons = made(tmp_path, {"01_a.ipynb": cells})
    first, _, second, *_ = lessons[Path("01_a.ipynb")].cells
    assert "title" in first.metadata and second.metadata.tags == ["hide-input"]
    card = front(tmp_path, lessons).select_one(".card")
    assert words(card, "h3, h3 .math") == [r"01 The \(\chi^2\) test <3", r"\(\chi^2\)"]
    assert (tmp_path / card.img["src"]).read_bytes().startswith(b"\x89PNG")


def test_what_is_only_for_the_notebook_is_left_off_its_page(tmp_path):
    cells = [
        '# A\n\nStay. <span class="notebook-only">Press **Run**.</span> Too.',
        '<span class="notebook-only">A whole paragraph.</span>',
        tagged("## If it fails", "notebook-only"),
    ]
    (page,) = made(tmp_path, {"01_a.ipynb": cells}).values()
    html = markdown.parsed("".join(cell.metadata.get("html", "") for cell in page.cells))
    assert words(html, "h1, h2, p") == ["A", "Stay. Too."]


@pytest.mark.parametrize(
    "source",
    [
        "[a](javascript:alert(1))",
        '<a href=" JaVaScRiPt:alert(1)">a</a>',
        '<img src="a.png" onerror="alert(1)">',
        "<script>alert(1)</script>",
        "$</span><script>alert(1)</script>$",
        '<a href="javascript$x$:alert(1)" onclick="$alert(1)$">a</a>',
    ],
)
def test_markdown_runs_no_script(source):
    for tag in markdown.parsed(markdown.to_html(source))(True):
        assert tag.name != "script" and not any(name.startswith("on") for name in tag.attrs)
        assert not tag.get("href", "").strip().lower().startswith("javascript:")


def test_a_dollar_with_one_backslash_is_a_dollar():
    assert markdown.to_html(r"From \$2 to \$3").strip() == "<p>From $2 to $3</p>"


def test_any_mixture_of_signs_loses_no_word_and_leaves_no_marker():
    rng = random.Random(0)
    signs = ["$", "$$", "\\$", "\\\\$", "\\\\(", "\\\\)", "`", "{", "}", "*", "\n", "\n\n", " < "]
    signs += ["\\begin{align}", "\\end{align}", "\n```\n", "&", " "]
    for _ in range(300):
        source = "".join(f"{rng.choice(signs)}w{at}x" for at in range(10))
        text = markdown.parsed(markdown.to_html(source)).get_text()
        assert all(f"w{at}x" in text for at in range(10)), source
        assert text.isascii(), source


def test_the_search_index_has_each_sections_own_words_and_no_folded_answer():
    body = r"""<section id="t"><h1>T<a class="headerlink">¶</a></h1><p>One</p><p>two</p>
        <section id="s"><h2>S</h2>
        <p>A <strong>term</strong>, <span class="math">\(\alpha\)</span></p>
        <details><summary>Show the answer</summary>zebra</details></section></section>"""
    assert search.sections(body) == [
        {"anchor": "", "title": "T", "terms": "", "text": "One two"},
        {"anchor": "s", "title": "S", "terms": "term", "text": "A term, α"},
    ]
