"""A student's copy is found by its id: after an upload, after renumbering, and from version 0.2."""

import json

import pytest

from support.jupyterlab_driver import PANEL
from support.lite_driver import (
    LESSON,
    RENAMED_SHEET,
    SHEET,
    STORED,
    LiteTab,
    downloaded,
    fill_store_as_0_2_did,
    follow_link,
    sources_in,
    stored_files,
)

ANSWER = 5
OLD_FILES = json.loads((STORED / "browser/storage.json").read_bytes())["stores"]["files"]


def from_page(context, address):
    """What the page's first download link gives, once it has found the student's copy."""
    page = context.new_page()
    page.goto(address)
    return downloaded(page, page.get_by_role("link", name="Download your copy"))


@pytest.mark.parametrize("renamed", [False, True], ids=["same names", "renumbered"])
def test_work_that_0_2_stored_opens_whole(student, small_sites, renamed):
    context, server = student
    server.site = small_sites[renamed]
    page = context.new_page()
    page.goto(f"{server.home}/running.html")
    fill_store_as_0_2_did(page)
    places = {SHEET: RENAMED_SHEET, LESSON: "02_two.ipynb"} if renamed else {SHEET: SHEET}
    for _ in range(3):  # every visit looks for work to move, and must not move it back
        _, lesson = from_page(context, f"{server.home}/{places.get(LESSON, LESSON)[:-6]}.html")
        assert sources_in(lesson) == sources_in(OLD_FILES[LESSON]["content"])
    for old, new in places.items():
        tab, then = follow_link(context, server.home, new), OLD_FILES[old]["content"]
        assert (tab.path(), tab.sources()) == (new, sources_in(then))
        assert tab.outputs() == [cell.get("outputs", []) for cell in then["cells"]]
        assert "newer version" not in tab.page.locator(".bayeslab-bar").inner_text()
        tab.type_over(1, "carried on")
        tab.wait_until_saved()
        assert sources_in(stored_files(page)[new]["content"])[1] == "carried on"
    assert len([path for path in stored_files(page) if path.endswith(".ipynb")]) == 2
    if renamed:  # the other lesson has taken the first one's name
        assert "my own" not in str(follow_link(context, server.home, LESSON).sources())


def test_work_follows_a_renumbered_sheet_and_so_do_old_addresses_and_an_open_tab(
    student, small_sites
):
    context, server = student
    left_open = follow_link(context, server.home, SHEET)
    bookmark = left_open.page.url
    left_open.type_over(ANSWER, "before")
    left_open.wait_until_saved()
    server.site = small_sites[1]

    page = context.new_page()
    page.goto(f"{server.home}/exercises/01_one.html?again#question-2")
    page.wait_for_url(f"{server.home}/exercises/02_odds.html?again#question-2")
    name, notebook = downloaded(page, page.get_by_role("link", name="Download your copy"))
    assert (name, sources_in(notebook)[ANSWER]) == ("02_odds.ipynb", "before")
    _, original = downloaded(page, page.get_by_role("link", name="Download the original"))
    assert "answer_1 = ..." in sources_in(original)[ANSWER]

    left_open.type_over(ANSWER, "after")
    left_open.wait_until_saved()
    page.goto(bookmark)
    tab = LiteTab(page)
    assert (tab.path(), tab.sources()[ANSWER]) == (RENAMED_SHEET, "after")
    assert [path for path in stored_files(page) if path.endswith(".ipynb")] == [RENAMED_SHEET]

    with context.expect_page() as opened:  # as a link inside a stored lesson does
        tab.command("application:handle-local-link", path=SHEET)
    opened.value.wait_for_url("**/notebooks/**")  # by way of the list of files
    assert LiteTab(opened.value).path() == RENAMED_SHEET

    page.goto(f"{server.home}/index.html")
    _, notebook = downloaded(page, page.get_by_role("link", name="your copy"))
    assert sources_in(notebook)[ANSWER] == "after"


def test_an_upload_is_what_the_link_opens_and_what_it_replaces_is_kept(
    student, small_sites, tmp_path
):
    context, server = student
    server.site = small_sites[1]
    tab = follow_link(context, server.home, RENAMED_SHEET)
    tab.type_over(ANSWER, "typed here")
    _, today = downloaded(tab.page, tab.page.get_by_role("button", name="Download a copy"))
    tab.page.close()

    files = context.new_page()  # Jupyter's own Upload, with a download from 0.2
    files.goto(f"{server.home}/jupyter/tree/index.html")
    files.locator(".bayeslab-notice").wait_for()
    with files.expect_file_chooser() as chooser:
        files.get_by_role("button", name="Upload", exact=True).click()
    chooser.value.set_files(STORED / "browser/exercises_01_one.ipynb")
    files.get_by_text("What it replaced is kept").wait_for()
    tab = follow_link(context, server.home, RENAMED_SHEET)
    assert tab.sources() == sources_in(OLD_FILES[SHEET]["content"])
    tab.page.get_by_text("Your other copies").wait_for()

    today["cells"][ANSWER]["source"] = "typed by Zoë at home"
    uploads = {"{": "is not a notebook", "\ufeff" + json.dumps(today, ensure_ascii=False): "by Zoë"}
    for content, sign in uploads.items():
        (tmp_path / "any name (1).ipynb").write_text(content, encoding="utf-8")
        with tab.page.expect_file_chooser() as chooser:
            tab.page.get_by_role("button", name="Upload a copy").click()
        chooser.value.set_files(tmp_path / "any name (1).ipynb")
        tab.page.get_by_text(sign).first.wait_for()
    tab.page.wait_for_function(f"window.jupyterapp && {PANEL}?.context.path === '{RENAMED_SHEET}'")
    _, notebook = from_page(context, f"{server.home}/exercises/02_odds.html")
    assert sources_in(notebook)[ANSWER] == "typed by Zoë at home"
    assert len([path for path in stored_files(files) if ".mine-" in path]) == 2


def test_a_stored_question_shows_as_markdown_when_published_and_when_uploaded(
    site, student, tmp_path
):
    sheet = json.loads(min(site.glob("jupyter/files/exercises/*.ipynb")).read_bytes())
    shown = [each["data"] for cell in sheet["cells"] for each in cell.get("outputs", [])]
    assert {type(data.get("text/markdown", "")) for data in shown} == {str}

    context, server = student
    mine = json.loads((server.site / "jupyter/files" / SHEET).read_bytes())
    lines = ["| ill | well |\n", "|---|---|\n", "| 80 | 17 |"]  # as Jupyter saves them in a file
    table = {"output_type": "display_data", "data": {"text/markdown": lines}, "metadata": {}}
    mine["cells"][ANSWER]["outputs"] = [table]
    (tmp_path / "mine.ipynb").write_text(json.dumps(mine), encoding="utf-8")
    page = follow_link(context, server.home, SHEET).page
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload a copy").click()
    chooser.value.set_files(tmp_path / "mine.ipynb")
    page.locator(".jp-OutputArea td").get_by_text("17", exact=True).wait_for(state="attached")
