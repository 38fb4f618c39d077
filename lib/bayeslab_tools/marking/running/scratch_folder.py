"""The folder in which a submission runs: the student's own files, and room on the disk."""

import errno
import re
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from bayeslab_tools.errors import CourseError

LEAST_FREE_BYTES = 20_000_000
NO_ROOM = re.compile(r"No space left|Disk quota exceeded|not enough space")


def fill(scratch: str, files: Mapping[str, bytes]) -> list[str]:
    """Write the files, by relative path. Return the names that cannot be used there."""
    folder, unusable = Path(scratch).resolve(), []
    for name, content in files.items():
        try:
            path = (folder / name).resolve()
            path.relative_to(folder)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        except ValueError:
            unusable.append(name)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise _full() from None
            unusable.append(name)
    return unusable


def demand_room(own: str | None = None) -> None:
    """Stop if the disk is full, unless it was the submission in `own` that filled it."""
    if own:
        used = sum(path.lstat().st_size for path in Path(own).rglob("*"))
        has_room = used > LEAST_FREE_BYTES or _can_write()
    else:
        has_room = shutil.disk_usage(tempfile.gettempdir()).free > LEAST_FREE_BYTES
    if not has_room:
        raise _full()


def _full() -> CourseError:
    return CourseError(
        f"the temporary folder {tempfile.gettempdir()} is full, and that could cost students "
        "marks. Make room there, or set TMPDIR. The same command then carries on"
    )


def _can_write() -> bool:
    """A quota does not show in the disk's free space."""
    try:
        with tempfile.TemporaryFile(buffering=0) as file:
            return file.write(bytes(LEAST_FREE_BYTES)) == LEAST_FREE_BYTES
    except OSError:
        return False
