"""The printed steps leave the right grades on models of Moodle and Canvas, and change no others."""

import csv
import io
import random
from pathlib import Path

import pytest

from bayeslab_tools.marking import spreadsheets
from support.marking import FILE, NOT_NORMALISED, filled, hand_in, mark, type_in, update
from support.platforms import ENGLISH, GERMAN, Canvas, Moodle, Participant

OUT, ROSTER = Path("out"), Path("roster.csv")
pytestmark = pytest.mark.usefixtures("course")
LANGUAGES = pytest.mark.parametrize("language", [ENGLISH, GERMAN], ids=["English", "German"])
RIGHT, WRONG = filled(), filled({2: NOT_NORMALISED})  # 13 and 11 of 16
WITH_ESSAY = filled({7: "Because."})


def from_moodle(moodle, work, folder="in"):
    names = {id: person.name for id, person in moodle.participants.items()}
    files = {f"{names[id]}_{id}_assignsubmission_file/{FILE}": each for id, each in work.items()}
    return hand_in(Path(folder), files)


def from_canvas(work, folder="in"):
    return hand_in(Path(folder), {f"s{id}_{id}_9900{id}_{FILE}": each for id, each in work.items()})


@LANGUAGES
def test_moodle_takes_a_second_upload_and_keeps_what_a_colleague_did(language, capsys):
    people = {11: Participant("Ann"), 12: Participant("Bo"), 13: Participant("Cy", "new")}
    moodle = Moodle(people, language)
    moodle.grade_by_hand(13, 40)
    ROSTER.write_bytes(moodle.worksheet())
    mark(from_moodle(moodle, {11: RIGHT, 12: WRONG}), OUT, "--roster", ROSTER)
    moodle.follow(capsys.readouterr().out, OUT)
    assert moodle.grades == {11: 81.25, 12: 68.75, 13: 40}

    moodle.grade_by_hand(11, 81.25, "See me.")
    moodle.grade_by_hand(13, 55, "On paper.")
    mark(from_moodle(moodle, {12: RIGHT}, "again"), OUT)
    moodle.upload_worksheet((OUT / "gradebook.csv").read_bytes())
    assert moodle.grades[12] == 68.75  # so the box is needed
    moodle.follow(capsys.readouterr().out, OUT)
    assert moodle.grades == {11: 81.25, 12: 81.25, 13: 55}
    assert [person.comment for person in people.values()] == ["See me.", "", "On paper."]
    assert b"13 out of 13" in people[12].files["feedback.html"] and not people[13].files


@LANGUAGES
def test_moodle_takes_grades_after_the_feedback(language, capsys):
    moodle = Moodle({11: Participant("Ann")}, language)
    ROSTER.write_bytes(moodle.worksheet())
    mark(from_moodle(moodle, {11: RIGHT}), OUT, "--roster", ROSTER)
    moodle.upload_feedback((OUT / "feedback.zip").read_bytes())
    moodle.upload_worksheet((OUT / "gradebook.csv").read_bytes())
    assert moodle.grades == {11: None}
    moodle.follow(capsys.readouterr().out, OUT)
    assert moodle.grades == {11: 81.25}


@LANGUAGES
def test_a_grade_that_is_not_ready_stays_out_of_moodle_until_it_is(language, capsys):
    people = {
        11: Participant("Ann"),
        12: Participant("Bo"),
        13: Participant("Cy", "draft"),
        14: Participant("Di", is_locked=True),
        15: Participant("Ed", "draft"),
    }
    moodle = Moodle(people, language)
    ROSTER.write_bytes(moodle.worksheet())
    work = dict.fromkeys(people, RIGHT) | {11: WITH_ESSAY}
    mark(from_moodle(moodle, work), OUT, "--roster", ROSTER)
    type_in(OUT / "marks.csv", {"Bo": {"override": "17"}})
    capsys.readouterr()
    update(OUT)
    said = capsys.readouterr().out
    for who, why in [("Ann", "written"), ("Bo", "maximum"), ("Cy; Ed", "draft"), ("Di", "locked")]:
        (line,) = (line for line in said.splitlines() if f"): {who}. The reason" in line)
        assert why in line
    moodle.upload_worksheet((OUT / "gradebook.csv").read_bytes(), allow_newer=True)
    moodle.upload_feedback((OUT / "feedback.zip").read_bytes())
    assert set(moodle.grades.values()) == {None} and "no grade to upload" in said
    assert not any(person.files for person in people.values())

    type_in(OUT / "written.csv", {"Ann": {"score": "2"}})
    type_in(OUT / "marks.csv", {"Bo": {"override": "16"}, "Ed": {"override": "0"}})
    people[13].status = "submitted"
    ROSTER.write_bytes(moodle.worksheet())
    update(OUT, "--roster", ROSTER)
    moodle.follow(said := capsys.readouterr().out, OUT)
    assert moodle.grades == {11: 93.75, 12: 100, 13: 81.25, 14: None, 15: 0}
    assert "skip a grade of 0. Check (1): Ed." in said


@pytest.mark.parametrize(("has_sis_ids", "delimiter"), [(True, ","), (False, ";")])
def test_canvas_keeps_every_grade_that_is_not_ours(has_sis_ids, delimiter, capsys):
    students = {51: "Lee, Ann", 52: "Ng, Bo", 53: "Oh, Cy", 54: "Po, Di", 55: "Qi, Ed"}
    canvas = Canvas(students, {70: ("Quiz", 5), 71: ("Sheet 1", 32)}, has_sis_ids)
    canvas.grades = {(51, 70): 2, (54, 71): "EX", (53, 71): 9}
    ROSTER.write_bytes(canvas.export(delimiter))
    work = {51: RIGHT, 52: WITH_ESSAY, 54: RIGHT}
    mark(from_canvas(work), OUT, "--roster", ROSTER)

    newer = {(51, 70): 4, (52, 70): 3, (52, 71): 20, (53, 71): 10, (55, 71): 12}
    canvas.grades |= newer
    canvas.notes[51] = "Has an extension."
    canvas.follow(capsys.readouterr().out, OUT)
    assert canvas.grades == newer | {(51, 71): 26, (54, 71): "EX"}
    assert canvas.notes == {51: "Has an extension."}


def cells_when_split_at(separator, content):
    """As a spreadsheet reads a file, when it expects another separator than the file has."""
    rows = csv.reader(io.StringIO(content.decode(), newline=""), delimiter=separator)
    return [cell for row in rows for cell in row]


def formulas_in(content):
    cells = (cell for separator in ",;\t" for cell in cells_when_split_at(separator, content))
    return [cell for cell in cells if cell.lstrip(" ").startswith(("=", "+", "-", "@"))]


def test_no_text_becomes_a_formula_under_any_separator():
    rng = random.Random(0)
    for _ in range(2000):
        texts = ["".join(rng.choices('a1;,\t\n" =+-@', k=rng.randint(1, 8))) for _ in range(3)]
        content = spreadsheets.write([texts])
        assert formulas_in(content) == []
        cells = cells_when_split_at(",", content)
        assert [spreadsheets.unguarded(cell) for cell in cells] == [text.strip() for text in texts]
        assert spreadsheets.write([cells]) == content


@pytest.mark.parametrize("platform", ["list", "canvas", "moodle"])
def test_no_table_holds_a_formula(platform):
    name, work = "Ann;=1+1", filled({7: 'yes;=1+1;"=2+2"\n=3+3\t@A1'})
    rosters = {
        "list": (f'Name,Year\n"{name}",1'.encode(), f"{name}/x.ipynb"),
        "canvas": (Canvas({51: name}, {7: ("A", 5)}).export(), "ann_51_99001_x;=1+1.ipynb"),
        "moodle": (
            Moodle({11: Participant(name)}).worksheet(),
            f"{name}_11_assignsubmission_file/x.ipynb",
        ),
    }
    roster, file = rosters[platform]
    ROSTER.write_bytes(roster)
    (student,) = mark(hand_in(Path("in"), {file: work}), OUT, "--roster", ROSTER)
    written = (OUT / "written.csv").read_text(encoding="utf-8")
    shown = next(csv.DictReader(io.StringIO(written)))["student"]
    type_in(OUT / "written.csv", {shown: {"score": "2", "comment": "no;=4+4"}})
    assert update(OUT)[student]["total"] == "15"
    assert len(tables := list(OUT.glob("*.csv"))) == 4
    for table in tables:
        assert b"=1+1" in table.read_bytes() and formulas_in(table.read_bytes()) == []
    assert "no;=4+4" in next(OUT.glob("feedback/*")).read_text(encoding="utf-8")


def test_canvas_gets_no_empty_cell_from_a_folder_that_fills_two_columns(capsys):
    students = {51: "Lee, Ann", 52: "Ng, Bo", 53: "Oh, Cy"}
    canvas = Canvas(students, {71: ("Sheet 1", 16), 72: ("Sheet 21", 16)})
    ROSTER.write_bytes(canvas.export())
    resit = WRONG | {"metadata": {"bayeslab": {"sheet": "21_resit"}}}
    hand_in(Path("in"), {f"s{id}_{id}_9911{id}_resit.ipynb": resit for id in (51, 53)})
    sheets = ["--sheet", "01", "--sheet", "21"]
    mark(from_canvas({51: RIGHT, 52: RIGHT}), OUT, "--roster", ROSTER, *sheets)
    canvas.grades = {(52, 72): 7, (53, 71): 8}
    canvas.follow(capsys.readouterr().out, OUT)
    ours = {(51, 71): 13, (51, 72): 11, (52, 71): 13, (53, 72): 11}
    assert canvas.grades == ours | {(52, 72): 7, (53, 71): 8}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_any_order_of_resubmissions_and_changes_on_the_platform(seed, capsys):
    """A grade that a person changed there stands, and every other follows the latest work."""
    rng = random.Random(seed)
    moodle = Moodle({id: Participant(f"Student {id}") for id in (11, 12, 13)}, GERMAN, maximum=16)
    canvas = Canvas({id: f"s{id}" for id in (11, 12, 13)}, {71: ("Sheet 1", 16)})
    expected, by_hand = {}, set()
    for turn in range(5):
        if expected and turn % 2:
            changed = rng.choice(sorted(expected))
            by_hand.add(changed)
            expected[changed] = canvas.grades[changed, 71] = turn
            moodle.grade_by_hand(changed, turn)
        id, changes = rng.choice([11, 12, 13]), rng.choice([{}, {2: NOT_NORMALISED}])
        work = {id: filled(changes, before=[f"attempt = {turn}"])}
        if id not in by_hand:
            expected[id] = 11 if changes else 13
        for platform, roster, source in [
            (moodle, moodle.worksheet(), from_moodle(moodle, work, f"moodle {turn}")),
            (canvas, canvas.export(), from_canvas(work, f"canvas {turn}")),
        ]:
            ROSTER.write_bytes(roster)
            out = Path(type(platform).__name__)
            mark(source, out, "--roster", ROSTER)
            platform.follow(capsys.readouterr().out, out)
        assert {id: grade for id, grade in moodle.grades.items() if grade} == expected
        assert canvas.grades == {(id, 71): grade for id, grade in expected.items()}
