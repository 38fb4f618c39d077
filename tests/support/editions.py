"""A lecturer's course with real generated sheets, and a student who works in a copy of it."""

import contextlib
import io
import linecache
import re
from pathlib import Path
from unittest import mock

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from bayeslab_tools import kernel
from bayeslab_tools.cli import main
from support.sheets import run_cells

GIVENS = '{"a": range(2, 30), "b": range(31, 60)}'
SUMS = {"sum": "a + b", "product": "a * b", "difference": "b - a", "square": "a * a + b"}


def number_question(number, name, points=" (2 points)"):
    return [
        new_markdown_cell(f"## Question {number}: The {name}{points}"),
        new_code_cell(f'''### BEGIN HIDDEN TESTS
def the_{name}(a, b):
    """Give the {name} of {{{{a}}}} and {{{{b}}}}."""
    return {SUMS[name]}


question({number}, the_{name}, givens={GIVENS})
### END HIDDEN TESTS'''),
    ]


def choice_question(number, points=" (1 point)"):
    return [
        new_markdown_cell(f"## Question {number}: Even odds{points}"),
        new_code_cell(f"""### BEGIN HIDDEN TESTS
question(
    {number},
    "Which probability goes with even odds?",
    right="One half.",
    wrong={{"One.": "That is certainty.", "Nought.": "That is never.", "Two.": "Too large."}},
)
### END HIDDEN TESTS"""),
    ]


def coded_exercise(number):
    return [
        new_markdown_cell(f"## Exercise {number}: Doubling (1 point)"),
        new_code_cell('''def double(x):
    """Twice x."""
    ### BEGIN SOLUTION
    return 2 * x
    ### END SOLUTION'''),
        new_code_cell("""check(double)
### BEGIN HIDDEN TESTS
exercise(double, cases=[1, 2], hidden_cases=[3, 4])
### END HIDDEN TESTS"""),
    ]


def written_exercise(number, title):
    return [
        new_markdown_cell(f"## Exercise {number}: {title} (1 point)"),
        new_markdown_cell("<!-- BEGIN SOLUTION -->\nBecause.\n<!-- END SOLUTION -->"),
    ]


def write(path, cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells), path)


def lesson(title):
    return [
        new_markdown_cell(f"# {title}\n\nIt is rare. The test is good."),
        new_code_cell("# The givens\nrate = 0.01  # a given\ncases = 100"),
        new_markdown_cell("## Double it"),
        new_code_cell("print(2 * rate)"),
        new_markdown_cell("## The end"),
    ]


def make_course(folder):
    """Three lessons, and a sheet for credit that goes with the first."""
    for name in ("01_one", "02_two", "03_three"):
        write(folder / f"{name}.ipynb", lesson(name))
    write(
        folder / "solutions/01_one.ipynb",
        [
            new_markdown_cell("# Test (for credit)"),
            *number_question(1, "sum"),
            *number_question(2, "product"),
            *choice_question(3),
            *coded_exercise(1),
            *written_exercise(2, "Why"),
            *written_exercise(3, "How"),
        ],
    )
    refresh(folder)
    return folder


def execute_here(notebook, path, progress=None):
    variables = {"__name__": "__main__"}
    for number, cell in enumerate(c for c in notebook.cells if c.cell_type == "code"):
        name = f"<cell {number}>"  # the recorder reads the source of an author's functions
        linecache.cache[name] = (len(cell.source), None, cell.source.splitlines(True), name)
        with (
            contextlib.redirect_stdout(io.StringIO()) as said,
            mock.patch("IPython.display.display"),
        ):
            exec(compile(cell.source, name, "exec"), variables)
        cell.outputs = [new_output("stream", text=said.getvalue())] if said.getvalue() else []


def command(*words, status=0):
    with contextlib.redirect_stdout(io.StringIO()) as said, contextlib.redirect_stderr(said):
        got = main(list(map(str, words)))
    assert got == status, said.getvalue()
    return said.getvalue()


def refresh(*paths, status=0):
    """The command, with the cells run in this process, since a kernel takes a second to start."""
    with mock.patch.object(kernel, "execute", execute_here):
        return command("refresh", *paths, status=status)


def start(folder, *words, status=0):
    return command("start", folder, "--copy-only", *words, status=status)


@contextlib.contextmanager
def editing(path):
    notebook = nbformat.read(path, 4)
    yield notebook
    nbformat.write(notebook, path)


def reword(path, old, new):
    with editing(path) as notebook:
        assert any(old in cell.source for cell in notebook.cells), old
        for cell in notebook.cells:
            cell.source = cell.source.replace(old, new)


def sources(path):
    return [cell.source for cell in nbformat.read(path, 4).cells]


def position(notebook, words):
    return next(n for n, cell in enumerate(notebook.cells) if words in cell.source)


def rearrange(path, titles):
    """As a lecturer would: give the questions in this order, adding or withdrawing some."""
    with editing(path) as notebook:
        first, end = position(notebook, "## Question"), position(notebook, "## Exercise")
        groups = {}
        for cell in notebook.cells[first:end]:
            if heading := re.match(r"## Question \d+: (?:The )?(\w+)", cell.source):
                title = heading[1]
            groups.setdefault(title, []).append(cell)
        cells = []
        for number, title in enumerate(titles, start=1):
            group = groups.get(title) or number_question(number, title)
            for cell in group:
                cell.source = re.sub(
                    r"(Question |question\(\s*)\d+", rf"\g<1>{number}", cell.source
                )
            cells += group
        notebook.cells[first:end] = cells


def shown(path):
    """What each question's `ask` shows when the student runs the sheet, by its title."""
    notebook = nbformat.read(path, 4)
    printed, found = run_cells(notebook), {}
    for cell in notebook.cells:
        if heading := re.match(r"## Question (\d+): (?:The )?(\w+)", cell.source):
            title = heading[2]
        elif cell.source.startswith("ask("):
            found[title] = printed[cell.id]
    return found


def right_answer(text):
    """From the words on the screen, by other means than the sheet's."""
    if sum_ := re.search(r"the (\w+) of (\d+) and (\d+)", text):
        return eval(SUMS[sum_[1]], {"a": int(sum_[2]), "b": int(sum_[3])})
    return re.search(r"\*\*(\w)\.\*\* (One half|0\.5)", text)[1]


def sit(path: Path, student="ab12", skip=()):
    """Answer the whole sheet rightly."""
    if any("student_id" in source for source in sources(path)):
        reword(path, 'student_id = ""', f"student_id = {student!r}")
    seen = shown(path)
    with editing(path) as notebook:
        for cell in notebook.cells:
            if heading := re.match(r"## \w+ \d+: (?:The )?(\w+)", cell.source):
                title = heading[1]
            elif cell.source.startswith("answer_") and title not in skip:
                answer = repr(right_answer(seen[title]))
                cell.source = re.sub(r'(?<= = )(\.\.\.|"")', answer, cell.source)
            elif cell.source == "YOUR ANSWER HERE":
                cell.source = f"My answer to {title}."
            cell.source = re.sub(r"# YOUR CODE HERE\n.*", "return x + x", cell.source)
    return seen


def as_saved_by(editor, notebook):
    for number, cell in enumerate(notebook.cells):
        if editor == "drops ids":
            del cell["id"]
        elif editor == "renews ids":
            cell["id"] = f"renewed-{number}"
        elif editor == "drops metadata":
            cell.metadata.clear()
    if editor == "drops metadata":
        notebook.metadata.clear()
    if editor == "drops ids":
        notebook.nbformat_minor = 4
    return notebook


EDITORS = ["JupyterLab", "drops ids", "renews ids", "drops metadata"]
