"""A student's first minutes with a sheet, in JupyterLab."""

from support.jupyterlab_driver import PANEL, PATIENCE
from support.sheets import read


def test_a_question_is_answered_and_an_endless_loop_is_stopped(lab, browser):
    cells = read("exercises", "01_bayes_rule").cells

    def place(words):
        return next(n for n, c in enumerate(cells) if c.cell_type == "code" and words in c.source)

    with lab.open(browser, "exercises/01_bayes_rule.ipynb") as tab:

        def run(words, typed=None):
            index = place(words)
            cell = tab.select(index)
            if typed:
                model = f"{PANEL}.content.widgets[{index}].model.sharedModel"
                tab.page.evaluate(f"text => {model}.setSource(text)", typed)
            cell.locator(".cm-content").click()
            tab.page.keyboard.press("Control+Enter")
            return cell

        first_numbers = "The odds of a leak in a pipe are 1 to 130"
        tab.select(place("ask(3")).get_by_text(first_numbers).wait_for()  # before anything is run
        tab.select(place("ask(4")).locator(".jp-OutputArea img").wait_for()
        assert run("checks.checker").bounding_box()["height"] < 250
        run("ask(3")
        run("answer_3", "check(3, 0.22)").get_by_text("Those are the odds").wait_for()
        is_right = "check(3, 0.8**2 / (0.8**2 + 130 * 0.15**2))"
        right = run("answer_3", is_right)
        right.get_by_text("Correct.").wait_for()
        right.locator("mjx-container").first.wait_for(state="attached")

        # The kernel goes on to other numbers, but the page comes back as it was saved.
        tab.save_and_find("Correct.")
        run("ask(3", "ask(3, numbers=2)")
        tab.select(place("answer_3")).get_by_text("Question 3 has changed").wait_for()
        tab.page.on("dialog", lambda dialog: dialog.accept())
        tab.reload()
        run("answer_3", is_right).get_by_text("Not checked yet").wait_for()
        run("ask(3", "ask(3, numbers=1)")
        run("checks.checker")
        run("answer_3").get_by_text("Correct.").wait_for()

        hidden = run("answer_3", "sum = 1\nanswer_3 = sum([0.1, 0.2])")
        hidden.get_by_text("Your own `sum` hides").wait_for()
        run("answer_3", "del sum")

        loop = "def letters(*_):\n    open('looping', 'w').close()\n    while True: pass\n"
        stuck = run("check(letters)", f"{loop}check(letters, seconds=600)")
        for _ in range(10 * PATIENCE):
            if (lab.root / "exercises/looping").exists():
                break
            tab.page.wait_for_timeout(100)
        tab.command("notebook:interrupt-kernel")
        stuck.get_by_text("when you stopped it").wait_for()
        assert tab.errors() == []
