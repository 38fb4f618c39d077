"""The three-way merge: both sides' changes are kept, and in a conflict the reader's stays."""

import copy
import random
from dataclasses import replace
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from bayeslab_tools import notebook_files
from bayeslab_tools.handout import contents, merging, pairing, versions
from support.copies import listed_under
from support.editions import (
    EDITORS,
    as_saved_by,
    editing,
    lesson,
    position,
    refresh,
    reword,
    sources,
    start,
)
from support.lessons import NOTEBOOKS

MINE, THEIRS = Path("mine/01_one.ipynb"), Path("master/01_one.ipynb")


def merge(old, mine, new, has_lines=True):
    base = versions.of(old)
    if not has_lines:  # as version 0.2 recorded it
        base = replace(base, cells=[replace(c, pieces=None, settings=None) for c in base.cells])
    merged = merging.merge(mine, new, base)
    assert len({cell.id for cell in merged.notebook.cells}) == len(merged.notebook.cells)
    nbformat.validate(merged.notebook)
    return merged


def texts(notebook):
    return [cell.source for cell in notebook.cells]


@pytest.mark.parametrize("has_lines", [True, False])
@pytest.mark.parametrize(
    ("old", "mine", "new", "wanted"),
    [
        ("p = 0.01  # rate", "p = 0.2  # rate", "p = 0.01  # share", "p = 0.2  # share"),
        ("# a\np = 1", "# a\np = 2", "# b\np = 1", "# b\np = 2"),
        ("a = 1\nb = 2\nc = 3", "a = 1\nc = 3", "a = 1\nb = 2\nc = 4", "a = 1\nc = 4"),
        ("a = 1", "a = 1\nb = 2", "z = 0\na = 1", "z = 0\na = 1\nb = 2"),
        ("One. Two.", "Mine. Two.", "One. Theirs.", "Mine. Theirs."),
        ("p = 1", "p = 2", "p = 3", None),
        ("a = 1", "a = 1\nb = 2", "a = 1\nb = 3", None),
        ("a = 1\nb = 2", "a = 1", "a = 1\nb = 3", None),
        ("if a:\n    b\nc", "if a:\n    b\n    d\nc", "e\nc", None),  # together, not Python
    ],
)
def test_changes_within_one_cell(old, mine, new, wanted, has_lines):
    make = new_markdown_cell if old.endswith(".") else new_code_cell
    notebooks = (new_notebook(cells=[make(text, id="a")]) for text in (old, mine, new))
    merged = merge(*notebooks, has_lines)
    kept, *notes = texts(merged.notebook)
    assert kept == (wanted or mine) and merged.notes == len(notes) == (0 if wanted else 1)
    assert all(f"> {line}" in note for note in notes for line in new.splitlines())


def edited_at_random(rng, count):
    """A notebook, two edits of it, and what is wanted. Each place is given to one side or none."""
    old, mine, new, wanted = notebooks = [new_notebook() for _ in range(4)]
    for number in range(count):
        make = rng.choice([new_code_cell, new_markdown_cell])
        lines = [[] for _ in notebooks]
        fate = rng.choice(["same", "lines", "lines", "added", "deleted"]) if number % 2 else "lines"
        side = rng.choice([1, 2])
        for row in range(rng.randint(1, 6)):
            line = f"v{number}_{row} = {row}"
            edit = rng.choice([[line], [line], [f"{line} + 1"], [line, f"w{number}_{row} = 0"], []])
            editor = rng.choice([1, 2])
            for who, own in enumerate(lines):
                own += edit if fate == "lines" and row and who in (editor, 3) else [line]
        for who, notebook in enumerate(notebooks):
            is_changed = who in (side, 3)
            if fate not in ("added", "deleted") or is_changed == (fate == "added"):
                notebook.cells.append(make("\n".join(lines[who]), id=f"c{number}"))
    return old, mine, new, wanted


@pytest.mark.parametrize("has_lines", [True, False])
def test_edits_on_both_sides_are_all_kept_or_the_readers_stay_with_a_note(has_lines):
    cells = conflicts = 0
    for seed in range(150):
        old, mine, new, wanted = edited_at_random(random.Random(seed), 9)
        merged = merge(old, mine, new, has_lines).notebook
        own = {cell.id: cell.source for cell in mine.cells}
        kept = [cell for cell in merged.cells if not cell.source.startswith(merging.NOTE)]
        assert [cell.id for cell in kept] == [cell.id for cell in wanted.cells], seed
        for cell, right in zip(kept, wanted.cells):
            cells += 1
            if cell.source != right.source:
                conflicts += 1
                assert cell.source == own[cell.id], seed
                assert merged.cells[merged.cells.index(cell) + 1].source.startswith(merging.NOTE)
        assert texts(merge(old, mine, old, has_lines).notebook) == texts(mine), seed
        assert texts(merge(old, old, new, has_lines).notebook) == texts(new), seed
        assert texts(merge(new, merged, new, has_lines).notebook) == texts(merged), seed
    assert conflicts < 0.05 * cells  # only where a line was added beside one that the other changed


@pytest.mark.parametrize("editor", EDITORS)
def test_any_answers_and_added_cells_meet_any_corrections_in_the_shipped_sheets(editor):
    for path in contents.notebooks(NOTEBOOKS / "exercises")[:-2:3]:
        rng = random.Random(f"{path.name} {editor}")
        old = notebook_files.read(path)
        mine, new, wanted = (copy.deepcopy(old) for _ in range(3))
        for place, cell in reversed(list(enumerate(old.cells))):
            if rng.random() < 0.15 and not pairing.is_answer(
                old.cells[(place + 1) % len(old.cells)]
            ):
                added = rng.choice([new_code_cell, new_markdown_cell])(f"# scratch {place}")
                for notebook in (mine, wanted):
                    notebook.cells.insert(place + 1, copy.deepcopy(added))
            if rng.random() < 0.6:
                for notebook in (mine if pairing.is_answer(cell) else new, wanted):
                    notebook.cells[place].source += f"\n# changed {place}"
        merged = merge(old, as_saved_by(editor, mine), new)
        assert texts(merged.notebook) == texts(wanted) and merged.notes == 0
        labels = [[c.metadata.get("nbgrader") for c in n.cells] for n in (merged.notebook, wanted)]
        assert labels[0] == labels[1]


def test_cells_stay_where_either_side_moved_them():
    old = new_notebook(cells=[new_code_cell(name, id=name) for name in "abcd"])

    def order(mine, new):
        sides = ([new_code_cell(name, id=name) for name in names] for names in (mine, new))
        merged = merge(old, *(new_notebook(cells=cells) for cells in sides))
        return "".join(texts(merged.notebook)), merged.is_reordered

    assert order("cdab", "abncd") == ("cdabn", False)
    assert order("ambcd", "dcab") == ("dcamb", False)
    assert order("bacd", "abdc") == ("bacd", True)


def test_metadata_and_pictures_belong_to_whoever_changed_them():
    old = new_notebook(cells=lesson("One"))
    old.cells[1].metadata.jupyter = {"source_hidden": True}
    mine, new = copy.deepcopy(old), copy.deepcopy(old)
    mine.cells[1].metadata.bayeslab_choices = {"file": "mine.csv"}
    mine.cells[2].update(source="![](attachment:a.png)", attachments={"a.png": {"image/png": "AA"}})
    new.cells[1].update(source="rate = 0.02", metadata={})
    new.cells[3].metadata.slideshow = {"slide_type": "slide"}
    for has_lines in (True, False):
        cells = merge(old, mine, new, has_lines).notebook.cells
        assert cells[1].metadata == {"bayeslab_choices": {"file": "mine.csv"}}
        assert (cells[1].source, cells[2], cells[3]) == ("rate = 0.02", mine.cells[2], new.cells[3])


def update(*words):
    refresh("master")
    return start("mine", "--from", "master", "--update", *words)


def test_an_authors_deleted_section_and_givens_outlast_one_update_after_another(master):
    start("mine", "--from", master)
    reword(MINE, "rate = 0.01", "rate = 0.2")
    with editing(MINE) as notebook:
        del notebook.cells[2:4]
    reword(THEIRS, "# a given", "# the prevalence")
    with editing(THEIRS) as notebook:
        notebook.cells[3].source = "print(rate + rate)"
        notebook.cells[4:4] = [new_code_cell("print('more on doubling')")]
        notebook.cells.append(new_markdown_cell("Goodbye."))
    assert "stays deleted, though the course changed 2 cells there" in update()
    reword(THEIRS, "cases = 100", "cases = 200")
    update()
    givens = "# The givens\nrate = 0.2  # the prevalence\ncases = 200"
    assert sources(MINE)[1:] == [givens, "## The end", "Goodbye."]


def test_a_conflict_has_one_note_which_is_never_handed_on(master):
    start("mine", "--from", master)
    reword(MINE, "rate = 0.01", "rate = 0.2")
    for old, new in [("0.01", "0.02"), ("0.02", "0.03")]:
        reword(THEIRS, f"rate = {old}", f"rate = {new}")
        assert '"From the update" in one place' in update()
    _, givens, note, *rest = sources(MINE)
    assert "rate = 0.2 " in givens and "rate = 0.03" in note and len(rest) == 3
    start("class", "--from", "mine")
    assert len(sources(Path("class", MINE.name))) == 5


def test_a_lesson_that_was_only_run_is_kept_if_it_shows_the_readers_own_results(master):
    start("mine", "--from", master)
    with editing(MINE) as notebook:
        notebook.cells[3].outputs = [new_output("stream", text="my own rows")]
    with editing(MINE.with_stem("02_two")) as notebook:
        notebook.cells[3].execution_count = 7
    results = MINE.read_bytes()
    assert "nothing was updated" in update() and MINE.read_bytes() == results
    for path in (THEIRS, THEIRS.with_stem("02_two")):
        reword(path, "rate = 0.01", "rate = 0.02")
    assert listed_under("Updated:", update()) == [
        "01_one.ipynb (your results are in 01_one.edited-1.ipynb)",
        "02_two.ipynb",
    ]
    assert MINE.with_stem("01_one.edited-1").read_bytes() == results


def test_results_stay_unless_the_code_changes(master):
    start("mine", "--from", master)
    reword(MINE, "rate = 0.01", "rate = 0.2")
    with editing(MINE) as notebook:
        notebook.cells[3].outputs = [new_output("stream", text="0.4")]
    for old, new, count in [("It is rare.", "It is seldom.", 1), ("2 * rate", "3 * rate", 0)]:
        reword(THEIRS, old, new)
        update()
        assert len(notebook_files.read(MINE).cells[3].outputs) == count


def test_an_authors_solutions_are_merged_and_a_note_in_them_stays_out_of_the_sheet(master):
    theirs = Path("master/solutions/01_one.ipynb")
    for old in (" (for credit)", "sum (2 points)", "product (2 points)", "odds (1 point)"):
        reword(theirs, old, old.partition(" (")[0])
    refresh(theirs)
    start("mine", "--from", master, "--solutions")
    mine = Path("mine/solutions/01_one.ipynb")
    reword(mine, "range(2, 30)", "range(3, 30)")
    reword(mine, "return 2 * x", "return x * 2")
    with editing(mine) as notebook:
        del notebook.cells[position(notebook, "3: How") :]
    refresh(mine)
    reword(theirs, "return 2 * x", "return x + x  # SECRETIVE")
    reword(theirs, "Give the", "Find the")
    assert "refresh it" in update("--solutions")
    refresh(mine)
    text = "\n".join(sources(mine))
    assert all(words in text for words in ("range(3, 30)", "x * 2", "Find the", "SECRETIVE"))
    assert "3: How" not in text
    assert "From the update" not in Path("mine/exercises/01_one.ipynb").read_text(encoding="utf-8")
