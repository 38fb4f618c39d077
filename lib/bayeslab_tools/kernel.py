"""Run a notebook in a kernel of its own, which Ctrl-C stops at once."""

import contextlib
import os
import re
import signal
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nbformat
import psutil
import zmq
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from bayeslab_tools.errors import CourseError
from bayeslab_tools.notebook_files import WIDGET_VIEW

CELL_SECONDS = 600


class CellFailed(CourseError):
    def __init__(self, path: Path, index: int, cell: NotebookNode, cause: str) -> None:
        self.id, self.cause = str(cell.get("id")), cause
        source = re.sub(r"(?m)^", "    ", cell.source)
        super().__init__(f"{path}: cell {index + 1} (id {self.id}) failed with {cause}\n{source}")


def execute(
    notebook: NotebookNode, path: Path, progress: Callable[[int, int], None] | None = None
) -> None:
    """Run `notebook` in place, in `path`'s folder, calling `progress(cell number, cells)`."""
    # With no kernel folders, "python3" is this interpreter, whatever else the user has installed.
    kernel = AsyncKernelManager(
        kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[])
    )
    if os.name == "posix":  # a socket file, since the kernel warns about unencrypted TCP
        kernel.transport = "ipc"
        kernel.ip = str(Path(tempfile.gettempdir(), f"bayeslab-{os.urandom(6).hex()}"))
    client = NotebookClient(
        notebook,
        km=kernel,
        timeout=CELL_SECONDS,
        record_timing=False,
        coalesce_streams=True,
        resources={"metadata": {"path": str(path.parent)}},
    )
    environment = os.environ | {"BAYESLAB_EXAMPLES_ONLY": "1"}
    # Cell by cell: `client.execute` takes Ctrl-C for itself, and fails as if the kernel had died.
    with _Interruption() as interruption, client.setup_kernel(cleanup_kc=True, env=environment):
        interruption.watch(psutil.Process(kernel.provisioner.pid))  # type: ignore[union-attr]
        _look_for_replies_after_sending(client.kc.shell_channel)  # type: ignore[union-attr]
        for index, cell in enumerate(notebook.cells):
            if interruption.is_asked:
                break
            if progress:
                progress(index + 1, len(notebook.cells))
            if cause := _failure(client, cell, index):
                raise CellFailed(path, index, cell, cause)


def _look_for_replies_after_sending(channel: Any) -> None:
    """nbclient sends for an Output widget while it waits for the cell's reply, on one socket.

    A send can swallow the signal that the reply has come, and the wait then lasts its whole limit.
    Reading the socket's events wakes whatever is waiting on it.
    """
    send = channel.send

    def send_and_look(message: Any) -> None:
        send(message)
        channel.socket.get(zmq.EVENTS)

    channel.send = send_and_look


def _failure(client: NotebookClient, cell: NotebookNode, index: int) -> str | None:
    """Run one cell, and say what went wrong, if anything."""
    try:
        client.execute_cell(cell, index, execution_count=client.code_cells_executed + 1)
    except CellExecutionError as error:
        return f"{error.ename}: {error.evalue}"
    except (CellTimeoutError, DeadKernelError) as error:
        return str(error).splitlines()[0]
    # What `interact` draws or raises is inside its widget, which a stored notebook cannot show.
    outputs = []
    for output in cell.get("outputs", []):
        view = output.get("data", {}).get(WIDGET_VIEW, {})
        inside = _captured(client.widget_state, view.get("model_id", ""))
        for each in inside:
            if each.output_type == "error":
                return f"{each.ename}: {each.evalue}"
        outputs += inside or [output]
    if outputs:
        cell.outputs = outputs
    return None


def _captured(widgets: dict[str, Any], model: str) -> list[NotebookNode]:
    state = widgets.get(model.removeprefix("IPY_MODEL_"), {})
    below = [each for child in state.get("children", []) for each in _captured(widgets, child)]
    return [*map(nbformat.from_dict, state.get("outputs", [])), *below]


class _Interruption:
    """Ctrl-C or SIGTERM stops the kernel at once, and is raised when all has been cleared away."""

    def __enter__(self) -> "_Interruption":
        self.is_asked = False
        self._kernel: psutil.Process | None = None
        is_main = threading.current_thread() is threading.main_thread()
        numbers = (signal.SIGINT, signal.SIGTERM) if is_main else ()
        self._handlers = {number: signal.signal(number, self._stop) for number in numbers}
        return self

    def watch(self, kernel: psutil.Process) -> None:
        self._kernel = kernel
        if self.is_asked:  # while it was starting
            self._stop()

    def _stop(self, *_: object) -> None:
        self.is_asked = True
        with contextlib.suppress(psutil.NoSuchProcess):
            for process in [self._kernel, *self._kernel.children(True)] if self._kernel else []:
                process.kill()

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
        if self.is_asked:
            raise KeyboardInterrupt from None
