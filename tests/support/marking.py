"""Build submissions of sheet 01, as students might leave them, and mark them."""

import csv
import io
import json
import shutil
import zipfile
from pathlib import Path

from bs4 import BeautifulSoup

from bayeslab_tools.cli import main

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
SHEET = "01_bayes_rule"
FILE = f"{SHEET}.ipynb"
FULL = 13  # the six coded exercises are worth 1, 2, 2, 2, 3 and 3

# Written apart from the solutions notebook, and by other methods.
ANSWERS = {
    1: """def letters(people, prevalence, sensitivity, specificity):
    return [people * prevalence * sensitivity, people * (1 - prevalence) * (1 - specificity)]""",
    2: """def which_factory(shares, fault_rates, faulty, sound):
    belief = np.array(shares)
    for is_faulty in [True] * faulty + [False] * sound:
        belief = belief * (fault_rates if is_faulty else 1 - fault_rates)
        belief = belief / sum(belief)
    return belief""",
    3: """def specificity_needed(prevalence, sensitivity, target):
    ill = prevalence * sensitivity
    return 1 - (ill / target - ill) / (1 - prevalence)""",
    4: """def positives_needed(prevalence, sensitivity, specificity, target):
    gap = np.log(target / (1 - target) * (1 - prevalence) / prevalence)
    return max(0, np.ceil(gap / np.log(sensitivity / (1 - specificity))))""",
    5: """def ill_given_any_positive(prevalence, sensitivity, specificity, tests):
    ill = sum(sensitivity * (1 - sensitivity) ** first for first in range(tests))
    well = sum((1 - specificity) * specificity**first for first in range(tests))
    return 1 / (1 + well * (1 - prevalence) / (ill * prevalence))""",
    6: """def best_door(prior, chosen, opened):
    doors = range(len(prior))
    def weight(prize):
        free = [door for door in doors if door not in (prize, chosen)]
        return prior[prize] * free.count(opened) / len(free)
    return max(reversed(doors), key=weight)""",
}
NOT_NORMALISED = """def which_factory(s, r, faulty, sound):
    return s * r**faulty * (1 - r) ** sound"""


def cell(source, kind="code", **extras):
    run = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "metadata": {}, "source": source, **run, **extras}


def third(body):
    """An answer to exercise 3, which is worth 2 points."""
    return {3: f"def specificity_needed(prevalence, sensitivity, target):\n    {body}"}


def blank_sheet():
    return json.loads((NOTEBOOKS / "exercises" / FILE).read_bytes())


def answer_cell(notebook, number):
    wanted = f"answer_{number}"
    cells = notebook["cells"]
    return next(c for c in cells if c["metadata"].get("nbgrader", {}).get("grade_id") == wanted)


def filled(changes=(), before=(), after=(), sheet=None):
    """A sheet with right answers, but for `changes`, and with extra code cells at either end."""
    notebook = sheet or blank_sheet()
    for number, source in (ANSWERS | dict(changes)).items():
        answer_cell(notebook, number)["source"] = source
    notebook["cells"] = [*map(cell, before), *notebook["cells"], *map(cell, after)]
    return notebook


def as_bytes(content):
    return content if isinstance(content, bytes) else json.dumps(content).encode()


def hand_in(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def solutions_in(folder):
    (folder / "solutions").mkdir(parents=True, exist_ok=True)
    shutil.copy(NOTEBOOKS / "solutions" / FILE, folder / "solutions")
    return folder / "solutions"


def read_table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def mark(source, out, *options):
    """Run the command, and return the rows of marks.csv by student."""
    assert main(["mark", str(source), "--out", str(out), *map(str, options)]) == 0
    return {row["student"]: row for row in read_table(out / "marks.csv")}


def refusal(capsys, *words):
    """What the command says when it stops."""
    assert main(["mark", *map(str, words)]) == 1
    return capsys.readouterr().err


def update(out, *options):
    """Run the command with no submissions, as after marking by hand."""
    assert main(["mark", "--out", str(out), *map(str, options)]) == 0
    return {row["student"]: row for row in read_table(out / "marks.csv")}


def type_in(path, edits, delimiter=",", encoding="utf-8"):
    """Change cells, by student and column, and save the table as a spreadsheet might."""
    rows = [row | edits.get(row["student"], {}) for row in read_table(path)]
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, {c: 0 for row in rows for c in row}, delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, as_bytes(data))
    return content.getvalue()


def page_text(path):
    return " ".join(BeautifulSoup(path.read_bytes(), "html.parser").get_text().split())


def column(rows, name):
    return {student: row[name] for student, row in rows.items()}


def uploaded(out):
    """The grades in a plain list's gradebook.csv, by student. It must have one sheet."""
    return dict(row.values() for row in read_table(out / "gradebook.csv"))


def contents_of(folder):
    """All that a person can see in a marks folder."""
    paths = (path for path in folder.rglob("*") if path.is_file() and ".marking" not in path.parts)
    return {path: path.read_bytes() for path in paths}


def resit(notebook):
    """The same work, handed in as the `course` fixture's second sheet."""
    return notebook | {"metadata": {"bayeslab": {"sheet": "21_resit"}}}
