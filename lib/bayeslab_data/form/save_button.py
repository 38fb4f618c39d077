"""The button that saves a form's figures and numbers, and says where they went."""

from collections.abc import Callable
from pathlib import Path

from bayeslab_data.form.fields import button
from bayeslab_data.form.linked_explorers import LOCK
from bayeslab_data.form.report import Report, paragraph

_IDLE = "In a running notebook, a button here saves the figures and numbers."


class SaveButton:
    def __init__(self, save: Callable[[], Path]) -> None:
        self.save = save
        self._report = Report(button("Save the figures and numbers", self.press))
        self.clear()

    def press(self) -> None:
        with LOCK:
            self._report.say_for_now("Saving…")
            try:
                self._report.say(f"Saved in the folder “{self.save().name}”, beside this notebook.")
            except (OSError, ValueError) as error:
                self._report.say(f"Not saved. {error}")

    def clear(self) -> None:
        """Take back what it said, since what is on the screen is no longer what was saved."""
        if self._report.words != _IDLE:
            self._report.say(_IDLE, paragraph(_IDLE), is_live=False)

    def __repr__(self) -> str:
        return self._report.words

    def _ipython_display_(self) -> None:
        self._report.show()
