"""Tell what a command wrote from what a person has changed since, so that no edit is lost."""

import hashlib
import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from bayeslab_data import writing

FORMAT = 1
Digests = dict[str, list[str]]  # for each file, the digests of what a command wrote there


@dataclass(frozen=True)
class Manifest:
    """The file in which a command lists what it wrote in a folder. Each has its own spelling."""

    name: str
    key: str = "files"
    several: bool = False  # whether a file has a list of digests, or one

    def read(self, folder: Path) -> Digests | None:
        try:
            stored = json.loads((folder / self.name).read_bytes())[self.key]
            return {file: list(d) if self.several else [d] for file, d in stored.items()}
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return None

    def write(self, folder: Path, digests: Digests) -> None:
        stored = {file: d if self.several else d[-1] for file, d in digests.items()}
        text = json.dumps({"format": FORMAT, self.key: stored})
        writing.replace(folder / self.name, text.encode())


def compare(present: str, new: str | None, written: Collection[str]) -> str:
    """Who has changed a file, from its digest, its new version's, and those in the record.

    "same": nobody. "outdated": only the command. "edited": only the user. "both", or "unknown".
    """
    if present == new:
        return "same"
    if not written:
        return "unknown"
    if present in written:
        return "outdated"
    return "edited" if new in written else "both"


def digest(content: bytes, digits: int = 16) -> str:
    return hashlib.sha256(content).hexdigest()[:digits]


def fingerprint(sources: Iterable[str], digits: int = 16) -> str:
    """Of a notebook's text alone, since running one and saving it is no change."""
    return digest(json.dumps([source for source in sources if source.strip()]).encode(), digits)
