import contextlib
import io
import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

from bayeslab_tools.cli import main
from support import jupyterlab_driver, lite_driver, site_driver
from support.lessons import NOTEBOOKS


@pytest.fixture(scope="session")
def browser():
    if not (jupyterlab_driver.CHROMIUM and find_spec("playwright")):
        reason = "the browser tests need Playwright, and Chromium on PATH"
        (pytest.fail if os.environ.get("BAYESLAB_REQUIRE_BROWSER") else pytest.skip)(reason)
    with jupyterlab_driver.chromium() as chromium:
        yield chromium


@pytest.fixture(scope="session")
def lab(browser, tmp_path_factory):
    """`with lab.open(browser, "01_bayes_rule.ipynb") as tab:` gives a `jupyterlab_driver.Tab`."""
    with jupyterlab_driver.Server(tmp_path_factory.mktemp("lab"), NOTEBOOKS) as server:
        yield server


@pytest.fixture(scope="session")
def site(browser, tmp_path_factory):
    """The whole website, with solutions, unless BAYESLAB_SITE names a build to test."""
    if given := os.environ.get("BAYESLAB_SITE"):
        return Path(given).resolve()
    return publish(tmp_path_factory.mktemp("site") / "our course", "--solutions")


@pytest.fixture(scope="session")
def small_sites(browser, tmp_path_factory):
    """A small course's site, and its site after renumbering. Each was built in a new folder."""
    sites = []
    for renamed in (False, True):
        home = tmp_path_factory.mktemp("small")
        course = lite_driver.small_course(home / "notebooks", renamed)
        sites.append(publish(home / "course", "--notebooks", str(course)))
    return sites


def publish(out, *options):
    if not (shutil.which("npm") and find_spec("myst_nb")):
        reason = "the site's tests need npm, and the `site` extra"
        (pytest.fail if os.environ.get("BAYESLAB_REQUIRE_BROWSER") else pytest.skip)(reason)
    with contextlib.redirect_stderr(io.StringIO()) as warnings:
        status = main(["publish", "--out", str(out), *options])
    assert (status, warnings.getvalue()) == (0, "")
    return out


@pytest.fixture
def server(site):
    with site_driver.serve(site) as running:
        yield running


@pytest.fixture
def student(browser, small_sites):
    """A new browser profile, and the small site's server. Python is held back, to save time."""
    with (
        site_driver.serve(small_sites[0]) as server,
        site_driver.confined(browser, server.home, "desktop") as (context, _),
    ):
        server.broken.append("/_python/")
        yield context, server
