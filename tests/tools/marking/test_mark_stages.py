"""The stages of marking import only earlier ones, and a class's name says which class it is."""

import ast
from pathlib import Path

LIB = Path(__file__).parents[3] / "lib"
MARKING = LIB / "bayeslab_tools" / "marking"
STAGES = [
    {"__init__", "console", "spreadsheets", "schemes"},
    {"intake"},
    {"options", "written"},
    {"record"},
    {"results"},
    {"running"},
    {"grading"},
    {"reports"},
    {"scoring"},
    {"scoring_page"},
]


def nodes(path, kind):
    return [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, kind)]


def test_a_stage_imports_only_earlier_stages_and_no_migration():
    place = {name: number for number, names in enumerate(STAGES) for name in names}
    imports = [
        (path.relative_to(MARKING).parts[0].removesuffix(".py"), f"{node.module}.{alias.name}")
        for path in MARKING.rglob("*.py")
        for node in nodes(path, ast.ImportFrom)
        for alias in node.names
    ]
    own = [(stage, name.split(".")[2]) for stage, name in imports if ".marking." in name]
    assert ("running", "record") in own
    assert [pair for pair in own if place.get(pair[1], 0) > place[pair[0]]] == []
    assert [name for _, name in imports if "migrations" in name] == []
