"""Type a written answer as a sheet says to, in JupyterLab or JupyterLite."""

from bayeslab_tools.sheets.generate import TEXT_STUB
from support.jupyterlab_driver import PANEL

SHORTCUTS = "odds x 1 may be a bet"  # outside an editor, these delete, cut and add cells


def add_answer_cell(tab, at=1):
    tab.page.evaluate(
        f"([at, cell]) => void {PANEL}.model.sharedModel.insertCell(at, cell)",
        [at, {"cell_type": "markdown", "source": TEXT_STUB}],
    )
    return tab.select(at), at


def check_typing_after_a_click(tab):
    def sources():
        return [cell["source"] for cell in tab.contents()]

    for clicks in (2, 1):
        before = sources()
        cell, at = add_answer_cell(tab)
        cell.locator("p").click(click_count=clicks, position={"x": 20, "y": 8})
        tab.page.keyboard.type(SHORTCUTS)
        tab.page.keyboard.press("Shift+Enter")
        cell.locator("p").get_by_text(SHORTCUTS).dblclick()  # to say more
        tab.page.keyboard.type(", dd")
        assert sources() == [*before[:at], f"{SHORTCUTS}, dd", *before[at:]]
        tab.page.keyboard.press("Shift+Enter")
