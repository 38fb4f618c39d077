"""What a notebook's code needs that Python in the browser lacks."""

import ast
import sys
from collections.abc import Iterable

from IPython.core.inputtransformer2 import TransformerManager

_ON_A_PAGE = {*sys.stdlib_module_names, "numpy", "contourpy", "bayeslab"}
JUPYTER_ONLY = {"IPython", "ipywidgets", "anywidget", "traitlets"}  # JupyterLite has these too
_THROUGH_THE_HELPER = ("bayeslab.own_data", "bayeslab.read_table")


def lacking(sources: Iterable[str]) -> set[str]:
    """The packages that these cells import, and that a page's Python does not have."""
    names = set()
    for source in sources:
        try:
            cell = ast.parse(TransformerManager().transform_cell(source))
        except SyntaxError:  # a blank for the student to fill
            continue
        for node in ast.walk(cell):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                names |= {f"{node.module}.{alias.name}" for alias in node.names}
            elif isinstance(node, ast.Name) and node.id == "get_ipython":  # as a %magic becomes
                names.add("IPython")
    names = {"pandas" if name.startswith(_THROUGH_THE_HELPER) else name for name in names}
    return {name.partition(".")[0] for name in names} - _ON_A_PAGE
