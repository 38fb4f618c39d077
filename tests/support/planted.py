"""A lecturer's course with a different marker in every private place, and a search for them."""

import base64
import contextlib
import io
import re
import shutil
import tarfile
import zipfile
import zlib

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from bayeslab_tools.cli import main
from support.sheets import credit_sheet, examples_in

NOTES = {"slideshow": {"slide_type": "notes"}}
# These may go out: the first always, and the second when the solutions are asked for.
PUBLIC, PRACTICE_SOLUTION = "PLANTEDpublic", "PLANTEDpracticesolution"
# These go out when the notes are asked for. The last is in a plan that says @public.
DECK_NOTES = {"PLANTEDdecknote", "PLANTEDplancomment", "PLANTEDpublicnote"}


def write(path, *cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=list(cells)), path)


@contextlib.contextmanager
def editing(path):
    notebook = nbformat.read(path, 4)
    yield notebook
    nbformat.write(notebook, path)


def replace_text(cells, old, new):
    assert any(old in cell.source for cell in cells), old
    for cell in cells:
        cell.source = cell.source.replace(old, new)
    return cells


def plant(course):
    """Write and refresh a small course in the folder `course`, then use it as a lecturer would."""
    write(
        course / "01_odds.ipynb",
        new_markdown_cell(f"# Odds\n\n{PUBLIC}"),
        new_markdown_cell("PLANTEDspeakernote", metadata=NOTES),
        new_code_cell("print('PLANTEDcodenote')", metadata=NOTES),
        new_code_cell("print(3 / 4)"),
    )
    write(course / "02_data.ipynb", new_markdown_cell("# Data"), new_code_cell("print('rows')"))
    practice = [*examples_in("questions.md")[:2], *examples_in("exercises.md")[:4]]
    replace_text(practice, "**Why.**", PRACTICE_SOLUTION)
    note = new_markdown_cell("PLANTEDsheetnote", metadata=NOTES)
    write(course / "solutions/01_odds.ipynb", new_markdown_cell("# Sheet"), note, *practice)
    test = credit_sheet().cells
    replace_text(test, "**Why.**", "PLANTEDmarkscheme")
    replace_text(test, "Those are the odds.", "PLANTEDmistake")
    replace_text(test, "That is {{wins}} chances", "PLANTEDworking {{wins}} chances")
    replace_text(test, "return odds / (1 + odds)", "return odds / (1 + odds)  # PLANTEDsolution")
    write(course / "solutions/20_test.ipynb", *test)
    (course / "lectures").mkdir()
    (course / "lectures/01_talk.md").write_text(
        "# Talk\n<!-- PLANTEDplancomment -->\n@lesson odds\n@notes PLANTEDdecknote"
    )
    (course / "lectures/02_open.md").write_text("# Open\n@public\n@notes PLANTEDpublicnote")
    assert main(["refresh", str(course)]) == 0

    with editing(course / "02_data.ipynb") as lesson:
        lesson.cells[1].outputs = [new_output("stream", text="PLANTEDrows")]
        lesson.cells[1].metadata.executionInfo = {"user": "PLANTEDcellmetadata"}
        lesson.cells[0].attachments = {"old.png": {"text/plain": "PLANTEDattachment"}}
        lesson.metadata.widgets = {"state": "PLANTEDwidgetstate"}
    with editing(course / "exercises/01_odds.ipynb") as sheet:
        replace_text(sheet.cells, "raise NotImplementedError()", "return 'PLANTEDtrialanswer'")
    with editing(course / "exercises/20_test.ipynb") as sheet:
        replace_text(sheet.cells, "answer_1 = ...", "answer_1 = 'PLANTEDtrialnumber'")
    with editing(course / "solutions/01_odds.ipynb") as solutions:
        replace_text(solutions.cells, "answer_1 = ...", "answer_1 = 'PLANTEDtrialinsolutions'")
    for name, marker in {
        "01_odds (conflicted copy 2026-02-03 091500).ipynb": "dropbox",
        "01_odds.sync-conflict-20260203-091500-ABCDEFG.ipynb": "syncthing",
        "01_odds-OFFICE7.ipynb": "onedrive",
        "01_odds 2.ipynb": "icloud",
        "01_odds-Copy1.ipynb": "duplicate",
        "exercises/01_odds.edited-1.ipynb": "edited",
        ".ipynb_checkpoints/01_odds-checkpoint.ipynb": "checkpoint",
        "lectures/01_talk.edited-1.ipynb": "editeddeck",
        "lectures/01_talk (conflicted copy 2026-02-03).md": "conflictedplan",
        "lectures/ideas.md": "ideas",
        "private/03_draft.ipynb": "private",
        "data/private/marks.csv": "privatedata",
        "data/heights (conflicted copy 2026-02-03).csv": "conflicteddata",
        "data/heights.csv~": "backup",
        "own_data_choices.json": "choices",
        "upload.csv": "upload",
    }.items():
        write(course / name, new_markdown_cell(f"# PLANTED{marker}"))
    (course / "data/heights.csv").write_text("height\n170\n")
    shutil.copy(course / "solutions/20_test.ipynb", course / "solutions/20_test (1).ipynb")
    return course


def found_in(place):
    """The markers in a file or a folder: in names, text, archives and packed cells."""
    paths = [path for path in [place, *place.rglob("*")] if path.is_file()]
    return set().union(*(markers(path.name.encode() + b" ", path.read_bytes()) for path in paths))


def markers(*contents):
    found = set()
    for content in contents:
        # A search index holds words in lower case, so case is ignored.
        found |= {
            "PLANTED" + m.decode().lower() for m in re.findall(rb"(?i)PLANTED([a-z]+)", content)
        }
        if content.startswith(b"PK\3\4"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                found |= markers(*map(archive.read, archive.namelist()))
        elif content.startswith(b"\x1f\x8b"):
            with tarfile.open(fileobj=io.BytesIO(content)) as archive:
                found |= markers(*(archive.extractfile(m).read() for m in archive if m.isfile()))
        for packed in re.findall(rb"eN[A-Za-z0-9+/]{40,}=*", content):  # zlib, in base 64
            with contextlib.suppress(ValueError, zlib.error):
                found |= markers(zlib.decompress(base64.b64decode(packed)))
    return found
