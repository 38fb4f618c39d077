"""Small lessons and plans, and a quick way to run their decks."""

import ast
import contextlib
import io
import sys
from pathlib import Path
from types import ModuleType
from unittest import mock

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from bayeslab_draw import lesson_names
from bayeslab_tools import kernel, notebook_files
from support.editions import command, write

SLIDE = {"slideshow": {"slide_type": "slide"}}
GUESS = """**Guess first.** Is it rare?

- **A.** Yes
- **B.** No

<details><summary>Show the answer</summary>

**The answer is A.** Few have it.

- **B.** Many talk of it.

</details>"""


def execute_without_ipython(notebook, path, progress=None):
    """As a page of the site does, in this process, since a kernel takes a second to start."""
    main = sys.modules["__main__"]
    with (
        contextlib.chdir(path.parent),
        mock.patch.dict(lesson_names._modules, clear=True),
        contextlib.ExitStack() as stack,
    ):
        stack.callback(sys.modules.__setitem__, "__main__", main)
        sys.modules["__main__"] = ModuleType("__main__")
        for index, cell in enumerate(notebook.cells):
            if cell.cell_type == "code":
                try:
                    _run(cell, vars(sys.modules["__main__"]))
                except Exception as error:
                    cause = f"{type(error).__name__}: {error}"
                    raise kernel.CellFailed(path, index, cell, cause) from error


def _run(cell, names):
    code = ast.parse(cell.source)
    last = code.body.pop() if code.body and isinstance(code.body[-1], ast.Expr) else None
    with contextlib.redirect_stdout(io.StringIO()) as said:
        exec(compile(code, "", "exec"), names)
        value = eval(ast.unparse(last), names) if last else None
        if value is not None:
            print(repr(value))
    cell.outputs = [new_output("stream", text=said.getvalue())] if said.getvalue() else []


def refresh(*paths, status=0):
    with mock.patch.object(kernel, "execute", execute_without_ipython):
        return command("refresh", *paths, status=status)


def make_course(folder):
    """Two lessons that use the same names for different things."""
    write(
        folder / "01_rates.ipynb",
        [
            new_markdown_cell("# Rates", metadata=SLIDE),
            new_code_cell("rate = 0.25\npeople = 12000", metadata={"tags": ["givens"]}),
            new_markdown_cell("## Twice\n\nSee [costs](02_costs.ipynb#Cost).", metadata=SLIDE),
            new_markdown_cell(
                "The lesson's own note.", metadata={"slideshow": {"slide_type": "notes"}}
            ),
            new_code_cell("def f(x):\n    return x * rate\n\n\nprint('twice', f(2))"),
            new_markdown_cell(GUESS, metadata=SLIDE),
            new_markdown_cell(
                "## Slow\n\n$$a[0](x) = b$$\n\n![A map](images/map.png)", metadata=SLIDE
            ),
            new_code_cell("slow = sum(range(10))\nprint('slow', slow)"),
            new_markdown_cell("## Move it", metadata=SLIDE),
            new_code_cell(
                "from bayeslab import Axis, Panel, Picture, Slider, explore, marks\n\n\n"
                "def view(n):\n"
                "    panel = Panel(Axis('n'), Axis('f'), marks.points([n], [f(n)]))\n"
                "    return Picture(panel, caption=f'at {f(n)}')\n\n\n"
                "explore(view, n=Slider('how many', range(9), 1), alt='A dot.')  # é"
            ),
        ],
    )
    write(
        folder / "02_costs.ipynb",
        [
            new_markdown_cell("# Costs", metadata=SLIDE),
            new_code_cell("rate = int(open('data/rate.txt').read())"),
            new_markdown_cell("## Cost", metadata=SLIDE),
            new_code_cell("def f(x):\n    return x + rate\n\n\nprint('cost', f(2))"),
        ],
    )
    for name, content in {
        "data/rate.txt": "100",
        "images/map.png": "",
        "lectures/.keep": "",
    }.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content)
    refresh(folder)
    return folder


def built(course, plan, name="01_talk"):
    path = Path(course, "lectures", f"{name}.md")
    path.write_text(plan, encoding="utf-8")
    refresh(path)
    return nbformat.read(path.with_suffix(".ipynb"), 4)


def seen(deck):
    """The words and results that the room sees, cell by cell."""
    return [
        "".join(output.text for output in cell.outputs).strip()
        if "outputs" in cell
        else cell.source
        for cell in deck.cells
        if notebook_files.slide_type(cell) not in ("skip", "notes") and cell.id != "byline"
    ]
