"""Keeping the course for use with no network. Most cases use a tiny site, written here."""

import contextlib
import json
import random
import shutil
import threading
from urllib.parse import unquote, urlsplit

import pytest

from bayeslab_tools.website import offline
from support import lite_driver
from support.answering import answer
from support.jupyterlab_driver import PANEL, LiveExplorer
from support.site_driver import PATIENCE, serious_findings, serve

PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>{name}</title>
<link rel="icon" href="data:,"><script defer src="{up}_static/offline.js"></script>
<script src="{up}_static/app.js"></script><main><h1>{name} {version}</h1>{more}</main>"""
LATER = "fetch(new URL('data/my notes.txt', home)).then(response => response.text())"
STORED = """async () => {
    const all = [];
    for (const name of await caches.keys()) all.push(...await (await caches.open(name)).keys());
    return all.map(request => decodeURIComponent(new URL(request.url).pathname));
}"""


def publish(site, version, solutions=True, ballast=b"the same in every version"):
    shutil.rmtree(site, ignore_errors=True)
    pages = {"index.html": '<div id="keep-offline"></div>', "01.html": ""}
    pages["lectures/01.html"] = "<!-- data/my notes.txt -->"
    if solutions:
        pages |= {"solutions/01.html": "", "lectures/02.html": ""}
    files = {
        name: PAGE.format(name=name, version=version, up="../" * name.count("/"), more=more)
        for name, more in pages.items()
    }
    home = "window.home = new URL('..', document.currentScript.src)"
    files |= {"_static/app.js": f"window.version = {version}; {home}", ".nojekyll": ""}
    files |= {"data/my notes.txt": f"notes {version}", "_static/ballast": ballast}
    for name, content in files.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    offline.write_script(site)
    offline.finish(site)
    return site


@contextlib.contextmanager
def no_network(server, hangs=False):
    """At the server, since a browser's own switch does not reach every service worker."""
    is_back = threading.Event()
    server.verify_request = lambda *_: hangs and is_back.wait()
    try:
        yield
    finally:
        del server.verify_request
        is_back.set()


class Reader:
    def __init__(self, context, home):
        self.context, self.home = context, home

    def open(self, name="index.html"):
        page = self.context.new_page()
        page.goto(f"{self.home}/{name}")
        return page

    def keep(self):
        page = self.open()
        press(page, "Keep the course")
        says(page, "The course is kept")
        return page

    def versions(self, name):
        with self.open(name) as page:
            return versions_in(page)


def press(page, name):
    page.locator(".keep-offline").get_by_role("button", name=name).click()


def says(page, words):
    page.locator(".keep-offline").get_by_text(words).wait_for()


def versions_in(page):
    """Those of the page, of its script, and of a file that it fetches now."""
    texts = [page.inner_text("h1"), str(page.evaluate("version")), page.evaluate(LATER)]
    return {int(text.split()[-1]) for text in texts}


def downloads(server):
    paths = (urlsplit(path) for path, code in server.served if "?keep=" in path and code == 200)
    return sorted(unquote(each.path).split("/", 2)[2] for each in paths if "_offl" not in each.path)


@pytest.fixture
def tiny(browser, tmp_path):
    site = publish(tmp_path / "a course", 1)
    with serve(site) as server, browser.new_context(has_touch=True) as context:
        context.set_default_timeout(60_000)
        yield Reader(context, server.home), server, site


def test_one_press_keeps_every_file_and_another_removes_them(tiny):
    reader, server, site = tiny
    publish(site, 1, ballast=bytes(3_000_000))
    page, second = reader.open(), reader.open()
    says(page, "Keep the course (3 MB)")
    assert page.evaluate(STORED) == [] and downloads(server) == []
    press(page, "Keep the course")
    says(second, "The course is kept in this browser (3 MB)")
    assert serious_findings(page) == []
    with no_network(server):
        assert versions_in(page) == {1}  # it was open before the press
        assert reader.versions("solutions/01.html#top") == reader.versions("?q=x") == {1}
        assert "not in the copy" in reader.open("nowhere.html").inner_text("main")
        page.reload()
        says(page, "The course is kept")
    press(page, "Remove the copy")
    says(second, "Keep the course (3 MB)")
    assert page.evaluate(STORED) == []
    assert page.evaluate("navigator.serviceWorker.getRegistrations().then(all => all.length)") == 0


def test_a_new_publication_arrives_whole_and_an_open_tab_keeps_its_own(tiny):
    reader, server, site = tiny
    front, old_tab = reader.keep(), reader.context.new_page()
    with old_tab.expect_response("**/edition.json") as asked:  # or it might find the new one itself
        old_tab.goto(f"{server.home}/01.html")
    asked.value.finished()
    publish(site, 2, solutions=False)
    server.served.clear()
    front.reload()
    says(front, "There is a new version")
    says(old_tab, "There is a new version")
    changed = ["01.html", "_static/app.js", "data/my notes.txt", "index.html", "lectures/01.html"]
    assert downloads(server) == changed
    assert not any("solutions" in path for path in front.evaluate(STORED))
    assert reader.open("solutions/01.html").title() == "Error response"
    with no_network(server):
        assert (versions_in(old_tab), reader.versions("01.html")) == ({1}, {2})
        with old_tab.expect_navigation():
            press(old_tab, "Reload to see it")
        assert versions_in(old_tab) == {2}
    front.close()
    page = reader.open()
    while sum(path.endswith("app.js") for path in page.evaluate(STORED)) > 1:
        page.evaluate("dispatchEvent(new Event('online'))")  # the old files go with the old tabs
        page.wait_for_timeout(200)


def test_an_interrupted_download_goes_on_from_where_it_stopped(tiny):
    reader, server, _ = tiny
    server.broken = ["app.js?keep"]
    page = reader.open()
    press(page, "Keep the course")
    says(page, "The course is not kept yet. The site answered 503 for _static/app.js")
    page.close()
    server.broken = []
    says(reader.open(), "The course is kept")
    assert len(downloads(server)) == len(set(downloads(server))) == 10
    with no_network(server):
        assert reader.versions("01.html") == {1}


def test_a_publication_that_is_half_uploaded_never_shows_as_a_mixture(tiny, tmp_path):
    reader, _, site = tiny
    page, new = reader.keep(), publish(tmp_path / "new", 2)
    late = ["01.html", "_static/app.js", "data/my notes.txt", "index.html"]
    random.Random(0).shuffle(late)
    shutil.copytree(new / "_offline", site / "_offline", dirs_exist_ok=True)
    for name in ["lectures/01.html", "lectures/02.html", "solutions/01.html", *late]:
        if name in late:
            page.reload()
            says(page, "is not the file that it lists")
            assert versions_in(page) == {1}
        shutil.copyfile(new / name, site / name)
    press(page, "Try again")
    says(page, "There is a new version")
    assert reader.versions("01.html") == {2}


def test_a_large_update_waits_for_a_press_but_withdrawn_pages_do_not(tiny):
    reader, server, site = tiny
    reader.keep().close()
    publish(site, 2, solutions=False, ballast=bytes(6_000_000))
    server.served.clear()
    page = reader.open("01.html")
    says(page, "Fetch it (6 MB)")
    assert downloads(server) == [] and versions_in(page) == {1}
    assert not any("solutions" in path for path in page.evaluate(STORED))
    assert serious_findings(page) == []
    press(page, "Fetch it")
    says(page, "Reload to see it")


@pytest.mark.parametrize("is_foreseen", [True, False])
def test_with_no_room_it_says_so_and_leaves_the_room_that_there_was(tiny, is_foreseen):
    reader, server, site = tiny
    publish(site, 1, ballast=random.Random(0).randbytes(3_000_000))
    page = reader.open()
    quota = {"origin": server.home.rpartition("/")[0], "quotaSize": 1_000_000}
    reader.context.new_cdp_session(page).send("Storage.overrideQuotaForOrigin", quota)
    said = json.dumps({"quota": 1_000_000 if is_foreseen else 10**10, "usage": 0})
    page.evaluate(f"void (navigator.storage.estimate = async () => ({said}))")
    press(page, "Keep the course")
    says(page, "no room for it. It needs 13 MB free")
    assert page.evaluate(STORED) == []
    assert (downloads(server) == []) == is_foreseen


def test_where_it_cannot_be_kept_the_page_says_why(tiny):
    reader, _, site = tiny
    says(Reader(reader.context, site.as_uri()).open(), "This copy is in a folder")
    # Loopback counts as secure, so this takes away what plain HTTP does.
    reader.context.add_init_script(
        """delete Navigator.prototype.serviceWorker;
        Object.defineProperty(window, 'isSecureContext', {value: false})"""
    )
    says(reader.open(), "only from a site with HTTPS")


@pytest.mark.parametrize("other_place", ["a course 2", "a course/next year"])
def test_two_sites_on_one_host_do_not_disturb_each_other(tiny, other_place):
    reader, server, site = tiny
    publish(site.parent / other_place, 7)
    other = Reader(reader.context, f"{server.home.rpartition('/')[0]}/{other_place}")
    reader.keep()
    page = other.keep()
    with no_network(server):
        assert (reader.versions("01.html"), other.versions("01.html")) == ({1}, {7})
    press(page, "Remove the copy")
    says(page, "Keep the course")
    with no_network(server):
        assert reader.versions("01.html") == {1}


def test_a_deck_survives_a_reload_and_is_never_stale_while_there_is_a_network(tiny):
    reader, server, site = tiny
    deck = reader.open("lectures/01.html")
    assert deck.evaluate("bayeslabOffline.keepPage()")
    assert reader.open("lectures/02.html").evaluate("bayeslabOffline.keepPage()")
    assert "_static/ballast" not in downloads(server) and "01.html" not in downloads(server)
    with no_network(server):
        deck.reload()
        assert versions_in(deck) == {1} and deck.evaluate("bayeslabOffline.keepPage()")
    publish(site, 2, solutions=False)
    assert reader.open("01.html").inner_text("h1") == "01.html 2"
    deck.reload()
    assert deck.inner_text("h1") == "lectures/01.html 2"
    assert deck.evaluate("bayeslabOffline.keepPage()")
    assert not any("02.html" in path for path in deck.evaluate(STORED))
    with no_network(server, hangs=True):
        deck.reload()
        assert versions_in(deck) == {2}


def test_a_kept_course_does_not_wait_for_a_network_that_hangs(tiny):
    reader, server, _ = tiny
    page = reader.keep()
    with no_network(server, hangs=True):
        page.reload()
        says(page, "The course is kept")
        assert reader.versions("01.html") == {1}


def test_the_whole_course_works_with_no_network_and_a_students_work_is_left_alone(browser, server):
    with browser.new_context(has_touch=True) as context:
        context.set_default_timeout(PATIENCE)
        reader = Reader(context, server.home)
        front = reader.keep()
        decks = [link.get_attribute("href") for link in front.locator("#decks li > a").all()]
        with no_network(server):
            with reader.open("search.html?q=prevalence") as page:
                page.locator("#search-results a").first.click()
                explorer = LiveExplorer(
                    page.locator(".bayeslab:has(.bayeslab-slider ~ .bayeslab-slider)").first
                )
                with explorer.redrawn():
                    explorer.nudge(1)  # which needs Python
            with reader.open("exercises/practice.html") as page:
                page.get_by_role("button", name="Pick all").tap()
                page.get_by_role("button", name="Start").tap()
                page.locator(".dealt form").first.wait_for()
                answer(page.locator(".dealt form").first, rightly=True)
            with reader.open(decks[0]) as page:
                page.wait_for_selector("html.is-drawn .reveal.ready")
            tab = lite_driver.follow_link(context, server.home, "00_start_here.ipynb")
            tab.wait_for_python()
            assert "True" in tab.printed_by("import os; os.path.exists('01_bayes_rule.ipynb')")
            tab.page.evaluate(f"{PANEL}.content.widgets[0].model.sharedModel.setSource('mine')")
            tab.wait_until_saved()
            tab.page.reload()  # now JupyterLite meets a service worker that it did not register
            lite_driver.LiteTab(tab.page).wait_to_show("mine")
            tab.page.close()
            front.reload()
            says(front, "The course is kept")
        work = lite_driver.stored_files(front)
        press(front, "Remove the copy")
        says(front, "Keep the course")
        assert lite_driver.stored_files(front) == work and "00_start_here.ipynb" in work
