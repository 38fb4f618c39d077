"""A deck takes code from several lessons, and each lesson's names are kept apart from the rest.

Each lesson has a module of its own, so a function always sees the names of the lesson that made it.
"""

import builtins
import os
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

LABEL = "# Lesson: "
_modules: dict[str, ModuleType] = {}


def use_lesson(topic: str) -> None:
    """The cells after this one run in this lesson's names, as does any with "# Lesson: topic"."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if not _modules:
        if Path.cwd().name == "lectures":  # a lesson's paths, such as data/x.csv, start above it
            os.chdir("..")
        if shell:
            shell.events.register("pre_run_cell", _follow_label)
    is_new = topic not in _modules
    if is_new:
        _modules[topic] = ModuleType("__main__")
        vars(_modules[topic])["__builtins__"] = builtins
    sys.modules["__main__"] = module = _modules[topic]
    if shell:
        shell.user_module, shell.user_ns = module, vars(module)
        shell.ns_table.update(user_global=vars(module), user_local=vars(module))
        if is_new:
            shell.init_user_ns()
        shell.set_completer_frame()


def _follow_label(cell: Any) -> None:
    """So a cell that is run again, out of order, still has its own lesson's names."""
    label = re.search(f"(?m)^{LABEL}(.+?) *$", cell.raw_cell or "")
    if label:
        use_lesson(label[1])
