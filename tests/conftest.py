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


class ByLesson(LoadScopeScheduling):
    """All the tests of a lesson and its sheet go to one worker, which then runs each only once."""

    def _split_scope(self, nodeid):
        if nodeid.startswith(("tests/browser/test_site", "tests/tools/website/")):
            return "the site"  # which is built once
        if nodeid.startswith("tests/data/form/"):
            return "lesson 10"
        number = re.match(r"tests/(?:lessons/.*?lesson_?|.*test_sheets.*\[)(\d\d)", nodeid, re.I)
        return f"lesson {number[1]}" if number else super()._split_scope(nodeid)


def pytest_xdist_make_scheduler(config, log):
    return ByLesson(config, log)
