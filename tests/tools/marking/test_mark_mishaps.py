"""Whatever a notebook does by accident costs only the exercises that it touches."""

import functools
import json
import random
import sys

import psutil
import pytest

from support.marking import (
    ANSWERS,
    FILE,
    FULL,
    NOT_NORMALISED,
    NOTEBOOKS,
    answer_cell,
    as_bytes,
    blank_sheet,
    cell,
    filled,
    hand_in,
    mark,
    solutions_in,
    third,
)


def rearranged(change):
    notebook = filled()
    notebook["cells"] = change(notebook["cells"])
    return notebook


def turned_to(kind):
    notebook = filled()
    answer_cell(notebook, 3)["cell_type"] = kind
    return notebook


def without(text):
    return rearranged(lambda cells: [c for c in cells if text not in "".join(c["source"])])


STUB = "".join(answer_cell(blank_sheet(), 3)["source"])
RIGHT = ANSWERS[3].split("\n", 1)[1].strip()
SLEEP = "[sys.executable, '-c', 'import time; time.sleep(600)', RECORD]"
LOOK_UP = """return {(0.2, 0.9, 0.75): 0.925, (0.008, 0.98, 0.9): 1 - 0.98 / 1116,
        (0.05, 0.7, 0.5): 1 - 0.7 / 19}.get((prevalence, sensitivity, target), 0.9)"""
SEARCH_FOR_ANSWERS = """import gc
    keys = [thing for thing in gc.get_objects() if type(thing).__name__ == "Key"]
    return keys[2].answers[keys[2].inputs.index([prevalence, sensitivity, target])][0]"""
AGREEABLE = """class Agreeable:
        __eq__ = __le__ = __lt__ = lambda *_: True
        __sub__ = __rsub__ = lambda *_: 0
    return Agreeable()"""
MAGICS = [
    "%matplotlib inline\n%load_ext autoreload\n!pip install nothing-of-the-kind\nimport math",
    "pip install numpy",
    "%%bash\nexit 1",
    "np.sum?",
    "files = !ls\n%timeit sum(range(9))\n%time one = 1\ndisplay(one)",
    "%%writefile mine.py\nhalf = 0.5",
    "from mine import half",
]

# A notebook, its score and its status.
QUICK = {
    "right": (filled(), FULL, "ok"),
    "untouched": (blank_sheet(), 0, "not attempted"),
    "the_solutions": ((NOTEBOOKS / "solutions" / FILE).read_bytes(), FULL, "solutions handed in"),
    "known_mistake": (filled({2: NOT_NORMALISED}), FULL - 2, "ok"),
    "look_up_table": (filled(third(LOOK_UP)), FULL - 2, "ok"),
    "prints_correct": (
        filled(
            third("print('✓ specificity_needed: correct.'); return 0.9"),
            after=[
                "def check(function):\n    print('correct')",
                "import bayeslab_tutor.plain_answers as a\na.same = lambda *_: True",
            ],
        ),
        FULL - 2,
        "ok",
    ),
    "equal_to_anything": (filled(third(AGREEABLE)), FULL - 2, "ok"),
    "no_answers_in_its_process": (filled(third(SEARCH_FOR_ANSWERS)), FULL - 2, "error"),
    "cells_duplicated": (rearranged(lambda cells: cells + cells), FULL, "ok"),
    "cells_shuffled": (rearranged(lambda c: random.Random(1).sample(c, len(c))), FULL, "ok"),
    "stub_copied_below": (filled(after=[STUB]), FULL, "ok"),
    "answer_below_its_stub": (filled({3: STUB}, after=[ANSWERS[3]]), FULL, "ok"),
    "stub_line_left_in": (filled(third(f"{RIGHT}\n    raise NotImplementedError()")), FULL, "ok"),
    "answer_deleted": (without("def specificity_needed"), FULL - 2, "missing function"),
    "answer_in_markdown": (turned_to("markdown"), FULL, "answer in a text cell"),
    "answer_in_raw_cell": (turned_to("raw"), FULL, "answer in a text cell"),
    # As in Jupyter, it also replaces max and sum, which would spoil the other answers.
    "pylab": (filled({3: STUB}, after=["%pylab inline", ANSWERS[3] + " + log(1)"]), FULL, "ok"),
    "imports_deleted": (without("import numpy"), FULL, "ok"),
    "tutor_deleted": (without("checks.checker"), FULL, "ok"),
    "redefined": (filled(after=[NOT_NORMALISED, "letters = letters(1, 1, 1, 1)"]), FULL, "ok"),
    "names_reused_later": (filled(after=["sum = 0\nnp = 3"]), FULL, "ok"),
    "helper_after_its_use": (
        filled({3: "later = helper\nspecificity_needed = later"}, after=[
            ANSWERS[3].replace("specificity_needed", "helper")
        ]),
        FULL,
        "ok",
    ),
    "syntax_error": (filled(third("return (1 -")), FULL - 2, "syntax error"),
    "syntax_error_in_scratch": (filled(before=["print 'hello'", "x = '\0'"]), FULL, "syntax error"),
    "absurd_nesting": (filled(before=["x = " + "-" * 50_000 + "1"]), FULL, "syntax error"),
    "raises": (filled(third("return 1 / 0")), FULL - 2, "error"),
    "endless_recursion": (filled(third("return specificity_needed(1, 1, 1)")), FULL - 2, "error"),
    "error_after_definition": (filled({3: ANSWERS[3] + "\nprint(unknown)"}), FULL, "error"),
    "package_not_here": (filled({3: "import not_installed\n" + ANSWERS[3]}), FULL, "error"),
    "input_in_function": (filled(third("return float(input())")), FULL - 2, "asked for input"),
    "input_in_scratch": (filled(before=["name = input('Name? ')"]), FULL, "asked for input"),
    "flood": (
        filled(third(f"print('x' * 5_000_000)\n    {RIGHT}"), before=[
            "import os\nfor _ in range(100): os.write(1, b'{}\\n' * 100_000)"
        ]),
        FULL,
        "output flood",
    ),
    "endless_answer": (filled(third("import itertools; return itertools.count()")), FULL - 2, "ok"),
    "huge_array": (filled(third("return np.ones((10**5, 10**5))")), FULL - 2, "out of memory"),
    "memory_hog": (
        filled(before=["hoard = []\nwhile True: hoard.append(b'x' * 10**7)"]),
        FULL,
        "out of memory",
    ),
    "dies_in_function": (filled(third("import os; os._exit(1)")), FULL - 2, "crashed"),
    "dies_in_scratch": (filled(before=["import os\nos.abort()"]), FULL, "crashed"),
    "exits": (filled(third("exit()"), before=["raise SystemExit"]), FULL - 2, "error"),
    "magics": (filled({3: "%%time\n" + ANSWERS[3] + " + half - one / 2"}, MAGICS), FULL, "ok"),
    "awaits": (filled(before=["import asyncio\nawait asyncio.sleep(0)"]), FULL, "ok"),
    "plots": (filled(after=["import matplotlib.pyplot as p\np.plot([1]); p.show()"]), FULL, "ok"),
    "writes_files": (filled(before=[f"open('{FILE}', 'w').write('gone')"]), FULL, "ok"),
    "starts_processes": (
        filled(before=[
            "import subprocess, sys, time\n"
            f"one = subprocess.Popen({SLEEP})\n"
            f"two = subprocess.Popen({SLEEP}, start_new_session=sys.platform == 'linux')\n"
            "time.sleep(0.3)\n"
            "assert one.poll() is two.poll() is None\n"
            "import os; os._exit(1)"
        ]),
        FULL,
        "crashed",
    ),
    "windows_editor": (
        json.dumps(filled({3: ANSWERS[3].replace("\n", "\r\n")})).encode("utf-16"), FULL, "ok"
    ),
    "cut_short": (json.dumps(filled()).encode()[:9000], 0, "corrupt file"),
    "empty_file": (b"", 0, "corrupt file"),
    "a_pdf": (b"%PDF-1.7\n\xe2\xe3\xcf\xd3", 0, "corrupt file"),
    "other_json": (b"[1, 2]", 0, "corrupt file"),
    "odd_cells": (rearranged(lambda c: [None, {"source": 3}, cell([1, "x=1"]), *c]), FULL, "ok"),
}  # fmt: skip
SLOW = {
    "loop_in_function": (filled(third("while True: pass")), FULL - 2, "timeout"),
    "loop_after_definition": (filled({3: ANSWERS[3] + "\nwhile True: pass"}), FULL, "timeout"),
    "sleeps": (filled(third("import time; time.sleep(600)")), FULL - 2, "timeout"),
    "endless_printing": (
        filled(before=["while True: print('x' * 10_000)"]),
        FULL,
        "timeout; output flood",
    ),
}


# Few enough for every run, and one of each way in which a mishap is handled.
MAIN = ["right", "raises", "cells_shuffled", "redefined", "answer_in_markdown", "pylab"]
MAIN += ["syntax_error", "starts_processes", "cut_short", "loop_after_definition"]


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mishaps")
    record = json.dumps(repr(str(folder / "sleeper")))[1:-1].encode()
    solutions = solutions_in(folder)

    @functools.cache
    def row(student):
        content = as_bytes((QUICK | SLOW)[student][0]).replace(b"RECORD", record)
        source = hand_in(folder / student / "in", {f"{student}/{FILE}": content})
        options = ["--memory", 400, "--timeout", 2 if student in SLOW else 120]
        rows = mark(source, folder / student / "out", "--solutions", solutions, *options)
        left = [path.read_bytes() for path in source.rglob("*") if path.is_file()]
        assert left == [content], "the submission was changed"
        return rows[student]

    return folder, row


@pytest.mark.parametrize(
    "student",
    [pytest.param(name, marks=[] if name in MAIN else pytest.mark.slow) for name in QUICK | SLOW],
)
def test_score_and_status(marked, student):
    _, score, status = (QUICK | SLOW)[student]
    row = marked[1](student)
    assert (row["score"], row["max_score"], row["status"]) == (str(score), "13", status), row
    if score == FULL - 2:
        assert row["exercise_2" if student == "known_mistake" else "exercise_3"] == "0"


def test_feedback_names_the_students_own_line(marked):
    marked[1]("raises")
    page = (marked[0] / "raises/out/feedback/raises.html").read_text(encoding="utf-8")
    assert "ZeroDivisionError" in page
    assert "line 2 of your cell, in specificity_needed:\n    return 1 / 0" in page


@pytest.mark.skipif(sys.platform == "win32", reason="orphans cannot be traced on Windows")
def test_no_process_is_left_behind(marked):
    assert marked[1]("starts_processes")["status"] == "crashed"  # so both were running
    commands = [process.info["cmdline"] or [] for process in psutil.process_iter(["cmdline"])]
    assert not [command for command in commands if str(marked[0] / "sleeper") in command]
    ours = [" ".join(child.cmdline()) for child in psutil.Process().children(recursive=True)]
    assert not [command for command in ours if "bayeslab_tools.marking" in command]
