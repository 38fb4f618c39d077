"""The scoring page's server, beside the tables and other runs. See also tests/browser."""

import http.client
import json
import os
import random
import re
import signal
import subprocess
import sys
from urllib.parse import quote, urlsplit

import pytest
from bs4 import BeautifulSoup

from bayeslab_tools.marking import scoring
from support.marking import mark, page_text, read_table, refusal, type_in, update
from support.scoring import hand_in_essays, in_the_table, marked_class, serving


def request(url, body=None):
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc)
    connection.request("GET" if body is None else "POST", f"{parts.path}?{parts.query}", body)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


class Tab:
    def __init__(self, url):
        self.page = BeautifulSoup(request(url)[1], "html.parser")
        self.url = f"{url}?question={quote(self.page.body['data-question'])}"
        self.answers = {each.span.text[3:]: each for each in self.page.select("section")}

    def edit(self, student, value, was=None, field="score"):
        section = self.answers[student]
        was = section.input["value"] if was is None else was
        key, seen = section["data-key"], section["data-seen"]
        return {"key": key, "seen": seen, "field": field, "value": value, "was": was}

    def type(self, *arguments, **options):
        """Why it was refused, or ""."""
        status, text = request(self.url, json.dumps([self.edit(*arguments, **options)]))
        return json.loads(text)["refused"][0] if status == 200 else text


@pytest.fixture
def out(course):
    return marked_class(course)


@pytest.fixture
def server(out):
    with serving(out) as running:
        yield running


def test_a_score_and_a_comment_reach_the_totals_and_the_feedback(out, server):
    tab = Tab(server.url)
    assert set(tab.answers) == {"ann", "ben", "cho"} and not tab.page.main.script
    assert tab.type("ann", "2,5") == tab.type("ann", "=Good <b>.\nSee 2.", field="comment") == ""
    server.publish()
    assert {row["student"]: row["total"] for row in read_table(out / "marks.csv")}["ann"] == "2.5"
    update(out)
    assert "=Good <b>. See 2." in page_text(out / "feedback/ann.html")
    assert Tab(server.url).answers["ann"].textarea.text == "=Good <b>.\nSee 2."


@pytest.mark.parametrize("score", ["4", "-1", "nan", "two"])
def test_a_bad_score_changes_nothing(out, server, score):
    tab = Tab(server.url)
    assert tab.type("ann", "1") == ""
    assert re.fullmatch(r"Not saved: .*The saved score is 1\.", tab.type("ann", score, was="1"))
    update(out)
    assert in_the_table(out) == {"ann": "1"}


def test_nothing_is_served_or_saved_without_the_token(out, server):
    tab, before = Tab(server.url), (out / "record.json").read_bytes()
    assert server.server_address[0] == "127.0.0.1"
    for token in ("", "wrong", server.token[:-1], f"{server.token}/..", "%C3%A9"):
        url = tab.url.replace(server.token, token)
        for body in (None, json.dumps([tab.edit("ann", "1")])):
            status, text = request(url, body)
            assert status == 403 and server.token not in text
    assert request(f"{server.url}../record.json")[0] == request(f"{server.url}view.py")[0] == 403
    odd = [tab.edit("ann", 1), tab.edit("ann", "1", field="override"), tab.edit("ann", "\ud800"), 3]
    for body in ("{", *(json.dumps([each]) for each in odd)):
        assert request(tab.url, body)[0] == 400
    assert (out / "record.json").read_bytes() == before


def test_a_stale_tab_does_not_replace_a_newer_score_unasked(out, server):
    tab = Tab(server.url)
    type_in(out / "written.csv", {"ann": {"score": "2"}})
    assert "changed to “2” elsewhere" in tab.type("ann", "3")
    assert tab.type("ann", "3", was="2") == ""
    update(out)  # the table still says 2, but that is old news
    assert in_the_table(out) == {"ann": "3"}


def test_no_mark_is_lost_whichever_is_used_second(out, server):
    """A spreadsheet stays open on its own copy, and saves all of it each time."""
    rng, expected, table = random.Random(0), {}, out / "written.csv"
    open_copy = table.read_bytes()
    for step in range(1, 31):
        student, score = rng.choice(["ann", "ben", "cho"]), f"{step / 10:g}"
        action = rng.choice(["page", "page", "table", "table", "publish", "run", "reopen"])
        if action == "page":
            assert Tab(server.url).type(student, score) == ""
            expected[student] = score
        elif action == "table":
            table.write_bytes(open_copy)
            type_in(table, {student: {"score": score}})
            open_copy, expected[student] = table.read_bytes(), score
        elif action == "reopen":
            open_copy = table.read_bytes()
        elif action == "run":
            update(out)
        else:
            server.publish()
        shown = {name: each.input["value"] for name, each in Tab(server.url).answers.items()}
        assert {name: score for name, score in shown.items() if score} == expected, step
    update(out)
    assert in_the_table(out) == expected


def test_it_respects_the_lock_and_lets_a_resubmission_in(out, server):
    tab = Tab(server.url)
    with scoring.opened(out):
        assert "is using" in tab.type("ann", "1")
    mark(hand_in_essays(out.parent / "late", {"ann": "A new answer.", "eve": "Mine."}), out)
    assert tab.type("ann", "1") == tab.type("ben", "2") == ""
    server.publish()
    assert in_the_table(out) == {"ann": "1", "ben": "2"}
    reviews = in_the_table(out, "review")
    assert reviews == {"ann": "changed since it was marked", "cho": "to mark", "eve": "to mark"}


def test_names_in_the_paths_of_files_are_hidden_too(course):
    hand_in_essays(course / "class/ann", {"one": "First.", "two": "Second."})
    hand_in_essays(course / "class", {"ben": "Mine."})
    (course / "class/ann/essay.pdf").write_bytes(b"%PDF")
    mark(course / "class", course / "marks", "--layout", "folders")
    with serving(course / "marks") as server:
        page = Tab(server.url).page.main
    assert "ann/essay.pdf" in page.text
    for name in page.select(".name"):
        name.decompose()
    assert "Second." in page.text and not re.search(r"\b(ann|ben)\b", page.text)


def test_with_no_written_answer_it_says_so(course, capsys):
    source = hand_in_essays(course / "class", {"dev": ""})
    assert "no written answers" in refusal(capsys, source, "--out", "marks", "--score")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it sends SIGINT")
def test_the_command_serves_the_page_and_writes_the_tables_at_ctrl_c(out):
    command = [sys.executable, "-m", "bayeslab", "mark", "--out", out, "--score"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | {"BROWSER": "true"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        try:
            url = next(line.split()[-1] for line in run.stdout if "http://" in line)
            assert Tab(url).type("cho", "0") == ""
        finally:
            run.send_signal(signal.SIGINT)
        assert "The scores are saved" in run.stdout.read()
    assert (run.returncode, in_the_table(out)) == (0, {"cho": "0"})
