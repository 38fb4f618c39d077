"""`bayeslab mark` on a class whose marks are known, beside `nbgrader autograde`.

The class is spread over sheets 01 to 03. Each answer is drawn at random: the solution, a known
mistake, a constant or the stub. Every fifth student also has a mishap, from a duplicated cell to an
endless loop (cut off after 10 seconds), and the generator notes each exercise's true mark.

Our rate is for the whole command on the whole class, with the sandbox and its proof. nbgrader
gets an easier job: a sample with no mishaps, since one can abort its batch. It runs as one process
for each core, each in a course of its own, and its start-up time (a second run, with nothing left
to do) is subtracted.

`python -m benchmarks.marking 30` tries a smaller class.
"""

import ast
import copy
import csv
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from bayeslab_tools import notebook_files
from bayeslab_tools.sheets import generate, keys, outline
from benchmarks import report

SOLUTIONS = sorted((notebook_files.course_folder() / "solutions").glob("0[123]_*.ipynb"))
CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
SAMPLE_PER_CORE = 9
FATAL_LINES = {
    "syntax error": "return (",
    "input": "return input()",
    "dead kernel": "import os; os._exit(1)",
    "memory hog": "return [np.ones(10**10) for _ in range(100)]",
}
MISHAPS = ["duplicated", "shuffled", "deleted", "flood", "renamed", "corrupt", *FATAL_LINES]
Marks = dict[str, float]  # by exercise number


def main(students: int = 200) -> None:
    report.heading(f"Marking {students} submissions on {CORES} cores")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        deserved, ordinary = make_class(folder / "class", students)
        command = ["bayeslab", "mark", "class", "--out", "marks", "--timeout", "10"]
        command += [f"--sheet={path.stem}" for path in SOLUTIONS]
        seconds, processor = run_together(
            [folder], [*command, "--solutions", str(SOLUTIONS[0].parent)]
        )
        with (folder / "marks/marks.csv").open(encoding="utf-8", newline="") as file:
            rows = {
                row["student"]: row
                for row in csv.DictReader(file)
                if row["sheet"] == sheet_of(row["student"]).stem
            }
        right = sum(
            float(rows[student]["score"]) == sum(marks.values())
            and all(float(rows[student][f"exercise_{n}"]) == mark for n, mark in marks.items())
            for student, marks in deserved.items()
        )
        report.row("bayeslab mark: submissions with every mark right", f"{right} of {students}")
        report.row("bayeslab mark", f"{students / seconds:.2f} a second ({seconds:.0f} s in all)")
        sample = ordinary[: min(SAMPLE_PER_CORE * CORES, max(students // 8, CORES))]
        peer_seconds, peer_processor, agreed = time_nbgrader(folder, sample, deserved)
    peer_rate = len(sample) / peer_seconds
    report.row("nbgrader autograde: totals right", f"{agreed} of {len(sample)}")
    report.row("nbgrader autograde", f"{peer_rate:.2f} a second")
    report.at_least("rate, relative to nbgrader", students / seconds / peer_rate, 4)
    ratio = peer_processor / len(sample) / (processor / students)
    report.at_least("the same by processor time, for a busy machine", ratio, 4)
    if right != students:
        sys.exit("some marks were wrong")


def sheet_of(student: str) -> Path:
    return SOLUTIONS[int(student.removeprefix("student_")) % len(SOLUTIONS)]


def make_class(folder: Path, students: int) -> tuple[dict[str, Marks], list[str]]:
    """Write the submissions. Return their true marks, and the students who had no mishap."""
    rng = random.Random(0)
    solutions = {path: notebook_files.read(path) for path in SOLUTIONS}
    deserved, ordinary = {}, []
    for number in range(students):
        student = f"student_{number:03}"
        mishap = MISHAPS[number // 5 % len(MISHAPS)] if number % 5 == 0 else None
        mishap = "endless loop" if number % 100 == 1 else mishap
        text, deserved[student] = make_submission(solutions[sheet_of(student)], mishap, rng)
        (folder / student).mkdir(parents=True)
        file = "homework.ipynb" if mishap == "renamed" else sheet_of(student).name
        (folder / student / file).write_text(text, encoding="utf-8")
        if mishap is None:
            ordinary.append(student)
    return deserved, ordinary


def make_submission(
    solutions: NotebookNode, mishap: str | None, rng: random.Random
) -> tuple[str, Marks]:
    sheet = generate.sheet_from(solutions)
    cells = {cell.id: cell for cell in sheet.cells}
    coded = [exercise for exercise in outline.exercises(solutions) if exercise.function]
    unlucky = rng.choice(coded)
    marks = {}
    for exercise in coded:
        name = exercise.function
        solution = next(cell for cell in exercise.cells if outline.has(cell, outline.SOLUTION))
        cell = cells[solution.id]
        kind = rng.choices(["right", "mistake", "constant", "stub"], [65, 20, 5, 10])[0]
        if kind == "right":
            cell.source = solution.source.replace("###", "#").replace("SOLUTION", "answer")
        elif kind == "mistake":
            mistake = rng.choice(keys.stored(solutions)[name].mistakes)["name"]
            cell.source = mistaken(exercise, solution.source, mistake)
        elif kind == "constant":
            cell.source = f"def {name}(*inputs):\n    return 0.5"
        marks[exercise.number] = exercise.points if kind == "right" else 0
        if exercise is not unlucky:
            continue
        fatal = {**FATAL_LINES, "endless loop": "while True: pass"}.get(mishap or "")
        if fatal:
            cell.source = f"def {name}(*inputs):\n    {fatal}"
        if mishap == "deleted":
            sheet.cells.remove(cell)
        if fatal or mishap == "deleted":
            marks[exercise.number] = 0
        if mishap == "duplicated":
            sheet.cells.append(copy.deepcopy(cell))
    if mishap == "shuffled":
        rng.shuffle(sheet.cells)
    if mishap == "flood":
        sheet.cells.append(nbformat.v4.new_code_cell("for n in range(300_000): print(n)"))
    text = nbformat.v4.writes(sheet)
    return (text[:5000], dict.fromkeys(marks, 0)) if mishap == "corrupt" else (text, marks)


def mistaken(exercise: outline.Exercise, solution: str, mistake: str) -> str:
    """A known mistake as a student's answer. It may call the solution, so that comes too."""
    name = exercise.function
    tests = next(cell.source for cell in exercise.cells if outline.function_set_by(cell))
    (wrong,) = (node for node in ast.parse(tests).body if getattr(node, "name", "") == mistake)
    both = f"{ast.unparse(ast.parse(solution))}\n\n{ast.unparse(wrong)}"
    return both.replace(f"{name}(", f"{name}_helper(").replace(f"def {mistake}(", f"def {name}(")


def time_nbgrader(
    folder: Path, sample: Sequence[str], deserved: dict[str, Marks]
) -> tuple[float, float, int]:
    """The sample's seconds and processor seconds, and how many of its totals were right."""
    from nbgrader.api import Gradebook

    shares = {folder / f"course_{core}": sample[core::CORES] for core in range(CORES)}
    for course, students in shares.items():
        for path in SOLUTIONS:
            (course / "source" / path.stem).mkdir(parents=True)
            shutil.copy(path, course / "source" / path.stem)
        if os.name == "posix":  # kernels that start in step can pick the same TCP port
            (course / "nbgrader_config.py").write_text(
                f"c.KernelManager.transport = 'ipc'\nc.KernelManager.ip = {str(course / 'k')!r}\n"
            )
        for student in students:
            target = course / "submitted" / student / sheet_of(student).stem
            shutil.copytree(folder / "class" / student, target)
    courses = [course for course, students in shares.items() if students]
    run_together(courses, ["nbgrader", "generate_assignment", "0*"])
    taken = run_together(courses, ["nbgrader", "autograde", "0*"])
    start_up = run_together(courses, ["nbgrader", "autograde", "0*"])
    agreed = 0
    for course in courses:
        with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
            for student in shares[course]:
                total = book.find_submission(sheet_of(student).stem, student).score
                agreed += total == sum(deserved[student].values())
    return taken[0] - start_up[0], taken[1] - start_up[1], agreed


def run_together(folders: Sequence[Path], command: Sequence[str]) -> tuple[float, float]:
    """Run `python -m command` in all the folders at once. Return seconds and processor seconds."""
    start, used = time.perf_counter(), sum(os.times()[2:4])
    running = []
    # nbgrader runs `alembic`, which is not on the path unless the environment was activated.
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for folder in folders:
        with (folder / "log.txt").open("w") as log:
            words = [sys.executable, "-m", *command]
            running.append(subprocess.Popen(words, cwd=folder, stdout=log, stderr=log, env=env))
    for folder, code in zip(folders, [process.wait() for process in running]):
        if code:
            sys.exit((folder / "log.txt").read_text(encoding="utf-8", errors="replace"))
    return time.perf_counter() - start, sum(os.times()[2:4]) - used


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
