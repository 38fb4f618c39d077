import os
import re
import sysconfig
from pathlib import Path

import pytest
from xdist.scheduler import LoadScopeScheduling

# As if the environment were activated: nbgrader, for one, looks for `alembic` on PATH.
os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])

# The tests already use every core, and small matrices gain nothing from threads. Every BLAS falls
# back on this variable, so a machine's own OPENBLAS or MKL settings still hold.
os.environ.setdefault("OMP_NUM_THREADS", "1")

BROWSER_TESTS = Path(__file__).parent / "browser"


@pytest.hookimpl(tryfirst=True)  # before -m chooses
def pytest_collection_modifyitems(items):
    for item in items:
        if BROWSER_TESTS in item.path.parents:
            item.add_marker(pytest.mark.slow)
    items.sort(key=lambda item: item.path.name == "test_what_was_checked.py")  # it audits the rest


class ByLesson(LoadScopeScheduling):
    """All the tests of a lesson and its sheet go to one worker, which then runs each only once."""

    def _split_scope(self, nodeid):
        if nodeid.startswith(("tests/browser/test_site_saving", "tests/browser/test_site_typing")):
            return "the small sites"
        if nodeid.startswith("tests/browser/test_site"):
            return "the site"  # which is built once
        if nodeid.startswith("tests/lessons/test_decks"):
            return "the decks"
        if nodeid.startswith("tests/data/form/"):
            nodeid = "tests/lessons/test_your_own_data.py"
        from support.lessons import LESSONS  # it loads numpy, which must see the setting above

        if nodeid.startswith("tests/lessons/") or "test_sheets" in nodeid:
            for number, path in LESSONS.items():
                if re.search(rf"(?i:test_){path.stem[3:]}|\[{number}", nodeid):
                    return f"lesson {number}"
        return super()._split_scope(nodeid)


def pytest_xdist_make_scheduler(config, log):
    return ByLesson(config, log)
