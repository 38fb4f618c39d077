"""JupyterLite, as the site carries it: a student does a sheet, comes back, and hands it in."""

import json
import shutil

import nbformat
import pytest

from bayeslab_tools.cli import main
from support import marking
from support.jupyterlab_driver import PANEL
from support.lessons import LESSONS, NOTEBOOKS
from support.lite_driver import follow_link
from support.sheets import credit_sheet, run_cells
from support.site_driver import code_cells, confined, serve, stored_words

SHEET = f"exercises/{marking.FILE}"
NOT_RUN_BY_A_PAGE = [
    *sorted(NOTEBOOKS.glob("solutions/[0-9][0-9]_*.ipynb")),
    *(path for path in LESSONS.values() if '"Explorer (' not in path.read_text("utf-8")),
]


@pytest.fixture
def own_copy(site, tmp_path):
    with serve(shutil.copytree(site, tmp_path / "course")) as server:
        yield server.home, tmp_path / "course"


def test_a_sheet_is_done_kept_through_a_new_edition_downloaded_and_marked(
    browser, own_copy, tmp_path
):
    home, folder = own_copy
    blank = marking.blank_sheet()
    places = {n: blank["cells"].index(marking.answer_cell(blank, n)) for n in marking.ANSWERS}
    answers = marking.ANSWERS | {2: marking.NOT_NORMALISED}
    with confined(browser, home, "desktop") as (context, _):
        tab = follow_link(context, home, SHEET)
        for number, source in answers.items():
            tab.type_over(places[number], source)
        tab.wait_for_python()
        tab.run_all()
        advice = "".join(o.get("text", "") for cell in tab.outputs() for o in cell)
        assert advice.count(": correct.") == len(answers) - 1 and "✗ which_factory" in advice
        tab.page.wait_for_function(f"!{PANEL}.context.model.dirty")  # with no Ctrl+S
        names = tab.page.evaluate("indexedDB.databases().then(all => all.map(each => each.name))")
        assert "JupyterLite Storage - /course/jupyter/" in [n.replace(home[:-7], "") for n in names]
        tab.page.close()

        published = folder / "jupyter/files" / SHEET
        corrected = json.loads(published.read_bytes())
        corrected["cells"][0]["source"] = "# Corrected"
        listed = folder / "jupyter/course.json"
        edition = corrected["metadata"]["bayeslab_edition"]
        published.write_text(json.dumps(corrected).replace(edition, "another"))
        listed.write_text(listed.read_text().replace(edition, "another"))

        tab = follow_link(context, home, SHEET)
        assert [tab.sources()[places[number]] for number in answers] == list(answers.values())
        with tab.page.expect_download() as download:
            tab.page.get_by_role("button", name="Download a copy").click()
        download.value.save_as(tmp_path / "class/ada" / download.value.suggested_filename)

        with tab.page.expect_navigation(url=lambda url: "mine" not in url):
            tab.page.get_by_role("button", name="keep mine under another name").click()
        tab.page.get_by_role("heading", name="Corrected").wait_for()
        kept = tab.page.evaluate(
            """async () => {
                const {contents} = jupyterapp.serviceManager;
                const listed = (await contents.get('exercises', {content: true})).content;
                const mine = listed.find(file => file.name.includes('.mine-'));
                return (await contents.get(mine.path, {content: true})).content.cells;
            }"""
        )
        assert ["".join(kept[places[n]]["source"]) for n in answers] == list(answers.values())

    marking.hand_in(tmp_path / "class", {f"bob/{marking.FILE}": marking.filled(answers)})
    marks = marking.mark(tmp_path / "class", tmp_path / "marks")
    assert 0 < float(marks["ada"]["score"]) == float(marks["bob"]["score"]) < marking.FULL


@pytest.fixture(scope="module")
def lesson(browser, site):
    """Lesson 00, run to its end. The tests that follow share its kernel."""
    with serve(site) as server, confined(browser, server.home, "desktop") as (context, _):
        tab = follow_link(context, server.home, LESSONS["00"].name)
        tab.wait_for_python()
        tab.run_all()
        yield tab
    assert [path for path, status in server.served if status >= 400] == []


def test_an_explorer_is_live_and_is_closed_when_its_cell_runs_again(lesson):
    assert "newer version" not in lesson.page.locator(".bayeslab-notice").inner_text()
    explorer = lesson.explorer(lesson.explorer_cells()[0])
    with explorer.redrawn():
        explorer.nudge()
    lesson.command("notebook:run-cell")
    closed = "import gc; from bayeslab_draw.explorer import Explorer as E\n"
    closed += "sum(e.closed for e in gc.get_objects() if type(e) is E)"
    assert lesson.printed_by(closed) == "1"


def test_check_ends_an_endless_loop_with_no_thread_or_signal(lesson):
    tutor = code_cells(NOTEBOOKS / SHEET)[0].source
    loop = "def letters(*_):\n    while True: pass\ncheck(letters, seconds=1)"
    assert "still running when 1 s were up" in lesson.printed_by(f"{tutor}\n{loop}")


def test_an_id_gives_the_numbers_that_the_marker_will_work_out(lesson, tmp_path):
    (tmp_path / "solutions").mkdir()
    nbformat.write(credit_sheet(), tmp_path / "solutions/20_test.ipynb")
    assert main(["refresh", str(tmp_path)]) == 0
    sheet, seen = nbformat.read(tmp_path / "exercises/20_test.ipynb", 4), set()
    cells = {cell.id: cell for cell in sheet.cells}
    for student in ("ab12", "V00911111", "Zoë 7"):
        cells["student-id"].source = f"student_id = {student!r}"
        installed = run_cells(sheet)
        lesson.printed_by(f"{sheet.cells[1].source}\n{cells['student-id'].source}")
        for name in ("ask-q1", "ask-q2"):
            assert lesson.printed_by(cells[name].source).split() == installed[name].split()
        seen.add(installed["ask-q1"])
    assert len(seen) == 3


def test_a_still_picture_fits_its_cell(lesson):
    lesson.select(len(lesson.sources()) - 1)
    lesson.command("notebook:insert-cell-below")
    last = len(lesson.sources()) - 1
    source = 'from bayeslab import *\nPicture(Panel(Axis("x"), Axis("y"), marks.points(1, 2)))'
    lesson.type_over(last, source)
    lesson.command("notebook:run-cell")
    output = lesson.select(last).locator(".jp-RenderedSVG")
    output.locator("img, svg").first.wait_for()
    assert output.evaluate("node => node.scrollWidth <= node.clientWidth")


def test_a_missing_package_is_explained(lesson):
    assert lesson.printed_by("from bayeslab import *") == ""
    for source in ("import pandas", "import matplotlib.pyplot", "from scipy import stats"):
        assert "install the course" in lesson.printed_by(source)


@pytest.mark.parametrize("path", NOT_RUN_BY_A_PAGE, ids=lambda path: path.stem)
def test_every_cell_prints_what_it_stores(lesson, path):
    assert lesson.printed_by("%reset -f\nimport sys; print(sys.platform)") == "emscripten\n"
    for cell in code_cells(path):
        assert "".join(lesson.printed_by(cell.source).split()) == stored_words(cell), cell.source
