"""The five packages of `lib/`: imports run one way, and none uses another's private names."""

import ast
import graphlib
import subprocess
import sys
from collections import Counter

import pytest

from support.lessons import NOTEBOOKS, ROOT

LIB = ROOT / "lib"
TREES = {
    ".".join(path.relative_to(LIB).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_bytes()
    )
    for path in sorted(LIB.rglob("*.py"))
}
WIDGETS = {"IPython", "ipywidgets", "anywidget", "traitlets", "comm"}
# What each part may import, besides itself. The longest name that fits a module decides.
MAY_IMPORT = {
    "bayeslab": {"numpy", "scipy"},
    "bayeslab.__main__": {"bayeslab_tools"},
    "bayeslab._version": {"IPython"},
    "bayeslab.checks": {"bayeslab_tutor"},
    "bayeslab.own_data": {"bayeslab_data"},
    "bayeslab.figures": {"numpy", "bayeslab_draw", "bayeslab_data"},
    "bayeslab_draw": {"numpy", "matplotlib", "contourpy", "PIL", *WIDGETS},
    "bayeslab_data": {"numpy", "pandas", "python_calamine", "bs4", "bayeslab_draw", *WIDGETS},
    "bayeslab_tutor": {"numpy", "IPython"},
}


def imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def package(name):
    return name.partition(".")[0]


def is_private(word):
    is_of_a_named_tuple = word in ("_replace", "_asdict", "_fields", "_make")
    return word.startswith("_") and not word.endswith("_") and not is_of_a_named_tuple


def test_there_are_five_packages():
    assert {package(name) for name in TREES} == {*map(package, MAY_IMPORT), "bayeslab_tools"}


@pytest.mark.parametrize("module", [name for name in TREES if package(name) != "bayeslab_tools"])
def test_imports_run_one_way(module):
    part = max((part for part in MAY_IMPORT if f"{module}.".startswith(f"{part}.")), key=len)
    allowed = {package(module), *MAY_IMPORT[part], *sys.stdlib_module_names}
    names = list(imports(TREES[module]))
    assert [name for name in names if package(name) not in allowed or "pyplot" in name] == []
    if part == "bayeslab":  # the mathematics draws nothing
        assert [name for name in names if name.startswith("bayeslab.figures")] == []


def test_no_imports_run_in_a_circle_even_inside_a_folder_or_a_function():
    needs = {
        module: {name if name in TREES else name.rpartition(".")[0] for name in imports(tree)}
        for module, tree in TREES.items()
    }
    assert "bayeslab_draw.layout" in needs["bayeslab_draw.picture"]
    graphlib.TopologicalSorter(needs).prepare()


def test_no_package_imports_a_private_name_of_another():
    assert [
        f"{module} imports {name}"
        for module, tree in TREES.items()
        for name in imports(tree)
        if package(name) in TREES.keys() - {package(module)}
        and any(map(is_private, name.split(".")))
    ] == []


def test_no_package_uses_a_private_attribute_of_another():
    """Types are not known here, so an attribute belongs to each package that defines its name."""
    defined, used = {}, []
    for module, tree in TREES.items():
        for node in ast.walk(tree):
            match node:
                case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store()):
                    defined.setdefault(name, set()).add(package(module))
                case ast.Attribute(ast.Name("self"), name, ast.Store()):
                    defined.setdefault(name, set()).add(package(module))
                case ast.Attribute(_, name) if is_private(name):
                    used.append((module, name))
    assert len(used) > 100
    assert [
        f"{module} uses {name}"
        for module, name in used
        if package(module) not in defined.get(name, {package(module)})
    ] == []


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("**/[0-9]*.ipynb")), ids=str)
def test_a_notebook_imports_only_the_helper(path):
    text = path.read_text(encoding="utf-8")
    others = {package(name) for name in TREES} - {"bayeslab"}
    assert [name for name in others if name in text] == []


def test_importing_the_helper_loads_no_library():
    code = "import sys, bayeslab; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "bayeslab" in loaded and not loaded & {"numpy", "matplotlib", "pandas", "ipywidgets"}


def test_no_name_stands_for_two_classes():
    nodes = (node for tree in TREES.values() for node in ast.walk(tree))
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
