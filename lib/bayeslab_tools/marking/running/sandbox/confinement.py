"""Put a process in the operating system's sandbox: Landlock on Linux, Seatbelt on macOS."""

import os
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import nono_py
from nono_py import AccessMode

from bayeslab_tools.marking.running.sandbox import readable

if sys.platform == "linux":
    from bayeslab_tools.marking.running.sandbox import system_calls


class Confinement:
    """Worked out once, and entered by each worker. `folder` is a temporary one."""

    def __init__(self, private: Iterable[Path], folder: Path) -> None:
        if not nono_py.is_supported():
            raise RuntimeError(nono_py.support_info().details)
        granted = readable.grants(private)
        links = Path(tempfile.mkdtemp(prefix="python-", dir=folder))
        self._search_path = readable.search_path(granted, links)
        self._allowed = nono_py.CapabilitySet()
        for path in (*granted, links):
            allow = self._allowed.allow_path if path.is_dir() else self._allowed.allow_file
            allow(str(path), AccessMode.READ)
        self._allowed.allow_file(os.devnull, AccessMode.READ_WRITE)
        self._allowed.block_network()

    def enter(self, scratch: str) -> None:
        """There is no way back, for this process or for any that it starts."""
        self._allowed.allow_path(scratch, AccessMode.READ_WRITE)
        if sys.platform == "linux":
            nono_py.apply_seccomp(self._allowed)
            system_calls.restrict(nono_py.detect_abi().has_scoping)
        else:
            nono_py.apply(self._allowed)
        sys.path[:] = self._search_path
        os.environ["PYTHONPATH"] = os.pathsep.join(self._search_path)
