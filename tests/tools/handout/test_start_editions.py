"""`bayeslab start --from`, `--lessons` and `--update`, and a copy that was cut short."""

import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest

from bayeslab_tools import notebook_files, start, zips
from bayeslab_tools.cli import main
from bayeslab_tools.handout import copy_record
from support.copies import listed_under, save, snapshot

WEEKS = ["00_zero.ipynb", "01_one.ipynb", "exercises/01_one.ipynb", "data/größe.csv"]
SECRETS = ["private/solutions/20_exam.ipynb", "private/21_draft.ipynb", "data/Private/key.csv"]


@pytest.fixture
def edition(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [*WEEKS, "solutions/01_one.ipynb"]:
        save(Path("edition", name), f"# {name}", "print('teh typo')")
    copy_record.CopyRecord(is_handout=True).save(Path("edition"))  # with solutions put in by hand
    return Path("edition")


@pytest.fixture
def secrets(edition):
    for name in SECRETS:
        save(edition / name, f"# {name}")


@pytest.fixture
def copy(edition, capsys):
    def run(*words, status=0):
        assert main(["start", "mine", "--copy-only", *map(str, words)]) == status
        said = capsys.readouterr()
        return said.err if status else said.out

    return run


def handed_out(edition, *more):
    return {name: (edition / name).read_bytes() for name in [*WEEKS, *more]}


def fix_typos(edition):
    for name, content in snapshot(edition).items():
        (edition / name).write_bytes(content.replace(b"teh", b"the"))


def zipped(folder, spell=str, clutter=()):
    with zipfile.ZipFile("week 1.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in [*snapshot(folder).items(), *((name, b"") for name in clutter)]:
            archive.writestr(spell(name), content)
    return Path("week 1.zip")


def test_a_copy_has_the_weeks_so_far_and_remembers_where_to_get_more(edition, copy, monkeypatch):
    copy("--from", edition)
    assert snapshot(Path("mine")) == handed_out(edition)
    save(edition / "02_two.ipynb", "week two")
    monkeypatch.chdir("mine")
    assert main(["start", "--copy-only"]) == 0
    assert snapshot(Path()) == handed_out(".." / edition, "02_two.ipynb")


@pytest.mark.parametrize(
    ("spell", "clutter"),
    [
        (str, []),
        ("./{}".format, []),
        ("My course/{}".format, ["", "exercises/", "data/.DS_Store", "../__MACOSX/._01_a.ipynb"]),
        (lambda name: f"course/{name}".replace("/", "\\"), ["data/", "data/Thumbs.db"]),
        (lambda name: name.replace("ö", "o\u0308"), ["__MACOSX/01_one.ipynb"]),
        ("course-main/notebooks/{}".format, []),
    ],
    ids=["flat", "dotted", "Finder", "PowerShell", "decomposed", "GitHub"],
)
@pytest.mark.usefixtures("secrets")
def test_a_zip_gives_the_same_as_its_folder_and_nothing_private(edition, copy, spell, clutter):
    source = zipped(edition, lambda name: name[3:] if name[:3] == "../" else spell(name), clutter)
    copy(f"--from={source}", "--solutions")
    assert snapshot(Path("mine")) == handed_out(edition, "solutions/01_one.ipynb")


def test_a_clone_is_searched_for_its_notebooks(edition, copy):
    for place in ("notebooks", "site", "tests/released"):
        shutil.copytree(edition, f"clone/{place}")
    save(Path("clone/site/05_stale.ipynb"))
    copy("--from", "clone", "--solutions")
    assert snapshot(Path("mine")) == handed_out(edition, "solutions/01_one.ipynb")


def test_chosen_lessons_stay_chosen_until_others_are(edition, copy):
    for name in ("02_two.ipynb", "exercises/02_two.ipynb", "11_extra.ipynb"):
        save(edition / name)
    copy("--from", edition, "--lessons", "0-01, 11")
    copy("--update")
    assert snapshot(Path("mine")) == handed_out(edition, "11_extra.ipynb")
    added = listed_under("Added", copy("--lessons=0-2"))
    assert added == ["02_two.ipynb", "exercises/02_two.ipynb"]


def test_files_that_would_be_missed_are_named(edition, copy):
    for name in ("week 2.ipynb", "helper.py", "exercises/2_two.ipynb", ".DS_Store"):
        save(edition / name)
    (edition / "course.toml").write_text('title = "Mine"')
    missed = listed_under("Not copied", copy("--from", edition))
    assert missed == ["helper.py", "week 2.ipynb", "exercises/2_two.ipynb"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--update", "there is no copy to update"),
        ("--from nowhere", "there is no folder or zip"),
        ("--from edition/01_one.ipynb", "not a folder or a readable zip"),
        ("--from edition/data", "there are no lessons"),
        ("--from .", "has lessons in edition and second"),
        ("--from edition/private", "is private"),
        ("--from edition/private/solutions", "is private"),
        ("--from edition --lessons 3-1", "numbers and ranges"),
        ("--from edition --lessons all", "numbers and ranges"),
        ("--from edition --lessons 7", "no lesson among 7"),
    ],
)
@pytest.mark.usefixtures("secrets")
def test_a_slip_is_named_and_nothing_is_made(edition, copy, words, message):
    shutil.copytree(edition, "second")
    assert message in copy(*words.split(), status=1)
    assert not Path("mine").exists()


def test_a_bad_zip_changes_nothing_and_is_not_remembered(edition, copy, monkeypatch):
    copy("--from", edition)
    fix_typos(edition)
    before, source = snapshot(Path("mine")), zipped(edition)
    with monkeypatch.context() as patch:
        patch.setattr(zips, "MOST_BYTES", 100)
        assert "too much for a course" in copy("--from", source, "--update", status=1)
    source.write_bytes(source.read_bytes()[:-30])  # a download that stopped
    assert "readable zip" in copy("--from", source, "--update", status=1)
    assert "the source itself" in copy("--from", "mine", status=1)
    assert snapshot(Path("mine")) == before
    assert "Updated" in copy("--update")


def test_a_copy_opens_without_its_source_and_takes_nothing_else(edition, copy, monkeypatch, capsys):
    copy("--from", edition)
    before, opened = snapshot(Path("mine")), []
    edition.rename("moved")
    monkeypatch.setattr(start, "_open_lab", lambda folder, first, _: opened.append(first.name))
    assert main(["start", "mine"]) == 0
    assert "is not there now" in capsys.readouterr().out
    assert opened == ["00_zero.ipynb"] and snapshot(Path("mine")) == before
    assert "give its new place as --from" in copy("--update", status=1)
    assert "nothing was updated" in copy("--update", "--from", "moved")


def test_only_update_replaces_and_it_needs_no_more_words(edition, copy):
    copy("--from", edition, "--solutions")
    before = snapshot(Path("mine"))
    fix_typos(edition)
    assert "add --update" in copy()
    assert snapshot(Path("mine")) == before
    assert sorted(listed_under("Updated", copy("--update"))) == sorted(before)
    assert snapshot(Path("mine")) == handed_out(edition, "solutions/01_one.ipynb") != before


def test_update_leaves_what_it_cannot_merge(edition, copy, capsys):
    copy("--from", edition, "--solutions")
    Path("mine/data/größe.csv").write_text("my rows")
    Path("mine/exercises/01_one.ipynb").write_text("<<<<<<< not a notebook")
    before = snapshot(Path("mine"))
    fix_typos(edition)
    (edition / "00_zero.ipynb").unlink()
    for name in ("01_one.ipynb", "02_two.ipynb", "solutions/01_one.ipynb"):
        (edition / name).write_text('{"cells": [')
    assert main(["start", "mine", "--update", "--copy-only"]) == 1
    report, errors = capsys.readouterr()
    assert snapshot(Path("mine")) == before
    assert len(listed_under("have edited yours", report)) == 2
    assert errors.count("is not a notebook") == 3
    assert listed_under("No longer", report) == ["00_zero.ipynb"]


def change(path, position, **changes):
    notebook = nbformat.read(path, 4)
    notebook.cells[position].update(changes)
    nbformat.write(notebook, path)


def sources(path):
    return [cell.source for cell in notebook_files.read(Path(path)).cells]


def test_work_is_carried_through_one_correction_after_another(edition, copy):
    copy("--from", edition)
    mine = Path("mine/01_one.ipynb")
    change(mine, 0, source="prevalence = 0.2")
    for number, correction in enumerate(["second", "third"], start=1):
        old = mine.read_bytes()
        change(edition / mine.name, 1, source=correction)
        assert f"your old file is 01_one.edited-{number}.ipynb" in copy("--update")
        assert mine.with_suffix(f".edited-{number}.ipynb").read_bytes() == old
        assert sources(mine) == ["prevalence = 0.2", correction]
        after = snapshot(mine.parent)
        assert "nothing was updated" in copy("--update") and snapshot(mine.parent) == after


def test_an_open_tab_that_saves_over_an_update_does_not_lose_it(edition, copy):
    copy("--from", edition)
    change("mine/01_one.ipynb", 0, source="mine")
    tabs = snapshot(Path("mine"))
    fix_typos(edition)
    copy("--update")
    for name in WEEKS[:2]:
        Path("mine", name).write_bytes(tabs[name])
    assert listed_under("Updated:", copy("--update")) == ["00_zero.ipynb"]
    assert sources("mine/01_one.ipynb") == ["mine", "print('the typo')"]


def test_where_a_slide_begins_is_work_too(edition, copy):
    copy("--from", edition)
    change("mine/01_one.ipynb", 0, metadata={"slideshow": {"slide_type": "slide"}})
    fix_typos(edition)
    copy("--update")
    first, second = nbformat.read("mine/01_one.ipynb", 4).cells
    assert first.metadata.slideshow.slide_type == "slide" and "the typo" in second.source


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.99])
@pytest.mark.parametrize("is_upgraded", [False, True])
def test_what_the_first_release_left_half_written_is_repaired(edition, copy, share, is_upgraded):
    halves = {n: each[: int(share * len(each))] for n, each in handed_out(edition).items()}
    del halves["00_zero.ipynb"], halves["exercises/01_one.ipynb"]
    Path("mine/data").mkdir(parents=True)
    for name, half in halves.items():
        Path("mine", name).write_bytes(half)
    if is_upgraded:
        save(edition / "01_one.ipynb", "a new edition")
    assert len(listed_under("Cut short", copy("--from", edition))) == 2
    assert handed_out(Path("mine")) == handed_out(edition)
    if share:  # it might have been somebody's shorter table
        assert Path("mine/data/größe.edited-1.csv").read_bytes() == halves["data/größe.csv"]


def test_a_table_with_its_last_rows_deleted_is_not_repaired(edition, copy):
    copy("--from", edition)
    table = Path("mine/data/größe.csv")
    table.write_bytes(table.read_bytes()[:20])
    assert listed_under("Changed by you", copy("--update")) == ["data/größe.csv"]
    assert len(table.read_bytes()) == 20


# The command, but for a SIGKILL half-way through writing each file in turn, in a child of its own.
KILLER = """
import itertools, os, pathlib, shutil, signal, sys
from bayeslab_tools import start
from bayeslab_tools.cli import main

def write_bytes(path, content, written=itertools.count(), write=pathlib.Path.write_bytes):
    if next(written) == fatal:
        write(path, content[: len(content) // 2])
        os.kill(os.getpid(), signal.SIGKILL)
    return write(path, content)

pathlib.Path.write_bytes = write_bytes
for fatal in itertools.count():
    shutil.copytree("mine", f"killed/{fatal}")
    if not os.fork():
        os._exit(main(["start", f"killed/{fatal}", "--copy-only", *sys.argv[1:]]))
    if os.waitstatus_to_exitcode(os.wait()[1]) != -signal.SIGKILL:
        break
"""


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="it forks and kills")
@pytest.mark.parametrize("words", [["--from", "edition"], ["--update"]], ids=" ".join)
def test_a_kill_at_any_write_is_repaired_by_the_next_run(edition, copy, words):
    Path("mine").mkdir()
    if words == ["--update"]:
        copy("--from", edition)
        change("mine/01_one.ipynb", 0, source="my work")
        fix_typos(edition)
    subprocess.run([sys.executable, "-c", KILLER, *words], check=True, capture_output=True)
    copy(*words)
    wanted = handed_out(Path("mine"))
    assert len(list(Path("killed").rglob("*.tmp"))) >= len(WEEKS) + 3
    for folder in Path("killed").iterdir():
        is_remembered = (folder / copy_record.NAME).exists() and words[0] == "--from"
        assert main(["start", str(folder), "--copy-only", *([] if is_remembered else words)]) == 0
        assert {n: c for n, c in snapshot(folder).items() if ".edited-" not in n} == wanted
