"""A notebook gets the modules and data files that its student handed in, and nobody else's."""

import random
from pathlib import Path

import pytest

from bayeslab_tools.marking.intake import beside, download, uploads
from bayeslab_tools.marking.schemes import Scheme
from support.marking import ANSWERS, FILE, FULL, NOTEBOOKS, cell, filled, hand_in, mark, zipped

SCHEMES = [Scheme(NOTEBOOKS / "solutions" / FILE)]
CODE = 'import helpers\nheights = open("data/heights.csv").read()'
# How each layout names a file of the student with this name and number.
LAYOUTS = {
    "moodle": lambda name, n, file: f"{name}_{n}_assignsubmission_file/{file}",
    "flat moodle": lambda name, n, file: f"{name}_{n}_assignsubmission_file_{file}",
    "canvas": lambda name, n, file: f"{name}_{n}_99{n}{len(file)}_{file.replace('.', '-1.')}",
    "blackboard": lambda name, n, file: f"Sheet 1_{name}_attempt_2026-02-03-09-15-59_{file}",
    "brightspace": lambda name, n, file: f"{n}-5 - {name} - Oct 9, 2025 112 PM - {file}",
    "gradescope": lambda name, n, file: f"submission_{n}/{file}",
    "folders": lambda name, n, file: f"{name}/{file.replace('.', ' (1).')}",
    "groups": lambda name, n, file: f"room {'AB'[n % 2]}/{name}/{file}",
    "files": lambda name, n, file: f"{name}_{file}",
    "files, signed at the end": lambda name, n, file: file.replace(".", f" - {name}."),
}


def notebook(code=CODE):
    return {"cells": [cell(code)], "metadata": {"bayeslab": {"sheet": SCHEMES[0].name}}}


def read(source):
    return download.read(source, SCHEMES, out=source / "out")


def notebooks_in(source):
    return {claim.file.file: claim.file for claim in read(source).claims if claim.file.sheet}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_notebook_gets_its_own_files_under_the_names_that_it_uses(tmp_path, layout, seed):
    rng, files, expected = random.Random(seed), {}, {}
    names = ["ann", "ann_lee", "lee", "bo", "cy", "di"]
    for number, name in enumerate(rng.sample(names, len(names)), start=100):
        own = {"helpers.py": f"import more # {name}", "more.py": name, "heights.csv": name}
        own = {file: text.encode() for file, text in own.items() if rng.random() < 0.8}
        handed_in = own | {FILE: notebook()}
        files |= {LAYOUTS[layout](name, number, file): each for file, each in handed_in.items()}
        if "helpers.py" not in own:  # so nothing asks for it
            own.pop("more.py", None)
        expected[LAYOUTS[layout](name, number, FILE)] = own
    source = hand_in(tmp_path, {"in.zip": zipped(files)}) / "in.zip"
    for path, file in notebooks_in(source).items():
        own = expected.pop(path)
        assert set(file.beside.values()) == set(own.values()) and not file.doubts
        for name, content in own.items():
            assert file.beside[name.replace("heights", "data/heights")] == content
    assert not expected


def test_a_students_zip_keeps_its_folders_and_hides_no_library(tmp_path):
    code = 'import json, numpy\nfrom tools.odds import f\nopen(f"runs/{n}.dat")\n%run -i setup'
    used = ["tools/__init__.py", "tools/odds.py", "runs/1.dat", "runs/2.dat", "setup.py"]
    unused = ["old/json.py", "old/numpy.py", "old/__init__.py", "photo.png"]
    files = {f"work/{path}": path.encode() for path in used + unused}
    source = hand_in(tmp_path, {"ann.zip": zipped(files | {f"work/{FILE}": notebook(code)})})
    (file,) = notebooks_in(source).values()
    assert file.beside == {path: path.encode() for path in used}


def test_each_attempt_uses_its_own_module_or_else_the_latest(tmp_path):
    def attempt(day):
        return f"1-5 - Ann - Oct {day}, 2025 112 PM"

    files = {f"{attempt(day)}/{FILE}": notebook() for day in (7, 8, 9)}
    files |= {f"{attempt(day)}/helpers.py": str(day).encode() for day in (7, 8)}
    found = notebooks_in(hand_in(tmp_path, files)).values()
    assert [file.beside["helpers.py"] for file in found] == [b"7", b"8", b"8"]


@pytest.mark.parametrize("name", ["ann", "in"])
def test_one_students_folder_is_not_taken_for_a_class(tmp_path, name):
    code = "import helpers, more, most\nopen('data/heights.csv')"
    paths = ["helpers.py", "more.py", "most.py", "data/heights.csv"]
    hand_in(tmp_path / "in/ann", {FILE: notebook(code)} | dict.fromkeys(paths, b"#"))
    found = read(tmp_path / "in/ann" if name == "ann" else tmp_path / "in")
    assert len({tuple(claim.owners) for claim in found.claims}) == 1
    assert {path for claim in found.claims for path in claim.file.beside} == set(paths)


def test_a_file_with_no_name_on_it_is_given_to_nobody(tmp_path):
    files = {f"ann_{FILE}": notebook(), f"bo_{FILE}": notebook("x = 1"), "helpers.py": b"#"}
    ann, bo = notebooks_in(hand_in(tmp_path, files)).values()
    assert (ann.beside, ann.doubts, bo.beside, bo.doubts) == ({}, [beside.UNSIGNED], {}, [])


def test_asking_for_the_file_of_another_student_or_of_the_lecturer_does_not_get_it(tmp_path):
    code = "import bo_helpers, helpers\nopen('../bo/x.csv'); open('roster.csv')"
    files = {f"ann_{FILE}": notebook(code), "roster.csv": b"all"}
    assert notebooks_in(hand_in(tmp_path, files))[f"ann_{FILE}"].beside == {}
    files = {f"bo_{FILE}": notebook("x = 1"), "bo_helpers.py": b"bo", "bo/x.csv": b"bo"}
    assert notebooks_in(hand_in(tmp_path, files))[f"ann_{FILE}"].beside == {}


def test_a_link_is_not_followed_to_another_file(tmp_path):
    hand_in(tmp_path, {"decoy/heights.csv": b"private", f"in/ann/{FILE}": notebook()})
    try:
        (tmp_path / "in/ann/helpers.py").symlink_to(tmp_path / "decoy/heights.csv")
        (tmp_path / "in/ann/data").symlink_to(tmp_path / "decoy")
    except OSError:
        pytest.skip("links need a privilege here")
    (file,) = notebooks_in(tmp_path / "in").values()
    assert (file.beside, file.doubts) == ({}, [beside.NOT_TAKEN])


@pytest.mark.parametrize(
    ("files", "doubt"),
    [
        ({"heights.csv": bytes(1001)}, beside.NOT_TAKEN),
        ({"heights.csv": bytes(600), "helpers.py": bytes(600)}, beside.NOT_TAKEN),
        ({f"data/{n}.csv": b"" for n in range(beside.MOST_FILES + 1)}, beside.NOT_TAKEN),
        ({"helpers (1).py": b"a = 1", "helpers (2).py": b"a = 2"}, beside.SEVERAL),
    ],
)
def test_what_is_not_certain_is_put_to_the_lecturer(tmp_path, monkeypatch, files, doubt):
    monkeypatch.setattr(uploads, "MOST_BESIDE_BYTES", 1000)
    hand_in(tmp_path / "ann", files | {FILE: notebook()})
    (file,) = notebooks_in(tmp_path).values()
    assert file.doubts == [doubt] and sum(map(len, file.beside.values())) <= 1000


def test_the_module_is_run_and_a_new_one_changes_the_mark(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    work = filled({1: "from helpers import letters"})
    wrong = b"def letters(*_): return [0, 0]"
    for folder, module, score in [("a", wrong, FULL - 1), ("b", ANSWERS[1].encode(), FULL)]:
        files = {f"ann_51_99001_{FILE}": work, "ann_51_99002_helpers-1.py": module}
        assert mark(hand_in(Path(folder), files), Path("out"))["ann"]["score"] == str(score)
    assert mark("a", Path("out"))["ann"]["score"] == str(FULL)  # an old download changes nothing
