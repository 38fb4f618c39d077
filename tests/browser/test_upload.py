"""Lesson 13 in a real JupyterLab: upload a file, and the fit follows with no cell run again."""

import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from support.forms import dropped_ball
from support.jupyterlab_driver import PANEL
from support.lessons import LESSONS

RESULT = 1  # which explorer shows the fit


@pytest.fixture(scope="module")
def folder(lab):
    (lab.root / "mine").mkdir()
    shutil.copy(LESSONS["13"], lab.root / "mine" / "lesson.ipynb")
    return lab.root / "mine"


@pytest.fixture(scope="module")
def tab(browser, lab, folder):
    with lab.open(browser, "mine/lesson.ipynb") as tab:
        tab.run_all()
        yield tab


def form(tab, which):
    cells = [
        index
        for index, outputs in enumerate(tab.outputs())
        if any(
            o.get("data", {}).get("text/plain", "").startswith(("Read ", "Cannot "))
            for o in outputs
        )
    ]
    return tab.select(cells[which]).locator(".bayeslab-picker")


def upload(tab, which, name, content):
    with tab.page.expect_file_chooser() as chooser:
        form(tab, which).get_by_role("button", name="Upload").click()
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})


def showing(tab, which, words):
    explorer = tab.explorer(tab.explorer_cells()[which])
    explorer.node.locator(".bayeslab-caption").get_by_text(words).wait_for()
    return explorer


def test_a_students_whole_job(browser, lab, folder, tab):
    ball, name = pd.DataFrame(dropped_ball()), "lesson.ipynb"
    upload(tab, 0, "drop.csv", ball.to_csv(index=False).encode())
    result = showing(tab, RESULT, "height = a")
    result.picture.scroll_into_view_if_needed()
    t, height = ball["time (s)"], ball["height (m)"]
    across = (t[7] / t.max() + 0.04) / 1.08  # the axes' margins
    tab.page.mouse.click(
        *result.pixel(across, ((height[7] - height.min()) / np.ptp(height) + 0.2) / 1.4)
    )
    showing(tab, RESULT, "Without row 8")
    result.node.get_by_label("predict at").fill("0.5")
    result.node.get_by_label("predict at").press("Enter")
    caption = showing(tab, RESULT, "At time = 0.5 s,").caption()
    c, sd = map(float, re.search(r"c = −([\d.]+) ± ([\d.]+) m/s²", caption).groups())
    assert abs(2 * c - 9.81) < 3 * 2 * sd < 0.2

    cell = tab.select(tab.explorer_cells()[RESULT] + 3)
    cell.get_by_role("button", name="Save the figures and numbers").click()
    cell.locator(".bayeslab-picker").get_by_text("Saved in the folder “drop results”").wait_for()
    saved = pd.read_csv(folder / "drop results" / "numbers.csv")
    assert saved["value"][2] == pytest.approx(-c, abs=sd / 10)

    saved = tab.save_and_find(caption)
    assert "Read drop.csv" in saved and "income" not in saved
    tab.restart()
    tab.run_all()
    assert showing(tab, RESULT, "Without row 8").caption() == caption
    assert form(tab, 0).get_by_label("leave out rows").input_value() == "8"
    saved = tab.save_and_find(caption)
    assert "Read drop.csv" in saved and "income" not in saved

    shutil.copy(folder / name, folder / "handed in.ipynb")
    with lab.open(browser, "mine/handed in.ipynb") as reopened:  # its kernel knows no widget
        for index, outputs in enumerate(reopened.outputs()):
            if len(outputs) == 2:
                (cell := reopened.select(index)).locator(".bayeslab-kept").wait_for()
                assert not re.search("model not found|Loading widget", cell.inner_text())

    export = [sys.executable, "-m", "nbconvert", "--to=html", "--stdout", folder / name]
    page = subprocess.run(export, capture_output=True, check=True).stdout.decode()
    assert "Read drop.csv" in page and f"c = −{c:.3f}" in page and "Read engel.csv" not in page


def test_a_reload_a_duplicate_and_a_rename_keep_each_notebooks_own_data(browser, lab, folder, tab):
    def experiment(name, slope):
        rows = "".join(f"{n},{slope * n + n % 3 / 1e3}\n" for n in range(20))
        upload(tab, 0, name, f"x,y\n{rows}".encode())
        return showing(tab, RESULT, f"b = {slope}.000").caption()

    first = experiment("first.csv", 2)
    tab.save_and_find(first)
    shutil.copy(folder / "lesson.ipynb", folder / "duplicate.ipynb")
    tab.reload()
    second = experiment("second.csv", 5)
    saved = tab.save_and_find(second)
    assert "Read second.csv" in saved and "first.csv" not in saved and first not in saved

    tab.page.evaluate(f"{PANEL}.context.rename('renamed.ipynb')")
    tab.restart()
    tab.run_all()
    assert showing(tab, RESULT, "At x =").caption() == second
    with lab.open(browser, "mine/duplicate.ipynb") as duplicate:
        duplicate.run_all()
        assert showing(duplicate, RESULT, "At x =").caption() == first
    assert not (folder / "own_data_choices.json").exists()


def test_an_upload_changes_the_fit(tab):
    form(tab, 0).get_by_role("button", name="Start again").click()
    before = showing(tab, RESULT, "At income").frame()
    x = np.arange(40) / 2
    y = 3 * x + np.random.default_rng(0).normal(size=40) / 100
    rows = "".join(f"{a};{b:.4f}\r\n" for a, b in zip(x, y)).replace(".", ",")
    content = f"Bench 2\r\n\r\n$t$ <b>_;größe\r\n{rows}1;NA".encode("cp1252")
    upload(tab, 0, "bench.csv", content)
    report = form(tab, 0).locator(".bayeslab-report").last
    report.get_by_text("Read bench.csv: 41 rows").wait_for()
    assert "row 41" in report.inner_text() and "$t$ <b>_" in report.inner_text()
    assert form(tab, 0).get_by_label("input", exact=True).input_value() == "$t$ <b>_"

    fit = showing(tab, RESULT, "At $t$ <b>_ =")
    assert fit.frame() != before and "Degree 1" in fit.caption() and "b = 3.000" in fit.caption()
    showing(tab, 2, "evidence chooses degree 1")
    showing(tab, 0, "Degree 1")

    form(tab, 0).get_by_label("input", exact=True).select_option(label="größe")
    showing(tab, RESULT, "both the input and the target")
    form(tab, 0).get_by_label("target", exact=True).select_option(label="$t$ <b>_")
    showing(tab, RESULT, "b = 0.333")
    assert tab.errors() == [] and tab.outside_requests == []


def test_an_ambiguous_upload_is_settled_in_the_form(tab):
    rows = "".join(f"{n},250\t{'pass' if n > 10 else 'fail'}\n" for n in range(1, 21))
    upload(tab, 1, "marks.txt", f"hours\tresult\n{rows}".encode())
    showing(tab, 3, "may mean 1.25 or 1250")
    form(tab, 1).get_by_label("decimal").select_option(label='"," (comma)')
    showing(tab, 3, "say pass when hours is above 9.")
    cost = showing(tab, 3, "Threshold").node.get_by_label("cost of a false negative")
    cost.fill("7")
    cost.press("Enter")
    showing(tab, 3, "Threshold 12.5%")
    assert tab.errors() == []


def test_an_upload_past_jupyters_usual_limit_arrives_and_one_past_ours_is_refused(tab, folder):
    rows = "".join(f"{n},{2 * n + n % 3},{'remark ' * 1000}\n" for n in range(1700))
    content = f"x,y,remarks\n{rows}".encode()
    assert len(content) > 11 * 2**20
    upload(tab, 0, "long.csv", content)
    form(tab, 0).get_by_text("Read long.csv: 1,700 rows").wait_for()
    showing(tab, RESULT, "b = 2.000")
    assert (folder / "long.csv").read_bytes() == content

    with (folder.parent / "huge.csv").open("wb") as file:
        file.truncate(50_000_001)
    form(tab, 0).locator("input[type=file]").set_input_files(folder.parent / "huge.csv")
    form(tab, 0).get_by_text("“huge.csv” was not uploaded: it is over the limit").wait_for()
