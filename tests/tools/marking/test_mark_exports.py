"""Reading folders and zips, and recognising the sheets in them."""

import json
import subprocess
import sys
import unicodedata
import zipfile

import pytest

from bayeslab_tools import zips
from bayeslab_tools.errors import CourseError
from bayeslab_tools.marking import schemes
from bayeslab_tools.marking.intake import download, submissions, uploads
from support.marking import (
    FILE,
    NOTEBOOKS,
    SHEET,
    blank_sheet,
    cell,
    filled,
    hand_in,
    solutions_in,
    zipped,
)


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    return schemes.in_folder(solutions_in(tmp_path_factory.mktemp("course")))


@pytest.fixture
def gather(known, tmp_path):
    return lambda source: submissions.gather(source, tmp_path / "out", known)[0]


def top(file):
    return file.parts[0]


def test_a_sheet_is_recognised_by_any_one_clue(gather, tmp_path):
    stripped = {"cells": [cell(c["source"], c["cell_type"]) for c in filled()["cells"]]}
    files = {
        "functions/x.ipynb": stripped,
        "metadata/x.ipynb": blank_sheet() | {"cells": []},
        f"name/{FILE}": {"cells": []},
        "damaged/x.ipynb": b"<<<<<<< HEAD" + json.dumps(blank_sheet()).encode(),
        "nothing/x.ipynb": {"cells": [cell("def letters(): pass")]},
    }
    found = {top(each): each.sheet for each in gather(hand_in(tmp_path / "in", files))}
    assert found == {name.split("/")[0]: SHEET for name in files} | {"nothing": None}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_notebook_saved_by_a_text_editor(gather, tmp_path, encoding):
    text = json.dumps({"cells": [cell("café", "markdown")]}, ensure_ascii=False, indent=1)
    (found,) = gather(hand_in(tmp_path, {FILE: text.replace("\n", "\r\n").encode(encoding)}))
    assert found.cells[0].source == "café"


def test_a_students_own_zip_is_opened_and_its_faults_are_theirs(gather, tmp_path):
    files = {
        "ann/work.zip": zipped({f"work/{FILE}": filled(), f"__MACOSX/._{FILE}": b""}),
        "bo/work.zip": b"PK broken",
        "cy/work.zip": zipped({FILE: bytes(uploads.MOST_FILE_BYTES + 1)}),
        "di/work.zip": zipped({FILE: filled()}, zipfile.ZIP_BZIP2),
    }
    found = gather(hand_in(tmp_path, {"in.zip": zipped(files)}) / "in.zip")
    assert {top(each): each.trouble and each.trouble[0] for each in found} == {
        "ann": None,
        "bo": "corrupt file",
        "cy": "too large",
        "di": "corrupt file",
    }


@pytest.mark.parametrize("name", ["work.json", f"{FILE} (1).json", "work.txt", "WORK.JSON"])
def test_a_notebook_saved_under_another_suffix(gather, tmp_path, name):
    files = {
        f"ann/{name}": filled(),
        "ann/settings.json": {"cells": 3},
        f"bo/{name}": json.dumps(filled()).encode()[:-5000],
    }
    found = {each.file: each for each in gather(hand_in(tmp_path / "in", files))}
    assert found[f"ann/{name}"].sheet == SHEET and not found["ann/settings.json"].is_notebook
    assert found[f"bo/{name}"].trouble[0] == "corrupt file"
    assert gather(tmp_path / "in/ann" / name)[0].can_be_marked


@pytest.mark.parametrize(
    "stored",
    [
        unicodedata.normalize("NFD", "Søren Müller-Peña").encode(),
        "Søren Müller-Peña".encode("cp850"),
    ],
    ids=["macOS", "Windows"],
)
def test_a_zip_that_does_not_say_how_its_names_are_encoded(gather, tmp_path, stored):
    stand_in = "x" * len(stored)  # Python itself would mark the name as UTF-8
    content = zipped({f"{stand_in}/{FILE}": b"{}"}).replace(stand_in.encode(), stored)
    (found,) = gather(hand_in(tmp_path, {"in.zip": content}) / "in.zip")
    assert top(found) == "Søren Müller-Peña"


def test_the_names_that_sheets_had_in_version_0_2(tmp_path):
    now = {
        "08_bayes_risk": "07_bayes_risk",
        "11_coins_and_conjugate_priors": "08_coins_and_conjugate_priors",
        "07_evidence_and_prediction": "11_evidence_and_occams_razor",
    }
    known = [schemes.Scheme(NOTEBOOKS / "solutions" / f"{name}.ipynb") for name in now.values()]
    files, expected = {}, {}
    for student, (old, new) in zip(["ann", "bo", "cy"], now.items()):
        metadata = {"bayeslab": {"format": 1, "sheet": old}}
        files[f"{student}.ipynb"] = {"cells": [], "metadata": metadata}
        files[f"di_exercises_{old}.ipynb"] = b"damaged"
        expected[f"{student}.ipynb"] = student, new
        expected[f"di_exercises_{old}.ipynb"] = "di", new
    claims = download.read(hand_in(tmp_path, files), known, out=tmp_path / "out").claims
    assert {c.file.file: (c.owners[0].name, c.file.sheet) for c in claims} == expected


def test_intake_loads_no_later_stage():
    code = "import sys, bayeslab_tools.marking.intake.download; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    stages = {name.split(".")[2] for name in loaded if name.startswith("bayeslab_tools.marking.")}
    assert "intake" in stages and stages <= {"intake", "schemes", "console"}


def test_a_zip_writes_nothing(gather, tmp_path):
    names = [f"../ann/{FILE}", f"/bo/{FILE}", f"..\\..\\cy\\{FILE}"]
    source = hand_in(tmp_path, {"deep/in.zip": zipped(dict.fromkeys(names, filled()))})
    assert sorted(top(each) for each in gather(source / "deep/in.zip")) == ["ann", "bo", "cy"]
    assert [path.name for path in tmp_path.rglob("*")] == ["deep", "in.zip"]


def test_a_zip_past_the_limit_is_refused_unread(gather, tmp_path):
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        archive.writestr(f"ann/{FILE}", b"{}")
        archive.infolist()[0].file_size = zips.MOST_BYTES + 1
    with pytest.raises(CourseError, match="too large.*limits are 1,000 MB"):
        gather(tmp_path / "in.zip")


def test_zips_inside_a_zip_count_towards_its_limit(gather, tmp_path, monkeypatch):
    monkeypatch.setattr(zips, "MOST_BYTES", 100_000)
    files = {f"{name}.zip": zipped({FILE: b" " * 60_000}) for name in ("ann", "bo")}
    with pytest.raises(CourseError, match="too large"):
        gather(hand_in(tmp_path, {"in.zip": zipped(files)}) / "in.zip")


def test_one_damaged_member_spares_the_rest(gather, tmp_path):
    content = zipped({f"ann/{FILE}": b"0123456789", f"bo/{FILE}": filled()}, zipfile.ZIP_STORED)
    hand_in(tmp_path, {"in.zip": content.replace(b"0123456789", b"9876543210", 1)})
    assert [bool(each.trouble) for each in gather(tmp_path / "in.zip")] == [True, False]


def test_damage_anywhere_in_a_zip_is_reported_plainly(gather, tmp_path):
    content = zipped({f"ann/{FILE}": {"cells": [cell("x = 1")]}, f"bo/{FILE}": {"cells": []}})
    outcomes = set()
    for position in range(len(content)):
        damaged = bytearray(content)
        damaged[position] ^= 0xFF
        (tmp_path / "in.zip").write_bytes(damaged)
        try:
            outcomes.add(any(each.trouble for each in gather(tmp_path / "in.zip")))
        except CourseError:
            outcomes.add("refused")
    assert outcomes == {True, False, "refused"}


def test_a_link_back_to_the_top_is_not_followed_for_ever(gather, tmp_path):
    source = hand_in(tmp_path / "in", {f"ann/{FILE}": filled()})
    try:
        (source / "ann" / "up").symlink_to(source)
    except OSError:
        pytest.skip("links need a privilege here")
    assert [each.file for each in gather(source)] == [f"ann/{FILE}"]
