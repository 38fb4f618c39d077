"""Write a file so that no failure leaves half of it."""

import os
import shutil
from pathlib import Path


def replace(path: Path, content: bytes) -> bool:
    """Replace `path` in one step, and say whether it changed."""
    path = path.resolve()
    if path.exists() and path.read_bytes() == content:
        return False
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(content)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return True
