"""The helper behind the bayeslab notebooks. Each name is loaded when it is first used."""

from importlib.util import find_spec
from typing import Any

_HOMES = {
    "fit_polynomial": "bayeslab.polynomial",
    "degree_sweep": "bayeslab.polynomial",
    "log_evidence": "bayeslab.linear",
    "written_for": "bayeslab._version",
    "read_table": "bayeslab_data.tables",
    "marks": "bayeslab_draw",
    "Axis": "bayeslab_draw.picture",
    "Panel": "bayeslab_draw.picture",
    "Picture": "bayeslab_draw.picture",
    "Choice": "bayeslab_draw.controls",
    "NewSample": "bayeslab_draw.controls",
    "Number": "bayeslab_draw.controls",
    "Slider": "bayeslab_draw.controls",
    "Handle": "bayeslab_draw.dragging",
    "Points": "bayeslab_draw.dragging",
    "explore": "bayeslab_draw.explorer",
    "table": "bayeslab_draw.table",
    "use_lesson": "bayeslab_draw.lesson_names",
}
# A browser's Python has no pandas, and `import *` should work there too.
__all__ = [name for name in _HOMES if name != "read_table" or find_spec("pandas")]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'bayeslab' has no attribute {name!r}")
    # As `from home import name` does: unlike import_module, it finds a module such as `marks` too.
    return getattr(__import__(_HOMES[name], fromlist=[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
