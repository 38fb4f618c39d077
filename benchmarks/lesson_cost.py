"""What a lesson costs: its first cell, Run All, and the kernel's memory.

First cell: in a fresh interpreter that has loaded the kernel, the libraries that the whole lesson
uses are imported and timed, and then the lesson's first cell and the helper's remaining modules.
The garbage collector is off, as in timeit: one full collection outlasts the helper's whole import.
Run All: the time to start a kernel, run every cell and stop, beside a notebook of one empty cell.
Memory: the kernel's peak resident size, and its growth once warm.
"""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

import nbformat

from bayeslab_tools import kernel, notebook_files
from benchmarks import report

LESSONS = sorted(notebook_files.course_folder().glob("[0-9]*.ipynb"))
LIBRARIES = ("numpy", "scipy", "pandas", "matplotlib", "ipywidgets", "PIL", "contourpy")
LIBRARIES += ("anywidget",)

AFTERWARDS = f"""
import json, resource, sys
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 977)
loaded = [name for name, module in sys.modules.items() if getattr(module, "__spec__", None)]
print(json.dumps([peak, [name for name in loaded if name.split(".")[0] in {LIBRARIES}],
                  [name for name in loaded if name.startswith("bayeslab")]]))
"""  # noqa: E501

IMPORTS = """
import gc, importlib, json, sys, time
import ipykernel.kernelapp
gc.disable()
libraries, helper, first_cell = json.load(sys.stdin)
start = time.perf_counter()
for name in sorted(libraries):
    importlib.import_module(name)
middle = time.perf_counter()
exec(first_cell)
for name in helper:
    importlib.import_module(name)
print(100 * (time.perf_counter() - middle) / (middle - start))
"""

RESIDENT = "import gc, psutil; gc.collect(); print(psutil.Process().memory_info().rss / 1e6)"
MOVES = """
from bayeslab_draw.explorer import Explorer
ours = next(value for value in Out.values() if isinstance(value, Explorer))
ours.widget.receive({"opened": "one", "canEdit": True})
def move(times):
    name, control = next(iter(ours.controls.items()))
    for step in range(times):
        # As the browser would: a move, and a request for the still picture.
        ours.widget.receive({"page": ["one", step], "set": {name: step % len(control.values)}})
        ours.widget.receive({"keep": True})
move(200)
"""


def main() -> None:
    blank = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("pass")])
    empty = report.median_seconds(lambda: kernel.execute(blank, LESSONS[0]))
    report.heading(f"Each lesson's cost (an empty notebook runs in {empty:.2f} s)")
    for path in LESSONS:
        notebook = notebook_files.read(path)
        first_cell = next((cell.source for cell in notebook.cells if cell.cell_type == "code"), "")
        if not first_cell:
            continue
        start = time.perf_counter()
        (summary,) = _run_with(notebook, path, [AFTERWARDS])
        seconds = time.perf_counter() - start
        peak, libraries, helper = json.loads(summary)
        name = path.name[:2]
        added = statistics.median(_import_share(libraries, helper, first_cell) for _ in range(3))
        report.at_most(f"{name} the helper adds to the libraries' imports", added, 15, "%")
        if name == "12":
            report.at_most(f"{name} Run All", seconds, 60, " s")
        else:
            report.at_most(f"{name} Run All, {seconds:.1f} s", seconds / empty, 10)
        report.at_most(f"{name} peak memory", peak, 400, " MB")
    _growth(next(path for path in LESSONS if path.name.startswith("03")))


def _run_with(notebook: nbformat.NotebookNode, path: Path, extra: list[str]) -> list[str]:
    """Run the notebook with more cells at its end, and return what those printed."""
    cells = [nbformat.v4.new_code_cell(source) for source in extra]
    notebook.cells += cells
    kernel.execute(notebook, path)
    return [output.text for cell in cells for output in cell.outputs if "text" in output]


def _import_share(*facts: object) -> float:
    command = [sys.executable, "-c", IMPORTS]
    return float(subprocess.check_output(command, input=json.dumps(facts), text=True))


def _growth(path: Path) -> None:
    notebook = notebook_files.read(path)
    again = next(
        c.source for c in notebook.cells if c.cell_type == "code" and "explore(" in c.source
    )
    extra = [MOVES, RESIDENT, "move(2000)", RESIDENT, *[again] * 10, RESIDENT]
    sizes = [float(size) for size in _run_with(notebook, path, [*extra, *[again] * 50, RESIDENT])]
    report.heading("Growth of the kernel's memory, on the degree explorer")
    report.row("2,000 slider moves", f"{sizes[0]:.1f} to {sizes[1]:.1f} MB")
    report.row("50 runs of its cell", f"{sizes[2]:.1f} to {sizes[3]:.1f} MB")
