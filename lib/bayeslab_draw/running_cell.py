"""What the notebook's front end has said about the cell that is running."""

import sys
from typing import Any, NamedTuple


class RunningCell(NamedTuple):
    id: str  # empty if the front end gave none
    run: str  # differs each time that the cell runs
    metadata: dict[str, Any]  # JupyterLab sends the cell's own; nbconvert sends none


def running_cell() -> RunningCell | None:
    """None outside a kernel."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    request = getattr(shell, "parent_header", None)
    if not request:
        return None
    metadata = request.get("metadata", {})
    return RunningCell(metadata.get("cellId") or "", request["header"]["msg_id"], metadata)
