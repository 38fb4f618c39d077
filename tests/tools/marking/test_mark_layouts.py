"""Nobody is merged and nobody is lost, however the download is laid out."""

import json
import random
import re
import unicodedata
from pathlib import Path

import pytest

from bayeslab_tools.cli import main
from bayeslab_tools.marking.results import RunResult
from bayeslab_tools.marking.running import batch
from support.marking import FILE, SHEET, cell, hand_in, mark, read_table, refusal, zipped

OUT = Path("out")


@pytest.fixture(autouse=True)
def nothing_runs(course, monkeypatch):
    """A notebook here says which exercises it gets right, so each row shows whose work it has."""

    def examine(cells, scheme, *_):
        kinds = ["correct" if digit == "1" else "wrong" for digit in cells[0].source]
        verdicts = ({"kind": kind, "message": "", "mistake": ""} for kind in kinds)
        return RunResult(dict(zip(scheme.coded, verdicts)))

    monkeypatch.setattr(batch, "examine", examine)


def work(number=0, sheet=SHEET):
    return {"cells": [cell(f"{number:06b}")], "metadata": {"bayeslab": {"sheet": sheet}}}


def number_in(row):
    return int("".join("01"[row[f"exercise_{n}"] != "0"] for n in range(1, 7)), 2)


def download(paths):
    files = {path: work(n) if "ipynb" in path.lower() else b"" for n, path in enumerate(paths)}
    return hand_in(Path(), {"in.zip": zipped(files)}) / "in.zip"


def owners():
    return {row["file"]: row["student"] for row in read_table(OUT / "files.csv")}


BRIGHTSPACE = "10001-500001 - Student A - Oct"
LAYOUTS = {
    "folders": {f"ann/{FILE}": "ann", "bo/week 1/mine.ipynb": "bo"},
    "one student": {f"ann/{FILE}": "ann"},
    "one student, two files": {f"ann/{FILE}": "ann", "ann/homework.ipynb": "ann"},
    "one student, deep": {f"ann/notebooks/{FILE}": "ann"},
    "a student's own names": {
        f"ann/{FILE}": "ann",
        f"ann/{SHEET}_tidied.ipynb": "ann",
        "ann/data/heights.csv": "ann",
        f"bo/bo_{FILE}": "bo",
        f"bo/backup/{FILE}": "bo",
        f"cy/Cy Young - {FILE}": "cy",
    },
    "wrapped folders": {f"x/ann/{FILE}": "ann", f"x/bo/{FILE}": "bo"},
    "wrapped, one essay": {f"x/ann/{FILE}": "ann", "x/bo/essay.pdf": "bo"},
    "dotted names": {f"x/ann.lee/{FILE}": "ann.lee", f"x/ann.kim/{FILE}": "ann.kim"},
    "named after the group": {f"{g}/{g}_{n}.ipynb": f"{g}_{n}" for g in "xy" for n in (1, 2)},
    "one name like Canvas's": {
        "a/b_12_text.html": "a",
        "b/x.ipynb": "b",
        "c/x.ipynb": "c",
        "d/x.ipynb": "d",
    },
    "wrapped twice": {f"a/b/ann_{FILE}": "ann", f"a/b/bo_{FILE}": "bo"},
    "wrapped class of one": {f"submissions/ann/{FILE}": "ann"},
    "nbgrader": {f"{name}/homework/{FILE}": name for name in ("ann", "our_sheet")},
    "by sheet": {f"{SHEET}/ann.ipynb": "ann", f"{SHEET}/bo.ipynb": "bo"},
    "flat": {
        f"student_017_{FILE}": "student_017",
        f"{SHEET} - student_018.ipynb": "student_018",
        f"student_019_{SHEET}_final (1).ipynb": "student_019",
        f"student_019_{SHEET}_v2.ipynb": "student_019",
        "student_020.IPYNB": "student_020",
        "student_021.ipynb.json": "student_021",
    },
    "like Canvas": {f"cs_2024_0{n}_{FILE}": f"cs_2024_0{n}" for n in (17, 18, 19)},
    "like a version": {f"x_{SHEET}_V009{n}.ipynb": f"x_V009{n}" for n in (11111, 22222)},
    "one nameless": {
        f"x/Student A - {FILE}": "Student A",
        f"x/Student B - {FILE}": "Student B",
        f"x/{FILE}": SHEET,
    },
    "one named": {f"x/Student A - {FILE}": "Student A", f"x/{FILE}": SHEET},
    "nameless downloads": {FILE: SHEET, f"{SHEET} (1).ipynb": f"{SHEET} (1)"},
    "late": {f"ann_{FILE}": "ann", f"late/bo_{FILE}": "bo", f"late/cy/{FILE}": "cy"},
    "tutorial groups": {
        f"monday/ann/{FILE}": "monday/ann",
        f"monday/bo/{FILE}": "bo",
        "friday/ann.ipynb": "friday/ann",
        "friday/cy.ipynb": "cy",
        f"sunday/di/{FILE}": "di",
    },
    "one group among files": {f"ann_{FILE}": "ann", "x/bo.ipynb": "bo", "x/cy.ipynb": "cy"},
    "no notebook": {f"ann_{FILE}": "ann", "bo.py": "bo", "cy.html": "cy", f"di_{SHEET}.pdf": "di"},
    "Moodle": {
        "Student A_1001_assignsubmission_file_/work.ipynb": "Student A",
        "Student B_1002_assignsubmission_file/work.ipynb": "Student B (1002)",
        "Student B_1003_assignsubmission_file_work.ipynb": "Student B (1003)",
        "Default group_assignsubmission_file/work.ipynb": "Default group",
        f"emailed_{FILE}": "emailed",
    },
    "Moodle, by group": {
        "monday/Student A_1001_assignsubmission_file/work.ipynb": "Student A",
        "friday/Student B_1002_assignsubmission_file/work.ipynb": "Student B",
    },
    "Canvas": {
        f"studenta_51_9912345_{FILE}": "studenta",
        f"studentb_LATE_51235_9912346_{SHEET}-1.ipynb": "studentb",
        "studentc_51236_link.html": "studentc",
        f"700_51237_9912347_{FILE}": "700",
    },
    "Canvas, anonymous": {
        f"anon_aB3xQ_9912345_{FILE}": "aB3xQ",
        f"LATE_anon_ab3xq_9912346_{FILE}": "ab3xq",
        "anon_12345_text.html": "12345",
    },
    "Blackboard": {
        f"Sheet 1_ab_123_attempt_2026-02-03-09-15-59_{FILE}": "ab_123",
        f"Sheet 1_mary_ann_attempt_2026-02-03-09-15-59_{FILE}": "mary_ann",
        f"{SHEET}_jo_ann_attempt_2026-02-03-09-15-59.txt": "jo_ann",
        "Sheet_1_student_017_attempt_2026-02-03-09-15-59_a.ipynb": "student_017",
        "Sheet_1_student_017_attempt_2026-02-04-10-00-00_b.ipynb": "student_017",
    },
    "Brightspace": {
        f"{BRIGHTSPACE} 9, 2025 112 PM/{FILE}": "Student A",
        f"{BRIGHTSPACE} 10, 2025 1022 AM - {FILE}": "Student A",
        f"10002-500001 - Student B - 05 March 2026 612 PM/{FILE}": "Student B",
    },
    "Brightspace, day first": {
        f"10001-500001 - Student A - 3 October, 2025 922 AM/{FILE}": "Student A",
        f"10002-500001 - Student B - 13 October, 2025 1022PM - {FILE}": "Student B",
    },
    "Blackboard, in Dutch": {
        f"Blad 1_ab_123_poging_2026-02-03-09-15-59_{FILE}": "ab_123",
        "Blad 1_ab_123_poging_2026-02-03-09-15-59.txt": "ab_123",
        f"Blad 1_cd_poging_2026-02-03-09-15-59_{FILE}": "cd",
    },
    "dated, like Blackboard": {
        f"{name}_2026-02-03-09-15-59.ipynb": f"{name}_2026-02-03-09-15-59"
        for name in ("ann_lee_x", "bo_lee_x")
    },
    "Canvas, with combining marks": {
        f"{name}_5{n}_991234{n}_{FILE}": name for n, name in enumerate(["राम", "रीमा", "สมศักดิ์"])
    },
    "JupyterLite": {
        f"ann_exercises_{FILE}": "ann",
        f"exercises_{SHEET} - bo.ipynb": "bo",
        f"exercises_{SHEET} (1).ipynb": f"exercises_{SHEET} (1)",
    },
    "a conflicted copy": {
        f"ann_{FILE}": "ann",
        f"ann_{SHEET} (conflicted copy 2026-02-03).ipynb": "ann",
        f"bo/{FILE}": "bo",
        f"bo/{SHEET}-DESKTOP-AB12CD3.ipynb": "bo",
    },
    "accents": {unicodedata.normalize("NFD", f"élève/{FILE}"): "élève", f"学生/{FILE}": "学生"},
}
CLUTTER = [f"__MACOSX/ann/._{FILE}", f".ipynb_checkpoints/{FILE}", ".DS_Store", "index.html"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_file_goes_to_its_student(layout):
    rows = mark(download([*LAYOUTS[layout], *CLUTTER]), OUT)
    expected = {unicodedata.normalize("NFC", file): who for file, who in LAYOUTS[layout].items()}
    assert owners() == expected | {path.split("/")[0]: "" for path in CLUTTER}
    assert rows.keys() == set(expected.values())


NAMES = [
    *("Ann Lee", "ann lee", "Lee, Ann", "Ann-Lee", "O'Neil", "José Ñ", "学生", "van der Berg"),
    *("cs_2024_017", "cs_2024_018", "V00911111", "V00922222", "x_v11", "x_v12", "007", "700"),
    *(
        "ann",
        "ann 2",
        "ann (2)",
        "anne",
        "ann.lee",
        "ann.kim",
        "J. R. Smith",
        "J. R. Smyth",
        "Student A",
        "Student B",
    ),
]
OWN_NAMES = [FILE, "homework.ipynb", f"{SHEET} (1).ipynb", "Untitled.ipynb", f"final_{FILE}"]


def path_in(layout, rng, name, id, upload, file):
    word, late = re.sub(r"\W", "", name).lower(), rng.choice(["", "", "LATE_"])
    spaced, day = name.replace("_", " "), upload % 28 + 1
    joint, sorted_out = rng.choice(["/", " - "]), "late/" * bool(late)
    return {
        "moodle": f"{spaced}_{id}_assignsubmission_file{rng.choice(['/', '_', '_/'])}{file}",
        "canvas": f"{word}_{late}{id}_{upload}_{upload % 9}{file}",
        "anonymous": f"{late}anon_a{id:04}_{upload}_{file}",
        "blackboard": f"Sheet 1_{word}_{id}_attempt_2026-02-{day:02}-09-15-59_{file}",
        "brightspace": f"{id}-5001 - {name} - Oct {day}, 2025 922 AM{joint}{file}",
        "gradescope": f"export/submission_{id}/{file}",
        "folders": f"{sorted_out}{name}/{file}",
        "groups": f"room {'ABC'[id % 3]}/{name}/{file}",
        "files": f"{sorted_out}{name} - {SHEET}{' (1)' * (upload % 2)}{Path(file).suffix}",
    }[layout]


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(n, marks=pytest.mark.slow) for n in range(3, 10))]
)
@pytest.mark.parametrize(
    "layout",
    [
        "moodle",
        "canvas",
        "anonymous",
        "blackboard",
        "brightspace",
        "gradescope",
        "folders",
        "groups",
        "files",
    ],
)
def test_any_class_gets_a_row_each_with_their_own_mark(layout, seed):
    rng = random.Random(f"{layout} {seed}")
    has_ids = layout not in ("folders", "groups", "files")
    size = rng.randint(9, 16)
    names = rng.choices(NAMES, k=size) if has_ids else rng.sample(NAMES, size)
    wrapper = rng.choice(["", "spring term/", "a/b/"])
    files, truth, metadata = {}, {}, {}
    for number, (name, id) in enumerate(zip(names, rng.sample(range(10, 3000), size)), start=1):
        kind = "notebook" if number < 8 else rng.choice(["notebook", "twice", "pdf"])
        first, second = rng.sample(OWN_NAMES, 2)
        handed_in = {"work.pdf": b""} if kind == "pdf" else {first: work(number)}
        handed_in |= {second: work(0)} if kind == "twice" else {}
        paths = []
        for file, content in handed_in.items():
            paths.append(wrapper + path_in(layout, rng, name, id, 990_000 + len(files), file))
            files[paths[-1]] = content
        truth[frozenset(paths)] = 0 if kind == "pdf" else number
        metadata[f"submission_{id}"] = {":submitters": [{":name": name, ":sid": str(id)}]}
    if layout == "gradescope":
        files[f"{wrapper}export/submission_metadata.yml"] = metadata
    rows = mark(hand_in(Path(), {"in.zip": zipped(files)}) / "in.zip", OUT)
    own = owners()
    assert own.keys() == files.keys()
    assert {
        frozenset(file for file in own if own[file] == student): number_in(row)
        for student, row in rows.items()
    } == truth


def test_gradescope_names_come_from_its_list_and_a_team_shares_a_mark():
    listed = b"""submission_9001:
  :submitters:
  - :name: Student A
    :sid: '007'
    :email: a@example.edu
  - :name: Student B
    :sid:
    :email: b@example.edu
  :created_at: 2026-02-09 09:15:59.123456000 Z
"""
    files = {"submission_metadata.yml": listed, f"submission_9001/{FILE}": work(5)}
    rows = mark(
        hand_in(Path("in"), files | {f"submission_2/{FILE}": work(1)}), OUT, "--due", "2026-02-03"
    )
    assert {student: number_in(row) for student, row in rows.items()} == {
        "Student A": 5,
        "Student B": 5,
        "submission_2": 1,
    }
    assert rows["Student A"]["late"].startswith("2026-02-") and not rows["Student A"]["same_as"]


@pytest.mark.parametrize(
    ("paths", "answers"),
    [
        ([f"cs_2024_{n}_{FILE}" for n in (117, 118)], {"canvas": 1, "files": 2}),
        ([f"cs_2024_{n}_{FILE}" for n in (2400117, 2400118)], {"canvas": 1, "files": 2}),
        (["x/ann.ipynb", "x/bo.ipynb", "y/cy.ipynb", "z/di.ipynb"], {"folders": 3, "files": 4}),
    ],
)
@pytest.mark.parametrize("choice", [0, 1])
def test_doubt_is_refused_until_the_lecturer_settles_it(capsys, paths, answers, choice):
    said = refusal(capsys, download(paths), "--out", OUT)
    assert all(f"--layout {layout}" in said for layout in answers) and not OUT.exists()
    layout = list(answers)[choice]
    assert len(mark("in.zip", OUT, "--layout", layout)) == answers[layout]
    assert len(mark("in.zip", OUT)) == answers[layout]


def test_a_wrong_layout_is_put_right_by_the_next_run():
    source = download([f"cs_2024_{n}_{FILE}" for n in (117, 118)])
    assert list(mark(source, OUT, "--layout", "canvas")) == ["cs"]
    assert list(mark(source, OUT, "--layout", "files")) == ["cs_2024_117", "cs_2024_118"]


def test_who_was_found_is_said_before_anything_runs(capsys):
    source = download([f"ann_{FILE}", FILE, "index.html"])
    assert main(["mark", str(source), "--out", "out", "--dry-run"]) == 0
    listing = capsys.readouterr().out
    assert f"ann: ann_{FILE}" in listing and "no name in it" in listing and "index.html" in listing
    assert not OUT.exists()
    mark(source, OUT)
    assert capsys.readouterr().out.startswith(listing)


def test_nameless_files_stay_apart_from_run_to_run_until_they_are_named():
    mark(hand_in(Path("first"), {FILE: work(1)}), OUT)
    rows = mark(hand_in(Path("second"), {FILE: work(2)}), OUT)
    assert sorted(map(number_in, rows.values())) == [1, 2]
    rows = mark(hand_in(Path("third"), {"ann.ipynb": work(1), "bo.ipynb": work(2)}), OUT)
    assert {student: number_in(row) for student, row in rows.items()} == {"ann": 1, "bo": 2}


@pytest.mark.parametrize("at_once", [False, True])
def test_moodle_numbers_students_anew_but_namesakes_stay_apart(at_once):
    def handed_in(sheet, first_id):
        folders = (f"{name}_{first_id + n}_assignsubmission_file" for n, name in enumerate("ABB"))
        return {f"{first_id}/{f}/x.ipynb": work(n + 1, sheet) for n, f in enumerate(folders)}

    hand_in(Path("in"), handed_in(SHEET, 10) | handed_in("21_resit", 20))
    mark("in" if at_once else "in/10", OUT)
    if not at_once:
        mark("in/20", OUT, "--sheet", 21)
    rows = [row for row in read_table(OUT / "marks.csv") if row["status"] == "ok"]
    assert [(row["student"], number_in(row)) for row in rows] == [
        *[("A", 1)] * 2,
        *[("B (11)", 2), ("B (12)", 3), ("B (21)", 2), ("B (22)", 3)],
    ]


def test_lateness_comes_from_the_name_the_folder_or_the_deadline():
    def late(paths, out, *options):
        return [row["late"] for row in mark(download(paths), Path(out), *options).values()]

    assert late([f"a_51_99123_{FILE}", f"b_LATE_52_99124_{FILE}"], "canvas") == ["", "yes"]
    assert late([f"a_{FILE}", f"late/b_{FILE}"], "files") == ["", "yes"]
    rows = mark(hand_in(Path("all"), {f"b_{FILE}": work(1)}), Path("files"))
    assert rows["b"]["late"] == "yes"
    times = [f"{n}-5 - {n} - Oct 9, 2025 {time} PM/{FILE}" for n, time in enumerate([112, 113])]
    assert late(times, "bright", "--due", "2025-10-09 13:12") == ["", "2025-10-09 13:13:00"]
    assert late(times, "bright") == ["", "2025-10-09 13:13:00"]


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("3 October, 2025 922 AM", "2025-10-03 09:22"),
        ("3 October, 2025 1022PM", "2025-10-03 22:22"),
    ],
)
def test_a_time_with_the_day_first(written, time):
    rows = mark(download([f"1-5 - Ann - {written}/{FILE}"]), OUT, "--due", "2025-10-01")
    assert rows["Ann"]["late"].startswith(time)


def test_names_that_differ_only_in_their_vowel_marks_are_two_students():
    Path("roster.csv").write_text("Name\nराम\nरीमा\n", encoding="utf-8")
    rows = mark(hand_in(Path("in"), {"रीमा.ipynb": work(5)}), OUT, "--roster", "roster.csv")
    assert {name: row["status"] for name, row in rows.items()} == {"राम": "missing", "रीमा": "ok"}


def test_of_equal_attempts_the_latest_counts():
    files = {f"{BRIGHTSPACE} {day}, 2025 112 PM/{FILE}": work(1) for day in (9, 10)}
    assert "Oct 10" in mark(hand_in(Path("in"), files), OUT)["Student A"]["file"]


def test_a_private_sheet_needs_its_solutions(capsys):
    source = hand_in(Path("in"), {"ann/x.ipynb": work(1, "30_own"), "bo/x.ipynb": work(1)})
    assert "30_own: give the folder" in refusal(capsys, source, "--out", OUT)
    source = hand_in(Path("only"), {"ann/x.ipynb": work(1, "30_own")})
    assert "none of the sheets" in refusal(capsys, source, "--out", OUT, "--solutions", "solutions")
    extra = cell("check(own)", metadata={"nbgrader": {"grade_id": "test_8"}})
    source = hand_in(Path("changed"), {"ann/x.ipynb": work() | {"cells": [extra]}})
    assert "sets own" in refusal(capsys, source, "--out", OUT)
    assert not OUT.exists()


def test_private_solutions_are_remembered(capsys):
    private = json.loads(Path("solutions", FILE).read_text("utf-8").replace("(1 point", "(9 point"))
    hand_in(Path("private"), {FILE: private})
    mark(hand_in(Path("a"), {"ann.ipynb": work(63)}), OUT, "--solutions", "private")
    rows = mark(hand_in(Path("b"), {"bo.ipynb": work(63)}), OUT)
    assert [row["score"] for row in rows.values()] == ["21", "21"]
    Path("private").rename("moved")
    assert "are no longer in" in refusal(capsys, "b", "--out", OUT)
