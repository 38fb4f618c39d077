"""The record that `start` wrote in version 0.1, which lists no cells."""

import json
from pathlib import Path


def first_release(fingerprint: str) -> list[list[str]]:
    """The version with this fingerprint, if that release shipped it: its record lists no cells."""
    shipped = json.loads(Path(__file__).with_name("first_release.json").read_bytes())
    return [shipped[fingerprint].split(",")] if fingerprint in shipped else []
