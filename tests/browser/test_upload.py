"""Lesson 13 in a real JupyterLab: upload a file, and the fit follows with no cell run again."""

import contextlib
import json
import re
import subprocess
import sys
from unittest import mock

import numpy as np
import pandas as pd
import pytest

from support import jupyterlab_driver
from support.forms import dropped_ball
from support.lessons import LESSONS, NOTEBOOKS

RESULT = 1  # which explorer shows the fit


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The lesson under `bayeslab start`, since it is that command which lets a long upload in."""
    server = jupyterlab_driver.Server(tmp_path_factory.mktemp("start"), NOTEBOOKS)

    def start(command, popen=subprocess.Popen, **options):
        return popen([*command[:2], "bayeslab", "start", server.root, *command[3:]], **options)

    with contextlib.ExitStack() as stack:
        with mock.patch("subprocess.Popen", start):
            stack.enter_context(server)
        yield server


@pytest.fixture(scope="module")
def tab(browser, server):
    with server.open(browser, LESSONS["13"].name) as tab:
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


def test_a_students_whole_job(browser, server, tab):
    ball, name = pd.DataFrame(dropped_ball()), LESSONS["13"].name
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
    caption = showing(tab, RESULT, "At time (s) = 0.5,").caption()
    c, sd = map(float, re.search(r"c = −([\d.]+) ± ([\d.]+) m/s²", caption).groups())
    assert abs(2 * c - 9.81) < 3 * 2 * sd < 0.2

    cell = tab.select(tab.explorer_cells()[RESULT] + 3)
    cell.get_by_role("button", name="Save the figures and numbers").click()
    cell.locator(".bayeslab-picker").get_by_text("Saved in the folder “drop results”").wait_for()
    saved = pd.read_csv(server.root / "drop results" / "numbers.csv")
    assert saved["value"][2] == pytest.approx(-c, abs=sd / 10)

    def assert_the_saved_notebook_holds_the_ball():
        tab.command("docmanager:save")
        cells = json.loads((server.root / name).read_bytes())["cells"]
        outputs = [output.get("data", {}) for cell in cells for output in cell.get("outputs", ())]
        words = "".join("".join(output.get("text/plain", "")) for output in outputs)
        assert "Read drop.csv" in words and caption in words and "income" not in words

    assert_the_saved_notebook_holds_the_ball()
    tab.restart()
    tab.run_all()
    assert showing(tab, RESULT, "Without row 8").caption() == caption
    assert form(tab, 0).get_by_label("leave out rows").input_value() == "8"
    assert_the_saved_notebook_holds_the_ball()

    (server.root / "handed in.ipynb").write_bytes((server.root / name).read_bytes())
    with server.open(browser, "handed in.ipynb") as reopened:  # its kernel knows no widget
        for index, outputs in enumerate(reopened.outputs()):
            if len(outputs) == 2:
                (cell := reopened.select(index)).locator(".bayeslab-kept").wait_for()
                assert not re.search("model not found|Loading widget", cell.inner_text())

    export = [sys.executable, "-m", "nbconvert", "--to=html", "--stdout", server.root / name]
    page = subprocess.run(export, capture_output=True, check=True).stdout.decode()
    assert "Read drop.csv" in page and f"c = −{c:.3f}" in page and "Read engel.csv" not in page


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
    cost = showing(tab, 3, "Threshold").node.get_by_label("cost of a miss")
    cost.fill("7")
    cost.press("Enter")
    showing(tab, 3, "Threshold 12.5%")
    assert tab.errors() == []


def test_an_upload_past_jupyters_usual_limit_arrives(tab):
    rows = "".join(f"{n},{2 * n + n % 3},{'remark ' * 1000}\n" for n in range(1700))
    content = f"x,y,remarks\n{rows}".encode()
    assert len(content) > 11 * 2**20
    upload(tab, 0, "long.csv", content)
    form(tab, 0).get_by_text("Read long.csv: 1,700 rows").wait_for()
    showing(tab, RESULT, "b = 2.000")
